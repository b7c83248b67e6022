"""Summarise the rows of a fit, and refuse or warn of what the summary shows.

Finding faults is kept apart from reporting them because a Dask frame has many partitions. Their summaries are added,
field by field (see `numerics/blocks/totals.py`), and the total is checked just as that of a frame in memory is.

The *chosen* rows are those in the subset, and the *used* rows are the chosen ones that have no missing value. A
`FaultyRows` says how many rows have some fault and which are the first, and is None where no row has.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from statclf.errors import StatclfError, listing, warn
from statclf.formulas.request import Request
from statclf.formulas.used_rows import UsedRows
from statclf.formulas.variable_contents import COMPLETE_NUMBERS, VariableContents
from statclf.inputs.additive_counts import FaultyRows, HasLabels, Labelled
from statclf.inputs.doubtful_levels import refuse_doubtful_text
from statclf.rlang.deparser import deparse
from statclf.rlang.state import within_fold
from statclf.rlang.tree import Expression, Name
from statclf.rlang.values import Matrix, Value


class WeightCheck(NamedTuple):
    """What decides whether the weights of a fit can be used."""

    negative: FaultyRows | None
    nonzero_count: int

    @classmethod
    def of(cls, weights: np.ndarray, rows: HasLabels) -> "WeightCheck":
        return cls(FaultyRows.of(weights < 0, rows, weights), int(np.count_nonzero(weights)))

    def check(self) -> None:
        if self.negative:
            row = self.negative.row
            weight = self.negative.value
            raise StatclfError(f"weights must not be negative, but row {row} has the weight {weight:g}.")
        if not self.nonzero_count:
            raise StatclfError("No rows are left: all the weights are zero.")


class RowSummary(NamedTuple):
    """What the rows of a fit hold, and their faults.

    Each dict goes by the labels of variables. It lists sound variables too, so that a sum over partitions keeps the
    order of the formula, and a message names the same variable as it would in memory.
    """

    chosen_count: int
    used_count: int
    predictors: dict[str, VariableContents]
    response: VariableContents | None
    gaps: dict[str, FaultyRows | None]  # the chosen rows in which a variable is missing
    undefined: dict[str, FaultyRows | None]  # those of them in which the data is whole, but a transform gives NaN
    infinite: dict[str, FaultyRows | None]  # the used rows in which a variable is infinite
    weights: WeightCheck | None
    gaps_of_removed: dict[str, FaultyRows | None]  # the used rows that lack a variable such as z in `y ~ . - z`
    lacking_removed_count: int  # how many used rows lack any such variable
    missing_counts: dict[str, int]  # how many dropped rows each column of the data accounts for

    @classmethod
    def of(cls, rows: UsedRows) -> "RowSummary":
        terms = rows.request.terms
        predictors = dict.fromkeys(rows.predictors, COMPLETE_NUMBERS)
        for label in rows.kinds.keys() & predictors.keys():
            predictors[label] = _contents(label, terms.variables[label], rows.predictors[label], rows)
        response = None
        if terms.response is not None:
            response = _contents(deparse(terms.response), terms.response, rows.response, rows)
        chosen = Labelled(rows.chosen)
        infinite: dict[str, FaultyRows | None] = dict.fromkeys(rows.predictors) | dict.fromkeys(rows.gaps)
        lacks_removed = np.logical_or.reduce(list(rows.gaps_of_removed.values())) if rows.gaps_of_removed else []
        return cls(
            chosen_count=len(rows.chosen),
            used_count=len(rows.chosen if rows.used is None else rows.used),
            predictors=predictors,
            response=response,
            gaps=_faulty_rows_by_label(rows.gaps, chosen),
            undefined=_faulty_rows_by_label(rows.undefined, chosen),
            infinite=infinite | infinite_rows(rows.may_be_infinite, rows),
            weights=None if rows.weights is None else WeightCheck.of(rows.weights, rows),
            gaps_of_removed=_faulty_rows_by_label(rows.gaps_of_removed, rows),
            lacking_removed_count=int(np.count_nonzero(lacks_removed)),
            missing_counts=rows.missing_counts(),
        )

    @property
    def with_missing_values(self) -> dict[str, FaultyRows]:
        """The variables that are missing in some chosen row."""
        return {label: gap for label, gap in self.gaps.items() if gap}

    def check(self, request: Request) -> None:
        """Refuse rows that no model could use, and warn of doubtful ones."""
        self._check_missing_values(request.na_action)
        # A refit in cross-validation skips these two checks. The whole data has passed them, and the rows of one fold
        # could fail them by chance.
        if not within_fold.get():
            if self.lacking_removed_count:
                self._warn_of_removed()
            if not request.like_r:
                self._check_text(request)
        refuse_infinite(self.infinite)
        if self.weights is not None:
            self.weights.check()

    def _check_missing_values(self, na_action: str) -> None:
        if not self.chosen_count:
            raise StatclfError("No rows are left: subset selects none.")
        if na_action == "fail" and self.with_missing_values:
            label, gap = next(iter(self.with_missing_values.items()))
            raise StatclfError(
                f"{label} is missing in row {gap.row}, and na_action is na.fail. "
                'To leave such rows out, give na_action="na.omit".'
            )
        if not self.used_count:
            always_missing = [
                label for label, gap in self.with_missing_values.items() if gap.count == self.chosen_count
            ]
            culprits = listing(always_missing or self.with_missing_values)
            raise StatclfError(f"No rows are left: every row has a missing value, in {culprits}.")
        for label, lost in self.undefined.items():
            if lost:
                warn(f"{label} is undefined (NaN) in row {lost.rows}. Those rows are dropped as missing.")

    def _warn_of_removed(self) -> None:
        labels = [label for label, gap in self.gaps_of_removed.items() if gap]
        subset = " & ".join(f"!is.na({label})" for label in labels)
        count_in_r = self.used_count - self.lacking_removed_count
        warn(
            f"This fit uses {self.used_count:,} rows, and R's would use {count_in_r:,}: R also drops "
            f"the rows that lack {listing(labels)}, which the formula removes. For R's rows, put {subset!r} in subset."
        )

    def _check_text(self, request: Request) -> None:
        if self.response is not None and self.response.kind == "character":
            _refuse_doubtful_column(request.terms.response, self.response, is_predictor=False)
        for label, contents in self.predictors.items():
            if contents.kind == "character":
                _refuse_doubtful_column(request.terms.variables[label], contents, is_predictor=True)


def _contents(label: str, variable: Expression, value: Value, rows: UsedRows) -> VariableContents:
    name = f"Column '{variable.name}'" if isinstance(variable, Name) else label
    return VariableContents.of(label, name, value, rows.kinds[label])


def _faulty_rows_by_label(masks: Mapping[str, np.ndarray | None], rows: HasLabels) -> dict[str, FaultyRows | None]:
    return {label: None if mask is None else FaultyRows.of(mask, rows) for label, mask in masks.items()}


def _refuse_doubtful_column(variable: Expression | None, contents: VariableContents, *, is_predictor: bool) -> None:
    """Refuse text that was hardly meant as a factor, such as numbers with one typing slip, or a name for each row.

    Only a plain column is doubted, since a call such as `paste(a, b)` was written on purpose.
    """
    if not isinstance(variable, Name) or contents.levels is None:
        return
    spelt = deparse(variable)
    if is_predictor:
        subject = f"Column '{variable.name}'"
        advice = f"Leave it out: in a formula with a dot, write . - {spelt}."
    else:
        subject = f"The response {variable.name}"
        advice = ""
    refuse_doubtful_text(subject, spelt, contents.levels.dtype.categories, contents.levels.counts, advice)


def infinite_rows(values: Mapping[str, Value], rows: HasLabels) -> dict[str, FaultyRows | None]:
    """For each numeric vector or matrix among the values, the rows in which it is infinite."""
    found = {}
    for label, value in values.items():
        array = value.values if isinstance(value, Matrix) else value
        if isinstance(array, np.ndarray):
            found[label] = FaultyRows.of(np.isinf(array), rows, array)
    return found


def refuse_infinite(infinite: Mapping[str, FaultyRows | None]) -> None:
    """Refuse the first infinite value that `infinite_rows` has found."""
    for label, found in infinite.items():
        if found:
            raise StatclfError(
                f"{label} is infinite ({found.value:g}) in row {found.row}. "
                "Change the value or the transform, or leave the row out."
            )
