"""The tidyverse's ways of mending the names of columns."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeAlias

from statclf.base.values import cells_of, object_array
from statclf.errors import StatclfError, one_of

NameRepair: TypeAlias = str | Callable[[object], object]
_POSITION = re.compile(r"(\.\.\.\d+)+$")


def unique_names(names: Sequence[str]) -> list[str]:
    """A name that is empty or repeated gains its position, as `x...2` has, in place of any that it had."""
    stems = [_POSITION.sub("", name) for name in names]
    counts = Counter(stems)
    return [stem if stem and counts[stem] == 1 else f"{stem}...{at}" for at, stem in enumerate(stems, 1)]


def repaired(names: Sequence[str], repair: NameRepair = "check_unique", argument: str = "_name_repair") -> list[str]:
    """The names, mended by a function or by "unique". "check_unique" refuses faulty ones, and "minimal" keeps them."""
    if callable(repair):
        new = cells_of(repair(object_array(names)), "The new names")
        if new.kind != "character" or len(new) != len(names) or new.missing().any():
            raise StatclfError(f"The function must give {len(names)} names as text, one for each column.")
        return list(new.texts())
    if one_of(repair, argument, ("check_unique", "unique", "unique_quiet", "minimal")).startswith("unique"):
        return unique_names(names)
    counts = Counter(names if repair == "check_unique" else ())
    if "" in counts:
        raise StatclfError(f"Column {names.index('') + 1} has no name. Give it one.")
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise StatclfError(f"Several columns would be named '{repeated[0]}'. Rename one.")
    return list(names)
