# Base R's verbs on random input, with missing values, ties and names.
set.seed(101)
x <- round(rnorm(12, 10, 4), 1); x[c(3, 9)] <- NA
g <- factor(sample(c("b", "a", "C"), 12, replace = TRUE))
k <- sample(5, 12, replace = TRUE)
x; g; k
c(sum(x), sum(x, na.rm = TRUE), min(x, na.rm = TRUE), max(k), median(x, na.rm = TRUE), var(x, na.rm = TRUE))
range(x, na.rm = TRUE); cumsum(x); cumprod(k); cummax(k); diff(k, lag = 2); rev(x)
for (type in 1:9) print(quantile(x, c(.1, .37, .5, .95), na.rm = TRUE, type = type))
IQR(x, na.rm = TRUE); mad(x, na.rm = TRUE); weighted.mean(x, k, na.rm = TRUE)
order(k, -x); order(g, decreasing = TRUE); sort(x); sort(g); rank(k); unique(k); duplicated(k)
which(x > 10); which.min(x); which.max(setNames(x, letters[1:12]))
match(c(2, 7, 5), k); setdiff(1:6, k); union(k, 9); intersect(k, 2:3); k %in% c(1, 4)
tapply(x, g, mean); tapply(x, g, mean, na.rm = TRUE); tapply(k, list(g, k > 2), sum)
table(g, k); addmargins(table(g, big = k > 2)); round(prop.table(table(g, k), 1), 2)
table(x > 10, useNA = "ifany")
sort(table(g), decreasing = TRUE); names(which.max(table(k))); table(g)[["a"]]; rev(table(g))
cut(x, 3); cut(k, c(0, 2, 5), labels = c("low", "high")); relevel(g, "b"); droplevels(g[g != "a"])
as.integer(g); as.character(x); as.logical(k - 1); nlevels(g); is.na(x); summary(x); summary(g)
split(k, g); unlist(lapply(split(x, g), length)); sapply(split(k, g), range)
mapply(function(a, b) a * b, 1:3, k[1:3]); vapply(1:3, function(i) i / 2, numeric(1))
pmin(x, 10); pmax(k, 3); signif(x * 1234, 2); round(x / 3, 2); ceiling(x); x %% 3; x %/% 3
any(x > 30); any(x > 3); all(k > 0); xor(k > 2, k < 5); isTRUE(all.equal(x, x + 1e-12)); identical(k, k)
all.equal(k, k + 0.01)

m <- matrix(round(runif(12, -5, 5), 1), 3, dimnames = list(c("r", "s", "t"), NULL))
m; t(m); m[2, ]; m[, -1]; m["s", 2]; m[m > 0]; m[cbind(1:3, 2:4)]; m[2, , drop = FALSE]
colMeans(m); rowSums(m); apply(m, 1, max); apply(m, 2, sort); apply(m, c(1, 2), abs); sweep(m, 2, colMeans(m))
s <- m %*% t(m); s; solve(s); solve(s, 1:3); det(s); diag(s); crossprod(m); outer(1:3, k[1:2])
s[upper.tri(s)] <- 0; s
cov(m); var(m[, 1], m[, 2]); cor(t(m)); which(m > 2, arr.ind = TRUE)
cbind(a = 1:2, 3, k = k[1:2]); rbind(k, 1:12); cbind(m, total = rowSums(m))
array(1:12, c(2, 3, 2))[, , 2]

d <- data.frame(x, g, k, stringsAsFactors = TRUE)
str(d); head(d, 3); d[order(d$k, d$x), ][1:4, ]; d[d$x > 10, ]; d[2, "x"]; d[["g"]]; d[-1]
subset(d, x > 10 & k < 5, select = c(g, x)); subset(d, select = -g)[1:2, ]; subset(d, k == 1, g:k)
aggregate(x ~ g, d, mean); aggregate(d$k, by = list(group = d$g), FUN = sum); aggregate(cbind(x, k) ~ g, data = d, median)
merge(d[1:5, ], data.frame(g = c("a", "b"), w = c(0.5, 2)), all.x = TRUE)
d$z <- d$x / d$k; d[3, "x"] <- 0; d$g <- NULL; d[d$k > 3, "k"] <- 3; d
transform(head(d, 2), y = x * k, k = -k); with(d, mean(x * k, na.rm = TRUE)); colSums(is.na(d)); na.omit(d)
rbind(d[1:2, ], data.frame(x = 1, k = 2, z = 3)); sapply(d, class); complete.cases(d)
expand.grid(a = 1:2, b = c("u", "v")); as.data.frame(table(g)); as.matrix(head(mtcars, 2))
names(d)[2] <- "count"; rownames(d) <- LETTERS[1:12]; d[c("B", "A"), ]; d$count
print(d[1:2, ], row.names = FALSE); print(pi, digits = 3); print(c("a", "bb"), quote = FALSE)

paste("a", 1:3, g[1:3], sep = "-"); paste0(k, collapse = ""); paste(x[1:3]); nchar(c("one", "three")); toupper("ab")
sprintf("%5.2f|%-4d|%s|%e|%%", x[1:3], k[1:3], as.character(g[1:3]), 12345.678)
cat(x, "\n"); cat("a", 1/3, 1e5, 123456789, 1e-20, TRUE, NULL, NA, "\n"); cat(k[1:3], sep = ", "); cat("\n"); cat("p", "q\n", sep = "")
format(1234567.891, big.mark = ","); format(x[1:2], nsmall = 2); format(0.000012345, digits = 2)
substr("statistics", 2, 5); gsub("[aeiou]", "_", "regression"); grepl("^a", c("ab", "ba")); strsplit("a,b", ",")[[1]]
dnorm(x[1:2], 10, 4); pnorm(1.96, lower.tail = FALSE); qt(c(.025, .975), 7); pchisq(3.2, 2); qf(.95, 3, 10)
dbinom(0:3, 3, .2); pbinom(2, 10, .3); qpois(.9, 4.5); dpois(2, 1.5); plogis(-1:1); qlogis(.2); dt(0.3, 4); df(1, 3, 4)
rexp(4, 2); rpois(6, 3); rpois(4, 250); rbinom(3, 10, .4); runif(2)
library(caTools)
table(sample.split(rep(c("u", "v", "w"), c(13, 4, 1)), 0.6)); which(sample.split(rnorm(9), 1/3)); runif(1)
printCoefmat(coef(summary(lm(x ~ k))))
ports <- read.csv(text = "n,port\n1,S\n2,\n3,C\n4,NA")
sum(ports$port == "", na.rm = TRUE)
sum(is.na(ports$port))
