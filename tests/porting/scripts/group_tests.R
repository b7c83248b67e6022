# Tests of groups and tables, the path of a search, and a few small helpers.
library(MASS)
library(car)
by(mtcars$mpg, mtcars$am, shapiro.test)
s <- stepAIC(lm(mpg ~ wt + qsec + drat + gear, mtcars), trace = 0)
s$anova[2, ]
s$anova[, 2:3]
attr(terms(y ~ x * g), "term.labels")
f <- y ~ a + b:c
attr(terms(f), "term.labels")
teeth <- transform(ToothGrowth, dose = factor(dose))
pairs <- as.data.frame(broom::tidy(TukeyHSD(aov(len ~ supp + dose, teeth))))
names(pairs)
pairs[1:4]
round(pairs$conf.low, 3)
leveneTest(len ~ supp * dose, teeth)
leveneTest(len ~ supp * dose, data = teeth, center = mean)
leveneTest(teeth$len, teeth$supp, center = "mean")
teeth$dose[3] <- NA
leveneTest(len ~ supp * dose, teeth)
summary(table(mtcars$am))
summary(table(mtcars$am, mtcars$cyl))
summary(table(iris$Species, iris$Sepal.Length > 5))
summary(table(mtcars$am, mtcars$cyl, mtcars$vs))$p.value
summary(table(factor(1:2, 1:3), 1:2))
do.call(rbind.data.frame, list(list(a = 1, b = "x"), list(a = 2, b = "y"), list(b = "z", a = 3)))
do.call(rbind.data.frame, list(p = list(a = 1, b = "x"), q = list(a = 2, b = "y")))
chol2inv(chol(cov(cars)))
approx(c(1, 2, 2, 4, NA), c(1, 2, 4, 8, 1), c(0, 1.5, 2, 3, NA, 5))
approx(1:3, c(2, 4, 9), n = 5)
approx(1:3, c(2, 4, 9), c(a = 0, b = 1.5, c = 3, d = 4), "constant", rule = 2)
approx(c(2, NA, 6), xout = 2)$y
