"""The command line: `statclf port lab.R`."""

import argparse
import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from statclf.errors import StatclfError
from statclf.whole_files import write_whole

if TYPE_CHECKING:
    from statclf.porting.port import Port

ALL_PORTED, SOME_NOT_PORTED, FAILED = 0, 1, 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="statclf", description="R-style statistical modelling for Python.")
    port = parser.add_subparsers(dest="command", required=True).add_parser(
        "port",
        help="write an R script as Python",
        description="Write an R script, an R Markdown or Quarto document, or a console transcript as Python.",
        epilog="The status is 0 if all was ported, 1 if some statements were not, and 2 if nothing was written.",
    )
    port.add_argument("script", type=Path, help="it is read, and never run")
    port.add_argument("-o", "--output", type=Path, help="a .py or .ipynb file; by default the Python is printed")
    port.add_argument("--force", action="store_true", help="overwrite the output if it exists")
    port.add_argument("--encoding", default="utf-8", help="of the script, such as cp1252; by default utf-8")
    return parser


def _ported(path: Path, encoding: str) -> "Port":
    # These bring in pandas, which --help need not wait for.
    from statclf.porting.documents import MAX_CHARACTERS
    from statclf.porting.port import Port

    try:
        with path.open(encoding=encoding) as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeError:
        raise StatclfError(
            f"It is not {encoding} text. Save it as UTF-8, or name its encoding with --encoding."
        ) from None
    except LookupError:
        raise StatclfError(f"There is no encoding {encoding}.") from None
    return Port.of(text, path.suffix.lower() in (".rmd", ".qmd"))


def _write(port: "Port", script: Path, output: Path | None, force: bool) -> None:
    if output is None:
        sys.stdout.buffer.write(port.script().encode())
        return
    if output.exists() and output.samefile(script):
        raise StatclfError("The output would replace the script itself. Give it another name.")
    if os.path.lexists(output) and not force:
        raise StatclfError(f"{output} exists. To overwrite it, add --force.")
    write_whole(output, port.notebook() if output.suffix.lower() == ".ipynb" else port.script())


def main(arguments: list[str] | None = None) -> int:
    given = _parser().parse_args(arguments)
    try:
        port = _ported(given.script, given.encoding)
        _write(port, given.script, given.output, given.force)
    except (StatclfError, OSError) as error:
        print(f"{given.script}: {error}", file=sys.stderr)
        return FAILED
    for line, reason in port.refusals():
        print(f"{given.script}: line {line} is not ported: {reason}.", file=sys.stderr)
    return SOME_NOT_PORTED if port.refusals() else ALL_PORTED


def run() -> int:
    """The command as a process of its own. Collecting garbage would take a quarter of its short life."""
    gc.disable()
    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(run())
