"""From the text of a document to the text of a Python script or notebook."""

import ast
import importlib
import itertools
import json
from dataclasses import dataclass
from typing import NamedTuple

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError, listing, warn
from statclf.porting import code
from statclf.porting.code import Line
from statclf.porting.copies import with_copies
from statclf.porting.documents import Part, Prose, UnportedOption, read_document
from statclf.porting.infer.passes import infer
from statclf.porting.resolve import resolve
from statclf.porting.simplify import simplify
from statclf.porting.syntax import refused
from statclf.porting.typed import DIFFERS
from statclf.porting.write import write
from statclf.rlang.tree import Braces, Statement

_IMPORT = "from statclf.r import *"
_PYPLOT = "import matplotlib.pyplot as plt"
_SHOW = "plt.show()"
_TOO_DEEP = "The script is nested too deeply for Python. Split its longest statements."


class Refusal(NamedTuple):
    line: int
    reason: str


@dataclass(frozen=True)
class Port:
    """The prose of a document, and the lines of each of its top-level statements, chunk by chunk."""

    parts: list[Prose | list[list[Line]]]
    uses_copy: bool

    @classmethod
    def of(cls, text: str, is_markdown: bool = False, *, verbs_only: bool = False) -> "Port":
        """With `verbs_only` no subscript or operator is Python's own, which gives tests a second opinion."""
        importlib.import_module("statclf.r")  # It makes the records, and itself imports this module.
        document = read_document(text, is_markdown)
        chunks = [_statements(part) for part in document]
        script = Braces(tuple(statement for chunk in chunks for statement in chunk))
        try:
            statements, imported = write(with_copies(infer(simplify(resolve(script)), verbs_only=verbs_only)))
        except RecursionError:
            raise StatclfError(_TOO_DEEP) from None
        remaining = iter(statements)
        parts: list[Prose | list[list[Line]]] = []
        for part, chunk in zip(document, chunks, strict=True):
            below = [Line(comment=remark and code.comment(remark)) for remark in getattr(part, "below", ())]
            parts.append(part if isinstance(part, Prose) else [*itertools.islice(remaining, len(chunk)), below])
        port = cls(parts, "copy" in imported)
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

    def _imports(self) -> list[str]:
        draws = any(line.draws for line in self._lines())
        return [*(["from copy import copy", ""] if self.uses_copy else []), *([_PYPLOT, ""] if draws else []), _IMPORT]

    def script(self) -> str:
        """Prose becomes cells in the percent format, which editors and Jupytext read."""
        has_prose = any(isinstance(part, Prose) for part in self.parts)
        paragraphs = ["\n".join((["# %%"] if has_prose else []) + self._imports())]
        for part in self.parts:
            if isinstance(part, Prose):
                lines = [code.comment(f"# {line}") for line in part.markdown.split("\n")]
                paragraphs.append("\n".join(["# %% [markdown]", *lines]))
            elif lines := code.laid_out([line for statement in part for line in statement]):
                paragraphs.append("\n".join(["# %%", *lines] if has_prose else lines))
        paragraphs += [_SHOW] if _PYPLOT in self._imports() else []
        return _checked("\n\n".join(paragraphs) + "\n")

    def notebook(self) -> str:
        self.script()  # It refuses what Python could not read.
        cells = [("code", "\n".join(self._imports()))]
        for part in self.parts:
            if isinstance(part, Prose):
                cells.append(("markdown", part.markdown))
                continue
            for lines in _cells(part) if len(self.parts) == 1 else [[line for each in part for line in each]]:
                draws = any(line.draws for line in lines)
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
    if isinstance(part, UnportedOption):
        return (Statement(refused(part.reason, stops=True), part.line, ""),)
    return () if isinstance(part, Prose) else part.statements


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


@checks_arguments
def port(text: str) -> str:
    """The Python for the text of an R script, an R Markdown or Quarto document, or a console transcript.

    The text is read, and never run. A statement that cannot be ported stays as a comment, followed by a call that
    raises an error, and a warning lists those statements.

    R: none.

    >>> print(port("fit <- lm(mpg ~ wt, data = mtcars); coef(fit)"))
    from statclf.r import *
    <BLANKLINE>
    mtcars = data("mtcars")
    fit = lm("mpg ~ wt", data=mtcars)
    rprint(coef(fit))
    <BLANKLINE>
    """
    if not isinstance(text, str):
        raise StatclfError("port takes the text of a script. For a file, write port(Path(name).read_text()).")
    result = Port.of(text)
    if refusals := result.refusals():
        warn(f"Some statements are not ported: {listing(f'line {line} ({reason})' for line, reason in refusals)}.")
    return result.script()
