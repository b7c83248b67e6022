"""The cheap kinds of dataclass behave as a frozen dataclass does."""

import math
import pickle
from dataclasses import FrozenInstanceError, field, replace

import pytest

from statclf.internal import frozen_dataclass, internal_dataclass


@internal_dataclass()
class Number:
    value: float
    spelling: str = field(default="", compare=False, repr=False)


@internal_dataclass()
class Count(Number):
    pass


@internal_dataclass(eq=False, kw_only=True)
class Step:
    length: float

    def __repr__(self):
        return "a step"


def test_instances_of_one_class_are_equal_if_their_compared_fields_are():
    assert Number(1, "1") == Number(1, "1.0")
    assert Number(math.nan) == Number(math.nan)
    assert Number(1) != Number(2)
    assert Number(1) != Count(1)
    assert len({Number(1, "1"), Number(1, "1.0"), Count(1)}) == 2


def test_without_eq_an_instance_equals_only_itself():
    assert len({Step(length=1), Step(length=1)}) == 2


def test_the_repr_shows_the_fields_unless_the_class_has_its_own():
    assert repr(Count(1, "1L")) == "Count(value=1)"
    assert repr(Step(length=1)) == "a step"


def test_replace_and_pickle_work():
    assert pickle.loads(pickle.dumps(replace(Number(1), value=2))) == Number(2)


@frozen_dataclass
class Result:
    size: int
    unit: str = "rows"
    notes: list = field(default_factory=list)


def test_a_frozen_dataclass_has_defaults_of_its_own_and_cannot_be_changed():
    first = Result(size=1)
    second = replace(Result(size=1), size=2)
    assert (first.size, first.unit, second.size) == (1, "rows", 2)
    assert first.notes == second.notes and first.notes is not second.notes
    with pytest.raises(FrozenInstanceError):
        first.size = 3


@pytest.mark.parametrize(("given", "wrong"), [({}, "size"), ({"size": 1, "colour": 2}, "colour")])
def test_a_frozen_dataclass_takes_just_its_fields(given, wrong):
    with pytest.raises(TypeError, match=wrong):
        Result(**given)
