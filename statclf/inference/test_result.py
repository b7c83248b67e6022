"""The result of a classical test, which prints as R's `htest`, and the p-values and intervals that the tests share.

An `alternative` is "two.sided", "less" or "greater", and says where the true value lies if the hypothesis is false.
"""

import textwrap
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from statclf.errors import one_of
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.record import Record
from statclf.printing.numbers import format_number, format_numbers, format_pvalues
from statclf.printing.vectors import named_vector_text
from statclf.rlang.kinds import NUMBER, NUMBERS, Kind, LateDigits, result
from statclf.settings import settings

# What the porter of R scripts knows of these tests' results, so that it can say where a printout differs from R's.
_INTERVAL = replace(NUMBERS, size=2, printout_differs="R also prints the attribute conf.level.")
TEST = result("htest", p_value=NUMBER, conf_int=_INTERVAL)
TEST_WITHOUT_INTERVAL = result("htest", p_value=NUMBER)
_ROOTS = LateDigits("R finds the estimate and its interval to about four digits, and statclf exactly.")
TEST_WITH_SOLVED_INTERVAL = replace(
    result("htest", p_value=NUMBER, conf_int=Kind(values_differ=_ROOTS), estimate=Kind(values_differ=_ROOTS)),
    printout_differs=_ROOTS,
)

_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


@frozen_dataclass
class TestResult(Record):
    """A test's `statistic`, `parameter`, `p_value`, `estimate` and `conf_int`. Those that it lacks are None."""

    method: str
    data_name: str
    statistic: pd.Series | None
    p_value: float
    parameter: pd.Series | None = None
    estimate: pd.Series | None = None
    null_value: pd.Series | None = None
    alternative: str | None = None
    conf_int: np.ndarray | None = None
    conf_level: float | None = None

    # A ported script sees the result as R's list. These are its names, in the order that R's own test gives them.
    _entries: str = "statistic parameter p.value conf.int estimate null.value alternative method data.name"
    # An entry with no value is left out of that list, unless it is one of these, which R lists as NULL.
    _null_entries: str = "parameter"

    __test__ = False  # Without this, pytest would collect the class by its name.

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        digits = digits or settings.digits
        width = int(0.9 * settings.width) - 1
        title = [f"\t{line}" for line in textwrap.wrap(self.method.strip(), width)]
        lines = ["", *title, "", f"data:  {self.data_name}"]
        lines += textwrap.wrap(self._figures_text(digits), width, break_on_hyphens=False)
        if self.alternative is not None:
            lines.append(f"alternative hypothesis: {self._alternative_text(self.alternative)}")
        if self.conf_int is not None and self.conf_level is not None:
            lines.append(f"{format_number(100 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(self.conf_int, digits)))
        if self.estimate is not None:
            lines.append("sample estimates:")
            lines.append(named_vector_text(self.estimate.index, self.estimate.to_numpy(), digits))
        return "\n".join(lines) + "\n"

    def _figures_text(self, digits: int) -> str:
        """Write a line such as "t = 2.1, df = 9, p-value = 0.065"."""
        figures = []
        for series in (self.statistic, self.parameter):
            if series is not None:
                figures += [f"{name} = {format_number(value, max(1, digits - 2))}" for name, value in series.items()]
        figures.append(f"p-value {p_value_text(self.p_value, max(1, digits - 3))}")
        return ", ".join(figures)

    def _alternative_text(self, alternative: str) -> str:
        if self.null_value is None:
            return alternative
        value = format_number(self.null_value.iloc[0], 15)
        return f"true {self.null_value.index[0]} is {_RELATIONS[alternative]} {value}"


@in_r.register
def _test_in_r(test: TestResult) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    names = test._entries.split()
    listed_as_null = test._null_entries.split()
    is_listed = {
        name: getattr(test, name.replace(".", "_"), ()) is not None or name in listed_as_null for name in names
    }
    # The result of `roc_test` also holds its curves, and so is more than plain data.
    return ListInR(test, "htest", test._entries, has=is_listed, is_data="roc1" not in names)


def chi_squared_test(method: str, data_name: str, label: str, statistic: float, df: int) -> TestResult:
    """Make the result of a test whose statistic, printed as `label`, has a chi-squared distribution."""
    return TestResult(
        method=method,
        data_name=data_name,
        statistic=pd.Series({label: statistic}),
        parameter=pd.Series({"df": df}),
        p_value=float(scipy.special.chdtrc(df, statistic)),
        _entries="statistic parameter p.value method data.name",
    )


def p_value_text(p: float, digits: int) -> str:
    """Write "= 0.03", or "< 2.2e-16" for a p-value that is too small to show."""
    text = format_pvalues([p], digits)[0]
    return text if text.startswith("<") else f"= {text}"


def as_alternative(given: object) -> str:
    """Check the user's `alternative`, which may also be spelt "two-sided" or "two_sided"."""
    if isinstance(given, str):
        given = given.replace("_", ".").replace("-", ".")
    return one_of(given, "alternative", _RELATIONS)


def as_scipy_alternative(alternative: str) -> str:
    return alternative.replace(".", "-")


def p_value_of_tails(below: float, above: float, alternative: str) -> float:
    """Find the p-value from the probabilities of a statistic at most and at least as large as the observed one."""
    if alternative == "two.sided":
        return float(min(1, 2 * min(below, above)))
    return float(below if alternative == "less" else above)


def tail_probability(statistic: float, df: float, alternative: str) -> float:
    """Find the p-value of a t statistic, or with infinite degrees of freedom of a normal one."""

    def below(t: float) -> float:
        return float(scipy.special.ndtr(t) if np.isinf(df) else scipy.special.stdtr(df, t))

    if alternative == "two.sided":
        return 2 * below(-abs(statistic))
    return below(statistic if alternative == "less" else -statistic)


def tail_beyond(conf_level: float, alternative: str) -> float:
    """Find the probability that a confidence interval leaves beyond each of its finite ends."""
    finite_ends = 2 if alternative == "two.sided" else 1
    return (1 - as_number(conf_level, "conf_level", 0, 1)) / finite_ends


def interval_of_alternative(low: float, high: float, alternative: str) -> np.ndarray:
    """Make the interval from its limits. That of a one-sided test has only one of them, and an infinite other end."""
    if alternative == "less":
        low = -np.inf
    elif alternative == "greater":
        high = np.inf
    return np.array([low, high])


def interval_about(estimate: float, error: float, df: float, conf_level: float, alternative: str) -> np.ndarray:
    """Make the interval of an estimate ± a t quantile times its standard error."""
    half_width = error * scipy.stats.t.isf(tail_beyond(conf_level, alternative), df)
    return interval_of_alternative(estimate - half_width, estimate + half_width, alternative)
