"""Calls of caret's `train` and `trainControl`, whose methods are known when the script is ported."""

from dataclasses import replace

from statclf.errors import StatclfError
from statclf.models.forests.port_rules import FORMALS
from statclf.models.trees.rpart_control import SETTINGS
from statclf.packages.caret.control import SAMPLINGS, SCHEMES, SELECTION_RULES
from statclf.packages.caret.methods import METHODS
from statclf.packages.caret.preprocess import checked_methods
from statclf.packages.caret.train import check_method
from statclf.packages.caret.train_kinds import difference_of
from statclf.porting.infer.calls import LibraryCall, Translation, r_translation
from statclf.porting.infer.matching import matched
from statclf.porting.infer.models import differing, with_plain_options
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around, core_of
from statclf.porting.syntax import DOTS, Call, Unportable, call, constant_values
from statclf.porting.typed import Apply, Value
from statclf.rlang.kinds import UNKNOWN
from statclf.rlang.records import parameter_for
from statclf.rlang.tree import NULL, Expression

# Scripts give these to any method by habit, and the models of these methods ignore those that they don't have.
_HABITS = ("family", "trace", "verbose", "importance", "MaxNWts")
_IGNORE_HABITS = ("lm", "lda", "qda", "multinom", "glmnet", "svmLinear", "svmRadial")
_OF_FOREST = FORMALS.split()  # R's randomForest completes these names, and ignores any other.
_PARAMETERS = {parameter_for(name) for method in METHODS.values() for name in method.parameters}


@core_of("caret::train")
def _train(node: Call, scope: Scope) -> Value:
    formula = [(None, each) for name, each in node.arguments if name == "form"]
    others = [each for each in node.arguments if each[0] != "form" and not (each[0] and each[1] == NULL)]
    others = [(name, _with_keywords(each) if name == "tuneGrid" else each) for name, each in others]
    node = with_plain_options(replace(node, arguments=(*formula, *others)), scope)
    binding = LibraryCall(node, scope)
    method = _text_of(binding.node("method"), scope)
    if binding.node("method") is None and all(each != DOTS for _, each in node.arguments):
        method = "rf"
    if method is None:
        return binding.value()
    if method == "rf":
        node = _with_whole_names(node, _options_of(binding))
        binding = LibraryCall(node, scope)
    options = _options_of(binding)
    ignored = [name for name in options if _is_ignored(name, method)]
    scope.effects.notes += [f"R ignores the argument {name} of train here, so it is left out." for name in ignored]
    steps = constant_values(binding.node("preProcess") or NULL)
    try:
        check_method(method, [parameter_for(name) for name in options if name not in ignored])
        if steps:
            checked_methods(steps)
    except StatclfError as error:
        raise Unportable(str(error).removesuffix(".")) from None
    kept = tuple(each for each in node.arguments if each[0] not in ignored)
    return LibraryCall(replace(node, arguments=kept), scope).value()


def _options_of(binding: LibraryCall) -> list[str]:
    """The names of the arguments that `train` passes on to the model."""
    return [each.given_name for each in binding.arguments if each.parameter is None and each.given_name]


def _with_whole_names(node: Call, options: list[str]) -> Call:
    """The call with the whole name of each of these `options` that is short for one of a forest's, as `prox` is."""
    passed_on = tuple(each for each in node.arguments if each[0] in options)
    whole = {each.given_name: each.parameter for each in matched("randomForest", passed_on, (), _OF_FOREST)}
    return replace(node, arguments=tuple((whole.get(name) or name, each) for name, each in node.arguments))


def _with_keywords(grid: Expression) -> Expression:
    """`train` reads `n_trees` as n.trees, so a grid that only it sees can have names that are Python's keywords."""
    if not isinstance(grid, Call) or grid.meaning not in ("base::expand.grid", "base::data.frame"):
        return grid
    spelt = tuple((name and parameter_for(name.lstrip(".")), each) for name, each in grid.arguments)
    return replace(grid, arguments=spelt) if all(name in _PARAMETERS for name, _ in spelt) else grid


@around("base::expand.grid")
def _named_grid(node: Call, scope: Scope, usual: Translation) -> Value:
    """The names of its arguments become those of columns, which the script may read. So they keep R's spelling."""
    value = usual(node, scope)
    written = {parameter_for(name): name for name, _ in node.arguments if name}
    if not isinstance(value, Apply):
        return value
    named = tuple((written.get(key, key) if isinstance(key, str) else key, each) for key, each in value.named)
    return replace(value, named=named)


def _is_ignored(option: str, method: str) -> bool:
    if method == "rf":
        return option not in _OF_FOREST
    if method == "rpart" and option in SETTINGS:
        return True  # caret gives rpart a `control`, which overrides them.
    return method in _IGNORE_HABITS and option in _HABITS and option not in METHODS[method].options


@core_of("caret::trainControl")
def _control(node: Call, scope: Scope) -> Value:
    node = replace(node, arguments=tuple(each for each in node.arguments if not (each[0] and each[1] == NULL)))
    binding = LibraryCall(node, scope)
    for parameter, known in (("method", SCHEMES), ("selectionFunction", SELECTION_RULES), ("sampling", SAMPLINGS)):
        given = _text_of(binding.node(parameter), scope)
        if given is not None and given not in known:
            raise Unportable(f"statclf's trainControl has no {parameter} '{given}'")
    return binding.value()


@r_translation("caret::predict.train")
def _predict(node: Call, scope: Scope) -> Value:
    return scope.infer(replace(call("stats::predict"), arguments=node.arguments))


@around("caret::confusionMatrix")
def _confusion(node: Call, scope: Scope, usual: Translation) -> Value:
    """The `norm` of R's method for a result of `train` is the second argument here."""
    if "norm" in dict(node.arguments):
        arguments = tuple(("reference" if name == "norm" else name, each) for name, each in node.arguments)
        node = replace(node, arguments=arguments)
    value = usual(node, scope)
    first = value.positional[0].kind if isinstance(value, Apply) and value.positional else UNKNOWN
    return differing(value, difference_of(first)) if first.r_class == "train" else value


def _text_of(node: Expression | None, scope: Scope) -> str | None:
    """An argument's value, if that is text and is known."""
    return None if node is None else scope.early(node).text
