"""Find the R code in a script, an R Markdown or Quarto document, or a console transcript."""

from typing import TypeAlias

from statclf.errors import UnsupportedError
from statclf.porting.chunks import has_r_chunk
from statclf.porting.knitting import Prose, knitted
from statclf.porting.transcripts import is_transcript, read_transcript
from statclf.porting.unreadable import read_script
from statclf.rlang.records import load_base_records
from statclf.rlang.script import RSyntaxError, parse_script
from statclf.rlang.tree import Braces

# The longest of the book's labs has under 30,000 characters with its prose.
MAX_CHARACTERS = 1_000_000

Part: TypeAlias = Prose | Braces


def read_document(text: str, is_markdown: bool = False) -> list[Part]:
    """The document's prose and code in order. A script or transcript is a single block of code."""
    if len(text) > MAX_CHARACTERS:
        raise UnsupportedError(f"The script is too long: the limit is {MAX_CHARACTERS:,} characters.")
    load_base_records()
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if is_markdown:
        return knitted(text)
    try:
        return [parse_script(text)]
    except RSyntaxError:
        lines = text.split("\n")
        if has_r_chunk(lines):
            return knitted(text)
        return [read_transcript(lines) if is_transcript(lines) else read_script(text)]
