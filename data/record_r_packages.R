# Records r_packages.json, which README.md describes. Needs callr and jsonlite.
#
#     Rscript data/record_r_packages.R            # every package in the table
#     Rscript data/record_r_packages.R zoo xts    # these alone, which may be new
#
# A package that is not installed keeps its entry. One that another attaches is added.

words <- function(text) scan(text = text, what = "", quote = "", quiet = TRUE)

# The default packages, from the end of the search path, and those that statclf implements in part.
default <- words("base methods utils grDevices graphics stats")
implemented <- words("MASS class boot leaps glmnet pls e1071 nnet splines car caret pROC caTools sandwich lmtest
                      knitr broom marginaleffects dplyr tidyr readr tibble purrr stringr forcats magrittr ggplot2
                      tidyselect scales gridExtra reshape2 readxl here plyr fastDummies")
maskable <- c(default, implemented)
in_full <- c(maskable, words("lattice ROCR tree rpart randomForest gbm datasets ISLR ISLR2 tidyverse lubridate"))

# Functions that gave the masked function's results on ordinary objects, though `is_extension` cannot tell. One
# exception: once dplyr is loaded, its set operations, which generics and lubridate share, take data frames by row.
also_extends <- list(
  dendextend = "cutree",
  dplyr = "intersect setdiff setequal union",
  ellipse = "pairs",
  generics = "as.difftime as.factor as.ordered intersect is.element setdiff setequal union",
  glmmTMB = "meatHC sandwich",
  Hmisc = "units",
  igraph = "union",
  janitor = "chisq.test fisher.test",
  lubridate = "as.difftime date intersect setdiff union",
  Matrix = "chol2inv colMeans colSums det determinant norm qr.R qr.X rcond rowMeans rowSums toeplitz zapsmall",
  mice = "cbind rbind",
  plotly = "layout",
  pROC = "cov smooth var",
  SparseM = "backsolve det determinant norm",
  zoo = "as.Date as.Date.numeric"
)

# Runs in a fresh R process. `owners` gives, for each name, the packages whose function it would mask.
observe <- function(package, owners) {
  before <- search()
  library(package, character.only = TRUE)
  attached <- grep("^package:", rev(setdiff(search(), before)), value = TRUE)

  exports <- as.environment(paste0("package:", package))
  names <- intersect(ls(exports), getNamespaceExports(package))
  names <- names[!grepl(" |[^<]<-($|[.])", names)]
  names <- sort(Filter(function(name) is.function(exports[[name]]), names), method = "radix")

  is_extension <- function(name, owner) {
    if (!requireNamespace(owner, quietly = TRUE)) return(FALSE)
    own <- exports[[name]]
    masked <- getExportedValue(owner, name)
    fallback <- if (is(own, "genericFunction")) own@default else getS3method(name, "default", TRUE, exports)
    if (is(fallback, "MethodDefinition")) fallback <- fallback@.Data
    is_generic <- is(own, "genericFunction") || isTRUE(try(isS3stdGeneric(own), silent = TRUE))
    identical(own, masked) || (is_generic && identical(fallback, masked))
  }
  extends_all <- function(name) all(vapply(owners[[name]], is_extension, TRUE, name = name))

  # The package that defines a function, if this one only hands it on. Otherwise "".
  home_of <- function(name) {
    own <- exports[[name]]
    home <- if (is.primitive(own)) package else environmentName(topenv(environment(own)))
    is_handed_on <- home != package && isNamespaceLoaded(home) && name %in% getNamespaceExports(home)
    if (is_handed_on && identical(own, getExportedValue(home, name))) home else ""
  }

  list(
    attaches = setdiff(sub("^package:", "", attached), package),
    functions = names,
    homes = vapply(names, home_of, ""),
    extends = Filter(extends_all, intersect(names, names(owners)))
  )
}

# A name of a default package is compared with that package's function, and any other name with all its namesakes.
owners_below <- function(package, table) {
  below <- if (package %in% default) head(default, match(package, default) - 1) else setdiff(maskable, package)
  functions <- lapply(table[intersect(below, names(table))], function(entry) words(entry$functions))
  owners <- split(rep(as.character(names(functions)), lengths(functions)), as.character(unlist(functions)))
  lapply(owners, function(found) if (found[1] %in% default) found[1] else found)
}

record <- function(package, table) {
  owners <- owners_below(package, table)
  seen <- callr::r(observe, list(package, owners), user_profile = FALSE)
  functions <- if (package %in% in_full) seen$functions else intersect(seen$functions, names(owners))
  extends <- intersect(functions, c(seen$extends, words(c(also_extends[[package]], ""))))
  homes <- Filter(nzchar, seen$homes[functions])
  c(
    if (length(seen$attaches)) list(attaches = as.list(seen$attaches)),
    list(functions = paste(functions, collapse = " ")),
    if (package %in% in_full) list(in_full = TRUE),
    if (length(extends)) list(extends = paste(extends, collapse = " ")),
    if (length(homes)) list(reexports = lapply(split(names(homes), homes), paste, collapse = " "))
  )
}

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
path <- file.path(dirname(script), "r_packages.json")
table <- if (file.exists(path)) jsonlite::read_json(path) else list()

# The maskable packages go first, and then again, since each is compared with the others.
queue <- commandArgs(trailingOnly = TRUE)
if (!length(queue)) queue <- c(maskable, union(in_full, names(table)))
while (length(queue)) {
  package <- queue[1]
  queue <- queue[-1]
  if (!nzchar(system.file(package = package))) {
    message(package, " is not installed")
    next
  }
  table[[package]] <- record(package, table)
  queue <- c(queue, setdiff(unlist(table[[package]]$attaches), c(names(table), queue)))
}

packages <- sort(names(table), method = "radix")
entries <- vapply(table[packages], jsonlite::toJSON, "", auto_unbox = TRUE)
entries <- gsub('("[:,]|\\],|true,)(["[{]|true)', "\\1 \\2", entries)
writeLines(c("{", paste0('  "', packages, '": ', entries, collapse = ",\n"), "}"), path)
