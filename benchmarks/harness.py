"""What the benchmarks share: one rule for timing and memory, in Python and in R, and tables that paste as Markdown."""

import os
import subprocess
import tempfile
import time
import tracemalloc
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

RSCRIPT = os.environ.get("RSCRIPT")
# After a warm-up, a timing takes at least this many runs and this long in all. The best run counts.
RUNS = 3
SECONDS = 1.0
LONG = 10  # seconds, beyond which R's first run is its only one

_R_MEASURE = """
now <- function() as.numeric(Sys.time())
before <- sum(gc(reset = TRUE)[, 2])
start <- now()
answer <- run()
first <- now() - start
peak <- sum(gc()[, 6]) - before
seconds <- if (first > {long}) first
while (first <= {long} && (length(seconds) < {runs} || sum(seconds) < {least})) {{
  start <- now()
  run()
  seconds <- c(seconds, now() - start)
}}
writeBin(as.double(c(min(seconds), peak * 2^20, numbers(answer))), "measured")
"""


class Measured(NamedTuple):
    seconds: float
    peak: float  # bytes held at once, beyond the data
    answer: Any


def measure(run):
    """Memory is traced in a run of its own, since tracing slows Python down."""
    answer = run()
    seconds = []
    while len(seconds) < RUNS or sum(seconds) < SECONDS:
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Measured(min(seconds), peak, answer)


def measure_r(script, **arrays):
    """The same, for the `run()` that the script defines. The answer is its `numbers(run())`. None without R.

    Each keyword becomes a variable in R: a data frame of numbers, a matrix or a vector.
    """
    if not RSCRIPT:
        return None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines = []
        for variable, values in arrays.items():
            np.asarray(values, dtype=float).T.tofile(folder / variable)
            lines.append(f'{variable} <- drop(matrix(readBin("{variable}", "double", {values.size}), {len(values)}))')
            if isinstance(values, pd.DataFrame):
                lines.append(f"{variable} <- setNames(as.data.frame({variable}), c{tuple(values.columns)})")
        (folder / "run.R").write_text(
            "\n".join([*lines, script, _R_MEASURE.format(long=LONG, runs=RUNS, least=SECONDS)])
        )
        subprocess.run([RSCRIPT, "run.R"], cwd=folder, check=True)
        measured = np.fromfile(folder / "measured")
    return Measured(measured[0], measured[1], measured[2:])


def require_close(what, ours, theirs, tolerance):
    """Stop unless the answers agree, relative to the largest of them."""
    ours = np.asarray(ours, dtype=float)
    theirs = np.asarray(theirs, dtype=float)
    gap = np.abs(ours - theirs).max() / np.abs(theirs).max() if ours.shape == theirs.shape else np.inf
    if not gap <= tolerance:
        raise SystemExit(f"The answers disagree: {what} differ by {gap:.1e}, and {tolerance:.0e} is allowed.")


def normal_columns(rng, rows, columns, correlation=0.0):
    own = rng.normal(size=(rows, columns))
    shared = rng.normal(size=(rows, 1))
    return np.sqrt(1 - correlation) * own + np.sqrt(correlation) * shared


def outcomes(rng, eta):
    return rng.binomial(1, expit(eta))


def frame(x, y):
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def heading(title, *columns):
    print(f"\n### {title}\n")
    line(*columns)
    print("|---" * len(columns) + "|")


def line(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def duration(seconds):
    if seconds < 0.9995e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def size(count):
    return f"{count / 1e6:,.{int(count < 9.95e6)}f} MB"


SKIPPED = "skipped: RSCRIPT is not set"
