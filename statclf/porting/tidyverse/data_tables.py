"""The call of `data.table`, which names a column after the variable that holds it."""

from dataclasses import replace

from statclf.packages.data_table.tables import DATA_TABLE, data_table
from statclf.porting.infer.calls import translates
from statclf.porting.infer.functions import applied, argument
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import DOTS, Call, Unportable
from statclf.porting.typed import Imported, Listed, Value, literal
from statclf.rlang.tree import Name

_OPTIONS = ("keep.rownames", "check.names", "key", "stringsAsFactors")


@translates(data_table)
def _data_table(node: Call, scope: Scope) -> Value:
    if option := next((name for name, _ in node.arguments if name in _OPTIONS), None):
        raise Unportable(f"statclf's data.table has no argument {option}")
    if any(each == DOTS for _, each in node.arguments):
        raise Unportable("the columns of a data.table must be written out")
    names = [name or "" for name, _ in node.arguments]
    values = [argument(each, scope) for _, each in node.arguments]
    written = [
        f"{name}=" if name else each.name if isinstance(each, Name) and value.kind.shape != "frame" else ""
        for name, (_, each), value in zip(names, node.arguments, values, strict=True)
    ]
    callee = Imported("data_table")
    if all(names) and len(set(names)) == len(names):
        result = applied(callee, [], list(zip(names, values, strict=True)))
    else:
        result = applied(callee, values, [("arg_names", Listed(tuple(map(literal, written))))] if any(written) else [])
    return replace(result, kind=DATA_TABLE)
