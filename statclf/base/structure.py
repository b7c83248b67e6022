"""R's compact description of a value."""

import contextlib
from collections.abc import Iterator

import numpy as np
import pandas as pd

from statclf.base.classes import class_
from statclf.base.column_summaries import ColumnSummary
from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.base.slots import CLASSES_WITH_SLOTS, HasSlots, slots_of
from statclf.base.tibbles import classes_of, is_tibble
from statclf.base.values import Cells, as_doubles, cells_of, is_data, is_frame, name_texts
from statclf.errors import StatclfError
from statclf.formulas.formula import Formula
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.results import DataInR, ListInR, in_r
from statclf.printing.attached import attached_to
from statclf.printing.cells import format_cells, width_of
from statclf.printing.data_tables import is_data_table
from statclf.printing.lists import Classed
from statclf.printing.numbers import format_number, signif
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.settings import settings

_TAGS = {"numeric": "num", "integer": "int", "character": "chr", "logical": "logi", "time": "Date"}
_MOST_ENTRIES = 99
_LONGEST_TEXT = 128


def _is_abridged(given: Given) -> bool:
    x = given.first
    if x.r_class in ("posterior", *CLASSES_WITH_SLOTS):
        return False
    return (
        x.shape in ("result", "function")
        or x.r_class in ("formula", "sparse", "anova")
        or bool(x.printout_differs)
        or x.has_further_attributes
    )


@r_function(
    "utils::str",
    returns=NO_VALUE,
    traits=Trait.INVISIBLE,
    note=lambda given: "R's description of this value has further parts." if _is_abridged(given) else "",
    r_defaults=lambda given: (
        {"like_r": True} if given.first.shape in ("any", "list") and not _is_abridged(given) else {}
    ),
)
def str_(object: object, *, like_r: bool = False) -> None:
    """Print the kind, size and first values of a vector, or of each column of a frame or entry of a list.

    A fit or a function is described in brief, or with `like_r` refused, since R would say more of it.

    >>> str_(data("faithful"))
    'data.frame':	272 obs. of  2 variables:
     $ eruptions: num  3.6 1.8 3.33 2.28 4.53 ...
     $ waiting  : num  79 54 74 62 85 55 88 85 51 85 ...
    """
    print("\n".join(_lines(object, " ", may_abridge=not like_r)))


def _lines(x: object, indent: str, in_frame: bool = False, *, may_abridge: bool = True) -> Iterator[str]:
    held = in_r(x)
    if isinstance(held, DataInR) and held.classes == "logLik":
        yield f"Class 'logLik' : {format_number(held.value, 4)} (df={format_number(vars(x)['df'])})"
        return
    if isinstance(x, HasSlots):
        yield from _slot_lines(x, indent)
        return
    r_class = cells_of(class_(x, like_r=True)).texts()[0]
    is_whole = isinstance(held, ListInR) and held.is_data and held.classes == "list"
    x = as_pandas(x)
    if not (may_abridge or is_whole) and (held is not None or isinstance(x, Formula) or not (x is None or is_data(x))):
        raise StatclfError(f"str cannot describe this {r_class} as R does. Try names(x).")
    if isinstance(held, ListInR) and not held.is_data:
        x = Classed(_kept_entries(held), tuple(held.classes.split()))
    if x is None or not is_data(x):
        yield " NULL" if x is None else f" {type(x).__name__}"
        return
    cells = as_doubles(x)
    if cells.is_list:
        yield from _list_lines(x, cells, indent, may_abridge)
        return
    is_summary = isinstance(x, ColumnSummary)
    if is_summary:
        cells = Cells(cells.values, cells.names)
    tag = " 'table'" if cells.is_table else " 'summaryDefault'" if is_summary and cells.kind != "integer" else ""
    yield tag + _summary(cells, in_frame, is_outermost=indent == " ")
    if cells.names is not None and cells.dim is None:
        yield f'{indent}- attr(*, "names")={_summary(Cells(name_texts(cells.names)), False, False)}'
    for name, matrix in (attached_to(x) if isinstance(x, pd.Series) else {}).items():
        first, *others = _lines(matrix, f"{indent} ..")
        yield f'{indent}- attr(*, "{name}")={first}'
        yield from others
    if any(names is not None for names in cells.dimnames or ()):
        ways = [None if names is None else name_texts(names) for names in cells.dimnames or ()]
        yield f'{indent}- attr(*, "dimnames")=List of {len(ways)}'
        headings = cells.headings or [""] * len(ways)
        for heading, way in zip(headings, ways, strict=True):
            yield f"{indent} ..$ {heading.ljust(max(map(width_of, headings)))}:{next(_lines(way, indent + ' ..'))}"


def _slot_lines(x: HasSlots, indent: str) -> Iterator[str]:
    slots = slots_of(x)
    yield f"Formal class '{x._r_class}' [package \"{x._r_package}\"] with {len(slots)} slots"
    for name, value in slots.items():
        first, *others = _lines(value, f"{indent} .. ..")
        yield f"{indent} ..@ {name.ljust(max(map(len, slots)))}:{first}"
        yield from others


def _kept_entries(held: ListInR) -> dict[str, object]:
    entries = {}
    for name in held.names:
        with contextlib.suppress(StatclfError):
            entries[name] = held.entry(name)
    return entries


def _list_lines(x: object, cells: Cells, indent: str, may_abridge: bool) -> Iterator[str]:
    if isinstance(x, pd.DataFrame) and is_tibble(x):
        classes = classes_of(x)
        name = {"grouped_df": "gropd_df", "rowwise_df": "rowws_df"}.get(classes[0], "tibble")
        size = f"[{len(x):,} \N{MULTIPLICATION SIGN} {len(cells):,}]"
        yield f"{'' if indent == ' ' else ' '}{name} {size} (S3: {'/'.join(classes)})"
    elif isinstance(x, pd.DataFrame):
        ending = {0: "s", 1: ":"}.get(len(cells), "s:")
        start = "Classes ‘data.table’ and " if is_data_table(x) else ""
        yield f"{start}'data.frame':\t{len(x)} obs. of  {len(cells)} variable{ending}"
    else:
        yield f"List of {len(cells)}" if len(cells) else " list()"
    names = [""] * len(cells) if cells.names is None else name_texts(cells.names).tolist()
    width = max(map(width_of, names), default=0)
    for name, entry in list(zip(names, cells.values, strict=True))[:_MOST_ENTRIES]:
        first, *others = _lines(entry, f"{indent} ..", is_frame(x) and not is_tibble(x), may_abridge=may_abridge)
        yield f"{indent}$ {name.ljust(width)}:{first}"
        yield from others
    if len(cells) > _MOST_ENTRIES:
        yield "  [list output truncated]"
    if is_data_table(x):
        yield f'{indent}- attr(*, ".internal.selfref")=<externalptr> '
    if isinstance(x, Classed):
        yield f'{indent}- attr(*, "class")={_summary(Cells(name_texts(x.classes)), False, False)}'


def _cut_short(text: str) -> str:
    """A quoted string, within R's limit."""
    if width_of(text) <= _LONGEST_TEXT:
        return text
    ending = '"| __truncated__'
    return text[: _LONGEST_TEXT - len(ending)] + ending


def _summary(cells: Cells, in_frame: bool, is_outermost: bool) -> str:
    count = len(cells)
    if isinstance(cells.values, pd.Categorical):
        codes = ["NA" if code < 0 else str(code + 1) for code in cells.values.codes[:10]]
        return f" {_levels(cells.values)}: {' '.join(codes)}{' ...' if count > 10 else ''}"
    extents = ", ".join(f"1:{extent}" if extent > 1 else str(extent) for extent in cells.dim or (count,))
    extents += "(1d)" if len(cells.dim or ()) == 1 else ""
    size = " " if in_frame and count != 1 else "" if count == 1 and cells.dim is None else f"[{extents}] "
    if are_integers_with_gaps(cells.values):
        cells = cells.holding(pd.array(cells.values, dtype="Int64"))
    tag = ("Named " if cells.names is not None and cells.dim is None else "") + _TAGS[cells.kind]
    head = f" {tag} {size}"
    if not count:
        return f" {tag}(0)"
    first = Cells(cells.values[:100])
    if cells.kind == "numeric":
        values = first.numbers()[:10]
        known = np.abs(values[np.isfinite(values) & (values != 0)])
        is_short = ((known > 1e-10) & (known < 1e10) & (np.abs(known - signif(known, 3)) <= 9e-16 * known)).all()
        shown = 10 if is_short and not np.isinf(values).any() else 5
        texts = _numbers(values[:shown])
    else:
        texts = [_cut_short(text) for text in format_cells(first.values, quote=True)]
        shown = {"integer": 10, "logical": 6, "time": 5}.get(cells.kind, 4)
        if cells.kind == "character" and is_outermost:
            shown = max(
                1, int((np.cumsum([1 + width_of(text) for text in texts]) < settings.width - 4 - len(head)).sum())
            )
        if cells.kind == "time":
            name = "POSIXct" if isinstance(cells.values.dtype, pd.DatetimeTZDtype) else "Date"
            texts = ["NA" if text is None else f'"{text}"' for text in first.texts()]
            head = f" {name}{'' if in_frame else size.strip()}, format: "
            shown = shown if is_outermost else 2
    return f"{head}{' '.join(texts[:shown])}{' ...' if count > shown else ''}"


def _numbers(values: np.ndarray) -> list[str]:
    """To three digits, in scientific notation if the vector as a whole would print so."""
    together = format_cells(values, 3)
    if any("e" in text for text in together):
        return [text.strip().removesuffix("e+00") for text in together]
    return [text.strip().rstrip("0").rstrip(".") if "." in text else text.strip() for text in together]


def _levels(factor: pd.Categorical) -> str:
    labels = format_cells(name_texts(labels_of(factor.categories)), quote=True)
    sep = "<" if factor.ordered else ","
    count = len(labels)
    lengths = np.cumsum([1 + width_of(label) for label in labels])
    shown = count if count <= 1 or lengths[-1] <= 13 else int(np.argmax(lengths > 13)) + 1
    listed = sep.join(labels[:shown] + ([".."] if shown < count else []))
    return (
        f"{'Ord.factor' if factor.ordered else 'Factor'} w/ {count} level{'' if count == 1 else 's'} {listed}".rstrip()
    )
