"""What every fit on an engine of scikit-learn needs: the library, a seed, and the engine's errors in our own form.

An *engine* is the estimator that does a model's arithmetic. scikit-learn is an extra, so no module imports it before a
model is fitted.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

import numpy as np

from statclf.errors import StatclfError, from_extra
from statclf.random import LARGEST_INTEGER, uniform


def sklearn_module(name: str, purpose: str) -> ModuleType:
    """Import a part of scikit-learn, such as "ensemble". If it is missing, the error says that `purpose` needs it."""
    return from_extra(f"sklearn.{name}", "sklearn", purpose)


def drawn_seed() -> int:
    """A `random_state` for an engine. It takes one draw from statclf's stream, so that `set_seed` repeats the fit."""
    return int(uniform() * LARGEST_INTEGER)


@contextmanager
def engine_errors(failure: str) -> Iterator[None]:
    """Raise an engine's error as a `StatclfError`, with `failure`, such as "SVC could not be fitted", before its words.

    Cross-validation and tuning can then say which fold or candidate it was.
    """
    try:
        yield
    except (StatclfError, MemoryError, Warning):  # A warning is raised only where the user has asked for that.
        raise
    except Exception as error:
        raise StatclfError(f"{failure}: {str(error).strip() or type(error).__name__}") from error


def in_group_order(values: np.ndarray, engine_classes: np.ndarray, group_count: int) -> np.ndarray:
    """An engine's probabilities with a column for each group, in the order of the factor's levels.

    The engine was fitted to the codes of the groups, and `engine_classes` is its `classes_`, which has the code of each
    of its columns. A group that it never saw gets zeros.
    """
    ordered = np.zeros((len(values), group_count))
    ordered[:, np.asarray(engine_classes, dtype=int)] = values
    return ordered
