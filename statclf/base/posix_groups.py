"""What each group of a POSIX pattern holds: from left to right, each part takes as much as the rest can spare.

The `regex` library finds the longest match of the whole, but fills its groups in Perl's order. So the match is shared
out again here. A set of places in it is an integer, whose bit 0 stands for the place before its first character.
"""

import functools
import time
from dataclasses import dataclass, field
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Atom:
    """One character, or an edge, as the library spells it. `flags` are those in force at that point."""

    source: str
    flags: str = ""
    is_edge: bool = False


@dataclass(frozen=True)
class Repeat:
    part: "Part"
    least: int
    most: int | None
    written: str

    @property
    def source(self) -> str:
        return f"(?:{self.part.source}){self.written}"


@dataclass
class Group:
    opening: str
    number: int | None = None
    flags: str = ""
    choices: "list[list[Part]]" = field(default_factory=lambda: [[]])

    @property
    def source(self) -> str:
        return self.opening + "|".join("".join(part.source for part in each) for each in self.choices) + ")"


Part: TypeAlias = Atom | Repeat | Group


@dataclass
class Sharing:
    """One match, which a search from `origin` found between `start` and `end`. `flags` are the whole pattern's."""

    text: str
    origin: int
    start: int
    end: int
    flags: str
    deadline: float
    _places: dict[Atom, int] = field(default_factory=dict)

    def groups(self, whole: Group) -> dict[int, str]:
        """The text of each group that takes part, by its number."""
        found: dict[int, str] = {}
        self._share(whole, 0, self.end - self.start, found)
        return found

    def _share(self, part: Part, low: int, high: int, found: dict[int, str]) -> None:
        if isinstance(part, Repeat) and not isinstance(part.part, Atom):
            self._share(part.part, self._last_turn(part, low, high), high, found)
        if not isinstance(part, Group):
            return
        if part.number is not None:
            found[part.number] = self.text[self.start + low : self.start + high]
        for choice in part.choices:
            starts = [1 << high]  # from which each tail of the choice reaches the end
            for each in reversed(choice):
                starts.append(self._reach(each, starts[-1], is_back=True))
            if starts.pop() >> low & 1:
                for each in choice:
                    end = self._furthest(each, low, starts.pop())
                    self._share(each, low, end, found)
                    low = end
                return

    def _last_turn(self, repeat: Repeat, low: int, high: int) -> int:
        """Where it starts. A repeated group keeps only that turn's text."""
        starts: dict[tuple[int, int | None], int] = {}
        turns = 0
        last = low
        while low < high or turns < repeat.least:
            turns += 1
            left = max(repeat.least - turns, 0), None if repeat.most is None else repeat.most - turns
            if left not in starts:
                starts[left] = self._reach(Repeat(repeat.part, *left, ""), 1 << high, is_back=True)
            last = low
            low = self._furthest(repeat.part, low, starts[left])
        return last

    def _furthest(self, part: Part, place: int, allowed: int) -> int:
        return (self._reach(part, 1 << place, is_back=False) & allowed).bit_length() - 1

    def _reach(self, part: Part, places: int, *, is_back: bool) -> int:
        """Where the part can end if it starts at any of these places, or the other way round."""
        if not places:
            return 0
        if isinstance(part, Atom):
            fitting = self._fitting(part)
            return places & fitting if part.is_edge else places >> 1 & fitting if is_back else (places & fitting) << 1
        if time.monotonic() > self.deadline:
            raise TimeoutError
        if isinstance(part, Repeat):
            return self._reach_in_turns(part, places, is_back)
        reached = 0
        for choice in part.choices:
            latest = places
            for each in reversed(choice) if is_back else choice:
                latest = self._reach(each, latest, is_back=is_back)
            reached |= latest
        return reached

    def _reach_in_turns(self, repeat: Repeat, places: int, is_back: bool) -> int:
        for _ in range(repeat.least):
            places = self._reach(repeat.part, places, is_back=is_back)
        if repeat.most is None and isinstance(repeat.part, Atom) and not repeat.part.is_edge:
            return _along_runs(places, self._fitting(repeat.part), is_back)
        newest = places
        turns = repeat.least
        while newest and turns != repeat.most:
            newest = self._reach(repeat.part, newest, is_back=is_back) & ~places
            places |= newest
            turns += 1
        return places

    def _fitting(self, atom: Atom) -> int:
        """The places at which the atom matches."""
        if atom not in self._places:
            source = self.flags + atom.flags + atom.source
            if atom.is_edge:
                at_origin = _compiled(source)
                elsewhere = _compiled(source.replace(r"\G", "(?!)"))
                every = range(self.start, self.end + 1)
                fits = [(at_origin if at == self.origin else elsewhere).match(self.text, at) for at in every]
                bits = "".join("1" if each else "0" for each in fits)
            else:
                matched = self.text[self.start : self.end]
                character = _compiled(source)
                bits = matched.translate({ord(each): "1" if character.match(each) else "0" for each in set(matched)})
            self._places[atom] = int(bits[::-1] or "0", 2)
        return self._places[atom]


def _along_runs(places: int, fitting: int, is_back: bool) -> int:
    """The places that any number of fitting characters lead to. The stride doubles, so a long text takes few steps."""
    stride = 1
    while fitting:
        places |= places >> stride & fitting if is_back else (places & fitting) << stride
        fitting &= fitting >> stride
        stride *= 2
    return places


@functools.lru_cache(maxsize=1024)
def _compiled(source: str) -> Any:
    import regex

    return regex.compile(source, regex.DOTALL)
