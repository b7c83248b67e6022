"""Whole scripts, ported and run, print what R printed. They also compare base R's verbs with R's on random input.

NAME.Rout is R's transcript of NAME.R. To write it, in this folder:

    R_PROFILE_USER=$PWD/Rprofile statclf check scripts/NAME.R --record scripts/NAME.Rout --force
"""

import functools
import re
import subprocess
import sys
from pathlib import Path

import pytest

from statclf.porting.check.checking import Check
from statclf.porting.check.report import report_of
from statclf.porting.check.steps import Script
from statclf.porting.check.verdicts import Verdict
from statclf.rlang.script import parse_script

SCRIPTS = sorted(Path(__file__).with_name("scripts").glob("*.R"))
# The port prints R's numbers for these, but writes them in another way, as 1e+05 for 100000.
RESPELT = {"nrow(big) * ncol(big)", "bayes$tables$wt"}
# These run in a new interpreter, which shows that the libraries for fits and pictures can be imported under the guard.
UNFORKED = {"graduation_rates", "broom"}
NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?(?![\w.])")


def words_and_numbers(text):
    """Python's names have underscores for R's dots."""
    return NUMBER.sub(" # ", text).replace("_", ".").split(), [float(each) for each in NUMBER.findall(text)]


@functools.cache
def recorded(script):
    return Script.of(script.with_suffix(".Rout").read_text("utf-8"), is_markdown=False)


@pytest.mark.parametrize(
    "script",
    [pytest.param(path, marks=pytest.mark.new_interpreter if path.stem in UNFORKED else ()) for path in SCRIPTS],
    ids=lambda path: path.stem,
)
def test_each_statement_prints_what_r_does(script):
    findings = Check.of(recorded(script), script.parent).findings
    # How near zero such numbers must be is tested below.
    passing = (Verdict.AGREES, Verdict.MAY_BE_ROUNDING)
    faults = [each for each in findings if each.verdict not in passing and each.step.source not in RESPELT]
    assert not faults, report_of(f"{script.stem}.Rout", faults)
    # The check passes over calls, which must be right too.
    for each in findings:
        assert each.in_port.error is None and not each.in_port.refusal, each.step.source
        (words, numbers), (r_words, r_numbers) = map(words_and_numbers, (each.in_port.printed, each.step.answer))
        assert words == r_words, each.step.source
        assert numbers == pytest.approx(r_numbers, rel=2e-6, abs=1e-12), each.step.source


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_the_record_is_of_todays_script(script):
    """A statement that failed in R or was left out is lacking here too."""
    seeding, *typed = [step.source for step in recorded(script).steps]
    assert seeding == "set.seed(1)"
    assert typed == [statement.source for statement in parse_script(script.read_text("utf-8")).statements]


@pytest.mark.parametrize("name", ["first_steps", "house_prices", "resampling", "graduation_rates"])
def test_a_vignette_of_a_lab_prints_what_r_does(name):
    steps = recorded(SCRIPTS[0].with_stem(name)).steps
    words, numbers = words_and_numbers((Path(__file__).parents[1] / "transcripts" / f"{name}.txt").read_text("utf-8"))
    r_words, r_numbers = words_and_numbers("\n".join(step.answer for step in steps))
    assert (words, numbers) == (r_words, pytest.approx(r_numbers, rel=2e-6))


def test_the_ports_have_no_undefined_name(tmp_path):
    """The star import hides undefined names from ruff, so it is spelt out."""
    from statclf import r

    for script in SCRIPTS:
        ported = recorded(script)
        imports = ported.imports.replace("*", ", ".join(r.__all__), 1)
        python = "\n".join([imports, *(step.python for step in ported.steps)])
        (tmp_path / f"{script.stem}.py").write_text(python, "utf-8")
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "E9,F821,F823,F7", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
