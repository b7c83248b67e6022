"""`tree_control`: the rules by which `tree` stops splitting."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from statclf.errors import StatclfError, listing
from statclf.inputs.vectors import as_number
from statclf.rlang.kinds import LIST
from statclf.rlang.records import r_function


class TreeControl(NamedTuple):
    """The checked rules, which `tree_control` describes."""

    mincut: float = 5.0
    minsize: float = 10.0
    mindev: float = 0.01

    @classmethod
    def of(cls, mincut: float | None, minsize: float | None, mindev: float | None) -> "TreeControl":
        """The rules from those that the user gave. A size that is not given makes room for the other."""
        usual = cls()
        least_side = usual.mincut if mincut is None else as_number(mincut, "mincut", 0)
        least_node = usual.minsize if minsize is None else as_number(minsize, "minsize", 0)
        if least_side > least_node / 2:
            if mincut is None:
                least_side = least_node // 2
            elif minsize is None:
                least_node = 2 * least_side
            else:
                raise StatclfError(
                    f"mincut is {least_side:g}, but cannot be more than half of minsize, which is {least_node:g}. "
                    "Give just one of them."
                )
        least_gain = usual.mindev if mindev is None else as_number(mindev, "mindev", 0)
        return cls(max(1.0, least_side), max(2.0, least_node), least_gain)

    @classmethod
    def of_call(cls, control: Mapping[str, float] | None, **beside: float | None) -> "TreeControl":
        """The rules from the argument `control`, and from those given `beside` it, which come first."""
        if not isinstance(control, Mapping | None):
            raise StatclfError("control must be the result of tree_control(), or a dict such as {'mindev': 0.001}.")
        given: dict[str, float | None] = dict(control or {})
        unknown = given.keys() - {*cls._fields, "nmax", "nobs"}
        if unknown:
            raise StatclfError(f"control has {listing(sorted(map(str, unknown)))}, but takes {listing(cls._fields)}.")
        if beside["mincut"] is not None or beside["minsize"] is not None:
            # Each size follows from the other, so a pair from both places might clash.
            given |= {name: beside[name] for name in ("mincut", "minsize")}
        if beside["mindev"] is not None:
            given["mindev"] = beside["mindev"]
        return cls.of(*map(given.get, cls._fields))


@r_function("tree::tree.control", returns=LIST)
def tree_control(
    nobs: float, mincut: float | None = None, minsize: float | None = None, mindev: float = 0.01
) -> dict[str, float]:
    """The rules by which `tree` stops splitting, for its argument `control`.

    A node is split only if its size is at least `minsize` (10), each side's is at least `mincut` (5), and the deviance
    falls by more than `mindev` times that of the root. A size is a sum of weights. `nobs` is the number of rows, from
    which R guesses the most nodes that it will need, `nmax`. statclf's trees have no such limit.

    >>> tree_control(100, mincut=10)
    {'mincut': 10.0, 'minsize': 20.0, 'mindev': 0.01, 'nmax': 22, 'nobs': 100.0}
    """
    nobs = as_number(nobs, "nobs", 0)
    control = TreeControl.of(mincut, minsize, mindev)
    return {**control._asdict(), "nmax": math.ceil(4 * nobs / (control.minsize - 1)), "nobs": nobs}
