"""Imports point down the list in docs/architecture.md, and the public names are as promised."""

import ast
import builtins
import subprocess
import sys
from pathlib import Path

import pytest

import statclf

PACKAGE = Path(statclf.__file__).parent
LAYERS = [
    *("sklearn", "__init__", "plots", "reports", "generics", "selection", "evaluation", "inference", "models", "base"),
    *("formulas", "inputs", "printing", "numerics", "random", "rownumbers", "progress", "settings", "errors"),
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
    ours = {name.split(".")[1] for name in imported(path) if name.startswith("statclf.")}
    assert ours <= set(LAYERS[LAYERS.index(layer(path)) :])


@pytest.mark.parametrize(("library", "only"), [("formulaic", "formulas"), ("numba", "numerics")])
def test_one_layer_imports_the_library(library, only):
    named = {layer(path) for path in FILES if f'from_extra("{library}' in (PACKAGE / path).read_text(encoding="utf-8")}
    assert named | {layer(path) for path in FILES if any(name.startswith(library) for name in imported(path))} == {only}


def test_numerics_knows_no_frames():
    assert not [path for path in FILES if layer(path) == "numerics" and "pandas" in imported(path)]


def test_star_import_shadows_no_builtin():
    assert not set(statclf.__all__) & set(dir(builtins))


def test_every_public_name_has_help():
    assert not [name for name in statclf.__all__ if not getattr(statclf, name).__doc__]


def test_import_loads_no_heavy_library():
    code = "import statclf, sys; print([m for m in ('numba', 'scipy.stats', 'scipy.optimize') if m in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
