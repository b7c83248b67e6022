"""The ROC curve and the area under it, as in pROC."""

import sys
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of, quoted, warn
from statclf.evaluation.glmnet_measures import weighted_auc
from statclf.evaluation.scores import level_position
from statclf.formulas.evaluator import Evaluator, Memory
from statclf.formulas.formula import names_in_texts
from statclf.formulas.terms import expand
from statclf.formulas.values import plain
from statclf.inputs.doubtful_levels import why_not_numbers
from statclf.inputs.factors import as_class_vector, as_factor, labels_of
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.vectors import as_numbers, as_vector, check_lengths, kind_of
from statclf.models.core.call import Call, keeps_call
from statclf.models.core.fit import Record
from statclf.printing.numbers import format_number, report_digits, signif
from statclf.rlang.deparser import deparse
from statclf.rlang.parser import parse
from statclf.rlang.tree import Expression, Invocation, Name, Verbatim


class Auc(float):
    """An area under the curve: a number that prints as in R."""

    percent: bool

    def __new__(cls, value: float, percent: bool = False) -> Self:
        self = super().__new__(cls, value)
        self.percent = percent
        return self

    def __repr__(self) -> str:
        return self._printout(report_digits())

    def _printout(self, digits: int) -> str:
        return f"Area under the curve: {format_number(signif(float(self), digits))}{'%' * self.percent}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Roc(Record):
    """A sensitivity and a specificity for each threshold. `levels` names the controls, then the cases."""

    sensitivities: np.ndarray
    specificities: np.ndarray
    thresholds: np.ndarray
    direction: str
    cases: np.ndarray
    controls: np.ndarray
    auc: Auc
    levels: list[str]
    percent: bool
    call: Call | None = None

    def __repr__(self) -> str:
        assert self.call is not None
        given, shown = self.call.arguments, dict(self.call.shown)
        if isinstance(given["response"], str):
            terms, method = expand(given["response"], column_names(given["data"], "data")), "roc.formula"
            response, predictor = deparse(terms.response or Name("")), terms.term_labels[0]
            del shown["response"]
            shown = {"formula": parse(given["response"])} | shown
        else:
            shown |= {name: _named(shown[name], given[name]) for name in ("response", "predictor")}
            response, predictor, method = deparse(shown["response"]), deparse(shown["predictor"]), "roc.default"
        call = deparse(Invocation(method, tuple((name.replace("_", "."), each) for name, each in shown.items())), 60)
        return (
            f"\nCall:\n{call.replace(chr(10), '')}\n\n"
            f"Data: {predictor} in {len(self.controls)} controls ({response} {self.levels[0]}) {self.direction} "
            f"{len(self.cases)} cases ({response} {self.levels[1]}).\n{self.auc!r}"
        )


def _named(shown: Expression, values: Any) -> Expression:
    """A column that the caller has no variable for goes by its own name."""
    name = getattr(values, "name", None)
    return Name(name) if shown == Verbatim("<vector>") and isinstance(name, str) and name else shown


@keeps_call()
def roc(
    response: Any,
    predictor: Any = None,
    *,
    data: Any = None,
    levels: Any = None,
    percent: bool = False,
    na_rm: bool = True,
    direction: str = "auto",
    quiet: bool = True,
) -> Roc:
    """The ROC curve of the scores `predictor` for the two classes of `response`; or `roc("y ~ score", data=d)`.

    `levels` names the controls and then the cases, by default the first two levels. With `direction="<"` a high
    score means a case, and with ">" a low one. As in pROC, "auto" compares the groups' medians, which flatters a
    useless score. `quiet=False` reports these choices.

    `percent` gives the rates and the area from 0 to 100. `na_rm` leaves out rows with a missing value. The result has
    `thresholds`, `sensitivities`, `specificities` and `auc`, and `plot` draws it.

    R: `pROC::roc`.

    >>> roc("default ~ balance", data=data("Default")).auc
    Area under the curve: 0.948
    """
    if isinstance(response, str):
        response, predictor = _from_formula(response, predictor, data)
    elif predictor is None or data is not None:
        raise StatclfError('roc needs a response and a predictor, or a formula such as "y ~ score" and data=.')
    classes, scores = as_factor(response, "response"), _scores(predictor)
    check_lengths({"response": len(classes), "predictor": len(scores)})
    if not as_flag(na_rm, "na_rm") and (classes.isna() | np.isnan(scores)).any():
        raise StatclfError("response or predictor has a missing value. To leave such rows out, give na_rm=True.")
    names, (controls, cases) = _groups(classes, scores, levels)
    side = one_of(direction, "direction", ("auto", "<", ">"))
    side = side if side != "auto" else "<" if np.median(controls) <= np.median(cases) else ">"
    if not as_flag(quiet, "quiet"):
        choices = [f"Setting levels: control = {names[0]}, case = {names[1]}\n"] * (levels is None)
        sys.stderr.writelines(choices + [f"Setting direction: controls {side} cases\n"] * (direction == "auto"))
    sign, unit = (1 if side == "<" else -1), (100 if as_flag(percent, "percent") else 1)
    thresholds = _thresholds(sign * np.concatenate([controls, cases]))
    return Roc(
        sensitivities=unit * ((len(cases) - np.searchsorted(np.sort(sign * cases), thresholds)) / len(cases)),
        specificities=unit * (np.searchsorted(np.sort(sign * controls), thresholds) / len(controls)),
        thresholds=sign * thresholds + 0.0,
        direction=side,
        cases=cases,
        controls=controls,
        auc=Auc(unit * area(sign * controls, sign * cases), bool(percent)),
        levels=names,
        percent=bool(percent),
    )


def auc(response: Any, predictor: Any = None, **options: Any) -> Auc:
    """The area under a curve from `roc`, or under the one that `roc` makes of these arguments.

    It is the chance that a case outscores a control, with half for a tie.

    R: `pROC::auc`.

    >>> Default = data("Default")
    >>> auc(Default.default, Default.balance)
    Area under the curve: 0.948
    """
    if not isinstance(response, Roc):
        return roc(response, predictor, **options).auc
    if predictor is not None or options:
        raise StatclfError("auc of a curve takes no other argument: give them to roc. There is no partial area.")
    return response.auc


def area(controls: np.ndarray, cases: np.ndarray) -> float:
    is_case = np.repeat([0.0, 1.0], [len(controls), len(cases)])
    return float(weighted_auc(np.concatenate([controls, cases]), is_case, np.ones(len(is_case))))


def _from_formula(formula: str, predictor: Any, data: Any) -> tuple[Any, Any]:
    if predictor is not None:
        raise StatclfError('With a formula, name the data: roc("y ~ score", data=d).')
    names = column_names(data, "data")
    terms = expand(formula, names)
    evaluator = Evaluator(as_data(data, "data", names_in_texts(terms.formula)), Memory(), every_name=names)
    if terms.response is None or terms.order != [1] or terms.offsets:
        raise StatclfError(f'roc takes a formula with one predictor, such as "y ~ score", not {terms.formula}.')
    return plain(evaluator.per_row(terms.response)), plain(evaluator.per_row(terms.variables[terms.predictors[0]]))


def _scores(predictor: Any) -> np.ndarray:
    vector = as_vector(predictor, "predictor")
    if kind_of(vector) == "factor" and vector.ordered:
        # Levels that are rising numbers are the scores, and other levels are counted.
        values = pd.to_numeric(pd.Series(labels_of(vector.categories)), errors="coerce").to_numpy(float)
        is_rising = np.isfinite(values).all() and (np.diff(values) > 0).all()
        return np.append(values if is_rising else np.arange(len(values)) + 1, np.nan)[vector.codes]
    if kind_of(vector) in ("factor", "character"):
        raise StatclfError(
            "predictor must be numeric or an ordered factor. The classes come first: roc(truth, probabilities)."
            + why_not_numbers(vector)
        )
    scores = as_numbers(vector, "predictor")
    if np.isinf(scores).any():
        raise StatclfError("predictor has an infinite value, which no threshold lies beyond. Use finite scores.")
    return scores


def _groups(classes: pd.Categorical, scores: np.ndarray, levels: Any) -> tuple[list[str], list[np.ndarray]]:
    """The labels and the scores of the controls and of the cases."""
    labels = labels_of(classes.categories)
    if levels is None:
        places = np.unique(classes.codes[classes.codes >= 0]).tolist()
        found = quoted(labels[place] for place in places)
        if len(places) < 2:
            raise StatclfError(f"response must have two levels, but has only {found or 'missing values'}.")
        if len(places) > 2:
            warn(f"response has more than two levels ({found}), and only the first two are used. Choose with levels=.")
    else:
        places = [
            level_position(level, labels, "An entry of levels") for level in as_class_vector(levels, "levels").tolist()
        ]
        if len(places) != 2 or places[0] == places[1]:
            raise StatclfError("levels must be two different classes: the controls, then the cases.")
    groups = [scores[(classes.codes == place) & ~np.isnan(scores)] for place in places[:2]]
    for role, place, group in zip(("control", "case"), places, groups, strict=False):
        if not len(group):
            raise StatclfError(f"There is no {role}: no row of the class '{labels[place]}' has a score.")
    return [labels[place] for place in places[:2]], groups


def _thresholds(scores: np.ndarray) -> np.ndarray:
    """Between each two distinct scores, and beyond them all. A score that reaches the threshold means a case."""
    distinct = np.unique(scores)
    middles = distinct[:-1] / 2 + distinct[1:] / 2
    # Neighbouring floats have no number between them.
    return np.concatenate([[-np.inf], np.where(middles > distinct[:-1], middles, distinct[1:]), [np.inf]])
