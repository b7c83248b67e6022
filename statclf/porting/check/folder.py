"""The temporary folder in which one side of a check runs, with copies of the files that the script may read."""

import itertools
import os
import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from statclf.errors import UnsupportedError

MOST_NAMED_BYTES = 2 * 10**9
# A script may lie in a home folder, all of which it would be wrong to copy.
MOST_OTHER_BYTES = 10**8
MOST_OTHER_FILES = 2000
_LONGEST_NAME = 255  # Longer strings, such as a table given as text, name no file.


@dataclass(frozen=True)
class Files:
    """What to copy, by its path from the script's folder."""

    folders: list[Path]
    originals: dict[Path, Path]
    is_cut_short: bool

    @classmethod
    def needed(cls, homes: list[Path], strings: Collection[str], *, names_all: bool) -> "Files":
        """Those that a string names, in the first home that has them. Unless it `names_all`, also those nearby."""
        names = sorted({Path(os.path.normpath(text)) for text in strings if _may_be_relative_path(text)})
        folders = [name for name in names if any(os.path.isdir(home / name) for home in homes)]
        originals: dict[Path, Path] = {}
        for home, folder, name in itertools.product(homes, [Path(), *folders], names):
            if os.path.isfile(home / folder / name):
                originals.setdefault(Path(os.path.normpath(folder / name)), home / folder / name)
        if sum(path.stat().st_size for path in originals.values()) > MOST_NAMED_BYTES:
            raise UnsupportedError(
                f"The files that the script names are too large to copy: the limit is {MOST_NAMED_BYTES // 10**9} GB. "
                "A file that it names by its full path is read where it is."
            )
        # A script may write into a folder that it names only as the start of a path.
        folders += [name.parent for name in names if os.path.isdir(homes[0] / name.parent)]
        if names_all:
            return cls(folders, originals, False)
        room = MOST_OTHER_BYTES
        is_cut_short = False
        for count, path in enumerate(_entries(homes[0], folders)):
            if count == MOST_OTHER_FILES:
                return cls(folders, originals, True)
            if os.path.isdir(homes[0] / path):
                folders.append(path)
            elif os.path.isfile(homes[0] / path) and path not in originals:
                size = (homes[0] / path).stat().st_size
                is_cut_short |= size > room
                if size <= room:
                    originals[path] = homes[0] / path
                    room -= size
        return cls(folders, originals, is_cut_short)

    def copied_into(self, root: Path) -> Path:
        """The working directory. It lies so deep that a file such as ../data/d.csv is within the root too."""
        height = max((path.parts.count("..") for path in (*self.folders, *self.originals)), default=0)
        working = root.joinpath(*["script"] * (height + 1))
        for folder in (Path(), *self.folders, *(path.parent for path in self.originals)):
            Path(os.path.normpath(working / folder)).mkdir(parents=True, exist_ok=True)
        for path, original in self.originals.items():
            if os.access(original, os.R_OK):
                shutil.copyfile(original, os.path.normpath(working / path))
        return working


def _may_be_relative_path(text: str) -> bool:
    is_name = 0 < len(text) <= _LONGEST_NAME and text.isprintable()
    return is_name and not PurePath(text).anchor and not text.startswith("~")


def _entries(home: Path, named: list[Path]) -> Iterator[Path]:
    """What the named folders and the home hold, the nearest first. Hidden entries are passed over."""
    waiting = list(dict.fromkeys([*(folder for folder in named if folder.name not in ("", "..")), Path()]))
    for folder in waiting:
        try:
            names = sorted(os.listdir(home / folder))
        except OSError:
            continue
        for path in (folder / name for name in names if not name.startswith(".")):
            yield path
            if os.path.isdir(home / path) and not os.path.islink(home / path) and path not in waiting:
                waiting.append(path)
