# Errors and warnings that handlers are written for, and the types and texts of arguments.
d <- data.frame(a = 1:3, b = c(2, 4, 8))
m <- matrix(1:4, 2)
tryCatch(d[, "q"], error = function(e) "no column")
tryCatch(d[c("a", "q")], error = function(e) "no column")
tryCatch(d[2, c("a", "q")], error = function(e) "no column")
tryCatch(d[, 5], error = function(e) "no column")
tryCatch(d$q, error = function(e) "R gives NULL")
tryCatch(d[["q"]], error = function(e) "R gives NULL")
tryCatch(d$b[7], error = function(e) "R gives NA")
tryCatch(list(1)[[3]], error = function(e) "out of bounds")
tryCatch(c(a = 1)[["b"]], error = function(e) "out of bounds")
tryCatch(m[3, 1], error = function(e) "out of bounds")
tryCatch(m[, 3], error = function(e) "out of bounds")
tryCatch(table(d$a, d$b)[4, 4], error = function(e) "out of bounds")
tryCatch({m[3, 1] <- 0L; "stored"}, error = function(e) "out of bounds")
cell <- function(x, i) x[i, 1]
for (i in 2:3) print(tryCatch(cell(m, i), error = function(e) -1))
r <- try(read.csv("no such file.csv"), silent = TRUE)
class(r)

tryCatch({warning("mine"); 1}, warning = function(w) conditionMessage(w), finally = invisible(0))
tryCatch(as.numeric("a"), warning = function(w) -1)
tryCatch(log(-1), warning = function(w) "warned")
tryCatch(log(1), warning = function(w) class(w))
checked <- function(v) {
  tryCatch({
    if (v < 0) stop("negative")
    if (v == 0) warning("zero")
    v
  }, warning = function(w) "warning", error = function(e) "error")
}
for (v in c(-1, 0, 1)) print(checked(v))
tryCatch(warning("a"), warning = function(w) stop("b"), error = function(e) "from the handler")
tryCatch({glm(I(mpg > 20) ~ mpg, binomial, mtcars); "fitted"}, warning = function(w) "separated")

type_of <- function(v) typeof(v)
type_of(3)
type_of(3L)
is_whole <- function(v) is.integer(v)
k <- 3L
c(is_whole(k), is_whole(3), is_whole(nrow(d)))
typeof(type_of)
mode(sum)

describe <- function(x, digits = 1) cat(deparse(substitute(x)), round(mean(x), digits), "\n")
describe(d$b)
describe(digits = 2, log(d[["a"]] + 1))
getOption("digits")
getOption("show.signif.stars")
