"""Allowing for many tests: adjusted p-values, and Tukey's intervals for the differences of means.

Each method of adjustment multiplies the sorted p-values by some factors, and then restores their order. Tukey's
intervals hold for all the pairs of k means at once, because they use the distribution of the range of k means.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from statclf.base.values import RValue, numbers_of, shaped_like
from statclf.errors import StatclfError, UnsupportedError, listing, one_of
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.factors import labels_of
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_level
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.family_estimate import Regression
from statclf.printing.lists import list_text
from statclf.printing.matrices import marked_as_matrix, matrix_text
from statclf.printing.numbers import format_number
from statclf.printing.printout import Printout
from statclf.rlang.kinds import Kind, LateDigits
from statclf.rlang.records import r_function
from statclf.rlang.results import in_shape_of
from statclf.settings import settings

_METHODS = ("holm", "hochberg", "bonferroni", "BH", "BY", "fdr", "none")
# Each pair's p-value is a double integral, so that more means than this would take too long.
_MOST_MEANS = 50


@r_function(
    "stats::p.adjust", returns=lambda given: in_shape_of(given.first, "number") if given.first.is_vector else Kind()
)
def p_adjust(p: MatrixLike | float, method: str = "holm", n: float | None = None) -> RValue:
    """P-values that allow for `n` tests, by "holm", "hochberg", "bonferroni", "BH" (or "fdr") or "BY".

    >>> rprint(p_adjust(c(0.01, 0.02, 0.04), "BH"))
    [1] 0.03 0.03 0.04
    """
    method = one_of(method, "method", _METHODS)
    values = numbers_of(p, "p").copy()
    known = int(np.count_nonzero(~np.isnan(values)))
    order = np.argsort(values)[:known]  # Missing values sort last, and stay as they are.
    tests = known if n is None else as_count(n, "n", known)
    raised = _adjustment_factors(method, np.arange(1, known + 1), tests) * values[order]
    if method == "holm":
        # This method starts from the least p-value, and the others from the greatest.
        in_order = np.maximum.accumulate(raised)
    else:
        from_greatest = np.minimum.accumulate(raised[::-1])
        in_order = from_greatest[::-1]
    values[order] = np.minimum(in_order, 1)
    return shaped_like(p, values)


def _adjustment_factors(method: str, ranks: np.ndarray, tests: int) -> np.ndarray | float:
    """Find what multiplies the p-value of each rank, where the least has the rank 1."""
    if method == "none":
        return 1.0
    if method == "bonferroni":
        return tests
    if method in ("holm", "hochberg"):
        return tests + 1.0 - ranks
    if method == "BY":
        harmonic_number = scipy.special.digamma(tests + 1) + np.euler_gamma  # 1 + 1/2 + … + 1/tests
        return tests / ranks * harmonic_number
    return tests / ranks


class TukeyIntervals(Printout):
    """A table for each term, as `result["group"]`, with each difference of means, its limits and its p-value."""

    def __init__(self, tables: dict[str, pd.DataFrame], conf_level: float, call: str) -> None:
        self.tables = tables
        self.conf_level = conf_level
        self._call = call

    def __getitem__(self, term: str) -> pd.DataFrame:
        return self.tables[one_of(term, "The term", self.tables)]

    def __repr__(self) -> str:
        level = f"{format_number(100 * self.conf_level, 2)}% family-wise confidence level"
        tables = list_text(self.tables, _table_text)
        return f"  Tukey multiple comparisons of means\n    {level}\n\nFit: {self._call}\n\n{tables}"


def _table_text(table: object) -> str:
    return matrix_text(pd.DataFrame(table).round({"p adj": settings.digits}))


@in_r.register
def _intervals_in_r(found: TukeyIntervals) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    forms = {term: table.copy for term, table in found.tables.items()}
    return ListInR(found, "TukeyHSD multicomp", " ".join(forms), forms, is_data=True)


@r_function(
    "stats::TukeyHSD",
    returns=Kind(
        "result", r_class="TukeyHSD", values_differ=LateDigits("R's studentized range has fewer exact digits.")
    ),
    formals="x which ordered conf.level",
    dropped="ordered=False",
)
def TukeyHSD(x: Fit, which: str | Sequence[str] | None = None, *, conf_level: float = 0.95) -> TukeyIntervals:
    """Compare every pair of means in each term of an `aov` fit that has only factors, or in the terms `which`."""
    level_of(x, LmEstimate, "TukeyHSD")
    fit = Regression.of(x, "TukeyHSD")
    level = as_level(conf_level, "conf_level")
    if fit.design.weights or not fit.design.terms.intercept or not fit.estimate.df_residual:
        raise StatclfError("TukeyHSD needs a fit of aov with an intercept, no weights, and some residual variance.")
    terms = _chosen_terms(fit, which)
    # As in the table of the fit, each column accounts only for what the earlier ones leave unexplained.
    q = x["qr"]["q"]
    fitted_by_column = q * x["effects"].to_numpy()[: q.shape[1]]
    variables_of_terms = [(), *fit.design.terms.products]  # The intercept is term 0.
    variables_of_columns = [set(variables_of_terms[term]) for term in fit.design.assign[fit.solution.basis.kept]]
    model_frame = x["model"]
    tables = {}
    for label, factors in terms.items():
        is_within_term = [variables <= set(factors) for variables in variables_of_columns]
        fitted = pd.Series(fitted_by_column[:, is_within_term].sum(axis=1))
        # In R's order of the cells the first factor varies fastest, and in pandas' the last.
        cells = fitted.groupby([pd.Categorical(model_frame[name]) for name in reversed(factors)], observed=False)
        tables[label] = _pairwise_differences(cells.mean(), cells.size().to_numpy(), fit, level)
    return TukeyIntervals(tables, level, x.call.text())


def _chosen_terms(fit: Regression, which: str | Sequence[str] | None) -> dict[str, tuple[str, ...]]:
    """Return the factors of each term that is to be compared, by the term's label."""
    terms = fit.design.terms
    of_factors = {
        label: variables
        for label, variables in zip(terms.term_labels, terms.products, strict=True)
        if all(fit.design.codings[name].is_factor for name in variables)
    }
    wanted = list(of_factors) if which is None else np.atleast_1d(which).tolist()
    if not wanted or not set(wanted) <= set(of_factors):
        raise StatclfError(f"TukeyHSD compares the levels of factors. This fit has {listing(of_factors) or 'none'}.")
    return {label: of_factors[label] for label in wanted}


def _pairwise_differences(means: pd.Series, counts: np.ndarray, fit: Regression, level: float) -> pd.DataFrame:
    """Compare each mean with each earlier one, allowing for unequal counts as Tukey and Kramer do."""
    if len(means) > _MOST_MEANS:
        raise UnsupportedError(f"TukeyHSD compares up to {_MOST_MEANS} means, and a term has {len(means):,}.")
    first, second = np.triu_indices(len(means), 1)
    differences = means.to_numpy()[second] - means.to_numpy()[first]
    with np.errstate(divide="ignore"):
        errors = np.sqrt(fit.estimate.dispersion / 2 * (1 / counts[first] + 1 / counts[second]))
    studentized_range = scipy.stats.studentized_range(len(means), fit.estimate.df_residual)
    half_widths = studentized_range.ppf(level) * errors
    columns = {
        "diff": differences,
        "lwr": differences - half_widths,
        "upr": differences + half_widths,
        "p adj": studentized_range.sf(np.abs(differences) / errors),
    }
    cells = means.index.to_frame().to_numpy(object)
    names = [":".join(labels_of(pd.Index(levels[::-1]))) for levels in cells]
    pairs = [f"{names[later]}-{names[earlier]}" for earlier, later in zip(first, second, strict=True)]
    return marked_as_matrix(pd.DataFrame(columns, pairs))
