"""The values of `env` that a formula uses, in the kinds that a file has, and back. Numbers are arrays already."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from statclf.inputs.vectors import Vector, as_vector
from statclf.rlang.state import Memory

Stored: TypeAlias = np.ndarray | pd.Index | tuple[pd.CategoricalDtype, np.ndarray]


def with_stored_values(memory: Memory) -> Memory:
    return _converted(memory, _stored)


def with_restored_values(memory: Memory) -> Memory:
    return _converted(memory, _restored)


def _converted(memory: Memory, convert: Callable[[Vector], Vector]) -> Memory:
    learnt = {key: convert(value) if key[1] == "value" else value for key, value in memory.learnt.items()}
    return replace(memory, learnt=learnt)


def _stored(vector: Vector) -> Stored:
    if isinstance(vector, np.ndarray):
        return vector
    if isinstance(vector, pd.Categorical):
        return vector.dtype, vector.codes
    return pd.Index(vector.to_numpy(object, na_value=None), object)


def _restored(stored: Stored) -> Vector:
    if isinstance(stored, tuple):
        dtype, codes = stored
        return pd.Categorical.from_codes(codes, dtype=dtype)
    return as_vector(stored, "A value of env")
