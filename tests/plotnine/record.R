# Records what ggplot2 computes for the first layer of each line of plots.R. Run it in this folder: Rscript record.R
library(ggplot2)
pdf(NULL)

places <- c("x", "y", "xmin", "xmax", "ymin", "ymax", "xlower", "xmiddle", "xupper")
recorded <- function(line) {
  built <- ggplot_build(eval(str2lang(line)))$data[[1]]
  kept <- lapply(built[intersect(places, names(built))], function(values) sort(as.numeric(values)))
  # Of a long curve, some values from end to end are enough.
  lapply(kept, function(values) values[seq(1, length(values), by = if (length(values) > 40) 6 else 1)])
}
lines <- readLines("plots.R")
entries <- vapply(lines, function(line) jsonlite::toJSON(recorded(line), digits = I(9)), "")
writeLines(c("[", paste0(entries, c(rep(",", length(lines) - 1), "")), "]"), "plots.json")
