"""Read a linear equation among coefficients, such as "2 * a + b = 1".

Names such as `factor(cyl)6` and `a:b` are no R expressions, so the longest one that fits is taken as it stands.
"""

import re
from typing import NamedTuple

import numpy as np

from statclf.errors import StatclfError, listing, suggestion

_NUMBER = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_MORE_OF_A_NAME = re.compile(r"[\w.:]")


class Equation(NamedTuple):
    """The multiples of the coefficients add up to the constant."""

    multiples: np.ndarray
    constant: float
    has_equals_sign: bool


def read_equation(text: str, names: list[str]) -> Equation:
    """With no right side, the text is set equal to zero."""
    reader = _Reader(text, names)
    difference = reader.side()
    has_equals_sign = reader.takes("==") or reader.takes("=")
    if has_equals_sign:
        difference -= reader.side()
    if reader.rest.startswith("="):
        raise reader.fault("there is more than one =. Give each equation as a text of its own, in a list.")
    if reader.rest:
        raise reader.fault(f'a + or - or * or = is missing before "{reader.rest}".{reader.hint()}')
    if not np.isfinite(difference).all():
        raise reader.fault("a number is too large.")
    return Equation(difference[:-1], -difference[-1], has_equals_sign)


class _Reader:
    def __init__(self, text: str, names: list[str]) -> None:
        self.text = text
        self.rest = text.strip()
        self.names = names

    def fault(self, message: str) -> StatclfError:
        return StatclfError(f'In "{self.text}", {message}')

    def hint(self) -> str:
        if self.rest[:1].isdigit() or self.rest[:1] in (",", "."):
            return " Write a number with no blank or comma in it."
        word = re.split(r"[\s=+*]", self.rest)[0]
        return suggestion(word, self.names) or f" The coefficients are {listing(self.names)}."

    def takes(self, start: str) -> bool:
        """Move past this text, if it comes next."""
        if not self.rest.startswith(start):
            return False
        self.rest = self.rest[len(start) :].lstrip()
        return True

    def side(self) -> np.ndarray:
        """A sum of terms, as a multiple of each coefficient and then a constant."""
        row = np.zeros(len(self.names) + 1)
        # A name may itself start with a minus, as that of the class -1 does.
        sign = 1 if self._next_name() else self._sign() or 1
        while sign:
            multiple, place = self._term()
            row[place] += sign * multiple
            sign = self._sign()
        return row

    def _sign(self) -> int:
        return 1 if self.takes("+") else -1 if self.takes("-") else 0

    def _term(self) -> tuple[float, int]:
        """A product of numbers and at most one coefficient. Place −1 is the constant.

        As in car, only the * between a number and the name after it may be left out.
        """
        multiple = 1.0
        place = -1
        while True:
            name = self._next_name()
            if name is None:
                multiple *= self._number()
            elif place >= 0:
                raise self.fault("two coefficients are multiplied, but a hypothesis must be linear in them.")
            else:
                place = self._place_of(name)
                self.takes(name)
            if not (self.takes("*") or (name is None and self._follows_as_factor())):
                return multiple, place

    def _follows_as_factor(self) -> bool:
        """After a number, a sign is an operator, even if a name starts with it."""
        return not self.rest.startswith(("+", "-")) and self._next_name() is not None

    def _next_name(self) -> str | None:
        rest = self.rest
        fitting = (name for name in self.names if rest.startswith(name) and not _MORE_OF_A_NAME.match(rest, len(name)))
        return max(fitting, key=len, default=None)

    def _place_of(self, name: str) -> int:
        if self.names.count(name) > 1:
            raise StatclfError(f"Several coefficients are named {name}. Give the hypothesis as a matrix.")
        if _NUMBER.fullmatch(name.lstrip("+-")):
            raise self.fault(f"{name} could be a number or a coefficient. Give the hypothesis as a matrix.")
        return self.names.index(name)

    def _number(self) -> float:
        if not self.rest:
            raise self.fault("a coefficient or a number is missing at the end.")
        number = _NUMBER.match(self.rest)
        if number is None:
            raise self.fault(f'"{self.rest}" does not start with a coefficient or a number.{self.hint()}')
        self.takes(number[0])
        return float(number[0])
