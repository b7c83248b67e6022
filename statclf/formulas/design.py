"""A design, which is all that a fit must remember to turn rows of data into rows of its model matrix.

It holds the formula's terms, the coding of each variable (see `codings.py`), and what transforms such as `poly` have
learnt. It holds no rows, so it serves the fit's own data and new data alike.

Each variable of a term has some columns: one for a numeric vector, several for a matrix, and for a factor either its
contrasts or a dummy for every level. The term's columns are all the products of one column from each variable. A
*simple* term is a single numeric vector, and any other is *compound*.

A variable's *label* is its text in the formula, such as `log(x)`, and `terms.products` lists the labels in each term. A
column's *recipe* is a tuple of the arrays (each a `Source`) whose product it is, so no column need be stored.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError, quoted
from statclf.formulas.codings import Coding
from statclf.formulas.contrasts import Contrast, dummies
from statclf.formulas.terms import Terms
from statclf.internal import internal_dataclass
from statclf.numerics.blocks.columns import Columns, Dummies, Source
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import imputing_calls
from statclf.rlang.fills import FILL, HAD_GAPS, Fill
from statclf.rlang.state import Memory
from statclf.rlang.tree import Expression, Invocation, Name, children, names_in_all
from statclf.rlang.values import MAX_COLUMNS, Value

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Item = TypeVar("Item")

INTERCEPT = "(Intercept)"
# The label of `x` in a fit that has no formula. It is empty so that the columns keep their own names.
MATRIX = ""
# A term of this many dummies is kept as one vector of codes. With fewer, dense columns are faster.
_MANY_DUMMIES = 16
# The same limit beside a term of codes, which must be counted once more for each dense column.
_FEW_DUMMIES = 3
# With so many terms that are one numeric vector each, copying them side by side is quicker than making their recipes.
_MANY_SIMPLE_TERMS = 100


@internal_dataclass(eq=False)
class MatrixLayout:
    """How `x` was laid out, in a fit that has no formula."""

    labels: pd.Index  # of its columns
    image_shape: tuple[int, ...] = ()  # of each row, if x was an array of images
    keeps_sparse: bool = False  # whether the model takes a sparse matrix as it is


class _CodedVariable(NamedTuple):
    """A variable as one term uses it."""

    label: str
    contrast: Contrast | None  # None for numbers
    suffixes: tuple[str, ...]  # for each of its columns, what follows the label in the column's name


@dataclass(frozen=True)
class Design:
    """How rows of data become rows of a model matrix.

    In a fit with no formula, a numeric `x` is one variable, labelled `MATRIX`, so both kinds of fit share all else.
    """

    terms: Terms
    codings: dict[str, Coding]  # for each predictor, by label
    memory: Memory
    # The argument `offset`: an expression, which new data can give too; True for a vector, which it cannot; or False.
    offset: Expression | bool = False
    # The variables in which a row's value depends on the other rows, so that new rows cannot be given theirs.
    row_dependent: tuple[str, ...] = ()
    weights: Expression | bool = False  # the argument `weights`, in the same form as the offset
    layout: MatrixLayout | None = None  # None if the fit has a formula

    @property
    def has_formula(self) -> bool:
        return self.layout is None

    @property
    def is_one_matrix(self) -> bool:
        """Whether the only predictor is a numeric `x` that was given in place of a formula."""
        return MATRIX in self.codings

    @property
    def has_offset(self) -> bool:
        return bool(self.offset or self.terms.offsets)

    @property
    def response_label(self) -> str:
        return deparse(self.terms.response) if self.terms.response else ""

    @property
    def expressions(self) -> list[Expression]:
        """All that must be evaluated on new rows: the predictors, and then the offsets."""
        variables = [self.terms.variables[label] for label in (*self.codings, *self.terms.offsets)]
        return variables if isinstance(self.offset, bool) else [*variables, self.offset]

    @cached_property
    def names(self) -> set[str]:
        """The names of the columns and constants that new rows need."""
        return names_in_all(self.expressions)

    def with_terms(self, terms: Terms) -> "Design":
        """The design of other terms in the same variables."""
        return replace(self, terms=terms, codings={label: self.codings[label] for label in terms.predictors})

    def encode(self, values: Mapping[str, Value]) -> dict[str, np.ndarray]:
        """Each predictor as a matrix of numbers or as the codes of a factor, which is the form that `columns` takes."""
        encoded = {}
        others = self._not_numeric_vectors
        for label, value in values.items():
            # A vector of floats that was one in the fit too needs none of the coding's checks.
            if label not in others and type(value) is np.ndarray and value.dtype.kind == "f":
                encoded[label] = value[:, None]
            else:
                encoded[label] = self.codings[label].encode(label, value)
        return encoded

    @cached_property
    def _not_numeric_vectors(self) -> set[str]:
        """The labels of the predictors that are factors or matrices."""
        return {label for label, coding in self.codings.items() if coding.kind != "numeric" or coding.names != ("",)}

    # What `impute` has learnt. The value that it puts in the place of a missing one is its *fill*.

    @cached_property
    def imputing_calls(self) -> list[Invocation]:
        return imputing_calls(self.expressions, self.memory)

    @property
    def imputed_names(self) -> set[str]:
        """The columns that stand within a call of `impute`, by themselves or as in `impute(log(x))`."""
        return names_in_all(self.imputing_calls) - self.memory.constants

    def call_that_fills(self, name: str) -> Invocation | None:
        """The call of `impute` whose fill is a value of this column, if there is one. That of `log(x)` is not."""
        column = Name(name)
        forms = [column, *(Invocation(function, ((None, column),)) for function in ("factor", "as.factor", "ordered"))]
        return next((call for call in self.imputing_calls if children(call)[0] in forms), None)

    def fill_of(self, call: Invocation) -> Fill:
        return self.memory.learnt[deparse(call), FILL]

    def has_filled(self, call: Invocation) -> bool:
        """Whether this call of `impute` met a missing value in the fit's data. A saved model assumes so."""
        return self.memory.totals.get((deparse(call), HAD_GAPS), True)

    # The columns of the model matrix.

    @cached_property
    def column_names(self) -> list[str]:
        names = [INTERCEPT] if self.terms.intercept else []
        compound_terms = self._compound_terms
        for place, product in enumerate(self.terms.products):
            if place in compound_terms:
                names += _column_names(compound_terms[place])
            else:
                names += product
        return names

    @property
    def predictor_names(self) -> list[str]:
        """The names of the columns, without the intercept."""
        return self.column_names[self.terms.intercept :]

    @property
    def predictor_labels(self) -> pd.Index:
        """The `predictor_names` as an index. For a matrix they are its own labels, which need not be text."""
        return self.layout.labels if self.layout and self.is_one_matrix else pd.Index(self.predictor_names)

    @cached_property
    def assign(self) -> np.ndarray:
        """For each column the number of its term, counting from 1, with 0 for the intercept."""
        widths = np.ones(1 + len(self.terms.products), dtype=int)
        widths[0] = self.terms.intercept
        for place, term in self._compound_terms.items():
            widths[1 + place] = _width(term)
        return np.repeat(np.arange(len(widths)), widths)

    @cached_property
    def term_keys(self) -> list[frozenset[tuple[str, bool]]]:
        """A key for each term. In two designs with the same codings, terms with equal keys have the same columns.

        A key pairs each variable with whether it has its usual columns, as opposed to a dummy for every level.
        """
        keys = [frozenset((label, True) for label in product) for product in self.terms.products]
        for place, term in self._compound_terms.items():
            keys[place] = frozenset((each.label, each.contrast is self.codings[each.label].contrast) for each in term)
        return keys

    def columns(self, variables: Mapping[str, np.ndarray], length: int, *, intercept: bool = True) -> Columns:
        """The model matrix of `length` rows, from encoded variables that have no missing values.

        The result is a recipe that shares the variables' arrays. If `intercept` is false, it leaves out any intercept.
        """
        compound_terms = self._compound_terms
        kept_as_codes = self._terms_kept_as_codes
        dense: dict[int, tuple[Source, ...]] = {0: ()} if intercept and self.terms.intercept else {}
        coded = []
        start = len(dense)
        for place, product in enumerate(self.terms.products):
            if place not in compound_terms:
                dense[start] = (Source(variables[product[0]][:, 0]),)
                start += 1
                continue
            term = compound_terms[place]
            if place in kept_as_codes:
                coded.append(_as_codes(term, variables, start))
            else:
                dense.update(enumerate(_recipes(term, variables), start))
            start += _width(term)
        return Columns(length, start, dense, tuple(coded))

    def predictor_matrix(self, variables: Mapping[str, np.ndarray], length: int) -> "np.ndarray | csr_array":
        """The `columns` without the intercept, built whole. The matrix is sparse if a term has many dummies."""
        compound_terms = self._compound_terms
        simple_count = len(self.terms.products) - len(compound_terms)
        if simple_count < _MANY_SIMPLE_TERMS or self._terms_kept_as_codes:
            block = self.columns(variables, length, intercept=False).block()
            return block.toarray() if block.dummies is None else block.tocsr()
        pieces = [variables[product[0]] for product in self.terms.products]
        for place, term in compound_terms.items():
            recipes = dict(enumerate(_recipes(term, variables)))
            pieces[place] = Columns(length, len(recipes), recipes).block().toarray()
        matrix = np.empty((length, len(self.predictor_names)), order="F")
        return np.concatenate(pieces, axis=1, out=matrix)

    @cached_property
    def _compound_terms(self) -> dict[int, list[_CodedVariable]]:
        """The variables of each compound term, by the term's place.

        A simple term needs no entry, being one column with its variable's values and label. A wide model has thousands.
        """
        products = self.terms.products
        others = self._not_numeric_vectors
        places = [place for place, labels in enumerate(products) if len(labels) != 1 or labels[0] in others]
        margins = _Margins(products)
        # With no intercept, the first factor takes its place by having a dummy for every level.
        lacks_constant = not self.terms.intercept
        terms: dict[int, list[_CodedVariable]] = {}
        for place in places:
            terms[place] = []
            for label in products[place]:
                coding = self.codings[label]
                if coding.is_factor:
                    needs_every_level = lacks_constant or not margins.has_margin(place, label)
                    terms[place].append(_coded_factor(label, coding, needs_every_level))
                    lacks_constant = False
                else:
                    terms[place].append(_CodedVariable(label, None, coding.names))
        self._check_width(list(terms.values()))
        return terms

    def _check_width(self, compound_terms: list[list[_CodedVariable]]) -> None:
        simple_count = len(self.terms.products) - len(compound_terms)
        width = self.terms.intercept + simple_count + sum(map(_width, compound_terms))
        if width <= MAX_COLUMNS or self.is_one_matrix:
            return
        widest = max(compound_terms, key=_width, default=[])
        labels = [each.label for each in widest] if _width(widest) > 1 else self.terms.products[0]
        raise UnsupportedError(
            f"The model would have {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            f"Its widest term is {':'.join(labels)}."
        )

    @cached_property
    def _terms_kept_as_codes(self) -> set[int]:
        """The places of the terms that have so many dummies that sums are quicker by code than by column."""
        widths = {place: _width(term) for place, term in self._compound_terms.items() if _are_dummies(term)}
        has_many = max(widths.values(), default=0) >= _MANY_DUMMIES
        fewest = _FEW_DUMMIES if has_many else _MANY_DUMMIES
        return {place for place, width in widths.items() if width >= fewest}


class _Margins:
    """R's rule for whether contrasts suffice for a factor in a term, or it needs a dummy for every level.

    The factor's margin is the rest of the term, as x is for g in `x:g`. Contrasts leave out just the columns of that
    margin, so they suffice if an earlier term holds all of it. An empty margin is the intercept.
    """

    def __init__(self, products: Sequence[tuple[str, ...]]) -> None:
        self._products = products

    def has_margin(self, place: int, factor: str) -> bool:
        margin = [label for label in self._products[place] if label != factor]
        if not margin:
            return True
        terms_with_margin = set.intersection(*(self._terms_with[label] for label in margin))
        return min(terms_with_margin) < place

    @cached_property
    def _terms_with(self) -> dict[str, set[int]]:
        """For each variable, the places of the terms that have it."""
        places: dict[str, set[int]] = {}
        for place, product in enumerate(self._products):
            for label in product:
                places.setdefault(label, set()).add(place)
        return places


def _coded_factor(label: str, coding: Coding, needs_every_level: bool) -> _CodedVariable:
    if coding.contrast is None:
        raise StatclfError(
            f"The factor {label} has only one level in the rows of the fit ({quoted(coding.names)}), "
            "so it has no effect to estimate. Leave it out."
        )
    contrast = dummies(list(coding.names)) if needs_every_level else coding.contrast
    return _CodedVariable(label, contrast, contrast.names)


def _width(term: list[_CodedVariable]) -> int:
    return math.prod([len(variable.suffixes) for variable in term])


def _column_names(term: list[_CodedVariable]) -> list[str]:
    names_by_variable = [[variable.label + suffix for suffix in variable.suffixes] for variable in term]
    return [":".join(combination) for combination in _combinations(names_by_variable)]


def _combinations(choices: list[list[Item]]) -> list[tuple[Item, ...]]:
    """Each way to take one item from each list. The first varies fastest, as R orders an interaction's columns."""
    return [combination[::-1] for combination in itertools.product(*choices[::-1])]


def _recipes(term: list[_CodedVariable], variables: Mapping[str, np.ndarray]) -> list[tuple[Source, ...]]:
    """For each of a term's columns, the sources whose product it is."""
    return _combinations([_sources(variable, variables[variable.label]) for variable in term])


def _sources(variable: _CodedVariable, encoded: np.ndarray) -> list[Source]:
    """The source of each of a variable's columns."""
    if variable.contrast is None:
        return [Source(column) for column in encoded.T]
    return [Source(encoded, variable.contrast.column(index)) for index in range(len(variable.suffixes))]


def _are_dummies(term: list[_CodedVariable]) -> bool:
    """Whether each row is zero in all but one of the term's columns, as for dummies times a numeric vector."""
    return all(len(each.suffixes) == 1 if each.contrast is None else each.contrast.marked is not None for each in term)


def _as_codes(term: list[_CodedVariable], variables: Mapping[str, np.ndarray], start: int) -> Dummies:
    """A term of dummies whose first column is `start`, as the one column that each row fills, or -1 for none."""
    filled = None
    width = 1  # of the factors so far
    multipliers = []
    for label, contrast, _ in term:
        if contrast is None:
            multipliers.append(Source(variables[label][:, 0]))
            continue
        column_of_level = np.full(contrast.level_count, -1, dtype=np.int16)  # This type holds MAX_COLUMNS.
        column_of_level[contrast.marked] = np.arange(len(contrast.names))
        own = column_of_level[variables[label]]
        filled = own if filled is None else np.where((filled < 0) | (own < 0), -1, filled + width * own)
        width *= len(contrast.names)
    assert filled is not None
    return Dummies(filled, np.append(start + np.arange(width), -1), tuple(multipliers))
