# Making tibbles, binding frames, and joining them
library(dplyr)
library(tibble)
a <- 10
made <- tibble(a = 1:3, b = a * 2, `the label` = "x", count = length(a), b + 1)
made
sapply(made, class)
tibble(a, z = .env$a + 1, gone = NULL)
tibble(head(iris[4:5], 2), wide = Petal.Width > 0)
tibble(x = 1, x = 2, .name_repair = "unique")
tibble()
tibble(place = order(c(3, 1, 2)))
set.seed(3)
tibble(x = rnorm(2), y = x + rnorm(2), z = runif(2))
menu <- tribble(
  ~kind, ~dish, ~price,
  "cat", "tuna", 2,
  NA, "scraps", NA,
  "cat", "milk", 0.5,
  "fish", "flakes", 1
)
menu
cars2 <- mtcars[1:2, 1:2]
as_tibble(cars2)
as_tibble(cars2, rownames = "car")
as_tibble(cars2, rownames = NA) %>% rownames_to_column()
as_tibble(cbind(a = 1:2, 3:4))
as_tibble(matrix(1:4, 2), .name_repair = "unique")
as_tibble(matrix(1:4, 2), .name_repair = ~ c("u", "v"))
as_tibble(table(gear = mtcars$gear, am = mtcars$am)) %>% sapply(class)
as_tibble(c(u = 1, v = 2), rownames = "name")
as_tibble(list(a = 1:2, b = "x"))
as_tibble(coef(summary(lm(mpg ~ wt, mtcars))), rownames = "term")
c(is_tibble(made), is_tibble(iris), has_rownames(iris), has_rownames(iris[2:3, ]))
rownames_to_column(iris[c(3, 3), 1:2], "id")
rowid_to_column(cars2)
remove_rownames(cars2)
tibble(a = c(5, 7), b = 1:2) %>% column_to_rownames("a") %>% filter(b > 1)
enframe(c(5, 6))
enframe(colMeans(cars2), name = "variable", value = "mean")
deframe(menu[2:3])
add_row(cars2, mpg = 1:2, .before = 2)
add_row(iris[c(1, 51), 4:5], Species = "new") %>% sapply(class)
cars2 %>% add_column(z = 1, twice = z * 2, .after = "mpg")

# Binding
bind_rows(cars2, cars2[1, ], data.frame(mpg = 1))
bind_rows(old = cars2, cars2, .id = "source")
bind_rows(list(made[1, 1:2], NULL, made[2, 2:3]), .id = "source")
bind_rows(tibble(mpg = 1), cars2)
bind_rows(c(a = 1, b = 2), c(a = 3, c = 4))
bind_rows(list(a = 1, b = "x"), list(a = 2, b = "y"))
bind_rows(list(a = 1:2, b = 3:4))
bind_rows(lapply(split(iris[1:2], iris$Species), colMeans), .id = "species")
sapply(bind_rows(tibble(i = 1:2, f = factor("u"), l = TRUE, s = factor("u")), tibble(f = factor("v"), s = "w", d = 1)), class)
results <- data.frame()
for (k in 1:2) results <- bind_rows(results, tibble(k = k, error = 1 / k))
results
do.call(bind_rows, list(made[1, ], made[3, ]))
bind_cols(a = 1:2, cars2)
bind_cols(data.frame(a = 1:2), cars2, 3:4, cars2)
cars2 %>% bind_cols(cbind(u = 1:2, v = 2:3), `the end` = "x")
mtcars %>% group_by(am) %>% bind_rows(cars2) %>% tally()

# Joins
pets <- tibble(name = c("Rex", "Bo", "Abe", "Ann"), kind = factor(c("dog", "cat", NA, "cat")), price = 1:4)
left_join(pets, menu, by = "kind", relationship = "many-to-many")
inner_join(pets, menu, by = "kind", multiple = "last", suffix = c("", "_food"))
right_join(pets, menu, by = join_by(kind), multiple = "first")
full_join(pets, menu, by = "kind", na_matches = "never", keep = TRUE, relationship = "many-to-many")
sapply(full_join(pets, menu[4, ], by = "kind"), class)
left_join(pets, menu)
pets %>% left_join(rename(menu, cost = price), by = c("price" = "cost"))
pets %>% inner_join(menu, by = join_by(price == price, kind))
left_join(pets[c("name", "price")], tibble(cost = 1:2, price = c("low", "high")), by = join_by(price == cost))
semi_join(pets, menu, by = "kind")
anti_join(mtcars[1:4, 1:2], cars2, by = "cyl")
left_join(cars2, cars2[1, ], by = "mpg")
left_join(pets, menu[0, ], by = "kind")
cross_join(pets[1:2, 1:2], menu[1:2, 1:2])
pets %>% group_by(kind) %>% left_join(menu[1, ], by = "kind") %>% tally()

# Sets
setdiff(mtcars[1:4, 1:2], cars2)
intersect(mtcars[1:4, 1:2], cars2[2:1])
union(cars2, mtcars[3, 1:2])
union_all(made, made[1, ])
setdiff(1:5, c(2, 4))
