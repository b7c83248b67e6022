"""Vectors, matrices and frames print as they do in R."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import statclf
from statclf.errors import StatclfError
from statclf.printing.matrices import matrix_text
from statclf.printing.numbers import format_numbers
from statclf.printing.rprint import rprint
from statclf.settings import settings


@pytest.fixture
def printed(capsys):
    def run(*args, **kwargs):
        rprint(*args, **kwargs)
        return capsys.readouterr().out.splitlines()

    return run


@pytest.mark.parametrize("digits", [1, 4, 7, 15])
def test_formatted_numbers_share_a_width_and_keep_their_digits(digits):
    rng = np.random.default_rng(digits)
    for _ in range(100):
        x = rng.normal(size=5) * 10.0 ** rng.normal(rng.integers(-12, 12), 2, size=5)
        texts = format_numbers(x, digits)
        assert len(set(map(len, texts))) == 1
        np.testing.assert_allclose(np.array(texts, dtype=float), x, rtol=0.55 * 10.0 ** (1 - digits))


@pytest.mark.parametrize("width", [30, 57, 80])
def test_a_wide_matrix_wraps_and_loses_no_cell(width):
    settings.width = width
    matrix = np.random.default_rng(width).integers(1, 10**6, size=(1, 40))
    lines = matrix_text(matrix).splitlines()
    assert max(map(len, lines)) < width
    assert [int(cell) for line in lines[1::2] for cell in line.split()[1:]] == matrix[0].tolist()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pa.array([1.5, None]), ["[1] 1.5  NA"]),
        (pa.array([100000, None]), ["[1] 100000     NA"]),
        (pa.array([True, None]), ["[1] TRUE   NA"]),
        (pa.array(["b", None]), ['[1] "b" NA']),
        (pa.array(["b", None, "a"]).dictionary_encode(), ["[1] b    <NA> a", "Levels: b a"]),
    ],
)
def test_arrow_columns_print_as_r_vectors(printed, values, expected):
    assert printed(pd.Series(pd.arrays.ArrowExtensionArray(values))) == expected


def test_wide_characters_take_two_places(printed):
    assert printed(pd.DataFrame({"city": ["東京", "Zürich"]})) == ["    city", "1   東京", "2 Zürich"]


def test_a_column_prints_without_its_row_numbers(printed):
    assert printed(pd.Series([5, 6], index=[3, 4], name="x")) == ["[1] 5 6"]
    assert printed(pd.Series([5, 6], index=[3, 4])) == ["3 4", "5 6"]


@pytest.mark.parametrize(
    ("value", "omitted"),
    [
        (np.zeros(100_005, dtype=int), "6 entries"),
        (np.zeros((150, 1000)), "51 rows"),
        (np.zeros((100, 10, 101)), "2 slices"),
    ],
)
def test_a_long_printout_is_cut_short(printed, value, omitted):
    assert printed(value)[-1].endswith(f"omitted {omitted} ]")


@pytest.mark.parametrize("value", [{1, 2}, 1j])
def test_other_objects_print_as_their_repr(printed, value):
    assert printed(value) == repr(value).splitlines()


@pytest.mark.parametrize(("value", "digits"), [(1.5, 0), (1.5, 23), (1.5, 2.5), (1.5, "3"), (1j, 3)])
def test_unusable_digits_are_refused(value, digits):
    with pytest.raises(StatclfError, match="digits"):
        rprint(value, digits)


def test_a_method_is_refused_with_the_way_to_call_it():
    fit = statclf.lm("mpg ~ wt", statclf.data("mtcars"))
    for method, name in [(fit.summary().coef, "coef"), (fit.residuals, "residuals"), (fit.coef().median, "median")]:
        with pytest.raises(StatclfError, match=rf"Call it, as in x\.{name}\(\)"):
            rprint(method)


def test_a_second_value_is_named_but_not_listed():
    with pytest.raises(StatclfError, match=r"not this Series\. rprint prints one value at a time"):
        rprint("Errors:", pd.Series(range(100)))
