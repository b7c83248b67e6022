"""A layer of ggplot2's as one of plotnine's: its arguments, its orientation, and the look of what it draws."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import plotnine
from matplotlib.transforms import offset_copy
from plotnine.layer import layer as plotnine_layer

from statclf.base.values import cells_of, is_frame
from statclf.errors import StatclfError, brief, one_of, warn
from statclf.inputs.foreign import as_pandas
from statclf.models.core.interface import kind_of_result
from statclf.plotnine import values
from statclf.plotnine.aesthetics import Mapped, aes, as_column, as_mapped, computed, is_discrete
from statclf.plotnine.scales import add_default_scales
from statclf.plotnine.statistics import STATISTICS
from statclf.random import sample_positions

_POSITIONS = ("identity", "stack", "fill", "dodge", "dodge2", "jitter", "jitterdodge", "nudge")
_GEOMS = {"function": "path", "contour": "path", "density2d": "density_2d", "errorbarh": "errorbar"}
_STATS = {"bin2d": "bin_2d", "density2d": "density_2d"}
_OWN_STATS = {"function": "function", "contour": "contour", "area": "align"}
_DEFAULT_LOOKS: dict[str, dict[str, object]] = {
    **{geom: {"shape": 19} for geom in ("point", "jitter", "count", "qq", "pointrange")},
    **{geom: {"size": 3.88} for geom in ("text", "label")},
    **{geom: {"color": "#3366FF"} for geom in ("smooth", "density_2d", "contour")},
}
_PLACES = ("x", "xmin", "xmax", "xend", "xintercept", "y", "ymin", "ymax", "yend", "yintercept")
_OTHER_AXIS = {f"y{end}": f"x{end}" for end in ("", "min", "max", "end", "intercept", "min_final", "max_final")}
_OTHER_AXIS |= {name: f"x{name}" for name in ("lower", "middle", "upper")}
_OTHER_AXIS |= {across: upwards for upwards, across in _OTHER_AXIS.items()}
# What ggplot2 turns on its side, where the aesthetics ask for that.
_OF_ONE_VARIABLE = ("count", "bin", "density", "ecdf")
_TURNING_STATS = (*_OF_ONE_VARIABLE, "boxplot", "ydensity", "summary", "summary_bin", "smooth", "align")
_INTERVALS = ("errorbar", "linerange", "pointrange", "crossbar", "ribbon")
_TURNING_GEOMS = (*_INTERVALS, "bar", "col", "histogram", "boxplot", "violin", "area", "density", "line", "smooth")
_WIDE_GEOMS = ("bar", "col", "boxplot", "violin", "errorbar", "crossbar", "tile")
_SEEDS = 2**31 - 1


def checked_data(data: object) -> pd.DataFrame:
    """A copy, since a plot is drawn later than it is made."""
    frame = as_pandas(data)
    if not is_frame(frame):
        what = kind_of_result(data)
        raise StatclfError(f"A plot's data must be a data frame, not {what}. Make one with as_data_frame or augment.")
    return frame.copy()


def _turned(names: Mapping[str, Any]) -> dict[str, Any]:
    return {_OTHER_AXIS.get(name, name): value for name, value in names.items()}


class Layer(plotnine_layer):
    """plotnine's layers stand upright. One that lies on its side swaps x and y for each step of plotnine's work."""

    data: pd.DataFrame
    mapping: Any
    stat: Any
    geom_name: str
    stat_name: str
    orientation: str | None
    justification: tuple[Any, Any]  # of text
    is_horizontal = False
    _late: dict[str, Mapped]
    _discrete_axes: list[str]

    def frame(self, plot: plotnine.ggplot) -> pd.DataFrame:
        whole: Any = pd.DataFrame() if plot.data is None else plot.data
        return checked_data(self._data(whole)) if callable(self._data) else whole if self._data is None else self._data

    def evaluate(self, frame: pd.DataFrame, plot: plotnine.ggplot) -> pd.DataFrame:
        """A column for each aesthetic. The layer then maps to those columns, and the plot has its default labels."""
        mapping = {**(plot.mapping if self.inherit_aes else {}), **self.mapping}
        if "linewidth" in mapping and "shape" not in self.geom.DEFAULT_AES:
            mapping["size"] = mapping.pop("linewidth")
        given = {name: as_mapped(each) for name, each in mapping.items() if each is not None}
        given = {name: each for name, each in given.items() if name not in self.geom.aes_params}
        if self.stat_name == "function":
            given.pop("y", None)
        self._late = {name: each for name, each in given.items() if each.is_after_stat}
        early = {name: each.cells(frame) for name, each in given.items() if name not in self._late}
        count = len(frame) if len(frame.columns) else max(map(len, early.values()), default=1)
        columns = pd.DataFrame({name: as_column(each, count, name) for name, each in early.items()}, range(count))
        self.mapping = plotnine.aes(**{name: name for name in early})
        self.mapping.update({name: plotnine.after_stat(f"late_{name}") for name in self._late})
        self._discrete_axes = [axis for axis in "xy" if axis in columns and is_discrete(columns[axis])]
        self.is_horizontal = self._lies_on_its_side(columns)
        if self._turns_stat:
            self.stat.DEFAULT_AES = plotnine.aes(**_turned(self.stat.DEFAULT_AES))
        if self.stat_name == "bin" and is_discrete(columns.get("y" if self.is_horizontal else "x", pd.Series([0]))):
            self.stat = STATISTICS["count"]()
            self.stat.DEFAULT_AES = plotnine.aes(**{"x" if self.is_horizontal else "y": plotnine.after_stat("count")})
        plot.labels.add_defaults(plotnine.aes(**{name: each for name, each in given.items() if each.label}).labels)
        return columns

    def update_labels(self, plot: plotnine.ggplot) -> None:
        """Only what the statistic shows, such as "count". `evaluate` has given the labels of the mapping."""
        if self.stat_name != "function":
            plot.labels.add_defaults(plotnine.aes(**self.stat.DEFAULT_AES).labels)

    def _lies_on_its_side(self, columns: pd.DataFrame) -> bool:
        has = {*columns, *self.geom.aes_params}
        if self.orientation is not None:
            return self.orientation == "y"
        if self.stat_name in _OF_ONE_VARIABLE:
            return "y" in has and "x" not in has
        if self.stat_name == "boxplot" and not {"x", "y"} <= has:
            return "x" in has
        if self.stat_name == "identity" and self.geom_name in _INTERVALS:
            return "xmin" in has and "ymin" not in has
        return "x" in columns and "y" in columns and is_discrete(columns["y"]) and not is_discrete(columns["x"])

    @property
    def _turns_stat(self) -> bool:
        return self.is_horizontal and self.stat_name in _TURNING_STATS

    @property
    def _turns_geom(self) -> bool:
        return self.is_horizontal and self.geom_name in _TURNING_GEOMS

    @contextmanager
    def _upright(self, turns: bool, layout: Any = None) -> Iterator[Any]:
        """Swap the axes of the data meanwhile. It gives a layout whose scales are swapped too."""
        if not turns:
            yield layout
            return

        def get_scales(panel: int) -> SimpleNamespace:
            scales = layout.get_scales(panel)
            return SimpleNamespace(x=scales.y, y=scales.x)

        self.data = self.data.rename(columns=_OTHER_AXIS)
        self.geom.aes_params = _turned(self.geom.aes_params)
        yield SimpleNamespace(get_scales=get_scales)
        self.data = self.data.rename(columns=_OTHER_AXIS)
        self.geom.aes_params = _turned(self.geom.aes_params)

    def _prepare_widths(self) -> None:
        """plotnine's default width comes from the least gap between places, unless they are integers or have an NA."""
        if self.geom_name in _WIDE_GEOMS:
            across = {"x", "y"} if self.geom_name == "tile" else {"y" if self.is_horizontal else "x"}
            placed = self.data.dropna(subset=list(across.intersection(self.data)))
            if (removed := len(self.data) - len(placed)) and not self.geom.params["na_rm"]:
                warn(f"geom_{self.geom_name} leaves out {removed} rows that are missing or beyond the limits.")
            self.data = placed
        whole = [axis for axis in self._discrete_axes if axis in self.data and (self.data[axis] % 1 == 0).all()]
        self.data = self.data.astype(dict.fromkeys(whole, int))

    def compute_statistic(self, layout: Any) -> None:
        self._prepare_widths()
        with self._upright(self._turns_stat, layout) as upright:
            super().compute_statistic(upright)

    def map_statistic(self, plot: plotnine.ggplot) -> None:
        looks = {name: pd.Series([0.0]) for name in self.stat.DEFAULT_AES.keys() & {"color", "fill"}}
        if self._late and len(self.data):
            self.data = self.data.reset_index(drop=True)
            statistics = plot.scales.inverse_df(self.data.copy())
            for name, each in self._late.items():
                looks[name] = pd.Series(as_column(each.cells(statistics), len(statistics), name))
                self.data[f"late_{name}"] = looks[name]
        add_default_scales(plot, looks)
        super().map_statistic(plot)

    def setup_data(self) -> None:
        self._prepare_widths()
        with self._upright(self._turns_geom):
            super().setup_data()

    def compute_position(self, layout: Any) -> None:
        options = self.position.params
        if "random_state" in options:
            # R takes one number from its stream each time that it draws the layer, as the seed of the jitter.
            seed = sample_positions(_SEEDS, 1)[0] if options["random_state"] is None else options["random_state"]
            options["random_state"] = np.random.RandomState(int(seed) % _SEEDS)
        is_along_axes = isinstance(self.position, plotnine.position_jitter | plotnine.position_nudge)
        with self._upright(self.is_horizontal and not is_along_axes, layout) as upright, np.errstate(divide="ignore"):
            super().compute_position(upright)
            if type(self.position) is plotnine.position_stack and "ymin" in self.data:
                # plotnine stacks from 0, which a log scale lacks. R starts at the scale's own zero, which is 1.
                ends = self.data[["ymin", "ymax"]].replace(-np.inf, 0)
                self.data = self.data.assign(ymin=ends.min(axis=1, skipna=False), ymax=ends.max(axis=1, skipna=False))
        if "violinwidth" in self.data:
            # plotnine writes a violin's outline into its column of positions, which pandas refuses for integers.
            self.data = self.data.astype({"x": float, "y": float})
        if "xmin_final" in self.data:
            # plotnine's x scale would leave no room for a boxplot's outliers, which only these columns show.
            self.data = self.data.assign(x=self.data["xmin_final"], xend=self.data["xmax_final"])

    def use_defaults(self, data: pd.DataFrame, aes_modifiers: Any, scales: Any = None) -> pd.DataFrame:
        """Constants and scales have given R's values, to the marks and to the keys of legends alike."""
        data = super().use_defaults(data, aes_modifiers, scales)
        looks: dict[str, Callable[[Any], object]] = {"color": values.as_colour, "fill": values.as_colour}
        looks["linetype"] = values.as_dashes
        for name in looks.keys() & set(data.columns):
            if data[name].notna().any() or name in self.geom.aes_params:
                data[name] = values.each_distinct(looks[name], data[name])
        if "shape" in _DEFAULT_LOOKS.get(self.geom_name, ()):
            inside = values.each_distinct(values.inside_of, data["shape"])
            data["fill"] = data["fill"].where(inside == "fill").fillna("none").mask(inside == "color", data["color"])
            data["shape"] = values.each_distinct(values.as_marker, data["shape"])
        if self.geom_name in ("text", "label"):
            data["size"] = data["size"] * values.POINTS_PER_MM
            if "label" in data:
                data["label"] = pd.Series(cells_of(data["label"]).texts(), data.index, dtype=object)
        return data

    def draw(self, layout: Any, coord: Any) -> None:
        if self._turns_geom:
            coord = plotnine.coord_cartesian() if isinstance(coord, plotnine.coord_flip) else plotnine.coord_flip()
        earlier = [len(ax.texts) for ax in layout.axs]
        with self._upright(self._turns_geom):
            super().draw(layout, coord)
        for ax, count in zip(layout.axs, earlier, strict=True):
            for text in ax.texts[count:]:
                _justify(text, *self.justification)


def _justify(text: Any, across: Any, upwards: Any) -> None:
    """matplotlib has three alignments. R's justification is any share of the text's size, so the rest is a shift."""
    text.set(ha=values.alignment(across, values.ACROSS), va=values.alignment(upwards, values.UPWARDS))
    text.set(rotation_mode="anchor", clip_on=True)
    beyond = [0 if isinstance(each, str) else np.clip(each, 0, 1) - each for each in (across, upwards)]
    size = text.get_fontsize()
    shift = complex(beyond[0] * size * 0.55 * len(text.get_text()), beyond[1] * size * 0.6)
    shift *= np.exp(1j * np.radians(text.get_rotation()))
    text.set_transform(offset_copy(text.get_transform(), text.figure, shift.real, shift.imag, units="points"))


def _geom_class(name: object) -> Any:
    found = getattr(plotnine, f"geom_{_GEOMS.get(str(name), name)}", None)
    if found is None:
        raise StatclfError(f"plotnine has no geom {brief(name)}.")
    return found


def _in_plotnine_terms(geom: str, options: dict[str, Any]) -> None:
    """Rename the arguments that plotnine has under other names."""
    if geom == "pointrange":
        size = options.pop("size", 0.5) * options.get("fatten", 4)
        options["fatten"] = size / options.get("linewidth", 0.5)
    if "linewidth" in options:
        width = options.pop("linewidth")
        options |= {} if "stroke" in _geom_class(geom).DEFAULT_AES else {"size": width}
    if geom == "errorbar":
        width = options.pop("height", options.get("width"))
        options["width"] = 1e-9 if width == 0 else width  # plotnine takes 0, like None, for the default.
    if geom == "freqpoly":
        options.setdefault("pad", True)
    if "fontface" in options:
        options["fontweight"], options["fontstyle"] = values.font_of(options.pop("fontface"))
    if options.pop("outliers", True) is False:
        options["outlier_shape"] = values.as_marker(None)
    elif "outlier_shape" in options:
        options["outlier_shape"] = values.as_marker(options["outlier_shape"])
    if options.get("outlier_color") is not None:
        options["outlier_color"] = values.as_colour(options["outlier_color"])
    if "show_legend" in options and pd.isna(options["show_legend"]):
        del options["show_legend"]


def layer(function: str, mapping: object = None, data: object = None, **given: object) -> Layer:
    """What a function such as `geom_point` or `stat_summary` gives."""
    if isinstance(data, plotnine.aes) or is_frame(mapping):
        mapping, data = data, mapping
    if not isinstance(mapping, plotnine.aes | None):
        raise StatclfError(f"The first argument of {function} must be made by aes(), not {brief(mapping)}.")
    unchanged = {name: given.pop(name) for name in ("args", "fun_args", "method_args", "env") if name in given}
    options: dict[str, Any] = {
        name: each for name, each in (values.plain_options(given) | unchanged).items() if each is not None
    }
    family, _, name = function.partition("_")
    if family == "geom":
        geom = name
        defaults = _geom_class(geom).DEFAULT_PARAMS
        stat = options.pop("stat", _OWN_STATS.get(name, defaults["stat"]))
    else:
        stat = name
        defaults = STATISTICS[_STATS.get(stat, stat)].DEFAULT_PARAMS
        geom = options.pop("geom", defaults["geom"])
    stat = one_of(_STATS.get(stat, stat), "stat", STATISTICS)
    geom_class = _geom_class(geom)
    geom = geom_class.__name__.removeprefix("geom_")
    position = options.setdefault("position", "dodge2" if stat == "boxplot" else defaults["position"])
    if isinstance(position, str):
        one_of(position, "position", _POSITIONS)
    orientation = options.pop("orientation", None)
    justification = options.pop("hjust", 0.5), options.pop("vjust", 0.5)
    if "group" in options:
        mapping = plotnine.aes(**{**(mapping or {}), "group": computed("", options.pop("group"))})
    if stat == "identity" and geom == "jitter" and {"width", "height"} & options.keys():
        del options["position"]  # plotnine makes it from those two.
    _in_plotnine_terms(geom, options)
    stat_class = STATISTICS[stat]
    known = {*geom_class.aesthetics(), *geom_class.DEFAULT_PARAMS, *stat_class.aesthetics(), *stat_class.DEFAULT_PARAMS}
    for unknown in sorted(options.keys() - known - {"show_legend", "inherit_aes"}):
        warn(f"{function} ignores the argument {unknown}.")
        del options[unknown]
    frame = data if data is None or callable(data) else checked_data(data)
    made = geom_class(mapping=mapping, data=frame, stat=stat_class, **options)
    made.DEFAULT_AES = made.DEFAULT_AES | _DEFAULT_LOOKS.get("contour" if stat == "contour" else geom, {})
    shared = {name: getattr(made.to_layer(), name) for name in ("mapping", "position", "inherit_aes", "show_legend")}
    result = Layer(made, made._stat, data=made.data, **shared)
    result.geom_name = geom
    result.stat_name = stat
    result.orientation = None if pd.isna(orientation) else one_of(orientation, "orientation", ("x", "y"))
    result.justification = justification
    return result


def annotate(geom: str, **given: object) -> Layer:
    """Marks that belong to no data. Only their places go through the scales."""
    names = [name for name in (*_PLACES, "label") if given.get(name) is not None]
    mapping = aes(**{name: computed("", given.pop(name)) for name in names})
    return layer(
        f"geom_{geom}", mapping, pd.DataFrame(), stat="identity", inherit_aes=False, show_legend=False, **given
    )


def expand_limits(**limits: object) -> list[Layer]:
    mappings = (aes(**{name: computed("", each)}) for name, each in limits.items())
    return [layer("geom_blank", mapping, pd.DataFrame(), inherit_aes=False) for mapping in mappings]


def position(function: str, **given: object) -> object:
    options = {name: each for name, each in values.plain_options(given).items() if each is not None}
    if "seed" in options and not pd.isna(seed := options.pop("seed")):
        options["random_state"] = seed
    return getattr(plotnine, function)(**options)
