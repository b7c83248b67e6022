# Values that go through R's own files, and the names that load brings
d <- data.frame(n = c(2, NA, 5), size = factor(c("s", NA, "l"), c("s", "l", "xl")), row.names = c("a", "b", "c"))
d$day <- as.Date(c("2020-01-31", NA, "2021-12-01"))
saveRDS(d, "d.rds")
kept <- readRDS("d.rds")
kept
str(kept)
saveRDS(list(m = matrix(1:4, 2), v = c(a = 1, b = NaN), t = table(am = mtcars$am, vs = mtcars$vs)), "list.rds")
readRDS("list.rds")
fit <- glm(am ~ wt, binomial, mtcars)
saveRDS(fit, "fit.rds")
again <- readRDS("fit.rds")
predict(again, data.frame(wt = 3), type = "response")
coef(again)

df <- mtcars[1:20, c("mpg", "wt", "am")]
cutoff <- 3
cars <- "mine"
heavy <- function() sum(df$wt > cutoff)
save(df, cutoff, cars, file = "first.RData")
df <- head(df, 2)
cutoff <- 1
untouched <- 7
load("first.RData")
c(nrow(df), heavy(), untouched)
cars

data <- iris
x <- 1:5
y <- c(2, 4, 5, 4, 9)
save(data, x, y, file = "second.RData")
df$mpg <- 0
rm(data, x, y)
load("second.RData")
df$mpg[1]
dim(data)
data$big <- data$Sepal.Length > 5.5
coef(glm(big ~ Petal.Length, family = binomial, data = data))
sapply(data[1:2], mean)
coef(lm(y ~ x))
for (turn in 1:2) {
  if (file.exists("cache.RData")) {
    load("cache.RData")
  } else {
    slow <- turn * 10
    save(slow, file = "cache.RData")
  }
  print(slow)
  slow <- 0
}
