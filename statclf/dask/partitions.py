"""Run a function on each partition of a Dask frame, and add the results. Only this file knows how Dask runs anything.

A *pass* reads every partition once, and is the main cost of a fit. So a statistic that may be needed later can wait for
the next pass, whoever makes that, and be computed along with it.
"""

import io
import pickle
import uuid
from collections.abc import Callable, Collection, Mapping
from contextvars import copy_context
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

import pandas as pd

from statclf.arguments import public_function
from statclf.errors import StatclfError, holding_warnings
from statclf.inputs.collation import collation_in_force
from statclf.numerics.blocks.row_blocks import within_partition
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.blocks.totals import add
from statclf.settings import settings

# How many results one task adds. Fewer would make more tasks, and more would keep more results in a worker's memory.
_FAN_IN = 8
# Our functions pair the parts of several collections by position, and need no check of the types that they return.
_AS_THEY_STAND = {"enforce_metadata": False, "align_dataframes": False}


@dataclass(frozen=True, eq=False)
class Partitions:
    """The partitions of a Dask frame, each seen through the function `make`, as a model frame for example."""

    frame: Any  # a Dask frame of only the columns in use, so that a file's other columns are never read
    make: "_Portable"
    template: Any  # what `make` gives for a partition of no rows
    passes: "_Passes"  # shared by all the Partitions of the same frame

    @classmethod
    def of(cls, data: Any, wanted: Collection[str], vectors: Mapping[str, Any] | None = None) -> "Partitions":
        """The partitions of the `wanted` columns. `vectors` are Dask Series, which join them under these names."""
        from dask.dataframe.utils import make_meta

        names = [name for name in data.columns.unique() if str(name) in wanted]
        # A formula such as `~ 1` wants no column, but one is needed for the number of rows.
        frame = data[names or list(data.columns[:1])]
        if vectors:
            _check_derived(vectors, data)
            frame = _joined(frame, vectors)
        return cls(frame, _Portable(_unchanged, settings.collate), make_meta(frame), _Passes())

    @classmethod
    def beside(cls, *columns: Any) -> "Partitions":
        """The partitions of Dask columns or frames that have the same rows. Each is the tuple of their parts."""
        from dask.dataframe import map_partitions
        from dask.dataframe.utils import make_meta

        outlines = tuple(map(make_meta, columns))
        tuples = map_partitions(_as_tuple, *columns, meta=outlines[0], transform_divisions=False, **_AS_THEY_STAND)
        return cls(tuples, _Portable(_unchanged, settings.collate), outlines, _Passes())

    def map(self, change: Callable[[Any], Any]) -> "Partitions":
        """The same partitions, each changed by one more function. No data is read yet."""
        return replace(self, make=self._followed_by(change), template=change(self.template))

    def gather(self, statistic: Callable[[Any], Any]) -> Any:
        """The sum of a statistic over the partitions, which takes a pass."""
        return self.gather_later(statistic)()

    def gather_later(self, statistic: Callable[[Any], Any]) -> Callable[[], Any]:
        """A function that gives the sum of a statistic. It makes a pass only if none has been made in the meantime."""
        pending = _PendingSum(self._followed_by(statistic).loaded)
        self.passes.waiting[pending] = None

        def result() -> Any:
            if not pending.is_found:
                self._find_with_all_waiting(pending)
            return pending.total

        return result

    def lazily(self, result: Callable[[Any], Any]) -> Any:
        """The `result` of each partition, a Series or a frame, as one Dask collection that is not yet computed.

        If the result is a dataclass, each of its fields that is a Series or a frame becomes such a collection.
        """
        template = result(self.template)
        if not is_dataclass(template) or isinstance(template, type):
            return self._collection(result, template)
        collections = {}
        for each in fields(template):
            field_outline = getattr(template, each.name) if each.init else None
            if isinstance(field_outline, pd.Series | pd.DataFrame):
                collections[each.name] = self._collection(partial(_field_of, result, each.name), field_outline)
        return replace(template, **collections)

    def _collection(self, result: Callable[[Any], Any], template: pd.Series | pd.DataFrame) -> Any:
        return self.frame.map_partitions(self._followed_by(result), meta=template, enforce_metadata=False)

    def _followed_by(self, function: Callable[[Any], Any]) -> "_Portable":
        make = self.make.loaded
        return _Portable(lambda partition: function(make(partition)), self.make.collate)

    def _find_with_all_waiting(self, wanted: "_PendingSum") -> None:
        """Make one pass, for the wanted sum and for every other that is waiting."""
        sums = list(dict.fromkeys([wanted, *self.passes.waiting]))
        self.passes.waiting.clear()
        statistics = [pending.statistic for pending in sums]
        totals = self._pass(lambda partition: tuple(statistic(partition) for statistic in statistics))
        for pending, total in zip(sums, totals, strict=True):
            pending.total = total
            pending.is_found = True

    def _pass(self, statistic: Callable[[Any], Any]) -> Any:
        """The sum is taken in a fixed tree on the workers, so it does not depend on their number or speed."""
        import dask

        if not self.passes.delayed_partitions:
            self.passes.delayed_partitions = self.frame.to_delayed()
        statistic_node = _function_node(statistic, self.make.collate)
        sum_node = _function_node(_sum, self.make.collate)
        results = [_task("pass", statistic_node, [partition]) for partition in self.passes.delayed_partitions]
        while len(results) > 1:
            groups = [results[start : start + _FAN_IN] for start in range(0, len(results), _FAN_IN)]
            results = [_task("sum", sum_node, group) for group in groups]
        total = results[0].compute(num_workers=dask.config.get("num_workers", None) or settings.threads)
        if isinstance(total, StatclfError):
            raise total
        return total


@dataclass(eq=False)
class _PendingSum:
    """A statistic of each partition that waits for a pass, and after that its total."""

    statistic: Callable[[Any], Any]
    is_found: bool = False
    total: Any = None


class _Passes:
    """What the passes over one Dask frame share. A pickle of it starts afresh."""

    def __init__(self) -> None:
        self.delayed_partitions: list[Any] = []  # made when the first pass needs them
        # An ordered set. It is weak so that a sum which nobody can ask for any more drops out.
        self.waiting: WeakKeyDictionary[_PendingSum, None] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Passes, ()


# The tasks of a pass.


def _function_node(function: Callable[..., Any], collate: str) -> Any:
    """A node of Dask's graph that holds a function, so that the graph has one copy of it for all its tasks."""
    import dask

    portable = _Portable(partial(_result_or_error, function), collate)
    return dask.delayed(portable, name=f"statclf-function-{portable.name}", traverse=False)


def _task(label: str, function_node: Any, arguments: list[Any]) -> Any:
    """A call in Dask's graph. The `label` is what Dask's dashboard shows."""
    import dask

    return dask.delayed(_call)(function_node, *arguments, dask_key_name=f"statclf-{label}-{uuid.uuid4().hex}")


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def _result_or_error(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's result, or else the first error among its arguments, or its own.

    An error is returned and not raised, so that the user gets that of the earliest partition, as in memory, and not
    that of the quickest worker.
    """
    for argument in arguments:
        if isinstance(argument, StatclfError):
            return argument
    try:
        with holding_warnings():  # The first pass reports them, and every other would repeat them.
            return function(*arguments)
    except StatclfError as error:
        return StatclfError(str(error))


def _sum(*results: Any) -> Any:
    return reduce(add, results)


def _unchanged(partition: Any) -> Any:
    return partition


def _as_tuple(*parts: object) -> tuple[object, ...]:
    return parts


def _field_of(result: Callable[[Any], Any], name: str, partition: Any) -> Any:
    return getattr(result(partition), name)


# Sending a function to a worker.


class _Portable:
    """A function that can go to a worker, and runs there with the user's settings.

    The function may refer to a fit, which holds Dask collections. Those stay behind, since a worker has no use for
    them and they would make the graph huge. `collate` is the user's rule for sorting text.
    """

    def __init__(self, function: Callable[..., Any] | bytes, collate: str, name: str = "") -> None:
        self.function = function  # on a worker, still pickled
        self.collate = collate
        self.name = name or uuid.uuid4().hex

    @public_function  # Dask is the caller, so an error in a lazy result shows none of the package's own lines.
    def __call__(self, *arguments: Any) -> Any:
        # The settings are made in a copy of the context, so that they don't outlast the task.
        return copy_context().run(self._as_task, *arguments)

    def _as_task(self, *arguments: Any) -> Any:
        within_partition.set(True)
        collation_in_force.set(self.collate)
        with one_blas_thread():
            return self.loaded(*arguments)

    @cached_property
    def loaded(self) -> Callable[..., Any]:
        """The function itself."""
        return pickle.loads(self.function) if isinstance(self.function, bytes) else self.function

    def __dask_tokenize__(self) -> str:
        """Dask would else pickle the function just to name its tasks."""
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return _Portable, (self._pickled, self.collate, self.name)

    @cached_property
    def _pickled(self) -> bytes:
        if isinstance(self.function, bytes):
            return self.function
        import cloudpickle
        import dask

        class Pickler(cloudpickle.Pickler):
            def reducer_override(self, value: Any) -> Any:
                if isinstance(value, Partitions | _PendingSum) or dask.is_dask_collection(value):
                    return type(None), ()  # It arrives as None.
                return super().reducer_override(value)

        buffer = io.BytesIO()
        Pickler(buffer).dump(self.function)
        return buffer.getvalue()


def is_by_row(function: object) -> bool:
    """Whether a function that is mapped over partitions is one of ours, which keep the order of the rows."""
    return isinstance(function, _Portable)


# Dask Series that are given as `subset`, `weights` or `offset`.


def _check_derived(vectors: Mapping[str, Any], data: Any) -> None:
    """Refuse a Series unless its graph shows that it was computed from `data`, partition by partition."""
    from dask.base import tokenize

    source = tokenize(data.expr)
    for name, vector in vectors.items():
        is_derived = any(tokenize(step) == source for step in vector.expr.walk())
        if not is_derived or vector.npartitions != data.npartitions:
            _refuse_unpaired(name)


def _joined(frame: Any, vectors: Mapping[str, Any]) -> Any:
    """The Dask frame with each Series as a further column."""
    from dask.dataframe import map_partitions
    from dask.dataframe.utils import make_meta

    names = list(vectors)
    template = _with_vectors(make_meta(frame), *map(make_meta, vectors.values()), names=names)
    return map_partitions(_with_vectors, frame, *vectors.values(), names=names, meta=template, **_AS_THEY_STAND)


def _with_vectors(partition: pd.DataFrame, *vectors: pd.Series, names: list[str]) -> pd.DataFrame:
    columns = {}
    for name, vector in zip(names, vectors, strict=True):
        if not vector.index.equals(partition.index):
            _refuse_unpaired(name)
        columns[name] = vector.array
    return partition.assign(**columns)


def _refuse_unpaired(name: str) -> NoReturn:
    raise StatclfError(
        f"{name.strip('()')} must be computed row by row from this very Dask frame, as data.w is, or its rows could "
        "come in another order. Make it a column of the data."
    )
