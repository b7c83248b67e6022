"""What the text of a script shows of the strings that it computes, and so of the files that it names."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from statclf.porting.packages import split_name
from statclf.porting.syntax import PIPES, target_name
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Application,
    Arguments,
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    For,
    If,
    Invocation,
    Name,
    Parenthesised,
    Statement,
    Subscript,
    children,
    parts,
)

# All the strings that an expression may give, or None if the text does not show them.
Texts: TypeAlias = frozenset[str] | None

URL = re.compile(r"\s{0,9}\b(?!file:)[a-z][a-z0-9+]{1,9}://", re.IGNORECASE)
_LEAVES_FOLDER = re.compile(r"^\s*([/\\~|]|[A-Za-z][\w+.-]*:|(X11_)?clipboard)|(^|[/\\])\.\.([/\\]|$)")
_MOST_TEXTS = 1000  # Each piece that is pasted multiplies them.
_LONGEST = 4096  # characters of a path
_DEEPEST = 30  # variables that are defined by one another
# No number leads out of a folder, so one stands for all.
_NUMBER = frozenset({"0"})
_GIVE_NUMBERS = {"seq_len", "seq_along", "length", "nrow", "ncol", "round", "as.integer", "as.numeric", "Sys.Date"}
_ARITHMETIC = {":", "+", "-", "*", "/", "^", "%%", "%/%"}
_SEPARATORS = {"paste": " ", "paste0": "", "file.path": "/"}
_KEEP_PATH = {"file", "gzfile", "bzfile", "xzfile", "as.character", "normalizePath", "path.expand"}
# Temporary files lie within the check's folder, and so does the working directory. The others name no file.
_STAY_INSIDE = {"getwd", "setwd", "tempdir", "stdout", "stderr", "textConnection"}


def leaves_folder(path: str) -> bool:
    """Whether it is absolute, starts at the home folder, goes up, or is a pipe, a URL or the clipboard."""
    return bool(_LEAVES_FOLDER.search(path))


def unpiped(node: Expression) -> Expression:
    """`x |> f(y)` as `f(x, y)`. Anything else stays as it is."""
    if not isinstance(node, Chain) or not any(_is_pipe(operator) for operator, _ in node.rest):
        return node
    value = node.first
    for operator, into in node.rest:
        into = Invocation(into.name, ()) if _is_pipe(operator) and isinstance(into, Name) else into
        if not _is_pipe(operator):
            value = Chain(value, ((operator, into),))
        elif not isinstance(into, Invocation):
            value = Application(into, ((None, value),))
        elif any(each in (Name("."), Name("_")) for _, each in into.arguments):
            value = Invocation("invisible", ((None, value), (None, into)))
        else:
            value = Invocation(into.function, ((None, value), *into.arguments))
    return value


def _is_pipe(operator: str) -> bool:
    return operator in (*PIPES, "%T>%", "%<>%")


def calls_in(node: Expression) -> Iterator[Invocation]:
    """Every call by name, with the value of a pipe among its arguments."""
    waiting = [node]
    while waiting:
        part = unpiped(waiting.pop())
        if isinstance(part, Invocation):
            yield part
        waiting += reversed(children(part))


def argument_for(formals: list[str], arguments: Arguments) -> Expression | None:
    """The argument that R gives to the last of these formals: by its name, the start of its name, or its place."""
    by_formal = {key: value for key, value in arguments if key in formals}
    for key, value in arguments:
        if key and key not in formals:
            by_formal |= {formal: value for formal in formals if formal.startswith(key) and formal not in by_formal}
    if formals[-1] in by_formal:
        return by_formal[formals[-1]]
    unnamed = [value for key, value in arguments if key is None]
    if Name("...") in unnamed and "..." not in formals:
        return Name("...")
    place = sum(formal not in by_formal for formal in formals[:-1])
    return unnamed[place] if place < len(unnamed) and "..." not in formals else None


class Strings:
    """A variable may hold whatever the script assigns to its name, at any time and in any function."""

    def __init__(self, script: Braces) -> None:
        self.constants: set[str] = set()
        self._assigned: dict[str, list[Expression | None]] = defaultdict(list)
        self._known: dict[str, Texts] = {}
        self._depth = 0
        self._has_hidden_assignments = False
        for part in parts(script):
            match part:
                case Constant(str() as text):
                    self.constants.add(text)
                case Assignment(Name(name), value) | For(name, value):
                    self._assigned[name].append(value)
                case Assignment(target):
                    self._assigned[target_name(target) or ""].append(None)
                case Definition(parameters):
                    for name, _ in parameters:
                        self._assigned[name].append(None)
                case Invocation("assign", ((_, Constant(str() as name)), *_)):
                    self._assigned[name].append(None)
                case Invocation("assign" | "list2env" | "load"):
                    self._has_hidden_assignments = True

    def is_variable(self, name: str) -> bool:
        return name in self._assigned

    def of(self, node: Expression) -> Texts:
        match node:
            case Constant(str() as text):
                return frozenset({text})
            case Constant():
                return _NUMBER
            case Chain(_, rest) if all(operator in _ARITHMETIC for operator, _ in rest):
                return _NUMBER
            case Name(name):
                return self._of_variable(name)
            case Parenthesised(inner) | Subscript(inner) | Braces((Statement(inner),)):
                return self.of(inner)
            case If(_, then, Braces() as otherwise):
                return self._of_any([then, otherwise])
            case Invocation(function, arguments):
                return self._of_call(split_name(function)[1], arguments)
        return frozenset() if node in (NULL, EMPTY) else None

    def _of_any(self, nodes: list[Expression | None]) -> Texts:
        found = [self.of(node) if node else None for node in nodes]
        return None if None in found else frozenset().union(*filter(None, found))

    def _of_variable(self, name: str) -> Texts:
        if name not in self._known and name in self._assigned and self._depth < _DEEPEST:
            self._known[name] = None  # One that is computed from itself may grow into anything.
            self._depth += 1
            self._known[name] = None if self._has_hidden_assignments else self._of_any(self._assigned[name])
            self._depth -= 1
        return self._known.get(name)

    def _of_call(self, function: str, arguments: Arguments) -> Texts:
        unnamed = [value for key, value in arguments if key is None]
        named = {key: value for key, value in arguments if key}
        if function in self._assigned and any(isinstance(each, Definition) for each in self._assigned[function]):
            return None
        if function in _GIVE_NUMBERS:
            return _NUMBER
        if function in _STAY_INSIDE or (function == "tempfile" and not unnamed and named.keys() <= {"fileext"}):
            return frozenset({"."})
        if function in _KEEP_PATH and unnamed:
            return self.of(unnamed[0])
        if function in ("c", "seq"):
            return self._of_any([value for _, value in arguments])
        if function in _SEPARATORS and named.keys() <= {"sep"}:
            separator = Constant(_SEPARATORS[function]) if function != "paste" or not named else named["sep"]
            return self._pasted([each for piece in unnamed for each in (separator, piece)][1:])
        match function, unnamed:
            case "sprintf", [Constant(str() as pattern), *values] if not named:
                between = re.split(r"%[-+0-9.]*[dsfgi]", pattern)
                if len(between) == len(values) + 1 and "%" not in "".join(between):
                    pairs = zip(map(Constant, between), [*values, Constant("")], strict=True)
                    return self._pasted([each for pair in pairs for each in pair])
        return None

    def _pasted(self, pieces: list[Expression]) -> Texts:
        found = list(map(self.of, pieces))
        choices = [texts or {""} for texts in found]
        if None in found or math.prod(map(len, choices)) > _MOST_TEXTS:
            return None
        # A string that is pasted to itself again and again would double each time.
        if sum(max(map(len, texts)) for texts in choices) > _LONGEST:
            return None
        return frozenset(map("".join, itertools.product(*choices)))
