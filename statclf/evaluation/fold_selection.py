"""Choosing a model's variables inside a training fold, so that the held-out rows have no say in the choice.

The argument `select` of `cross_validate` is either a function of the fold's fit, or the result of a selection such as
`filter_features`, whose call (a `Replay`) is run again on the fold's training rows. `selector` turns both into a
`Selector`. `Refits` holds a fit's rows, and can fit its model to any of them.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from statclf.base.bag_of_words import BagOfWords
from statclf.errors import StatclfError, listing
from statclf.evaluation.refits import Refits, call_on_rows, in_a_fold, is_supervised
from statclf.formulas.formula import DOT, sides, two_sided
from statclf.formulas.terms import updated
from statclf.inputs.features import as_features
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_numbers
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, replay_of
from statclf.models.core.record import Replayable
from statclf.models.core.replay import Replay
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import names_in

# It takes a fold's training rows. It gives the `Refits` that can predict by the chosen model, and that model's fit.
Selector: TypeAlias = Callable[[np.ndarray], tuple[Refits, Fit]]


def selector(select: object, refits: Refits) -> Selector | None:
    """Read the user's `select`, which may be None."""
    if select is None:
        return None
    if callable(select):
        return _by_function(select, refits)
    if not isinstance(select, Replayable) or not hasattr(select, "selected"):
        raise StatclfError(
            "select must be something that each fold can do again: a result of filter_features or select_features, "
            "or a function of the fold's fit, such as lambda f: step(f, trace=0)."
        )
    return _by_repeating(select, refits)


def _by_function(select: Callable[[Fit], object], refits: Refits) -> Selector:
    @in_a_fold()
    def selected(rows: np.ndarray) -> tuple[Refits, Fit]:
        return _model_of(select(refits.fitted_to(rows)), refits, rows)

    return selected


def _by_repeating(selection: Replayable, refits: Refits) -> Selector:
    """Run the selection's call again in each fold."""
    for source in _calls_of_fits(selection).values() or [replay_of(selection)]:
        if source.size != refits.replay.size:
            raise StatclfError(
                f"select was computed on data of {source.size} rows, and the fit on {refits.replay.size}. "
                "Give both the same data."
            )

    @in_a_fold()
    def selected(rows: np.ndarray) -> tuple[Refits, Fit]:
        return _refitted(selection_on_rows(selection, refits.positions[rows], refits.replay.groups), refits, rows)

    return selected


def selection_on_rows(selection: Replayable, positions: np.ndarray, groups: np.ndarray | None = None) -> Replayable:
    """The result of the selection's call on only these rows of its data.

    `groups` numbers the group of each row of the data, if the selection's own folds must keep such groups whole.
    """
    calls = _calls_of_fits(selection)
    if groups is not None:
        calls = {name: replace(each, groups=groups) for name, each in calls.items()}
    fits = {name: call_on_rows(each, positions).run() for name, each in calls.items()}
    return call_on_rows(replay_of(selection), positions).changed(**fits).run()


def _calls_of_fits(selection: Replayable) -> dict[str, Replay]:
    """A selection has its rows from its own data, or else from the fit that it started with, which must be refitted."""
    given = replay_of(selection).arguments
    return {} if "data" in given else {name: replay_of(each) for name, each in given.items() if isinstance(each, Fit)}


def selected_on_all_rows(select: object, fit: Fit) -> Fit:
    """The model that `select` chooses when it is given all the rows of the fit."""
    if callable(select):
        result = select(fit)
        model = result if is_supervised(result) else getattr(result, "fit", None)
        if is_supervised(model):
            return model
    refits = Refits.of(fit, "select", every_column=True, meaning="sampling")
    every_row = np.arange(len(refits))
    if not callable(select):
        result = selection_on_rows(cast(Replayable, select), refits.positions)
    chosen, _ = _refitted(result, refits, every_row)
    if chosen.formula is None:
        if not isinstance(chosen.replay.arguments["x"], pd.DataFrame | BagOfWords):
            raise StatclfError(
                "The columns of x have no names, by which the chosen model could find its own in new data. Give x as "
                "a data frame, to the fit and to the selection."
            )
        return chosen.replay.run()
    formula = two_sided(fit.terms.response, sides(chosen.formula)[1])
    return refits.training.refitted(formula, refits.training.rows)


def _model_of(result: Any, refits: Refits, rows: np.ndarray) -> tuple[Refits, Fit]:
    """Use the fit that the user's function has returned. If it has returned only a choice of variables, fit those."""
    model: Any = result if is_supervised(result) else getattr(result, "fit", None)
    if not is_supervised(model):
        return _refitted(result, refits, rows)
    if replay_of(model).size > len(rows):
        raise StatclfError("select returned a fit to more than the fold's training rows. Start from the fit it gets.")
    if design_of(model).has_formula and design_of(refits.fit).has_formula:
        _check_response(model.formula, refits)
    return refits, model


def _refitted(result: Any, refits: Refits, rows: np.ndarray) -> tuple[Refits, Fit]:
    """Fit the original model to these rows, with the variables that `result` has chosen."""
    if not design_of(refits.fit).has_formula:
        chosen = _with_columns(getattr(result, "selected", None), refits)
    else:
        formula = result if isinstance(result, str) else getattr(result, "formula", None)
        if not isinstance(formula, str):
            raise StatclfError(
                f"select must give a fit, a formula or a result with one, not a {type(result).__name__}."
            )
        _check_response(formula, refits)
        chosen = refits.with_formula(updated(refits.fit.terms, two_sided(None, sides(formula)[1])))
    return chosen, chosen.fitted_to(rows)


def _check_response(formula: str, refits: Refits) -> None:
    """Refuse a chosen formula whose response is not that of the fit."""
    response = sides(formula)[0]
    own = [sides(call.arguments["formula"])[0] or DOT for call in (refits.training.replay, refits.replay)]
    if response is None or response in (DOT, *own):
        return
    # y and factor(y) are the same classes.
    if not (refits.has_classes and names_in(response) == names_in(own[0])):
        raise StatclfError(f"select gave a model of {deparse(response)}, but the fit is of {deparse(own[0])}.")


def _with_columns(selected: Any, refits: Refits) -> Refits:
    """For a fit to a matrix `x`: the same model with only the selected columns, and their penalty factors."""
    if selected is None:
        raise StatclfError("For a fit to a matrix, select must give a fit, or a result of filter_features(x, y).")
    x = refits.replay.arguments["x"]
    selected = list(selected)
    features = None if isinstance(x, pd.DataFrame) else as_features(x, "x")
    columns = x.columns if features is None else features.columns
    if not set(selected) <= set(columns):
        # A selection may give as text the labels that x has as numbers.
        columns = columns.map(str) if features is None else features.names
    places = columns.get_indexer(selected)
    if (places < 0).any():
        raise StatclfError(f"select chose {listing(np.array(selected)[places < 0])}, which the fit's x lacks.")
    if isinstance(x, BagOfWords):
        places = np.sort(places)
        chosen_x: Any = x[selected]
    else:
        chosen_x = x.iloc[:, places] if features is None else features.matrix[:, places]
    every_label = x.columns if features is None else features.columns
    factors = by_label(refits.replay.arguments.get("penalty_factor"), every_label, "penalty_factor", "column")
    by_column = {} if factors is None else {"penalty_factor": as_numbers(factors, "penalty_factor")[places]}
    return replace(refits, replay=refits.replay.changed(x=chosen_x, **by_column))
