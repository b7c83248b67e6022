# Pictures print nothing, but each must be drawn without an error.
set.seed(3)
x <- sort(runif(30, 0, 4)); y <- x^2 + rnorm(30); g <- factor(rep(c("a", "b", "c"), 10))
par(mfrow = c(3, 4), mar = c(4, 4, 1, 1))
plot(x, y, col = g, pch = 19, main = expression(x^2), font.main = 2); abline(lm(y ~ x + I(x^2)), col = "red"); grid(); rug(x)
legend("topleft", levels(g), col = 1:3, pch = 19); mtext("below the title")
plot(y ~ x, type = "n", xaxt = "n"); text(x, y, g); axis(1, at = 0:4, labels = LETTERS[1:5]); segments(x, 0, x, y, col = "grey")
curve(dnorm(x), -3, 3); curve(dt(x, 2), add = TRUE, lty = 2); polygon(c(1, 1, 2, 2), c(0, dnorm(1:2), 0), col = "pink"); title("Densities")
matplot(x, cbind(y, x^2), type = "l"); qqnorm(y); qqline(y)
hist(y, freq = FALSE); boxplot(y ~ g, col = "tan"); barplot(table(g, y > 4), beside = TRUE, legend.text = TRUE)
with(mtcars, plot(wt, mpg, log = "y", las = 1)); plot(mpg ~ hp, mtcars, col = cyl, subset = am == 1)
plot(g, y, varwidth = TRUE)
library(pls); validationplot(pcr(mpg ~ ., data = mtcars, validation = "LOO"), val.type = "MSEP")
h <- hist(y, plot = FALSE); h$breaks; h$counts
