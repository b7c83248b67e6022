"""The records of R's functions agree with the formal arguments that R has, as tests/r/formals.json holds them.

Run as a script, this prints the names to record.
"""

import inspect
import json
import re
from pathlib import Path

import pytest

import statclf.porting.port
import statclf.r  # noqa: F401
from statclf.rlang.records import RECORDS, RFunction, Trait, parameter_for, register

FORMALS = json.loads((Path(__file__).parents[1] / "r" / "formals.json").read_text("utf-8"))
# Formulas also take some functions that R lacks, and a port only comments out pacman's way to load packages.
NAMES = sorted(name for name in RECORDS if not name.startswith(("numpy::", "formulaic::", "statclf::", "pacman::")))

# R no longer exports the first two, but older scripts call them. The others exist only on Windows.
NOT_EXPORTED = {"stats::anova.glm", "stats::anova.lm", "base::shell", "grDevices::windows"}
# A method that scripts reach only through its generic function, to which the porter gives a name of its own.
NOT_EXPORTED |= {"caret::ggplot.train"}

OTHER_ORDER = {
    # R's formals are `...` from some place on, and its help says what they stand for.
    *("base::ordered", "base::pmax", "base::pmin", "base::rep", "stats::complete.cases", "stats::poly"),
    *("graphics::par", "pls::RMSEP", "pls::pcr", "pls::plsr", "caret::knn3", "caret::knnreg"),
    *("base::as.data.frame", "base::as.matrix", "base::file.exists", "base::options"),
    *(
        "base::save",
        "broom::augment",
        "generics::augment",
        "ggplot2::geom_errorbarh",
        "reshape2::melt",
        "stats::ftable",
    ),
    *("tidyr::pivot_wider", "utils::write.csv", "utils::write.csv2"),
    # The porter rewrites their arguments, mostly R's dots as one list, dict or function.
    *("dplyr::any_vars", "dplyr::c_across", "dplyr::do", "dplyr::recode", "dplyr::recode_factor"),
    *("dplyr::add_row", "tibble::add_case", "tibble::add_column", "tibble::add_row"),
    *("dplyr::tribble", "tibble::tribble", "tidyr::tribble", "forcats::fct_collapse", "forcats::fct_recode"),
    # A second name for a function, with the same order, but fewer formals or other names for them.
    *("base::is.element", "base::rep.int", "base::row.names", "base::sample.int"),
    # These differ from R only in a call that has more unnamed arguments than scripts give them.
    *("stats::terms", "utils::data"),
}


def assumed_order(record: RFunction) -> list[str]:
    """The parameters that the porter fills, in turn, with the arguments of a call that have no names."""
    if record.formals and not record.has(Trait.TAKES_FRAME):
        return [parameter_for(each.partition("=")[0]) for each in record.formals.partition("...")[0].split()]
    parameters = inspect.signature(record.function).parameters.values()
    return [each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]


def is_in_order(name: str) -> bool:
    record = RECORDS[name]
    assumed = assumed_order(record)
    formals = FORMALS[name].split()
    if not record.has(Trait.TAKES_FRAME):
        return assumed == list(map(parameter_for, formals))[: len(assumed)]
    # The frame comes first, under whichever name.
    renamed = dict(each.split("=") for each in record.formals.split() if "=" in each)
    return assumed[1:] == [renamed.get(formal, parameter_for(formal)) for formal in formals][1 : len(assumed)]


def test_every_name_is_recorded():
    assert set(NAMES) <= set(FORMALS), "Record the formals again, as tests/r/README.md shows."


def test_each_package_exports_the_names_that_are_claimed_for_it():
    assert {name for name in NAMES if FORMALS.get(name, "") is None} <= NOT_EXPORTED


def test_a_name_has_one_record():
    assert all(RECORDS[name] is record for record in RECORDS.values() for name in record.names)
    with pytest.raises(ValueError, match="Two records claim base::c"):
        register(RFunction(("base::c",)))


def test_unnamed_arguments_go_where_r_puts_them():
    # Operators and replacement functions get their arguments by position alone, so their formals may have any names.
    worded = [name for name in NAMES if re.fullmatch(r"[\w.]+::[\w.]+", name)]
    called = [name for name in worded if RECORDS[name].function and FORMALS.get(name)]
    assert not {name: FORMALS[name] for name in called if name not in OTHER_ORDER and not is_in_order(name)}


if __name__ == "__main__":
    print("\n".join(NAMES))
