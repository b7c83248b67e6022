"""Sandwich covariances (Zeileis 2006), and the `vcov=` argument that asks for one.

Each row's score is multiplied by the root of the model's covariance. The sum of products of those is the `middle` of
a `Covariance`, and it is near the identity where the model is right.
"""

import itertools
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import checks_arguments
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, one_of, quoted, warn
from statclf.formulas.formula import names_in_texts
from statclf.formulas.frame import ModelFrame
from statclf.formulas.terms import expand
from statclf.inputs.accepted import Vcov, VectorLike
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.labels import by_label
from statclf.inputs.matrices import numeric_frame
from statclf.models.core.classes import has_counts, weights_of
from statclf.models.core.covariance import Covariance
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, level_of, rows_of
from statclf.models.core.levels import HasDeviance, HasParameters, Parameters
from statclf.models.core.training import Training
from statclf.models.regression.family_estimate import HasFamily
from statclf.numerics.blocks.row_blocks import Block, RowBlocks
from statclf.rlang.deparser import plain_name
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.state import Memory
from statclf.rlang.tree import Name
from statclf.rlang.values import plain

_TYPES = ("const", "HC", "HC0", "HC1", "HC2", "HC3")
_FEW_CLUSTERS = 20
_MOST_LEVERAGE = 1 - 1e-10


@checks_arguments
def vcovHC(x: Fit, type: str = "HC3") -> pd.DataFrame:
    """The covariance of the coefficients, whatever the variance of each row.

    `type` is "HC0" (White's), "HC1" (times n / (n − k)), "HC2" or "HC3" (each residual enlarged for its leverage), or
    "const" for the model's own. Each row counts as one independent unit, whatever its weight,
    but the whole-number weights of `polr` and `multinom` count cases.

    R: `sandwich::vcovHC`.

    >>> rprint(vcovHC(lm("mpg ~ wt", data=data("mtcars"))), digits=4)
                (Intercept)      wt
    (Intercept)       5.889 -1.7419
    wt               -1.742  0.5448
    """
    level_of(x, HasDeviance, "vcovHC")
    return _of_estimated(_heteroskedastic(x, one_of(type, "type", _TYPES)))


@checks_arguments
def vcovCL(
    x: Fit, cluster: str | VectorLike | pd.DataFrame | None = None, type: str | None = None, *, cadjust: bool = True
) -> pd.DataFrame:
    """The covariance of the coefficients where rows of one cluster may be correlated.

    `cluster` is a formula such as "~ id", or "~ id + site" for two ways; or a vector, or a frame of two, with a value
    for each row of the data. `type` is "HC1" (the default for `lm`) or "HC0". `cadjust` multiplies by G / (G − 1) for G
    clusters.

    R: `sandwich::vcovCL`.

    >>> rprint(vcovCL(lm("mpg ~ wt", data=data("mtcars")), cluster="~ hp"), digits=4)
                (Intercept)      wt
    (Intercept)       5.067 -1.4687
    wt               -1.469  0.4552
    """
    level_of(x, HasDeviance, "vcovCL")
    return _of_estimated(_clustered(x, cluster, type, as_flag(cadjust, "cadjust")))


def covariance_of(fit: Fit, vcov: Vcov | None) -> Covariance:
    """What a `vcov=` argument stands for."""
    parameters = level_of(fit, HasParameters, "vcov").parameters(design_of(fit))
    if vcov is None:
        return Covariance.of_model(parameters)
    if isinstance(vcov, str):
        return _clustered(fit, vcov, None, True) if "~" in vcov else _heteroskedastic(fit, _type_named(vcov))
    if vcov is vcovHC:
        return _heteroskedastic(fit, "HC3")
    return _given(parameters, vcov(fit) if callable(vcov) else vcov)


def _type_named(name: str) -> str:
    if name not in _TYPES:
        raise StatclfError(
            f'vcov must be a matrix, a function, one of {quoted(_TYPES)}, or clusters such as "~ id", not {name!r}.'
        )
    return name


def _given(parameters: Parameters, given: object) -> Covariance:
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
    root = np.eye(len(parameters.names))[:, places[has_error]]
    return Covariance(parameters, root, (matrix + matrix.T) / 2, "from the covariance matrix that was given")


def _of_estimated(covariance: Covariance) -> pd.DataFrame:
    """As in R, aliased coefficients are left out."""
    is_estimated = covariance.parameters.is_estimated
    return covariance.to_pandas().iloc[is_estimated, is_estimated]


def _heteroskedastic(fit: Fit, type: str) -> Covariance:
    estimate = level_of(fit, HasDeviance, "vcovHC")
    parameters = estimate.parameters(design_of(fit))
    if type == "const":
        return Covariance.of_model(parameters)
    power = {"HC2": 0.5, "HC3": 1.0}.get(type, 0.0)

    cases = _count_of_cases(fit, estimate)

    def products(rows: ModelFrame) -> np.ndarray:
        scores = _scores(estimate, parameters, rows, power, by_case=bool(cases))
        return _blocks(rows, parameters).total(lambda block: np.dot((each := scores(block)).T, each))

    middle, count = training_of(fit).frame.gather(products), cases or estimate.count
    if type == "HC1":
        middle = middle * count / (count - parameters.is_estimated.sum() or np.nan)
    return Covariance(parameters, parameters.root, middle, f"heteroskedasticity-consistent ({type})")


def _count_of_cases(fit: Fit, estimate: HasDeviance) -> float:
    """Of a table of classes whose weights count its cases, and else 0. Fractional weights are those of a sample."""
    frame = training_of(fit).frame
    if isinstance(estimate, HasFamily) or frame.outline.weights is None or has_counts(frame.outline):
        return 0
    total, fractions = frame.gather(lambda rows: (weights_of(rows).sum(), np.count_nonzero(weights_of(rows) % 1)))
    return 0 if fractions else total


def _clustered(
    fit: Fit, cluster: str | VectorLike | pd.DataFrame | None, type: str | None, adjusts: bool
) -> Covariance:
    estimate = level_of(fit, HasDeviance, "vcovCL")
    parameters, rows = estimate.parameters(design_of(fit)), rows_of(fit)
    is_lm = isinstance(estimate, HasFamily) and estimate.is_lm
    type = one_of(type or ("HC1" if is_lm else "HC0"), "type", ("HC0", "HC1"))
    kept = np.flatnonzero(estimate.weights(rows) > 0)
    ways = {"row": np.arange(len(kept))} if cluster is None else _clusters(training_of(fit), cluster, kept)
    scores, width = _scores(estimate, parameters, rows, 0.0), parameters.root.shape[1]
    middle = np.zeros((width, width))
    # Rows that share both clusters would count twice, so their sum is taken off (Cameron, Gelbach and Miller, 2011).
    for size in range(1, len(ways) + 1):
        for chosen in itertools.combinations(ways.values(), size):
            codes = chosen[0] if size == 1 else pd.factorize(chosen[0] * (chosen[1].max() + 1) + chosen[1])[0]
            count = codes.max() + 1
            of_row = np.zeros(len(rows), dtype=np.intp)  # A row of weight zero has a score of zero, wherever it goes.
            of_row[kept] = codes
            sums = _by_cluster(_blocks(rows, parameters), scores, of_row)
            middle += (-1) ** (size + 1) * (count / (count - 1) if adjusts else 1) * sums.T @ sums
    if type == "HC1":
        middle *= (len(kept) - 1) / (len(kept) - parameters.is_estimated.sum() or np.nan)
    described = " and ".join(f"{name} ({codes.max() + 1:,} clusters)" for name, codes in ways.items())
    return Covariance(parameters, parameters.root, middle, f"clustered by {described}")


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
    estimate: HasDeviance, parameters: Parameters, rows: ModelFrame, power: float, *, by_case: bool = False
) -> Callable[[Block], np.ndarray]:
    """Each row's score times the root of the covariance. Its leverage enlarges it by (1 − h) to minus this power."""
    slopes = estimate.score_slopes(rows)
    information = estimate.information(rows) if power else None
    if by_case:
        # Each of a row's w cases has a w-th of its score and of its information.
        counts = np.maximum(weights_of(rows), 1)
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
