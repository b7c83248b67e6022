# tidyr's verbs, and reshape2's melt
library(dplyr)
library(tidyr)
scores <- tibble(
  who = c("bo", "Al", "cy", "Al"),
  term = factor(c("spring", "spring", "autumn", "autumn"), levels = c("spring", "summer", "autumn")),
  exam_1 = c(3, NA, 5, 6), exam_2 = 1:4, quiz_1 = c(NA, NA, 0.5, 1)
)
cars <- data.frame(mtcars[1:3, 1:2], code = c("a-1", "b-2-x", "c"))

# Missing values
drop_na(scores)
scores %>% drop_na(starts_with("exam"))
drop_na(head(airquality, 7))
drop_na(cars)
replace_na(scores, list(exam_1 = 0, quiz_1 = -1, absent = 2))
scores %>% mutate(across(where(is.numeric), ~ replace_na(.x, 0)))
replace_na(c("u", NA), "none")
class(replace_na(as.integer(c(1, NA)), 0))
fill(scores, exam_1, quiz_1)
scores %>% group_by(who) %>% fill(exam_1:quiz_1, .direction = "downup")

# Longer
long <- pivot_longer(scores, exam_1:quiz_1, values_drop_na = TRUE)
long
pivot_longer(scores[1:2, ], -c(who, term), names_to = c("kind", "round"), names_sep = "_", cols_vary = "slowest")
pivot_longer(scores, !who:term, names_to = c(".value", "round"), names_pattern = "(.*)_(.)")
pivot_longer(scores[1, ], starts_with("exam"), names_prefix = "exam_", names_transform = list(name = as.integer)) %>% sapply(class)
pivot_longer(cars, everything(), values_transform = as.character, names_to = "what", values_to = "is")
scores %>% group_by(term) %>% pivot_longer(c(exam_1, exam_2)) %>% summarise(total = sum(value, na.rm = TRUE))
gather(cars)
gather(cars, "what", "is", mpg:cyl)
gather(scores, test, mark, -who, -term, na.rm = TRUE)
levels(gather(scores, key = test, value = mark, quiz_1, exam_1, factor_key = TRUE)$test)
gather(scores[1:2]) %>% sapply(class)
gather(scores[2]) %>% sapply(class)
gather(data.frame(a = factor(1:2), b = factor(2:1))) %>% sapply(class)

# Wider
pivot_wider(long)
pivot_wider(long, names_from = c(term, name), values_fill = 0, names_sort = TRUE)
pivot_wider(scores, id_cols = who, names_from = term, values_from = c(exam_1, exam_2), names_prefix = "in_")
pivot_wider(scores, id_cols = who, names_from = term, values_from = exam_1:exam_2, names_glue = "{term}.{.value}", names_vary = "slowest")
pivot_wider(long, id_cols = term, values_fn = mean)
pivot_wider(long, id_cols = term, values_fn = length, values_fill = list(value = 0)) %>% sapply(class)
scores %>% count(high = exam_1 > 4) %>% pivot_wider(names_from = high, values_from = n)
spread(long, name, value)
spread(long, who, value, fill = 0, sep = "_")
scores %>% count(high = exam_1 > 4) %>% spread(high, n)
mtcars %>% group_by(cyl, am) %>% tally() %>% spread(am, n) %>% mutate(share = `1` / sum(`1`))

# Text
separate(cars, code, c("letter", "number"))
separate(cars, code, c(NA, "rest"), sep = "-", extra = "merge", fill = "left", remove = FALSE)
separate(cars[1:2, ], "code", c("letter", "number"), convert = TRUE) %>% sapply(class)
separate(cars, code, c("start", "middle", "end"), sep = c(1, -1))
separate(data.frame(x = c("a.", NA, "", "b.c"), n = 1:4)[2:4, ], x, c("u", "v"), sep = "\\.")
unite(scores, both, exam_1, who)
unite(cars, "all", mpg:cyl, sep = " ", remove = FALSE)
unite(scores, marks, exam_1, quiz_1, na.rm = TRUE)

# More rows
k <- c(3, 1, 3)
expand_grid(k, kind = c("b", "a"))
crossing(k, term = scores$term[1])
crossing(scores[1:2, 1:2], k = 1:2)
complete(scores, who, term, fill = list(exam_2 = 0))
scores %>% select(who, exam_2) %>% group_by(who) %>% complete(exam_2 = 1:2)
complete(cars[2:3], cyl, code)
uncount(scores[1:2, c(1, 4)], exam_2, .id = "copy")
uncount(cars[1:2, ], 2)

library(reshape2)
melt(head(iris, 2))
melt(scores, id.vars = "who", measure.vars = 3:4, variable.name = "exam", na.rm = TRUE)
melt(cars, id = "code", value.name = "size")
melt(round(cor(mtcars[1:2]), 2))
sapply(melt(table(am = mtcars$am, ifelse(mtcars$vs, "v", "s"))), class)
melt(matrix(c(1, NA, 3, 4), 2), na.rm = TRUE, varnames = c("i", "j"))
