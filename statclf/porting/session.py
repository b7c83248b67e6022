"""Calls that manage an R session: packages, data sets, attached frames, and what only a person at the prompt needs."""

from statclf.porting import code, library
from statclf.porting.code import Code, Line
from statclf.porting.matching import by_parameter
from statclf.porting.scope import Scope
from statclf.porting.script import Attached
from statclf.porting.syntax import Unportable, can_deparse, target_name
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import Application, Arguments, Constant, Expression, If, Invocation, Member, Name, Unary, parts

_LOADS = ("library", "require")
_QUIET = ("suppressMessages", "suppressWarnings", "suppressPackageStartupMessages", "invisible")
_OPTIONS = ("digits", "width")
_LAYOUTS = ("mfrow", "mfcol")
_TRUE = (Constant(True), Name("T"))


def housekeeping(node: Expression, source: str, scope: Scope) -> list[Line] | None:
    """The lines for a statement of this kind, most of them comments. None for any other statement."""
    comment = code.commented_out(source) if source else []
    match node:
        case Unary("?"):
            return comment
        case Application(Member(Name(name), member)) if name.removeprefix("knitr::") in ("opts_chunk", "opts_knit"):
            _refuse_redirection(node, scope)
            if member != "get" and any(key is None and not _is_spelt_out(options) for key, options in node.arguments):
                raise Unportable("options that are computed may decide which chunks are run")
            return comment
        case If() if any(isinstance(part, Invocation) and part.function == "install.packages" for part in parts(node)):
            _refuse_redirection(node, scope)
            for part in parts(node):
                if isinstance(part, Invocation) and part.function in _LOADS:
                    housekeeping(part, "", scope)
            return comment
        case Invocation(function, ((None, Invocation() as inner),)) if function in _QUIET:
            return housekeeping(inner, source, scope)
        case Invocation(function, arguments) if not scope.has_function(function):
            return _call(function.rpartition("::")[2], arguments, comment, scope)
    return None


def _is_spelt_out(options: Expression) -> bool:
    match options:
        case Invocation("list" | "c", arguments):
            return all(key for key, _ in arguments)
    return isinstance(options, Constant)


def _refuse_redirection(node: Expression, scope: Scope) -> None:
    """A statement must not become a comment if it decides which later ones run, or in which folder."""
    for part in parts(node):
        function = part.function if isinstance(part, Invocation) else ""
        if (reason := library.REDIRECTING.get(function.rpartition("::")[2])) and not scope.has_function(function):
            raise Unportable(reason)
        if isinstance(part, Invocation | Application):
            options = dict(part.arguments)
            if options.get("eval", _TRUE[0]) not in _TRUE:
                raise Unportable("the option eval decides which chunks are run")
            if "root.dir" in options:
                raise Unportable("the option root.dir changes the folder that files are read from and written to")


def _call(function: str, arguments: Arguments, comment: list[Line], scope: Scope) -> list[Line] | None:
    script = scope.script
    names = [name for key, each in arguments if key in (None, "package") and (name := target_name(each))]
    if function in library.HOUSEKEEPING or (function in ("par", "options") and not arguments):
        return comment
    if function in _LOADS:
        script.packages[:0] = [name for name in names[:1] if name not in script.packages]
        return comment
    if function in ("rm", "remove"):
        _remove(arguments, scope)
        return comment
    if function == "detach":
        given = deparse(arguments[0][1]).strip('"') if arguments and can_deparse(arguments[0][1]) else None
        script.packages = [each for each in script.packages if given != f"package:{each}"]
        places = [place for place, each in enumerate(script.attached) if given in (None, each.name)]
        script.attached = [each for place, each in enumerate(script.attached) if place not in places[:1]]
        return comment
    if function == "attach":
        return comment + _attach(by_parameter("attach", arguments, "what warn.conflicts")["what"], scope)
    if function == "data":
        return _load(arguments, scope) or comment
    if (
        function in ("options", "par")
        and arguments
        and all(key and key not in (*_OPTIONS, *_LAYOUTS) for key, _ in arguments)
    ):
        if function == "options" and any(key in ("scipen", "contrasts", "na.action", "OutDec") for key, _ in arguments):
            raise Unportable(f"statclf has no option {arguments[0][0]}")
        return comment
    return None


def _remove(arguments: Arguments, scope: Scope) -> None:
    """Once a variable is gone, its name means an attached column or a data set again."""
    for key, node in arguments:
        is_all = key == "list" and isinstance(node, Invocation) and node.function == "ls" and not node.arguments
        for name in list(scope.kinds) if is_all else [target_name(node) or ""] if key is None else []:
            if scope.parent is None and not scope.loop_depth:
                scope.kinds.pop(name, None)


def _attach(node: Expression, scope: Scope) -> list[Line]:
    script, frame, lines = scope.script, scope.port(node), []
    name = deparse(node) if can_deparse(node) else ""
    if scope.parent is not None:
        raise Unportable("attach inside a function is not ported")
    # R attaches a copy, which later changes to the variable do not reach.
    is_changed = script.outline.last_assigned.get(name, -1) >= script.place
    if not isinstance(node, Name) or is_changed or name in (script.earlier or script).reloaded:
        copy = code.name(script.names.extra(f"{target_name(node) or 'frame'}_attached", script.place))
        lines.append(Line(Code(copy, " = ", frame.code)))
        frame = frame._replace(code=copy)
    script.attached = [Attached(name, frame), *script.attached]
    script.ever_attached.insert(0, script.attached[0])
    return lines


def _load(arguments: Arguments, scope: Scope) -> list[Line]:
    package = next((target_name(each) for key, each in arguments if key == "package"), None)
    lines = []
    for name in (target_name(each) for key, each in arguments if key is None):
        if name is None or not scope.script.has_data_set(name):
            raise Unportable(f"statclf has no data set {name}")
        frame = scope.script.data_set(name, scope.script.edition(name, package))
        lines.append(Line(Code(scope.assign(name, frame.kind), " = ", frame.code)))
    return lines
