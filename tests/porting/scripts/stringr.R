library(dplyr)
library(stringr)
x <- c(p = "a b", q = NA, r = "")
str_detect(x, "a")
str_detect(c("a", "b"), c("a", "c"), negate = TRUE)
str_detect(c("a.b", "aXb"), fixed("."))
str_detect("Straße", regex("STRASSE", ignore_case = TRUE))
str_starts(c("ab", "ba"), "x|b")
str_ends(c("ab\n", "b."), "b")
str_ends(c("ab", "b."), fixed("."))
str_subset(x, "a", negate = TRUE)
str_which(names(iris), "^Petal")
str_count(x, "\\w")
str_count(x)
str_replace(x, "(a) (b)", "\\2$1\\1\\0\\\\")
str_replace(c("a", "b"), "a", NA_character_)
str_replace("ab", fixed("a"), "\\1")
str_replace_all("abc", "b*", "-")
str_replace_all(x, c(a = "b", b = "c"))
str_remove_all(c("$1,200.50", "12%"), "[$,%]")
str_remove(factor("1. Married"), "^\\d\\. ")
str_extract(c("36 months", "none"), "[0-9]+")
str_extract("Smith, Mr. J", ", (\\w+)\\.", group = 1)
str_extract("cost: 45", "(?<=: )\\d{1,3}")
str_extract_all(x, "\\w")
str_extract_all(x, "\\w", simplify = TRUE)
for (p in c("[[:punct:]]", "[:alpha:]+", "[^[:alnum:] -]", "[\\w-.]+", "[a-c-z]", "[]$]", "\\s", "\\bb", ".$", "\\p{Lu}", "(?i)é")) {
  print(str_extract_all("a-b_c.z $+É1]!\r\n", p)[[1]])
}
str_sub(x, -1)
str_sub("abcdef", c(0, -9, 3, 5), c(2, 2, -2, 99))
str_sub(12345, 2, 3)
str_c(x, "z")
str_c("n", c(1, 1e5), TRUE, sep = "-", collapse = "+")
str_c(character(), "a")
str_c(x, collapse = "")
str_flatten(x, ", ", na.rm = TRUE)
str_replace_na(x, "?")
str_length(x)
str_trim(c(" a ", "\tb\n"), "left")
str_squish("  a \n b ")
str_pad(x, 6, "both", "*")
str_pad(c(7, 1234), 3, pad = "0")
str_to_upper("ßa")
str_to_lower(iris$Species[1])
str_to_title("o'neil mc-x a_b 1st a.b x,y 3.5kg ABC _a 'tis a1b 1'b é")
str_split(x, " ")
str_split("abc", "")
str_split("a,b,c", ",", n = 2)[[1]]
str_split(c("a-b", "c"), "-", simplify = TRUE)[, 2]
str_split_fixed(x, " ", 3)
str_split_i(x, " ", -1)
word(x, 2)
word("one two three", 2, -1)
word("a_b", 1, sep = fixed("_"))
mtcars %>%
  mutate(name = rownames(mtcars), maker = word(name, 1), long = str_length(name) > 10) %>%
  filter(str_detect(name, "^M"), !str_detect(name, "\\d{3}")) %>%
  select(maker, long)
accuracy <- 2 / 3
k <- 1:2
print(str_glue("Accuracy: {round(accuracy, 2)}, {{or}} {accuracy}"))
print(glue::glue("k = {k}, ", "{paste(c('a', '}'), collapse = '')} {NA}"))
cat(str_glue("
    first {k[1]}
      second

    third
    "), "\n")
cat(str_glue(" kept {nrow(iris)}\n"), str_glue(" kept "), "\n")
tibble(a = 1:2) %>% mutate(b = str_glue("row {a}")) %>% pull(b) %>% nchar()
