# What R lets pass in a picture, and the values that pictures give.
plot(mtcars$wt, mtcars$mpg, col = c("red", "blue"), pch = 1:5, xaxt = "none", bty = "7", data = mtcars)
abline(lm(mpg ~ wt + hp, mtcars), lwd = "2")
points(3, 20, xlab = "ignored")
text(3, 25, c("a", "b"))
grid(5, NA)
box()
title("Cars", "and their weights")
plot(as.Date("2020-01-01") + 0:3, 1:4, type = "l")
plot(sin, -pi, pi)
plot(lm(mpg ~ wt, mtcars), which = 1, lwd = 2)
plot(table(mtcars$cyl), col = "red")
pairs(mtcars[, 1:3], col = 1:3, las = 1)
ticks <- function(...) axis(1, ...)
ticks(las = 2, tck = 0.1)
matplot(cbind(1:3, 4:6), type = c("l", "p"))
print(plot(1:3, col = 1:2))

middles <- barplot(table(mtcars$gear), pch = 2)
text(middles, 1, c("a", "b", "c"))
middles
print(barplot(table(mtcars$am, mtcars$gear), beside = TRUE))
barplot(table(mtcars$am, mtcars$gear), plot = FALSE)
print(barplot(mpg ~ cyl, data = aggregate(mpg ~ cyl, mtcars, mean)))

h <- hist(mtcars$mpg)
names(h)
class(h)
h$xname
h$density <- h$counts / sum(h$counts)
plot(h, freq = FALSE)
h$density
boxplot(hp ~ am, mtcars, plot = FALSE)
boxplot(resid(lm(hp ~ wt, mtcars)))$out
boxplot(mtcars$hp)$out
boxplot(mtcars$hp / mtcars$cyl)$out
qqnorm(c(3, 1, 2), plot.it = FALSE)$x
qqnorm(mtcars$hp[1:3])$y
curve(x^2, 0, 1, n = 3)$y

rgb(c(0, 0.5), 0.25, 1, alpha = 0.3)
rgb(255, 127.6, 0, maxColorValue = 255)
gray(0:4 / 4)
rainbow(7)

# Arguments that nothing reads.
summary(mtcars[, 1:2], iris)
summary(mtcars$mpg, mtcars$hp)
mean(1, 2, 3)
unique(c(1, 1, 2), na.rm = TRUE)
coef(lm(mpg ~ wt, mtcars), digits = 2)
t.test(mtcars$mpg, mu = 20, data = mtcars)$p.value
