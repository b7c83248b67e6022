"""Expand the right-hand side of a formula into its terms, in R's order and with R's labels.

A *variable* is a column or a call, such as `x` or `log(z)`, and its *label* is its text. A *term* is a product of
variables: `x` is a main effect and `x:g` an interaction. Between terms, the operators have these meanings (Wilkinson
and Rogers 1973):

    a + b      the terms of both              a - b      the terms of a that b lacks
    a:b        each of a times each of b      a * b      a + b + a:b
    a %in% b   each of a times all of b       a / b      a + b %in% a
    (a + b)^2  (a + b) * (a + b)              1, 0       with and without an intercept
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import TypeAlias

from statclf.arguments import public_methods
from statclf.errors import StatclfError, UnsupportedError, warn
from statclf.formulas.formula import DOT, Formula, as_formula_text, sides, two_sided, with_dot
from statclf.formulas.slips import refuse_lone_powers
from statclf.inputs.results import DataInR, in_r
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.tokens import tokenise, unquoted
from statclf.rlang.tree import (
    Chain,
    Constant,
    Expression,
    Invocation,
    Name,
    Parenthesised,
    Part,
    Unary,
    joined,
    names_in,
    parts,
)
from statclf.rlang.values import MAX_COLUMNS

# Crossing terms can take minutes and still give few distinct ones, so the work has a limit as well as the result.
_MAX_PRODUCTS = 1_000_000
_ONE = Constant(1.0)

# The labels of a term's variables. It is a set because a:b is b:a, and a:a is a.
Term: TypeAlias = frozenset[str]


@public_methods
@dataclass(frozen=True, repr=False)
class Terms:
    """A formula, expanded. Users read `formula`, `term_labels`, `order` and `intercept`."""

    formula: Formula  # with any dot written out
    response: Expression | None
    intercept: bool
    variables: dict[str, Expression]  # by label, in order of appearance; those of removed terms too, as in R
    products: tuple[tuple[str, ...], ...]  # for each term, the labels of its variables
    offsets: tuple[str, ...]  # the labels of the variables such as offset(log(n)), which are in no term

    @property
    def term_labels(self) -> list[str]:
        return [":".join(product) for product in self.products]

    @property
    def order(self) -> list[int]:
        """The number of variables in each term."""
        return [len(product) for product in self.products]

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The labels of the variables that some term uses."""
        used = set(chain.from_iterable(self.products))
        return tuple(filter(used.__contains__, self.variables))

    def formula_of(self, products: Iterable[Sequence[str]]) -> Formula:
        """The formula with this model's response, offsets and intercept, but other terms made of its variables."""
        kept = sorted(products, key=len) + [(offset,) for offset in self.offsets]
        summands = [joined(":", [self.variables[label] for label in product]) for product in kept]
        first = summands[0] if summands else _ONE
        rest = [("+", summand) for summand in summands[1:]]
        if not self.intercept:
            rest.append(("-", _ONE))
        return two_sided(self.response, Chain(first, tuple(rest)) if rest else first)

    def __repr__(self) -> str:
        return f"{self.formula!r}\nTerms: {', '.join(self.term_labels) or '(none)'}"


@in_r.register
def _terms_in_r(terms: Terms) -> DataInR:
    return DataInR("terms formula", terms.formula)


def expand(formula: object, columns: Iterable[str] | None = None) -> Terms:
    """The terms of a formula. A dot stands for each of `columns` that the response doesn't use."""
    text = as_formula_text(formula)
    terms, repeated_response = _expansion(text, None if columns is None else tuple(columns))
    if repeated_response:
        warn(f"The response {repeated_response} is on the right-hand side too, and was dropped there.")
    return terms


# Each fold of a cross-validation and each resample expands the same formula again. A wide one's terms take a megabyte.
@lru_cache(maxsize=8)
def _expansion(formula: str, columns: tuple[str, ...] | None) -> tuple[Terms, str | None]:
    """The terms, which must not be changed, and the label of the response if it had to be dropped from among them."""
    response, right_side = sides(formula)
    if DOT.name in names_in(right_side):
        right_side = with_dot(right_side, _meaning_of_dot(response, columns), inside_calls=False)
    algebra = _Algebra()
    terms = algebra.terms(right_side, adding=True)
    variables = algebra.variables

    repeated_response = None
    if response is not None and frozenset([deparse(response)]) in terms:
        repeated_response = deparse(response)
        terms.remove(frozenset([repeated_response]))
    offsets = _offsets_among(variables, terms)
    if offsets:
        terms = [term for term in terms if term.isdisjoint(offsets)]
    products = _in_order(terms, variables)
    written_out = two_sided(response, right_side)
    return Terms(written_out, response, algebra.intercept, variables, products, offsets), repeated_response


def updated(old: Terms, change: object) -> Formula:
    """R's `update.formula`: each dot in `change` stands for that side of the old formula."""
    refuse_lone_powers(change)
    response, right_side = sides(change)
    if old.response is not None:
        response = with_dot(response or DOT, old.response, inside_calls=True)
    _, old_right_side = sides(old.formula)
    new = expand(two_sided(response, with_dot(right_side, old_right_side, inside_calls=False)))
    return new.formula_of(new.products)


def _meaning_of_dot(response: Expression | None, columns: Iterable[str] | None) -> Expression:
    """The sum of the columns that the response doesn't use."""
    if columns is None:
        raise StatclfError('A formula with "." needs data to say what the dot stands for.')
    in_response = set() if response is None else _columns_in_response(response)
    others: list[Expression] = [Name(column) for column in columns if column not in in_response]
    _check_size(len(others))
    return joined("+", others) if others else _ONE


def _columns_in_response(response: Expression) -> set[str]:
    """The response may also name a column together with its frame, as in `Auto$mpg` or `Auto[, "mpg"]`."""
    names = names_in(response)
    for part in parts(response):
        if isinstance(part, Part):
            words = [token for token in tokenise(part.name) if token.kind in ("name", "backticked", "string")]
            names.update(map(unquoted, words))
    return names


def _offsets_among(variables: dict[str, Expression], terms: list[Term]) -> tuple[str, ...]:
    """The labels of the calls of `offset` that the formula has not removed again."""
    offsets = [label for label, each in variables.items() if isinstance(each, Invocation) and each.function == "offset"]
    return tuple(label for label in offsets if any(label in term for term in terms))


def _in_order(terms: list[Term], variables: Iterable[str]) -> tuple[tuple[str, ...], ...]:
    """R puts main effects first, then pairs and so on. Within a term, variables are in the order of the formula."""
    products = list(map(tuple, terms))
    if max(map(len, products), default=0) > 1:
        position = {label: place for place, label in enumerate(variables)}
        products = [tuple(sorted(product, key=position.__getitem__)) for product in products]
        products.sort(key=len)
    return tuple(products)


def _check_size(count: int) -> None:
    if count > MAX_COLUMNS:
        raise UnsupportedError(
            f"The formula expands to more than {MAX_COLUMNS:,} terms, the limit on a model's columns."
        )


class _Algebra:
    """Walks the right-hand side once, noting the variables as they appear and the last word on the intercept.

    A dict whose values are None serves as a set that keeps its order.
    """

    def __init__(self) -> None:
        self.variables: dict[str, Expression] = {}
        self.intercept = True
        self._products_made = 0

    def terms(self, node: Expression, adding: bool) -> list[Term]:
        """The terms of a node. `adding` is false where the node is subtracted, so that 1 removes the intercept."""
        match node:
            case Constant(value) if value in (0, 1):
                self.intercept = bool(value) == adding
                return []
            case Constant():
                raise StatclfError(f"{deparse(node)} is not a term. Put arithmetic inside I(), and names in backticks.")
            case Parenthesised(inner) | Unary("+", inner):
                return self.terms(inner, adding)
            case Unary("-", operand):
                self.terms(operand, not adding)
                return []
            case Chain(base, (("^", exponent),)):
                return self._power(self.terms(base, adding), exponent)
            case Chain(first, rest) if rest[0][0] in ("+", "-"):
                return self._sum([("+", first), *rest], adding)
            case Chain(first, rest) if all(operator in ("*", "/", ":", "%in%") for operator, _ in rest):
                terms = self.terms(first, adding)
                for operator, operand in rest:
                    terms = self._combined(terms, operator, self.terms(operand, adding))
                return terms
            case Chain(_, (("|" | "||", _), *_)):
                raise UnsupportedError(
                    f"({deparse(node)}) is a random effect or a second part of a formula, and mixed models are not "
                    'supported. For a fixed effect of each group, write factor(g). For "or", write I(a == 1 | b == 1).'
                )
            case Chain(_, (("~", _), *_)):
                raise StatclfError(f"'~' has no meaning between terms, in {deparse(node)}. A formula has only one.")
        label = deparse(node)
        self.variables.setdefault(label, node)
        return [frozenset([label])]

    def _sum(self, signed_operands: list[tuple[str, Expression]], adding: bool) -> list[Term]:
        terms: dict[Term, None] = {}
        for sign, operand in signed_operands:
            if sign == "-":
                _check_size(len(terms))
                for term in self.terms(operand, not adding):
                    terms.pop(term, None)
            elif type(operand) is Name:
                # A wide formula adds thousands of names, which are spared the tests for all the other kinds of node.
                label = quoted_name(operand.name)
                self.variables.setdefault(label, operand)
                terms[frozenset((label,))] = None
            else:
                terms.update(dict.fromkeys(self.terms(operand, adding)))
                _check_size(len(terms))
        _check_size(len(terms))
        return list(terms)

    def _combined(self, left: list[Term], operator: str, right: list[Term]) -> list[Term]:
        """The terms of `left operator right`, for one of the operators `:`, `%in%`, `*` and `/`."""
        if operator == ":":
            return self._crossed(left, right)
        if operator == "%in%":
            return self._crossed(left, [_product_of_all(right)])
        if operator == "*":
            return _distinct(left + right + self._crossed(left, right))
        return _distinct(left + self._crossed([_product_of_all(left)], right))

    def _power(self, base: list[Term], exponent: Expression) -> list[Term]:
        """The products of up to `exponent` of the terms."""
        value = exponent.value if isinstance(exponent, Constant) else None
        if not isinstance(value, int | float) or value < 1 or not float(value).is_integer():
            raise StatclfError(
                f"The power ^{deparse(exponent)} crosses terms, so it must be a whole number from 1. "
                "For arithmetic, put it inside I()."
            )
        terms = base
        # A power above the number of terms adds no product.
        for _ in range(min(int(value) - 1, len(base))):
            terms = self._crossed(base, terms)
        return terms

    def _crossed(self, left: list[Term], right: list[Term]) -> list[Term]:
        """The product of each term on the left with each on the right."""
        self._products_made += len(left) * len(right)
        if self._products_made > _MAX_PRODUCTS:
            raise UnsupportedError(f"The formula crosses too many terms: a model's limit is {MAX_COLUMNS:,} columns.")
        terms: dict[Term, None] = {}
        for term in left:
            terms.update(dict.fromkeys(term | other for other in right))
            _check_size(len(terms))
        return list(terms)


def _distinct(terms: list[Term]) -> list[Term]:
    distinct = list(dict.fromkeys(terms))
    _check_size(len(distinct))
    return distinct


def _product_of_all(terms: list[Term]) -> Term:
    return frozenset().union(*terms)
