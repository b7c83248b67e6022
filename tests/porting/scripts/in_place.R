library(MASS)
# A change in place must not show through a second name, a list, a fit, a function or a loop.
x <- c(1, 2, 3); y <- x; y[1] <- 9; x; y
x <- c(1, 2, 3); y <- x; x[1] <- 9; x; y
l <- list(a = x); x[2] <- 0; l$a
z <- l$a; z[1] <- -1; l$a
l2 <- l; l2$a[1] <- 5; l2$b <- 1; l
m <- matrix(0, 2, 2); first <- m[, 1]; m[1, 1] <- 4; first
row <- m[1, ]; row[2] <- 7; m
part <- x[1:2]; part[1] <- 100; x
zero <- function(v) { v[1] <- 0; v }; zero(x); x
same <- function(v) v; kept <- same(x); x[3] <- 50; kept
peek <- function() x; seen <- peek(); x[1] <- -5; seen
keep <- function(v) saved <<- v; keep(x); x[1] <- 77; saved
maker <- function(v) { force(v); function() v }; closure <- maker(x); x[1] <- 78; closure()
history <- list(); state <- c(0, 0)
for (i in 1:3) { state[1] <- i; history[[i]] <- state }; history
old <- state; for (i in 1:2) { old <- state; state[2] <- state[2] + 1; print(old - state) }
u <- c(1, 2, 3); for (each in u) { u[3] <- 10; print(each) }
a <- b <- numeric(2); a[1] <- 1; b
both <- if (TRUE) a else b; both[2] <- 3; a
parts <- lapply(1:2, function(i) a); a[1] <- 8; parts
d <- data.frame(x = c(1, 2, 4, 8), y = c(1, 3, 2, 5)); copy <- d; copy$y <- 0; d
column <- d$x; d[1, "x"] <- 0; column
fit <- lm(y ~ x, d); d[2, "y"] <- 100; d$x <- 0; coef(update(fit, . ~ 1, data = copy)); residuals(fit)
xs <- c(1, 2, 4, 8); ys <- c(1, 3, 2, 5); fit <- lm(ys ~ xs); ys[1] <- 50; fitted(fit)
b <- coef(fit); b[1] <- 0; coef(fit)
v <- vcov(fit); v[1, 1] <- 0; vcov(fit)
attach(copy); copy$x <- -1; xs + y; detach(copy)
add <- function(frame) { frame$new <- 1; frame }; add(d); d
# Vectors that grow
e <- c(); for (k in 1:3) e[k] <- k / 2; e
e <- NULL; for (k in c(1, 3)) e[k] <- k; e
e <- 0; for (k in 1:3) { e[k] <- k^2; cat(k, e[k], "\n") }; e
e <- rep(0, 2); for (k in 1:4) e[k] <- k; e
e <- c(); for (k in 1:5) { if (k > 2) break; e[k] <- k }; e
e <- c(); for (k in 1:3) { e[k] <- k; print(length(e)) }
e <- c(1, 1); k <- 3; while (k < 9) { e[k] <- e[k - 1] + e[k - 2]; before <- e; k <- k + 1 }; e[9] <- 0; before
flags <- rep(NA, 3); for (k in 1:3) flags[k] <- k > 1; flags
flags <- rep(NA, 3); for (k in 2:3) flags[k] <- k > 2; flags
words <- c(); for (k in 1:2) words[k] <- paste("n", k); words
whole <- integer(2); whole[1] <- 0.5; whole
mixed <- numeric(2); for (k in 1:2) mixed[k] <- "1.5"; mixed
fits <- list(); for (k in 1:2) fits[[k]] <- c(k, 0); fits[[2]]
n <- 0; for (k in 1:n) print(k)
x <- c(5, 6, 7); for (k in 0:1) print(x[k]); x[5]; x[-1]
set.seed(1); x <- numeric(5); x[sample(5, 2)] <- runif(2); x
# Doubles
365^23
x <- 2; for (i in 1:20) x <- x * x; x
f <- function(n) if (n <= 1) 1 else n * f(n - 1); f(25)
p <- 1; for (i in 1:25) p <- p * i; p
a <- 1; b <- 1; for (i in 1:100) { t <- a + b; a <- b; b <- t }; b
1000 * 100; 2^1024; 2^-1; 7 %/% 2; -7 %% 3
square <- function(v) v * v; square(square(square(99999)))
count <- 0; for (i in 1:100000) count <- count + 1; count
# Columns
d <- read.csv(text = "id,g,v\n1,a,2.5\n2,b,NA\n3,a,1\n4,,7")
d$g <- factor(d$g); d$big <- d$v > 2; d$twice <- d$id * 2; str(d)
d$v[is.na(d$v)] <- 0; d$flag[d$id < 3] <- 1; d
d$half <- c(1, 2); d$twice <- NULL; d$nothing <- NULL; d
is.null(d$zzz); d[, 1]; d[, c("id", "v")]; d[-1, ]; d[2:3, -3]
s <- d[order(d$v), ]; s$id; s$v + s$id; s$place <- 1:4; s$from <- d$id; s
yy <- s$v; xx <- s$id; residuals(lm(yy ~ xx))
one <- read.csv(text = "a\n1\n2\n3"); one[2:3, ]; two <- read.csv(text = "a,b\n1,2\n3,4"); two[, -1]
twice <- cbind(two, a = c(8, 9)); twice$a
mtcars$mpg[1:2]; head(mtcars$wt * 2, 2); head(mtcars$mpg / mtcars$wt, 2); head(is.na(factor(mtcars$am)), 2)
named <- read.table(text = "a b\nx 1 2\ny 3 4"); named$a; named$b * 2
p <- predict(lda(Species ~ ., iris)); head(p$posterior[, 2], 2); p$posterior[51, 2]
predict(lda(Species ~ ., iris), iris[51, ])$posterior[, 2]
# Names
c <- 3; c(c, 1); sum <- sum(1:3); sum(sum, 1)
mean <- function(x) "mine"; mean(1:3); base::mean(1:3); sapply(1:2, mean)
`%+%` <- function(a, b) paste(a, b); "a" %+% "b"
`second<-` <- function(x, value) { x[2] <- value; x }; x <- c(1, 2); second(x) <- 5; x
log <- function(x) x^2; coef(lm(mpg ~ log(wt), mtcars))
kind <- function(x) switch(class(x), numeric = { y <- 1; y + 1 }, character = "text", "other"); kind(1); kind("a"); kind(TRUE)
(function() { x[1] <- 3 })()
initials <- letters; initials[1] <- "z"; letters[1]

# A cell of a frame from a file, and a vector that a function is given in each turn
d <- read.csv(text = "b,g\n0.2,u\n0.7,u\n0.9,NA")
d$g <- as.character(d$g)
before <- d
labels <- d$g
for (i in 1:nrow(d)) if (d$b[i] > 0.5) d$g[i] <- "hi" else d$b[i] <- -1
d
before
labels
x <- c(1, 2, 3)
same <- function(v) v
first <- function(v) v[1]
kept <- NULL
keep <- function(v) { kept <<- v; 0 }
for (i in 2:3) x[i] <- first(x) + i
for (i in 1:3) x[i] <- keep(x)
x
kept
for (i in 1:2) { y <- same(x); x[i] <- 9 }
y
z <- c(1, 2, 3)
z[2] <- as.numeric(keep(z))[1]
kept
z <- c(1, 2, 3)
z[2] <- sum(keep(z))
kept
z
