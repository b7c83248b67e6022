"""A response of classes, and the way back from class scores to predictions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, quoted, warn
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.additive_counts import Flagged, Levels
from statclf.inputs.class_labels import refuse_continuous
from statclf.inputs.factors import as_factor, labels_of, recoded
from statclf.inputs.labels import class_axis
from statclf.random import uniforms
from statclf.rlang.state import within_fold
from statclf.rlang.values import Matrix, plain

_TIE_TOLERANCE = 1e-5  # relative to the largest value of a row, as in R's max.col


@dataclass(frozen=True, eq=False)
class Classes:
    """The classes that a model tells apart. Its groups are the levels that had rows, and a code is a group's place."""

    name: str
    levels: pd.Index  # every level, in its own type
    present: np.ndarray  # each group's position among the levels
    counts: np.ndarray  # each group's cases
    ordered: bool = False

    @classmethod
    def of_levels(cls, levels: Levels) -> "Classes":
        present = np.flatnonzero(levels.counts)
        return cls(levels.name, levels.dtype.categories, present, levels.counts[present], bool(levels.dtype.ordered))

    @classmethod
    def of_response(cls, frame: Frame, *, takes_counts: bool = False) -> "Classes":
        """From text, a factor, booleans or numbers; with `takes_counts`, also from a column of counts a class."""
        contents = frame.response_contents
        if contents and len(contents.names) > 1:
            if not takes_counts:
                raise StatclfError(
                    f"The response {frame.response_label} has several columns. Give one class for each row."
                )
            return cls._of_counts(frame, contents.names)
        levels = response_levels(frame)
        if contents and contents.kind == "numeric" and not within_fold.get():
            refuse_continuous(levels.name, levels.dtype.categories, levels.counts)
        return cls.of_levels(levels)

    @classmethod
    def _of_counts(cls, frame: Frame, names: tuple[str, ...]) -> "Classes":
        def faults_and_totals(rows: ModelFrame) -> tuple[Flagged | None, np.ndarray]:
            assert isinstance(rows.response, Matrix)
            return Flagged.of(rows.response.values < 0, rows), weights_of(rows) @ rows.response.values

        negative, totals = frame.gather(faults_and_totals)
        if negative:
            raise StatclfError(f"{frame.response_label} has a negative count in row {negative.row}.")
        levels = pd.Index([label or str(number) for number, label in enumerate(names, 1)])
        if levels.has_duplicates:
            raise StatclfError(f"{frame.response_label} must hold counts in columns with different names.")
        return cls(frame.response_label, levels, np.flatnonzero(totals), totals[totals > 0])

    @cached_property
    def lev(self) -> list[str]:
        """All levels as text, for printouts and messages."""
        return labels_of(self.levels)

    @cached_property
    def groups(self) -> list[str]:
        return [self.lev[position] for position in self.present]

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(self.levels, self.ordered)

    def codes_in(self, rows: ModelFrame) -> np.ndarray:
        """The group of each row of the fit, or of a partition of them. A row of weight zero may have none, −1."""
        factor = as_factor(plain(rows.response), self.name)
        if len(self.present) == len(self.levels) and factor.categories.equals(self.levels):
            return factor.codes
        return recoded(factor, self.groups)[0]

    def shares_in(self, rows: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's share of each group, and the number of cases that it stands for."""
        if not has_counts(rows):
            return (self.codes_in(rows)[:, None] == np.arange(len(self.present))).astype(float), weights_of(rows)
        assert isinstance(rows.response, Matrix)
        counts = rows.response.values[:, self.present]
        totals = counts.sum(axis=1)
        return counts / np.where(totals > 0, totals, 1)[:, None], weights_of(rows) * totals

    def check_groups(self) -> None:
        """Refuse a single group, and warn of levels that have no rows."""
        if len(self.groups) < 2:
            raise StatclfError(
                f"The response {self.name} has only one class in the rows of the fit ({quoted(self.groups)}). "
                "A classifier needs two or more."
            )
        empty = np.delete(self.lev, self.present)
        if len(empty):
            subject = f"Group {quoted(empty)} of {self.name} is" if len(empty) == 1 else f"Groups {quoted(empty)} are"
            warn(f"{subject} empty, and will never be predicted.")

    def series(self, codes: np.ndarray, index: pd.Index) -> pd.Series:
        """Groups' codes as predicted classes, with every level. Code −1 is missing."""
        return classes_like(np.append(self.present, -1)[codes], self.dtype, index)

    def labelled(self, codes: np.ndarray, rows: ModelFrame) -> pd.Series:
        """The same for the used rows of a frame."""
        return self.series(*rows.padded(codes, -1))

    def for_every_level(self, probabilities: np.ndarray, rows: ModelFrame) -> pd.DataFrame:
        """The groups' probabilities as a frame, with a column of zeros for each level that has no rows."""
        if len(self.present) < len(self.levels):
            every = np.zeros((len(probabilities), len(self.levels))) * probabilities[:, :1]
            every[:, self.present] = probabilities
            probabilities = every
        values, labels = rows.padded(probabilities)
        return pd.DataFrame(values, labels, self.level_axis, copy=False)

    @property
    def level_axis(self) -> pd.Index:
        """The labels of a result with a column or a row for each level. Each result may rename its own."""
        return self._level_axis.view()

    @property
    def group_axis(self) -> pd.Index:
        """The same for each group."""
        return self._level_axis[self.present]

    @cached_property
    def _level_axis(self) -> pd.Index:
        return class_axis(self.levels)


def most_probable(scores: np.ndarray) -> np.ndarray:
    """The first group with the largest score in each row, or −1 for a row of NaN."""
    return np.where(np.isnan(scores[:, 0]), -1, scores.argmax(axis=1))


def drawn_most_probable(probabilities: np.ndarray) -> np.ndarray:
    """`most_probable` by the rule of R's `max.col`, and with its draws from the stream.

    A row is scanned from the left. A value within the tolerance of the leader's ties with it, even if both are later
    overtaken. The m-th of the tied values draws a uniform u, and takes the lead if m·u < 1.
    """
    tolerance = _TIE_TOLERANCE * probabilities.max(axis=1, initial=0)
    is_ahead = np.zeros(probabilities.shape, dtype=bool)
    is_tied = np.zeros(probabilities.shape, dtype=bool)
    leading = probabilities[:, 0]
    for group, values in enumerate(probabilities.T[1:], 1):
        is_ahead[:, group] = values > leading + tolerance
        is_tied[:, group] = ~is_ahead[:, group] & (values >= leading - tolerance)
        leading = np.where(is_ahead[:, group], values, leading)
    draws = np.full(probabilities.shape, np.inf)
    draws[is_tied] = uniforms(int(is_tied.sum()))
    winners = np.where(np.isnan(tolerance), -1, 0)
    ties = np.ones(len(winners))
    for group in range(1, probabilities.shape[1]):
        ties = np.where(is_ahead[:, group], 1, ties + is_tied[:, group])
        winners[is_ahead[:, group] | (ties * draws[:, group] < 1)] = group
    return winners


def has_counts(rows: ModelFrame) -> bool:
    """Whether the response has several columns."""
    return isinstance(rows.response, Matrix) and len(rows.response.names) > 1


def weights_of(rows: ModelFrame) -> np.ndarray:
    return np.ones(len(rows)) if rows.weights is None else rows.weights


def response_levels(frame: Frame) -> Levels:
    """The levels of the response, with the weight of each."""
    name = frame.response_label
    contents = frame.response_contents
    known = frame.response_numbers or contents
    if known and known.levels and frame.outline.weights is None:
        return known.levels
    is_given = contents is not None and contents.kind == "factor"
    return frame.gather(lambda rows: Levels.of(as_factor(plain(rows.response), name), name, is_given, rows.weights))


def classes_like(codes: np.ndarray, dtype: pd.CategoricalDtype, index: pd.Index) -> pd.Series:
    """Predictions of the response's own type: pandas won't compare an ordered factor with an unordered one."""
    return pd.Series(pd.Categorical.from_codes(codes, dtype=dtype), index, copy=False)


def refuse_offset(frame: Frame, model: str) -> None:
    if frame.outline.offset is not None:
        raise StatclfError(f"{model} has no use for an offset. Leave {listing(frame.design.terms.offsets)} out.")


def refuse_no_predictors(frame: Frame) -> None:
    if not frame.design.predictor_names:
        raise StatclfError(f"The formula {frame.design.terms.formula} has no predictors. Write one after the ~.")
