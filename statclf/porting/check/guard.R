# What the text of a script hides shows when it is run. This file's value is a function that puts a test at the start
# of each of R's functions that may reach beyond the `folders`. A test that fails calls `refuse` with the reason.
function(folders, refuse) {
  folders <- paste0(normalizePath(folders, "/"), "/")

  # Links are followed as far as the path exists. Beyond that, only going up could lead anywhere else.
  is_inside <- function(path) {
    if (grepl("^([|]|(X11_)?clipboard)", path)) return(FALSE)
    path <- path.expand(sub("^file://", "", path))
    while (!file.exists(path) && basename(path) != ".." && dirname(path) != path) path <- dirname(path)
    path <- normalizePath(path, "/", mustWork = FALSE)
    path == "/dev/null" || (file.exists(path) && any(startsWith(paste0(path, "/"), folders)))
  }

  # Each test gets the function's name and a way to look at its arguments, and gives a reason or NULL.
  never <- function(reason) function(name, given) paste(name, reason)
  path_reason <- function(name, paths) {
    outside <- if (is.character(paths)) Filter(Negate(is_inside), paths[!is.na(paths) & nzchar(paths)])
    if (length(outside)) sprintf("%s is given '%s', which is outside the folder", name, outside[1])
  }
  changes <- function(...) {
    formals <- c(...)
    function(name, given) path_reason(name, unlist(lapply(formals, given)))
  }
  is_writing <- function(mode) any(grepl("[wa+]", mode))
  connects <- function(name, given) {
    path <- given("description")
    if (is.character(path) && any(grepl("^(https?|ftps?)://", path, ignore.case = TRUE))) {
      return(paste(name, "is given a URL"))
    }
    if (is_writing(given("open"))) path_reason(name, path)
  }
  # A connection that was made with no mode is opened by whatever writes to it.
  unopened_path <- function(target) {
    is_file <- inherits(target, c("file", "gzfile", "bzfile", "xzfile", "zstdfile"))
    if (is_file && !isOpen(target)) summary(target)$description
  }
  writes_to <- function(formal) function(name, given) path_reason(name, unopened_path(given(formal)))
  opens <- function(name, given) if (is_writing(given("open"))) writes_to("con")(name, given)

  each <- function(names, test) sapply(strsplit(names, " ")[[1]], function(name) test, simplify = FALSE)
  network <- never("reaches the network")
  shell <- never("reaches the shell")
  tests <- list(
    base = c(
      each("system system2 pipe fifo", shell),
      each("url socketConnection serverSocket curlGetHeaders", network),
      each("file.symlink file.link Sys.junction", never("makes a link, which may lead out of the folder")),
      each("file gzfile bzfile xzfile zstdfile", connects),
      each("writeLines writeBin writeChar", writes_to("con")),
      each("cat dput dump save saveRDS sink", writes_to("file")),
      each("file.create file.remove", changes("...")),
      each("dir.create Sys.setFileTime", changes("path")),
      serialize = writes_to("connection"), open.connection = opens, setwd = changes("dir"), unlink = changes("x"),
      file.copy = changes("to"), file.rename = changes("from", "to"), file.append = changes("file1"),
      Sys.chmod = changes("paths")
    ),
    utils = c(each("download.file make.socket nsl", network), unzip = changes("exdir"), Rprof = changes("filename")),
    grDevices = c(
      each("pdf postscript xfig pictex", changes("file")),
      each("png jpeg bmp tiff svg cairo_pdf cairo_ps", changes("filename"))
    ),
    # These do their work in compiled code, without R's connections.
    data.table = c(fwrite = changes("file")),
    readr = each("write_delim write_csv write_csv2 write_tsv write_excel_csv write_lines write_file", changes("file")),
    writexl = c(write_xlsx = changes("path")),
    ragg = each("agg_png agg_jpeg agg_tiff", changes("filename")),
    svglite = c(svglite = changes("filename")),
    curl = each("curl curl_download curl_fetch_memory curl_fetch_disk multi_run", network)
  )

  # Packages ask the system about itself when they load, and so do these functions, with commands of their own.
  is_excused <- function() {
    asking <- list(loadNamespace, attachNamespace, Sys.timezone, Sys.which, utils::sessionInfo)
    if (isNamespaceLoaded("parallel")) asking <- c(asking, parallel::detectCores)
    callers <- lapply(seq_len(sys.nframe()), sys.function)
    any(vapply(callers, function(caller) any(vapply(asking, identical, NA, caller)), NA))
  }

  guarded <- function(original, name, test) {
    force(name)
    force(test)
    check <- function(frame) {
      given <- function(formal) {
        if (formal == "...") return(unlist(eval(quote(list(...)), frame)))
        if (exists(formal, frame, inherits = FALSE) && !eval(call("missing", as.name(formal)), frame)) frame[[formal]]
      }
      reason <- test(name, given)
      if (!is.null(reason) && !is_excused()) refuse(reason)
    }
    body(original) <- call("{", as.call(list(check, quote(environment()))), body(original))
    original
  }

  # A function is also known to the search path, to the packages that import it, and to the table of methods.
  guard_package <- function(package, ...) {
    home <- asNamespace(package)
    importers <- lapply(setdiff(loadedNamespaces(), "base"), function(each) parent.env(asNamespace(each)))
    places <- c(home, lapply(seq_along(search()), as.environment), importers, baseenv()[[".__S3MethodsTable__."]])
    for (name in intersect(names(tests[[package]]), names(home))) {
      original <- home[[name]]
      replacement <- guarded(original, name, tests[[package]][[name]])
      for (place in places) {
        if (!identical(place[[name]], original)) next
        unlockBinding(name, place)
        assign(name, replacement, place)
        lockBinding(name, place)
      }
    }
  }
  for (package in names(tests)) {
    if (isNamespaceLoaded(package)) guard_package(package) else setHook(packageEvent(package), guard_package)
  }
}
