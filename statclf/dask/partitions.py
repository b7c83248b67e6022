"""The partitions of a Dask frame, with what is made of each. Only this file knows how Dask runs anything."""

import io
import pickle
import uuid
from collections.abc import Callable, Collection, Mapping
from contextvars import copy_context
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property, reduce
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

import pandas as pd

from statclf.errors import StatclfError, holding_warnings
from statclf.inputs.collation import collation_in_force
from statclf.numerics.blocks.row_blocks import within_partition
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.blocks.totals import add
from statclf.settings import settings

_FAN_IN = 8


def is_by_row(function: object) -> bool:
    """Whether a function that is mapped over partitions is one of ours, which keep the order of the rows."""
    return isinstance(function, _Portable)


class _Portable:
    """A function that can go to a worker. The fit that it may refer to goes without its Dask collections."""

    def __init__(self, function: Callable[..., Any] | bytes, collate: str, name: str = "") -> None:
        self.function = function
        self.collate = collate
        self.name = name or uuid.uuid4().hex

    def __dask_tokenize__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return _Portable, (self._pickled, self.collate, self.name)

    @cached_property
    def _pickled(self) -> bytes:
        import cloudpickle
        import dask

        class Pickler(cloudpickle.Pickler):
            def reducer_override(self, value: Any) -> Any:
                stays = isinstance(value, Partitions | _Rider) or dask.is_dask_collection(value)
                return (type(None), ()) if stays else super().reducer_override(value)

        if isinstance(self.function, bytes):
            return self.function
        Pickler(buffer := io.BytesIO()).dump(self.function)
        return buffer.getvalue()

    @cached_property
    def loaded(self) -> Callable[..., Any]:
        return pickle.loads(self.function) if isinstance(self.function, bytes) else self.function

    def __call__(self, *arguments: Any) -> Any:
        return copy_context().run(self._as_task, *arguments)

    def _as_task(self, *arguments: Any) -> Any:
        within_partition.set(True)
        collation_in_force.set(self.collate)
        with one_blas_thread():
            return self.loaded(*arguments)


def _quietly(function: Callable[..., Any], *arguments: Any) -> Any:
    """The result, or else the error, which the client raises for the earliest partition, as it would in memory."""
    try:
        with holding_warnings():  # The first pass reports them, and every other would repeat them.
            return next((each for each in arguments if isinstance(each, StatclfError)), None) or function(*arguments)
    except StatclfError as error:
        return StatclfError(str(error))


def _refuse_unpaired(name: str) -> NoReturn:
    raise StatclfError(
        f"{name.strip('()')} must be computed row by row from this very Dask frame, as data.w is, or its rows could "
        "come in another order. Make it a column of the data."
    )


def _with_vectors(frame: pd.DataFrame, *vectors: pd.Series, names: list[str]) -> pd.DataFrame:
    for name, vector in zip(names, vectors, strict=True):
        if not vector.index.equals(frame.index):
            _refuse_unpaired(name)
    return frame.assign(**{name: vector.array for name, vector in zip(names, vectors, strict=True)})


@dataclass(eq=False)
class _Rider:
    """A statistic of each partition that waits for a pass, and then its sum."""

    statistic: Callable[[Any], Any]
    found: list[Any] = field(default_factory=list)


class _Passes:
    def __init__(self) -> None:
        self.pieces: list[Any] = []  # the frame's partitions as delayed values, once a pass has needed them
        # A rider whose result nobody can ask for any more drops out.
        self.waiting: WeakKeyDictionary[_Rider, None] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Passes, ()


@dataclass(frozen=True, eq=False)
class Partitions:
    frame: Any  # a Dask frame of only the columns in use, so that a file's other columns are never read
    make: _Portable  # from a partition
    outline: Any  # what it makes of no rows
    passes: _Passes  # shared by all that is made of the same frame

    @classmethod
    def of(cls, data: Any, wanted: Collection[str], vectors: Mapping[str, Any] | None = None) -> "Partitions":
        """`vectors` are Dask Series, which join as columns by position."""
        from dask.base import tokenize
        from dask.dataframe import map_partitions
        from dask.dataframe.utils import make_meta

        frame = data[[name for name in data.columns.unique() if str(name) in wanted] or list(data.columns[:1])]
        if vectors:
            source = tokenize(data.expr)
            for name, vector in vectors.items():
                is_derived = any(tokenize(step) == source for step in vector.expr.walk())
                if not is_derived or vector.npartitions != data.npartitions:
                    _refuse_unpaired(name)
            meta = _with_vectors(make_meta(frame), *map(make_meta, vectors.values()), names=list(vectors))
            options = {"meta": meta, "enforce_metadata": False, "align_dataframes": False}
            frame = map_partitions(_with_vectors, frame, *vectors.values(), names=list(vectors), **options)
        return cls(frame, _Portable(lambda partition: partition, settings.collate), make_meta(frame), _Passes())

    @classmethod
    def beside(cls, *columns: Any) -> "Partitions":
        """Of Dask columns or frames that have the same rows. Each partition is the tuple of their parts."""
        from dask.dataframe import map_partitions
        from dask.dataframe.utils import make_meta

        options = {"meta": make_meta(columns[0]), "enforce_metadata": False, "align_dataframes": False}
        tuples = map_partitions(_as_tuple, *columns, transform_divisions=False, **options)
        return cls(tuples, _Portable(lambda parts: parts, settings.collate), tuple(map(make_meta, columns)), _Passes())

    def map(self, change: Callable[[Any], Any]) -> "Partitions":
        return replace(self, make=self._then(change), outline=change(self.outline))

    def _then(self, function: Callable[[Any], Any]) -> _Portable:
        make = self.make.loaded
        return _Portable(lambda partition: function(make(partition)), self.make.collate)

    def gather(self, statistic: Callable[[Any], Any]) -> Any:
        return self.gather_later(statistic)()

    def gather_later(self, statistic: Callable[[Any], Any]) -> Callable[[], Any]:
        """A function that gives the sum of the statistic. It makes a pass only if none has been made since."""
        rider = _Rider(self._then(statistic).loaded)
        self.passes.waiting[rider] = None

        def result() -> Any:
            if not rider.found:
                riders = list(dict.fromkeys([rider, *self.passes.waiting]))
                self.passes.waiting.clear()
                statistics = [each.statistic for each in riders]
                totals = self._pass(lambda partition: tuple(each(partition) for each in statistics))
                for each, total in zip(riders, totals, strict=True):
                    each.found.append(total)
            return rider.found[0]

        return result

    def _pass(self, statistic: Callable[[Any], Any]) -> Any:
        """The sum is taken in a fixed tree on the workers, so it does not depend on their number or speed."""
        import dask

        def task(function: Callable[..., Any], label: str) -> Any:
            portable = _Portable(lambda *arguments: _quietly(function, *arguments), self.make.collate)
            # One node holds the function, so that the graph has one copy of it.
            held = dask.delayed(portable, name=f"statclf-function-{portable.name}", traverse=False)
            return lambda *parts: dask.delayed(_call)(held, *parts, dask_key_name=f"statclf-{label}-{uuid.uuid4().hex}")

        of_partition = task(statistic, "pass")
        summed = task(lambda *each: reduce(add, each), "sum")
        self.passes.pieces = self.passes.pieces or self.frame.to_delayed()
        results = [of_partition(partition) for partition in self.passes.pieces]
        while len(results) > 1:
            results = [summed(*results[start : start + _FAN_IN]) for start in range(0, len(results), _FAN_IN)]
        total = results[0].compute(num_workers=dask.config.get("num_workers", None) or settings.threads)
        if isinstance(total, StatclfError):
            raise total
        return total

    def lazily(self, result: Callable[[Any], Any]) -> Any:
        """A Series or frame for each partition as one Dask collection, or a record of such fields as one of those."""

        def collection(of_partition: Callable[[Any], Any], meta: Any) -> Any:
            return self.frame.map_partitions(self._then(of_partition), meta=meta, enforce_metadata=False)

        def field(name: str) -> Any:
            return collection(lambda part: getattr(result(part), name), getattr(outline, name))

        outline = result(self.outline)
        if not is_dataclass(outline) or isinstance(outline, type):
            return collection(result, outline)
        names = [each.name for each in fields(outline) if each.init]
        per_row = [name for name in names if isinstance(getattr(outline, name), pd.Series | pd.DataFrame)]
        return replace(outline, **{name: field(name) for name in per_row})


def _as_tuple(*parts: object) -> tuple[object, ...]:
    return parts


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)
