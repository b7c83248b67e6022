"""`qplot`, as the sum of layers that it stands for."""

from dataclasses import dataclass, replace

from statclf.porting.infer.matching import matched
from statclf.porting.infer.scope import Scope
from statclf.porting.shorthand import rewrites
from statclf.porting.syntax import Call, Unportable, bare, call, constant_values
from statclf.rlang.kinds import UNKNOWN, Kind
from statclf.rlang.records import RECORDS, r_gap
from statclf.rlang.tree import Chain, Constant, Expression, Member, Name, Unary

_OWN = ("data", "facets", "geom", "xlim", "ylim", "log", "main", "xlab", "ylab", "asp")
_AESTHETICS = "x y colour color col fill size shape alpha linetype group label weight sample xmin xmax ymin ymax"

r_gap("ggplot2::qplot", "ggplot2::quickplot", reason="is ported only where it is called")


@dataclass(frozen=True, kw_only=True)
class Counts(Call):
    """qplot's default layer for one variable: a histogram, unless `x` proves to be discrete."""

    x: Expression

    def for_data(self, frame: Kind, scope: Scope) -> Call:
        return replace(_call("geom_bar"), arguments=self.arguments) if _is_discrete(self.x, frame, scope) else self


def _is_discrete(x: Expression, frame: Kind, scope: Scope) -> bool:
    kind = UNKNOWN
    match bare(x):
        case Call("base::factor" | "base::as.factor" | "base::cut" | "base::as.character"):
            return True
        case Name(name) if name in frame.entries:
            kind = frame.entries[name]
        case Name(name) if frame.has_no_other_entry and (variable := scope.variable(name)):
            kind = variable.kind
        case Member(Name(name), column) if variable := scope.variable(name):
            kind = variable.kind.entries.get(column, UNKNOWN)
    return kind.mode in ("factor", "text", "logical")


def _call(function: str, *positional: Expression, **named: Expression) -> Call:
    if f"ggplot2::{function}" not in RECORDS:
        raise Unportable(f"statclf has no function ggplot2::{function}")
    return call(f"ggplot2::{function}", *positional, **named)


def _texts(node: Expression, name: str) -> list[str]:
    values = constant_values(node)
    if values is None:
        raise Unportable(f"qplot needs its argument {name} written out")
    return list(map(str, values))


@rewrites("ggplot2::qplot", "ggplot2::quickplot")
def _as_layers(node: Call) -> Expression:
    found = matched("qplot", node.arguments, ("x", "y"), (), ("x", "y"))
    given = {each.parameter or each.given_name or "": each.node for each in found}
    if "" in given:
        raise Unportable("qplot needs a name for each argument but x and y")
    own = {name: given.pop(name) for name in _OWN if name in given}
    mapped: dict[str, Expression] = {}
    options: dict[str, Expression] = {}
    for name, each in given.items():
        if isinstance(each, Call) and each.function == "I" and len(each.arguments) == 1:
            options[name] = each.arguments[0][1]
        else:
            (mapped if name in _AESTHETICS.split() else options)[name] = each
    usual = "qq" if "sample" in mapped else "point" if "y" in mapped else "histogram"
    geoms = [usual if name == "auto" else name for name in _texts(own.get("geom", Constant("auto")), "geom")]
    if "x" not in mapped and "y" in mapped and geoms != ["boxplot"]:
        mapped["x"] = call("base::seq_along", replace(mapped["y"]))
    data = {"data": own["data"]} if "data" in own else {}
    terms = [_call("ggplot", **data, mapping=_call("aes", **mapped))]
    terms += [_call(f"geom_{name}", **options) for name in geoms]
    if "geom" not in own and usual == "histogram" and "x" in mapped:
        terms[1] = Counts(terms[1].function, terms[1].arguments, terms[1].record, x=mapped["x"])
    if "facets" in own:
        terms.append(_call("facet_wrap" if isinstance(bare(own["facets"]), Unary) else "facet_grid", own["facets"]))
    axes = _texts(own.get("log", Constant("")), "log")[0]
    terms += [_call(f"scale_{axis}_log10") for axis in "xy" if axis in axes]
    terms += [_call(name, own[name]) for name in ("xlim", "ylim", "xlab", "ylab") if name in own]
    terms += [_call("ggtitle", own["main"])] if "main" in own else []
    terms += [_call("theme", **{"aspect.ratio": own["asp"]})] if "asp" in own else []
    whole: Expression = terms[0]
    for term in terms[1:]:
        whole = Chain(whole, (("+", term),))
    return whole
