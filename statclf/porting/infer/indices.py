"""What is known of a subscript, and Python's ways of writing one."""

from dataclasses import replace
from typing import NamedTuple

from statclf.base.indexing.sizes import is_found_size
from statclf.porting.infer.arithmetic import is_word
from statclf.porting.infer.operators import shifted
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import constant_values
from statclf.porting.typed import Apply, Attribute, Imported, Item, Listed, Slice, Value, invoke, literal
from statclf.rlang.kinds import LARGEST_COUNT, UNKNOWN, Kind, Symbol
from statclf.rlang.tree import EMPTY, Arguments, Expression

ALL = Imported("ALL")
# Python raises an error where R recycles. Scripts do that with a few values that they type out, as in c(TRUE, FALSE).
_LONGEST_RECYCLED = 9


class Index(NamedTuple):
    """A subscript, with its values if they are constants."""

    value: Value
    constants: list[float | str] | None = None

    @property
    def kind(self) -> Kind:
        return self.value.kind

    @property
    def is_all(self) -> bool:
        return self.value is ALL

    @property
    def positions(self) -> list[int]:
        """Its constants, if they are distinct whole numbers of one sign."""
        numbers = [int(each) for each in self.constants or () if not isinstance(each, str) and each % 1 == 0]
        is_usable = numbers and len(set(numbers)) == len(self.constants or ()) and min(numbers) * max(numbers) > 0
        return numbers if is_usable else []

    @property
    def counts_from_one(self) -> bool:
        """Whether it is like `1:nrow(d)`, which holds a zero only by accident. `1:(i - 1)` often does."""
        match self.value:
            case Apply(Imported("seq" | "integers"), (first, last), ()):
                return first.kind.is_position and last.kind.high == LARGEST_COUNT and not last.kind.is_tally
        return False

    def key(self) -> Value:
        """Of everything, one name or one position."""
        if self.is_all:
            return Slice()
        return self.value if is_word(self.kind) else shifted(self.value, -1)

    def as_slice(self) -> Slice | None:
        """Of a run of positions."""
        run = self.positions
        is_run = run and run[0] > 0 and run == list(range(run[0], run[-1] + 1))
        return Slice(run[0] - 1, run[-1]) if is_run else None

    def as_list(self) -> Listed:
        """Its positions, counting from 0 and with no sign."""
        return Listed(tuple(literal(abs(each) - 1) for each in self.positions))

    def is_mask_for(self, size: int | Symbol | None) -> bool:
        kind = self.kind
        return kind.has_all("logical") and kind.is_vector and kind.shape != "scalar" and not is_recycled(kind, size)

    def is_beyond(self, size: int | Symbol | None) -> bool:
        """Whether it seems to reach past the end, which the script then does on purpose."""
        if isinstance(size, int):
            return size < self.kind.high < LARGEST_COUNT or size < -self.kind.low < LARGEST_COUNT or size < 2
        if is_found_size(size) and self.constants:
            return self.kind.high >= 1
        return any(offset > 0 for offset in self._offsets_from(size))

    def is_within(self, size: int | Symbol | None) -> bool:
        if isinstance(size, int):
            return self.kind.high <= size
        return any(offset <= 0 for offset in self._offsets_from(size))

    def _offsets_from(self, size: Symbol | None) -> list[float]:
        limits = [each for each in (self.kind.at_most, self.kind.value) if isinstance(each, Symbol)]
        return [each.offset - size.offset for each in limits if size and each.unknown == size.unknown]


def is_recycled(vector: Kind, size: int | Symbol | None) -> bool:
    """Whether a vector seems meant to be recycled to this size."""
    is_other = isinstance(vector.size, int) and vector.size != size
    return is_other and (isinstance(size, int) or vector.least_size <= _LONGEST_RECYCLED)


def indices_of(arguments: Arguments, scope: Scope) -> list[Index]:
    nodes = (each for name, each in arguments if name != "drop")
    return [_index(each, scope) for each in nodes]


def _index(node: Expression, scope: Scope) -> Index:
    if node == EMPTY:
        return Index(ALL)
    value = scope.infer(node)
    if (value.kind.shape, value.kind.mode) == ("scalar", "missing"):
        # R's bare NA is logical, and so is recycled, where a missing number chooses one value.
        value = invoke("as_logical", Listed((value,)), kind=Kind("vector", size=1))
    return Index(value, constant_values(node))


def by_position(target: Value, *keys: Value, kind: Kind = UNKNOWN) -> Item:
    match target, keys:
        case Item(Attribute(_, "iloc") as positions, (Slice(None, None), columns)), (rows,):
            return Item(positions, (rows, columns), kind=kind)
    is_numpy = target.kind.shape in ("array", "plain matrix", "list")
    is_cell = len(keys) == 2 and not any(isinstance(each, Slice | Listed) for each in keys)
    return Item(target if is_numpy else Attribute(target, "iat" if is_cell else "iloc"), keys, kind=kind)


def verb(name: str, *positional: Value, kind: Kind = UNKNOWN, **named: Value) -> Apply:
    """A call of one of the verbs for subscripts. What is made from a list shares its entries."""
    is_own = name == "index1" or (name.startswith("replace") and kind.shape not in ("any", "list"))
    return replace(invoke(name, *positional, kind=kind, **named), shares_memory=not is_own)
