"""A script as steps, each of which is some R beside its port."""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from statclf.errors import StatclfError
from statclf.porting import code
from statclf.porting.code import Line
from statclf.porting.documents import read_document
from statclf.porting.knitting import Prose
from statclf.porting.port import Port
from statclf.porting.syntax import target_name
from statclf.porting.transcripts import answers_of, is_transcript
from statclf.porting.typed import DIFFERS
from statclf.rlang.script import parse_script
from statclf.rlang.tree import (
    Assignment,
    Braces,
    Definition,
    Expression,
    For,
    Invocation,
    Name,
    Statement,
    children,
)


@dataclass(frozen=True)
class Step:
    """A top-level statement. In a transcript it is all that was typed at one prompt, since that shares its output."""

    line: int
    source: str
    tree: Braces
    is_readable: bool  # If not, the tree has only what it seems to assign and call.
    python: str
    notes: tuple[str, ...]  # the port's comments on how it differs from R
    answer: str | None = None  # what a transcript shows below it

    @property
    def is_comment(self) -> bool:
        """Whether the port keeps it only as a comment, as it does `library` and `ls()`."""
        is_quoted = code.comment(f"# {self.source}".split("\n")[0]) in self.python
        return is_quoted and self.python_without_effects() == ast.unparse(ast.parse(self.python))

    def python_without_effects(self) -> str:
        """A port gets a data set or loaded variable at its first use. Later steps need it if this one is left out."""
        nodes = [node for node in ast.parse(self.python).body if isinstance(node, ast.Assign)]
        return "\n".join(ast.unparse(node) for node in nodes if _loads_data(node.value))


@dataclass(frozen=True)
class Script:
    imports: str
    steps: list[Step]
    is_transcript: bool

    @classmethod
    def of(cls, text: str, is_markdown: bool) -> "Script":
        port = Port.of(text, is_markdown)
        nodes = ast.parse(port.script()).body
        imports = "\n".join(ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
        steps: list[Step] = []
        for part, ported in zip(read_document(text, is_markdown), port.parts, strict=True):
            if isinstance(part, Prose) or isinstance(ported, Prose):
                continue
            # An option of a document that is not ported has a place in the port, and no R of its own.
            statements = part.statements if isinstance(part, Braces) else [Statement(Braces(()), part.line, "")]
            steps += map(_step, statements, ported)
        lines = text.removeprefix("\ufeff").split("\n")
        has_chunks = is_markdown or any(line.lstrip().startswith("```{") for line in lines)
        if has_chunks or not is_transcript(lines):
            return cls(imports, steps, False)
        return cls(imports, list(_by_prompt(steps, answers_of(lines))), True)


def _loads_data(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("data"), [ast.Constant()]) | ast.Subscript(ast.Name("loaded"), ast.Constant()):
            return True
    return False


def _step(statement: Statement, lines: list[Line]) -> Step:
    notes = (note for line in code.every_line(lines) for note in line.notes if note.startswith(DIFFERS))
    # What is judged must be the very text that R gets, which for a chunk may be more than its author wrote.
    try:
        tree = parse_script(statement.source)
        is_readable = True
    except StatclfError:
        tree = Braces((statement,))
        is_readable = False
    return Step(statement.line, statement.source, tree, is_readable, "\n".join(code.laid_out(lines)), tuple(notes))


def _by_prompt(steps: list[Step], answers: dict[int, tuple[int, str]]) -> Iterator[Step]:
    for (_, answer), group in itertools.groupby(steps, lambda step: answers.get(step.line, (step.line, ""))):
        typed = list(group)
        yield replace(
            typed[0],
            source="; ".join(step.source for step in typed),
            tree=Braces(tuple(statement for step in typed for statement in step.tree.statements)),
            is_readable=all(step.is_readable for step in typed),
            python="\n".join(step.python for step in typed),
            notes=tuple(note for step in typed for note in step.notes),
            answer=answer,
        )


def names_read(node: Expression) -> set[str]:
    """The variables and functions that it may take from earlier steps."""
    match node:
        case Name(name):
            return {name}
        case Assignment(Name(), value):
            return names_read(value)
        case For(variable, values, body):
            return names_read(values) | (names_read(body) - {variable})
        case Definition(parameters, _):
            return set().union(*map(names_read, children(node))) - dict(parameters).keys()
        case Braces(statements):
            read: set[str] = set()
            assigned: set[str] = set()
            for statement in statements:
                read |= names_read(statement.expression) - assigned
                if isinstance(statement.expression, Assignment):
                    assigned |= names_assigned(statement.expression)
            return read
    called = {node.function} if isinstance(node, Invocation) else set()
    return called.union(*map(names_read, children(node)))


def names_assigned(node: Expression, *, is_in_function: bool = False) -> set[str]:
    """The variables of the workspace that it may change, also through a function that it defines."""
    is_in_function |= isinstance(node, Definition)
    names = set().union(*(names_assigned(child, is_in_function=is_in_function) for child in children(node)))
    if isinstance(node, Assignment) and (node.is_outer or not is_in_function):
        names.add(target_name(node.target) or "")
    if isinstance(node, For) and not is_in_function:
        names.add(node.variable)
    return names
