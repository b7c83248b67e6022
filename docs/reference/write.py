"""Write statclf/r.pyi, statclf/tidyverse.pyi and docs/reference.md from the records of R's functions.

`make reference` runs this. Both modules find their names when they are imported, so editors and type checkers need the
stubs to see them. It also writes statclf/generics.pyi, whose text comes from generics_stub.py.
"""

import importlib
import inspect
import re
import runpy
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from types import ModuleType
from typing import Any

from statclf import r, tidyverse
from statclf.rlang.functions import formula_function
from statclf.rlang.records import PUBLIC, RECORDS, TIDYVERSE

ROOT = Path(__file__).parents[2]
_LITERAL = bool | int | float | str | None

# The values that are no functions, with their types and meanings.
CONSTANTS = {
    "NA": ("float", "A missing value."),
    "NaN": ("float", "An undefined number, such as 0 / 0."),
    "Inf": ("float", "Infinity."),
    "pi": ("float", "The ratio of a circle's circumference to its diameter."),
    "letters": ("np.ndarray", "The 26 small letters."),
    "LETTERS": ("np.ndarray", "The 26 capitals."),
    "month_name": ("np.ndarray", "The months' names in English."),
    "month_abb": ("np.ndarray", "Their first three letters."),
    "MISSING": ("object", "The default of a ported function's parameter, where NULL would be a value."),
    "ALL": ("object", "A subscript that is left empty, as in R's `x[, 1]`."),
}

# The chapter of each folder or file under statclf/, in the page's order.
CHAPTERS = {
    "base": "Base R",
    "rlang": "Base R",
    "printing": "Base R",
    "rownumbers": "Base R",
    "generics": "Models",
    "models": "Models",
    "inference": "Inference",
    "evaluation": "Evaluation",
    "selection": "Selection",
    "packages": "caret, ROCR and data.table",
    "plots": "Plots",
    "reports": "Reports and saved models",
    "saving": "Reports and saved models",
    "porting": "Porting",
    "errors": "Errors and warnings",
}

INTRODUCTION = """\
<!-- Written by `make reference`. To change an entry, edit the function's help or record. -->

# Reference

Every name that `from statclf.r import *` gives, by subject, and then those of `statclf.tidyverse`. `help(name)` has the
arguments and the rest.
A function with no name in the column R is statclf's own. A ✓ marks those that may stand in a [formula](formulas.md),
under R's name.
"""


def by_module(public: ModuleType) -> dict[str, list[str]]:
    """The public functions and classes of each module, both in alphabetical order."""
    found = defaultdict(list)
    for name in sorted(set(public.__all__) - set(CONSTANTS), key=lambda name: (name.lower(), name)):
        found[getattr(public, name).__module__].append(name)
    return dict(sorted(found.items()))


def is_written_out(module: ModuleType, name: str) -> bool:
    """Whether an editor will find its signature and help in the source, which it won't if other code makes them."""
    public = getattr(module, name)
    if inspect.isclass(public):
        return True
    return inspect.unwrap(public).__code__.co_qualname == name and not hasattr(public.__wrapped__, "__signature__")


def definition(module: ModuleType, name: str) -> str:
    """A function's signature and help as a stub. Only Python's simple types are kept, as they need no import."""
    function = getattr(module, name)
    parameters = []
    for each in inspect.signature(function.__wrapped__).parameters.values():
        annotation = each.annotation if each.annotation in (bool, float, str) else object
        default = each.default if each.default is each.empty or isinstance(each.default, _LITERAL) else ...
        default = default if default == default else ...  # NaN has no literal.
        parameters.append(each.replace(annotation=annotation, default=default))
    signature = str(inspect.Signature(parameters, return_annotation=Any)).replace("Ellipsis", "...")
    help_text = textwrap.indent(f'r"""{inspect.getdoc(function)}\n"""', "    ")
    return f"\ndef {name}{signature}:\n{help_text}"


def stub(public: ModuleType) -> str:
    modules = {name: module for module, names in by_module(public).items() for name in names}
    written_out = {name: module for name, module in modules.items() if is_written_out(public, name)}
    constants = [f"{name}: {annotation}" for name, (annotation, _) in CONSTANTS.items() if name in public.__all__]
    lines = [f"# Written by `make reference`, so that editors can complete the names of {public.__name__}."]
    lines += ["# ruff: noqa: E501, I001", "# fmt: off", "", "from typing import Any", ""]
    lines += ["import numpy as np", ""] if constants else []
    lines += [f"from {module} import {name} as {name}" for name, module in written_out.items()]
    lines += ["", *constants] if constants else []
    lines += [definition(public, name) for name in modules if name not in written_out]
    listed = textwrap.indent(textwrap.fill(" ".join(f'"{name}",' for name in public.__all__), 116), "    ")
    return "\n".join([*lines, "", "__all__ = [", listed, "]", ""])


def first_sentence(documented: object) -> str:
    paragraph = " ".join(inspect.cleandoc(documented.__doc__ or "").partition("\n\n")[0].split())
    # A full stop ends the sentence only outside code, and not in "et al." or before a word in small letters.
    for stop in re.finditer(r"(?<!\bal)[.?] (?![a-z])", paragraph):
        if paragraph.count("`", 0, stop.start()) % 2 == 0:
            return paragraph[: stop.start() + 1]
    return paragraph


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def table(*headings: str) -> list[str]:
    return [row(*headings), "|---" * len(headings) + "|"]


def entry(name: str) -> str:
    in_r = PUBLIC[name].names if name in PUBLIC else ()
    mark = "✓" if any(formula_function(each) for each in in_r) else ""
    return row(", ".join(f"`{each}`" for each in in_r), f"`{name}`", first_sentence(getattr(r, name)), mark)


def of_tidyverse() -> list[str]:
    """A table for each package. A name that other packages export too stands under the first."""
    packages = defaultdict(list)
    for name, record in sorted(TIDYVERSE.items(), key=lambda pair: pair[0].lower()):
        package = record.name.partition("::")[0] or record.function.__module__.split(".")[2]
        in_r = dict.fromkeys(f"`{each.partition('::')[2]}`" for each in record.names)
        packages[package].append(row(", ".join(in_r), f"`{name}`", first_sentence(record.function)))
    lines = ["", "## The tidyverse", "", "These are the names of [`statclf.tidyverse`](tidyverse.md)."]
    for package, entries in sorted(packages.items()):
        lines += ["", f"### {package}", "", *table("R", "Python", "What it gives"), *entries]
    return lines


def rewritten() -> list[str]:
    """The section on R's functions for which the porter writes other code than a call."""
    importlib.import_module("statclf.porting.port")
    packages = defaultdict(list)
    for full_name, record in sorted(RECORDS.items()):
        if record.function is None and record.translation is not None:
            package, _, name = full_name.partition("::")
            packages[package].append(f"`{name}`")
    if not packages:
        return []
    lines = ["", "## What the porter rewrites", ""]
    lines += ["These have no function in statclf. [The porter](porting.md) writes other Python in their place.", ""]
    return lines + table("Package", "Functions") + [row(package, ", ".join(own)) for package, own in packages.items()]


def page() -> str:
    chapters: dict[str, dict[str, list[str]]] = {title: {} for title in CHAPTERS.values()}
    for module, names in by_module(r).items():
        chapters[CHAPTERS[module.split(".")[1]]][module] = names
    lines = [INTRODUCTION, "## Constants", "", *table("Name", "Meaning")]
    lines += [row(f"`{name}`", meaning) for name, (_, meaning) in CONSTANTS.items()]
    headings = table("R", "Python", "What it gives", "Formula")
    for title, modules in chapters.items():
        lines += ["", f"## {title}"]
        if title == "Base R":
            for module, names in modules.items():
                subject = first_sentence(sys.modules[module]).removesuffix(".")
                lines += ["", f"### {subject}", "", *headings, *map(entry, names)]
        else:
            # Most of these modules hold one function, so they share a table.
            lines += ["", *headings, *(entry(name) for names in modules.values() for name in names)]
    return "\n".join([*lines, *of_tidyverse(), *rewritten(), ""])


FILES = {
    "statclf/r.pyi": lambda: stub(r),
    "statclf/tidyverse.pyi": lambda: stub(tidyverse),
    "statclf/generics.pyi": runpy.run_path(str(Path(__file__).with_name("generics_stub.py")))["stub"],
    "docs/reference.md": page,
}

if __name__ == "__main__":
    for path, text_of in FILES.items():
        (ROOT / path).write_text(text_of(), encoding="utf-8", newline="\n")
