# Integers stay integers.
x <- 1:10
class(x)
class(x * 2)
class(x * 2L)
class(x / 2L)
class(x + x)
class(sum(x))
class(mean(x))
class(length(x))
class(x[2])
class(max(x))
class(-x)
class(x %/% 2L)
class(c(1L, 2L))
class(c(1L, 2.5))
class(c(1, "a"))
class(c(TRUE, 1L))
class(TRUE + TRUE)
class(NULL)
class(NA_character_)
class(NA_real_)
class(c(NA, NA))
class(seq(1, 10))
class(seq(1, 10, by = 2))
class(seq_len(3))
class(rep(1L, 3))
class(matrix(1:4, 2)[1, ])
x[x > 100]
x[2] <- 2.5
x
class(x)

# So they do in lists and frames.
n <- 5L
class(n)
class(n + 1)
class(n + 1L)
str(n)
str(list(a = 1L, b = 2, c = "z", d = NA, e = 1:3))
d <- data.frame(id = 1:3, v = c(1.5, 2, 3), k = 7L)
str(d)
sapply(d, class)
d$w <- d$id * 2
d$z <- d$id + d$k
sapply(d, class)
identical(c(a = 1), c(a = 1))
identical(1:3, c(1, 2, 3))
identical(as.numeric(1:3), c(1, 2, 3))
identical(NULL, c())
identical(nrow(d), 3L)
identical(nrow(d), 3)
all.equal(1L, 1)
isTRUE(all.equal(0.1 + 0.2, 0.3))
0.1 + 0.2 == 0.3

# An integer is written in full.
100000
100000L
1e5 + 1
c(1e5, 2e5)
paste(100000L)
paste(1e5)
cat(100000, 100000L, 1e-4, 123456789, 1234567890123, "\n")
x <- 99999:100001
x[2]
x * 10
x + 1L
paste("n", 2e5)
nrow(mtcars) * 100000
nrow(mtcars) * 3125L
length(1:100000)
area <- function(a, b) a * b
area(400L, 500L)
.Machine$integer.max

# Arithmetic at its edges.
g <- function(a, b) a * b
g(400, 500)
5 %/% 2
-5 %/% 2
-5 %% 3
5 %% -3
5.5 %% 2
5 %% 0
5 %/% 0
5L %/% 0L
1 / 0
-1 / 0
0 / 0
c(0, 1, -1) / 0
sqrt(-1)
log(0)
log(-1)
0 * Inf
Inf - Inf
(-8)^(1/3)
2^1024
2^-1
10^-5
NA + 1
NA^0
NA > 1
NA & FALSE
NA || TRUE
TRUE && NA
is.na(NaN)
is.nan(NA)
is.nan(c(0 / 0, 1))

# Division by zero.
a <- c(0, 2, 4); b <- c(0, 1, 0)
a / b
is.na(a / b)
mean(a / b, na.rm = TRUE)
rate <- function(hit, n) hit / n
rate(0, 0)
rate(3, 0)
rate(c(1, 0), c(2, 0))
odds <- function(p) p / (1 - p)
odds(1)
for (k in 0:2) print(1 / k)
z <- function(v) (v - mean(v)) / sd(v)
z(c(2, 2, 2))
z(5)
v <- c(3, 3, 3)
(v - min(v)) / (max(v) - min(v))
mtcars$am[1:6] / mtcars$vs[1:6]
mean(numeric(0))
sum(NULL)
max(c(NA, 1), na.rm = TRUE)

# Changing the type.
as.numeric(c("1", "x", " 2.5 ", "1e3", "", NA))
as.integer("12.7")
as.integer(c("3", "a"))
as.integer(TRUE)
as.integer(factor(c("10", "20")))
as.numeric(as.character(factor(c("10", "20"))))
as.logical(c("yes", "TRUE", "T", "0"))
as.logical(0:2)
as.character(c(1.0, 2.50, 1e6, 1e-5, 1/3))
as.character(TRUE)
as.character(NA)
as.character(123456.7)
as.numeric("1,000")
sapply(c("1", "b"), as.numeric)
sapply(list("4", "5"), as.integer)
as.vector(matrix(1:4, 2))
as.numeric(list(1, 2))
as.character(list(1, "a", TRUE))
"1" == 1
"a" < "B"
TRUE == "TRUE"
"10" < "9"
c(1, TRUE, NA)
c("a", 1, TRUE)

# Empty vectors keep their type.
character(0)
integer(0)
numeric(0)
logical(0)
x <- c("a", "b")
x[x == "z"]
x[0]
which(x == "z")
nchar(character(0))
length(character(0))
paste(character(0), collapse = "")
sum(integer(0))
rev(NULL)
list()
NULL
c()
NULL > 1
numeric(0) + 1
is.null(c())
is.na(NULL)
any(logical(0))
all(logical(0))
ifelse(logical(0), 1, 2)

# Dates.
d1 <- as.Date("2023-01-31"); d2 <- as.Date("2023-03-01")
d2 - d1
as.numeric(d2 - d1)
d1 + 0:3
d1 - 1
d1 < d2
d1 == "2023-01-31"
class(d1)
as.numeric(d1)
as.character(d1)
paste("due", d2)
format(d1, "%d/%m/%Y")
format(d1, "%A %d %B %Y")
format(c(d1, d2), "%b")
weekdays(d1)
months(c(d1, d2))
difftime(d2, d1)
difftime(d2, d1, units = "weeks")
as.numeric(difftime(d2, d1, units = "days")) / 7
seq(d1, by = "month", length.out = 3)
seq(d1, d2, by = "week")
seq(d1, d2, by = 10)
days <- c(d2, d1, d1 + 10)
days
sort(days)
diff(sort(days))
range(days)
min(days)
mean(days)
max(days) - min(days)
days - d1
mean(days - d1)
days[days > d1]
length(days)
rev(days)
order(days)
which.max(days)
str(days)
cat(d1, "\n")
for (d in days) print(d)
print(d2 - d1)
(d2 - d1) > 10
is.na(as.Date("2023-02-30", "%Y-%m-%d"))
as.Date("2023/1/5")
as.Date("5 Jan 2023", format = "%d %b %Y")
as.Date("January 5, 2023", format = "%B %d, %Y")
as.Date("20230105", "%Y%m%d")
as.Date(19000, origin = "1970-01-01")
as.Date(c("2023-01-01", NA))
as.Date(factor("2023-01-01"))
ifelse(days > d1, days, NA)
table(format(days, "%m"))
unique(c(d1, d1))
list(a = d1)
summary(days)

# Dates in a frame.
p <- data.frame(start = c("2022-01-01", "2022-06-15"), end = c("2022-03-01", "2023-01-01"), y = c(1, 2))
p$start <- as.Date(p$start); p$end <- as.Date(p$end)
p
str(p)
p$end - p$start
p$len <- as.numeric(p$end - p$start)
p$len
p[p$start > "2022-02-01", ]
p[order(p$end, decreasing = TRUE), ]
subset(p, end < as.Date("2022-12-01"))
p$start[2]
p[1, "end"]
p$year <- as.numeric(format(p$end, "%Y"))
p$year
p
sapply(p, class)

# ifelse computes only the branches that it takes.
x <- c(a = 1, b = -2, c = NA)
ifelse(x > 0, "pos", "neg")
ifelse(x > 0, x, 0)
ifelse(TRUE, 1:3, 0)
ifelse(NA, 1, 2)
ifelse(c(TRUE, FALSE), c("a", "b"), NA)
ifelse(matrix(1:4, 2) > 2, 1, 0)
f <- factor(c("lo", "hi", "lo"))
ifelse(f == "lo", f, "none")
ifelse(f == "lo", as.character(f), "none")
ifelse(iris$Sepal.Length[1:3] > 5, iris$Species[1:3], NA)
k <- 3
ifelse(k > 2, msg <- "big", msg <- "small")
msg
ifelse(k > 5, print("a"), print("b"))
ifelse(k > 0, "ok", stop("bad"))
set.seed(3); ifelse(1:3 > 5, runif(3), 0); runif(1)
ifelse(1:4 %% 2 == 0, TRUE, FALSE)
ifelse(1:3 > 1, ifelse(1:3 > 2, "c", "b"), "a")

# Functions.
fib <- function(n) if (n < 2) n else fib(n - 1) + fib(n - 2)
fib(15)
sapply(1:6, fib)
fact <- function(n) { if (n == 0) return(1); n * fact(n - 1) }
fact(20)
fact(171)
opt <- function(a, b = NULL) if (is.null(b)) a else a + b
opt(1); opt(1, 2); opt(1, NULL)
m <- function(a, b) if (missing(b)) "none" else "some"
m(1); m(1, 2); m(1, NULL)
w <- function(x, n = length(x)) { x <- c(x, 0); n }
w(1:3)
cnt <- function() { i <- 0; function() { i <<- i + 1; i } }
c1 <- cnt(); c1(); c1()
dots <- function(...) sum(...)
dots(1, 2, 3)
nm <- function(...) names(list(...))
nm(a = 1, b.c = 2)
len <- function(...) length(c(...))
len()
inv <- function() invisible(5)
inv()
print(inv())
(inv())
y <- inv(); y
asg <- function() z <- 3
asg()
print(asg())
(function(x) x^2)(4)
sq <- \(x) x^2
sq(3)
compose <- function(f, g) function(x) g(f(x))
compose(sqrt, abs)(4)
apply2 <- function(f, ...) f(...)
apply2(mean, c(1, NA, 3), na.rm = TRUE)
apply2(paste, "a", "b", sep = "-")

# Branches and loops.
switch("b", a = 1, b = 2)
switch("z", a = 1, 3)
switch("z", a = 1)
switch(2, "x", "y")
switch(4, "x", "y")
sw <- function(k) switch(k, a = , b = "ab", c = { "c" }, stop("no"))
sw("a"); sw("c")
sapply(1:2, function(i) switch(i, first = "u", second = "v"))
i <- 0
repeat { i <- i + 1; if (i >= 3) break }
i
while (i > 0) i <- i - 1
i
for (j in c(a = 1, b = 2)) print(j)
for (j in list(1, "a", NULL)) print(j)
for (j in NULL) print(j)
for (j in 1:0) print(j)
for (j in seq(2, 6, 2)) { if (j == 4) next; cat(j, "") }
j
for (f in factor(c("u", "v"))) print(f)
for (v in matrix(1:4, 2)) cat(v, "")
for (b in c(TRUE, NA)) print(b)
r <- if (FALSE) 1
r
if (1) "yes" else "no"
if ("TRUE" == TRUE) "same"
tot <- 0; for (i in 1:100000) tot <- tot + i
tot
i
p <- 1; for (i in 1:25) p <- p * i
p
whole <- 0L; for (turn in 1:10) whole <- whole + turn
class(whole)

# Printing.
cat(1:5, sep = ", "); cat("\n")
cat(pi, exp(10), 1/3, "\n")
cat(TRUE, NA, NULL, "x\n")
cat("a\n", "b\n")
cat("a", "b", sep = "\n")
cat("", "x", "\n")
cat(character(0), "x", "\n")
cat(factor(c("u", "v")), "\n")
cat("x", fill = TRUE)
cat(1e-20, 1e15, 1e16, 0.00001234, "\n")
print(pi, digits = 3)
print(c(1.123456789, 123456.789))
print("a", quote = FALSE)
print(c(a = "x"), quote = FALSE)
print(matrix(c("a", "b"), 1), quote = FALSE)
print(NULL)
print(c(0.001, 0.0001234), digits = 2)
print(table(c(1, 1, 2)))
print(head(iris, 2), row.names = FALSE)
1e-300 * 1e-300
c(1.5, NA, Inf)
1 - 1e-10
22 / 7 * 1000
c(123456789, 0.1)
"a\"b\\c\n"
list(1, list(2, x = NULL))
list(f = mean(1:3), m = matrix(1:4, 2), d = data.frame(a = 1))

# Options.
options(scipen = 999)
1e10
c(1e-8, 1)
paste(1e5)
t.test(mtcars$mpg)
options(scipen = 0)
old <- options(digits = 3)
pi
options(old)
pi

# Logic, functions by name, and sequences.
!c(1, 0, NA)
xor(TRUE, c(TRUE, FALSE))
c(TRUE, FALSE) + c(TRUE, TRUE)
c(TRUE, FALSE) - TRUE
-c(TRUE, FALSE)
sum(c(TRUE, NA), na.rm = TRUE)
1:6 + 1:2
1:6 * 1:4
1:3 == c(1, 5, 3)
any(c(FALSE, NA))
all(c(TRUE, NA))
isTRUE(NA)
which(c(a = TRUE, b = NA, c = TRUE))
which.max(c(1, NA, 3))
which.max(c(FALSE, TRUE))
is.na(list(1, NA, c(NA, NA)))
is.na(data.frame(a = c(1, NA)))
is.finite(c(1, NA, Inf))
is.finite("a")
complete.cases(data.frame(a = c(1, NA), b = 1))
mean(na.omit(c(1, NA, 3)))
anyNA(list(1, NA))
factor(c(1, 2)) > 1
sapply(list(1:2, 3:4), "[", 1)
sapply(list(1:2, 3:4), `[[`, 2)
outer(1:2, 1:2, "+")
do.call("+", list(1, 2))
mapply(`*`, 1:2, 3:4)
`+`(1, 2)
sapply(1:2, print)
sapply(1:2, identity)
lapply(1:2, "sqrt")
apply(matrix(1:4, 2), 1, "sum")
-2^2
-1:2
1:3^2
2:1 / 2
0.5:3
seq(5)
seq(2, 11, length.out = 4)
seq(10, 1, by = -3)
seq(0)
seq(c(4, 5))
seq(1, 10, 2.5)
seq(to = 5)
seq(length.out = 3)
seq(1, 1, by = 0)

# Printouts that keep their names and their class.
names(which.max(data.frame(a = 1, b = 5)[1, ]))
nrow(subset(mtcars, cyl = 4))
structure(list(a = 1), class = "mine")
summary(mtcars$mpg) * 2
options(show.signif.stars = FALSE)
anova(lm(mpg ~ wt, mtcars))
options(show.signif.stars = TRUE)

# Integers overflow, and doubles reach Inf.
hits <- table(rep(1:2, each = 600), rep(c(1, 2, 2, 1), c(500, 100, 450, 150)))
tp <- hits[1, 1]; fp <- hits[1, 2]; fn <- hits[2, 1]; tn <- hits[2, 2]
(tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
as.numeric(tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
grown <- 10; while (is.finite(grown)) grown <- grown^2
grown
exp(1000) / exp(1000)
paste("Precision:", 0 / 0)
format(nrow(iris), nsmall = 2)
class(data.frame(a = 1:3)$a * 2L)
class(cumsum(abs(-1:1)))

# Arguments and defaults.
weigh <- function(v, w = rep(1, length(v))) if (is.null(w)) "none" else sum(v * w)
weigh(1:3); weigh(1:3, names(1:3))
noisy <- function(n, e = rnorm(n)) { u <- runif(n); u + e }
set.seed(1); noisy(2)
set.seed(1); cor(rnorm(5), runif(5))
set.seed(1); tapply(rnorm(9), sample(2, 9, TRUE), mean)
thrifty <- function(cars) cars$mpg > 30
which(thrifty(mtcars))
vapply(c(1, 4), "sqrt", 1)
for (choice in list("b", 1)) print(switch(choice, a = "first", b = "second"))

# A matrix is counted cell by cell, and a missing position chooses one value.
table(is.na(data.frame(a = c(1, NA, 3), b = c(NA, NA, 1))))
gaps <- is.na(iris); table(gaps)
three <- c(3, 8, 1)
three[which(three > 10)[1]]
three[NA]
three[NA_integer_]
head(iris, 3)[which(three > 10)[1], ]
grades <- c(); for (at in c(1, NA, 3)) grades <- c(grades, c("F", "C", "A")[at])
grades

# Dates are whole days, and become numbers where R drops their class.
first <- as.Date("2020-01-01")
first + 365.25 / 2
first - 0.5
first + (as.Date("2020-02-01") - first) / 2
as.Date(18276.5)
due <- c(); for (week in 1:3) due <- c(due, first + 7 * week)
due
unlist(list(first, first + 1))
format(round(100, 2), nsmall = 2)
((first + c(10, 20)) - first)[2]
