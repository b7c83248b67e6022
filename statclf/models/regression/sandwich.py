"""Sandwich covariances (Zeileis 2006), and the `vcov=` argument that asks for one.

Let AA' be the model's own covariance. The sandwich is A M A', where the *middle* M is the sum of ss' over independent
units, and s is a unit's score times A (row_scores.py). A unit is a row, a case within a weighted row, or a cluster.
Where the model is right, M is near the identity.

A robust variance can be truly zero, as for a coefficient that is fitted to one cluster. So that this does not pass for
a tiny standard error, each covariance also records how much of M could be rounding.
"""

from collections.abc import Callable
from functools import singledispatch

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of, quoted, warn
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import Vcov, VectorLike
from statclf.inputs.labels import by_label
from statclf.inputs.matrices import numeric_frame
from statclf.models.core.classes import weights_of
from statclf.models.core.counts import MEANINGS
from statclf.models.core.covariance import Covariance
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, has_rows, level_of, rows_of
from statclf.models.core.levels import HasDeviance, HasParameters, Parameters
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.row_scores import RowScores, total_score
from statclf.numerics.glm.links import EPSILON

TYPES = ("const", "HC", "HC0", "HC1", "HC2", "HC3")
_LEVERAGE_POWERS = {"HC2": 0.5, "HC3": 1.0}
_TYPE_OF_FUNCTION: dict[Callable[..., object], str] = {}
# A variance below this share of the squares that it was summed from has at most two digits that are not rounding.
_ROUNDING = 1e-14
# A penalty keeps the scores from adding to zero, so their sum is put down to rounding only up to this share of them.
_MOST_SCORE_ERROR = 1e-6
_CHOICE = (
    'weights="cases" if a row stands for that many independent cases, as in a table of counts, or weights="sampling" '
    "if each row is one unit of a sample"
)


def covariance_of(fit: Fit, vcov: Vcov | None) -> Covariance:
    """Return the covariance that a `vcov=` argument asks for: a matrix, a function, a type, clusters, or None."""
    estimate = level_of(fit, HasParameters, "vcov")
    vcov = as_matrix_or_name(fit, vcov)
    if vcov is None or (isinstance(vcov, str) and vcov == "const"):
        return Covariance.of_model(estimate.parameters(design_of(fit)))
    if not isinstance(vcov, str):
        return _given_matrix(fit, estimate, vcov)
    if "~" in vcov:
        cure = f'As vcov, pass the result of vcovCL(fit, "{vcov}", weights=...), with'
        return clustered(fit, vcov, None, True, count_of_cases(fit, None, cure))
    if vcov not in TYPES:
        raise StatclfError(
            f'vcov must be a matrix, a function, one of {quoted(TYPES)}, or clusters such as "~ id", not {vcov!r}.'
        )
    cure = f'As vcov, pass the result of vcovHC(fit, "{vcov}", weights=...), with'
    return heteroskedastic(fit, vcov, count_of_cases(fit, None, cure))


def as_matrix_or_name(fit: Fit, vcov: Vcov | None) -> Vcov | None:
    """Call a `vcov` that is a function, unless it is registered as standing for a type. Return any other as it is."""
    for function, type in _TYPE_OF_FUNCTION.items():
        if vcov is function:
            return type
    return vcov(fit) if callable(vcov) else vcov


def stands_for_type(function: Callable[..., object], type: str) -> None:
    """Register that `vcov=function` means `vcov=type`, which keeps more digits than the function's matrix would."""
    _TYPE_OF_FUNCTION[function] = type


def heteroskedastic(fit: Fit, type: str, cases: float | None) -> Covariance:
    """Return the sandwich in which each row is a unit, or each case if their number `cases` is given."""
    estimate = level_of(fit, HasDeviance, "vcovHC")
    parameters = estimate.parameters(design_of(fit))

    def sums(rows: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
        scores = RowScores(estimate, parameters, rows, _LEVERAGE_POWERS.get(type, 0.0), by_case=cases is not None)
        return scores.cross_products(), scores.total

    middle, total = training_of(fit).frame.gather(sums)
    rounding = _rounding(np.trace(middle), total)
    if type == "HC1":
        units = cases or estimate.count
        middle = middle * units / spare_units(units, parameters)
    return _sandwich(parameters, middle, f"heteroskedasticity-consistent ({type})", rounding)


def clustered(
    fit: Fit, cluster: str | VectorLike | pd.DataFrame | None, type: str | None, adjusts: bool, cases: float | None
) -> Covariance:
    """Return the sandwich in which each cluster is a unit. With no `cluster`, each row or case is one.

    `adjusts` multiplies by G / (G − 1) for G clusters, and `cases` is the result of `count_of_cases`.
    """
    from statclf.models.regression.clusters import cluster_codes

    estimate = level_of(fit, HasDeviance, "vcovCL")
    parameters = estimate.parameters(design_of(fit))
    rows = rows_of(fit)
    type = one_of(type or _default_cluster_type(estimate), "type", ("HC0", "HC1"))
    kept = np.flatnonzero(estimate.weights(rows) > 0)
    units = cases or len(kept)
    ways = {"row": np.arange(len(kept))} if cluster is None else cluster_codes(training_of(fit), cluster, kept)
    by_case = cluster is None and cases is not None
    if by_case and adjusts and units <= 1:
        raise StatclfError(f'The weights add up to {units:g}, which is too few cases. Use weights="sampling".')
    scores = RowScores(estimate, parameters, rows, by_case=by_case)
    width = parameters.root.shape[1]
    middle = np.zeros((width, width))
    squares = 0.0
    for sign, codes in _signed_clusterings(list(ways.values())):
        cluster_of_row = np.zeros(len(rows), dtype=np.intp)  # A row of weight zero has no score, wherever it goes.
        cluster_of_row[kept] = codes
        sums = scores.by_cluster(cluster_of_row)
        count = units if by_case else codes.max() + 1
        adjustment = count / (count - 1) if adjusts else 1
        middle += sign * adjustment * sums.T @ sums
        squares += float(np.vdot(sums, sums))
    if type == "HC1":
        middle *= (units - 1) / spare_units(units, parameters)
    described = " and ".join(f"{name} ({codes.max() + 1:,} clusters)" for name, codes in ways.items())
    # Unless the scores are scaled, the clusters' sums add up to their total, which saves a pass over the rows.
    total = scores.total if by_case else sums.sum(axis=0)
    return _sandwich(parameters, middle, f"clustered by {described}", _rounding(squares, total))


def _signed_clusterings(ways: list[np.ndarray]) -> list[tuple[int, np.ndarray]]:
    """List the clusterings whose middles are to be added (+1) or subtracted (−1).

    With two ways, pairs of rows that share both clusters would count twice, so the clustering by both is taken off
    (Cameron, Gelbach and Miller, 2011).
    """
    if len(ways) == 1:
        return [(1, ways[0])]
    first, second = ways
    both, _ = pd.factorize(first * (second.max() + 1) + second)
    return [(1, first), (1, second), (-1, both)]


@singledispatch
def _default_cluster_type(estimate: HasDeviance) -> str:
    return "HC0"


@_default_cluster_type.register
def _default_cluster_type_of_lm(estimate: LmEstimate) -> str:
    """The correction n / (n − k) is derived for least squares, and R makes it by default only there."""
    return "HC1"


def _sandwich(parameters: Parameters, middle: np.ndarray, label: str, rounding: float) -> Covariance:
    if np.isnan(middle).any():
        warn("The fit is essentially perfect, so there are no residuals from which to estimate a robust variance.")
    return Covariance(parameters, parameters.root, middle, label, rounding)


def count_of_cases(fit: Fit, meaning: str | None, cure: str) -> float | None:
    """Return the sum of the weights if they count cases, or None where each row is one unit.

    `meaning` is what the user says of them, since their values never decide. If the model needs to be told and is not,
    `cure` begins the advice.
    """
    estimate = level_of(fit, HasDeviance, "vcov")
    frame = training_of(fit).frame
    is_weighted = frame.template.weights is not None
    if meaning is None:
        meaning = estimate.default_weights_meaning
    if meaning is None:
        if is_weighted:
            raise StatclfError(
                f"The robust errors of this {fit.call.name} fit depend on what its weights mean. {cure} {_CHOICE}."
            )
        return None
    if one_of(meaning, "weights", MEANINGS) == "sampling":
        return None
    if estimate.pools_trials(frame.template):
        raise StatclfError(
            'weights="cases" needs one outcome in each row, but a row of this fit holds the outcomes of several '
            "trials. Give each outcome a row, with its count as the weight."
        )
    return float(frame.gather(lambda rows: weights_of(rows).sum())) if is_weighted else None


def spare_units(count: float, parameters: Parameters) -> float:
    """Return n − k for n units and k coefficients, or NaN if that is zero, since it is a divisor."""
    spare = count - parameters.is_estimated.sum()
    if spare < 0:
        raise StatclfError(
            f"The correction n / (n - k) needs more cases than coefficients, and there are {count:g} for "
            f'{parameters.is_estimated.sum()}. Use type="HC0", or weights="sampling" if the weights count no cases.'
        )
    return np.nan if spare == 0 else spare


# A matrix that the user gives


def _given_matrix(fit: Fit, estimate: HasParameters, given: object) -> Covariance:
    """Check a matrix, which may have or lack the aliased coefficients, and put it in the order of the fit's."""
    parameters = estimate.parameters(design_of(fit))
    frame = numeric_frame(given, "vcov", finite=False)
    has_aliased = len(frame) == len(parameters.names)
    places = np.arange(len(frame)) if has_aliased else np.flatnonzero(parameters.is_estimated)
    if frame.shape != (len(places), len(places)):
        raise StatclfError(f"vcov is {frame.shape[0]} by {frame.shape[1]}, but the fit has {len(places)} coefficients.")
    names = [parameters.names[place] for place in places]
    with_rows_in_order = by_label(frame, names, "vcov", "coefficient")
    matrix = by_label(with_rows_in_order.T, names, "vcov", "coefficient").to_numpy()
    has_error = parameters.has_error[places]
    matrix = matrix[np.ix_(has_error, has_error)]
    if not np.isfinite(matrix).all():
        raise StatclfError("vcov has a missing or infinite value.")
    score_error = _score_error_of_fit(estimate, fit, parameters)
    return covariance_of_matrix(parameters, places[has_error], (matrix + matrix.T) / 2, score_error)


def covariance_of_matrix(
    parameters: Parameters, places: np.ndarray, matrix: np.ndarray, score_error: float = 0.0
) -> Covariance:
    """Make a `Covariance` of a plain matrix for the parameters at these places.

    The root is the diagonal of their standard errors. The model's own errors tell how small a variance can only be
    rounding, and `score_error` is as in `_score_error`.
    """
    own_root = np.nan_to_num(parameters.root[places])
    own_errors = np.hypot.reduce(own_root, axis=1, initial=0.0)
    errors = np.sqrt(np.abs(np.diag(matrix)))
    units = np.maximum(errors, own_errors)
    units[units == 0] = 1.0
    inflation = np.max(errors / np.where(own_errors > 0, own_errors, np.inf), initial=1.0)
    share = np.hypot(np.sqrt(_ROUNDING) * inflation, np.sqrt(score_error))
    # The second part is the last digits of the entries, which cancel in a combination of nearly collinear columns.
    rounding = np.hstack([share * own_root, np.diag(np.sqrt(8 * EPSILON) * errors)])
    return Covariance(
        parameters,
        root=np.eye(len(parameters.names))[:, places] * units,
        middle=matrix / units / units[:, None],
        label="from the covariance matrix that was given",
        rounding=rounding / units[:, None],
    )


# How much of a middle could be rounding


def _rounding(squares: float, total: np.ndarray) -> float:
    """Return the largest standard error that can be rounding, as a share of the model's own.

    `squares` is the sum of all the squares that went into the middle, and `total` the sum of the scores.
    """
    return float(np.sqrt(_ROUNDING * max(squares, len(total), 1) + _score_error(squares, total)))


def _score_error(squares: float, total: np.ndarray) -> float:
    """Bound the square of a sum of scores that should be zero, but is not because the fit is not exactly the optimum.

    The `total` of all the scores is one such sum, and the bound allows others to be some thirty times as large.
    """
    mean_square = squares / max(len(total), 1)
    return float(min(1_000 * total @ total, _MOST_SCORE_ERROR * max(mean_square, 1)))


@singledispatch
def _score_error_of_fit(estimate: HasParameters, fit: Fit, parameters: Parameters) -> float:
    """Return the `_score_error` that a given matrix has if `vcovCL` made it. A model with no scores has none."""
    return 0.0


@_score_error_of_fit.register
def _score_error_from_rows(estimate: HasDeviance, fit: Fit, parameters: Parameters) -> float:
    rows = training_of(fit).frame if has_rows(fit) else None
    if not isinstance(rows, ModelFrame):  # `vcovCL` needs the rows in memory.
        return 0.0
    total = total_score(parameters, rows, estimate.predictor_scores(rows))
    return float(np.nan_to_num(_score_error(0.0, total)))
