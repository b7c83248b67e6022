# Tibbles and grouped frames under the functions of base R
library(dplyr)
library(tibble)
tb <- tibble(name = c("a", "b", "c", "d", "b"), size = c(1.5, NA, 3, 4.25, NA), n = c(2, 4, 5, 9, 4), kind = factor(c("u", "v", "u", "v", "v")))
grouped <- group_by(tb, kind)
plain <- as.data.frame(tb)
kind_of <- function(d) class(d)[1]

# A column stays a frame, and rows are numbered afresh
tb[, 2]
tb[2:3, "n"]
tb[4, 3]
tb[, "n", drop = TRUE]
tb[[4, 3]]
tb[2, , drop = TRUE] %>% kind_of()
plain[2:3, "n"]
tb[c(4, 2), ]
tb[3, ]
tb[-1, 1:2]
tb[tb$size > 2, ]
tb[c(1, 7), ]
tail(tb, 2)
na.omit(tb)
unique(tb[5:1, ])
subset(tb, n > 4, n)
split(tb, tb$kind)
is.null(tb$na)
plain$na
second <- function(d) d[, 2]
c(kind_of(second(tb)), kind_of(second(plain)))
fit <- lm(n ~ size, tb)
predict(fit, tb[3:4, ])
predict(fit, plain[3:4, ])
as.matrix(tb[3:4, 2:3])

# One column, where a vector was meant
table(tb[, "kind"])
sum(tb[, 3])
unlist(tb[1:2, 3])
as.numeric(tb[1, 2])
tb[, 3] > 4
tb[tb[, 3] > 4, ]
tb[1, 3] + 1
for (i in 1:2) if (tb[i, "n"] == 4) print(i)
cor(tb[, 3], tb[, 3])
paste("It is", tb[1, 1])

# What stays a tibble
class(tb)
class(grouped)
c(inherits(tb, "tbl_df"), inherits(tb, "data.frame"), is.data.frame(grouped))
changed <- grouped
changed$twice <- changed$n * 2
changed[2, "size"] <- 0
changed[6, ] <- changed[1, ]
names(changed)[4] <- "sort"
summarise(changed, n = n())
changed[, -4] %>% kind_of()
numbers <- tb[2:3]
numbers[] <- lapply(numbers, sqrt)
numbers[is.na(numbers)] <- 0
numbers[2:3, 1]
sapply(list(cbind(tb, z = 1), cbind(grouped, z = 1), cbind(z = 1, tb), merge(tb, tb), data.frame(grouped)), kind_of)
sapply(list(rbind(tb, plain), rbind(plain, tb), rbind(grouped, tb), rbind(data.frame(), tb), rbind(tb, list("e", 1, 2, "u"))), kind_of)
sapply(list(transform(tb, z = 1), transform(tb, n = n + 1), aggregate(n ~ kind, tb, sum), head(grouped)), kind_of)
rbind(tb[4, ], tb[2, ])
do.call(rbind, split(tb, tb$kind))
do.call(rbind, split(grouped, tb$kind))
cbind(tb[4:5, 1:2], z = 1)[, 1]
print(tb, n = 20, width = Inf)
str(tb)
str(tibble(f = factor(c('a "b"', "c"))))
str(tibble(i = 1:30, x = 1:30 / 7, s = "text", l = TRUE, f = factor(1:30), d = as.Date("2024-01-01")))
str(list(one = tb[1, ], days = as.Date("2024-01-01") + 1:5))

# dplyr keeps the row labels that R holds as text
cars <- iris[c(7, 60, 120), ]
line <- lm(Sepal.Length ~ Petal.Width, iris)
data.frame(p = predict(line, cars)) %>% filter(p > 5)
data.frame(p = head(predict(line))) %>% arrange(desc(p))
as.data.frame(predict(line, cars, interval = "confidence")) %>% filter(fit > 5)
data.frame(cars[4:5], p = predict(line, cars)) %>% filter(p > 5)
cbind(cars[4:5], p = predict(line, cars)) %>% filter(p > 5)
data.frame(area = cars$Sepal.Length * cars$Sepal.Width) %>% filter(area < 15)
data.frame(area = iris$Sepal.Length * iris$Sepal.Width) %>% filter(area > 29)
found <- data.frame(y = cars$Sepal.Length, p = predict(line, cars))
rbind(found, found[0, ]) %>% filter(p > 5)
rownames(found) <- NULL
found[3:2, ] %>% filter(p > 5)
