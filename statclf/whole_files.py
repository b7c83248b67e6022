"""Write a file whole or not at all."""

import errno
import os
import secrets
import shutil
from pathlib import Path

from statclf.errors import StatclfError


def write_whole(path: Path, content: str | bytes) -> None:
    """Write bytes, or text as UTF-8. If that fails, an earlier file of this name is left as it was."""
    content = content.replace("\n", os.linesep).encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device must be written to, and never replaced.
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise StatclfError(f"{path} could not be written: {error.strerror}. Any earlier file is unchanged.") from None


def _replace(target: Path, content: bytes) -> None:
    """A finished copy takes the old file's place in one step."""
    # Renaming asks only for the folder's permission. To the superuser every file is writable, so the mode counts too.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "it is read-only")
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
