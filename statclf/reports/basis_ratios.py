"""The warning that the exponentiated coefficient of a spline or polynomial is no ratio that a reader can use.

A *basis* is several columns that are all computed from one variable, as in `ns(x, 3)` or `x + I(x^2)`. An odds or rate
ratio is the effect of raising one column by 1 while the others stay fixed, which no change of the variable can do.
"""

from collections import Counter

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
    """Return the label of each variable that is a basis or a part of one, with a column that it is computed from."""
    columns = set(design.names) - design.memory.constants
    variables = {label: design.terms.variables[label] for label, each in design.codings.items() if not each.is_factor}
    sources = {label: tuple(sorted(columns & names_in(variable))) for label, variable in variables.items()}
    uses = Counter(sources.values())
    bases = {}
    for label, source in sources.items():
        called = {bare_name(part.function) for part in parts(variables[label]) if isinstance(part, Invocation)}
        is_written_out = len(source) == 1 and uses[source] > 1
        if source and (called & {"poly", *SPLINES} or is_written_out):
            bases[label] = source[0]
    return bases


def _advice(result: Fit | RegressionSummary, name: str) -> str:
    """Say which call compares two values of the column `name`, as far as this result allows one."""
    estimate = estimate_of(result) if isinstance(result, Fit) else None
    if estimate is not None and not isinstance(estimate, HasParameters):
        return f"Compare the predictions at two values of {name} instead."
    has_odds = estimate is not None and estimate.outcomes(design_of(result)) is not None
    scale = 'comparison="lnor"' if has_odds else 'type="link"'
    call = f'avg_comparisons(fit, variables={{"{name}": [low, high]}}, {scale}, transform="exp")'
    caution = " That compares average risks, so it can differ from a coefficient's odds ratio." if has_odds else ""
    return f"Compare two values instead, with {call}.{caution}"
