"""Leave-one-out for a generalised linear model, with its refits made together wherever that changes nothing.

`JointRefits` does the arithmetic. This module decides which fits and which rows may use it: those whose ordinary refit
would give no warning and need no safeguard.
"""

from collections.abc import Callable, Iterator

import numpy as np

from statclf.errors import StatclfError, holding_warnings
from statclf.evaluation.leave_one_out.shortcut import Shortcut, has_fixed_columns
from statclf.evaluation.refits import Refits
from statclf.inference.influence import leverages
from statclf.internal import internal_dataclass
from statclf.models.regression.family_estimate import Regression
from statclf.numerics.blocks.long_work import batches_of, in_waves
from statclf.numerics.blocks.row_blocks import Block
from statclf.numerics.glm.joint_refits import JointRefits

_MOST_CELLS = 10_000_000  # of the model matrix, which is held dense
_MOST_COLUMNS = 300  # Each fit of a batch holds its own X'WX.
_MOST_LEVERAGE = 0.99  # A row of more may be all that supports a column.
_FAR = 200  # typical distances from the centre; an ordinary fit guards against an outlier from 1,000 on


@internal_dataclass(eq=False)
class GlmShortcut(Shortcut):
    fit: Regression
    sphered: np.ndarray  # the model matrix in coordinates in which X'WX = I
    offset: np.ndarray
    needs_refit: np.ndarray
    joint: JointRefits  # of the rows that have a positive weight
    places: np.ndarray  # of each row among those

    @classmethod
    def of(cls, refits: Refits) -> "GlmShortcut | None":
        """None where each fold needs an ordinary refit, if only to give its warnings, errors or trace."""
        given = refits.replay.arguments
        whole = Regression.of(refits.fit)
        if given.get("trace") or given.get("start") is not None or whole.family.edges or whole.family.has_plateau:
            return None
        # Nor may the trial fit below call a function of the user's, which might count its calls or draw numbers.
        if given.get("functions") and not has_fixed_columns(whole):
            return None
        fit = _trial_fit(refits)
        if fit is None or not has_fixed_columns(fit) or not _is_well_conditioned(fit):
            return None
        cells = len(refits) * len(fit.design.column_names)
        return cls._of_fit(fit) if 0 < fit.estimate.rank <= _MOST_COLUMNS and cells <= _MOST_CELLS else None

    @classmethod
    def _of_fit(cls, fit: Regression) -> "GlmShortcut":
        def columns(block: Block, eta: np.ndarray) -> np.ndarray:
            return np.column_stack([block.y, block.weights, block.offset + np.zeros(len(eta)), block.trials])

        problem = fit.problem
        x = fit.per_row(lambda block, eta: block.x.toarray())
        y, weights, offset, trials = fit.per_row(columns).T.copy()
        sphered = x @ fit.solution.root
        used = weights > 0
        needs_refit = ~used | (leverages(fit) > _MOST_LEVERAGE) | _alone_in_a_level(fit, y, used)
        joint = JointRefits(
            sphered[used],
            y[used],
            weights[used],
            offset[used],
            trials[used],
            _outliers(x[used]),
            fit.family,
            problem.epsilon,
            problem.maxit,
        )
        return cls(len(y), fit, sphered, offset, needs_refit, joint, np.cumsum(used) - 1)

    def means_without(self, rows: np.ndarray, *, minds_ties: bool) -> Iterator[np.ndarray | None]:
        def batch(rows: np.ndarray) -> list[np.ndarray | None]:
            means = self.fit.family.linkinv(self._coefficients(rows) @ self.sphered.T + self.offset)
            is_found = np.isfinite(means).all(axis=1) & ~(minds_ties & _is_tied(means).any(axis=1))
            return [each if found else None for each, found in zip(means, is_found, strict=True)]

        for means in in_waves(batch, batches_of(rows, self.joint.batch_size)):
            yield from means

    def held_out_means(self, advance: Callable[[int], None]) -> np.ndarray:
        def batch(rows: np.ndarray) -> np.ndarray:
            eta = np.einsum("ij,ij->i", self._coefficients(rows), self.sphered[rows]) + self.offset[rows]
            means = self.fit.family.linkinv(eta)
            return np.where(np.isfinite(means) & ~_is_tied(means), means, np.nan)

        parts = []
        for means in in_waves(batch, batches_of(np.arange(self.count), self.joint.batch_size)):
            parts.append(means)
            advance(int(np.isfinite(means).sum()))
        return np.concatenate(parts)

    def _coefficients(self, rows: np.ndarray) -> np.ndarray:
        """Of the sphered columns, in the fit without each of these rows; NaN where that needs a refit."""
        coefficients = np.full((len(rows), self.fit.estimate.rank), np.nan)
        easy = ~self.needs_refit[rows]
        if easy.any():
            coefficients[easy] = self.joint.without(self.places[rows[easy]])
        return coefficients


def _trial_fit(refits: Refits) -> Regression | None:
    """The fit to all the rows as a fold would make it, or None if that warns, fails or cannot predict a row."""
    everything = np.arange(len(refits))
    with holding_warnings() as caught:
        try:
            fit = refits.fitted_to(everything)
            predicted = refits.predictions(fit, everything).predicted
        except StatclfError:
            return None
    return None if caught or np.isnan(predicted).any() else Regression.of(fit)


def _is_tied(means: np.ndarray) -> np.ndarray:
    """Where rounding would decide a row's class, the rounding must be that of an ordinary refit."""
    return np.abs(means - 0.5) < 1e-10


def _is_well_conditioned(fit: Regression) -> bool:
    """Whether no column is so nearly aliased that leaving out a row could tip it over."""
    triangle = fit.solution.triangle
    basis = fit.solution.basis
    centre = fit.solution.basis.centre
    as_given = triangle if centre is None else triangle + np.outer(triangle[:, 0], centre[basis.kept])
    centred_lengths = np.hypot.reduce(triangle, initial=0.0)
    given_lengths = np.hypot.reduce(as_given, initial=0.0)
    least = np.maximum(1e-6 * centred_lengths, 1e-9 * given_lengths)
    return bool((np.abs(np.diag(triangle)) > least).all())


def _alone_in_a_level(fit: Regression, y: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Which rows are the only one of a factor's level, or the only success or failure."""
    frame = fit.rows
    factors = [frame.variables[label] for label in fit.design.terms.predictors if frame.design.codings[label].is_factor]
    if fit.family.distribution.has_trials:
        factors.append((y > 0).astype(int))
    return np.any([used & False, *(np.bincount(codes, used)[codes] <= 1 for codes in factors)], axis=0)


def _outliers(x: np.ndarray) -> np.ndarray:
    """The rows that lie far out in some centred column."""
    sizes = np.abs(x)
    typical = [np.median(column[column > 0]) if column.any() else np.inf for column in sizes.T]
    return np.flatnonzero((sizes > _FAR * np.array(typical)).any(axis=1))
