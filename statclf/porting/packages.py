"""R's search path: which package's function or data set a name means."""

import functools
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

from statclf.base.datasets import packages_of_data_sets
from statclf.rlang.records import RECORDS, RFunction

LACKING = "statclf has no function "


class _Package(NamedTuple):
    attaches: list[str]
    functions: frozenset[str]
    is_listed_in_full: bool
    extends: frozenset[str]  # Those of its functions that do what the ones that they hide do, on ordinary values.
    homes: dict[str, str]  # For each function that it only re-exports, the package that defines it.


@functools.cache
def known_packages() -> dict[str, _Package]:
    """What R's packages export, as recorded from R. Of most, only the names that could hide one of statclf's."""
    table = json.loads(files("statclf._data").joinpath("r_packages.json").read_text(encoding="utf-8"))
    return {
        name: _Package(
            each.get("attaches", []),
            frozenset(each["functions"].split()),
            each.get("in_full", False),
            frozenset(each.get("extends", "").split()),
            {function: home for home, names in each.get("reexports", {}).items() for function in names.split()},
        )
        for name, each in table.items()
    }


def split_name(name: str) -> tuple[str, str]:
    """The package and the name in `package::name`. The package of a plain name is empty."""
    found = re.fullmatch(r"([\w.]+):::?(.+)", name)
    return (found[1], found[2]) if found else ("", name)


def _recorded(name: str, packages: Iterable[str]) -> RFunction | None:
    return next(filter(None, (RECORDS.get(f"{package}::{name}") for package in packages)), None)


def _home(package: str, name: str) -> str:
    return known_packages()[package].homes.get(name, package) if package in known_packages() else package


def _exported(name: str, package: str) -> RFunction | None:
    """The record of the package's function, under the name of any package that exports that very function."""
    if record := _recorded(name, [package]):
        return record
    if package not in known_packages() or name not in known_packages()[package].functions:
        return None
    home = _home(package, name)
    return _recorded(name, (other for other in known_packages() if _home(other, name) == home))


def _lacking(package: str, name: str, hidden: RFunction | None = None) -> RFunction:
    remark = f" (which hides {hidden.name})" if hidden else ""
    return RFunction((f"{package}::{name}",), gap=f"{LACKING}{package}::{name}{remark}")


def reason_for_lacking(gaps: Iterable[str]) -> str:
    """One sentence for all these functions. Those that share a remark, as on their likely package, have it once."""
    by_remark: dict[str, list[str]] = {}
    for gap in dict.fromkeys(gaps):
        name, bracket, remark = gap.removeprefix(LACKING).partition(" (")
        by_remark.setdefault(bracket + remark, []).append(name)
    return LACKING + " or ".join(", ".join(names) + remark for remark, names in by_remark.items())


@dataclass(frozen=True)
class SearchPath:
    packages: tuple[str, ...] = ("stats", "graphics", "grDevices", "utils", "datasets", "methods", "base")

    def with_package(self, package: str) -> "SearchPath":
        """As in R, a package that is loaded again stays where it is."""
        attached = known_packages()[package].attaches if package in known_packages() else []
        new = [each for each in (package, *reversed(attached)) if each not in self.packages]
        return SearchPath((*new, *self.packages))

    def without(self, package: str) -> "SearchPath":
        return SearchPath(tuple(each for each in self.packages if each != package))

    def function(self, written: str) -> RFunction:
        """The record of what the name means. One with no name stands for a function of which nothing is known."""
        package, name = split_name(written)
        if package:
            extends = package in known_packages() and name in known_packages()[package].extends
            return _exported(name, package) or (SearchPath().function(name) if extends else _lacking(package, name))
        for each in self.packages:
            if record := _exported(name, each):
                return record
            exported = known_packages().get(each)
            if exported and name in exported.functions and name not in exported.extends:
                return _lacking(each, name, _recorded(name, self.packages))
        return self._unloaded(name)

    def _unloaded(self, name: str) -> RFunction:
        """A few lines from a lab often lack its `library` calls. But a package that is not known may be the source."""
        record = _recorded(name, known_packages())
        unknown = [package for package in self.packages if package not in known_packages()]
        if record and unknown:
            return RFunction((), gap=f"{name} may be a function of the package {unknown[0]}, which statclf lacks")
        if record:
            return record
        source = next((package for package, each in known_packages().items() if name in each.functions), None)
        if not (possible := self._not_listed_in_full()) and source and known_packages()[source].is_listed_in_full:
            return RFunction((), gap=_lacking(source, name).gap)
        return RFunction((), gap=LACKING + name + (f" (probably of {' or '.join(possible)})" if possible else ""))

    def _not_listed_in_full(self) -> list[str]:
        """The packages that may have functions of which nothing is known. One that comes with another goes unnamed."""
        known = known_packages()
        partial = [each for each in self.packages if each not in known or not known[each].is_listed_in_full]
        brought = {other for each in self.packages if each in known for other in known[each].attaches}
        return [each for each in partial if each not in brought]

    def edition(self, data_set: str, package: str | None = None) -> str | None:
        """The package to name, where the one that R would find has not the default edition."""
        usual, others = packages_of_data_sets().get(data_set, ((), ()))
        found = package or next((each for each in self.packages if each in (*usual, *others)), None)
        return found if found in others else None
