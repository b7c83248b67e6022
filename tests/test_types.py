"""An editor knows the public functions: their signatures have real types, and pyright accepts the manual's examples."""

import ast
import inspect
import json
import re
import subprocess
import sys
import typing
from pathlib import Path

import pandas as pd
import pyright
import pytest

import statclf

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
USERS_FILE = Path(__file__).parent / "typed" / "as_a_user_types.py"


def mentions_any(annotation):
    if isinstance(annotation, str | typing.ForwardRef):
        return bool(re.search(r"\b(Any|RValue)\b", str(annotation)))
    parts = annotation if isinstance(annotation, list) else typing.get_args(annotation)
    return annotation is typing.Any or any(map(mentions_any, parts))


def vague_parts(function):
    """The names of the parameters, and "return", that have no annotation or one with `Any` in it."""
    signature = inspect.signature(function)
    annotations = {name: each.annotation for name, each in signature.parameters.items() if name != "self"}
    annotations["return"] = signature.return_annotation
    return [name for name, each in annotations.items() if each is signature.empty or mentions_any(each)]


def test_any_is_seen_wherever_it_stands():
    def vague(a: typing.Any, b: "list[Any]", c, d: typing.Callable[[typing.Any], int], e: int) -> None: ...  # noqa: F821

    assert vague_parts(vague) == ["a", "b", "c", "d"]


def test_no_public_signature_has_any():
    vague = {}
    for name in statclf.__all__:
        public = getattr(statclf, name)
        function = inspect.unwrap(public.__init__ if inspect.isclass(public) else public)
        if inspect.isfunction(function):
            for signature in (function, *typing.get_overloads(function)):
                vague.setdefault(name, []).extend(vague_parts(signature))
    assert len(vague) > 140
    assert {name: parts for name, parts in vague.items() if parts} == {}


def test_the_stub_of_the_verbs_has_every_verb_and_no_any():
    text = (ROOT / "statclf" / "generics.pyi").read_text("utf-8")
    declared = {node.name for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)}
    assert declared == {name for name in statclf.__all__ if getattr(statclf, name).__module__ == "statclf.generics"}
    assert not mentions_any(text)


def members_by_class(path):
    classes = [node for node in ast.parse(path.read_text("utf-8")).body if isinstance(node, ast.ClassDef)]
    return {(kind.name, node.targets[0].id) for kind in classes for node in kind.body if isinstance(node, ast.Assign)}


def test_the_stub_of_the_methods_from_higher_layers_has_them_all():
    source = ROOT / "statclf" / "models" / "core" / "verbs.py"
    assert ("Reported", "tidy") in members_by_class(source)
    assert members_by_class(source.with_suffix(".pyi")) == members_by_class(source)


def python_of(page):
    """A page's examples as one program. Other lines are left blank, so that an error has the page's line number."""
    lines = []
    is_python = False
    for line in page.read_text("utf-8").splitlines():
        is_fence = line.startswith("```")
        lines.append(line if is_python and not is_fence else "")
        if is_fence:
            is_python = line == "```python"
    return "\n".join(lines)


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """What pyright finds in its default mode, as (the file's stem, the line's number, the message)."""
    folder = tmp_path_factory.mktemp("examples")
    programs = {f"page-{page.stem}": python_of(page) for page in PAGES if python_of(page).strip()}
    programs[USERS_FILE.stem] = USERS_FILE.read_text("utf-8")
    for stem, text in programs.items():
        (folder / f"{stem}.py").write_text(text, encoding="utf-8")
    (folder / "pyrightconfig.json").write_text(json.dumps({"extraPaths": [str(ROOT)]}))
    # With --outputjson, the package's launcher does not ask the network for a newer version.
    finished = pyright.run(
        "--outputjson", "--pythonpath", sys.executable, "--project", str(folder), stdout=subprocess.PIPE
    )
    report = json.loads(finished.stdout)
    assert report["summary"]["filesAnalyzed"] == len(programs) > 25
    found = [each for each in report["generalDiagnostics"] if each["severity"] == "error"]
    return [(Path(each["file"]).stem, each["range"]["start"]["line"] + 1, each["message"]) for each in found]


@pytest.mark.skipif(pd.__version__.startswith("2."), reason="pandas 2's own annotations refuse a list as an index")
def test_pyright_accepts_the_manual_and_finds_the_slips(errors):
    """These are one test, so that pyright runs once however the tests are shared among processes."""
    lines = USERS_FILE.read_text("utf-8").splitlines()
    wrong = {(USERS_FILE.stem, number) for number, line in enumerate(lines, 1) if line.endswith("# wrong")}
    assert [error for error in errors if error[:2] not in wrong] == []
    assert {error[:2] for error in errors} == wrong
