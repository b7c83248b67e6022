# Fits whose path in R decides their numbers
null <- glm(mpg ~ 1, data = mtcars)
full <- glm(mpg ~ ., data = mtcars)
chosen <- step(null, scope = list(lower = null, upper = full), trace = FALSE)
boot::cv.glm(mtcars, chosen)$delta
set.seed(2)
boot::cv.glm(mtcars, MASS::stepAIC(full, trace = FALSE), K = 4)$delta
d <- data.frame(x = 1:10, y = c(0, 0, 3, 0, 1, 7, 0, 2, 9, 4))
counts <- glm(y ~ x, data = d, family = MASS::negative.binomial(0.9))
counts$iter
coef(counts)
predict(lm(mpg ~ wt, mtcars), data.frame(wt = 3), se.fit = TRUE)
predict(lm(mpg ~ wt, mtcars), mtcars[3, ], se.fit = TRUE)$se.fit
p <- predict(counts, data.frame(x = 3), se.fit = TRUE)
p$fit + c(-2, 2) * p$se.fit
p$fit + 2 * p$se.fit
predict(counts, data.frame(x = 3), se.fit = TRUE, type = "response")$se.fit
