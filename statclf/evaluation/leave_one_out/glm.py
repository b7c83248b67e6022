"""Leave-one-out for a generalised linear model, with its refits made together wherever that changes nothing."""

from collections.abc import Callable, Iterator

import numpy as np

from statclf.errors import StatclfError, holding_warnings
from statclf.evaluation.leave_one_out import has_fixed_columns
from statclf.evaluation.refits import Refits
from statclf.inference.influence import leverages
from statclf.models.regression.family_estimate import Regression, has_fixed_family
from statclf.numerics.blocks.long_work import batches_of, in_waves
from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.joint_refits import JointRefits

_MOST_CELLS = 10_000_000  # of the model matrix, which is held dense
_MOST_COLUMNS = 300
_MOST_LEVERAGE = 0.99
_FAR = 200  # typical distances from the centre; an ordinary fit takes care from 1,000 on


class GlmDeletions:
    """The fits without each row of `fit`."""

    def __init__(self, fit: Regression) -> None:
        def columns(block: Block, eta: np.ndarray) -> np.ndarray:
            return np.column_stack([block.y, block.weights, block.offset + np.zeros(len(eta)), block.trials])

        self.fit = fit
        problem = fit.problem
        x = fit.per_row(lambda block, eta: block.x.toarray())
        y, weights, self.offset, trials = fit.per_row(columns).T.copy()
        self.sphered = x @ fit.solution.root
        used = weights > 0
        self.places = np.cumsum(used) - 1
        self.doubtful = ~used | (leverages(fit) > _MOST_LEVERAGE) | _alone_in_a_level(fit, y, used)
        self.joint = JointRefits(
            self.sphered[used],
            y[used],
            weights[used],
            self.offset[used],
            trials[used],
            _outliers(x[used]),
            fit.family,
            problem.epsilon,
            problem.maxit,
        )

    @classmethod
    def of(cls, refits: Refits) -> "GlmDeletions | None":
        """None where each fold needs an ordinary refit, if only to give its warnings, errors or trace."""
        given = refits.replay.arguments
        if not has_fixed_family(refits.fit) or given.get("trace") or given.get("start") is not None:
            return None
        whole = Regression.of(refits.fit)
        if whole.estimate.is_lm or whole.family.edges or whole.family.has_plateau:
            return None
        # Nor may the trial fit below call a function of the user's, which might count its calls or draw numbers.
        if given.get("functions") and not has_fixed_columns(whole):
            return None
        everything = np.arange(len(refits))
        with holding_warnings() as caught:
            try:
                fit = Regression.of(refits.fitted_to(everything))
                is_predicted = not np.isnan(refits.predictions(fit.fit, everything).predicted).any()
            except StatclfError:
                return None
        if caught or not is_predicted or not has_fixed_columns(fit) or not _is_well_conditioned(fit):
            return None
        cells = len(refits) * len(fit.design.column_names)
        return cls(fit) if 0 < fit.estimate.rank <= _MOST_COLUMNS and cells <= _MOST_CELLS else None

    def means_without(self, rows: np.ndarray, *, minds_ties: bool) -> Iterator[np.ndarray | None]:
        """For each of these rows in turn, every row's prediction by the fit without it; None if it needs a refit."""

        def batch(rows: np.ndarray) -> list[np.ndarray | None]:
            means = self.fit.family.linkinv(self._coefficients(rows) @ self.sphered.T + self.offset)
            is_found = np.isfinite(means).all(axis=1) & ~(minds_ties & _is_tied(means).any(axis=1))
            return [each if found else None for each, found in zip(means, is_found, strict=True)]

        for means in in_waves(batch, batches_of(rows, self.joint.batch_size)):
            yield from means

    def held_out_means(self, advance: Callable[[int], None]) -> np.ndarray:
        """Each row's prediction by the fit without it; NaN if it needs a refit. `advance` counts the others."""

        def batch(rows: np.ndarray) -> np.ndarray:
            eta = np.einsum("ij,ij->i", self._coefficients(rows), self.sphered[rows]) + self.offset[rows]
            means = self.fit.family.linkinv(eta)
            return np.where(np.isfinite(means) & ~_is_tied(means), means, np.nan)

        parts = []
        for means in in_waves(batch, batches_of(np.arange(len(self.offset)), self.joint.batch_size)):
            parts.append(means)
            advance(int(np.isfinite(means).sum()))
        return np.concatenate(parts)

    def _coefficients(self, rows: np.ndarray) -> np.ndarray:
        coefficients = np.full((len(rows), self.fit.estimate.rank), np.nan)
        easy = ~self.doubtful[rows]
        if easy.any():
            coefficients[easy] = self.joint.without(self.places[rows[easy]])
        return coefficients


def _is_tied(means: np.ndarray) -> np.ndarray:
    """Where rounding would decide a row's class, the rounding must be that of an ordinary refit."""
    return np.abs(means - 0.5) < 1e-10


def _is_well_conditioned(fit: Regression) -> bool:
    """Whether no column is so nearly aliased that leaving out a row could tip it over."""
    triangle = fit.solution.triangle
    basis = fit.solution.basis
    centre = fit.solution.basis.centre
    as_given = triangle if centre is None else triangle + np.outer(triangle[:, 0], centre[basis.kept])
    least = np.maximum(*(share * np.hypot.reduce(r, initial=0.0) for share, r in ((1e-6, triangle), (1e-9, as_given))))
    return bool((np.abs(np.diag(triangle)) > least).all())


def _alone_in_a_level(fit: Regression, y: np.ndarray, used: np.ndarray) -> np.ndarray:
    frame = fit.rows
    factors = [frame.variables[label] for label in fit.design.terms.predictors if frame.design.codings[label].is_factor]
    if fit.family.distribution.has_trials:
        factors.append((y > 0).astype(int))
    return np.any([used & False, *(np.bincount(codes, used)[codes] <= 1 for codes in factors)], axis=0)


def _outliers(x: np.ndarray) -> np.ndarray:
    sizes = np.abs(x)
    typical = [np.median(column[column > 0]) if column.any() else np.inf for column in sizes.T]
    return np.flatnonzero((sizes > _FAR * np.array(typical)).any(axis=1))
