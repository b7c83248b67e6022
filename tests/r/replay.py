"""Run cases against the installed statclf and compare with what R printed."""

import ast
import contextlib
import difflib
import functools
import io
import json
import math
import re
import sys
import traceback
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from r import casefile

NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?(?![\w.])")


@functools.cache
def read_fixture(data_dir: Path, name: str) -> pd.DataFrame:
    factors = json.loads((data_dir / "factors.json").read_text()).get(name, {})
    with warnings.catch_warnings(action="ignore"):  # pandas 3.1 deprecates what older versions need
        frame = pd.read_csv(
            data_dir / f"{name}.csv",
            keep_default_na=False,
            na_values=["NA"],
            dtype=dict.fromkeys(factors, str),
            float_precision="round_trip",
        )
    for column, spec in factors.items():
        frame[column] = pd.Categorical(frame[column], spec["levels"], ordered=spec["ordered"])
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def helpers(data_dir: Path) -> dict:
    """The three helpers that prelude.R defines for R."""

    def fixture(name):
        return read_fixture(data_dir, name).copy()

    def columns(matrix):
        print(len(matrix), "rows")
        for name, column in matrix.items():
            print(name, f"{column.to_numpy(float) @ np.sqrt(np.arange(1, len(column) + 1)):.8g}")

    def numbers(*values):
        for value in values:
            flat = np.asarray(value, dtype=float).ravel(order="F")
            print(*("NA" if math.isnan(v) else f"{v:.9g}" for v in flat))

    return {"fixture": fixture, "columns": columns, "numbers": numbers}


def as_typed(code: str, namespace: dict) -> None:
    """Execute statement by statement, echoing values as the REPL does."""
    for statement in ast.parse(code).body:
        exec(compile(ast.Interactive([statement]), "<stdin>", "single"), namespace)


def agrees(case: casefile.Case, got: str, expected: str) -> bool:
    if case.tolerance is None:
        return [s.rstrip() for s in got.rstrip().splitlines()] == [s.rstrip() for s in expected.splitlines()]
    if NUMBER.sub(" # ", got).split() != NUMBER.sub(" # ", expected).split():
        return False
    value = (lambda s: abs(float(s))) if "unsigned" in case.flags else float
    floor = 0.0 if "relative" in case.flags else case.tolerance * 1e-2
    return all(
        math.isclose(value(a), value(b), rel_tol=case.tolerance, abs_tol=floor)
        for a, b in zip(NUMBER.findall(got), NUMBER.findall(expected), strict=True)
    )


def fault(setup: casefile.Case, case: casefile.Case, data_dir: Path) -> str | None:
    """Return why the case fails, or None where it passes."""
    namespace = helpers(data_dir)
    out = io.StringIO()
    want = case.sections
    with warnings.catch_warnings(record=True) as caught, contextlib.redirect_stdout(out):
        warnings.simplefilter("always")
        try:
            exec("from statclf import *\n" + setup.sections.get("Python", ""), namespace)
        except Exception:
            return traceback.format_exc(limit=-3)
        try:
            as_typed(want["Python"], namespace)
        except Exception as error:
            ours = isinstance(error, getattr(sys.modules["statclf"], "StatclfError", ()))
            if "raises" in want and ours and re.search(want["raises"], str(error), re.S):
                return None
            return traceback.format_exc(limit=-3)
    said = [str(warning.message) for warning in caught]
    if "raises" in want:
        return f"no StatclfError matching {want['raises']!r}"
    if "warns" in want and not any(re.search(want["warns"], text, re.S) for text in said):
        return f"no warning matching {want['warns']!r} among {said}"
    if "quiet" in want and said:
        return f"unexpected warnings: {said}"
    if not agrees(case, out.getvalue(), want.get("prints", "")):
        lines = want.get("prints", "").splitlines(), out.getvalue().splitlines()
        return "\n".join(difflib.unified_diff(*lines, "R", "statclf", lineterm=""))
    return None
