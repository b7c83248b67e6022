"""Calls of e1071's `tune` and its shorthands, such as `tune.svm`, which pass most of their arguments on to a model."""

import inspect
from dataclasses import replace

from statclf.packages import e1071  # noqa: F401  It makes the records of the shorthands.
from statclf.porting.infer.calls import LibraryCall
from statclf.porting.infer.formulas import written_formula
from statclf.porting.infer.matching import matched
from statclf.porting.infer.models import with_plain_options
from statclf.porting.infer.operators import function_of
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.script import data_set, is_data_set
from statclf.porting.infer.wrapping import core_of
from statclf.porting.syntax import DOTS, Call, Known, Unportable, bare
from statclf.porting.typed import Apply, Value
from statclf.rlang.functions import formula_function
from statclf.rlang.kinds import COUNT, FRAME, NO_VALUE, NUMBER, UNKNOWN, Kind, Labels, result
from statclf.rlang.records import PUBLIC, RECORDS, RFunction, Trait, parameter_for, r_method
from statclf.rlang.results import Given, has_no_gaps
from statclf.rlang.tree import NULL, Arguments, Expression, Invocation, parts

# The formals of `tune`: those that a shorthand fills, and those that it passes on.
_LEADING = ["METHOD", "train.x", "train.y", "data"]
_FURTHER = ["validation.x", "validation.y", "ranges", "predict.func", "tunecontrol"]
# The model of each shorthand. That of `tune.knn` has no record, since R has no such fit.
_MODELS = {"svm": "e1071::svm", "rpart": "rpart::rpart", "randomForest": "randomForest::randomForest", "knn": ""}
_ROW_NAMES = {"train.x": "x", "formula": "x", "train.y": "y"}
# Scripts give these to `tune` and not to `tune.control`. They then go to the model, whose dots take them.
_OF_CONTROL = ("sampling", "cross", "fix", "nboot", "nrepeat", "best.model", "performances")
_TEXT = Kind("scalar", "text", True)
_OF_GAPS = "if the data has missing values, R's tune scores predictions against the wrong rows."
_FITS = (
    *("svm", "rpart", "tree", "randomForest", "gbm", "naiveBayes", "lda", "qda"),
    *("lm", "glm", "multinom", "polr", "knn3", "knnreg"),
)

r_method("summary", "tune", returns=lambda given: replace(given.first, r_class="summary.tune"), traits=Trait.SWALLOWS)
r_method(
    "plot",
    "tune",
    returns=NO_VALUE,
    formals="x type theta ... main xlab ylab swapxy transform.x transform.y transform.z nlevels",
)


def _rows(
    x: object, y: object = None, *, data: object, env: object, functions: object, predict_func: object, **others: object
) -> None:
    """Only its signature is used. By it, a formula and its variables are ported as for a call of the model itself."""


_AS_MODEL = RFunction(
    ("e1071::tune",), _rows, formula_formals="x data", calls={"predict_func": None}, r_defaults={"like_r": True}
)


@core_of("e1071::tune", "e1071::best.tune")
def _tune(node: Call, scope: Scope) -> Value:
    arguments = _named(node, _LEADING + _FURTHER)
    method = dict(arguments).get("METHOD")
    if method is None:
        raise Unportable("statclf has e1071's tune, whose first argument is a fitting function, and no other")
    model = _model_of(method, scope)
    value = _passed_on(node, tuple(each for each in arguments if each[0] != "METHOD"), model, scope)
    return replace(value, positional=(function_of(model), *value.positional))


@core_of(*(f"e1071::tune.{name}" for name in _MODELS), *(f"e1071::best.{name}" for name in _MODELS if name != "knn"))
def _shorthand(node: Call, scope: Scope) -> Value:
    assert node.record.function is not None
    *own, _ = inspect.signature(node.record.function).parameters
    arguments = _named(node, [name.replace("_", ".") for name in own])
    # What the shorthand does not take goes on to `tune`, which completes its name.
    arguments = _named(replace(node, arguments=arguments), _FURTHER)
    weights = dict(arguments).get("class.weights")
    if weights is not None and scope.early(weights).shape != "list":
        scope.effects.differences.append("R tries each of the class.weights alone, and so in effect uses none.")
    return _passed_on(node, arguments, RECORDS.get(_MODELS[node.meaning.rpartition(".")[2]]), scope)


def _named(node: Call, formals: list[str]) -> Arguments:
    """The arguments, with the whole name of the formal that R gives each to. NULL is the default of all."""
    if any(each == DOTS for _, each in node.arguments):
        raise Unportable(f"{node.function} is ported only if its arguments are written out")
    found = matched(node.function, node.arguments, formals, formals)
    return tuple((each.parameter or each.given_name, each.node) for each in found if each.node != NULL)


def _model_of(method: Expression, scope: Scope) -> RFunction:
    """The record of the fitting function, which is given as itself or by its name."""
    method = bare(method)
    name = scope.early(method).text
    record = PUBLIC.get(name or "")
    if isinstance(method, Known) and name is None:
        variable = scope.variable(method.name)
        record = method.record if variable is None or variable.kind.shape != "function" else None
    if record is not None and record.gap:
        raise Unportable(record.gap)
    if record is None or record.function is None or record.function.__name__ not in _FITS:
        raise Unportable("tune is ported for a package's fitting function that is named in the call, such as svm")
    return record


def _passed_on(node: Call, arguments: Arguments, model: RFunction | None, scope: Scope) -> Apply:
    """The call of the same function, with the formula or x and y first, and every other argument by name."""
    named = {_ROW_NAMES.get(name or "", name): each for name, each in arguments}
    if None in named or "x" not in named:
        raise Unportable(f"{node.function} needs a formula, or x and y, and names for the model's arguments")
    if "validation.x" in named and "tunecontrol" in named:
        raise Unportable("statclf's tune has no argument validation.x")
    x = named.pop("x")
    y = named.pop("y", None)
    formula = written_formula(x, scope)
    if formula is None and y is not None:
        named.pop("data", None)  # R ignores it.
    rows = [(None, x)] if y is None or (formula is not None and "data" in named) else [(None, x), (None, y)]
    for name in _ignored(named, model):
        scope.effects.notes.append(f"R ignores the argument {name} of {node.function} here, so it is left out.")
        del named[name]
    scope.effects.differences += _differences(model, formula, "predict.func" in named)
    as_model = with_plain_options(replace(node, arguments=(*rows, *named.items()), record=_AS_MODEL), scope)
    value = LibraryCall(as_model, scope).value()
    fit = UNKNOWN if model is None else model.kind(Given())
    if _may_have_gaps(value, scope):
        scope.effects.differences.append(_OF_GAPS)
        fit = replace(fit, values_differ=fit.values_differ or _OF_GAPS)
    kind = fit if node.meaning.startswith("e1071::best") else _kind_of_tuning(fit)
    return replace(value, function=function_of(node.record), kind=kind)


def _may_have_gaps(tuning: Apply, scope: Scope) -> bool:
    """Whether the script uses a package's data that has missing values, and may not have removed them.

    Nothing shows whether a file has any, so for other data there is only the warning of `tune` itself.
    """
    data = dict(tuning.named).get("data")
    rows = [data] if data else [each for each in tuning.positional if not each.kind.is_one("text")]
    if all(has_no_gaps(each.kind) for each in rows):
        return False
    names = (name.rpartition("::")[2] for name in scope.script.outline.names)
    kinds = (data_set(name, None).kind for name in names if is_data_set(name))
    return any(kind.shape == "frame" and not has_no_gaps(kind) for kind in kinds)


def _ignored(named: dict[str | None, Expression], model: RFunction | None) -> list[str]:
    own = inspect.signature(model.function).parameters if model and model.function else {}
    unused = [name for name in _OF_CONTROL if parameter_for(name) not in own]
    # R's default is cross-validation, which makes no use of a validation set.
    return [name for name in (*unused, "validation.x", "validation.y") if name in named]


def _differences(model: RFunction | None, formula: Expression | None, has_predict_func: bool) -> list[str]:
    found = []
    if model is not None:
        found.append(model.note if isinstance(model.note, str) else model.note(Given()))
        if model.name == "stats::glm" and not has_predict_func:
            found.append("R scores the linear predictor of a glm, and statclf its means or classes.")
    calls = [part.function for part in parts(formula or NULL) if isinstance(part, Invocation)]
    if any(record and not record.has(Trait.ELEMENTWISE | Trait.GROUPS) for record in map(formula_function, calls)):
        found.append("R learns the formula's knots, scales and the like from all rows, and statclf within each fold.")
    return list(filter(None, found))


def _kind_of_tuning(fit: Kind) -> Kind:
    difference = fit.values_differ
    table = replace(FRAME, labels=Labels.NUMBERS, may_be_tibble=False, values_differ=difference)
    kind = result(
        "tune",
        best_parameters=table,
        best_performance=replace(NUMBER, values_differ=difference),
        best_model=fit,
        performances=table,
        nparcomb=COUNT,
        method=_TEXT,
        sampling=_TEXT,
    )
    return replace(kind, values_differ=difference)
