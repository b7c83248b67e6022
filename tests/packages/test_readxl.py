"""Workbooks. The expected types are those that readxl gives."""

import datetime
import zipfile

import openpyxl
import pandas as pd
import pytest

from statclf import StatclfError, StatclfWarning
from statclf.base.tibbles import is_tibble
from statclf.tidyverse import excel_sheets, read_excel

DAY = datetime.datetime(2021, 3, 14, 15, 9)


@pytest.fixture
def book(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.title = "notes"
    sheet = workbook.create_sheet("plots")
    sheet.append([])
    sheet.append([None, "id", "id", None, "wet", "sown", "mixed"])
    sheet.append([None, 1, "007", " NA ", True, DAY, 2.5])
    sheet.append([])
    sheet.append([None, -99, "012", "#N/A", False, DAY, "x"])
    workbook.save(tmp_path / "d.xlsx")
    return tmp_path / "d.xlsx"


def test_a_sheet_has_the_names_and_types_of_readxl(book):
    plots = read_excel(book, 2, na="-99")
    assert list(excel_sheets(book)) == ["notes", "plots"]
    assert is_tibble(plots) and list(plots.index) == [1, 2, 3]
    assert list(plots) == ["id...1", "id...2", "...3", "wet", "sown", "mixed"]
    assert plots.loc[1].tolist() == [1.0, "007", "NA", True, pd.Timestamp(DAY, tz="UTC"), "2.5"]
    assert plots.isna().sum().tolist() == [2, 1, 2, 1, 1, 1]
    assert read_excel(book).shape == (0, 0)


def test_a_part_of_a_sheet_is_read(book):
    assert read_excel(book, range="plots!B2:B3").to_dict("list") == {"id": [1.0]}
    types = ["text", "skip", "skip", "skip", "skip", "skip"]
    assert read_excel(book, "plots", col_names=["a"], col_types=types, skip=2, n_max=1).to_dict("list") == {"a": ["1"]}
    with pytest.warns(StatclfWarning, match='"x"'):
        assert read_excel(book, range="plots!G2:G5", col_types="numeric")["mixed"].count() == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sheet": "plot"}, "Its sheets are notes, plots"),
        ({"sheet": 0}, "counts from 1"),
        ({"sheet": 2, "guess_max": 1}, 'later has "x"'),
        ({"range": "here"}, "range must be"),
    ],
)
def test_a_wrong_request_is_refused(book, options, message):
    with pytest.raises(StatclfError, match=message):
        read_excel(book, **options)


def test_other_files_are_refused(tmp_path):
    (tmp_path / "d.xls").write_text("a,b")
    with pytest.raises(StatclfError, match="no .xlsx workbook"):
        read_excel(tmp_path / "d.xls")
    with zipfile.ZipFile(tmp_path / "d.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(101_000_000))
    with pytest.raises(StatclfError, match="unpacks to more"):
        read_excel(tmp_path / "d.xlsx")


def saved(rows, path, number_format="General"):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell in workbook.active["A"]:
        cell.number_format = number_format
    workbook.save(path)
    return path


@pytest.mark.parametrize("number_format", ["yyyy-mm-dd hh:mm", "[h]:mm"])
def test_times_before_march_1900_are_those_of_readxl(number_format, tmp_path):
    path = saved([["at"], [0.5], [1.5], [59], [61]], tmp_path / "d.xlsx", number_format)
    times = read_excel(path)["at"].dt.strftime("%Y-%m-%d %H").tolist()
    assert times == ["1899-12-31 12", "1900-01-01 12", "1900-02-28 00", "1900-03-01 00"]
    assert read_excel(path, col_types="text")["at"].tolist() == ["0.5", "1.5", "59", "61"]


def test_a_title_and_a_total_bring_warnings(tmp_path):
    rows = [["Sales"], ["shop", "n"], ["a", 1], ["b", 2], ["c", 4], ["Total", 7]]
    path = saved(rows, tmp_path / "d.xlsx")
    with pytest.warns(StatclfWarning, match="If it is a title"):
        read_excel(path)
    with pytest.warns(StatclfWarning, match="Line 6 holds the sums.*n_max=3"):
        read_excel(path, skip=1)
    assert len(read_excel(path, skip=1, n_max=3)) == 3
