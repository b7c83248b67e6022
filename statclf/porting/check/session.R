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
    entry <- sprintf('{"printed": %.0f, "has_drawn": %s, "hex_error": %s, "hex_reach": "%s"}\n',
                     file.size(in_job("stdout")), tolower(has_drawn), message, hex(reach))
    cat(entry, file = in_job("journal"), append = TRUE)
  }

  # A restart ends the step whatever handlers the script has set up.
  reach <- ""
  refuse <- function(reason) {
    reach <<- reason
    invokeRestart("leave_step")
  }
  eval(parse(in_job("guard.R"), keep.source = FALSE))(c(getwd(), job), refuse)

  # A port prints a tibble as a data frame, so R does too. pillar and tibble register their own methods as they load.
  print_as_frame <- function(x, ...) {
    print(as.data.frame(x))
    invisible(x)
  }
  replace_printers <- function(...) for (class in c("tbl", "tbl_df")) registerS3method("print", class, print_as_frame)
  for (package in c("pillar", "tibble")) setHook(packageEvent(package, "onLoad"), replace_printers)

  options(width = 80)
  set.seed(1)
  note(NULL, FALSE)
  for (path in sort(list.files(in_job("steps"), full.names = TRUE), method = "radix")) {
    before <- seed()
    reach <- ""
    error <- withRestarts(tryCatch(run(path), error = identity), leave_step = function() NULL)
    note(error, !identical(before, seed()))
  }
})
