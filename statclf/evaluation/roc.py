"""The ROC curve and the area under it, as in R's package pROC.

The rows of one class are the *controls*, and those of the other the *cases*. For each threshold on a score, the
*sensitivity* is the share of the cases that it classes rightly, and the *specificity* that of the controls. The
*direction* is "<" if the controls have the lower scores, and ">" if they have the higher ones.
"""

import inspect
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from statclf.arguments import refuse_unknown, what_it_takes
from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, StatclfError, one_of, quoted, warn
from statclf.evaluation.delong import AucInterval, auc_interval
from statclf.evaluation.pooled import KnowsTruth, Pooled, pooled_classes
from statclf.evaluation.scores import level_position
from statclf.evaluation.swapped import naming_a_swap
from statclf.formulas.formula import names_in_texts
from statclf.formulas.terms import expand
from statclf.formulas.used_rows import chosen_rows
from statclf.inputs.accepted import FrameLike, Subset, VectorLike
from statclf.inputs.doubtful_levels import why_not_numbers
from statclf.inputs.factors import as_class_vector, as_factor, labels_of, recoded
from statclf.inputs.frames import as_data, column_names
from statclf.inputs.labels import Positions
from statclf.inputs.results import DataInR, ListInR, in_r
from statclf.inputs.rows import row_positions
from statclf.inputs.vectors import as_numbers, as_vector, check_lengths, kind_of
from statclf.internal import frozen_dataclass
from statclf.models.core.record import Replayable
from statclf.models.core.replay import Replay, keeps_call
from statclf.models.penalised.glmnet_measures import weighted_auc
from statclf.printing.numbers import format_number, report_digits, signif
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.kinds import NUMBERS, Kind, result
from statclf.rlang.parser import parse
from statclf.rlang.records import RECORDS, Trait, load, r_function
from statclf.rlang.results import Given
from statclf.rlang.state import Memory
from statclf.rlang.tree import Expression, Invocation, Name, Verbatim
from statclf.rlang.values import plain


class Auc(float):
    """An area under the curve: a number that prints as in R."""

    percent: bool
    _title = "Area under the curve"

    def __new__(cls, value: float, percent: bool = False) -> Self:
        self = super().__new__(cls, value)
        self.percent = percent
        return self

    def __repr__(self) -> str:
        return self._printout(report_digits())

    def _printout(self, digits: int) -> str:
        return f"{self._title}: {format_number(signif(float(self), digits))}{'%' * self.percent}"


@in_r.register
def _area_in_r(area: Auc) -> DataInR:
    return DataInR("auc numeric", float(area))


@frozen_dataclass
class HasArea(Replayable):
    """A result whose area the function `auc` gives."""

    auc: Auc


@frozen_dataclass
class Roc(HasArea):
    """A sensitivity and a specificity for each threshold. `levels` names the controls, then the cases."""

    sensitivities: np.ndarray
    specificities: np.ndarray
    thresholds: np.ndarray
    direction: str
    cases: np.ndarray
    controls: np.ndarray
    levels: list[str]
    percent: bool
    # Every row, even those that were left out, by which `roc_test` pairs two curves. None for `controls` and `cases`.
    original_response: pd.Series | None
    original_predictor: np.ndarray | None
    # For a curve made from `controls` and `cases`, those two as they were given, with missing values and row labels.
    _given_groups: tuple[pd.Series, ...] = ()
    _shows_ci: bool = False
    # For each row of `original_response`, a number that it shares with the other rows of its subject, if that is known.
    _groups: np.ndarray | None = None
    # If the rows are a subset of those that the user gave, their positions among those and the number of those.
    _subset: tuple[np.ndarray, int] | None = None

    def _made_by(self, replay: Replay) -> Self:
        """As in R, the call shows the arguments of the picture. Their values are not kept, since `ax` is a figure."""
        kept = {name: value for name, value in replay.arguments.items() if name in replay.parameters and name != "plot"}
        shown = {name: text for name, text in replay.shown.items() if name != "ax"}
        replay = replace(replay, arguments=kept, shown=shown)
        return replace(self, call=replay.call(), _replay=replay)

    def _row_codes(self) -> np.ndarray:
        """For each row of `original_response`: 0 for a control, 1 for a case, and -1 if the curve leaves it out."""
        assert self.original_response is not None and self.original_predictor is not None
        codes = recoded(self.original_response.array, self.levels)[0]
        return np.where(np.isnan(self.original_predictor), -1, codes)

    def _groups_by_class(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The groups of the cases, and those of the controls."""
        if self._groups is None:
            return None
        codes = self._row_codes()
        return self._groups[codes == 1], self._groups[codes == 0]

    def _interval(self) -> AucInterval:
        return auc_interval(self, 0.95)

    def __repr__(self) -> str:
        given = self._replay.arguments
        shown = dict(self._replay.shown)
        if given.get("direction") == "median":
            del shown["direction"]  # It is pROC's default, so R's call doesn't have it.
        if "formula" in given:
            terms = expand(given["formula"], column_names(given["data"], "data"))
            groups = self._groups_text(deparse(terms.response or Name("")), terms.term_labels[0])
        elif isinstance(given.get("response"), KnowsTruth):
            assert self.original_response is not None
            repeats = given["response"]._pooled("roc").repeats
            scores = f"held-out P({self.levels[1]})" + (f" of {repeats} repeats" if repeats > 1 else "")
            names = given.get("data_names", (self.original_response.name or "class", scores))
            groups = self._groups_text(*names)
        else:
            vectors = shown.keys() & {"response", "predictor", "controls", "cases"}
            shown |= {name: _named(shown[name], given[name]) for name in vectors}
            if shown.pop("data_names", None) is not None:
                shown |= dict(zip(("response", "predictor"), map(Verbatim, given["data_names"]), strict=False))
            if "response" in given:
                groups = self._groups_text(deparse(shown["response"]), deparse(shown["predictor"]))
            else:
                groups = f"{len(self.controls)} controls {self.direction} {len(self.cases)} cases"
        method = "roc.formula" if "formula" in given else "roc.default"
        arguments = tuple((name.replace("_", "."), each) for name, each in shown.items())
        call = deparse(Invocation(method, arguments), 60).replace("\n", "")  # pROC joins the lines again.
        interval = f"\n{self._interval()!r}" if self._shows_ci else ""
        return f"\nCall:\n{call}\n\nData: {groups}.\n{self.auc!r}{interval}"

    def _groups_text(self, response: str, predictor: str) -> str:
        return (
            f"{predictor} in {len(self.controls)} controls ({response} {self.levels[0]}) {self.direction} "
            f"{len(self.cases)} cases ({response} {self.levels[1]})"
        )


@in_r.register
def _curve_in_r(curve: Roc) -> ListInR:
    entries = (
        "percent sensitivities specificities thresholds direction cases controls fun.sesp auc call original.predictor "
        "original.response predictor response levels ci"
    )
    forms = {"call": None, "original.response": None, "ci": curve._interval}
    return ListInR(curve, "roc", entries, forms, {"ci": curve._shows_ci})


def _named(shown: Expression, values: Any) -> Expression:
    """A column that the caller has no variable for goes by its own name."""
    name = getattr(values, "name", None)
    return Name(name) if shown == Verbatim("<vector>") and isinstance(name, str) and name else shown


def by_medians(given: Given) -> dict[str, str]:
    """pROC's choice of direction, for a function that is given the scores and not a curve."""
    return {"direction": "median"} if "predictor" in given or given.first.r_class == "formula" else {}


@r_function(
    "pROC::roc",
    returns=result("roc", sensitivities=NUMBERS, specificities=NUMBERS, thresholds=NUMBERS, auc=Kind()),
    traits=Trait.IGNORES_NAMES,
    dropped="auc=True smooth=False algorithm",
    formula_formals="response data",
    among_columns="subset",
    r_defaults={"direction": "median"},
)
@keeps_call()
def roc(
    response: VectorLike | str | KnowsTruth | None = None,
    predictor: VectorLike | FrameLike | None = None,
    *,
    controls: VectorLike | None = None,
    cases: VectorLike | None = None,
    formula: str | None = None,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    levels: VectorLike | None = None,
    percent: bool = False,
    na_rm: bool = True,
    direction: str = "auto",
    quiet: bool = True,
    ci: bool = False,
    data_names: Sequence[str] | None = None,
    plot: bool = False,
    **picture: object,
) -> Roc:
    """The ROC curve of the scores `predictor` for the two classes of `response`; or `roc("y ~ score", data=d)`.

    `subset` chooses rows, as in `lm`. `roc(controls=, cases=)` takes the scores of each class instead. Of a
    result of `cross_validate`, it is the curve of the held-out probabilities of the positive class.

    `levels` names the controls and then the cases, and is needed with more than two classes. With `direction="<"` a
    high score means a case, and with ">" a low one. "auto" takes scores from 0 to 1 as probabilities of a case, and
    for other scores compares the groups' medians, as pROC does. "median" compares them for any scores.
    `quiet=False` reports these choices.

    `percent` gives the rates and the area from 0 to 100. `na_rm` leaves out rows with a missing value. The result has
    `thresholds`, `sensitivities`, `specificities` and `auc`, and `plot` draws it. `data_names` are what the printout
    calls the response and the scores. With `ci` it also shows the interval of `ci_auc`.

    `plot=True` also draws the curve. Further arguments, such as `col` and `print_auc`, then go to `plot_roc`.

    >>> roc("default ~ balance", data=data("Default")).auc
    Area under the curve: 0.948
    """
    if not as_flag(plot, "plot"):
        _refuse_unused(picture)
    if isinstance(response, KnowsTruth):
        others = {"predictor": predictor, "controls": controls, "cases": cases, "formula": formula, "data": data}
        pooled = pooled_classes(response, "roc", **others, subset=subset)
        options = {"percent": percent, "na_rm": na_rm, "quiet": quiet, "ci": ci, "plot": plot}
        return _of_held_out(pooled, levels, direction, **options, **picture)
    drops_missing = as_flag(na_rm, "na_rm")
    vectors = {"response": response, "predictor": predictor, "controls": controls, "cases": cases}
    given = {name for name, value in (vectors | {"formula": formula, "data": data}).items() if value is not None}
    groups: tuple[pd.Series, ...] = ()
    if given == {"controls", "cases"} and subset is None and levels is None:
        names = ["0", "1"]  # as in pROC
        original = None
        scores = None
        chosen = None
        groups = (_group_scores(controls, "controls", drops_missing), _group_scores(cases, "cases", drops_missing))
        control_scores, case_scores = (each.dropna().to_numpy(copy=True) for each in groups)
    elif given in ({"response", "predictor"}, {"formula", "data"}):
        pairs = _of_vectors(response, predictor, subset) if formula is None else _of_formula(formula, data, subset)
        with naming_a_swap(pairs.raw_response, pairs.predictor, pairs.unswapped):
            classes, scores, chosen = _chosen_pairs(pairs, drops_missing)
            names, (control_scores, case_scores) = _groups(classes, scores, levels)
        source = data if response is None else response
        original = pd.Series(classes, _row_labels(source if subset is None else None, len(classes)))
    else:
        raise ArgumentError(
            'roc needs a response and a predictor, or a formula such as "y ~ score" and data=, or controls= and cases= '
            f"with no subset or levels. {what_it_takes(inspect.signature(roc))}"
        )
    asked = one_of(direction, "direction", ("auto", "median", "<", ">"))
    side = asked if asked in ("<", ">") else _direction(control_scores, case_scores, names, asked == "median")
    if not as_flag(quiet, "quiet"):
        if levels is None and "controls" not in given:
            sys.stderr.write(f"Setting levels: control = {names[0]}, case = {names[1]}\n")
        if side != asked:
            sys.stderr.write(f"Setting direction: controls {side} cases\n")
    sign = 1 if side == "<" else -1  # A high score times this sign always means a case.
    unit = 100 if as_flag(percent, "percent") else 1
    thresholds, sensitivities, specificities = _curve(sign * control_scores, sign * case_scores)
    curve = Roc(
        sensitivities=unit * sensitivities,
        specificities=unit * specificities,
        thresholds=sign * thresholds + 0.0,  # Adding zero turns −0 into 0.
        direction=side,
        cases=case_scores,
        controls=control_scores,
        auc=Auc(unit * area(sign * control_scores, sign * case_scores), bool(percent)),
        levels=names,
        original_response=original,
        original_predictor=scores,
        _given_groups=groups,
        _subset=chosen,
        _shows_ci=as_flag(ci, "ci"),
        percent=bool(percent),
    )
    if plot:
        _draw(curve, picture)
    return curve


def _draw(curve: Roc, picture: Mapping[str, object]) -> None:
    """The plots are a higher layer, so `plot_roc` is found by its record, as a formula finds R's functions."""
    load("statclf.plots")
    plot_roc = RECORDS["pROC::plot.roc"].function
    assert plot_roc is not None
    plot_roc(curve, **picture)


def _refuse_unused(picture: Mapping[str, object]) -> None:
    own = [name for name in inspect.signature(roc).parameters if name != "picture"]
    try:
        refuse_unknown("roc", picture, own)
    except ArgumentError as error:
        raise ArgumentError(f"{error} With plot=True it also takes the arguments of plot_roc.") from None


@r_function("pROC::auc", traits=Trait.IGNORES_NAMES, r_defaults=by_medians)
def auc(
    response: HasArea | VectorLike | str | KnowsTruth | None = None,
    predictor: VectorLike | FrameLike | None = None,
    **options: object,
) -> Auc:
    """The area under a curve from `roc`, or under the one that `roc` makes of these arguments.

    It is the chance that a case outscores a control, with half for a tie.

    >>> Default = data("Default")
    >>> auc(Default.default, Default.balance)
    Area under the curve: 0.948
    """
    if not isinstance(response, HasArea):
        with naming_a_swap(response, predictor, "auc(truth, scores)"):
            return roc(response, predictor, **options).auc  # type: ignore[arg-type]
    if predictor is not None or options:
        raise ArgumentError("auc of a curve takes no other argument: give them to roc. There is no partial area.")
    return response.auc


def _of_held_out(pooled: Pooled, levels: VectorLike | None, direction: str, **options: Any) -> Roc:
    """The curve of the cases' held-out probability. By default they are the positive class, against all the others."""
    probabilities = pooled.class_probabilities("roc")
    truth = pooled.truth
    labels = labels_of(truth.array.categories)
    if levels is not None:
        case = _places_of(levels, labels)[1]
    elif pooled.positive is None:
        raise StatclfError(
            f"A curve compares two classes, but the response has {quoted(labels)}. Name the controls and the cases "
            'with levels=. For one area over all the classes, give cross_validate metric="auc".'
        )
    else:
        case = level_position(pooled.positive, labels, "positive")
        levels = [labels[1 - case] if len(labels) == 2 else f"not {labels[case]}", labels[case]]
        if len(labels) > 2:
            is_case = (truth.array.codes == case).astype(int)
            truth = pd.Series(pd.Categorical.from_codes(is_case, levels), truth.index)
    pooled.check_can_be_ranked("roc")
    # These are known to be the probabilities of a case, so a bad model's curve must not be turned round.
    side = "<" if direction in ("auto", "median") else direction
    curve = roc(truth, probabilities.iloc[:, case], levels=levels, direction=side, **options)
    return replace(
        curve,
        original_response=truth.rename(pooled.truth.name),
        _groups=pooled.groups,
        _subset=(pooled.positions, pooled.size),
    )


def _curve(controls: np.ndarray, cases: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The thresholds, with the sensitivity and the specificity at each, where a high score means a case."""
    controls = np.sort(controls)
    cases = np.sort(cases)
    thresholds = _thresholds(np.concatenate([controls, cases]))
    cases_found = len(cases) - np.searchsorted(cases, thresholds)
    controls_found = np.searchsorted(controls, thresholds)
    return thresholds, cases_found / len(cases), controls_found / len(controls)


def area(controls: np.ndarray, cases: np.ndarray) -> float:
    """The area under the curve, where a high score means a case."""
    is_case = np.repeat([0.0, 1.0], [len(controls), len(cases)])
    return float(weighted_auc(np.concatenate([controls, cases]), is_case, np.ones(len(is_case))))


def _direction(controls: np.ndarray, cases: np.ndarray, names: list[str], only_by_medians: bool) -> str:
    """pROC's choice by the medians, except that reversing probabilities would make a bad model look good."""
    if np.median(controls) <= np.median(cases):
        return "<"
    if only_by_medians or min(controls.min(), cases.min()) < 0 or max(controls.max(), cases.max()) > 1:
        return ">"
    warn(
        f"The scores lie from 0 to 1, so they are taken as probabilities of the class {quoted(names[1:])}, although "
        f"their median is higher in the class {quoted(names[:1])}. R would reverse them. If they are probabilities of "
        f'{quoted(names[:1])}, give direction=">". If not, the model is worse than chance, and direction="<" says so.'
    )
    return "<"


class _Pairs(NamedTuple):
    """The response and the predictor as they were given, from either form of the call."""

    response: Any
    raw_response: Any  # the response before a formula has made a factor of it, when it may still look like scores
    predictor: Any
    subset: Any  # a mask or row numbers for the two vectors, or None
    rows: np.ndarray | None  # the positions that the subset of a formula has chosen, or None
    unswapped: str  # what to write if the two are the wrong way round


def _of_vectors(response: object, predictor: object, subset: Subset | None) -> _Pairs:
    if isinstance(subset, str):
        raise StatclfError('A subset in a string needs a formula and data: roc("y ~ score", data=d, subset="x > 0").')
    return _Pairs(response, response, predictor, subset, None, "roc(truth, scores)")


def _chosen_pairs(
    pairs: _Pairs, drops_missing: bool
) -> tuple[pd.Categorical, np.ndarray, tuple[np.ndarray, int] | None]:
    """The class and the score of each row of the subset; and the rows' positions, with the number of all the rows."""
    classes = as_factor(pairs.response, "response")
    scores = _scores(pairs.predictor, "predictor")
    check_lengths({"response": len(classes), "predictor": len(scores)})
    rows = pairs.rows
    if pairs.subset is not None:
        rows = row_positions(pairs.subset, len(scores), "subset", missing_is_false=True)
    chosen = None if rows is None else (rows, len(scores))
    if rows is not None:
        classes = classes[rows]
        scores = scores[rows]
    if not drops_missing and (classes.isna() | np.isnan(scores)).any():
        raise StatclfError("response or predictor has a missing value. To leave such rows out, give na_rm=True.")
    return classes, scores, chosen


def _row_labels(source: object, count: int) -> pd.Index:
    """The labels of a pandas column or frame, and positions for anything else."""
    return source.index if isinstance(source, pd.Series | pd.DataFrame) else Positions(count)


def _group_scores(given: Any, name: str, drops_missing: bool) -> pd.Series:
    """The scores that were given as `controls` or `cases`, with their gaps and row labels."""
    scores = _scores(given, name)
    is_missing = np.isnan(scores)
    if is_missing.any() and not drops_missing:
        raise StatclfError(f"{name} has a missing value. To leave it out, give na_rm=True.")
    if is_missing.all():
        raise StatclfError(f"{name} has no score. A curve needs both controls and cases.")
    return pd.Series(scores, _row_labels(given, len(scores)), copy=True)


def _of_formula(formula: str, data: Any, subset: Any) -> _Pairs:
    """The two sides of a formula such as "y ~ score", computed from the data."""
    names = column_names(data, "data")
    terms = expand(formula, names)
    columns = as_data(data, "data", names_in_texts(terms.formula, subset))
    evaluator = Evaluator(columns, Memory(), every_name=names)
    if terms.response is None or terms.order != [1] or terms.offsets:
        raise StatclfError(f'roc takes a formula with one predictor, such as "y ~ score", not {terms.formula}.')
    if isinstance(terms.response, Name):
        # as.factor() keeps the digits of classes that are long integers, which a formula would read as floats.
        response = plain(evaluator.per_row(Invocation("as.factor", ((None, terms.response),))))
        raw_response = columns.get(terms.response.name)
    else:
        response = plain(evaluator.per_row(terms.response))
        raw_response = response
    predictor = plain(evaluator.per_row(terms.variables[terms.predictors[0]]))
    rows = chosen_rows(parse(subset) if isinstance(subset, str) else subset, evaluator)
    unswapped = f'"{terms.term_labels[0]} ~ {deparse(terms.response)}"'
    return _Pairs(response, raw_response, predictor, None, rows, unswapped)


def _scores(predictor: Any, name: str) -> np.ndarray:
    """Numbers or an ordered factor as finite scores, with NaN for a missing one."""
    vector = as_vector(predictor, name)
    if kind_of(vector) == "factor" and vector.ordered:
        # Levels that are rising numbers are the scores, and other levels are counted.
        values = pd.to_numeric(pd.Series(labels_of(vector.categories)), errors="coerce").to_numpy(float)
        is_rising = np.isfinite(values).all() and (np.diff(values) > 0).all()
        return np.append(values if is_rising else np.arange(len(values)) + 1, np.nan)[vector.codes]
    if kind_of(vector) in ("factor", "character"):
        raise StatclfError(
            f"{name} must be numeric or an ordered factor. The true classes come first, and then scores such as "
            "probabilities, not predicted classes: roc(truth, probabilities)." + why_not_numbers(vector)
        )
    scores = as_numbers(vector, name)
    if np.isinf(scores).any():
        raise StatclfError(f"{name} has an infinite value, which no threshold lies beyond. Use finite scores.")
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
            raise StatclfError(
                f"response has more than two levels ({found}), and a curve compares two. Name the controls and the "
                "cases with levels=, or set one class against the rest, as in roc(y == level, score)."
            )
    else:
        places = _places_of(levels, labels)
    groups = [scores[(classes.codes == place) & ~np.isnan(scores)] for place in places[:2]]
    for role, place, group in zip(("control", "case"), places, groups, strict=False):
        if not len(group):
            raise StatclfError(f"There is no {role}: no row of the class '{labels[place]}' has a score.")
    return [labels[place] for place in places[:2]], groups


def _places_of(levels: Any, labels: list[str]) -> list[int]:
    """Where the user's two `levels` stand among the labels of the classes."""
    given = as_class_vector(levels, "levels").tolist()
    places = [level_position(level, labels, "An entry of levels") for level in given]
    if len(places) != 2 or places[0] == places[1]:
        raise StatclfError("levels must be two different classes: the controls, then the cases.")
    return places


def _thresholds(scores: np.ndarray) -> np.ndarray:
    """A threshold between each two distinct scores, and one beyond each end. A score that reaches it means a case."""
    distinct = np.unique(scores)
    middles = distinct[:-1] / 2 + distinct[1:] / 2
    # Neighbouring floats have no number between them.
    return np.concatenate([[-np.inf], np.where(middles > distinct[:-1], middles, distinct[1:]), [np.inf]])
