library(data.table)
d <- fread("id,g,x,y\n1,b,1.5,0\n2,B,NA,1\n3,a,3.25,1\n4,,4,0\n5,b,-2,1\n6,NA,2,")
plain <- as.data.frame(d)
d
str(d)
picked <- c(2, 4)
d[-picked]
d[d$x > 2, ]
plain[plain$x > 2, ]
d[x > 0 & y > 0, c("id", "x")]
d[order(g), 2]
d[, -c("id", "g")]
wanted <- c("x", "y")
d[1:2, ..wanted]
second <- function(table) table[2]
lapply(list(d, plain), second)
tail(na.omit(rbind(d, d)), 2)
cbind(d$x, d)[1]
class(dplyr::filter(dplyr::select(d, x), x > 2))
class(dplyr::summarise(d, n = length(x)))
fwrite(merge(d, data.frame(g = c("b", "z", "B"), w = 1:3), by = "g", all = TRUE))
residuals(lm(y ~ x, d[-1, ]))
d$id <- 3
d[is.na(d$y), "y"] <- 0
d$g <- NULL
d[5:6]
data.table(n = 1:101, picked[1], f = factor("u"))
as.data.table(mtcars[1:20, 1:2], keep.rownames = TRUE)
d[0]
fwrite(data.frame(x = c(1e5, 123456, 1e-4, 1 / 3, NA), i = 100000L, s = c("", NA, "a,b", 'q"', "a b")))
fwrite(data.frame(s = c("a", NA), day = as.Date("2020-01-02")), na = "NA", sep = "\t")
str(fread('a|b|c|d\n"NA"|true|T|#N/A\nNA|false|F|1\n"x""y"||T|2', data.table = FALSE))
fread("1.5 u\n2 v")
levels(fread("g\nb\nB\na", stringsAsFactors = TRUE)$g)
fread("a;b;c\n1;2,5;007\n2;3,5;1", select = c("c", "b"), colClasses = list(character = "c"), nrows = 1)
u <- data.table(a = c(1.5, 2.5), b = c(4.5, 0.5))
cumsum(u)[1]
sweep(u, 2, c(1, 2))[1]
prop.table(u)[1]
by(u, c("p", "q"), function(part) part[1])[[2]]
dplyr::bind_cols(z = c(0.5, 1), u)[1]
identical(u, as.data.frame(u))
dimnames(u)
m <- data.table(word = c("b", "A", "a", "B"), rank = 0.5)
m[order(word), "rank"] <- c(1.5, 2, 3, 4)
m[base::order(word)]
fread("n,v\n100000,1.#INF\n,2")
fread("1,2\n3,4\n5,u", nrows = 2)
fwrite(data.frame(n = as.integer(1e5)))
sapply(list(matrix(1:6, 2)), "[", , 2)
components <- prcomp(iris[, -5])
abs(head(components$x, 2))
abs(predict(components, iris)[1:2, ])
predict(MASS::qda(iris[, -5], iris$Species), iris[, -5])$posterior[71:72, ]
