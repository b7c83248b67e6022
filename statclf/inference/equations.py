"""Read a linear equation among coefficients, such as "2 * a + b = 1", for `linearHypothesis`.

    equation = side, optionally followed by "=" and another side
    side     = terms joined by "+" or "-"
    term     = numbers and at most one coefficient, joined by "*"

Names such as `factor(cyl)6` and `a:b` are not R expressions, so the formula parser cannot read them. Instead the
longest name of a coefficient that fits the text is taken as it stands.
"""

import re
from typing import NamedTuple

import numpy as np

from statclf.errors import StatclfError, listing, suggestion

_NUMBER = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
# A name that is followed by one of these is only the start of a longer word.
_NAME_CHARACTER = re.compile(r"[\w.:]")
# A side is read as a multiple of each coefficient and then a constant, which so has the last place.
_CONSTANT = -1


class Equation(NamedTuple):
    """The equation `multiples @ coefficients = constant`."""

    multiples: np.ndarray
    constant: float
    has_equals_sign: bool


def read_equation(text: str, names: list[str]) -> Equation:
    """Read an equation among the coefficients of these names. A text with no right side is set equal to zero."""
    reader = _Reader(text, names)
    left_less_right = reader.read_side()
    has_equals_sign = reader.skip("==") or reader.skip("=")
    if has_equals_sign:
        left_less_right -= reader.read_side()
    if reader.rest.startswith("="):
        raise reader.error("there is more than one =. Give each equation as a text of its own, in a list.")
    if reader.rest:
        raise reader.error(f'a + or - or * or = is missing before "{reader.rest}".{reader.hint()}')
    if not np.isfinite(left_less_right).all():
        raise reader.error("a number is too large.")
    return Equation(left_less_right[:_CONSTANT], -left_less_right[_CONSTANT], has_equals_sign)


class _Reader:
    """Reads the text from the left. `rest` is what has not been read yet."""

    def __init__(self, text: str, names: list[str]) -> None:
        self.text = text
        self.rest = text.strip()
        self.names = names

    def read_side(self) -> np.ndarray:
        side = np.zeros(len(self.names) + 1)
        # A name may itself start with a minus, as that of the class -1 does.
        sign = None if self._next_name() else self._read_sign()
        if sign is None:
            sign = 1
        while sign is not None:
            multiple, place = self._read_term()
            side[place] += sign * multiple
            sign = self._read_sign()
        return side

    def _read_sign(self) -> int | None:
        if self.skip("+"):
            return 1
        if self.skip("-"):
            return -1
        return None

    def _read_term(self) -> tuple[float, int]:
        """Return the product of the term's numbers, and the place of its coefficient or of the constant."""
        multiple = 1.0
        place = _CONSTANT
        while True:
            name = self._next_name()
            if name is None:
                multiple *= self._read_number()
            elif place == _CONSTANT:
                place = self._place_of(name)
                self.skip(name)
            else:
                raise self.error("two coefficients are multiplied, but a hypothesis must be linear in them.")
            if self.skip("*"):
                continue
            # As in car, only the * between a number and the name after it may be left out.
            if name is not None or not self._name_follows_number():
                return multiple, place

    def _name_follows_number(self) -> bool:
        """After a number, a sign is an operator, even if a name starts with it."""
        return not self.rest.startswith(("+", "-")) and self._next_name() is not None

    def _read_number(self) -> float:
        if not self.rest:
            raise self.error("a coefficient or a number is missing at the end.")
        number = _NUMBER.match(self.rest)
        if number is None:
            raise self.error(f'"{self.rest}" does not start with a coefficient or a number.{self.hint()}')
        self.skip(number[0])
        return float(number[0])

    def _next_name(self) -> str | None:
        """Find the longest name that comes next, without moving past it."""
        starting = [name for name in self.names if self.rest.startswith(name)]
        whole_words = [name for name in starting if not _NAME_CHARACTER.match(self.rest, len(name))]
        return max(whole_words, key=len, default=None)

    def _place_of(self, name: str) -> int:
        if self.names.count(name) > 1:
            raise StatclfError(f"Several coefficients are named {name}. Give the hypothesis as a matrix.")
        if _NUMBER.fullmatch(name.lstrip("+-")):
            raise self.error(f"{name} could be a number or a coefficient. Give the hypothesis as a matrix.")
        return self.names.index(name)

    def skip(self, start: str) -> bool:
        """Move past this text and any blanks if it comes next, and say whether it did."""
        if not self.rest.startswith(start):
            return False
        self.rest = self.rest[len(start) :].lstrip()
        return True

    def error(self, message: str) -> StatclfError:
        return StatclfError(f'In "{self.text}", {message}')

    def hint(self) -> str:
        """Suggest what the unreadable rest may have meant."""
        if self.rest[:1].isdigit() or self.rest[:1] in (",", "."):
            return " Write a number with no blank or comma in it."
        word = re.split(r"[\s=+*]", self.rest)[0]
        return suggestion(word, self.names) or f" The coefficients are {listing(self.names)}."
