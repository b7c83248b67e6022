"""The option `eval`, where it chooses statements by number, or is a condition for the running script."""

from collections.abc import Iterable

from statclf.porting.chunks import SourceLine
from statclf.porting.knitr_calls import without_package
from statclf.porting.made_statements import made, stored
from statclf.porting.syntax import (
    bare,
    constant_values,
    target_name,
)
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import (
    Assignment,
    Braces,
    Chain,
    Constant,
    Expression,
    For,
    If,
    Invocation,
    Name,
    Statement,
    Unary,
    While,
    names_in,
    parts,
)

# A condition that calls only these gives the same answer each time that it is asked.
_STEADY_FUNCTIONS = ("isTRUE", "isFALSE", "identical", "interactive", "is_html_output", "is_latex_output")


def positions_of(value: Expression) -> list[float] | None:
    """The numbers of an `eval` such as `-(2:3)`, if they are spelt out."""
    match bare(value):
        case Constant(float() as number):
            return [number]
        case Unary("-", operand) if (numbers := positions_of(operand)) is not None:
            return [-number for number in numbers]
        case Invocation("c", arguments) if None not in (found := [positions_of(each) for _, each in arguments]):
            return [number for numbers in found for number in numbers or ()]
        case Chain():
            if values := constant_values(value):
                return [float(each) for each in values]
    return None


def chosen(statements: Iterable[Statement], lines: list[SourceLine], positions: list[float] | None) -> list[Statement]:
    """knitr counts a comment or a blank line as an expression, and statements that share a line as one."""
    if positions is None:
        return list(statements)
    named = {abs(int(position)) for position in positions}
    is_negative = min(positions, default=0) < 0
    kept = []
    continued = 0  # lines so far that only continue a statement
    for each in statements:
        if (each.line - lines[0].number + 1 - continued in named) != is_negative:
            kept.append(each)
        continued += each.source.count("\n")
    return kept


def on_condition(
    condition: Expression, statements: list[Statement], line: int, *, each_alone: bool
) -> tuple[list[Statement], list[Statement]]:
    """What works out the condition, and the statements under it.

    R prints only the last value in braces, so an `if` ends with each statement that may have one to print.
    """
    groups: list[list[Statement]] = [[]]
    for each in statements:
        groups[-1].append(each)
        if each_alone or not isinstance(each.expression, Assignment | For | While):
            groups.append([])
    groups = [group for group in groups if group]
    changed = {
        target_name(part.target)
        for each in statements
        for part in parts(each.expression)
        if isinstance(part, Assignment)
    }
    called = {without_package(part.function) for part in parts(condition) if isinstance(part, Invocation)}
    start = []
    if len(groups) != 1 and not (called <= set(_STEADY_FUNCTIONS) and changed.isdisjoint(names_in(condition))):
        start.append(stored("knitr.runs", condition, line))
        condition = Name("knitr.runs")
    branches = []
    for group in groups:
        source = "\n".join([f"if ({deparse(condition)}) {{", *(each.source for each in group), "}"])
        test = made(deparse(condition), line).expression  # Later stages tell nodes apart by their identity.
        branches.append(Statement(If(test, Braces(tuple(group)), None), group[0].line, source))
    return start, branches
