# Fits, summaries, tests and predictions as R's lists and frames.
library(MASS)
library(lmtest)
library(pROC)
fit <- lm(Sepal.Length ~ Species + Petal.Length, iris)
names(fit)
length(fit)
fit[c(1, 4)]
fit[[8]]
fit$contrasts
fit$deviance
fit[["coef"]]
s <- summary(fit)
names(s)
class(s)
unlist(s[c("r.squared", "sigma")])
a <- anova(fit)
names(a)
a$"Sum"[2]
dim(a)
a[1:2, ]
round(a, 3)
cbind(a, share = a[["Sum Sq"]] / sum(a[["Sum Sq"]]))
tests <- coeftest(fit)
tests[, "t value"]
round(tests, 2)
logit <- glm(vs ~ wt, binomial(link = probit), mtcars)
names(logit)
names(summary(logit))
class(logit)
logit$family$link
new <- data.frame(wt = c(2.5, 3.5))
cbind(new, predict(logit, new, se.fit = TRUE))
AIC(lm(mpg ~ wt, mtcars), lm(log(mpg) ~ wt, mtcars))
test <- t.test(mpg ~ vs, mtcars)
names(test)
test[[3]]
test$conf.int[2]
names(chisq.test(c(20, 30)))
names(wilcox.test(mtcars$qsec))
groups <- lda(Species ~ Petal.Length + Sepal.Width, iris)
summary(groups)
p <- predict(groups, iris[c(1, 60, 120), ])
data.frame(p)
sapply(p, length)
str(p)
curve <- roc(mtcars$vs, mtcars$wt / 10)
curve
ci.auc(curve)[c(1, 3)]
coords(curve, "best", ret = c("threshold", "accuracy", "npv"))
names(summary(prcomp(USArrests)))
str(logLik(fit))
str(table(gear = mtcars$gear, am = mtcars$am))
str(paste(rep("0123456789", 14), collapse = ""))

# A formula is a list of the tilde and its sides.
f <- mpg ~ wt + hp
length(f)
as.character(f)
as.character(formula(fit)[[2]])
attr(terms(fit), "term.labels")

# R's rules hold where statclf's own differ.
coef(lm(mtcars[, c(1, 6)]))
coef(lm(mpg ~ wt + wt^2, mtcars))
gaps <- mtcars
gaps$hp[1:3] <- NA
nobs(lm(mpg ~ . - hp, gaps))
years <- data.frame(year = 1991:2010, y = sqrt(1:20))
is.na(coef(lm(y ~ year + I(year^2) + I(year^3), years)))
anova(lm(mpg ~ wt, mtcars), lm(mpg ~ disp + qsec, mtcars))
round(coef(summary(glm(vs ~ factor(cyl), binomial, mtcars))), 1)
lda(gear ~ mpg + wt + qsec, mtcars)$scaling
boot::cv.glm(mtcars, lm(mpg ~ wt, mtcars))$delta
gaps <- mtcars[, 1:6]
gaps$twice <- 2 * gaps$wt
summary(leaps::regsubsets(mpg ~ ., gaps, nvmax = 2))$cp
path <- glmnet::glmnet(as.matrix(mtcars[, 4:6]), mtcars$mpg, lambda = c(4, 1))
round(predict(path, as.matrix(mtcars[1:2, 4:6]), s = c(9, 2, 0)), 2)

# Predictions of classes draw where R's do.
set.seed(4)
p <- predict(groups)
runif(1)
p <- predict(qda(Species ~ ., iris), iris)
runif(1)
p <- lda(Species ~ ., iris, CV = TRUE)
runif(1)
p <- predict(polr(cut(Petal.Length, 5) ~ Sepal.Length, iris), data.frame(Sepal.Length = c(12, 14)))
runif(1)
halves <- data.frame(x = c(-2, -1, 1, 2), g = c("a", "a", "b", "b"))
predict(lda(g ~ x, halves), data.frame(x = rep(0, 8)))$class

# A fit is made again from the variables as they now are.
cars <- mtcars
first <- lm(mpg ~ wt + qsec + drat, cars)
cars$wt[1:5] <- 3
coef(update(first, . ~ . - drat))
step(first)$coefficients
for (i in 1:2) {
  cars <- cars[-1, ]
  print(nobs(update(first)))
}
rows <- 1:25
degree <- 2
bent <- lm(mpg ~ poly(hp, degree), mtcars, subset = rows)
rows <- 8:32
degree <- 1
coef(update(bent, ~ . + wt))
u <- c(1, 2, 4, 7)
v <- c(2, 3, 7, 9)
line <- lm(v ~ u)
v <- rev(v)
coef(update(line))
