"""What the user's estimator is given: the columns of the model matrix, and the response.

The columns come as a pandas frame, so that a `ColumnTransformer` can choose among them by name. A factor has its
contrasts there, unless the estimator asks for the factor itself, as a `OneHotEncoder` would. Such a factor is *whole*:
it is one column that holds its levels. Classes come as their own labels, to which `class_weight` may refer.

Code that is not scikit-learn's own may need an array, or classes that are numbered from 0. No tag says so, and so each
*form* of the same data is tried in turn.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inputs.matrices import dense
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.engines.estimators import is_estimator, is_of_sklearn, parts_of
from statclf.rlang.tree import Name
from statclf.rlang.values import numbers

# The types in which a selector may look for a factor.
_FACTOR_TYPES = ("category", "object", "string")


@frozen_dataclass
class Form:
    """One way of giving rows to an estimator. It holds no rows."""

    names: list[str]  # of the columns of the model matrix
    whole: dict[str, str]  # for each whole factor, by its label in the formula, the type of its column
    is_frame: bool
    labels: np.ndarray | None  # what stands for each group of a classifier's response

    def x(self, rows: ModelFrame) -> Any:
        """The predictors of these rows. They share no memory with the data, since an estimator may overwrite them."""
        x = rows.features()
        if rows.design.is_one_matrix and not isinstance(x, np.ndarray):
            return _with_short_indices(x)
        x = dense(x, "the model matrix")
        if any(np.may_share_memory(x, variable) for variable in rows.variables.values()):
            x = x.copy(order="K")
        _mark_missing_levels(x, rows)
        if not self.is_frame:
            return x
        frame = pd.DataFrame(x, columns=self.names, copy=False)
        return self._with_whole_factors(frame, rows) if self.whole else frame

    def _with_whole_factors(self, frame: pd.DataFrame, rows: ModelFrame) -> pd.DataFrame:
        design = rows.design
        term_of_column = design.assign[design.terms.intercept :]
        pieces = []
        for number, (label, *others) in enumerate(design.terms.products, 1):
            if others or label not in self.whole:
                pieces.append(frame.iloc[:, term_of_column == number])
                continue
            coding = design.codings[label]
            levels = [False, True] if coding.kind == "logical" else list(coding.names)
            column = pd.Series(pd.Categorical.from_codes(rows.variables[label], levels), name=_name_of(design, label))
            pieces.append(column.astype(self.whole[label]))
        return pd.concat(pieces, axis=1)

    def y(self, rows: ModelFrame, classes: Classes | None) -> np.ndarray:
        """The response of training rows, which likewise shares no memory."""
        if classes is None or self.labels is None:
            return numbers(rows.response).copy()
        return self.labels[classes.codes_in(rows)]

    def codes(self, labels: object) -> np.ndarray:
        """The code of the group that each of the estimator's labels stands for, or −1 for any other label."""
        return pd.Index(self.labels).get_indexer(np.ravel(np.asarray(labels)))


def _with_short_indices(x: Any) -> Any:
    """A copy of a sparse matrix with indices of 32 bits if they suffice, as many estimators take no others."""
    x = x.copy()
    if max(x.nnz, *x.shape) <= np.iinfo(np.int32).max:
        x.indices = x.indices.astype(np.int32, copy=False)
        x.indptr = x.indptr.astype(np.int32, copy=False)
    return x


def forms_for(estimator: Any, design: Design, classes: Classes | None) -> Iterator[Form]:
    """The forms to try, of which the first is the likeliest."""
    parts = list(parts_of(estimator))
    names = [_name_of(design, name) for name in design.predictor_names]
    whole = _whole_factors(parts, design)
    labels = None if classes is None else _labels_of(classes)
    form = Form(names=names, whole=whole, is_frame=True, labels=labels)
    has_other_code = any(_is_other_code(part) for part in parts)
    if whole or any(map(chooses_columns, parts)):
        forms = [form]
    elif len(set(names)) < len(names):
        forms = [replace(form, is_frame=False)]
    elif has_other_code:
        # Some libraries refuse the brackets and commas in a name such as "poly(x, 2)1".
        forms = [replace(form, is_frame=False), form]
    else:
        forms = [form]
    yield from forms
    if labels is not None and has_other_code and not any(map(_names_classes, parts)):
        codes = np.arange(len(labels))
        if labels.tolist() != codes.tolist():
            yield from (replace(each, labels=codes) for each in forms)


def chooses_columns(part: object) -> bool:
    """Whether this part of an estimator is a `ColumnTransformer`."""
    return is_estimator(part) and hasattr(part, "transformers")


def _is_other_code(part: object) -> bool:
    return (is_estimator(part) or callable(part)) and not is_of_sklearn(part) and not isinstance(part, type)


def _names_classes(part: object) -> bool:
    """Whether this part has weights for classes by their labels, which numbers in their place would confuse."""
    return is_estimator(part) and isinstance(getattr(part, "class_weight", None), Mapping)


def _name_of(design: Design, label: str) -> str:
    """A column's name as the data has it, without the backticks that a formula may need."""
    variable = design.terms.variables.get(label) if design.has_formula else None
    return variable.name if isinstance(variable, Name) else label


def _labels_of(classes: Classes) -> np.ndarray:
    """The groups in their own type if that is whole numbers or booleans, and else as text."""
    values = np.asarray(classes.levels[classes.present].tolist())
    is_whole = values.dtype.kind in "biu" or (values.dtype.kind == "f" and np.all(np.mod(values, 1) == 0))
    return values if is_whole and values.ndim == 1 else np.array(classes.groups)


def _whole_factors(parts: list[Any], design: Design) -> dict[str, str]:
    """The factors that the estimator chooses by their names or by their type, each with the type that it expects."""
    choices = [choice for part in parts for choice in _choices_of_columns(part)]
    names = {name for choice in choices for name in _names_in(choice)}
    selectors = [choice for choice in choices if hasattr(choice, "dtype_include")]
    whole = {}
    for label, coding in design.codings.items():
        if not coding.is_factor or (label,) not in design.terms.products:
            continue
        name = _name_of(design, label)
        wanted = [kind for kind in _FACTOR_TYPES if any(_selects(selector, name, kind) for selector in selectors)]
        if wanted:
            whole[label] = wanted[0]
        elif name in names:
            whole[label] = "category"
    return whole


def _choices_of_columns(part: Any) -> list[Any]:
    if chooses_columns(part):
        return [transformer[-1] for transformer in part.transformers]
    return [getattr(part, "categorical_features", None)] if is_estimator(part) else []


def _names_in(choice: Any) -> list[str]:
    entries = choice if pd.api.types.is_list_like(choice) else [choice]
    return [entry for entry in entries if isinstance(entry, str)]


def _selects(selector: Any, name: str, kind: str) -> bool:
    """Whether a `make_column_selector` would take a column of this type, and would pass over a dummy."""
    as_factor = pd.DataFrame({name: pd.Series(["level"], dtype=kind)})
    as_dummy = pd.DataFrame({name: [0.0]})
    return bool(selector(as_factor)) and not selector(as_dummy)


def _mark_missing_levels(x: np.ndarray, rows: ModelFrame) -> None:
    """Where a row lacks a factor's level, put NaN in the factor's columns of `x`, the matrix of these rows."""
    design = rows.design
    for label, coding in design.codings.items():
        if coding.is_factor and (rows.variables[label] < 0).any():
            terms = [number for number, product in enumerate(design.terms.products, 1) if label in product]
            is_of_factor = np.isin(design.assign[design.terms.intercept :], terms)
            x[np.ix_(rows.variables[label] < 0, is_of_factor)] = np.nan
