"""The text of statclf/generics.pyi, which tells editors the keywords and the result of each verb for each kind of fit.

`predict(fit, ...)` calls `fit.predict(...)`, and Python's types cannot say so of a method that has overloads. So each
signature of each such method is copied from the source, with the fit in the place of `self`.
"""

import ast
import copy
import functools
import importlib
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path

import statclf.models
import statclf.r  # This loads the results that are not models.
from statclf import generics
from statclf.models.core.fit import Fit
from statclf.models.core.likelihood import HasLikelihood
from statclf.models.core.record import Record
from statclf.models.neighbours.knn_model import KnnClassifier, KnnModel

VERBS = ("predict", "coef", "vcov", "fitted", "residuals", "deviance", "df_residual", "nobs", "logLik", "summary")
LOADED_MODEL = "statclf.saving.loaded_model"
# `knn_model` gives a classifier or a regression, according to data that an editor cannot see.
STANDS_FOR = {KnnClassifier: KnnModel}

HEADING = """\
# Written by `make reference` from the fits' methods, so that editors know each verb's keywords and result.
# ruff: noqa: E501, I001, UP037
# fmt: off
# mypy: ignore-errors

from collections.abc import Sequence
from typing import Literal, ParamSpec, Protocol, TypeVar, overload

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
"""
TYPE_VARIABLES = """
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result", covariant=True)
_Record = TypeVar("_Record", bound=Record)
"""
# This serves a model that is defined outside the package.
PROTOCOL = """
class _Has_{verb}(Protocol[_Arguments, _Result]):
    def {verb}(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result: ...
"""
FOR_OTHER_MODELS = (
    "(object: _Has_{verb}[_Arguments, _Result], /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result"
)
# The signatures that are no method's. They come after those of the methods.
OWN_SIGNATURES = {
    "fitted": ["(object: Record, *, like_r: bool) -> pd.Series | pd.DataFrame | None"],
    "summary": [
        "(object: pd.DataFrame, maxsum: int | None = None, digits: int | None = None) -> FrameSummary",
        "(object: Table) -> TableSummary",
        "(object: pd.Series | Sequence[Scalar], maxsum: int | None = None, digits: int | None = None) -> ColumnSummary",
        "(object: DataLike, maxsum: int | None = None, digits: int | None = None) -> ColumnSummary | FrameSummary",
        "(object: Record | DataLike, *, like_r: bool = False) -> Printout",
    ],
    "update": [
        "(object: str, formula: str | None = None) -> Formula",
        "(object: _Record, formula: str | None = None, **changes: object) -> _Record",
    ],
    "AIC": [
        "(object: Fit | LogLik, *, k: float = 2, like_r: bool = False) -> float",
        "(object: Fit, other: Fit, /, *others: Fit, k: float = 2, like_r: bool = False) -> pd.DataFrame",
    ],
    "BIC": [
        "(object: Fit | LogLik, *, like_r: bool = False) -> float",
        "(object: Fit, other: Fit, /, *others: Fit, like_r: bool = False) -> pd.DataFrame",
    ],
}
# These have one signature for every fit, which is copied from generics.py.
PLAIN_FUNCTIONS = ("formula", "terms", "model_matrix")
# The modules of the names in OWN_SIGNATURES that generics.py does not import.
OWN_IMPORTS = {
    "ColumnSummary": "statclf.base.column_summaries",
    "FrameSummary": "statclf.base.column_summaries",
    "DataLike": "statclf.inputs.accepted",
    "Scalar": "statclf.inputs.accepted",
}


@functools.cache
def tree_of(module: str) -> ast.Module:
    package = Path(statclf.__file__).parent
    path = package / "saving" / "loaded_model.pyi" if module == LOADED_MODEL else Path(sys.modules[module].__file__)
    return ast.parse(path.read_text(encoding="utf-8"))


def definition(module: str, name: str) -> ast.stmt:
    return next(node for node in tree_of(module).body if getattr(node, "name", "") == name)


def origin(name: str, module: str) -> str:
    """The module from which another has imported a name, or that module itself if it has not."""
    for node in ast.walk(tree_of(module)):
        if isinstance(node, ast.ImportFrom) and name in (alias.name for alias in node.names):
            return node.module
    return module


def subclasses(base: type) -> set[type]:
    return {base}.union(*map(subclasses, base.__subclasses__()))


def result_classes() -> list[type]:
    """The package's results. A class comes before its bases, as a checker takes the first overload that fits."""
    for module in pkgutil.walk_packages(statclf.models.__path__, "statclf.models."):
        importlib.import_module(module.name)
    every = subclasses(Record) | subclasses(HasLikelihood)
    ours = [kind for kind in every if kind.__module__.startswith("statclf.")]
    return sorted(ours, key=lambda kind: (-len(kind.__mro__), kind.__name__))


def declarations(owner: ast.ClassDef, verb: str) -> list[ast.FunctionDef]:
    """The signatures that a class itself declares for a verb. A field counts as a method with no arguments."""
    for node in owner.body:
        if isinstance(node, ast.AnnAssign) and ast.unparse(node.target) == verb:
            return ast.parse(f"def {verb}(self) -> {ast.unparse(node.annotation)}: ...").body
    methods = [node for node in owner.body if isinstance(node, ast.FunctionDef) and node.name == verb]
    overloads = [node for node in methods if "overload" in map(ast.unparse, node.decorator_list)]
    return overloads or methods


class Stub:
    """It writes signatures, and collects the imports that their annotations need."""

    def __init__(self) -> None:
        self.imports = dict(OWN_IMPORTS)

    def note_names(self, signature: str, module: str) -> None:
        for node in ast.walk(ast.parse(f"def function{signature}: ...")):
            is_ours = isinstance(node, ast.Name) and node.id[0].isupper() and node.id not in ("Literal", "Sequence")
            if is_ours and node.id not in self.imports:
                self.imports[node.id] = origin(node.id, module)

    def signature(self, function: ast.FunctionDef, module: str, owner: str = "") -> str:
        """A function's parameters and result. With `owner`, its `self` becomes an `object` of that class."""
        parameters = copy.deepcopy(function.args)
        if owner:
            parameters.args[0] = ast.arg("object", ast.Name(owner))
        for defaults in (parameters.defaults, parameters.kw_defaults):
            defaults[:] = [each if isinstance(each, ast.Constant | None) else ast.Constant(...) for each in defaults]
        result = function.returns.value if isinstance(function.returns, ast.Constant) else ast.unparse(function.returns)
        text = f"({ast.unparse(parameters)}) -> {owner if result == 'Self' else result}"
        self.note_names(text, module)
        return text

    def method_signatures(self, verb: str) -> Iterator[str]:
        # A loaded model stands for every fit, and so has to come before them all.
        for method in declarations(definition(LOADED_MODEL, "LoadedModel"), verb):
            yield self.signature(method, LOADED_MODEL, "LoadedModel")
        for kind in result_classes():
            for method in declarations(definition(kind.__module__, kind.__name__), verb):
                yield self.signature(method, kind.__module__, STANDS_FOR.get(kind, kind).__name__)

    def overloads(self, verb: str) -> str:
        signatures = []
        if verb in VERBS:
            signatures += self.method_signatures(verb)
        if verb in VERBS and not hasattr(Fit, verb):
            signatures.append(FOR_OTHER_MODELS.format(verb=verb))
        for signature in OWN_SIGNATURES.get(verb, []):
            self.note_names(signature, generics.__name__)
            signatures.append(signature)
        return "".join(f"@overload\ndef {verb}{signature}: ...\n" for signature in signatures)


def stub() -> str:
    writer = Stub()
    functions = [writer.overloads(verb) for verb in dict.fromkeys([*VERBS, *OWN_SIGNATURES])]
    for name in PLAIN_FUNCTIONS:
        functions.append(f"def {name}{writer.signature(definition(generics.__name__, name), generics.__name__)}: ...\n")
    imports = sorted(f"from {module} import {name}\n" for name, module in writer.imports.items())
    protocols = [PROTOCOL.format(verb=verb) for verb in VERBS if not hasattr(Fit, verb)]
    return "\n".join([HEADING, "".join([*imports, TYPE_VARIABLES, *protocols]), *functions])
