"""With like_r the readers stop where R would lose data. tests/porting/scripts/files.R compares the rest with R."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, port
from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.r import read_csv, read_delim, read_table

FIVE_ROWS = "a,b\n" + "1,x\n" * 5


@pytest.mark.parametrize(
    ("text", "message", "cure", "shape"),
    [
        ('a,b\n1,5" nail\n2,y\n3,6" nail', 'Line 2 .* quote=""', {"quote": ""}, (3, 2)),
        ('a,b\n1,5"\n2,6"', "Line 2 has a quote", {"quote": ""}, (2, 2)),
        ('a,b\n1,"x\n2,"y"', "Line 2 has a quote", {"quote": ""}, (2, 2)),
        ('a,b\n"p\nq",1\n2,"x', "Line 4 has a quote", {"nrows": 1}, (1, 2)),
        ('a,b\n5" x,6" y', "Line 2 has a quote", {"quote": ""}, (1, 2)),
        (FIVE_ROWS + "2,y,z", "Line 7 has 3 fields.* col_names", {"col_names": ["a", "b", "c"]}, (6, 3)),
        ("Title\na,b,c\n1,2,3", "Line 2 has 3 fields.* skip", {"skip": 1}, (1, 3)),
        ("a,b\nr,1,2\nr,3,4", "line 3 has 'r' again", {"row_names": None}, (2, 3)),
        ("a\n1i\n2i", "complex .* colClasses", {"colClasses": {"a": "character"}}, (2, 1)),
    ],
)
def test_a_stop_names_the_cause_and_a_cure_that_works(text, message, cure, shape):
    with pytest.raises(StatclfError, match=message):
        read_csv(text=text, like_r=True)
    assert read_csv(text=text, like_r=True, **cure).shape == shape


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": "1 2\n3"}, "Line 2 has fewer than 2"),
        ({"text": "a,it's\nb,it's", "sep": ","}, "apostrophes"),
        ({"text": "\n"}, "no rows"),
        ({"text": "1.5", "colClasses": "integer"}, "'V1' integer, but it has '1.5'"),
        ({"text": "1", "colClasses": ["numeric"] * 2}, "2 values"),
        ({"text": "1", "allowEscapes": True}, "allowEscapes"),
        ({"text": "1", "numerals": "no.loss"}, "numerals"),
        ({"text": "1", "colour": "red"}, "colour"),
    ],
)
def test_what_cannot_be_read_is_refused(arguments, message):
    with pytest.raises(StatclfError, match=message):
        read_table(like_r=True, **arguments)


def test_line_ends_marks_and_encodings(tmp_path):
    path = tmp_path / "towns.csv"
    text = "town,n\r\nZürich,1\r\n"
    for encoding, arguments in [("utf-8-sig", {}), ("latin1", {"encoding": "latin1"})]:
        path.write_bytes(text.encode(encoding))
        assert read_csv(path, like_r=True, **arguments).to_dict("list") == {"town": ["Zürich"], "n": [1]}
    with pytest.raises(StatclfError, match="fileEncoding"):
        read_csv(path, like_r=True)


def test_only_a_port_reads_as_r_does():
    text = "a\t\tb\n1\t\t?\n2\t\t3"
    assert list(read_delim(text=text)) == ["a", "b"]
    assert list(read_delim(text=text, like_r=True)) == ["a", "X", "b"]
    assert 'read_csv("d.csv", like_r=True)' in port('d <- read.csv("d.csv")')
    with pytest.raises(StatclfError, match="as_is"):
        read_csv(text=text, as_is=True)


def test_integers_beside_a_gap_are_told_from_doubles_however_late_they_come():
    frame = read_csv(text="a,b,c\n" + "1,1,1\n" * 100 + ",,\n2,2.0,x", like_r=True)
    assert [are_integers_with_gaps(frame[name].to_numpy()) for name in "ab"] == [True, False]
    assert frame["c"].tolist() == ["1"] * 100 + ["", "x"]


@pytest.mark.parametrize("seed", range(20))
def test_a_sound_file_comes_back_as_it_was_written(seed):
    draw = random.Random(seed)
    words = ["w" + "".join(draw.choices(" ,;\t\n\"'#\\é\x01", k=draw.randrange(6))) for _ in range(30)]
    numbers = np.random.default_rng(seed).normal(size=30)
    written = io.StringIO()
    sep = draw.choice(",;\t")
    quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(written, delimiter=sep, quoting=quoting).writerows(
        [("w", "x"), *zip(words, numbers.tolist(), strict=True)]
    )
    expected = pd.DataFrame({"w": words, "x": numbers}, pd.RangeIndex(1, 31))
    pd.testing.assert_frame_equal(read_csv(text=written.getvalue(), sep=sep, like_r=True), expected, check_exact=True)
