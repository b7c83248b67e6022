"""From the text of a document to the text of a Python script or notebook."""

import ast
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from statclf.errors import StatclfError
from statclf.porting import code
from statclf.porting.code import Code, Line
from statclf.porting.copies import with_copies
from statclf.porting.documents import Part, read_document
from statclf.porting.housekeeping import as_if_installed, assumptions, prints_session
from statclf.porting.imports import Imports
from statclf.porting.infer import (  # noqa: F401 (Add translations.)
    boosting,
    caret_preparing,
    caret_training,
    e1071_tuning,
    forests,
    margins,
    pictures,
    rpart_verbs,
    text_labels,
)
from statclf.porting.infer.passes import infer
from statclf.porting.knitting import Prose
from statclf.porting.made_statements import Guarded
from statclf.porting.resolve import resolve
from statclf.porting.simplify import simplify
from statclf.porting.syntax import as_block, assigned_names, read_before_assigned
from statclf.porting.typed import DIFFERS
from statclf.porting.write import write
from statclf.rlang.tree import Braces, Statement

_SHOW = "plt.show()"

_HIDDEN = "with hidden_output():"
_SESSION_NOTE = f"{DIFFERS}R prints something here about its own session, which a port does not have."
# Jupytext takes the mark off a comment that could be one of IPython's commands, and starts a cell at some others.
_LIKE_COMMAND = re.compile(
    r"(?:# ?)++(?:(?:cat|cd|cp|mv|rm|rmdir|mkdir|copy|ddir|echo|ls|ldir|ren)(?:$|\s[^=,])|%{1,3}[a-zA-Z]"
    r"|\s*+[?!]\s*+[A-Za-z.~$\\/{}]|\s*+[\w$]++\s*+=\s*+(?:%{1,3}|!)[a-zA-Z])|(?:# )*+\S*\?$"
)
_LIKE_CELL = re.compile(r"#\s*+(?=%%++(?:\s|$)|<codecell>|In\[[0-9 ]*\]|(?:\+|region|\{\{\{).*[=\[])")
_TOO_DEEP = "The script is nested too deeply for Python. Split its longest statements."


class Refusal(NamedTuple):
    line: int
    reason: str


@dataclass(frozen=True)
class Port:
    """The prose of a document, and the lines of each of its top-level statements, chunk by chunk."""

    parts: list[Prose | list[list[Line]]]
    imports: Imports

    @classmethod
    def of(cls, text: str, is_markdown: bool = False, *, verbs_only: bool = False) -> "Port":
        """With `verbs_only` no subscript or operator is Python's own, which gives tests a second opinion."""
        document = read_document(text, is_markdown)
        chunks = [_statements(part) for part in document]
        script = Braces(tuple(statement for chunk in chunks for statement in chunk))
        try:
            resolved = resolve(script)
            answered = as_block(as_if_installed(resolved))
            statements, imports = write(with_copies(infer(simplify(answered), verbs_only=verbs_only)))
            remaining = iter(list(_finished(resolved, statements)))
        except RecursionError:
            raise StatclfError(_TOO_DEEP) from None
        parts: list[Prose | list[list[Line]]] = []
        for part, chunk in zip(document, chunks, strict=True):
            below = [Line(comment=remark and code.comment(remark)) for remark in getattr(part, "below", ())]
            parts.append(part if isinstance(part, Prose) else [*itertools.islice(remaining, len(chunk)), below])
        port = cls(parts, imports)
        noted: set[str] = set()
        for line in port._lines():
            line.notes = [note for note in dict.fromkeys(line.notes) if note not in noted or note.startswith(DIFFERS)]
            noted.update(line.notes)
        return port

    def _lines(self) -> list[Line]:
        statements = (lines for part in self.parts if not isinstance(part, Prose) for lines in part)
        return [line for lines in statements for line in code.every_line(lines)]

    def refusals(self) -> list[Refusal]:
        return [Refusal(*line.refusal) for line in self._lines() if line.refusal]

    def _draws(self) -> bool:
        return any(line.draws for line in self._lines())

    def _imports(self) -> list[str]:
        return self.imports.lines(draws=self._draws())

    def script(self) -> str:
        """Prose becomes cells in the percent format, which editors and Jupytext read."""
        has_prose = any(isinstance(part, Prose) for part in self.parts)
        paragraphs = ["\n".join((["# %%"] if has_prose else []) + self._imports())]
        for part in self.parts:
            if isinstance(part, Prose):
                lines = [code.comment(f"# {line}") for line in part.markdown.split("\n")]
                paragraphs.append("\n".join(["# %% [markdown]", *map(_unlike_cell, lines)]))
            elif lines := [_unlike_command(_unlike_cell(line)) for line in code.laid_out(_joined(part))]:
                paragraphs.append("\n".join(["# %%", *lines] if has_prose else lines))
        paragraphs += [_SHOW] if self._draws() else []
        return _checked("\n\n".join(paragraphs) + "\n")

    def notebook(self) -> str:
        self.script()  # It refuses what Python could not read.
        cells = [("code", "\n".join(self._imports()))]
        for part in self.parts:
            if isinstance(part, Prose):
                cells.append(("markdown", part.markdown))
                continue
            for lines in _cells(part) if len(self.parts) == 1 else [_joined(part)]:
                draws = any(line.draws for line in code.every_line(lines))
                cells.append(("code", "\n".join(code.laid_out(lines) + ([_SHOW] if draws else []))))
        running: dict[str, object] = {"execution_count": None, "outputs": []}
        entries = [
            {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": text.splitlines(keepends=True)}
            | (running if kind == "code" else {})
            for number, (kind, text) in enumerate(cells, 1)
            if text
        ]
        kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
        notebook = {"cells": entries, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
        return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _statements(part: Part) -> tuple[Statement, ...]:
    """Where a statement stays as a comment, that shows what the author wrote."""
    statements = () if isinstance(part, Prose) else part.statements
    return tuple(replace(each, source=each.written) if isinstance(each, Guarded) else each for each in statements)


def _finished(script: Braces, ported: list[list[Line]]) -> Iterator[list[Line]]:
    """The lines of each statement, with the notes and the guards that belong to the whole of it."""
    assigned: set[str] = set()
    for statement, lines in zip(script.statements, ported, strict=True):
        _add_notes(statement, lines)
        yield _in_guards(statement, lines, assigned) if isinstance(statement, Guarded) else lines
        assigned.update(assigned_names(statement.expression))


def _add_notes(statement: Statement, lines: list[Line]) -> None:
    notes = [f"{DIFFERS}{each}" for each in assumptions(statement.expression)]
    with_code = [line for line in lines if line.code is not None]
    is_hidden = isinstance(statement, Guarded) and statement.is_hidden
    if not with_code and not is_hidden and prints_session(statement.expression):
        notes.append(_SESSION_NOTE)
    if notes and lines:
        start_of_comment = max(len(lines) - statement.source.count("\n") - 1 - bool(statement.beside), 0)
        (with_code[0] if with_code else lines[start_of_comment]).notes += notes


def _in_guards(statement: Guarded, lines: list[Line], assigned: set[str]) -> list[Line]:
    """In the `with` blocks that its chunk's options ask for. Earlier statements have `assigned` these variables."""
    start = next((place for place, line in enumerate(lines) if line.code is not None), len(lines))
    body = lines[start:]
    if all(line.code is None or line.is_definition or line.refusal for line in body):
        return lines
    if statement.may_fail:
        node = statement.expression
        replaced = sorted(assigned.intersection(assigned_names(node)) | read_before_assigned(node))
        guard = code.call(Code("errors_allowed"), list(map(code.string, replaced)))
        body = [Line(Code("with ", guard, ":"), body=body)]
    if statement.is_hidden and any(line.code and "(" in line.code.text for line in code.every_line(lines)):
        body = [Line(Code(_HIDDEN), body=body)]
    return [*lines[:start], *body]


def _joined(statements: list[list[Line]]) -> list[Line]:
    """The lines of a chunk. One block hides all its output, where each statement has had a block of its own."""
    lines = [line for statement in statements for line in statement]
    hidden = [place for place, line in enumerate(lines) if line.code and line.code.text == _HIDDEN]
    if not hidden:
        return lines
    first = hidden[0]
    last = hidden[-1]
    bodies = (line.body if line.code and line.code.text == _HIDDEN else [line] for line in lines[first : last + 1])
    block = Line(Code(_HIDDEN), body=[line for body in bodies for line in body or ()])
    return [*lines[:first], block, *lines[last + 1 :]]


def _unlike_cell(line: str) -> str:
    """A backslash keeps a comment from starting a cell, and Markdown does not show it before a sign."""
    found = _LIKE_CELL.match(line, len(line) - len(line.lstrip()))
    return f"{line[: found.end()]}\\{line[found.end() :]}" if found else line


def _unlike_command(line: str) -> str:
    """A second mark is Jupytext's own way to keep a comment. After a backslash it would also bare the next line."""
    text = line.lstrip()
    if not (text.startswith("#") and _LIKE_COMMAND.match(text)):
        return line
    return (
        line.removesuffix(text) + ("" if text.startswith(("##", "# #")) else "# ") + text + " #" * text.endswith("\\")
    )


def _cells(statements: list[list[Line]]) -> list[list[Line]]:
    """A script's paragraphs. A notebook ends a picture with its cell, so all that draws on one stays in one cell."""
    cells: list[list[Line]] = [[]]
    picture = 0  # the cell in which the latest picture began
    for lines in statements:
        if lines and lines[0].code is None and not lines[0].comment:
            cells.append([])
        cells[-1] += lines
        ways = [line.draws for line in code.every_line(lines) if line.draws]
        if ways[:1] == ["adds"]:
            cells[picture:] = [[line for cell in cells[picture:] for line in cell]]
        elif ways:
            picture = len(cells) - 1
    return cells


def _checked(source: str) -> str:
    try:
        compile(source, "port", "exec", dont_inherit=True, flags=ast.PyCF_ONLY_AST)
    except (SyntaxError, RecursionError, MemoryError):
        raise StatclfError(_TOO_DEEP) from None
    return source
