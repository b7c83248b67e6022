"""dplyr's functions of vectors, forcats, stringr and purrr as they are typed. R's values are in tests/porting."""

import re

import numpy as np
import pandas as pd
import pytest

from statclf import data, port
from statclf import tidyverse as tv
from statclf.base import regular_expressions
from statclf.errors import StatclfError, StatclfWarning

LABELS = ["z", "x", "y"]
NUMBERS = pd.Series([3.0, np.nan, 1.0], LABELS, name="n")
TEXTS = pd.Series(["b a", None, "a"], LABELS, name="t")
FOR_EACH_ROW = {
    "if_else": (NUMBERS, lambda x: tv.if_else(x > 2, x, 0)),
    "case_when": (NUMBERS, lambda x: tv.case_when((True, x))),
    "coalesce": (NUMBERS, tv.coalesce),
    "na_if": (NUMBERS, lambda x: tv.na_if(x, 9)),
    "recode": (NUMBERS, lambda x: tv.recode(x, {3: 4})),
    "lag": (NUMBERS, lambda x: tv.lag(x, 0)),
    "ntile": (NUMBERS, lambda x: tv.ntile(x, 2)),
    "as_factor": (NUMBERS, tv.as_factor),
    "fct_drop": (TEXTS.astype("category"), tv.fct_drop),
    "fct_other": (TEXTS.astype("category"), lambda x: tv.fct_other(x, drop="none")),
    "fct_lump": (TEXTS, lambda x: tv.fct_lump(x, 1)),
    "str_detect": (TEXTS, lambda x: tv.str_detect(x, "b")),
    "str_c": (TEXTS, lambda x: tv.str_c("-", x)),
    "word": (TEXTS, tv.word),
}


@pytest.mark.parametrize("name", FOR_EACH_ROW)
def test_a_result_has_its_inputs_labels_and_memory_of_its_own(name):
    original, function = FOR_EACH_ROW[name]
    given = original.copy()
    result = function(given)
    assert list(result.index) == LABELS
    result.iloc[0] = result.iloc[2]
    pd.testing.assert_series_equal(given, original)
    assert len(function(given.iloc[:0])) == 0


@pytest.mark.parametrize("seed", range(5))
def test_windows_agree_with_their_definitions(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 9, rng.integers(5, 40)).astype(float)
    below = (x[:, None] > x).sum(axis=1)
    assert list(tv.min_rank(x)) == list(below + 1)
    assert list(tv.cume_dist(x)) == pytest.approx((x[:, None] >= x).mean(axis=1))
    parts = np.array_split(np.argsort(x, kind="stable"), seed + 2)
    assert all((tv.ntile(x, seed + 2)[part] == at).all() for at, part in enumerate(parts, 1))
    time = rng.permutation(len(x))
    expected = pd.Series(x, time).sort_index().shift(2).loc[time]
    np.testing.assert_array_equal(tv.lag(x, 2, order_by=time), expected)


@pytest.mark.parametrize("pattern", [r"\w+", r"a|ab", r"[^a-b ]{1,2}", r"(?<=a)b", r"^.", r"\s\d?", r"(a)\1"])
def test_a_plain_pattern_finds_what_pythons_does(pattern):
    rng = np.random.default_rng(1)
    texts = ["".join(rng.choice(list("aab 1."), 8)) for _ in range(50)]
    assert list(tv.str_replace_all(texts, pattern, r"<\0>")) == [re.sub(pattern, r"<\g<0>>", each) for each in texts]


def test_reordering_keeps_the_type_of_the_levels():
    cylinders = data("mtcars").cyl.astype("category")
    assert list(tv.fct_infreq(cylinders).cat.categories) == [8, 4, 6]


def test_purrr_takes_pythons_own_containers():
    rows = [{"a": 1.5, "b": "x"}, {"a": 2.5}]
    assert list(tv.map_dbl(rows, "a")) == [1.5, 2.5]
    assert list(tv.map_chr(rows, "b", _default="none")) == ["x", "none"]
    assert tv.map_({"p": 1, "q": 2}, pow, 2) == {"p": 1, "q": 4}
    assert list(tv.map_int(range(3), abs)) == [0, 1, 2]


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (lambda: tv.recode(["a", "b"], {"a": 1}), "become missing"),
        (lambda: tv.fct_recode(["a"], {"new": "A"}), "no level .A."),
        (lambda: tv.fct_reorder(TEXTS, NUMBERS), "missing values"),
    ],
)
def test_a_likely_slip_warns(compute, message):
    with pytest.warns(StatclfWarning, match=message):
        compute()


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (lambda: tv.if_else(NUMBERS, 1, 0), "must be booleans"),
        (lambda: tv.if_else([True, False], "a", 0), "cannot be combined"),
        (lambda: tv.if_else([True] * 4, [1, 2], 0), "lengths differ"),
        (lambda: tv.coalesce(NUMBERS, NUMBERS.sort_index()), "different orders"),
        (lambda: tv.case_when(NUMBERS > 1, "a"), "as a pair"),
        (lambda: tv.between(TEXTS, 1, 2), "cannot be combined"),
        (lambda: tv.recode(NUMBERS, {"a": 1}), "old values must be too"),
        (lambda: tv.lag(NUMBERS, -1), "n must"),
        (lambda: tv.fct_rev([1, 2]), "factor or text"),
        (lambda: tv.fct_na_value_to_level(TEXTS), "cannot be NA"),
        (lambda: tv.str_detect("a", "[a-z&&[^b]]"), "cannot read"),
        (lambda: tv.str_detect("a", "(?x)a"), "cannot read"),
        (lambda: tv.str_detect("a", "((a{999}){999}){999}"), "repeats written out"),
        (lambda: tv.str_replace("a", "a", r"\1"), "no group 1"),
        (lambda: tv.str_replace("a", "a", str.upper), "not a function"),
        (lambda: tv.str_pad("a", 1e12), "too large"),
        (lambda: tv.map_dbl([1, 2], lambda x: [x, x]), "Result 1 must be one number"),
        (lambda: tv.map_chr([1, 2], lambda x: "a" if x == 1 else x), "Result 2 must be one text"),
        (lambda: tv.map_int([1.5], abs), "must be an integer"),
        (lambda: tv.map2([1, 2], [1, 2, 3], max), "lengths differ"),
        (lambda: tv.keep([1], lambda x: np.nan), "never missing"),
        (lambda: tv.reduce([], max), "nothing to reduce"),
    ],
)
def test_bad_input_is_refused(compute, message):
    with pytest.raises(StatclfError, match=message):
        compute()


def test_a_search_that_backtracks_without_end_is_stopped(monkeypatch):
    monkeypatch.setattr(regular_expressions, "_MOST_SECONDS", 0.05)
    with pytest.raises(StatclfError, match="took over"):
        tv.str_detect("a" * 60 + "!", "^(a|aa)+$")


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("lag(1:3)", "no function stats::lag"),
        ("recode(1:3, \"1='a'\")", "written out with its name"),
        ("library(dplyr); library(car); recode(1:3, `1` = 2)", "no function car::recode"),
        ("library(dplyr); cases <- list(); case_when(cases)", "written out as a formula"),
        ("template <- '{1}'; glue::glue(template)", "template that is written out"),
        ("glue::glue('{x <- 1}')", "no assignment"),
    ],
)
def test_what_the_porter_refuses(script, reason):
    with pytest.warns(StatclfWarning, match=reason):
        port(script)


@pytest.mark.parametrize(
    ("script", "written"),
    [
        ("x <- 2; print(glue::glue('x is {x}'))", 'paste0("x is ", x)'),
        ("dplyr::mutate(cars, a = dplyr::case_when(dist > 9 ~ 1, TRUE ~ 0))", ".assign(a=lambda d: case_when("),
    ],
)
def test_what_the_porter_writes(script, written):
    assert written in port(script)
