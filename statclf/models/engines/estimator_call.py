"""The call of `sklearn_model`, in which the estimator's parameters are arguments like any other.

That lets `update` and `tune` change them. It differs from the call of another model in three ways:

- The estimator and its parameters are cloned when they are given, so later changes to the user's objects do nothing.
- A parameter that the user sets to None has the value None, as `max_depth` may. Elsewhere None removes an argument.
- A parameter may have the name of one of `sklearn_model`'s own arguments. `estimator__weights` is then the estimator's.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from statclf.errors import ArgumentError
from statclf.formulas.formula import formula_text, names_in_texts
from statclf.inputs.frames import column_names
from statclf.models.core.replay import Replay
from statclf.models.engines.estimators import (
    check_is_estimator,
    copy_of,
    is_estimator,
    name_of,
    parameter_names,
    parts_of,
    route_of_weights,
    text_of,
)
from statclf.rlang.state import within_fold
from statclf.rlang.tree import Verbatim

_LONGEST_SHOWN = 50  # characters. A longer value would swamp the "Call:" line, and the printout has it below.
# Folds take some rows of an argument that has one of these names, so a parameter must be kept under another.
_PER_ROW_ELSEWHERE = {"groups", "grouping", "foldid", "offset"}


class Given(Enum):
    """Stands among a call's arguments for a parameter that is set to None."""

    NONE = "None"


def values_of(parameters: Mapping[str, object]) -> dict[str, object]:
    """The parameters that a call holds, as the estimator is to get them."""
    return {name: None if value is Given.NONE else value for name, value in parameters.items()}


@dataclass(frozen=True, repr=False)
class EstimatorReplay(Replay):
    """The arguments of one call of `sklearn_model`, which can be changed and run again."""

    @classmethod
    def of(cls, function: Callable[..., Any], given: dict[str, Any]) -> Replay:
        """The call with the arguments that the user has typed. A matrix in the place of the formula is `x`."""
        check_is_estimator(given["estimator"])
        formula = formula_text(given.get("formula"))
        if isinstance(formula, str | None):
            return cls(function).changed_by_user(**given | {"formula": formula})
        renamed = {{"formula": "x", "data": "y"}.get(name, name): value for name, value in given.items()}
        if len(renamed) < len(given):
            raise ArgumentError("Give either a formula and data, or x and y.")
        return cls(function).changed_by_user(**renamed)

    def changed_by_user(self, **changes: Any) -> Replay:
        if "estimator" in changes:
            self._check_new_estimator(changes["estimator"])
        if self._means_own_weights(changes):
            changes["estimator__weights"] = changes.pop("weights")
        for name in changes.keys() & _PER_ROW_ELSEWHERE:
            changes[f"estimator__{name}"] = changes.pop(name)
        ours = self.parameters
        theirs = {name: value for name, value in changes.items() if name == "estimator" or name not in ours}
        copies = {name: Given.NONE if value is None else copy_of(value) for name, value in theirs.items()}
        changed = super().changed_by_user(**dict.fromkeys(self._outdated_by(theirs)) | changes | copies)
        shown = {name: Verbatim(_short_text(value)) for name, value in theirs.items()}
        return replace(changed, shown=changed.shown | shown)

    def _check_new_estimator(self, estimator: object) -> None:
        present = self.arguments.get("estimator")
        # A fold repeats what the user has asked for, from whichever estimator that chose.
        if present is not None and "estimator" in parameter_names(present) and not within_fold.get():
            raise ArgumentError(
                f"estimator could mean a new model, or the parameter of {name_of(present)} that has this name. For "
                "the parameter, write estimator__estimator. For a new model, call sklearn_model again."
            )
        check_is_estimator(estimator)

    def _means_own_weights(self, changes: Mapping[str, Any]) -> bool:
        """Whether `weights` can only be the estimator's parameter, as "distance" is for nearest neighbours.

        That is so if the estimator takes no weights for its rows, and the value could not be such weights either.
        """
        call = {**self.arguments, **changes}
        weights = changes.get("weights")
        estimator = call["estimator"]
        if not (isinstance(weights, str) or callable(weights)):
            return False
        if "weights" not in parameter_names(estimator) or route_of_weights(estimator) is not None:
            return False
        columns = [] if call.get("data") is None else column_names(call["data"], "data")
        return names_in_texts(weights).isdisjoint([*columns, *(call.get("env") or ())])

    def _outdated_by(self, changes: Mapping[str, object]) -> list[str]:
        """The earlier parameters that belong to an estimator or a step which these changes replace."""
        ours = self.parameters
        earlier = [name for name in self.arguments if name not in ours]
        if "estimator" in changes:
            return earlier
        steps = tuple(f"{name}__" for name in changes)
        return [name for name in earlier if name.startswith(steps)]

    @property
    def parameters(self) -> list[str]:
        """The names of `sklearn_model`'s own arguments."""
        declared = inspect.signature(self.function).parameters.values()
        return [each.name for each in declared if each.kind is not each.VAR_KEYWORD]

    def _order_shown(self) -> list[str]:
        return [name for name in dict.fromkeys([*self.parameters, *self.shown]) if name in self.shown]


def _short_text(value: object) -> str:
    """A value on one line. An estimator that holds others is only named, since it is long, and slow to write out."""
    placeholder = f"{name_of(value)}(...)" if is_estimator(value) else f"<{name_of(value)}>"
    if any(is_estimator(part) for part in parts_of(value) if part is not value):
        return placeholder
    text = " ".join(text_of(value).split())
    return text if len(text) <= _LONGEST_SHOWN else placeholder
