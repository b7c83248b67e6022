"""Regression for ordered classes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import ConvergenceWarning, SeparationWarning, StatclfError, listing, one_of, quoted, warn
from statclf.formulas.design import Design
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, NaAction, NewData, PerRow, Subset, Vcov
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count
from statclf.models.core.any_frame import any_frame, frame_options
from statclf.models.core.call import Call
from statclf.models.core.classes import Classes
from statclf.models.core.covariance import wald_tests
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, classified, drawn_classes, over_rows, training_of
from statclf.models.core.interface import has_rows
from statclf.models.core.levels import HasDeviance, Parameters, Refit
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.record import Record
from statclf.models.core.replay import keeps_call
from statclf.models.core.verbs import AnovaOrSteps, Verb
from statclf.models.regression.columns import estimable_rows, holding, refuse_lost_columns, refuse_too_many_columns
from statclf.models.regression.lm_fields import contrast_names, has_factors
from statclf.models.regression.multinom import model_report
from statclf.models.regression.sandwich import covariance_of
from statclf.models.regression.summary_parts import covariance_note, omitted_lines
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.numerics.glm.ordinal_regression import LATENTS, OrdinalProblem, as_given
from statclf.numerics.linalg.aliasing import Basis
from statclf.printing.matrices import matrix_text
from statclf.printing.numbers import format_numbers, r_round, report_digits
from statclf.printing.rprint import r_text
from statclf.rlang.kinds import LateDigits, result
from statclf.rlang.records import Trait, r_function

MOST_LEVELS = 1_000


@r_function(
    "MASS::polr",
    returns=replace(
        result("polr"), values_differ=LateDigits("R's polr stops short of the optimum, so late digits differ.")
    ),
    traits=Trait.NEEDS_ROWS,
    dropped="model=True",
    among_columns="subset weights",
    r_defaults={"like_r": True},
)
@keeps_call(cutoff=70)
def polr(
    formula: str,
    data: FrameLike | None = None,
    weights: PerRow | None = None,
    *,
    subset: Subset | None = None,
    na_action: NaAction = "na.omit",
    contrasts: Contrasts | None = None,
    Hess: bool = True,
    method: str = "logistic",
    maxit: int = 100,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> "PolrFit":
    """Fit P(class ≤ j) = F(ζ_j − x'β) to ordered classes, by Newton's method to the optimum.

    `method` gives F: "logistic" for proportional odds, "probit", "cloglog", "loglog" or "cauchit". The response is an
    ordered factor of three levels or more. `weights` says how many cases each row stands for. R needs `Hess=True` for
    standard errors, and here they are always kept.

    The fit has `coefficients` and the cut points `zeta`. `predict` gives classes, or probabilities with `type="prob"`.

    With `like_r`, `predict` draws among classes that are nearly tied, as R does, which moves the random stream,
    and a factor that is not ordered is taken in the order of its levels.

    >>> fit = polr("ordered(gear) ~ wt", data=data("mtcars"))
    >>> rprint(fit.zeta, digits=4)
       3|4    4|5
    -5.907 -3.300
    """
    method = one_of(method, "method", LATENTS)
    as_flag(Hess, "Hess")
    frame = any_frame(formula, data, **frame_options(locals()))
    if not frame.design.terms.intercept:
        raise StatclfError("The cut points of polr take the place of an intercept, so leave out the - 1 or 0 +.")
    refuse_too_many_columns(frame)
    classes = _read_classes(frame, takes_any_order=like_r)
    problem = OrdinalProblem(_rows(frame, classes).centred(), LATENTS[method], classes.counts.astype(float))
    maxit = as_count(maxit, "maxit")
    optimum = problem.solve(maxit)
    refuse_lost_columns(optimum.basis, frame.design.column_names)
    estimate = PolrEstimate(
        count=len(problem.rows),
        classes=classes,
        method=method,
        basis=optimum.basis,
        slopes=optimum.slopes,
        cuts=optimum.cuts,
        root=optimum.root,
        infinite=problem.infinite(optimum),
        deviance=optimum.deviance,
        maxit=maxit,
    )
    fit = PolrFit._of(frame, estimate, iter=optimum.iterations, converged=optimum.converged, _omitted=frame.omitted)
    if fit.separation:
        warn(_separation_note(fit.separation), SeparationWarning)
    elif not optimum.converged:
        warn(f"polr did not converge in {optimum.iterations} iterations: raise maxit.", ConvergenceWarning)
    return fit


def _separation_note(names: list[str]) -> str:
    return (
        f"Separation: some classes are told apart perfectly, so there is no finite estimate for {listing(names, 12)}. "
        'Each value shown is where the iteration stopped, and has no standard error. Use drop1(fit, test="Chisq") for '
        "tests, or merge rare levels."
    )


def _read_classes(frame: Frame, takes_any_order: bool) -> Classes:
    label = frame.response_label
    classes = Classes.of_response(frame)
    if not (classes.ordered or takes_any_order):
        raise StatclfError(
            f"The response {label} has no stated order. If its order is {quoted(classes.lev)}, write "
            f'ordered({label}). Else give it, as in ordered({label}, levels = c("low", "middle", "high")).'
        )
    if not 3 <= len(classes.groups) <= MOST_LEVELS:
        raise StatclfError(
            f"polr takes from 3 to {MOST_LEVELS:,} levels, but {label} has {len(classes.groups):,} in the rows of the "
            "fit. For two classes, use glm with family=binomial."
        )
    classes.check_groups()
    return classes


def _rows(frame: Frame, classes: Classes, held: tuple[int, float] | None = None) -> Blocks:
    def of_part(part: ModelFrame) -> RowBlocks:
        codes = classes.codes_in(part).astype(np.intp)
        return holding(RowBlocks(part.columns(), codes, part.weights, part.offset), held)

    return frame.blocks(of_part).weighted_only()


@dataclass(frozen=True, eq=False, kw_only=True)
class PolrEstimate(HasDeviance):
    """Its linear predictors are ζ_j − x'β, one for each cut point."""

    classes: Classes
    method: str
    basis: Basis
    slopes: np.ndarray  # these two are for the centred columns
    cuts: np.ndarray
    root: np.ndarray
    infinite: np.ndarray
    deviance: float
    maxit: int

    title = "ordinal regression models"

    @property
    def link(self) -> str:
        return self.method

    def estimable(self, rows: ModelFrame) -> ModelFrame:
        return estimable_rows(self.basis, rows)

    def parameters(self, design: Design) -> Parameters:
        groups = self.classes.groups
        width = len(design.predictor_names)
        count = len(self.cuts)
        names = design.predictor_names + [f"{below}|{above}" for below, above in zip(groups, groups[1:], strict=False)]
        is_estimated = np.append(self.basis.is_kept[1:], np.ones(count, dtype=bool))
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
        """x'β with the offset, for the centred columns."""
        blocks = RowBlocks(rows.columns().centred(self.basis.centre), offset=rows.offset)
        return blocks.per_row(lambda block: block.x @ self.slopes + block.offset)

    def linear_predictors(self, rows: ModelFrame) -> np.ndarray:
        return self.cuts - self.latent_means(rows)[:, None]

    def inverse_link(self, eta: np.ndarray) -> np.ndarray:
        ends = np.pad(eta, [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
        with np.errstate(all="ignore"):
            return LATENTS[self.method].between(ends[:, :-1], ends[:, 1:])

    def link_slopes(self, eta: np.ndarray) -> np.ndarray:
        cut = np.arange(eta.shape[1])
        slopes = np.zeros((len(eta), len(cut) + 1, len(cut)))
        with np.errstate(all="ignore"):
            slopes[:, cut, cut] = LATENTS[self.method].density(eta)
        slopes[:, cut + 1, cut] = -slopes[:, cut, cut]
        return slopes

    def link_bends(self, eta: np.ndarray, moves: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self.link_slopes(eta) * (LATENTS[self.method].log_slope(eta) * moves)[:, None]

    def score_slopes(self, rows: ModelFrame) -> np.ndarray:
        eta = self.linear_predictors(rows)
        own = (np.arange(len(rows)), self.classes.codes_in(rows))
        chance = np.maximum(self.inverse_link(eta)[own], 1e-300)
        return self.link_slopes(eta)[own] * (self.weights(rows) / chance)[:, None]

    def information(self, rows: ModelFrame) -> np.ndarray:
        eta = self.linear_predictors(rows)
        slopes = self.link_slopes(eta)
        chances = np.maximum(self.inverse_link(eta), 1e-300)
        return np.einsum("n,nki,nkj->nij", self.weights(rows), slopes / chances[..., None], slopes)

    def as_refit(self) -> Refit:
        return Refit(self.deviance, self.basis.rank - 1 + len(self.cuts))

    def refit(self, frame: Frame, columns: np.ndarray | None = None, held: tuple[int, float] | None = None) -> Refit:
        rows = _rows(frame, self.classes, held)
        rows = rows if columns is None else rows.select(columns)
        totals = rows.select(np.arange(0)).total(lambda block: np.bincount(block.y, block.weights, len(self.cuts) + 1))
        if not totals.all():
            raise StatclfError(f"The rows that are complete for every model lack a level of {self.classes.name}.")
        optimum = OrdinalProblem(rows.centred(), LATENTS[self.method], totals).solve(self.maxit)
        return Refit(optimum.deviance, optimum.basis.rank - 1 + len(self.cuts))

    def df_of(self, rank: int) -> float:
        return float(self.classes.counts.sum()) - rank


def _report(call: Call, slopes: str, cuts: str, deviance: float, aic: float, omitted: int, note: str = "") -> str:
    sections = ({"Coefficients": slopes} if slopes else {}) | {"Intercepts": cuts}
    text = model_report(call, sections, deviance, aic, note)
    text = text if slopes else text.replace("\nIntercepts:", "\nNo coefficients\n\nIntercepts:", 1)
    return "\n".join([text, *(line.strip() for line in omitted_lines(omitted))])


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PolrSummary(Record):
    """A `polr` fit's `coefficients`, with the cut points in the last rows, and its `deviance` and `AIC`."""

    call: Call
    coefficients: pd.DataFrame
    deviance: float
    AIC: float
    _fit: "PolrFit"
    _cut_count: int
    _omitted: int
    _note: str

    def coef(self) -> pd.DataFrame:
        return self.coefficients

    def __repr__(self) -> str:
        digits = report_digits()
        table = self.coefficients
        slopes = table.iloc[: -self._cut_count]
        cuts = table.iloc[-self._cut_count :]
        # MASS rounds the cut points' table, formats it as a whole, and prints it as text.
        cells = np.reshape(format_numbers(r_round(cuts.to_numpy().ravel(), digits)), cuts.shape)
        widths = [max(len(name), len(cells[0, 0])) for name in cuts.columns]
        margin = max(map(len, cuts.index))
        lines = [
            " ".join([label.ljust(margin), *(cell.ljust(width) for cell, width in zip(row, widths, strict=True))])
            for label, row in [("", cuts.columns), *zip(cuts.index, cells, strict=True)]
        ]
        slopes_text = matrix_text(slopes, digits) if len(slopes) else ""
        return _report(self.call, slopes_text, "\n".join(lines), self.deviance, self.AIC, self._omitted, self._note)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PolrFit(Fit, HasLikelihood):
    """A fitted cumulative link model.

    It has `coefficients`, `zeta`, `fitted_values`, `lp`, `lev`, `method`, `deviance`, `edf`, `df_residual`, `iter`,
    `converged` and `separation`.
    """

    iter: int
    converged: bool
    _estimate: PolrEstimate
    _omitted: int

    anova = AnovaOrSteps()
    add1 = Verb()
    drop1 = Verb()
    confint = Verb()
    confint_default = Verb()

    def __repr__(self) -> str:
        slopes = r_text(self.coefficients) if len(self.coefficients) else ""
        return _report(self.call, slopes, r_text(self.zeta), self.deviance, self.AIC(), self._omitted)

    @property
    def _values(self) -> pd.Series:
        parameters = self._estimate.parameters(self._design)
        return pd.Series(parameters.values, parameters.names)

    @property
    def coefficients(self) -> pd.Series:
        return self._values.iloc[: -len(self._estimate.cuts)]

    @property
    def zeta(self) -> pd.Series:
        """The cut points between the classes."""
        return self._values.iloc[-len(self._estimate.cuts) :]

    @property
    def lev(self) -> list[str]:
        return list(self._estimate.classes.lev)

    @property
    def method(self) -> str:
        return self._estimate.method

    @property
    def deviance(self) -> float:
        return self._estimate.deviance

    @property
    def edf(self) -> int:
        return self._estimate.as_refit().rank

    @property
    def df_residual(self) -> float:
        return self._estimate.df_of(self.edf)

    @property
    def separation(self) -> list[str]:
        """The coefficients and cut points that have no finite estimate."""
        return self._values.index[self._estimate.infinite].tolist()

    @property
    def fitted_values(self) -> pd.DataFrame:
        return self.fitted()

    @property
    def lp(self) -> pd.Series:
        """Each row's x'β, with any offset."""
        estimate = self._estimate
        shift = -estimate.basis.uncentred(estimate.slopes)[0]
        return over_rows(self, None, lambda rows: rows.labelled(estimate.latent_means(rows) + shift))

    def coef(self) -> pd.Series:
        """The coefficients without the cut points, with NaN for an aliased one."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients and the cut points."""
        return covariance_of(self, None).to_pandas()

    def nobs(self) -> float:  # type: ignore[override]
        """As in MASS, the number of cases: the sum of the weights."""
        cases = float(self._estimate.classes.counts.sum())
        return round(cases) if cases.is_integer() else cases

    def logLik(self) -> LogLik:
        return LogLik(-self.deviance / 2, self.edf, float(self._estimate.classes.counts.sum()))

    def summary(self, *, vcov: Vcov | None = None) -> PolrSummary:
        """The coefficients and cut points with their standard errors. `vcov` asks for other ones, such as "~ id"."""
        covariance = covariance_of(self, vcov)
        parameters = covariance.parameters
        table = wald_tests(parameters.values, covariance.errors, np.inf)[:, :3]
        notes = [covariance_note(covariance), _separation_note(self.separation) if self.separation else ""]
        return PolrSummary(
            call=self.call,
            coefficients=pd.DataFrame(table, parameters.names, ["Value", "Std. Error", "t value"]),
            deviance=self.deviance,
            AIC=self.AIC(),
            _fit=self,
            _cut_count=len(self._estimate.cuts),
            _omitted=self._omitted,
            _note=". ".join(filter(None, notes)),
        )

    def predict(
        self, newdata: NewData | None = None, type: str = "class", *, cutoff: float | None = None, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """The most probable class, or with `type="prob"` (R's "probs") a column of probabilities for each class.

        With `unseen="na"`, a row that has a new level of a factor gets a missing value.
        """
        type = "prob" if type == "probs" else one_of(type, "type", CLASSIFIER_TYPES)
        if type == "class" and cutoff is None and self._is_like_r:
            return drawn_classes(self, newdata, unseen)
        return classified(self, newdata, type, cutoff, unseen)

    def fitted(self) -> pd.DataFrame:
        return self.predict(type="prob")


@in_r.register
def _fit_in_r(fit: PolrFit) -> ListInR:
    entries = (
        "coefficients zeta deviance fitted.values lev terms df.residual edf n nobs call method convergence niter lp "
        "Hessian model na.action contrasts xlevels anova"
    )
    forms = {
        "n": fit.nobs,
        "convergence": lambda: int(not fit.converged),
        "contrasts": lambda: contrast_names(fit._design),
        "anova": fit._steps,
    }
    has = {
        "Hessian": has_rows(fit) and training_of(fit, reads_rows=False).arguments.get("Hess"),
        "na.action": fit._omitted,
        "contrasts": has_factors(fit._design),
        "anova": fit._steps() is not None,
    }
    return ListInR(fit, "polr", entries, forms, has)


@in_r.register
def _summary_in_r(summary: PolrSummary) -> ListInR:
    forms = {"pc": lambda: len(summary._fit.coefficients), "digits": report_digits}
    return ListInR(summary, "summary.polr", "coefficients pc digits", forms).after(_fit_in_r(summary._fit))
