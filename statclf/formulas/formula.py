"""A formula's two sides, its printed form, and what its dots stand for."""

import sys
from typing import TYPE_CHECKING, TypeVar

from statclf.errors import StatclfError
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.parser import parse
from statclf.rlang.tree import Chain, Expression, Invocation, Name, Parenthesised, Subscript, Unary, names_in

if TYPE_CHECKING:
    from formulaic.parser.types import Factor, Term

Given = TypeVar("Given")

DOT = Name(".")


class Formula(str):
    """A formula's text, which prints as in R and goes wherever a formula string does."""

    def __repr__(self) -> str:
        return deparse(parse(str(self)), cutoff=60)


def two_sided(response: Expression | None, predictors: Expression) -> Formula:
    return Formula(deparse(Unary("~", predictors) if response is None else Chain(response, (("~", predictors),))))


def formula_text(given: Given) -> Given | str:
    """A `formulaic.Formula` as text, to be read by R's grammar like any other. Anything else is returned as it is."""
    formulaic = sys.modules.get("formulaic")
    if formulaic is None or not isinstance(given, formulaic.Formula):
        return given
    left = getattr(given, "lhs", ())
    right = getattr(given, "rhs", given)
    if (
        not isinstance(right, formulaic.SimpleFormula)
        or not isinstance(left, formulaic.SimpleFormula | tuple)
        or len(left) > 1
    ):
        raise StatclfError("A formulaic.Formula must have at most one response, and one right-hand side.")
    terms = list(map(_term_text, right))
    others = [term for term in terms if term != "1"]
    summands = (others or ["1"]) if "1" in terms else ["0", *others]
    return f"{''.join(map(_term_text, left))} ~ {' + '.join(summands)}".strip()


def _term_text(term: "Term") -> str:
    def text(factor: "Factor") -> str:
        if factor.eval_method.value == "lookup":
            return quoted_name(factor.expr)
        # formulaic has dropped the braces of {x ** 2}, without which its operators would cross terms.
        return f"I({factor.expr})" if isinstance(parse(factor.expr), Chain | Unary) else factor.expr

    return ":".join(map(text, term.factors))


def sides(formula: object) -> tuple[Expression | None, Expression]:
    """The response, if there is one, and the right-hand side."""
    formula = formula_text(formula)
    if not isinstance(formula, str):
        raise StatclfError(f'The formula must be a string such as "y ~ x + z", not a {type(formula).__name__}.')
    match parse(str(formula)):
        case Unary("~", predictors):
            return None, predictors
        case Chain(response, (("~", predictors),)):
            return response, predictors
    raise StatclfError(f'A formula has exactly one "~", as in "y ~ x + z". This is not one: {formula[:200]}')


def names_in_texts(*arguments: object) -> set[str]:
    """The names in those of a call's arguments that are expressions, as `subset="Year < 2005"` is."""
    return {name for text in arguments if isinstance(text, str) for name in names_in(parse(text))}


def with_dot(expression: Expression, meaning: Expression, *, inside_calls: bool, grouped: bool = False) -> Expression:
    """Put `meaning` in the place of each dot, in parentheses where an operator would otherwise split it."""

    def replaced(part: Expression, grouped: bool) -> Expression:
        return with_dot(part, meaning, inside_calls=inside_calls, grouped=grouped)

    match expression:
        case Name("."):
            return Parenthesised(meaning) if grouped and isinstance(meaning, Chain | Unary) else meaning
        case Parenthesised(inner):
            return Parenthesised(replaced(inner, False))
        case Unary(operator, operand):
            return Unary(operator, replaced(operand, True))
        case Chain(first, rest):
            others = tuple((operator, replaced(operand, True)) for operator, operand in rest)
            return Chain(replaced(first, rest[0][0] != "+"), others)
        case Invocation(function, arguments) if inside_calls:
            return Invocation(function, tuple((name, replaced(argument, False)) for name, argument in arguments))
        case Subscript(target, indices, is_double) if inside_calls:
            return Subscript(replaced(target, True), indices, is_double)
    return expression
