"""Choosing a model's variables inside a training fold, so that the held-out rows have no say in the choice."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.base.bag_of_words import BagOfWords
from statclf.errors import StatclfError, listing
from statclf.evaluation.refits import Refits, in_a_fold, is_supervised, narrowed
from statclf.formulas.formula import DOT, sides, two_sided
from statclf.formulas.terms import updated
from statclf.inputs.features import as_features
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_numbers
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, replay_of
from statclf.models.core.record import Replayable
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import names_in

# From the training rows to the chosen model's fit, and the means to predict other rows with it.
Selector: TypeAlias = Callable[[np.ndarray], tuple[Refits, Fit]]


def selector(select: object, refits: Refits) -> Selector | None:
    if select is None:
        return None
    if callable(select):
        return in_a_fold()(lambda rows: _model_of(select(refits.fitted_to(rows)), refits, rows))
    if not isinstance(select, Replayable) or not hasattr(select, "selected"):
        raise StatclfError(
            "select must be something that each fold can do again: a result of filter_features or select_features, "
            "or a function of the fold's fit, such as lambda f: step(f, trace=0)."
        )
    # A selection has its rows from its own data, or else from the fit that it started with.
    call = replay_of(select)
    fits = {name: replay_of(value) for name, value in call.arguments.items() if isinstance(value, Fit)}
    fits = {} if "data" in call.arguments else fits
    for source in list(fits.values()) or [call]:
        if source.size != refits.replay.size:
            raise StatclfError(
                f"select was computed on data of {source.size} rows, and the fit on {refits.replay.size}. "
                "Give both the same data."
            )

    @in_a_fold()
    def replayed(rows: np.ndarray) -> tuple[Refits, Fit]:
        positions = refits.positions[rows]
        changes = {name: narrowed(each, positions).run() for name, each in fits.items()}
        return _refitted(narrowed(call, positions).changed(**changes).run(), refits, rows)

    return replayed


def _model_of(result: Any, refits: Refits, rows: np.ndarray) -> tuple[Refits, Fit]:
    model: Any = result if is_supervised(result) else getattr(result, "fit", None)
    if not is_supervised(model):
        return _refitted(result, refits, rows)
    if replay_of(model).size > len(rows):
        raise StatclfError("select returned a fit to more than the fold's training rows. Start from the fit it gets.")
    if design_of(model).has_formula and design_of(refits.fit).has_formula:
        _check_response(model.formula, refits)
    return refits, model


def _refitted(result: Any, refits: Refits, rows: np.ndarray) -> tuple[Refits, Fit]:
    """The fit's own model with the variables that were chosen."""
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
    response = sides(formula)[0]
    own = [sides(call.arguments["formula"])[0] or DOT for call in (refits.training.replay, refits.replay)]
    if response is None or response in (DOT, *own):
        return
    # y and factor(y) are the same classes.
    if not (refits.has_classes and names_in(response) == names_in(own[0])):
        raise StatclfError(f"select gave a model of {deparse(response)}, but the fit is of {deparse(own[0])}.")


def _with_columns(selected: Any, refits: Refits) -> Refits:
    if selected is None:
        raise StatclfError("For a fit to a matrix, select must give a fit, or a result of filter_features(x, y).")
    x = refits.replay.arguments["x"]
    selected = list(selected)
    features = None if isinstance(x, pd.DataFrame) else as_features(x, "x")
    columns = x.columns if features is None else features.columns
    if not set(selected) <= set(columns):
        columns = columns.map(str) if features is None else features.names
    places = columns.get_indexer(selected)
    if (places < 0).any():
        raise StatclfError(f"select chose {listing(np.array(selected)[places < 0])}, which the fit's x lacks.")
    if isinstance(x, BagOfWords):
        places = np.sort(places)
        narrow: Any = x[selected]
    else:
        narrow = x.iloc[:, places] if features is None else features.matrix[:, places]
    every_label = x.columns if features is None else features.columns
    factors = by_label(refits.replay.arguments.get("penalty_factor"), every_label, "penalty_factor", "column")
    by_column = {} if factors is None else {"penalty_factor": as_numbers(factors, "penalty_factor")[places]}
    return replace(refits, replay=refits.replay.changed(x=narrow, **by_column))
