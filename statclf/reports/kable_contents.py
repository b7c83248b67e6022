"""What `kable` shows of each kind of result, as a frame with a few notes on how to write it."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.base.summaries import ColumnSummary, FrameSummary
from statclf.errors import StatclfError
from statclf.evaluation.confusion import ConfusionMatrix
from statclf.evaluation.cv_glmnet import CvGlmnetFit
from statclf.inference.comparable import why_not_comparable
from statclf.inference.table import AnovaTable
from statclf.inputs.caller import caller_name
from statclf.inputs.frames import as_data
from statclf.inputs.matrices import are_names, as_frame
from statclf.models.core.fit import Fit, Record
from statclf.models.core.likelihood import HasLikelihood
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.glm import GlmFit
from statclf.models.regression.lm import LmFit
from statclf.models.regression.summary_parts import RegressionSummary
from statclf.printing.numbers import format_number, r_round, report_digits
from statclf.reports.broom import applies, glance, tidy
from statclf.reports.glances import glancer
from statclf.reports.tidy_models import tidier, with_aliased
from statclf.selection.subsets_fit import SubsetsFit

_FOOTER = {
    "nobs": "Observations",
    "r_squared": "R-squared",
    "adj_r_squared": "Adj. R-squared",
    "deviance": "Deviance",
    "AIC": "AIC",
    "BIC": "BIC",
}


class Sheet(NamedTuple):
    frame: pd.DataFrame
    row_names: bool  # whether they are shown by default
    significant: int | None = None  # digits; None for those of a data frame
    missing: str = "NA"
    alignment: str | None = None  # of every column; None to go by each one's type


def sheet_of(x: Any) -> Sheet:
    match x:
        case LmFit() | GlmFit():
            return sheet_of(x.summary())
        case RegressionSummary():
            return Sheet(with_aliased(x), True, report_digits())
        case AnovaTable():
            return Sheet(x.to_pandas(), True, report_digits() + 1, missing="")
        case ConfusionMatrix():
            return sheet_of(x.table)
        case ColumnSummary():
            cells = [cell.strip() for cell in x._cells(None)]
            return Sheet(pd.DataFrame([cells], columns=list(x.labels[0])), False, alignment="right")
        case FrameSummary():
            columns = [pd.Series(_summary_cells(column), dtype=object) for column in x._columns]
            return Sheet(pd.DataFrame(dict(enumerate(columns))).set_axis(list(x), axis=1), False, missing="")
        case Table():
            return _counts(x)
    if applies(tidier, x) or applies(glancer, x):
        frame = tidy(x) if applies(tidier, x) else glance(x)
        return Sheet(frame.dropna(axis=1, how="all") if len(frame) else frame, False, report_digits(), missing="")
    frame = _frame(x)
    counting = any(frame.index.equals(pd.RangeIndex(start, start + len(frame))) for start in (0, 1))
    return Sheet(frame, frame.index.name is not None or not counting)


def _summary_cells(column: ColumnSummary) -> list[str]:
    cells = column._cells(None, in_frame=True)
    return [f"{label}: {cell.strip()}" for label, cell in zip(column.labels[0], cells, strict=True)]


def _counts(x: Table) -> Sheet:
    """Two ways make a grid, with their headings in its corner. Otherwise each cell is a row."""
    headings = list(x.headings or [""] * x.ndim)
    if x.ndim == 2:
        corner = " / ".join(headings) if any(headings) else None
        return Sheet(x.to_pandas().rename_axis(index=corner), True)
    places = np.unravel_index(np.arange(len(x)), x.shape, order="F")
    ways = [np.array(labels, dtype=object)[place] for labels, place in zip(x.labels, places, strict=True)]
    names = [heading or f"Var{number}" for number, heading in enumerate(headings, 1)]
    return Sheet(pd.DataFrame(dict(enumerate([*ways, x.counts[places]]))).set_axis([*names, "Freq"], axis=1), False)


def _frame(x: Any) -> pd.DataFrame:
    if isinstance(x, pd.Series):
        return x.to_frame("x" if x.name is None else x.name)
    if isinstance(x, np.ndarray | list | tuple | pd.Index | pd.api.extensions.ExtensionArray):
        frame = as_frame(x, "x")
        blank = ["x" if np.ndim(x) == 1 else ""] * frame.shape[1]
        return frame if are_names(frame.columns) else frame.set_axis(blank, axis=1)
    if isinstance(x, Record) or pd.api.types.is_scalar(x):
        raise StatclfError(
            f"kable() takes a frame, a table, a summary, a fit, or a list or dict of fits, not this {type(x).__name__}."
        )
    is_foreign_series = hasattr(x, "to_frame") and not hasattr(x, "columns")
    return as_data(x.to_frame() if is_foreign_series else x, "x")


def named_fits(x: Any) -> list[tuple[Any, Any]]:
    """The entries of a list or dict of results with their titles, or none for anything else."""
    entries = list(x.values() if isinstance(x, dict) else x if isinstance(x, list | tuple) else [])
    if not any(isinstance(entry, Record | AnovaTable | FrameSummary | pd.DataFrame) for entry in entries):
        return []
    if isinstance(x, dict):
        return list(x.items())
    return [(caller_name(fit) or f"Model {number}", fit) for number, fit in enumerate(entries, 1)]


def side_by_side(fits: list[tuple[Any, Any]], decimals: list[int | None]) -> Sheet:
    """A column a fit: each estimate with its standard error, then figures of the whole fit."""
    owners = {owned for _, fit in fits for owned in _terms_of_columns(fit)}
    shared = {name for name, count in Counter(name for name, _ in owners).items() if count > 1}
    cells = [_estimate_cells(title, fit, places, shared) for (title, fit), places in zip(fits, decimals, strict=True)]
    terms = list(dict.fromkeys(term for column in cells for term in column))
    body = pd.DataFrame([[column.get(term) for column in cells] for term in terms], [term for term, _ in terms])
    figures = pd.DataFrame([_figure_cells(fit, places) for (_, fit), places in zip(fits, decimals, strict=True)]).T
    # Side by side, these invite a comparison, which means nothing between different rows or responses.
    if why_not_comparable([fit for _, fit in fits if isinstance(fit, Fit) and isinstance(fit, HasLikelihood)]):
        figures = figures.drop(["AIC", "BIC"])
    frame = pd.concat([body.astype(object), figures.dropna(how="all").astype(object)])
    return Sheet(frame.set_axis([title for title, _ in fits], axis=1), True, missing="", alignment="right")


def _number(value: float, decimals: int | None, significant: int) -> str:
    if decimals is None or not np.isfinite(value):
        return format_number(value, significant)
    return f"{r_round(value, decimals) + 0.0:.{max(decimals, 0)}f}"


def _terms_of_columns(fit: object) -> list[tuple[str, str]]:
    """The name of each column of a formula's fit, with its term."""
    if not (isinstance(fit, RegressionSummary) or (isinstance(fit, Fit) and fit._frame is not None)):
        return []
    design = fit._design
    terms = ["", *design.terms.term_labels]
    return [(name, terms[place]) for name, place in zip(design.column_names, design.assign, strict=True)]


def _estimate_cells(title: Any, fit: Any, decimals: int | None, shared: set[str]) -> dict[tuple[str, int], str]:
    """By label and occurrence. A `shared` name, as q1 is of a column q1 and of level 1 of q, is shown with its term."""
    is_several = isinstance(fit, SubsetsFit) or (isinstance(fit, GlmnetFit) and len(fit.lambda_) > 1)
    if is_several or not (isinstance(fit, Fit | RegressionSummary) and applies(tidier, fit)):
        fault = "holds several models" if is_several else "is no fit with estimates"
        raise StatclfError(f"kable() sets single models side by side, but {title} {fault}. Give it by itself.")
    table = tidy(fit, s="lambda.1se") if isinstance(fit, CvGlmnetFit) else tidy(fit)
    labels, seen, cells = table.term.astype(object), Counter[str](), {}
    for name in shared:
        if terms := [term for column, term in _terms_of_columns(fit) if column == name]:
            is_named = labels == name
            labels = labels.mask(
                is_named, name + " [" + np.array(terms, object)[(is_named.cumsum() - 1) % len(terms)] + "]"
            )
    for key in ("y_level", "class", "discriminant", "component"):
        if key in table and (key == "class" or table[key].nunique() > 1):
            labels = table[key].astype(str) + ": " + labels
    for label, value, error in zip(labels, table.estimate, table.std_error, strict=True):
        seen[label] += 1
        spread = "" if np.isnan(error) else f" ({_number(error, decimals, report_digits())})"
        cells[label, seen[label]] = _number(value, decimals, report_digits()) + spread
    return cells


def _figure_cells(fit: Any, decimals: int | None) -> dict[str, str | None]:
    figures = glance(fit).iloc[0].dropna() if applies(glancer, fit) else {}
    return {
        label: _number(figures[name], 0 if name == "nobs" else decimals, report_digits() + 1)
        if name in figures
        else None
        for name, label in _FOOTER.items()
    }
