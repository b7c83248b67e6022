"""Calls of caret's `preProcess` and `R2`, whose arguments decide whether and how they are ported."""

from dataclasses import replace

from statclf.errors import StatclfError
from statclf.evaluation import numeric_scores
from statclf.evaluation.r_squared import R2
from statclf.models.components import validation
from statclf.packages.caret.preprocess import checked_methods, preProcess
from statclf.porting.infer.calls import LibraryCall, translates
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import DOTS, Call, Unportable, constant_values
from statclf.porting.typed import Value
from statclf.rlang.kinds import ANY_NUMBERS, NUMBER
from statclf.rlang.records import RFunction, Trait
from statclf.rlang.results import Given
from statclf.rlang.tree import EMPTY

_OTHER_ROWS = "R takes the total sum of squares from rows that it leaves out of the residual one."


@translates(preProcess)
def _preprocess(node: Call, scope: Scope) -> Value:
    """A method that statclf lacks is refused as the script is ported, and not only when the port runs."""
    call = LibraryCall(node, scope)
    method = call.node("method")
    if method is not None and (names := constant_values(method)):
        try:
            checked_methods(names)
        except StatclfError as error:
            raise Unportable(str(error).partition(". ")[0].rstrip(".")) from None
    return call.value()


def _gives_number(given: Given) -> bool:
    """Whether R's `R2` surely gives one. For a matrix, such as glmnet's predictions, it gives a matrix."""
    return given["formula"].value == "traditional" or given["pred"].is_vector and given["obs"].is_vector


_OF_FIT = RFunction(("pls::R2",), validation.R2, returns=validation.CURVES)
_OF_PREDICTIONS = RFunction(
    ("caret::R2",),
    numeric_scores.R2,
    returns=lambda given: NUMBER if _gives_number(given) else ANY_NUMBERS,
    r_defaults=lambda given: {} if _gives_number(given) else {"like_r": True},
    traits=Trait.IGNORES_NAMES,
    note=lambda given: _OTHER_ROWS if {"formula", "na_rm"} <= given.keys() else "",
)


@translates(R2)
def _r_squared(node: Call, scope: Scope) -> Value:
    """pls's function takes a fit, and after it only text or named options. caret's takes two vectors."""
    unnamed = [each for name, each in node.arguments if name is None and each not in (DOTS, EMPTY)]
    is_named_so = any(name in ("pred", "obs") for name, _ in node.arguments)
    has_two_vectors = (
        len(unnamed) > 1 and scope.early(unnamed[0]).shape != "result" and scope.early(unnamed[1]).mode != "text"
    )
    record = _OF_PREDICTIONS if is_named_so or has_two_vectors else _OF_FIT
    return LibraryCall(replace(node, record=record), scope).value()
