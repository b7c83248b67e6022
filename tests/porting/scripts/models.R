# Formulas that find their variables in many ways, regression on components, and the classical tests.
library(ISLR); library(pls); library(car); library(class)
set.seed(7)
x.1 <- rnorm(40); g <- sample(c("u", "v", "w"), 40, replace = TRUE); y <- 1 + x.1 + (g == "v") + rnorm(40)
train <- 1:30
fit <- lm(y ~ x.1 + g, subset = train); coef(fit); head(fitted(fit), 2); names(fit); fit$effects[1:5]; head(fit$model, 2)
z <- runif(40); coef(update(fit, . ~ . + z)); coef(lm(y[train] ~ x.1[train])); coef(lm(y ~ x.1, weights = z))
coef(step(lm(y ~ 1), scope = ~ x.1 + z, trace = 0))
coef(lm(Auto$mpg ~ Auto$weight)); coef(lm(Auto$mpg ~ ., data = Auto[, 1:3])); coef(lm(Auto[, 1] ~ log(Auto[, "weight"])))
for (each in c("weight", "year")) print(coef(lm(mpg ~ Auto[[each]], Auto)))
X <- cbind(p = x.1, q = z); by.matrix <- lm(y ~ X); coef(by.matrix); as.numeric(predict(by.matrix, list(X = X[1:2, ])))
heavy <- Auto$weight > 3000
coef(lm(mpg ~ . + heavy, data = Auto[, 1:3], subset = cylinders > 3))
cube <- function(x) x^3; coef(lm(y ~ cube(x.1)))
outer_fit <- function(u, w) sapply(1:2, function(d) deviance(lm(w ~ poly(u, d)))); outer_fit(z, y)
form <- y ~ x.1; coef(lm(form)); form
coef(glm(carb ~ wt, poisson, mtcars, offset = log(cyl))); coef(lm(mpg ~ wt, mtcars[sample(32, 20), ], subset = hp > 90))
head(model.matrix(~ g), 2); vif(lm(y ~ x.1 + g + z)); vif(glm(am ~ wt + hp, binomial, mtcars))
near <- knn(X[train, ], X[-train, ], g[train], k = 3, prob = TRUE); table(near); as.numeric(attr(near, "prob"))

set.seed(8)
components <- pcr(mpg ~ ., data = mtcars, ncomp = 4, validation = "CV", segments = 5)
components; summary(components); MSEP(components); R2(components); RMSEP(components, estimate = "train")
RMSEP(components, newdata = mtcars[1:9, ]); which.min(MSEP(components)$val[1, 1, ]); drop(coef(components, 2, intercept = TRUE))
partial <- plsr(y ~ x.1 + g + z, scale = TRUE, validation = "CV"); summary(partial); explvar(partial)
as.numeric(predict(partial, model.matrix(~ x.1 + g + z)[1:3, -1], ncomp = 2))
wide <- matrix(rnorm(12 * 30), 12); outcome <- wide[, 1] + rnorm(12); summary(plsr(outcome ~ wide, ncomp = 5, validation = "LOO"))

a <- rnorm(9); b <- rnorm(14, 1, 2); after <- a + rnorm(9, 0.5)
for (side in c("two.sided", "less", "greater")) {
  print(t.test(a, b, alternative = side, mu = -1, conf.level = 0.9))
  print(wilcox.test(a, b, alternative = side, conf.int = TRUE))
  print(wilcox.test(a, after, paired = TRUE, alternative = side, conf.int = TRUE))
  print(wilcox.test(round(y), round(z * 3), alternative = side, correct = side != "less"))
  for (method in c("pearson", "spearman", "kendall")) {
    print(cor.test(a, after, method = method, alternative = side)$p.value)
    print(cor.test(x.1, z, method = method, alternative = side)$p.value)
    print(cor.test(round(y), round(x.1), method = method, alternative = side, continuity = TRUE))
  }
  print(fisher.test(matrix(c(7, 2, 3, 9), 2), alternative = side, or = 2)$p.value)
}
t.test(a, b, var.equal = TRUE); t.test(y ~ z > 0.5); t.test(a - after)$conf.int[1:2]; wilcox.test(a, mu = 0.2); cor.test(~ y + z)
round(wilcox.test(y, z, exact = FALSE, conf.int = TRUE)$conf.int[1:2], 2)
chisq.test(g, z > 0.5); counts <- table(g, y > 1); tested <- chisq.test(counts); tested$expected; tested$stdres
chisq.test(table(g), p = c(2, 1, 1), rescale.p = TRUE); chisq.test(matrix(c(12, 5, 7, 9), 2))
for (shape in list(c(2, 5), c(3, 3), c(4, 3), c(3, 5), c(4, 4))) print(fisher.test(matrix(rpois(prod(shape), 3), shape[1]))$p.value)
