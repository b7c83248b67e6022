# Results that are gathered in loops and by the apply family, and rows that are shuffled or drawn again.

library(class); set.seed(1)
tr <- sample(150, 100)
acc <- matrix(NA, nrow = 3, ncol = 2, dimnames = list(NULL, c("k", "acc")))
for (k in 1:3) { p <- knn(iris[tr, 1:4], iris[-tr, 1:4], iris$Species[tr], k = k); acc[k, ] <- c(k, mean(p == iris$Species[-tr])) }
acc
acc[which.max(acc[, "acc"]), ]
as.data.frame(acc)
cm <- table(p, iris$Species[-tr])
diag(cm) / colSums(cm)
data.frame(precision = diag(cm) / rowSums(cm), recall = diag(cm) / colSums(cm))
head(cbind(iris[-tr, ], p), 2)
head(cbind(p, iris$Species[-tr]), 2)
head(data.frame(p, iris$Species[-tr]), 2)
which(p != iris$Species[-tr])
pred <- rep(NA, 5)
for (i in 1:5) pred[i] <- knn(iris[-i, 1:4], iris[i, 1:4], iris$Species[-i])
pred
levels(iris$Species)[pred]

set.seed(5)
n <- nrow(mtcars); folds <- cut(seq(1, n), breaks = 4, labels = FALSE)
d <- mtcars[sample(n), ]
out <- data.frame(fold = 1:4, mse = NA)
for (i in 1:4) { te <- which(folds == i); f <- lm(mpg ~ hp, d[-te, ]); out$mse[i] <- mean((predict(f, d[te, ]) - d$mpg[te])^2) }
out
out[out$mse == min(out$mse), ]
oof <- numeric(n); names(oof) <- rownames(d)
oof[rownames(d)[1:2]] <- c(1, 2)
head(oof, 3)
cor(d$mpg, mtcars$mpg)
t.test(d$mpg, mtcars$mpg)$p.value
head(data.frame(a = d$mpg, b = mtcars$mpg), 2)
tapply(d$mpg, mtcars$cyl, max)
mean(d$mpg == mtcars$mpg)
head(ifelse(d$am == 1, mtcars$mpg, 0))
head(d[mtcars$am == 1, 1:2], 2)
head(mtcars$mpg[d$am == 1])
head(mtcars[order(mtcars$mpg), ]$wt - mtcars$wt)
coef(lm(d$mpg ~ mtcars$wt))
mtcars$shuf <- d$mpg
head(mtcars$shuf, 2)

set.seed(9)
boots <- t(replicate(4, coef(lm(mpg ~ wt, mtcars[sample(32, replace = TRUE), ]))))
boots
apply(boots, 2, quantile, c(0.025, 0.975))
apply(boots, 2, sd)
b <- iris[sample(5, 6, replace = TRUE), 1:2]
b
rownames(b)
cbind(b, z = 1:6)
data.frame(b, z = 0)
rbind(b, b)
as.matrix(b)
rowSums(b)
merge(b, b)[1:2, ]
unique(b)
split(b, c(1, 2))

res <- list()
for (v in c("wt", "hp")) { f <- lm(as.formula(paste("mpg ~", v)), mtcars); res[[v]] <- c(r2 = summary(f)$r.squared, aic = AIC(f)) }
res
do.call(rbind, res)
as.data.frame(res)
as.data.frame(do.call(rbind, res))
data.frame(var = names(res), do.call(rbind, res))
sapply(res, "[", "r2")
sapply(res, `[[`, "aic")
names(which.max(sapply(res, function(r) r["r2"])))
unlist(res)
t(as.data.frame(res))
res[order(sapply(res, function(r) -r[2]))]
for (nm in names(res)) cat(nm, res[[nm]][1], "\n")
lapply(names(res), function(nm) toupper(nm))
do.call(cbind, lapply(res, round, 1))

tab <- with(mtcars, table(cyl, am))
df <- as.data.frame(tab, stringsAsFactors = FALSE)
str(df)
df[df$Freq > 3, ]
names(df) <- c("c", "a", "n")
tapply(df$n, df$c, sum)
colnames(tab) <- c("auto", "manual")
tab
tab[, "manual"] / rowSums(tab)
tab[order(tab[, 1]), ]
round(100 * tab / rowSums(tab))
apply(tab, 2, function(x) x / sum(x))
apply(tab, 1, prop.table)
sweep(tab, 1, rowSums(tab), "/")
rbind(tab, Total = colSums(tab))
outer(rowSums(tab), colSums(tab)) / sum(tab)
(tab - 5)^2
max(tab)
nrow(table(mtcars$cyl))
head(tab, 1)
table(mtcars$cyl, dnn = "Cylinders")
table(mtcars$cyl > 4, mtcars$mpg > 20, dnn = c("big", "thrifty"))
table(mtcars[, c("vs", "am")])[1, ]
rownames(table(mtcars$gear))
sort(tapply(mtcars$mpg, mtcars$gear, median), decreasing = TRUE)
as.data.frame(tapply(mtcars$mpg, mtcars$gear, median))
data.frame(m = tapply(mtcars$mpg, mtcars$gear, median), n = table(mtcars$gear))
do.call(rbind, tapply(mtcars$mpg, mtcars$am, range))
do.call(rbind, tapply(mtcars$mpg, mtcars$am, summary))
a <- aggregate(mpg ~ am, mtcars, range)
a
a$mpg
do.call(data.frame, aggregate(mpg ~ am, mtcars, function(x) c(lo = min(x), n = length(x))))
aggregate(mpg ~ am, mtcars, summary)

d <- data.frame(sex = c("M", "F", "f", "M"), age = c("21", "35", "n/a", "50"), y = c(0, 1, 1, 0))
d$sex[d$sex == "f"] <- "F"
d$age[d$age == "n/a"] <- NA
d$age <- as.numeric(d$age)
d$grp[d$age < 30] <- "young"
d$grp[d$age >= 30] <- "old"
d
cols <- c("sex", "y")
d[cols] <- lapply(d[cols], factor)
str(d)
d[, cols] <- sapply(d[, cols], as.numeric)
d
for (cn in names(d)) if (is.character(d[[cn]])) d[[cn]] <- as.factor(d[[cn]])
sapply(d, class)
d[sapply(d, is.factor)] <- lapply(d[sapply(d, is.factor)], as.character)
d[d == "old"] <- "senior"
d
d[, paste0("v", 1:2)] <- matrix(1:8, 4)
d
d[rowSums(is.na(d)) == 0, colSums(is.na(d)) == 0]
for (l in unique(d$sex)) d[[paste0("is", l)]] <- as.integer(d$sex == l)
d[1, ]
d[c("v1", "v2")] <- scale(d[c("v1", "v2")])
d$v1
d[2, ] <- d[1, ]
d[1:2, 1:4]
d <- d[, c(ncol(d), 1:2)]
d
d[order(d$age, decreasing = TRUE, na.last = NA), ]
colnames(d)[2] <- "s"
d[d$s %in% 2, -1]

X <- cbind(1, as.matrix(mtcars[1:4, c("wt", "hp")])); y <- mtcars$mpg[1:4]
X
beta <- solve(t(X) %*% X) %*% t(X) %*% y
beta
beta[2]
drop(X %*% beta)
as.vector(y - X %*% beta)
diag(X %*% solve(crossprod(X)) %*% t(X))
cbind(beta, se = sqrt(diag(solve(crossprod(X)))))
data.frame(beta)
data.frame(b = beta, t = beta / 2)
X[, -1] - matrix(colMeans(X[, -1]), 4, 2, byrow = TRUE)
t(t(X) / colSums(X))
D <- matrix(0, 3, 3)
for (i in 1:3) for (j in 1:3) D[i, j] <- sqrt(sum((mtcars[i, 1:3] - mtcars[j, 1:3])^2))
D
D[lower.tri(D)]
apply(D, 1, order)
apply(D, 1, function(r) sort(r)[2])
M <- matrix(nrow = 0, ncol = 2)
for (i in 1:2) M <- rbind(M, c(i, i))
M
M[1, ] <- unlist(mtcars[1, 1:2])
M[2, ] <- as.matrix(mtcars[2, 1:2])
M
diag(2) * 3
array(1:8, c(2, 2, 2), dimnames = list(c("a", "b"), c("c", "d"), c("e", "f")))
sapply(1:2, function(i) sapply(1:3, function(j) i * j))
sapply(1:2, function(i) diag(2) * i)
sapply(c(a = 1, b = 2), function(v) c(x = v, y = -v))
sapply(1:3, function(i) if (i > 1) i)
unlist(sapply(1:3, function(i) if (i > 1) i))
mapply(function(n, p) n * p, n = c(10, 20), p = 0.5)
mapply(paste, c("a", "b"), c("c", "d"))
mapply(function(x, y) c(s = x + y, d = x - y), 1:4, 1:2)
sapply(1:2, function(i) data.frame(i = i, s = letters[i]))
lapply(list(a = 1:4), split, c(1, 2))
sapply(mtcars[1:2], function(x) x[1], simplify = FALSE)
sapply(c("a", "b"), toupper, USE.NAMES = FALSE)


fit <- lm(mpg ~ wt, mtcars); p <- predict(fit)
f <- factor(ifelse(p > 20, "hi", "lo"))
head(f, 3)
f[2]
table(f, mtcars$am)
d <- iris[1:32, ]; d$f <- f
head(d$f)
head(data.frame(f), 2)
as.factor(c(a = 1, b = 2))
levels(f) <- c("H", "L")
head(f, 2)
g <- function(x) print(x^2)
do.call("g", list(2))
do.call(cbind, list(a = 1:2, c("u", "v")))
do.call(rbind, list(a = 1:2, 3:4))
do.call(mean, list(c(1, NA), na.rm = TRUE))
a <- aggregate(mpg ~ am, mtcars, range)
a$mpg[, 2]
aggregate(mpg ~ am, mtcars, max)$mpg
x <- c(1, 2); i <- 1
while (!is.na(x[i])) i <- i + 1
i
bf <- setNames(factor(c("a", "b")), c("o1", "o2"))
data.frame(a = 1, B = bf)
ind <- list(c(1, 2), c("A", "B"))
table(ind)
apply(matrix(1:4, 2), 1:2, seq_len)
