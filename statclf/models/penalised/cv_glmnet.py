"""Choosing the penalty of `glmnet` by cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of, warn
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    NewData,
    PerLabel,
    PerRow,
    Subset,
    VectorLike,
)
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.frames import as_data
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, check_lengths
from statclf.models.core.any_frame import frame_options
from statclf.models.core.call import Call
from statclf.models.core.counts import check_meaning, refuse_table_of_counts
from statclf.models.core.fit import Fit, figure, training_of
from statclf.models.core.replay import keeps_call
from statclf.models.core.training import Training
from statclf.models.penalised.glmnet import LATE_DIGITS, checked_path, fit_task
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate, path_replay
from statclf.models.penalised.glmnet_fit import GlmnetFit, call_line
from statclf.models.penalised.glmnet_inputs import (
    Task,
    check_response,
    class_shares,
    glmnet_frame,
    read_plan,
    read_task,
)
from statclf.models.penalised.glmnet_measures import MEASURES, case_losses, weighted_auc
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.families import Family
from statclf.printing.coefficients import anova_table_text
from statclf.printing.matrices import heading_of, marked_as_matrix, with_heading
from statclf.printing.numbers import report_digits
from statclf.progress import progress
from statclf.random import sample_positions
from statclf.rlang.kinds import NUMBER, NUMBERS, Inexact, Kind, result
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rownumbers import RowNumbers


@dataclass(frozen=True, eq=False, kw_only=True)
class _WithFolds(Training):
    foldid: np.ndarray
    held_out: pd.Series | pd.DataFrame | None


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CvGlmnetFit(Fit):
    """The measure `cvm` and its standard error `cvsd` for each lambda, and the path of all the rows."""

    cvm: np.ndarray
    cvsd: np.ndarray
    name: str
    _estimate: GlmnetEstimate
    _best: tuple[int, int]  # the places of lambda_min and lambda_1se

    @cached_property
    def glmnet_fit(self) -> GlmnetFit:
        """The path of all the rows, with the call of `glmnet` that gives it."""
        training = self._training and Training(frame=self._training.frame, replay=path_replay(self))
        estimate = replace(self._estimate, chosen=None, named={})
        figures = {"like_r": True} if self._is_like_r else {}
        return GlmnetFit(
            call=self._glmnet_call, _design=self._design, _estimate=estimate, _training=training, _figures=figures
        )

    @figure
    def _glmnet_call(self) -> Call:
        return path_replay(self).call()

    @property
    def _with_folds(self) -> _WithFolds:
        training = training_of(self, reads_rows=False)
        assert isinstance(training, _WithFolds)
        return training

    @property
    def foldid(self) -> np.ndarray:
        return self._with_folds.foldid

    @property
    def fit_preval(self) -> pd.DataFrame | None:
        """With `keep=True`, the held-out linear predictors."""
        return self._with_folds.held_out

    @property
    def index(self) -> RowNumbers:
        """The places of lambda_min and lambda_1se."""
        return RowNumbers([place + 1 for place in self._best])

    @property
    def lambda_(self) -> np.ndarray:
        return self._estimate.path.lambdas.copy()

    @property
    def lambda_min(self) -> float:
        """The largest lambda with the best measure."""
        return float(self.lambda_[int(self.index[0]) - 1])

    @property
    def lambda_1se(self) -> float:
        """The largest lambda whose measure is within one standard error of the best."""
        return float(self.lambda_[int(self.index[1]) - 1])

    @property
    def cvup(self) -> np.ndarray:
        return self.cvm + self.cvsd

    @property
    def cvlo(self) -> np.ndarray:
        return self.cvm - self.cvsd

    @property
    def nzero(self) -> np.ndarray:
        """The number of nonzero coefficients; for a multinomial fit, its median over the classes, rounded up."""
        return np.ceil(np.median(self.glmnet_fit.dfmat, axis=0)).astype(int)

    def deviance(self) -> np.ndarray:
        """The deviance of the path of all the rows, at each lambda."""
        return self.glmnet_fit.deviance()

    def coef(
        self,
        s: VectorLike | float | str = "lambda.1se",
        exact: bool = False,
        *,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
    ) -> Any:
        """The coefficients at "lambda.1se", at "lambda.min" or at numbers, as for a `glmnet` fit."""
        return self.predict(s=s, type="coefficients", exact=exact, x=x, y=y)

    def predict(
        self,
        newx: NewData | None = None,
        s: VectorLike | float | str = "lambda.1se",
        type: str = "link",
        exact: bool = False,
        newoffset: VectorLike | None = None,
        *,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> Any:
        """Predictions at "lambda.1se", at "lambda.min" or at numbers, as for a `glmnet` fit."""
        chosen: Any = self._estimate.lambda_of(s)
        found = self.glmnet_fit.predict(newx, chosen, type, exact, newoffset, x=x, y=y, cutoff=cutoff, unseen=unseen)
        if isinstance(s, str) and self._is_like_r and isinstance(found, pd.DataFrame) and found.shape[1] == 1:
            return found.set_axis([s], axis=1)
        return (
            with_heading(found, s)
            if isinstance(s, str) and isinstance(found, pd.Series) and heading_of(found)
            else found
        )

    def _printout(self, digits: int | None = None) -> str:
        places = np.arange(1, len(self.cvm) + 1)
        columns = {"Lambda": self.lambda_, "Index": places, "Measure": self.cvm, "SE": self.cvsd, "Nonzero": self.nzero}
        table = pd.DataFrame(columns).iloc[self.index.to_numpy() - 1].set_axis(["min", "1se"])
        text = anova_table_text(table, report_digits(digits))
        return f"{call_line(self.call)}\n\nMeasure: {self.name}\n\n{text}"

    def __repr__(self) -> str:
        return self._printout()


@in_r.register
def _validation_in_r(fit: CvGlmnetFit) -> ListInR:
    entries = "lambda cvm cvsd cvup cvlo nzero call name glmnet.fit fit.preval foldid lambda.min lambda.1se index"
    forms = {
        "name": lambda: pd.Series(
            {key: name for key, name in MEASURES[fit._estimate.family].items() if name == fit.name}
        ),
        "nzero": lambda: pd.Series(fit.nzero, [f"s{place}" for place in range(len(fit.lambda_))]),
        "index": lambda: marked_as_matrix(pd.DataFrame({"Lambda": fit.index.to_numpy()}, ["min", "1se"])),
    }
    is_kept = fit._training is not None and fit.fit_preval is not None
    return ListInR(fit, "cv.glmnet", entries, forms, dict.fromkeys(("fit.preval", "foldid"), is_kept))


_NEIGHBOUR = Inexact("R's glmnet stops short of the optimum, so on a flat curve it may choose a neighbouring lambda.")


def _kind_of_validation(given: Given) -> Kind:
    """Ridge's curve is smooth, but the lasso's has steps as small as R's error."""
    is_ridge = given["alpha"].value == 0
    kind = result(
        "cv_glmnet",
        lambda_min=NUMBER if is_ridge else replace(NUMBER, values_differ=_NEIGHBOUR),
        lambda_1se=NUMBER,
        lambda_=NUMBERS,
        **dict.fromkeys(("cvm", "cvsd", "cvup", "cvlo"), replace(NUMBERS, values_differ=LATE_DIGITS)),
    )
    return replace(kind, printout_differs=LATE_DIGITS if is_ridge else _NEIGHBOUR)


@r_function(
    "glmnet::cv.glmnet",
    returns=_kind_of_validation,
    traits=Trait.NEEDS_ROWS | Trait.DRAWS | Trait.SWALLOWS,
    formals="... alignment gamma relax dfmax pmax exclude lower.limits upper.limits type.logistic "
    "standardize.response type.multinomial control",
    dropped="parallel trace.it type.gaussian",
    among_columns="subset weights offset",
    r_defaults={"like_r": True},
)
@keeps_call(
    name="cv.glmnet",
    dots=[
        "family",
        "alpha",
        "nlambda",
        "lambda_min_ratio",
        "standardize",
        "intercept",
        "thresh",
        "penalty_factor",
        "maxit",
    ],
)
def cv_glmnet(
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
    weights: PerRow | None = None,
    offset: PerRow | None = None,
    lambda_: VectorLike | float | None = None,
    type_measure: str = "default",
    nfolds: int = 10,
    foldid: VectorLike | None = None,
    *,
    grouped: bool = True,
    keep: bool = False,
    family: Family | Callable[[], Family] | str = "gaussian",
    alpha: float = 1,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float = 1e-18,
    penalty_factor: PerLabel | None = None,
    maxit: int = 100_000,
    formula: str | None = None,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    weights_are: str | None = None,
    like_r: bool = False,
) -> CvGlmnetFit:
    """Cross-validate the path of `glmnet`, whose arguments it takes too. After `set_seed` the folds are R's.

    `type_measure` is "deviance", "mse", "mae", "class" or "auc". `foldid` gives each row's fold. With `grouped`, the
    standard error comes from the folds' means, and else from single rows. `keep` keeps the held-out linear predictors.
    `weights_are="sampling"` says that each row is one unit, where the rows look like a table of counts.

    The result's `lambda_min` has the best measure, and `lambda_1se` is the largest lambda within one standard error of
    it. `coef` and `predict` use the latter, unless `s` is "lambda.min" or numbers.

    With `like_r`, `predict` gives R's matrices, and for an `s` off the path its nearest end or a straight line.

    >>> set_seed(1)
    >>> cv = cv_glmnet("mpg ~ .", data=data("mtcars"), nfolds=5)
    >>> rprint([cv.lambda_min, cv.lambda_1se], digits=4)
    [1] 0.4175 1.1617
    """
    frame = glmnet_frame(family, formula, data, x, y, **frame_options(locals()))
    plan = read_plan(
        frame.design,
        family,
        alpha,
        nlambda,
        lambda_min_ratio,
        lambda_,
        standardize,
        intercept,
        thresh,
        penalty_factor,
        maxit,
    )
    task = read_task(frame, plan)
    grouped = as_flag(grouped, "grouped")
    keep = as_flag(keep, "keep")
    if task.plan.nlambda < 2 if task.plan.lambdas is None else len(task.plan.lambdas) < 2:
        raise StatclfError("cv_glmnet needs more than one lambda to choose from.")
    check_meaning(weights_are, "cv_glmnet", "weights_are")
    if weights_are is None and task.classes is not None and np.isin(task.cases.y, (0, 1)).all():
        classes = np.arange(1, len(task.cases.y) + 1) @ task.cases.y
        refuse_table_of_counts(task.cases.weights, task.cases.x, classes, "cv_glmnet")
    folds = _drawn_folds(nfolds, task) if foldid is None else _given_folds(foldid, task, data)
    held_out = {label: folds.codes == code for code, label in enumerate(labels_of(folds.categories))}
    measure = _measure(type_measure, task, held_out)
    for label, rows in held_out.items():
        check_response(task, ~rows, f"The training set of fold {label}")
    if grouped and len(folds) < 3 * len(held_out):
        warn("grouped=False is used, since there are fewer than 3 observations per fold.")
        grouped = False

    with one_blas_thread(), progress("cv_glmnet", len(held_out) + 1, "paths") as advance:
        estimate = fit_task(task)
        lambdas = estimate.path.lambdas
        advance(1)
        eta = np.empty((len(task.cases.y), len(lambdas), len(folds)))
        for label, rows in held_out.items():
            eta[..., rows] = _held_out_predictors(task, rows, lambdas, label)
            advance(1)
        # A poisson mean overflows at a held-out row that lies far from the others. Such a lambda is never the best.
        with np.errstate(over="ignore", invalid="ignore"):
            cvm, cvsd = _mean_and_error(*_scores(measure, task, eta, list(held_out.values()), grouped))
    cvm[np.isnan(cvm)] = np.inf
    best = _best_places(-cvm if measure == "auc" else cvm, cvsd, like_r)
    named = {"lambda.1se": float(lambdas[best[1]]), "lambda.min": float(lambdas[best[0]])}
    kept = None
    if keep:
        path = GlmnetFit._of(frame, estimate)
        kept = path._of_rows(eta.T.reshape(len(frame), -1), frame.labels, path._choice(None))
    return CvGlmnetFit(
        cvm=cvm,
        cvsd=cvsd,
        name=MEASURES[task.plan.family][measure],
        _best=best,
        _design=frame.design,
        _estimate=replace(estimate, chosen=named["lambda.1se"], named=named),
        _training=_WithFolds(frame=frame, foldid=np.asarray(folds), held_out=kept),
    )


def _drawn_folds(nfolds: Any, task: Task) -> pd.Categorical:
    """R's `sample(rep(seq(nfolds), length = n))`."""
    count = len(task.frame)
    return as_factor(sample_positions(count, count) % as_count(nfolds, "nfolds", 3, count) + 1, "foldid")


def _given_folds(foldid: Any, task: Task, data: Any) -> pd.Categorical:
    """With a formula, there is a fold for each row of the data or for each row that is used."""
    folds = as_factor(foldid, "foldid")
    frame = task.frame
    if frame.positions is not None and len(folds) == len(as_data(data, "data", ())):
        folds = folds[frame.positions]
    check_lengths({"foldid": len(folds), "the data": len(task.frame)})
    folds = folds.remove_unused_categories()
    if folds.isna().any() or len(folds.categories) < 3:
        raise StatclfError("foldid must give every row a fold, and name at least 3 folds.")
    return folds


def _measure(given: Any, task: Task, held_out: dict[str, np.ndarray]) -> str:
    family = task.plan.family
    cases = task.cases
    measure = one_of(given, f"For the {family} family, type_measure", ["default", *MEASURES[family]])
    if measure == "auc" and len(cases.weights) < 10 * len(held_out):
        warn("There are too few (< 10) observations per fold for the AUC, so the deviance is used. Use fewer folds.")
        return "deviance"
    for label, rows in held_out.items():
        if not cases.weights[rows].any():
            raise StatclfError(f"Every row of fold {label} has the weight zero. Leave those rows out, or give foldid.")
        if measure == "auc" and not (class_shares(cases.y) @ (cases.weights * rows)).all():
            raise StatclfError(f"Fold {label} holds only one class, so it has no AUC. Use fewer folds, or give foldid.")
    return next(iter(MEASURES[family])) if measure == "default" else measure


def _held_out_predictors(task: Task, rows: np.ndarray, lambdas: np.ndarray, label: str) -> np.ndarray:
    """As in R, a fold has a path of its own, which is interpolated at the lambdas of all the rows."""
    train = task.cases.take(np.flatnonzero(~rows))
    test = task.cases.take(np.flatnonzero(rows))
    try:
        path = checked_path(train, task.plan, f"The path of fold {label}")
    except StatclfError as error:
        raise StatclfError(f"In the training set of fold {label}: {error}") from None
    return path.linear_predictors(test.x, test.offset, lambdas)


def _scores(
    measure: str, task: Task, eta: np.ndarray, folds: list[np.ndarray], grouped: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The measure by lambda and by fold or case, and the weights of those."""
    y = task.cases.y
    weights = task.cases.weights
    totals = np.array([weights[rows].sum() for rows in folds])
    if measure == "auc":
        return np.array([[weighted_auc(e[rows], y[0, rows], weights[rows]) for rows in folds] for e in eta[0]]), totals
    losses = case_losses(measure, task.plan.family, y, eta)
    if not grouped:
        return losses, weights
    return np.column_stack([losses[:, rows] @ weights[rows] for rows in folds]) / totals, totals


def _mean_and_error(scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = np.average(scores, axis=1, weights=weights)
    return mean, np.sqrt(np.average((scores - mean[:, None]) ** 2, axis=1, weights=weights) / (len(weights) - 1))


def _best_places(losses: np.ndarray, errors: np.ndarray, like_r: bool) -> tuple[int, int]:
    """Equal counts of mistakes tie, although their means may differ by rounding.

    R lets that rounding decide for a loss that is just one standard error above the least.
    """
    least = losses.min() + 1e-12 * abs(losses.min())
    best = np.argmax(losses <= least)
    return int(best), int(np.argmax(losses <= (losses[best] if like_r else least) + errors[best]))
