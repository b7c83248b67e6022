"""Calls of models and tests that R reads as language: refits, formulas, links and labels."""

from collections.abc import Iterator
from dataclasses import replace

from statclf.errors import StatclfError
from statclf.formulas.terms import expand
from statclf.porting.chunk_options import truth_of
from statclf.porting.infer import translations  # noqa: F401  Its roc and attr must be there to be wrapped.
from statclf.porting.infer.calls import LibraryCall, Translation, r_translation
from statclf.porting.infer.data_names import named_data
from statclf.porting.infer.formulas import is_surely_formula, written_formula
from statclf.porting.infer.operators import formula_text
from statclf.porting.infer.origins import CHANGED_DATA, Origin, changes_since, doubted, updated_call
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around, core_of
from statclf.porting.syntax import DOTS, Call, Unportable, bare, call, can_deparse, is_formula
from statclf.porting.typed import Apply, Attribute, Mapped, Value, invoke, literal
from statclf.rlang.deparser import deparse
from statclf.rlang.functions import formula_function
from statclf.rlang.groupings import CONTRASTS
from statclf.rlang.kinds import TEXTS, Kind, gravest
from statclf.rlang.records import PUBLIC, Trait, r_gap
from statclf.rlang.tree import (
    EMPTY,
    NULL,
    Chain,
    Constant,
    Expression,
    Invocation,
    Member,
    Name,
    Subscript,
    Unary,
    parts,
)

_MODELS: tuple[str, ...] = (
    "stats::lm",
    "stats::aov",
    "stats::glm",
    "MASS::glm.nb",
    "MASS::polr",
    "nnet::multinom",
    "MASS::lda",
    "MASS::qda",
)
_MODELS += ("e1071::svm",)
_MODELS += ("glmnet::glmnet", "glmnet::cv.glmnet", "pls::pcr", "pls::plsr", "leaps::regsubsets")
_MODELS += (
    "tree::tree",
    "randomForest::randomForest",
)
_FAMILIES = ("binomial", "quasibinomial", "poisson", "quasipoisson", "gaussian", "Gamma", "inverse.gaussian")
_LINKS = ("logit", "probit", "cauchit", "cloglog", "log", "identity", "sqrt", "inverse")
# These show standard errors, which statclf withholds from separated data unless it is asked for R's.
_SHOW_ERRORS = frozenset(
    {"summary", "vcov", "confint.default", "coeftest", "coefci", "tidy", "linearHypothesis", "vif"}
)
_SUMMARY_FORMALS = ("object", "maxsum", "digits", "quantile.type", "na.rm", "data")
_NA_ACTIONS = ("na.omit", "na.exclude", "na.fail", "na.pass")

_OF_NEW_ROWS = "R computes the formula's means, scales and the like from the new rows, and statclf keeps the fit's."
_IN_BACKTICKS = "a term that is computed before the fit is labelled in backticks."
_RECODED = "R's tables for a term that recodes an interaction are not those of its refits, and statclf's are."


def differing(value: Value, difference: str) -> Value:
    return value.of_kind(replace(value.kind, values_differ=gravest(value.kind.values_differ, difference)))


# Fits


def fit_of(node: Call, scope: Scope) -> tuple[Expression, Kind] | None:
    """The first argument of a generic function, and its kind."""
    fit = dict(node.arguments).get("object") or next((each for name, each in node.arguments if name is None), DOTS)
    return None if fit in (DOTS, EMPTY) else (fit, scope.early(fit))


@core_of(*_MODELS)
def _fitting(node: Call, scope: Scope) -> Value:
    node = with_plain_options(node, scope)
    binding = LibraryCall(node, scope)
    value = binding.value()
    outline = scope.script.outline
    may_separate = node.meaning == "stats::glm" and binding.node("family") is not None
    used = outline.called | outline.names
    may_count_zeros = node.meaning == "stats::glm" and binding.node("weights") is not None
    if may_separate and not _SHOW_ERRORS.isdisjoint(used) or may_count_zeros:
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
    value = value.of_kind(replace(value.kind, value=origin))
    return differing(value, _IN_BACKTICKS) if _has_computed_predictor(origin, binding) else value


def _has_computed_predictor(origin: Origin, binding: LibraryCall) -> bool:
    """Whether one is computed before the fit, which then knows it as a variable with an odd name."""
    formula = origin.argument("formula")
    env = binding.extra.get("env")
    if not isinstance(formula, Chain) or not isinstance(env, Mapped):
        return False
    terms = (part for part in parts(formula.rest[0][1]) if can_deparse(part))
    calls = (term for term in terms if any(isinstance(part, Invocation) for part in parts(term)))
    return any(deparse(each) in dict(env.entries) for each in calls)


def _keeping_offsets(node: Call, scope: Scope) -> Call:
    """R's `update` passes over `- offset(z)`."""

    def kept(part: Expression) -> Expression:
        if not isinstance(part, Chain):
            return part
        rest = tuple((sign, kept(term)) for sign, term in part.rest if sign != "-" or not _is_offset(term))
        if len(rest) < len(part.rest):
            scope.effects.notes.append("R's update keeps an offset that is subtracted, so that term is left out.")
        return Chain(part.first, rest) if rest else part.first

    def changed(each: Expression) -> Expression:
        if not (is_formula(each) and any(map(_is_offset, parts(each)))):
            return each
        return Unary("~", kept(each.operand)) if isinstance(each, Unary) else kept(each)

    return replace(node, arguments=tuple((name, changed(each)) for name, each in node.arguments))


def _is_offset(term: Expression) -> bool:
    return isinstance(term, Invocation) and term.function == "offset"


@core_of("stats::update")
def _update(node: Call, scope: Scope) -> Value:
    node = _keeping_offsets(with_plain_options(node, scope), scope)
    if (found := fit_of(node, scope)) is None or is_formula(bare(found[0])):
        return LibraryCall(node, scope).value()
    fit = found[1]
    binding = LibraryCall(node, scope)
    value = binding.value()
    named = dict(value.named)
    for name, change in changes_since(fit, scope, frozenset(name for name, _ in node.arguments)).items():
        if isinstance(own := named.get(name), Mapped) and isinstance(change, Mapped):
            change = Mapped(tuple((dict(change.entries) | dict(own.entries)).items()))
        named[name] = change
    value = replace(value, named=tuple(named.items()))
    if not isinstance(fit.value, Origin):
        return doubted(value, fit, scope)
    origin = Origin.of(fit.value.first, updated_call(fit.value, binding, scope), scope)
    return value.of_kind(replace(value.kind, value=origin))


@core_of("stats::step", "MASS::stepAIC")
def _step(node: Call, scope: Scope) -> Value:
    found = fit_of(node, scope)
    binding = LibraryCall(node, scope)
    value = binding.value()
    if found is None:
        return value
    if found[1].r_class == "multinom":
        if binding.node("trace") not in (Constant(0.0), Constant(False)):
            scope.effects.differences.append("R's multinom stops short of the optimum, so the AICs may differ.")
        path = Kind(printout_differs="R's Resid. Df count each row of the data once, and not once for each logit.")
        value = replace(value, kind=replace(value.kind, entries={**value.kind.entries, "anova": path}))
    if found[1].r_class == "glm_nb":
        if node.meaning == "stats::step":
            scope.effects.differences.append("R's step holds theta fixed, and statclf estimates it for each model.")
        path = Kind(values_differ="R's steps show deviances, and statclf's twice the negative log-likelihood.")
        value = replace(value, kind=replace(value.kind, entries={**value.kind.entries, "anova": path}))
    if binding.node("scope") is not None and _lacks_margins(found[1]):
        scope.effects.differences.append(_RECODED)
        value = replace(value, kind=differing(value, _RECODED).kind)
    if not (changes := changes_since(found[1], scope)):
        return doubted(value, found[1], scope)
    return replace(value, named=(*value.named, ("changes", Mapped(tuple(changes.items())))))


def _lacks_margins(fit: Kind) -> bool:
    """Whether its formula has an interaction without one of the main effects."""
    formula = fit.value.argument("formula") if isinstance(fit.value, Origin) else None
    if not isinstance(formula, Chain) or not can_deparse(formula):
        return False
    try:
        products = expand(deparse(formula)).products
    except StatclfError:  # A dot needs the data, and stands for main effects.
        return False
    return bool({name for each in products for name in each} - {each[0] for each in products if len(each) == 1})


@around("stats::add1", "stats::drop1")
def _single_terms(node: Call, scope: Scope, usual: Translation) -> Value:
    """R reads the data again, except to drop a term of a model that keeps its frame."""
    found = fit_of(node, scope)
    refits = found is not None and (node.meaning == "stats::add1" or found[1].r_class in ("multinom", "polr"))
    value = usual(node, scope)
    if found is None or not refits:
        return value
    if changes_since(found[1], scope):
        return differing(value, CHANGED_DATA)
    return doubted(value, found[1], scope)


@around("stats::predict")
def _predict(node: Call, scope: Scope, usual: Translation) -> Value:
    node = with_plain_options(node, scope)
    found = fit_of(node, scope)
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
    return differing(usual(node, scope), difference)


def _learns_from_rows(formula: Expression) -> bool:
    """Whether a predictor has a summary of a column, or a basis or scale within another call, which R doesn't keep."""
    predictors = formula.rest[0][1] if isinstance(formula, Chain) else formula
    calls = [part for part in parts(predictors) if isinstance(part, Invocation)]
    for each in calls:
        match each:
            case Call("base::as.numeric" | "base::as.integer", ((_, Call("base::factor" | "base::as.factor")),)):
                return True  # The codes are those of the levels that the rows have.
    for inner in (part for outer in calls for part in parts(outer) if part is not outer):
        record = formula_function(inner.function) if isinstance(inner, Invocation) else None
        if record is not None and record.has(Trait.SUMMARY | Trait.LINEAR):
            return True
    return False


@around("base::dim", "base::ncol", "base::length", "base::names", "base::colnames", "utils::str")
def _columns_of_nodes(node: Call, scope: Scope, usual: Translation) -> Value:
    value = usual(node, scope)
    match node.arguments:
        case ((_, Member(fit, "frame")), *_) if scope.early(fit).r_class == "tree":
            scope.effects.differences.append("R's frame has splits and yprob as matrices, each in a single column.")
    return value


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


# Functions whose calls a port must read


@around("base::RNGkind")
def _kinds_of_draws(node: Call, scope: Scope, usual: Translation) -> Value:
    """R shows the kinds only if it is not asked to change one."""
    binding = LibraryCall(node, scope)
    for parameter, default in (("kind", "Mersenne-Twister"), ("normal_kind", "Inversion")):
        kind = binding.node(parameter)
        if (
            isinstance(kind, Constant)
            and kind != NULL
            and not default.startswith(str(kind.value))
            and kind.value != "default"
        ):
            scope.script.asks_other_generator = True
            raise Unportable(f"statclf draws by R's {default}, and lacks {kind.value}")
    if scope.script.asks_other_generator and not node.arguments:
        raise Unportable("R would name a generator that statclf lacks")
    value = usual(node, scope)
    return replace(value, shown="no") if node.arguments else value


@around("lmtest::bptest", "lmtest::dwtest", "MASS::boxcox")
def _of_linear_model(node: Call, scope: Scope, usual: Translation) -> Value:
    """R fits the model itself, if it is given a formula."""
    found = fit_of(node, scope)
    if found is None or written_formula(found[0], scope) is None or not can_deparse(found[0]):
        return usual(node, scope)
    fit = replace(
        call("stats::lm"), arguments=((None, found[0]), *(each for each in node.arguments if each[0] == "data"))
    )
    others = (each for each in node.arguments if each[0] != "data" and each[1] is not found[0])
    value = usual(replace(node, arguments=((None, fit), *others)), scope)
    return value if node.meaning == "MASS::boxcox" else named_data(value, deparse(found[0]))


@around("MASS::boxcox")
def _box_cox(node: Call, scope: Scope, usual: Translation) -> Value:
    """R prints the curve where it does not draw it."""
    if truth_of(dict(node.arguments).get("plotit", Constant(True))) is not False:
        return usual(node, scope)
    draws = scope.effects.draws
    value = usual(node, scope)
    scope.effects.draws = draws
    return replace(value, shown="yes")


@around("stats::aov")
def _of_linear_fit(node: Call, scope: Scope, usual: Translation) -> Value:
    """R takes a fit in the place of the formula."""
    found = fit_of(node, scope)
    if found is None or len(node.arguments) > 1 or found[1].r_class not in ("lm", "aov"):
        return usual(node, scope)
    return scope.infer(call(PUBLIC["as_aov"], found[0]))


@r_translation("stats::summary.aov")
def _summary_of_terms(node: Call, scope: Scope) -> Value:
    return scope.infer(call("base::summary", replace(call("stats::aov"), arguments=node.arguments)))


@around("stats::filter")
def _filter_of_series(node: Call, scope: Scope, usual: Translation) -> Value:
    first = LibraryCall(node, scope).first
    if first not in (NULL, DOTS, EMPTY) and scope.early(first).is_frame:
        raise Unportable("this filter is that of stats, for a time series; for dplyr's, load that package first")
    return usual(node, scope)


# Links and formulas as language


def _link_as_text(name: str | None, node: Expression) -> Expression:
    return Constant(node.name) if name == "link" and isinstance(node, Name) and node.name in _LINKS else node


def _plain_contrast(node: Expression, scope: Scope) -> Expression:
    """A function is passed as its name. A matrix loses the names of its rows, which R does not read."""
    if isinstance(node, Name) and node.name in CONTRASTS and scope.variable(node.name) is None:
        return Constant(node.name)
    return call("base::rownames<-", node, NULL) if scope.early(node).is_matrix else node


def with_plain_options(node: Call, scope: Scope) -> Call:
    """A link and an `na.action` become text, and a prior loses its names, which R does not read."""

    def plain(name: str | None, each: Expression) -> Expression:
        if name == "na.action" and isinstance(each, Name) and scope.variable(each.name) is None:
            action = each.name.removeprefix("stats::")
            return Constant(action) if action in _NA_ACTIONS else each
        if name == "prior" and each not in (DOTS, EMPTY) and not scope.early(each).has_no_names:
            return call("base::as.numeric", each)
        if name == "contrasts" and isinstance(each, Call) and each.meaning == "base::list":
            return replace(each, arguments=tuple((key, _plain_contrast(value, scope)) for key, value in each.arguments))
        return _link_as_text(name, each)

    return replace(node, arguments=tuple((name, plain(name, each)) for name, each in _with_controls(node)))


def _with_controls(node: Call) -> Iterator[tuple[str | None, Expression]]:
    """What R's `glm` takes in its `control` are ordinary arguments here."""
    makers = ("glm.control", "list") if node.meaning in ("stats::glm", "MASS::glm.nb") else ("glm.control",)
    for name, each in node.arguments:
        if name == "control" and isinstance(each, Call) and each.function in makers:
            places = iter(("epsilon", "maxit", "trace"))
            yield from ((key or next(places, None), value) for key, value in each.arguments)
        else:
            yield name, each


@around(
    "stats::t.test", "stats::wilcox.test", "stats::cor.test", "stats::prcomp", "e1071::naiveBayes", "stats::aggregate"
)
def _with_options(node: Call, scope: Scope, usual: Translation) -> Value:
    return usual(with_plain_options(node, scope), scope)


@around("stats::prcomp", "MASS::lda", "MASS::qda")
def _of_frame_as_matrix(node: Call, scope: Scope, usual: Translation) -> Value:
    """R makes a matrix of `x`, so a frame's own numbering of its rows is not among the names of the results."""
    return usual(_with_matrix(node, "x", 0, scope), scope)


@around("stats::predict")
def _for_frame_as_matrix(node: Call, scope: Scope, usual: Translation) -> Value:
    """The same holds for the new rows of such a fit."""
    found = fit_of(node, scope)
    if found and found[1].r_class == "prcomp":
        return usual(replace(node, arguments=(*node.arguments, ("like_r", Constant(True)))), scope)
    origin = found[1].value if found and found[1].r_class in ("lda", "qda") else None
    is_of_matrix = isinstance(origin, Origin) and origin.argument("grouping") is not None
    return usual(_with_matrix(node, "newdata", 1, scope) if is_of_matrix else node, scope)


def _with_matrix(node: Call, parameter: str, place: int, scope: Scope) -> Call:
    """The call with `as.matrix` around an argument that is a frame. It has this name, or else this place."""
    arguments = list(node.arguments)
    names = [name for name, _ in arguments]
    at = names.index(parameter) if parameter in names else place
    for name, each in arguments[at : at + 1]:
        is_value = name in (None, parameter) and each not in (DOTS, EMPTY) and not written_formula(each, scope)
        if is_value and scope.early(each).is_frame:
            arguments[at] = (name, call("base::as.matrix", each))
            return replace(node, arguments=tuple(arguments))
    return node


@around("base::summary")
def _summary(node: Call, scope: Scope, usual: Translation) -> Value:
    """For data, R's dots take any argument that its methods lack."""
    unread = [
        name for name, _ in node.arguments if name and not any(each.startswith(name) for each in _SUMMARY_FORMALS)
    ]
    if unread and (found := fit_of(node, scope)) and (found[1].is_vector or found[1].is_matrix or found[1].is_frame):
        scope.effects.notes += [f"R ignores the argument {name} of summary here, so it is left out." for name in unread]
        node = replace(node, arguments=tuple(each for each in node.arguments if each[0] not in unread))
    return usual(node, scope)


@r_translation("stats::na.exclude")
def _complete_rows(node: Call, scope: Scope) -> Value:
    """Outside a model it differs from `na.omit` only in an attribute."""
    return scope.infer(replace(call("stats::na.omit"), arguments=node.arguments))


r_gap("stats::na.fail", "stats::na.pass", reason="is ported only as the na.action of a model")


@around(*(f"stats::{family}" for family in _FAMILIES), "MASS::negative.binomial")
def _family(node: Call, scope: Scope, usual: Translation) -> Value:
    """R takes the bare name of a link as its text, even where a variable or a function has that name."""
    arguments = tuple((name, _link_as_text(name or "link", each)) for name, each in node.arguments)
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
        case Subscript(target, indices, _) if is_surely_formula(target, scope):
            return Subscript(_as_parts(target, scope), indices, False)
    if not is_surely_formula(node, scope):
        return node
    return scope.node_for(invoke("formula_parts", scope.infer(node), kind=TEXTS))


@core_of("stats::terms")
def _terms(node: Call, scope: Scope) -> Value:
    """The terms of a formula follow from its text, so its variables need not exist."""
    match node.arguments:
        case ((None | "x", formula),) if is_formula(bare(formula)):
            node = replace(node, arguments=((None, scope.node_for(formula_text(bare(formula)))),))
        case ((None | "x", formula),) if written_formula(formula, scope) is not None:
            node = replace(node, arguments=((None, scope.node_for(scope.infer(formula))),))
    return LibraryCall(node, scope).value()


@core_of("car::leveneTest")
def _levene(node: Call, scope: Scope) -> Value:
    """R's heading shows the centre as it was written."""
    centre = dict(node.arguments).get("center")
    if centre is None:
        return LibraryCall(node, scope).value()
    name = centre.name if isinstance(centre, Name) else centre.value if isinstance(centre, Constant) else None
    if name not in ("mean", "median") or scope.variable(str(name)) is not None:
        raise Unportable("leveneTest is ported with the mean or the median as its center")
    others = tuple(each for each in node.arguments if each[0] != "center")
    arguments = (*others, ("center", Constant(name)), ("center.name", Constant(deparse(centre))))
    return LibraryCall(replace(node, arguments=arguments[: -1 if isinstance(centre, Name) else None]), scope).value()


@around("base::class", "base::inherits", "base::summary")
def _of_cross_table(node: Call, scope: Scope, usual: Translation) -> Value:
    """A result of `xtabs` is a plain table here, which has neither its class nor its call."""
    value = usual(node, scope)
    if "xtabs" not in scope.script.outline.called or not isinstance(value, Apply) or not value.positional:
        return value
    given = value.positional[0].kind
    is_asked = node.meaning != "base::inherits" or Constant("xtabs") in parts(node)
    if is_asked and (given.shape == "table" or given.shape == "any" and not given.r_class):
        scope.effects.differences.append("a result of xtabs is a plain table here, without R's class and call.")
    return value


@r_translation("stats::screeplot", traits=Trait.STARTS_PICTURE)
def _scree(node: Call, scope: Scope) -> Value:
    return scope.infer(replace(call("base::plot"), arguments=node.arguments))


@around("base::attr")
def _attribute(node: Call, scope: Scope, usual: Translation) -> Value:
    """The attributes that scripts read of terms and log-likelihoods are fields here."""
    match node.arguments:
        case ((_, whole), (_, Constant("term.labels"))):
            return invoke("c", Attribute(scope.infer(whole), "term_labels"), kind=TEXTS)
        case ((_, Call("stats::logLik") as whole), (_, Constant("df" | "nobs" as name))):
            return Attribute(scope.infer(whole), name, kind=Kind("scalar", "number"))
    return usual(node, scope)


@around("boot::cv.glm")
def _without_search(node: Call, scope: Scope, usual: Translation) -> Value:
    """R validates only the terms that `step` chose, where statclf would search again in each fold."""
    result = usual(node, scope)
    if not isinstance(result, Apply) or scope.script.outline.called.isdisjoint(("step", "stepAIC")):
        return result
    return replace(result, named=tuple((dict(result.named) | {"like_r": literal(True)}).items()))
