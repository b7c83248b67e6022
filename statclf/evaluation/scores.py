"""Scores of predicted classes against the true ones."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.base.flags import as_flag
from statclf.base.tables import in_memory
from statclf.errors import StatclfError, quoted, suggestion
from statclf.evaluation.class_counts import ClassCounts
from statclf.evaluation.pooled import KnowsTruth, classes_to_score
from statclf.inputs.accepted import Scalar, VectorLike
from statclf.inputs.factors import as_class_vector, as_factor, labels_of
from statclf.inputs.foreign import are_lazy
from statclf.inputs.labels import check_same_order, class_axis
from statclf.inputs.vectors import Vector, as_numbers, check_lengths, kind_of, row_labels, single_value
from statclf.printing.numbers import as_character


class Pairs(NamedTuple):
    """Each row's predicted and true class, as a position among `classes`; -1 is missing."""

    predicted: np.ndarray
    truth: np.ndarray
    classes: pd.Index
    cases: np.ndarray  # that each row stands for

    @property
    def labels(self) -> list[str]:
        return labels_of(self.classes)

    def complete(self) -> "Pairs":
        known = (self.predicted >= 0) & (self.truth >= 0)
        if not known.any():
            raise StatclfError("There is no row with both a predicted and a true class.")
        return Pairs(self.predicted[known], self.truth[known], self.classes, self.cases[known])

    def counts(self) -> ClassCounts:
        return ClassCounts.of_codes(self.predicted, self.truth, len(self.classes), self.cases)


def paired(predicted: Any, truth: Any, names: tuple[str, str] = ("predicted", "truth")) -> Pairs:
    """Classes match by their labels, and rows by position."""
    columns, cases = in_memory({names[0]: predicted, names[1]: truth})
    check_same_order(columns)
    vectors = [as_class_vector(values, name) for name, values in columns.items()]
    check_lengths(dict(zip(names, map(len, vectors), strict=True)))
    kinds = [_kind_of_levels(vector) for vector in vectors]
    if set(kinds) == {"logical", "numeric"}:
        vectors = [_as_bits(each) if kind == "logical" else each for each, kind in zip(vectors, kinds, strict=True)]
    factors = [as_factor(vector, name) for vector, name in zip(vectors, names, strict=True)]
    own = [labels_of(factor.categories) for factor in factors]
    _refuse_unrelated(vectors, own, names)
    labels = _common_labels(vectors, own)
    codes = [np.append(pd.Index(labels).get_indexer(each), -1)[f.codes] for each, f in zip(own, factors, strict=True)]
    # Where the two write a class in different types, such as 1 and "1", the truth's type is kept.
    class_of = {"FALSE": False, "TRUE": True} if kinds == ["logical", "logical"] else {}
    for texts, factor in zip(own, factors, strict=True):
        class_of.update(zip(texts, factor.categories, strict=True))
    classes = pd.Index([class_of[label] for label in labels], tupleize_cols=False)
    return Pairs(codes[0], codes[1], classes, np.ones(len(codes[0]), dtype=int) if cases is None else cases)


def _as_bits(booleans: Vector) -> Vector:
    """Booleans as 0 and 1. A factor keeps the order of its levels."""
    if kind_of(booleans) == "factor":
        return booleans.rename_categories(booleans.categories.astype(int))
    return as_numbers(booleans, "The classes")


def marks_an_event(truth: Vector, labels: list[str]) -> bool:
    """Whether the classes are 0 and 1, or booleans, with no factor to order them. Then 1 or True is the event."""
    return kind_of(truth) in ("numeric", "logical") and set(labels) in ({"0", "1"}, {"FALSE", "TRUE"})


def _kind_of_levels(vector: Vector) -> str:
    return kind_of(as_class_vector(vector.categories, "A factor") if kind_of(vector) == "factor" else vector)


def _refuse_unrelated(vectors: list[Vector], labels: list[list[str]], names: tuple[str, str]) -> None:
    for vector, name, own, other in zip(vectors, names, labels, labels[::-1], strict=True):
        if kind_of(vector) == "numeric" and (vector % 1 > 0).any() and not set(own) <= set(other):
            raise StatclfError(
                f"{name} holds numbers such as {vector[vector % 1 > 0][0]:g}, which are no classes. "
                'Turn probabilities into classes first, as with ifelse(p > 0.5, "Yes", "No").'
            )
    is_mixed = len(set(map(_kind_of_levels, vectors))) > 1
    if all(labels) and set(labels[0]).isdisjoint(labels[1]) and (is_mixed or min(map(len, labels)) > 1):
        raise StatclfError(
            f"{names[0]} and {names[1]} have no class in common: the levels are {quoted(labels[0])}, "
            f"against {quoted(labels[1])}. Give both the same labels."
        )


def _common_labels(vectors: list[Vector], labels: list[list[str]]) -> list[str]:
    """In the order of a factor, by preference that of the truth; else sorted together."""
    kinds = [kind_of(vector) for vector in vectors]
    if kinds == ["logical", "logical"]:
        return ["FALSE", "TRUE"]
    if kinds[0] == kinds[1] != "factor":
        both = pd.concat([pd.Series(pd.unique(vector)) for vector in vectors])
        return labels_of(as_factor(both, "The classes").categories)
    if marks_an_event(vectors[1], labels[0] + labels[1]):
        return sorted({*labels[0], *labels[1]})
    predicted_leads = kinds[0] == "factor" and kinds[1] != "factor"
    return list(dict.fromkeys(labels[0] + labels[1] if predicted_leads else labels[1] + labels[0]))


def level_position(level: Any, labels: list[str], name: str) -> int:
    """Where a class that the user names stands among the labels."""
    level = single_value(level)
    if not pd.api.types.is_scalar(level):
        raise StatclfError(f"{name} must be one class, such as '{labels[-1]}'.")
    spellings = [as_character(level)]
    if not isinstance(level, str) and not pd.isna(level) and level in (0, 1):
        spellings += [as_character(bool(level)), as_character(int(level))]
    for label in spellings:
        if label in labels:
            return labels.index(label)
    raise StatclfError(
        f"{name} is {level!r}, which is not one of the levels {quoted(labels)}.{suggestion(str(level), labels)}"
    )


@public_function
def accuracy(predicted: VectorLike | KnowsTruth, *, truth: VectorLike | None = None, na_rm: bool = False) -> float:
    """The share of rows whose predicted class is the true one. `na_rm` leaves out rows that lack either.

    Like `precision`, `recall` and `f1`, it also takes a result of `cross_validate`, with no `truth`.

    R: none; it equals `mean(predicted == truth)`.

    >>> iris = data("iris")
    >>> rprint(accuracy(predict(lda("Species ~ .", data=iris)).class_, truth=iris.Species))
    [1] 0.98
    """
    pairs, _ = _checked_pairs("accuracy", predicted, truth, None, na_rm)
    return float(np.average(pairs.predicted == pairs.truth, weights=pairs.cases))


@public_function
def precision(
    predicted: VectorLike | KnowsTruth, *, truth: VectorLike | None = None, positive: Scalar = None, na_rm: bool = False
) -> float | pd.Series:
    """Of the rows predicted as `positive`, the share that are: TP / (TP + FP), or NaN if there are none.

    `positive` defaults to 1, True or the second level, as in `glm`, whereas `confusionMatrix` takes a factor's first.
    With more than two levels and no `positive`, the result has a value for each class.

    R: `caret::precision`, whose positive class is by default the first level.

    >>> Default = data("Default")
    >>> predicted = predict(lda("default ~ balance + student", data=Default)).class_
    >>> rprint(precision(predicted, truth=Default.default))
    [1] 0.7788462
    """
    pairs, positive = _checked_pairs("precision", predicted, truth, positive, na_rm)
    return _of_positive(pairs.counts().precision, pairs.classes, positive)


@public_function
def recall(
    predicted: VectorLike | KnowsTruth, *, truth: VectorLike | None = None, positive: Scalar = None, na_rm: bool = False
) -> float | pd.Series:
    """Of the rows that are `positive`, the share predicted so: TP / (TP + FN), or NaN if there are none.

    `positive` defaults to 1, True or the second level, as in `glm`, whereas `confusionMatrix` takes a factor's first.
    With more than two levels and no `positive`, the result has a value for each class.

    R: `caret::recall`, whose positive class is by default the first level.

    >>> Default = data("Default")
    >>> predicted = predict(lda("default ~ balance + student", data=Default)).class_
    >>> rprint(recall(predicted, truth=Default.default))
    [1] 0.2432432
    """
    pairs, positive = _checked_pairs("recall", predicted, truth, positive, na_rm)
    return _of_positive(pairs.counts().sensitivity, pairs.classes, positive)


@public_function
def f1(
    predicted: VectorLike | KnowsTruth, *, truth: VectorLike | None = None, positive: Scalar = None, na_rm: bool = False
) -> float | pd.Series:
    """The harmonic mean of precision and recall, 2 TP / (2 TP + FP + FN).

    `positive` defaults to 1, True or the second level, as in `glm`, whereas `confusionMatrix` takes a factor's first.
    With more than two levels and no `positive`, the result has a value for each class.

    R: `caret::F_meas`, whose positive class is by default the first level.

    >>> Default = data("Default")
    >>> predicted = predict(lda("default ~ balance + student", data=Default)).class_
    >>> rprint(f1(predicted, truth=Default.default))
    [1] 0.3707094
    """
    pairs, positive = _checked_pairs("f1", predicted, truth, positive, na_rm)
    return _of_positive(pairs.counts().f1, pairs.classes, positive)


def _checked_pairs(verb: str, predicted: Any, truth: Any, positive: Scalar, na_rm: Any) -> tuple[Pairs, Scalar]:
    """The rows to score, and the positive class, which a result of `cross_validate` may supply."""
    predicted, truth, positive = classes_to_score(predicted, truth, verb, positive)
    pairs = paired(predicted, truth)
    for name, values, codes in (("predicted", predicted, pairs.predicted), ("truth", truth, pairs.truth)):
        if not as_flag(na_rm, "na_rm") and (codes < 0).any():
            labelled = values if pd.api.types.is_list_like(values) else codes
            where = "some rows" if are_lazy(values) else f"row {row_labels(labelled)[codes.argmin()]}"
            raise StatclfError(f"{name} is missing in {where}. To leave such rows out, give na_rm=True.")
    return pairs.complete(), positive


def _of_positive(values: np.ndarray, classes: pd.Index, positive: Any) -> float | pd.Series:
    labels = labels_of(classes)
    if positive is not None:
        return float(values[level_position(positive, labels, "positive")])
    if len(labels) == 1:
        raise StatclfError(f"The only class is '{labels[0]}', so there is no second level. Give positive=, or factors.")
    return float(values[1]) if len(labels) == 2 else pd.Series(values, class_axis(classes))
