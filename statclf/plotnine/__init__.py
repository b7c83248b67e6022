"""Every import of plotnine: ggplot2's arguments and defaults, handed over to it. It loads with the first plot."""
