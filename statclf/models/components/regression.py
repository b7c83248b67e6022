"""Principal components regression and partial least squares, as in R's package pls."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from statclf.base.draws.univariate import sample
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.formulas.design import INTERCEPT
from statclf.formulas.frame import ModelFrame, model_frame
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, NaAction, NewData, Subset, VectorLike
from statclf.inputs.features import new_features
from statclf.inputs.matrices import dense
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_numbers
from statclf.models.core.any_frame import frame_options
from statclf.models.core.classes import refuse_no_predictors, refuse_offset
from statclf.models.core.fit import Fit, over_rows, training_of
from statclf.models.core.levels import IsPath
from statclf.models.core.record import TERMS, Record
from statclf.models.core.replay import keeps_call
from statclf.numerics.blocks.moments import is_constant
from statclf.numerics.components import Components, partial_least_squares, principal
from statclf.printing.matrices import is_matrix, marked_as_matrix, matrix_text
from statclf.rlang.kinds import NAMED_MATRIX, Kind, OtherLayout, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Rule
from statclf.rlang.values import Matrix, numbers

_METHODS: dict[str, Callable[[np.ndarray, np.ndarray, int], Components]] = {
    "svdpc": principal,
    "kernelpls": partial_least_squares,
}


def model_names(sizes: np.ndarray) -> list[str]:
    return [f"{size} comps" if size else INTERCEPT for size in sizes]


@dataclass(frozen=True, eq=False, kw_only=True)
class ComponentPath(IsPath):
    centre: np.ndarray
    spread: np.ndarray
    level: float  # the mean of the response
    coefficients: np.ndarray  # of the scaled predictors; a column for each number of components, from 0
    chosen: int | None = None

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, method: str, count: int, scale: bool) -> tuple[Self, Components]:
        centre = x.mean(axis=0)
        spread = x.std(axis=0, ddof=1)
        is_flat = is_constant(spread, centre) | (spread == 0)
        spread = np.where(is_flat | (not scale), 1, spread)
        components = _METHODS[method]((x - centre) / spread * ~is_flat, y - y.mean(), count)
        coefficients = np.column_stack([np.zeros(len(centre)), components.coefficients()])
        path = cls(
            count=len(y), classes=None, centre=centre, spread=spread, level=float(y.mean()), coefficients=coefficients
        )
        return path, components

    @property
    def most(self) -> int:
        return self.coefficients.shape[1] - 1

    def sizes(self, ncomp: VectorLike | float | None) -> np.ndarray:
        given = range(1, self.most + 1) if ncomp is None else as_numbers(ncomp, "ncomp")
        return np.array([as_count(size, "ncomp", 0, self.most) for size in given], dtype=int)

    def predictions(self, x: np.ndarray, sizes: np.ndarray | slice = slice(None)) -> np.ndarray:
        return (x - self.centre) / self.spread @ self.coefficients[:, sizes] + self.level

    def at(self, fit: Fit, choice: float | str | None) -> Self:
        """By default it is the model of all the fit's components."""
        return replace(self, chosen=self.most if choice is None else as_count(choice, "ncomp", 0, self.most))

    def means(self, rows: ModelFrame) -> np.ndarray:
        size = np.array([self.most if self.chosen is None else self.chosen])
        return rows.of_predictors(lambda x: self.predictions(x, size))[:, 0]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ComponentRegression(Fit):
    """The models of 1 to `ncomp` components. It has R's fields `loadings`, `scores`, `Xvar` and `Xtotvar`."""

    method: str
    Xvar: pd.Series
    Xtotvar: float
    _estimate: ComponentPath
    _projection: np.ndarray
    _loadings: np.ndarray
    _errors: dict[str, np.ndarray]  # mean squares from 0 components on: "train", and perhaps "CV" and "adjCV"
    _segments: str  # how the rows were left out, in words
    _omitted: int

    @property
    def ncomp(self) -> int:
        return self._estimate.most

    @property
    def loadings(self) -> pd.DataFrame:
        return marked_as_matrix(pd.DataFrame(self._loadings, self._design.predictor_names, self.Xvar.index, copy=True))

    @property
    def scores(self) -> pd.DataFrame:
        path = self._estimate
        rows = training_of(self).rows
        values = rows.of_predictors(lambda x: (x - path.centre) / path.spread @ self._projection)
        return marked_as_matrix(rows.labelled(values, self.Xvar.index))

    @property
    def coefficients(self) -> pd.DataFrame:
        return pd.DataFrame(self.coef(range(1, self.ncomp + 1)))

    def coef(self, ncomp: VectorLike | float | None = None, *, intercept: bool = False) -> pd.Series | pd.DataFrame:
        """The coefficients with `ncomp` components, by default all. With `scale`, they are of scaled predictors."""
        path = self._estimate
        names = self._design.predictor_names
        sizes = path.sizes(self.ncomp if ncomp is None else ncomp)
        values = path.coefficients[:, sizes]
        if as_flag(intercept, "intercept"):
            values = np.vstack([path.level - path.centre / path.spread @ values, values])
            names = [INTERCEPT, *names]
        return _one_or_several(pd.DataFrame(values, names, model_names(sizes)))

    def predict(
        self, newdata: NewData | None = None, ncomp: VectorLike | float | None = None, *, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """The predictions with `ncomp` components. For several numbers, by default all, there is a column each.

        As in pls, `newdata` may also be a matrix that has the model's columns, such as `model_matrix` gives.
        """
        path = self._estimate
        sizes = self._estimate.sizes(ncomp)
        if self._is_model_matrix(newdata):
            features = new_features(newdata, pd.Index(self._design.predictor_names), "newdata")
            values = path.predictions(dense(features.matrix, "newdata"), sizes)
            return _one_or_several(pd.DataFrame(values, features.rows, model_names(sizes)))

        def predictions(rows: ModelFrame) -> pd.Series | pd.DataFrame:
            values = rows.of_predictors(lambda x: path.predictions(x, sizes))
            return _one_or_several(rows.labelled(values, model_names(sizes)))

        return over_rows(self, newdata, predictions, unseen=unseen)

    def _is_model_matrix(self, newdata: object) -> bool:
        """A frame is one only if it lacks the formula's variables."""
        if not isinstance(newdata, pd.DataFrame):
            return isinstance(newdata, np.ndarray)
        has_variables = all(name in newdata or name in self._design.memory.is_column for name in self._design.names)
        return not has_variables and is_matrix(newdata)

    def fitted(self, ncomp: VectorLike | float | None = None) -> pd.Series | pd.DataFrame:
        """The predictions for the rows of the fit."""
        return self.predict(None, ncomp)

    def residuals(self, ncomp: VectorLike | float | None = None) -> pd.Series | pd.DataFrame:
        """The response less those predictions."""
        rows = training_of(self).rows
        return self.fitted(ncomp).rsub(rows.padded(numbers(rows.response))[0], axis=0)

    def summary(self) -> "ComponentSummary":
        """The errors of cross-validation, and the percentages of variance that each model explains."""
        names = model_names(np.arange(self.ncomp + 1))
        train = self._errors["train"]
        shares = [np.cumsum(self.Xvar.to_numpy()) / self.Xtotvar, 1 - train[1:] / train[0]]
        explained = pd.DataFrame(100 * np.array(shares), ["X", self._design.response_label], names[1:])
        errors = {name: np.sqrt(values) for name, values in self._errors.items() if name != "train"}
        return ComponentSummary(explained=explained, rmsep=pd.DataFrame(errors, names).T if errors else None, _fit=self)

    def __repr__(self) -> str:
        kind, algorithm = (
            ("Principal component", "singular value decomposition")
            if self.method == "svdpc"
            else ("Partial least squares", "kernel")
        )
        validated = [f"Cross-validated using {self._segments} segments."] if self._segments else []
        return "\n".join(
            [
                f"{kind} regression, fitted with the {algorithm} algorithm.",
                *validated,
                "Call:",
                self.call.text().replace("\n", ""),
            ]
        )


@in_r.register
def _regression_in_r(fit: ComponentRegression) -> ListInR:
    is_pls = fit.method != "svdpc"
    entries = (
        "coefficients scores loadings loading.weights Yscores Yloadings projection Xmeans Ymeans fitted.values "
        "residuals Xvar Xtotvar fit.time na.action ncomp method center scale validation call terms model nobjOrig nobj"
    )
    path = fit._estimate
    names = fit._design.predictor_names
    forms = {
        "projection": lambda: marked_as_matrix(pd.DataFrame(fit._projection, names, fit.Xvar.index, copy=True)),
        "center": lambda: True,
        "scale": lambda: pd.Series(path.spread, names, copy=True),
        "validation": lambda: _validation_in_r(fit),
        "residuals": None,
        "nobj": fit.nobs,
    }
    has = {"loading.weights": is_pls, "Yscores": is_pls, "na.action": fit._omitted, "validation": fit._segments}
    return ListInR(fit, "mvr", entries, forms, has | {"scale": (path.spread != 1).any()})


def _validation_in_r(fit: ComponentRegression) -> ListInR:
    response = [fit._design.response_label]
    sums = fit._errors["CV"] * fit.nobs()

    def by_model(values: np.ndarray) -> pd.DataFrame:
        return marked_as_matrix(pd.DataFrame([values[1:]], response, model_names(np.arange(1, len(values)))))

    forms: dict[str, Callable[[], object] | None] = {
        "method": lambda: "CV",
        "coefficients": lambda: None,
        "PRESS0": lambda: pd.Series(sums[:1], response),
        "PRESS": lambda: by_model(sums),
        "adj": lambda: by_model(fit._errors["train"] + fit._errors["CV"] - fit._errors["adjCV"]),
    }
    return ListInR(fit, "list", "method pred coefficients gammas PRESS0 PRESS adj segments ncomp", forms)


def _one_or_several(frame: pd.DataFrame) -> pd.Series | pd.DataFrame:
    return frame.iloc[:, 0].rename(None) if frame.shape[1] == 1 else marked_as_matrix(frame)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ComponentSummary(Record):
    explained: pd.DataFrame
    rmsep: pd.DataFrame | None
    _fit: ComponentRegression

    def __repr__(self) -> str:
        fit = self._fit
        lines = [
            f"Data: \tX dimension: {fit.nobs()} {len(fit._estimate.centre)}",
            f"\tY dimension: {fit.nobs()} 1",
            f"Fit method: {fit.method}",
            f"Number of components considered: {fit.ncomp}",
        ]
        if self.rmsep is not None:
            lines += ["", "VALIDATION: RMSEP", f"Cross-validated using {fit._segments} segments."]
            lines += [matrix_text(self.rmsep, digits=4, gap=2), ""]
        lines += ["TRAINING: % variance explained", matrix_text(self.explained, digits=4, gap=2)]
        if fit._omitted:
            lines.append(f"({fit._omitted} observation{'s' if fit._omitted > 1 else ''} deleted due to missingness)")
        return "\n".join(lines)


def _held_out(count: int, validation: str, segments: object) -> tuple[list[np.ndarray], str]:
    """The rows of each segment. As in pls, shuffled rows are dealt out to the segments in turn."""
    if validation != "CV":
        if segments is not None:
            raise StatclfError('segments goes with validation="CV".')
        return (list(np.arange(count)[:, None]), f"{count} leave-one-out") if validation == "LOO" else ([], "")
    number = as_count(min(10, count) if segments is None else segments, "segments", 2, count)
    if number == count:
        return _held_out(count, "LOO", None)
    shuffled = sample(count).to_numpy() - 1
    return [shuffled[start::number] for start in range(number)], f"{number} random"


def _fit(
    method: str, frame: ModelFrame, ncomp: float | None, validation: str, scale: bool, segments: object
) -> ComponentRegression:
    contents = frame.response_contents
    if isinstance(frame.response, Matrix) or contents is None or contents.kind not in ("numeric", "logical"):
        raise StatclfError(f"The response {frame.response_label} must be one column of numbers.")
    refuse_offset(frame, "A regression on components")
    refuse_no_predictors(frame)
    x = dense(frame.features(), "x")
    y = numbers(frame.response)
    scale = as_flag(scale, "scale")
    most = min(len(y) - 1, x.shape[1])
    count = most if ncomp is None else as_count(ncomp, "ncomp", 1, most)
    held_out, described = _held_out(len(y), one_of(validation, "validation", ("none", "CV", "LOO")), segments)
    count = min(count, len(y) - 1 - max(map(len, held_out), default=0))
    if count < 1:
        raise StatclfError(f"{len(y)} rows are too few to fit a component.")
    path, components = ComponentPath.of(x, y, method, count, scale)
    errors = {"train": np.mean((path.predictions(x) - y[:, None]) ** 2, axis=0)}
    if held_out:
        errors |= _cross_validated(
            x, y, held_out, lambda x, y: ComponentPath.of(x, y, method, count, scale)[0], errors["train"]
        )
    return ComponentRegression._of(
        frame,
        path,
        method=method,
        Xvar=pd.Series(components.squares, [f"Comp {number + 1}" for number in range(count)]),
        Xtotvar=float(np.sum(((x - path.centre) / path.spread) ** 2)),
        _projection=components.projection,
        _loadings=components.loadings,
        _errors=errors,
        _segments=described,
        _omitted=frame.omitted,
    )


def _cross_validated(
    x: np.ndarray,
    y: np.ndarray,
    held_out: list[np.ndarray],
    fit: Callable[[np.ndarray, np.ndarray], ComponentPath],
    train: np.ndarray,
) -> dict[str, np.ndarray]:
    """The plain estimate, and that corrected for the smaller training sets (Mevik and Cederkvist 2004)."""
    left_out = np.zeros(len(train))
    overall = np.zeros(len(train))
    n = len(y)
    for rows in held_out:
        squares = (fit(np.delete(x, rows, axis=0), np.delete(y, rows)).predictions(x) - y[:, None]) ** 2
        left_out += squares[rows].sum(axis=0) / n
        overall += squares.mean(axis=0) * len(rows) / n
    adjusted = left_out + train - overall
    # As in pls, the model with no component always has its leave-one-out error.
    left_out[0] = adjusted[0] = train[0] * (n / (n - 1)) ** 2
    return {"CV": left_out, "adjCV": adjusted}


_AS_ARRAY = Kind(printout_differs=OtherLayout("R holds these numbers in an array of three dimensions."))
_FORMALS = "formula ncomp ... Y.add method center model x y weights segment.type length.seg jackknife trace stripped"


def _kind_of_fit(r_class: str) -> Rule:
    abridged = replace(NAMED_MATRIX, printout_differs="R prints the scores and loadings in a form of their own.")
    coefficients = replace(NAMED_MATRIX, printout_differs=_AS_ARRAY.printout_differs)
    kind = result(r_class, coefficients=coefficients, terms=TERMS, loadings=abridged, scores=abridged)
    of_subset = "R's summary of this fit calls the rows outside the subset missing."
    return lambda given: replace(kind, printout_differs=of_subset) if "subset" in given else kind


@r_function(
    "pls::pcr",
    returns=_kind_of_fit("pcr"),
    dropped="method=svdpc",
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals=_FORMALS,
    among_columns="subset",
)
@keeps_call(name="pls::pcr", first=("formula", "ncomp"))
def pcr(
    formula: str,
    data: FrameLike | None = None,
    *,
    ncomp: float | None = None,
    subset: Subset | None = None,
    na_action: NaAction = "na.omit",
    scale: bool = False,
    validation: str = "none",
    segments: float | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
) -> ComponentRegression:
    """Regress on the first 1, 2… `ncomp` principal components of the predictors.

    `scale` gives each predictor unit variance first, and again within each fold. `validation` is "none", "LOO" or "CV",
    which has 10 random `segments`. The fit works with `summary`, `coef`, `predict`, `MSEP` and `validationplot`.

    >>> fit = pcr("mpg ~ disp + hp + wt", data=data("mtcars"), scale=True)
    >>> rprint(coef(fit, ncomp=1))
         disp        hp        wt
    -2.049783 -1.859877 -1.949431
    """
    frame = model_frame(formula, data, **frame_options(locals()))
    return _fit("svdpc", frame, ncomp, validation, scale, segments)


@r_function(
    "pls::plsr",
    returns=_kind_of_fit("plsr"),
    dropped="method=kernelpls",
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals=_FORMALS,
    among_columns="subset",
)
@keeps_call(name="pls::plsr", first=("formula", "ncomp"))
def plsr(
    formula: str,
    data: FrameLike | None = None,
    *,
    ncomp: float | None = None,
    subset: Subset | None = None,
    na_action: NaAction = "na.omit",
    scale: bool = False,
    validation: str = "none",
    segments: float | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
) -> ComponentRegression:
    """Partial least squares: as `pcr`, but each component is chosen to covary with the response.

    >>> fit = plsr("mpg ~ disp + hp + wt", data=data("mtcars"), scale=True)
    >>> rprint(coef(fit, ncomp=1))
         disp        hp        wt
    -1.995714 -1.827630 -2.043062
    """
    frame = model_frame(formula, data, **frame_options(locals()))
    return _fit("kernelpls", frame, ncomp, validation, scale, segments)


r_method(
    "predict",
    "pcr",
    "plsr",
    returns=_AS_ARRAY,
    traits=Trait.SWALLOWS,
    formals="object newdata ncomp comps type na.action",
    dropped="type=response",
)


r_method("summary", "pcr", "plsr", returns=lambda given: Kind(printout_differs=given.first.printout_differs))
r_method("coef", "pcr", "plsr", returns=_AS_ARRAY)
r_method("fitted", "pcr", "plsr", returns=_AS_ARRAY)
r_method("residuals", "pcr", "plsr", returns=_AS_ARRAY)
