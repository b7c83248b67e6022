"""Split an R Markdown or Quarto document into text and chunks, where knitr would."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from statclf.rlang.script import RSyntaxError, parse_script

# A chunk may be indented or quoted. knitr knows nothing of Markdown's own fences and comments, so they hide no chunk.
_HEADER = re.compile(r"(?P<fence>(?P<indent>[\t >]*+)`{3,}+)\s*+\{(?P<engine>\w++)(?P<options>[ ,].*)?\}\s*", re.ASCII)
_FOOTER = re.compile(r"[\t >]*+`{3,}+\s*")
_OPTION_PREFIX = "#| "


class SourceLine(NamedTuple):
    number: int
    text: str


@dataclass(frozen=True)
class Text:
    line: int
    markdown: str


@dataclass(frozen=True)
class Chunk:
    line: int  # of its header
    engine: str
    header: str  # what follows the engine's name
    option_lines: list[str]  # without their "#| "
    code: list[SourceLine]
    markdown: str  # the whole of it, as a block that is only shown


def has_r_chunk(lines: list[str]) -> bool:
    return any((header := _HEADER.fullmatch(line)) and header["engine"] in ("r", "R") for line in lines)


def split_document(lines: list[str], first_line: int) -> Iterator[Text | Chunk]:
    start = place = 0
    ends = _Ends(lines)
    while place < len(lines):
        header = _HEADER.fullmatch(lines[place])
        if not header:
            place += 1
            continue
        yield Text(first_line + start, "\n".join(lines[start:place]))
        end = ends.of(place, header)
        yield _chunk(header, first_line + place, lines[place + 1 : end])
        start = place = end + 1 if end < len(lines) and _FOOTER.fullmatch(lines[end]) else end
    yield Text(first_line + start, "\n".join(lines[start:]))


class _Ends:
    """Where each chunk ends. The next fence of every sort is found in one pass, since chunks may be left open."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.following: dict[int, tuple[int, int, int]] = {}
        next_of_any_sort = len(lines)
        next_of_sort: dict[str, int] = {}
        next_header = len(lines)
        for place in reversed(range(len(lines))):
            if header := _HEADER.fullmatch(lines[place]):
                self.following[place] = next_of_any_sort, next_of_sort.get(header["fence"], len(lines)), next_header
                next_header = next_of_sort[header["fence"]] = place
            elif _FOOTER.fullmatch(lines[place]):
                next_of_any_sort = next_of_sort[lines[place].rstrip()] = place

    def of(self, place: int, header: re.Match[str]) -> int:
        """Any fence ends a chunk, unless it is plainly inside one that has a fence of its own sort further on."""
        first, alike, next_header = self.following[place]
        if first >= alike or alike == len(self.lines) or not _FOOTER.fullmatch(self.lines[alike]):
            return min(first, alike)
        code = "\n".join(_unindented(line, header["indent"]) for line in self.lines[place + 1 : first])
        return alike if next_header < first or not _is_whole(code) else first


def _is_whole(code: str) -> bool:
    try:
        parse_script(code)
    except RSyntaxError:
        return False
    return True


def _unindented(line: str, indent: str) -> str:
    return line.removeprefix(indent) if line.startswith(indent) else line.removeprefix(indent.rstrip())


def _chunk(header: re.Match[str], number: int, inside: list[str]) -> Chunk:
    lines = [_unindented(line, header["indent"]) for line in inside]
    count = next((place for place, line in enumerate(lines) if not line.startswith(_OPTION_PREFIX)), len(lines))
    return Chunk(
        line=number,
        engine=header["engine"],
        header=header["options"] or "",
        option_lines=[line.removeprefix(_OPTION_PREFIX) for line in lines[:count]],
        code=[SourceLine(*each) for each in enumerate(lines[count:], number + 1 + count)],
        markdown="\n".join([header["fence"] + header["engine"], *inside, header["fence"]]),
    )
