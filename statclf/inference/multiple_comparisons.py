"""Allowing for many tests: adjusted p-values, and Tukey's intervals for the differences of means."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from statclf.base.values import RValue, numbers_of, shaped_like
from statclf.errors import StatclfError, UnsupportedError, listing, one_of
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
_MOST_MEANS = 50  # Each pair's p-value is a double integral.


@r_function(
    "stats::p.adjust", returns=lambda given: in_shape_of(given.first, "number") if given.first.is_vector else Kind()
)
def p_adjust(p: object, method: str = "holm", n: float | None = None) -> RValue:
    """P-values that allow for `n` tests, by "holm", "hochberg", "bonferroni", "BH" (or "fdr") or "BY".

    >>> rprint(p_adjust(c(0.01, 0.02, 0.04), "BH"))
    [1] 0.03 0.03 0.04
    """
    method = one_of(method, "method", _METHODS)
    values = numbers_of(p, "p").copy()
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    tests = len(order) if n is None else as_count(n, "n", len(order))
    ranks = np.arange(1, len(order) + 1)
    if method in ("holm", "hochberg"):
        factors = tests + 1.0 - ranks
    elif method in ("bonferroni", "none"):
        factors = np.full(len(order), 1.0 if method == "none" else tests)
    else:
        harmonic = scipy.special.digamma(tests + 1) + np.euler_gamma
        factors = tests / ranks * (harmonic if method == "BY" else 1)
    raised = factors * values[order]
    monotone = np.maximum.accumulate(raised) if method == "holm" else np.minimum.accumulate(raised[::-1])[::-1]
    values[order] = np.minimum(monotone, 1)
    return shaped_like(p, values)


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
        tables = list_text(
            self.tables, lambda table: matrix_text(pd.DataFrame(table).round({"p adj": settings.digits}))
        )
        return f"  Tukey multiple comparisons of means\n    {level}\n\nFit: {self._call}\n\n{tables}"


@in_r.register
def _intervals_in_r(found: TukeyIntervals) -> ListInR:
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
    terms = dict(zip(fit.design.terms.term_labels, fit.design.terms.products, strict=True))
    known = [label for label, names in terms.items() if all(fit.design.codings[each].is_factor for each in names)]
    wanted = known if which is None else np.atleast_1d(which).tolist()
    if not wanted or not set(wanted) <= set(known):
        raise StatclfError(f"TukeyHSD compares the levels of factors. This fit has {listing(known) or 'none'}.")
    # As in the table of the fit, each term has only what the earlier ones leave unexplained.
    q = x["qr"]["q"]
    parts = q * x["effects"].to_numpy()[: q.shape[1]]
    products = [set(), *map(set, terms.values())]
    owners = [products[term] for term in fit.design.assign[fit.solution.basis.kept]]
    variables = x["model"]
    tables = {}
    for label in wanted:
        explained = pd.Series(parts[:, [each <= set(terms[label]) for each in owners]].sum(axis=1))
        cells = explained.groupby([pd.Categorical(variables[name]) for name in terms[label][::-1]], observed=False)
        tables[label] = _differences(cells.mean(), cells.size().to_numpy(), fit, level)
    return TukeyIntervals(tables, level, x.call.text())


def _differences(means: pd.Series, counts: np.ndarray, fit: Regression, level: float) -> pd.DataFrame:
    if len(means) > _MOST_MEANS:
        raise UnsupportedError(f"TukeyHSD compares up to {_MOST_MEANS} means, and a term has {len(means):,}.")
    names = [":".join(labels_of(pd.Index(cell[::-1]))) for cell in means.index.to_frame().to_numpy(object)]
    first, second = np.triu_indices(len(means), 1)
    gaps = means.to_numpy()[second] - means.to_numpy()[first]
    with np.errstate(divide="ignore"):
        errors = np.sqrt(fit.estimate.dispersion / 2 * (1 / counts[first] + 1 / counts[second]))
    ranges = scipy.stats.studentized_range(len(means), fit.estimate.df_residual)
    reach = ranges.ppf(level) * errors
    columns = {"diff": gaps, "lwr": gaps - reach, "upr": gaps + reach, "p adj": ranges.sf(np.abs(gaps) / errors)}
    return marked_as_matrix(
        pd.DataFrame(columns, [f"{names[b]}-{names[a]}" for a, b in zip(first, second, strict=True)])
    )
