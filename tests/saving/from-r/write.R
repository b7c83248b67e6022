# Writes values.RData, in this folder. test_r_files.py reads it, and has R compare what statclf writes.
frame <- data.frame(
  n = c(2L, NA, 5L), x = c(1 / 3, NA, NaN), ok = c(TRUE, NA, FALSE), word = c("é", NA, ""),
  size = factor(c("s", NA, "l"), c("s", "l", "xl"), ordered = TRUE), day = as.Date(c("2020-01-31", NA, "1921-12-01")),
  at = as.POSIXct(c("2020-01-31 10:00:01", NA, "2020-07-01 00:00:00"), tz = "Europe/Paris")
)
chosen <- frame[c(3, 1), ]
empty <- frame[0, ]
labelled <- data.frame(x = 1:2, row.names = c("7", "9"))
tidy <- tibble::as_tibble(frame)
latin <- iconv("café", "UTF-8", "latin1")
deferred <- as.character(c(1.5, 1e5, NA))
nested <- list(range = 1:10, one = 1L, 2, none = NULL, named = c(a = 1, b = NA), bare = list("a", TRUE))
grid <- matrix(c(1.5, 2, 3, 4), 2, dimnames = list(NULL, c("a", "b")))
counts <- table(am = mtcars$am, vs = mtcars$vs)
fit <- lm(dist ~ speed, head(cars))
save(list = ls(), file = "values.RData", compress = "xz")
