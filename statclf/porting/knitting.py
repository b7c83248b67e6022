"""What knitr does with a document, as a script that does the same.

Each statement's `source` is R that has the statement's effect outside knitr. So a chunk that is run only on some
condition becomes `if` statements, and a change of folder is undone where knitr would undo it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from statclf.porting.chunk_code import ChunkCode
from statclf.porting.chunk_conditions import chosen, on_condition, positions_of
from statclf.porting.chunk_options import Options, front_matter_of, options_of, texts_of, truth_of
from statclf.porting.chunks import Chunk, Text, split_document
from statclf.porting.knitr_calls import Reach, obstacle, options_set_by, without_package
from statclf.porting.made_statements import can_write, guarded, made, refusal, stored
from statclf.porting.syntax import (
    Unportable,
    refused,
)
from statclf.porting.unreadable import read_chunk, unread_chunk
from statclf.rlang.deparser import deparse
from statclf.rlang.script import RSyntaxError, parse_script
from statclf.rlang.tree import (
    NULL,
    Assignment,
    Braces,
    Constant,
    Invocation,
    Name,
    Statement,
    parts,
)

_INLINE = re.compile(r"(?<!^``)`(?:r[ #]|\{r\} )([^`]+)`", re.MULTILINE)
# Chunks of any other engine are only text.
_PROGRAM_ENGINES = (
    "awk bash c cat cc coffee eviews exec fortran fortran95 gawk go groovy haskell julia lein mysql node octave perl "
    "php psql python Rcpp Rscript ruby sas scala sed sh sql stan stata targets zsh"
)


@dataclass(frozen=True)
class Prose:
    markdown: str


def knitted(document: str) -> list[Prose | Braces]:
    """The document's prose and code in order. A chunk that is not run is prose."""
    return _Knitter(document).parts()


class _Knitter:
    def __init__(self, document: str) -> None:
        self.front = front_matter_of(document)
        body = document[len(self.front.text) :]
        self.pieces = list(split_document(body.split("\n"), self.front.text.count("\n") + 1))
        self.defaults = dict(self.front.options)
        self.code = ChunkCode(piece for piece in self.pieces if isinstance(piece, Chunk))
        self.reach = Reach()
        self.has_moved = False
        self.has_exited = False

    def parts(self) -> list[Prose | Braces]:
        found: list[Prose | Braces] = []
        prose = [f"# {self.front.title}"] if self.front.title else []

        def add(statements: Iterable[Statement], below: tuple[str, ...] = ()) -> None:
            if (code := Braces(tuple(statements), below)).statements or below:
                end_prose()
                found.append(code)

        def end_prose() -> None:
            if markdown := "\n".join(prose).strip("\n").rstrip():
                found.append(Prose(markdown))
            prose.clear()

        add([*self._parameters(), *self._move_to_root(1), *self._inline(Text(1, self.front.text))])
        for piece in self.pieces:
            code = None if self.has_exited or isinstance(piece, Text) else self._chunk(piece)
            if code is None:
                prose.append(piece.markdown)
            else:
                add(code.statements, code.below)
            if isinstance(piece, Text) and not self.has_exited:
                add(self._inline(piece))
        end_prose()
        return found

    def _parameters(self) -> list[Statement]:
        values = Invocation("list", tuple(self.front.parameters.items()))
        return [stored("params", values, 1)] if values.arguments else []

    # A chunk

    def _chunk(self, chunk: Chunk) -> Braces | None:
        """None if knitr does not run it."""
        try:
            own = options_of(chunk)
        except Unportable as error:
            return unread_chunk("\n".join(text for _, text in chunk.code), chunk.line, str(error))
        options = {name: value for name, value in (self.defaults | own).items() if value != NULL}
        run = options.get("eval", Constant(True))
        if truth_of(run) is False:
            return None
        try:
            if not _is_r(chunk, options):
                return _of_other_engine(chunk, options)
            lines = self.code.of(chunk, options)
            code = read_chunk("\n".join(text for _, text in lines), [number for number, _ in lines] or [chunk.line])
            is_certain = isinstance(run, Constant) or truth_of(run) or positions_of(run) is not None
            if not (is_certain or can_write(run)):
                raise Unportable("the option eval is not understood")
        except Unportable as error:
            return Braces((refusal(str(error), chunk.line, stops=True),))
        statements = chosen(code.statements, lines, positions_of(run))
        statements = [each for statement in statements for each in self._followed(statement, bool(is_certain))]
        is_hidden, may_fail, listed = self._guards(options, chunk.line)
        start: list[Statement] = []
        if not is_certain:
            start, statements = on_condition(run, statements, chunk.line, each_alone=may_fail)
        body = self._in_folder([guarded(each, is_hidden, may_fail) for each in statements], chunk.line)
        return Braces((*listed, *start, *body, *self._move_to_root(chunk.line)), code.below)

    def _guards(self, options: Options, line: int) -> tuple[bool, bool, list[Statement]]:
        """Whether the output is hidden, whether errors are allowed, and a refusal of each such option in doubt."""
        settings: dict[str, object] = {}
        listed = []
        for name in ("include", "results", "error", *(["output"] if self.front.is_quarto else [])):
            value = options.get(name, Constant(None))
            settings[name] = value.value if isinstance(value, Constant) else truth_of(value)
            if settings[name] is None and not isinstance(value, Constant):
                listed.append(refusal(f"the chunk option {name} is computed, so the chunk runs without it", line))
        is_left_out = settings["include"] in (False, "FALSE")
        is_hidden = is_left_out or settings["results"] in (False, "hide") or settings.get("output") is False
        # knitr also takes the number 0 for "go on", and stops at an error that the document would not show.
        may_fail = settings["error"] is True or (settings["error"] == 0 and settings["error"] is not False)
        return is_hidden, may_fail and not is_left_out, listed

    def _in_folder(self, statements: list[Statement], line: int) -> list[Statement]:
        """knitr undoes a `setwd` at the end of its chunk."""
        if not any(self.reach.may_call(each, "setwd") for each in statements):
            return statements
        return [made("knitr.folder <- getwd()", line), *statements, made("setwd(knitr.folder)", line)]

    def _move_to_root(self, line: int) -> list[Statement]:
        """The option root.dir holds from the next chunk on."""
        root = self.defaults.pop("root.dir", NULL)
        if root == NULL:
            return []
        if self.has_moved or not can_write(root):
            return [refusal("the option root.dir is ported only once, and where it is understood", line, stops=True)]
        self.has_moved = True
        return [made(f"setwd({deparse(root)})", line)]

    # Code that speaks to knitr

    def _followed(self, statement: Statement, is_certain: bool) -> list[Statement]:
        """Take note of the functions that it defines and the options that it sets."""
        node = statement.expression
        self.reach.learn_from(statement)
        if is_certain and isinstance(node, Invocation) and without_package(node.function) == "knit_exit":
            self.has_exited = True
            return [replace(made("invisible()", statement.line), above=(*statement.above, f"# {statement.source}"))]
        if is_certain and (options := options_set_by(node)) is not None:
            return [*self._set(options, statement.line), statement]
        for part in parts(node):
            if reason := obstacle(part):
                return [replace(statement, expression=refused(reason, stops=True))]
        return [statement]

    def _set(self, options: Options, line: int) -> Iterator[Statement]:
        """An option that is computed keeps the value that it has now."""
        for name, value in options.items():
            is_spelt_out = truth_of(value) is not None or isinstance(value, Constant) or value == NULL
            if name in ("eval", "root.dir") and not is_spelt_out:
                yield stored(f"knitr.{name}", value, line)
                value = Name(f"knitr.{name}")
            self.defaults[name] = value

    def _inline(self, text: Text) -> list[Statement]:
        """Inline code stays in the prose. It is also run if later code could tell that it was not."""
        statements: list[Statement] = []
        line = text.line
        counted = 0
        for found in _INLINE.finditer(text.markdown):
            line += text.markdown.count("\n", counted, found.start())
            counted = found.start()
            try:
                code = parse_script(found[1], line)
            except RSyntaxError:
                continue
            for each in filter(self.reach.lasts, code.statements):
                statements += [guarded(one, True, False) for one in self._followed(each, True)]
        return [*self._in_folder(statements, line), *self._move_to_root(line)]


def _is_r(chunk: Chunk, options: Options) -> bool:
    return _engine(chunk, options).lower() == "r"


def _engine(chunk: Chunk, options: Options) -> str:
    if chunk.engine.lower() != "r" or "engine" not in options:
        return chunk.engine
    if not (names := texts_of(options["engine"])):
        raise Unportable("the chunk option engine is computed")
    return names[0]


def _of_other_engine(chunk: Chunk, options: Options) -> Braces | None:
    """Another program may change files, as `system` does, and a query may assign its result."""
    engine = _engine(chunk, options)
    if engine not in _PROGRAM_ENGINES.split():
        return None
    results = [Assignment(Name(name), NULL) for name in texts_of(options.get("output.var", NULL)) or ()]
    refusal = refused(f"the chunk is for the engine {engine}, not for R", Invocation("system", ()), *results)
    return Braces((Statement(refusal, chunk.line, "", tuple(f"# {text}" for _, text in chunk.code)),))
