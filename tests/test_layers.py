"""Imports point down the list in docs/architecture.md, and the public names are as promised."""

import ast
import builtins
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import statclf
from statclf.models.core.fit import Fit

PACKAGE = Path(statclf.__file__).parent
LAYERS = [
    *(
        "__main__",
        "sklearn",
        "r",
        "tidyverse",
        "porting",
        "packages",
        "plotnine",
        "__init__",
        "plots",
        "reports",
        "saving",
        "generics",
        "selection",
        "evaluation",
        "inference",
        "models",
        "base",
    ),
    *("dask", "formulas", "rlang", "inputs", "printing", "numerics", "random", "rownumbers", "progress", "settings"),
    *("compiling", "whole_files", "arguments", "tracebacks", "signatures", "placeholders", "errors"),
]
FILES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py") if path.parent.name != "_data")


def imported(path):
    for node in ast.walk(ast.parse((PACKAGE / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def layer(path):
    return path.parts[0].removesuffix(".py")


@pytest.mark.parametrize("path", FILES, ids=str)
def test_imports_point_down(path):
    ours = {name.split(".")[1] for name in imported(path) if name.startswith("statclf.")} - {"*"}
    assert ours <= set(LAYERS[LAYERS.index(layer(path)) :])


@pytest.mark.parametrize(
    ("library", "only"), [("formulaic", {"formulas", "rlang"}), ("numba", {"compiling"}), ("dask", {"dask"})]
)
def test_few_layers_import_the_library(library, only):
    named = {layer(path) for path in FILES if f'from_extra("{library}' in (PACKAGE / path).read_text(encoding="utf-8")}
    assert named | {layer(path) for path in FILES if any(name.startswith(library) for name in imported(path))} == only


def test_numerics_knows_no_frames():
    assert not [path for path in FILES if layer(path) == "numerics" and "pandas" in imported(path)]


def test_star_import_shadows_no_builtin():
    assert not set(statclf.__all__) & set(dir(builtins))


def test_every_public_name_has_help():
    assert not [name for name in statclf.__all__ if not getattr(statclf, name).__doc__]


def printed(code, given=b""):
    return subprocess.run([sys.executable, "-c", code], input=given, capture_output=True, check=True).stdout.decode()


def test_import_loads_no_heavy_library():
    heavy = ("numba", "scipy.sparse", "scipy.special", "scipy.linalg", "formulaic", "matplotlib", "sklearn", "dask")
    assert printed(f"from statclf import *; import sys; print([m for m in {heavy} if m in sys.modules])") == "[]\n"


def test_a_fit_in_memory_does_not_enter_the_dask_layer():
    code = """
import sys
from statclf import *
cars = data("mtcars")
for model in (lm, glm, lda, naiveBayes, multinom):
    predict(model("am ~ wt", data=cars), cars)
print([name for name in sys.modules if "dask" in name.split(".")])
"""
    assert printed(code).endswith("[]\n")


def test_any_public_name_may_be_the_first_to_load():
    code = """
import sys, statclf
for module, name in {names}:
    for loaded in [each for each in sys.modules if each.startswith("statclf")]:
        del sys.modules[loaded]
    assert getattr(__import__("statclf"), name).__module__ == module
print("loaded")
"""
    names = list({getattr(statclf, name).__module__: name for name in statclf.__all__}.items())
    with tempfile.TemporaryDirectory() as cache:
        keep_bytecode = f"import sys; sys.dont_write_bytecode, sys.pycache_prefix = False, {cache!r}"
        assert printed(f"import pandas; {keep_bytecode}" + code.format(names=names)) == "loaded\n"


def test_a_fit_from_another_process_has_the_verbs_of_higher_layers():
    fit = statclf.lm("mpg ~ wt", statclf.data("mtcars"))
    code = "import pickle, sys; fit = pickle.load(sys.stdin.buffer); print(fit.anova(), fit.tidy())"
    assert printed(code, pickle.dumps(fit)) == f"{statclf.anova(fit)} {statclf.tidy(fit)}\n"


ABOVE_THE_MODELS = [path for path in FILES if LAYERS.index(layer(path)) < LAYERS.index("models")]


def nodes(path):
    return ast.walk(ast.parse((PACKAGE / path).read_text(encoding="utf-8")))


def classes_under(kind):
    return {kind}.union(*map(classes_under, kind.__subclasses__()))


@pytest.fixture(scope="module")
def models():
    assert statclf.save_model  # It imports every model.
    return {kind for kind in classes_under(Fit) if kind.__module__.startswith("statclf.")}


@pytest.mark.parametrize("path", ABOVE_THE_MODELS, ids=str)
def test_no_higher_layer_reads_a_private_part_of_a_model(path, models):
    names = {name for kind in models for name in (*dir(kind), *kind.__dataclass_fields__)}
    private = {name for name in names if name.startswith("_") and not name.startswith("__")}
    reads = [node for node in nodes(path) if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self"]
    assert not [ast.unparse(node) for node in reads if node.attr in private]


@pytest.mark.parametrize("path", [path for path in ABOVE_THE_MODELS if path.parent.name != "stored"], ids=str)
def test_a_higher_layer_names_a_models_class_only_to_register_for_it(path, models):
    """An annotation is how `singledispatch` registers, so only a use in running code counts."""
    names = {kind.__name__ for kind in models} - {"Fit"}
    calls = [node for node in nodes(path) if isinstance(node, ast.Call | ast.MatchClass | ast.Compare)]
    running = [node for node in calls if not ast.unparse(getattr(node, "func", node)).endswith(".register")]
    assert not [part.id for node in running for part in ast.walk(node) if getattr(part, "id", None) in names]
