"""Short forms of names, as R's `abbreviate` makes them or as single letters."""

import string
from collections import Counter
from collections.abc import Callable, Sequence

from statclf.errors import StatclfError

# The kinds of character that are dropped, in turn, until a name is short enough.
_DROPPED_IN_TURN: tuple[Callable[[str], bool], ...] = (lambda letter: letter in "aeiou", str.islower, lambda _: True)


def as_letters(levels: Sequence[str]) -> list[str]:
    """a for the first level, b for the second, and so on."""
    if len(levels) > len(string.ascii_letters):
        raise StatclfError(
            f"A factor has {len(levels)} levels, which is too many for one letter each. Show them whole."
        )
    return list(string.ascii_letters[: len(levels)])


def abbreviated(names: Sequence[str], minlength: int) -> list[str]:
    """Each name cut to `minlength` characters, or to more where two different names would otherwise be the same."""
    short = {name: _abbreviation(name, minlength) for name in names}
    for length in range(minlength + 1, max(map(len, names), default=0) + 1):
        uses = Counter(short.values())
        clashing = [name for name in short if uses[short[name]] > 1]
        if not clashing:
            break
        short |= {name: _abbreviation(name, length) for name in clashing}
    return [short[name] for name in names]


def _abbreviation(name: str, length: int) -> str:
    """Every word keeps its first character. The others go from the right, first those that end a word."""
    name = name.strip()
    if len(name) <= length:
        return name
    words = [list(word) for word in name.split(" ")]
    excess = sum(map(len, words)) - length
    for is_dropped in _DROPPED_IN_TURN:
        for word in reversed(words):
            while excess > 0 and len(word) > 1 and is_dropped(word[-1]):
                word.pop()
                excess -= 1
        for word in reversed(words):
            for place in range(len(word) - 1, 0, -1):
                if excess > 0 and is_dropped(word[place]):
                    del word[place]
                    excess -= 1
    return "".join(letter for word in words for letter in word)
