"""Joining two frames by the values of some columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.tibbles import grouping_of, marked_like
from statclf.base.values import Cells, cells_of, check_size
from statclf.errors import StatclfError, one_of, warn
from statclf.packages.dplyr.combining import combined, taken
from statclf.packages.dplyr.frames import Frame, checked_frame, column, new_frame, rows_of
from statclf.packages.dplyr.kinds import some_rows
from statclf.packages.dplyr.order import combination_codes
from statclf.rlang.kinds import NUMBERED_FRAME, Kind
from statclf.rlang.records import Trait, named, tidyverse_function
from statclf.rlang.results import Given

_RELATIONSHIPS = ("one-to-one", "one-to-many", "many-to-one", "many-to-many")


@dataclass(frozen=True)
class _Keys:
    names: list[tuple[str, str]]  # of each key, in x and in y
    values: list[Cells]  # of each key, in x and then in y, in a type that holds both
    ours: np.ndarray  # For each row of x, a number that is shared by the rows that match it.
    theirs: np.ndarray


def _key_names(x: Frame, y: Frame, by: object) -> list[tuple[str, str]]:
    if by is None:
        if shared := [(name, name) for name in x.columns if name in y.columns]:
            return shared
        raise StatclfError('The frames have no column in common. Name the keys, as in by={"in x": "in y"}.')
    if isinstance(by, dict):
        return list(by.items())
    cells = cells_of(by, "by")
    if len(cells) and cells.kind != "character":
        raise StatclfError('by must hold the names of columns, as in by="id" or by={"in x": "in y"}.')
    return [(ours or theirs, theirs) for ours, theirs in zip(cells.texts_along(0), cells.texts(), strict=True)]


def _keys(x: Frame, y: Frame, by: object, na_matches: str) -> _Keys:
    names = _key_names(x, y, by)
    values = [combined([column(x, ours), column(y, theirs)], f"the key '{ours}'") for ours, theirs in names]
    codes = combination_codes(values, len(x) + len(y))
    if one_of(na_matches, "na_matches", ("na", "never")) == "never":
        for key in values:
            codes = np.where(key.missing(), len(codes) + np.arange(len(codes)), codes)
    return _Keys(names, values, codes[: len(x)], codes[len(x) :])


def _pairs(keys: _Keys, multiple: str, width: int, *, keeps_x: bool) -> tuple[np.ndarray, np.ndarray]:
    """The rows of x in order, each beside its matches in y in order, or beside -1 if it has none and is kept."""
    order = np.argsort(keys.theirs, kind="stable")
    starts = np.searchsorted(keys.theirs[order], keys.ours)
    counts = np.searchsorted(keys.theirs[order], keys.ours, side="right") - starts
    if one_of(multiple, "multiple", ("all", "any", "first", "last")) == "last":
        starts = starts + counts - 1
    counts = counts if multiple == "all" else np.minimum(counts, 1)
    starts = np.where(counts, starts, len(order))
    counts = np.maximum(counts, int(keeps_x))
    check_size(counts.sum(), width)
    places = np.arange(counts.sum()) + np.repeat(starts + counts - counts.cumsum(), counts)
    return np.repeat(np.arange(len(counts)), counts), np.append(order, -1)[places]


def _check_relationship(in_x: np.ndarray, in_y: np.ndarray, relationship: str | None) -> None:
    repeated_x, repeated_y = (np.flatnonzero(np.bincount(each[in_y >= 0]) > 1) + 1 for each in (in_x, in_y))
    if relationship is None:
        if len(repeated_x) and len(repeated_y):
            warn(
                f"Row {repeated_x[0]} of x matches several of y, and row {repeated_y[0]} of y several of x. "
                'If that is meant, pass relationship="many-to-many".'
            )
    elif one_of(relationship, "relationship", _RELATIONSHIPS).endswith("one") and len(repeated_x):
        raise StatclfError(f"The join is not {relationship}: row {repeated_x[0]} of x matches several rows of y.")
    elif relationship.startswith("one") and len(repeated_y):
        raise StatclfError(f"The join is not {relationship}: row {repeated_y[0]} of y matches several rows of x.")


def _suffixed(names: list[str], others: list[str], suffix: str) -> dict[str, str]:
    """Each name gains the suffix until it is distinct."""
    used = set(others)
    new = {}
    for name in names:
        new[name] = name
        while suffix and new[name] in used:
            new[name] += suffix
        used.add(new[name])
    return new


def _joined(x: Frame, y: Frame, keys: _Keys, in_x: np.ndarray, in_y: np.ndarray, suffix: object, keep: bool) -> Frame:
    """The rows at these positions side by side. Unless `keep`, each pair of keys is one column."""
    suffixes = cells_of(suffix, "suffix").texts()
    if len(suffixes) != 2 or None in suffixes:
        raise StatclfError('suffix must be two texts, such as [".x", ".y"].')
    merged = {} if keep else {ours: values for (ours, _), values in zip(keys.names, keys.values, strict=True)}
    dropped = () if keep else [theirs for _, theirs in keys.names]
    added = [name for name in y.columns if name not in dropped]
    names_x = _suffixed([name for name in x.columns if name not in merged], added, suffixes[0])
    names_y = _suffixed(added, list(x.columns), suffixes[1])
    in_both = np.where(in_x < 0, len(x) + in_y, in_x)
    columns = {
        names_x.get(name, name): taken(merged[name], in_both) if name in merged else taken(column(x, name), in_x)
        for name in x.columns
    }
    if clashes := columns.keys() & names_y.values():
        raise StatclfError(f"Two columns would be named '{min(clashes)}'. Choose another suffix.")
    columns |= {new: taken(column(y, name), in_y) for name, new in names_y.items()}
    result = new_frame({name: cells.values for name, cells in columns.items()}, len(in_x))
    if any(x.index.names) and (in_x >= 0).all():
        result.index = x.index[in_x]  # An index with a name is a variable of the user's, which must not be lost.
    grouping = grouping_of(x)
    kept = tuple(name for name in grouping.columns if name in columns)
    return marked_like(result, x, grouping._replace(columns=kept))


def _kind_of_join(given: Given) -> Kind:
    x = given.first
    return replace(
        NUMBERED_FRAME, may_be_tibble=x.may_be_tibble, groups=None if x.groups else x.groups, is_filtered=True
    )


def _mutating_join(name: str, rows: str, *, keeps_x: bool, keeps_y: bool) -> Callable[..., Frame]:
    def join(
        x: Frame,
        /,
        y: Frame,
        by: object = None,
        *,
        suffix: object = (".x", ".y"),
        keep: bool | None = None,
        na_matches: str = "na",
        multiple: str = "all",
        relationship: str | None = None,
    ) -> Frame:
        x = checked_frame(x, name)
        y = checked_frame(y, name)
        keys = _keys(x, y, by, na_matches)
        in_x, in_y = _pairs(keys, multiple, x.shape[1] + y.shape[1], keeps_x=keeps_x)
        _check_relationship(in_x, in_y, relationship if keys.names else "many-to-many")
        if keeps_y:
            lone = np.setdiff1d(np.arange(len(y)), in_y)
            in_x = np.append(in_x, np.full(len(lone), -1))
            in_y = np.append(in_y, lone)
        return _joined(x, y, keys, in_x, in_y, suffix, keep is not None and as_flag(keep, "keep"))

    help = f"""The columns of two frames, for {rows}.

    `by` is a name, a list of names, or a dict from names in `x` to those in `y`; by default, the names that both have.
    The rows come in the order of `x`. Missing keys match, unless `na_matches="never"`. `keep` keeps the keys of both.
    Of several matches, `multiple` takes "all", the "first" or the "last". `relationship`, such as "many-to-one", is
    checked.
    """
    record = tidyverse_function(f"dplyr::{name}", returns=_kind_of_join, traits=Trait.TAKES_FRAME, dropped="copy")
    return record(named(join, name, help))


inner_join = _mutating_join("inner_join", "each pair of rows whose keys match", keeps_x=False, keeps_y=False)
left_join = _mutating_join("left_join", "every row of `x`, with its matches in `y`", keeps_x=True, keeps_y=False)
right_join = _mutating_join("right_join", "every row of `y`, with its matches in `x`", keeps_x=False, keeps_y=True)
full_join = _mutating_join("full_join", "every row of either, with its matches", keeps_x=True, keeps_y=True)


@tidyverse_function("dplyr::cross_join", returns=_kind_of_join, traits=Trait.TAKES_FRAME, dropped="copy")
def cross_join(x: Frame, /, y: Frame, *, suffix: object = (".x", ".y")) -> Frame:
    """Every row of `x` beside every row of `y`."""
    return inner_join(x, y, by=[], suffix=suffix)


def have_matches(x: Frame, y: Frame, by: object, na_matches: str = "na") -> np.ndarray:
    keys = _keys(x, y, by, na_matches)
    return np.isin(keys.ours, keys.theirs)


@tidyverse_function("dplyr::semi_join", returns=some_rows, traits=Trait.TAKES_FRAME, dropped="copy")
def semi_join(x: Frame, /, y: Frame, by: object = None, *, na_matches: str = "na") -> Frame:
    """The rows of `x` that have a match in `y`. `by` is as for `left_join`."""
    frame = checked_frame(x, "semi_join")
    return rows_of(frame, np.flatnonzero(have_matches(frame, checked_frame(y, "semi_join"), by, na_matches)))


@tidyverse_function("dplyr::anti_join", returns=some_rows, traits=Trait.TAKES_FRAME, dropped="copy")
def anti_join(x: Frame, /, y: Frame, by: object = None, *, na_matches: str = "na") -> Frame:
    """The rows of `x` that have no match in `y`. `by` is as for `left_join`."""
    frame = checked_frame(x, "anti_join")
    return rows_of(frame, np.flatnonzero(~have_matches(frame, checked_frame(y, "anti_join"), by, na_matches)))
