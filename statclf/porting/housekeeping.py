"""Statements that a port keeps only as comments, and functions that it never calls.

A port runs as if every package were installed, and nobody sat at the prompt.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from statclf.porting.packages import known_packages, split_name
from statclf.porting.syntax import (
    Call,
    FunctionName,
    Known,
    Unportable,
    as_block,
    bare,
    call,
    constant_values,
    is_true,
    rebuilt,
    target_name,
)
from statclf.printing.cells import MAX_PRINT
from statclf.rlang.records import r_gap
from statclf.rlang.tree import (
    EMPTY,
    Application,
    Assignment,
    Braces,
    Chain,
    Constant,
    Definition,
    Expression,
    For,
    If,
    Invocation,
    Member,
    Name,
    Subscript,
    Unary,
    While,
    children,
    parts,
)


def _full_names(**by_package: str) -> list[str]:
    return [f"{package}::{name}" for package, names in by_package.items() for name in names.split()]


_OF_PACKAGES = _full_names(
    base="library require requireNamespace",
    utils="install.packages update.packages remove.packages",
    pacman="p_load",
)
# These are told by their names alone, since the porter does not know their packages.
_INSTALLERS = ("install_github", "install_gitlab", "install_version", "install_cran", "install_url", "install_local")
_OF_WORKSPACE = _full_names(base="attach detach rm remove")
_OF_PROMPT = _full_names(
    base="warnings traceback",
    utils="fix edit View help help.search example demo vignette history savehistory flush.console",
    graphics="identify locator",
    grDevices="dev.new x11 X11 windows quartz",
)
# What these print is about R's own session.
_OF_SESSION = _full_names(base="ls objects search gc", utils="sessionInfo citation packageVersion")
_STATEMENTS = [*_OF_PACKAGES, *_OF_WORKSPACE, *_OF_PROMPT, *_OF_SESSION]
r_gap(*_STATEMENTS, reason="is ported only as a statement of its own")
r_gap(
    *_full_names(base="system system2 shell eval evalq parse source sys.source unlink file.remove"),
    reason="is never ported, since it runs code or removes files",
)
r_gap("base::file.choose", reason="waits for a person, so write the path of the file instead")
r_gap("base::Sys.setlocale", reason="is ported only as a statement that asks for English, which a port always uses")
r_gap("knitr::knit_exit", reason="is ported only as a statement of its own, in a chunk that is always run")

# Those of `options` and `par` that statclf has, and those that it lacks although they change results or printouts.
SETTINGS = ("digits", "width", "scipen", "show.signif.stars", "mfrow", "mfcol")
_SETTINGS_THAT_MATTER = ("contrasts", "na.action", "OutDec", "useFancyQuotes", "show.coef.Pvalues", "str", "encoding")
_ENGLISH = re.compile("en[_-]|English")
_QUIETLY = ("base::invisible", "base::suppressMessages")


def is_housekeeping(node: Expression) -> bool:
    match node:
        case Unary("?") | Call("utils::data"):
            return True
        # Of a document's options, those that decide what is run or shown have been followed or refused by now.
        case Application(Member(Name(name))) if name.removeprefix("knitr::") in ("opts_chunk", "opts_knit"):
            return True
        case Call(meaning, ((None, Call() as inner),)) if meaning in _QUIETLY:
            return is_housekeeping(inner)
        case Call("base::options" | "graphics::par", arguments):
            refuse_lacking_settings(node)
            match dict(arguments).get("max.print"):
                case Constant(float() as most) if most < MAX_PRINT:
                    raise Unportable("statclf has no option max.print")
            if any(isinstance(level, float) and level >= 2 for level in _warning_levels(node) or ()):
                raise Unportable("statclf has no option warn that turns warnings into errors")
            return all(key and key not in SETTINGS for key, _ in arguments)
        case Call("base::Sys.setlocale", (*_, (key, Constant(str() as locale)))):
            has_category = len(node.arguments) == 2
            is_for_dates = locale == "C" and any(each == Constant("LC_TIME") for _, each in node.arguments)
            return (has_category or key == "locale") and (is_for_dates or bool(_ENGLISH.match(locale)))
    return _only_gets_packages(node) or (isinstance(node, Call) and node.meaning in _STATEMENTS)


def refuse_lacking_settings(node: Call) -> None:
    if lacking := [key for key, _ in node.arguments if key in _SETTINGS_THAT_MATTER]:
        raise Unportable(f"statclf has no option {lacking[0]}")


def _warning_levels(node: Call) -> list[float | str] | None:
    """What it gives the option warn. None if that is computed."""
    level = dict(node.arguments).get("warn")
    return [] if level is None or node.meaning != "base::options" else constant_values(level)


def assumptions(node: Expression) -> Iterator[str]:
    """What the port of a statement takes for granted, although it may not hold in R."""
    match node:
        case _ if _only_gets_packages(node):
            return
        case Call("base::options") if _warning_levels(node) is None:
            yield "the option warn is ignored, so warnings never become errors."
    yield from _assumed_within(node)


def _assumed_within(node: Expression) -> Iterator[str]:
    if isinstance(node, Braces):
        for statement in node.statements:
            yield from assumptions(statement.expression)
        return
    if (package := _package_asked_for(node)) is not None and package not in known_packages():
        yield f"the package {package or 'that is named here'} is taken to be installed."
    for child in children(node):
        yield from _assumed_within(child)


def _package_asked_for(node: Expression) -> str | None:
    """None unless it asks whether one package is installed. The name is empty if it is computed."""
    match node:
        case Call("base::require" | "base::requireNamespace" as meaning, arguments) if arguments:
            given = dict(arguments)
            package = given.get("package") or next((each for key, each in arguments if key is None), EMPTY)
            takes_name = meaning == "base::require" and not is_true(given.get("character.only"))
            is_spelt_out = isinstance(package, Constant) or takes_name
            return (is_spelt_out and target_name(package)) or ""
    wanted = _sought_among_installed(node)
    return target_name(wanted) if isinstance(wanted, Constant) else None


def _sought_among_installed(node: Expression) -> Expression | None:
    match node:
        case Chain(wanted, (("%in%", table),)) | Call("base::is.element", ((_, wanted), (_, table))):
            return wanted if _is_installed(table) else None
    return None


def prints_session(node: Expression) -> bool:
    """Whether it stays a comment although R prints its value."""
    match node:
        case Call("base::options" | "graphics::par", ()) | Call("base::Sys.setlocale"):
            return True
        case Call("base::lapply" | "base::sapply"):
            return _only_gets_packages(node)
    return isinstance(node, Call) and node.meaning in _OF_SESSION


def _only_gets_packages(node: Expression) -> bool:
    match node:
        case Braces(statements):
            return bool(statements) and all(_only_gets_packages(each.expression) for each in statements)
        case If(condition, then, otherwise):
            is_question = not any(type(part) in (Assignment, Invocation, Application) for part in parts(condition))
            return is_question and _only_gets_packages(then) and (otherwise is None or _only_gets_packages(otherwise))
        case Call(meaning, ((None, inner),)) if meaning in _QUIETLY:
            return _only_gets_packages(inner)
        case Call("base::lapply" | "base::sapply", (_, (_, function), *_)):
            return _meaning(function) in _OF_PACKAGES or (
                isinstance(function, Definition) and _only_gets_packages(function.body)
            )
    return isinstance(node, Call) and (node.meaning in _OF_PACKAGES or split_name(node.function)[1] in _INSTALLERS)


def _meaning(function: Expression) -> str:
    return function.record.name if isinstance(function, Known | FunctionName) and function.record else ""


def as_if_installed(node: Expression) -> Expression:
    """With an answer in the place of each question about the packages that are installed, or about the prompt."""
    match node:
        case Braces(statements):
            answered = (replace(each, expression=_as_statement(each.expression)) for each in statements)
            return replace(node, statements=tuple(answered))
        case Call("base::require" | "base::requireNamespace"):
            return Constant(True)
        case Call("base::interactive"):
            return Constant(False)
        case _ if (wanted := _sought_among_installed(node)) is not None:
            if isinstance(wanted, Constant):
                return Constant(True)
            return call("base::rep", Constant(True), call("base::length", as_if_installed(wanted)))
        case Call("base::setdiff", (_, (_, table))) if _is_installed(table):
            return call("base::character", Constant(0.0))
        case Call("base::lapply" | "base::sapply", (packages, (_, function), *_)) if (
            _meaning(function) == "base::require"
        ):
            always = Definition((("package", EMPTY),), as_block(Constant(True)))
            return replace(node, arguments=(packages, (None, always)))
    return rebuilt(node, as_if_installed)


def _as_statement(node: Expression) -> Expression:
    """One that only gets packages is left to become a comment, unless R prints the answers of `require`."""
    is_shown = isinstance(node, Call) and any(_meaning(each) == "base::require" for _, each in node.arguments)
    return node if _only_gets_packages(node) and not is_shown else as_if_installed(_unwrapped(node))


def _unwrapped(node: Expression) -> Expression:
    """`invisible({a; b})` as `{a; invisible(b)}`, and likewise its kin, so each statement is ported alone."""
    match node:
        case Assignment(_, value):
            return replace(node, value=_unwrapped(value))
        case Call(meaning, ((None | "expr", inner),)) if meaning in _QUIETLY:
            block = _unwrapped(inner)
            if isinstance(block, Braces) and block.statements:
                *first, last = block.statements
                if not isinstance(last.expression, Assignment | For | While) and meaning == "base::invisible":
                    last = replace(last, expression=replace(node, arguments=((None, last.expression),)))
                return replace(block, statements=(*first, last))
    return node


def _is_installed(table: Expression) -> bool:
    """Whether it stands for the names of the installed packages."""
    match bare(table):
        case Subscript(inner) | Call("base::rownames" | "base::row.names", ((_, inner),)):
            return _is_installed(inner)
        case Call("utils::installed.packages"):
            return True
    return False
