"""What R's models know of the script: the call that a fit evaluates again, and formulas and links as language."""

import functools
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import statclf.generics  # noqa: F401  It makes the records of update and predict.
from statclf.formulas.formula import with_dot
from statclf.porting.infer import translations  # noqa: F401  (Those here are put around its own.)
from statclf.porting.infer.calls import LibraryCall, Translation
from statclf.porting.infer.formulas import written_formula
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.script import Outline
from statclf.porting.syntax import DOTS, Call, bare, call, can_deparse, is_formula, may_draw
from statclf.porting.typed import Apply, Attribute, Mapped, Value, invoke, literal
from statclf.rlang.deparser import deparse
from statclf.rlang.functions import formula_function
from statclf.rlang.kinds import TEXTS, Kind
from statclf.rlang.records import RECORDS, Trait, load
from statclf.rlang.tree import EMPTY, Chain, Constant, Expression, Invocation, Name, Subscript, Unary, names_in, parts

Wrapper: TypeAlias = Callable[[Call, Scope, Translation], Value]

_MODELS: tuple[str, ...] = (
    "stats::lm",
    "stats::glm",
    "MASS::glm.nb",
    "MASS::polr",
    "nnet::multinom",
    "MASS::lda",
    "MASS::qda",
)
_MODELS += ("glmnet::glmnet", "glmnet::cv.glmnet", "pls::pcr", "pls::plsr", "leaps::regsubsets")
_FAMILIES = ("binomial", "quasibinomial", "poisson", "quasipoisson", "gaussian", "Gamma", "inverse.gaussian")
_LINKS = ("logit", "probit", "cauchit", "cloglog", "log", "identity", "sqrt", "inverse")
# These show standard errors, which statclf withholds from separated data unless it is asked for R's.
_SHOW_ERRORS = frozenset(
    {"summary", "vcov", "confint.default", "coeftest", "coefci", "tidy", "linearHypothesis", "vif"}
)
_CHANGED_DATA = "R fits again to the data as it is now, and statclf to the data as it was at the fit."
_OF_NEW_ROWS = "R computes the formula's means, scales and the like from the new rows, and statclf keeps the fit's."

for _package in ("statclf.base", "statclf.models", "statclf.inference", "statclf.evaluation", "statclf.selection"):
    load(_package)


def _plain_call(node: Call, scope: Scope) -> Value:
    return LibraryCall(node, scope).value()


def around(*names: str) -> Callable[[Wrapper], Wrapper]:
    """Put a translation around the usual one of these functions, which it is given as its third argument."""

    def record(wrapper: Wrapper) -> Wrapper:
        for name in names:
            usual = RECORDS[name].translation or _plain_call
            RECORDS[name].translation = functools.partial(_wrapped, wrapper, usual)
        return wrapper

    return record


def _wrapped(wrapper: Wrapper, usual: Translation, node: Call, scope: Scope) -> Value:
    return wrapper(node, scope, usual)


# The call that a fit evaluates again


@dataclass(frozen=True)
class Origin:
    """The call that made a fit, which is the value of its kind. Updates of one fit count as equal."""

    first: int  # the id of the call before any update
    call: Call = field(compare=False)  # with a name for each argument, and with the changes of any update
    place: int = field(compare=False)  # of its top-level statement
    seen: dict[str, Kind | None] = field(compare=False)  # Each assignment gives a variable a new kind.

    @classmethod
    def of(cls, first: int, node: Call, scope: Scope) -> "Origin":
        origin = cls(first, node, scope.script.place, {name: _kind_now(name, scope) for name in names_in(node)})
        _ORIGINS.setdefault(scope.script.outline, {})[first] = origin
        return origin

    def argument(self, parameter: str) -> Expression | None:
        return dict(self.call.arguments).get(parameter)

    def is_stale(self, node: Expression, scope: Scope) -> bool:
        """Whether this argument may now have another value."""
        outline = scope.script.outline

        def has_changed(name: str) -> bool:
            is_assigned = outline.last_assigned.get(name, -1) >= self.place or scope.parent and name in scope.assigned
            return (
                name in outline.assigned_outside
                or bool(is_assigned)
                and _kind_now(name, scope) is not self.seen.get(name)
            )

        return may_draw(node) or any(map(has_changed, names_in(node)))


# Those of each script, kept from pass to pass, since a function may be defined above the fit that it is given.
_ORIGINS: "weakref.WeakKeyDictionary[Outline, dict[int, Origin]]" = weakref.WeakKeyDictionary()


def _kind_now(name: str, scope: Scope) -> Kind | None:
    variable = scope.variable(name)
    return None if variable is None else variable.kind


def _fit_of(node: Call, scope: Scope) -> tuple[Expression, Kind] | None:
    """The first argument of a generic function, and its kind."""
    fit = dict(node.arguments).get("object") or next((each for name, each in node.arguments if name is None), DOTS)
    return None if fit in (DOTS, EMPTY) else (fit, scope.early(fit))


@around(*_MODELS)
def _fitting(node: Call, scope: Scope, usual: Translation) -> Value:
    node = replace(node, arguments=tuple((name, _link_as_text(name, each, scope)) for name, each in node.arguments))
    binding = LibraryCall(node, scope)
    value = binding.value()
    outline = scope.script.outline
    may_separate = node.meaning == "stats::glm" and binding.node("family") is not None
    if may_separate and not _SHOW_ERRORS.isdisjoint(outline.called | outline.names):
        value = replace(value, named=tuple((dict(value.named) | {"like_r": literal(True)}).items()))
    if value.kind.shape != "result" or any(each.parameter is None for each in binding.arguments):
        return value
    arguments = tuple(
        ("formula", written_formula(each.node, scope) or each.node)
        if each.node is binding.formula
        else (each.given_name if each.parameter != "data" and each.given_name else each.parameter, each.node)
        for each in binding.arguments
    )
    origin = Origin.of(id(binding.arguments[0].node) if arguments else 0, replace(node, arguments=arguments), scope)
    return value.of_kind(replace(value.kind, value=origin))


def _changes(fit: Kind, scope: Scope, overridden: frozenset[str | None] = frozenset()) -> dict[str, Value]:
    """The arguments for `update` after which the fit's call has its variables as they now are."""
    origin = fit.value
    if not isinstance(origin, Origin):
        return {}
    stale = {name for name, each in origin.call.arguments if name not in overridden and origin.is_stale(each, scope)}
    if not stale:
        return {}
    again = LibraryCall(origin.call, scope)
    again.value()
    changes = {
        each.parameter: again.values[id(each.node)]
        for each in again.arguments
        if each.parameter and each.node is not again.formula and each.given_name in {"data", *stale} - overridden
    }
    if again.formula is not None:
        # Without data, a formula looks for the caller's variables again.
        changes = {"data": again.extra.get("data", literal(None))} | changes
        changes |= {"env": again.extra["env"]} if "env" in again.extra else {}
    return {name: value for name, value in changes.items() if name not in overridden}


def _doubted(value: Value, fit: Kind, scope: Scope) -> Value:
    """Where it is not known which call made the fit, it may be any whose data the script goes on to change."""
    is_known = isinstance(fit.value, Origin) or fit.r_class == "formula"
    if is_known or not any(_has_new_data(scope, origin) for origin in _ORIGINS.get(scope.script.outline, {}).values()):
        return value
    return value.of_kind(replace(value.kind, values_differ=_CHANGED_DATA))


def _has_new_data(scope: Scope, origin: Origin) -> bool:
    data = origin.argument("data")
    last_assigned = scope.script.outline.last_assigned
    return data is not None and any(last_assigned.get(name, -1) > origin.place for name in names_in(data))


def _updated_call(origin: Origin, binding: LibraryCall, scope: Scope) -> Call:
    arguments = dict(origin.call.arguments)
    old = arguments.get("formula")
    for each in binding.arguments[1:]:
        new = written_formula(each.node, scope) if each.parameter == "formula" else None
        if isinstance(old, Chain) and isinstance(new, Chain | Unary):
            right = with_dot(
                new.operand if isinstance(new, Unary) else new.rest[0][1], old.rest[0][1], inside_calls=True
            )
            left = old.first if isinstance(new, Unary) else with_dot(new.first, old.first, inside_calls=True)
            arguments["formula"] = Chain(left, (("~", right),))
        elif each.given_name and each.parameter != "formula":
            arguments[each.given_name] = each.node
    return replace(origin.call, arguments=tuple(arguments.items()))


@around("stats::update")
def _update(node: Call, scope: Scope, usual: Translation) -> Value:
    if (found := _fit_of(node, scope)) is None or is_formula(bare(found[0])):
        return usual(node, scope)
    fit = found[1]
    binding = LibraryCall(node, scope)
    value = binding.value()
    named = dict(value.named)
    for name, change in _changes(fit, scope, frozenset(name for name, _ in node.arguments)).items():
        if isinstance(own := named.get(name), Mapped) and isinstance(change, Mapped):
            change = Mapped(tuple((dict(change.entries) | dict(own.entries)).items()))
        named[name] = change
    value = replace(value, named=tuple(named.items()))
    if not isinstance(fit.value, Origin):
        return _doubted(value, fit, scope)
    origin = Origin.of(fit.value.first, _updated_call(fit.value, binding, scope), scope)
    return value.of_kind(replace(value.kind, value=origin))


@around("stats::step")
def _step(node: Call, scope: Scope, usual: Translation) -> Value:
    found = _fit_of(node, scope)
    value = usual(node, scope)
    if found is None or not isinstance(value, Apply):
        return value
    if not (changes := _changes(found[1], scope)):
        return _doubted(value, found[1], scope)
    return replace(value, named=(*value.named, ("changes", Mapped(tuple(changes.items())))))


@around("stats::add1", "stats::drop1")
def _single_terms(node: Call, scope: Scope, usual: Translation) -> Value:
    """R reads the data again, except to drop a term of a model that keeps its frame."""
    found = _fit_of(node, scope)
    refits = found is not None and (node.meaning == "stats::add1" or found[1].r_class in ("multinom", "polr"))
    value = usual(node, scope)
    if found is None or not refits:
        return value
    if _changes(found[1], scope):
        return value.of_kind(replace(value.kind, values_differ=_CHANGED_DATA))
    return _doubted(value, found[1], scope)


@around("stats::predict")
def _predict(node: Call, scope: Scope, usual: Translation) -> Value:
    found = _fit_of(node, scope)
    if found is None or not isinstance(origin := found[1].value, Origin):
        return usual(node, scope)
    has_new_rows = sum(name in (None, "object") or "newdata".startswith(name) for name, _ in node.arguments) > 1
    data = origin.argument("data")
    formula = origin.argument("formula")
    difference = ""
    if has_new_rows and formula is not None:
        difference = _OF_NEW_ROWS if _learns_from_rows(formula) else ""
    elif found[1].r_class in ("lda", "qda") and data is not None and origin.is_stale(data, scope):
        # These fits keep no rows, so R reads them again.
        if origin.argument("subset") is None:
            node = replace(node, arguments=(*node.arguments, ("newdata", data)))
        else:
            difference = "R predicts for the data as it is now, and statclf for the rows of the fit."
    interval = next((each for name, each in node.arguments if name and "interval".startswith(name)), None)
    is_of_new_cases = has_new_rows and isinstance(interval, Constant) and str(interval.value).startswith("p")
    if is_of_new_cases and origin.argument("weights") is not None and "weights" not in dict(node.arguments):
        node = replace(node, arguments=(*node.arguments, ("weights", Constant(1.0))))  # as R assumes
    value = usual(node, scope)
    return value.of_kind(replace(value.kind, values_differ=difference)) if difference else value


def _learns_from_rows(formula: Expression) -> bool:
    """Whether a predictor has a summary of a column, or a basis or scale within another call, which R doesn't keep."""
    predictors = formula.rest[0][1] if isinstance(formula, Chain) else formula
    calls = [part for part in parts(predictors) if isinstance(part, Invocation)]
    for inner in (part for outer in calls for part in parts(outer) if part is not outer):
        record = formula_function(inner.function) if isinstance(inner, Invocation) else None
        if record is not None and record.has(Trait.SUMMARY | Trait.LINEAR):
            return True
    return False


@around("stats::AIC", "stats::BIC")
def _criteria(node: Call, scope: Scope, usual: Translation) -> Value:
    """R labels the fits as they were written. A variable's name is found as the port runs."""
    fits = [each for name, each in node.arguments if name != "k"]
    value = usual(node, scope)
    if len(fits) < 2 or DOTS in fits or all(isinstance(each, Name) for each in fits) or not all(map(can_deparse, fits)):
        return value
    return invoke("set_rownames", value, invoke("c", *(literal(deparse(each)) for each in fits)))


@around("stats::logLik")
def _likelihood(node: Call, scope: Scope, usual: Translation) -> Value:
    value = usual(node, scope)
    if scope.effects.unused is node:
        return value
    return value.of_kind(replace(value.kind, printout_differs="R prints what is computed from a logLik as one too."))


# Links and formulas as language


def _link_as_text(name: str | None, node: Expression, scope: Scope) -> Expression:
    return Constant(node.name) if name == "link" and isinstance(node, Name) and node.name in _LINKS else node


@around(*(f"stats::{family}" for family in _FAMILIES), "MASS::negative.binomial")
def _family(node: Call, scope: Scope, usual: Translation) -> Value:
    """R takes the bare name of a link as its text, even where a variable or a function has that name."""
    arguments = tuple((name, _link_as_text(name or "link", each, scope)) for name, each in node.arguments)
    value = usual(replace(node, arguments=arguments), scope)
    return value.of_kind(Kind("result", r_class="family"))


@around("stats::as.formula")
def _as_formula(node: Call, scope: Scope, usual: Translation) -> Value:
    value = usual(node, scope)
    return value.of_kind(replace(value.kind, r_class="formula"))


@around("base::as.character", "base::length", "base::paste", "base::paste0")
def _of_parts(node: Call, scope: Scope, usual: Translation) -> Value:
    """To these a formula is a list of the tilde and its sides. A port holds it as text."""
    arguments = tuple((name, _as_parts(each, scope)) for name, each in node.arguments)
    is_same = all(new is old for (_, new), (_, old) in zip(arguments, node.arguments, strict=True))
    return usual(node if is_same else replace(node, arguments=arguments), scope)


def _as_parts(node: Expression, scope: Scope) -> Expression:
    match bare(node):
        case Subscript(target, indices, _) if _is_surely_formula(target, scope):
            return Subscript(_as_parts(target, scope), indices, False)
    if not _is_surely_formula(node, scope):
        return node
    return scope.node_for(invoke("formula_parts", scope.infer(node), kind=TEXTS))


def _is_surely_formula(node: Expression, scope: Scope) -> bool:
    node = bare(node)
    if isinstance(node, Name):
        variable = scope.variable(node.name)
        return variable is not None and variable.kind.r_class in ("formula", "terms")
    return is_formula(node) or isinstance(node, Call) and node.meaning in ("stats::formula", "stats::as.formula")


def _with_data_names(node: Call, parameters: tuple[str, str], scope: Scope) -> Call:
    """pROC's printouts show two arguments as they were written. A variable's name is found as the port runs."""
    named = dict(node.arguments)
    unnamed = (each for name, each in node.arguments if name is None)
    written = [named.get(name) or next(unnamed, DOTS) for name in parameters]
    is_plain = DOTS in written or EMPTY in written or all(isinstance(each, Name) for each in written)
    if is_plain or "data" in named or _is_surely_formula(written[0], scope) or not all(map(can_deparse, written)):
        return node
    labels = call("base::c", *(Constant(deparse(each)) for each in written))
    return replace(node, arguments=(*node.arguments, ("data.names", labels)))


@around("pROC::roc")
def _curve(node: Call, scope: Scope, usual: Translation) -> Value:
    value = usual(_with_data_names(node, ("response", "predictor"), scope), scope)
    if "plot" not in dict(node.arguments):
        return value
    return value.of_kind(replace(value.kind, printout_differs="R's call also lists the arguments for the picture."))


@around("pROC::roc.test")
def _test_of_curves(node: Call, scope: Scope, usual: Translation) -> Value:
    return usual(_with_data_names(node, ("roc1", "roc2"), scope), scope)


@around("pROC::ci.auc")
def _interval_of_area(node: Call, scope: Scope, usual: Translation) -> Value:
    """pROC makes the curve itself, if it is given the response and the scores."""
    match node.arguments:
        case ((None, response), (None, predictor), *others) if not isinstance(predictor, Constant):
            node = replace(node, arguments=((None, call("pROC::roc", response, predictor)), *others))
    return usual(node, scope)


@around("base::attr")
def _attribute(node: Call, scope: Scope, usual: Translation) -> Value:
    """The attributes that scripts read of terms and log-likelihoods are fields here."""
    match node.arguments:
        case ((_, whole), (_, Constant("term.labels"))):
            return invoke("c", Attribute(scope.infer(whole), "term_labels"), kind=TEXTS)
        case ((_, Call("stats::logLik") as whole), (_, Constant("df" | "nobs" as name))):
            return Attribute(scope.infer(whole), name, kind=Kind("scalar", "number"))
    return usual(node, scope)
