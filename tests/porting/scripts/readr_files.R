# readr's readers and writers, and base R's writers
library(readr)
lines <- c(
  'Plot ID,sown,yield kg,wet,,cost,cost,note',
  '007,2021-03-14,"1,204.5",T,,1e3,5, fine ',
  '',
  '012,2021/04/02,98,false,,-Inf,NA,"a ""b"", c"',
  ',,,,,,,',
  '130,,"2,000",t,,NaN,7,NA'
)
writeLines(lines, "plots.csv")
plots <- read_csv("plots.csv", show_col_types = FALSE)
plots
sapply(plots, class)
is.nan(plots$cost...6)
plots[, "wet"]
read_csv("plots.csv", col_types = "iD_l---f")
levels(read_csv("plots.csv", col_types = cols_only(note = col_factor(), `Plot ID` = "d"))$note)
sapply(read_csv("plots.csv", col_types = cols(.default = col_character(), wet = col_skip())), class)
sapply(read_csv("plots.csv", col_types = list(`yield kg` = "c")), class)
read_csv("plots.csv", skip = 1, n_max = 2, col_names = c("id", "day"))
read_csv("plots.csv", col_select = c(sown, plot = `Plot ID`, starts_with("w")))
read_csv("plots.csv", na = c("", "NA", "98", "fine"), col_select = 3:4)
names(read_csv("plots.csv", name_repair = "minimal"))
read_csv(I("a,b\n"))
read_csv("# made by a scale\nkg,day\n1.5,01/02/2021 # wet\n2,31/02/2021", comment = "#",
         col_types = cols(day = col_date("%d/%m/%Y")))
read_csv("a,b,c\n1,2\n3,4,5")
read_csv2("kg;cost\n1,5;1.204,25\n2;30")
read_delim("a|b\n x | 1\ny|2")
read_delim("a;b\n x ; 1,5\ny;2", delim = ";", escape_double = FALSE, trim_ws = TRUE, locale = locale(decimal_mark = ","))
read_tsv("a\tb\n1\t\n\t\n \n2\tx y")
read_table("x  y x\n 1 a\t007\n\nNA b 8")
levels(read_csv("size\nsmall\nhuge\nlarge", col_types = cols(col_factor(c("large", "small"), ordered = TRUE)))$size)
c(parse_number(c("$1,250.50", "36 months", "a-3b", "1e3x", "none", NA, "", "12%")))
parse_number("1.234,5 kg", locale = locale(decimal_mark = ","))

d <- data.frame(
  n = c(100000L, NA, 3L), x = c(1 / 3, NaN, 1e5), ok = c(TRUE, NA, FALSE), word = c('a "b"', NA, "c,d"),
  size = factor(c("s", "l", NA)), day = as.Date(c("2020-01-31", NA, "2021-12-01"))
)
write.csv(d)
write.csv(d[3:2, ], quote = FALSE, na = "")
write.csv2(d, row.names = FALSE)
write.table(d)
write.table(head(mtcars[1:2], 2), sep = "\t", col.names = NA, quote = FALSE)
write.csv(matrix(1:4, 2))
write.csv(c(a = 1.5, b = 2))
write.csv(table(mtcars$am, mtcars$vs))
write.csv(table(mtcars$am))
write.csv(coef(summary(lm(dist ~ speed, cars)))[, 1:2])
write.csv(d[0, 1:2])
write.table(d[1:2], "log.txt", row.names = FALSE)
write.table(d[1:2], "log.txt", row.names = FALSE, col.names = FALSE, append = TRUE)
cat("the end\n", file = "log.txt", append = TRUE)
readLines("log.txt")
write_csv(d, "d.csv")
writeLines(readLines("d.csv"))
write_tsv(d[-4], "d.tsv.gz", na = "")
read_tsv("d.tsv.gz")
dir.create("out")
write_delim(d, file.path("out", "B.csv"), delim = ";")
readLines("out/B.csv", n = 2)
list.files(pattern = "\\.csv$", recursive = TRUE)
list.files("out", "*.csv", full.names = TRUE)
list.files("nowhere")
path <- tempfile(fileext = ".csv")
write.csv(d, path, row.names = FALSE)
str(read.csv(path))
Sys.getenv("NO_SUCH_VARIABLE", "none")
