"""Sandwich covariances (Zeileis 2006), and the `vcov=` argument that asks for one.

Each row's score is multiplied by the root of the model's covariance. The sum of products of those is the `middle` of
a `Covariance`, and it is near the identity where the model is right.
"""

import itertools
from collections.abc import Callable
from functools import reduce, singledispatch
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, listing, one_of, quoted, warn
from statclf.formulas.formula import names_in_texts
from statclf.formulas.frame import ModelFrame
from statclf.formulas.terms import expand
from statclf.inputs.accepted import Vcov, VectorLike
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.labels import by_label
from statclf.inputs.matrices import numeric_frame
from statclf.models.core.classes import weights_of
from statclf.models.core.counts import MEANINGS
from statclf.models.core.covariance import Covariance
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, has_rows, level_of, rows_of
from statclf.models.core.levels import HasDeviance, HasParameters, Parameters
from statclf.models.core.training import Training
from statclf.models.regression.estimates import LmEstimate
from statclf.numerics.blocks.row_blocks import Block, RowBlocks
from statclf.numerics.glm.links import EPSILON
from statclf.rlang.deparser import plain_name
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.state import Memory
from statclf.rlang.tree import Name
from statclf.rlang.values import plain

TYPES = ("const", "HC", "HC0", "HC1", "HC2", "HC3")
_TYPE_OF_FUNCTION: dict[Callable[..., object], str] = {}
_FEW_CLUSTERS = 20
_MOST_LEVERAGE = 1 - 1e-10
# A variance below this share of the squares that it was summed from has at most two digits that are not rounding.
_ROUNDING = 1e-14
# A penalty keeps the scores from adding to zero, so their sum is put down to rounding only up to this share of them.
_MOST_UNSETTLED = 1e-6
_CHOICE = (
    'weights="cases" if a row stands for that many independent cases, as in a table of counts, or weights="sampling" '
    "if each row is one unit of a sample"
)


def covariance_of(fit: Fit, vcov: Vcov | None) -> Covariance:
    """What a `vcov=` argument stands for."""
    parameters = level_of(fit, HasParameters, "vcov").parameters(design_of(fit))
    vcov = as_matrix_or_name(fit, vcov)
    if vcov is None or (isinstance(vcov, str) and vcov == "const"):
        return Covariance.of_model(parameters)
    if not isinstance(vcov, str):
        return _given(fit, parameters, vcov)
    if "~" in vcov:
        cure = f'As vcov, pass the result of vcovCL(fit, "{vcov}", weights=...), with'
        return clustered(fit, vcov, None, True, count_of_cases(fit, None, cure))
    cure = f'As vcov, pass the result of vcovHC(fit, "{_type_named(vcov)}", weights=...), with'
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


def _type_named(name: str) -> str:
    if name not in TYPES:
        raise StatclfError(
            f'vcov must be a matrix, a function, one of {quoted(TYPES)}, or clusters such as "~ id", not {name!r}.'
        )
    return name


def _given(fit: Fit, parameters: Parameters, given: object) -> Covariance:
    frame = numeric_frame(given, "vcov", finite=False)
    places = (
        np.arange(len(parameters.names))
        if len(frame) == len(parameters.names)
        else np.flatnonzero(parameters.is_estimated)
    )
    if frame.shape != (len(places), len(places)):
        raise StatclfError(f"vcov is {frame.shape[0]} by {frame.shape[1]}, but the fit has {len(places)} coefficients.")
    names = [parameters.names[place] for place in places]
    matrix = by_label(by_label(frame, names, "vcov", "coefficient").T, names, "vcov", "coefficient").to_numpy()
    has_error = parameters.has_error[places]
    matrix = matrix[np.ix_(has_error, has_error)]
    if not np.isfinite(matrix).all():
        raise StatclfError("vcov has a missing or infinite value.")
    unsettled = _unsettled_in(level_of(fit, HasParameters, "vcov"), fit, parameters)
    return covariance_of_matrix(parameters, places[has_error], (matrix + matrix.T) / 2, unsettled)


@singledispatch
def _unsettled_in(estimate: HasParameters, fit: Fit, parameters: Parameters) -> float:
    """A model that has no scores gives no measure of how far its iteration stopped short."""
    return 0.0


@_unsettled_in.register
def _unsettled_in_scores(estimate: HasDeviance, fit: Fit, parameters: Parameters) -> float:
    """What `_unsettled` finds, since a given matrix may be that of `vcovCL`, which needs the rows in memory."""
    rows = training_of(fit).frame if has_rows(fit) else None
    if not isinstance(rows, ModelFrame):
        return 0.0
    total = _total_score(parameters, rows, estimate.score_slopes(rows))
    return float(np.nan_to_num(_unsettled(0.0, total)))


def covariance_of_matrix(
    parameters: Parameters, places: np.ndarray, matrix: np.ndarray, unsettled: float = 0.0
) -> Covariance:
    """Of the parameters at these places. The model's own errors tell how small a variance can only be rounding."""
    own = np.nan_to_num(parameters.root[places])
    own_errors = np.hypot.reduce(own, axis=1, initial=0.0)
    errors = np.sqrt(np.abs(np.diag(matrix)))
    units = np.maximum(errors, own_errors)
    units[units == 0] = 1.0
    inflation = np.max(errors / np.where(own_errors > 0, own_errors, np.inf), initial=1.0)
    share = np.hypot(np.sqrt(_ROUNDING) * inflation, np.sqrt(unsettled))
    # The second part is the last digits of the entries, which cancel in a combination of nearly collinear columns.
    rounding = np.hstack([share * own, np.diag(np.sqrt(8 * EPSILON) * errors)])
    return Covariance(
        parameters,
        np.eye(len(parameters.names))[:, places] * units,
        matrix / units / units[:, None],
        "from the covariance matrix that was given",
        rounding / units[:, None],
    )


def count_of_cases(fit: Fit, meaning: str | None, cure: str) -> float | None:
    """The sum of the weights if they count cases, or None where each row is one unit. Their values never decide."""
    estimate = level_of(fit, HasDeviance, "vcov")
    frame = training_of(fit).frame
    is_weighted = frame.outline.weights is not None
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
    if estimate.pools_trials(frame.outline):
        raise StatclfError(
            'weights="cases" needs one outcome in each row, but a row of this fit holds the outcomes of several '
            "trials. Give each outcome a row, with its count as the weight."
        )
    return float(frame.gather(lambda rows: weights_of(rows).sum())) if is_weighted else None


def spare_units(count: float, parameters: Parameters) -> float:
    """How many more units there are than coefficients, or NaN if there are just as many."""
    spare = count - parameters.is_estimated.sum()
    if spare < 0:
        raise StatclfError(
            f"The correction n / (n - k) needs more cases than coefficients, and there are {count:g} for "
            f'{parameters.is_estimated.sum()}. Use type="HC0", or weights="sampling" if the weights count no cases.'
        )
    return spare or np.nan


def heteroskedastic(fit: Fit, type: str, cases: float | None) -> Covariance:
    estimate = level_of(fit, HasDeviance, "vcovHC")
    parameters = estimate.parameters(design_of(fit))
    power = {"HC2": 0.5, "HC3": 1.0}.get(type, 0.0)

    def products(rows: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
        slopes = estimate.score_slopes(rows)
        scores = _scores(estimate, parameters, rows, slopes, power, by_case=cases is not None)
        squares = _blocks(rows, parameters).total(lambda block: np.dot((each := scores(block)).T, each))
        return squares, _total_score(parameters, rows, slopes)

    middle, total = training_of(fit).frame.gather(products)
    rounding = _rounding(np.trace(middle), total)
    if type == "HC1":
        count = cases or estimate.count
        middle = middle * count / spare_units(count, parameters)
    return _sandwich(parameters, middle, f"heteroskedasticity-consistent ({type})", rounding)


def clustered(
    fit: Fit, cluster: str | VectorLike | pd.DataFrame | None, type: str | None, adjusts: bool, cases: float | None
) -> Covariance:
    estimate = level_of(fit, HasDeviance, "vcovCL")
    parameters = estimate.parameters(design_of(fit))
    rows = rows_of(fit)
    type = one_of(type or _default_cluster_type(estimate), "type", ("HC0", "HC1"))
    kept = np.flatnonzero(estimate.weights(rows) > 0)
    units = cases or len(kept)
    ways = {"row": np.arange(len(kept))} if cluster is None else _clusters(training_of(fit), cluster, kept)
    by_case = cluster is None and cases is not None  # Each case is then a cluster.
    if by_case and adjusts and units <= 1:
        raise StatclfError(f'The weights add up to {units:g}, which is too few cases. Use weights="sampling".')
    slopes = estimate.score_slopes(rows)
    scores = _scores(estimate, parameters, rows, slopes, 0.0, by_case=by_case)
    middle = np.zeros((parameters.root.shape[1],) * 2)
    squares = 0.0
    # Rows that share both clusters would count twice, so their sum is taken off (Cameron, Gelbach and Miller, 2011).
    for size in range(1, len(ways) + 1):
        for chosen in itertools.combinations(ways.values(), size):
            codes = chosen[0] if size == 1 else pd.factorize(chosen[0] * (chosen[1].max() + 1) + chosen[1])[0]
            count = units if by_case else codes.max() + 1
            of_row = np.zeros(len(rows), dtype=np.intp)  # A row of weight zero has a score of zero, wherever it goes.
            of_row[kept] = codes
            sums = _by_cluster(_blocks(rows, parameters), scores, of_row)
            middle += (-1) ** (size + 1) * (count / (count - 1) if adjusts else 1) * sums.T @ sums
            squares += float(np.vdot(sums, sums))
    if type == "HC1":
        middle *= (units - 1) / spare_units(units, parameters)
    described = " and ".join(f"{name} ({codes.max() + 1:,} clusters)" for name, codes in ways.items())
    rounding = _rounding(squares, _total_score(parameters, rows, slopes))
    return _sandwich(parameters, middle, f"clustered by {described}", rounding)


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


def _total_score(parameters: Parameters, rows: ModelFrame, slopes: np.ndarray) -> np.ndarray:
    """The sum of the rows' scores, which would be zero if the fit were exact."""
    by_column = RowBlocks(rows.columns()).total(lambda block: block.x.transposed_times(slopes[block.rows]))
    return parameters.by_parameter(np.vstack([by_column, slopes.sum(axis=0)])) @ np.nan_to_num(parameters.root)


def _rounding(squares: float, total_score: np.ndarray) -> float:
    """The largest standard error that can be rounding, as a share of the model's own, so that units play no part.

    `squares` is the size of all that was added up in the middle.
    """
    return float(np.sqrt(_ROUNDING * max(squares, len(total_score), 1) + _unsettled(squares, total_score)))


def _unsettled(squares: float, total_score: np.ndarray) -> float:
    """How far rounding in the residuals, or the end of the iteration, has left sums of scores that should be zero."""
    return float(min(1_000 * total_score @ total_score, _MOST_UNSETTLED * max(squares / max(len(total_score), 1), 1)))


def _by_cluster(blocks: RowBlocks, scores: Callable[[Block], np.ndarray], clusters: np.ndarray) -> np.ndarray:
    """The sum of each cluster's scores. A block adds up its own rows first, so only few rows are held at once."""

    def summed(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        return scipy.sparse.csc_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1))) @ values

    def of_block(block: Block) -> np.ndarray:
        codes, present = pd.factorize(clusters[block.rows])
        return np.column_stack([present, summed(codes, scores(block))])

    parts = blocks.per_row(of_block)
    return summed(parts[:, 0].astype(np.intp), parts[:, 1:])


def _clusters(training: Training, cluster: str | VectorLike | pd.DataFrame, kept: np.ndarray) -> dict[str, np.ndarray]:
    """For each way, the number of the cluster of each of the `kept` rows."""
    if isinstance(cluster, str):
        vectors = _evaluated(training, cluster if "~" in cluster else f"~ {cluster}")
    elif isinstance(cluster, pd.DataFrame):
        vectors = {str(name): column for name, column in cluster.items()}
    else:
        vectors = {str(getattr(cluster, "name", None) or "cluster"): cluster}
    if len(vectors) not in (1, 2):
        raise StatclfError(f"cluster must give one or two ways of clustering, not {len(vectors)}.")
    ways = {}
    for name, values in vectors.items():
        codes = training.factor_for_rows(values, f"The cluster {name}", kept).codes
        ways[name] = pd.factorize(codes)[0]
        count = ways[name].max() + 1
        if count < 2:
            raise StatclfError(f"{name} makes only one cluster of the fit's rows, so it gives no standard errors.")
        if count < _FEW_CLUSTERS:
            warn(
                f"{name} makes only {count} clusters. With fewer than about {_FEW_CLUSTERS}, clustered standard errors "
                "tend to be too small."
            )
    return ways


def _evaluated(training: Training, formula: str) -> dict[str, Any]:
    terms = expand(formula)
    if terms.response is not None or any(len(product) > 1 for product in terms.products):
        raise StatclfError('Write clusters as "~ id", as "~ id + site" for two ways, or as "~ interaction(a, b)".')
    if not training.frame.design.has_formula:
        raise StatclfError("A fit to a matrix has no data to find clusters in. Give vcovCL a vector.")
    training.replay.check_columns(formula=formula)
    data = as_data(training.given_data, "data", names_in_texts(formula))
    evaluator = Evaluator(data, Memory(), every_name=column_names(training.given_data, "data"))
    vectors = {}
    for label in terms.predictors:
        variable = terms.variables[label]
        # A column is taken as it is, since identifiers may be dates, or integers too long for a float.
        is_column = isinstance(variable, Name) and len(evaluator.positions.get(variable.name, [])) == 1
        name = plain_name(variable)
        vectors[name] = (
            data.iloc[:, evaluator.positions[name][0]].array if is_column else plain(evaluator.per_row(variable))
        )
    return vectors


def _blocks(rows: ModelFrame, parameters: Parameters) -> RowBlocks:
    return RowBlocks(rows.columns()).narrowed(parameters.root.shape[1] * parameters.places.shape[1] or 1)


def _scores(
    estimate: HasDeviance, parameters: Parameters, rows: ModelFrame, slopes: np.ndarray, power: float, *, by_case: bool
) -> Callable[[Block], np.ndarray]:
    """Each row's score times the root of the covariance. Its leverage enlarges it by (1 − h) to minus this power."""
    information = estimate.information(rows) if power else None
    if by_case:
        # Each of a row's w cases has a w-th of its score and of its information.
        counts = np.where(weights_of(rows) > 0, weights_of(rows), 1.0)
        slopes = slopes / np.sqrt(counts)[:, None]
        information = None if information is None else information / counts[:, None, None]
    roots = parameters.by_column(parameters.root)

    def of_block(block: Block) -> np.ndarray:
        own = slopes[block.rows]
        moves = [block.x @ roots[:-1, j] for j in range(own.shape[1])]
        for move, constant in zip(moves, roots[-1], strict=True):
            if constant.any():
                move += constant
        if information is None:
            weighted = (np.multiply(move, slope[:, None], out=move) for move, slope in zip(moves, own.T, strict=True))
            return reduce(np.add, weighted)
        stacked = np.stack(moves, axis=1)
        hats = information[block.rows] @ stacked @ stacked.swapaxes(1, 2)
        return np.einsum("nj,njr->nr", _enlarged(own, hats, power, rows.labels[block.rows]), stacked)

    return of_block


def _enlarged(slopes: np.ndarray, hats: np.ndarray, power: float, labels: pd.Index) -> np.ndarray:
    """With several linear predictors a row's leverage is a small matrix, whose power is taken by its eigenvalues."""
    if not np.isfinite(hats).all():  # A perfect fit has no scores.
        return slopes
    sizes, axes = (hats[:, 0], np.ones(hats.shape)) if hats.shape[1] == 1 else np.linalg.eig(hats)
    if (is_whole := (sizes.real > _MOST_LEVERAGE).any(axis=1)).any():
        raise StatclfError(
            f'Row {listing(labels[is_whole])} has a leverage of 1, so HC2 and HC3 are undefined. Use "HC1", or merge '
            "the level that the row has to itself."
        )
    along = slopes[..., None] if hats.shape[1] == 1 else np.linalg.solve(axes, slopes[..., None])
    return (axes @ (along / (1 - sizes[..., None]) ** power))[..., 0].real
