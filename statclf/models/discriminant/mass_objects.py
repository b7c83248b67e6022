"""How the results of `lda` and `qda` look in R's MASS package, for ports of R scripts.

A port may treat a fit as an R list, and ask for its names or index it. The porter, which translates the script, also
needs to know before anything runs the `Kind` of each call's result: its R class and shape, and any way in which
statclf's result differs.
"""

from dataclasses import replace

from statclf.inputs.results import ListInR
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import has_rows
from statclf.models.core.record import TERMS
from statclf.models.regression.lm_fields import contrast_names, has_factors
from statclf.rlang.kinds import FACTOR, NAMED_MATRIX, Kind, Symbol, result
from statclf.rlang.records import Trait, r_method
from statclf.rlang.results import Given, Rule


def as_mass_list(fit: Fit, r_class: str, entries: str) -> ListInR:
    """A fit as MASS's list: the space-separated `entries`, and then those that MASS adds for a formula."""
    has_formula = fit._design.has_formula
    is_present = {
        "terms": has_formula,
        "contrasts": has_formula and has_factors(fit._design),
        "xlevels": has_formula,
        "na.action": has_formula and has_rows(fit) and training_of(fit).frame.omitted,
    }
    computed_entries = {"contrasts": lambda: contrast_names(fit._design)}
    return ListInR(fit, r_class, f"{entries} contrasts xlevels na.action", computed_entries, is_present)


def kind_of_fit(r_class: str, **fields: Kind) -> Rule:
    """The rule that gives the kind of a call of "lda" or "qda" from its arguments.

    `fields` has the kind of each field of the fit that the porter must know more of than its name.
    """

    def rule(given: Given) -> Kind:
        if given["CV"].value is True:
            return replace(result(r_class, terms=TERMS), printout_differs="R also prints the terms and the call.")
        return result(r_class, terms=TERMS, **fields)

    return rule


def _kind_of_prediction(given: Given) -> Kind:
    """The posterior has a row for each new row. The number of training rows is unknown, but is at least two."""
    size = given["newdata"].size if "newdata" in given else Symbol(object(), least=2)
    return result("posterior", class_=FACTOR, posterior=replace(NAMED_MATRIX, size=size))


r_method(
    "predict",
    "lda",
    "qda",
    returns=_kind_of_prediction,
    traits=Trait.SWALLOWS,
    formals="object newdata prior dimen method",
)
