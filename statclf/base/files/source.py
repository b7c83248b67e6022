"""The text of a path, a URL or an open file."""

import bz2
import gzip
import io
import lzma
import math
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from http.client import HTTPException
from pathlib import Path
from typing import IO, Any
from urllib.request import urlopen

from statclf.errors import StatclfError

File = str | os.PathLike[str] | IO[str] | IO[bytes]

# A few megabytes of archive can unpack to more than any memory holds.
# Real tables shrink tenfold or so.
_MOST_UNPACKED, _MOST_GROWTH = 100_000_000, 100
_FAULTS = (OSError, EOFError, ValueError, RuntimeError, HTTPException, zipfile.BadZipFile, lzma.LZMAError, zlib.error)


def blocks_of(file: File, encoding: str) -> Iterator[str]:
    """The text in blocks that grow, so that the caller can stop when it has enough."""
    try:
        with ExitStack() as stack:
            stream: Any = file
            length, limit = 0, math.inf
            if isinstance(stream, str | os.PathLike):
                name = os.path.expanduser(stream)
                stream = stack.enter_context(urlopen(name, timeout=60) if "://" in name else Path(name).open("rb"))  # noqa: SIM115
                if unpack := _UNPACKERS.get(os.path.splitext(name)[1].lower()):
                    stream = stream if stream.seekable() else io.BytesIO(stream.read())
                    limit = max(_MOST_UNPACKED, _MOST_GROWTH * stream.seek(0, os.SEEK_END))
                    stream.seek(0)
                    stream = stack.enter_context(unpack(stream))
            if isinstance(stream.read(0), bytes):
                stream = io.TextIOWrapper(stream, encoding.removesuffix("-BOM"))
                stack.callback(stream.detach)
            while block := stream.read(min(max(length, 2**16), 2**24)):
                length += len(block)
                if length > limit:
                    raise OSError(f"it unpacks to more than the limit of {limit // 10**6} MB. Unpack it first")
                if "\0" in block:
                    raise UnicodeError
                yield block
    except (UnicodeError, LookupError):
        raise StatclfError(
            f"The file has a zero byte, or is not text in the encoding {encoding}. Pass the one that it has: "
            'fileEncoding="cp1252" for most CSV files from Windows, or "UTF-16" for Excel\'s Unicode text. '
            "Save a workbook as CSV first."
        ) from None
    except _FAULTS as error:
        raise StatclfError(f"Cannot read the file: {error}. The working directory is {os.getcwd()}.") from None


def _only_member(packed: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(packed)
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise OSError(f"the archive holds {len(names)} files, and must hold one")
    return archive.open(names[0])


_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _only_member}
