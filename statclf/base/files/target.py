"""Writing text to a file, whole or not at all."""

import bz2
import gzip
import lzma
import os
from collections.abc import Callable
from typing import TypeAlias

from statclf.base.flags import as_flag
from statclf.base.session import one_path
from statclf.errors import StatclfError
from statclf.whole_files import write_whole

Target: TypeAlias = str | os.PathLike[str]
_PACKERS: dict[str, Callable[[bytes], bytes]] = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def write_text(file: Target, text: str, *, append: bool = False, encoding: str = "") -> None:
    """Print the text if `file` is "". A file whose name ends in .gz, .bz2 or .xz is compressed."""
    if isinstance(file, str) and not file:
        print(text, end="")
        return
    path = one_path(file, "file")
    try:
        content = _PACKERS.get(path.suffix, bytes)(text.encode(encoding or "utf-8"))
    except (UnicodeError, LookupError) as error:
        raise StatclfError(f"The text cannot be written in that encoding: {error}. Leave the encoding out.") from None
    if not as_flag(append, "append"):
        write_whole(path, content)
        return
    try:
        with path.open("ab") as stream:
            stream.write(content)
    except OSError as error:
        raise StatclfError(f"{path} could not be written: {error.strerror}.") from None
