"""The matrix of predictors for an engine that grows trees, and the term of the formula that each column comes from.

Contrasts suit a linear model, but they hide the first level of a factor from a tree, which could set it apart only by
splitting off every other level. So here a factor has a dummy for every level. There are two exceptions, in which one
column allows every split: a factor of two levels has one dummy, and an ordered factor has the rank of its level.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from statclf.formulas.codings import Coding
from statclf.formulas.contrasts import Contrast, dummies
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inputs.matrices import dense
from statclf.internal import frozen_dataclass


@frozen_dataclass
class TreeColumns:
    """How the rows of a fit, or new rows, become an engine's matrix. It holds no rows.

    A *variable* here is a term of the formula, or a column of `x` in a fit that has no formula.
    """

    design: Design  # that of the fit, with the codings that this module describes

    @classmethod
    def of(cls, design: Design) -> "TreeColumns":
        codings = {label: _coding_for_trees(coding) for label, coding in design.codings.items()}
        # With no intercept, the first factor would get a dummy for every level even if it is ordered.
        return cls(design=replace(design, codings=codings, terms=replace(design.terms, intercept=True)))

    @property
    def names(self) -> list[str]:
        """The name of each column."""
        return self.design.predictor_names

    @property
    def variables(self) -> list[str]:
        """The name of each variable."""
        return self.names if self.design.is_one_matrix else list(self.design.terms.term_labels)

    @cached_property
    def variable_of_column(self) -> np.ndarray:
        """For each column, the place of its variable among the `variables`."""
        return np.arange(len(self.names)) if self.design.is_one_matrix else self.design.assign[1:] - 1

    def totals_by_variable(self, values: np.ndarray) -> np.ndarray:
        """Add up a number for each column, such as its importance, to a number for each variable."""
        return np.bincount(self.variable_of_column, weights=values, minlength=len(self.variables))

    def matrix(self, rows: ModelFrame, dtype: DTypeLike = float) -> np.ndarray:
        """The dense matrix of these rows, which must not be changed. A missing level is NaN in all its columns."""
        x = dense(replace(rows, design=self.design).features(), "the model matrix").astype(dtype, copy=False)
        mark_missing_levels(x, self.design, rows)
        return x


def mark_missing_levels(x: np.ndarray, design: Design, rows: ModelFrame) -> None:
    """Where a row lacks a factor's level, put NaN in the factor's columns of `x`, the design's matrix of predictors."""
    for label, coding in design.codings.items():
        if coding.is_factor and (rows.variables[label] < 0).any():
            terms = [number for number, product in enumerate(design.terms.products, 1) if label in product]
            is_of_factor = np.isin(design.assign[design.terms.intercept :], terms)
            x[np.ix_(rows.variables[label] < 0, is_of_factor)] = np.nan


def _coding_for_trees(coding: Coding) -> Coding:
    if not coding.is_factor:
        return coding
    levels = list(coding.names)
    if len(levels) == 2:
        return replace(coding, contrast=dummies(levels, without=0))
    if coding.is_ordered:
        ranks = np.arange(1.0, len(levels) + 1)
        return replace(coding, contrast=Contrast(("",), len(levels), weights=ranks[:, None]))
    return replace(coding, contrast=dummies(levels))
