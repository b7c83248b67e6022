"""Refuse two common slips in formulas, with a message that says what to write.

One is `x^2` for a square, which R accepts and reads as plain `x`. The other is a column such as `house price` without
its backticks, where the parser's own message would not name the column.

In a parsed formula, a `Chain` is a run of operands joined by operators, such as `a + b + c`, and an `Invocation` is a
function call.
"""

import re
from collections.abc import Collection, Iterator

from statclf.errors import StatclfError
from statclf.formulas.formula import DOT, as_formula_text, sides
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.tree import Chain, Constant, Expression, Invocation, Parenthesised, Subscript, children

_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|'[^']*'")
_INTERCEPT_TERMS = {Constant(0), Constant(1)}


def refuse_lone_powers(formula: object, factors: Collection[str] = ()) -> None:
    """Refuse `x^2` as a term, since it crosses x with itself and so is x again.

    It is allowed for a variable among `factors`, of which no square can have been meant.
    """
    text = as_formula_text(formula)
    if "^" not in text and "**" not in text:
        return  # A formula of thousands of terms is spared the walk.
    _, right_side = sides(text)
    for node in algebra_in(right_side):
        match node:
            case Chain(base, (("^", Constant(exponent)),)) if exponent != 1:
                variable = _only_variable(base)
                if variable is not None and variable != DOT and deparse(variable) not in factors:
                    raise StatclfError(
                        f"In a formula, {deparse(node)} crosses a variable with itself, which adds nothing. "
                        f"For its power, write I({deparse(node)})."
                    )


def _only_variable(node: Expression) -> Expression | None:
    """The variable in a part of a formula, or None unless it has exactly one."""
    leaves = {part for part in algebra_in(node) if not isinstance(part, Chain | Parenthesised)}
    variables = leaves - _INTERCEPT_TERMS
    return variables.pop() if len(variables) == 1 else None


def algebra_in(node: Expression) -> Iterator[Expression]:
    """The node and its parts, but not the insides of variables such as `I(x^2)`, where operators are arithmetic."""
    yield node
    if not isinstance(node, Invocation | Subscript):
        for child in children(node):
            yield from algebra_in(child)


def refuse_bare_names(arguments: Collection[object], columns: Collection[str]) -> None:
    """Refuse expressions that spell out a column whose name needs backticks.

    Call this only when the expressions cannot be parsed or name an unknown column, since `a-b` is sound as it stands
    if `a` and `b` are columns too. Those of `arguments` that are not text are passed over.
    """
    texts = [argument for argument in arguments if isinstance(argument, str)]
    unquoted = " ~ ".join(_QUOTED.sub("", text) for text in texts)
    candidates = [name for name in columns if name in unquoted]
    # One name may be part of another, so the longest is the likeliest to be meant.
    for name in sorted(candidates, key=len, reverse=True):
        stands_alone = re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", unquoted)
        has_letter = any(map(str.isalpha, name))
        if stands_alone and has_letter and quoted_name(name) != name:
            raise StatclfError(f"The column '{name}' is not a plain name, so write it in backticks: `{name}`.")
