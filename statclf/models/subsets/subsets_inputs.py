"""Reading and checking the response of `regsubsets`, and the arguments that say which subsets it may choose."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, suggestion
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.formulas.matrix_frame import numbered_name
from statclf.inputs.doubtful_levels import why_not_numbers
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_count, as_numbers, as_vector, check_lengths, kind_of
from statclf.internal import internal_dataclass
from statclf.rlang.deparser import quoted_name
from statclf.rlang.values import Matrix, plain


@internal_dataclass()
class Scope:
    """Which subsets a search may choose. A *variable* is a column of the design matrix other than the intercept's."""

    names: list[str]  # of the variables
    force_in: np.ndarray  # a mask of the variables
    force_out: np.ndarray
    has_intercept: bool
    nvmax: int  # the most variables in a model, counting those that are forced in

    @property
    def forced_columns(self) -> list[int]:
        """The columns of the design matrix that are in every model, the intercept's among them."""
        variables = self._columns_of(self.force_in)
        return [0, *variables] if self.has_intercept else variables

    @property
    def free_columns(self) -> list[int]:
        """The columns of the design matrix that the search chooses among."""
        return self._columns_of(~self.force_in & ~self.force_out)

    def most_free(self, rank: int) -> int:
        """The most free columns that a model can have, if no more than `rank` columns are independent."""
        return min(self.nvmax - int(self.force_in.sum()), len(self.free_columns), rank - len(self.forced_columns))

    def _columns_of(self, variables: np.ndarray) -> list[int]:
        return (np.flatnonzero(variables) + int(self.has_intercept)).tolist()


def read_scope(design: Design, force_in: object, force_out: object, has_intercept: bool, nvmax: float | None) -> Scope:
    names = design.predictor_names
    is_in = _read_variables(force_in, "force_in", design)
    is_out = _read_variables(force_out, "force_out", design)
    is_unlimited = nvmax is None or (isinstance(nvmax, float) and nvmax == math.inf)
    most = len(names) if is_unlimited else as_count(nvmax, "nvmax")
    if (is_in & is_out).any():
        raise StatclfError(f"force_in and force_out both name {listing(np.array(names)[is_in & is_out])}.")
    if (is_in | is_out).all():
        raise StatclfError("There is nothing to choose: force_in and force_out name every variable.")
    if most <= is_in.sum():
        raise StatclfError(f"nvmax counts the variables of force_in too, so it must be more than {is_in.sum()}.")
    return Scope(names, is_in, is_out, has_intercept, most)


def _read_variables(given: object, argument: str, design: Design) -> np.ndarray:
    """A mask of the variables, from their names, their numbers or a mask."""
    names = design.predictor_names
    is_labelled_mask = isinstance(given, pd.Series) and pd.api.types.is_bool_dtype(given)
    if is_labelled_mask or isinstance(given, Mapping):
        given = by_label(given, design.predictor_labels, argument, "column")
    vector = as_vector([] if given is None else given, argument)
    if pd.isna(vector).any():
        raise StatclfError(f"{argument} has a missing value.")
    if kind_of(vector) == "logical":
        check_lengths({argument: len(vector), "the model matrix": len(names)})
        return vector.to_numpy(dtype=bool)
    mask = np.zeros(len(names), dtype=bool)
    for entry in vector:
        if kind_of(vector) == "numeric":
            number = as_count(entry, f"A column's number in {argument}, counting from 1,", 1, len(names))
            mask[number - 1] = True
        else:
            mask |= _named(str(entry), argument, names)
    return mask


def _named(name: str, argument: str, names: list[str]) -> np.ndarray:
    """A mask of the variable with this name, which the user may write with or without a formula's backticks."""
    matches = np.isin(names, [name, quoted_name(name)])
    if not matches.any():
        hint = suggestion(name, names) or f" They are {listing(names)}."
        raise StatclfError(f"{argument} names '{name}', which is none of the model's columns.{hint}")
    return matches


def read_response(frame: ModelFrame) -> np.ndarray:
    """The frame's response, which must be one column of numbers."""
    name = f"The response {frame.response_label}"
    if isinstance(frame.response, Matrix) and len(frame.response.names) > 1:
        raise StatclfError(f"{name} has {len(frame.response.names)} columns, but regsubsets takes one.")
    return read_y(plain(frame.response), name)


def read_y(y: object, name: str) -> np.ndarray:
    """A response as numbers. Classes are refused with advice."""
    vector = as_vector(y, name)
    if kind_of(vector) in ("factor", "character"):
        advice = why_not_numbers(vector) or " Use step or select_features."
        raise StatclfError(f"{name} holds classes, but regsubsets needs numbers.{advice}")
    return as_numbers(y, name)


def lettered_name(position: int, count: int) -> str:
    """The name of one of `count` unnamed columns. leaps gives them letters, as long as there are enough."""
    return chr(ord("a") + position) if count <= 26 else numbered_name(position, count)
