"""Bringing the contents of an older file up to the present format.

Renaming something in the code needs no new format: see `stored/record.py`. Nor does a new kind of record, which
earlier versions refuse. One is needed when a record gains a field or changes its meaning. Then add the step from the
last format here.
"""

from collections.abc import Callable

from statclf.saving.json_values import Json

# The step at each place takes a model's JSON to the next format, so the first one takes format 1 to format 2.
STEPS: list[Callable[[Json], Json]] = []


def present_format() -> int:
    return len(STEPS) + 1


def migrated(model: Json, its_format: int) -> Json:
    for step in STEPS[its_format - 1 :]:
        model = step(model)
    return model
