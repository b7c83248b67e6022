"""Reading a delimited file by R's conventions, for `read_csv` and the other readers in reading.py.

What the user leaves unsaid, such as the separator, is found from the first lines.
"""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import refuse_unknown
from statclf.base.files.cells import Body, is_numeric, plain_columns, read_cells
from statclf.base.files.columns import CLASSES, Typing
from statclf.base.files.labels import place_of, row_labels
from statclf.base.files.layout import check_header, find_header, find_separator
from statclf.base.files.like_r import R_ONLY, table_as_r_reads_it
from statclf.base.files.numbers import marks_that_fit
from statclf.base.files.rows import TOP, Row, check_comments, check_quotes, top_rows, with_one_quote
from statclf.base.files.source import File, blocks_of
from statclf.base.files.totals import ends_in_total, warn_of_sums
from statclf.base.flags import as_flag
from statclf.base.row_labels import automatic_labels
from statclf.errors import StatclfError, brief, listing, one_of, warn
from statclf.inputs.factors import labels_of
from statclf.inputs.names import valid_names
from statclf.inputs.vectors import as_count, check_lengths, one_dimensional
from statclf.printing.cells import FILE_ROW_NAMES

_TOP_CHARACTERS = 1_000_000  # among which the top rows are sought
_USUAL = {"read_csv": ",", "read_csv2": ";", "read_table": "", "read_delim": "\t", "read_delim2": "\t"}


def read_delimited(reader: str, file: File | None, given: dict[str, Any], defaults: dict[str, Any]) -> pd.DataFrame:
    """The frame for a call of `reader`, such as "read_csv", with the arguments `given` and its keywords' `defaults`."""
    known = ["file", "header", "sep", "quote", "dec", *defaults]
    if as_flag(given.get("like_r", False), "like_r"):
        return _read_like_r(reader, file, given, [*known, *R_ONLY], defaults)
    refuse_unknown(f"{reader}()", given, known)
    given = _with_defaults(defaults | given, strip_white=True, fill=False)
    _check(given)
    whole = _text(file, given)
    body, written, top, has_row_names = _split(reader, whole, given)
    names = written
    if given["col_names"] is not None:
        chosen = labels_of(one_dimensional(given["col_names"], "col_names"))
        check_lengths({"col_names": len(chosen), "a row of the file": len(names) - has_row_names})
        names = ["row.names"] * has_row_names + chosen
    is_unnamed = [not name for name in names]
    if given["check_names"]:
        if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
            warn(f"The header repeats {listing(repeated)}. As in R, the later columns get .1, .2… after their names.")
        names = valid_names(names)
    kinds = _kinds(given["colClasses"], names)
    row_names = given["row_names"] if given["row_names"] is not ... else 1 if has_row_names else None
    if np.isscalar(row_names):
        kinds[labels_at := place_of(row_names, names, "row_names")] = "character"

    typing = _typing(reader, body.sep, names, given)
    # pandas reads the columns that have the mark which the first rows show. The others are judged as text.
    marked = [text for row in top for text in row.fields[:50] if "," in text or "." in text]
    shown = set(map(marks_that_fit, marked)) if any("," in text for text in marked) else set()
    has_commas = "." not in shown and body.sep != "," and ("," in shown or reader == "read_csv2")
    dec = typing.dec or ("," if has_commas else ".")
    may_group = not typing.dec and ("," in shown or typing.usual_dec != ".")
    plain = {at for at in plain_columns(top, body.width, dec, typing.missing, may_group) if not kinds[at]}
    if dec == body.sep or any(text[-1:].isdigit() for text in typing.missing):
        plain = set()  # A mark such as -99 is missing as it is spelt, which only text can show.
        dec = "."
    cells = read_cells(body, plain, dec, typing.missing, given["fill"], typing.tidies)
    named = [at for at, name in enumerate(written) if name]
    if len(named) > 1 and not is_numeric(cells[named]).any():
        is_repeat = (cells[named[0]] == written[named[0]]) & (cells[named[-1]] == written[named[-1]])
        if is_repeat.any():
            warn(f"Line {is_repeat.idxmax()} repeats the header, and is kept as a row, so every column is text.")
    # Spreadsheets save the empty columns around a table. Under y ~ . they would make every row incomplete.
    empty = {at for at, unnamed in enumerate(is_unnamed) if unnamed and _is_empty(cells.iloc[:, at])}
    kept = {at: kind for at, kind in enumerate(kinds) if kind != "NULL" and (at not in empty or kind)}
    if given["nrows"] <= 0 and ends_in_total(cells, lambda part: typing.columns(part, kept, dec)):
        # The total's label or blanks may have changed the type of a column, so the rest is read again.
        cells = read_cells(body.head(len(cells) - 1), plain, dec, typing.missing, given["fill"], typing.tidies)
    if given["blank_lines_skip"] is False or (given["blank_lines_skip"] is None and body.width == 1):
        cells = _with_empty_rows(cells, body, whole, given["blank_lines_skip"] is False)
        cells = cells.iloc[: given["nrows"]] if given["nrows"] > 0 else cells
    frame = typing.columns(cells, kept, dec)
    if given["nrows"] <= 0:
        warn_of_sums(frame)
    if np.isscalar(row_names):
        row_names = frame.pop(labels_at).astype("string").str.strip()
    frame.columns = pd.Index([names[at] for at in frame.columns.tolist()])
    frame.index = automatic_labels(len(frame)) if row_names is None else row_labels(row_names, frame.index)
    if has_row_names and given["row_names"] is ... and frame.index.dtype.kind != "i":
        frame.index.name = FILE_ROW_NAMES
    return frame


def _read_like_r(
    reader: str, file: File | None, given: dict[str, Any], known: list[str], defaults: dict[str, Any]
) -> pd.DataFrame:
    given = defaults | R_ONLY | {_in_full(name, known): value for name, value in given.items()}
    refuse_unknown(f"{reader}()", given, known)
    is_table = reader == "read_table"
    given = _with_defaults(
        given,
        header=None if is_table else True,
        sep=_USUAL[reader],
        quote="",
        dec="," if reader == "read_csv2" else ".",
        comment_char="#" if is_table else "",
        na_strings="NA",
        skip=0,
        strip_white=False,
        blank_lines_skip=True,
    )
    given = _with_defaults(given, fill=not (is_table and given["blank_lines_skip"]))
    if given["sep"] == "\n":
        given["sep"] = "\0"  # No text has this, so each line is one field.
    if given["text"] is not None:
        # R ends each string with a line feed, also one that ends in one already.
        given["text"] = "".join(f"{line}\n" for line in labels_of(one_dimensional(given["text"], "text")))
    if given["fileEncoding"] in ("", defaults["fileEncoding"]):
        given["fileEncoding"] = "latin1" if given["encoding"] == "latin1" else "UTF-8"
    given["na_strings"] = [text for text in np.ravel(given["na_strings"]) if not pd.isna(text)]
    _check(given)
    return table_as_r_reads_it(_text(file, given), given)


def _in_full(name: str, known: list[str]) -> str:
    """R takes the start of an argument's name for the whole, as in stringsAsFactor."""
    candidates = [each for each in known if each.startswith(name)]
    return candidates[0] if len(candidates) == 1 else name


def _with_defaults(given: dict[str, Any], **defaults: object) -> dict[str, Any]:
    return given | {name: value for name, value in defaults.items() if given[name] is None}


def _check(given: dict[str, Any]) -> None:
    for name in ("sep", "quote", "dec", "comment_char"):
        mark = given[name]
        most = 2 if name == "quote" else 1
        is_mark = isinstance(mark, str) and len(mark) <= most and mark.isascii() and not set(mark) & set("\r\n")
        if not (is_mark or (mark is None and name != "quote")):
            raise StatclfError(f"{name} must be one ASCII character{' or two' if most > 1 else ''}, not {brief(mark)}.")
    if set(given["quote"]) & {given["sep"], given["comment_char"]}:
        raise StatclfError("quote must differ from sep and comment_char.")
    if given["dec"] is not None:
        one_of(given["dec"], "dec", (".", ","))
    for name in ("check_names", "strip_white", "stringsAsFactors", "fill"):
        given[name] = as_flag(given[name], name)
    for name in ("header", "blank_lines_skip"):
        given[name] = None if given[name] is None else as_flag(given[name], name)
    if given["na_strings"] is not None:
        given["na_strings"] = labels_of(one_dimensional(given["na_strings"], "na_strings"))
    given["skip"] = None if given["skip"] is None else as_count(given["skip"], "skip", 0)
    given["nrows"] = as_count(given["nrows"], "nrows", -1)


def _text(file: File | None, given: dict[str, Any]) -> str:
    """With no byte-order mark, and lines that end in a line feed. Under `nrows`, only as much as is needed."""
    text = given["text"]
    if not (isinstance(text, str) and file is None):
        if file is None or text is not None or not (isinstance(file, str | os.PathLike) or hasattr(file, "read")):
            raise StatclfError("Give either file (a path, a URL or an open file) or text (one string).")
        blocks = []
        for block in blocks_of(file, str(given["fileEncoding"])):
            blocks.append(block)
            if given["nrows"] > 0 and _has_enough("".join(blocks), given):
                break
        text = "".join(blocks)
    text = text.lstrip("\ufeff").rstrip("\x1a")
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    return text if given["blank_lines_skip"] is False else text.rstrip("\n")


def _has_enough(text: str, given: dict[str, Any]) -> bool:
    """The separator may not be known yet, so only rows that surely count are counted."""
    unquoted = re.sub('"[^"]*"', "text", "\n".join(text.splitlines()[given["skip"] or 0 :]))
    start = re.escape(given["comment_char"] or "#")
    return len(re.findall(rf"^[\s,;|]*+[^{start}]", unquoted, re.MULTILINE)) > given["nrows"] + TOP


def _split(reader: str, text: str, given: dict[str, Any]) -> tuple[Body, list[str], list[Row], bool]:
    """The rows below the header, the columns' names, the first of those rows, and whether they have row names."""
    sep = given["sep"]
    quote = given["quote"][:1]
    start = given["skip"] or 0
    has_usual_comments = reader == "read_table" and given["comment_char"] is None
    comment = "#" if has_usual_comments else given["comment_char"] or ""
    text = "".join(text.split("\n", start)[start:]) if start else text
    if given["skip"] is None and (stated := re.match(r'"?sep=(.)"?[,;]*\n', text)):
        sep = stated[1] if sep is None else sep
        text = text[stated.end() - 1 :]
    if sep is None:
        sample = text[: text.find("\n", _TOP_CHARACTERS) + 1 or None]
        sep = find_separator(sample, given["quote"], comment, _USUAL[reader], given["header"] is not False)
    written = text
    text = with_one_quote(text, sep, given["quote"], comment)
    rows = top_rows(text, sep, quote, start)
    if not rows:
        raise StatclfError("The file has no rows to read.")
    widest = max(len(row.fields) for row in rows[:5])
    if has_usual_comments and "#" in written:
        check_comments(written, text, sep, quote, start, widest)
    is_one_short = len(rows[0].fields) + 1 == widest
    has_header = (reader != "read_table" or is_one_short) if given["header"] is None else given["header"]
    # R puts the names of both rows and columns in quotes.
    is_from_r = bool(quote) and all(row.text.startswith(quote) or row.last > row.first for row in rows)
    expects_row_names = reader == "read_table" or is_from_r or given["row_names"] is not ...
    starts_at_once = not has_header and given["blank_lines_skip"] is False
    if given["skip"] is None and not starts_at_once:
        rows = rows[-len(find_header(_with_plain_gaps(rows, given["na_strings"]), has_header, expects_row_names)) :]
    rows = rows[: given["nrows"] + has_header] if given["nrows"] > 0 else rows
    top = rows[has_header:]
    before = rows[0].last if has_header else start if starts_at_once else rows[0].first - 1
    lines = text.split("\n", before - start)
    has_row_names = False
    if has_header:
        check_quotes("\n".join(lines[rows[0].first - 1 - start : before - start]), sep, quote, rows[0].first - 1)
        check_header(rows, is_given=given["header"] is not None, may_warn=given["skip"] != 0)
        names = [unicodedata.normalize("NFC", name.strip()) for name in rows[0].fields]
        names = names[1:] if names[0] == "#" and not sep and all(len(row.fields) < len(names) for row in top) else names
        has_row_names = min((len(row.fields) for row in top), default=0) > len(names) < max(row.reach for row in rows)
        if has_row_names and not expects_row_names:
            raise StatclfError(
                f"Line {rows[0].first}, the header, has fewer fields than the rows. If they start with row names, pass "
                f"row_names=1. If the last name is lacking, pass header=False, skip={before} and col_names. If the "
                "file has another separator or a title, pass sep or skip."
            )
        # A separator after the last name starts no column, unless the rows have one there.
        spare = len(rows[0].fields) - rows[0].reach
        width = max(len(names) - spare, min(len(names), max((len(row.fields) for row in top), default=0)))
        names = ["row.names"] * has_row_names + names[:width]
    else:
        names = [f"V{at + 1}" for at in range(max(len(row.fields) for row in top[:5]))]
    body = Body("".join(lines[before - start :]), before, sep, quote, len(names))
    return body.head(given["nrows"]) if given["nrows"] > 0 else body, names, top, has_row_names


def _with_plain_gaps(rows: list[Row], na_strings: list[str] | None) -> list[Row]:
    """A word that the user calls missing is a value, and so no sign of a header."""
    gaps = {text: "NA" for text in na_strings or () if text}
    return [row._replace(fields=[gaps.get(text, text) for text in row.fields]) for row in rows] if gaps else rows


def _typing(reader: str, sep: str, names: list[str], given: dict[str, Any]) -> Typing:
    na_strings = given["na_strings"]
    missing = ["NA", ""] if na_strings is None else na_strings
    # Where semicolons were found, a point is as likely to mark thousands.
    usual = "," if reader == "read_csv2" else None if sep == ";" and given["sep"] is None else "."
    return Typing(
        names, missing, na_strings is None, given["dec"], usual, given["strip_white"], given["stringsAsFactors"], sep
    )


def _with_empty_rows(cells: pd.DataFrame, body: Body, whole: str, is_wanted: bool) -> pd.DataFrame:
    """In a single column, R and spreadsheets save a missing value as an empty line, which could also be spacing."""
    last = max(cells.index[-1:], default=body.start)
    if not is_wanted and last - body.start == len(cells):
        return cells
    empty = [row.first for row in body.rows() if row.is_empty]
    if not is_wanted:
        lines = whole.split("\n")  # These still have their comments.
        empty = [line for line in empty if line < last and not lines[line - 1].strip()]
    if empty and not is_wanted:
        raise StatclfError(
            f"Line {empty[0]} is empty. If it is a missing value of the file's only column, pass "
            "blank_lines_skip=False. If it is only spacing, pass blank_lines_skip=True."
        )
    blanks = dict.fromkeys(cells.columns[~is_numeric(cells)], "")
    return cells.reindex(cells.index.union(empty)).fillna(blanks)


def _is_empty(column: pd.Series) -> bool:
    return not any(str(cell).strip() for cell in column.dropna())


def _kinds(classes: str | Sequence[str | None] | Mapping[str, str | None] | None, names: list[str]) -> list[str | None]:
    if isinstance(classes, Mapping):
        by_place = {place_of(name, names, "colClasses"): kind for name, kind in classes.items()}
        classes = list(map(by_place.get, range(len(names))))
    kinds: list[Any] = list(classes or ()) if isinstance(classes, list | tuple) else [classes] * len(names)
    if isinstance(classes, np.ndarray | pd.Series):
        kinds = classes.tolist() * (len(names) if len(classes) == 1 else 1)
    check_lengths({"colClasses": len(kinds), "a row of the file": len(names)})
    return [None if pd.isna(kind) is True else one_of(kind, "colClasses", CLASSES) for kind in kinds]
