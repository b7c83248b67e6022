"""The Python side of `statclf check`, as a program. It runs the job's steps, and keeps a journal as session.R does."""

import json
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from statclf.base.draws.univariate import set_seed
from statclf.errors import StatclfError
from statclf.porting.check.guard import ReachesOut, confine_to
from statclf.random import _stream


def main(job: Path) -> None:
    workspace: dict[str, Any] = {"__name__": "__main__"}
    refusals: list[str] = []

    def watched(refuse: Callable[..., object]) -> Callable[..., object]:
        """A refusal may lie in a function or a branch, so only running the step shows whether it is reached."""

        def refuse_and_note(line: int, reason: str, *others: object, **named: object) -> object:
            refusals.append(reason)
            return refuse(line, reason, *others, **named)

        return refuse_and_note

    def note(**facts: object) -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        sizes = {"printed": os.path.getsize(job / "stdout"), "remarked": os.path.getsize(job / "stderr")}
        with (job / "journal").open("a", encoding="utf-8") as journal:
            journal.write(json.dumps(sizes | facts) + "\n")

    exec((job / "imports").read_text(encoding="utf-8"), workspace)
    workspace |= {name: watched(workspace[name]) for name in ("skipped", "not_ported") if name in workspace}
    confine_to([Path.cwd(), job])
    set_seed(1)
    note()
    for path in sorted((job / "steps").iterdir()):
        refusals.clear()
        before = _state_of_stream()
        message = None
        reach = ""
        try:
            exec(compile(path.read_text(encoding="utf-8"), "port", "exec"), workspace)
        except ReachesOut as reason:
            reach = str(reason)
        except Exception as error:
            message = str(error) if isinstance(error, StatclfError) else f"{type(error).__name__}: {error}"
        has_drawn = before != _state_of_stream()
        note(error=message, has_drawn=has_drawn, refusal=refusals[0] if refusals else "", reach=reach)


def _state_of_stream() -> bytes:
    return pickle.dumps(vars(_stream))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
