"""`Method`, which is all that caret's `train` knows of one model. methods.py has the table of them.

A *candidate* gives a value to each tuning parameter of a method, such as `{"alpha": 1, "lambda": 0.1}`, and a *grid* is
a frame with a row for each candidate. A method fits to `x`, a frame of numbers, and `y`, numbers or classes. The `x` of
a tree may also have factors.
"""

from collections.abc import Callable, Mapping
from dataclasses import field, replace
from enum import Flag, auto
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from statclf.evaluation.paths import Path, paths_of
from statclf.internal import internal_dataclass
from statclf.models.core.call import Call
from statclf.models.core.fit import Fit
from statclf.models.prepared.ties import MODELS_OWN
from statclf.rlang.records import parameter_for
from statclf.rlang.tree import Verbatim

Candidate: TypeAlias = Mapping[str, Any]
Arguments: TypeAlias = dict[str, Any]

OUTCOME = ".outcome"  # caret's name for the response in the data of a final model


class Outcome(Flag):
    """The kinds of response."""

    NUMBER = auto()
    TWO_CLASSES = auto()
    MANY_CLASSES = auto()
    CLASSES = TWO_CLASSES | MANY_CLASSES
    ANY = NUMBER | CLASSES

    @classmethod
    def of(cls, class_count: int | None) -> "Outcome":
        if class_count is None:
            return cls.NUMBER
        return cls.TWO_CLASSES if class_count == 2 else cls.MANY_CLASSES

    @classmethod
    def of_response(cls, y: pd.Series) -> "Outcome":
        return cls.of(len(y.dtype.categories) if isinstance(y.dtype, pd.CategoricalDtype) else None)


class Parameter(NamedTuple):
    label: str  # on the axis of a plot
    larger_is_simpler: bool = False


def _no_grid(x: pd.DataFrame, y: pd.Series, length: int) -> pd.DataFrame:
    return pd.DataFrame({"parameter": ["none"]})


def as_formula(x: pd.DataFrame, y: pd.Series) -> Arguments:
    return {"formula": f"{OUTCOME} ~ .", "data": x.assign(**{OUTCOME: y.array})}


def as_matrix(x: pd.DataFrame, y: pd.Series) -> Arguments:
    return {"x": x, "y": y.array}


def as_groups(x: pd.DataFrame, y: pd.Series) -> Arguments:
    return {"x": x, "grouping": y.array}


@internal_dataclass(eq=False, kw_only=True)
class Method:
    """All that `train` knows of one model. The defaults suit a model that has nothing to tune."""

    label: str  # the heading of the printout
    model: Callable[..., Fit]
    outcomes: Outcome
    parameters: Mapping[str, Parameter] = field(default_factory=lambda: {"parameter": Parameter("parameter")})
    # Among equally good candidates the simplest is chosen, judged by the last parameter first unless this is set.
    first_parameter_decides: bool = False
    grid: Callable[[pd.DataFrame, pd.Series, int], pd.DataFrame] = _no_grid  # for a `tuneLength`
    rows: Callable[[pd.DataFrame, pd.Series], Arguments] = as_formula  # how the model takes x and y
    arguments: Callable[[Candidate, Outcome], Arguments] = lambda candidate, outcome: {}
    options: tuple[str, ...] = ()  # further arguments of the model, which the user may give
    read_options: Callable[[Arguments], Arguments] = dict  # from those to what the model is given
    for_probabilities: Arguments = field(default_factory=dict)  # what the model needs in order to give any
    splits_factors: bool = False  # In a call with x and y, it takes a factor whole and not as dummies.
    takes_gaps: bool = False  # It can fit and predict rows that lack some predictors.
    finished: Callable[[Fit, Candidate], Fit] = lambda fit, candidate: fit  # what caret adds to the model's fit
    path: str = ""  # a parameter for all of whose values one fit answers (evaluation/paths.py)
    own_path: Path | None = None  # how it does so, if not as for `tune`
    path_option: str = ""  # the option that stands for `path`, if without it the model fits a long path of its own
    may_fail: bool = False  # Some resamples or candidates may not suit it, which then have no scores.
    # If the model has them, a fit's out-of-bag predictions, and for classes the votes.
    out_of_bag: Callable[[Any], tuple[pd.Series, pd.DataFrame | None]] | None = None

    # What follows serves to agree with R, in random draws and in printouts.
    shares_fits_in_r: bool = False  # caret too fits only once for the values of `path`, and so draws one seed for them.
    columns: tuple[str, ...] = ()  # the order of the parameters in the tables, if it is not that of `parameters`
    keeps_order_of_grid: bool = False  # The tables have the parameters in the order of the columns of `tuneGrid`.
    refuses_constants_in_r: bool = False
    has_like_r: bool = True
    call: str = ""  # as the final model shows it
    ties: str = "first"  # the rule that decides among equally probable classes (models/prepared/ties.py)
    ties_are_common: bool = False  # If not, the final model uses that rule only with `like_r`.
    drops_row_names: Outcome = Outcome(0)  # for which responses R's predictions have no row names
    lacks_row_names: Callable[[Any], bool] = lambda final: False  # whether this final model's have none even so
    has_fitted_values: bool = False
    has_residuals: bool = False  # R takes them from the final model, although it has no fitted values.

    def fit(self, x: pd.DataFrame, y: pd.Series, candidate: Candidate, options: Arguments, like_r: bool) -> Fit:
        """Fit one candidate. The user's `options` replace the method's own arguments."""
        arguments = self.rows(x, y) | self.arguments(candidate, Outcome.of_response(y)) | self.read_options(options)
        if like_r and self.has_like_r:
            arguments["like_r"] = True
        fit = self.model(**arguments)
        return replace(fit, call=Call(fit.call.name, Verbatim(self.call))) if self.call else fit

    def path_of(self, fit: Fit) -> Path:
        """How this fit answers for the values of `path`."""
        paths = paths_of(fit)
        return self.own_path or paths.get(self.path) or paths[parameter_for(self.path)]

    def tie_rule(self, like_r: bool, class_probs: bool) -> str:
        """The name of the rule. One that cannot always agree with R says so in a port."""
        if self.ties == MODELS_OWN and self.for_probabilities and class_probs:
            return "first"  # As in R, the classes then follow the probabilities.
        return "second_with_warning" if like_r and self.ties == "second" else self.ties

    @property
    def takes_factors(self) -> bool:
        """Whether a call with `x` and `y` may have factors in `x`, which only a formula turns into dummies."""
        return self.rows is as_formula or self.splits_factors

    def columns_of(self, grid: pd.DataFrame) -> list[str]:
        """The parameters in the order of the tables of this grid."""
        if self.keeps_order_of_grid:
            return list(grid.columns)
        return list(self.columns if self.columns and len(grid) > 1 else self.parameters)

    def simplest_first(self, grid: pd.DataFrame) -> pd.DataFrame:
        names = list(self.parameters)[:: 1 if self.first_parameter_decides else -1]
        rising = [not self.parameters[name].larger_is_simpler for name in names]
        return grid.sort_values(names, ascending=rising, kind="stable")
