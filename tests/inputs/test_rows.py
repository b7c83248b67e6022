"""RowNumbers, masks and `rows`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from statclf import RowNumbers, data, head, mean, rows, tail
from statclf.errors import StatclfError
from statclf.inputs.rows import row_positions


@pytest.mark.parametrize(
    "misuse",
    [
        lambda d, i: d.iloc[i],
        lambda d, i: d.iloc[i, :],
        lambda d, i: d.loc[i],
        lambda d, i: d.loc[i, "Species"],
        lambda d, i: d[i],
        lambda d, i: d.drop(i),
        lambda d, i: d.Species[i],
        lambda d, i: d.to_numpy()[-i],
        lambda d, i: d.to_numpy()[i, :],
        lambda d, i: list(d)[i],
        lambda d, i: list(i),
    ],
)
@pytest.mark.parametrize("numbers", [[2], [1, 3]])
def test_python_indexing_is_refused(misuse, numbers):
    with pytest.raises(StatclfError, match=r"rows\(x, i\)"):
        misuse(data("iris"), RowNumbers(numbers))


def test_row_numbers_compute_as_plain_arrays():
    i = RowNumbers([3.0, 1.0, 2.0])
    for result, expected in [
        (i == 1, [False, True, False]),
        (np.array([3, 3, 3]) > i, [False, True, True]),
        (pd.Series([1, 1, 1]) + i, [4, 2, 3]),
        (i - i, [0, 0, 0]),
        (10 - i, [7, 9, 8]),
        (i**-1, [1 / 3, 1, 0.5]),
    ]:
        assert type(result) is np.ndarray
        assert_array_equal(result, expected)
    assert (mean(i), len(i), int(i[0]), 3 in i, 4 in i) == (2, 3, 3, True, False)
    assert [repr(part) for part in (head(i, 2), tail(-i, 1), i[:0])] == ["[1] 3 1", "[1] -2", "integer(0)"]


def test_row_numbers_share_no_memory_and_pickle():
    source = np.array([1, 2])
    i = RowNumbers(source)
    source[0] = i.to_numpy()[1] = 9
    assert_array_equal(rows([5, 6, 7], pickle.loads(pickle.dumps(-i))), [7])


def test_excluding_nothing_keeps_everything():
    assert len(rows([5, 6], RowNumbers([]))) == 0
    assert_array_equal(rows([5, 6], -RowNumbers([])), [5, 6])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([0, 1], "no row 0"),
        ([1, -2], "all negative"),
        ([1.5], "1.5"),
        ([np.nan], "nan"),
        ([True], "mask"),
        ("a", "whole"),
    ],
)
def test_bad_row_numbers_are_refused(values, cause):
    with pytest.raises(StatclfError, match=cause):
        RowNumbers(values)


@pytest.mark.parametrize(
    ("selector", "cause"),
    [
        ([0, 1, 1], r"RowNumbers\(i\).*\+ 1"),
        (slice(2), "a slice"),
        (["a", "b", "c"], "text"),
        ([True, False], "2 values.*3 rows"),
        (pd.array([True, None, False]), "missing value in row 2"),
        (RowNumbers([4]), "row 4"),
        (RowNumbers([-4]), "row 4"),
    ],
)
def test_a_bad_selector_is_refused_with_its_cause(selector, cause):
    with pytest.raises(StatclfError, match=cause):
        rows([5, 6, 7], selector)


def test_a_mask_pairs_by_position():
    mask = pd.Series([True, None, True], index=[2, 0, 1], dtype="boolean")
    assert_array_equal(row_positions(mask, 3, "subset", missing_is_false=True), [0, 2])


@pytest.mark.parametrize("kind", [np.array, np.ndarray.tolist, pd.DataFrame, sparse.coo_matrix, sparse.csr_array])
def test_rows_of_every_kind_of_matrix(kind):
    matrix = np.arange(8).reshape(4, 2)
    for selector, positions in [(RowNumbers([4, 1, 4]), [3, 0, 3]), (-RowNumbers([2, 2]), [0, 2, 3])]:
        part = rows(kind(matrix), selector)
        assert_array_equal(part.toarray() if sparse.issparse(part) else part, matrix[positions])


def test_rows_keep_labels_and_levels():
    species = data("iris").Species
    assert rows(species, RowNumbers([150, 1])).to_dict() == {150: "virginica", 1: "setosa"}
    assert len(rows(species.array, RowNumbers([1])).categories) == 3


def test_an_object_can_take_its_own_rows():
    class Documents:
        def __len__(self):
            return 3

        def _take_rows(self, positions):
            return positions.tolist()

    assert rows(Documents(), -RowNumbers(2)) == [0, 2]
