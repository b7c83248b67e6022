"""The algebra of a formula's right-hand side, in R's order and with R's labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from statclf.arguments import checks_methods
from statclf.errors import StatclfError, UnsupportedError, warn
from statclf.formulas.formula import DOT, Formula, sides, two_sided, with_dot
from statclf.formulas.slips import refuse_lone_powers
from statclf.inputs.results import DataInR, in_r
from statclf.rlang.deparser import deparse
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

_MAX_PRODUCTS = 1_000_000

Term: TypeAlias = frozenset[str]


@checks_methods
@dataclass(frozen=True, repr=False)
class Terms:
    """A formula, expanded. Users read `formula`, `term_labels`, `order` and `intercept`."""

    formula: Formula
    response: Expression | None
    intercept: bool
    variables: dict[str, Expression]  # by label, in order of appearance; those of removed terms too, as in R
    products: tuple[tuple[str, ...], ...]  # the variables of each term
    offsets: tuple[str, ...]

    @property
    def term_labels(self) -> list[str]:
        return [":".join(product) for product in self.products]

    @property
    def order(self) -> list[int]:
        return [len(product) for product in self.products]

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """Labels of the variables that some term uses."""
        used = {label for product in self.products for label in product}
        return tuple(label for label in self.variables if label in used)

    def formula_of(self, products: Iterable[Sequence[str]]) -> Formula:
        """This model's response, offsets and intercept with other terms made of its variables."""
        kept = [*sorted(products, key=len), *((offset,) for offset in self.offsets)]
        summands = [joined(":", [self.variables[label] for label in product]) for product in kept]
        rest = [("+", summand) for summand in summands[1:]] + [("-", Constant(1.0))] * (not self.intercept)
        first = summands[0] if summands else Constant(1.0)
        return two_sided(self.response, Chain(first, tuple(rest)) if rest else first)

    def __repr__(self) -> str:
        return f"{self.formula!r}\nTerms: {', '.join(self.term_labels) or '(none)'}"


@in_r.register
def _terms_in_r(terms: Terms) -> DataInR:
    return DataInR("terms formula", terms.formula)


def expand(formula: object, columns: Iterable[str] | None = None) -> Terms:
    """The terms of a formula. A dot stands for each of `columns` that the response doesn't use."""
    response, predictors = sides(formula)
    if any(part == DOT for part in parts(predictors)):
        if columns is None:
            raise StatclfError('A formula with "." needs data to say what the dot stands for.')
        taken = names_in(response) if response else set()
        # The response may be a column that is named with its frame, as in Auto$mpg or Auto[, "mpg"].
        compound = (part.name for part in (parts(response) if response else ()) if isinstance(part, Part))
        words = (token for name in compound for token in tokenise(name))
        taken |= {unquoted(token) for token in words if token.kind in ("name", "backticked", "string")}
        others: list[Expression] = [Name(column) for column in columns if column not in taken]
        _check_size(len(others))
        predictors = with_dot(predictors, joined("+", others or [Constant(1.0)]), inside_calls=False)
    algebra = _Algebra()
    terms = algebra.terms(predictors, adding=True)
    if response and (repeated := frozenset([deparse(response)])) in terms:
        warn(f"The response {deparse(response)} is on the right-hand side too, and was dropped there.")
        terms.remove(repeated)
    used = frozenset().union(*terms)
    offsets = tuple(label for label, variable in algebra.variables.items() if label in used and _is_offset(variable))
    position = {label: index for index, label in enumerate(algebra.variables)}
    products = [tuple(sorted(term, key=position.__getitem__)) for term in terms if term.isdisjoint(offsets)]
    ordered = tuple(sorted(products, key=len))
    return Terms(two_sided(response, predictors), response, algebra.intercept, algebra.variables, ordered, offsets)


def updated(old: Terms, change: object) -> Formula:
    """R's `update.formula`: each dot in `change` stands for that side of the old formula."""
    refuse_lone_powers(change)
    response, predictors = sides(change)
    if old.response:
        response = with_dot(response or DOT, old.response, inside_calls=True)
    new = expand(two_sided(response, with_dot(predictors, sides(old.formula)[1], inside_calls=False)))
    return new.formula_of(new.products)


def _is_offset(variable: Expression) -> bool:
    return isinstance(variable, Invocation) and variable.function == "offset"


def _check_size(count: int) -> None:
    if count > MAX_COLUMNS:
        raise UnsupportedError(
            f"The formula expands to more than {MAX_COLUMNS:,} terms, the limit on a model's columns."
        )


class _Algebra:
    """Walks the right-hand side once, noting variables as they appear and the last word on the intercept."""

    def __init__(self) -> None:
        self.variables: dict[str, Expression] = {}
        self.intercept = True
        self.products_made = 0

    def terms(self, node: Expression, adding: bool) -> list[Term]:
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
                return self.power(self.terms(base, adding), exponent)
            case Chain(first, rest) if rest[0][0] in ("+", "-"):
                return self.sum([("+", first), *rest], adding)
            case Chain(first, rest) if all(operator in ("*", "/", ":", "%in%") for operator, _ in rest):
                terms = self.terms(first, adding)
                for operator, operand in rest:
                    terms = self.combine(terms, operator, self.terms(operand, adding))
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

    def sum(self, signed: list[tuple[str, Expression]], adding: bool) -> list[Term]:
        terms: dict[Term, None] = {}
        for sign, operand in signed:
            for term in self.terms(operand, adding == (sign == "+")):
                if sign == "+":
                    terms.setdefault(term)
                else:
                    terms.pop(term, None)
            _check_size(len(terms))
        return list(terms)

    def combine(self, left: list[Term], operator: str, right: list[Term]) -> list[Term]:
        if operator == ":":
            return self.cross(left, right)
        if operator == "%in%":
            return self.cross(left, [frozenset().union(*right)])
        added = right + self.cross(left, right) if operator == "*" else self.cross([frozenset().union(*left)], right)
        terms = list(dict.fromkeys(left + added))
        _check_size(len(terms))
        return terms

    def power(self, base: list[Term], exponent: Expression) -> list[Term]:
        value = exponent.value if isinstance(exponent, Constant) else None
        if not isinstance(value, int | float) or value < 1 or not float(value).is_integer():
            raise StatclfError(
                f"The power ^{deparse(exponent)} crosses terms, so it must be a whole number from 1. "
                "For arithmetic, put it inside I()."
            )
        terms = base
        for _ in range(min(int(value) - 1, len(base))):
            terms = self.cross(base, terms)
        return terms

    def cross(self, left: list[Term], right: list[Term]) -> list[Term]:
        self.products_made += len(left) * len(right)
        if self.products_made > _MAX_PRODUCTS:
            raise UnsupportedError(f"The formula crosses too many terms: a model's limit is {MAX_COLUMNS:,} columns.")
        terms: dict[Term, None] = {}
        for term in left:
            terms.update(dict.fromkeys(term | other for other in right))
            _check_size(len(terms))
        return list(terms)
