"""The quick ways to a frame's columns give what pandas' own do."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from statclf.inputs import column_arrays
from statclf.inputs.column_arrays import deep_copy, numeric_arrays

NOT_NUMERIC = {"text", "factor", "flag", "day", "nullable", "objects"}


def frame_of_many_blocks(rows=6):
    """Blocks of one column and of several, of many types, with the columns in another order than the blocks."""
    rng = np.random.default_rng(1)
    types = ("f8", "i8", "f4", "u1")
    single = {f"x{j}": (9 * rng.random(rows)).astype(types[j % 4]) for j in range(160)}
    others = {
        "text": rng.choice(["a", "b"], rows),
        "factor": pd.Categorical(rng.choice(["a", "b"], rows)),
        "flag": rng.random(rows) < 0.5,
        "day": pd.date_range("2020-01-01", periods=rows),
        "nullable": pd.array(range(rows), dtype="Int64"),
        "objects": pd.Series(rng.random(rows), dtype=object),
    }
    row_major = pd.DataFrame(rng.normal(size=(rows, 5)), copy=False)
    frame = pd.concat([pd.DataFrame(single | others, copy=False), row_major], axis=1)
    frame = frame.take(rng.permutation(frame.shape[1]), axis=1)
    frame.index = pd.Index(["same label"] * rows, name="row")
    frame.attrs = {"unit": "cm"}
    return frame


@pytest.mark.parametrize("sees_blocks", [True, False])
def test_numeric_columns_are_viewed_and_others_are_not(sees_blocks, monkeypatch):
    if not sees_blocks:
        monkeypatch.setattr(column_arrays, "_storage", lambda frame: None)
    frame = frame_of_many_blocks()
    for array, (name, column) in zip(numeric_arrays(frame, range(frame.shape[1])), frame.items(), strict=True):
        if name in NOT_NUMERIC:
            assert array is None
        else:
            assert_array_equal(array, column.to_numpy(), strict=True)
            assert np.shares_memory(array, column.to_numpy())


def test_a_view_cannot_change_the_frame_and_the_frame_can_still_be_changed():
    frame = pd.DataFrame({"x": [1.0, 2.0]})
    [view] = numeric_arrays(frame, [0])
    with pytest.raises(ValueError, match="read-only"):
        view[0] = 5
    frame.loc[0, "x"] = 7
    assert frame.x.tolist() == [7, 2]


@pytest.mark.parametrize("rows", [0, 1, 6])
def test_a_deep_copy_equals_the_frame_and_shares_nothing(rows, monkeypatch):
    monkeypatch.setattr(column_arrays, "_MANY_BLOCKS", 1)  # pandas 2 has joined some of the blocks already.
    frame = frame_of_many_blocks(rows)
    copy = deep_copy(frame)
    assert_frame_equal(copy, frame, check_exact=True)
    assert copy.attrs == frame.attrs
    for name in frame.columns.drop(["text", "factor", "nullable"]):
        assert not np.shares_memory(copy[name].to_numpy(), frame[name].to_numpy())


def test_a_deep_copy_of_many_columns_of_which_none_is_numeric():
    frame = pd.DataFrame({j: pd.Categorical(["a", f"b{j}"]) for j in range(120)})
    assert_frame_equal(deep_copy(frame), frame)
