"""glue's templates, which the porter takes apart so that the port joins ordinary values with `paste0`."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from statclf.errors import StatclfError
from statclf.porting.infer.calls import Translation, r_translation
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.resolve import resolve
from statclf.porting.shorthand import rewrites, with_pronouns
from statclf.porting.syntax import DOTS, Call, Unportable, assigned_names, call
from statclf.porting.typed import Value
from statclf.rlang.records import Trait
from statclf.rlang.script import parse_script
from statclf.rlang.tree import EMPTY, Constant, Expression

GLUE = "glue"  # the class of its text, which R prints as it stands
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|`[^`]*+`"""
_HAS_OWN_RULES = re.compile(r"(?:^[ \t]+|\\)\n", re.MULTILINE)
_PIECE = re.compile(rf"(?P<text>(?:\{{\{{|[^{{])++)|\{{(?P<code>(?:{_QUOTED}|[^{{}}'\"`])++)\}}|\{{", re.DOTALL)


def _trimmed(template: str) -> str:
    """Without a first and last line that are blank, and the indentation of the others."""
    first, newline, rest = template.partition("\n")
    if not newline:
        return template
    if _HAS_OWN_RULES.search(template) or not template.strip():
        raise Unportable("glue is not ported for a template with a line that has only blanks, or ends in a backslash")
    first = first.lstrip(" \t")
    text = (first and f"{first}\n") + textwrap.dedent(rest)
    return text.removesuffix("\n")


def _expression(code: str) -> Expression:
    try:
        statements = resolve(parse_script(code)).statements
    except StatclfError:
        statements = ()
    if len(statements) != 1 or assigned_names(statements[0].expression):
        raise Unportable("glue is ported only where each pair of braces holds one expression, with no assignment")
    return with_pronouns(statements[0].expression)


def _pieces(template: str) -> Iterator[Expression]:
    for piece in _PIECE.finditer(_trimmed(template)):
        if piece["text"]:
            yield Constant(piece["text"].replace("{{", "{").replace("}}", "}"))
        else:
            yield _expression(piece["code"] or "")


@rewrites("glue::glue")
def _in_pieces(node: Call) -> Expression:
    given = [(name, each) for name, each in node.arguments if each != EMPTY]
    texts = [each.value for name, each in given if not name and isinstance(each, Constant)]
    templates = [text for text in texts if isinstance(text, str)]
    if not given or len(templates) < len(given):
        raise Unportable(f"{node.function} is ported only with a template that is written out, and no other argument")
    pieces = list(_pieces("".join(templates))) or [Constant("")]
    return replace(node, arguments=tuple((None, each) for each in pieces))


@r_translation("glue::glue", "stringr::str_glue", traits=Trait.IGNORES_NAMES)
def _glue(node: Call, scope: Scope) -> Value:
    pieces = [each for _, each in node.arguments]
    may_be_empty = not all(scope.early(each).least_size for each in pieces)
    value = scope.infer(call("base::paste0", *pieces, **({"recycle0": Constant(True)} if may_be_empty else {})))
    return value.of_kind(replace(value.kind, r_class=GLUE, printout_differs="R prints glue's text with no quotes."))


@around("base::print")
def _as_lines(node: Call, scope: Scope, usual: Translation) -> Value:
    match node.arguments:
        case ((None, text),) if text != DOTS and scope.effects.unused is node and scope.early(text).r_class == GLUE:
            value = scope.infer(text)
            plain = value.of_kind(replace(value.kind, printout_differs=""))
            return scope.infer(call("base::cat", scope.node_for(plain), sep=Constant("\n")))
    return usual(node, scope)
