"""Read the argument `groups` of `ci_auc` and `roc_test`, which says which of a curve's rows belong to one subject."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.evaluation.roc import Roc
from statclf.evaluation.validation_results import CrossValidation
from statclf.inputs.accepted import VectorLike
from statclf.inputs.factors import as_factor
from statclf.inputs.groups import extended_to_the_data, group_numbers, vector_or_column
from statclf.inputs.labels import check_same_order
from statclf.inputs.rows import count_rows
from statclf.models.core.fit import training_of
from statclf.models.core.interface import replay_of


def grouped_curve(curve: Roc, groups: VectorLike | str | None) -> Roc:
    """The curve with these groups. Without any it keeps its own, as that of a grouped cross-validation has."""
    if groups is None:
        return curve
    response = curve.original_response
    if response is None:
        raise StatclfError(
            "A curve made from controls and cases has no rows for groups to go with. Make it as roc(truth, scores)."
        )
    given = replay_of(curve).arguments
    if isinstance(result := given.get("response"), CrossValidation):
        groups = _for_result(groups, result)
    values = vector_or_column(groups, given.get("data"), "groups")
    factor = as_factor(values, "groups")
    is_used = curve._row_codes() >= 0
    rows, size = curve._subset or (np.arange(len(response)), len(response))
    if len(factor) == size:
        check_same_order({"The curve's data": given.get("data", given.get("response")), "groups": values})
        factor = factor[rows[is_used]]
    elif len(factor) == len(response):
        check_same_order({"The curve's response": response, "groups": values})
        factor = factor[is_used]
    elif len(factor) == is_used.sum():
        check_same_order({"The curve's response": response[is_used], "groups": values})
    else:
        used = f", of which it uses {is_used.sum()}" if size != is_used.sum() else ""
        raise StatclfError(
            f"groups has length {len(factor)}, but needs a label for each row: the curve was given {size} rows{used}."
        )
    numbers = np.full(len(response), -1)
    numbers[is_used] = group_numbers(factor, pd.RangeIndex(1, size + 1)[rows[is_used]])
    return replace(curve, _groups=numbers)


def _for_result(groups: VectorLike | str, result: CrossValidation) -> VectorLike | str:
    """For the curve of a cross-validation: find a named column in its fit's data, or extend a vector to that data."""
    source = result._source
    if isinstance(groups, str):
        return groups if source.fit is None else training_of(source.fit).column(groups, "groups")
    repeats = len(result._splits)
    if repeats == 1 or count_rows(groups) != len(result.truth) or len(result.truth) == source.size:
        return groups
    check_same_order({"The result's truth": result.truth, "groups": groups})
    return extended_to_the_data(as_factor(groups, "groups"), source.positions, source.size)
