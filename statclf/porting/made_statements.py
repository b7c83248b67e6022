"""Statements that a document does not spell out, and guards around those that it does. Each has R as its source."""

from statclf.internal import internal_dataclass
from statclf.porting.chunk_options import NOT_UNDERSTOOD
from statclf.porting.syntax import (
    can_deparse,
    refused,
)
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.script import parse_script
from statclf.rlang.tree import (
    NULL,
    Assignment,
    Constant,
    Definition,
    Expression,
    Name,
    Statement,
    parts,
)


@internal_dataclass(kw_only=True)
class Guarded(Statement):
    """A statement whose output is hidden, or after whose error the script goes on. `source` has the R that does so."""

    written: str
    is_hidden: bool
    may_fail: bool


def can_write(value: Expression) -> bool:
    return can_deparse(value) and NOT_UNDERSTOOD not in parts(value)


def made(source: str, line: int) -> Statement:
    return parse_script(source, line).statements[0]


def refusal(reason: str, line: int, *, stops: bool = False) -> Statement:
    return Statement(refused(reason, stops=stops), line, "")


def stored(name: str, value: Expression, line: int) -> Statement:
    if can_write(value):
        return made(f"{quoted_name(name)} <- {deparse(value)}", line)
    return Statement(refused(f"the value of {name} is not understood", Assignment(Name(name), NULL)), line, "")


def guarded(statement: Statement, is_hidden: bool, may_fail: bool) -> Statement:
    match statement.expression:
        case Assignment(Name(), Constant() | Definition()):
            may_fail = False
    if not (is_hidden or may_fail) or not statement.source:
        return statement
    source = f"try({{{statement.source}}})" if may_fail else statement.source
    source = f"invisible(utils::capture.output({{{source}}}))" if is_hidden else source
    fields = statement.expression, statement.line, source, statement.above, statement.beside
    return Guarded(*fields, written=statement.source, is_hidden=is_hidden, may_fail=may_fail)
