"""The parts of what R prints for a support vector machine and for its summary."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call, r_name
from statclf.models.core.fit import Fit
from statclf.models.core.record import Record
from statclf.numerics.svm.machine import Kernel
from statclf.printing.numbers import format_number
from statclf.rlang.tree import Invocation


@frozen_dataclass
class SvmSummary(Record):
    """The summary of a support vector machine. Its figures are the fields of `fit`."""

    fit: Fit
    _text: str

    def __repr__(self) -> str:
        return self._text


def in_order_of_r(call: Call, typed: list[str]) -> Call:
    """The call as R shows it. `typed` has the names of its arguments in the order in which they were given.

    With x and y, R names its default method. With a formula, most arguments keep the order in which they were typed.
    """
    assert isinstance(call.shown, Invocation)
    if "formula" not in typed:
        return replace(call, shown=Invocation("svm.default", call.shown.arguments))
    last = ["subset", "na.action", "scale"]
    order = ["formula", "data", *(name for name in map(r_name, typed) if name not in last), *last]
    arguments = sorted(call.shown.arguments, key=lambda argument: order.index(str(argument[0])))
    return replace(call, shown=Invocation("svm", tuple(arguments)))


def parameters_text(type: str, kernel: Kernel, cost: float, nu: float, epsilon: float) -> str:
    """The type and the kernel, and those parameters that R shows for them."""
    shown = {
        "cost": cost if type in ("C-classification", "eps-regression", "nu-regression") else None,
        "degree": kernel.degree if kernel.name == "polynomial" else None,
        "gamma": kernel.gamma if type in ("nu-classification", "one-classification", "eps-regression") else None,
        "coef.0": kernel.coef0 if kernel.name in ("polynomial", "sigmoid") else None,
        "nu": nu if type in ("nu-classification", "one-classification", "nu-regression") else None,
        "epsilon": epsilon if type == "eps-regression" else None,
    }
    lines = {"SVM-Type": type, "SVM-Kernel": kernel.name}
    lines |= {name: format_number(value) for name, value in shown.items() if value is not None}
    return "Parameters:\n" + "".join(f"{name:>11}:  {text}\n" for name, text in lines.items())


def classes_text(class_sizes: np.ndarray, levels: list[str]) -> str:
    """The number of support vectors of each class, and the classes."""
    classes = f"Number of Classes:  {len(class_sizes)}\n\nLevels:\n {' '.join(levels)}"
    return f" ( {_in_a_line(class_sizes)} )\n\n\n{classes}\n\n"


def cross_text(totals: Mapping[str, float | None], heading: str, by_fold: np.ndarray | None) -> str:
    """The results of `cross`, or nothing if there are none."""
    if by_fold is None:
        return ""
    lines = "".join(f"{name}: {format_number(value)}\n" for name, value in totals.items())
    return f"{len(by_fold)}-fold cross-validation on training data:\n\n{lines}{heading}:\n {_in_a_line(by_fold)}\n\n"


def _in_a_line(numbers: Iterable[float]) -> str:
    return " ".join(map(format_number, numbers))
