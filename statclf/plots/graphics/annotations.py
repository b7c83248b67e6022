"""What is added to a picture to explain it: straight lines, text and legends."""

from functools import singledispatch
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, cast

import numpy as np
import pandas as pd

from statclf import generics
from statclf.base.flags import as_flag
from statclf.base.formula_variables import is_formula
from statclf.errors import StatclfError, UnsupportedError, brief, listing, one_of, warn
from statclf.inputs.accepted import FrameLike
from statclf.inputs.factors import as_text
from statclf.inputs.vectors import as_count, as_number, as_numbers, as_vector, kind_of
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, has_level
from statclf.models.regression.lm_fit import LmFit
from statclf.models.trees.tree_fit import TreeEstimate, TreeFit
from statclf.plots.canvas import AUTOMATIC_LEGEND, LITERAL
from statclf.plots.devices import library
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.coordinates import read_coordinates
from statclf.plots.graphics.panel import axes_to_add_to, check_options, title_text
from statclf.plots.graphics.pens import Pen, magnitudes
from statclf.plots.graphics.tolerance import VALUE_LEFT_OUT, is_like_r, like_r_if_recycled, r_picture
from statclf.plots.graphics.values import Values, as_labels, cycled
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Defaults, Trait
from statclf.rlang.results import Given

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

# For each `pos` of text: the direction in which it moves, and its alignment across and upwards.
_BESIDE = {
    1: ((0, -1), "center", "top"),
    2: ((-1, 0), "right", "center"),
    3: ((0, 1), "center", "bottom"),
    4: ((1, 0), "left", "center"),
}
_CORNERS = {
    "bottomright": "lower right",
    "bottom": "lower center",
    "bottomleft": "lower left",
    "left": "center left",
    "topleft": "upper left",
    "top": "upper center",
    "topright": "upper right",
    "right": "center right",
    "center": "center",
}
_MOST_LINES_OR_TEXTS = 20_000  # Each is an object of its own, and far fewer already fill the picture.
_MOST_KEYS = 500
_CURVE_POINTS = 200


def _like_r_if_fit(given: Given) -> Defaults:
    """A fit may have several slopes, of which R draws the first."""
    lines = [given[name] for name in ("a", "reg") if name in given and "b" not in given]
    return {} if all(each.is_vector for each in lines) else {"like_r": True}


@r_picture(
    "graphics::abline",
    r_defaults=_like_r_if_fit,
    returns=NO_VALUE,
    traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE,
)
def abline(
    a: Values | Fit | None = None,
    b: float | None = None,
    h: Values = None,
    v: Values = None,
    reg: Fit | None = None,
    coef: Values = None,
    *,
    col: Values = None,
    lty: Values = None,
    lwd: Values = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Add straight lines: that of a fit, that with intercept `a` and slope `b`, horizontals at `h`, verticals at `v`.

    >>> Auto = data("Auto")
    >>> ax = plot(Auto.horsepower, Auto.mpg)
    >>> ax = abline(lm("mpg ~ horsepower", data=Auto), col="red", lwd=3)
    >>> ax = abline(h=c(20, 30), lty=2)
    """
    pen = Pen.of(col=col, lty=lty, lwd=lwd)
    sloped = [each for each in (a, reg, coef) if each is not None]
    if len(sloped) > 1 or (b is not None and a is None) or (not sloped and h is None and v is None):
        raise StatclfError("Give abline() a fit, or an intercept a and a slope b, or heights h, or places v.")
    curve = _curve_of(sloped[0]) if sloped and b is None else None
    line = _intercept_and_slope(sloped[0], b) if sloped and curve is None else None
    heights = as_numbers(() if h is None else h, "h")
    places = as_numbers(() if v is None else v, "v")
    _check_count(len(heights) + len(places), "lines")
    ax = axes_to_add_to("abline", ax)
    if curve is not None:
        ax.plot(*curve, scalex=False, scaley=False, **pen.line())
    if line is not None:
        # As in R, the line is straight on the page, so on a logarithmic axis it is a line in the logarithms.
        x = np.array(ax.get_xlim())
        y = line[0] + line[1] * (np.log10(x) if ax.get_xscale() == "log" else x)
        y = 10**y if ax.get_yscale() == "log" else y
        ax.axline((x[0], y[0]), (x[1], y[1]), **pen.line())
    for draw, values in ((ax.axhline, heights), (ax.axvline, places)):
        for index in np.flatnonzero(np.isfinite(values)):
            draw(values[index], **pen.line(int(index)))
    return ax


@singledispatch
def _curve_of(fit: object) -> tuple[np.ndarray, np.ndarray] | None:
    return None


@_curve_of.register
def _bend_of(fit: LmFit) -> tuple[np.ndarray, np.ndarray] | None:
    """A linear model that bends in its one variable. R would draw a line of its first two coefficients."""
    if len(design_of(fit).predictor_names) < 2:
        return None
    design = design_of(fit)
    names = [name for name in design.names if design.memory.is_column.get(name, True)]
    if len(names) != 1 or any(coding.is_factor for coding in design.codings.values()):
        return None
    values = training_of(fit).data[names[0]]
    if values.dtype.kind not in "fiu":
        return None
    x = np.linspace(values.min(), values.max(), _CURVE_POINTS)
    return x, np.asarray(fit.predict({names[0]: x}))


def _intercept_and_slope(a: Values | Fit, b: float | None) -> tuple[float, float]:
    if b is not None:
        return _one_number(a, "a"), _one_number(b, "b")
    if not isinstance(a, Fit):
        values = as_numbers(a, "The coefficients")
        if len(values) != 2:
            raise StatclfError(f"abline() needs an intercept and a slope, but has {len(values)} numbers.")
        return as_number(values[0], "The intercept"), as_number(values[1], "The slope")
    estimates = generics.coef(a)  # type: ignore[call-overload]  # It refuses a fit that has no coefficients.
    if not isinstance(estimates, pd.Series):
        raise StatclfError("This fit is not one straight line. Draw it with plot_effect(fit) or plot_boundary(fit).")
    slopes = estimates.drop("(Intercept)", errors="ignore")
    if len(slopes) > 1:
        problem = f"The fit has {len(slopes)} slopes ({listing(slopes.index)}), so it is not one straight line."
        if not is_like_r():
            raise StatclfError(
                f"{problem} Draw it with plot_effect(fit, x), or give abline() an intercept and a slope."
            )
        warn(f"{problem} As in R, its first two coefficients are drawn. plot_effect(fit, x) draws the fit itself.")
        return estimates.iloc[0], estimates.iloc[1]
    return estimates.get("(Intercept)", 0.0), as_number(slopes.iloc[0], "The slope") if len(slopes) else 0.0


def _one_number(value: object, name: str) -> float:
    """A number, which may come as a vector of one, such as `coef(fit)[["x"]]`."""
    return as_number(as_numbers(value, name), name)


def _check_count(count: int, things: str, most: int = _MOST_LINES_OR_TEXTS) -> None:
    if count > most:
        raise UnsupportedError(f"That would draw {count:,} {things}, and the limit is {most:,}.")


class TreeTextOptions(TypedDict, total=False):
    """The arguments that `text` takes for a tree alone."""

    splits: bool
    label: str | None
    all: bool
    pretty: int | None
    digits: int
    use_n: bool
    fancy: bool
    minlength: int


def _like_r_for_text(given: Given) -> Defaults:
    """R's methods for trees let pass what they don't use, and so does its plain `text`."""
    unused = {
        "tree": ("y", "labels", "adj", "pos", "offset", "srt", "use_n", "fancy", "minlength"),
        "rpart": ("y", "labels", "adj", "pos", "offset", "srt", "label"),
    }
    if given.first.r_class in unused:
        return {} if given.keys().isdisjoint(unused[given.first.r_class]) else {"like_r": True}
    may_be_tree = given.first.shape in ("any", "result") and "y" not in given and "labels" not in given
    if may_be_tree or not given.keys().isdisjoint(TreeTextOptions.__annotations__):
        return {"like_r": True}
    return like_r_if_recycled(given)


@r_picture(
    "graphics::text",
    returns=NO_VALUE,
    r_defaults=_like_r_for_text,
    traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE,
    formula_formals="x data",
    among_columns="subset col pch cex bg lty lwd",
)
def text(
    x: Values | TreeFit,
    y: Values = None,
    labels: Values = None,
    adj: Values = None,
    pos: Values = None,
    offset: float = 0.5,
    *,
    cex: Values = None,
    col: Values = None,
    font: int = 1,
    srt: float = 0,
    xpd: bool | None = False,
    data: FrameLike | None = None,
    ax: "Axes | None" = None,
    **options: Unpack[TreeTextOptions],
) -> "Axes":
    """Write `labels`, by default 1, 2, 3…, at the points; or label the tree that `plot` has drawn.

    `pos` puts them below (1), left of (2), above (3) or right of (4) their points, `offset` letters away. Otherwise
    `adj` aligns them: 0 starts a label at its point, and 1 ends it there. `font` is 2 for bold, 3 for italic and 4 for
    both, and `srt` turns the labels by that many degrees. With `xpd` they may pass the edge of the panel, as a tree's
    always may.

    Of a tree, it writes the condition that leads left over each split, and the value under each leaf or with `all`
    under every node. Levels are lettered a, b, c… unless `pretty=0`. `label` chooses another column of a `tree`'s
    frame, and `use_n` adds the counts of an `rpart`. Without `cex`, the type is as large as fits.

    >>> cars = head(data("mtcars"))
    >>> ax = plot(cars.wt, cars.mpg)
    >>> ax = text(cars.wt, cars.mpg, labels=rownames(cars), pos=3, cex=0.7)
    """
    font = as_count(font, "font", 1, 4)
    if has_level(x, TreeEstimate):
        from statclf.plots.trees.dendrogram import label_tree

        placing = {"y": y, "labels": labels, "adj": adj, "pos": pos, "data": data, "srt": srt or None}
        unused = {name: value for name, value in placing.items() if value is not None}
        unused |= {} if offset == 0.5 else {"offset": offset}
        return label_tree(cast("TreeFit", x), {**unused, **options}, cex=cex, col=col, font=font, ax=ax)
    x = cast(Values, x)
    check_options("text", options, ("adj", "pos", "offset", "cex", "col", "font", "srt", "xpd"))
    is_clipped = not (pd.isna(xpd) or as_flag(xpd, "xpd"))  # In R, NA lets text reach the edge of the page.
    if labels is None and y is not None and not is_formula(x) and kind_of(as_vector(y, "y")) == "character":
        labels = y
        y = None
    across, up = read_coordinates("text", x, y, data).numbers()
    words = as_text(as_vector(np.arange(1, len(across) + 1) if labels is None else labels, "labels"))
    if is_like_r() and len(words) > len(across) > 0:
        across, up = (cycled(each, np.arange(len(words))) for each in (across, up))
    if len(words) not in (1, len(across)) and not (is_like_r() and len(words)):
        raise StatclfError(f"labels has {len(words)} values, but there are {len(across)} points.")
    _check_count(len(across), "labels")
    every = np.arange(len(across))
    words = cycled(words, every)
    colours = cycled(Pen.of(len(across), col=col).colours, every)
    sizes = cycled(magnitudes(cex, "cex"), every) * library("pyplot").rcParams["font.size"]
    sides = (
        [_aligned(adj)] if pos is None else [_BESIDE[as_count(each, "pos", 1, 4)] for each in magnitudes(pos, "pos")]
    )
    look = {
        "fontweight": "bold" if font in (2, 4) else "normal",
        "fontstyle": "italic" if font in (3, 4) else "normal",
        "rotation": as_number(srt, "srt"),
    }
    offset = as_number(offset, "offset")
    ax = axes_to_add_to("text", ax)
    for index in np.flatnonzero(np.isfinite(across) & np.isfinite(up) & pd.notna(words)):
        direction, horizontal, vertical = sides[index % len(sides)]
        inches = np.multiply(direction, offset * sizes[index] / 72)
        moved = ax.transData + library("transforms").ScaledTranslation(*inches, ax.figure.dpi_scale_trans)
        written = ax.text(across[index], up[index], words[index], transform=moved, clip_on=is_clipped, **LITERAL)
        written.set(ha=horizontal, va=vertical, color=colours[index], fontsize=sizes[index], in_layout=False, **look)
    return ax


def _aligned(adj: Values) -> tuple[tuple[int, int], str, str]:
    """The nearest of matplotlib's three alignments in each direction."""
    shares = np.append(as_numbers(0.5 if adj is None else adj, "adj"), 0.5)
    if len(shares) not in (2, 3) or not np.isfinite(shares).all():
        raise StatclfError(f"adj must be one or two numbers, not {brief(adj)}.")
    across, up = np.clip(np.rint(2 * shares[:2]), 0, 2).astype(int)
    return (0, 0), ("left", "center", "right")[across], ("bottom", "center", "top")[up]


@r_picture("graphics::legend", returns=VALUE_LEFT_OUT, traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE)
def legend(
    x: Values,
    y: Values = None,
    legend: Values = None,
    fill: Values = None,
    col: Values = None,
    *,
    border: Values = None,
    lty: Values = None,
    lwd: Values = None,
    pch: Values = None,
    bty: str = "o",
    bg: Values = None,
    pt_bg: Values = None,
    cex: float = 1,
    pt_cex: Values = None,
    text_col: Values = None,
    ncol: int = 1,
    horiz: bool = False,
    title: str | None = None,
    inset: Values = 0,
    ax: "Axes | None" = None,
) -> "Axes":
    """Add a legend at a place such as "topright", or with its top left corner at the point `x`, `y`.

    Each text in `legend` gets a box if `fill` is given, a line if `lty` or `lwd` is, and a symbol if `pch` is.
    `bty="n"` leaves out the frame, and `inset` moves the legend inwards by that share of the panel.

    >>> iris = data("iris")
    >>> ax = plot(iris["Petal.Length"], iris["Petal.Width"], col=iris.Species)
    >>> ax = legend("topleft", legend=levels(iris.Species), col=seq(1, 3), pch=1)
    """
    if legend is None and y is not None and (isinstance(x, str) or kind_of(as_vector(y, "y")) == "character"):
        legend = y
        y = None
    texts = [] if legend is None else as_labels(legend, "legend")
    if not texts:
        raise StatclfError('legend() needs its texts, as in legend("topright", legend=c("old", "new"), pch=c(1, 2)).')
    _check_count(len(texts), "keys", _MOST_KEYS)
    cex = as_number(cex, "cex", 0.1, 10)
    has_lines = lty is not None or lwd is not None
    pen = Pen.of(
        col=col,
        pch=np.nan if pch is None else pch,
        cex=cex if pt_cex is None else pt_cex,
        lty=lty if has_lines else 0,
        lwd=lwd,
        bg=pt_bg,
    )
    keys = _keys(len(texts), pen, fill, border)
    text_colours = cycled(as_colours(text_col, "text_col"), np.arange(len(texts)))
    ax = axes_to_add_to("legend", ax)
    earlier = ax.get_legend()
    # matplotlib leaves out a label that starts with an underscore, so the texts go in afterwards.
    box = ax.legend(
        keys,
        ["-"] * len(keys),
        ncols=len(texts) if as_flag(horiz, "horiz") else as_count(ncol, "ncol", 1, _MOST_KEYS),
        fontsize=cex * library("pyplot").rcParams["font.size"],
        frameon=bty != "n",
        facecolor="inherit" if bg is None else tuple(as_colours(bg, "bg")[0]),
        fancybox=False,
        handlelength=2.5 if has_lines else 1,
        **_legend_place(ax, x, y, inset),
    )
    for written, words, colour in zip(box.get_texts(), texts, text_colours, strict=True):
        written.set(text=words, color=colour, **LITERAL)
    if title is not None:
        box.set_title(title_text(title, "title"), box.get_texts()[0].get_fontproperties())
        box.get_title().set(**LITERAL)
    # matplotlib replaces a legend, where R adds another.
    if earlier is not None and earlier.get_gid() != AUTOMATIC_LEGEND:
        ax.add_artist(earlier)
    return ax


def _keys(count: int, pen: Pen, fill: Values, border: Values) -> list[tuple["Artist", ...]]:
    """For each text of a legend, the box, line and symbol that are drawn over each other."""
    every = np.arange(count)
    pen = pen.for_rows(every)
    fills = None if fill is None else cycled(as_colours(fill, "fill"), every)
    borders = cycled(as_colours(border, "border"), every)
    keys: list[tuple[Artist, ...]] = []
    for index in range(count):
        symbol = pen.symbols[pen.symbol_codes[index]]
        inside = {"col": pen.colours[index], "bg": pen.fills[index]}.get(symbol.filled_with, "none")
        line = library("lines").Line2D([], [], marker=symbol.marker, markerfacecolor=inside, **pen.line(index))
        line.set(markersize=symbol.size * pen.sizes[index], markeredgewidth=1 if symbol.has_edge else 0)
        if fills is None:
            keys.append((line,))
        else:
            keys.append((library("patches").Patch(facecolor=fills[index], edgecolor=borders[index]), line))
    return keys


def _legend_place(ax: "Axes", x: Values, y: Values, inset: Values) -> dict[str, Any]:
    if not isinstance(x, str):
        # As for `plot`, R takes a lone number for the height, at the first place along x. Pairs are a box.
        corner = (1, _one_number(x, "x")) if y is None else (min(as_numbers(x, "x")), max(as_numbers(y, "y")))
        return {"loc": "upper left", "bbox_to_anchor": corner, "bbox_transform": ax.transData, "borderaxespad": 0}
    shares = as_numbers(inset, "inset")
    if len(shares) not in (1, 2) or not np.isfinite(shares).all():
        raise StatclfError(f"inset must be one or two numbers, not {brief(inset)}.")
    across = shares[0]
    up = shares[-1]
    return {"loc": _CORNERS[one_of(x, "x", _CORNERS)], "bbox_to_anchor": (across, up, 1 - 2 * across, 1 - 2 * up)}
