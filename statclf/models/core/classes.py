"""The classes of a classifier's response, and the way from class scores back to labelled predictions.

Three words have fixed meanings here:

- The *levels* are all the categories of the response, including any that no training row has.
- The *groups* are the levels that have training rows. A model estimates something only for these.
- A *code* is the position of a group among the groups, or −1 for a missing one. Models work with codes.

A response is usually one class for each row. Some models also take a matrix of *counts*, with a column for each class.

A `Frame` is all the rows of a fit, which may be the partitions of a Dask frame. A `ModelFrame` is rows in memory, and
`frame.gather(f)` adds up `f` of each partition.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, quoted, warn
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.additive_counts import FaultyRows, Levels
from statclf.inputs.class_labels import refuse_continuous
from statclf.inputs.factors import as_factor, labels_of, recoded
from statclf.inputs.labels import class_axis
from statclf.random import uniforms
from statclf.rlang.state import within_fold
from statclf.rlang.values import Matrix, plain

_TIE_TOLERANCE = 1e-5  # relative to the largest value of a row, as in R's max.col


@dataclass(frozen=True, eq=False)
class Classes:
    """The levels of a response, and which of them are the groups that the model tells apart."""

    name: str  # the response, as the formula writes it
    levels: pd.Index  # every level, in its own type
    present: np.ndarray  # each group's position among the levels
    counts: np.ndarray  # each group's number of cases, or its total weight
    ordered: bool = False
    # If the model has a cutoff of its own, the second of two groups is predicted where its probability is above that.
    cutoff: float | None = None

    @classmethod
    def of_levels(cls, levels: Levels) -> "Classes":
        """The classes of a factor whose levels have been counted."""
        present = np.flatnonzero(levels.counts)
        return cls(levels.name, levels.dtype.categories, present, levels.counts[present], bool(levels.dtype.ordered))

    @classmethod
    def of_response(cls, frame: Frame, *, takes_counts: bool = False) -> "Classes":
        """The classes of a response of text, booleans, numbers or a factor; or with `takes_counts`, of counts."""
        contents = frame.response_contents
        if contents and len(contents.names) > 1:
            if not takes_counts:
                raise StatclfError(
                    f"The response {frame.response_label} has several columns. Give one class for each row."
                )
            return cls._of_counts(frame, contents.names)
        levels = response_levels(frame)
        # Numbers that look like measurements are refused, except in a fold of cross-validation. The whole data has
        # then passed the check, which fewer rows might fail by chance.
        if contents and contents.kind == "numeric" and not within_fold.get():
            refuse_continuous(levels.name, levels.dtype.categories, levels.counts)
        return cls.of_levels(levels)

    @classmethod
    def _of_counts(cls, frame: Frame, names: tuple[str, ...]) -> "Classes":
        """The classes of a matrix of counts with these column names. A column with no name goes by its number."""

        def faults_and_totals(rows: ModelFrame) -> tuple[FaultyRows | None, np.ndarray]:
            assert isinstance(rows.response, Matrix)
            return FaultyRows.of(rows.response.values < 0, rows), weights_of(rows) @ rows.response.values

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
        """The groups as text."""
        return [self.lev[position] for position in self.present]

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        """The type of predicted classes. It has every level, so that they can be compared with the response."""
        return pd.CategoricalDtype(self.levels, self.ordered)

    def codes_in(self, rows: ModelFrame) -> np.ndarray:
        """The code of each training row's group. A row of weight zero may be in no group, and then has −1."""
        factor = as_factor(plain(rows.response), self.name)
        if len(self.present) == len(self.levels) and factor.categories.equals(self.levels):
            return factor.codes
        codes, _ = recoded(factor, self.groups)
        return codes

    def shares_in(self, rows: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
        """A matrix of each row's share of each group, and the number of cases that each row stands for."""
        if not has_counts(rows):
            is_in_group = self.codes_in(rows)[:, None] == np.arange(len(self.present))
            return is_in_group.astype(float), weights_of(rows)
        assert isinstance(rows.response, Matrix)
        counts = rows.response.values[:, self.present]
        totals = counts.sum(axis=1)
        shares = counts / np.where(totals > 0, totals, 1)[:, None]
        return shares, weights_of(rows) * totals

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

    def chosen(self, probabilities: np.ndarray, *, draws_ties: bool = False) -> np.ndarray:
        """The code of each row's group: by the cutoff if there is one, and else the most probable."""
        if self.cutoff is not None:
            return above_cutoff(probabilities, self.cutoff)
        return drawn_most_probable(probabilities) if draws_ties else most_probable(probabilities)

    def series(self, codes: np.ndarray, index: pd.Index) -> pd.Series:
        """The predicted classes that these codes stand for, as a categorical Series with every level."""
        level_of_code = np.append(self.present, -1)  # Code −1 picks the last entry, and so stays missing.
        return classes_like(level_of_code[codes], self.dtype, index)

    def labelled(self, codes: np.ndarray, rows: ModelFrame) -> pd.Series:
        """As `series`, for the codes of a model frame's complete rows. Its incomplete rows get missing values."""
        return self.series(*rows.padded(codes, -1))

    def for_every_level(self, probabilities: np.ndarray, rows: ModelFrame) -> pd.DataFrame:
        """The groups' probabilities as a frame, with a column of zeros for each level that has no rows."""
        if len(self.present) < len(self.levels):
            # Multiplying makes the zeros NaN in a row that has no prediction.
            every = np.zeros((len(probabilities), len(self.levels))) * probabilities[:, :1]
            every[:, self.present] = probabilities
            probabilities = every
        values, labels = rows.padded(probabilities)
        return pd.DataFrame(values, labels, self.level_axis, copy=False)

    @property
    def level_axis(self) -> pd.Index:
        """The index for a result with a column or row for each level. It is a view, so renaming it harms no other."""
        return self._level_axis.view()

    @property
    def group_axis(self) -> pd.Index:
        """The index for a result with a column or row for each group."""
        return self._level_axis[self.present]

    @cached_property
    def _level_axis(self) -> pd.Index:
        return class_axis(self.levels)


def most_probable(scores: np.ndarray) -> np.ndarray:
    """The code of the group with the largest score in each row. A tie goes to the first, and a row of NaN gets −1."""
    return np.where(np.isnan(scores[:, 0]), -1, scores.argmax(axis=1))


def above_cutoff(probabilities: np.ndarray, cutoff: float) -> np.ndarray:
    """Each row's class code: 1 if the second class's probability exceeds `cutoff`, else 0, and −1 if it is missing."""
    return np.where(np.isnan(probabilities[:, 1]), -1, probabilities[:, 1] > cutoff)


def drawn_most_probable(probabilities: np.ndarray) -> np.ndarray:
    """`most_probable` by the rule of R's `max.col`, and with the same draws from the random stream.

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

    # R draws row by row, which is the order in which a mask is filled. An infinite draw never takes the lead.
    draws = np.full(probabilities.shape, np.inf)
    draws[is_tied] = uniforms(int(is_tied.sum()))
    winners = np.where(np.isnan(tolerance), -1, 0)
    ties = np.ones(len(winners))  # m: how many values have tied for the present lead
    for group in range(1, probabilities.shape[1]):
        ties = np.where(is_ahead[:, group], 1, ties + is_tied[:, group])
        winners[is_ahead[:, group] | (ties * draws[:, group] < 1)] = group
    return winners


def has_counts(rows: ModelFrame) -> bool:
    """Whether the response is a matrix of counts, with a column for each class."""
    return isinstance(rows.response, Matrix) and len(rows.response.names) > 1


def weights_of(rows: ModelFrame) -> np.ndarray:
    """The weights of the rows, which are 1 if none were given."""
    return np.ones(len(rows)) if rows.weights is None else rows.weights


def response_levels(frame: Frame) -> Levels:
    """The levels of the response, with the total weight of each."""
    name = frame.response_label
    contents = frame.response_contents
    # Building the frame has counted the rows of each level, which saves a pass unless the rows have weights.
    counted = frame.response_numbers or contents
    has_weights = frame.template.weights is not None
    if counted and counted.levels and not has_weights:
        return counted.levels
    # A factor brings its own order of levels, and other values are sorted.
    is_given = contents is not None and contents.kind == "factor"

    def levels_in(rows: ModelFrame) -> Levels:
        return Levels.of(as_factor(plain(rows.response), name), name, is_given, rows.weights)

    return frame.gather(levels_in)


def classes_like(codes: np.ndarray, dtype: pd.CategoricalDtype, index: pd.Index) -> pd.Series:
    """Predictions of the response's own type: pandas won't compare an ordered factor with an unordered one."""
    return pd.Series(pd.Categorical.from_codes(codes, dtype=dtype), index, copy=False)


def refuse_offset(frame: Frame, model: str) -> None:
    """Refuse a formula with an offset, for a model that would otherwise ignore it."""
    if frame.template.offset is not None:
        raise StatclfError(f"{model} has no use for an offset. Leave {listing(frame.design.terms.offsets)} out.")


def refuse_no_predictors(frame: Frame) -> None:
    if not frame.design.predictor_names:
        raise StatclfError(f"The formula {frame.design.terms.formula} has no predictors. Write one after the ~.")
