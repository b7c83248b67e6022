"""Which of a value's differences from R can still be seen in what is made of it."""

import re
from collections.abc import Iterator

from statclf.porting.syntax import Call
from statclf.porting.typed import Apply, Value, inner_nodes
from statclf.rlang.kinds import Inexact, Kind, LateDigits, LostNames, OtherFolds, OtherLayout
from statclf.rlang.records import Trait
from statclf.rlang.tree import Chain, Constant, Expression, Member

_COARSE_DIGITS = 3
# These do not depend on the values in their argument.
_OF_SHAPE = [
    "dim",
    "nrow",
    "ncol",
    "length",
    "names",
    "rownames",
    "colnames",
    "dimnames",
    "class",
    "formula",
    "nobs",
    "df.residual",
]
_EXACT_ENTRIES = ["lev", "edf", "n", "nobs", "df.residual", "call", "terms", "xlevels"]
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_OF_ORDER = ["which.max", "order", "rank", "sign"]
# A likelihood is flat at its optimum, so it has twice the digits of the estimates.
_AT_OPTIMUM = ["AIC", "BIC", "logLik", "deviance"]
_OF_LAYOUT = [
    "dim",
    "nrow",
    "ncol",
    "names",
    "rownames",
    "colnames",
    "dimnames",
    "class",
    "head",
    "tail",
    "data.frame",
    "as.data.frame",
    "as.matrix",
]
_KEEP_NAMES = "pull print head tail sort rev c ifelse if_else factor as.factor which which.max which.min cumsum"
_BRIEF_PRINTOUTS = ("glm_nb", "summary.glm_nb")
_DECIMAL_FIELD = re.compile(r"%[-+ #\d$]*(?:\.(\d+))?[feEgG]")


def _function_of(node: Expression) -> str:
    return node.meaning.partition("::")[2] if isinstance(node, Call) else ""


def hidden_by(node: Expression, result: Kind) -> tuple[type[str], ...]:
    """The classes of `values_differ` that do not show in the result of this operation."""
    return (*_hidden_digits(node, result), *(() if _keeps_names(node, result) else (LostNames,)))


def _keeps_names(node: Expression, result: Kind) -> bool:
    if not isinstance(node, Call):
        return result.shape not in ("frame", "list", "function")
    is_elementwise = node.record.has(Trait.ELEMENTWISE) and not node.function.startswith("as.")
    return result.shape != "frame" and (is_elementwise or _function_of(node) in _KEEP_NAMES.split())


def _hidden_digits(node: Expression, result: Kind) -> tuple[type[str], ...]:
    function = _function_of(node)
    entry = node.name if isinstance(node, Member) else ""
    if function in _OF_SHAPE:
        return (str,)
    is_comparison = isinstance(node, Chain) and node.rest[0][0] in _COMPARISONS
    if is_comparison or function in _OF_ORDER or entry in _EXACT_ENTRIES or result.mode in ("logical", "factor"):
        return (Inexact,)
    if function in _AT_OPTIMUM or entry in ("aic", "deviance") or isinstance(node, Call) and _rounds_coarsely(node):
        return (LateDigits,)
    return ()


def _rounds_coarsely(node: Call) -> bool:
    function = _function_of(node)
    unnamed = [each for name, each in node.arguments if name is None]
    digits = dict(node.arguments).get("digits")
    if function == "sprintf" and unnamed and isinstance(unnamed[0], Constant):
        precisions = _DECIMAL_FIELD.findall(str(unnamed[0].value))
        return bool(precisions) and all(each and float(each) <= _COARSE_DIGITS for each in precisions)
    if function in ("round", "signif") and digits is None:
        if len(node.arguments) == 1:
            return function == "round"
        digits = node.arguments[-1][1]
    is_few = isinstance(digits, Constant) and isinstance(digits.value, int | float) and digits.value <= _COARSE_DIGITS
    return is_few and function in ("round", "signif", "format", "formatC")


def shown_difference(printed: Kind) -> str:
    """How the printed values differ. The printouts of a glm leave out the late digits."""
    is_brief = isinstance(printed.values_differ, LateDigits) and printed.r_class in _BRIEF_PRINTOUTS
    return "" if is_brief or isinstance(printed.values_differ, OtherFolds) else printed.values_differ


def shown_layout(node: Expression, value: Value) -> str:
    """How a result differs that has, or describes, the dimensions of an argument which R lays out otherwise."""
    if _function_of(node) not in _OF_LAYOUT:
        return ""
    differences = (each.kind.printout_differs for each in _arguments(value))
    return next((each for each in differences if isinstance(each, OtherLayout)), "")


def _arguments(value: Value) -> Iterator[Value]:
    for each in inner_nodes(value):
        if isinstance(each, Apply) and getattr(each.function, "name", "") == "as_columns":
            yield from _arguments(each)
        elif isinstance(each, Value):
            yield each
