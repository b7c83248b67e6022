"""Text as R's `scan` divides it into records and fields.

R honours a quote anywhere in a field, and pandas only at its start. So the separators and line ends within quotes are
replaced by characters that the text lacks. Then each line is a record that any parser can split, and only the
distinct values of a column need their quotes taken off.
"""

import itertools
import re

import numpy as np
import pandas as pd

from statclf.errors import StatclfError

_STAND_INS = "".join(map(chr, [*range(1, 9), *range(0xFDD0, 0xFDF0)]))


class Scanner:
    """`lines` holds the records, up to the first whose quotes would swallow others. Then `fault` says so."""

    def __init__(self, text: str, sep: str, quotes: str, comment: str, start: int) -> None:
        self.splits_at_blanks = not sep
        self.sep = sep or " "
        self.quotes = "".join(mark for mark in quotes if mark in text)
        self.blanks = " \t".replace(sep, "")
        self.start = start  # the number of lines before the text
        self.fault: StatclfError | None = None
        hidden = "\n" + (sep or " \t")
        spare = list(itertools.islice((mark for mark in _STAND_INS if mark not in text and mark != sep), 4))
        if len(spare) < 4:
            raise StatclfError("The file has so many control characters that it cannot be text.")
        self._joint = spare.pop()
        self._stand_ins = dict(zip(hidden, spare, strict=False))
        self._quoted = re.compile("|".join(mark + self._after(mark) for mark in map(re.escape, self.quotes)), re.DOTALL)

        text = self._with_quoted_hidden(text, comment if comment in text else "")
        if self.splits_at_blanks:
            text = re.sub("  +", " ", text.replace("\t", " ")).replace(" \n", "\n").replace("\n ", "\n").strip(" ")
        elif self.sep == "\0":
            self.sep = self._joint  # pandas cannot split at a zero byte.
        self.lines = text.split("\n")
        if self.fault or not self.lines[-1]:
            self.lines.pop()

    def _after(self, mark: str) -> str:
        """What follows an opening quote. Between blanks a backslash escapes a quote, and elsewhere it is doubled."""
        if self.splits_at_blanks:
            return rf"(?:[^{mark}\\]++|\\.)*+{mark}"
        return f"[^{mark}]*+{mark}(?:{mark}[^{mark}]*+{mark})*+"

    def _with_quoted_hidden(self, text: str, comment: str) -> str:
        if not self.quotes:
            return re.sub(f"{re.escape(comment)}.*", "", text) if comment else text
        # A quote that never closes takes the rest of the text, which ends the search.
        quoted = "|".join([*(f"(?<={mark}){self._after(mark)}" for mark in map(re.escape, self.quotes)), ".*"])
        # Between blanks, a quote within a word is an ordinary character, as in it's.
        opening = r"(?<![^ \t\n].)" if self.splits_at_blanks else ""
        comments = rf"(?<={re.escape(comment)})[^\n]*|" if comment else ""
        # The search is several times as quick if the pattern starts with the characters that it seeks.
        pattern = f"([{re.escape(self.quotes + comment)}](?:{comments}{opening}(?:{quoted})))"
        pieces = re.split(pattern, text, flags=re.DOTALL)
        if comment:
            pieces[1::2] = ["" if piece[0] == comment else piece for piece in pieces[1::2]]
        if (place := self._first_stray(pieces)) is not None:
            del pieces[place:]
            line = self.start + 1 + sum(piece.count("\n") for piece in pieces)
            self.fault = StatclfError(
                f"Line {line} has a quote that does not enclose a field, so R would join fields or rows, or lose them. "
                'Mend it, or pass quote="" if quotes are ordinary characters here, or quote="\\"" if only '
                "apostrophes are."
            )
        joined = self._joint.join(pieces[1::2])
        for mark, stand_in in self._stand_ins.items():
            joined = joined.replace(mark, stand_in)
        # Between blanks, the closing quote ends a field whatever follows it.
        joined = (joined + " ").replace(self._joint, " " + self._joint) if self.splits_at_blanks else joined
        pieces[1::2] = joined.split(self._joint) if len(pieces) > 1 else []
        return "".join(pieces)

    def _first_stray(self, pieces: list[str]) -> int | None:
        """The place of the first quoted piece that never closes, or holds the end of a field that it did not open."""
        ends = "\n" + (" \t" if self.splits_at_blanks else self.sep)
        blanks = "" if self.splits_at_blanks else self.blanks
        for place in [2 * at + 1 for at, piece in enumerate(pieces[1::2]) if "\n" in piece or self.sep in piece]:
            before = pieces[place - 1].rstrip(blanks)
            after = pieces[place + 1].lstrip(blanks)
            # With no end of a field since the last quotes, the field was opened by those.
            opens = before[-1:] in ends or (place > 1 and not any(end in before for end in ends))
            if not opens or ("\n" in pieces[place] and after[:1] not in ends):
                return place
        is_unclosed = len(pieces) > 1 and pieces[-2] and not self._quoted.fullmatch(pieces[-2])
        return len(pieces) - 2 if is_unclosed else None

    def numbers_of(self, places: list[int]) -> pd.Index:
        """The lines of the file on which the records at these places of `lines` start."""
        heights = 1 + np.fromiter(map(str.count, self.lines, itertools.repeat(self._stand_ins["\n"])), np.int64)
        return pd.Index((self.start + 1 + np.cumsum(heights) - heights)[places])

    def values(self, fields: list[str], *, strips: bool) -> list[str]:
        """The fields without their quotes. `strips` takes off the blanks outside those."""
        fields = [field.strip(self.blanks) for field in fields] if strips else fields
        if not self.quotes or not fields:
            return fields
        joined = "".join(fields)
        if not any(mark in joined for mark in self.quotes):
            return fields
        joined = self._joint.join(map(self._unquoted, fields))
        for mark, stand_in in self._stand_ins.items():
            joined = joined.replace(stand_in, mark)
        return joined.split(self._joint)

    def _unquoted(self, field: str) -> str:
        mark = field[:1]
        is_enclosed = bool(mark) and mark in self.quotes
        if self.splits_at_blanks:
            return field[1:-1].replace("\\" + mark, mark) if is_enclosed else field
        if is_enclosed and field[-1] == mark and field.count(mark) == 2:
            return field[1:-1]
        return self._quoted.sub(lambda found: found[0][1:-1].replace(found[0][0] * 2, found[0][0]), field)
