"""caret's `dummyVars`: learn the columns that a formula makes of some data, and make them of any rows.

The columns are those of a model matrix with no intercept column. But unless `fullRank` is asked for, a factor has a
dummy for every level, where a model would leave out the first.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, brief, one_of, quoted
from statclf.formulas.contrasts import dummies
from statclf.formulas.design import Design
from statclf.formulas.formula import Formula, as_formula_text, sides, two_sided
from statclf.formulas.frame import ModelFrame, model_frame
from statclf.formulas.new_rows import new_frame
from statclf.formulas.request import as_na_action
from statclf.formulas.terms import expand
from statclf.inputs.accepted import FrameLike, NaAction, NewData
from statclf.inputs.factors import labels_of
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_vector
from statclf.internal import frozen_dataclass
from statclf.models.core.record import Record
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.deparser import deparse
from statclf.rlang.groupings import seen_codes
from statclf.rlang.kinds import NAMED_MATRIX, TEXTS, UNKNOWN, Kind, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given
from statclf.rlang.tree import Expression, Name, parts


@frozen_dataclass
class DummyVars(Record):
    """`vars` has the names of the formula's variables, `facVars` those of its factors, and `lvls` their levels."""

    form: Formula
    vars: np.ndarray
    lvls: dict[str, np.ndarray]
    sep: str | None
    levelsOnly: bool
    fullRank: bool
    _design: Design
    _learns_again: bool  # whether, as in R, all but the factors' levels is learnt from the new rows

    @property
    def facVars(self) -> np.ndarray | None:
        return np.array(list(self.lvls), dtype=object) if self.lvls else None

    def predict(self, newdata: NewData, na_action: NaAction = "na.pass", *, unseen: str = "error") -> pd.DataFrame:
        """The columns for these rows. A missing value stays missing in each column that is made from it.

        With `na_action="na.omit"` such rows are left out. A level that the training data lacked is refused, or with
        `unseen="na"` makes its whole row missing.
        """
        design = self._design_for(newdata) if self._learns_again else self._design
        action = "pass" if na_action in ("na.pass", "na_pass") else as_na_action(na_action)
        skips_unseen = one_of(unseen, "unseen", ("error", "na")) == "na"
        rows = new_frame(design, newdata, skips_unseen=skips_unseen, keeps_missing_predictors=action == "pass")
        if action == "fail" and rows.omitted:
            raise StatclfError('newdata has missing values. To leave out those rows, give na_action="na.omit".')
        rows = replace(rows, pads=action == "pass")
        return marked_as_matrix(rows.labelled(_matrix_with_gaps(rows), self._column_names(design)))

    def _design_for(self, newdata: NewData) -> Design:
        frame = as_data(newdata, "newdata", self._design.names).copy(deep=False)
        for name in self._design.names.intersection(self.lvls, frame.columns):
            levels = list(self.lvls[name])
            codes = seen_codes(as_vector(frame[name], name), levels, name)
            frame[name] = pd.Categorical.from_codes(codes, levels, getattr(frame[name].dtype, "ordered", False))
        return _learnt_design(self._design.terms.formula, frame, is_full_rank=self.fullRank, like_r=True)

    def _column_names(self, design: Design) -> list[str]:
        """Only the dummies of a factor by itself get `sep`. Those of text and of interactions keep R's usual names."""
        names = design.predictor_names
        for column, term in enumerate(design.assign[design.terms.intercept :]):
            label, *others = design.terms.products[term - 1]
            level = names[column].removeprefix(label)
            if not others and level in self.lvls.get(label, ()):
                names[column] = level if self.levelsOnly else f"{label}{self.sep or ''}{level}"
        return names

    def __repr__(self) -> str:
        lines = ["Dummy Variable Object", "", f"Formula: {self.form!r}"]
        lines.append(f"{len(self.vars)} variables, {len(self.lvls)} factors")
        if self.levelsOnly:
            lines.append("Factor variable names will be removed")
        elif self.sep is not None:
            lines.append(f"Variables and levels will be separated by '{self.sep}'")
        lines.append("A full rank encoding is used" if self.fullRank else "A less than full rank encoding is used")
        return "\n".join(lines)


@in_r.register
def _dummies_in_r(coder: DummyVars) -> ListInR:
    forms = {"lvls": lambda: coder.lvls or None}
    return ListInR(coder, "dummyVars", "call form vars facVars lvls sep terms levelsOnly fullRank", forms)


def _kind_of_coder(given: Given) -> Kind:
    kind = result("dummyVars", vars=TEXTS, facVars=UNKNOWN)
    is_text = given.first.mode == "text"
    return replace(kind, printout_differs="R also prints the address of a formula's environment." if is_text else "")


def _if_learnt_again(given: Given) -> dict[str, bool]:
    """A port needs `like_r` unless the formula only names columns, of which none is text."""
    data = given["data"]
    formula = given.first.value
    text = deparse(formula) if isinstance(formula, Expression) else formula
    has_no_call = isinstance(text, str) and "(" not in text
    has_no_text = data.has_no_other_entry and all(kind.mode not in ("text", "any") for kind in data.entries.values())
    return {} if has_no_call and has_no_text else {"like_r": True}


@r_function(
    "caret::dummyVars",
    returns=_kind_of_coder,
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals="formula data sep levelsOnly fullRank",
    r_defaults=_if_learnt_again,
)
def dummyVars(
    formula: str,
    data: FrameLike,
    sep: str | None = ".",
    levelsOnly: bool = False,
    fullRank: bool = False,
    *,
    like_r: bool = False,
) -> DummyVars:
    """Learn the numeric columns that the right side of a formula makes. `predict(result, newdata)` then makes them.

    A factor gets a dummy for every level, or with `fullRank` for all but the first. Each is named by the factor, `sep`
    and the level, or with `levelsOnly` by the level alone. An ordered factor gets polynomial contrasts.

    With `like_r`, the levels of text are found again in `newdata`, as R does, so the columns may differ between calls.

    >>> iris = data("iris")
    >>> rprint(head(predict(dummyVars("~ Species + Petal.Width", data=iris), iris), 2))
      Species.setosa Species.versicolor Species.virginica Petal.Width
    1              1                  0                 0         0.2
    2              1                  0                 0         0.2
    """
    if not isinstance(sep, str | None):
        raise StatclfError(f"sep must be one string, or None, not {brief(sep)}.")
    frame = as_data(data, "data")
    expanded = expand(formula, column_names(frame, "data")).formula
    response, predictors = sides(expanded)
    written = (part for side in (response, predictors) if side is not None for part in parts(side))
    names = list(dict.fromkeys(part.name for part in written if isinstance(part, Name)))
    levels = {
        name: np.array(labels_of(frame[name].cat.categories), dtype=object)
        for name in names
        if name in frame.columns and isinstance(frame[name].dtype, pd.CategoricalDtype)
    }
    if as_flag(levelsOnly, "levelsOnly"):
        _refuse_shared_levels(levels)
    return DummyVars(
        form=Formula(as_formula_text(formula)),
        vars=np.array(names, dtype=object),
        lvls=levels,
        sep=sep,
        levelsOnly=bool(levelsOnly),
        fullRank=as_flag(fullRank, "fullRank"),
        _design=_learnt_design(two_sided(None, predictors), frame, is_full_rank=bool(fullRank), like_r=bool(like_r)),
        _learns_again=as_flag(like_r, "like_r"),
    )


def _refuse_shared_levels(levels: Mapping[str, np.ndarray]) -> None:
    every = pd.Index([level for each in levels.values() for level in each])
    if every.has_duplicates:
        shared = quoted(every[every.duplicated()].unique())
        raise StatclfError(f"Several factors have the level {shared}, so it names no one column. Leave out levelsOnly.")


def _learnt_design(formula: Formula, data: pd.DataFrame, *, is_full_rank: bool, like_r: bool) -> Design:
    rows = model_frame(
        formula, data, needs_response=False, keeps_missing_predictors=True, keeps_unused_levels=True, like_r=like_r
    )
    design = rows.design
    if is_full_rank:
        return design
    codings = dict(design.codings)
    for label, coding in design.codings.items():
        # An ordered factor has weights for contrasts, and keeps them.
        if coding.is_factor and (coding.contrast is None or coding.contrast.weights is None):
            codings[label] = replace(coding, contrast=dummies(list(coding.names)))
    return replace(design, codings=codings)


def _matrix_with_gaps(rows: ModelFrame) -> np.ndarray:
    """The model matrix without its intercept, in which a term is missing wherever one of its variables is."""
    design = rows.design
    gaps = {}
    filled = {}
    for label, values in rows.variables.items():
        is_factor = design.codings[label].is_factor
        gaps[label] = values < 0 if is_factor else np.isnan(values).any(axis=1)
        filled[label] = np.maximum(values, 0) if is_factor else values
    matrix = np.array(design.columns(filled, len(rows), intercept=False).block().toarray())
    term_of_column = design.assign[design.terms.intercept :]
    for term, labels in enumerate(design.terms.products, 1):
        is_missing = np.any([gaps[label] for label in labels], axis=0)
        if is_missing.any():
            matrix[np.ix_(is_missing, term_of_column == term)] = np.nan
    return matrix


r_method(
    "predict",
    "dummyVars",
    returns=NAMED_MATRIX,
    traits=Trait.SWALLOWS,
    formals="object newdata na.action",
    dropped="na.action=na.pass",
)
