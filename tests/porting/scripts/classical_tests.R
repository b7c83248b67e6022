# Tests of samples, counts and residuals
shapiro.test(mtcars$mpg)
tapply(mtcars$mpg, mtcars$am, shapiro.test)[[2]]
prop.test(15, 40)
prop.test(0, 10, alternative = "less", conf.level = 0.9)
prop.test(c(15, 25), c(50, 50))
prop.test(table(mtcars$cyl, mtcars$am))
binom.test(c(15, 25), p = 0.3, alternative = "greater")
mcnemar.test(mtcars$am, mtcars$vs)
var.test(mpg ~ am, mtcars)
kruskal.test(mtcars$mpg, mtcars$cyl)
bartlett.test(mpg ~ cyl, data = mtcars)
car::leveneTest(Sepal.Width ~ Species, iris)
ks.test(mtcars$mpg, "pnorm", 20, sd = 6)
ks.test(mtcars$mpg, mtcars$qsec)
ks.test(faithful$waiting[1:130], faithful$waiting[131:272], alternative = "less")
for (method in c("holm", "hochberg", "bonferroni", "BH", "BY")) print(p.adjust(c(a = 0.01, b = NA, c = 0.04, d = 0.03), method))

# Analysis of variance
fit <- aov(mpg ~ factor(cyl) * wt, mtcars)
fit
summary(fit)
summary(fit)[[1]][["Pr(>F)"]][1]
print(summary.lm(fit), digits = 3)
aov(Sepal.Width ~ ordered(Species), iris)
coef(aov(mpg ~ wt + I(2 * wt), mtcars))
round(TukeyHSD(aov(mpg ~ factor(am) + factor(cyl), mtcars))[[2]], 3)

# Diagnostics of a regression
library(MASS)
fit <- lm(mpg ~ wt + hp, mtcars)
logit <- glm(am ~ wt, binomial, mtcars, control = glm.control(maxit = 50))
lmtest::bptest(fit)
summary(aov(fit))
summary.aov(fit)
lmtest::dwtest(mpg ~ wt, data = mtcars)
lmtest::dwtest(lm(Sepal.Width ~ Species, iris), alternative = "two.sided")
lmtest::lrtest(fit, "hp")
lmtest::lrtest(logit)
car::ncvTest(fit)
c(sigma(fit), extractAIC(fit), extractAIC(logit, k = 3))
head(dfbetas(fit), 2)
head(dfbeta(logit), 2)
head(dffits(logit), 2)
lm.influence(fit)$sigma[1:2]
alias(lm(mpg ~ wt + I(2 * wt + 1) + hp + I(hp / 3), mtcars))
head(model.response(model.frame(log(mpg) ~ wt, mtcars)), 2)
powers <- boxcox(fit)
powers$x[which.max(round(powers$y, 3))]
chosen <- stepAIC(lm(mpg ~ wt + qsec + gear + factor(cyl), mtcars), direction = "both", k = log(32))
chosen$anova
cars <- transform(mtcars, cyl = factor(cyl))
coef(lm(mpg ~ cyl, cars, contrasts = list(cyl = contr.sum)))
coef(lm(mpg ~ cyl, cars, contrasts = list(cyl = contr.treatment(3, base = 2))))

# Intervals
library(boot)
set.seed(1)
means <- boot(mtcars$mpg, function(d, i) mean(d[i]), 199)
boot.ci(means)
boot.ci(means, 0.9, "perc")$percent[4:5]
runif(1)
curve <- pROC::roc(mtcars$am, mtcars$wt, ci = TRUE)
curve$ci
pROC::ci(curve)
