"""Saving a model without its data, and loading it.

The other files of this folder need the classes of every model, so the functions here import them when called.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

import statclf
from statclf.arguments import public_function
from statclf.base.bag_of_words import BagOfWords
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, brief, holding_warnings, listing
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import Functions
from statclf.inputs.labels import Positions
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit, design_of, estimate_of, fit_of, kind_of_result, with_parts
from statclf.whole_files import write_whole

if TYPE_CHECKING:
    from statclf.saving.json_values import Json
    from statclf.saving.loaded_model import LoadedModel
else:
    LoadedModel = Fit | BagOfWords

_MOST_BYTES = 2_000_000_000
# What a file that is wrongly made can raise while it is read and tried.
_FAULTS = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    AssertionError,
    RecursionError,
    MemoryError,
)


@public_function
def save_model(
    fit: Fit | HoldsFit | BagOfWords,
    path: str | os.PathLike[str],
    *,
    include_data: bool = False,
    cutoff: float | None = None,
) -> None:
    """Write a model, or the vocabulary of a bag of words, to a JSON file that every later release can load.

    The file holds no row of the data. A `knn_model` and an `svm` predict from rows, so need `include_data=True`. If
    saving fails, any earlier file of that name is left whole. A read-only file is not replaced.

    With a `cutoff`, the loaded model predicts the second of two classes where its probability is above that, unless a
    call gives another. It shows the cutoff in its printout and its field `cutoff`. `fit` itself is not changed.
    Of a result of `tune`, it saves the chosen model, with any cutoff that the tuning had.

    R: none; nearest is `saveRDS`, which keeps the data too.

    >>> import tempfile
    >>> fit = lm("mpg ~ wt", data=data("mtcars"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(fit, f"{folder}/cars.json")
    ...     rprint(predict(load_model(f"{folder}/cars.json"), {"wt": 3}))
    [1] 21.25171
    """
    from statclf.models.core.cutoffs import with_cutoff
    from statclf.saving.json_values import STORED_NAMES, encoded
    from statclf.saving.migrations import present_format
    from statclf.saving.stored.cutoffs import ModelWithCutoff
    from statclf.saving.without_data import Vocabulary, storable, without_data

    target = _as_path(path)
    fit = storable(fit_of(fit))
    holds_rows = isinstance(fit, Fit) and estimate_of(fit).holds_rows
    if holds_rows and not as_flag(include_data, "include_data"):
        raise StatclfError(
            "This model predicts from its training rows, so the file would hold them. To allow that, call "
            "save_model with include_data=True."
        )
    if as_flag(include_data, "include_data") and not holds_rows:
        raise StatclfError(
            "include_data is for a knn_model or an svm. No other model is saved with its rows, so leave it out."
        )
    if isinstance(fit, BagOfWords):
        if cutoff is not None:
            raise StatclfError("cutoff needs a classifier, but a bag of words predicts no classes.")
        model = encoded(Vocabulary(fit.vocabulary, fit.binary))
    elif isinstance(fit, Fit) and type(fit) in STORED_NAMES:
        saved = without_data(fit if cutoff is None else with_cutoff(fit, cutoff))
        model = encoded(saved if saved.cutoff is None else ModelWithCutoff(saved, saved.cutoff))
    else:
        raise StatclfError(
            f"save_model() takes a bag of words, or a fit that it can store as plain data, not {kind_of_result(fit)}. "
            "Of a FormulaClassifier or FormulaRegressor, save its .fit_."
        )
    document = {"format": present_format(), "statclf": statclf.__version__, "sha256": _checksum(model), "model": model}
    write_whole(target, json.dumps(document, allow_nan=False, separators=(",", ":")) + "\n")


@public_function
def load_model(path: str | os.PathLike[str], *, functions: Functions | None = None) -> LoadedModel:
    """Read what `save_model` wrote. It runs no code from the file, and refuses one that is damaged.

    The model predicts, prints and reports as the fit did, but has no training rows. If its formula called functions of
    your own, give them again by name in `functions`.

    R: none; nearest is `readRDS`.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(bag_of_words(["win cash", "see you"]), f"{folder}/words.json")
    ...     list(load_model(f"{folder}/words.json").vocabulary)
    ['cash', 'see', 'win', 'you']
    """
    from statclf.saving.json_values import decoded
    from statclf.saving.migrations import migrated
    from statclf.saving.without_data import Vocabulary

    source = _as_path(path)
    document = _read(source)
    try:
        if document["sha256"] != _checksum(document["model"]):
            raise ValueError("its checksum does not match its contents")
        model = decoded(migrated(document["model"], document["format"]))
        if not isinstance(model, Vocabulary):
            model = _restored(model)
            _check_sizes(model)
        bag = model.as_bag() if isinstance(model, Vocabulary) else None
    except _FAULTS as error:
        raise StatclfError(f"{source} is damaged ({error}). Restore it from a copy, or save the model again.") from None
    if not isinstance(functions, Mapping | None) or not all(map(callable, (functions or {}).values())):
        raise StatclfError('functions must be a dict of functions by name, such as {"cube": lambda x: x**3}.')
    return cast(LoadedModel, bag if bag is not None else _with_functions(model, functions or {}))


def _as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise StatclfError(f"path must be the name of a file, not {brief(path)}.")
    return Path(path).expanduser()


def _checksum(model: "Json") -> str:
    return hashlib.sha256(
        json.dumps(model, sort_keys=True, allow_nan=False, separators=(",", ":")).encode()
    ).hexdigest()


def _read(source: Path) -> dict[str, Any]:
    from statclf.saving.migrations import present_format

    try:
        if source.stat().st_size > _MOST_BYTES:
            raise StatclfError(f"{source} is larger than the limit of {_MOST_BYTES:,} bytes for a saved model.")
        content = source.read_bytes()
    except OSError as error:
        raise StatclfError(f"{source} could not be read: {error.strerror}.") from None
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or type(document.get("format")) is not int or document["format"] < 1:
        raise StatclfError(f"{source} is no file of save_model, or is damaged or cut short.")
    if document["format"] > present_format():
        raise StatclfError(
            f"{source} has format {document['format']}, from a newer statclf. "
            f"This version reads up to {present_format()}: upgrade it."
        )
    return document


def _restored(fit: object) -> Fit:
    from statclf.saving.env_values import with_restored_values

    if not isinstance(fit, Fit):
        raise TypeError("it holds no model")
    design = design_of(fit)
    return with_parts(fit, replace(design, memory=with_restored_values(design.memory)), estimate_of(fit))


def _check_sizes(fit: Fit) -> None:
    """Print it and predict a made-up row, which fails if the sizes of its parts disagree."""
    design = design_of(fit)
    estimate = estimate_of(fit)
    variables = {
        label: np.zeros(1, dtype=np.int16) if coding.is_factor else np.zeros((1, len(coding.names)))
        for label, coding in design.codings.items()
    }
    rows = ModelFrame(design, variables, None, None, np.zeros(1) if design.has_offset else None, Positions(1), None)
    with holding_warnings(), np.errstate(all="ignore"):
        estimate.check_sizes(rows)
        repr(fit)


def _with_functions(fit: Fit, functions: Functions) -> Fit:
    design = design_of(fit)
    if absent := [name for name in design.memory.functions if name not in functions]:
        raise StatclfError(
            f"The model's formula calls your own {listing(absent)}, and a file holds no code. Give it again, as in "
            f"load_model(path, functions={{{absent[0]!r}: …}})."
        )
    memory = replace(design.memory, functions={name: functions[name] for name in design.memory.functions})
    return with_parts(fit, replace(design, memory=memory), estimate_of(fit))
