"""Learn from the rows of a fit how each variable is coded: as numbers, or as a factor with levels and contrasts."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from statclf.errors import StatclfError, suggestion
from statclf.formulas.contrasts import Contrast, contrast_for, dummies
from statclf.formulas.variable_contents import COMPLETE_NUMBERS, VariableContents, kind_of_value
from statclf.inputs.accepted import Contrasts, MatrixLike
from statclf.inputs.doubtful_levels import why_not_numbers
from statclf.inputs.factors import has_polynomial_contrasts
from statclf.rlang.deparser import quoted_name
from statclf.rlang.groupings import seen_codes
from statclf.rlang.state import within_fold
from statclf.rlang.values import Matrix, Value, missing, plain

_KINDS_IN_WORDS = {"numeric": "numeric", "logical": "logical", "factor": "text or a factor"}


@dataclass(frozen=True)
class Coding:
    """What a variable was at the fit, which it must be in new rows too."""

    kind: str  # numeric, logical or factor
    names: tuple[str, ...]  # a factor's levels in use, or a matrix's columns; a numeric vector has one empty name
    contrast: Contrast | None = None  # None for numbers, and for a factor of one level

    @property
    def is_factor(self) -> bool:
        """A logical variable counts as a factor with the levels FALSE and TRUE."""
        return self.kind != "numeric"

    @property
    def is_ordered(self) -> bool:
        """An ordered factor is known by its polynomial contrasts, the first of which is the linear one."""
        return self.contrast is not None and self.contrast.names[:1] == (".L",)

    def encode(self, label: str, value: Value) -> np.ndarray:
        """The variable as a matrix of numbers, or as the place of each row's level, with -1 for a missing one."""
        kind = kind_of_value(value)
        if kind == "character":
            kind = "factor"
        if kind != self.kind:
            return self._encode_other_kind(label, value, kind)
        if self.is_factor:
            codes = seen_codes(plain(value), list(self.names), label)
            return codes.astype(np.min_scalar_type(-len(self.names) - 1))
        matrix = value.values if isinstance(value, Matrix) else value[:, None]
        if matrix.shape[1] != len(self.names):
            raise StatclfError(f"{label} had {len(self.names)} columns in the fit, but has {matrix.shape[1]}.")
        return matrix

    def _encode_other_kind(self, label: str, value: Value, kind: str) -> np.ndarray:
        """Values of another kind are refused unless all are missing, in which case their kind is an accident."""
        if missing(value).all():
            return np.full(len(value), -1) if self.is_factor else np.full((len(value), len(self.names)), np.nan)
        fault = why_not_numbers(plain(value)) if self.kind == "numeric" and kind == "factor" else ""
        raise StatclfError(
            f"{label} was {_KINDS_IN_WORDS[self.kind]} in the fit, but is {_KINDS_IN_WORDS[kind]} in the new data."
            + fault
        )


_NUMERIC_VECTOR = Coding("numeric", COMPLETE_NUMBERS.names)


def learn_codings(
    variables: Mapping[str, VariableContents], contrasts: Contrasts | None, keeps_unused_levels: bool
) -> dict[str, Coding]:
    """The coding of each variable, from what it holds in the rows of the fit and from the user's `contrasts`."""
    given = _contrasts_by_label(contrasts, variables)
    codings = dict.fromkeys(variables, _NUMERIC_VECTOR)
    for label, contents in variables.items():
        if contents.levels is not None:
            codings[label] = _coding_of_factor(label, contents, given.get(label), keeps_unused_levels)
        elif contents.names != _NUMERIC_VECTOR.names:
            codings[label] = Coding("numeric", contents.names)
    return codings


def _contrasts_by_label(contrasts: Contrasts | None, variables: Mapping[str, VariableContents]) -> Contrasts:
    """The user's contrasts by the labels of factors. The user may name a column without its backticks."""
    if contrasts is None:
        return {}
    if not isinstance(contrasts, Mapping):
        raise StatclfError('contrasts must be a dict such as {"group": "contr.sum"}.')
    given = {name if name in variables else quoted_name(str(name)): how for name, how in contrasts.items()}
    factors = [label for label, contents in variables.items() if contents.levels is not None]
    unknown = given.keys() - factors
    if unknown:
        name = min(unknown)
        raise StatclfError(f"contrasts names {name}, which is not a factor of the model.{suggestion(name, factors)}")
    return given


def _coding_of_factor(
    label: str, contents: VariableContents, given: str | MatrixLike | None, keeps_unused_levels: bool
) -> Coding:
    """`given` is the user's entry in `contrasts`, which overrides any that `C()` gave in the formula."""
    assert contents.levels is not None
    is_kept = (contents.levels.counts > 0) | keeps_unused_levels
    is_logical = contents.kind == "logical"
    levels = ["FALSE", "TRUE"] if is_logical else list(itertools.compress(contents.levels.labels, is_kept))
    if len(set(levels)) < len(levels):
        raise StatclfError(f"Two levels of {label} have the same label. Round or rename them.")

    base = 1
    if given is None and contents.contrast is not None:
        given, base_among_all = contents.contrast
        base = _base_among_kept(label, base_among_all, is_kept)
    # The training rows of a fold may lack a level by chance, which must not stop cross-validation.
    is_fold = within_fold.get()
    if is_fold and not isinstance(given, str | None) and not is_kept.all():
        given = None  # A matrix of contrasts is for all the levels, and any full coding predicts the same.
    if len(levels) > 1:
        contrast = contrast_for(levels, has_polynomial_contrasts(contents.levels.dtype), given, base)
    elif is_fold:
        contrast = dummies(levels, without=0)
    else:
        contrast = None
    return Coding("logical" if is_logical else "factor", tuple(levels), contrast)


def _base_among_kept(label: str, base: int, is_kept: np.ndarray) -> int:
    """The number (from 1) that the base level has once the unused levels are dropped."""
    if base > 1 and not is_kept[base - 1 : base].any():
        raise StatclfError(f"The base level of {label} does not occur in the rows of the fit.")
    return int(is_kept[: base - 1].sum()) + 1
