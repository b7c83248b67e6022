"""What `kable` shows of each kind of result, as a frame with a few notes on how to write it.

One result is shown by the function that is registered for its class. Several fits are set side by side, a column each.
"""

import itertools
from collections import Counter
from functools import singledispatch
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
from statclf.models.core.interface import design_of, estimate_of, implementation
from statclf.models.core.levels import Estimate, IsPath
from statclf.models.core.likelihood import HasLikelihood
from statclf.models.core.record import Record
from statclf.models.regression.family_estimate import HasFamily
from statclf.models.regression.summary_parts import RegressionSummary, with_aliased
from statclf.printing.cells import are_classes
from statclf.printing.numbers import format_number, r_round, report_digits
from statclf.reports.basis_ratios import warn_of_basis_ratios
from statclf.reports.broom import glance, tidy
from statclf.reports.glances import glancer
from statclf.reports.tidy_models import has_estimates, tidier
from statclf.reports.versions import applies
from statclf.selection.tuning_result import Tuning, grid_texts, is_numeric

# The figures of `glance` that stand below fits set side by side, with their labels.
_FOOTER = {
    "nobs": "Observations",
    "r_squared": "R-squared",
    "adj_r_squared": "Adj. R-squared",
    "deviance": "Deviance",
    "AIC": "AIC",
    "BIC": "BIC",
}


class Contents(NamedTuple):
    """A table before its values become text."""

    frame: pd.DataFrame
    row_names: bool  # whether they are shown by default
    significant: int | None = None  # digits; None for those of a data frame
    missing: str = "NA"
    alignment: str | None = None  # of every column; None to go by each one's type


class Inference(NamedTuple):
    """The arguments of `kable` that say what to show of estimates. They are those of `tidy`."""

    exponentiate: bool = False
    conf_int: bool = False
    conf_level: float = 0.95
    vcov: Vcov | None = None

    @property
    def is_plain(self) -> bool:
        """Whether all the arguments have their defaults."""
        return not (self.exponentiate or self.conf_int) and self.vcov is None

    def tidied(self, x: object, **options: Any) -> pd.DataFrame:
        if self.vcov is not None:
            options["vcov"] = self.vcov
        table = tidy(x, self.conf_int, self.conf_level, self.exponentiate, **options)
        if self.exponentiate:
            warn_of_basis_ratios(x)
        return table


def contents_of(x: object, inference: Inference) -> Contents:
    """Return the table that shows one result."""
    if not inference.is_plain:
        table = inference.tidied(x)
        if inference.exponentiate:
            # A standard error is on the scale of the test, and beside a ratio it would be misread.
            table = table.drop(columns="std_error")
        return _of_tidy_table(table.dropna(axis=1, how="all"))
    if (own := implementation(_own_contents, x)) is not None:
        return own(x)
    if applies(tidier, x) or applies(glancer, x):
        table = tidy(x) if has_estimates(x) else glance(x)
        return _of_tidy_table(table.dropna(axis=1, how="all") if len(table) else table)
    frame = _as_frame(x)
    if are_classes(frame.index):
        return Contents(frame.rename_axis(index=None), row_names=True)
    labels_only_count = any(frame.index.equals(pd.RangeIndex(start, start + len(frame))) for start in (0, 1))
    return Contents(frame, row_names=frame.index.name is not None or not labels_only_count)


def _of_tidy_table(table: pd.DataFrame) -> Contents:
    return Contents(table, row_names=False, significant=report_digits(), missing="")


@singledispatch
def _own_contents(x: object) -> Contents:
    """Show a result that has a table of its own, which suits a document better than that of `tidy`."""
    raise NotImplementedError


@_own_contents.register(HasFamily)
def _regression(x: Any) -> Contents:
    return _own_contents(x.summary())


@_own_contents.register
def _regression_summary(x: RegressionSummary) -> Contents:
    return Contents(with_aliased(x), row_names=True, significant=report_digits())


@_own_contents.register
def _anova(x: AnovaTable) -> Contents:
    return Contents(x.to_pandas(), row_names=True, significant=report_digits() + 1, missing="")


@_own_contents.register
def _tuning(x: Tuning) -> Contents:
    texts = {name: column for name, column in grid_texts(x).items() if not is_numeric(x, str(name))}
    return _of_tidy_table(x.results.assign(**texts))


@_own_contents.register
def _confusion(x: ConfusionMatrix) -> Contents:
    return contents_of(x.table, Inference())


@_own_contents.register
def _column_summary(x: ColumnSummary) -> Contents:
    cells = [cell.strip() for cell in x.cells(None)]
    return Contents(pd.DataFrame([cells], columns=list(x.labels[0])), row_names=False, alignment="right")


@_own_contents.register
def _frame_summary(x: FrameSummary) -> Contents:
    columns = []
    for summary in x.column_summaries:
        cells = zip(summary.labels[0], summary.cells(None, in_frame=True), strict=True)
        columns.append(pd.Series([f"{label}: {cell.strip()}" for label, cell in cells], dtype=object))
    return Contents(_frame_of_columns(columns, list(x)), row_names=False, missing="")


@_own_contents.register
def _counts(x: Table) -> Contents:
    """A table of two ways is a grid, with their headings in its corner. In any other, each cell becomes a row."""
    headings = list(x.headings or [""] * x.ndim)
    if x.ndim == 2:
        corner = " / ".join(headings) if any(headings) else None
        return Contents(x.to_pandas().rename_axis(index=corner), row_names=True)
    places = np.unravel_index(np.arange(len(x)), x.shape, order="F")
    ways = [np.array(labels, dtype=object)[place] for labels, place in zip(x.labels, places, strict=True)]
    names = [heading or f"Var{number}" for number, heading in enumerate(headings, 1)]
    return Contents(_frame_of_columns([*ways, x.counts[places]], [*names, "Freq"]), row_names=False)


def _frame_of_columns(columns: list[Any], names: list[Any]) -> pd.DataFrame:
    """Make a frame whose names may repeat, which a dict would not allow."""
    return pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis=1)


def _as_frame(x: Any) -> pd.DataFrame:
    """Convert plain data of any library, and refuse anything else."""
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


def named_fits(x: object) -> list[tuple[Any, Any]]:
    """Return the title and the result for each entry of a list or dict of results, and nothing for any other `x`."""
    if not isinstance(x, dict | list | tuple):
        return []
    entries = list(x.values() if isinstance(x, dict) else x)
    if not any(isinstance(entry, Record | AnovaTable | FrameSummary | pd.DataFrame) for entry in entries):
        return []
    if isinstance(x, dict):
        return list(x.items())
    return [(caller_name(fit) or f"Model {number}", fit) for number, fit in enumerate(entries, 1)]


def side_by_side(fits: list[tuple[Any, Any]], decimals: list[int | None], inference: Inference) -> Contents:
    """Give each fit a column, with each estimate and its standard error, and then the figures of the whole fit."""
    ambiguous = _ambiguous_names([fit for _, fit in fits])
    estimates = []
    for (title, fit), places in zip(fits, decimals, strict=True):
        estimates.append(_estimate_cells(title, fit, places, ambiguous, inference))
    figures = [_figure_cells(fit, places) for (_, fit), places in zip(fits, decimals, strict=True)]
    keys = list(dict.fromkeys(key for column in estimates for key in column))
    body = pd.DataFrame([[column.get(key) for column in estimates] for key in keys], [label for label, _ in keys])
    footer = pd.DataFrame(figures).T
    # Side by side, AICs invite a comparison, which means nothing between different rows or responses.
    if why_not_comparable([fit for _, fit in fits if isinstance(fit, Fit) and isinstance(fit, HasLikelihood)]):
        footer = footer.drop(["AIC", "BIC"])
    frame = pd.concat([body.astype(object), footer.dropna(how="all").astype(object)])
    return Contents(frame.set_axis([title for title, _ in fits], axis=1), row_names=True, missing="", alignment="right")


def _ambiguous_names(fits: list[object]) -> set[str]:
    """Find the names that columns of different terms share, as q1 names both a variable and level 1 of a factor q."""
    pairs = {pair for fit in fits for pair in _terms_of_columns(fit)}
    terms_of_name = Counter(name for name, _ in pairs)
    return {name for name, count in terms_of_name.items() if count > 1}


def _terms_of_columns(fit: object) -> list[tuple[str, str]]:
    """Pair the name of each column of a formula's fit with the label of its term."""
    if not isinstance(fit, Fit | RegressionSummary) or not design_of(fit).has_formula:
        return []
    design = design_of(fit)
    terms = ["", *design.terms.term_labels]
    return [(name, terms[place]) for name, place in zip(design.column_names, design.assign, strict=True)]


def _estimate_cells(
    title: object, fit: object, decimals: int | None, ambiguous: set[str], inference: Inference
) -> dict[tuple[str, int], str]:
    """Return the text of each estimate. Labels may repeat, so a key is a label and the number of its occurrence."""
    if not (isinstance(fit, Fit | RegressionSummary) and applies(tidier, fit)):
        raise StatclfError(
            f"kable() sets single models side by side, but {title} is no fit with estimates. Give it by itself."
        )
    options = _options_for_one_model(estimate_of(fit), title) if isinstance(fit, Fit) else {}
    table = inference.tidied(fit, **options)
    seen = Counter[str]()
    cells = {}
    for label, (_, row) in zip(_row_labels(table, fit, ambiguous), table.iterrows(), strict=True):
        seen[label] += 1
        cells[label, seen[label]] = _estimate_text(row, decimals, inference)
    return cells


@singledispatch
def _options_for_one_model(estimate: Estimate, title: object) -> dict[str, object]:
    """Return the options with which `tidy` shows a single model."""
    return {}


@_options_for_one_model.register
def _chosen_of_path(estimate: IsPath, title: object) -> dict[str, object]:
    if estimate.chosen is None:
        raise StatclfError(
            f"kable() sets single models side by side, but {title} holds several models. Give it by itself."
        )
    return {"s": estimate.chosen}


def _row_labels(table: pd.DataFrame, fit: object, ambiguous: set[str]) -> pd.Series:
    """Label the rows of a tidy table: with its term after an ambiguous name, and with any class before each name."""
    labels = table.term.astype(object).copy()
    for name in ambiguous:
        terms = [term for column, term in _terms_of_columns(fit) if column == name]
        # A model of several classes lists its columns once for each, so the terms come round again.
        for row, term in zip(np.flatnonzero(labels == name), itertools.cycle(terms), strict=False):
            labels.iloc[row] = f"{name} [{term}]"
    for key in ("y_level", "class", "discriminant", "component"):
        if key in table and (key == "class" or table[key].nunique() > 1):
            labels = table[key].astype(str) + ": " + labels
    return labels


def _estimate_text(row: pd.Series, decimals: int | None, inference: Inference) -> str:
    """Write an estimate with its interval if that is asked for, and else with its standard error."""

    def text(value: float) -> str:
        return _number_text(value, decimals, report_digits())

    if inference.conf_int:
        interval = "" if np.isnan(row.conf_low) else f" [{text(row.conf_low)}, {text(row.conf_high)}]"
        return text(row.estimate) + interval
    # By the delta method, the error of exp(b) is exp(b) times that of b.
    error = row.std_error * row.estimate if inference.exponentiate else row.std_error
    return text(row.estimate) if np.isnan(error) else f"{text(row.estimate)} ({text(error)})"


def _figure_cells(fit: object, decimals: int | None) -> dict[str, str | None]:
    """Return the text for each row of the footer, or None where the fit has no such figure."""
    figures = glance(fit).iloc[0].dropna() if applies(glancer, fit) else {}
    cells: dict[str, str | None] = dict.fromkeys(_FOOTER.values())
    for name, label in _FOOTER.items():
        if name in figures:
            cells[label] = _number_text(figures[name], 0 if name == "nobs" else decimals, report_digits() + 1)
    return cells


def _number_text(value: float, decimals: int | None, significant: int) -> str:
    if decimals is None or not np.isfinite(value):
        return format_number(value, significant)
    rounded = r_round(value, decimals) + 0.0  # Adding zero turns −0 into 0.
    return f"{rounded:.{max(decimals, 0)}f}"
