"""Row numbers that count from 1."""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from statclf.arguments import public_methods
from statclf.errors import StatclfError
from statclf.settings import settings

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def _plain(value: Any) -> Any:
    return value.to_numpy() if hasattr(value, "to_numpy") else value


def _forward(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda self, other: operation(self._numbers, _plain(other))


def _reflected(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda self, other: operation(_plain(other), self._numbers)


def _checked(values: Any) -> np.ndarray:
    try:
        numbers = np.atleast_1d(_plain(values))
    except ValueError:
        numbers = np.array(None)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iuf":
        raise StatclfError("RowNumbers takes one vector of whole numbers. A mask goes to rows(x, mask) as it is.")
    whole = (np.abs(numbers.astype(float)) <= 2**53) & (numbers == np.round(numbers))
    if not whole.all():
        raise StatclfError(f"RowNumbers must be whole numbers, not {numbers[~whole][0]}.")
    if not numbers.all():
        raise StatclfError("RowNumbers count from 1, so there is no row 0. Add 1 to positions that count from 0.")
    if (numbers < 0).any() and (numbers > 0).any():
        raise StatclfError("RowNumbers must be all positive, to keep rows, or all negative, to exclude them.")
    return numbers.astype(np.int64)


@public_methods
class RowNumbers:
    """R's row numbers, for `rows(x, i)` and `subset=i`. They count from 1, and `-i` excludes them.

    Comparisons, arithmetic and `to_numpy()` give plain arrays. Python's own indexing counts from 0 and reads
    a negative number from the end, so `x[i]` and `x.iloc[i]` are refused.

    R: none; it stands for a vector of integers used as an index, as in `x[c(1, 3), ]`.

    >>> rprint(rows(data("faithful"), RowNumbers([1, 3])))
      eruptions waiting
    1     3.600      79
    3     3.333      74
    """

    # NumPy and pandas then leave `array == i` to the operators below.
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    # What `-i` was made from, so that a call can show it by name.
    _opposite: "RowNumbers | None" = None

    _how_to_select = "Select with rows(x, i), or rows(x, -i) to exclude."

    def __init__(self, values: "ArrayLike | RowNumbers", *, names: list[str] | None = None) -> None:
        self._numbers = _checked(values)
        self._names = names  # which only the printout shows
        # The signs cannot tell "exclude nothing" from "keep nothing".
        self._excludes: bool = values._excludes if isinstance(values, RowNumbers) else bool((self._numbers < 0).any())

    def to_numpy(self) -> np.ndarray:
        """The numbers as they print, in a new integer array."""
        return self._numbers.copy()

    def __len__(self) -> int:
        return len(self._numbers)

    def __neg__(self) -> "RowNumbers":
        opposite = type(self)(-self._numbers)
        opposite._excludes = not self._excludes
        opposite._opposite = self
        return opposite

    def __invert__(self) -> NoReturn:
        raise StatclfError("~ negates a mask. To exclude RowNumbers, write -i.")

    def __getitem__(self, key: Any) -> "RowNumbers":
        try:
            part = RowNumbers(self._numbers[key])
        except (IndexError, ValueError) as error:
            raise StatclfError(f"Cannot index these {len(self)} RowNumbers, counting from 0: {error}.") from None
        part._excludes = self._excludes
        part._names = self._names and np.atleast_1d(np.array(self._names, dtype=object)[key]).tolist()
        return part

    def __contains__(self, number: Any) -> bool:
        return _plain(number) in self._numbers

    def __repr__(self) -> str:
        if not len(self):
            return "integer(0)" if self._names is None else "named integer(0)"
        texts = [str(number) for number in self._numbers.tolist()]
        if self._names is not None:
            width = max(map(len, [*texts, *map(str, self._names)]))
            per_line = max(1, settings.width // (width + 1))
            return "\n".join(
                " ".join(str(text).rjust(width) for text in line[start : start + per_line])
                for start in range(0, len(texts), per_line)
                for line in (self._names, texts)
            )
        width = max(map(len, texts))
        margin = len(f"[{len(texts)}]")
        per_line = max(1, (settings.width - margin) // (width + 1))
        return "\n".join(
            " ".join([f"[{start + 1}]".rjust(margin), *(text.rjust(width) for text in texts[start : start + per_line])])
            for start in range(0, len(texts), per_line)
        )

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise StatclfError(
            f"RowNumbers count from 1, and Python's indexing from 0. {self._how_to_select} For the plain "
            "numbers, use i.to_numpy()."
        )

    # In x.iloc[i, :] pandas replaces every error with its own, except one from calling i.
    __array__ = __iter__ = __reversed__ = __index__ = __call__ = _refuse

    def __int__(self) -> int:
        if len(self) != 1:
            raise StatclfError(f"These RowNumbers hold {len(self)} numbers, not one.")
        return int(self._numbers[0])

    def __float__(self) -> float:
        return float(int(self))

    __eq__ = _forward(operator.eq)  # type: ignore[assignment]
    __ne__ = _forward(operator.ne)  # type: ignore[assignment]
    __lt__ = _forward(operator.lt)
    __le__ = _forward(operator.le)
    __gt__ = _forward(operator.gt)
    __ge__ = _forward(operator.ge)
    __add__ = _forward(operator.add)
    __radd__ = _reflected(operator.add)
    __sub__ = _forward(operator.sub)
    __rsub__ = _reflected(operator.sub)
    __mul__ = _forward(operator.mul)
    __rmul__ = _reflected(operator.mul)
    __truediv__ = _forward(operator.truediv)
    __rtruediv__ = _reflected(operator.truediv)
    __floordiv__ = _forward(operator.floordiv)
    __rfloordiv__ = _reflected(operator.floordiv)
    __mod__ = _forward(operator.mod)
    __rmod__ = _reflected(operator.mod)
    # Integer powers would overflow silently.
    __pow__ = _forward(np.float_power)
    __rpow__ = _reflected(np.float_power)
