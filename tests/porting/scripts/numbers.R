# Counts that rounding has moved.
dbinom(0.1 * 3 * 10, 0.14 * 100, 0.2)
ppois(0.58 * 100, 55)
qbinom(pbinom(0:4, 4, 0.3), 4, 0.3)
qpois(c(0, 0.5, 1), 1e9)

# Parameters at their limits, and beyond.
pf(1.5, c(4, Inf, Inf), c(Inf, 4, Inf))
qf(0.9, Inf, 7)
df(0, 1:3, 5)
dt(1, Inf)
pnorm(c(-1, 0, 1), 0, 0)
qlogis(0.3, 2, 0)
dchisq(0, 0:3)
dnorm(0, 0, -2)
pexp(1:3, c(1, 2))
qt(c(a = 0.2, b = NA, c = 2), 4)

# Far tails.
pchisq(c(1e-300, 5000), 10, log.p = TRUE)
pchisq(5000, 10, lower.tail = FALSE, log.p = TRUE)
pt(-1e200, 3, log.p = TRUE)
pf(900, 20, 3000, lower.tail = FALSE, log.p = TRUE)
pbinom(3990, 4000, 0.4, lower.tail = FALSE, log.p = TRUE)
ppois(5, 2000, log.p = TRUE)
dbinom(3, 1e9, 0.5, log = TRUE)
qt(-900, 30, log.p = TRUE)
qchisq(-900, 4, lower.tail = FALSE, log.p = TRUE)
qchisq(1e-20, 1e9) - 1e9
qpois(1e-30, 8, lower.tail = FALSE)
qexp(-1e-20, log.p = TRUE)

# Missing and undefined summaries.
mean(numeric(0))
c(mean(c(1, NaN)), mean(c(NA, NaN)), max(1, NaN), sum(Inf, -Inf), sd(c(1, Inf)), median(c(1, NaN)))
c(cor(1:3, c(1, Inf, 2)), cor(1:3, c(2, 2, 2)), var(c(1, Inf)))
cumsum(c(1, NaN, NA))
mean(iris[1:2])
sapply(iris[4:5], mean)
range(c(3, Inf, NA, 1), finite = TRUE)
sapply(1:9, function(k) quantile(c(1, 3, 4, 9, Inf), 0.6, type = k, names = FALSE))
quantile(1:10, c(1e-6, 1 / 3))
cummax(data.frame(a = c(2, 1), b = c(1, 5)))
class(cumsum(c(TRUE, FALSE)))
round(summary(c(1.26, 2, NA)), 1)
summary(as.Date(c("2020-01-01", "2020-01-05")))

round(1234.567, -1:1)
choose(c(-2, 0.5, 5), c(3, 2, 2.4))
gamma(c(0, 5))
pmin(c("a", "z"), "m")
pmax(0, c(a = -1, b = 2))
pmax(c(1, NA, 5), 2:3, na.rm = TRUE)

z <- scale(c(a = 1, b = 2, c = 6))
z[, 1]
dim(z)
head(scale(iris[1:2]), 2)

summary(iris[1], iris)

set.seed(5, kind = "Mersenne-Twister")
sizes <- c(2, 6)
sample(sizes[sizes > 3])
names(sample(iris))
cor(sample(iris$Sepal.Length), iris$Sepal.Length)

# The kind of sampling outlasts a new seed.
set.seed(1, sample.kind = "Rounding")
set.seed(2)
sample(10)
set.seed(2, sample.kind = "Rejection")
sample(10)
