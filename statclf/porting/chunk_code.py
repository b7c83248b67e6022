"""A chunk's code, which may be that of other chunks: by `ref.label`, by a shared label, or by `<<label>>`."""

import re
from collections.abc import Iterable, Iterator

from statclf.errors import StatclfError
from statclf.porting.chunk_options import (
    UNPORTED_OPTIONS,
    Options,
    options_of,
    texts_of,
)
from statclf.porting.chunks import Chunk, SourceLine
from statclf.porting.syntax import (
    Unportable,
)
from statclf.rlang.tree import (
    NULL,
)

# Chunks may hold each other many times over. This is as much code as the longest script may have.
_MOST_CHARACTERS = 1_000_000
_MOST_NESTED_CHUNKS = 60
_REFERENCE = re.compile(r"\s*+<<(.+)>>\s*")


class ChunkCode:
    """Of one document."""

    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self.characters = 0
        self.labelled: dict[str, list[SourceLine]] = {}
        for chunk in chunks:
            for label in _labels(chunk) if _has_code(chunk.code) else ():
                self.labelled.setdefault(label, chunk.code)

    def of(self, chunk: Chunk, options: Options) -> list[SourceLine]:
        """Its own, or that of the chunks which it names."""
        if unported := [name for name in UNPORTED_OPTIONS if name in options]:
            raise Unportable(f"the chunk option {unported[0]} is not ported")
        labels = texts_of(options["ref.label"]) if "ref.label" in options else _labels(chunk)
        if labels is None:
            raise Unportable("the chunk option ref.label is ported only with labels that are spelt out")
        if "ref.label" in options or not _has_code(chunk.code):
            return list(self._expanded((line for label in labels for line in self.labelled.get(label, ())), ()))
        return list(self._expanded(chunk.code, ()))

    def _expanded(self, lines: Iterable[SourceLine], within: tuple[str, ...]) -> Iterator[SourceLine]:
        """With each `<<label>>` replaced by that chunk's code."""
        for line in lines:
            self.characters += len(line.text) + 1
            if self.characters > _MOST_CHARACTERS or len(within) > _MOST_NESTED_CHUNKS:
                raise StatclfError(
                    f"The chunks hold each other too often: the limits are {_MOST_CHARACTERS:,} characters of code "
                    f"and {_MOST_NESTED_CHUNKS} levels."
                )
            label = reference[1].strip() if (reference := _REFERENCE.fullmatch(line.text)) else None
            if label in within:
                raise Unportable(f"the chunk {label} holds itself")
            if label is not None and label in self.labelled:
                yield from self._expanded(self.labelled[label], (*within, label))
            else:
                yield line


def _has_code(lines: list[SourceLine]) -> bool:
    return any(text.strip() for _, text in lines)


def _labels(chunk: Chunk) -> list[str]:
    try:
        return texts_of(options_of(chunk).get("label", NULL)) or []
    except Unportable:
        return []
