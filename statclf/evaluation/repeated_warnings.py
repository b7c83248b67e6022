"""Errors and warnings from work that is repeated over folds or resamples."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from statclf.errors import StatclfError, warn


class Notices:
    """An error gets the name of its fold. Each kind of warning is held back, for `report` to give once."""

    def __init__(self) -> None:
        self._kinds: dict[tuple[Any, str], tuple[str, list[str]]] = {}

    @contextmanager
    def within(self, place: str) -> Iterator[None]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                yield
            except StatclfError as error:
                raise StatclfError(f"In {place}: {error}") from None
        for warning in caught:
            # Warnings of one kind start alike, and then differ in their rows and numbers.
            opening = " ".join(re.findall(r"[^\W\d]+", str(warning.message))[:4])
            _, places = self._kinds.setdefault((warning.category, opening), (str(warning.message), []))
            places += [place] * (place not in places[-1:])

    def report(self) -> None:
        for (category, _), (message, places) in self._kinds.items():
            others = f" and {len(places) - 1} more" if len(places) > 1 else ""
            warn(f"In {places[0]}{others}: {message}", category)
