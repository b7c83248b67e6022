"""Splitting a column of text into several, and pasting several into one."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from statclf.base.flags import as_flag
from statclf.base.regular_expressions import compiled
from statclf.base.row_labels import are_names
from statclf.base.values import Cells, cells_of, object_array
from statclf.errors import StatclfError, listing, one_of, warn
from statclf.packages.dplyr.frames import Frame, checked_frame, column
from statclf.packages.dplyr.kinds import with_unknown_columns
from statclf.packages.dplyr.selection import selected_names
from statclf.packages.tibble.making import Columns, columns_of
from statclf.packages.tibble.row_names import with_labels
from statclf.packages.tidyr.frames import converted, made_from, one_column
from statclf.rlang.kinds import Kind, Labels
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given


def _pieces(text: str, sep: str | list[int], most: int | None) -> list[str]:
    """Unlike `strsplit`, it keeps an empty last piece. Numbers are the places to cut at, from the end if negative."""
    if not isinstance(sep, str):
        return [text[start:end] for start, end in itertools.pairwise([0, *sep, None])]
    cuts = itertools.islice(compiled(sep, "perl").matches(text), None if most is None else most - 1)
    ends = [0, *(end for found in cuts for end in found.span()), len(text)]
    return [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]


def split_into(
    texts: Sequence[str | None], count: int, sep: object, extra: str = "warn", fill: str = "warn"
) -> list[Cells]:
    """So many columns of the pieces of each text."""
    one_of(extra, "extra", ("warn", "drop", "merge"))
    one_of(fill, "fill", ("warn", "right", "left"))
    cuts = sep if isinstance(sep, str) else [int(each) for each in cells_of(sep).numbers("sep")]
    pieces = {text: _pieces(text, cuts, count if extra == "merge" else None) for text in set(texts) if text is not None}
    sizes = [len(pieces[text]) if text is not None else count for text in texts]
    if extra == "warn" and (long := [at for at, size in enumerate(sizes, 1) if size > count]):
        warn(f'Pieces after the first {count} are dropped, in rows {listing(long)}. extra="merge" would keep them.')
    if fill == "warn" and (short := [at for at, size in enumerate(sizes, 1) if size < count]):
        warn(f"Rows {listing(short)} have fewer than {count} pieces, so the last columns are missing there.")
    rows: dict[str | None, Sequence[str | None]] = {None: [None] * count}
    for text, own in pieces.items():
        padding = [None] * (count - len(own))
        rows[text] = [*padding, *own] if fill == "left" else [*own, *padding]
    return [Cells(object_array(rows[text][at] for text in texts)) for at in range(count)]


def _with_inserted(frame: Frame, new: Columns, place: int, removed: Sequence[str]) -> Frame:
    """The new columns stand after so many of the old, and replace any that have their names."""
    gone = {*removed, *(name for name, _ in new)}
    old = columns_of(frame)
    before, after = ([each for each in part if each[0] not in gone] for part in (old[:place], old[place:]))
    result = made_from(frame, [*before, *new, *after], len(frame))
    return with_labels(result, frame.index) if are_names(frame) else result.set_axis(frame.index)


def _kind_with_new_columns(given: Given) -> Kind:
    return replace(with_unknown_columns(given.first), labels=max(given.first.labels, Labels.POSITIONS))


@tidyverse_function("tidyr::separate", returns=_kind_with_new_columns, traits=Trait.TAKES_FRAME, chooses_columns="col")
def separate(
    data: Frame,
    /,
    col: object,
    into: object,
    sep: object = "[^[:alnum:]]+",
    remove: bool = True,
    convert: bool = False,
    extra: str = "warn",
    fill: str = "warn",
) -> Frame:
    """The frame with one column split into those named by `into`, at a regular expression or after some positions.

    A missing name drops that piece. `convert` makes numbers or booleans of the pieces that spell them.
    `extra` may "drop" or "merge" further pieces, and `fill` pads too few on the "right" or "left".
    """
    frame = checked_frame(data, "separate")
    name = one_column(frame, col, "col")
    names = cells_of(into, "into").texts()
    parts = split_into(column(frame, name).texts().tolist(), len(names), sep, extra, fill)
    converts = as_flag(convert, "convert")
    new: Columns = [
        (own, (converted(part, own) if converts else part).values)
        for own, part in zip(names, parts, strict=True)
        if own
    ]
    return _with_inserted(frame, new, list(frame.columns).index(name) + 1, [name] * as_flag(remove, "remove"))


@tidyverse_function(
    "tidyr::unite", returns=_kind_with_new_columns, traits=Trait.TAKES_FRAME, chooses_columns="...", bare_names="col"
)
def unite(
    data: Frame, /, col: str, *columns: object, sep: str = "_", remove: bool = True, na_rm: bool = False
) -> Frame:
    """The frame with the chosen columns, or all, pasted into one, `col`. A missing value is "NA" unless `na_rm`."""
    frame = checked_frame(data, "unite")
    names = selected_names(frame, list(columns)) if columns else list(frame.columns)
    if not names:
        raise StatclfError("unite needs a column to paste.")
    skips = as_flag(na_rm, "na_rm")
    rows = zip(*(column(frame, name).texts() for name in names), strict=True)
    pasted = object_array(
        sep.join("NA" if text is None else text for text in row if not (skips and text is None)) for row in rows
    )
    place = min(map(list(frame.columns).index, names))
    return _with_inserted(frame, [(col, pasted)], place, names if as_flag(remove, "remove") else [])
