"""What `glm` and `glm_nb` say when the iteration has not ended at an ordinary peak of the likelihood.

That happens in three ways. Under *separation* the likelihood rises for ever as some coefficients go to infinity. On a
*boundary*, the best fit has a mean at the end of its range, such as a probability of 1 under the log link. And the
iteration may simply not converge.
"""

from statclf.errors import ConvergenceWarning, SeparationWarning, listing, warn
from statclf.formulas.design import Design
from statclf.models.regression.estimates import suits_firth
from statclf.models.regression.family_estimate import HasFamily
from statclf.numerics.glm.problem import DEFAULT_MAXIT, Optimum


def warn_of_no_optimum(estimate: HasFamily, design: Design, function: str) -> None:
    """Give the warnings that an estimate deserves, if any. `function` is the name of the one that fitted it."""
    optimum = estimate.optimum
    if optimum.infinite:
        warn(why_errors_are_missing(estimate, design), SeparationWarning)
    elif optimum.boundary:
        warn(why_errors_are_missing(estimate, design), ConvergenceWarning)
    if not optimum.converged:
        cure = "raise maxit" if estimate.maxit < DEFAULT_MAXIT else "there may be none, so try another link"
        advice = "" if optimum.infinite else f" The estimates are not the optimum: {cure}."
        warn(f"{function} did not converge in {len(optimum.history)} iterations.{advice}", ConvergenceWarning)


def why_errors_are_missing(estimate: HasFamily, design: Design) -> str:
    """Explain why some coefficients have no standard error, for the warning and the summary. It is empty if all do."""
    family = estimate.family
    test = "F" if family.has_free_dispersion else "Chisq"
    by_likelihood = f'Use drop1(fit, test="{test}") for tests and confint(fit) for limits.'
    if names := separated_names(estimate.optimum, design):
        if family.distribution.has_trials:
            cause = "some outcomes are predicted perfectly"
            also = "" if suits_firth(family) else " and binomial()"
            remedy = f'For Firth\'s finite estimates, use method="firth"{also}.'
        else:
            cause = "some means are fitted best by exactly zero"
            remedy = "For finite estimates, merge or leave out the groups of zeros."
        return (
            f"Separation: {cause}, so there is no finite estimate for {listing(names, 30)}. Each value shown "
            f"is where the iteration stopped, and has no standard error. {by_likelihood} {remedy}"
        )
    if estimate.optimum.boundary:
        return (
            f"The optimum is on the boundary of the means that the {family.link} link allows, so the coefficients "
            f"have no standard errors. {by_likelihood}"
        )
    return ""


def separated_names(optimum: Optimum, design: Design) -> list[str]:
    """Name the coefficients that have no finite estimate."""
    return [design.column_names[column] for column in optimum.infinite]
