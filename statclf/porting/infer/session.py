"""What the statements that stay as comments still decide: which data sets, attached frames and variables there are."""

from statclf.porting.infer.matching import by_parameter
from statclf.porting.infer.scope import LOADED, Scope
from statclf.porting.infer.script import Attached, data_set, is_data_set
from statclf.porting.needs import EXACT, Need
from statclf.porting.packages import SearchPath
from statclf.porting.syntax import Call, Known, Unportable, can_deparse, target_name
from statclf.porting.typed import Assign, Remark, Statement, Variable, method
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import Arguments, Expression, Name


def effects_of(node: Expression, scope: Scope, comment: list[Remark]) -> list[Statement]:
    script = scope.script
    match node:
        case Call("base::invisible" | "base::suppressMessages", ((_, inner),)):
            return effects_of(inner, scope, comment)
        case Call("base::rm" | "base::remove", arguments):
            _remove(arguments, scope)
        case Call("base::detach", arguments):
            given = deparse(arguments[0][1]).strip('"') if arguments and can_deparse(arguments[0][1]) else None
            places = [place for place, each in enumerate(script.attached) if given in (None, each.name)]
            script.attached = [each for place, each in enumerate(script.attached) if place not in places[:1]]
        case Call("base::attach", arguments):
            return [*comment, *_attach(by_parameter("attach", arguments, "what warn.conflicts")["what"], scope)]
        case Call("utils::data", arguments):
            return _load(arguments, scope) or [*comment]
    return [*comment]


def _remove(arguments: Arguments, scope: Scope) -> None:
    """Once a variable is gone, its name means an attached column or a data set again."""
    for key, node in arguments:
        is_all = key == "list" and isinstance(node, Call) and node.meaning == "base::ls" and not node.arguments
        for name in list(scope.kinds) if is_all else [target_name(node) or ""] if key is None else []:
            if scope.parent is None and not scope.jumps:
                scope.kinds.pop(name, None)
                if scope.script.outline.last_assigned.get(name, -1) < scope.script.place:
                    scope.assigned.discard(name)


def _attach(node: Expression, scope: Scope) -> list[Statement]:
    if scope.parent is not None:
        raise Unportable("attach inside a function is not ported")
    script = scope.script
    frame = scope.infer_for(node, EXACT | Need.TABLE)
    name = deparse(node) if can_deparse(node) else ""
    statements: list[Statement] = []
    # R attaches a copy, which later changes to the variable do not reach.
    is_changed = script.outline.last_assigned.get(name, -1) >= script.place
    if not isinstance(node, Name) or is_changed or name in script.assumed.reloaded:
        copy = Variable(f"{target_name(node) or 'frame'}_attached", script.place, kind=frame.kind)
        statements.append(Assign(copy, frame))
        frame = copy
    script.attached = [Attached(name, frame), *script.attached]
    script.found.attached[script.place] = script.attached[0]
    script.found.attached_at.add(script.place)
    return statements if script.loads_at is None else [*statements, method(LOADED, "refuse_namesakes", frame)]


def _load(arguments: Arguments, scope: Scope) -> list[Statement]:
    package = next((target_name(each) for key, each in arguments if key == "package"), None)
    statements: list[Statement] = []
    for node in (each for key, each in arguments if key is None):
        name = target_name(node)
        if name is None or not is_data_set(name):
            raise Unportable(f"statclf has no data set {name}")
        edition = node.edition if isinstance(node, Known) and not package else SearchPath().edition(name, package)
        frame = data_set(name, edition)
        statements.append(Assign(scope.assign(name, frame.kind), frame))
    return statements
