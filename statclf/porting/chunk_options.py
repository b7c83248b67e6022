"""knitr's options, from a chunk's header, its `#|` lines and the front matter. Each value is an expression of R's."""

import re
from dataclasses import dataclass, field
from typing import TypeAlias

import yaml

from statclf.porting.chunks import Chunk
from statclf.porting.syntax import Unportable
from statclf.rlang.script import RSyntaxError, parse_script
from statclf.rlang.tree import EMPTY, NULL, Constant, Expression, Invocation, Name, Verbatim

Options: TypeAlias = dict[str, Expression]

NOT_UNDERSTOOD = Verbatim("not understood")
# They bring in code or options that the porter cannot see.
UNPORTED_OPTIONS = ("child", "file", "code", "opts.label", "R.options")
_FRONT_MATTER = re.compile(r"\s*+(?<![ \t])---[ \t]*\n(?!\s*\n)(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_YAML_START = re.compile(r"[^ :]+:(\s|$)")
# A label needs no quotes, whatever its characters.
_BARE_LABEL = re.compile(r"""[\s,]*+([^'"=,][^=,]*+)(?:,|\Z)""")
# R's reader of YAML takes single letters for truths, too.
_TRUTHS = {"y": True, "yes": True, "true": True, "on": True, "n": False, "no": False, "false": False, "off": False}


@dataclass(frozen=True)
class FrontMatter:
    text: str = ""
    title: str = ""
    options: Options = field(default_factory=dict)  # for every chunk
    parameters: Options = field(default_factory=dict)
    is_quarto: bool = True  # R Markdown names its format under `output`, and has none of Quarto's options.


def front_matter_of(document: str) -> FrontMatter:
    found = _FRONT_MATTER.match(document)
    if not found:
        return FrontMatter()
    try:
        fields = _fields(_composed(found[1]))
    except Unportable:
        names = re.findall(r"(?m)^\s*(eval|include)\s*:", found[1])
        return FrontMatter(found[0], options=dict.fromkeys(names, NOT_UNDERSTOOD))
    title = fields["title"].value if isinstance(fields.get("title"), yaml.ScalarNode) else ""
    is_quarto = "output" not in fields or "format" in fields or truth_of(_value(fields["output"])) is not None
    first_format = _fields(next(iter(_fields(fields.get("format")).values()), None))
    options: Options = {}
    for level in (fields, first_format) if is_quarto else ():
        given = level | _fields(level.get("execute"))
        options |= {name: _value(given[name]) for name in ("eval", "include", "output", "error") if name in given}
        options |= _options_in(_fields(level.get("knitr")).get("opts_chunk"))
        options |= _options_in(_fields(level.get("knitr")).get("opts_knit"))
    parameters = {
        name: _value(_fields(node).get("value", node)) for name, node in _fields(fields.get("params")).items()
    }
    return FrontMatter(found[0], title.strip(), options, parameters, is_quarto)


def options_of(chunk: Chunk) -> Options:
    """The chunk's own. Those of its `#|` lines win. It raises `Unportable` where knitr could not read them."""
    options = _arguments(chunk.header)
    if chunk.option_lines and _YAML_START.match(chunk.option_lines[0]):
        options |= _options_in(_composed("\n".join(chunk.option_lines)))
    elif chunk.option_lines:
        options |= _arguments("\n".join(chunk.option_lines))
    return {"label": options["id"]} | options if "id" in options else options


def truth_of(value: Expression) -> bool | None:
    """None unless it is spelt out as true or false."""
    match value:
        case Constant(bool() as truth):
            return truth
        case Name("T" | "F" as letter):
            return letter == "T"
    return None


def texts_of(value: Expression) -> list[str] | None:
    """None unless it is text that is spelt out."""
    match value:
        case Constant(str() as text):
            return [text]
        case Invocation("c", arguments) if all(isinstance(each, Constant) for _, each in arguments):
            return [text for _, each in arguments for text in texts_of(each) or ()]
    return None


def _arguments(text: str) -> Options:
    options: Options = {}
    if label := _BARE_LABEL.match(text):
        options["label"] = Constant(label[1].strip())
        text = text[label.end() :]
    match _parsed(f"list({text}\n)"):
        case Invocation("list", arguments):
            for name, value in arguments:
                if value != EMPTY:
                    options[name or "label"] = Constant(value.name) if not name and isinstance(value, Name) else value
            return options
    raise Unportable("the chunk's options cannot be read")


def _parsed(text: str) -> Expression:
    try:
        statements = parse_script(text).statements
    except RSyntaxError:
        return NOT_UNDERSTOOD
    return statements[0].expression if len(statements) == 1 else NOT_UNDERSTOOD


def _composed(text: str) -> yaml.Node | None:
    """YAML as a tree of text. Nothing is constructed, so no tag runs code and no alias is expanded."""
    try:
        return yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        raise Unportable("the chunk's options cannot be read") from None


def _fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return {key.value: value for key, value in pairs if isinstance(key, yaml.ScalarNode)}


def _options_in(node: yaml.Node | None) -> Options:
    return {name.replace("-", "."): _value(value) for name, value in _fields(node).items()}


def _value(node: yaml.Node) -> Expression:
    if isinstance(node, yaml.SequenceNode) and all(isinstance(each, yaml.ScalarNode) for each in node.value):
        # An alias repeats a node at no cost, which would let a short text stand for a huge value.
        has_alias = len({id(each) for each in node.value}) < len(node.value)
        return NOT_UNDERSTOOD if has_alias else Invocation("c", tuple((None, _value(each)) for each in node.value))
    if not isinstance(node, yaml.ScalarNode):
        return NOT_UNDERSTOOD
    kind = node.tag.rpartition(":")[2]
    if kind in ("!expr", "!r", "int", "float"):
        return _parsed(node.value)
    if kind == "null":
        return NULL
    return Constant(_TRUTHS.get(node.value.lower(), node.value) if node.style is None else node.value)
