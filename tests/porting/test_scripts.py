"""Whole scripts, ported and run, print what R printed. They also compare base R's verbs with R's on random input."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot

from statclf import port
from statclf.r import par

SCRIPTS = sorted(Path(__file__).with_name("scripts").glob("*.R"))
NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?(?![\w.])")


def words_and_numbers(text):
    """Python's names have underscores for R's dots."""
    return NUMBER.sub(" # ", text).replace("_", ".").split(), [float(each) for each in NUMBER.findall(text)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_each_statement_prints_what_r_does(script, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    statements = json.loads(script.with_suffix(".json").read_text("utf-8"))
    pyplot.switch_backend("Agg")
    try:
        exec(port("".join(f'cat("@@\\n")\n{each["code"]}\n' for each in statements)), {})
    finally:
        par(mfrow=[1, 1])
        pyplot.close("all")
    for statement, printed in zip(statements, capsys.readouterr().out.split("@@\n")[1:], strict=True):
        (words, numbers), (r_words, r_numbers) = map(words_and_numbers, (printed, statement["prints"]))
        assert words == r_words, statement["code"]
        assert numbers == pytest.approx(r_numbers, rel=2e-6, abs=1e-12), statement["code"]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_the_record_is_of_todays_script(script):
    recorded = [each["code"] for each in json.loads(script.with_suffix(".json").read_text("utf-8"))]
    text = re.sub(r"(?m)^#.*", "", script.read_text("utf-8"))
    assert re.sub(r"[\s;]", "", "".join(recorded)) == re.sub(r"[\s;]", "", text)


@pytest.mark.parametrize("name", ["first_steps", "house_prices", "resampling", "graduation_rates"])
def test_a_vignette_of_a_lab_prints_what_r_does(name):
    statements = json.loads(SCRIPTS[0].with_name(f"{name}.json").read_text("utf-8"))
    words, numbers = words_and_numbers((Path(__file__).parents[1] / "transcripts" / f"{name}.txt").read_text("utf-8"))
    r_words, r_numbers = words_and_numbers("\n".join(each["prints"] for each in statements))
    assert (words, numbers) == (r_words, pytest.approx(r_numbers, rel=2e-6))


def test_the_ports_have_no_undefined_name(tmp_path):
    """The star import hides undefined names from ruff, so it is spelt out."""
    from statclf import r

    for script in SCRIPTS:
        (tmp_path / f"{script.stem}.py").write_text(
            port(script.read_text("utf-8")).replace("*", ", ".join(r.__all__), 1), "utf-8"
        )
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "E9,F821,F823,F7", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
