# Writes NAME.json beside NAME.R, with each statement and what R prints for it: Rscript record.R scripts/NAME.R
local({
  path <- normalizePath(commandArgs(TRUE)[1])
  setwd(tempdir())  # for the pictures
  # statclf's glmnet reaches the optimum.
  setHook(packageEvent("glmnet", "attach"), function(...) glmnet::glmnet.control(thresh = 1e-16, maxit = 1e7))
  options(warn = -1, width = 80)
  pdf(NULL)
  statements <- parse(path, keep.source = TRUE)
  recorded <- lapply(seq_along(statements), function(i) {
    shown <- capture.output(suppressMessages({
      result <- withVisible(eval(statements[[i]], globalenv()))
      if (result$visible) print(result$value)
    }))
    code <- as.character(attr(statements, "srcref")[[i]])
    list(code = paste(code, collapse = "\n"), prints = paste(trimws(shown, "right"), collapse = "\n"))
  })
  jsonlite::write_json(recorded, sub("R$", "json", path), auto_unbox = TRUE, pretty = TRUE)
})
