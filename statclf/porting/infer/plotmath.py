"""The mathematics in a picture's labels, as plain text: `expression(hat(beta)[1])` becomes "β̂₁"."""

import itertools
import unicodedata

from statclf.porting.infer.calls import r_translation
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import Call, Unportable, call, can_deparse
from statclf.porting.typed import Value
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import (
    EMPTY,
    Braces,
    Chain,
    Constant,
    Expression,
    Invocation,
    Name,
    Parenthesised,
    Subscript,
    Unary,
)

# Text, and between it the values that `bquote` computes.
Pieces = list[str | Expression]

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon phi chi "
    "psi omega"
)
_SYMBOLS = dict(zip(_GREEK.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))  # noqa: RUF001
_SYMBOLS |= {name.title(): letter.upper() for name, letter in _SYMBOLS.items()}
_SYMBOLS |= {"infinity": "∞", "degree": "°", "ldots": "…", "cdots": "⋯", "partialdiff": "∂"}
_OPERATORS = {"*": "", "~": " ", "/": "/", ":": ":", "==": " = ", "!=": " ≠ ", "<=": " ≤ ", ">=": " ≥ "}
_OPERATORS |= {"%+-%": " ± ", "%*%": " × ", "%.%": " · ", "%~~%": " ≈ ", "%~%": " ~ ", "%->%": " → ", "%in%": " ∈ "}  # noqa: RUF001
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303", "widetilde": "\u0303", "bar": "\u0304"}
_JUXTAPOSED = (
    "paste",
    "plain",
    "bold",
    "italic",
    "bolditalic",
    "underline",
    "displaystyle",
    "textstyle",
    "scriptstyle",
)
_SEPARATORS = {"list": ", ", "atop": "\n", **dict.fromkeys(_JUXTAPOSED, "")}
_SMALL = {
    "^": dict(zip("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻", strict=True)),
    "_": dict(zip("0123456789", "₀₁₂₃₄₅₆₇₈₉", strict=True)),
}


@r_translation("base::expression", "base::bquote", "base::quote")
def _label(node: Call, scope: Scope) -> Value:
    if not scope.effects.draws:
        raise Unportable(f"{node.function} is ported only as the label of a picture")
    computes = node.function.endswith("bquote")
    if computes and len(node.arguments) != 1:
        raise Unportable("bquote is ported only with one argument")
    labels = [(name, _pasted(_Reader(computes).pieces(each))) for name, each in node.arguments]
    if len(labels) == 1 and labels[0][0] in (None, "expr"):
        return scope.infer(labels[0][1])
    return scope.infer(Call("c", tuple(labels), call("base::c").record))


def _pasted(pieces: Pieces) -> Expression:
    terms: list[Expression] = []
    for is_text, run in itertools.groupby(filter(None, pieces), lambda each: isinstance(each, str)):
        if is_text:
            terms.append(Constant(unicodedata.normalize("NFC", "".join(map(str, run)))))
        else:
            terms += [call("base::format", each) for each in run if not isinstance(each, str)]
    return terms[0] if len(terms) == 1 else call("base::paste0", *terms) if terms else Constant("")


def _is_one_term(pieces: Pieces) -> bool:
    return len(pieces) == 1 or pieces[:1] == ["("] and pieces.count("(") == 1 and pieces[-1] == ")"


def _grouped(pieces: Pieces) -> Pieces:
    return pieces if _is_one_term(pieces) else ["(", *pieces, ")"]


def _script(mark: str, pieces: Pieces) -> Pieces:
    """A superscript or a subscript. Only digits have small forms in every font."""
    text = "".join(each if isinstance(each, str) else "?" for each in pieces)
    if set(text) <= _SMALL[mark].keys():
        return ["".join(_SMALL[mark][each] for each in text)]
    return [mark, *_grouped(pieces)]


class _Reader:
    def __init__(self, computes: bool) -> None:
        self.computes = computes  # what stands in `.( )`

    def pieces(self, node: Expression) -> Pieces:
        match node:
            case _ if node == EMPTY:
                return []
            case Constant(str() as text):
                return [text]
            case Name(name):
                return [_SYMBOLS.get(name, name)]
            case Parenthesised(inner):
                return ["(", *self.pieces(inner), ")"]
            case Braces((only,)):
                return self.pieces(only.expression)
            case Unary(symbol, operand):
                return [" " if symbol == "~" else symbol, *self.pieces(operand)]
            case Subscript(target, arguments, False):
                return self.pieces(target) + _script("_", self._joined(",", [each for _, each in arguments]))
            case Chain(first, rest):
                return self.pieces(first) + [piece for symbol, each in rest for piece in self._operand(symbol, each)]
            case Invocation():
                return self._call(node.function, [each for _, each in node.arguments])
        if not can_deparse(node):
            raise Unportable("this label has mathematics that statclf cannot write as text")
        return [deparse(node)]

    def _operand(self, symbol: str, node: Expression) -> Pieces:
        pieces = self.pieces(node)
        return _script("^", pieces) if symbol == "^" else [_OPERATORS.get(symbol, f" {symbol} "), *pieces]

    def _joined(self, separator: str, nodes: list[Expression]) -> Pieces:
        return [piece for each in nodes for piece in (separator, *self.pieces(each)) if piece][bool(separator) :]

    def _call(self, function: str, arguments: list[Expression]) -> Pieces:
        match function, arguments:
            case ".", [value] if self.computes:
                return [value]
            case _, [inner] if function in _ACCENTS:
                return [*self.pieces(inner), _ACCENTS[function]]
            case "sqrt", [inner]:
                return ["√", *_grouped(self.pieces(inner))]
            case "abs", [inner]:
                return ["|", *self.pieces(inner), "|"]
            case "frac" | "over", [above, below]:
                return [*_grouped(self.pieces(above)), "/", *_grouped(self.pieces(below))]
            case "phantom", _:
                return [" "]
            case _ if function in _SEPARATORS:
                return self._joined(_SEPARATORS[function], arguments)
        return [_SYMBOLS.get(function, function), "(", *self._joined(", ", arguments), ")"]
