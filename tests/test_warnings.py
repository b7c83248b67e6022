"""Warnings are collected without touching the state of the process."""

import pickle
import threading
import warnings
from pathlib import Path

import pytest

import statclf
from statclf import SeparationWarning, StatclfWarning, binomial, boot, glm
from statclf.errors import holding_warnings, warn
from statclf.evaluation.repeated_warnings import RepeatedWarnings

SEPARATED = {"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]}


def test_the_package_never_swaps_the_filters_of_the_process():
    sources = Path(statclf.__file__).parent.rglob("*.py")
    assert not [path.name for path in sources if "catch_warnings" in path.read_text(encoding="utf-8")]


def test_a_hold_does_not_reach_another_thread():
    began = threading.Event()
    ends = threading.Event()

    def hold():
        with holding_warnings():
            began.set()
            ends.wait(30)

    thread = threading.Thread(target=hold)
    thread.start()
    began.wait(30)
    try:
        with pytest.warns(SeparationWarning):
            glm("y ~ x", binomial, SEPARATED)
    finally:
        ends.set()
        thread.join()


def test_kinds_are_told_apart_by_fields_and_not_by_words():
    repeated = RepeatedWarnings()
    for name in ("a", "b"):
        with repeated.within(f"fold {name}"):
            warn(f"{name} starts this one.")
            warn("These four words match, once.")
            warn("These four words match, twice.")
            warn(f"Of {name}.", about=name)
    with pytest.warns(StatclfWarning) as caught:
        repeated.report()
    assert [str(each.message) for each in caught] == [
        "In fold a and 1 more: a starts this one.",
        "In fold a and 1 more: These four words match, once.",
        "In fold a and 1 more: These four words match, twice.",
        "In fold a: Of a.",
        "In fold b: Of b.",
    ]
    assert caught[0].filename == __file__
    assert pickle.loads(pickle.dumps(caught[-1].message)).kind == caught[-1].message.kind


def test_a_statistic_may_catch_warnings_itself():
    def count_warnings(d, index):
        with warnings.catch_warnings(record=True, action="always") as caught:
            glm("y ~ x", binomial, SEPARATED)
        return len(caught)

    assert boot([1, 2, 3], count_warnings, 2).t.tolist() == [[1], [1]]
