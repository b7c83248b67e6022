"""A file's names are those of its format, whatever the code calls things, and an older format can be migrated."""

import dataclasses
import json
import re
from pathlib import Path

import numpy as np
import pytest
from saving.recipes import FOLDER, FUNCTIONS, RECIPES, save

import statclf as s
from statclf.saving import migrations
from statclf.saving.stored.record import Field, stored
from statclf.saving.stored.records import RECORDS

NEVER_STORED = {"_training", "totals", "spelling", "_validation", "is_for_training_rows"}
STORED_ELSEWHERE = {"classes": {"cutoff"}}


def records_in(node):
    if isinstance(node, dict) and node.get("is") in RECORDS:
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from records_in(child)


def model_in(path):
    return json.loads(path.read_text(), object_hook=in_one_spelling)["model"]


def in_one_spelling(node):
    """A loaded fit labels by the classes themselves where some files have their text, and pandas may reorder memory."""
    if node.get("is") == "labels":
        return node | {"values": list(map(str, node["values"]))}
    if node.get("is") == "array":
        values = np.array(node["values"], object).reshape(node["shape"], order=node["order"])
        return node | {"values": values.ravel().tolist(), "order": "C"}
    return node


def test_the_records_have_the_fields_of_the_released_files():
    released = {node["is"]: set(node) - {"is"} for path in FOLDER.glob("*.json") for node in records_in(model_in(path))}
    assert set(RECORDS) - set(released) <= {"parenthesised", "subscript", "unary"}
    assert released == {name: set(RECORDS[name].fields) for name in released}


@pytest.mark.parametrize("name", RECIPES)
def test_a_released_file_is_loaded_whole(name, tmp_path):
    """Saving it again gives every value back, so that loading can have dropped or changed none."""
    save(name, s.load_model(FOLDER / f"{name}.json", functions=FUNCTIONS), tmp_path / "again.json")
    assert model_in(tmp_path / "again.json") == model_in(FOLDER / f"{name}.json")


@pytest.mark.parametrize("name", RECORDS)
def test_no_attribute_is_left_out_of_its_record(name):
    record = RECORDS[name]
    for kind in record.kinds:
        attributes = (
            [each.name for each in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else kind._fields
        )
        wanted = set(attributes) - NEVER_STORED - STORED_ELSEWHERE.get(name, set())
        assert wanted <= {field.attribute for field in record.fields.values()}


def test_the_manual_lists_every_record():
    page = (Path(__file__).parents[2] / "docs" / "saved-models.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (.*) \|$", page.partition("The records are these")[2], re.MULTILINE)
    listed = {name: set(re.findall(r"\w+", fields)) for name, fields in rows}
    assert listed == {name: set(record.fields) for name, record in RECORDS.items()}


def test_an_attribute_may_have_another_name_and_form_than_its_field():
    @dataclasses.dataclass
    class Spread:
        rows: int
        centre: float
        variance: float

    as_sd = Field("variance", write=lambda variance: variance**0.5, read=lambda sd: sd**2)
    record = stored(Spread, "rows", mean="centre", sd=as_sd)
    assert record.stored_values(Spread(5, 1.0, 4.0)) == {"rows": 5, "mean": 1.0, "sd": 2.0}
    assert record.restored({"rows": 5, "mean": 1.0, "sd": 2.0}) == Spread(5, 1.0, 4.0)


def test_a_file_takes_just_the_steps_after_its_format(monkeypatch, tmp_path):
    def count_one_more(model):
        return model | {"estimate": model["estimate"] | {"count": model["estimate"]["count"] + 1}}

    rows = s.nobs(s.load_model(FOLDER / "lda.json"))
    monkeypatch.setattr(migrations, "STEPS", [count_one_more])
    s.save_model(s.load_model(FOLDER / "lda.json"), tmp_path / "second.json")
    assert json.loads((tmp_path / "second.json").read_text())["format"] == 2
    monkeypatch.setattr(migrations, "STEPS", [count_one_more, count_one_more])
    assert s.nobs(s.load_model(FOLDER / "lda.json")) == rows + 2
    assert s.nobs(s.load_model(tmp_path / "second.json")) == rows + 2
