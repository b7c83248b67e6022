"""The training rows of `lda` or `qda`, checked and summarised by their group means and scatter.

A group is a class that has rows. Its scatter matrix is the sum of (x − μ)(x − μ)' over its rows, which is its
covariance matrix times the degrees of freedom. `lda` pools these matrices, and `qda` keeps one for each group.

A column that is constant over all rows says nothing about the groups, and would make every covariance singular. It is
left out here with a warning, so the fitting code sees only the varying columns.
"""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from statclf.errors import RankWarning, StatclfError, UnsupportedError, warn
from statclf.formulas.frame import Frame, ModelFrame
from statclf.internal import internal_dataclass
from statclf.limits import MAX_CELLS
from statclf.models.core.classes import Classes, refuse_no_predictors, refuse_offset
from statclf.models.discriminant.columns import names_with_verb, refuse_extreme_values
from statclf.numerics.blocks.moments import Moments, group_moments, is_constant, scatter_root
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.numerics.shrinkage import ledoit_wolf, shrunk, shrunk_root


@internal_dataclass(eq=False)
class GroupedRows:
    """The rows of a fit with their groups and moments. `grouped_rows` makes one."""

    frame: Frame
    classes: Classes
    all_means: np.ndarray  # groups × columns, including the constant columns
    varying: np.ndarray  # the positions of the columns that are not constant
    moments: Moments  # of the varying columns
    intensities: np.ndarray  # how far each scatter matrix of `moments` has been shrunk, from 0 to 1

    @classmethod
    def of_moments(cls, frame: Frame, classes: Classes, moments: Moments) -> Self:
        """Check the moments of all the columns, and leave out the columns that are constant."""
        names = frame.design.predictor_names
        refuse_extreme_values(moments, names)
        all_means = moments.means
        constant = is_constant(moments.overall_sds, np.abs(all_means).max(axis=0))
        varying = np.flatnonzero(~constant)
        if constant.any():
            subject = names_with_verb(names, constant)
            if constant.all():
                raise StatclfError(f"{subject} constant, so nothing is left to tell the groups apart.")
            warn(f"{subject} constant over all rows, and left out of the fit.", RankWarning)
            moments = moments.select(varying)
        return cls(frame, classes, all_means, varying, moments, intensities=np.zeros(len(moments.scatter)))

    @property
    def names(self) -> list[str]:
        """The names of the varying columns."""
        all_names = self.frame.design.predictor_names
        return [all_names[position] for position in self.varying.tolist()]

    def blocks_of(self, partition: ModelFrame) -> RowBlocks:
        """The varying columns of rows in memory, such as a Dask partition, with their groups' codes as the response."""
        return RowBlocks(partition.predictors(), self.classes.codes_in(partition)).select(self.varying)

    @cached_property
    def blocks(self) -> Blocks:
        """All the rows in the form of `blocks_of`, for whatever needs another pass over them."""
        return self.frame.blocks(self.blocks_of)

    @property
    def pooled_scatter(self) -> np.ndarray:
        """The sum of (x − μ_k)(x − μ_k)' over all rows. Only for pooled moments, which have just this one matrix."""
        return self.moments.scatter[0]

    def scatter_root(self, group: int | None = None) -> np.ndarray:
        """A matrix R with R'R equal to the scatter of `group`, or by default to the pooled scatter."""
        matrix = 0 if group is None else group
        if self.intensities[matrix]:
            return shrunk_root(self.moments.scatter[matrix])
        return scatter_root(self.blocks, self.moments, group)

    def with_shrinkage(self, shrinkage: float | str) -> Self:
        """The same rows with their scatter shrunk by this intensity, or for "auto" by that of Ledoit and Wolf."""
        if shrinkage == "auto":
            intensities = ledoit_wolf(self.blocks, self.moments)
        else:
            intensities = np.full(len(self.moments.scatter), shrinkage)
        return replace(self, moments=shrunk(self.moments, intensities), intensities=intensities)

    def refuse_constant_within_groups(self, model: str) -> None:
        """Raise an error if some column differs between the groups but varies within none of them."""
        pooled_sds = np.sqrt(self.moments.sums_of_squares.sum(axis=0) / len(self.frame))
        constant = is_constant(pooled_sds, np.abs(self.moments.means).max(axis=0))
        if constant.any():
            raise StatclfError(
                f"{names_with_verb(self.names, constant)} constant within groups. "
                f"{model} scales each variable by its spread there, so leave out any that has none."
            )

    def labelled_means(self) -> pd.DataFrame:
        """The group means of all the columns, as the user sees them."""
        return pd.DataFrame(self.all_means, self.classes.group_axis, self.frame.design.predictor_labels)

    def labelled_covariance(self, covariance: np.ndarray) -> pd.DataFrame:
        """A covariance matrix of the varying columns as the user sees it, with zeros for the constant columns."""
        labels = self.frame.design.predictor_labels
        padded = np.zeros((len(labels), len(labels)))
        padded[np.ix_(self.varying, self.varying)] = covariance
        return pd.DataFrame(padded, labels, labels, copy=False)


def grouped_rows(model: str, frame: Frame, *, pooled: bool) -> GroupedRows:
    """Find the groups of a model frame, and their moments in one pass. `model` names the caller in messages."""
    classes = checked_classes(model, frame, pooled=pooled)
    blocks = frame.blocks(lambda partition: RowBlocks(partition.predictors(), classes.codes_in(partition)))
    moments = group_moments(blocks, len(classes.groups), pooled=pooled)
    return GroupedRows.of_moments(frame, classes, moments)


def checked_classes(model: str, frame: Frame, *, pooled: bool) -> Classes:
    """The classes of the response, after checking that the frame suits a discriminant analysis."""
    refuse_offset(frame, model)
    refuse_no_predictors(frame)
    classes = Classes.of_response(frame)
    classes.check_groups()
    width = len(frame.design.predictor_names)
    n_matrices = 1 if pooled else len(classes.groups)
    if n_matrices * width**2 > MAX_CELLS:
        raise UnsupportedError(
            f"{model} would need more than {MAX_CELLS:,} covariances for these {width:,} columns, "
            "which is its limit. Keep fewer, by filter_features or min_count, or use glmnet or naiveBayes."
        )
    return classes
