"""A result of caret's `train` as a ggplot."""

from statclf.base.flags import as_flag
from statclf.packages.caret.train_fit import Train
from statclf.packages.caret.train_plots import tuning_axes
from statclf.packages.ggplot2.parts import facet_grid, facet_wrap, labs
from statclf.packages.ggplot2.plots import PLOT, Plot, aes, backend, ggplot
from statclf.rlang.records import Trait, tidyverse_function


@tidyverse_function("caret::ggplot.train", returns=PLOT, traits=Trait.STARTS_PICTURE)
def ggplot_train(data: Train, *, metric: str | None = None, highlight: bool = False) -> Plot:
    """A ggplot of a result of `train`: the mean `metric` against the tuning parameters, as `plot` draws it.

    `highlight` marks the chosen candidate.

    >>> import statclf.r as r
    >>> fit = r.train("Species ~ .", data("iris"), method="knn", trControl=r.trainControl("cv", 5))
    >>> ggplot_train(fit, highlight=True).show()
    """
    axes = tuning_axes(data, metric)
    points = data.results.copy()
    mapping = aes(axes.along, axes.metric)
    titles = {"x": axes.x_label, "y": axes.y_label}
    for name in filter(None, [axes.by_line, *axes.by_panel]):
        points[name] = points[name].astype("category").cat.rename_categories(lambda value: f"{value:.7g}")
    if axes.by_line is not None:
        mapping = aes(axes.along, axes.metric, colour=axes.by_line)
        titles["colour"] = axes.legend_title
    layer = backend("layers").layer
    plot = ggplot(points, mapping) + layer("geom_point") + layer("geom_line") + labs(**titles)
    if len(axes.by_panel) == 1:
        plot += facet_wrap(axes.by_panel, labeller="label_both")
    elif axes.by_panel:
        plot += facet_grid(*axes.by_panel, labeller="label_both")
    if as_flag(highlight, "highlight"):
        plot += layer("geom_point", data=points.loc[data.bestTune.index], size=4, shape=5, show_legend=False)
    return plot
