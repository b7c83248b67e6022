"""The score of each variable against the response, for every pairing of numbers and classes."""

from collections.abc import Callable, Iterator
from dataclasses import field
from typing import Any, NamedTuple

import numpy as np
import scipy

from statclf.errors import StatclfError
from statclf.internal import internal_dataclass
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.filters.association import (
    class_directions,
    column_chunks,
    explained_shares,
    shares_by_class,
    standardised,
)
from statclf.numerics.filters.contingency import Tables, binned
from statclf.progress import progress

METHODS = ("correlation", "mutual_information", "chisq", "f")


@internal_dataclass()
class ScoredVariables:
    """The variables by kind. Each kind is keyed, or listed, by the variables' places among all."""

    numbers: "np.ndarray | scipy.sparse.csr_array"
    number_places: np.ndarray
    factors: dict[int, np.ndarray] = field(default_factory=dict)  # codes from 0, none of them unused
    matrices: dict[int, np.ndarray] = field(default_factory=dict)  # such as poly(x, 3)

    def __len__(self) -> int:
        return len(self.number_places) + len(self.factors) + len(self.matrices)

    @property
    def codes(self) -> np.ndarray:
        return np.array(list(self.factors.values()), dtype=float).reshape(len(self.factors), self.numbers.shape[0]).T


class Target(NamedTuple):
    values: np.ndarray  # numbers, or codes as a factor's
    is_factor: bool


def scores_of(variables: ScoredVariables, target: Target, method: str, names: list[str]) -> np.ndarray:
    with one_blas_thread(), progress("filter_features", len(variables), "variables") as advance:
        return _scores(variables, target, method, names, advance)


def _chunks(matrix: Any, classes: int, advance: Callable[[int], None]) -> Iterator[Any]:
    for chunk in column_chunks(matrix, classes):
        yield chunk
        advance(chunk.shape[1])


def _scores(
    variables: ScoredVariables, target: Target, method: str, names: list[str], advance: Callable[[int], None]
) -> np.ndarray:
    if method in ("correlation", "f"):
        shares, df = _linear_association(variables, target, advance)
        return np.sqrt(shares) if method == "correlation" else _f_statistics(shares, df, len(target.values))
    for place in variables.matrices:
        raise StatclfError(
            f'{names[place]} has several columns, which method="{method}" cannot tabulate. Use method="f" or '
            '"correlation", or give the variable without its transform.'
        )
    classes, are_bins = (target.values, False) if target.is_factor else binned(target.values)
    scores = np.zeros(len(variables))
    for places, matrix, are_codes in (
        (variables.number_places, variables.numbers, False),
        (list(variables.factors), variables.codes, True),
    ):
        tables = (Tables(chunk, classes, are_codes=are_codes) for chunk in _chunks(matrix, classes.max() + 1, advance))
        scores[places] = _joined(
            [t.chi_squared() if method == "chisq" else t.mutual_information(classes_are_bins=are_bins) for t in tables]
        )
    return scores


def _joined(pieces: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty(0), *pieces])


def _linear_association(
    variables: ScoredVariables, target: Target, advance: Callable[[int], None]
) -> tuple[np.ndarray, np.ndarray]:
    """The mean squared canonical correlation, and the greater of the two sides' degrees of freedom.

    That mean is r² for two numbers, the R² of the one-way analysis of variance for a number and a factor, and the
    square of Cramér's V for two factors.
    """
    y = target.values
    n = len(target.values)
    directions = class_directions(y) if target.is_factor else standardised(y[:, None])
    classes = directions.shape[1]
    totals = np.zeros(len(variables))
    df = np.ones(len(variables))
    chunks = _chunks(variables.numbers, classes, advance)
    totals[variables.number_places] = _joined([explained_shares(chunk, directions) for chunk in chunks])
    places = list(variables.factors)
    df[places] = [codes.max() for codes in variables.factors.values()]
    if target.is_factor:
        chunks = _chunks(variables.codes, classes, advance)
        totals[places] = _joined([Tables(chunk, y, are_codes=True).chi_squared() / n for chunk in chunks])
    else:
        totals[places] = [shares_by_class(directions[:, 0], codes) for codes in variables.factors.values()]
        advance(len(places))
    for place, matrix in variables.matrices.items():
        basis = scipy.linalg.orth(standardised(matrix), rcond=1e-10)
        totals[place] = np.sum((directions.T @ basis) ** 2)
        df[place] = basis.shape[1]
        advance(1)
    target_df = classes - target.is_factor
    shares = totals / np.where(df > 0, np.minimum(df, target_df), np.inf)
    # A variable with a level for each row fits any response, so its fit is no evidence.
    return np.where(df < max(n - 1, 2), np.minimum(shares, 1), 0.0), np.maximum(df, target_df)


def _f_statistics(shares: np.ndarray, df: np.ndarray, n: int) -> np.ndarray:
    """The usual F where one side has one degree of freedom, and else the F of Pillai's trace."""
    explained = shares * np.maximum(n - 1 - df, 0) / df
    return np.divide(explained, 1 - shares, out=np.where(explained > 0, np.inf, 0.0), where=1 - shares > 1e-14)
