"""Imports point down with no circle, nothing asks which model it has, and the public names are as promised."""

import ast
import builtins
import functools
import graphlib
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import statclf
from statclf import r
from statclf.models.core.fit import Fit
from statclf.models.regression.family_estimate import HasFamily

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
    *("compiling", "whole_files", "arguments", "tracebacks", "signatures", "limits", "placeholders", "errors"),
    "internal",
]
FILES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py") if path.parent.name != "_data")


@functools.cache
def tree_of(path):
    return ast.parse((PACKAGE / path).read_text(encoding="utf-8"))


@functools.cache
def nodes(path):
    return list(ast.walk(tree_of(path)))


def is_named(node, *names):
    return isinstance(node, ast.Name) and node.id in names


def imported(path):
    for node in nodes(path):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def layer(path):
    return path.parts[0].removesuffix(".py")


def test_imports_point_down():
    upward = []
    for path in FILES:
        ours = {name.split(".")[1] for name in imported(path) if name.startswith("statclf.")} - {"*"}
        allowed = LAYERS[LAYERS.index(layer(path)) :]
        upward += [f"{path} imports {name}" for name in ours.difference(allowed)]
    assert not upward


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


def test_a_public_name_of_any_folder_may_be_the_first_to_load():
    """One name stands for its folder, since `test_no_circle_of_imports` checks every file."""
    code = """
import gc, sys
sys.dont_write_bytecode = False  # or each round would compile the package again
gc.set_threshold(100_000)
import pandas, statclf
for module, name in {names}:
    for loaded in [each for each in sys.modules if each.startswith("statclf")]:
        del sys.modules[loaded]
    assert getattr(__import__("statclf"), name).__module__ == module
print("loaded")
"""
    public = [(getattr(statclf, name).__module__, name) for name in statclf.__all__]
    names = list({module.rpartition(".")[0]: (module, name) for module, name in public}.values())
    assert printed(code.format(names=names)) == "loaded\n"


def test_a_fit_from_another_process_has_the_verbs_of_higher_layers():
    fit = statclf.lm("mpg ~ wt", statclf.data("mtcars"))
    code = "import pickle, sys; fit = pickle.load(sys.stdin.buffer); print(fit.anova(), fit.tidy())"
    assert printed(code, pickle.dumps(fit)) == f"{statclf.anova(fit)} {statclf.tidy(fit)}\n"


ABOVE_THE_MODELS = [path for path in FILES if LAYERS.index(layer(path)) < LAYERS.index("models")]


def classes_under(kind):
    return {kind}.union(*map(classes_under, kind.__subclasses__()))


@pytest.fixture(scope="module")
def models():
    assert statclf.save_model  # It imports every model.
    return {kind for kind in classes_under(Fit) if kind.__module__.startswith("statclf.models.")}


def test_no_higher_layer_reads_a_private_part_of_a_model(models):
    names = {name for kind in models for name in (*dir(kind), *kind.__dataclass_fields__)}
    private = {name for name in names if name.startswith("_") and not name.startswith("__")}
    for path in ABOVE_THE_MODELS:
        reads = [node for node in nodes(path) if isinstance(node, ast.Attribute) and node.attr in private]
        assert not [ast.unparse(node) for node in reads if ast.unparse(node.value) not in ("self", "super()")], path


def test_a_higher_layer_names_a_models_class_only_to_register_for_it(models):
    """An annotation is how `singledispatch` registers, so only a use in running code counts."""
    names = {kind.__name__ for kind in models} - {"Fit"}
    for path in [path for path in ABOVE_THE_MODELS if path.parent.name != "stored"]:
        calls = [node for node in nodes(path) if isinstance(node, ast.Call | ast.MatchClass | ast.Compare)]
        running = [node for node in calls if getattr(getattr(node, "func", None), "attr", None) != "register"]
        assert not [part.id for node in running for part in ast.walk(node) if getattr(part, "id", None) in names], path


def asked_classes(code_nodes):
    """Yield the names of the classes about which some code asks, by a call, a comparison of types or a pattern."""
    for node in code_nodes:
        if isinstance(node, ast.Call) and is_named(node.func, "isinstance", "issubclass", "has_level"):
            asked = node.args[1:]
        elif isinstance(node, ast.Compare) and "type(" in ast.unparse(node):
            asked = [node.left, *node.comparators]
        elif isinstance(node, ast.MatchClass):
            asked = [node.cls]
        else:
            continue
        yield from (part.id for each in asked for part in ast.walk(each) if isinstance(part, ast.Name))


def asks_how_it_was_fitted(node):
    """An estimate's `method` names its class, so comparing that is a test of the class."""
    return isinstance(node, ast.Compare) and any(
        isinstance(side, ast.Attribute) and side.attr == "method" and "estimate" in ast.unparse(side.value).lower()
        for side in (node.left, *node.comparators)
    )


def test_nothing_asks_which_regression_it_has(models):
    """A function uses a primitive of the estimate, or registers for its class. `level_of` may refuse a model."""
    for path in FILES:
        assert not set(asked_classes(nodes(path))) & {kind.__name__ for kind in classes_under(HasFamily)}, path
        assert not [ast.unparse(node) for node in nodes(path) if asks_how_it_was_fitted(node)], path
        names = {getattr(node, field, None) for node in nodes(path) for field in ("id", "attr", "name")}
        assert not names & {"is_lm", "is_glm", "is_firth"}, path


def test_every_way_to_ask_for_a_class_is_seen():
    code = """
isinstance(a, A | B)
has_level(fit, C)
type(a) is D
match a:
    case E(): pass
level_of(fit, F, "verb")
"""
    assert set(asked_classes(ast.walk(ast.parse(code)))) & set("ABCDEF") == set("ABCDE")
    assert asks_how_it_was_fitted(ast.parse('fit.estimate.method == "qr"', mode="eval").body)


def module_name(path):
    return ".".join(["statclf", *path.with_suffix("").parts]).removesuffix(".__init__")


MODULES = {module_name(path): path for path in FILES}
# A `Verb` is a method that is a function of a higher layer, which it finds by name when it is first used.
FINDS_FUNCTIONS_BY_NAME = "statclf.models.core.verbs"


def called_name(call):
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def reached_names(path):
    """Yield each dotted name that a file imports anywhere, looks up on the package, or loads by its text."""
    yield from imported(path)
    for node in nodes(path):
        if isinstance(node, ast.Attribute) and is_named(node.value, "statclf"):
            yield f"statclf.{node.attr}"
        elif isinstance(node, ast.Call) and called_name(node) in ("import_module", "__import__"):
            yield from (name.value for name in node.args[:1] if isinstance(name, ast.Constant))


def defining_modules(name):
    """Return the modules that a dotted name may come from. The package itself can give any public name."""
    if name in ("statclf", "statclf.*"):
        return set(PUBLIC_MODULES.values())
    if name.removeprefix("statclf.") in PUBLIC_MODULES and name not in MODULES:
        return {PUBLIC_MODULES[name.removeprefix("statclf.")]}
    while name not in MODULES:
        name = name.rpartition(".")[0]
    return {name}


PUBLIC_MODULES = {
    alias.name: node.module if node.module.startswith("statclf") else f"statclf.{node.module}"
    for node in ast.walk(tree_of(Path("__init__.pyi")))
    if isinstance(node, ast.ImportFrom) and node.module
    for alias in node.names
}


def test_no_circle_of_imports():
    """Imports inside functions and under TYPE_CHECKING count, and so do lookups on the `statclf` module."""
    graph = {}
    for module, path in MODULES.items():
        names = {name for name in reached_names(path) if name.split(".")[0] == "statclf"}
        if module == FINDS_FUNCTIONS_BY_NAME or not looks_up_by_name(path):
            names.discard("statclf")
        graph[module] = set().union(*map(defining_modules, names)) - {module}
    assert "statclf.models.regression.glm_fit" in graph["statclf.models.regression.glm"]
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def looks_up_by_name(path):
    """Say whether a file hands the package to a function such as `getattr`, which could reach any of its names."""
    calls = [node for node in nodes(path) if isinstance(node, ast.Call)]
    return any(is_named(argument, "statclf") for call in calls for argument in call.args)


def is_swap(node):
    return set(map(ast.unparse, node.targets[0].elts)) == set(map(ast.unparse, node.value.elts))


def test_each_assignment_has_its_own_line():
    assignments = [node for path in FILES for node in nodes(path) if isinstance(node, ast.Assign)]
    several = [node for node in assignments if {type(node.targets[0]), type(node.value)} == {ast.Tuple}]
    assert not [ast.unparse(node) for node in several if not is_swap(node)]


def test_statclf_r_hides_no_builtin_and_has_every_name_of_statclf():
    assert set(statclf.__all__) <= set(r.__all__)
    assert not set(r.__all__) & set(dir(builtins))
    assert len(set(r.__all__)) == len(r.__all__)
