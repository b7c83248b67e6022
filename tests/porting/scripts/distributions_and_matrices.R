# The kind of sampling outlasts a seed, and choosing a generator moves the stream.
RNGkind(sample.kind = "Rounding")
set.seed(2)
sample(10)
RNGkind()
RNGkind(sample.kind = "default")
set.seed(2)
sample(10)
RNGversion("3.5.3")
sample(10)
RNGkind("default", "default", "default")

set.seed(1)
jitter(c(a = 1, b = 2, c = 2))
jitter(c(5, 5), amount = 0)
for (shape in c(0.3, 1, 3, 5, 20)) print(sum(rgamma(300, shape, 2)), digits = 12)
for (a in c(0.2, 1, 3)) for (b in c(0.5, 2, 9)) print(sum(rbeta(100, a, b)), digits = 12)
c(rt(2, 4), rchisq(2, 1), rf(2, 2, 7), rlogis(2, 1, 2), rlnorm(2), rcauchy(2), rweibull(2, 2, 3))
c(rgeom(4, 0.2), rnbinom(4, 3, 0.2), rnbinom(4, size = 2, mu = 30))
stripchart(mpg ~ cyl, data = mtcars, method = "jitter")
runif(1)

c(dgamma(0:2, 2, 3), pgamma(2, 2, scale = 3, lower.tail = FALSE), qbeta(0.3, 2, 5), plnorm(2, 1, 2), qweibull(0.5, 2, 3))
c(dgeom(0:1, 0.3), qgeom(c(0, 0.5, 1), 0.3), phyper(1.5, 10, 7, 8), dnbinom(1, size = 2, mu = 3), pcauchy(1, log.p = TRUE))

# Estimates of a distribution
estimate <- density(mtcars$mpg)
estimate
plot(estimate)
polygon(estimate, col = adjustcolor("red", 0.3))
for (kernel in c("e", "r", "t", "b", "cosine", "o")) print(density(faithful$waiting, kernel = kernel, n = 1000, from = 50, to = 80)$y[c(1, 333)])
density(c(1, NA, 3, 8, Inf), na.rm = TRUE, bw = 1, n = 5)$y
density(1:3, bw = 1, weights = c(0.2, 0.3, 0.5), n = 4, cut = 0)$y
c(bw.nrd0(c(3, 3)), bw.nrd(mtcars$hp), round(bw.SJ(faithful$waiting), 1))
share <- ecdf(mtcars$mpg)
share
share(c(15, 21, NA))
fivenum(c(a = 1, b = 2, c = 5, d = 9))
lowess(mtcars$wt, mtcars$mpg, f = 0.4)$y[1:5]
x <- c(1, 5, 2, 8, 3, 9)
filter(x, rep(1 / 4, 4))[1:6]
filter(x, c(0.2, 0.3, 0.5), circular = TRUE)[1:6]
filter(x, c(0.5, 0.2), "recursive")[1:6]

# Matrices
spread <- cov(iris[1:3])
eigen(spread)$values
eigen(matrix(1:4, 2), only.values = TRUE)
svd(spread)$d
chol(spread)
cov2cor(spread)
mahalanobis(mtcars[1:2, 1:2], colMeans(mtcars[1:2]), cov(mtcars[1:2]))
as.matrix(dist(mtcars[1:3, 1:3], "manhattan"))
contr.helmert(3)
optimize(function(p, k) dbinom(k, 10, p), c(0, 1), k = 3, maximum = TRUE)
round(optim(c(a = 1, b = 2), function(p) sum((p - 3:4)^2), method = "BFGS")$par, 2)

# Colours
c(heat.colors(9), terrain.colors(5), topo.colors(7), gray.colors(3))
colorRampPalette(c("red", "white", "blue"))(6)
col2rgb(c(a = "red", b = "#11223344"), alpha = TRUE)
