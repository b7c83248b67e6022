"""Reading and writing dates by R's formats, such as "%d %b %Y". Names of months and days are English."""

import re

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, UnsupportedError

MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]

_SHORTHAND = {"F": "%Y-%m-%d", "D": "%m/%d/%y", "T": "%H:%M:%S", "X": "%H:%M:%S", "R": "%H:%M", "h": "%b", "OS": "%S"}
_DIRECTIVE = re.compile(r"%(OS|[-EO]?.)", re.DOTALL)
# Each number's most digits, and its least and greatest value.
_NUMBERS = {
    "Y": (4, 0, 9999),
    "y": (2, 0, 99),
    "m": (2, 1, 12),
    "d": (2, 1, 31),
    "e": (2, 1, 31),
    "j": (3, 1, 366),
    "H": (2, 0, 24),
    "I": (2, 1, 12),
    "M": (2, 0, 59),
    "S": (2, 0, 61),
}
_FIRST_YEAR_OF_1900S = 69  # A year of two digits below this is in the 2000s.


def _spelt_out(format: str, **others: str) -> str:
    return _DIRECTIVE.sub(lambda found: (_SHORTHAND | others).get(found[1], found[0]), format)


def _names_pattern(names: list[str]) -> str:
    return f"(?i:{'|'.join([*names, *(name[:3] for name in names)])})"


def _pattern(format: str) -> re.Pattern[str]:
    """Each directive takes all that it can, and gives nothing back. A blank in the format stands for any number."""
    pieces = []
    # R writes %D with the month first, but reads it with the year first.
    for at, piece in enumerate(_DIRECTIVE.split(_spelt_out(format, D="%y/%m/%d"))):
        if at % 2 == 0:
            pieces += [r"\s*+" if character.isspace() else re.escape(character) for character in piece]
        elif piece in _NUMBERS:
            pieces.append(f" *+(?P<{piece}>[0-9]{{1,{_NUMBERS[piece][0]}}}+)")
        elif piece in ("b", "B"):
            pieces.append(f"(?P<b>(?>{_names_pattern(MONTHS)}))")
        elif piece in ("a", "A", "p", "%"):
            pieces.append({"p": "(?i:[AP]M)", "%": "%"}.get(piece, f"(?>{_names_pattern(WEEKDAYS)})"))
        else:
            raise UnsupportedError(f"its format has %{piece}, which statclf cannot read.")
    try:
        return re.compile("".join(pieces))
    except re.error:
        raise StatclfError(f"its format {format!r} has a directive twice.") from None


def read_dates(texts: pd.Series, format: str, *, like_r: bool) -> np.ndarray:
    """Days since 1970, with NaN for text that is no date in this format. With no day in it, that is the first.

    R instead reads no date without its day, and ignores whatever follows one.
    """
    pattern = _pattern(format)
    given = set(pattern.groupindex)
    if not given & {"Y", "y"}:
        raise StatclfError(f"its format {format!r} has no year. Paste the year to the text, and add %Y to the format.")
    if like_r and not ("j" in given or given & {"d", "e"} and given & {"m", "b"}):
        return np.full(len(texts), np.nan)
    codes, distinct = pd.factorize(texts)
    read = pattern.match if like_r else pattern.fullmatch
    days = [_day(found.groupdict()) if found else np.nan for found in map(read, distinct)]
    return np.array([*days, np.nan])[codes]


def _day(fields: dict[str, str]) -> float:
    numbers = {name: int(text) for name, text in fields.items() if name in _NUMBERS}
    if not all(_NUMBERS[name][1] <= number <= _NUMBERS[name][2] for name, number in numbers.items()):
        return np.nan
    year = numbers["Y"] if "Y" in numbers else numbers["y"] + (2000 if numbers["y"] < _FIRST_YEAR_OF_1900S else 1900)
    period = np.datetime64(year - 1970, "Y")
    if "j" not in numbers:
        month = numbers.get("m") or [name[:3] for name in MONTHS].index(fields.get("b", "Jan")[:3].title()) + 1
        period = period.astype("datetime64[M]") + (month - 1)
    day = period.astype("datetime64[D]") + ((numbers.get("j") or numbers.get("d") or numbers.get("e", 1)) - 1)
    return float(day.astype(np.int64)) if day.astype(period.dtype) == period else np.nan


def written_dates(dates: pd.DatetimeIndex, format: str) -> np.ndarray:
    """Text, with None for a missing date. It depends on neither the locale nor the system's own directives."""
    codes, distinct = pd.factorize(dates)
    spelt = _spelt_out(format)
    texts = [_DIRECTIVE.sub(lambda found, date=date: _field(date, found[1]), spelt) for date in distinct]  # type: ignore[misc]
    return np.array([*texts, None], dtype=object)[codes]


def _field(date: pd.Timestamp, directive: str) -> str:
    match directive:
        case "Y":
            return str(date.year)
        case "b" | "B":
            return MONTHS[date.month - 1][: 3 if directive == "b" else None]
        case "a" | "A":
            return WEEKDAYS[date.weekday()][: 3 if directive == "a" else None]
        case "e":
            return f"{date.day:2}"
        case "p":
            return "AM" if date.hour < 12 else "PM"
        case "-d" | "-m":
            return str(date.day if directive == "-d" else date.month)
        case "y" | "m" | "d" | "j" | "H" | "I" | "M" | "S" | "u" | "w" | "U" | "W" | "V" | "G" | "%":
            return date.strftime(f"%{directive}")
    raise UnsupportedError(f"The format has %{directive}, which statclf cannot write.")
