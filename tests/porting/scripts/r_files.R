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

# Loaded variables among columns
library(dplyr)
plots <- data.frame(a = c(1, 2, 3, 5), b = c(2, 3, 7, 8), g = c("u", "v", "u", "v"))
limit <- 4
power <- 2
save(list = c("plots", "limit", "power"), file = "third.RData")
rm(plots, limit, power)
load("third.RData", verbose = TRUE)
plots %>% filter(a < limit) %>% group_by(g) %>% summarise(m = mean(b) * power)
subset(plots, a < limit)
with(plots, a * power)
coef(lm(b ~ I(a^power), plots))
coef(lm(b ~ I(a^power + untouched), plots))

# Types and names that a file keeps
gap <- c(100000L, NA)
paste(gap)
saveRDS(c(1L, NA), "gap.rds")
saveRDS(data.frame(y = c(1L, NA)), "frame.rds")
c(class(readRDS("gap.rds")), class(readRDS("frame.rds")$y))
saveRDS(tapply(mtcars$mpg, mtcars$am, max), "way.rds")
dim(readRDS("way.rds"))
write.csv(rbind(a = 1:2, a = 3:4))
write.csv(cbind(a = 1:2, 3:4))
write.csv(summary(women))
readr::write_csv(data.frame(id = c(100000L, NA), b = 1:2), "ids.csv")
readr::write_csv2(data.frame(x = c(1.5, NA), s = c("a;b", "c.d")), "commas.csv")
readLines("commas.csv")
paste(readr::read_csv("ids.csv", col_types = "ii")$id)
lapply("ids.csv", readr::read_csv, show_col_types = FALSE, progress = FALSE)[[1]]$b
class(readr::read_delim("a;b\n 2021-03-14;1\n", ";", show_col_types = FALSE)$a)
