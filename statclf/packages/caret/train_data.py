"""The data of a call of `train`, as the predictors `x` and the response `y` that its methods fit.

As in caret, the formula is applied first, so `x` is a frame of numbers with dummies for the factors. The steps of
`preProcess` come second. Whatever either learns from the rows is learnt again from each resample's training rows. In a
call with `x` and `y`, a tree gets its factors whole.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnpredictedWarning, give_warnings, holding_warnings, listing
from statclf.evaluation.dependence import Dependence
from statclf.evaluation.refits import in_a_fold
from statclf.formulas.design import MatrixLayout
from statclf.formulas.frame import ModelFrame, model_frame
from statclf.formulas.matrix_frame import with_text_names
from statclf.formulas.new_rows import new_frame
from statclf.formulas.request import as_na_action
from statclf.inputs.accepted import FrameLike, MatrixLike, VectorLike
from statclf.inputs.frames import as_data
from statclf.inputs.matrices import as_matrix
from statclf.inputs.vectors import as_vector, check_lengths
from statclf.internal import internal_dataclass
from statclf.models.core.classes import Classes, has_counts, refuse_no_predictors, refuse_offset
from statclf.models.prepared.preparation import Preparation, factors_among, predictors_of, variables_with_factors
from statclf.models.prepared.prepared_fit import keeps_gaps
from statclf.packages.caret.method import OUTCOME, Method
from statclf.packages.caret.preprocess import PreProcess, preparation_of, preProcess
from statclf.rlang.values import Matrix, numbers


def frame_of_formula(formula: str, data: FrameLike | None, options: dict[str, Any]) -> ModelFrame:
    """`options` are those of `model_frame`, but `na_action` is "fail" by default, and may also be "pass"."""
    given = options.get("na_action") or "fail"
    action = "pass" if keeps_gaps(given) else as_na_action(given)
    options = options | {"na_action": "omit", "keeps_missing_predictors": action == "pass"}
    frame = model_frame(formula, data, keeps_unused_levels=True, **options)
    if frame.omitted and action == "fail":
        _refuse_gaps(frame.with_missing_values)
    if frame.omitted and action == "pass":
        raise StatclfError("Some rows lack the response, which is never imputed. Leave them out with subset.")
    refuse_offset(frame, "train")
    refuse_no_predictors(frame)
    if has_counts(frame):
        raise StatclfError(f"The response {frame.response_label} has several columns. train predicts one.")
    if frame.weights is not None and not frame.weights.all():
        raise StatclfError("train would still score the rows of weight 0. Leave them out with subset.")
    return frame


def _refuse_gaps(names: Iterable[str]) -> NoReturn:
    raise StatclfError(
        f'There are missing values in {listing(names)}. Leave their rows out with na_action="omit", or fill in the '
        'predictors with na_action="pass" and preProcess="medianImpute".'
    )


def frame_of_columns(x: MatrixLike, y: VectorLike, options: dict[str, Any]) -> ModelFrame:
    """Read `x` and `y` by a formula, since a column may be a factor. As in caret, `x` may have gaps."""
    columns = as_matrix(x, "x")
    response = as_vector(y, "y")
    check_lengths({"x": len(columns), "y": len(response)})
    data = with_text_names(columns).assign(**{OUTCOME: response})
    frame = frame_of_formula(f"{OUTCOME} ~ .", data, options | {"na_action": options.get("na_action") or "pass"})
    # The layout makes `predict` read new rows as it does for any fit to a matrix.
    return replace(frame, design=replace(frame.design, layout=MatrixLayout(columns.columns)))


def preparation_by(steps: PreProcess | None, x: pd.DataFrame) -> Preparation | None:
    """What the steps do to the columns of `x` that they keep."""
    if steps is None:
        return None
    kept = x.columns.drop(list(steps.method.get("remove", ())))
    if kept.empty:
        raise StatclfError("preProcess has removed every predictor, since none of them varied enough.")
    return preparation_of(steps, kept.drop(factors_among(x), errors="ignore"))


def prepared(x: pd.DataFrame, steps: PreProcess | None) -> pd.DataFrame:
    preparation = preparation_by(steps, x)
    return x if preparation is None else preparation.applied_to(x)


@internal_dataclass(eq=False)
class TrainData:
    """The rows of a call. `source` is its formula with the data and the options of the model frame, if it has one."""

    frame: ModelFrame
    step_names: list[str]  # the methods of `preProcess`
    source: dict[str, Any] | None
    like_r: bool
    method: Method

    @cached_property
    def classes(self) -> Classes | None:
        if isinstance(self.frame.response, np.ndarray | Matrix):
            return None
        classes = Classes.of_response(self.frame)
        classes.check_groups()
        return classes

    @cached_property
    def y(self) -> pd.Series:
        """Numbers, or a factor whose levels are the labels of the classes that occur."""
        if self.classes is None:
            return pd.Series(numbers(self.frame.response), self.frame.labels)
        codes = self.classes.codes_in(self.frame)
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(self.classes.groups)), self.frame.labels)

    @cached_property
    def x(self) -> pd.DataFrame:
        """The predictors of all the rows, before the steps of `preProcess`."""
        x = variables_with_factors(self.frame) if self._keeps_factors else predictors_of(self.frame)
        gaps = x.columns[x.isna().any()]
        if "medianImpute" in self.step_names:
            gaps = gaps.intersection(factors_among(x))
        if len(gaps) and not self.method.takes_gaps:
            _refuse_gaps(gaps)
        return x

    @property
    def _keeps_factors(self) -> bool:
        return self.method.splits_factors and not self.frame.design.has_formula

    @cached_property
    def factor_columns(self) -> list[str]:
        """In a call with `x` and `y`, the dummies of its factors, which `preProcess` passes over."""
        design = self.frame.design
        if design.has_formula:
            return []
        is_factor = np.array([design.codings[label].is_factor for (label,) in design.terms.products])
        dummies = predictors_of(self.frame).columns[is_factor[design.assign[1:] - 1]]
        return list(dummies.intersection(self.x.columns, sort=False))

    def steps_for(self, x: pd.DataFrame) -> PreProcess | None:
        """The steps of `preProcess` as they are learnt from these rows."""
        if not self.step_names:
            return None
        if self.factor_columns:
            x = x.astype(dict.fromkeys(self.factor_columns, "category"))
        return preProcess(x, self.step_names)

    @cached_property
    def _formula_learns(self) -> bool:
        """Whether a term such as `impute(x)` must be learnt in each resample. caret learns it once, from all rows."""
        design = self.frame.design
        is_rowwise = Dependence(design).is_rowwise
        return not self.like_r and not all(is_rowwise(design.terms.variables[label]) for label in design.codings)

    @property
    def learns_from_rows(self) -> bool:
        return bool(self.step_names) or self._formula_learns

    def as_learnt_from(self, training: np.ndarray) -> pd.DataFrame:
        """The prepared predictors of all the rows, where only the `training` rows have been learnt from."""
        x = self._columns_learnt_from(training) if self._formula_learns else self.x
        return prepared(x, self.steps_for(x.iloc[training]))

    def _columns_learnt_from(self, training: np.ndarray) -> pd.DataFrame:
        """A row that cannot be coded so, such as one with a level that the training rows lack, is all gaps."""
        assert self.source is not None
        data = as_data(self.source["data"], "data").iloc[self.frame.places].reset_index(drop=True)
        options = {name: value for name, value in self.source["options"].items() if name not in ("subset", "weights")}
        with in_a_fold(), holding_warnings() as held:
            design = frame_of_formula(self.source["formula"], data.iloc[training], options).design
            rows = new_frame(design, data, skips_unseen=True, keeps_missing_predictors=True)
        give_warnings(each for each in held if not isinstance(each, UnpredictedWarning))
        return predictors_of(rows).reindex(data.index)
