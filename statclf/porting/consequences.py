"""What a statement may do besides giving a value. That decides whether a port can go on without it."""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from enum import Flag, auto
from pathlib import PureWindowsPath

from statclf.porting.packages import split_name
from statclf.porting.syntax import (
    Call,
    FunctionName,
    Known,
    assigned_names,
    in_order_of_evaluation,
    own_parts,
    target_name,
)
from statclf.rlang.records import RFunction, Trait
from statclf.rlang.tree import (
    EMPTY,
    Assignment,
    Braces,
    Constant,
    Definition,
    Expression,
    For,
    If,
    Invocation,
    Name,
    Subscript,
    While,
    children,
    parts,
)


class Consequence(Flag):
    CHANGES_SESSION = auto()  # Any later statement may depend on it.
    CHANGES_FILES = auto()  # any that it likes
    WRITES_FILE = auto()  # one that its arguments name
    WRITES_PICTURE = auto()  # to a file, which a script can only look for
    DRAWS = auto()  # It takes numbers from the random stream in a port too.
    MAY_DRAW = auto()
    SEEDS = auto()
    PRINTS = auto()
    STARTS_PICTURE = auto()


NONE = Consequence(0)

# Functions are listed without their packages, which a script may not have loaded where the porter can see it.
_LISTED = {
    Consequence.CHANGES_SESSION: "source sys.source load attach detach options eval evalq eval.parent assign "
    "delayedAssign makeActiveBinding list2env RNGkind RNGversion setwd quit q knit_exit sink Sys.setlocale "
    "registerS3method .S3method assignInNamespace trace load_all sourceCpp load.project",
    Consequence.CHANGES_FILES: "system system2 shell unlink unzip untar gunzip file.remove file.rename",
    Consequence.MAY_DRAW: "predict set.seed jitter kmeans simulate arima.sim max.col r2dtable rWishart stripchart "
    "chisq.test fisher.test rank rbeta rcauchy rchisq rf rgamma rgeom rhyper rlnorm rlogis rmultinom rnbinom "
    "rsignrank rt rweibull rwilcox sample_n sample_frac slice_sample geom_jitter position_jitter fct_shuffle",
    Consequence.WRITES_PICTURE: "ggsave",
    Consequence.SEEDS: "set.seed",
    Consequence.PRINTS: "print cat str writeLines",
}
_WRITER = re.compile(r"f?write.*|save.*|export.*|download\.file|curl_download|file(\.(copy|append|create))?")
_MAY_PRINT = ("cat", "writeLines", "dput", "capture.output")  # They write to the console unless they are given a file.
_APPLIES = re.compile(r"apply$|(^|:)([ip]?(map|walk)|Map$|Reduce$|Filter$|do\.call$)")
_FUNCTION_FIRST = ("do.call", "mapply", "Map", "Reduce", "Filter")
_FUNCTION_MAKERS = (
    "approxfun splinefun stepfun ecdf Vectorize Negate match.fun get getS3method getFromNamespace as.function local "
    "colorRampPalette cmpfun memoise compose partial possibly safely as_mapper"
)
_READER = re.compile(
    r"read[._](csv2?|tsv|delim2?|table|rds|excel|xlsx)|readLines|readRDS|load|excel_sheets|file\.exists|list\.files"
    "|fread"
)
# Functions of these packages draw no random numbers, unless they are listed above. Those of any other may.
_PREDICTABLE = (
    "base stats utils graphics grDevices methods splines dplyr tidyr tibble readr purrr stringr forcats magrittr "
    "readxl here ggplot2 lattice knitr broom ROCR"
)
_PICTURE_NAME = re.compile(
    r"(ggplot2::|)(geom|stat|coord|scale)_|(?!(ggplot2|lattice)::).*([Pp]lot|chart|::pie$|::heatmap$)"
)
# These change the variable that is their first argument. They are data.table's.
_IN_PLACE = "set setDT setDF setnames setkey setkeyv setorder setorderv setcolorder setattr setnafill setindex"


def functions_in(node: Expression) -> Iterator[tuple[str, RFunction]]:
    """The packages' functions that it calls or applies, each with its name as the script spells it.

    A name that stands anywhere else, such as `q` or `load`, is far more often a variable or a column.
    """
    for part in in_order_of_evaluation(node):
        if isinstance(part, Known) and part.record and "::" in part.name:
            yield split_name(part.name)[1], part.record
        if not isinstance(part, Call):
            continue
        yield split_name(part.function)[1], part.record
        if part.record.calls or _APPLIES.search(part.function):
            given = [each for _, each in part.arguments]
            for each in given[:1] if split_name(part.function)[1] in _FUNCTION_FIRST else given[1:]:
                match each:
                    case Known(name, RFunction() as record) | FunctionName(str() as name, record=RFunction() as record):
                        yield from [(split_name(name)[1], record)] if record.names else []


def _writes_file(call: Call) -> bool:
    name = split_name(call.function)[1]
    keys = [key for key, _ in call.arguments]
    if name in _MAY_PRINT:
        return "file" in keys or "con" in keys or name in ("writeLines", "dput") and keys[1:2] == [None]
    return bool(_WRITER.fullmatch(name))


@functools.cache
def _of_function(name: str, record: RFunction) -> Consequence:
    found = NONE
    for consequence, names in _LISTED.items():
        found |= consequence if name in names.split() else NONE
    is_lacking = bool(name and record.gap)
    if is_lacking and record.name.partition("::")[0] not in _PREDICTABLE.split():
        found |= Consequence.MAY_DRAW
    if record.has(Trait.DRAWS):
        found |= Consequence.DRAWS | Consequence.MAY_DRAW
    if record.has(Trait.STARTS_PICTURE) or is_lacking and _PICTURE_NAME.match(record.name or name):
        found |= Consequence.STARTS_PICTURE
    return found | Consequence.CHANGES_SESSION if record.has(Trait.STOPS_PORT) else found


def changed_in_place(node: Expression) -> list[str]:
    """The variables that it changes with no arrow of its own scope."""
    targets: list[Expression] = []
    for part in own_parts(node):
        match part:
            case Assignment(target, _, True):
                targets.append(target)
            case Call(_, ((_, target), *_)) if split_name(part.function)[1] in _IN_PLACE.split():
                targets.append(target)
            case Subscript(target, arguments) if any(_is_update(each) for _, each in arguments):
                targets.append(target)
    return [name for target in targets if (name := target_name(target))]


def may_be_function(node: Expression) -> bool:
    """Whether the value of an expression that is not ported is likely to be one, and so to hide a package's."""
    is_made = isinstance(node, Call) and split_name(node.function)[1] in _FUNCTION_MAKERS.split()
    return (
        is_made
        or isinstance(node, Definition)
        or isinstance(node, Known)
        and node.record is not None
        and "::" in node.name
    )


def _is_update(node: Expression) -> bool:
    """data.table's `d[, k := 1]`."""
    return any(isinstance(part, Invocation) and part.function == ":=" for part in parts(node))


def _file_names(node: Expression) -> set[str]:
    """Without their folders, which may be spelt in several ways."""
    texts = (part.value for part in parts(node) if isinstance(part, Constant) and isinstance(part.value, str))
    return {path.name.casefold() for path in map(PureWindowsPath, texts) if path.suffix}


class Consequences:
    """Of any part of one script. A part that mentions one of the script's functions is taken to call it."""

    def __init__(self, whole: Braces, definitions: Mapping[str, list[Definition]]) -> None:
        self._definitions = definitions
        self._of_own = functools.cache(self._of_own_function)
        self._mentioned_by = functools.cache(lambda name: self._mentioned(*definitions[name]))
        assigned = Counter(assigned_names(whole))
        self._constants = {
            each.target.name: each.value
            for each in parts(whole)
            if isinstance(each, Assignment) and isinstance(each.target, Name) and isinstance(each.value, Constant)
            if assigned[each.target.name] == 1
        }
        # The place of the last statement that reads each file. A function may read at any time.
        self._last_reads: dict[str, int] = {}
        for place, statement in enumerate(whole.statements):
            is_definition = any(isinstance(part, Definition) for part in own_parts(statement.expression))
            for name in self._files_read(statement.expression):
                last = len(whole.statements) if is_definition else place
                self._last_reads[name] = max(last, self._last_reads.get(name, 0))

    def _files_read(self, node: Expression) -> Iterator[str]:
        """Their names, with "" for one that is computed."""
        for part in parts(node):
            if isinstance(part, Known) and _READER.fullmatch(split_name(part.name)[1]):
                yield ""
            elif isinstance(part, Call) and _READER.fullmatch(split_name(part.function)[1]):
                given = dict(part.arguments)
                path = next((each for key, each in part.arguments if key in (None, "file", "path", "con")), EMPTY)
                path = given.get("file", path)
                path = self._constants.get(path.name, path) if isinstance(path, Name) else path
                if "text" not in given:
                    yield from (_file_names(path) if isinstance(path, Constant) else None) or {""}

    def surely_seeds(self, node: Expression, *, is_in_function: bool = False) -> bool:
        """Whether it calls `set.seed` under no condition, itself or in a function of the script."""
        match node:
            case If() | For() | While() | Definition():
                return False
            case Call("base::set.seed"):
                return True
            case Invocation(name) if name in self._definitions and not is_in_function:
                return all(self.surely_seeds(each.body, is_in_function=True) for each in self._definitions[name])
        return any(self.surely_seeds(each, is_in_function=is_in_function) for each in children(node))

    def _mentioned(self, *nodes: Expression) -> set[str]:
        every = (part for node in nodes for part in parts(node))
        found = set()
        for part in every:
            match part:
                case Invocation(name) | Name(name) | FunctionName(str() as name) if name in self._definitions:
                    found.add(name)
        return found

    def own_functions(self, node: Expression) -> set[str]:
        """The names of the script's functions that it may call, directly or through others."""
        found = self._mentioned(node)
        waiting = list(found)
        while waiting:
            new = self._mentioned_by(waiting.pop()) - found
            found |= new
            waiting += new
        return found

    def _of_own_function(self, name: str) -> Consequence:
        return functools.reduce(Consequence.__or__, map(_direct, self._definitions[name]))

    def of(self, node: Expression) -> Consequence:
        return functools.reduce(Consequence.__or__, map(self._of_own, self.own_functions(node)), _direct(node))

    def may_change_a_file_that_is_read(self, node: Expression, place: int) -> bool:
        """Whether the statement at this place, or a later one, might read an old file if this part were left out."""
        found = self.of(node)
        read = {name for name, last in self._last_reads.items() if last >= place}
        if Consequence.WRITES_PICTURE in found and read & _file_names(node):
            return True
        if not read or not found & (Consequence.CHANGES_FILES | Consequence.WRITES_FILE):
            return False
        written = _file_names(node)
        return Consequence.CHANGES_FILES in found or not written or bool(read & {"", *written})


def _direct(node: Expression) -> Consequence:
    found = functools.reduce(Consequence.__or__, (_of_function(*each) for each in functions_in(node)), NONE)
    for part in parts(node):
        match part:
            case Call("base::on.exit") if any(name == "dev.off" for name, _ in functions_in(part)):
                found |= Consequence.CHANGES_SESSION
            case Call() if _writes_file(part):
                found |= Consequence.WRITES_FILE
            case Assignment(target) if target_name(target) == ".GlobalEnv":
                found |= Consequence.CHANGES_SESSION
            case Assignment(Name(".Random.seed")):
                found |= Consequence.MAY_DRAW
    # What a function assigns by <<- may belong to any scope around it.
    bodies = (part.body for part in parts(node) if isinstance(part, Definition))
    assigns_outside = any(isinstance(part, Assignment) and part.is_outer for body in bodies for part in own_parts(body))
    return found | Consequence.CHANGES_SESSION if assigns_outside else found
