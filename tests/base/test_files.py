"""Files as people save them give the clean result, or an error that names the argument to pass."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, StatclfWarning, data, read_csv, read_csv2

CLEAN = "dose,n,place\n1.5,3,Zürich\n2.25,4,None\n,5,null\n0.1,6,\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {"dose": [1.5, 2.25, np.nan, 0.1], "n": np.arange(3, 7, dtype=np.int64), "place": ["Zürich", "None", "null", ""]},
    pd.RangeIndex(1, 5),
)


def read(content, **arguments):
    return read_csv(io.BytesIO(content if isinstance(content, bytes) else content.encode()), **arguments)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        "\ufeff" + CLEAN.replace("dose", '"dose"'),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip("\n"),
        "\n\n" + CLEAN.replace("\n", "\n\n"),
        ",,\n" + CLEAN.replace("\n", '\n,,\n \t\n"","",""\n,,,,,\n'),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", ",\n").replace("place,", "place"),
        CLEAN.replace("None", "None,,"),
        "," + CLEAN.replace("\n", "\n,"),
        CLEAN.replace("None", ' "None" ').replace(",n,", ", n ,").replace(",5", ", 5 "),
    ],
)
def test_these_change_nothing(content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize(
    ("content", "message", "arguments"),
    [
        (CLEAN.replace(",", ";"), 'sep=";"', {"sep": ";"}),
        (CLEAN.replace(",", "\t"), r'sep="\\t"', {"sep": "\t"}),
        (CLEAN.replace(",", "|"), r'sep="\|"', {"sep": "|"}),
        ('dose n place\n 1.5  3 Zürich\n2.25 4 None\nNA 5 null\n0.1 6 ""\n', 'sep=""', {"sep": ""}),
        (SEMICOLONS, "read_csv2", {"sep": ";", "dec": ","}),
        ("Trial\n\n" + SEMICOLONS, "read_csv2", {"sep": ";", "dec": ",", "skip": 2}),
        ('dose,n,place\n"1,5",3,Zürich\n"2,25",4,None\n,5,null\n"0,1",6,', "line 2 has '1,5'.*dec=\",\"", {"dec": ","}),
        (CLEAN.encode("latin1"), "fileEncoding", {"fileEncoding": "latin1"}),
        (CLEAN.encode("utf-16"), "fileEncoding", {"fileEncoding": "UTF-16"}),
        (CLEAN.encode("utf-16-le"), "fileEncoding", {"fileEncoding": "UTF-16LE"}),
        ("Trial\n" + CLEAN, "title.*skip=1", {"skip": 1}),
        ("Trial, 2024\n" + CLEAN, "title.*skip=1", {"skip": 1}),
        ("Trial,,\n,,\n" + CLEAN, "title.*skip=2", {"skip": 2}),
        ("Site,North,\nYear,2024,\n" + CLEAN, "title.*skip=2", {"skip": 2}),
        ("Trial, North, 2024\n\n" + CLEAN, "title.*skip=2", {"skip": 2}),
        ("# a\n# b\n" + CLEAN, "title.*skip=2", {"comment_char": "#"}),
    ],
)
def test_the_error_names_the_argument_that_gives_the_clean_result(content, message, arguments):
    with pytest.raises(StatclfError, match=message):
        read(content)
    pd.testing.assert_frame_equal(read(content, **arguments), EXPECTED)


def test_read_csv2():
    pd.testing.assert_frame_equal(read_csv2(text=SEMICOLONS), EXPECTED)
    with pytest.raises(StatclfError, match='sep=","'):
        read_csv2(text=CLEAN)
    with pytest.raises(StatclfError, match=r'decimal points.*dec="\."'):
        read_csv2(text=CLEAN.replace(",", ";"))
    assert read_csv2(text="x\n1,5\n2,5\n3,5\n4,5").x.tolist() == [1.5, 2.5, 3.5, 4.5]
    assert read_csv2(text="1,5\n2,5", header=False).V1.tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("x\n1,5\n2,5\n", {}, "one column with decimal commas"),
        ("1,5;2,5\n3,5;4,5\n", {"header": False}, 'sep=";"'),
        ("Title\nx,y\n1,2\n3,4\n", {}, "skip=1"),
        ("Title\n\nx\n1\n3\n", {}, "skip=2"),
        ("Title\nNote\nx,y\na,b\nc,d\n", {}, "Line 3 has 2 fields.*skip"),
        ("Title,,\nx,y,z\na,b,c\n", {}, "skip=1"),
        ("Title\nx;y\n1;2\n3;4\n", {}, 'sep=";"'),
        ("weight, kg;n\n1,5;2\n3,5;4\n", {}, 'sep=";"'),
        ('"x";"y"\n"a";"b"\n', {}, 'sep=";"'),
        ("x,y\n1,2\n\n3,4,5\n6,7\n", {}, "Line 4 has 3 fields"),
        ("x,y\n3,4,5\n6,7\n", {}, "Line 2 has 3 fields"),
        ('x,y\n1,"a\nb"\n' + "1,c\n" * 50 + "1,2,3\n", {}, "Line 54 has 3 fields"),
        ("1,2\n" * 6 + "1,2,3\n", {"header": False}, "Line 7 has 3 fields"),
        ('x,y\n1,"a\n2,b\n', {}, 'line 2.*quote=""'),
        ('x,y\n1,"a\n2,"b"\n', {}, 'line 2.*quote=""'),
        ("x,y\n1,5\n1,7\n", {"row_names": 1}, "line 3 has '1' again"),
        ("x,y\nNA,1\nb,2\n", {"row_names": 1}, "line 2 has none"),
        ("x,y\n1,2\n", {"row_names": 0}, "counts from 1"),
        ("x,y\n1,2\n", {"row_names": "X"}, "Did you mean 'x'"),
        ("x,y\n1,2\n", {"row_names": True}, "row_names"),
        ("x,y\n1,2\n", {"row_names": ["a", "b"]}, "lengths differ"),
        ("x,y\n1,2\n", {"col_names": ["a"]}, "lengths differ"),
        ("x,y\n1,2\n?,3\n", {"colClasses": "numeric"}, r"'x' numeric, but line 3 has '\?'"),
        ("x\n2024-01-31\n01/02/2024\n", {"colClasses": "Date"}, "'01/02/2024' on line 3"),
        ("x,y\n1,2\n", {"colClasses": {"z": "factor"}}, "no column"),
        ("x,y\n1,2\n", {"colClasses": float}, "colClasses must be one of"),
        ("x,y\n1,2\n", {"sep": ", "}, "sep must be one"),
        ("x,y\n1,2\n", {"header": None}, "header must be True or False"),
        ("x,y\n1,2\n", {"fileEncoding": "klingon"}, "encoding klingon"),
        ("x,y\n1,2\n", {"skip": 9}, "no rows"),
        ("\n,,\n", {}, "no rows"),
    ],
)
def test_refusals(text, arguments, message):
    with pytest.raises(StatclfError, match=message):
        read(text, **arguments)


@pytest.mark.parametrize(
    ("text", "message", "shape"),
    [
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "Line 3: fewer than 3 fields", (3, 3)),
        ("x,y,g\nkg,cm,\n1,2,a\n3,4,b\n", "units", (3, 3)),
        ("Title\nx,y\na,b\n", "may be a title", (2, 1)),
        ("x,x\n1,2\n", "repeats x", (1, 2)),
        ("x,y,z\n,cm,\n1,2,3\n4,5,6\n", "units", (3, 3)),
        ("x,y\n1,5,2\n2,7,3\n", "one field short.*row_names=1", (2, 2)),
        ("Source,Census,\nplace,2019,2020\nBern,1,2\n", "no name.*skip=1", (2, 3)),
        ('x,n\n"1,200",1\n950,2\n', "'1,200'.*thousands", (2, 2)),
        ("id,a|b\n1,c|d\n", r'sep="\|"', (1, 2)),
        ("Product name\nWidget 1\nWidget 2\n", 'sep=""', (2, 1)),
    ],
)
def test_what_r_reads_in_silence_gets_a_warning(text, message, shape):
    with pytest.warns(StatclfWarning, match=message):
        assert read(text).shape == shape


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        (",x\na,b\nc,d\n", (2, 2)),
        ("x,y\nn/a,a\n1,b\n2,c\n", (3, 2)),
        ("id,tags\n1,a;b\n2,c;d\n", (2, 2)),
        ("Full name\nAda Lovelace\nAlan Turing\n", (2, 1)),
        ('x,y\n1.5,"1,5"\n2.5,2\n', (2, 2)),
        ('size\n5" disk\n3" disk\n', (2, 1)),
        ("x,y\n", (0, 2)),
        (",x\na,\nb,1\nc,2\n", (3, 2)),
        ("x,y\n1," + "a" * 200_000 + "\n", (1, 2)),
        ('"x","y"\n"a",1,2\n"b",3,4\n', (2, 2)),
        ('"x\nin cm",y\n1,2\n3,4\n', (2, 2)),
        ("place,2019,2020\nBern,1,2\nChur,3,4\n", (2, 3)),
        ("tags\na;b\nc;d\n", (2, 1)),
    ],
    ids=range(13),
)
def test_sound_files_raise_no_alarm(text, shape):
    assert read(text).shape == shape


def test_text_in_quotes_is_kept_whole():
    texts = ['say "a", "b" ', " # no comment", "one\n\n,,\ntwo"]
    saved = pd.DataFrame({"n": [1, 2, 3], "t": texts}).to_csv(index=False, quoting=csv.QUOTE_ALL)
    assert read(saved).t.tolist() == read(saved, comment_char="#", strip_white=True).t.tolist() == texts


def test_a_comma_in_a_name_is_no_separator_for_read_csv2():
    assert read_csv2(text="weight, kg;n\n1,5;2\n3,5;4").to_dict("list") == {"weight..kg": [1.5, 3.5], "n": [2, 4]}


def test_row_names_stay_as_written():
    assert read("id,x\n007,1\n1.10,2\n", row_names="id").index.tolist() == ["007", "1.10"]


def test_an_empty_column_keeps_its_place_without_a_header():
    assert read("1,,a\n2,,b\n", header=False, col_names=["n", "gap", "t"]).t.tolist() == ["a", "b"]


def test_nrows_stops_before_notes():
    pd.testing.assert_frame_equal(read(CLEAN + 'Notes: a, b, c, d, "e\n', nrows=4), EXPECTED)


def test_floats_and_long_integers_keep_every_bit():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame({"x": rng.normal(size=500) * 10.0 ** rng.integers(-300, 300, 500), "id": 2**62 + 1})
    assert read(frame.to_csv(index=False)).to_dict("list") == frame.to_dict("list")


def test_only_what_r_reads_as_a_number_is_one():
    assert read("a,b,c,d\n1_000,１２,NAN,1e5\n").iloc[0].tolist() == ["1_000", "１２", "NAN", 1e5]


@pytest.mark.parametrize("name", ["Auto", "Hitters", "iris", "mtcars"])
def test_a_data_set_survives_saving(name, tmp_path):
    frame, path = data(name), tmp_path / "saved.csv.gz"
    path.write_bytes(gzip.compress(frame.to_csv(na_rep="NA").encode()))
    again = read_csv(path, row_names=1, stringsAsFactors=True)
    pd.testing.assert_frame_equal(again.astype(object), frame.astype(object), check_exact=True)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(StatclfError, match="absent.csv.*working directory"):
        read_csv(tmp_path / "absent.csv")
