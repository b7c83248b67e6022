"""From the text of a document to the text of a Python script or notebook."""

import ast
import json
from dataclasses import dataclass
from typing import NamedTuple

import statclf.porting.collecting  # noqa: F401  It registers the last of the translations.
from statclf.arguments import checks_arguments
from statclf.errors import StatclfError, listing, warn
from statclf.porting import code
from statclf.porting.blocks import ECHO, BlockWriter, remarks
from statclf.porting.code import Line
from statclf.porting.documents import Prose, UnportedOption, read_document
from statclf.porting.scope import Scope
from statclf.porting.script import Outline, Script
from statclf.rlang.tree import Braces

_IMPORT = "from statclf.r import *"
_PYPLOT = "import matplotlib.pyplot as plt"
_SHOW = "plt.show()"


class Refusal(NamedTuple):
    line: int
    reason: str


@dataclass(frozen=True)
class Port:
    """The prose of a document, and the lines of each of its top-level statements, chunk by chunk."""

    parts: list[Prose | list[list[Line]]]

    @classmethod
    def of(cls, text: str, is_markdown: bool = False) -> "Port":
        """The first pass learns how the script's functions are called, and which names of statclf the port needs."""
        document = read_document(text, is_markdown)
        outline = Outline(
            Braces(tuple(each for part in document if isinstance(part, Braces) for each in part.statements))
        )
        script = None
        while True:
            script = Script(outline, script)
            block = BlockWriter(Scope(script, assigned=set(outline.assignments)))
            port = cls([part if isinstance(part, Prose) else _chunk(part, block) for part in document])
            if script.earlier is not None and script.called <= script.avoided:
                break
        noted: set[str] = set()
        for line in port._lines():
            line.notes = [note for note in dict.fromkeys(line.notes) if note not in noted]
            noted.update(line.notes)
        return port

    def _lines(self) -> list[Line]:
        statements = (lines for part in self.parts if not isinstance(part, Prose) for lines in part)
        return [line for lines in statements for line in code.every_line(lines)]

    def refusals(self) -> list[Refusal]:
        return [Refusal(*line.refusal) for line in self._lines() if line.refusal]

    def _imports(self) -> list[str]:
        return [_PYPLOT, "", _IMPORT] if any(line.draws for line in self._lines()) else [_IMPORT]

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


def _chunk(chunk: Braces | UnportedOption, block: BlockWriter) -> list[list[Line]]:
    if isinstance(chunk, UnportedOption):
        return [[block.not_ported(chunk.line, chunk.reason)]]
    script, statements = block.scope.script, []
    for statement in chunk.statements:
        lines = block.statement(statement, ECHO)
        # A data set is loaded just before its first use, below that statement's comments.
        above = len(statement.above)
        statements.append([*lines[:above], *script.loads, *lines[above:]])
        script.loads = []
        script.place += 1
    return [*statements, remarks(chunk.below)]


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
        raise StatclfError("The script is nested too deeply for Python. Split its longest statements.") from None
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
