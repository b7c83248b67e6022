"""R's rules for the names of columns."""

import re
import unicodedata

_RESERVED = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA".split()  # noqa: SIM905


def valid_names(names: list[str]) -> list[str]:
    """R's `make.names(unique = TRUE)`. Names that were valid already are the first to keep their spelling."""
    valid = list(map(_valid, names))
    taken = set(valid)
    next_suffix: dict[str, int] = {}  # for each spelling that has been given out
    for place in sorted(range(len(names)), key=lambda place: valid[place] != names[place]):
        stem = valid[place]
        if stem not in next_suffix:
            next_suffix[stem] = 1
            continue
        while valid[place] in taken:
            valid[place] = f"{stem}.{next_suffix[stem]}"
            next_suffix[stem] += 1
        taken.add(valid[place])
    return valid


def _valid(name: str) -> str:
    """The name with a dot for each character that R does not allow, and an X before it if it cannot start so."""
    if name.isascii() and name.isidentifier() and name[0] != "_" and name not in _RESERVED:
        return name
    name = unicodedata.normalize("NFC", name)
    start = "" if name[:1].isalpha() or re.match(r"\.(?!\d)", name) else "X"
    name = "".join(c if c == "_" or unicodedata.category(c).startswith(("L", "Nd", "Mn", "Mc")) else "." for c in name)
    return f"{name}." if name in _RESERVED else start + name
