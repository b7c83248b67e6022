"""The command line: `statclf port lab.R` and `statclf check lab.R`."""

import argparse
import contextlib
import gc
import os
import signal
import sys
from pathlib import Path

from statclf.errors import StatclfError
from statclf.whole_files import write_whole

ALL_PORTED = 0
SOME_NOT_PORTED = 1
FAILED = 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="statclf", description="R-style statistical modelling for Python.")
    commands = parser.add_subparsers(dest="command", required=True)
    port = commands.add_parser(
        "port",
        help="write an R script as Python",
        description="Write an R script, an R Markdown or Quarto document, or a console transcript as Python.",
        epilog="The status is 0 if all was ported, 1 if some statements were not, and 2 if nothing was written.",
    )
    port.add_argument("script", type=Path, help="it is read, and never run")
    port.add_argument("-o", "--output", type=Path, help="a .py or .ipynb file; by default the Python is printed")
    port.add_argument("--force", action="store_true", help="overwrite the output if it exists")
    check = commands.add_parser(
        "check",
        help="run an R script and its port, and compare what they print",
        description="Run an R script in R and its port in Python, in a temporary folder, and show each statement whose "
        "output differs. A console transcript is compared with the output in it, and needs no R. Statements that "
        "reach the shell, the network or other folders are left out, but this is no sandbox.",
        epilog="The status is 0 if no statement that ran differs, 1 if one does, and 2 if the check could not be made.",
    )
    check.add_argument("script", type=Path, help="it is run, so check only a script that you would run yourself")
    check.add_argument("--rscript", help="R's Rscript; by default the one on the path")
    check.add_argument(
        "--timeout", type=_seconds, default=300, metavar="SECONDS", help="for each statement; by default 300"
    )
    check.add_argument("--record", type=Path, metavar="TRANSCRIPT", help="also write what R printed, as a transcript")
    check.add_argument("--force", action="store_true", help="overwrite the transcript if it exists")
    for command in (port, check):
        command.add_argument("--encoding", default="utf-8", help="of the script, such as cp1252; by default utf-8")
    return parser


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")


def _read(path: Path, encoding: str) -> tuple[str, bool]:
    """The text, and whether it is R Markdown or Quarto."""
    # The porter brings in pandas, which --help need not wait for.
    from statclf.porting.documents import MAX_CHARACTERS

    try:
        with path.open(encoding=encoding) as file:
            return file.read(MAX_CHARACTERS + 1), path.suffix.lower() in (".rmd", ".qmd")
    except UnicodeError:
        raise StatclfError(
            f"It is not {encoding} text. Save it as UTF-8, or name its encoding with --encoding."
        ) from None
    except LookupError:
        raise StatclfError(f"There is no encoding {encoding}.") from None


def _refuse_overwriting(script: Path, output: Path, force: bool) -> None:
    if output.exists() and output.samefile(script):
        raise StatclfError("The output would replace the script itself. Give it another name.")
    if os.path.lexists(output) and not force:
        raise StatclfError(f"{output} exists. To overwrite it, add --force.")


def _port(given: argparse.Namespace) -> int:
    from statclf.porting.port import Port

    port = Port.of(*_read(given.script, given.encoding))
    if given.output is None:
        sys.stdout.buffer.write(port.script().encode())
    else:
        _refuse_overwriting(given.script, given.output, given.force)
        write_whole(given.output, port.notebook() if given.output.suffix.lower() == ".ipynb" else port.script())
    for line, reason in port.refusals():
        print(f"{given.script}: line {line} is not ported: {reason}.", file=sys.stderr)
    return SOME_NOT_PORTED if port.refusals() else ALL_PORTED


def _check(given: argparse.Namespace) -> int:
    from statclf.porting.check.checking import Check
    from statclf.porting.check.report import report_of, status_of
    from statclf.porting.check.steps import Script

    script = Script.of(*_read(given.script, given.encoding))
    if given.record:
        if script.is_transcript:
            raise StatclfError("It is a transcript already, so R is not run and there is nothing to record.")
        _refuse_overwriting(given.script, given.record, given.force)
    check = Check.of(script, given.script.parent, rscript=given.rscript, seconds=given.timeout)
    for caution in check.cautions:
        print(f"{given.script}: {caution}", file=sys.stderr)
    # What a script prints may have letters that the terminal lacks.
    encoding = sys.stdout.encoding or "utf-8"
    print(report_of(str(given.script), check.findings).encode(encoding, "backslashreplace").decode(encoding))
    if given.record:
        write_whole(given.record, check.transcript())
    return status_of(check.findings)


def main(arguments: list[str] | None = None) -> int:
    given = _parser().parse_args(arguments)
    try:
        return _port(given) if given.command == "port" else _check(given)
    except (StatclfError, OSError) as error:
        print(f"{given.script}: {error}", file=sys.stderr)
        return FAILED


def run() -> int:
    """The command as a process of its own. Collecting garbage would take a quarter of its short life."""
    # If a check is told to end, it must still stop its R and remove its folders.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    gc.disable()
    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(run())
