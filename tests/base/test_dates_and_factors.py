"""Base R's verbs, typed in Python, keep the dates and labels that a port loses as R does."""

import numpy as np
import pandas as pd
import pytest

from statclf.errors import StatclfError
from statclf.r import (
    ALL,
    aggregate,
    append,
    c,
    data,
    do_call,
    factor,
    head,
    index1,
    lapply,
    levels,
    list_,
    mapply,
    match,
    merge,
    nlevels,
    paste,
    rbind,
    replace1,
    replicate,
    sapply,
    seq_along,
    seq_len,
    table,
    tapply,
    unique,
    unlist,
)

DAYS = pd.to_datetime(["2023-01-28", "2023-02-03", "2023-02-03"])
SALES = pd.DataFrame({"shop": [1, 1, 2], "day": DAYS, "amount": [1.0, 2.0, 4.0]})


def test_aggregate_keeps_dates_as_keys_and_as_values():
    assert aggregate("amount ~ day", SALES, np.sum).to_dict("list") == {"day": list(DAYS[:2]), "amount": [1, 6]}
    assert aggregate("day ~ shop", SALES, min)["day"].tolist() == list(DAYS[:2])


def test_tapply_and_assignment_keep_dates():
    assert tapply(SALES["day"], SALES["shop"], min).tolist() == list(DAYS[:2])
    assert replace1(np.full(2, np.nan), 1, value=DAYS[:1])[0] == DAYS[0]


def test_a_row_as_text_keeps_its_labels():
    assert paste(head(data("iris"), 1))[-1] == "setosa"


def test_a_round_number_finds_its_level_in_either_type():
    incomes = np.array([5e4, 1e5, 1e5])
    assert table(incomes)[100_000] == table(incomes.astype(int))[1e5] == 2
    assert table(incomes, exclude=100_000).labels == (("50000",),)
    assert levels(factor(incomes)).tolist() == ["50000", "100000"]


def test_the_apply_family_passes_a_factors_labels():
    species = data("iris").Species
    assert sapply(unique(species), lambda name: (species == name).sum()).tolist() == [50, 50, 50]
    assert lapply(unique(species), lambda name: f"{name}")[0] == "setosa"
    assert mapply(lambda name, n: f"{name}{n:g}", unique(species), [1, 2, 3])[2] == "virginica3"
    assert sapply(unique(species), nlevels, like_r=True).tolist() == [3, 3, 3]


@pytest.mark.parametrize("positions", [seq_len(2), seq_along(["a", "b"]), match(["a", "b"], ["b", "a"])])
def test_positions_can_take_a_fraction(positions):
    positions[0] = 0.5
    assert positions[0] == 0.5


def test_beside_text_a_factor_is_its_labels():
    group = pd.Categorical(["b"], ["a", "b"])
    assert c("all", group)[1] == append("all", group)[1] == unlist(list_("all", group))[1] == "b"
    assert replace1(c("x", "y"), 1, value=group)[0] == c(None, group)[0] == "b"
    assert c("all", group, like_r=True)[1] == replace1(c("x", "y"), 1, value=group, like_r=True)[0] == "2"


def test_lists_and_frames_are_not_taken_apart():
    assert [each.shape for each in replicate(3, lambda: SALES.head(2))] == [(2, 3)] * 3
    assert list(sapply([1, 2], lambda n: {"n": n, "m": 0})) == [{"n": 1, "m": 0}, {"n": 2, "m": 0}]
    assert replicate(3, lambda: np.eye(2)).shape == (4, 3)
    assert index1(SALES, 1, ALL, drop=True).shape == (1, 3)


def test_do_call_takes_nested_lists():
    assert do_call(rbind, [[1, 2], [3, 4]]).tolist() == [[1, 2], [3, 4]]
    assert do_call(paste, [["a", "b"], ["c", "d"]]).tolist() == ["a c", "b d"]


def test_merge_sorts_numbers_as_numbers():
    keys = pd.DataFrame({"a": [10, 2], "b": [1, 1]})
    assert merge(keys, keys)["a"].tolist() == [2, 10]
    assert merge(keys, keys, like_r=True)["a"].tolist() == [10, 2]
    assert merge(keys, keys[::-1], sort=False)["a"].tolist() == [2, 10]


@pytest.mark.parametrize(
    "rows", [({"a": 1, "b": 2}, {"b": 3, "a": 4}), (pd.DataFrame({"a": [1], "b": [2]}), {"b": 3, "c": 4})]
)
def test_rbind_refuses_names_that_do_not_pair(rows):
    with pytest.raises(StatclfError, match="by position"):
        rbind(*rows)


def test_tapply_by_named_factors_is_a_table():
    totals = tapply(SALES["amount"], {"shop": SALES["shop"], "kind": ["a", "b", "a"]}, np.sum)
    assert totals[2, "a"] == 4


def test_a_name_that_is_no_function_is_refused():
    with pytest.raises(StatclfError, match="no function 'nope'"):
        sapply([1], "nope")
