"""R's printout of a random forest, and the trace of its errors."""

import pandas as pd

from statclf.models.core.call import Call
from statclf.models.forests.tallies import Tally
from statclf.printing.matrices import matrix_text
from statclf.printing.numbers import format_number, r_round


def heading_text(call: Call, type: str, ntree: int, mtry: int) -> str:
    # R writes the lines of a long call side by side, each with its indent and the blank at its end.
    call_line = "  ".join(line.rstrip() for line in call.text().splitlines())
    return (
        f"\nCall:\n {call_line} \n"
        f"               Type of random forest: {type}\n"
        f"                     Number of trees: {ntree}\n"
        f"No. of variables tried at each split: {mtry}\n"
    )


def error_rate_text(error_rate: float, confusion: pd.DataFrame, *, is_test: bool) -> str:
    label = "                Test set error rate" if is_test else "        OOB estimate of  error rate"
    return f"{label}: {_rounded(100 * error_rate)}%\nConfusion matrix:\n{matrix_text(confusion)}"


def squared_error_text(mse: float, rsq: float, *, is_test: bool) -> str:
    if is_test:
        first = f"                       Test set MSE: {_rounded(mse)}"
    else:
        first = f"          Mean of squared residuals: {format_number(mse)}"
    return f"{first}\n                    % Var explained: {_rounded(100 * rsq)}"


def _rounded(number: float) -> str:
    return format_number(r_round(number, 2))


def trace_text(tallies: list[Tally], step: int) -> str:
    """The errors after every `step` trees. `tallies` has that of the fit's rows, and that of any test set."""
    counts = range(step, len(tallies[0].errors) + 1, step)
    has_classes = tallies[0].totals.ndim == 2
    return "\n".join(_error_rate_lines(tallies, counts) if has_classes else _squared_error_lines(tallies, counts))


def _error_rate_lines(tallies: list[Tally], counts: range) -> list[str]:
    numbers = "".join(f"{number:7d}" for number in range(1, tallies[0].errors.shape[1]))
    headings = [f"ntree      OOB{numbers}", f"    Test{numbers}"]
    lines = ["|".join(headings[: len(tallies)])]
    for count in counts:
        parts = ["".join(f"{100 * rate:6.2f}%" for rate in tally.errors[count - 1]) for tally in tallies]
        lines.append(f"{count:5d}: {'| '.join(parts)}")
    return lines


def _squared_error_lines(tallies: list[Tally], counts: range) -> list[str]:
    headings = ["      Out-of-bag   |", "       Test set    |"]
    lines = ["     |" + "".join(headings[: len(tallies)]), "Tree |" + "      MSE  %Var(y) |" * len(tallies)]
    for count in counts:
        errors = [(tally.errors[count - 1, 0], tally.variance) for tally in tallies]
        lines.append(
            f"{count:4d} |" + "".join(f" {mse:8.4g} {100 * mse / variance:8.2f} |" for mse, variance in errors)
        )
    return lines
