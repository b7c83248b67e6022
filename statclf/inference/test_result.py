"""The result of a classical test, which prints as R's `htest`."""

import textwrap
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from statclf.errors import one_of
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_number
from statclf.models.core.record import Record
from statclf.printing.numbers import format_number, format_numbers, format_pvalues
from statclf.printing.vectors import named_vector_text
from statclf.rlang.kinds import NUMBER, NUMBERS, Kind, LateDigits, result
from statclf.settings import settings

_INTERVAL = replace(NUMBERS, size=2, printout_differs="R also prints the attribute conf.level.")
TEST = result("htest", p_value=NUMBER, conf_int=_INTERVAL)
TEST_WITHOUT_INTERVAL = result("htest", p_value=NUMBER)
_ROOTS = LateDigits("R finds the estimate and its interval to about four digits, and statclf exactly.")
WITH_ROOTS = replace(
    result("htest", p_value=NUMBER, conf_int=Kind(values_differ=_ROOTS), estimate=Kind(values_differ=_ROOTS)),
    printout_differs=_ROOTS,
)


def p_value_text(p: float, digits: int) -> str:
    """With its sign, which is < for one too small to show."""
    text = format_pvalues([p], digits)[0]
    return text if text.startswith("<") else f"= {text}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TestResult(Record):
    """A test's `statistic`, `parameter`, `p_value`, `estimate` and `conf_int`, those that it has."""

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

    # The names in R's list, whose order is each test's own. It leaves out those of them that have no value.
    _entries: str = "statistic parameter p.value conf.int estimate null.value alternative method data.name"
    _null_entries: str = "parameter"  # those that R lists although they are NULL, as the tests by ranks do

    __test__ = False  # It is no test of pytest's.

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        digits = digits or settings.digits
        named = [each for series in (self.statistic, self.parameter) if series is not None for each in series.items()]
        figures = [f"{name} = {format_number(value, max(1, digits - 2))}" for name, value in named]
        figures.append(f"p-value {p_value_text(self.p_value, max(1, digits - 3))}")
        width = int(0.9 * settings.width) - 1
        lines = [
            "",
            *(f"\t{line}" for line in textwrap.wrap(self.method.strip(), width)),
            "",
            f"data:  {self.data_name}",
        ]
        lines += textwrap.wrap(", ".join(figures), width, break_on_hyphens=False)
        if self.alternative is not None:
            lines.append(f"alternative hypothesis: {self._alternative_text()}")
        if self.conf_int is not None and self.conf_level is not None:
            lines.append(f"{format_number(100 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(self.conf_int, digits)))
        if self.estimate is not None:
            lines += ["sample estimates:", named_vector_text(self.estimate.index, self.estimate.to_numpy(), digits)]
        return "\n".join(lines) + "\n"

    def _alternative_text(self) -> str:
        if self.null_value is None:
            return str(self.alternative)
        relation = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}[str(self.alternative)]
        return f"true {self.null_value.index[0]} is {relation} {format_number(self.null_value.iloc[0], 15)}"


@in_r.register
def _test_in_r(test: TestResult) -> ListInR:
    names = test._entries.split()
    fields = {name: getattr(test, name.replace(".", "_"), ()) for name in names}
    has = {name: value is not None or name in test._null_entries.split() for name, value in fields.items()}
    return ListInR(test, "htest", test._entries, has=has, is_data="roc1" not in names)


def chi_squared_test(method: str, data_name: str, label: str, statistic: float, df: int) -> TestResult:
    return TestResult(
        method=method,
        data_name=data_name,
        statistic=pd.Series({label: statistic}),
        parameter=pd.Series({"df": df}),
        p_value=float(scipy.special.chdtrc(df, statistic)),
        _entries="statistic parameter p.value method data.name",
    )


def as_alternative(given: object) -> str:
    return one_of(
        given.replace("_", ".").replace("-", ".") if isinstance(given, str) else given,
        "alternative",
        ("two.sided", "less", "greater"),
    )


def tail_beyond(conf_level: float, alternative: str) -> float:
    """The probability that a confidence interval leaves beyond each of its finite ends."""
    return (1 - as_number(conf_level, "conf_level", 0, 1)) / (2 if alternative == "two.sided" else 1)


def opened(low: float, high: float, alternative: str) -> np.ndarray:
    """The interval of a one-sided test has only one end."""
    return np.array([-np.inf if alternative == "less" else low, np.inf if alternative == "greater" else high])


def interval_about(estimate: float, error: float, df: float, conf_level: float, alternative: str) -> np.ndarray:
    reach = error * scipy.stats.t.isf(tail_beyond(conf_level, alternative), df)
    return opened(estimate - reach, estimate + reach, alternative)


def from_tails(below: float, above: float, alternative: str) -> float:
    """The p-value, given the probabilities of a statistic at most and at least as large."""
    return float({"less": below, "greater": above, "two.sided": min(1, 2 * min(below, above))}[alternative])


def tail_probability(statistic: float, df: float, alternative: str) -> float:
    """Of Student's distribution, or with infinite degrees of freedom the normal."""
    value = {"two.sided": -abs(statistic), "less": statistic, "greater": -statistic}[alternative]
    below = scipy.special.ndtr(value) if np.isinf(df) else scipy.special.stdtr(df, value)
    return float(2 * below if alternative == "two.sided" else below)
