# Errors that a script catches
checked_root <- function(x) {
  if (x < 0) stop("a negative number", call. = FALSE)
  sqrt(x)
}
tryCatch(checked_root(4), error = function(e) NA)
tryCatch(checked_root(-1), error = function(e) NA)
root <- tryCatch({
  cat("trying\n")
  checked_root(-4)
}, error = function(e) {
  cat("failed:", conditionMessage(e), "\n")
  return(0)
}, finally = cat("done\n"))
root
sapply(c(1, -1, 9), function(x) tryCatch(checked_root(x), error = function(e) NA))
c(tryCatch(checked_root(-1), error = function(e) e$message), "after")

# A handler is a function, so what it assigns is its own
e <- 5
status <- "untouched"
tryCatch(checked_root(-1), error = function(e) { status <- "changed"; nchar(status) })
c(status, e)
failures <- 0
for (x in c(-1, 2, -3)) tryCatch(checked_root(x), error = function(e) failures <<- failures + 1)
failures
problem <- tryCatch(checked_root(-1), error = function(e) e)
c(inherits(problem, "error"), inherits(root, "error"))

# What was done before the error stays done
kept <- c(1, 2)
old <- kept
try({ kept[1] <- 10; checked_root(-1); kept[2] <- 20 }, silent = TRUE)
c(kept, old)
so_far <- c()
try(for (i in 1:4) so_far[i] <- checked_root(2 - i) + 1, silent = TRUE)
so_far
roots <- numeric(3)
for (i in 1:3) {
  value <- try(checked_root(2 - i), silent = TRUE)
  if (inherits(value, "try-error")) next
  roots[i] <- value + 1
}
roots
class(try(checked_root(-1), silent = TRUE))
first_root <- function(values) {
  for (x in values) tryCatch(return(checked_root(x)), error = function(e) NULL)
  -1
}
first_root(c(-1, 16))

# A model that cannot be fitted
library(MASS)
fits <- function(d) tryCatch({ qda(Species ~ ., d); TRUE }, error = function(e) FALSE)
c(fits(iris), fits(iris[c(1:3, 51:53, 101:103), ]))

# Other blocks
local({ e <- 1; e + 1 })
e
sum({ half <- 4 / 2; half * 3 }, 1)
timing <- system.time(fit <- lm(mpg ~ wt, mtcars))["elapsed"]
timing < 600
coef(fit)
started <- Sys.time()
as.numeric(difftime(Sys.time(), started, units = "mins")) < 10
cars <- within(mtcars[1:4, 1:3], {
  thirst <- 235 / mpg
  size <- NA
  size[disp > 150] <- "big"
  size[disp <= 150] <- "small"
  cyl <- factor(cyl)
  cost <- thirst * 2
})
cars
names(within(cars, rm(cost, disp)))
within(cars[1:2], mpg <- mpg * 2)
