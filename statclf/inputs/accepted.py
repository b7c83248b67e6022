"""The types of what users may pass, for the signatures of public functions.

Polars, Arrow, Dask and SciPy's sparse matrices are described by protocols, so that none of them has to be imported.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from statclf.rownumbers import RowNumbers


class OtherColumn(Protocol):
    """A column of Polars, Arrow or Dask."""

    def __array__(self) -> np.ndarray: ...


class OtherFrame(Protocol):
    """A frame of Polars, Arrow or Dask."""

    @property
    def columns(self) -> object: ...


class SparseMatrix(Protocol):
    """One of SciPy's sparse matrices or arrays."""

    def tocsr(self) -> object: ...


class WordCounts(Protocol):
    """A result of `bag_of_words`."""

    @property
    def vocabulary(self) -> pd.Index: ...


# One dimension of values, in the type that the user gave them.
Array: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray
Scalar: TypeAlias = float | str | bool | np.generic | None
VectorLike: TypeAlias = (
    pd.Series | pd.Index | pd.api.extensions.ExtensionArray | np.ndarray | Sequence[Scalar] | OtherColumn
)
FrameLike: TypeAlias = pd.DataFrame | Mapping[str, VectorLike | Scalar] | OtherFrame
MatrixLike: TypeAlias = FrameLike | np.ndarray | Sequence[Sequence[Scalar]] | SparseMatrix | WordCounts | VectorLike
# Any data, from a single value to a frame.
DataLike: TypeAlias = MatrixLike | RowNumbers | Scalar
# One number, or a vector of them.
Numbers: TypeAlias = VectorLike | float
# `subset`: a mask, row numbers, or an R expression in a string.
Subset: TypeAlias = VectorLike | RowNumbers | str
# `weights` or `offset`: a number for each row, or an R expression in a string.
PerRow: TypeAlias = VectorLike | str
# A value for each column or level. A Series or a dict is matched by its labels.
PerLabel: TypeAlias = VectorLike | Mapping[Hashable, Scalar]
# `contrasts`: for some factors, the name of a coding or a matrix with a row for each level.
Contrasts: TypeAlias = Mapping[str, str | MatrixLike]
# `functions`: the user's own functions for a formula to call, by name.
Functions: TypeAlias = Mapping[str, Callable[..., object]]
# `env`: values that a formula may name beside the columns of its data.
Env: TypeAlias = Mapping[str, MatrixLike | Scalar]
# `na_action`: a name such as "na.exclude", or the function `na_omit`.
NaAction: TypeAlias = str | Callable[..., object]
# `newdata`: a frame, a matrix, one record (a dict of single values, or a row as a Series), or a list of records.
NewData: TypeAlias = MatrixLike | Sequence[Mapping[str, Scalar]]
# `vcov`: a covariance matrix, a function from the fit to one, a type such as "HC3", or clusters such as "~ id".
Vcov: TypeAlias = pd.DataFrame | np.ndarray | Callable[..., object] | str

# Data of which a function gives back the same type, such as a frame for a frame. Labelled data keeps its labels.
Labelled = TypeVar("Labelled", bound=pd.DataFrame | pd.Series)
KeptType = TypeVar("KeptType", bound=pd.DataFrame | pd.Series | pd.Index | np.ndarray | RowNumbers | WordCounts)

# `X | MaybeNone` is the type of a field that is None only for some kinds of call, as typeshed writes it. An editor then
# completes the attributes of X, and does not make a user who knows the call test for None.
MaybeNone: TypeAlias = Any
