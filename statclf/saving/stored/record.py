"""How a record of a saved file corresponds to a class.

The names in a file are a promise to users, and the names in the code are private. These descriptions stand between the
two, so a class or an attribute can be renamed, or change its form, and every file stays as it is.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

# What a fit computes from its rows before it is saved: the name in a file, and the name of the fit's `lazy_figure`.
_FIGURES = {
    "column_means": "column_means",
    "covariance": "covariance",
    "glmnet_call": "glmnet_call",
    "has_constant_response": "has_constant_response",
    "has_unequal_weights": "has_unequal_weights",
    "like_r": "like_r",
    "log_likelihood": "log_likelihood",
    "null_deviance": "null_deviance",
    "shown_residuals": "shown_residuals",
    "training_errors": "training_errors",
    "validated_errors": "validated_errors",
    "weightless_rows": "weightless_rows",
}


def _unchanged(value: object) -> object:
    return value


@dataclass(frozen=True)
class Field:
    """The attribute behind a stored field. If the code holds it in another form, `write` and `read` convert it."""

    attribute: str
    write: Callable[[Any], object] = _unchanged
    read: Callable[[Any], object] = _unchanged


@dataclass(frozen=True)
class StoredRecord:
    """One kind of record in a file: how to write an object as its fields, and how to make the object again."""

    kinds: tuple[type, ...]  # the classes that are written as this record
    fields: Mapping[str, Field]  # by their names in a file
    make: Callable[..., object]  # takes the attributes as keywords

    def stored_values(self, instance: object) -> dict[str, object]:
        return {name: field.write(getattr(instance, field.attribute)) for name, field in self.fields.items()}

    def restored(self, values: Mapping[str, object]) -> object:
        return self.make(**{field.attribute: field.read(values[name]) for name, field in self.fields.items()})


def stored(kind: type, same_names: str = "", /, **others: str | Field) -> StoredRecord:
    """Describe the record of one class.

    `same_names` lists, with spaces between, the fields that are attributes of the same names. Each keyword is another
    field of the file, with its attribute's name or its `Field`.
    """
    fields = {name: Field(name) for name in same_names.split()}
    fields |= {name: Field(each) if isinstance(each, str) else each for name, each in others.items()}
    return StoredRecord((kind,), fields, kind)


def stored_fit(kind: type, same_names: str = "", /, **others: str | Field) -> StoredRecord:
    """Describe a fit as `stored` does. It also has the fields that all fits share, and loads with no training data."""
    figures = Field("_figures", write=_figures_for_file, read=_figures_from_file)
    shared = stored(kind, "call", design="_design", estimate="_estimate", figures=figures)
    own = stored(kind, same_names, **others)
    return StoredRecord((kind,), {**shared.fields, **own.fields}, partial(kind, _training=None))


def _figures_for_file(figures: Mapping[str, object]) -> dict[str, object]:
    stored_names = {private: name for name, private in _FIGURES.items()}
    return {stored_names[private]: value for private, value in figures.items()}


def _figures_from_file(figures: Mapping[str, object]) -> dict[str, object]:
    return {_FIGURES[name]: value for name, value in figures.items()}
