"""The estimate of `multinom`, with the primitives on which its predictions, tests and margins are built.

Each class but the first has a linear predictor η_k = x'β_k, and the first has η = 0. The probabilities are the softmax
of those, p_k = exp(η_k) / Σ exp(η_j), whose derivatives are ∂p_k/∂η_j = p_k (δ_kj − p_j). models/core/levels.py says
what each primitive returns.
"""

import numpy as np

from statclf.formulas.design import Design
from statclf.formulas.frame import Frame, ModelFrame
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.levels import HasDeviance, Parameters, Refit
from statclf.models.regression.columns import estimable_rows
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.numerics.linalg.aliasing import Basis
from statclf.numerics.probabilities import posterior


def softmax_rows(frame: Frame, classes: Classes) -> Blocks:
    """Return the rows of weight above zero, with each one's shares of the classes as its response."""
    return frame.blocks(lambda part: RowBlocks(part.columns(), *classes.shares_in(part))).weighted_only()


@frozen_dataclass
class MultinomEstimate(HasDeviance):
    classes: Classes
    basis: Basis  # which columns are aliased, and how they were centred
    centred: np.ndarray  # the coefficients of the centred columns, in a column for each class but the first
    root: np.ndarray  # of the covariance, whose rows go class by class
    infinite: np.ndarray  # which coefficients have no finite estimate
    deviance: float  # −2 log-likelihood, plus twice the penalty
    decay: float
    maxit: int

    is_profiled = False
    title = "Multinomial Models"

    @property
    def predictor_count(self) -> int:
        """The number of linear predictors, which is one less than that of classes."""
        return self.centred.shape[1]

    @property
    def is_estimated(self) -> np.ndarray:
        """Whether each column has coefficients. A penalty gives them even to an aliased one."""
        return self.basis.is_kept | (self.decay > 0)

    @property
    def coefficients(self) -> np.ndarray:
        """The coefficients of the columns as given, in a row for each class but the first."""
        return np.where(self.is_estimated, self.basis.uncentred(self.centred).T, np.nan)

    def estimable(self, rows: ModelFrame) -> ModelFrame:
        return rows if self.decay else estimable_rows(self.basis, rows)

    def planes(self, design: Design) -> np.ndarray:
        planes = np.column_stack([np.zeros(len(self.centred)), np.nan_to_num(self.coefficients.T)])
        if design.terms.intercept:
            return planes
        return np.vstack([np.zeros(planes.shape[1]), planes])

    def parameters(self, design: Design) -> Parameters:
        columns = design.column_names
        groups = self.classes.groups[1:]
        values = self.coefficients.ravel()
        places = np.arange(len(values)).reshape(self.predictor_count, -1).T
        names = columns if len(groups) == 1 else [f"{group}:{name}" for group in groups for name in columns]
        return Parameters(
            names=names,
            values=values,
            root=self.root,
            has_error=~np.isnan(values) & ~self.infinite.T.ravel(),
            df=np.inf,
            places=np.vstack([places, np.full(self.predictor_count, -1)]),
            signs=np.ones(len(columns) + 1),
            labels=columns * self.predictor_count,
            keys={"y_level": [group for group in groups for _ in columns]},
        )

    def linear_predictors(self, rows: ModelFrame) -> np.ndarray:
        return RowBlocks(rows.columns().centred(self.basis.centre)).per_row(lambda block: block.x @ self.centred)

    def inverse_link(self, eta: np.ndarray) -> np.ndarray:
        return posterior(np.column_stack([np.zeros(len(eta)), eta]))

    def link_slopes(self, eta: np.ndarray) -> np.ndarray:
        p = self.inverse_link(eta)
        slopes = -p[:, :, None] * p[:, None, 1:]
        # A class's slope in its own predictor is p (1 − p). The other classes' sum keeps digits that 1 − p would lose.
        others = p @ (1 - np.eye(p.shape[1]))
        own = np.arange(self.predictor_count)
        slopes[:, own + 1, own] = (p * others)[:, 1:]
        return slopes

    def link_second_derivatives(self, eta: np.ndarray, moves: np.ndarray) -> np.ndarray:
        p = self.inverse_link(eta)
        changes = np.einsum("nkj,nj->nk", self.link_slopes(eta), moves)
        # This is the product rule on p_k (δ_kj − p_j), where each p changes at the rate in `changes`.
        differences = (np.eye(p.shape[1]) - p[:, None])[..., 1:]
        return changes[:, :, None] * differences - p[:, :, None] * changes[:, None, 1:]

    def predictor_scores(self, rows: ModelFrame) -> np.ndarray:
        shares, weights = self.classes.shares_in(rows)
        return weights[:, None] * (shares - self.means(rows))[:, 1:]

    def information(self, rows: ModelFrame) -> np.ndarray:
        return self.weights(rows)[:, None, None] * self.link_slopes(self.linear_predictors(rows))[:, 1:]

    def as_refit(self) -> Refit:
        return Refit(self.deviance, self.basis.rank * self.predictor_count)

    def refit(self, frame: Frame, columns: np.ndarray | None = None, fixed: tuple[int, float] | None = None) -> Refit:
        from statclf.numerics.glm.softmax_regression import SoftmaxProblem

        assert fixed is None
        rows = softmax_rows(frame, self.classes)
        if columns is not None:
            rows = rows.select(columns)
        if not rows.columns.width:
            # With no columns, every class has the same probability.
            cases = rows.total(lambda block: block.weights.sum())
            return Refit(2 * np.log(self.predictor_count + 1) * cases, 0)
        optimum = SoftmaxProblem(rows.centred(), self.decay).solve(self.maxit)
        return Refit(optimum.deviance, optimum.basis.rank * self.predictor_count)

    def df_of(self, rank: int) -> float:
        return self.count * self.predictor_count - rank
