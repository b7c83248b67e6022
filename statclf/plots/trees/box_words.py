"""The words of `rpart_plot`: what each node says of its rows, and the condition on each branch."""

import math

import numpy as np

from statclf.errors import StatclfError, brief
from statclf.inputs.vectors import as_count
from statclf.internal import internal_dataclass
from statclf.models.core.interface import has_rows, rows_of
from statclf.models.trees.tree_fit import TreeEstimate, TreeFit
from statclf.models.trees.variables import values_of
from statclf.plots.trees.wording import Shortener, condition_of, count_text, events_of, listed
from statclf.printing.numbers import format_number, signif

_WITHOUT_CLASS = (5, 7, 11)  # the values of `extra` that leave out the fitted class
_PER_CLASS = (1, 4, 5, 9)  # those that give a figure for every class


def number_text(value: float, digits: int) -> str:
    """With positive `digits`, a number outside 0.001 to 9999 has an exponent that is a multiple of three."""
    if digits < 0 or value == 0 or 0.001 <= abs(value) <= 9999:
        return format_number(float(value), abs(digits))
    exponent = 3 * math.floor(math.log10(abs(signif(value, digits))) / 3)
    return f"{format_number(value / 10.0**exponent, digits)}e{exponent:+d}"


@internal_dataclass(kw_only=True)
class SplitWording:
    fit: TreeFit
    names: list[str]  # of the variables, as they are shown
    shorten_levels: Shortener
    digits: int
    ranges: dict[int, tuple[float, float]]  # the ends of each variable that is taken to be whole numbers
    names_factors: bool  # whether a list of levels follows its factor's name

    def words(self, node: int, side: int, *, is_named: bool = True) -> str:
        """The condition that sends a row from the node to this side."""
        variable, levels, cut, is_below = condition_of(self.fit, node, side, self.shorten_levels)
        name = f"{self.names[variable]} " if is_named else ""
        if levels is not None:
            return listed(f"{name}= " if is_named and self.names_factors else "", levels, ",")
        if self.ranges.get(variable) == (0, 1):
            return f"{name}= {0 if is_below else 1}"
        # A cut is midway between two values, so it often ends in 5. As in R, it is then rounded away from zero.
        cut = math.ceil(cut) if variable in self.ranges else cut * (1 + 1e-12)
        return f"{name}{'<' if is_below else '>='} {number_text(cut, self.digits)}"


def whole_ranges(fit: TreeFit) -> dict[int, tuple[float, float]]:
    """The least and greatest value of each variable that was whole numbers. A fit without its data knows of none."""
    if not has_rows(fit):
        return {}
    known = (values[~np.isnan(values)] for values in values_of(rows_of(fit)))
    return {
        variable: (values.min(), values.max())
        for variable, values in enumerate(known)
        if len(values) and (values == np.round(values)).all()
    }


def as_extra(extra: int | str, estimate: TreeEstimate) -> int:
    classes = estimate.classes
    has_events = events_of(estimate) is not None
    if isinstance(extra, str) and extra.lower() == "auto":
        if classes is None:
            return 101 if has_events else 100
        return 106 if len(classes.groups) == 2 else 104
    if isinstance(extra, str):
        raise StatclfError(f'extra must be "auto" or a number, not {brief(extra)}.')
    code = as_count(int(extra) if isinstance(extra, bool) else extra, "extra", 0, 111)
    if code % 100 > 11:
        raise StatclfError(f"extra must be from 0 to 11, or that plus 100, not {code}.")
    if classes is None and code % 100 > (2 if has_events else 1):
        raise StatclfError(f"extra={code} is for classes. A regression tree takes 0, 1, 100 or 101.")
    if classes is not None and len(classes.groups) < 2 and code % 100 in (6, 7, 10, 11):
        raise StatclfError(f"extra={code} shows the second class, but the response has only one.")
    return code


def node_words(
    estimate: TreeEstimate, class_names: list[str], extra: int, digits: int, is_under: bool
) -> list[tuple[str, str]]:
    """For each node, its fitted value and the further figures that `extra` asks for. Either may be empty."""
    nodes = estimate.nodes
    kind = extra % 100
    events = events_of(estimate)
    if estimate.classes is None:
        values = [number_text(mean, digits) for mean in estimate.node_means]
        figures = [_mean_figures(count, events, node, kind) for node, count in enumerate(nodes.count)]
    else:
        values = ["" if kind in _WITHOUT_CLASS else class_names[code] for code in estimate.node_classes]
        figures = [_class_figures(estimate, node, kind, digits) for node in range(len(nodes))]
    if extra >= 100:
        is_short = (estimate.classes is None and events is None) or (is_under and kind not in (*_PER_CLASS, 2, 3))
        shares = [f"{100 * weight / nodes.weight[0]:.{max(abs(digits) - 2, 0)}f}%" for weight in nodes.weight]
        figures = [("  " if is_short else "\n").join(filter(None, pair)) for pair in zip(figures, shares, strict=True)]
    return list(zip(values, figures, strict=True))


def _mean_figures(count: int, events: np.ndarray | None, node: int, kind: int) -> str:
    if kind == 0:
        return ""
    if events is None:
        return f"n={count}"
    return count_text(events[node], 4) + (f" / {count}" if kind == 1 else "")


def _class_figures(estimate: TreeEstimate, node: int, kind: int, digits: int) -> str:
    counts = estimate.nodes.value[node]
    fitted = estimate.node_classes[node]
    if kind == 0:
        return ""
    if kind == 1:
        return "  ".join(count_text(count, abs(digits)) for count in counts)
    if kind in (2, 3):
        part = counts[fitted] if kind == 2 else counts.sum() - counts[fitted]
        return f"{count_text(part, abs(digits))} / {count_text(counts.sum(), abs(digits))}"
    chances = estimate.node_means[node]
    if kind >= 9:
        chances = chances * estimate.nodes.weight[node] / estimate.nodes.weight[0]
    if kind in _PER_CLASS:
        return "  ".join(f"{chance:.{abs(digits)}f}".removeprefix("0") for chance in chances)
    return f"{chances[fitted if kind == 8 else 1]:.{abs(digits)}f}"
