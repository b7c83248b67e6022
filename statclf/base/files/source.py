"""The text or the bytes of a path, a URL or an open file."""

import bz2
import gzip
import io
import lzma
import math
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from statclf.errors import StatclfError, UnsupportedError, brief

File = str | os.PathLike[str] | IO[str] | IO[bytes]

# A few megabytes of archive can unpack to more than any memory holds.
# Real tables shrink tenfold or so.
_MOST_UNPACKED = 100_000_000
_MOST_GROWTH = 100
_FAULTS = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, lzma.LZMAError, zlib.error)


def blocks_of(file: File, encoding: str, argument: str = 'fileEncoding="{}"') -> Iterator[str]:
    """The text in blocks that grow, so that the caller can stop when it has enough.

    `argument` shows how the user would give another encoding.
    """
    with _opened(file) as opened, ExitStack() as stack:
        is_named = isinstance(file, str | os.PathLike)
        unpack = _UNPACKERS.get(os.path.splitext(str(file))[1].lower()) if is_named else None
        stream, limit = _unpacked(opened, unpack, stack)
        try:
            if isinstance(stream.read(0), bytes):
                stream = io.TextIOWrapper(stream, encoding.removesuffix("-BOM"))
                stack.callback(stream.detach)
            for block in _blocks(stream, limit):
                if "\0" in block:
                    raise UnicodeError
                yield block
        except (UnicodeError, LookupError):
            raise StatclfError(
                f"The file has a zero byte, or is not text in the encoding {encoding}. Pass the one that it has: "
                f'{argument.format("cp1252")} for most CSV files from Windows, or "UTF-16" for Excel\'s Unicode text. '
                "Save a workbook as CSV first."
            ) from None


def bytes_of(file: File) -> bytes:
    """All of a file, unpacked if its first bytes show it to be compressed with gzip, bzip2 or xz."""
    with _opened(file) as opened, ExitStack() as stack:
        content = opened.read()
        unpack = next((_UNPACKERS[suffix] for start, suffix in _STARTS.items() if content[:5].startswith(start)), None)
        return b"".join(_blocks(*_unpacked(io.BytesIO(content), unpack, stack))) if unpack else content


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    """It also words whatever goes wrong while the file is read."""
    if not (isinstance(file, str | os.PathLike) or hasattr(file, "read")):
        raise StatclfError(f"Give one path, a URL or an open file, not {brief(file)}.")
    try:
        if isinstance(file, str | os.PathLike):
            name = os.path.expanduser(file)
            with _opened_url(name) if "://" in name else Path(name).open("rb") as stream:
                yield stream
        else:
            yield file
    except StatclfError:
        raise
    except _FAULTS as error:
        raise StatclfError(f"Cannot read the file: {error}. The working directory is {os.getcwd()}.") from None


@contextmanager
def _opened_url(url: str) -> Iterator[IO[bytes]]:
    """Open a URL for reading. A fault in the server's reply becomes an OSError, as a fault of a file is."""
    # These take 20 ms to load, with ssl and email, which a reader of local files need not pay.
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=60) as stream:
            yield stream
    except HTTPException as error:
        raise OSError(str(error)) from None


def _unpacked(stream: Any, unpack: Callable[..., Any] | None, stack: ExitStack) -> tuple[Any, float]:
    """The stream of what is packed, and the most that it may hold."""
    if unpack is None:
        return stream, math.inf
    stream = stream if stream.seekable() else io.BytesIO(stream.read())
    limit = most_unpacked(stream.seek(0, os.SEEK_END))
    stream.seek(0)
    return stack.enter_context(unpack(stream)), limit


def most_unpacked(size: int) -> int:
    return max(_MOST_UNPACKED, _MOST_GROWTH * size)


def _blocks(stream: Any, limit: float) -> Iterator[Any]:
    length = 0
    while block := stream.read(min(max(length, 2**16), 2**24)):
        length += len(block)
        if length > limit:
            raise UnsupportedError(f"The file unpacks to more than the limit of {limit // 10**6} MB. Unpack it first.")
        yield block


def _only_member(packed: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(packed)
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(names) != 1:
        raise OSError(f"the archive holds {len(names)} files, and must hold one")
    return archive.open(names[0])


_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _only_member}
_STARTS = {b"\x1f\x8b": ".gz", b"BZh": ".bz2", b"\xfd7zXZ": ".xz"}
