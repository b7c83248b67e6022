# Appending
p <- c()
p <- append(p, iris$Species[1])
p
p <- append(p, iris$Species[51])
mean(p == iris$Species[c(1, 51)])
append(list(), iris$Species[1])
append(1:2, 5, 0)
append(c(), 3)
append(c(a = 1, b = 2), c(z = 3), 1)

# Dates in groups, cells and matrices
s <- data.frame(id = c(1, 1, 2), day = as.Date(c("2023-01-28", "2023-02-03", "2023-02-03")), v = c(1, 2.5, 30))
aggregate(v ~ day, s, sum)
aggregate(day ~ id, s, min)
aggregate(day ~ id, s, min, subset = v > 1)
aggregate(. ~ day, s, sum)
aggregate(s$day, list(id = s$id), max)
aggregate(s["v"], s["day"], max)
aggregate(day ~ id, s, length)
aggregate(v ~ id, s, sum, na.action = na.omit)
aggregate(day ~ id, s, function(x) x[1])
aggregate(cbind(day, v) ~ id, s, max)
aggregate(s$v ~ s$day, FUN = sum)
aggregate(v ~ as.Date(day), s, sum)
tapply(s$day, s$id, max)
tapply(s$v, s$day, max)
s$n <- NA
s$n[1] <- s$day[2]
s
s[2, "n"] <- s$day[1]
s
s$day[1] <- s$day[2]
s
s[1, "day"] <- as.Date("2020-01-01")
s
x <- c()
x[1] <- s$day[1]
x
y <- numeric(2)
for (i in 1:2) y[i] <- s$day[i]
y
as.matrix(s)
t(s)
as.matrix(s["day"])
apply(s, 1, function(row) row["day"])
apply(s, 2, max)
is.na(s)
paste(s[1, ])

# A row as text
library(ISLR2)
paste(Default[1, 1:2], collapse = " ")
as.character(Wage[1, c("year", "race")])
toupper(Default[1, 1:2])
"No" %in% Default[1, ]
r <- iris[1, ]
paste0(r, "!")
f <- function(d, i) paste(d[i, ], collapse = ",")
f(iris, 51)
match("1", Default[1, ])
nchar(Default[1, 1:2])
grepl("No", Default[1, ])
paste(head(iris, 1))
paste(mtcars[1, 1:2])
m <- matrix(1:4, 2)
paste(m[1, ])
paste(list(1, "a"))

# Row numbers that become names
d <- data.frame(a = 1:4, b = c(2, 3, 4, 5))
d[1, ] == d[2, ]
d[1:2, ] > 2
d > 2
is.na(head(d, 2))
as.matrix(d[d$b > 0, ])
as.matrix(d[, 1:2])
as.matrix(subset(d, select = a))
as.matrix(unique(d))
as.matrix(d[order(d$a), ])
as.matrix(cbind(d[1:2, ], z = 1))
as.matrix(data.frame(d[1:2, ], z = 1))
as.matrix(rbind(d[1:2, ], d[3:4, ]))
as.matrix(rbind(d[1:2, ], d))
as.matrix(transform(d[1:2, ], z = 1))
as.matrix(split(d, c(1, 1, 2, 2))[[1]])
as.matrix(d[1:2, ] * 2)
as.matrix(log(d[1:2, ]))
as.matrix(as.data.frame(as.matrix(d[1:2, ])))
as.matrix(data.frame(a = 1, b = 2))
as.matrix(data.frame(a = 1, b = 2)["a"])
as.matrix(aggregate(b ~ a, d, sum))
e <- d
e[5, ] <- 1
as.matrix(e)
e <- d[1:2, ]
e$z <- 1
as.matrix(e)
rownames(e) <- NULL
as.matrix(e)
rowSums(d)
rowSums(d[1:2, ])
apply(d[1:2, ], 1, sum)
t(d[1, ])
data.matrix(d[1:3, ])
scale(d[1:3, ])[, 1]
g <- function(x) as.matrix(x)
g(head(d, 3))
g(d)
for (i in 1:2) print(as.matrix(d[i, ]))
head(as.matrix(iris[1:4]), 2)

# Data sets, and other sources of row names
d <- data.frame(a = 1:4, b = c(2, 3, 4, 5))
library(ISLR2)
as.matrix(na.omit(d))
head(scale(faithful), 2)
head(as.matrix(Carseats[1:2]), 2)
head(rowSums(Smarket[2:3]), 2)
head(as.matrix(Default[3:4]), 2)
as.matrix(read.csv(text = "a,b\n1,2"))
e <- d[1, ]
rownames(e) <- NULL
as.matrix(e)
rownames(d) <- 1:4
as.matrix(d)
as.vector(Default[1, 1:2])
dim(tapply(1:4, c(1, 1, 2, 2), sum))
class(tapply(1:4, c(1, 1, 2, 2), sum))
r <- tapply(1:6, rep(1:3, 2), sum)
nrow(r)
cor(r, r^2)
scale(r)[, 1]

# New and repeated names, and rows past the end
d <- data.frame(a = c(1, 9), b = c(9, -1))
d[3:4] <- d * 2
d
d[, 5] <- 1
d
d[6:7] <- list(u = 1, v = 2)
d
d <- data.frame(a = c(1, 9), b = c(9, -1))
cbind(d, d)[, -2]
cbind(d, d)[c(1, 3)]
cbind(d, d)[1, ]
cbind(d, d)[1, 1:3]
d[, c(1, 1)]
d[c("a", "a")]
e <- cbind(d, d)
e["z"] <- 1
e
e <- cbind(d, d)
e$z <- 1
e
d[3, ]
d[3, "a"]
d[2:3, ]
d$a[3]
d <- data.frame(g = c("a", "b"), x = 1:2)
d[3, ]
d <- data.frame(g = factor(c("a", "b")), x = 1:2)
d[3, ]
d$y <- 2
d[3, ]
d <- data.frame(g = letters[1:2], x = rnorm(2) > 9)
d[3, ]
d <- rbind(d, d)
d[5, ]
d <- read.csv(text = "a\n1")
d$b
d[["b"]]
d <- read.csv(text = "a,c\n1,2")
d[3, ]
d$a[3]
d[, "a"][2]
d <- read.csv(text = "a,c\n1,2", stringsAsFactors = TRUE)
d$b

# New levels, NaN and $
d <- head(mtcars, 3)
d$cyl <- factor(d$cyl)
d$cyl[1] <- 5
d$cyl
d[2, "cyl"] <- 7
d$cyl
d$cyl[d$mpg > 22] <- "z"
d$cyl
d <- mtcars
d$cyl <- as.factor(d$cyl)
d$cyl[1] <- 5
head(d$cyl)
d <- read.csv(text = "g,x\na,1\nb,2", stringsAsFactors = TRUE)
d$g[1] <- "z"
d
f <- factor(c("a", "b"))
f[[1]] <- "z"
f
f <- factor(c("a", "b"))
f[2] <- paste0("q", 1)
f
x <- c(1, 0 / 0, NA, 1)
table(x, useNA = "ifany")
table(x)
table(x, useNA = "always")
table(x, exclude = NULL)
table(c(1, NaN), useNA = "ifany")
table(x, exclude = NA)
x <- 1:2
x$n <- 3
x
x <- 5
x$n <- 3
x
x <- c(a = 1)
x$n <- 3
x

# Round doubles as levels
inc <- c(50000, 1e5, 2e5)
table(inc)
factor(inc)
as.factor(inc)
levels(factor(c(10, 9, 1e5)))
factor(inc) == 1e5
factor(c(1e5, 1e5), levels = inc)
split(1:3, inc)
tapply(1:3, inc, sum)
table(c(100000L, 5L))
factor(c(100000L, 5L))
table(inc, exclude = 1e5)
table(inc)["1e+05"]
table(seq(1e5, 3e5, by = 1e5))
factor(seq(1e5, 3e5, by = 1e5))
factor(round(c(123456, 234567), -5))
d <- data.frame(inc = rep(inc, 2), y = c(1, 2, 4, 2, 3, 7))
d$f <- factor(d$inc)
fit <- lm(y ~ f, d)
coef(fit)
predict(fit, data.frame(f = factor(1e5)))
aggregate(y ~ inc, d, sum)
d <- read.csv(text = "pay\n100000\nNA\n200000")
table(d$pay)

# Only a frame brings a factor new levels
d <- data.frame(g = factor(c("a", "b")), x = 1:2)
rbind(d, list("q", 5))
rbind(d, c("q", 5))$g
rbind(d, list("a", 5))$g
rbind(d, data.frame(g = "q", x = 5))$g

# Functions by their names, and factors beside text
own <- function(x) 1
IQR <- function(x) -1
for (f in c("mean", "median", "own")) print(sapply(faithful, f))
total <- function(x, FUN = "sum") sapply(list(x), FUN)
total(1:3)
total(1:3, own)
total(1:3, "IQR")
op <- "+"
outer(1:2, 1:2, op)
first <- iris$Species[51]
c("all", first)
append("all", first)
unlist(list("all", first))
do.call(c, list("all", first))
words <- c("x", "y")
words[1] <- first
words
d <- data.frame(a = c("u", "v"), b = 1:2)
d[1, ] <- list(first, 5L)
d
sapply(unique(iris$Species), function(s) nlevels(s))
class(seq_len(2))
class(match("a", "a"))
