"""Design: frozen terms, levels and transform state, which turn variables into the columns of a model matrix."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, quoted, suggestion
from statclf.formulas.contrasts import Contrast, contrast_for, dummies
from statclf.formulas.terms import Terms
from statclf.formulas.variable_contents import VariableContents, kind_of_value
from statclf.inputs.doubtful_levels import why_not_numbers
from statclf.inputs.factors import has_polynomial_contrasts
from statclf.numerics.blocks.columns import Columns, Dummies, Source
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.groupings import seen_codes
from statclf.rlang.state import Memory, within_fold
from statclf.rlang.tree import Expression, names_in
from statclf.rlang.values import MAX_COLUMNS, Matrix, Value, missing, plain

INTERCEPT = "(Intercept)"
MATRIX = ""
_MANY_DUMMIES = 16  # below this, dense columns are faster than codes
_FEW_DUMMIES = 3  # the same beside a term of codes, which must be counted once more for each dense column


@dataclass(frozen=True)
class Coding:
    """What a variable was at the fit."""

    kind: str  # numeric, logical or factor
    names: tuple[str, ...]  # a factor's levels in use, or a matrix's columns
    contrast: Contrast | None = None  # None for numbers, and for a factor of one level

    @property
    def is_factor(self) -> bool:
        return self.kind != "numeric"


def learn_codings(
    variables: Mapping[str, VariableContents], contrasts: Mapping[str, Any] | None, keeps_unused: bool
) -> dict[str, Coding]:
    """Each variable's kind, levels and contrasts, from the rows of the fit."""
    if not isinstance(contrasts, Mapping | None):
        raise StatclfError('contrasts must be a dict such as {"group": "contr.sum"}.')
    factors = [label for label, contents in variables.items() if contents.levels]
    given = {name if name in variables else quoted_name(str(name)): how for name, how in (contrasts or {}).items()}
    if unknown := given.keys() - factors:
        name = min(unknown)
        raise StatclfError(f"contrasts names {name}, which is not a factor of the model.{suggestion(name, factors)}")
    return {
        label: _learn_coding(label, contents, given.get(label), keeps_unused) for label, contents in variables.items()
    }


def _learn_coding(label: str, contents: VariableContents, given: Any, keeps_unused: bool) -> Coding:
    if contents.levels is None:
        return Coding("numeric", contents.names)
    used = (contents.levels.counts > 0) | keeps_unused
    levels = ["FALSE", "TRUE"] if contents.kind == "logical" else list(itertools.compress(contents.levels.labels, used))
    if len(set(levels)) < len(levels):
        raise StatclfError(f"Two levels of {label} have the same label. Round or rename them.")
    base = 1
    if given is None and contents.contrast:
        given, base = contents.contrast
        if base > 1 and not used[base - 1 : base].any():
            raise StatclfError(f"The base level of {label} does not occur in the rows of the fit.")
        base = int(used[: base - 1].sum()) + 1
    if within_fold.get() and not isinstance(given, str | None) and not used.all():
        given = None  # A matrix of contrasts is for all the levels, and any full coding predicts the same.
    contrast = None
    if len(levels) > 1:
        contrast = contrast_for(levels, has_polynomial_contrasts(contents.levels.dtype), given, base)
    elif within_fold.get():
        contrast = dummies(levels, without=0)
    return Coding("logical" if contents.kind == "logical" else "factor", tuple(levels), contrast)


@dataclass(frozen=True, eq=False)
class MatrixLayout:
    """How `x` was laid out, in a fit that has no formula."""

    labels: pd.Index  # of its columns
    image_shape: tuple[int, ...] = ()  # of each row, if x was an array of images
    keeps_sparse: bool = False


@dataclass(frozen=True)
class Design:
    """A numeric `x` is one variable, labelled `MATRIX`, so that fits with and without a formula share all else."""

    terms: Terms
    codings: dict[str, Coding]
    memory: Memory
    # The `offset=` argument: an expression, which follows new data, or True for an array, which cannot.
    offset: Expression | bool = False
    # The variables in which a row's value depends on the other rows, so that new rows cannot be given theirs.
    row_dependent: tuple[str, ...] = ()
    weights: Expression | bool = False  # as for the offset
    layout: MatrixLayout | None = None

    @property
    def has_formula(self) -> bool:
        return self.layout is None

    @property
    def is_one_matrix(self) -> bool:
        return MATRIX in self.codings

    @property
    def has_offset(self) -> bool:
        return bool(self.offset or self.terms.offsets)

    @property
    def response_label(self) -> str:
        return deparse(self.terms.response) if self.terms.response else ""

    @property
    def predictor_names(self) -> list[str]:
        """The names of the columns, without the intercept."""
        return self.column_names[self.terms.intercept :]

    @property
    def predictor_labels(self) -> pd.Index:
        """The same, but for a matrix its own labels, which need not be text."""
        return self.layout.labels if self.layout and self.is_one_matrix else pd.Index(self.predictor_names)

    @property
    def expressions(self) -> list[Expression]:
        """All that new rows must give."""
        variables = [self.terms.variables[label] for label in (*self.codings, *self.terms.offsets)]
        return variables if isinstance(self.offset, bool) else [*variables, self.offset]

    @cached_property
    def names(self) -> set[str]:
        return {name for expression in self.expressions for name in names_in(expression)}

    def encode(self, label: str, value: Value) -> np.ndarray:
        """A variable as a matrix of numbers, or as a factor's codes with -1 for missing."""
        coding = self.codings[label]
        kind = kind_of_value(value).replace("character", "factor")
        if kind != coding.kind and missing(value).all():
            return np.full(len(value), -1) if coding.is_factor else np.full((len(value), len(coding.names)), np.nan)
        if kind != coding.kind:
            words = {"numeric": "numeric", "logical": "logical", "factor": "text or a factor"}
            fault = why_not_numbers(plain(value)) if (coding.kind, kind) == ("numeric", "factor") else ""
            raise StatclfError(
                f"{label} was {words[coding.kind]} in the fit, but is {words[kind]} in the new data.{fault}"
            )
        if not coding.is_factor:
            matrix = value.values if isinstance(value, Matrix) else value[:, None]
            if matrix.shape[1] != len(coding.names):
                raise StatclfError(f"{label} had {len(coding.names)} columns in the fit, but has {matrix.shape[1]}.")
            return matrix
        codes = seen_codes(plain(value), list(coding.names), label)
        return codes.astype(np.min_scalar_type(-len(coding.names) - 1))

    @cached_property
    def _layout(self) -> list[list[tuple[str, Contrast | None]]]:
        """For each term, its variables and how each factor among them is coded."""
        layout = []
        terms_with: dict[str, set[int]] = {label: set() for label in self.codings}
        needs_constant = not self.terms.intercept
        for index, product in enumerate(self.terms.products):
            parts: list[tuple[str, Contrast | None]] = []
            for label in product:
                coding = self.codings[label]
                if not coding.is_factor:
                    parts.append((label, None))
                    continue
                if coding.contrast is None:
                    raise StatclfError(
                        f"The factor {label} has only one level in the rows of the fit ({quoted(coding.names)}), "
                        "so it has no effect to estimate. Leave it out."
                    )
                # Contrasts suffice where an earlier term holds all the rest of this one.
                others = [terms_with[other] for other in product if other != label]
                has_margin = (not others or bool(set.intersection(*others))) and not needs_constant
                parts.append((label, coding.contrast if has_margin else dummies(list(coding.names))))
                needs_constant = False
            for label in product:
                terms_with[label].add(index)
            layout.append(parts)
        width = self.terms.intercept + sum(math.prod(map(len, self._suffixes(parts))) for parts in layout)
        if width > MAX_COLUMNS and not self.is_one_matrix:
            widest = max(layout, key=lambda parts: math.prod(map(len, self._suffixes(parts))))
            raise UnsupportedError(
                f"The model would have {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
                f"Its widest term is {':'.join(label for label, _ in widest)}."
            )
        return layout

    def _suffixes(self, parts: list[tuple[str, Contrast | None]]) -> list[tuple[str, ...]]:
        return [(contrast or self.codings[label]).names for label, contrast in parts]

    @cached_property
    def _names_by_term(self) -> list[list[str]]:
        names = [[INTERCEPT] * self.terms.intercept]
        for parts in self._layout:
            choices = zip(parts, self._suffixes(parts), strict=True)
            pieces = [[label + suffix for suffix in suffixes] for (label, _), suffixes in choices]
            names.append([":".join(combination) for combination in _combinations(pieces)])
        return names

    @cached_property
    def column_names(self) -> list[str]:
        return [name for names in self._names_by_term for name in names]

    @cached_property
    def assign(self) -> np.ndarray:
        """Each column's term, counting from 1, with 0 for the intercept."""
        return np.repeat(np.arange(len(self._names_by_term)), [len(names) for names in self._names_by_term])

    def with_terms(self, terms: Terms) -> "Design":
        """The design of other terms in the same variables."""
        return replace(self, terms=terms, codings={label: self.codings[label] for label in terms.predictors})

    @cached_property
    def term_keys(self) -> list[frozenset[tuple[str, bool]]]:
        """Equal keys mean terms with the same columns, in two designs with the same codings."""
        return [
            frozenset((label, contrast is self.codings[label].contrast) for label, contrast in parts)
            for parts in self._layout
        ]

    def columns(self, variables: Mapping[str, np.ndarray], length: int) -> Columns:
        """The model matrix of encoded variables that have no missing values."""
        products: dict[int, tuple[Source, ...]] = {0: ()} if self.terms.intercept else {}
        groups = []
        start = len(products)
        terms = list(zip(self._layout, self._names_by_term[1:], strict=True))
        widths = [len(names) if len(names) > 1 and _are_dummies(parts, variables) else 0 for parts, names in terms]
        fewest = _FEW_DUMMIES if max(widths, default=0) >= _MANY_DUMMIES else _MANY_DUMMIES
        for (parts, names), width in zip(terms, widths, strict=True):
            if width >= fewest:
                factors = [(variables[label], contrast) for label, contrast in parts if contrast]
                numeric = [variables[label] for label, contrast in parts if not contrast]
                groups.append(_as_dummies(factors, numeric, start))
            else:
                sources = [_sources(variables[label], contrast) for label, contrast in parts]
                products.update(enumerate(_combinations(sources), start))
            start += len(names)
        return Columns(length, start, products, tuple(groups))


def _are_dummies(parts: list[tuple[str, Contrast | None]], variables: Mapping[str, np.ndarray]) -> bool:
    """Whether a row fills at most one of a term's columns."""
    return all(contrast.marked is not None if contrast else variables[label].shape[1] == 1 for label, contrast in parts)


def _combinations(choices: list[list[Any]]) -> list[tuple[Any, ...]]:
    """One from each list, the first varying fastest, as R orders an interaction's columns."""
    return [combination[::-1] for combination in itertools.product(*choices[::-1])]


def _sources(variable: np.ndarray, contrast: Contrast | None) -> list[Source]:
    if contrast is None:
        return [Source(variable[:, index]) for index in range(variable.shape[1])]
    return [Source(variable, contrast.column(index)) for index in range(len(contrast.names))]


def _as_dummies(factors: list[tuple[np.ndarray, Contrast]], numeric: list[np.ndarray], start: int) -> Dummies:
    cells = None
    count = 1
    for codes, contrast in factors:
        column_of_level = np.full(contrast.level_count, -1, dtype=np.int16)  # which holds MAX_COLUMNS
        column_of_level[contrast.marked] = np.arange(len(contrast.names))
        own = column_of_level[codes]
        cells = own if cells is None else np.where((cells < 0) | (own < 0), -1, cells + count * own)
        count *= len(contrast.names)
    assert cells is not None
    return Dummies(cells, np.append(start + np.arange(count), -1), tuple(Source(x[:, 0]) for x in numeric))
