# Subscripts and assignments at their edges: past the end, absent, missing and recycled.

sales <- data.frame(region = c("N", "S", "N", "E", "S"), q = c(1, 1, 2, 2, 2), amt = c(10.5, 20, NA, 7, 3))
sales$amt[which(sales$amt == 7)] <- 70
sales[sales$region == "N", c("q", "amt")] <- list(9, 1)
sales
sales$rank <- rank(-sales$amt, ties.method = "min")
sales$cum <- cumsum(sales$amt)
sales[nrow(sales):1, ]
sales[, order(names(sales))]
sales$region <- factor(sales$region, levels = c("S", "N", "E"))
sales[order(sales$region, -sales$q), ]
aggregate(amt ~ region, sales, sum)
aggregate(sales$amt, list(sales$region, sales$q), mean)
aggregate(sales["amt"], sales["region"], length)
aggregate(amt ~ q > 1, sales, sum)
aggregate(region ~ q, sales, function(r) paste(r, collapse = ","))
aggregate(amt ~ region, sales, mean, subset = q > 1)
aggregate(amt ~ 1, sales, mean)

d <- data.frame(x = 1:4, y = c("a", "b", "c", "d"))
d[5, "x"] <- 10
d
d["new", ] <- list(0, "z")
d
d[[3]] <- d$x * 2
names(d)
d[, "w"] <- ifelse(d$x > 2, "hi", "lo")
d[d$w == "hi", ]$x <- -1
d
d[2, 1:2] <- NA
d[complete.cases(d), ]
d[is.na(d)] <- 0
d
d <- d[-c(1, 2), ]
rownames(d) <- NULL
d
d[, 1] <- NULL
d
d$id <- seq_len(nrow(d))
str(d)

m <- matrix(0, 3, 3)
for (i in 1:3) for (j in 1:3) m[i, j] <- i * 10 + j
m
m[cbind(1:3, 3:1)]
m[m > 30] <- NA
apply(m, 1, sum, na.rm = TRUE)
m[, 2] <- "a"
m
matrix(c(TRUE, FALSE), 2, 2)
matrix(letters[1:4], 2, byrow = TRUE)
matrix(nrow = 2, ncol = 2)
matrix(list(), 0, 0)
k <- matrix(1:6, 2)
k[, -1]
k[-1, , drop = FALSE]
k[k[, 1] > 5, ]
k[3]
k * c(1, 10)
k[, c(1, 1)]
rev(k)
sort(k, decreasing = TRUE)
unique(rbind(k, k))
apply(k, 1, function(r) r / sum(r))
apply(k, 2, function(v) list(v))
table(k > 2)
crossprod(k)
cbind(k, 0)
rbind(NULL, k, 7:9)
dim(k) <- NULL
k

l <- list(a = 1:3, b = "x", c = list(d = 1))
l[c("a", "b")]
l[-1]
l[["c"]][["d"]]
l[[c("c", "d")]]
l$e$f <- 2
l$e
l[c("a", "b")] <- NULL
names(l)
l["z"]
l[5]
c(list(1), 2)
append(list(1, 2), list("x"), 1)
list(list(1, 2), 3)
unlist(list(a = list(b = 1, c = 2), d = 3:4))
setNames(as.list(1:2), c("p", "q"))
rep(list(0), 2)
head(list(1, "a", TRUE), 2)
list()
is.null(list()$a)
unlist(list())
as.data.frame(list(a = 1:2, b = c("x", "y")))
data.frame(list(1:2, 3:4))
lapply(1:2, function(i) NULL)
sapply(list(a = 1:3, b = 4:6), mean)
sapply(list(a = 1:3, b = 4:5), rev)

y <- factor(c(1, 0, 1, 1), labels = c("no", "yes"))
p <- rep("no", 4)
p[c(0.9, 0.2, 0.4, 0.7) > 0.5] <- "yes"
tb <- table(Predicted = p, Actual = y)
tb
tb["yes", "yes"] / sum(tb[, "yes"])
tb[1, 1] + tb[2, 2]
tb[2:1, 2:1]
tb[1, 2] <- 0
tb
dimnames(tb)
colSums(tb)
tb[4]
as.matrix(tb)
unname(tb)
table(p == y)
table(factor(p, levels = c("yes", "no", "maybe")))
prop.table(table(y))["yes"]
table(y)[["no"]]
which.max(table(y))
as.numeric(table(y))
data.frame(table(y, p))
c(table(y))
table(y)[table(y) > 1]
table(c(a = 1.5, b = 1.5, c = NA), exclude = NULL)
addmargins(table(y))
addmargins(prop.table(table(y, p), 1), 2)
sapply(data.frame(y, p), table)
lapply(data.frame(y, p), table)
table(data.frame(y, p))
table(character(0))

f <- factor(c(10, 5, 10, 20))
as.numeric(levels(f))[f]
as.numeric(as.character(f))
levels(f) <- c(levels(f), "30")
f[2] <- 30
f
f[1] <- 99
f
factor(1:3, levels = 3:1, ordered = TRUE)
c(factor("a"), factor("b"))
rep(factor(c("u", "v")), each = 2)
interaction(c("a", "b"), c("x", "y"))
cut(c(1, 5, 10), 3)
cut(1:4, quantile(1:4), include.lowest = TRUE)
table(cut(mtcars$mpg, breaks = seq(10, 35, 5), right = FALSE))
gl(2, 1, 4)
nlevels(droplevels(iris[1:60, ])$Species)
levels(factor(c(TRUE, FALSE)))
cbind(f, 1)
data.frame(f = factor(c("x", "y")))[2, ]
factor(c(a = "x", b = "y"))
match("virginica", iris$Species)
tapply(1:3, factor(c("a", "a", "c"), levels = c("a", "b", "c")), sum)
head(as.integer(iris$Species == "setosa"), 2)

norm <- function(x) (x - min(x)) / (max(x) - min(x))
n <- as.data.frame(lapply(iris[1:4], norm))
head(n, 2)
head(data.frame(sapply(iris[1:2], norm), s = iris$Species), 2)
head(as.data.frame(apply(mtcars[1:2], 2, norm)), 2)
head(cbind(n[1:2], iris[5]), 2)
head(cbind(n[1:2], iris$Species), 2)
num <- unlist(lapply(iris, is.numeric))
colnames(iris)[num]
sapply(iris[num], function(x) tapply(x, iris$Species, mean))
apply(iris[, 1:2], 2, function(x) c(min = min(x), max = max(x)))
apply(mtcars[1:3, 1:3], 1, which.max)
colnames(mtcars)[apply(mtcars[1:2, ], 1, which.max)]
apply(is.na(iris), 2, any)
sapply(iris, function(x) length(unique(x)))
sapply(iris, levels)
sapply(mtcars[1:2], range)
lapply(split(iris$Sepal.Length, iris$Species), summary)
sapply(split(mtcars$mpg, list(mtcars$am, mtcars$vs)), mean)
mapply(function(x, n) paste(n, max(x)), mtcars[1:2], names(mtcars)[1:2])
t(mtcars[1:2, 1:3])
data.frame(mean = sapply(mtcars[1:2], mean), sd = sapply(mtcars[1:2], sd))
rbind(sapply(mtcars[1:2], mean), sapply(mtcars[1:2], sd))
data.frame(t(colMeans(mtcars[1:3])))

pick <- function(d, col) d[d[[col]] == max(d[[col]]), ]
pick(mtcars, "hp")
top <- function(v, k = 2) v[order(v, decreasing = TRUE)][1:k]
top(c(a = 1, b = 3, c = 2))
top(5)
getmode <- function(v) { u <- unique(v); u[which.max(table(match(v, u)))] }
getmode(c("a", "b", "b"))
getmode(iris$Species)
acc <- function(a, p) { t <- table(a, p); sum(diag(t)) / sum(t) }
acc(c(1, 0, 1), c(1, 1, 1))
drop_out <- function(d, v) d[-which(abs(d[, v]) > 1000), ]
nrow(drop_out(mtcars, "hp"))
both <- function(...) cbind(...)
both(a = 1:2, b = 3:4)
second <- function(x) x[2]
second(1)
second(list(1, 2))
first_big <- function(x) { i <- 1; while (!is.na(x[i]) && x[i] < 5) i <- i + 1; i }
first_big(c(1, 2))
fib <- c(1, 1)
for (i in 3:6) fib[i] <- fib[i - 1] + fib[i - 2]
fib
x <- c(2, 4, 6); dx <- c()
for (i in 1:length(x)) dx[i] <- x[i + 1] - x[i]
dx
for (i in 1:3) print(x[i - 1])
for (i in 1:4) print(x[i])

d <- read.csv(text = "id,Salary,team\n1,10,a\n2,,b\n3,30,a")
d$flag[d$team == "a"] <- "y"
d
d[4, 2]
d$Salary[5]
d[d$Salary > 5, ]
d[, 2][d$team == "a"]
d[order(d$Salary), ]
merge(d, d, by = "team")
rbind(d, d)[5, ]
rbind(d, NA)
d[c("id", "team")]
cbind(d, z = 1:3, k = "c")
duplicated(d$team)
d[rep(1:2, 2), 1:2]
rownames(d[c(1, 1), ])

a <- data.frame(k = c("x", "y"), v = 1:2); b <- data.frame(key = c("y", "z"), v = 3:4)
merge(a, b, by.x = "k", by.y = "key")
merge(a, b, by.x = "k", by.y = "key", all = TRUE, suffixes = c("_a", "_b"))
merge(a, b, by = NULL)
merge(a, data.frame(k = "q", w = 1))
merge(mtcars[1:2, 1:2], mtcars[2:3, 3:4], by = "row.names", all = TRUE)
rbind(a, data.frame(v = 9, k = "w"))
rbind(first = a, second = a)
do.call(rbind, list(1:2, 3:4))
do.call(cbind, list(a, a))
do.call(rbind, strsplit(c("a-b", "c-d"), "-"))
data.frame(a, a)
data.frame(`my col` = 1, check.names = FALSE)
data.frame(a = 1:2, row.names = c("r", "s"))
data.frame(x = numeric(0))
data.frame(matrix(1:4, 2))
a == a
a$v <- a$v / sum(a$v)
unlist(a)
rev(a)
a[do.call(order, a), ]
expand.grid(1:2, c("a", "b"))
sort(c(TRUE, FALSE, NA), na.last = TRUE)
