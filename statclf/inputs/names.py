"""R's rules for the names of columns."""

import re
import unicodedata
from collections import Counter

_RESERVED = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA".split()  # noqa: SIM905


def valid_names(names: list[str]) -> list[str]:
    """R's `make.names(unique = TRUE)`. Names that were valid already are the first to keep their spelling."""
    valid = list(map(_valid, names))
    taken = set(valid)
    suffixes: Counter[str] = Counter()
    for at in sorted(range(len(names)), key=lambda at: valid[at] != names[at]):
        stem = valid[at]
        while suffixes[stem] and valid[at] in taken:
            valid[at] = f"{stem}.{suffixes[stem]}"
            suffixes[stem] += 1
        suffixes[stem] = suffixes[stem] or 1
        taken.add(valid[at])
    return valid


def _valid(name: str) -> str:
    if name.isascii() and name.isidentifier() and name[0] != "_" and name not in _RESERVED:
        return name
    name = unicodedata.normalize("NFC", name)
    start = "" if name[:1].isalpha() or re.match(r"\.(?!\d)", name) else "X"
    name = "".join(c if c == "_" or unicodedata.category(c).startswith(("L", "Nd", "Mn", "Mc")) else "." for c in name)
    return f"{name}." if name in _RESERVED else start + name
