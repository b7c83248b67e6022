# R's rules for values, functions and scopes.
v <- c(a = 1, b = 2, c = 3)
v[5]; v[0]; v[-(1:2)]; v[c(TRUE, NA)]; v["z"]; v[["b"]]; v[1.9]; v * 2; v + 1:3; 1:3 + v; -v; v > 1; !v
grown <- c(); for (i in 1:3) grown[i] <- i^2; grown
grown <- NULL; for (word in c("u", "v")) grown[word] <- nchar(word); grown
for (i in 3:1) print(i)
empty <- c(); for (i in seq_along(empty)) print("never"); for (i in 1:length(empty)) print(i)
1/0; -1/0; 0/0; (-8)^(1/3); 2^-1; 2^100; 5 %/% 0; 1e5; 100000L; 1e-4; 0x1F; TRUE + TRUE; 7 / 2; -7 %% 3; 5.5 %% 2
factorial20 <- 1; for (i in 1:20) factorial20 <- factorial20 * i; factorial20
hits <- sum(v > 5); hits / sum(v > 9)
NA && FALSE; NA || TRUE; NA > 1; c(1, NA) == 1; mean(c(1, NA) > 0); is.null(NULL) || stop("not reached")
.5 -> half; half; a <- b <- 2; a + b; (z <- 5)
mtcars$mpg[1:3]; mtcars$mpg[1:2] / mtcars$wt[1:2]; head(iris$Sepal.Length - iris$Sepal.Width)
shuffled <- iris[c(3, 1, 2), ]; shuffled$Sepal.Length - iris$Sepal.Length[1:3]; iris$Spec[1]; iris$nothing
head(faithful$waiting^10, 2); 10^-(1:2); 2^(0:3)

counter <- function() { n <- 0; function() { n <<- n + 1; n } }
tick <- counter(); tick(); tick()
total <- 0; add <- function(x) total <<- total + x; add(2); add(3); total
size <- 10; bump <- function() { size <- size + 1; size }; bump(); size
zero <- function(x) { x[1] <- 0; x }; zero(v); v
fib <- function(n) if (n < 2) n else fib(n - 1) + fib(n - 2); fib(10)
scaled <- function(x, centre = mean(x), by) { if (missing(by)) by <- sd(x); (x - centre) / by }
scaled(1:3); scaled(1:3, by = 2); scaled(cen = 0, 1:3, 1)
average <- function(x, ...) mean(x, ...); average(c(1, NA, 3), na.rm = TRUE)
count <- function(...) length(list(...)); count(1, "a", b = 2)
say <- function(x) print(x); kept <- say(3); kept
quiet <- function() invisible(7); quiet(); (quiet())
sign_of <- function(x) { if (x > 0) return("up") else if (x < 0) "down" }
sign_of(1); sign_of(-1); sign_of(0)
first <- function(x) { for (each in x) if (each > 1) return(each); -1 }; first(1:3); first(0)
`%+%` <- function(a, b) paste(a, b); "a" %+% "b"
kind <- function(x) switch(x, a = , b = "early", c = "late", "other"); sapply(c("a", "c", "q"), kind)
sapply(1:2, function(i) { twice <- 2 * i; twice + 1 }); sapply(list(p = 1:3, q = 4:9), "[", 2); do.call(rbind, list(1:2, 3:4))
set.seed(5); replicate(2, { u <- runif(3); max(u) })
(\(x) x + 1)(2); v |> sqrt() |> round(2) |> rev()
i <- 0; repeat { i <- i + 1; if (i %% 2 == 0) next; if (i > 4) break }; i
label <- if (i > 2) { j <- i * 2; paste("big", j) } else "small"; label
if (i < 0) "no"
stopifnot(i > 0)

fit_mean <- function(y) { model <- list(level = mean(y)); class(model) <- "flat"; model }
predict.flat <- function(object, n, ...) rep(object$level, n)
print.flat <- function(x, ...) cat("A level of", x$level, "\n")
flat <- fit_mean(1:4); predict(flat, 2); flat; print(flat); class(flat); inherits(flat, "flat")
area <- function(shape, ...) UseMethod("area")
area.square <- function(shape, ...) shape$side^2
area.default <- function(shape, ...) 0
area(structure(list(side = 3), class = "square")); area(1)
models <- list(flat, lm(mpg ~ wt, mtcars)); predict(models[[1]], 1); predict(models[[2]], data.frame(wt = 3))

nested <- list(a = list(b = 1:3)); nested$a$b[2] <- 9L; nested$a$c <- "new"; nested
f <- factor(c("x", "y", "x")); levels(f)[2] <- "z"; f; f[f == "z"]; ifelse(f == "x", 1:3, 0)
def <- 1; None <- 2; print <- 3; id <- 4; `my var` <- 5; .hidden <- 6; print(def + None + print + id + `my var` + .hidden)
rows <- 1:2; times <- 3; faithful[rows, ]; rows * c(times, 1)

read <- as.data.frame(as.matrix(head(mtcars, 3))); wt <- 100
with(read, wt + mpg); attach(read); hp; wt; rm(wt); wt; detach(read)
attach(faithful); for (i in 1:2) waiting <- waiting / 2; max(waiting); max(faithful$waiting); detach(faithful)
library(ISLR2); ncol(Boston); library(MASS); ncol(Boston); ncol(ISLR2::Boston)
