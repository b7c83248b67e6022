"""A formula as text and as two sides, such as `y` and `x + log(z)` in `y ~ x + log(z)`.

The sides are expression trees (see `rlang/tree.py`). New formulas are always written from trees, and never by pasting
names together, so that a name with a space or an operator in it stays one name.
"""

import sys
from typing import TYPE_CHECKING, TypeVar

from statclf.errors import StatclfError
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.parser import parse
from statclf.rlang.tree import Chain, Expression, Invocation, Name, Parenthesised, Subscript, Unary, names_in_all

if TYPE_CHECKING:
    from formulaic.parser.types import Factor, Term

Given = TypeVar("Given")

# In a fit the dot stands for all the other columns, and in `update` for that side of the old formula.
DOT = Name(".")


class Formula(str):
    """A formula's text, which prints as in R and goes wherever a formula string does."""

    def __repr__(self) -> str:
        return deparse(parse(str(self)), cutoff=60)


def sides(formula: object) -> tuple[Expression | None, Expression]:
    """The response, or None if there is none, and the right-hand side."""
    text = as_formula_text(formula)
    match parse(text):
        case Unary("~", predictors):
            return None, predictors
        case Chain(response, (("~", predictors),)):
            return response, predictors
    raise StatclfError(f'A formula has exactly one "~", as in "y ~ x + z". This is not one: {text[:200]}')


def as_formula_text(formula: object) -> str:
    """What the user gave as a formula, as a plain string. Whatever is not a formula's text is refused."""
    text = formula_text(formula)
    if not isinstance(text, str):
        raise StatclfError(f'The formula must be a string such as "y ~ x + z", not a {type(text).__name__}.')
    return str(text)


def two_sided(response: Expression | None, predictors: Expression) -> Formula:
    """The formula that has these sides. It is the inverse of `sides`."""
    if response is None:
        return Formula(deparse(Unary("~", predictors)))
    return Formula(deparse(Chain(response, (("~", predictors),))))


def names_in_texts(*arguments: object) -> set[str]:
    """The names in those of a call's arguments that are R expressions, as `subset="Year < 2005"` is."""
    return names_in_all(parse(text) for text in arguments if isinstance(text, str))


def with_dot(expression: Expression, meaning: Expression, *, inside_calls: bool, grouped: bool = False) -> Expression:
    """The expression with `meaning` in the place of each dot.

    A dot within a call, as in `log(.)`, is replaced only if `inside_calls`. `grouped` says that the expression is the
    operand of an operator, which would split a `meaning` such as `a + b` unless that is put in parentheses.
    """

    def replaced(part: Expression, *, grouped: bool) -> Expression:
        return with_dot(part, meaning, inside_calls=inside_calls, grouped=grouped)

    match expression:
        case Name("."):
            return Parenthesised(meaning) if grouped and isinstance(meaning, Chain | Unary) else meaning
        case Parenthesised(inner):
            return Parenthesised(replaced(inner, grouped=False))
        case Unary(operator, operand):
            return Unary(operator, replaced(operand, grouped=True))
        case Chain(first, rest):
            first_operator = rest[0][0]
            others = tuple((operator, replaced(operand, grouped=True)) for operator, operand in rest)
            return Chain(replaced(first, grouped=first_operator != "+"), others)
        case Invocation(function, arguments) if inside_calls:
            return Invocation(function, tuple((name, replaced(each, grouped=False)) for name, each in arguments))
        case Subscript(target, indices, is_double) if inside_calls:
            return Subscript(replaced(target, grouped=True), indices, is_double)
    return expression


# Formulas that were made with the library formulaic.


def formula_text(given: Given) -> Given | str:
    """A `formulaic.Formula` as text, to be read by R's grammar like any other. Anything else is returned as it is."""
    # Nobody can have made such a formula without importing formulaic, so it need not be imported to ask.
    formulaic = sys.modules.get("formulaic")
    if formulaic is None or not isinstance(given, formulaic.Formula):
        return given
    left = getattr(given, "lhs", ())
    right = getattr(given, "rhs", given)
    is_simple = isinstance(right, formulaic.SimpleFormula) and isinstance(left, formulaic.SimpleFormula | tuple)
    if not is_simple or len(left) > 1:
        raise StatclfError("A formulaic.Formula must have at most one response, and one right-hand side.")
    terms = [_term_text(term) for term in right]
    # formulaic lists the intercept as the term 1, whereas R has an intercept unless it is removed.
    summands = [term for term in terms if term != "1"]
    if "1" not in terms:
        summands.insert(0, "0")
    elif not summands:
        summands = ["1"]
    response = "".join(map(_term_text, left))
    return f"{response} ~ {' + '.join(summands)}".strip()


def _term_text(term: "Term") -> str:
    return ":".join(map(_variable_text, term.factors))


def _variable_text(variable: "Factor") -> str:
    if variable.eval_method.value == "lookup":
        return quoted_name(variable.expr)
    # formulaic has dropped the braces of {x ** 2}, without which its operators would cross terms.
    has_operator = isinstance(parse(variable.expr), Chain | Unary)
    return f"I({variable.expr})" if has_operator else variable.expr
