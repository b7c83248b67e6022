"""A result of caret's `train` as a ggplot."""

from statclf.base.flags import as_flag
from statclf.packages.caret.train_fit import Train
from statclf.packages.caret.train_plots import tuning_axes
from statclf.packages.ggplot2.parts import labs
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
    if axes.others:
        [other] = axes.others  # No method has more than two parameters.
        points[other] = points[other].astype("category").cat.rename_categories(lambda value: f"{value:.7g}")
        mapping = aes(axes.along, axes.metric, colour=other)
        titles["colour"] = axes.legend_title
    layer = backend("layers").layer
    plot = ggplot(points, mapping) + layer("geom_point") + layer("geom_line") + labs(**titles)
    if as_flag(highlight, "highlight"):
        plot += layer("geom_point", data=points.loc[data.bestTune.index], size=4, shape=5, show_legend=False)
    return plot
