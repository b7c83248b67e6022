"""Find the R code in a script, an R Markdown or Quarto document, or a console transcript."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from statclf.errors import StatclfError
from statclf.porting.transcripts import commands_of, is_transcript
from statclf.porting.unreadable import read_chunk, read_script
from statclf.rlang.script import RSyntaxError, parse_script
from statclf.rlang.tree import Braces

# The longest of the book's labs has under 30,000 characters with its prose.
MAX_CHARACTERS = 1_000_000

_FENCE = re.compile(r"(?P<indent>[ \t]*)(?P<marks>```+|~~~+)(?P<header>[^`]*)")
_R_HEADER = re.compile(r"\s*\{\s*[rR]\s*([\s,].*)?\}\s*")
# The option eval, as R writes it in a chunk's header and as YAML does. Quoted text, as of a caption, is skipped.
_EVAL = re.compile(r"""(?<![\w.-])(["']?)eval\1[ \t]*[=:][ \t]*(?P<value>[^,}#\n]*)|"[^"\n]*"|(?<!\w)'[^'\n]*'""")
_OPTION_LINE = re.compile(r"^[ \t]*#\|.*", re.MULTILINE)
# Inline code that ends the document, changes the folder, or sets such options by name or from a variable.
_INLINE_CONTROL = re.compile(
    r"""`(?:r|\{r\})\s[^`]*(?<![\w."'])(?:(?:knit_exit|setwd|quit|q)\("""
    r"|opts_(?:chunk|knit)\$set\((?:[^`]*\b(?:eval|root\.dir)\b|\s*[\w.]+\s*[,)]))"
)
_TRUE = ("TRUE", "T", "true", "True", "yes")
_FALSE = ("FALSE", "F", "false", "False", "no")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"^title:[ \t]*(\S.*)", re.MULTILINE)


@dataclass(frozen=True)
class Prose:
    markdown: str


@dataclass(frozen=True)
class UnportedOption:
    """An option of the document that decides what R runs, in a way that the port cannot follow."""

    line: int
    reason: str


Part: TypeAlias = Prose | Braces | UnportedOption


def read_document(text: str, is_markdown: bool = False) -> list[Part]:
    """The document's prose and code in order. A script or transcript is a single block of code."""
    if len(text) > MAX_CHARACTERS:
        raise StatclfError(f"The script is too long: the limit is {MAX_CHARACTERS:,} characters.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if is_markdown:
        return _markdown_parts(text)
    try:
        return [parse_script(text)]
    except RSyntaxError:
        lines = text.split("\n")
        if any((fence := _FENCE.fullmatch(line)) and _R_HEADER.fullmatch(fence["header"]) for line in lines):
            return _markdown_parts(text)
        return [read_script(commands_of(lines) if is_transcript(lines) else text)]


def _markdown_parts(text: str) -> list[Part]:
    parts: list[Part] = []
    prose: list[str] = []
    first_line = 1
    if front_matter := _FRONT_MATTER.match(text):
        if title := _TITLE.search(front_matter[1]):
            prose.append("# " + title[1].strip().strip("\"'"))
        if any(value not in _TRUE for value in _values_of_eval(front_matter[1])):
            parts.append(UnportedOption(1, "the option eval in the front matter decides which chunks are run"))
        first_line += front_matter[0].count("\n")
        text = text[front_matter.end() :]

    def end_prose() -> None:
        if markdown := "\n".join(prose).strip("\n").rstrip():
            parts.append(Prose(markdown))
        prose.clear()

    lines = enumerate(text.split("\n"), first_line)
    for number, line in lines:
        fence = _FENCE.fullmatch(line)
        if not fence:
            prose.append(line)
            if _INLINE_CONTROL.search(line):
                end_prose()
                parts.append(UnportedOption(number, "inline code may decide which chunks are run, or in which folder"))
            continue
        is_r = bool(_R_HEADER.fullmatch(fence["header"]))
        inside: list[str] = []
        for _, inner in lines:
            if inner.strip().startswith(fence["marks"]) and not inner.strip().strip(fence["marks"][0]):
                break
            inside.append(inner)
        code = "\n".join(inside)
        values = _values_of_eval("\n".join([line, *_OPTION_LINE.findall(code)]))
        if is_r and not (values and all(value in _FALSE for value in values)):
            end_prose()
            if any(value not in _TRUE for value in values):
                parts.append(UnportedOption(number, "the option eval decides whether this chunk is run"))
            # Quarto's options for a chunk say nothing in Python. Blanking them keeps the numbers of the lines.
            parts.append(read_chunk(_OPTION_LINE.sub("", code), number + 1))
        else:
            prose.extend([fence["marks"] + "r" if is_r else line, *inside, fence["marks"]])
    end_prose()
    return parts


def _values_of_eval(options: str) -> list[str]:
    return [found["value"].strip() for found in _EVAL.finditer(options) if found["value"] is not None]
