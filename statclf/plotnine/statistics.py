"""plotnine's statistics by R's names, with a subclass for each that would compute something else than R's does."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import contourpy
import numpy as np
import pandas as pd
import plotnine
from plotnine.stats.binning import assign_bins
from plotnine.stats.stat import stat
from plotnine.stats.stat_density import nrd0
from plotnine.stats.stat_summary import function_dict
from scipy.special import ndtri
from scipy.stats import iqr, norm

from statclf.base.values import cells_of, is_frame, numbers_of
from statclf.errors import StatclfError, one_of
from statclf.inputs.vectors import as_count
from statclf.limits import MAX_CELLS
from statclf.plotnine.smooths import Smooth
from statclf.plots.graphics.pretty import pretty

_MOST_BINS = 1_000_000
_MOST_CONTOURS = 1000
_ENDS = {"y": "", "ymin": "_min", "ymax": "_max"}  # of the names of the functions that give each
_FUZZ = 1e-8  # of the width of a bin


def _edges(ends: tuple[float, float], bins: float, width: float | None, boundary: float | None) -> np.ndarray:
    """Of ggplot2's bins over a range. `boundary` is one of them."""
    low, high = ends
    if not (bins >= 1 and (width is None or width > 0)):
        raise StatclfError("A histogram needs at least one bin, and a binwidth above 0.")
    if width is None and low == high:
        width = 0.1
    elif width is None and bins == 1:
        return np.array([low, high])
    elif width is None:
        width = (high - low) / (int(bins) - 1)
        if boundary is None:
            boundary = low - width / 2
        elif boundary % width in (low % width, high % width):
            width = (high - low) / int(bins)
    boundary = width / 2 if boundary is None else boundary
    origin = boundary + np.floor((low - boundary) / width) * width
    count = max(np.ceil((high - origin) / width - _FUZZ), 1)
    if count > _MOST_BINS:
        raise StatclfError(f"The histogram would have {count:,.0f} bins. Make them wider.")
    return origin + width * np.arange(count + 1)


def _fuzzy(edges: np.ndarray, closed: str = "right") -> np.ndarray:
    """A value that lies on an edge but for rounding goes to the side that is closed."""
    nudges = np.full(len(edges), 1.0 if closed == "right" else -1.0)
    nudges[0 if closed == "right" else -1] *= -1
    return edges + nudges * _FUZZ * np.median(np.diff(edges))


class Bins(plotnine.stat_bin):
    """ggplot2 has 30 bins, of which the first is centred on the least value."""

    DEFAULT_PARAMS = plotnine.stat_bin.DEFAULT_PARAMS | {"bins": 30}

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        options = self.params
        low, high = scales.x.dimension()
        boundary = options["boundary"]
        if options["center"] is not None:
            boundary = options["center"] - (options["binwidth"] or (high - low) / max(options["bins"] - 1, 1)) / 2
        if options["breaks"] is None:
            edges = _edges((low, high), options["bins"], options["binwidth"], boundary)
        else:
            edges = np.sort(scales.x.transform(np.array(options["breaks"])))
        edges = _fuzzy(edges, options["closed"])
        inside = data[data["x"].between(edges[0], edges[-1])]
        return assign_bins(inside["x"], edges, inside.get("weight"), options["pad"], options["closed"])


class Cells(plotnine.stat_bin_2d):
    """With ggplot2's edges along each axis."""

    def setup_params(self, data: pd.DataFrame) -> None:
        """plotnine's would change the form of the options."""

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        bins, widths = (np.resize(self.params[name], 2) for name in ("bins", "binwidth"))
        across = _fuzzy(_edges(scales.x.dimension(), bins[0], widths[0], 0))
        up = _fuzzy(_edges(scales.y.dimension(), bins[1], widths[1], 0))
        places = np.searchsorted(across, data["x"]), np.searchsorted(up, data["y"])
        counts = data.get("weight", pd.Series(1, data.index)).groupby(list(places)).sum()
        column, row = map(counts.index.get_level_values, (0, 1))
        corners = {"xmin": across[column - 1], "xmax": across[column], "ymin": up[row - 1], "ymax": up[row]}
        cells = pd.DataFrame(corners | {"count": counts.to_numpy(), "density": counts.to_numpy() / counts.sum()})
        return cells.assign(x=(cells["xmin"] + cells["xmax"]) / 2, y=(cells["ymin"] + cells["ymax"]) / 2)


class Violins(plotnine.stat_ydensity):
    """An untrimmed violin reaches three bandwidths beyond its own values, where plotnine's spans the scale."""

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if self.params["trim"] or len(data) < 2:
            return super().compute_group(data, scales)
        bandwidth = self.params["bw"]
        reach = 3 * (nrd0(data["y"].to_numpy()) if isinstance(bandwidth, str) else bandwidth)
        ends = data["y"].min() - reach, data["y"].max() + reach
        return super().compute_group(data, SimpleNamespace(y=SimpleNamespace(dimension=lambda: ends)))


class Curve(plotnine.stat_function):
    """R's function is called once, with all the values of x."""

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        limits = self.params["xlim"]
        low, high = scales.x.dimension((0, 0)) if limits is None else scales.x.transform(np.array(limits))
        places = np.linspace(low, high, as_count(self.params["n"], "n", 1, _MOST_BINS))
        heights = _with_arguments(self.params["fun"], self.params["args"])(np.asarray(scales.x.inverse(places)))
        return pd.DataFrame({"x": places, "fx": np.broadcast_to(numbers_of(heights), len(places))})


def _with_arguments(function: Callable[..., Any], arguments: Any) -> Callable[[np.ndarray], Any]:
    if isinstance(arguments, dict):
        return lambda x: function(x, **{name.replace(".", "_"): value for name, value in arguments.items()})
    return lambda x: function(x, *(() if arguments is None else arguments))


def _mean_se(y: np.ndarray, mult: float = 1) -> dict[str, float]:
    error = mult * pd.Series(y).sem()
    return {"y": y.mean(), "ymin": y.mean() - error, "ymax": y.mean() + error}


def _from_plotnine(name: str) -> Callable[..., Any]:
    def summary(y: np.ndarray, **options: float) -> Any:
        renamed = {"confidence_interval" if key == "conf_int" else key: value for key, value in options.items()}
        return function_dict[name](pd.Series(y), **renamed)  # type: ignore[operator]

    return summary


_SUMMARIES = {"mean_se": _mean_se}
_SUMMARIES |= {name: _from_plotnine(name) for name in ("mean_cl_normal", "mean_sdl", "median_hilow")}


class Summary(plotnine.stat_summary):
    """The default is the mean with its standard error, where plotnine would resample."""

    DEFAULT_PARAMS = plotnine.stat_summary.DEFAULT_PARAMS | dict.fromkeys(("fun_data", "fun", "fun_min", "fun_max"))

    def setup_params(self, data: pd.DataFrame) -> None:
        given = self.params
        singles = {name: given[f"fun{end}"] or given[f"fun_{name}"] for name, end in _ENDS.items()}
        arguments = given["fun_args"]
        several = given["fun_data"] or (None if any(singles.values()) else "mean_se")
        if isinstance(several, str):
            several = _SUMMARIES[one_of(several, "fun_data", _SUMMARIES)]

        def summary(y: pd.Series) -> pd.DataFrame:
            if several is not None:
                return _as_frame(_with_arguments(several, arguments)(y.to_numpy()))
            found = {name: _with_arguments(each, arguments)(y.to_numpy()) for name, each in singles.items() if each}
            return _as_frame(dict.fromkeys(_ENDS, found.get("y", np.nan)) | found)

        self.params = given | {"fun_data": summary, "fun_y": None, "fun_ymin": None, "fun_ymax": None, "fun_args": {}}


def _as_frame(summary: Any) -> pd.DataFrame:
    if is_frame(summary):
        return summary.reset_index(drop=True)
    return pd.DataFrame({name: cells_of(value).values for name, value in summary.items()})


def _normal_scores(count: int) -> np.ndarray:
    offset = 3 / 8 if count <= 10 else 1 / 2
    return ndtri((np.arange(1, count + 1) - offset) / (count + 1 - 2 * offset))


class NormalScores(plotnine.stat_qq):
    """With R's plotting positions."""

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        return pd.DataFrame({"sample": np.sort(data["sample"]), "theoretical": _normal_scores(len(data))})


class QuartileLine(plotnine.stat_qq_line):
    """Through R's quartiles."""

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        shares = self.params["line_p"]
        line = np.polyfit(ndtri(shares), np.quantile(data["sample"], shares), 1)
        ends = _normal_scores(len(data))[[0, -1]]
        return pd.DataFrame({"x": ends, "y": np.polyval(line, ends)})


class Aligned(stat):
    """Every area gets a height at each x of the others, so that they can be stacked. plotnine has no such statistic."""

    REQUIRED_AES = {"x", "y"}
    DEFAULT_PARAMS = {"geom": "area", "position": "identity", "na_rm": False}
    _places: np.ndarray
    _step: float  # from the end of an area to where it has no height

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        places = np.unique(data["x"])
        groups = data.groupby("group")["x"]
        if len(places) < 2 or len(groups) < 2 or (groups.nunique() == len(places)).all():
            return data
        if len(places) * len(groups) > MAX_CELLS:
            raise StatclfError("There are too many areas and values of x to stack. Round x first.")
        self._step = min(np.ptp(places) / 1000, np.diff(places).min() / 3)
        self._places = np.unique([places - self._step, places, places + self._step])
        return super().compute_panel(data, scales)

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        heights = data.groupby("x")["y"].mean()
        low, high = heights.index[[0, -1]]
        x = self._places[(self._places >= low - self._step) & (self._places <= high + self._step)]
        return pd.DataFrame({"x": x, "y": np.interp(x, heights.index, heights, left=0, right=0)})


def _multiples(width: float, low: float, high: float) -> np.ndarray:
    if not (width > 0 and (high - low) / width <= _MOST_CONTOURS):
        raise StatclfError(f"Contours need a binwidth above 0, and at most {_MOST_CONTOURS:,} levels.")
    return width * np.arange(np.floor(low / width), np.ceil(high / width) + 1)


def _contour_levels(low: float, high: float, bins: float | None, width: float | None) -> np.ndarray:
    if low == high:
        return np.array([])
    if bins is None:
        return pretty(low, high, 10, 3) if width is None else _multiples(width, low, high)
    count = as_count(bins, "bins", 1, _MOST_CONTOURS)
    # R first widens the range to round numbers.
    low, high = _multiples(float(f"{high - low:.0e}") / 10, low, high)[[0, -1]]
    if count == 1:
        return np.array([low, high])
    levels = _multiples((high - low) / (count - 1), low, high)
    return levels if len(levels) > count else _multiples((high - low) / count, low, high)


class Contours(stat):
    """The lines of equal z over a grid, such as a classifier's boundary. plotnine has none."""

    REQUIRED_AES = {"x", "y", "z"}
    DEFAULT_PARAMS: dict[str, Any] = {"geom": "path", "position": "identity", "na_rm": False}
    DEFAULT_PARAMS |= dict.fromkeys(("breaks", "bins", "binwidth"))
    CREATES = {"level"}

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        lines = super().compute_panel(data, scales)
        return lines.assign(group=lines.groupby(["group", "piece"]).ngroup() + 1) if len(lines) else lines

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if data["x"].nunique() * data["y"].nunique() > MAX_CELLS:
            raise StatclfError("Contours need x and y on a grid, as expand_grid makes one.")
        return self._lines(data.pivot_table("z", "y", "x"))

    def _lines(self, grid: pd.DataFrame) -> pd.DataFrame:
        # R counts a height that equals the level as above it, and contourpy as below. So it gets the negatives.
        tracer = contourpy.contour_generator(grid.columns, grid.index, -grid.to_numpy(float))
        given = self.params["breaks"]
        if given is None:
            given = _contour_levels(grid.min().min(), grid.max().max(), self.params["bins"], self.params["binwidth"])
        levels = np.atleast_1d(given)
        lines = [(level, np.asarray(line)) for level in levels for line in tracer.lines(-level)]
        rows = [(x, y, level, piece) for piece, (level, line) in enumerate(lines) for x, y in line]
        return pd.DataFrame(rows, columns=["x", "y", "level", "piece"])


class DensityContours(Contours):
    """Of a normal kernel with the bandwidths of R's `bw.nrd`, where plotnine would take others."""

    REQUIRED_AES = {"x", "y"}
    DEFAULT_PARAMS = Contours.DEFAULT_PARAMS | {"geom": "density_2d"}

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        def kernels(name: str) -> pd.DataFrame:
            values = data[name].to_numpy()
            low, high = getattr(scales, name).dimension()
            places = np.linspace(low, high, 100)
            width = 1.06 * min(data[name].std(), iqr(values) / 1.34) * len(values) ** -0.2
            if not width > 0:
                raise StatclfError(f"The contours of a density need more distinct values of {name}.")
            return pd.DataFrame(norm.pdf(places[:, None], values, width), places)

        return self._lines(kernels("y") @ kernels("x").T / len(data))


_SHARED = "identity count boxplot density ecdf ellipse sum bindot"
STATISTICS: dict[str, Any] = {name: getattr(plotnine, f"stat_{name}") for name in _SHARED.split()}
STATISTICS |= {
    "bin": Bins,
    "function": Curve,
    "summary": Summary,
    "smooth": Smooth,
    "contour": Contours,
    "align": Aligned,
    "ydensity": Violins,
}
STATISTICS |= {"qq": NormalScores, "qq_line": QuartileLine, "bin_2d": Cells, "density_2d": DensityContours}
