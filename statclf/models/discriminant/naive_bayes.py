"""Naive Bayes: predictors that are independent within each class, normal if numeric and else categorical."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.errors import StatclfError, listing, one_of, quoted, warn
from statclf.formulas.frame import Frame, ModelFrame, in_memory, new_frame
from statclf.inputs.class_labels import as_classes
from statclf.inputs.matrices import are_names, as_matrix, matching_columns
from statclf.inputs.vectors import as_number, check_lengths
from statclf.models.core.any_frame import any_frame, over_new_rows
from statclf.models.core.call import keeps_call
from statclf.models.core.classes import Classes, refuse_offset
from statclf.models.core.fit import Fit
from statclf.models.core.predictors import as_rows, is_formula_form
from statclf.models.discriminant.discriminant import checked
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.moments import Moments, group_moments, is_constant, log_of, posterior
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.printing.arrays import table_text
from statclf.printing.matrices import matrix_text
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import Name

_THRESHOLD = 0.001  # R's stand-in for the share of a level that a class never had


@dataclass(frozen=True)
class Normal:
    """A numeric predictor. Each array has a value for each group."""

    means: np.ndarray
    sds: np.ndarray
    overall_mean: float
    overall_sd: float

    @classmethod
    def of(cls, moments: Moments) -> "Normal":
        counts, means, scatter = moments.counts, moments.means[:, 0], moments.scatter[:, 0, 0]
        mean = counts @ means / max(counts.sum(), 1)
        sd = np.sqrt((scatter.sum() + counts @ (means - mean) ** 2) / max(counts.sum() - 1, 1))
        sds = np.sqrt(scatter / np.where(counts > 1, counts - 1, np.nan))
        sds[is_constant(sds, means)] = 0
        return cls(np.where(counts > 0, means, np.nan), sds, mean, 0.0 if is_constant(sd, mean) else sd)

    def table(self, classes: Classes) -> pd.DataFrame:
        return pd.DataFrame({"mean": self.means, "sd": self.sds}, classes.groups)

    def log_densities(self, values: np.ndarray, threshold: float, eps: float) -> np.ndarray:
        if not self.overall_sd:
            return np.zeros((len(self.sds), len(values)))
        # What stands in for a zero or unknown spread is in the variable's own units.
        sds = np.where(self.sds == 0, threshold * self.overall_sd, np.nan_to_num(self.sds, nan=self.overall_sd))
        sds = np.where((self.sds > 0) & (self.sds <= eps), threshold, sds)[:, None]
        means = np.nan_to_num(self.means, nan=self.overall_mean)[:, None]
        logs = -(((values - means) / sds) ** 2) / 2 - np.log(sds * np.sqrt(2 * np.pi))
        if eps:
            logs[logs <= np.log(eps)] = np.log(threshold)
        logs[:, np.isnan(values)] = 0
        return logs


@dataclass(frozen=True)
class Categorical:
    """A factor, text or logical predictor."""

    shares: np.ndarray  # groups × levels
    totals: np.ndarray  # the number of rows behind each group's shares, as a column
    overall: np.ndarray
    levels: tuple[str, ...]

    @classmethod
    def of(cls, counts: np.ndarray, levels: tuple[str, ...], laplace: float) -> "Categorical":
        totals = counts.sum(axis=1, keepdims=True) + laplace * len(levels)
        shares = (counts + laplace) / np.where(totals > 0, totals, np.nan)
        return cls(shares, totals, counts.sum(axis=0) / max(counts.sum(), 1), levels)

    def table(self, classes: Classes) -> pd.DataFrame:
        return pd.DataFrame(self.shares, classes.groups, list(self.levels))

    def log_densities(self, codes: np.ndarray, threshold: float, eps: float) -> np.ndarray:
        shares = np.where(np.isnan(self.shares), self.overall, self.shares)
        logs = np.log(np.where(shares <= eps, self._stand_ins(threshold, eps), shares))
        return np.column_stack([logs, np.zeros(len(logs))])[:, codes]

    def _stand_ins(self, threshold: float, eps: float) -> np.ndarray | float:
        """What a group's share of a level that it never had counts as. It must not outweigh a level that was seen.

        So it stays below every observed share, and stands for fewer rows than any other group had at that level.
        """
        if threshold > _THRESHOLD:  # the user has asked for stronger smoothing
            return threshold
        seen = np.where(self.shares > eps, self.shares, np.inf)
        fewest_rows = (seen * np.maximum(self.totals, 1)).min(axis=0)
        limits = np.minimum(seen.min(), fewest_rows / np.maximum(self.totals, 1))
        return np.where(threshold < limits, threshold, limits / 2)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class NaiveBayes(Fit):
    """`apriori` counts the classes. `tables` has each predictor's mean and sd, or its levels' shares, by class."""

    tables: dict[str, pd.DataFrame]
    levels: list[str]
    isnumeric: pd.Series
    _densities: list[Normal | Categorical]
    _classes: Classes
    _rows: Frame
    _columns: pd.Index | None  # of x, in a fit without a formula

    @property
    def apriori(self) -> Table:
        counts = np.bincount(self._classes.present, self._classes.counts, len(self.levels))
        return Table(counts.astype(int), [self.levels], [self._heading])

    @property
    def _heading(self) -> str:
        return "Y" if self._columns is None else deparse(self.call.shown["y"])

    def predict(
        self, newdata: Any = None, type: str = "class", threshold: float = _THRESHOLD, eps: float = 0
    ) -> pd.Series | pd.DataFrame:
        """Classes, or with `type="raw"` posterior probabilities. A missing predictor is left out of its row's product.

        `threshold` stands in for a probability that is at most `eps`. Unless you raise it, it is lowered where it
        would outweigh a level that was seen.
        """
        wants_class = one_of(type, "type", ("class", "raw")) == "class"
        threshold, eps = as_number(threshold, "threshold", 0, 1), as_number(eps, "eps", 0)

        def predicted(rows: ModelFrame) -> pd.Series | pd.DataFrame:
            scores = np.repeat(log_of(self._classes.counts)[:, None], len(rows), axis=1)
            with np.errstate(all="ignore"):
                for density, (_, _, values) in zip(self._densities, _variables(rows), strict=True):
                    scores += density.log_densities(values, threshold, eps)
                frame = rows.labelled(posterior(scores.T), self._classes.groups)
            return self._classes.most_probable(frame) if wants_class else self._classes.for_every_level(frame)

        if newdata is not None:
            return over_new_rows(newdata, self._new_rows, predicted)
        self._check_data()
        return self._rows.per_row(predicted)

    def _new_rows(self, newdata: Any) -> ModelFrame:
        if self._columns is not None:
            newdata = matching_columns(as_rows(newdata, len(self._columns), "newdata"), self._columns, "newdata")
            newdata = _with_names(newdata.set_axis(self._columns, axis=1))
        return new_frame(self._rows.design, newdata, keeps_missing_predictors=True)

    def nobs(self) -> int:
        """The number of rows that the fit used."""
        return len(self._rows)

    def _predicted(self, newdata: Any) -> pd.Series:
        return self.predict(newdata)

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        return self.predict(newdata, type="raw")

    @property
    def _positions(self) -> np.ndarray:
        return in_memory(self._rows).places

    def __repr__(self) -> str:
        call = "naiveBayes(x = X, y = Y, laplace = laplace)" if self._columns is None else self.call.text()
        heading = self._heading
        tables = [
            matrix_text(table.set_axis([0, 1], axis=1), row_title=heading, column_title=name)
            if self.isnumeric[name]
            else table_text(table.to_numpy(), [self.levels, list(table.columns)], [heading, name])
            for name, table in self.tables.items()
        ]
        return (
            f"\nNaive Bayes Classifier for Discrete Predictors\n\nCall:\n{call.replace('(', '.default(', 1)}\n\n"
            f"A-priori probabilities:\n{self.apriori / self.nobs()!r}\n\nConditional probabilities:\n"
        ) + "\n".join(f"{table}\n" for table in tables)


@keeps_call()
def naiveBayes(
    x: Any = None,
    y: Any = None,
    laplace: float = 0,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    functions: Any = None,
) -> NaiveBayes:
    """The naive Bayes classifier, as `naiveBayes("Species ~ .", data=iris)` or `naiveBayes(x, y)`.

    `laplace` is added to every count of a factor's table. By default (`na_action="na.pass"`) a row with a missing
    predictor still counts towards the tables of the others.

    The fit has `apriori` and `tables`. `predict` gives classes, or probabilities with `type="raw"`.

    R: `e1071::naiveBayes`.

    >>> fit = naiveBayes("Direction ~ Lag1 + Lag2", data=data("Smarket"), subset="Year < 2005")
    >>> rprint(predict(fit, {"Lag1": [1.2, -1.5], "Lag2": [1.1, -0.8]}, type="raw"))
           Down        Up
    1 0.5194220 0.4805780
    2 0.4604075 0.5395925
    """
    laplace, passes = as_number(laplace, "laplace", 0), na_action in (None, "na.pass", "na_pass", "pass")
    options = {"subset": subset, "na_action": None if passes else na_action, "keeps_missing_predictors": passes}
    by_formula = is_formula_form("naiveBayes", "y", x, y, formula, data=data, functions=functions)
    columns = None
    if not by_formula:
        x = as_matrix(x, "x")
        columns, (formula, data) = x.columns, _with_classes(x, y)
    frame = any_frame(formula, data, functions=functions, keeps_unused_levels=True, **options)
    _check_terms(frame)
    classes = Classes.of_response(frame) if by_formula else replace(Classes.of_response(frame), name="y")
    classes.check_groups()
    densities = dict(_densities(frame, classes, laplace))
    _warn_of_stand_ins(densities, np.array(classes.groups))
    return NaiveBayes(
        tables={name: density.table(classes).reindex(classes.lev) for name, density in densities.items()},
        levels=classes.lev,
        isnumeric=pd.Series({name: isinstance(density, Normal) for name, density in densities.items()}),
        _densities=list(densities.values()),
        _classes=classes,
        _rows=frame,
        _columns=columns,
        _frame=frame if by_formula else None,
    )


def _with_names(x: pd.DataFrame) -> pd.DataFrame:
    return x.set_axis([str(name) if are_names(x.columns) else f"V{name + 1}" for name in x.columns], axis=1)


def _with_classes(x: pd.DataFrame, y: Any) -> tuple[str, pd.DataFrame]:
    """A formula and its data. Messages call the classes y, unless a predictor has that name."""
    classes, name = as_classes(y, "y"), "(class)" if "y" in x.columns else "y"
    check_lengths({"x": len(x), "y": len(classes)})
    return f"`{name}` ~ .", _with_names(x).assign(**{name: classes})


def _check_terms(frame: Frame) -> None:
    refuse_offset(frame, "naiveBayes")
    products = frame.design.terms.products
    if not products:
        raise StatclfError("naiveBayes was given no predictors.")
    interactions = [":".join(product) for product in products if len(product) > 1]
    if interactions:
        raise StatclfError(
            f"naiveBayes treats predictors as independent, so takes no interaction: {listing(interactions)}."
        )


def _variables(frame: ModelFrame) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each predictor's name, its variable's label, and its numbers or codes. A matrix is a predictor a column."""
    for label, coding in frame.design.codings.items():
        variable, values = frame.design.terms.variables[label], frame.variables[label]
        name = variable.name if isinstance(variable, Name) else label
        if coding.is_factor:
            yield name, label, values
        else:
            yield from ((name + suffix, label, column) for suffix, column in zip(coding.names, values.T, strict=True))


def _densities(frame: Frame, classes: Classes, laplace: float) -> Iterator[tuple[str, Normal | Categorical]]:
    codings, groups = frame.design.codings, len(classes.groups)

    def tally(label: str, values: np.ndarray, codes: np.ndarray) -> Moments | np.ndarray:
        if codings[label].is_factor:
            shape = (groups, len(codings[label].names))
            cells = np.ravel_multi_index((codes[values >= 0], values[values >= 0]), shape)
            return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
        known = ~np.isnan(values)
        blocks = RowBlocks(
            Columns.of_array(values[:, None]), codes, visited=None if known.all() else known.nonzero()[0]
        )
        return group_moments(blocks, groups, pooled=False)

    def tallies(rows: ModelFrame) -> tuple[Moments | np.ndarray, ...]:
        codes = classes.codes_in(rows)
        return tuple(tally(label, values, codes) for _, label, values in _variables(rows))

    for (name, label, _), found in zip(_variables(frame.outline), frame.gather(tallies), strict=True):
        if isinstance(found, Moments):
            yield name, Normal.of(checked(found, [name]))
        else:
            yield name, Categorical.of(found, codings[label].names, laplace)


def _warn_of_stand_ins(densities: dict[str, Normal | Categorical], groups: np.ndarray) -> None:
    """One warning for each kind of fault, however many predictors have it."""
    found: dict[tuple[str, str], list[tuple[str, np.ndarray]]] = {}
    for name, density in densities.items():
        unknown = np.isnan(density.sds if isinstance(density, Normal) else density.shares.sum(axis=1))
        if isinstance(density, Normal) and (flat := density.sds == 0).any():
            remedy = "A small share of its overall spread stands in" if density.overall_sd else "It is ignored"
            found.setdefault(("zero variance", remedy), []).append((name, groups[flat]))
        if unknown.any():
            found.setdefault(("too few values", "Those of all classes stand in"), []).append((name, groups[unknown]))
    for (fault, remedy), ((name, where), *others) in found.items():
        also = f" Likewise, in some class: {listing(other for other, _ in others)}." * bool(others)
        warn(f"{name} has {fault} in class {quoted(where)}. {remedy}.{also}", about=f"{fault}: {remedy}")
