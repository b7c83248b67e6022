"""One record for each of R's functions, which is all that is known of it.

A record stands beside its function's code. The names of `statclf.r`, the porter's look-up, the functions of formulas
and the reference are all read from the records.
"""

import functools
import importlib
import inspect
import keyword
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, ParamSpec, TypeAlias, TypedDict, TypeVar, Unpack

from statclf.arguments import public_function
from statclf.inputs.numbering import keeps_first_label
from statclf.rlang.kinds import UNKNOWN, Kind
from statclf.rlang.results import Given, Rule

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Defaults: TypeAlias = Mapping[str, str | float]
BASE_MODULE = "statclf.r"
TIDYVERSE_MODULE = "statclf.tidyverse"


class Trait(Flag):
    """What formulas and the porter need to know of a function.

    ELEMENTWISE, SUMMARY, WHOLE_COLUMN or LOOKS_UP is enough to let a formula call the public function.
    """

    ELEMENTWISE = auto()  # A row's value follows from that row alone.
    GROUPS = auto()  # It keeps each row's label, although the levels' positions depend on which of them occur.
    SUMMARY = auto()  # It gives one number, or a few, for all rows.
    WHOLE_COLUMN = auto()  # A row's value depends on the other rows, in a way that a fit cannot remember.
    LOOKS_UP = auto()  # It seeks each row's value in `table`, which ties rows together only if that is a column.
    KEEPS_UNIT = auto()  # Of dates or durations, it gives dates or durations.
    LINEAR = auto()  # Other rows would change its columns only by a linear map and a constant.
    LABELS = auto()  # It makes levels or text of its argument's values, so their digits matter.
    JUMPS = auto()  # It has no slope at some values.

    IGNORES_NAMES = auto()  # Its result is the same whether or not a vector has names.
    IGNORES_GAPS = auto()  # It takes a missing value in a mask as false.
    NEEDS_ROWS = auto()  # It would refuse a vector in the place of a frame or matrix, or take it for one.
    KEEPS_COLUMNS = auto()  # Its result has rows and columns only if its argument has.
    EXPECTS_NULL = auto()  # Scripts use it to find out whether an entry is there.
    GIVES_INTEGERS = auto()  # It gives floats, but with `like_r` integers where R does. A port asks if that may show.
    SWALLOWS = auto()  # R accepts and ignores any argument that is not among its formals.
    GENERIC = auto()  # What it does depends on the class of its first argument.
    SHARES_MEMORY = auto()  # Its result may be, or hold, one of its arguments or a part of one.
    DRAWS = auto()  # It takes numbers from the random stream.
    INVISIBLE = auto()  # R does not print its result.
    STOPS_PORT = auto()  # It is not ported, and later statements may depend on what it does.
    STARTS_PICTURE = auto()
    ADDS_TO_PICTURE = auto()

    TAKES_FRAME = auto()  # It is a verb of the tidyverse, whose first argument is a frame.
    TAKES_SHORTHAND = auto()  # A formula such as `~ .x + 1` stands for a function among its arguments.


class Facts(TypedDict, total=False):
    """The keywords of `r_function`. Each is a field of `RFunction`."""

    returns: Kind | Rule
    traits: Trait
    formals: str
    formula_formals: str
    dropped: str
    among_columns: str
    column_keys: str
    chooses_columns: str
    bare_names: str
    calls: Mapping[str, Callable[[Given], list[Kind]] | None]
    r_defaults: Defaults | Callable[[Given], Defaults]
    note: str | Callable[[Given], str]
    in_formula: Callable[..., Any]


@dataclass(eq=False)
class RFunction:
    """A formal argument is honoured if the function has that parameter, dropped if it is listed so, and else refused.

    Lists of arguments are in R's spelling, separated by blanks.
    """

    names: tuple[str, ...]  # such as "stats::median", and then any other names that R has for it
    function: Callable[..., Any] | None = None
    returns: Kind | Rule = UNKNOWN
    traits: Trait = Trait(0)
    # R's formals in order, where they differ from the parameters. "formal=parameter" gives one another name.
    formals: str = ""
    formula_formals: str = ""  # the same, for the form of the function that starts with a formula
    # Those that change only how R goes about its work, or nothing. "formal=text" is dropped only with that value.
    dropped: str = ""
    among_columns: str = ""  # Those that R evaluates among the columns of `data`, or else of the first argument.
    # Three more ways in which a verb that `TAKES_FRAME` reads an argument. In all four, "..." stands for its dots.
    column_keys: str = ""  # as `among_columns`, but a column by itself is passed as its name, as to `arrange`
    chooses_columns: str = ""  # as `select` does
    bare_names: str = ""  # a new column's name, with or without quotes
    # The parameters that take a function, each with a rule for the kinds of the arguments that it will get.
    calls: Mapping[str, Callable[[Given], list[Kind]] | None] = field(default_factory=dict)
    # What a port must pass to get R's behaviour. A rule can leave it out where the arguments' kinds make it needless.
    r_defaults: Defaults | Callable[[Given], Defaults] = field(default_factory=dict)
    note: str | Callable[[Given], str] = ""  # how the call itself differs from R's, which a port says each time
    in_formula: Callable[..., Any] | None = None  # its form for the values of a formula, if it needs one
    translation: Callable[..., Any] | None = None  # how the porter writes a call, if not as a call of `function`
    gap: str = ""  # why a call is not ported
    module: str = BASE_MODULE  # where a user finds `function`

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    def has(self, traits: Trait) -> bool:
        """Whether it has any of these."""
        return bool(self.traits & traits)

    def defaults(self, given: Given) -> Defaults:
        return self.r_defaults(given) if callable(self.r_defaults) else self.r_defaults

    def kind(self, given: Given) -> Kind:
        return self.returns if isinstance(self.returns, Kind) else self.returns(given)


RECORDS: dict[str, RFunction] = {}  # by each name in R
PUBLIC: dict[str, RFunction] = {}  # by the name in `statclf.r`
TIDYVERSE: dict[str, RFunction] = {}  # by the name in `statclf.tidyverse`
METHODS: dict[tuple[str, str], RFunction] = {}  # by the generic function and the class, as Python spells them


def register(record: RFunction) -> RFunction:
    for name in record.names:
        if name in RECORDS:
            raise ValueError(f"Two records claim {name}.")
        RECORDS[name] = record
    return record


def r_function(
    *names: str, **facts: Unpack[Facts]
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Make a function public, as R's function of these names. One that R has no name for is given none.

    Its help gains a line with R's name, unless it has one, and a call with the wrong arguments raises `ArgumentError`.
    """
    return _recorder(PUBLIC, BASE_MODULE, names, facts)


def tidyverse_function(
    *names: str, **facts: Unpack[Facts]
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """As `r_function`, for a function of `statclf.tidyverse`. Its name may also be one of `statclf.r`."""
    return _recorder(TIDYVERSE, TIDYVERSE_MODULE, names, facts)


def _recorder(
    by_name: dict[str, RFunction], module: str, names: tuple[str, ...], facts: Facts
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    def record(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        takes_frame = Trait.TAKES_FRAME in facts.get("traits", Trait(0))
        public = public_function(keeps_first_label(function) if takes_frame else function)
        if module == TIDYVERSE_MODULE and function.__code__.co_qualname != function.__name__:
            public.__module__ = module  # One that a pattern makes has no name in its own module, where pickle looks.
        if names and "\nR: " not in (text := inspect.cleandoc(function.__doc__ or "")):
            prose, prompt, example = text.partition("\n\n>>>")
            public.__doc__ = f"{prose}\n\nR: `{names[0]}`.{prompt}{example}"
        by_name[function.__name__] = register(RFunction(names, public, module=module, **facts))
        return public

    return record


def named(function: Callable[Parameters, Result], name: str, help: str) -> Callable[Parameters, Result]:
    """One of several functions that are made from one pattern, with the name and the help that a `def` would give."""
    function.__name__ = function.__qualname__ = name
    function.__doc__ = help
    return function


def r_method(generic: str, *classes: str, **facts: Unpack[Facts]) -> None:
    """Record what holds for a generic function, such as `predict`, for a first argument of these classes."""
    METHODS.update({(generic, r_class): RFunction((), **facts) for r_class in classes})


def r_gap(*names: str, reason: str) -> None:
    """Record functions that are not ported for some other reason than that statclf lacks them."""
    for name in names:
        register(RFunction((name,), gap=f"{name.partition('::')[2]} {reason}"))


def parameter_for(formal: str) -> str:
    """Python's spelling of one of R's formals: `na_rm` for na.rm, `scale` for scale., `lambda_` for lambda."""
    spelt = formal.rstrip(".").replace(".", "_") or formal
    return f"{spelt}_" if keyword.iskeyword(spelt) else spelt


@functools.cache
def load(package: str) -> None:
    """Import each module of a package, so that its records are made. Lower layers cannot import them by name."""
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        importlib.import_module(module.name)


@functools.cache
def load_base_records() -> None:
    """Import every module that has a function of `statclf.r`, so that all their records are made."""
    for package in ("base", "models", "inference", "evaluation", "selection", "reports", "plots", "saving"):
        load(f"statclf.{package}")
    load("statclf.packages.caret")
    load("statclf.packages.data_table")
    load("statclf.packages.rocr")
    for module in ("generics", "packages.e1071", "printing.rprint", "rlang.sequences", "porting.verbs"):
        importlib.import_module(f"statclf.{module}")
