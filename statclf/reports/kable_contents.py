"""What `kable` shows of each kind of result, as a frame with a few notes on how to write it."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.base.column_summaries import ColumnSummary, FrameSummary
from statclf.base.contingency_table import Table
from statclf.errors import StatclfError
from statclf.evaluation.confusion import ConfusionMatrix
from statclf.inference.comparable import why_not_comparable
from statclf.inference.table import AnovaTable
from statclf.inputs.accepted import Vcov
from statclf.inputs.caller import caller_name
from statclf.inputs.frames import as_data
from statclf.inputs.matrices import are_names, as_frame
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, estimate_of, has_level
from statclf.models.core.levels import IsPath
from statclf.models.core.likelihood import HasLikelihood
from statclf.models.core.record import Record
from statclf.models.regression.family_estimate import HasFamily
from statclf.models.regression.summary_parts import RegressionSummary
from statclf.printing.cells import are_classes
from statclf.printing.numbers import format_number, r_round, report_digits
from statclf.reports.broom import applies, glance, tidy
from statclf.reports.glances import glancer
from statclf.reports.tidy_models import has_estimates, tidier, with_aliased

_FOOTER = {
    "nobs": "Observations",
    "r_squared": "R-squared",
    "adj_r_squared": "Adj. R-squared",
    "deviance": "Deviance",
    "AIC": "AIC",
    "BIC": "BIC",
}


class Contents(NamedTuple):
    frame: pd.DataFrame
    row_names: bool  # whether they are shown by default
    significant: int | None = None  # digits; None for those of a data frame
    missing: str = "NA"
    alignment: str | None = None  # of every column; None to go by each one's type


class Inference(NamedTuple):
    """What `kable` is asked to show of estimates."""

    exponentiate: bool = False
    conf_int: bool = False
    conf_level: float = 0.95
    vcov: Vcov | None = None

    @property
    def is_plain(self) -> bool:
        return not (self.exponentiate or self.conf_int) and self.vcov is None

    def tidied(self, x: object, **options: Any) -> pd.DataFrame:
        options |= {} if self.vcov is None else {"vcov": self.vcov}
        return tidy(x, self.conf_int, self.conf_level, self.exponentiate, **options)


def contents_of(x: Any, inference: Inference = Inference()) -> Contents:  # noqa: B008
    if not inference.is_plain:
        table = inference.tidied(x)
        # A standard error is on the scale of the test, and beside a ratio it would be misread.
        table = table.drop(columns="std_error" if inference.exponentiate else []).dropna(axis=1, how="all")
        return Contents(table, False, report_digits(), missing="")
    if has_level(x, HasFamily):
        return contents_of(x.summary())
    match x:
        case RegressionSummary():
            return Contents(with_aliased(x), True, report_digits())
        case AnovaTable():
            return Contents(x.to_pandas(), True, report_digits() + 1, missing="")
        case ConfusionMatrix():
            return contents_of(x.table)
        case ColumnSummary():
            cells = [cell.strip() for cell in x.cells(None)]
            return Contents(pd.DataFrame([cells], columns=list(x.labels[0])), False, alignment="right")
        case FrameSummary():
            columns = [pd.Series(_summary_cells(column), dtype=object) for column in x.column_summaries]
            return Contents(pd.DataFrame(dict(enumerate(columns))).set_axis(list(x), axis=1), False, missing="")
        case Table():
            return _counts(x)
    if applies(tidier, x) or applies(glancer, x):
        frame = tidy(x) if has_estimates(x) else glance(x)
        return Contents(frame.dropna(axis=1, how="all") if len(frame) else frame, False, report_digits(), missing="")
    frame = _frame(x)
    if are_classes(frame.index):
        return Contents(frame.rename_axis(index=None), True)
    counting = any(frame.index.equals(pd.RangeIndex(start, start + len(frame))) for start in (0, 1))
    return Contents(frame, frame.index.name is not None or not counting)


def _summary_cells(column: ColumnSummary) -> list[str]:
    cells = column.cells(None, in_frame=True)
    return [f"{label}: {cell.strip()}" for label, cell in zip(column.labels[0], cells, strict=True)]


def _counts(x: Table) -> Contents:
    """Two ways make a grid, with their headings in its corner. Otherwise each cell is a row."""
    headings = list(x.headings or [""] * x.ndim)
    if x.ndim == 2:
        corner = " / ".join(headings) if any(headings) else None
        return Contents(x.to_pandas().rename_axis(index=corner), True)
    places = np.unravel_index(np.arange(len(x)), x.shape, order="F")
    ways = [np.array(labels, dtype=object)[place] for labels, place in zip(x.labels, places, strict=True)]
    names = [heading or f"Var{number}" for number, heading in enumerate(headings, 1)]
    return Contents(pd.DataFrame(dict(enumerate([*ways, x.counts[places]]))).set_axis([*names, "Freq"], axis=1), False)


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


def side_by_side(fits: list[tuple[Any, Any]], decimals: list[int | None], inference: Inference) -> Contents:
    """A column a fit: each estimate with its standard error, then figures of the whole fit."""
    owners = {owned for _, fit in fits for owned in _terms_of_columns(fit)}
    shared = {name for name, count in Counter(name for name, _ in owners).items() if count > 1}
    cells = [
        _estimate_cells(title, fit, places, shared, inference)
        for (title, fit), places in zip(fits, decimals, strict=True)
    ]
    terms = list(dict.fromkeys(term for column in cells for term in column))
    body = pd.DataFrame([[column.get(term) for column in cells] for term in terms], [term for term, _ in terms])
    figures = pd.DataFrame([_figure_cells(fit, places) for (_, fit), places in zip(fits, decimals, strict=True)]).T
    # Side by side, these invite a comparison, which means nothing between different rows or responses.
    if why_not_comparable([fit for _, fit in fits if isinstance(fit, Fit) and isinstance(fit, HasLikelihood)]):
        figures = figures.drop(["AIC", "BIC"])
    frame = pd.concat([body.astype(object), figures.dropna(how="all").astype(object)])
    return Contents(frame.set_axis([title for title, _ in fits], axis=1), True, missing="", alignment="right")


def _number(value: float, decimals: int | None, significant: int) -> str:
    if decimals is None or not np.isfinite(value):
        return format_number(value, significant)
    return f"{r_round(value, decimals) + 0.0:.{max(decimals, 0)}f}"


def _terms_of_columns(fit: object) -> list[tuple[str, str]]:
    """The name of each column of a formula's fit, with its term."""
    if not isinstance(fit, Fit | RegressionSummary) or not (design := design_of(fit)).has_formula:
        return []
    terms = ["", *design.terms.term_labels]
    return [(name, terms[place]) for name, place in zip(design.column_names, design.assign, strict=True)]


def _estimate_cells(
    title: Any, fit: Any, decimals: int | None, shared: set[str], inference: Inference
) -> dict[tuple[str, int], str]:
    """By label and occurrence. A `shared` name, as q1 is of a column q1 and of level 1 of q, is shown with its term."""
    if not (isinstance(fit, Fit | RegressionSummary) and applies(tidier, fit)):
        raise StatclfError(
            f"kable() sets single models side by side, but {title} is no fit with estimates. Give it by itself."
        )
    options = {}
    if isinstance(fit, Fit) and isinstance(path := estimate_of(fit), IsPath):
        if path.chosen is None:
            raise StatclfError(
                f"kable() sets single models side by side, but {title} holds several models. Give it by itself."
            )
        options["s"] = path.chosen
    table = inference.tidied(fit, **options)
    labels = table.term.astype(object)
    seen = Counter[str]()
    cells = {}
    for name in shared:
        if terms := [term for column, term in _terms_of_columns(fit) if column == name]:
            is_named = labels == name
            labels = labels.mask(
                is_named, name + " [" + np.array(terms, object)[(is_named.cumsum() - 1) % len(terms)] + "]"
            )
    for key in ("y_level", "class", "discriminant", "component"):
        if key in table and (key == "class" or table[key].nunique() > 1):
            labels = table[key].astype(str) + ": " + labels
    for label, (_, row) in zip(labels, table.iterrows(), strict=True):
        seen[label] += 1
        cells[label, seen[label]] = _estimate_text(row, decimals, inference)
    return cells


def _estimate_text(row: pd.Series, decimals: int | None, inference: Inference) -> str:
    """With its interval or else its standard error, which for a ratio is by the delta method."""

    def text(value: float) -> str:
        return _number(value, decimals, report_digits())

    if inference.conf_int:
        return text(row.estimate) + (
            "" if np.isnan(row.conf_low) else f" [{text(row.conf_low)}, {text(row.conf_high)}]"
        )
    error = row.std_error * (row.estimate if inference.exponentiate else 1)
    return text(row.estimate) + ("" if np.isnan(error) else f" ({text(error)})")


def _figure_cells(fit: Any, decimals: int | None) -> dict[str, str | None]:
    figures = glance(fit).iloc[0].dropna() if applies(glancer, fit) else {}
    return {
        label: _number(figures[name], 0 if name == "nobs" else decimals, report_digits() + 1)
        if name in figures
        else None
        for name, label in _FOOTER.items()
    }
