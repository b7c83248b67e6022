"""Where a file can be read in two ways the reader stops, and each cure that it names gives that reading."""

import numpy as np
import pandas as pd
import pytest

from statclf import StatclfError, StatclfWarning, data, read_csv, read_csv2, read_table


def first_column(text, reader=read_csv, **arguments):
    return reader(text=text, **arguments).iloc[:, 0].tolist()


@pytest.mark.filterwarnings("ignore:.*words above columns of numbers")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,x\na,1\nb,2\n\nc,<0.1\nd,4\ne,5\nf,6\ng,7\n", list("abcdefg")),
        ("id,,x\na,p,q\nb,r,s\n", list("ab")),
        ("Sales,\n,\nshop,n\na,3\nb,4\n", list("ab")),
        ("id,x\n#1,3\n#2,4\nc,5\n", ["#1", "#2", "c"]),
        ("Room number\nRoom A\nRoom B\n", ["Room A", "Room B"]),
        ("price,n\n$3.459,1\n$3.50,2\n", [3.459, 3.5]),
        ('price,n\n"$1,204",1\n$950,2\n', [1204, 950]),
        ("loss,n\n($5.50),1\n$7,2\n", [-5.5, 7]),
        ('x,n\n1.5,1\n"2,5",2\n', ["1.5", "2,5"]),
        ('answer,x\n"1,2",0.5\n"2,3",1.5\n', ["1,2", "2,3"]),
        ("band,n\n18-,4\n25-,7\n", ["18-", "25-"]),
        ('band,n\n"£10,000-",1\n"£20,000-",2\n', ["£10,000-", "£20,000-"]),
        ("price;n\n€ 1.250,-;1\n€ 975,-;2\n12,50;3\n", [1250, 975, 12.5]),
        ("price;n\n975,- €;1\n12,50 €;2\n", [975, 12.5]),
        ("price;n\n1,0;1\n2,50;2\n", [1, 2.5]),
        ("price;n\n12.-;1\n3.50;2\n", [12, 3.5]),
        ("price;n\n2,50;1\n3;2\n1,10;3\n", [2.5, 3, 1.1]),
        ("x;n\n1,0;1\n1,1;2\n", [1, 1.1]),
        ("Results,,\nname,g,x\na,p,1\nb,q,2\n", list("ab")),
        ("Results\nExported 2021-03-04\nname,g,x\na,p,1\nb,q,2\n", list("ab")),
        (",Results,,\n,,,\n,name,x,y\n,a,3,4\n,b,4,5\n", list("ab")),
        ("Trial, spring\nname,g,x\na,p,1\nb,q,2\n", list("ab")),
        (";name;x;\n;a;1,72;\n;b;1,85;\n", list("ab")),
        ('folder,note\n"C:\\a, b\\",", ok"\nD:\\,b\n', ["C:\\a, b\\", "D:\\"]),
        ('folder,size\n"C:\\",12"\n"D:\\x",b\n', ["C:\\", "D:\\x"]),
        ("count,n\n10³,1\n10²,2\n", ["10³", "10²"]),
        ("g,n\nＡ1,1\nB1,2\n", ["Ａ1", "B1"]),
        ("firm,n\nBP,4\nShell,6\nTotal SE,10\n", ["BP", "Shell", "Total SE"]),
        ('part,n\n"5\\" nail",1\n"C:\\",2\n"a ""b""",3\n', ['5" nail', "C:\\", 'a "b"']),
    ],
)
def test_an_unambiguous_file_is_read_without_a_question(text, expected):
    assert first_column(text) == expected


@pytest.mark.parametrize(
    ("text", "cure", "expected"),
    [
        ("id,,x\na,p,absent\nb,q,3\nc,r,4\n", {"skip": 0}, list("abc")),
        ("#id,x\na,absent\nb,3\nc,4\n", {"skip": 0}, list("abc")),
        ("name,\n\na,absent\nb,3\nc,4\n", {"skip": 0}, list("abc")),
        ("id,x,y,\n\na,ill,absent,late\nb,3,4,\nc,4,5,\n", {"skip": 0}, list("abc")),
        ("x\n1\n\n3\n", {"blank_lines_skip": True}, [1, 3]),
        ("year, n\n2001,25\n2002,45\n", {"sep": ","}, [2001, 2002]),
        ("weight, kg\n70,25\n180,45\n", {"sep": "|"}, [70.25, 180.45]),
        ("x,n\n$5-,1\n$6,2\n", {"colClasses": {"x": "numeric"}}, [-5, 6]),
        ("answer;n\n2,10;1\n3;2\n10,11;3\n", {"dec": "."}, ["2,10", "3", "10,11"]),
        ('answer,n\n"01,02",1\n"02,10",2\n', {"dec": "."}, ["01,02", "02,10"]),
        ('answer,n\n"1,0",1\n"0,1",2\n', {"dec": "."}, ["1,0", "0,1"]),
        ("name,\na,p\nb,q\n", {"skip": 0}, list("ab")),
        ("Title,\nname,g\nb,q\n", {"skip": 1}, ["b"]),
        ("Title\n\nx\n1\n3\n", {"skip": 2}, [1, 3]),
        ("Site,North,\nYear,2024,\nx,y,g\n1,2,a\n3,4,b\n", {"skip": 2}, [1, 3]),
        ("a,1990,2001\nb,1985,1999\nc,1970,1972\n", {"header": False}, list("abc")),
        ("a,NA\nb,3\nc,4\n", {"header": False}, list("abc")),
        ("x,y\n1,5,2\n2,7,3\n", {"row_names": 1}, [5, 7]),
        ("Room number\nRoom 12\nRoom 7\n", {"sep": "|"}, ["Room 12", "Room 7"]),
        ("name age\na 12\nb 7\n", {"sep": ""}, list("ab")),
        ("name;town, land\na;Bern, CH\nb;Ulm, DE\n", {"sep": ";"}, list("ab")),
        ('x,n\n1.125,1\n2.250,2\n"1,5",3\n', {"dec": "."}, ["1.125", "2.250", "1,5"]),
        ('x,n\n"1,125",1\n"2,250",2\n1.5,3\n', {"dec": "."}, [1125, 2250, 1.5]),
        ("x\tanswer\n1.204\t1,2\n2.350\t2,3\n", {"dec": "."}, [1.204, 2.35]),
        ("x;y\n1.204;0,5\n7;1\n", {"dec": ","}, [1204, 7]),
        ('answer,n\n"1,2",1\n"2,3",2\n', {"dec": "."}, ["1,2", "2,3"]),
        ('x,n\n"1,2",1\n"2,3",2\n', {"dec": ","}, [1.2, 2.3]),
        ("answer;n\n2,10;1\n2,1;2\n", {"dec": "."}, ["2,10", "2,1"]),
        ("x,n\n(12),1\n5,2\n", {"colClasses": {"x": "numeric"}}, [-12, 5]),
        ("x,n\n18-,1\n5,2\n", {"colClasses": {"x": "character"}}, ["18-", "5"]),
        ('x,n\n"101,102,103",1\n104,2\n', {"colClasses": {"x": "character"}}, ["101,102,103", "104"]),
        ("g,n,mean\na,10,41\nb,20,44\nTotal,30,43\n", {"nrows": 2}, list("ab")),
        ("g,n,year\na,4,2020\nb,6,2020\nTotal,10,2020\n", {"nrows": 3}, ["a", "b", "Total"]),
        ("g,n,land\na,4,UK\nb,6,NL\nTotal,10,FR\n", {"nrows": 3}, ["a", "b", "Total"]),
        ("g,n\na,10\nb,20\nTotal,30\nSource: a census,\n", {"nrows": 2}, list("ab")),
        ("g,share\na,33\nb,33\nc,33\nTotal,100\n", {"nrows": 3}, list("abc")),
        ("g,n\na,1\n\nb,2\nSource: a census\n", {"nrows": 2}, list("ab")),
        ('g,t\na,same\nb,"\nc,"\n', {"quote": ""}, list("abc")),
        ('t,n\n"big" one,1\nsmall,2\n', {"quote": ""}, ['"big" one', "small"]),
    ],
)
def test_the_named_cure_gives_the_reading(text, cure, expected):
    with pytest.raises(StatclfError) as refusal:
        read_csv(text=text)
    ((name, value),) = cure.items()
    assert f"{name}={value!r}".replace("'", '"') in str(refusal.value).replace("'", '"')
    assert first_column(text, **cure) == expected


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "Grand total", "Sum", "All", "Gesamt"])
def test_a_true_total_is_left_out(label):
    table = "id,x,zero,g\n1,0.1,0,a\n2,0.2,0,b\n"
    with pytest.warns(StatclfWarning, match="Line 4 is a row of totals"):
        pd.testing.assert_frame_equal(read_csv(text=f"{table}{label},0.3,0,\n"), read_csv(text=table))


@pytest.mark.parametrize("place", [3, 4, 5, 8])
def test_a_long_row_is_refused_wherever_a_chunk_starts(place, monkeypatch):
    monkeypatch.setattr("statclf.base.files.cells._CHUNK_ROWS", 4)
    with pytest.raises(StatclfError, match=f"Line {place + 2} has 3 fields"):
        read_csv(text="x,y\n" + "900,3\n" * place + "1,200,4\n900,3\n")


@pytest.mark.parametrize("arguments", [{}, {"stringsAsFactors": True}, {"colClasses": "character"}])
def test_a_blank_is_missing(arguments):
    assert read_csv(text='n,g\n1,a\n2,\n3,""\n4, \n', **arguments).g.isna().tolist() == [False, True, True, True]


def test_a_second_header_is_kept_and_named():
    with pytest.warns(StatclfWarning, match="Line 4 repeats the header"):
        assert first_column("x,y\n1,2\n\nx,y\n3,4\n5,6\n7,8\n") == list("1x357")


def test_na_strings_keeps_blank_text():
    assert read_csv(text="n,g\n1,a\n2,\n", na_strings="NA").g.tolist() == ["a", ""]


@pytest.mark.parametrize("values", [[1.5, np.nan, 2.5], ["a", np.nan, "b"]])
def test_a_gap_in_a_single_column_keeps_its_row(values):
    assert read_csv(text=pd.DataFrame({"x": values}).to_csv(index=False)).x.isna().tolist() == [False, True, False]


def test_a_comment_in_a_single_column_is_no_missing_value():
    assert first_column("x\n1\n# a note\n3\n", comment_char="#") == [1, 3]


def test_a_word_that_is_called_missing_is_no_sign_of_a_header():
    with pytest.raises(StatclfError, match="skip=0"):
        read_csv(text="sample,,\nnorth,river,ND\nsouth,lake,0.5\neast,pond,0.7\n", na_strings="ND")


def test_an_empty_line_in_a_single_column_can_be_a_missing_value():
    text = "x\n1\n\n3\n\n"
    with pytest.raises(StatclfError, match="Line 3.*blank_lines_skip=False"):
        read_csv(text=text)
    np.testing.assert_equal(first_column(text, blank_lines_skip=False), [1, np.nan, 3, np.nan])
    np.testing.assert_equal(first_column(text, blank_lines_skip=False, nrows=2), [1, np.nan])
    np.testing.assert_equal(first_column("\n1\n", header=False, blank_lines_skip=False), [np.nan, 1])
    assert first_column("x\na\n\nb\n", blank_lines_skip=False, na_strings="NA") == ["a", "", "b"]


@pytest.mark.parametrize("text", ["site\tx\na\tnorth\tND\nb\tsouth\t1.2\nc\teast\t2\n", "x\nS1,ND\nS2,1.2\nS3,4\n"])
def test_a_header_above_row_names_is_no_title(text):
    with pytest.raises(StatclfError, match="skip=0"):
        read_csv(text=text)
    assert read_csv(text=text, skip=0, row_names=1).x.iloc[0] == "ND"


@pytest.mark.parametrize("text", ["oak 1\n#2 3\n", "1 oak\n2 Flat#2\n", "a Flat#2 5\nb Flat#3 6\n"])
def test_read_table_asks_about_a_hash_in_a_value(text):
    with pytest.raises(StatclfError, match='line [12].*comment_char=""'):
        read_table(text=text)
    assert read_table(text=text, comment_char="").to_numpy(str).tolist() == [row.split() for row in text.splitlines()]


def test_read_csv2_takes_short_decimals_as_such():
    assert first_column("x;n\n1,2;1\n2,3;2\n", read_csv2) == [1.2, 2.3]


@pytest.mark.parametrize("sep", ["\t", "|"])
def test_short_decimal_commas_are_read_where_some_cannot_be_answers(sep):
    iris = data("iris").iloc[:, :4]
    text = iris.to_csv(sep=sep, decimal=",", index=False, float_format="%g")
    assert read_csv(text=text).to_numpy().tolist() == iris.to_numpy().tolist()
    with pytest.raises(StatclfError, match="dec="):
        read_csv(text='answers,n\n"0,1",1\n"2,2",2\n')
