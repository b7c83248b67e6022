"""R's .rds and .RData files. from-r/write.R wrote the one that is read here."""

import gzip
import os
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, StatclfWarning, port, r, tidyverse
from statclf.base.row_labels import are_automatic, are_names
from statclf.base.tibbles import is_tibble

FROM_R = Path(__file__).with_name("from-r") / "values.RData"
RSCRIPT = shutil.which(os.environ.get("RSCRIPT", "Rscript"))


@pytest.fixture(scope="module")
def loaded():
    with pytest.warns(StatclfWarning, match="fit in .* cannot be used"):
        return r.load(FROM_R)


@pytest.fixture
def rewritten(loaded, tmp_path):
    r.save({name: value for name, value in loaded.items() if name != "fit"}, tmp_path / "again.RData")
    return tmp_path / "again.RData"


def assert_values_are_those_of_r(values):
    frame = values["frame"]
    assert r.class_(frame["n"]) == "integer" and list(r.is_nan(frame["x"])) == [False, False, True]
    assert frame.loc[2].isna().all() and frame["word"][[1, 3]].tolist() == ["é", ""]
    assert frame["size"].dtype == pd.CategoricalDtype(["s", "l", "xl"], ordered=True)
    assert frame["day"][3] == pd.Timestamp("1921-12-01")
    assert str(frame["at"][1]) == "2020-01-31 10:00:01+01:00"
    assert are_automatic(frame.index) and list(values["chosen"].index) == [3, 1]
    assert are_names(values["labelled"]) and not are_names(values["chosen"])
    assert is_tibble(values["tidy"]) and not is_tibble(frame) and values["empty"].shape == (0, 7)
    assert values["latin"] == "café" and values["deferred"].tolist() == ["1.5", "1e+05", None]
    assert list(values["nested"]) == ["range", "one", 3, "none", "named", "bare"]
    assert values["nested"]["range"].tolist() == list(range(1, 11))
    assert values["grid"]["b"].tolist() == [3, 4] and values["counts"]["1", "0"] == 6


def test_what_r_saved_is_read(loaded):
    assert_values_are_those_of_r(loaded)


def test_what_is_saved_is_read_back(rewritten):
    assert_values_are_those_of_r(r.load(rewritten))


@pytest.mark.skipif(RSCRIPT is None, reason="needs R")
def test_r_reads_back_identical_values(rewritten):
    script = "files <- commandArgs(TRUE); load(files[1]); ours <- new.env(); load(files[2], ours); "
    script += "cat(ls(ours)[!mapply(identical, mget(ls(ours), ours), mget(ls(ours)))], length(ours))"
    assert (
        subprocess.run([RSCRIPT, "-e", script, FROM_R, rewritten], capture_output=True, text=True).stdout.strip()
        == "10"
    )


def test_a_variable_that_is_no_data_or_is_absent_is_an_error_once_it_is_used(loaded):
    with pytest.raises(StatclfError, match="an object of class lm"):
        r.coef(loaded["fit"])
    with pytest.raises(StatclfError, match="other is not among the variables"):
        r.nrow(loaded["other"])
    with pytest.raises(StatclfError, match="grid is both"):
        loaded.refuse_namesakes(pd.DataFrame({"grid": [1]}))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"f": len}, "Only data"),
        (tidyverse.group_by(r.data("iris"), "Species"), "ungroup"),
        (pd.DataFrame({"a": [1, 2]}, index=["x", "x"]), "row names"),
        (np.array([2**60 + 1]), "digits"),
        (pd.Series(pd.to_timedelta([1], unit="D")), "Durations"),
        (r.addNA(r.factor(["a", None])), "level <NA>"),
        ("caf\udce9", "not valid Unicode"),
    ],
)
def test_what_r_would_not_read_back_is_refused(value, message, tmp_path):
    with pytest.raises(StatclfError, match=message):
        r.saveRDS(value, tmp_path / "d.rds")
    assert not list(tmp_path.iterdir())


def test_a_damaged_or_swollen_file_is_refused(tmp_path):
    path = tmp_path / "d.rds"
    r.saveRDS(r.head(r.data("iris"), 2), path)
    whole = gzip.decompress(path.read_bytes())
    no_columns = pd.DataFrame(index=pd.RangeIndex(1, 8))
    r.saveRDS(no_columns, path)
    swollen = gzip.decompress(path.read_bytes()).replace(struct.pack(">i", -7), struct.pack(">i", 2**31 - 1))
    nested = b"RDX3\n" + gzip.compress(whole)
    for content in (*(whole[:end] for end in range(0, len(whole), 7)), swollen, gzip.compress(bytes(101_000_000), 9)):
        path.write_bytes(content)
        with pytest.raises(StatclfError):
            r.readRDS(path)
    path.write_bytes(nested)
    with pytest.raises(StatclfError, match="damaged"):
        r.load(path)
    with pytest.raises(StatclfError, match="use load"):
        r.readRDS(FROM_R)


@pytest.mark.parametrize("script", ['f <- function() load("d.RData")', 'names <- load("d.RData")'])
def test_a_port_stops_at_a_load_that_it_cannot_follow(script):
    with pytest.warns(StatclfWarning):
        assert "not_ported(" in port(script)


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("f", 'f <- function(z) z; load("d.RData"); f(1)'),
        ("f", 'f <- function(z) z; g <- function() f(1); load("d.RData"); g()'),
        ("f", 'f <- function(z) z; invisible(load("d.RData")); sapply(1:2, f)'),
        ("pi", 'load("d.RData"); pi'),
        ("letters", 'if (TRUE) load("d.RData"); letters[1]'),
    ],
)
def test_a_port_stops_where_a_file_replaces_a_function_or_a_constant(name, script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    r.save({"other": 3}, "d.RData")
    exec(port(script), {})
    r.save({name: 3}, "d.RData")
    with pytest.raises(StatclfError, match=f"would replace {name}"):
        exec(port(script), {})


def test_a_port_saves_a_bare_na_as_logical(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(port('saveRDS(NA, "d.rds")'), {})
    logical_type = 10
    assert gzip.decompress(Path("d.rds").read_bytes()).endswith(struct.pack(">iii", logical_type, 1, -(2**31)))
