"""The search that chose a fit's terms, which cross-validation must do again in each fold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from statclf.models.core.fit import Fit


@dataclass(frozen=True)
class TermSearch:
    """It began from a model of this `formula` and these `contrasts`, and each of its `stages` led to another fit.

    It holds no data, so that a pickled fit gains no columns by it.
    """

    formula: str
    contrasts: Mapping[str, object] | None
    stages: tuple[Callable[["Fit"], "Fit"], ...]

    @classmethod
    def record(cls, start: "Fit", stage: Callable[["Fit"], "Fit"], result: "Fit") -> None:
        """Note on `result`, which must be new, that `stage` made it from `start`."""
        earlier = start._search or cls(start.formula, start.call.arguments.get("contrasts"), ())
        vars(result)["_search"] = cls(earlier.formula, earlier.contrasts, (*earlier.stages, stage))

    def run(self, start: "Fit") -> "Fit":
        for stage in self.stages:
            start = stage(start)
        return start
