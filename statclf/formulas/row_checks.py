"""What the variables of a fit hold in its rows, and their faults. These findings add over partitions."""

from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from statclf.errors import StatclfError, listing, warn
from statclf.formulas.used_rows import Request, UsedRows
from statclf.formulas.variable_contents import VariableContents
from statclf.inputs.additive_counts import Flagged
from statclf.inputs.doubtful_levels import refuse_doubtful_text
from statclf.rlang.deparser import deparse
from statclf.rlang.state import within_fold
from statclf.rlang.tree import Expression, Name
from statclf.rlang.values import Matrix, Value


class RowFindings(NamedTuple):
    chosen: int
    used: int
    gaps: dict[str, Flagged | None]
    undefined: dict[str, Flagged | None]
    predictors: dict[str, VariableContents]
    response: VariableContents | None
    infinite: dict[str, Flagged | None]
    weights: "WeightCheck | None"
    gaps_of_removed: dict[str, Flagged | None]  # the used rows that lack a variable which the formula removes
    lacking_removed: int  # how many lack any

    @classmethod
    def of(cls, rows: UsedRows) -> "RowFindings":
        def contents(label: str, variable: Expression, value: Value) -> VariableContents:
            name = f"Column '{variable.name}'" if isinstance(variable, Name) else label
            return VariableContents.of(label, name, value, rows.kinds[label])

        terms = rows.request.terms
        chosen = SimpleNamespace(labels=rows.chosen)
        response = {deparse(terms.response): rows.response} if terms.response else {}
        return cls(
            len(rows.chosen),
            len(rows.chosen if rows.used is None else rows.used),
            {label: Flagged.of(gap, chosen) for label, gap in rows.gaps.items()},
            {label: Flagged.of(lost, chosen) for label, lost in rows.undefined().items()},
            {label: contents(label, terms.variables[label], value) for label, value in rows.predictors.items()},
            contents(deparse(terms.response), terms.response, rows.response) if terms.response else None,
            infinite_rows(rows.predictors | response | rows.others, rows, rows.finite),
            None if rows.weights is None else WeightCheck.of(rows.weights, rows),
            {label: Flagged.of(gap, rows) for label, gap in rows.gaps_of_removed.items()},
            int(np.count_nonzero(np.logical_or.reduce(list(rows.gaps_of_removed.values())))),
        )

    @property
    def with_gaps(self) -> dict[str, Flagged]:
        return {label: gap for label, gap in self.gaps.items() if gap}

    def check(self, request: Request) -> None:
        """Refuse rows that no model could use, and warn of doubtful ones."""
        if not self.chosen:
            raise StatclfError("No rows are left: subset selects none.")
        if request.action == "fail" and self.with_gaps:
            label, gap = next(iter(self.with_gaps.items()))
            raise StatclfError(f"{label} is missing in row {gap.row}, and na_action is na.fail.")
        if not self.used:
            culprits = [label for label, gap in self.with_gaps.items() if gap.count == self.chosen] or self.with_gaps
            raise StatclfError(f"No rows are left: every row has a missing value, in {listing(culprits)}.")
        for label, lost in self.undefined.items():
            if lost:
                warn(f"{label} is undefined (NaN) in row {lost.rows}. Those rows are dropped as missing.")
        if self.lacking_removed and not within_fold.get():
            self._warn_of_removed()
        if not request.like_r:
            _check_text(request.terms.response, self.response, is_predictor=False)
            for label, contents in self.predictors.items():
                _check_text(request.terms.variables[label], contents, is_predictor=True)
        refuse_infinite(self.infinite)
        if self.weights is not None:
            self.weights.check()

    def _warn_of_removed(self) -> None:
        labels = [label for label, gap in self.gaps_of_removed.items() if gap]
        subset = " & ".join(f"!is.na({label})" for label in labels)
        warn(
            f"This fit uses {self.used:,} rows, and R's would use {self.used - self.lacking_removed:,}: R also drops "
            f"the rows that lack {listing(labels)}, which the formula removes. For R's rows, put {subset!r} in subset."
        )


def _check_text(variable: Expression | None, contents: VariableContents | None, *, is_predictor: bool) -> None:
    """Only a plain column of text is doubted. A categorical, or a call such as factor(x), was made on purpose."""
    if within_fold.get():
        return
    if isinstance(variable, Name) and contents and contents.levels and contents.kind == "character":
        subject = f"Column '{variable.name}'" if is_predictor else f"The response {variable.name}"
        spelt = deparse(variable)
        without_it = f"Leave it out: in a formula with a dot, write . - {spelt}." if is_predictor else ""
        refuse_doubtful_text(subject, spelt, contents.levels.dtype.categories, contents.levels.counts, without_it)


class WeightCheck(NamedTuple):
    negative: Flagged | None
    positive: int

    @classmethod
    def of(cls, weights: np.ndarray, rows: Any) -> "WeightCheck":
        return cls(Flagged.of(weights < 0, rows, weights), int(np.count_nonzero(weights)))

    def check(self) -> None:
        if self.negative:
            row = self.negative.row
            weight = self.negative.value
            raise StatclfError(f"weights must not be negative, but row {row} has the weight {weight:g}.")
        if not self.positive:
            raise StatclfError("No rows are left: all the weights are zero.")


def infinite_rows(values: dict[str, Value], rows: Any, finite: set[str]) -> dict[str, Flagged | None]:
    """`finite` names those that need no search."""
    arrays = {label: value.values if isinstance(value, Matrix) else value for label, value in values.items()}
    return {
        label: Flagged.of(np.isinf(array), rows, array)
        if isinstance(array, np.ndarray) and label not in finite
        else None
        for label, array in arrays.items()
    }


def refuse_infinite(infinite: dict[str, Flagged | None]) -> None:
    for label, found in infinite.items():
        if found:
            raise StatclfError(
                f"{label} is infinite ({found.value:g}) in row {found.row}. "
                "Change the value or the transform, or leave the row out."
            )
