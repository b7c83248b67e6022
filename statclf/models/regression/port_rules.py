"""What the porter of R scripts needs to know of the regressions and their methods.

A *kind* describes a value of an R script before the script is run, and `Given` has the kinds of a call's arguments.
rlang/records.py describes the fields of `r_method`.
"""

from dataclasses import replace

from statclf.formulas.formula import DOT
from statclf.formulas.slips import algebra_in
from statclf.models.core.record import TERMS
from statclf.rlang.kinds import COUNT, NAMED_MATRIX, NAMED_NUMBERS, NUMBER, UNKNOWN, Kind, result
from statclf.rlang.records import Trait, r_method
from statclf.rlang.results import Given, Rule
from statclf.rlang.tree import Chain, Constant, Expression, Invocation, parts

LM_SUMMARY = result(
    "summary.lm", terms=TERMS, coefficients=NAMED_MATRIX, sigma=NUMBER, r_squared=NUMBER, adj_r_squared=NUMBER
)


def as_r_fits(given: Given) -> dict[str, bool]:
    """Return the arguments that a ported fit needs in order to equal R's.

    It gets `like_r` only if its formula may well meet one of the differences, so that an ordinary fit stays plain.
    """
    formula = given["formula"].value
    if isinstance(formula, Chain) and not _may_differ_from_r(formula, given["data"]):
        return {}
    return {"like_r": True}


def _may_differ_from_r(formula: Chain, data: Kind) -> bool:
    """R differs where columns are aliased, in reading `x^2`, and in dropping rows for a variable after a minus."""
    operators = {operator for part in algebra_in(formula) if isinstance(part, Chain) for operator, _ in part.rest}
    is_complete = data.has_no_other_entry and all(column.is_complete for column in data.entries.values())
    is_numeric = data.has_no_other_entry and all(column.is_numeric for column in data.entries.values())
    is_data_set = isinstance(data.rows, tuple)  # The rows of a package's data are known by its name.
    has_unknown_columns = DOT in algebra_in(formula) and not is_data_set
    may_have_empty_cells = bool(operators & {"*", ":"}) and not is_numeric
    may_alias = has_unknown_columns or may_have_empty_cells or any(map(_is_high_power, parts(formula)))
    return may_alias or "^" in operators or ("-" in operators and not is_complete)


def _is_high_power(part: Expression) -> bool:
    """Say whether this is a power other than a square, or a raw polynomial, whose columns can be nearly collinear."""
    match part:
        case Chain(_, (("^", exponent),)):
            return exponent != Constant(2.0)
        case Invocation(_, arguments):
            return "raw" in dict(arguments)
    return False


def kind_of_predictions(given: Given) -> Kind:
    """Return the kind of `predict` for `lm` and `glm`, which gives one number a row unless it is asked for more."""
    if given["type"].value == "terms":
        return Kind(printout_differs="R also prints the attribute constant.")
    has_other_arguments = not given.keys() <= {"object", "newdata", "type"}
    has_other_type = "type" in given and given["type"].value not in ("response", "link")
    if has_other_arguments or has_other_type:
        return UNKNOWN
    rows = given["newdata"] if given["newdata"].shape == "frame" else UNKNOWN
    return replace(NAMED_NUMBERS, size=rows.size, rows=rows.rows)


def classes_or(probabilities: Kind) -> Rule:
    """Return the rule for a `predict` that gives classes by default, and values of this kind for any other type."""

    def kind(given: Given) -> Kind:
        gives_classes = "type" not in given or given["type"].value == "class"
        return Kind(mode="factor") if gives_classes else probabilities

    return kind


r_method("coef", "lm", "glm", returns=NAMED_NUMBERS)
r_method("fitted", "lm", "glm", returns=NAMED_NUMBERS, traits=Trait.SWALLOWS, formals="object")
r_method(
    "residuals",
    "lm",
    "glm",
    returns=lambda given: NAMED_NUMBERS if len(given) == 1 else UNKNOWN,
    traits=Trait.SWALLOWS,
    formals="object type",
)
r_method("vcov", "lm", returns=NAMED_MATRIX, traits=Trait.SWALLOWS, formals="object complete")
r_method("vcov", "glm", returns=NAMED_MATRIX, traits=Trait.SWALLOWS, formals="object complete dispersion")
r_method("deviance", "lm", "glm", returns=NUMBER, traits=Trait.SWALLOWS, formals="object")
r_method("nobs", "lm", "glm", returns=COUNT, traits=Trait.SWALLOWS, formals="object")
r_method(
    "predict",
    "lm",
    returns=kind_of_predictions,
    traits=Trait.SWALLOWS,
    formals="object newdata se.fit scale df interval level type terms na.action pred.var weights rankdeficient",
    dropped="na.action=na.pass",
)
r_method(
    "summary",
    "lm",
    returns=LM_SUMMARY,
    traits=Trait.SWALLOWS,
    formals="object correlation symbolic.cor",
)
r_method(
    "predict",
    "glm",
    returns=kind_of_predictions,
    traits=Trait.SWALLOWS,
    formals="object newdata type se.fit dispersion terms na.action",
    dropped="na.action=na.pass",
)
r_method(
    "summary",
    "glm",
    returns=result("summary.glm", terms=TERMS, coefficients=NAMED_MATRIX, deviance=NUMBER, aic=NUMBER),
    traits=Trait.SWALLOWS,
    formals="object dispersion correlation symbolic.cor",
)
