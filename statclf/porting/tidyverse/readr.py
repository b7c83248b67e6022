"""readr's `col_select`, which chooses among the columns as `select` does."""

from dataclasses import replace

from statclf.porting.shorthand import rewrites
from statclf.porting.syntax import Call, call
from statclf.rlang.tree import NULL, Expression


@rewrites("readr::read_csv", "readr::read_csv2", "readr::read_tsv", "readr::read_delim")
def _with_select(node: Call) -> Expression:
    chosen = dict(node.arguments).get("col_select", NULL)
    if chosen == NULL:
        return node
    read = replace(node, arguments=tuple(each for each in node.arguments if each[0] != "col_select"))
    return call("dplyr::select", read, chosen)
