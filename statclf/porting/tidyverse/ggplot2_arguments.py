"""Which of R's arguments each family of ggplot2's functions has here. The porter reads this without plotnine."""

import re
from typing import NamedTuple


class Family(NamedTuple):
    """Lists are in R's spelling. An argument that is in none is refused, unless `others` says what becomes of it."""

    pattern: str  # of the functions' names
    in_order: str = ""  # those that R matches by position
    honoured: str = ""
    decorations: str = ""  # They are left out, with a comment.
    lacking: str = ""
    others: str = "refused"  # or "honoured", "decorations", or "ignored" as they are by R


_LOOKS = (
    "x y xmin xmax ymin ymax xend yend xintercept yintercept slope intercept label group alpha angle colour color col "
    "fill bg size cex shape pch stroke linetype lty linewidth lwd fontface hjust vjust lineheight arrow"
)
_OF_LAYERS = (
    f"{_LOOKS} stat geom position na.rm show.legend inherit.aes orientation width height weight just bins binwidth "
    "breaks center boundary closed pad adjust kernel bw n trim bounds scale draw_quantiles coef notch notchwidth "
    "varwidth fatten outliers outlier.colour outlier.color outlier.shape outlier.size outlier.stroke outlier.alpha "
    "method formula se span level fullrange method.args fun fun.min fun.max fun.data fun.args args xlim line.p type "
    "segments nudge_x nudge_y direction sides binaxis stackdir stackratio dotsize stackgroups binpositions"
)
_DECORATIONS_OF_LAYERS = (
    "family parse check_overlap lineend linejoin linemitre arrow.fill label.padding label.r label.size outlier.fill "
    "staplewidth outline.type outside length interpolate key_glyph border.colour text.colour max.overlaps box.padding "
    "point.padding segment.color segment.colour segment.size min.segment.length force seed"
)
_LACKING_IN_LAYERS = (
    "distribution dparams quantiles quantile.type contour contour_var h drop origin right xseq size.unit lower middle "
    "upper sample z fun.geometry"
)
_THEME = (
    "line rect text title aspect.ratio axis.title axis.title.x axis.title.y axis.text axis.text.x axis.text.y "
    "axis.ticks axis.ticks.x axis.ticks.y axis.ticks.length axis.line axis.line.x axis.line.y legend.background "
    "legend.key legend.key.size legend.key.height legend.key.width legend.text legend.title legend.position "
    "legend.position.inside legend.direction legend.justification legend.box panel.background panel.border "
    "panel.spacing panel.spacing.x panel.spacing.y panel.grid panel.grid.major panel.grid.minor panel.grid.major.x "
    "panel.grid.major.y panel.grid.minor.x panel.grid.minor.y panel.ontop plot.background plot.title plot.subtitle "
    "plot.title.position plot.caption plot.caption.position plot.tag plot.margin strip.background strip.background.x "
    "strip.background.y strip.text strip.text.x strip.text.y"
)
_OF_SCALES = "name breaks labels limits expand guide na.value drop na.translate minor_breaks trans transform"
_DECORATIONS_OF_SCALES = "position n.breaks space alpha"
_OF_PAGES = "top bottom left right widths heights labels label_size align axis rel_widths rel_heights guides"


def _scales(pattern: str, own: str) -> Family:
    return Family(f"scale_{pattern}", "name", f"{_OF_SCALES} {own}", _DECORATIONS_OF_SCALES)


def _layers(pattern: str, in_order: str, own: str = "") -> Family:
    return Family(pattern, in_order, f"{_OF_LAYERS} {own}", _DECORATIONS_OF_LAYERS, _LACKING_IN_LAYERS, "ignored")


# The first that matches a name is its family.
_FAMILIES = (
    Family("ggplot", "data mapping", others="ignored"),
    Family("ggplot_train", "data", "metric highlight"),
    Family("ggroc", "data", f"legacy.axes {_LOOKS}", "lineend linejoin"),
    Family(
        "(geom|stat)_contour",
        "mapping data",
        f"{_LOOKS} breaks bins binwidth na.rm show.legend inherit.aes",
        "lineend linejoin",
    ),
    _layers("stat_summary", "mapping data geom", "fun.y fun.ymin fun.ymax"),
    _layers("stat_.*", "mapping data geom"),
    _layers("geom_(abline|hline|vline|col)", "mapping data"),
    _layers("geom_.*", "mapping data stat"),
    _layers("annotate", "geom x y"),
    _scales("[xy]_date.*", "date_breaks date_labels date_minor_breaks"),
    _scales(".*_manual", "values"),
    _scales(".*_(brewer|distiller)", "type palette direction"),
    _scales(".*_gradient.?", "low mid high midpoint colours colors values"),
    _scales(".*_viridis.*", "option begin end direction discrete"),
    _scales(".*_grey", "start end"),
    _scales(".*_hue", "c l direction"),
    _scales("(colou?r|fill)_continuous", "low high type"),
    _scales(".*", "range max_size solid"),
    Family("coord_(fixed|equal)", "ratio xlim ylim expand", decorations="clip"),
    Family("coord_trans", "x y xlim ylim", "expand", "clip"),
    Family("coord_.*", "xlim ylim expand", decorations="clip default"),
    Family("facet_wrap", "facets nrow ncol scales", "labeller as.table drop dir shrink", "strip.position switch axes"),
    Family("facet_grid", "rows cols scales space", "labeller as.table drop shrink", "switch axes"),
    Family("position_dodge2?", "width preserve", "padding reverse"),
    Family("position_(stack|fill)", "vjust reverse"),
    Family("position_jitter", "width height seed"),
    Family("position_jitterdodge", "jitter.width jitter.height dodge.width", "seed"),
    Family("position_.*", "x y"),
    Family(
        "guide_legend", "title", "nrow ncol byrow reverse order override.aes direction position", others="decorations"
    ),
    Family("guide_.*", "title", "reverse order direction position", others="decorations"),
    Family("theme(_update)?", honoured=_THEME, others="decorations"),
    Family("theme_set", "new"),
    Family("theme_.*", "base_size", others="decorations"),
    Family(
        "element_text",
        "family face colour size hjust vjust angle",
        "color lineheight margin",
        "family",
        others="decorations",
    ),
    Family("element_line", "colour linewidth linetype", "color size", others="decorations"),
    Family("element_rect", "fill colour linewidth linetype", "color size", others="decorations"),
    Family("element_blank", others="ignored"),
    Family("arrow", "angle length ends type"),
    Family("[xy]lab", "label"),
    Family("ggtitle", "label subtitle"),
    Family("labs|guides|[xy]?lims?|expand_limits", others="honoured"),
    Family(
        "ggsave",
        "filename plot device path scale width height units dpi",
        "bg",
        others="decorations",
        lacking="create.dir",
    ),
    Family("grid_arrange", honoured="grobs nrow ncol", decorations=_OF_PAGES),
    Family("plot_grid", honoured="plotlist nrow ncol", decorations=f"{_OF_PAGES} common.legend legend"),
    Family("plot_layout", "ncol nrow", decorations=_OF_PAGES),
)


def family_of(function: str) -> Family | None:
    return next((each for each in _FAMILIES if re.fullmatch(each.pattern, function)), None)


def fate_of(argument: str, family: Family) -> str:
    """One of "honoured", "decorations", "ignored" and "refused"."""
    if argument in family.decorations.split():
        return "decorations"
    if argument in f"{family.in_order} {family.honoured}".split():
        return "honoured"
    return "refused" if argument in family.lacking.split() else family.others
