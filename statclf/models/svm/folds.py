"""The two things for which `svm` cross-validates itself: its model of probabilities, and the figures of `cross`.

Decision values of training rows are too confident, so probabilities are fitted to those that each row gets when it is
held out (Chang and Lin 2011, section 8). Both uses shuffle the rows with the draws that R takes, and cut them into runs
of nearly equal length.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from statclf.models.svm.solver import Settings, solve, solve_for_classes
from statclf.numerics.svm.machine import class_pairs, voted_classes
from statclf.numerics.svm.probabilities import fit_sigmoid
from statclf.random import uniforms

_PROBABILITY_FOLDS = 5


def drawn_folds(row_count: int, fold_count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The training and the held-out rows of each fold. The shuffle swaps each row with itself or a later one."""
    order = list(range(row_count))
    distances = (uniforms(row_count) * np.arange(row_count, 0, -1)).astype(int)
    for place, distance in enumerate(distances.tolist()):
        order[place], order[place + distance] = order[place + distance], order[place]
    shuffled = np.array(order)
    for fold in range(fold_count):
        held_out = slice(fold * row_count // fold_count, (fold + 1) * row_count // fold_count)
        if held_out.start < held_out.stop:
            yield np.delete(shuffled, held_out), shuffled[held_out]


def fit_sigmoids(
    settings: Settings, x: np.ndarray, codes: np.ndarray, order: np.ndarray, class_weights: np.ndarray
) -> np.ndarray:
    """The a and b of each pair's sigmoid. `order` has the codes of the classes in the machine's order."""
    sigmoids = []
    for pair in class_pairs(len(order)):
        pair_codes = order[list(pair)]
        rows = np.concatenate([np.flatnonzero(codes == code) for code in pair_codes])
        is_first = codes[rows] == pair_codes[0]
        values = _held_out_decision_values(settings, x[rows], is_first, class_weights[pair_codes])
        sigmoids.append(fit_sigmoid(values, is_first))
    return np.array(sigmoids)


def _held_out_decision_values(
    settings: Settings, x: np.ndarray, is_first: np.ndarray, class_weights: np.ndarray
) -> np.ndarray:
    """The decision value that each row of a pair of classes gets from a machine that was fitted without it."""
    values = np.empty(len(x))
    y = np.where(is_first, 0, 1)
    for training, held_out in drawn_folds(len(x), _PROBABILITY_FOLDS):
        smaller_share = np.bincount(y[training], minlength=2).min() / len(training)
        if smaller_share:
            machine = solve(_feasible(settings, smaller_share), x[training], y[training], class_weights)
            values[held_out] = machine.decision_values(x[held_out])[:, 0]
        else:
            values[held_out] = 1 if is_first[training[0]] else -1
    return values


def _feasible(settings: Settings, smaller_share: float) -> Settings:
    """A fold may by chance have too few rows of a class for `nu`, which is then lowered to just below its limit."""
    return replace(settings, nu=min(settings.nu, 2 * smaller_share * (1 - 1e-9)))


def laplace_scale(settings: Settings, x: np.ndarray, y: np.ndarray) -> float:
    """The scale of a Laplace distribution for the errors of a regression: their mean size, without the outliers."""
    sizes = np.zeros(len(y))
    for training, held_out in drawn_folds(len(y), _PROBABILITY_FOLDS):
        predictions = solve(settings, x[training], y[training]).decision_values(x[held_out])[:, 0]
        sizes[held_out] = np.abs(y[held_out] - predictions)
    standard_deviation = np.sqrt(2) * sizes.mean()
    return float(sizes[sizes <= 5 * standard_deviation].mean())


def class_accuracies(
    settings: Settings, x: np.ndarray, codes: np.ndarray, class_weights: np.ndarray, fold_count: int, probability: bool
) -> dict[str, np.ndarray | float]:
    """The percentage of rows that are classed rightly when they are held out, by fold and in all."""
    are_right = []
    for training, held_out in drawn_folds(len(x), fold_count):
        sizes = np.bincount(codes[training])
        sizes = sizes[sizes > 0]
        if len(sizes) == 1:
            are_right.append(codes[held_out] == codes[training[0]])
            continue
        feasible = _feasible(settings, sizes.min() / (sizes.min() + sizes.max()))
        machine, order = solve_for_classes(feasible, x[training], codes[training], class_weights)
        are_right.append(codes[held_out] == order[voted_classes(machine.decision_values(x[held_out]), len(order))])
        if probability:
            # R fits sigmoids in each fold and never uses them. Taking their draws keeps later ones equal to R's.
            uniforms(len(training) * (len(order) - 1))
    return {
        "accuracies": np.array([100 * fold.mean() for fold in are_right]),
        "tot_accuracy": float(100 * np.concatenate(are_right).mean()),
    }


def regression_errors(
    settings: Settings, x: np.ndarray, y: np.ndarray, unit: float, fold_count: int, probability: bool
) -> dict[str, np.ndarray | float]:
    """How well rows are predicted when they are held out. `y` is the response after division by `unit`."""
    predictions = np.empty(len(y))
    by_fold = []
    for training, held_out in drawn_folds(len(y), fold_count):
        predictions[held_out] = solve(settings, x[training], y[training]).decision_values(x[held_out])[:, 0]
        by_fold.append(np.mean((y[held_out] - predictions[held_out]) ** 2))
        if probability:
            uniforms(len(training))  # R's draws for a Laplace scale that it never uses
    with np.errstate(all="ignore"):  # Constant predictions have no correlation.
        correlation = np.corrcoef(y, predictions)[0, 1]
    return {
        "MSE": np.array(by_fold) * unit**2,
        "tot_MSE": float(np.mean((y - predictions) ** 2) * unit**2),
        "scorrcoeff": float(correlation**2),
    }
