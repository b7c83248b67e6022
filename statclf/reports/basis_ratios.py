"""The warning that the exponentiated coefficient of a spline or polynomial is no ratio that a reader can use.

Such a term is a *basis*: several columns, all computed from one variable. An odds or rate ratio is the effect of
raising one column by 1 while the others stay fixed, which no change of the variable can do. Terms that the user has
written out, such as `x + I((x - 40)^2)`, get no warning: they are often centred so that each ratio has a meaning.
"""

from statclf.errors import listing, warn
from statclf.formulas.design import Design
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, estimate_of
from statclf.models.core.levels import HasParameters
from statclf.models.regression.summary_parts import RegressionSummary
from statclf.rlang.basis_slopes import SPLINES
from statclf.rlang.functions import bare_name
from statclf.rlang.tree import Invocation, names_in, parts


def warn_of_basis_ratios(result: object) -> None:
    """Warn if a fit or its summary has a basis, and say how to get a ratio that means something."""
    if not isinstance(result, Fit | RegressionSummary) or not design_of(result).has_formula:
        return
    bases = _bases(design_of(result))
    if bases:
        warn(
            f"The exponentiated coefficients of {listing(bases)} are not odds or rate ratios that can be reported, "
            "since the columns of a spline or polynomial cannot change one at a time. "
            + _advice(result, next(iter(bases.values())))
        )


def _bases(design: Design) -> dict[str, str]:
    """Return the label of each of the formula's bases, with a column of the data that it is computed from."""
    bases = {}
    columns = set(design.names) - design.memory.constants
    for label in design.codings:
        variable = design.terms.variables[label]
        called = {bare_name(part.function) for part in parts(variable) if isinstance(part, Invocation)}
        if called & {"poly", *SPLINES}:
            bases[label] = min(columns & names_in(variable), default="x")
    return bases


def _advice(result: Fit | RegressionSummary, name: str) -> str:
    estimate = estimate_of(result) if isinstance(result, Fit) else None
    if estimate is not None and not isinstance(estimate, HasParameters):
        return f"Compare the predictions at two values of {name} instead."
    has_odds = estimate is not None and estimate.outcomes(design_of(result)) is not None
    scale = 'comparison="lnor"' if has_odds else 'type="link"'
    call = f'avg_comparisons(fit, variables={{"{name}": [low, high]}}, {scale}, transform="exp")'
    return f"Compare two values instead, with {call}."
