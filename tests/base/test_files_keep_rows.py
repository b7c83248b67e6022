"""Whatever the file, the reader either stops or returns every row that was written, with its values unchanged."""

import re
import warnings
from dataclasses import dataclass
from random import Random

import pandas as pd
import pytest

from statclf import StatclfError, read_csv

NAMES = ["id", "name", "score", "dose", "site", "mass", "group", "note", "weight, kg", "age (years)", "# of legs"]
WORDS = ["Ann", "Bob", "Cy", "Di", "Ed", "north", "south", "oak", "elm", "x", "y", "None", "Zürich"]
TEXTS = {
    "words": WORDS,
    "phrases": ["Room 12", "Room 7", "Lee, Ann", "Main St, Bern, CH", "a;b", "red|blue", "low dose", "it's"],
    "quotes": ['5" nail', 'the "big" one', '"so"', "two\nlines", "C:\\dir\\", "a,b", "plain"],
    "hashes": ["#1", "#2", "#ff0000", "# 3", "#tag", "Flat#2"],
    "totals": ["Total SE", "All Saints", "Sum 41", "Total", "All", "BP", "Shell"],
    "bands": ["18-", "25-", "35-"],
    "answers": ["1,2", "2,10", "2,1", "1,3"],
    "powers": ["10²", "10³", "2²"],
}
STRAYS = ["<0.1", "absent", "ill", "n.d.", "12 kg", "5+"]
TITLES = ["Field trial", "Trial, spring", "Results; draft", "Survey 2024", "# Exported: 2024-01-31", "# a, b, c"]


@dataclass
class File:
    text: str
    rows: list[list[tuple[str, object]]]  # each cell as it was written, and as it was meant
    truth: dict[str, object]  # the arguments that its writer would pass
    is_faulty: bool  # whether a row has too many fields, which no argument mends


def make_column(rng, count, dec, sep):
    """Each cell's text and meaning."""
    kind = rng.choice(["whole", "whole", "decimal", "decimal", "thousands", "money", "words", *TEXTS])
    # Between semicolons, 1,2 is a decimal by convention, and so it is in a file that shows decimal commas elsewhere.
    kind = "words" if kind == "answers" and (dec == "," or sep == ";") else kind
    if kind in TEXTS:
        return [(text, text) for text in rng.choices(TEXTS[kind], k=count)]
    digits = 0 if kind == "whole" else rng.choice([1, 2, 3] if kind == "decimal" else [0, 2, 3])
    size = rng.choice([10, 100, 5000])
    # Without a comma or a semicolon to say otherwise, 1.204 is a decimal, as it is in R.
    digits = 2 if kind == "thousands" and dec == "," and not digits else digits
    cells = []
    for _ in range(count):
        value = round(rng.uniform(0, size), digits)
        text = f"{value:{',' * (kind in ('thousands', 'money'))}.{digits}f}"
        text = text.translate(str.maketrans(".,", ",.")) if dec == "," else text
        cells.append((text if kind != "money" else f"${text}" if dec == "." else f"{text} €", value))
    if rng.random() < 0.3:
        cells[rng.choice([0, rng.randrange(count)])] = (stray := rng.choice(STRAYS), stray)
    return cells


def make_file(rng):
    sep = rng.choice([",", ",", ";", "\t", "|", " ", "   "])
    dec = rng.choice(".," if sep in ";\t|" else ".")
    width = rng.choice([1, 2, 2, 3, 3, 4, 6])
    count = rng.choice([1, 2, 3, 5, 8, 20, 70])
    columns = [make_column(rng, count, dec, sep) for _ in range(width)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    for row in rows:
        if width > 1 and rng.random() < 0.15:
            row[rng.randrange(width)] = (rng.choice(["", "NA"]), None)
    names = rng.sample(NAMES, width)
    if width > 1 and rng.random() < 0.3:
        names[rng.randrange(width)] = ""
    if rng.random() < 0.15:
        names[0] = rng.choice(["#", "#id", "# id"])
    if rng.random() < 0.15:
        rows.insert(rng.randint(1, count), [(name, name) for name in names])
    quotes_all = rng.random() < 0.2

    def line(texts):
        needs_quotes = re.compile(f'["\n{re.escape(sep)}]' + "|^$" * (not sep.strip(" ")))
        return sep.join('"' + t.replace('"', '""') + '"' if quotes_all or needs_quotes.search(t) else t for t in texts)

    def gap(chance):
        return [rng.choice(["", "", " ", sep * (width - 1)])] * (rng.random() < chance)

    above = gap(0.1)
    for title in rng.sample(TITLES, rng.choice([0, 0, 0, 1, 1, 2])):
        above += [rng.choice([title, line([title] + [""] * (width - 1))]), *gap(0.5)]
    is_faulty = False
    if width > 1 and rng.random() < 0.1:
        rng.choice(rows).pop()
    elif width > 1 and count > 2 and rng.random() < 0.05:
        rng.choice(rows).append(("extra", "extra"))
        is_faulty = True
    rows = [row for row in rows if any(text for text, _ in row)]
    chance = rng.choice([0, 0, 0.2, 1])
    lines = [each for row in rows for each in (*gap(chance), line(text for text, _ in row))]
    notes = [line(["Source: a census"] + [""] * rng.choice([0, width - 1]))] * (rng.random() < 0.15)
    truth = {"sep": sep.strip(" "), "dec": dec, "skip": len(above), "header": True, "fill": True, "nrows": len(rows)}
    truth["blank_lines_skip"] = True
    return File("\n".join([*above, line(names), *lines, *gap(0.5), *notes]) + "\n", rows, truth, is_faulty)


def holds(found, row):
    """Whether the values that were read are those of the row. Empty columns may have been left out."""
    values = [value for value in found if not pd.isna(value)]
    cells = [(text, meaning) for text, meaning in row if text not in ("", "NA")]
    return len(values) == len(cells) and all(value in cell for value, cell in zip(values, cells, strict=True))


def is_whole_line(found, row):
    """Lines of only words may be read as one column, which loses nothing."""
    return len(found) == 1 and all(text in str(found[0]).replace('""', '"') for text, _ in row)


def read_with_advice(file):
    """The table after passing what each error names, or None if the file is one that no argument can mend."""
    arguments = {}
    while True:
        try:
            return read_csv(text=file.text, **arguments)
        except StatclfError as error:
            if "colClasses" in str(error) and "dec=" not in str(error):
                assert "colClasses" not in arguments
                arguments["colClasses"] = "character"
                continue
            named = {name for name in file.truth if re.search(rf"\b{name}\b", str(error))} - set(arguments)
            if file.is_faulty and not named:
                return None
            assert named, f"{error}\n{arguments}\n{file.text}"
            arguments |= {name: file.truth[name] for name in named}


def check(file):
    with warnings.catch_warnings(record=True, action="always") as caught:
        frame = read_with_advice(file)
    if frame is not None:
        is_total = any("is a row of totals" in str(each.message) for each in caught)
        if is_total:
            assert {text for text, _ in file.rows[-1]} & {"Total", "All"}
        found = iter(frame.to_numpy(object).tolist())
        for row in file.rows[: len(file.rows) - is_total]:
            assert any(holds(each, row) or is_whole_line(each, row) for each in found), f"{row}\n{file.text}\n{frame}"
    return frame is not None


@pytest.mark.parametrize("seed", range(4))
def test_every_row_is_returned_unchanged(seed):
    rng = Random(seed)
    assert sum(check(make_file(rng)) for _ in range(100)) > 90
