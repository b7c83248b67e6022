"""Tell when a column of text is more likely a fault of its file than a factor, and say how to mend it.

One "?" among numbers makes a whole column text, which R would silently fit as a factor of hundreds of levels. Here
`rows` is the number of rows that have each label, and *odd* labels are those that are not plain numbers. A function
that looks for a fault returns the sentences that describe it, or an empty string.
"""

import itertools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, quoted

_NUMBER = re.compile(r"\s*[-+]?(?:\d++\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*", re.ASCII)
_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d*,\d+(?:[eE][-+]?\d+)?\s*")
# As a spreadsheet shows a number: 1,5  1 200  $5  5%  (12)  −3
_FORMATTED = re.compile(r"[-+−–(\s$€£¥]*[.,]?\d+(?:[.,'’\s]\d{3})*(?:[.,]\d*)?(?:[eE][-+]?\d+)?[\s%$€£¥)]*")
# What people and programs write for a missing value: ?  -  n/a  NULL  #DIV/0!
GAP = re.compile(r"\s*(?:[-–—?.*]*|n[./]?a\.?|nan|<na>|null|missing|#[\w/]+[!?]?)\s*", re.IGNORECASE)

# So many distinct numbers may still be a real factor: months, even with a level such as "other", or days of a month.
_MONTHS = 12
_DAYS = 31

# 2021-01-31  2021-01  31/1/21  31 Jan 2021  January 31, 2021; each perhaps with a time
_DATE = re.compile(
    r"\s*(?:\d{4}[-/.]\d\d?(?:[-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|(?:\d\d?[- ])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[- ](?:\d\d?,? )?\d{2,4})"
    r"(?:[T ,]+\d\d?:\d\d.*)?\s*",
    re.IGNORECASE,
)

# In fewer rows than this, a level for each row may well be an experiment without repeats.
_FEWEST_IDENTIFIED = 30
# Matched pairs have half a level a row, and somewhat more in a fold or where some lack their partner.
_MOST_LEVELS_A_ROW = 0.75


def refuse_doubtful_text(
    subject: str, variable: str, labels: pd.Index, counts: np.ndarray, without_it: str = ""
) -> None:
    """Refuse text that is about to become a factor, but is more likely numbers, gaps, typing errors or an identifier.

    `subject` starts the message, `variable` is how the user's code spells it, and `counts` has the rows of each label.
    `without_it` says how to leave it out, where that is possible.
    """
    rows = _rows_by_label(labels, counts)
    fault = _first_fault(rows, without_it)
    if fault:
        raise StatclfError(
            f"{subject} is text, and would be a factor of {len(rows):,} levels. {fault} "
            f"If the levels are meant, write factor({variable})."
        )


def _first_fault(rows: dict[str, int], without_it: str) -> str:
    for find_fault in (_numbers_as_text, _blank_fault, _spelling_fault):
        fault = find_fault(rows)
        if fault:
            return fault
    return _identifier_fault(rows, without_it)


def _count_of_rows(labels: Iterable[str], rows: dict[str, int]) -> int:
    return sum(rows[label] for label in labels)


def _blank_fault(rows: dict[str, int]) -> str:
    """A blank sorts first, so it would be the baseline with which every other level is compared."""
    blanks = [label for label in rows if not label.strip()]
    if not blanks:
        return ""
    return (
        f"It is blank ({quoted(blanks)}) in {_count_of_rows(blanks, rows):,} of {sum(rows.values()):,} rows. "
        'If those are missing values, use column.mask(column.str.strip() == "").'
    )


def _spelling_fault(rows: dict[str, int]) -> str:
    alike = _alike(rows)
    if not alike:
        return ""
    groups = listing((f"({quoted(group)})" for group in alike), most=5)
    return (
        f"Some differ only in case or outer spaces: {groups}. "
        "To merge them, use .str.strip().str.lower() on the column."
    )


def _identifier_fault(rows: dict[str, int], without_it: str) -> str:
    total = sum(rows.values())
    if total < _FEWEST_IDENTIFIED or len(rows) <= _MOST_LEVELS_A_ROW * total:
        return ""
    found = f"That is nearly one for each of its {total:,} rows"
    if sum(1 for label in rows if _DATE.fullmatch(label)) > len(rows) / 2:
        return (
            f"{found}: it holds dates, such as {quoted(list(rows)[:1])}. For a trend, write "
            'as.Date() around it in the formula, or read the file with colClasses={"name": "Date"}.'
        )
    return f"{found}, as in an identifier, which says nothing about other rows. {without_it}".rstrip()


def why_not_numbers(vector: Any) -> str:
    """For the error where text or a factor must be numeric: ' It holds numbers but for…', or nothing."""
    counts = pd.Series(vector).value_counts(sort=False)
    return why_levels_are_not_numbers(counts.index.astype(object), counts.to_numpy())


def why_levels_are_not_numbers(labels: pd.Index, counts: np.ndarray) -> str:
    fault = _numbers_as_text(_rows_by_label(labels, counts), must_be_numbers=True)
    return f" {fault}" if fault else ""


def _rows_by_label(labels: pd.Index, counts: np.ndarray) -> dict[str, int]:
    """The number of rows of each label in use. It is empty unless they are text, as no others are suspect."""
    if labels.inferred_type != "string":
        return {}
    return {label: count for label, count in zip(labels.tolist(), counts.tolist(), strict=True) if count}


def _numbers_as_text(rows: dict[str, int], must_be_numbers: bool = False) -> str:
    """What keeps the labels from being numbers and how to mend it, or nothing if they seem to be real levels."""
    numbers = list(filter(_FORMATTED.fullmatch, rows))
    if len(numbers) < 2:
        return ""
    odd = list(itertools.filterfalse(_NUMBER.fullmatch, rows))
    if odd and all(map(_DECIMAL_COMMA.fullmatch, odd)) and not any("." in label for label in numbers):
        return (
            f"It holds numbers with commas: {quoted(odd, 3)}. If these are decimal commas, read the file with "
            'read_csv2 or dec=",". If they mark thousands, remove them.'
        )
    words = set(odd).difference(numbers)
    # Many kinds of word in many of the rows show a real factor, some of whose levels happen to be numbers.
    if len(words) > max(3, len(numbers) / 4) and _count_of_rows(words, rows) > sum(rows.values()) / 5:
        return ""
    if not (must_be_numbers or _are_measurements(numbers, odd, rows) or _are_strays(odd, rows)):
        return ""
    commonest_first = sorted(odd, key=rows.__getitem__, reverse=True)
    return _how_to_make_numeric(commonest_first, rows)


def _are_measurements(numbers: list[str], odd: list[str], rows: dict[str, int]) -> bool:
    """Whether there are more distinct numbers than a real factor has."""
    are_whole = not odd and all(map(str.isdigit, numbers))
    if are_whole and any(len(label) > 1 and label[0] == "0" for label in numbers):
        return False  # codes, such as 02134
    seldom_repeat = len(numbers) >= 5 and len(numbers) > _count_of_rows(numbers, rows) / 2
    return seldom_repeat or len(numbers) > (_DAYS if are_whole else _MONTHS)


def _are_strays(odd: list[str], rows: dict[str, int]) -> bool:
    """Whether the odd entries are only gaps and a rare formatted number, as "4+" and "none" are not."""
    others = list(itertools.filterfalse(GAP.fullmatch, odd))
    are_rare = _count_of_rows(others, rows) <= sum(rows.values()) / 10
    return bool(odd) and len(rows) - len(odd) >= 2 and are_rare and all(map(_FORMATTED.fullmatch, others))


def _how_to_make_numeric(odd: list[str], rows: dict[str, int]) -> str:
    if not odd:
        return "It holds numbers as text. Convert it with pd.to_numeric."
    count = _count_of_rows(odd, rows)
    found = f"It holds numbers but for {quoted(odd)}, in {count:,} of {sum(rows.values()):,} rows."
    gaps = list(itertools.islice((label for label in odd if not any(map(str.isdigit, label))), 8))
    reading = f"read the file with na_strings=[{quoted(dict.fromkeys(['NA', *gaps]), 9)}]"
    if len(gaps) == len(odd):
        return f'{found} If those are missing values, {reading}, or use pd.to_numeric(column, errors="coerce").'
    missing = f" For missing values, {reading}." if gaps else ""
    return f"{found} Write those as plain numbers, and convert the column with pd.to_numeric.{missing}"


def _alike(labels: dict[str, int]) -> list[list[str]]:
    """The groups of labels that differ only in case or in outer spaces."""
    keys = list(map(str.lower, map(str.strip, labels)))
    if len(set(keys)) == len(keys):
        return []
    groups: dict[str, list[str]] = {}
    for key, label in zip(keys, labels, strict=True):
        groups.setdefault(key, []).append(label)
    return [group for group in groups.values() if len(group) > 1]
