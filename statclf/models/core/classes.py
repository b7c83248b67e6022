"""A response of classes, and the way back from class scores to predictions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, quoted, warn
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.additive_counts import Levels
from statclf.inputs.class_labels import refuse_continuous
from statclf.inputs.factors import as_factor, labels_of
from statclf.rlang.values import plain


@dataclass(frozen=True, eq=False)
class Classes:
    """The class of each row of a fit. The groups are the levels that have rows."""

    name: str
    levels: pd.Index  # every level, in its own type
    present: np.ndarray  # each group's position among the levels
    codes: np.ndarray  # each row's group, where the rows are in memory
    ordered: bool = False
    pooled: Levels | None = None  # where they are in partitions

    @classmethod
    def of(cls, values: Any, name: str, weights: np.ndarray | None = None) -> "Classes":
        """From text, a factor, booleans or numbers, none of them missing. A row of weight zero may have no group."""
        factor = as_factor(values, name)
        present = np.flatnonzero(Levels.of(factor, name, True, weights).counts)
        codes = _groups(factor.codes, present, len(factor.categories))
        return cls(name, factor.categories, present, codes, bool(factor.ordered))

    @classmethod
    def of_response(cls, frame: Frame) -> "Classes":
        if frame.response_contents and len(frame.response_contents.names) > 1:
            raise StatclfError(f"The response {frame.response_label} has several columns. Give one class for each row.")
        if isinstance(frame, ModelFrame):
            classes = cls.of(plain(frame.response), frame.response_label, frame.weights)
        else:
            pooled = response_levels(frame)
            present = np.flatnonzero(pooled.counts)
            dtype = pooled.dtype
            classes = cls(frame.response_label, dtype.categories, present, present[:0], bool(dtype.ordered), pooled)
        if frame.response_contents and frame.response_contents.kind == "numeric":
            cases = classes.pooled or response_levels(frame)
            refuse_continuous(classes.name, cases.dtype.categories, cases.counts)
        return classes

    def codes_in(self, rows: ModelFrame) -> np.ndarray:
        """The groups of the fit's rows, or of a partition of them."""
        if self.pooled is None:
            return self.codes
        return _groups(self.pooled.codes_of(plain(rows.response)), self.present, len(self.levels))

    @cached_property
    def lev(self) -> list[str]:
        """The labels of all levels."""
        return labels_of(self.levels)

    @cached_property
    def groups(self) -> list[str]:
        return [self.lev[position] for position in self.present]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes) if self.pooled is None else self.pooled.counts[self.present]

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

    def series(self, groups: np.ndarray, index: pd.Index) -> pd.Series:
        """Groups' codes as predicted classes, with every level. Code -1 is missing."""
        return classes_like(np.append(self.present, -1)[groups], pd.CategoricalDtype(self.levels, self.ordered), index)

    def most_probable(self, scores: pd.DataFrame) -> pd.Series:
        """The first group with the largest score in each row, or a missing class for a row of NaN."""
        values = scores.to_numpy()
        return self.series(np.where(np.isnan(values[:, 0]), -1, values.argmax(axis=1)), scores.index)

    def for_every_level(self, probabilities: pd.DataFrame) -> pd.DataFrame:
        """The groups' probabilities, with a column of zeros for each level that has no rows."""
        every = probabilities.reindex(columns=self.lev, fill_value=0.0)
        return every.mask(probabilities.isna().any(axis=1).to_numpy()[:, None].repeat(len(self.lev), axis=1))


def response_levels(frame: Frame) -> Levels:
    """The levels of the response, with the weight of each."""
    name, contents = frame.response_label, frame.response_contents
    if contents and contents.levels and frame.outline.weights is None:
        return contents.levels
    is_given = contents is not None and contents.kind == "factor"
    return frame.gather(lambda rows: Levels.of(as_factor(plain(rows.response), name), name, is_given, rows.weights))


def _groups(codes: np.ndarray, present: np.ndarray, level_count: int) -> np.ndarray:
    if len(present) == level_count:
        return codes
    group_of_level = np.full(level_count, -1, dtype=codes.dtype)
    group_of_level[present] = np.arange(len(present))
    return group_of_level[codes]


def classes_like(codes: np.ndarray, dtype: pd.CategoricalDtype, index: pd.Index) -> pd.Series:
    """Predictions of the response's own type: pandas won't compare an ordered factor with an unordered one."""
    return pd.Series(pd.Categorical.from_codes(codes, dtype=dtype), index)


def refuse_offset(frame: Frame, model: str) -> None:
    if frame.outline.offset is not None:
        raise StatclfError(f"{model} has no use for an offset. Leave {listing(frame.design.terms.offsets)} out.")
