"""Files as people save them give the clean result, or an error that names the argument to pass."""

import contextlib
import csv
import gzip
import io
import warnings

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, StatclfWarning, data, read_csv, read_csv2, read_table

CLEAN = "dose,n,place\n1.5,3,Zürich\n102.25,4,None\n,5,null\n0.1,6,\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {
        "dose": [1.5, 102.25, np.nan, 0.1],
        "n": np.arange(3, 7, dtype=np.int64),
        "place": ["Zürich", "None", "null", np.nan],
    },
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
def test_the_way_a_file_was_saved_does_not_change_its_frame(content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize("sep", [",", ";", "\t", "|", "   "])
@pytest.mark.parametrize("dec", [".", ","])
@pytest.mark.parametrize(
    "top",
    ["", "Trial\n", "Trial, 2024\n", "Trial@@\n@@\n", "Site@North@\nBy@Ann@\n@@\n", "# a, b, c\n# d;e\n", "sep=@\n"],
)
def test_the_layout_is_found(sep, dec, top):
    if sep == "   " and "@" in top:
        top = "Trial\n\n"
    saved = EXPECTED.to_csv(sep="@", decimal=dec, index=False, na_rep="NA", quoting=csv.QUOTE_ALL)
    saved = saved if dec == sep or sep == "   " else saved.replace('"', "")
    pd.testing.assert_frame_equal(read((top + saved).replace("@", sep)), EXPECTED)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("x\n1,5\n2,05\n", {"x": [1.5, 2.05]}),
        ("weight, kg;n\n1,5;2\n3,5;4\n", {"weight..kg": [1.5, 3.5], "n": [2, 4]}),
        ('"x";"y"\n"a";"b"\n', {"x": ["a"], "y": ["b"]}),
        ("Title\n\nx,y\na,b\nc,d\n", {"x": ["a", "c"], "y": ["b", "d"]}),
        (
            "Census,,\nplace,2019,2020\nBern,1,2\nChur,3,4",
            {"place": ["Bern", "Chur"], "X2019": [1, 3], "X2020": [2, 4]},
        ),
        ("# x y\n1 2\n3 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("#,name\n1,a\n2,b\n", {"X.": [1, 2], "name": ["a", "b"]}),
        ('x,y\n"1,204",0.5\n7,1\n', {"x": [1204, 7], "y": [0.5, 1]}),
        ("x;y\n1.204;0,5\n7.000,5;1\n", {"x": [1204, 7000.5], "y": [0.5, 1]}),
        ("x;y\n1,204;0,5\n7;1\n", {"x": [1.204, 7], "y": [0.5, 1]}),
        ("x;y\n1 204,5;1'000\n−2\u00a0000;３\n", {"x": [1204.5, -2000], "y": [1000, 3]}),
        ('x\n"$1,204.50"\n-$3\n', {"x": [1204.5, -3]}),
        ("g\nno\u0308rth\n n\u00f6rth \nＡ1\nA1\n", {"g": ["nörth", "nörth", "A1", "A1"]}),
        ("firm,sales\nEsso,5\nShell,7\nTotal,9\n", {"firm": ["Esso", "Shell", "Total"], "sales": [5, 7, 9]}),
        ("sex,ok\nF,T\nF,F\n", {"sex": ["F", "F"], "ok": [True, False]}),
    ],
)
def test_an_untidy_file_gives_clean_columns(text, columns):
    assert read(text).to_dict("list") == columns


@pytest.mark.parametrize("mark", ["?", "n/a", "N/A", "NULL", "#N/A", "#DIV/0!", "#VALUE!"])
def test_a_mark_is_missing_only_among_numbers(mark):
    frame = read(f"x,t\n1.5,a\n{mark},{mark}\n")
    assert (frame.x.isna().tolist(), frame.t.tolist()) == ([False, True], ["a", mark])
    assert read(f"x\n1.5\n{mark}\n", na_strings="NA").x.tolist() == ["1.5", mark]


def test_totals_are_left_out_unless_nrows_keeps_them():
    text = "id,x,mean\n1,1.5,4\n2,2,5\n3,4,9\nTotal,7.5,\n"
    with pytest.warns(StatclfWarning, match="Line 5 is a row of totals.*nrows=4"):
        pd.testing.assert_frame_equal(read(text), read(text, nrows=3))
    assert read(text, nrows=4).id.tolist() == ["1", "2", "3", "Total"]


def test_given_arguments_are_obeyed():
    assert read("a;b\n1;2\n", sep=",").shape == (1, 1)
    assert read('x\n"1,204"\n', dec=".").x.tolist() == [1204]
    assert read('x\n"1,204"\n', dec=",").x.tolist() == read_csv2(text="x\n1,204").x.tolist() == [1.204]
    assert read('x\n"1,5"\n', dec=".").x.tolist() == ["1,5"]
    assert read("Title,\nx,y\n", skip=0).shape == (1, 2)
    assert read("x,y\n1, a \n", strip_white=False).y.tolist() == [" a "]
    assert read("x,y,z\n1,2\n3,4,5", fill=True).z.isna().tolist() == [True, False]
    assert read("x,y,z\n1,2\n", fill=True).z.isna().all()


@pytest.mark.parametrize("encoding", ["latin1", "UTF-16", "UTF-16LE"])
def test_another_encoding_is_asked_for(encoding):
    with pytest.raises(StatclfError, match="fileEncoding"):
        read(CLEAN.encode(encoding))
    pd.testing.assert_frame_equal(read(CLEAN.encode(encoding), fileEncoding=encoding), EXPECTED)


def test_nrows_reads_no_more_than_it_needs():
    stream = io.BytesIO(b"x,y\n" + b"1,2\n" * 1_000_000)
    assert read_csv(stream, nrows=5).shape == (5, 2)
    assert stream.tell() < 200_000


def test_an_archive_that_unpacks_beyond_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("statclf.base.files.source._MOST_UNPACKED", 1_000_000)
    (tmp_path / "big.csv.gz").write_bytes(gzip.compress(b"x\n" + b"1\n" * 2_000_000))
    with pytest.raises(StatclfError, match="limit"):
        read_csv(tmp_path / "big.csv.gz")


@pytest.mark.parametrize("name", ["d.zip", "d.gz", "d.bz2", "d.xz"])
def test_a_bad_archive_or_scheme_is_refused(name, tmp_path):
    (tmp_path / name).write_text("x,y\n1,2\n")
    for source in tmp_path / name, f"unheard://{name}":
        with pytest.raises(StatclfError, match="Cannot read"):
            read_csv(source)


def test_any_text_is_read_or_refused():
    rng = np.random.default_rng(1)
    pieces = [*"\n\n\n,,,;\t \"'#", "1", "2.5", "a", "NA", "Total", "1,204", "é"]
    for _ in range(400):
        text = "".join(rng.choice(pieces, rng.integers(30)))
        for reader, arguments in (
            (read_csv, {}),
            (read_table, {}),
            (read_csv, {"fill": True, "header": False, "nrows": 3}),
        ):
            with contextlib.suppress(StatclfError), warnings.catch_warnings(action="ignore", category=StatclfWarning):
                assert reader(text=text, **arguments).index.is_unique


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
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
        ("x,y\n1,2\nten,3\n", {"colClasses": "numeric"}, "'x' numeric, but line 3 has 'ten'"),
        ("x\n2024-01-31\n01/02/2024\n", {"colClasses": "Date"}, "order of day and month"),
        ("x\n13/01/2024\n01/14/2024\n", {"colClasses": "Date"}, "'01/14/2024' on line 3"),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", {}, "Line 3 has fewer.*fill=True"),
        ('x,n\n"1,200",1\n950,2\n', {}, "'1,200' on line 2.*dec="),
        ("x;n\n1.200;1\n950;2\n", {}, "'1.200' on line 2.*dec="),
        ("5.1,3.5,setosa\n4.9,3,setosa\n", {}, "header=False"),
        ("x,y\n1,2\n", {"colClasses": {"z": "factor"}}, "no column"),
        ("x,y\n1,2\n", {"colClasses": float}, "colClasses must be one of"),
        ("x,y\n1,2\n", {"sep": ", "}, "sep must be one"),
        ("x,y\n1,2\n", {"fileEncoding": "klingon"}, "encoding klingon"),
        ("x,y\n1,2\n", {"skip": 9}, "no rows"),
        ("\n,,\n", {}, "no rows"),
    ],
)
def test_a_refusal_names_its_cause(text, arguments, message):
    with pytest.raises(StatclfError, match=message):
        read(text, **arguments)


@pytest.mark.parametrize(
    ("text", "message", "shape"),
    [
        ("x,y,g\nkg,cm,\n1,2,a\n3,4,b\n", "units", (3, 3)),
        ("x,x\n1,2\n", "repeats x", (1, 2)),
        ("g,x,y\na,1,2\nb,3,5\nc,4,1\n,8,8\n", "Line 5.*sums.*nrows=3", (4, 3)),
        ("x,y,z\n,cm,\n1,2,3\n4,5,6\n", "units", (3, 3)),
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
    texts = ['say "a", "b"', "# no comment", "one\n\n,,\ntwo"]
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
    assert read("a,b,c,d\n1_000,٢,NAN,1e5\n").iloc[0].tolist() == ["1_000", "٢", "NAN", 1e5]


@pytest.mark.parametrize("name", ["Auto", "Hitters", "iris", "mtcars"])
def test_a_data_set_survives_saving(name, tmp_path):
    frame = data(name)
    path = tmp_path / "saved.csv.gz"
    path.write_bytes(gzip.compress(frame.to_csv(na_rep="NA").encode()))
    again = read_csv(path, row_names=1, stringsAsFactors=True)
    pd.testing.assert_frame_equal(again.astype(object), frame.astype(object), check_exact=True)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(StatclfError, match="absent.csv.*working directory"):
        read_csv(tmp_path / "absent.csv")


def test_a_list_of_answers_does_not_make_points_mark_thousands():
    content = 'score,items\n1.204,"1,2"\n2.305,3\n1.512,1\n'
    with pytest.raises(StatclfError, match="dec="):
        read(content)
    assert read(content, dec=".").score.tolist() == [1.204, 2.305, 1.512]


def test_a_header_that_starts_like_a_comment():
    rows = "four,cat\ntwo,hen\nsix,ant\n"
    assert read("#id,animal\n" + rows).shape == (3, 2)
    with pytest.raises(StatclfError, match="skip=0"):
        read("# of legs,animal\n" + rows)
    assert read("# of legs,animal\n" + rows, skip=0).shape == (3, 2)


@pytest.mark.parametrize("first", ["7", "9007199254740995"])
def test_long_identifiers_keep_their_digits(first):
    found = read(f"id,y\n{first},0\n9007199254740993,1\n9007199254740992,2\n,9\n").id
    assert found.dropna().tolist() == [int(first), 9007199254740993, 9007199254740992]
    longer = [first, "12345678901234567890123", "12345678901234567890124"]
    assert read("id,y\n" + "".join(f"{each},1\n" for each in longer)).id.tolist() == longer
    assert read(f"mass,y\n{first},0\n5.97e24,1\n").mass.tolist() == [float(first), 5.97e24]


def test_long_negative_identifiers_keep_their_digits():
    found = read("id,y\n7,0\n-9007199254740993,1\n-9007199254740992,2\n,9\n").id
    assert found.dropna().tolist() == [7, -9007199254740993, -9007199254740992]
