# The R of vignettes/resampling.py.
library(ISLR2); library(boot)
set.seed(5)
train <- sample(nrow(Wage), 1500)
held.out <- Wage[-train, ]
for (degree in 1:3) {
  fit <- lm(wage ~ poly(age, degree), data = Wage, subset = train)
  cat("degree", degree, "error", mean((held.out$wage - predict(fit, held.out))^2), "\n")
}
cv.glm(Auto, glm(mpg ~ weight, data = Auto))$delta
ten.fold <- function(degree) cv.glm(Wage, glm(wage ~ poly(age, degree), data = Wage), K = 10)$delta[1]
errors <- sapply(1:6, ten.fold)
errors
which.min(errors)
png("degrees.png")
plot(1:6, errors, type = "b", xlab = "Degree", ylab = "Mean squared error")
points(which.min(errors), min(errors), col = "red", pch = 19)
invisible(dev.off())
best.share <- function(returns, drawn) {
  x <- returns$X[drawn]
  y <- returns$Y[drawn]
  cov(y, y - x) / var(y - x)
}
shares <- boot(Portfolio, best.share, R = 500)
shares
quantile(shares$t, c(0.025, 0.975))
line <- function(cars, drawn) coef(lm(mpg ~ weight, data = cars, subset = drawn))
boot(Auto, line, R = 200)
coef(summary(lm(mpg ~ weight, data = Auto)))
