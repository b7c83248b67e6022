"""How `fread` finds a file's separator, decimal mark, header and rows."""

import re

from statclf.base.files.cells import check_filling, check_width
from statclf.base.files.layout import has_numbers, has_words_above_numbers
from statclf.base.files.rows import Row
from statclf.base.files.scanning import Scanner
from statclf.errors import StatclfError, warn
from statclf.packages.data_table.columns import Layout, Typing

_JUDGED_LINES = 100
_SEPARATORS = ",|;\t"
_WHOLE_LINE = "\0"  # No text has this separator, so each line is one field.


def layout_of(
    text: str,
    typing: Typing,
    *,
    sep: str | None,
    dec: str | None,
    quote: str,
    header: bool | None,
    skip: int,
    most: int | None,
    fill: bool,
    skips_blank_lines: bool,
) -> Layout:
    """None stands for what is to be found, and for no limit on the rows."""
    rest = "".join(text.split("\n", skip)[skip:])
    text = re.sub(r"\A(?:[ \t]*\n)+", "", rest)
    if not text.strip():
        raise StatclfError("The file has no rows to read.")
    limit = None if most is None else (most or _JUDGED_LINES) + 1
    is_sep_given = sep is not None
    sep = sep or _separator(text, quote, dec, takes_widest=fill and typing.like_r)
    scanner = Scanner(text, sep.strip(" "), quote, "", skip + rest.count("\n") - text.count("\n"))
    if scanner.fault and (limit is None or len(scanner.lines) < limit):
        raise scanner.fault
    places = _places(scanner, skips_blank_lines)[:limit]
    first, *below = _even_rows(scanner, places, fill)
    top = [row.split(scanner.sep) for row in below[:_JUDGED_LINES]]
    fields = first.split(scanner.sep)
    if len(fields) == 1 and not is_sep_given and sep != _WHOLE_LINE:
        raise StatclfError(f"The rows that are read have no {sep!r}, but later ones do. Pass sep.")
    if typing.like_r:
        _warn_of_lone_quotes(scanner, [first, *below], fields)
    dec = dec or _decimal_mark(top or [fields], sep, typing.like_r)
    is_one_short = bool(top) and len(fields) < len(top[0])
    if is_one_short and header is False:
        raise StatclfError("The first line has one field too few, as a header above row names has. Leave out header.")
    if is_one_short or (_has_header(fields, top, scanner, typing, dec) if header is None else header):
        written = [""] * is_one_short + typing.unquoted(fields, scanner, "the header")
        is_missing = [False] * is_one_short + [field.strip(" ") in typing.missing for field in fields]
        names = [name if name and not is_missing[at] else f"V{at + 1}" for at, name in enumerate(written)]
        _warn_of_units(top, scanner, places[1:])
        return Layout(scanner, names, below, places[1:], dec)
    # With `most`, this is one row more than was asked for, from which R too judges the types.
    return Layout(scanner, [f"V{at + 1}" for at in range(len(fields))], [first, *below], places, dec)


def _warn_of_lone_quotes(scanner: Scanner, rows: list[str], fields: list[str]) -> None:
    """In a single row or column, R finds more fields by ignoring the quotes, and so does."""
    values = scanner.values(fields if len(rows) == 1 else rows, strips=False) if 1 in (len(rows), len(fields)) else []
    marks = "\n" + _SEPARATORS * (len(rows) == 1 == len(fields))
    if any(mark in value for value in values for mark in marks):
        warn("R may split this file within its quotes. statclf keeps each quoted field whole.")


def _warn_of_units(top: list[list[str]], scanner: Scanner, places: list[int]) -> None:
    rows = [Row(0, 0, scanner.values(fields, strips=True), "") for fields in top]
    if len(rows) > 3 and has_words_above_numbers(rows):
        line = scanner.numbers_of(places[:1])[0]
        warn(
            f"Line {line} has words above columns of numbers. If it is the header, pass skip={line - 1}. If it holds "
            f"units, pass header=False, skip={line} and col_names. If the words mark missing values, pass na_strings."
        )


def _separator(text: str, quote: str, dec: str | None, *, takes_widest: bool) -> str:
    """The one that splits the first lines alike. Failing that, the likeliest, whose uneven rows are then refused.

    With `fill`, R takes the one that makes the most fields, even if that is a blank.
    """
    sample = "\n".join(text.split("\n", 2 * _JUDGED_LINES)[: 2 * _JUDGED_LINES])
    sample = re.sub(f"{quote}[^{quote}]*{quote}?", "text", sample) if quote else sample
    lines = [line for line in sample.split("\n") if line.strip()][:_JUDGED_LINES]
    counts = {sep: [line.count(sep) for line in lines] for sep in _SEPARATORS if sep != dec and sep in sample}
    even = [sep for sep, found in counts.items() if len(set(found)) == 1]
    if len(even) > 1 and "," in even and not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines):
        raise StatclfError(f'If the commas are decimal marks, pass dec=",". Otherwise pass sep="," or sep={even[1]!r}.')
    if len(even) > 1:
        raise StatclfError(f"The file can be split in two ways. Pass sep={even[0]!r} or sep={even[1]!r}.")
    widths = [len(line.split()) for line in lines]
    if counts:
        best = even[0] if even else max(counts, key=lambda sep: sum(map(bool, counts[sep])))
        most = max(max(widths) - 1, *map(max, counts.values()))
        if takes_widest and (most > max(counts[best]) or not counts[best][0]):
            raise StatclfError(f"With fill, R would split this file at another character. Pass sep={best!r}.")
        return best
    if max(widths) > 1 and (len(set(widths[1:])) > 1 or widths[-1] - widths[0] not in (0, 1) or widths[0] == 1):
        raise StatclfError('If blanks separate the fields, pass sep=" ". If the file is one column, pass sep=",".')
    return " " if max(widths) > 1 else _WHOLE_LINE


def _places(scanner: Scanner, skips_blank_lines: bool) -> list[int]:
    """Of the lines that are rows. In a single column, a blank line is a missing value."""
    filled = [at for at, line in enumerate(scanner.lines) if line.strip(scanner.blanks)]
    if skips_blank_lines:
        return filled
    is_one_column = not any(scanner.sep in line for line in scanner.lines[:_JUDGED_LINES])
    return list(range(len(scanner.lines) if is_one_column else filled[-1] + 1))


def _even_rows(scanner: Scanner, places: list[int], fill: bool) -> list[str]:
    """The lines, all with equally many fields. Only the first may be one short, as a header above row names is."""
    sep = scanner.sep
    rows = [scanner.lines[at] for at in places]
    counts = [row.count(sep) + 1 for row in rows]
    width = max(counts)
    check_width(width)
    if fill:
        check_filling(len(rows) * width, sum(map(len, rows)))
        return [row + sep * (width - count) for row, count in zip(rows, counts, strict=True)]
    if counts[0] == width - 1 > 1 and len(rows) > 2 and set(counts[1:]) == {width}:
        return rows
    for at, count in enumerate(counts):
        if count != counts[0]:
            lines = scanner.numbers_of(places)
            raise StatclfError(
                f"Line {lines[0]} has {counts[0]} fields and line {lines[at]} has {count}, so R would leave out rows. "
                "If the file has a title, pass skip. If it has blank lines, pass blank_lines_skip=True. If only the "
                "last fields of some rows are lacking, pass fill=True. If it has another separator, pass sep."
            )
    return rows


def _decimal_mark(top: list[list[str]], sep: str, like_r: bool) -> str:
    """R counts the numbers that each mark would read, so only a file in which all have commas is sure to get those."""
    cells = [] if sep == "," else [cell.strip(" \"'") for row in top for cell in row]
    with_commas = [cell for cell in cells if re.fullmatch(r"[-+]?\d*,\d+", cell)]
    if not with_commas:
        return "."
    may_be_thousands = all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for cell in with_commas)
    is_open = like_r and not all(map(_has_only_commas, zip(*top, strict=True)))
    if may_be_thousands or is_open or any(re.fullmatch(r"[-+]?\d*\.\d+", cell) for cell in cells):
        raise StatclfError(
            f'If the comma in {with_commas[0]} is a decimal mark, pass dec=",". To keep it as text, pass dec=".".'
        )
    return ","


def _has_only_commas(column: tuple[str, ...]) -> bool:
    """Whether it is all numbers with commas, all whole numbers or all words."""
    patterns = (r"[-+]?\d*,\d+", r"[-+]?\d+", r'"?(?!Inf|NaN)[^\W\d].*')
    return any(all(re.fullmatch(pattern, cell.strip()) for cell in column) for pattern in patterns)


def _has_header(fields: list[str], top: list[list[str]], scanner: Scanner, typing: Typing, dec: str) -> bool:
    """It has one if text stands above a column of other values, or if the first line has nothing but text."""
    own = [typing.type_of([field], scanner, dec) for field in fields]
    if set(own) == {"character"}:
        return True
    below = [typing.type_of(list(column), scanner, dec) for column in zip(*top, strict=True)]
    if any(
        first == "character" and rest not in ("character", "empty") for first, rest in zip(own, below, strict=False)
    ):
        return True
    first, *others = (Row(0, 0, typing.unquoted(row, scanner, "the file"), "") for row in [fields, *top])
    is_unlike = any(
        one != "empty" and rest != "character" and len({one, rest}) > 1 and {one, rest} != {"integer", "numeric"}
        for one, rest in zip(own, below, strict=False)
    )
    if "character" in own and (is_unlike or not has_numbers(first, others)):
        raise StatclfError(
            "The first line may be a header or a row of values. Pass header=True or header=False, or if it is a "
            "title, pass skip."
        )
    return False
