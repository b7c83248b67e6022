"""purrr's ways of writing a function."""

import inspect
from dataclasses import replace

from statclf.porting.infer.calls import LibraryCall, Translation
from statclf.porting.infer.matching import matched
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.shorthand import function_of_shorthand, rewrites
from statclf.porting.syntax import OUTSIDE, Call, Known, bare, call
from statclf.porting.typed import Apply, Value, literal
from statclf.rlang.records import RECORDS, RFunction, load, parameter_for
from statclf.rlang.tree import EMPTY, Constant, Expression, Unary

load("statclf.packages")

_TAKE_FUNCTIONS = [name for name, record in RECORDS.items() if name.startswith("purrr::") and record.calls]
_OF_PAIRS = ("purrr::map2", "purrr::walk2", "purrr::imap", "purrr::iwalk", "purrr::reduce")
_OF_ROWS = ("purrr::pmap", "purrr::pwalk")


def _parameters(record: RFunction) -> list[inspect.Parameter]:
    return list(inspect.signature(record.function).parameters.values()) if record.function else []


@rewrites(*_TAKE_FUNCTIONS)
def _with_functions(node: Call) -> Expression:
    """A formula is a function that takes all its arguments by position, and text names an entry and no function."""
    parameters = _parameters(node.record)
    leading = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    given = [(name, each) for name, each in node.arguments if each != EMPTY]
    spelt = tuple((name and parameter_for(name), each) for name, each in given)
    found = matched(node.function, spelt, leading, (), [each.name for each in parameters])
    is_of_rows = node.meaning.startswith(_OF_ROWS)
    has_further = any(each.parameter is None and each.given_name != "_progress" for each in found)
    is_shorthand = any(each.parameter == "_f" and isinstance(bare(each.node), Unary) for each in found)
    arguments = []
    for (name, _), (parameter, _, each) in zip(given, found, strict=True):
        match bare(each):
            case Unary("~", body) if parameter in node.record.calls:
                each = function_of_shorthand(body, 2 if node.meaning.startswith(_OF_PAIRS) else 1)
                if has_further or is_of_rows:
                    each = replace(each, parameters=(*each.parameters, ("...", EMPTY)))
            case Constant(str() as entry) if parameter in node.record.calls:
                each = call(OUTSIDE, Constant(entry))
            case _ if parameter == "_l" and is_shorthand:
                each = call("base::unname", call("base::as.list", each))
        arguments.append((name, each))
    return replace(node, arguments=tuple(arguments))


@around("purrr::map", "purrr::walk")
def _with_data_name(node: Call, scope: Scope, usual: Translation) -> Value:
    """A test that is applied to each entry names its data as purrr's loop does."""
    test = LibraryCall(node, scope).node("_f")
    value = usual(node, scope)
    if not (isinstance(test, Known) and test.record and isinstance(value, Apply)) or scope.variable(test.name):
        return value
    shows_name = any(each.name == "data_name" for each in _parameters(test.record))
    return replace(value, named=(*value.named, ("data_name", literal(".x[[i]]")))) if shows_name else value
