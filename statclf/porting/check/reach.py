"""Which steps must not be run, because they may reach beyond the check's folder. This is judged from the text."""

import functools
import re
from collections.abc import Iterator, Mapping

from statclf.porting.check.paths import URL, Strings, argument_for, calls_in, leaves_folder, unpiped
from statclf.porting.check.steps import Step, names_assigned, names_read
from statclf.porting.packages import known_packages, split_name
from statclf.porting.syntax import is_true, target_name
from statclf.rlang.records import RECORDS
from statclf.rlang.tree import (
    Application,
    Assignment,
    Chain,
    Constant,
    Definition,
    Expression,
    Invocation,
    Member,
    Name,
    Subscript,
    Unary,
    children,
    parts,
)

_NEVER_RUN_BY_REASON = {
    "reaches the shell": "system system2 shell shell.exec pipe fifo Sys.which zip unzip tar untar Rcmd Rprof pskill "
    "makeCluster makePSOCKcluster makeForkCluster registerDoParallel mcparallel texi2dvi texi2pdf embedFonts bitmap "
    "dev2bitmap dev.print sourceCpp cppFunction evalCpp latex dvi package.skeleton aspell",
    "reaches the network": "url download.file curlGetHeaders socketConnection serverSocket make.socket nsl url.show "
    "browseURL RSiteSearch available.packages old.packages new.packages download.packages packageStatus bug.report "
    "create.post help.request help.start startDynamicHelp getCRANmirrors chooseCRANmirror chooseBioCmirror "
    "getSymbols get.hist.quote getHdata",
    "changes R's packages": "install.packages update.packages remove.packages install_github p_load p_install",
    "changes R's environment": "Sys.setenv Sys.unsetenv readRenviron Sys.umask",
    "makes a link, which may lead out of the folder": "file.symlink file.link Sys.junction",
    "runs code that the script does not show": "source sys.source eval evalq eval.parent eval_tidy parse str2lang "
    "str2expression dget as.function body<- environment<- trace example demo knit knit_child knit2html knit2pdf render "
    "Sweave dyn.load library.dynam .Call .C .Fortran .External .Internal .Primitive getFromNamespace getAnywhere "
    "getExportedValue getNamespace asNamespace baseenv as.environment assignInNamespace",
    "opens a window or waits for a person": "View fix edit file.edit file.show data.entry page file.choose "
    "choose.files choose.dir x11 X11 windows win.graph quartz identify locator menu select.list vignette browser",
}
_NEVER_RUN = {name: reason for reason, names in _NEVER_RUN_BY_REASON.items() for name in names.split()}

# For each function that writes or deletes, its formals up to the one that takes the path. "..." is every argument.
_WRITERS_BY_FORMALS = {
    "x file": "write write.table write.csv write.csv2 write.matrix write.ftable write.dcf dput dump fwrite",
    "object file": "saveRDS",
    "text con": "writeLines",
    "object con": "writeBin writeChar",
    "... file": "cat capture.output save dev.copy dev.copy2pdf dev.copy2eps",
    "file": "sink pdf postscript xfig pictex save.image savehistory",
    "filename": "png jpeg bmp tiff svg cairo_pdf cairo_ps win.metafile ggsave savePlot",
    "description": "file gzfile bzfile xzfile",
    "con": "open truncate",
    "dir": "setwd",
    "x": "unlink",
    "path": "dir.create Sys.setFileTime",
    "paths": "Sys.chmod",
    "from to": "file.copy",
    "...": "file.remove file.create file.rename file.append",
}
_WRITERS = {name: formals.split() for formals, names in _WRITERS_BY_FORMALS.items() for name in names.split()}
_READING_MODES = tuple(map(Constant, ("r", "rt", "rb")))
# These print, unless they are given a file.
_PRINTERS = {"cat", "writeLines", "dput", "capture.output"}
# These call their second argument with one value at a time.
_MAPPERS = {"lapply", "sapply", "map", "walk"}
# Other packages' functions are known only by how they and their arguments are named.
_OTHER_WRITER = re.compile(r"(^|[._])(write|(gg)?save|export|dump|delete(?!\.response))", re.IGNORECASE)
_READER = re.compile(
    r"(^|[._])(read(?!line$)|load(?!ing)|import(?!ance))|^(fread|scan|excel_sheets|vroom|fromJSON|count\.fields|xmlParse|htmlParse)"
)
_PATH_ARGUMENT = re.compile(r"file(name|_?path)?|path|con|out(file|put|dir)?|dest(file|dir)?|dir|save_name")
# A name among their arguments is a column, whatever function has that name too.
_TAKE_COLUMNS = {"subset", "transform", "with", "aes", "select", "filter", "mutate", "arrange", "group_by", "count"}
_NAME_THEIR_ENTRIES = {"c", "list", "switch", "transform", "tibble", "mutate", "summarise", "summarize"}
_LOOKS_AT_FILES = {"list.files", "list.dirs", "dir", "Sys.glob"}
_TAKES_NAME_OF_FUNCTION = {"do.call", "match.fun", "get", "get0", "mget", "getFunction", "call", "exec", "invoke"}
_CALLS_FUNCTION = re.compile(r"[a-z]?apply|Map|Reduce|Filter|Find|Position|Vectorize|Negate|outer|by|aggregate|sweep")
# Reaching out is what these are for.
_OUTWARD_PACKAGES = {"DBI", "devtools", "usethis", "httr", "rvest", "ggmap", "quantmod", "shiny", "learnr"}
_OUTWARD_PACKAGES |= {"rstudioapi", "rmarkdown", "rgl", "pacman", "future", "furrr"}


@functools.cache
def _known_functions() -> frozenset[str]:
    packages = (package for name, package in known_packages().items() if name not in _OUTWARD_PACKAGES)
    return frozenset(split_name(name)[1] for name in RECORDS).union(*(package.functions for package in packages))


@functools.cache
def _takes_only_values() -> frozenset[str]:
    """statclf's own functions that neither call an argument nor store it."""
    names = (name for name, record in RECORDS.items() if record.function and not record.calls)
    return frozenset(split_name(name)[1] for name in names) - {"c", "list", "invisible", "identity", "rev", "assign"}


def _is_trusted(package: str) -> bool:
    return package in known_packages() and package not in _OUTWARD_PACKAGES


def _path_read(call: Invocation) -> Expression | None:
    if not _READER.search(split_name(call.function)[1]) or "text" in dict(call.arguments):
        return None
    return argument_for(["file"], call.arguments) or next((value for _, value in call.arguments), None)


def _only_prints(name: str, call: Invocation) -> bool:
    """Whether it maps a printer over one list, as `lapply(x, writeLines)` does, so that there is no path."""
    match call.arguments:
        case ((None, _), (None, Name(function))):
            return name in _MAPPERS and function in _PRINTERS
    return False


def names_all_its_files(script: Expression) -> bool:
    """Whether each file that it may read is spelt out in it."""
    for call in calls_in(script):
        path = _path_read(call)
        if split_name(call.function)[1] in _LOOKS_AT_FILES or not isinstance(path, Constant | None):
            return False
    return True


def packages_loaded(step: Step) -> list[str]:
    """Those that it names to `library` and its kin, as in `if (!require(MASS)) install.packages("MASS")`."""
    calls = (call for call in calls_in(step.tree) if split_name(call.function)[1] in ("library", "require", "p_load"))
    named = (target_name(value) or "" for call in calls for key, value in call.arguments if key in (None, "package"))
    return [name for name in named if _is_trusted(name)]


def left_out(steps: list[Step], strings: Strings, caught: Mapping[int, str]) -> dict[int, str]:
    """The reason for each step that must not be run, by its place. One that needs such a step is among them.

    So are those that a guard has `caught` in an earlier run.
    """
    judge = _Judge(strings)
    reasons: dict[int, str] = {}
    lacking: dict[str, int] = {}  # the variables that have not been set, with the line that would have set them
    for place, step in enumerate(steps):
        needed = sorted(names_read(step.tree) & lacking.keys())
        if reason := next(judge.reasons(step), None):
            reasons[place] = reason
        elif needed:
            reasons[place] = f"it needs {needed[0]} from line {lacking[needed[0]]}"
        elif place in caught:
            reasons[place] = caught[place]
        for name in names_assigned(step.tree):
            if place in reasons:
                lacking[name] = step.line
            else:
                lacking.pop(name, None)
        judge.learn_from(step, is_run=place not in reasons)
    return reasons


class _Judge:
    """A function that may reach out is never defined, so it cannot be called in some way that the text hides."""

    def __init__(self, strings: Strings) -> None:
        self.strings = strings
        self.has_url = any(URL.search(text) or text in ("http", "https", "ftp") for text in strings.constants)
        self.own: set[str] = set()  # functions
        self.untrusted_package = ""
        self.has_moved = False  # by `setwd`

    def learn_from(self, step: Step, *, is_run: bool) -> None:
        for statement in step.tree.statements if is_run else ():
            match statement.expression:
                case Assignment(Name(name), Definition()):
                    self.own.add(name)
                case Assignment(Name(name)):
                    self.own.discard(name)
                case Invocation("rm" | "remove"):
                    self.own.clear()

    def _note_packages(self, node: Expression) -> None:
        for call in calls_in(node):
            package = argument_for(["package"], call.arguments)
            if split_name(call.function)[1] not in ("library", "require") or package is None:
                continue
            is_computed = is_true(dict(call.arguments).get("character.only"))
            names = self.strings.of(package) if is_computed else {target_name(package) or ""}
            for name in ["that the script loads"] if names is None else sorted(names):
                self.untrusted_package = self.untrusted_package if _is_trusted(name) else name
        if any(isinstance(part, Name) and part.name in ("library", "require") for part in parts(node)):
            self.untrusted_package = self.untrusted_package or "that the script loads"

    def reasons(self, step: Step) -> Iterator[str]:
        if not step.is_readable:
            yield "statclf cannot parse it"
        self._note_packages(step.tree)
        for call in calls_in(step.tree):
            if call.function not in self.own:
                yield from self._of_call(call)
            self.has_moved |= split_name(call.function)[1] == "setwd" and not any(self._of_call(call))
        names_file = any(
            _PATH_ARGUMENT.fullmatch(key or "") for each in calls_in(step.tree) for key, _ in each.arguments
        )
        for written in self._functions_passed(step.tree):
            package, name = split_name(written)
            if written in self.own:
                continue
            if name in _NEVER_RUN:
                yield f"{name} {_NEVER_RUN[name]}"
            elif package and not _is_trusted(package):
                yield f"the check does not know what {written} does"
            elif self._writes(name) and (names_file or name not in ("cat", "capture.output")):
                yield f"the script does not show which path {name} is given"
            elif _READER.search(name) and self.has_url:
                yield f"{name} may be given a URL"

    def _writes(self, name: str) -> bool:
        return name in _WRITERS or bool(_OTHER_WRITER.search(name) and name in _known_functions())

    def _of_call(self, call: Invocation) -> Iterator[str]:
        package, name = split_name(call.function)
        given = {text for _, value in call.arguments for text in self.strings.of(value) or ()}
        if name in _NEVER_RUN:
            yield f"{name} {_NEVER_RUN[name]}"
        if package and not _is_trusted(package):
            yield f"the check does not know what {call.function} does"
        if self.untrusted_package and name not in _known_functions() and not self.strings.is_variable(name):
            yield f"{name} may be from the package {self.untrusted_package}, which the check does not know"
        if name in _TAKES_NAME_OF_FUNCTION and call.arguments and not self._shows_function(call.arguments[0][1]):
            yield f"the script does not show which name {name} is given"
        path = _path_read(call)
        if any(map(URL.match, given)) and (
            path or name not in _known_functions() or name in _WRITERS.keys() - _PRINTERS
        ):
            yield f"{name} is given a URL"
        opened = argument_for(["description"], call.arguments) if _WRITERS.get(name) == ["description"] else path
        if opened and self.has_url and self.strings.of(opened) is None:
            yield f"{name} may be given a URL"
        if name == "fread" and self._may_be_command(call):
            yield "fread may reach the shell"
        for written in self._paths_written(name, call):
            texts = self.strings.of(written)
            if texts is None:
                yield f"the script does not show which path {name} is given"
            elif outside := sorted(text for text in texts if self._leaves_folder(name, text)):
                yield f"{name} is given {outside[0]!r}, which is outside the folder"

    def _leaves_folder(self, function: str, path: str) -> bool:
        """After one `setwd`, another may go up to return. The guards see whether it goes too far."""
        may_return = function == "setwd" and self.has_moved
        return leaves_folder(path.replace("..", ".") if may_return else path)

    def _may_be_command(self, call: Invocation) -> bool:
        """`fread` runs its input if that is one line with a blank in it."""
        given = argument_for(["input"], call.arguments)
        texts = self.strings.of(given) if given else ()
        return "cmd" in dict(call.arguments) or texts is None or any(" " in each and "\n" not in each for each in texts)

    def _shows_function(self, node: Expression) -> bool:
        is_function = isinstance(node, Name) and (node.name in self.own or not self.strings.is_variable(node.name))
        return is_function or isinstance(node, Definition) or self.strings.of(node) is not None

    def _paths_written(self, name: str, call: Invocation) -> list[Expression]:
        named = [value for key, value in call.arguments if key and _PATH_ARGUMENT.fullmatch(key)]
        formals = _WRITERS.get(name)
        if formals == ["description"] and argument_for([*formals, "open"], call.arguments) in _READING_MODES:
            return []
        if formals == ["..."]:
            return [value for _, value in call.arguments]
        if formals:
            return [*named, *filter(None, [argument_for(formals, call.arguments)])]
        if _READER.search(name) or name in _LOOKS_AT_FILES or name.startswith("file."):
            return []
        if _OTHER_WRITER.search(name) and not self.strings.is_variable(name):
            # The path is most often second, but any string may be one.
            unnamed = [value for key, value in call.arguments if key is None]
            spelt_out = [each for each in unnamed if self.strings.of(each)]
            return [*spelt_out, *(named or unnamed[:2][-1:])]
        return [] if name in _takes_only_values() or name in _NAME_THEIR_ENTRIES else named

    def _functions_passed(self, tree: Expression) -> Iterator[str]:
        """The names that may stand for a function without being called on the spot, as in `lapply(files, unlink)`."""
        waiting = [(tree, True)]
        while waiting:
            node, may_be_called = waiting.pop()
            node = unpiped(node)
            if isinstance(node, Name) and may_be_called and not self.strings.is_variable(node.name):
                yield node.name
            holds_values = isinstance(node, Chain | Unary | Subscript | Member)
            if isinstance(node, Invocation):
                name = split_name(node.function)[1]
                takes_names = name in _TAKES_NAME_OF_FUNCTION or _CALLS_FUNCTION.fullmatch(name)
                texts = sorted(text for _, value in node.arguments for text in self.strings.of(value) or ())
                # The script's own function may hand a string on to one that takes it for a name.
                if takes_names or name in self.own:
                    yield from (text for text in texts if takes_names or text in ("system", "system2", "unlink"))
                takes_values = name in _takes_only_values() or name in _TAKE_COLUMNS
                holds_values = (takes_values and not takes_names) or (name == "c" and not may_be_called)
                if _only_prints(name, node):
                    waiting.append((node.arguments[0][1], True))
                    continue
            if isinstance(node, Application):
                yield from sorted(self.strings.of(node.function) or ())  # R calls "f"(x) as f(x).
                waiting.append((node.function, True))
            waiting += [(child, not holds_values) for child in children(node)[isinstance(node, Application) :]]
