"""Formulas that don't mean what their writer most likely meant."""

import re
from collections.abc import Collection, Iterator

from statclf.errors import StatclfError
from statclf.formulas.formula import DOT, sides
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.tree import Chain, Constant, Expression, Invocation, Parenthesised, Subscript, children

_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|'[^']*'")


def refuse_lone_powers(formula: object, factors: Collection[str] = ()) -> None:
    """In a formula `x^2` crosses x with itself, which is x again. For one of the `factors`, no square can be meant."""
    for node in algebra_in(sides(formula)[1]):
        match node:
            case Chain(base, (("^", Constant(exponent)),)) if exponent != 1:
                variables = {part for part in algebra_in(base) if not _is_algebra(part)} - {Constant(0), Constant(1)}
                if len(variables) == 1 and DOT not in variables and deparse(variables.pop()) not in factors:
                    raise StatclfError(
                        f"In a formula, {deparse(node)} crosses a variable with itself, which adds nothing. "
                        f"For its power, write I({deparse(node)})."
                    )


def _is_algebra(node: Expression) -> bool:
    return isinstance(node, Chain | Parenthesised)


def algebra_in(node: Expression) -> Iterator[Expression]:
    """The node and its parts, but not the insides of variables, where operators are arithmetic."""
    yield node
    if not isinstance(node, Invocation | Subscript):
        for child in children(node):
            yield from algebra_in(child)


def refuse_bare_names(texts: Collection[object], columns: Collection[str]) -> None:
    """For expressions that cannot be read or that name no column: say so if they spell one that needs backticks."""
    bare = " ~ ".join(_QUOTED.sub("", text) for text in texts if isinstance(text, str))
    for name in sorted((name for name in columns if name in bare), key=len, reverse=True):
        stands_alone = re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", bare)
        if stands_alone and quoted_name(name) != name and any(map(str.isalpha, name)):
            raise StatclfError(f"The column '{name}' is not a plain name, so write it in backticks: `{name}`.")
