# Everyday work with frames, tables, factors, lists and matrices.

grades <- data.frame(name = c("Ann", "Bob", "Cy", "Di"), math = c(90, 72, NA, 65), eng = c(80, 85, 70, 95))
grades$avg <- rowMeans(grades[, 2:3], na.rm = TRUE)
grades[order(-grades$avg), ]
grades[grades$math > 70, ]
grades[which(grades$math > 70), "name"]
grades$pass[grades$avg >= 79] <- "yes"
grades
table(grades$pass, useNA = "ifany")
t(grades)
apply(grades, 1, function(r) paste(r["name"], r["math"]))

tab <- table(mtcars$cyl, mtcars$gear)
tab
addmargins(tab)
round(prop.table(tab, 2), 2)
apply(tab, 1, max)
tab["4", ]
tab[, 2]
tab[2, 3]
rowSums(tab)
as.data.frame(tab)
sum(diag(tab)) / sum(tab)
t(tab)
cbind(tab, total = rowSums(tab))
tab[-1, ]
tab > 2

counts <- table(iris$Species[iris$Sepal.Length > 5.5])
sort(counts, decreasing = TRUE)
names(counts)[counts == max(counts)]
counts[["setosa"]]
counts[2]
rev(counts)
as.vector(counts)
data.frame(counts)
counts / sum(counts) * 100
cbind(n = counts, pct = round(100 * prop.table(counts), 1))
rbind(counts, counts * 2)
head(sort(table(mtcars$carb), decreasing = TRUE), 3)
t(counts)
table(table(mtcars$mpg))

by_cyl <- split(mtcars, mtcars$cyl)
sapply(by_cyl, nrow)
sapply(by_cyl, function(d) coef(lm(mpg ~ wt, d)))
do.call(rbind, lapply(by_cyl, function(d) data.frame(cyl = d$cyl[1], m = mean(d$mpg))))
do.call(rbind, lapply(by_cyl, head, 2))[, 1:3]
t(sapply(by_cyl, function(d) colMeans(d[, 1:3])))
lapply(by_cyl, dim)
unlist(lapply(by_cyl, function(d) range(d$hp)))
by_cyl[["6"]][1:2, 1:4]
by_cyl$`8`$mpg

aggregate(mpg ~ cyl + am, mtcars, mean)
aggregate(cbind(mpg, hp) ~ cyl, data = mtcars, FUN = median)
aggregate(. ~ Species, iris, sd)
aggregate(iris$Sepal.Length, by = list(iris$Species), FUN = mean)
aggregate(mtcars[, c("mpg", "wt")], list(gear = mtcars$gear), max)
aggregate(mpg ~ cyl, mtcars, function(x) c(mean = mean(x), sd = sd(x)))
aggregate(mpg ~ gear, mtcars, length)
tapply(mtcars$mpg, list(mtcars$cyl, mtcars$gear), mean)
with(mtcars, tapply(mpg, list(cyl = cyl, am = am), mean))
tapply(iris$Petal.Width, iris$Species, range)
tapply(mtcars$hp, mtcars$am, summary)

res <- data.frame()
for (k in 1:3) res <- rbind(res, data.frame(k = k, sq = k^2, lab = paste0("k", k)))
res
res2 <- data.frame(k = integer(), err = numeric())
for (k in 1:3) res2[nrow(res2) + 1, ] <- c(k, 1 / k)
res2
res3 <- data.frame()
for (k in 1:2) res3 <- rbind(res3, c(k, k * 10))
res3
res4 <- NULL
for (k in c(2, 4)) res4 <- rbind(res4, c(k = k, half = k / 2))
res4
res5 <- data.frame(matrix(NA, nrow = 2, ncol = 3))
colnames(res5) <- c("model", "aic", "ok")
res5[1, ] <- list("a", 10.5, TRUE)
res5

m <- matrix(1:12, nrow = 3, dimnames = list(c("a", "b", "c"), paste0("x", 1:4)))
m["b", ]
m[, "x2", drop = FALSE]
m[m > 6]
m[m[, 1] > 1, ]
m[2, ] <- c(0, 1)
m
apply(m, c(1, 2), function(v) v * 2)
apply(m, 2, range)
sweep(m, 2, colSums(m), "/")
which(m == max(m), arr.ind = TRUE)
rbind(m, total = colSums(m))
m[order(m[, 4], decreasing = TRUE), ]
m %*% t(m)

conf <- matrix(c(50, 10, 5, 35), 2, dimnames = list(Predicted = c("No", "Yes"), Actual = c("No", "Yes")))
conf
conf / sum(conf)
prop.table(conf, 1)
addmargins(conf)
t(conf)
conf["Yes", "No"]
diag(conf)
as.data.frame(conf)

f <- factor(c("lo", "hi", "mid", "hi", NA), levels = c("lo", "mid", "hi"))
as.integer(f)
summary(f)
levels(f)[2] <- "medium"
f
f[f != "lo"]
droplevels(f[2])
levels(f)[f]
f[6] <- "lo"
table(f, useNA = "always")
relevel(f, ref = "hi")
sort(f)
rev(levels(f))
c(10, 20, 30)[f]
unique(f)
factor(f, labels = c("L", "M", "H"))

d <- iris
levels(d$Species) <- c("s", "v", "v")
table(d$Species)
d$size <- cut(d$Sepal.Length, c(4, 5, 6, 8), labels = c("S", "M", "L"))
table(d$size, d$Species)
d$big <- NA
d$big[d$size == "L"] <- TRUE
sum(is.na(d$big))
d$Sepal.Width <- NULL
names(d)
sapply(d, class)
sapply(d, is.numeric)
head(d[, sapply(d, is.numeric)], 2)
d[1:3] <- lapply(d[1:3], round)
head(d, 3)

person <- list(name = "Ada", scores = c(3, 5), info = list(age = 36, city = "London"))
person$info$age <- person$info$age + 1
person[["scores"]][2]
person["name"]
person$missing
length(person)
unlist(person)
person$scores <- NULL
names(person)
person[[length(person) + 1]] <- 1:2
person
rev(person)[1]
sapply(person, length)

x <- c(b = 2, a = 5, c = 1)
sort(x)
x["z"]
x[c("a", "c")] <- 0
x
x[5]
x[-1]
x[0]
names(which(x == 0))
append(x, c(q = 9), after = 1)
rank(x)
x[["b"]]
head(x, -1)
rep(x, times = c(1, 2, 1))
data.frame(x)

customers <- data.frame(id = c(3, 1, 2, 5), name = c("c", "a", "b", "e"))
orders <- data.frame(id = c(1, 1, 3, 4), amt = c(10, 20, 5, 8))
merge(customers, orders)
merge(customers, orders, all.x = TRUE)
merge(customers, orders, by = "id", all = TRUE)
customers$id %in% orders$id
orders$name <- customers$name[match(orders$id, customers$id)]
orders
customers[!customers$id %in% orders$id, ]
head(merge(mtcars[, c("cyl", "mpg")], data.frame(cyl = c(4, 6, 8), size = c("s", "m", "l"))), 14)
orders[!duplicated(orders$id), ]

aq <- data.frame(Ozone=c(41,NA,12,18,NA,28,5),Solar.R=c(190L,118L,NA,313L,NA,20L,1L),Wind=c(7.4,8,12.6,11.5,14.3,14.9,2),Temp=61:67,Month=rep(5:6,c(4,3)),Day=1:7)
colSums(is.na(aq))
sapply(aq, function(x) sum(is.na(x)))
aq$Ozone[is.na(aq$Ozone)] <- median(aq$Ozone, na.rm = TRUE)
for (j in seq_along(aq)) aq[is.na(aq[, j]), j] <- mean(aq[, j], na.rm = TRUE)
head(aq)
round(sapply(aq, quantile, probs = c(0.1, 0.9)), 1)
aq[which.max(aq$Temp), ]
aq[aq$Month == 5 & aq$Day < 3, c(1, 4)]
tail(aq[order(aq$Month, -aq$Wind), ], 3)

set.seed(3)
folds <- sample(rep(1:4, length.out = nrow(mtcars)))
table(folds)
errs <- sapply(1:4, function(k) { fit <- lm(mpg ~ wt, mtcars[folds != k, ]); mean((mtcars$mpg[folds == k] - predict(fit, mtcars[folds == k, ]))^2) })
round(errs, 2)
idx <- split(sample(10), 1:3)
idx
nrow(mtcars[-idx[[1]], ])
unlist(idx[-1])
shuffled <- iris[sample(nrow(iris)), ]
table(shuffled$Species, iris$Species)
cor(shuffled$Sepal.Length, iris$Sepal.Length)
head(cbind(iris[, 1:2], shuffled[, 3:4]), 3)

grid <- expand.grid(k = c(1, 3), kernel = c("lin", "rbf"))
grid$score <- mapply(function(k, kern) k + nchar(as.character(kern)), grid$k, grid$kernel)
grid
grid[which.min(grid$score), ]
apply(grid, 1, paste, collapse = "-")
for (i in 1:2) cat(grid$kernel[i], as.character(grid$kernel[i]), "\n")
str(grid$kernel)
mapply(rep, 1:3, 3:1)
mapply(function(a, b) a + b, c(x = 1, y = 2), 10)
outer(1:3, 1:3, "+")
outer(c(a = 1, b = 2), c(u = 1, v = 3), function(p, q) p / q)

stats <- function(v) list(mean = mean(v), n = length(v))
r <- sapply(iris[1:2], stats)
r
r["mean", ]
unlist(r["n", ])
t(r)
r[[1, 2]]
do.call(rbind, lapply(iris[1:2], stats))
sapply(iris[1:2], function(v) unlist(stats(v)))
vapply(iris[1:4], mean, numeric(1))
sapply(c("mpg", "wt"), function(v) mean(mtcars[[v]]))
sapply(list(), length)
sapply(1:3, seq_len)
sapply(iris[1:2], summary)

words <- strsplit(c("a b", "c d e", "f"), " ")
sapply(words, length)
sapply(words, `[`, 2)
sapply(words, "[[", 1)
unlist(lapply(words, rev))
words[[3]][2]
words[sapply(words, length) > 1]
do.call(paste, c(list(1:2, c("x", "y")), sep = "_"))
do.call("sum", list(1, 2, NA, na.rm = TRUE))
do.call(cbind, list(a = 1:2, b = c("u", "v")))
table(unlist(words))
matrix(unlist(words), ncol = 2, byrow = TRUE)

a <- c(1, 2, 3); b <- c(4, 5, 6)
cbind(a, b, a + b)
rbind(a, b)
cbind(1, a)
cbind(id = 1:3, a)
data.frame(a, b, a * b)
data.frame(cbind(a, letters[1:3]))
as.data.frame(rbind(a, b))
cbind(data.frame(a), b, a > 1)
rbind(data.frame(a, b), c(7, 8))
cbind(a, c(TRUE, FALSE, NA))
as.data.frame(a)
unname(cbind(a, b))
cbind(mtcars$mpg, mtcars$wt)[1:2, ]

arr <- array(1:12, dim = c(2, 3, 2))
arr
arr[, , 1]
apply(arr, 3, sum)
apply(arr, c(1, 2), mean)
dim(arr[1, , ])
t3 <- table(am = mtcars$am, vs = mtcars$vs, big = mtcars$cyl > 4)
t3
t3[, , "TRUE"]
apply(t3, c(1, 2), sum)
as.data.frame(t3)

d <- mtcars[1:5, 1:4]
d["Datsun 710", "mpg"]
d[c(1, 1, 2), ]
d[7, ]
d[, -1][2, ]
d[-(1:3), ]
d[d$cyl == 99, ]
d[, c(TRUE, FALSE)]
d[["nope"]]
d$di
d[d > 200] <- NA
d
d[2, ] * 2
as.list(d[1, ])
as.numeric(d[1, ])
d[, !(names(d) %in% c("hp", "cyl"))]
d[, -which(names(d) == "zzz")]

subset(iris, Sepal.Length > 7.6, select = c(Species, Sepal.Length))
subset(mtcars, cyl == 6 & am == 1, select = mpg:hp)
head(subset(mtcars, select = -c(1:8)), 2)
head(transform(mtcars[1:3], ratio = disp / cyl), 2)
unique(mtcars[, c("cyl", "am")])
sort(unique(mtcars$gear))
setdiff(names(iris), "Species")
union(1:3, 2:5)
intersect(levels(iris$Species), c("setosa", "x"))
rownames(mtcars)[order(mtcars$mpg)[1:3]]
rowSums(head(iris[, 1:4], 3))
as.matrix(head(iris, 2))
tail(matrix(1:20, 10), 2)

v <- c()
for (s in levels(iris$Species)) v[s] <- mean(iris$Sepal.Width[iris$Species == s])
v
out <- list()
for (s in unique(iris$Species)) out[[s]] <- sum(iris$Species == s)
out
sapply(unique(iris$Species), function(s) mean(iris$Petal.Length[iris$Species == s]))
lapply(unique(iris$Species)[1:2], function(s) paste("is", s))
pred <- character(3)
for (i in 1:3) pred[i] <- iris$Species[i * 50]
pred
z <- vector("list", 2)
z[[2]] <- "b"
z
w <- 1:3
w[6] <- 2.5
w

set.seed(2)
sims <- replicate(3, rnorm(2))
sims
rowMeans(sims)
replicate(2, sample(3), simplify = FALSE)
dim(replicate(4, matrix(runif(4), 2)))
replicate(2, c(lo = min(runif(3)), hi = max(runif(3))))
combn(4, 2)
combn(c("a", "b", "c"), 2, paste, collapse = "+")
apply(combn(3, 2), 2, sum)
cm <- cor(mtcars[, 1:3])
cm[upper.tri(cm)] <- NA
round(cm, 2)
diag(cm) <- 0
sort(abs(cor(mtcars)[, "mpg"]), decreasing = TRUE)[2:4]

fit <- lm(mpg ~ wt, mtcars)
head(cbind(actual = mtcars$mpg, predicted = fitted(fit)), 3)
head(data.frame(actual = mtcars$mpg, predicted = predict(fit)), 3)
cbind(Estimate = coef(fit), confint(fit))
cbind(data.frame(term = c("a", "b")), coef(fit))
co <- summary(fit)$coefficients
co[co[, 4] < 0.05, 1]
rownames(co)[-1]
as.data.frame(co)[, 1:2]
fits <- lapply(1:2, function(p) lm(mpg ~ poly(wt, p), mtcars))
sapply(fits, AIC)
sapply(fits, function(f) summary(f)$r.squared)
lapply(fits, coef)
new <- data.frame(wt = 2:3)
cbind(new, predict(fit, new, interval = "confidence"))

s <- data.frame(g = c("a", "b", "a"), ok = c(TRUE, NA, FALSE), n = 1:3, stringsAsFactors = TRUE)
s$ok[is.na(s$ok)] <- mean(s$ok, na.rm = TRUE)
s
s[4, ] <- list("b", 1, 9L)
s
rbind(s, data.frame(g = "c", ok = 0, n = 5))$g
s$n[s$g == "a"] <- s$n[s$g == "a"] * 10
s
s[, c("u", "v")] <- 0
dim(s)
names(s)[names(s) == "n"] <- "count"
s[order(s$g, decreasing = TRUE), ]
data.matrix(s)
split(s$count, s$g)
split(s, s$g)
s[0, ]

x <- c(5, 3, 8)
big <- x[x > 10]
big[1]
length(big)
names(x)[1]
x[4]
n <- 0
x[1:n]
x[seq_len(n)]
x[-length(x)]
x[c(TRUE, NA, FALSE)]
which(x > 10)[1]
x[-which(x > 10)]
sort(x, decreasing = TRUE)[1:5]
order(c("b", "A", "a"))
match(c(8, 1), x)
matrix(1:5, 2, 3)
cbind(1:3, 1:2)

# The order of the rows that merge gives, with ties and missing keys.
set.seed(4)
for (size in c(6, 15, 45, 130)) {
  left <- data.frame(k = sample(c(1:9, NA), size, TRUE), a = seq_len(size))
  right <- data.frame(k = sample(c(3:12, NA), 14, TRUE), b = 1:14)
  both <- merge(left, right, all = TRUE)
  print(head(paste(both$a, both$b), 60))
  both <- merge(right, left, sort = FALSE)
  print(head(paste(both$a, both$b), 60))
}
merge(data.frame(k = c(10, 9, 2), j = "a", u = 1:3), data.frame(k = c(2, 9, 10), j = "a", v = 4:6))

# Options among the dots.
c(list(p = 1:2, q = list(r = 3)), recursive = TRUE)
c(first = "a", second = "b", use.names = FALSE)
cbind(u = 1:2, stringsAsFactors = FALSE)
levels(cbind(iris[1:2, 1:2], g = c("y", "x"), stringsAsFactors = TRUE)$g)
rbind(mtcars[1:2, 1:2], mtcars[4, 1:2], make.row.names = FALSE)
cbind(a + 1, a, deparse.level = 2)
table(a, b, dnn = NULL)
mapply(function(v, by, shift) v * by + shift, 1:3, 3:1, MoreArgs = list(shift = 0.5), SIMPLIFY = FALSE)
lapply(2:3, function(base, power) base^power, base = 10)
