# Where Python's own form would differ from R, though it looks the same.

# R drops a dimension, and the script asks whether it did.
d <- read.csv(text = "a,b\n1,x\n3,y\n5,z")
num <- d[, sapply(d, is.numeric)]
if (is.data.frame(num)) print(colMeans(num)) else print(mean(num))
d <- read.csv(text = "a,b\n1,2\n3,4\n5,6")
size <- function(x) if (is.null(dim(x))) length(x) else x[1, ]
size(d[, -1])
top <- function(x) { x <- as.matrix(x); x[1, ] }
top(d[, -1])
early <- function(x) { if (!is.data.frame(x)) return(-1); colMeans(x) }
early(d[, -1])
m <- matrix(c(1, 2, 3, 4, 5, 6), 3)
for (k in 0:2) { s <- m[m[, 1] > k, ]; if (sum(m[, 1] > k) > 1) print(colMeans(s)) else print(s) }
for (k in 1:2) { s <- m[m[, 1] > k, ]; print(s); s <- m; print(colSums(s)) }

# Names that repeat, and masks with names
d <- read.csv(text = "ID,id,c\n1,2,3\n4,5,6")
names(d) <- tolower(names(d))
sum(d$id)
colnames(d) <- c("u", "u", "v")
sum(d$u)
d <- read.csv(text = "a,a\n1,2\n4,5", check.names = FALSE)
mean(d$a)
d <- data.frame(a = 1:3, b = 4:6, c = 7:9)
num <- sapply(data.frame(c = c("x", "y"), b = c(1, 2), a = c(3, 4)), is.numeric)
d[num]

# A gap is filled with a value of another mode.
d <- read.csv(text = "ok,k,s\nTRUE,1.5,a\nNA,NA,NA\nFALSE,3,b")
d$ok[is.na(d$ok)] <- 0
d$k[is.na(d$k)] <- "Unknown"
d$s[is.na(d$s)] <- 0
str(d)

# Recycling
d <- data.frame(x = 1:8)
d$g <- rep(c("a", "b"), each = 2)
d$fold <- rep(1:2, 2)
d
m <- matrix(0, 4, 2)
m[, 1] <- c(0, 1)
m

# Numbers
x <- c(0, 1)
x * Inf > 0
big <- matrix(0, 20000, 5)
nrow(big) * ncol(big)
x <- c(5, 6, 7)
for (i in 1:3) print(x[1:(i - 1)])

# A vector that a loop fills
n <- 5
r <- c()
for (i in 1:(n / 2)) r[i] <- i * 2
r
x <- 3
for (i in 1:x) x[i] <- i * 2
x

# Names
mean <- function(x) "mine"
rm(mean)
mean(1:3)
centre <- function(x, median = mean) median(x)
centre(c(1, 2, 9))
k <- 2
switch(k, a = "first", b = "second")
w <- read.csv(text = "T,p\n2,1\n5,0")
with(w, T * 2)
subset(w, T > 3)
late <- function(x, n = length(x)) { x <- x[1:2]; n }
late(1:5)
share <- function(x, of = total) { total <- sum(x); x / of }
share(c(1, 3))
first <- read.csv(text = "left\n1\n2")
second <- read.csv(text = "right\n3\n4")
attach(first)
attach(second)
attach(mtcars)
sum(left) + sum(right) + sum(mpg)
set.seed(1)
vote <- class::knn(iris[, 1:4], iris[c(1, 70, 84), 1:4], iris$Species, k = 5, prob = TRUE)
attr(vote, "prob")
pairs(~ mpg + wt, mtcars)

# One date
as.Date("2024-03-15") + 30
as.Date("2024-03-15")

# Short factors and sequences, and ranges that reach zero
d <- data.frame(i = 1:6)
d$f <- factor(rep(c("a", "b"), each = 1))
d$g <- gl(3, 1)
d$s <- seq(10, 30, by = 10)
d$k <- rep(c(TRUE, FALSE, NA), length.out = 3)
d
x <- c(5, 3, 8, 1)
n <- length(x)
x[n:0]
n <- sum(x > 100)
x[1:n]
