"""The separator and the header of a file, from its first lines."""

import itertools
import re
import statistics

from statclf.base.files.numbers import is_gap, is_number
from statclf.base.files.rows import Row, top_rows, with_one_quote
from statclf.errors import StatclfError, warn

_JUDGED_COLUMNS = 30  # More would only slow a wide file.
_PROSE = re.compile("[,;] ")
_YEAR = re.compile(r"(19|20)\d\d")


def find_separator(sample: str, quotes: str, comment: str, usual: str, has_header: bool) -> str:
    """The one that splits a header and the most rows alike. One column gets a separator that its lines lack."""
    tops = {
        sep: top_rows(with_one_quote(sample, sep, quotes, comment), sep, quotes[:1], 0)
        for sep in (usual, ";", "\t", ",", "|", "")
    }
    # NumPy puts a # and a blank before its header.
    tops[""] = [row._replace(fields=row.fields[row.fields[0] == "#" :]) for row in tops[""]]
    merits = {sep: merit for sep, rows in tops.items() if sep and (merit := _merit(rows, has_header))}
    rows = [row for row in tops[""] if not row.text.startswith("# ")] or tops[""]
    lower = [row.text for row in rows[-(len(rows) // 2) :]]
    are_numbers = all(is_number(line) or is_gap(line) for line in lower)
    best = [sep for sep in merits if merits[sep][1] and all(sep in line for line in lower)]
    best = best or [sep for sep in merits if merits[sep] == max(merits.values())]
    # Beside another separator that fits, commas that stand only between digits are parts of numbers.
    if len(best) > 1 and "," in best and not any(re.search(r"\D,|,\D", line) for line in lower):
        best.remove(",")
    # One column "weight, kg" with decimal commas looks like two.
    worded = [row.text for row in _table_rows(tops[","]) if not is_number(row.text)]
    if best == [","] and are_numbers and worded and ", " in worded[-1]:
        raise StatclfError('If commas separate the fields, pass sep=",". If the file is one column, pass sep="|".')
    if len(best) > 1:
        raise StatclfError(f"The file can be split in two ways. Pass sep={best[0]!r} or sep={best[1]!r}.")
    blanks = _merit(tops[""], has_header)
    is_open = not best or (blanks == (0, True) and not merits[best[0]][1])
    if is_open and (_splits_quotes(tops[usual]) or _splits_at_blanks(rows, blanks, lower, are_numbers)):
        return ""
    # In a single column of numbers, commas need no quotes.
    return best[0] if best else "|" if are_numbers and "," in "".join(lower) and "," not in rows[0].text else usual


def _splits_at_blanks(rows: list[Row], merit: tuple[int, bool] | None, lower: list[str], are_numbers: bool) -> bool:
    """Blanks also stand between the words of one column, as in "Room 12", and between thousands."""
    numeric = _numeric_columns(rows[len(rows) // 2 :])
    has_neighbours = any(at + 1 in numeric for at in numeric)
    if not (merit or has_neighbours) or not ((merit and merit[1]) or len(rows[0].fields) > 1 or lower[0][0] == '"'):
        return False
    is_sure = not are_numbers and (has_neighbours or all(re.search(r'\S(  |\t)|" \S|\S "', line) for line in lower))
    if numeric and not is_sure:
        raise StatclfError('If blanks separate the fields, pass sep="". If the file is one column, pass sep="|".')
    return is_sure


def _merit(rows: list[Row], has_header: bool) -> tuple[int, bool] | None:
    """Minus the number of rows that a separator splits oddly, and whether it shows a header. None for no table."""
    alike = _table_rows(rows)
    if not alike or len(alike) == 1 < len(rows) // 2 or _splits_quotes(rows):
        return None
    first = alike[0]
    above = rows[: rows.index(first)]
    is_first = all(row.is_comment for row in above) and not (above and has_header and has_numbers(first, alike[1:]))
    shows_header = is_first or _words_above(first, alike[1:]) > 0
    # One column may hold lists, such as a;b. If longer ones fill it, `find_header` stops at the line above them.
    may_have_header = len(first.fields) > 2 or first.text.startswith('"') or _is_set_off(rows, first) or not has_header
    if shows_header or (may_have_header and len(alike) >= len(rows) / 2):
        return len(alike) + len(above) - len(rows), shows_header
    return None


def _splits_quotes(rows: list[Row]) -> bool:
    """Whether the separator cuts a name in two that stands in quotes between blanks, such as "weight, kg"."""
    names = (name for row in _table_rows(rows)[:1] for name in row.fields[:_JUDGED_COLUMNS] if name in row.text)
    return any(re.search(r' "\w[^"]*$', name) for name in names)


def _table_rows(rows: list[Row]) -> list[Row]:
    """The rows with the commonest number of fields above one. The lower half decides, since it is below any title."""
    plain = [row for row in rows if not row.text.startswith("# ")] or rows
    widths = [len(row.fields) for row in plain if len(row.fields) > 1]
    width = max(statistics.multimode(widths[(len(widths) - 1) // 2 :]), key=widths.count, default=0)
    return [row for row in rows if len(row.fields) == width]


def _numeric_columns(rows: list[Row]) -> list[int]:
    columns = itertools.zip_longest(*(row.fields[:_JUDGED_COLUMNS] for row in rows), fillvalue="")
    values = [[text for text in cells if not is_gap(text)] for cells in columns]
    return [at for at, cells in enumerate(values) if sum(map(is_number, cells)) > len(cells) / 2]


def has_numbers(row: Row, below: list[Row]) -> bool:
    """Whether it has numbers that could be values, which rising years above other numbers and pandas' ,0,1 are not."""
    numbers = {at: text.strip() for at, text in enumerate(row.fields[:_JUDGED_COLUMNS]) if is_number(text)}
    texts = list(numbers.values())
    if not texts or row.fields == ["", *map(str, range(len(row.fields) - 1))]:
        return False
    under = [other.fields[at].strip() for other in below for at in numbers if at < len(other.fields)]
    are_years = len(texts) > 1 and all(map(_YEAR.fullmatch, texts)) and texts == sorted(set(texts))
    return not are_years or 0 in numbers or sum(bool(_YEAR.fullmatch(text)) for text in under) > len(under) / 4


def _words_above(row: Row, below: list[Row]) -> int:
    """How many columns of numbers the row could name. It names none if it has a number that could be a value."""
    if has_numbers(row, below):
        return 0
    above = [row.fields[at] for at in _numeric_columns(below) if at < len(row.fields)]
    return sum(not is_gap(text) and (is_number(text) or bool(re.match(r"\D*[^\W\d]", text))) for text in above)


def _is_set_off(rows: list[Row], row: Row) -> bool:
    """Whether more empty lines stand above the row than below it."""
    at = rows.index(row)
    return 0 < at < len(rows) - 1 and row.first - rows[at - 1].last > rows[at + 1].first - row.last


def find_header(rows: list[Row], has_header: bool, may_be_one_short: bool) -> list[Row]:
    """The rows from the header down, without the comments and titles above it."""
    if all(len(row.fields) > 1 and not row.fields[0] for row in rows):
        # A sheet's table need not start in its first column.
        inner = find_header([row._replace(fields=row.fields[1:]) for row in rows], has_header, may_be_one_short)
        return rows[-len(inner) :]
    width = max((row.reach for row in _table_rows(rows)), default=1)

    def is_only_comment(row: Row, below: Row) -> bool:
        """A line with a field for each column may be the header or data, unless a plain comment follows it."""
        is_like_row = len(row.fields) - (row.fields[0] == "#" and "\t" not in row.text) == width
        is_like_row |= len(row.fields) >= width >= row.reach
        is_remark = row.text.startswith("# ")
        is_in_block = is_remark and below.text.startswith("# ") and len(below.fields) < width
        return (
            row.is_comment and (is_remark or (has_header and len(row.fields) == 1)) and (is_in_block or not is_like_row)
        )

    rows = rows[next((at for at, pair in enumerate(itertools.pairwise(rows)) if not is_only_comment(*pair)), 0) :]
    if not has_header or len(rows) < 2 or (may_be_one_short and len(rows[0].fields) == width - 1):
        return rows
    # Nothing below the first of the fullest rows can be the header, since that row is the header or else data.
    filled = [min(row.filled, width) for row in rows]
    lead = range(filled.index(max(filled)) + 1)
    at = max((at for at in lead if not has_numbers(rows[at], rows[at + 1 :])), key=filled.__getitem__, default=0)
    if at and _are_titles(rows[:at], rows[at], rows[at + 1 :], width):
        return rows[at:]
    first = rows[0]
    other = rows[at or 1]
    has_words = _words_above(other, rows[(at or 1) + 1 :])
    if at:
        is_doubtful = has_words or at > 1 or first.reach < width
    else:
        is_unusual = first.is_comment or len(first.fields) != len(other.fields) or has_numbers(first, rows[1:])
        is_doubtful = has_words and (is_unusual or _is_set_off(rows, other))
        is_doubtful |= first.text.startswith("# ") and not _numeric_columns(rows[1:])
        is_doubtful |= first.filled == 1 and len(first.fields) >= width > 2
    if is_doubtful:
        raise StatclfError(
            f"Line {first.first} could be the header, or a title above it. If it is the header, pass "
            f"skip={first.first - 1}. If the header is on line {other.first}, pass skip={other.first - 1}."
        )
    return rows


def _are_titles(titles: list[Row], header: Row, below: list[Row], width: int) -> bool:
    """Whether the lines above the header surely are. The more they look like a table, the more signs it takes."""
    has_data = any(is_number(text) for row in titles[1:] for text in row.fields) or is_number(titles[0].fields[0])
    if has_data or any(row.reach >= width or (row.filled > 1 and row.fields[0] == header.fields[0]) for row in titles):
        return False
    if len(titles) == 1 and _could_lack_one_name(titles[0], header, width):
        return False
    # A spreadsheet pads its titles, which makes them look like a header with blank names, and like rows with gaps.
    has_more_cells = any(row.filled > 1 for row in titles)
    is_padded = any(len(row.fields) >= width for row in titles)
    if has_more_cells:
        signs_needed = 3 if is_padded or len(titles) > 1 else 1
    else:
        signs_needed = 2 if is_padded and (width == 2 or len(titles) > 1) else 1
    names = [name for name in header.fields[:_JUDGED_COLUMNS] if name.strip()]
    if len(set(names)) < len(names) or _has_values_of_rows(header, below):
        signs_needed += 1  # Values recur, as names seldom do.
    # Where one blank name would explain the title, only a spreadsheet's empty row counts as a sign.
    is_set_off = _is_set_off([*titles, header, *below], header)
    is_set_off &= header.is_below_padding or not len(titles[0].fields) == width == 2
    return min(_words_above(header, below), 2) + is_set_off >= signs_needed


def _could_lack_one_name(row: Row, header: Row, width: int) -> bool:
    """Whether the row could be a header such as R writes above row names. In a title, a blank follows the comma."""
    is_prose = bool(_PROSE.search(row.text)) and not _PROSE.search(header.text)
    return row.filled == width - 1 > 1 and not is_prose and not any(map(is_number, row.fields))


def _has_values_of_rows(row: Row, below: list[Row]) -> bool:
    """Whether a cell comes again in its column, or does so with other digits, as S1 does above S2."""
    columns = zip(
        row.fields[:_JUDGED_COLUMNS], *(each.fields for each in below if each.fields != row.fields), strict=False
    )
    masked = ([text if is_number(text) else re.sub(r"\d+", "0", text) for text in cells] for cells in columns)
    return any(name in cells for name, *cells in masked if name)


def has_words_above_numbers(rows: list[Row]) -> bool:
    """Whether the first row looks like a header or a row of units, beside the others."""
    first = [text for at in _numeric_columns(rows[1:]) for text in rows[0].fields[at : at + 1] if not is_gap(text)]
    return bool(first) and not any(map(is_number, first))


def check_header(rows: list[Row], is_given: bool, may_warn: bool) -> None:
    """Refuse a first row that looks like data, and warn of a second that looks like a header."""
    header = rows[0]
    below = rows[1:]
    numeric = _numeric_columns(below[1:] or below)
    above = [text for at in numeric for text in header.fields[at : at + 1] if text.strip()]
    words = sum(not is_number(text) and not is_gap(text) for text in above)
    has_values = has_numbers(header, below) or any(map(is_gap, above))
    if not is_given and has_values and words <= len(above) / 2:
        raise StatclfError(
            f"Line {header.first} has values where the names of the columns should be. If it is data, pass "
            f"header=False, skip={header.first - 1}. If it does hold the names, pass header=True. If it is a title, or "
            "the file has another separator, pass skip or sep."
        )
    if may_warn and has_words_above_numbers(below):
        warn(
            f"Line {rows[1].first} has words above columns of numbers. If it is the header, pass skip={header.last}. "
            f"If it holds units, pass header=False, skip={rows[1].last} and col_names."
        )
