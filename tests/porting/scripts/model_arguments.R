library(MASS)
library(e1071)
library(ISLR2)
# Arguments that R's dots take and nothing reads
coef(lm(am ~ wt, mtcars, family = binomial))
coef(lm(mpg ~ wt, mtcars, method = "qr", model = TRUE))
t.test(faithful$waiting, conf.int = 0.9)$conf.int[2]
t.test(mpg ~ am, mtcars, equal.var = TRUE)$p.value
t.test(mtcars$mpg, conf = 0.9, alt = "less")$conf.int[2]
cor.test(mtcars$mpg, mtcars$wt, use = "complete.obs")$estimate
fit <- lm(mpg ~ wt, mtcars)
summary(fit, robust = TRUE)$sigma
vcov(fit, type = "HC1")
head(fitted(fit, type = "response"), 2)
drop1(fit, data = mtcars)
coef(step(fit, trace = 0, method = "both"))
# na.action
padded <- lm(Salary ~ Hits, Hitters, na.action = na.exclude)
head(residuals(padded), 3)
length(residuals(update(padded, na.action = na.omit)))
coef(lm(mpg ~ wt, mtcars, na.action = na.fail))
head(predict(padded, Hitters, na.action = na.pass), 2)
t.test(Salary ~ League, Hitters, na.action = na.omit)$p.value
nrow(na.exclude(Hitters))
# Draws in a formula are made once.
unname(coef(lm(rnorm(9) ~ runif(9))))
unname(coef(lm(mpg ~ wt + runif(32), mtcars)))
runif(1)
# The labels of tests that are applied
lapply(mtcars[1:2], t.test)$cyl
apply(mtcars[1:2], 2, t.test, mu = 20)$mpg$data.name
lapply(mtcars[1:2], cor.test, mtcars$wt)$mpg$data.name
# R's traps
w <- c(0, 0, rep(1, 30))
AIC(glm(mpg ~ wt, data = mtcars, weights = w))
BIC(glm(am ~ wt + hp, binomial, mtcars, weights = w))
rate <- glm(carb ~ wt + offset(log(hp)), poisson, mtcars)
coef(update(rate, . ~ . - offset(log(hp))))
coef(update(rate, ~ . - offset(log(hp)) + am))
lda(Species ~ ., iris, prior = c(virginica = 0.5, setosa = 0.2, versicolor = 0.3))$prior
d <- data.frame(y = factor(rep(c("a", "b"), each = 3)), x = c(1, 1, 1, 2, 3, 4), s = c("u", "v", "u", "v", "v", "w"))
predict(naiveBayes(y ~ x, d), d, type = "raw")
naiveBayes(y ~ s, d, laplace = 1)$tables
predict(naiveBayes(y ~ s, d, laplace = 1), d, type = "raw")
predict(naiveBayes(Species ~ ., iris), iris[1:2, 1:4] * 30)
# What R's lists lack, and their classes
fit$deviance
fit[["formula"]]
is.null(fit$other)
is.null(fit[["other"]])
fit$na.action
class(nnet::multinom(am ~ wt, mtcars, trace = FALSE))
sapply(Auto, class)
