"""Loops and the apply family: each row is a line of R, which is timed in R and as its port.

The port runs as a script does, with global variables, and its set-up is run afresh before each timing.
"""

import contextlib
import io
import subprocess
import time
from typing import NamedTuple

from harness import RSCRIPT, RUNS, SKIPPED, duration, heading, line, require_close

from statclf import port


class Loop(NamedTuple):
    turns: int  # which the R code has as N
    setup: str
    timed: str
    answer: str  # one number


_FRAME = "d <- data.frame(a = numeric(N), b = runif(N))"
_GROUPS = "d <- data.frame(g = sample(200, N, replace = TRUE), h = sample(letters, N, replace = TRUE), x = runif(N))"
LOOPS = {
    "vector": Loop(1_000_000, "x <- numeric(N)", "for (i in 1:N) x[i] <- i * 0.5", "mean(x)"),
    "logical": Loop(1_000_000, "x <- rep(NA, N)", "for (i in 1:N) x[i] <- i > N / 4", "mean(x)"),
    "text": Loop(500_000, 'x <- rep("a", N)', 'for (i in 2:N) x[i] <- "b"', 'sum(x == "b")'),
    "growing": Loop(200_000, "x <- c()", "for (i in 1:N) x[i] <- i / 2", "mean(x)"),
    "list": Loop(100_000, "x <- list()", "for (i in 1:N) x[[i]] <- c(i, 2)", "length(x) + sum(x[[7]])"),
    "matrix cell": Loop(1_000_000, "m <- matrix(0, N, 3)", "for (i in 1:N) m[i, 2] <- i / 2", "mean(m)"),
    "matrix row": Loop(20_000, "m <- matrix(0, N, 10)", "for (i in 1:N) m[i, ] <- rnorm(10)", "sd(m[, 3])"),
    "frame column": Loop(5_000, _FRAME, "for (i in 1:N) d$a[i] <- d$b[i] * 2", "mean(d$a)"),
    "frame cell": Loop(3_000, _FRAME, 'for (i in 1:N) d[i, "a"] <- d[i, "b"] * 2', "mean(d$a)"),
    "rbind": Loop(400, "d <- data.frame()", 'for (i in 1:N) d <- rbind(d, data.frame(a = i, b = "u"))', "mean(d$a)"),
    "condition": Loop(1_000_000, "x <- rnorm(N); s <- 0", "for (i in 1:N) if (x[i] > 0) s <- s + sqrt(x[i])", "s"),
    "replicate": Loop(5_000, "x <- rnorm(100)", "r <- replicate(N, mean(sample(x, replace = TRUE)))", "sd(r)"),
    "apply": Loop(50_000, "m <- matrix(runif(N * 5), N)", "r <- apply(m, 1, function(v) max(v) - min(v))", "mean(r)"),
    "sapply": Loop(100_000, "x <- runif(N)", "r <- sapply(x, function(v) v^2 + 1)", "mean(r)"),
    "paste": Loop(200_000, _GROUPS, "r <- paste(d$h, d$g)", "sum(nchar(r))"),
    "tapply": Loop(200_000, _GROUPS, "r <- tapply(d$x, list(d$g, d$h), mean)", "sd(r, na.rm = TRUE)"),
}


class _TimedOutput(io.StringIO):
    """A port has no clock of R's, so it prints a mark before and after the timed line, and this notes when."""

    def __init__(self):
        super().__init__()
        self.marks = []

    def write(self, text):
        if text.startswith("mark"):
            self.marks.append(time.perf_counter())
            return len(text)
        return super().write(text)


def _script(loop, turns, before, after):
    answer = f'cat(sprintf("%.12g\\n", {loop.answer}))\n'
    return "\n".join(["set.seed(1)", f"N <- {turns}", loop.setup, before, loop.timed, after, answer])


def _in_port(loop, turns):
    """The best time, and the answer."""
    code = compile(port(_script(loop, turns, 'cat("mark")', 'cat("mark")')), "port", "exec")
    seconds = []
    for _ in range(RUNS):
        with contextlib.redirect_stdout(_TimedOutput()) as output:
            exec(code, {"__name__": "__main__"})
        seconds.append(output.marks[1] - output.marks[0])
    return min(seconds), float(output.getvalue())


def _in_r(loop):
    """The same in R, where the loop must also stand at the top level."""
    script = _script(loop, loop.turns, "start <- Sys.time()", 'cat(as.numeric(Sys.time() - start, "secs"), "")')
    printed = subprocess.run([RSCRIPT, "-"], input=script * RUNS, capture_output=True, text=True, check=True).stdout
    return min(tuple(map(float, run.split())) for run in printed.splitlines())


def loops(names=tuple(LOOPS)):
    heading("Loops and the apply family", "R code", "N", "Port", "Growth from N / 10", "R", "Port over R")
    for name in names:
        loop = LOOPS[name]
        seconds, answer = _in_port(loop, loop.turns)
        growth = seconds / _in_port(loop, loop.turns // 10)[0]
        beside = SKIPPED, ""
        if RSCRIPT:
            r_seconds, r_answer = _in_r(loop)
            require_close(f"the results of '{name}'", answer, r_answer, 1e-9)
            beside = duration(r_seconds), f"{seconds / r_seconds:.1f}"
        line(f"`{loop.timed}`", f"{loop.turns:,}", duration(seconds), f"{growth:.1f}", *beside)
