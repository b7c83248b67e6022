"""`help(f)` and IPython's `f?` start with a signature that fits on a screen."""

import inspect
import pickle
import pydoc
import subprocess
import sys
import typing

import IPython
import pytest
from IPython.core.oinspect import Inspector

import statclf.sklearn
from statclf import cv_glmnet, data, glm, r, tidyverse
from statclf.printing.printout import Printout

LONGEST = 600


def subclasses(base):
    for kind in base.__subclasses__():
        yield kind
        yield from subclasses(kind)


def everything_public():
    """Each function and class by its name, and each public method of those classes and of the results."""
    modules = (r, tidyverse, statclf.sklearn)
    found = {f"{module.__name__}.{name}": getattr(module, name) for module in modules for name in module.__all__}
    found = {name: value for name, value in found.items() if callable(value)}
    found |= {kind.__name__: kind for kind in subclasses(Printout) if kind.__module__.startswith("statclf.")}
    for function in list(found.values()):
        result = getattr(function, "__annotations__", {}).get("return")
        if inspect.isclass(result) and result.__module__.startswith("statclf."):
            found[result.__name__] = result
    for owner, kind in list(found.items()):
        if inspect.isclass(kind):
            for name, method in inspect.getmembers(kind, inspect.isfunction):
                if not name.startswith("_") and method.__module__.startswith("statclf."):
                    found[f"{owner}.{name}"] = method
    return found


@pytest.fixture(scope="module")
def public():
    found = everything_public()
    assert len(found) > 1500
    return found


def signature_in_help(value):
    lines = pydoc.render_doc(value, renderer=pydoc.plaintext).splitlines()
    return max(lines[2:4], key=len) if inspect.isclass(value) else lines[2]


def test_help_shows_short_signatures(public):
    shown = {name: signature_in_help(value) for name, value in public.items()}
    assert {name: text for name, text in shown.items() if len(text) >= LONGEST or " at 0x" in text} == {}


def test_ipython_shows_short_signatures(public):
    inspector = Inspector(theme_name="nocolor") if IPython.version_info >= (9,) else Inspector()
    shown = {name: inspector._getdef(value, name.rpartition(".")[2]) or "" for name, value in public.items()}
    assert {name: text for name, text in shown.items() if len(text) >= LONGEST} == {}


def test_every_public_function_and_method_has_the_wrapper(public):
    internal = ("Workspace.", "Across.", "Search.", "Warning.")  # Users pass these on, and call no method of them.
    functions = {name: value for name, value in public.items() if not any(part in name for part in internal)}
    unwrapped = [
        name
        for name, value in functions.items()
        if inspect.isfunction(value) and not value.__dict__.get("__signature__")
    ]
    assert unwrapped == []


def test_names_and_defaults_stay():
    assert signature_in_help(glm).startswith("glm(formula, family=gaussian, data=None, weights=None, ")
    fit = glm("am ~ wt", data("mtcars"))
    assert signature_in_help(fit.predict).startswith("predict(newdata=None, type=")


def test_code_can_still_read_signatures_and_annotations():
    signature = inspect.signature(cv_glmnet)
    original = inspect.signature(inspect.unwrap(cv_glmnet))
    assert signature.parameters == original.parameters
    assert signature.bind(1, 2).arguments == {"x": 1, "y": 2}
    assert typing.get_type_hints(cv_glmnet)["return"] is original.return_annotation
    assert (
        pickle.loads(pickle.dumps(inspect.signature(r.paste))).parameters.keys()
        == inspect.signature(r.paste).parameters.keys()
    )


def test_importing_reads_no_signature_of_a_public_function():
    code = """
import inspect, statclf
slot = inspect.Signature.__dict__["_parameters"]
def is_filled(function):
    try:
        return slot.__get__(function.__signature__) is not None
    except AttributeError:
        return False
print([is_filled(function) for function in (statclf.glm, statclf.predict, statclf.head)])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[False, False, False]\n"
