# Records formals.json: the formal arguments of each R function that is named, as package::name, on standard input.
# README.md has the command. A name that its package does not export is recorded as null.

# For a generic function the default method counts, except where statclf follows the method for this class.
classes <- c(
  aggregate = "data.frame", all.equal = "numeric", as.Date = "character", biplot = "prcomp", ci.auc = "roc",
  confint = "glm", coords = "roc", merge = "data.frame", MSEP = "mvr", R2 = "mvr", roc.test = "roc",
  subset = "data.frame", terms = "formula", tidy = "glm", importance = "randomForest",
  partialPlot = "randomForest", prune = "rpart"
)

formals_of <- function(package, name) {
  namespace <- asNamespace(package)
  if (!name %in% getNamespaceExports(namespace)) return(NULL)
  class <- if (name %in% names(classes)) classes[[name]] else "default"
  method <- if (grepl("^[[:alpha:]]", name)) getS3method(name, class, optional = TRUE, envir = namespace)
  # `args` gives the formals of primitives too, except for those that are part of the language, such as `[`.
  described <- args(if (is.null(method)) getExportedValue(package, name) else method)
  paste(if (is.null(described)) "..." else names(formals(described)), collapse = " ")
}

path <- file.path(dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))), "formals.json")
recorded <- if (file.exists(path)) jsonlite::read_json(path) else list()

found <- list()
for (full_name in sort(readLines(file("stdin")), method = "radix")) {
  package <- sub("::.*", "", full_name)
  if (requireNamespace(package, quietly = TRUE)) {
    found[full_name] <- list(formals_of(package, sub("^[^:]*::", "", full_name)))
  } else if (full_name %in% names(recorded)) {
    found[full_name] <- recorded[full_name]
  } else {
    message(package, " is not installed, so ", full_name, " is not recorded")
  }
}
writeLines(jsonlite::toJSON(found, auto_unbox = TRUE, null = "null", pretty = TRUE), path)
