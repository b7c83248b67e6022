"""magrittr's names for R's subscripts and replacement functions, as what they stand for."""

from statclf.porting.infer.calls import r_translation
from statclf.porting.infer.matching import by_parameter
from statclf.porting.infer.scope import Scope
from statclf.porting.shorthand import rewrites
from statclf.porting.syntax import Call, Unportable, call
from statclf.porting.typed import Value
from statclf.rlang.tree import Constant, Expression, Member, Name, Subscript


def _not_spelt_out(node: Call, scope: Scope) -> Value:
    raise Unportable(f"{node.function} is ported only where it is called with its arguments written out")


@rewrites("magrittr::extract", "magrittr::extract2")
def _subscript(node: Call) -> Expression:
    if not node.arguments:
        return node
    return Subscript(node.arguments[0][1], node.arguments[1:], is_double=node.meaning == "magrittr::extract2")


@rewrites("magrittr::use_series")
def _member(node: Call) -> Expression:
    match node.arguments:
        case (None, target), (None, Name(name) | Constant(str() as name)):
            return Member(target, name)
    return node


@rewrites("magrittr::set_colnames", "magrittr::set_rownames", "magrittr::set_names")
def _replacement(node: Call) -> Expression:
    given = by_parameter(node.function, node.arguments, "x value", 2)
    return call(f"base::{node.meaning.removeprefix('magrittr::set_')}<-", given["x"], given["value"])


for _name in ("extract", "extract2", "use_series", "set_colnames", "set_rownames", "set_names"):
    r_translation(f"magrittr::{_name}")(_not_spelt_out)
