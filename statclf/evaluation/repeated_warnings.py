"""Errors and warnings from work that is repeated over folds or resamples."""

from collections.abc import Iterator
from contextlib import contextmanager

from statclf.errors import StatclfError, StatclfWarning, give_warnings, holding_warnings


class RepeatedWarnings:
    """An error gets the name of its fold. Each kind of warning is held back, for `report` to give once."""

    def __init__(self) -> None:
        # For each kind, the first such warning and all the places that gave one.
        self._kinds: dict[tuple[str, str], tuple[StatclfWarning, list[str]]] = {}

    @contextmanager
    def within(self, place: str) -> Iterator[None]:
        """Run a block of work, which messages call `place`, such as "fold 3"."""
        with holding_warnings() as held:
            try:
                yield
            except StatclfError as error:
                raise type(error)(f"In {place}: {error}") from None
        for warning in held:
            _, places = self._kinds.setdefault(warning.kind, (warning, []))
            if place not in places[-1:]:
                places.append(place)

    def report(self) -> None:
        """Give each kind of warning once, with the first place that gave it and the number of others."""
        for warning, places in self._kinds.values():
            others = f" and {len(places) - 1} more" if len(places) > 1 else ""
            give_warnings([warning.reworded(f"In {places[0]}{others}: {warning}")])
