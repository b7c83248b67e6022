"""The starts, ends and parts of text, and text as a list or a name."""

from collections.abc import Callable

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.regular_expressions import Match
from statclf.base.text import matches_in, one_text, recycled_lists, substr, text_result, texts_with_na
from statclf.base.values import Cells, RValue, cells_of, make_list, numbers_of, object_array, plain_booleans
from statclf.base.vectors import rep
from statclf.errors import StatclfError
from statclf.inputs.names import valid_names
from statclf.inputs.vectors import as_count
from statclf.rlang.kinds import TEXT, Kind, Labels
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import bare_vector

_LONGEST_TEXT = 1_000_000  # R's default for `last`
_BY_ROW = Trait.ELEMENTWISE | Trait.LABELS


@r_function("base::substring", returns=lambda given: TEXT if given.first.is_vector else Kind(), traits=_BY_ROW)
def substring(text: object, first: object, last: object = _LONGEST_TEXT) -> RValue:
    """As `substr`, but to the end by default, and one text gives a part for each of several positions."""
    count = max(len(cells_of(first, "first")), len(cells_of(last, "last")))
    cells = cells_of(text, "text")
    return substr(rep(cells.texts(), length_out=count) if 0 < len(cells) < count else text, first, last)


def _tested(x: object, affix: object, test: Callable[[str, str], bool]) -> RValue:
    both = [cells_of(x), cells_of(affix)]
    if any(cells.kind != "character" for cells in both):
        raise StatclfError("Both arguments must be text. Convert a factor or numbers with as_character.")
    pairs = zip(*recycled_lists([cells.values.tolist() for cells in both], may_cut=True), strict=False)
    found = np.array([np.nan if None in pair else test(*pair) for pair in pairs], float)
    return Cells(plain_booleans(found)).to_result()


@r_function("base::startsWith", returns=bare_vector("logical"), traits=_BY_ROW | Trait.IGNORES_NAMES | Trait.JUMPS)
def startsWith(x: object, prefix: object) -> RValue:
    """Which texts start with the prefix."""
    return _tested(x, prefix, str.startswith)


@r_function("base::endsWith", returns=bare_vector("logical"), traits=_BY_ROW | Trait.IGNORES_NAMES | Trait.JUMPS)
def endsWith(x: object, suffix: object) -> RValue:
    """Which texts end with the suffix."""
    return _tested(x, suffix, str.endswith)


@r_function("base::strrep", returns=TEXT)
def strrep(x: object, times: object) -> RValue:
    """Each text repeated so many times, as for a rule of dashes."""
    cells = cells_of(x)
    counts = [as_count(np.trunc(each), "times", 0, _LONGEST_TEXT) for each in numbers_of(times, "times")]
    pairs = zip(*recycled_lists([cells.texts().tolist(), counts], may_cut=True), strict=False)
    texts = object_array(text and text * count for text, count in pairs)
    return Cells(texts, cells.names if len(texts) == len(cells) else None).to_result()


@r_function("base::toString", returns=Kind("scalar", "text", True), traits=Trait.IGNORES_NAMES)
def toString(x: object, *, collapse: str = ", ") -> str:
    """All the values as one text, with commas between."""
    return one_text(collapse, "collapse").join(texts_with_na(x))


@r_function("base::make.names", returns=Kind("vector", "text", True, labels=Labels.NONE), traits=Trait.IGNORES_NAMES)
def make_names(names: object, unique: bool = False) -> RValue:
    """Names that R could use without backticks: "1st try" becomes "X1st.try". `unique` numbers any that repeat."""
    texts = texts_with_na(names)
    return text_result(valid_names(texts) if as_flag(unique, "unique") else [valid_names([each])[0] for each in texts])


def _first_matches(pattern: object, text: object, **options: bool) -> list[Match | None]:
    return [next(iter(found), None) for found in matches_in(pattern, text, **options)]


@r_function(
    "base::regexpr",
    returns=Kind("array", "number", printout_differs="the lengths that R prints below the positions are left out."),
    traits=Trait.IGNORES_NAMES,
)
def regexpr(
    pattern: object, text: object, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> np.ndarray:
    """Where the pattern first matches in each text, counting from 1; or -1 if it doesn't."""
    found = _first_matches(pattern, text, ignore_case=ignore_case, perl=perl, fixed=fixed)
    places = np.array([-1 if match is None else match.start() + 1 for match in found], np.int64)
    is_missing = cells_of(text).missing()
    return np.where(is_missing, np.nan, places) if is_missing.any() else places


@r_function()
def matched_text(
    pattern: object,
    text: object,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
    *,
    every: bool = False,
) -> RValue:
    """The first match in each text that has one; or with `every`, a list of all the matches in each text.

    R: `regmatches(text, regexpr(pattern, text))`, or the same with `gregexpr`.
    """
    names = cells_of(text).names
    options = {"ignore_case": ignore_case, "perl": perl, "fixed": fixed}
    if as_flag(every, "every"):
        each_text = matches_in(pattern, text, **options)
        return make_list([object_array(match[0] for match in found) for found in each_text], names)
    cells = Cells(object_array(match and match[0] for match in _first_matches(pattern, text, **options)), names)
    return cells.take(np.flatnonzero(~cells.missing())).to_vector()
