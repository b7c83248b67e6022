"""What statclf costs by itself: as the rows grow tenfold, and to import."""

import os
import statistics
import subprocess
import sys
import tempfile
import warnings

from harness import duration, frame, heading, line, measure, size
from peers import factor_data, logistic_data

from statclf import SeparationWarning, binomial, glm, predict, summary

_TIMED = "import time, pandas\nstart = time.perf_counter()\n{}\nprint(time.perf_counter() - start)"


def _steps(data):
    """Each step's measurement. In the separated data, no row that has `rare` is a success."""
    fit = measure(lambda: glm("y ~ .", binomial, data))
    rare = 1.0 * (data.index % 100 == 0)
    separated = data.assign(rare=rare, y=data.y * (1 - rare))
    with warnings.catch_warnings(action="ignore", category=SeparationWarning):
        check = measure(lambda: glm("y ~ .", binomial, separated).separation)
    if check.answer != ["rare"]:
        raise SystemExit(f"The separation check found {check.answer}.")
    return {
        "`glm`": fit,
        "`summary`": measure(lambda: repr(summary(fit.answer))),
        "`predict`": measure(lambda: predict(fit.answer, data)),
        "`predict` with `se_fit`": measure(lambda: predict(fit.answer, data, se_fit=True)),
        "`glm` on separated data, with its check": check,
    }


def scaling():
    models = {
        "20 numbers": (100_000, lambda rows: frame(*logistic_data(rows, 20))),
        "5 numbers and factors of 200, 50 and 10 levels": (50_000, factor_data),
    }
    for model, (rows, simulate) in models.items():
        title = f"From {rows:,} to {10 * rows:,} rows: {model}"
        heading(title, "Step", "Time", "With 10 × the rows", "Growth", "Memory", "With 10 × the rows", "Growth")
        data = simulate(10 * rows)
        small = _steps(simulate(rows))
        large = _steps(data)
        for step, few, many in zip(small, small.values(), large.values(), strict=True):
            times = duration(few.seconds), duration(many.seconds), f"{many.seconds / few.seconds:.1f}"
            line(step, *times, size(few.peak), size(many.peak), f"{many.peak / few.peak:.1f}")
        columns = data.memory_usage(deep=True).sum()
        copies = large["`glm`"].peak / columns
        print(f"\nThe larger fit needs {copies:.2f} copies of its {size(columns)} of columns; the target is at most 1.")


def import_time():
    heading("After importing pandas (median of 7); the target is 200 ms", "Statement", "Time")
    with tempfile.TemporaryDirectory() as cache:
        # An installed package has its bytecode, which a checkout may lack.
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        for statement in "import statclf", "from statclf import glm, summary", "from statclf import *":
            command = [sys.executable, "-c", _TIMED.format(statement)]
            seconds = [float(subprocess.check_output(command, env=settings)) for _ in range(8)]
            line(f"`{statement}`", duration(statistics.median(seconds[1:])))
