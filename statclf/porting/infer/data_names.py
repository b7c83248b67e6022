"""Tests whose printouts name their data as the script wrote it."""

from dataclasses import replace

from statclf.porting.infer.calls import LibraryCall, Translation
from statclf.porting.infer.formulas import is_surely_formula
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import DOTS, Call, FunctionName, Known, call, can_deparse
from statclf.porting.typed import Apply, Value, literal
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import (
    EMPTY,
    Constant,
    Name,
)

# What R's own loops call the entry that they hand to a function.
_ENTRY_NAMES = {
    "base::lapply": "X[[i]]",
    "base::sapply": "X[[i]]",
    "base::tapply": "X[[i]]",
    "base::apply": "newX[, i]",
    "base::by": "dd[x, ]",
}
_TESTS = (
    "stats::t.test",
    "stats::wilcox.test",
    "stats::cor.test",
    "stats::chisq.test",
    "stats::fisher.test",
    "stats::shapiro.test",
)
_SECOND_DATA = {
    "stats::prop.test": ("n", " out of "),
    "stats::binom.test": ("n", " and "),
    "stats::kruskal.test": ("g", " and "),
    "stats::bartlett.test": ("g", " and "),
    "stats::ks.test": ("y", " and "),
}


@around(*_ENTRY_NAMES)
def _applying(node: Call, scope: Scope, usual: Translation) -> Value:
    """A test that is applied to each entry names its data as R's loop does."""
    binding = LibraryCall(node, scope)
    test = binding.node("FUN")
    value = usual(node, scope)
    if not isinstance(test, Known | FunctionName) or test.record is None or test.record.name not in _TESTS:
        return value
    if not isinstance(value, Apply) or isinstance(test, Known) and scope.variable(test.name) is not None:
        return value
    further = [each.node for each in binding.arguments if each.parameter is None and each.given_name in (None, "y")]
    is_by_rows = node.meaning == "base::by" and value.positional[0].kind.shape in (
        "frame",
        "named matrix",
        "plain matrix",
    )
    names = [
        "data[x, , drop = FALSE]" if is_by_rows else _ENTRY_NAMES[node.meaning],
        *(deparse(each) for each in further[:1] if each != DOTS and can_deparse(each)),
    ]
    return replace(value, named=(*value.named, ("data_name", literal(" and ".join(names)))))


@around(*_SECOND_DATA)
def _naming_both(node: Call, scope: Scope, usual: Translation) -> Value:
    """These tests name their data by another argument than `y`, or by `y` only if that is a sample."""
    binding = LibraryCall(node, scope)
    parameter, joint = _SECOND_DATA[node.meaning]
    written = [each for name in ("x", parameter) if (each := binding.node(name)) is not None]
    value = usual(node, scope)
    if binding.formula is not None or not written or not all(map(can_deparse, written)):
        return value
    if node.meaning == "stats::ks.test" and (
        isinstance(written[-1], Constant) or scope.early(written[-1]).shape == "function"
    ):
        written = written[:1]
    return named_data(value, joint.join(map(deparse, written)))


def named_data(test: Value, name: str) -> Value:
    if not isinstance(test, Apply):
        return test
    return replace(test, named=tuple((dict(test.named) | {"data_name": literal(name)}).items()))


def with_data_names(node: Call, parameters: tuple[str, str], scope: Scope) -> Call:
    """pROC's printouts show two arguments as they were written. A variable's name is found as the port runs."""
    named = dict(node.arguments)
    unnamed = (each for name, each in node.arguments if name is None)
    written = [named.get(name) or next(unnamed, DOTS) for name in parameters]
    is_plain = DOTS in written or EMPTY in written or all(isinstance(each, Name) for each in written)
    if is_plain or "data" in named or is_surely_formula(written[0], scope) or not all(map(can_deparse, written)):
        return node
    labels = call("base::c", *(Constant(deparse(each)) for each in written))
    return replace(node, arguments=(*node.arguments, ("data.names", labels)))
