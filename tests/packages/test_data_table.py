"""Where `fread` and ports of data.table stop. What they give is compared with R in porting/scripts/data_tables.R."""

import re

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, StatclfWarning, port
from statclf.r import fread, fwrite

TABLE = 'library(data.table)\nd <- fread("id,x\\n1,2.5\\n2,3.5")\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A title\na,b\n1,2\n3,4", "pass skip"),
        ("a,b\n1,2\n\n3,4", "blank_lines_skip=True"),
        ("a|b;c\n1|2;3", "two ways"),
        ("a\tb\n1,500\tu", 'dec=","'),
        ("land,2019,2020\nPeru,1.5,2", "header=True"),
        ("a,b\n12345678901,1", "integer64="),
        ("a,b\n1234567890123456789,1", "integer64="),
        ('a,b\n"u,1\nv,2', "quote"),
    ],
)
def test_fread_stops_where_r_would_guess_or_lose_rows(text, message):
    with pytest.raises(StatclfError, match=message):
        fread(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,b\n"1,300.25",1\n2.5,2', "since it has '1,300.25'"),
        ("a,b\ncm,kg\n1,2\n3,4\n5,9", "Line 2 has words"),
        ("a,b\n1,2\n,\n,", "nrows=1"),
        ('a\n"u\nv"\nw', "within its quotes"),
    ],
)
def test_fread_warns_of_what_r_misreads(text, message):
    with pytest.warns(StatclfWarning, match=message):
        fread(text, like_r=True)


@pytest.mark.parametrize("value", ["2021-02-30", "2021-01-05 25:00:00", "1e400"])
def test_a_value_beyond_its_type_stays_text(value):
    assert fread(f"a,b\n{value},1", header=True)["a"].tolist() == [value]


@pytest.mark.parametrize("statement", ["d * 2", "round(d)", "fwrite(d)"])
def test_a_port_says_where_types_may_show(statement):
    assert "# Differs from R" in port(TABLE + statement)


def test_fread_takes_a_command_for_the_name_of_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StatclfError, match="Cannot read the file"):
        fread("touch made")
    assert not list(tmp_path.iterdir())


def test_fread_reads_what_fwrite_wrote(tmp_path):
    rng = np.random.default_rng(1)
    texts = rng.choice(["u", "a,b", 'say "hi"', "two\nlines", "é"], 400)
    frame = pd.DataFrame({"n": rng.integers(-9, 9, 400), "x": rng.normal(size=400).round(6), "some text": texts})
    fwrite(frame, tmp_path / "d.csv")
    assert fread(tmp_path / "d.csv").to_dict("list") == frame.to_dict("list")
    assert fread(tmp_path / "d.csv", nrows=3).to_dict("list") == frame.head(3).to_dict("list")


@pytest.mark.parametrize(
    ("statement", "name"),
    [("d[, k := 1]", ":="), ("d[, sum(x), by = id]", "by"), ("d[, .(x)]", "."), ("d[.N]", ".N"), ("d[, x]", "x")],
)
def test_a_query_is_refused_by_name(statement, name):
    with pytest.warns(StatclfWarning, match=f"{re.escape(name)} (belongs to|is chosen by) data.table's query"):
        port(TABLE + statement)


def test_a_change_in_place_stops_the_port():
    with pytest.warns(StatclfWarning, match="not ported"):
        assert "not_ported(" in port(TABLE + "same <- d\nd[, k := 1]\nsame")


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("id <- 5; d[id > 1]", "takes id for the column"),
        ("d[, ncol(d)]", "as a query"),
        ("rows <- 1; d[!rows]", "as a query"),
        ("d$id <- 0.5", "keeps column 'id' integer"),
        ('d[1, "id"] <- 0.5', "keeps column 'id' integer"),
        ('rownames(d) <- c("u", "v")', "no row names"),
        ('merge(merge(d, d, by = "id"), d)', "Pass by"),
        ("x <- d; x[is.na(x)] <- 0", "takes x for the column"),
        ("d[NA]", "as a query"),
        ("d[3, ] <- list(3L, 1.5)", "adds no row"),
        ("d[, 1:2] <- list(0.5, 0.5)", "keeps column 'id' integer"),
        ("pmax(d, 2)", "missing values into"),
        ("rbind(d, d, fill = TRUE)", "no fill"),
    ],
)
def test_a_port_raises_where_a_data_table_would_do_otherwise_than_a_frame(statement, message):
    with pytest.raises(StatclfError, match=message):
        exec(port(TABLE + statement), {})


def test_a_script_that_only_reads_plain_frames_has_no_checks():
    assert 'd["x"]' in port('d <- data.table::fread("d.csv", data.table = FALSE)\nd[, "x"]')
