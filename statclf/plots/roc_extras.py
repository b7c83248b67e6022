"""What pROC draws beside a ROC curve on request: a grid, shaded areas, the diagonal, thresholds and the area's value.

`options` are the arguments that the user gave, of those in `RocExtras` (roc.py). `place` turns specificities and
sensitivities in the curve's own unit into the coordinates of the picture.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.formatting import sprintf
from statclf.base.values import cells_of
from statclf.errors import StatclfError, UnsupportedError, brief
from statclf.evaluation.roc import Roc
from statclf.evaluation.roc_coordinates import coords
from statclf.inputs.vectors import as_number
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.pens import Pen
from statclf.plots.labels import write_adjusted

Placing: TypeAlias = Callable[[Any, Any], tuple[Any, Any]]

_MOST_MARKS = 2_000  # Far fewer texts or grid lines already fill the picture.


def draw_beneath(ax: Any, curve: Roc, place: Placing, options: Mapping[str, Any]) -> None:
    """The grid, the shaded areas and the diagonal, which the curve then covers."""
    whole = 100 if curve.percent else 1
    _draw_grid(ax, whole, place, options)
    if as_flag(options.get("max_auc_polygon", False), "max_auc_polygon"):
        square = place([0, 0, whole, whole], [0, whole, whole, 0])
        ax.fill(*square, color=_colour(options, "max_auc_polygon_col", "#EEEEEE"), zorder=0.8)
    if as_flag(options.get("auc_polygon", False), "auc_polygon"):
        outline = place(np.append(curve.specificities, 0), np.append(curve.sensitivities, 0))
        ax.fill(*outline, color=_colour(options, "auc_polygon_col", "gainsboro"), zorder=0.9)
    if as_flag(options["identity"], "identity"):
        pen = Pen.of(
            col=options.get("identity_col", "darkgrey"), lty=options["identity_lty"], lwd=options.get("identity_lwd")
        )
        ax.plot(*place([whole, 0], [0, whole]), **pen.line())


def draw_above(ax: Any, curve: Roc, place: Placing, options: Mapping[str, Any], line_colour: Any) -> None:
    """The thresholds and the value of the area."""
    _mark_thresholds(ax, curve, place, options)
    if not as_flag(options.get("print_auc", False), "print_auc"):
        return
    middle = 50 if curve.percent else 0.5
    x, y = place(*(as_number(options.get(name, middle), name) for name in ("print_auc_x", "print_auc_y")))
    colour = _colour(options, "print_auc_col") if "print_auc_col" in options else line_colour
    cex = as_number(options.get("print_auc_cex", 1), "print_auc_cex", 0.1, 10)
    words = _area_text(curve, options.get("print_auc_pattern"))
    write_adjusted(ax, x, y, words, options.get("print_auc_adj", (0, 1)), cex=cex, colour=colour)


def _colour(options: Mapping[str, Any], name: str, usual: str = "black") -> tuple[float, ...]:
    return tuple(as_colours(options.get(name, usual), name)[0])


def _area_text(curve: Roc, pattern: str | None) -> str:
    """The area, with its interval if the curve was made with `ci=True`."""
    number = "%.1f%%" if curve.percent else "%.3f"
    if not curve._shows_ci:
        return str(sprintf(pattern or f"AUC: {number}", float(curve.auc)))
    lower, area, upper = np.asarray(curve._interval(), dtype=float)
    return str(sprintf(pattern or f"AUC: {number} ({number}–{number})", area, lower, upper))


def _draw_grid(ax: Any, whole: int, place: Placing, options: Mapping[str, Any]) -> None:
    """`grid` has a flag or a spacing, for both directions or for the vertical lines and then the horizontal."""
    asked = cells_of(options.get("grid", False), "grid")
    spacings = asked.numbers("grid") * (whole / 10 if asked.kind == "logical" else 1)
    if len(spacings) not in (1, 2) or not ((spacings == 0) | (spacings >= whole / _MOST_MARKS)).all():
        raise StatclfError(f"grid must be True, or one or two spacings such as 0.1, not {brief(options['grid'])}.")
    pen = Pen.of(col=options.get("grid_col", "#DDDDDD"), lty=options.get("grid_lty", 3), lwd=options.get("grid_lwd"))
    for way, (draw, spacing) in enumerate(zip((ax.axvline, ax.axhline), np.resize(spacings, 2), strict=True)):
        rates = np.arange(0, whole * (1 + 1e-9), spacing) if spacing else np.empty(0)
        for position in place(rates, rates)[way]:
            draw(position, zorder=0.7, **pen.line(way))


def _mark_thresholds(ax: Any, curve: Roc, place: Placing, options: Mapping[str, Any]) -> None:
    """`print_thres` is a flag, or whatever `coords` takes as its `x`."""
    wanted = options.get("print_thres", False)
    if isinstance(wanted, bool | np.bool_):
        wanted = "best" if wanted else "no"
    if isinstance(wanted, str) and wanted == "no":
        return
    points = coords(
        curve,
        wanted,
        best_method=options.get("print_thres_best_method", "youden"),
        best_weights=options.get("print_thres_best_weights", (1, 0.5)),
    )
    if len(points) > _MOST_MARKS:
        raise UnsupportedError(f"That would mark {len(points):,} thresholds, and the limit is {_MOST_MARKS:,}.")
    cex = as_number(options.get("print_thres_cex", 1), "print_thres_cex", 0.1, 10)
    pen = Pen.of(col=options.get("print_thres_col"), pch=options.get("print_thres_pch", 20), cex=cex)
    x, y = place(points["specificity"], points["sensitivity"])
    pen.points(ax, x, y)
    usual = "%.1f (%.1f%%, %.1f%%)" if curve.percent else "%.3f (%.3f, %.3f)"
    adj = options.get("print_thres_adj", (-0.05, 1.25))
    for index, figures in enumerate(points.to_numpy().tolist()):
        words = str(sprintf(options.get("print_thres_pattern", usual), *figures))
        write_adjusted(ax, x[index], y[index], words, adj, cex=cex, colour=pen.line(index)["color"])
