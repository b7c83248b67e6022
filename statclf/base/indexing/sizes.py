"""Sizes that depend on the data, of which the porter must expect that a constant subscript may lie beyond them."""

from statclf.rlang.kinds import Symbol


class _Found:
    """How many values a condition or a search has found."""


def found_size() -> Symbol:
    return Symbol(_Found())


def is_found_size(size: int | Symbol | None) -> bool:
    return isinstance(size, Symbol) and isinstance(size.unknown, _Found)
