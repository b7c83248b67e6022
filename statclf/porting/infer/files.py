"""Calls that read or write files, where R takes names from them or gives names to them."""

from dataclasses import replace

from statclf.porting.infer.calls import LibraryCall, r_translation, translates
from statclf.porting.infer.matching import by_parameter
from statclf.porting.infer.scope import LOADED, Scope
from statclf.porting.needs import EXACT, Need
from statclf.porting.syntax import Call, Unportable, assigned_names, read_before_assigned, target_name
from statclf.porting.typed import Assign, Item, Mapped, Value, Variable, invoke, literal, method
from statclf.rlang.kinds import NO_VALUE, UNKNOWN
from statclf.rlang.records import Trait
from statclf.rlang.tree import Braces, Constant, Expression, Invocation, Member, Name, children, names_in, parts
from statclf.saving.r_files import load, save

_NOTHING = replace(literal(None), shown="no")
_CONSTANTS = {"pi", "letters", "LETTERS", "month.name", "month.abb", "T", "F"}


@r_translation("base::url")
def _url(node: Call, scope: Scope) -> Value:
    """Every reader takes a URL as it is."""
    return scope.infer(by_parameter("url", node.arguments, "description")["description"])


@translates(save)
def _save(node: Call, scope: Scope) -> Value:
    options = by_parameter("save", tuple(each for each in node.arguments if each[0]), "file list compress ascii")
    given = [each for key, each in node.arguments if key is None]
    match options.get("list"):
        case Call("base::c", listed) if all(isinstance(each, Constant) for _, each in listed):
            given[:0] = (each for _, each in listed)
        case Constant() as name:
            given.insert(0, name)
        case other if other is not None:
            raise Unportable("save is ported only with a list of names that are written out")
    if not given or not all(isinstance(each, Name | Constant) and target_name(each) for each in given):
        raise Unportable("save takes the names of variables")
    need = EXACT | Need.TYPE | Need.TYPED_ARGUMENT
    values = {name: scope.infer_for(Name(name), need) for name in filter(None, map(target_name, given))}
    if any(value.kind.shape in ("result", "function") for value in values.values()):
        raise Unportable("save is ported only for data; saveRDS can save a model")
    saved = invoke("save", Mapped(tuple(values.items())), scope.infer(options["file"]), kind=NO_VALUE)
    return replace(saved, shown="no")


@translates(load)
def _load(node: Call, scope: Scope) -> Value:
    """The file's variables go into a dict, from which `Scope.lookup` takes each name that is otherwise undefined.

    Only the running script knows which variables the file replaces. So each that is still needed is looked up in it.
    """
    unused = scope.effects.unused
    if isinstance(unused, Call) and unused.meaning == "base::invisible" and unused.arguments:
        unused = unused.arguments[0][1]
    if scope.parent is not None or unused is not node:
        raise Unportable("load is ported only as a statement of its own, outside any function")
    script = scope.script
    steps = scope.effects.before
    contents = LibraryCall(node, scope).value()
    statement = script.outline.statements[script.place].expression
    stands_alone = any(each is node for each in (statement, *children(statement)))
    needed = _still_needed(scope, stands_alone)
    # One branch may load what another computes. Such a variable needs a value before the statement, to fall back on.
    earlier = Braces(script.outline.statements[: script.place])
    new = needed & set(assigned_names(statement)) - {*assigned_names(earlier), *script.loaded}
    replaced = sorted(
        name for name in needed & {*scope.kinds, *script.loaded, *new} if name not in script.outline.definitions
    )
    fixed = _fixed_names(scope, needed)
    newest = LOADED
    if script.loads_at is None and stands_alone:
        steps.append(Assign(LOADED, contents))
    else:
        script.loads += [Assign(LOADED, invoke("workspace"))] if script.loads_at is None else []
        newest = Variable("newly_loaded", "workspace")
        steps += [Assign(newest, contents)] if replaced or fixed else []
        steps.append(method(LOADED, "update", newest if replaced or fixed else contents))
    steps += [method(newest, "refuse_replacing", *map(literal, fixed))] if fixed else []
    if script.loads_at is None:
        script.evident_columns = _evident_columns(Braces(script.outline.statements))
    starts = (Assign(Variable(name), Item(LOADED, (literal(name),))) for name in sorted(new))
    script.loads += starts if script.loads_at != script.place else []
    script.loads_at = script.place
    script.found.reloaded.update(replaced)
    for name in replaced:
        value = replace(method(newest, "get", literal(name), Variable(name)), shares_memory=True)
        steps.append(Assign(scope.assign(name, UNKNOWN), value))
    steps += [method(LOADED, "refuse_namesakes", each.frame) for each in script.attached]
    return _NOTHING


def _fixed_names(scope: Scope, needed: set[str]) -> list[str]:
    """The script's functions and R's constants that may yet be used. The port has settled what they mean."""
    outline = scope.script.outline
    definitions = (each for several in outline.definitions.values() for each in several)
    may_run: list[Expression] = [Braces(outline.statements[scope.script.place :]), *definitions]
    called = {part.function for each in may_run for part in parts(each) if isinstance(part, Invocation)}
    functions = scope.kinds.keys() & outline.definitions.keys()
    return sorted(functions & (needed | called) | (_CONSTANTS - scope.kinds.keys()) & needed)


def _evident_columns(script: Expression) -> set[str]:
    """The names that follow a `$`, or that stand alone in a verb or in `aes`."""
    names = {part.name for part in parts(script) if isinstance(part, Member)}
    for part in parts(script):
        if isinstance(part, Call) and (part.record.has(Trait.TAKES_FRAME) or part.meaning == "ggplot2::aes"):
            alone = (each for key, each in part.arguments if key is None or part.meaning == "ggplot2::aes")
            names.update(each.name for each in alone if isinstance(each, Name))
    return names


def _still_needed(scope: Scope, stands_alone: bool) -> set[str]:
    """The names that may be read after the statement at hand has begun, before they are assigned."""
    outline = scope.script.outline
    rest = Braces(outline.statements[scope.script.place + 1 :])
    needed = names_in(rest) - set(assigned_names(rest)) | read_before_assigned(rest) | outline.read_in_functions
    return needed if stands_alone else needed | names_in(outline.statements[scope.script.place].expression)
