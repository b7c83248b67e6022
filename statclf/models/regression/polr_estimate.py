"""The estimate of `polr`, with the primitives on which its predictions, tests and margins are built.

Think of a *latent* variable, x'β plus an error whose distribution function is F. Increasing *cut points* ζ_j divide its
range into the classes. So P(class ≤ j) = F(η_j) for the linear predictors η_j = ζ_j − x'β, and a class's probability is
the difference of two of those. models/core/levels.py says what each primitive returns.
"""

import itertools

import numpy as np

from statclf.errors import StatclfError
from statclf.formulas.design import Design
from statclf.formulas.frame import Frame, ModelFrame
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.levels import HasDeviance, Parameters, Refit
from statclf.models.regression.columns import estimable_rows, with_fixed_coefficient
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.numerics.glm.latent_errors import LATENT_ERRORS
from statclf.numerics.linalg.aliasing import Basis


def ordinal_rows(frame: Frame, classes: Classes, fixed: tuple[int, float] | None = None) -> Blocks:
    """Return the rows of weight above zero, with the codes of their classes. `fixed` is as in `refit`."""

    def of_part(part: ModelFrame) -> RowBlocks:
        codes = classes.codes_in(part).astype(np.intp)
        return with_fixed_coefficient(RowBlocks(part.columns(), codes, part.weights, part.offset), fixed)

    return frame.blocks(of_part).weighted_only()


@frozen_dataclass
class PolrEstimate(HasDeviance):
    classes: Classes
    method: str  # the name of the distribution F
    basis: Basis  # which columns are aliased, and how they were centred
    slopes: np.ndarray  # β for the centred columns
    cuts: np.ndarray  # ζ for the centred columns
    root: np.ndarray  # of the covariance
    infinite: np.ndarray  # which parameters have no finite estimate
    deviance: float
    maxit: int

    title = "ordinal regression models"

    @property
    def link(self) -> str:
        return self.method

    @property
    def has_local_maxima(self) -> bool:
        return LATENT_ERRORS[self.method].has_heavy_tails

    def estimable(self, rows: ModelFrame) -> ModelFrame:
        return estimable_rows(self.basis, rows)

    def parameters(self, design: Design) -> Parameters:
        from statclf.numerics.glm.ordinal_regression import as_given

        groups = self.classes.groups
        width = len(design.predictor_names)
        count = len(self.cuts)
        names = design.predictor_names + [f"{below}|{above}" for below, above in itertools.pairwise(groups)]
        is_estimated = np.append(self.basis.is_kept[1:], np.ones(count, dtype=bool))
        # Every linear predictor has the same slopes, and the intercept's column, at place −1, has none.
        of_columns = np.repeat(np.arange(-1, width)[:, None], count, axis=1)
        return Parameters(
            names=names,
            values=np.where(is_estimated, as_given(self.basis, self.slopes, self.cuts), np.nan),
            root=self.root,
            has_error=is_estimated & ~self.infinite,
            df=np.inf,
            places=np.vstack([of_columns, width + np.arange(count)]),
            signs=np.append(-np.ones(width + 1), 1),
            labels=names,
            keys={"coef_type": ["coefficient"] * width + ["scale"] * count},
        )

    def latent_means(self, rows: ModelFrame) -> np.ndarray:
        """Return x'β plus the offset, for the centred columns."""
        blocks = RowBlocks(rows.columns().centred(self.basis.centre), offset=rows.offset)
        return blocks.per_row(lambda block: block.x @ self.slopes + block.offset)

    def linear_predictors(self, rows: ModelFrame) -> np.ndarray:
        return self.cuts - self.latent_means(rows)[:, None]

    def inverse_link(self, eta: np.ndarray) -> np.ndarray:
        ends = np.pad(eta, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
        with np.errstate(all="ignore"):
            return LATENT_ERRORS[self.method].between(ends[:, :-1], ends[:, 1:])

    def link_slopes(self, eta: np.ndarray) -> np.ndarray:
        """Raising a cut point moves probability from the class above it to the class below, at the density of F."""
        cut = np.arange(eta.shape[1])
        slopes = np.zeros((len(eta), len(cut) + 1, len(cut)))
        with np.errstate(all="ignore"):
            slopes[:, cut, cut] = LATENT_ERRORS[self.method].density(eta)
        slopes[:, cut + 1, cut] = -slopes[:, cut, cut]
        return slopes

    def link_second_derivatives(self, eta: np.ndarray, moves: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.link_slopes(eta) * (LATENT_ERRORS[self.method].log_slope(eta) * moves)[:, None]

    def predictor_scores(self, rows: ModelFrame) -> np.ndarray:
        eta = self.linear_predictors(rows)
        own = (np.arange(len(rows)), self.classes.codes_in(rows))
        probability = np.maximum(self.inverse_link(eta)[own], 1e-300)
        return self.link_slopes(eta)[own] * (self.weights(rows) / probability)[:, None]

    def information(self, rows: ModelFrame) -> np.ndarray:
        eta = self.linear_predictors(rows)
        slopes = self.link_slopes(eta)
        probabilities = np.maximum(self.inverse_link(eta), 1e-300)
        return np.einsum("n,nki,nkj->nij", self.weights(rows), slopes / probabilities[..., None], slopes)

    def as_refit(self) -> Refit:
        return Refit(self.deviance, self.basis.rank - 1 + len(self.cuts))

    def refit(self, frame: Frame, columns: np.ndarray | None = None, fixed: tuple[int, float] | None = None) -> Refit:
        from statclf.numerics.glm.ordinal_regression import OrdinalProblem

        rows = ordinal_rows(frame, self.classes, fixed)
        if columns is not None:
            rows = rows.select(columns)
        responses = rows.select(np.arange(0))  # With no columns, a pass builds no model matrix.
        totals = responses.total(lambda block: np.bincount(block.y, block.weights, len(self.cuts) + 1))
        if not totals.all():
            raise StatclfError(f"The rows that are complete for every model lack a level of {self.classes.name}.")
        optimum = OrdinalProblem(rows.centred(), LATENT_ERRORS[self.method], totals).solve(self.maxit)
        return Refit(optimum.deviance, optimum.basis.rank - 1 + len(self.cuts))

    def df_of(self, rank: int) -> float:
        """As in MASS, the cases are counted by the sum of the weights."""
        return float(self.classes.counts.sum()) - rank
