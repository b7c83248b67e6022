"""ggplot2 and its companions, by R's names. `statclf.plotnine` does the work, so this loads without the extra."""
