"""What a shortcut for leave-one-out answers. Any row for which it has no answer gets an ordinary refit."""

from collections.abc import Callable, Iterator
from itertools import repeat

import numpy as np

from statclf.evaluation.dependence import Dependence
from statclf.internal import internal_dataclass
from statclf.models.regression.family_estimate import Regression
from statclf.rlang.parser import parse


@internal_dataclass(eq=False)
class Shortcut:
    """This base class knows no answer, so it stands for a refit of every fold. Subclasses give what they know."""

    count: int  # of the rows that are left out in turn

    # Whether leave-one-out of the same model with other terms costs no more than one fit.
    serves_other_formulas_at_once = False

    def held_out_means(self, advance: Callable[[int], None]) -> np.ndarray:
        """Each row's mean by the fit without it, or NaN. `advance` is told how many rows have been answered.

        For classes, that is a column of probabilities for each, or only the probability of the second of two.
        """
        return np.full(self.count, np.nan)

    def means_without(self, rows: np.ndarray, *, minds_ties: bool) -> Iterator[np.ndarray | None]:
        """For each of these rows in turn, the means of all the rows by the fit without it, or None.

        With `minds_ties` the caller may class the means at 0.5, so rounding must not decide on which side one lies.
        """
        return repeat(None, len(rows))

    def squared_errors(self) -> tuple[np.ndarray, np.ndarray]:
        """For the fit without each row: its squared error on that row, and its mean squared error on all; or NaN."""
        return np.full(self.count, np.nan), np.full(self.count, np.nan)


def has_fixed_columns(fit: Regression) -> bool:
    """Whether a fit to some of the rows is a fit to those rows of this model matrix, response, weights and offset."""
    terms = fit.design.terms
    dependence = Dependence(fit.rows.design)
    arguments = [fit.training.arguments.get(name) for name in ("weights", "offset")]
    others = [terms.response, *(terms.variables[label] for label in terms.offsets)]
    others += [parse(argument) for argument in arguments if isinstance(argument, str)]
    return (
        not len(fit.solution.basis.lost)
        and all(dependence.is_rowwise(expression) for expression in others if expression)
        and dependence.spans_the_same_space()
    )
