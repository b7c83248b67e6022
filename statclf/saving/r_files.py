"""R's files of data: .rds for one value, and .RData for variables. The `rdata` library reads and writes the bytes."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from statclf.base.bag_of_words import BagOfWords
from statclf.base.files.source import File, bytes_of
from statclf.base.files.target import Target
from statclf.base.flags import as_flag
from statclf.base.session import one_path
from statclf.base.values import RValue, cells_of
from statclf.errors import StatclfError, UnsupportedError, from_extra, listing, warn
from statclf.models.core.fit import Fit
from statclf.placeholders import Placeholder
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait, r_function
from statclf.saving.files import load_model, save_model
from statclf.saving.from_r import Node, Reader, Unreadable
from statclf.saving.to_r import Writer
from statclf.whole_files import write_whole

_RDS_STARTS = (b"X\n", b"A\n", b"A\r\n", b"B\n")
_RDATA_STARTS = (b"RDX", b"RDA", b"RDB")
_ONLY_DATA = "statclf reads only data: vectors, factors, dates, matrices, tables, lists and frames"
# What rdata raises on a file that is damaged, or that has a type which it lacks.
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, AssertionError, ArithmeticError, RuntimeError)


class Workspace(dict[str, RValue]):
    """The variables of R's files by name. One that they lack is an error once it is used, as it is in R."""

    def __missing__(self, name: str) -> Placeholder:
        return Placeholder(None, f"{name} is not among the variables that were loaded, which are {listing(self)}")

    def refuse_replacing(self, *names: str) -> None:
        """R would replace these functions and constants by the file's, where a port goes on with its own."""
        if shared := [name for name in names if name in self]:
            raise StatclfError(
                f"The file would replace {listing(shared)}, which a port cannot follow. Save it without that, or "
                "define that only after load."
            )

    def refuse_namesakes(self, attached: object) -> None:
        """R would find a loaded variable before a column of an attached frame, where a port takes the column."""
        if shared := [name for name in cells_of(attached).texts_along(0) if name in self]:
            raise StatclfError(f"{listing(shared)} is both a loaded variable and an attached column. Rename one.")


@contextmanager
def _parsed(content: bytes, file: File) -> Iterator[tuple[Reader, Node]]:
    parser = from_extra("rdata.parser", "rdata", "Reading R's files")
    # rdata would unpack a second layer of compression with no limit.
    if content.startswith(_RDATA_STARTS) and not content[5:].startswith(_RDS_STARTS):
        raise StatclfError(f"{file} is damaged.")
    try:
        # rdata warns unless it is told which of R's two kinds of file to expect.
        extension = None if content.startswith(_RDATA_STARTS) else ".rds"
        parsed = parser.parse_data(content, expand_altrep=False, extension=extension)
        yield Reader(parsed.extra.encoding), parsed.object
    except Unreadable as error:
        raise UnsupportedError(f"{file} holds {error}. {_ONLY_DATA}.") from None
    except StatclfError:
        raise
    except _FAULTS as error:
        raise UnsupportedError(
            f"{file} holds more than data, such as a glm, or else is damaged ({error}). {_ONLY_DATA}. Save those by "
            "themselves in R."
        ) from None


def _write(root: Node, file: Target, file_type: str) -> None:
    parser = from_extra("rdata.parser", "rdata", "Writing R's files")
    unparser = from_extra("rdata.unparser", "rdata", "Writing R's files")
    # The third format, which R has read since 3.5.0.
    whole = parser.RData(parser.RVersions(3, 0x040201, 0x030500), parser.RExtraInfo("UTF-8"), root)
    write_whole(one_path(file, "file"), gzip.compress(unparser.unparse_data(whole, file_type=file_type), 6, mtime=0))


@r_function("base::readRDS")
def readRDS(file: File) -> RValue:
    """The data in one of R's .rds files, or the model that `saveRDS` wrote. Data needs the rdata extra.

    Nothing in the file is run. A model that R itself saved is refused, and so is any other object that is not data.
    """
    content = bytes_of(file)
    if content.startswith(b"{"):
        return load_model(file)  # type: ignore[arg-type]
    if not content.startswith(_RDS_STARTS):
        cure = " It holds variables, so use load." if content.startswith(_RDATA_STARTS) else ""
        raise StatclfError(f"{file} is no .rds file.{cure}")
    with _parsed(content, file) as (reader, root):
        return reader.value(root)


@r_function(
    "base::saveRDS",
    returns=NO_VALUE,
    traits=Trait.INVISIBLE,
    formals="object file ascii version compress refhook",
    dropped="ascii compress",
)
def saveRDS(object: Any, file: Target) -> None:
    """Write data as an .rds file that R reads, which needs the rdata extra, or a model as `save_model` does.

    R cannot read the file of a model, and the model that `readRDS` gives back has no training rows.
    """
    if isinstance(object, Fit | BagOfWords):
        save_model(object, file)
    else:
        _write(Writer().value(object), file, "rds")


@r_function("base::load", formals="file envir verbose")
def load(file: File, *, verbose: bool = False) -> Workspace:
    """The variables in one of R's .RData files, as a dict. It needs the rdata extra.

    One that is not data, such as a function or a model, brings a warning, and is an error once it is used.
    `verbose` prints the names.
    """
    content = bytes_of(file)
    if not content.startswith(_RDATA_STARTS):
        cure = " It holds one value, so use readRDS." if content.startswith(_RDS_STARTS) else ""
        raise StatclfError(f"{file} is no .RData file.{cure}")
    variables = Workspace()
    unread = []
    with _parsed(content, file) as (reader, root):
        for name, node in reader.named(root).items():
            try:
                variables[name] = reader.value(node)
            except Unreadable as error:
                variables[name] = Placeholder(None, f"{name} in {file} is {error}. {_ONLY_DATA}")
                unread.append(name)
    if as_flag(verbose, "verbose"):
        print("Loading objects:", *variables, sep="\n  ")
    if unread:
        warn(f"{listing(unread)} in {file} cannot be used. {_ONLY_DATA}.")
    if ".Random.seed" in variables:
        warn(f"{file} holds the state of R's random numbers, which is not restored. Call set_seed before any draw.")
    return variables


@r_function()
def workspace() -> Workspace:
    """An empty dict like the one that `load` gives, for a script that may or may not load a file.

    R: the global environment.
    """
    return Workspace()


@r_function("base::save", returns=NO_VALUE, traits=Trait.INVISIBLE)
def save(variables: dict[str, Any], file: Target) -> None:
    """Write data under these names as an .RData file that R reads. It needs the rdata extra."""
    if not (isinstance(variables, dict) and variables and all(name and isinstance(name, str) for name in variables)):
        raise StatclfError('save takes a dict of values by name, as in save({"train": train}, "data.RData").')
    writer = Writer()
    _write(writer.named({name: writer.value(value) for name, value in variables.items()}), file, "rda")
