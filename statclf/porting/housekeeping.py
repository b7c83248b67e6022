"""Statements that a port keeps only as comments, and functions that it never calls."""

from statclf.porting.syntax import Call, Unportable, is_true
from statclf.rlang.records import r_gap
from statclf.rlang.tree import Application, Constant, Expression, If, Invocation, Member, Name, Unary, parts

# They load packages, manage the workspace, or serve only a person at the prompt.
_COMMENTED = {
    "base": "library require attach detach rm remove ls objects search getwd dir list.files gc warnings traceback",
    "utils": "fix edit View help help.search example demo vignette install.packages update.packages remove.packages "
    "sessionInfo history savehistory citation packageVersion flush.console",
    "graphics": "identify locator",
    "grDevices": "dev.new x11 X11 windows quartz",
    "pacman": "p_load",
}
_STATEMENTS = [f"{package}::{name}" for package, names in _COMMENTED.items() for name in names.split()]
r_gap(*_STATEMENTS, reason="is ported only as a statement of its own")
r_gap(
    *(
        f"base::{name}"
        for name in [
            "system",
            "system2",
            "shell",
            "eval",
            "evalq",
            "parse",
            "source",
            "sys.source",
            "unlink",
            "file.remove",
        ]
    ),
    reason="is never ported, since it runs code or removes files",
)
# Without these a script would go on, and read or overwrite files that R leaves alone.
_REDIRECTING = ("base::setwd", "base::quit", "base::q", "knitr::knit_exit")
r_gap(_REDIRECTING[0], reason="changes the folder that files are read from and written to")
r_gap(*_REDIRECTING[1:], reason="ends the script")

SETTINGS = ("digits", "width", "mfrow", "mfcol")  # those of `options` and `par` that statclf has
_SETTINGS_THAT_MATTER = ("scipen", "contrasts", "na.action", "OutDec")


def is_housekeeping(node: Expression) -> bool:
    match node:
        case Unary("?") | Call("utils::data"):
            return True
        case Application(Member(Name(name), member)) if name.removeprefix("knitr::") in ("opts_chunk", "opts_knit"):
            _refuse_redirection(node)
            if member != "get" and any(key is None and not _is_spelt_out(options) for key, options in node.arguments):
                raise Unportable("options that are computed may decide which chunks are run")
            return True
        case If() if any(isinstance(part, Call) and part.meaning == "utils::install.packages" for part in parts(node)):
            _refuse_redirection(node)
            return True
        case Call("base::invisible" | "base::suppressMessages", ((None, Call() as inner),)):
            return is_housekeeping(inner)
        case Call("base::options" | "graphics::par", arguments):
            if lacking := [key for key, _ in arguments if key in _SETTINGS_THAT_MATTER]:
                raise Unportable(f"statclf has no option {lacking[0]}")
            return all(key and key not in SETTINGS for key, _ in arguments)
    return isinstance(node, Call) and node.meaning in _STATEMENTS


def _is_spelt_out(options: Expression) -> bool:
    match options:
        case Call("base::list" | "base::c", arguments):
            return all(key for key, _ in arguments)
    return isinstance(options, Constant)


def _refuse_redirection(node: Expression) -> None:
    """A statement must not become a comment if it decides which later ones run, or in which folder."""
    for part in parts(node):
        if isinstance(part, Call) and part.meaning in _REDIRECTING:
            raise Unportable(part.record.gap)
        if isinstance(part, Invocation | Application):
            options = dict(part.arguments)
            if "eval" in options and not is_true(options["eval"]):
                raise Unportable("the option eval decides which chunks are run")
            if "root.dir" in options:
                raise Unportable("the option root.dir changes the folder that files are read from and written to")
