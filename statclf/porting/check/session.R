# The R side of `statclf check`. It runs the job's steps in the workspace, and adds a line to the journal after each.
# Its own names are kept apart, so that a script can neither see nor replace them.
local(envir = new.env(parent = baseenv()), {
  job <- commandArgs(TRUE)[1]
  in_job <- function(name) file.path(job, name)
  hex <- function(text) paste(charToRaw(enc2utf8(paste(text, collapse = " "))), collapse = "")
  seed <- function() get0(".Random.seed", globalenv())
  run <- function(path) {
    code <- readLines(path, encoding = "UTF-8", warn = FALSE)
    for (statement in parse(text = code, keep.source = TRUE, encoding = "UTF-8")) {
      result <- withVisible(eval(statement, globalenv()))
      if (result$visible) eval(quote(base::print(x)), list(x = result$value), globalenv())
    }
    NULL
  }
  note <- function(error, has_drawn) {
    flush(stdout())
    message <- if (is.null(error)) "null" else sprintf('"%s"', hex(conditionMessage(error)))
    entry <- sprintf('{"printed": %.0f, "has_drawn": %s, "hex_error": %s}\n',
                     file.size(in_job("stdout")), tolower(has_drawn), message)
    cat(entry, file = in_job("journal"), append = TRUE)
  }

  options(width = 80)
  set.seed(1)
  note(NULL, FALSE)
  for (path in sort(list.files(in_job("steps"), full.names = TRUE), method = "radix")) {
    before <- seed()
    error <- tryCatch(run(path), error = identity)
    note(error, !identical(before, seed()))
  }
})
