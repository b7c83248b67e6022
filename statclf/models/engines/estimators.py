"""Reading the user's own estimator of scikit-learn: its kind, its parameters, its seeds and how it takes weights.

The *parts* of an estimator are itself and all that its parameters hold at any depth, such as the steps of a pipeline,
the members of an ensemble, or the candidates and the splitter of a search.
"""

import copy
import inspect
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from statclf.errors import ArgumentError, StatclfError, brief, from_extra, suggestion
from statclf.models.engines.engine import drawn_seed, engine_errors, sklearn_module

_MOST_LISTED = 30  # parameters, in a message
# The parameters that are counts, by scikit-learn's conventions. `max_features` and its like are left out, as they may
# also be shares: for them 1 means one column, and 1.0 means all.
_COUNTS = re.compile(
    r"(n|num)_(?!features_to_select)\w+|max_(depth|iter|leaf_nodes|leaves|bins?)|min_(samples_\w+|child_samples)"
    r"|k|cv|degree|leaf_size|batch_size|random_state"
)


def library(name: str) -> Any:
    return sklearn_module(name, "sklearn_model")


def is_estimator(value: object) -> bool:
    return hasattr(type(value), "get_params")


def name_of(estimator: object) -> str:
    return type(estimator).__name__


def copy_of(value: Any) -> Any:
    """An unfitted copy of an estimator, or a copy of a parameter's value, which shares nothing with the original."""
    clone = library("base").clone
    with engine_errors(f"The {name_of(value)} could not be cloned"):
        # The clone of a FrozenEstimator is that same object.
        return copy.deepcopy(clone(value, safe=False))


def parts_of(value: Any) -> Iterator[Any]:
    yield value
    if is_estimator(value):
        value = value.get_params(deep=False)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for entry in value:
            yield from parts_of(entry)


def final_step(estimator: Any) -> Any:
    """The model at the end of a pipeline, or the estimator itself if it is no pipeline."""
    while isinstance(estimator, library("pipeline").Pipeline) and estimator.steps:
        estimator = estimator.steps[-1][1]
    return estimator


def text_of(value: object) -> str:
    """A value as Python writes it, without the places in memory of functions, which change from run to run."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def is_of_sklearn(value: object) -> bool:
    """Whether this estimator or function is scikit-learn's own, so that we know how it behaves."""
    return str(getattr(value, "__module__", "")).startswith("sklearn.")


# The kind of estimator.


def check_is_estimator(estimator: object) -> None:
    if isinstance(estimator, type):
        name = estimator.__name__
        raise StatclfError(f"estimator is the class {name}, and not one of its objects. Write {name}().")
    if not (is_estimator(estimator) and hasattr(type(estimator), "fit")):
        raise StatclfError(
            "estimator must be a classifier or regressor of scikit-learn, as in "
            f'sklearn_model(Ridge(), "y ~ x", data), not {brief(estimator)}.'
        )


def is_classifier(estimator: Any) -> bool:
    """Whether it is a classifier, as opposed to a regressor. Anything else is refused."""
    kind = _kind_of(final_step(estimator))
    if kind in ("classifier", "regressor"):
        return kind == "classifier"
    if hasattr(estimator, "transform") and not hasattr(estimator, "predict"):
        cure = "It only transforms columns, so end a pipeline with a model, as in make_pipeline(scaler, Ridge())."
    else:
        cure = "A class of your own says which it is by deriving from ClassifierMixin or RegressorMixin."
    raise StatclfError(f"This {name_of(estimator)} is neither a classifier nor a regressor. {cure}")


def _kind_of(estimator: Any) -> str | None:
    base = library("base")
    # The tags miss a mixin that is listed after BaseEstimator, and older libraries have an attribute in their place.
    if isinstance(estimator, base.ClassifierMixin):
        return "classifier"
    if isinstance(estimator, base.RegressorMixin):
        return "regressor"
    try:
        kind = estimator.__sklearn_tags__().estimator_type
    except AttributeError:
        kind = None
    return kind or getattr(estimator, "_estimator_type", None)


# Its parameters.


def parameter_names(estimator: Any) -> list[str]:
    """The names that its `set_params` takes. Some libraries list only those that were set, so its class is asked."""
    declared = inspect.signature(type(estimator)).parameters.values()
    names = [each.name for each in declared if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    return list(dict.fromkeys([*estimator.get_params(deep=True), *names]))


def with_parameters(estimator: Any, parameters: Mapping[str, object]) -> Any:
    """A copy of the estimator with these values, or itself if there are none. A name may have a spare `estimator__`."""
    changed = copy_of(estimator) if parameters else estimator
    # A step of a pipeline is replaced before its own parameters are set. Otherwise the later of two values holds.
    for given in sorted(parameters, key=lambda name: name.removeprefix("estimator__").count("__")):
        known = parameter_names(changed)
        name = given if given in known else given.removeprefix("estimator__")
        if name not in known:
            raise _unknown_parameter(changed, name, known)
        value = _as_taken(name, copy_of(parameters[given]))
        with engine_errors(f"{name_of(changed)} refused the parameter {name}"):
            changed.set_params(**{name: value})
    return changed


def _as_taken(name: str, value: object) -> object:
    """The value of a parameter, as an int if it is a count. R's `c` and `seq` give floats, which estimators refuse."""
    is_count = _COUNTS.fullmatch(name.rpartition("__")[2])
    return int(value) if is_count and isinstance(value, float) and value.is_integer() else value


def _unknown_parameter(estimator: object, name: str, known: list[str]) -> ArgumentError:
    if name == "offset":
        return ArgumentError("sklearn_model has no use for an offset. Leave it out.")
    of_steps = [each for each in known if each.endswith(f"__{name}")]
    hint = f" Did you mean '{of_steps[0]}'?" if of_steps else suggestion(name, known)
    listed = ", ".join(known[:_MOST_LISTED]) + (" and more" if len(known) > _MOST_LISTED else "")
    return ArgumentError(
        f"'{name}' is no argument of sklearn_model, and no parameter of {name_of(estimator)}.{hint} "
        f"Its parameters are {listed or 'none'}."
    )


def seed_parts(estimator: Any) -> None:
    """Give a seed from statclf's stream to each part that could have a `random_state` and has none."""
    for part in list(parts_of(estimator)):
        if is_estimator(part):
            _seed_parameters(part)
        elif _is_unseeded_splitter(part):
            part.random_state = drawn_seed()


def _seed_parameters(estimator: Any) -> None:
    for name, value in estimator.get_params(deep=False).items():
        if name == "random_state" and value is None:
            estimator.set_params(random_state=drawn_seed())
        elif name == "score_func" and _is_unseeded_function(value):  # as in SelectKBest(mutual_info_classif)
            estimator.set_params(score_func=partial(value, random_state=drawn_seed()))


def _is_unseeded_splitter(part: Any) -> bool:
    is_splitter = hasattr(type(part), "get_n_splits")
    return is_splitter and getattr(part, "shuffle", True) and getattr(part, "random_state", 0) is None


def _is_unseeded_function(value: object) -> bool:
    if not (inspect.isfunction(value) or isinstance(value, partial)):
        return False
    parameter = inspect.signature(value).parameters.get("random_state")
    return parameter is not None and parameter.default is None


# Weights of rows.


def keyword_for_weights(estimator: Any) -> str:
    """The argument of its `fit` by which the rows' weights reach the model. If there is none, they are refused."""
    keyword = route_of_weights(estimator)
    if keyword is None:
        raise StatclfError(
            f"This {name_of(estimator)} cannot take weights for its rows, since its model has no sample_weight. "
            "Leave weights out, or use another estimator."
        )
    # With scikit-learn's routing turned on, each part says for itself whether it wants them.
    is_routed = from_extra("sklearn", "sklearn", "sklearn_model").get_config()["enable_metadata_routing"]
    return "sample_weight" if is_routed else keyword


def route_of_weights(estimator: Any) -> str | None:
    """The argument that carries weights, such as "ridge__sample_weight" for a pipeline, or None if none does."""
    if isinstance(estimator, library("pipeline").Pipeline):
        step, model = estimator.steps[-1]
        route = route_of_weights(model)
        return None if route is None else f"{step}__{route}"
    parameters = estimator.get_params(deep=False)
    inner = parameters.get("estimator", parameters.get("regressor"))
    route = route_of_weights(inner) if is_estimator(inner) else "sample_weight"
    if name_of(estimator) == "CalibratedClassifierCV" and route != "sample_weight":
        return None  # It would weight only the calibration, and not the model.
    arguments = inspect.signature(estimator.fit).parameters
    if "sample_weight" in arguments:
        return "sample_weight"
    # A search or a vote hands any keywords on to its models. Code of another library might swallow them.
    has_keywords = any(each.kind is each.VAR_KEYWORD for each in arguments.values())
    wraps_models = not parameters.keys().isdisjoint({"estimator", "estimators", "regressor"})
    return route if has_keywords and wraps_models and is_of_sklearn(estimator.fit) else None
