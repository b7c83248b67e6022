"""Run the steps of one side, R's or the port's, in a process and a folder of its own.

The process prints to a file, and after each step it adds to a journal how long that file is. So nothing that a
script prints or redirects can be mistaken for the end of a step.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import Path

from statclf.errors import StatclfError
from statclf.porting.check.folder import Files

MOST_PRINTED_BYTES = 10**7  # by one step, beyond which it is taken for a loop that never ends
_LEAST_SECONDS_TO_START = 120
_SECONDS_BETWEEN_LOOKS = 0.02


@dataclass(frozen=True)
class Run:
    """What one step did on one side."""

    printed: str = ""
    error: str | None = None
    has_drawn: bool = False  # random numbers
    remarked: str = ""  # what the port wrote to stderr
    refusal: str = ""  # the reason, if the port reached a statement that is not ported
    reach: str = ""  # the reason, if a guard ended it before it could reach beyond the folder
    exit_status: int | None = None  # if the process ended here, as by `quit`
    overrun: str = ""  # the limit that it passed, if it was stopped


def find_rscript(given: str | None) -> str:
    if found := shutil.which(os.path.expanduser(given or "Rscript")):
        return os.path.abspath(found)
    raise StatclfError(
        (f"{given} is no program that can be run." if given else "There is no Rscript on the path.")
        + " Name R's Rscript with --rscript, or check a transcript of R's console, which needs no R."
    )


def run_in_r(rscript: str, sources: list[str], copies: Files, seconds: float) -> list[Run]:
    with as_file(files("statclf.porting.check") / "session.R") as program:
        variables = {"R_DEFAULT_DEVICE": "pdf", "LANGUAGE": "en"}
        guard = (files("statclf.porting.check") / "guard.R").read_text(encoding="utf-8")
        return _run("R", [rscript, str(program)], variables, sources, {"guard.R": guard}, copies, seconds)


def run_in_python(imports: str, sources: list[str], copies: Files, seconds: float) -> list[Run]:
    # With -P a copy of one of the user's files, such as random.py, cannot take the place of a module.
    command = [sys.executable, "-P", "-u", "-m", "statclf.porting.check.session"]
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    variables = {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8", "PYTHONPATH": path}
    return _run("Python", command, variables, sources, {"imports": imports}, copies, seconds)


def _run(
    language: str,
    command: list[str],
    variables: dict[str, str],
    sources: list[str],
    preparations: dict[str, str],
    copies: Files,
    seconds: float,
) -> list[Run]:
    """A run for each step, up to the one at which the process ended or was stopped.

    `preparations` are the files that the process reads before its first step.
    """
    with tempfile.TemporaryDirectory(prefix="statclf-check-", ignore_cleanup_errors=True) as root:
        job = Path(root, "job")
        (job / "steps").mkdir(parents=True)
        (job / "temporary").mkdir()
        (job / "journal").touch()
        for name, text in preparations.items():
            (job / name).write_text(text, encoding="utf-8")
        for place, source in enumerate(sources):
            (job / "steps" / f"{place:07}").write_text(source + "\n", encoding="utf-8")
        environment = os.environ | variables | {"TMPDIR": str(job / "temporary"), "DISPLAY": ""}
        with (job / "stdout").open("wb") as stdout, (job / "stderr").open("wb") as stderr:
            process = subprocess.Popen(
                [*command, str(job)],
                cwd=copies.copied_into(Path(root, "files")),
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        try:
            overrun = _wait(process, job, seconds)
        finally:
            process.kill()
            process.wait()
        return _runs(language, job, len(sources), process.returncode, overrun)


def _wait(process: subprocess.Popen[bytes], job: Path, seconds: float) -> str:
    """Wait until the process ends, or until a step passes a limit, which is then named."""
    journal_size = 0
    earlier_bytes = 0
    deadline = time.monotonic() + max(seconds, _LEAST_SECONDS_TO_START)
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_BETWEEN_LOOKS)
            return ""
        printed_bytes = os.path.getsize(job / "stdout") + os.path.getsize(job / "stderr")
        if (size := os.path.getsize(job / "journal")) > journal_size:
            journal_size = size
            earlier_bytes = printed_bytes
            deadline = time.monotonic() + seconds
        elif time.monotonic() > deadline:
            return f"ran for more than {seconds:g} seconds, which is the limit of --timeout"
        elif printed_bytes - earlier_bytes > MOST_PRINTED_BYTES:
            return f"printed more than the limit of {MOST_PRINTED_BYTES // 10**6} MB"


def _runs(language: str, job: Path, count: int, status: int, overrun: str) -> list[Run]:
    entries = [json.loads(line) for line in (job / "journal").read_bytes().split(b"\n")[:-1]]
    stdout = (job / "stdout").read_bytes()
    stderr = (job / "stderr").read_bytes()
    if not entries:
        raise StatclfError(f"{language} did not start. {_text(stderr[-2000:])}".strip())
    runs = []
    for before, entry in zip(entries, entries[1:], strict=False):
        # Base R cannot write JSON, so it spells a message as the numbers of its bytes.
        for name in ("error", "reach"):
            if (digits := entry.get(f"hex_{name}")) is not None:
                entry[name] = _text(bytes.fromhex(digits))
        printed = _text(stdout[before["printed"] : entry["printed"]])
        remarked = _text(stderr[before.get("remarked", 0) : entry.get("remarked", 0)])
        facts = {name: entry[name] for name in ("error", "has_drawn", "refusal", "reach") if name in entry}
        runs.append(Run(printed, remarked=remarked, **facts))
    if len(runs) < count:
        rest = _text(stdout[entries[-1]["printed"] :])
        runs.append(Run(rest, exit_status=None if overrun else status, overrun=overrun))
    return runs


def _text(output: bytes) -> str:
    return output.decode(errors="replace").replace("\r\n", "\n")
