"""The ways to compare two mean predictions, which is the meaning of the argument `comparison`.

Each compares the means, and is not a mean of the rows' own comparisons. The two differ for all but a difference. So
"lnor" is the log of a *marginal* odds ratio. Where a logistic regression has other predictors, that is nearer to 1 than
the odds ratio between two rows that are alike in them.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from statclf.errors import StatclfError, one_of
from statclf.formulas.design import Design
from statclf.inference.margin_changes import Change
from statclf.inference.margin_means import Calculus
from statclf.inference.margin_sums import Sums


class Measure(NamedTuple):
    """One way to compare the means after a change with those before it."""

    name: str
    compare: Callable[[Sums, Sums], Sums]  # of the means before and after
    between_values: str  # R's label for a change between two values
    of_step: str  # and that for a step
    no_effect: float = 0

    def label(self, change: Change) -> str:
        template = self.of_step if change.is_step else self.between_values
        return template.format(before=change.before.label, after=change.after.label)

    def r_order(self, labels: Iterable[str]) -> list[str]:
        """The keys by which R sorts a table of changes that have these labels.

        Ratios have an order of their own. Log ratios share it, but only in a table that has a step.
        """
        has_step = any(label.startswith("mean(+") for label in labels)
        if self.name == "ratio" or (self.name == "lnratio" and has_step):
            return ["outcome", "term", "contrast", "by"]
        return ["term", "by", "outcome", "contrast"]


def _difference(before: Sums, after: Sums) -> Sums:
    return after.less(before)


def _ratio(before: Sums, after: Sums) -> Sums:
    return after.ratio_to(before)


def _log_ratio(before: Sums, after: Sums) -> Sums:
    if (np.sign(before.values) * np.sign(after.values) <= 0).any():
        raise StatclfError(
            'comparison="lnratio" needs mean predictions of one sign, but one is zero or their signs differ. '
            'Use comparison="difference".'
        )
    return after.log().less(before.log())


def _log_odds_ratio(before: Sums, after: Sums) -> Sums:
    return _log_odds(after).less(_log_odds(before))


def _log_odds(means: Sums) -> Sums:
    """`means` has the mean of each probability p, and then that of each 1 − p, which keeps its digits near p = 1."""
    if (means.values <= 0).any():
        raise StatclfError(
            "A mean prediction is not strictly between 0 and 1, and so has no log odds. Compare values nearer to "
            'those of the data, or use comparison="difference".'
        )
    count = len(means.values) // 2
    values, gradients = means.log()
    return Sums(values[:count] - values[count:], gradients[:, :count] - gradients[:, count:])


DIFFERENCE = Measure("difference", _difference, "{after} - {before}", "{after}")
_RATIO = Measure("ratio", _ratio, "mean({after}) / mean({before})", "{after}", no_effect=1)
_LOG_RATIO = Measure("lnratio", _log_ratio, "ln(mean({after}) / mean({before}))", "mean({after})")
_LOG_ODDS_RATIO = Measure("lnor", _log_odds_ratio, "ln(odds({after}) / odds({before}))", "{after}")
_MEASURES = {measure.name: measure for measure in (DIFFERENCE, _RATIO, _LOG_RATIO, _LOG_ODDS_RATIO)}


def measure_named(comparison: str, *, like_r: bool) -> Measure:
    """Read the argument `comparison`. With `like_r`, a ratio has R's label for a step, and R's test against 0."""
    # In R each also has a name such as "lnoravg", which means the same in an average comparison.
    name = comparison.removesuffix("avg") if isinstance(comparison, str) else comparison
    measure = _MEASURES[one_of(name, "comparison", _MEASURES)]
    if like_r and measure is _RATIO:
        return measure._replace(of_step=_LOG_RATIO.of_step, no_effect=0)
    return measure


def calculus_for(measure: Measure, calculus: Calculus, design: Design) -> Calculus:
    """Return a calculus whose sums are those that the measure needs, or refuse if the model has none such."""
    gives_probabilities = calculus.estimate.outcomes(design) is not None
    if measure is _LOG_ODDS_RATIO:
        if not gives_probabilities:
            raise StatclfError(
                'comparison="lnor" compares odds, so it needs a model of probabilities, such as a binomial '
                'glm. This one predicts a number, for which "ratio" and "lnratio" compare the means.'
            )
        if calculus.on_link:
            raise StatclfError(
                'comparison="lnor" compares the odds of probabilities, which type="link" does not give. Leave out one '
                "of the two."
            )
        return calculus.with_tails("both")
    if measure is not DIFFERENCE and gives_probabilities and not calculus.on_link:
        return calculus.with_tails("lower")
    return calculus
