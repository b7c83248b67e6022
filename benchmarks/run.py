"""Run benchmarks, and print their tables as Markdown. Comparisons with R run where RSCRIPT names its Rscript."""

import argparse
import platform
from importlib.metadata import version

import analysis
import boosting
import corners
import costs
import estimators
import forests
import large_data
import loops
import machines
import peers
import selection
import training
import trees

from statclf import options

ROWS = peers.ROWS | analysis.ROWS | corners.ROWS | estimators.ROWS | boosting.ROWS | machines.ROWS
ROWS |= forests.ROWS | trees.ROWS
USUAL = {"scaling": costs.scaling, "import": costs.import_time, "loops": loops.loops}
ON_REQUEST = {"step": selection.stepwise, "lasso": selection.lasso, "text": selection.text}
ON_REQUEST |= {"dask": large_data.large_data, "train": training.training}

if __name__ == "__main__":
    others = USUAL | ON_REQUEST
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [*ROWS, *USUAL]
    known = f"by default {' '.join(usual)}; on request {' '.join(ON_REQUEST)}"
    parser.add_argument("names", nargs="*", default=usual, help=known)
    names = parser.parse_args().names
    for name in set(names) - {*ROWS, *others}:
        parser.error(f"there is no benchmark '{name}'. Choose among {', '.join([*ROWS, *others])}.")

    libraries = ("numpy", "pandas", "scipy", "scikit-learn", "statsmodels", "glum")
    versions = ", ".join(f"{library} {version(library)}" for library in libraries)
    print(f"{options()['threads']} threads on {platform.machine()}; Python {platform.python_version()}, {versions}.")
    if rows := [name for name in names if name in ROWS]:
        peers.report([ROWS[name] for name in rows])
    for name in names:
        if name in others:
            others[name]()
