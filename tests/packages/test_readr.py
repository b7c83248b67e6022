"""readr's readers and writers as they are typed. tests/porting/scripts/readr_files.R compares them with R's."""

import math

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, StatclfWarning, r
from statclf.base.tibbles import is_tibble
from statclf.tidyverse import locale, read_csv, read_csv2, read_delim, read_table, read_tsv, write_csv, write_tsv

CLEAN = "id,name,rate\n1,José,47.5\n2,Kim,\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        ("\n" + CLEAN.replace("\n", "\n \n").replace(",", " , ")).encode(),
        '"id","name","rate"\n"1","José","47.5"\n"2","Kim",""'.encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_tibble(content, tmp_path):
    (tmp_path / "d.csv").write_bytes(content)
    read = read_csv(tmp_path / "d.csv")
    pd.testing.assert_frame_equal(read, read_csv(CLEAN))
    assert is_tibble(read) and list(read.index) == [1, 2]


def test_another_encoding_is_asked_for(tmp_path):
    (tmp_path / "d.csv").write_bytes(CLEAN.encode("cp1252"))
    with pytest.raises(StatclfError, match=r'locale\(encoding="cp1252"\)'):
        read_csv(tmp_path / "d.csv")
    assert read_csv(tmp_path / "d.csv", locale=locale(encoding="cp1252"))["name"][1] == "José"


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_csv, "a,b\n1,2,3\n", "Line 2 has 3 fields"),
        (read_table, "a b\n1 2 3\n", "Line 2 has 3 fields"),
        (read_csv, 'a,b\n"x,2\n3,4\n', "line 2 starts with a quote"),
        (read_tsv, "a\tb\n1,5\t2\n", "decimal_mark=','"),
        (read_csv2, "a;b\n1.5;2\n", "decimal_mark='.'"),
        (read_csv, "a\n2020-02-30\n", "looks like date"),
        (read_delim, "a,b\n1;2\n", "No usual delimiter"),
    ],
)
def test_no_value_is_changed_on_a_guess(reader, text, message):
    with pytest.raises(StatclfError, match=message):
        reader(text)


def test_a_value_that_the_guess_passed_over_is_not_lost():
    text = "a\n1\nunknown\n" + "1\n" * 2500
    with pytest.raises(StatclfError, match="unknown.*guess_max=Inf"):
        read_csv(text)
    assert read_csv(text, guess_max=math.inf)["a"][2] == "unknown"
    with pytest.warns(StatclfWarning, match="missing: .unknown"):
        assert read_csv(text, col_types="d")["a"].isna().sum() == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b\n1;2\n", "one column"),
        ("Title,\na,b\n", "If it is a title"),
        ("a,b\nkg,cm\n1,2\n3,4\n", "If it holds units"),
        ("a,b\nx,1\ny,2\nz,4\nTotal,7\n", "Line 5 holds the sums.*n_max=3"),
        ("a,b\n1\n2,3\n", "do not have 2 fields"),
        ("a\n12:30\n", "times of day"),
        ("a\n1234567890123456789\n", "more digits"),
    ],
)
def test_a_doubtful_file_keeps_its_rows_and_brings_a_warning(text, message):
    with pytest.warns(StatclfWarning, match=message):
        assert len(read_csv(text)) == text.count("\n") - 1


@pytest.mark.parametrize(("write", "read"), [(write_csv, read_csv), (write_tsv, read_tsv)])
def test_what_is_written_is_read_back(write, read, tmp_path):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "x, y": random.normal(size=50) * 10.0 ** random.integers(-20, 20, 50),
            "text": ["a" + "".join(random.choice(list('b,"\t\n é'), 3)) + "z" for _ in range(50)],
            "at": pd.to_datetime(random.integers(0, 10**9, 50), unit="s", utc=True).as_unit("us"),
        },
        pd.RangeIndex(1, 51),
    )
    write(frame, tmp_path / "d.gz")
    pd.testing.assert_frame_equal(read(tmp_path / "d.gz"), frame, check_exact=True)


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "d.csv").write_text("earlier")
    with pytest.raises(StatclfError, match="encoding"):
        r.write_csv(pd.DataFrame({"a": ["日"]}), tmp_path / "d.csv", fileEncoding="latin1")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_wrong_name_repair_is_called_by_its_name():
    with pytest.raises(StatclfError, match="^name_repair"):
        read_csv(CLEAN, name_repair="best")


def test_a_fraction_of_a_second_is_written_with_no_trailing_zeros(capsys):
    r.write_csv(read_csv("t\n2020-01-01 10:00:00.5\n2020-01-01 10:00:10"), row_names=False)
    assert capsys.readouterr().out == '"t"\n2020-01-01 10:00:00.5\n2020-01-01 10:00:10\n'
