"""What cross-validation refuses before it spends time on the folds: fits or metrics that cannot be compared.

`Refits` holds a fit's rows with their true responses, and a `Split` has the folds of one repeat.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.metrics import Metric
from statclf.evaluation.refits import Refits
from statclf.evaluation.splits import Split
from statclf.models.core.fit import Fit
from statclf.models.core.interface import lack_of_probabilities, level_of
from statclf.models.core.levels import GivesMeans


def comparable_refits(
    fits: Mapping[Any, object], selections: Mapping[Any, object], are_named: bool, meaning: str | None
) -> dict[Any, Refits]:
    """The `Refits` of each fit, which must all have the same rows and response. `meaning` is that of their weights."""
    from statclf.inference.comparable import advice_for_gaps

    if not fits:
        raise StatclfError("The dict of fits is empty.")
    refits_by_name = {}
    for name, fit in fits.items():
        verb = f"For {name!r}, cross_validate" if are_named else "cross_validate"
        # A selection may add any column.
        refits_by_name[name] = Refits.of(fit, verb, every_column=selections.get(name) is not None, meaning=meaning)
    (first_name, first), *others = refits_by_name.items()
    for name, other in others:
        same_data = first.replay.size == other.replay.size
        if len(first) != len(other) or (same_data and not np.array_equal(first.positions, other.positions)):
            raise StatclfError(
                f"{first_name} ({len(first)} rows) and {name} ({len(other)} rows) were fitted to different rows, so "
                f"they cannot share folds. {advice_for_gaps([first.fit, other.fit])}"
            )
        # Classes may have other labels, such as −1 and +1, if they part the rows alike.
        values = [pd.factorize(each.truth)[0] if each.has_classes else each.truth for each in (first, other)]
        if first.has_classes != other.has_classes or not np.array_equal(*values):
            cure = " One predicts numbers: to make those classes, write factor() around its response."
            raise StatclfError(
                f"{first_name} and {name} do not predict the same response, so their scores cannot be compared."
                f"{cure if first.has_classes != other.has_classes else ''}"
            )
    return refits_by_name


def refits_to_split(refits_by_name: Mapping[Any, Refits]) -> Refits:
    """The fit whose rows the folds are made for: one that knows of groups, if any does, and else the first."""
    grouped = {name: refits for name, refits in refits_by_name.items() if refits.groups is not None}
    (first_name, first), *others = (grouped or refits_by_name).items()
    for name, other in others if grouped else []:
        if not np.array_equal(pd.factorize(first.groups)[0], pd.factorize(other.groups)[0]):
            raise StatclfError(f"{first_name} and {name} were chosen with different groups. Say which, with groups=.")
    return first


def check_metrics(
    metrics: Mapping[Any, list[Metric]], refits_by_name: Mapping[Any, Refits], splits: list[Split]
) -> None:
    """Refuse any metric that cannot score its fit, or cannot compare the fits, before time is spent on the folds."""
    for name, refits in refits_by_name.items():
        for metric in metrics[name]:
            check_metric(metric, refits, splits)
    if any(metric.takes == "deviances" for metric in next(iter(metrics.values()))):
        check_one_deviance([refits.fit for refits in refits_by_name.values()], are_searched=False)


def check_metric(metric: Metric, refits: Refits, splits: list[Split]) -> None:
    """Refuse a metric that this fit, or these folds, cannot supply."""
    if metric.takes == "probabilities" and not refits.has_probabilities:
        raise StatclfError(lack_of_probabilities(refits.fit))
    # Leaving out a case lowers its own prediction, so pooled predictions rank the classes the wrong way round.
    if metric.name == "auc" and not metric.is_users and any(each.has_single_rows for each in splits):
        raise StatclfError(
            "Leave-one-out has no AUC, and nor have other folds of one row: one row has no curve, and pooling the "
            'rows\' predictions is so biased that a model with no predictors scores 0. Use metric="log_loss", or '
            "larger folds, such as those of K=10 with stratify=True and no folds argument."
        )


def check_one_deviance(fits: list[Fit], *, are_searched: bool) -> None:
    """Refuse to compare deviances that are on different scales.

    Each family has its own scale, and so has each theta of a negative binomial: a smaller one makes every miss look
    mild. If the fits `are_searched` for their terms, each candidate would estimate a theta of its own.
    """
    estimates = [level_of(fit, GivesMeans, "cross_validate") for fit in fits]
    # Two fits have the same deviance function if they agree on these arbitrary responses and means.
    probes = [estimate.unit_deviances(np.array([0.2, 0.9]), np.array([0.5, 0.3])) for estimate in estimates]
    has_own_theta = any(estimate.estimates_family for estimate in estimates)
    if (are_searched and has_own_theta) or not np.allclose(probes, probes[0]):
        raise StatclfError(
            'These models differ in their family or its theta, so their deviances cannot be compared. Use metric="mse" '
            'or "mae", or give all one family, such as glm(..., family=negative_binomial(fit.theta)).'
        )
