# %% [markdown]
# # A lab in the tidyverse
#
# Which stores sell many child car seats?
#
# Each piece of the R script stands above the Python that `statclf port` writes for it.
#
# ```r
# library(ISLR2)
# library(tidyverse)
# library(broom)
#
# stores <- as_tibble(Carseats) %>%
#   mutate(high = factor(if_else(Sales > 8, "Yes", "No")), gap = Price - CompPrice, id = row_number())
# stores %>% select(id, Sales:Income, high) %>% head(3)
# ```

# %%
from statclf.r import *
from statclf.tidyverse import *

# library(ISLR2)
# library(tidyverse)
# library(broom)

Carseats = data("Carseats")
stores = as_tibble(Carseats).assign(
    high=lambda d: factor(if_else(d["Sales"] > 8, "Yes", "No")),
    gap=lambda d: d["Price"] - d["CompPrice"],
    id=row_number,
)
rprint(
    stores
    .pipe(select, "id", span("Sales", "Income"), "high")
    .head(3)
)

# %% [markdown]
# ## Groups
#
# A pipeline is a method chain. An expression among the columns is a `lambda` of the rows, and `n()` is `len`.
#
# ```r
# stores %>%
#   group_by(ShelveLoc) %>%
#   summarise(stores = n(), sales = mean(Sales), share_high = mean(high == "Yes")) %>%
#   arrange(desc(sales))
# stores %>%
#   count(ShelveLoc, US) %>%
#   pivot_wider(names_from = US, values_from = n, names_prefix = "US_")
# ```

# %%
rprint(
    stores
    .pipe(group_by, "ShelveLoc")
    .pipe(summarise, stores=len, sales=lambda d: mean(d["Sales"]), share_high=lambda d: mean(d["high"] == "Yes"))
    .pipe(arrange, desc("sales"))
)
rprint(
    stores
    .pipe(count, "ShelveLoc", "US")
    .pipe(pivot_wider, names_from="US", values_from="n", names_prefix="US_")
)

# %% [markdown]
# ## A picture
#
# plotnine draws it. A string is always a column's name.
#
# ```r
# by_price <- ggplot(stores, aes(gap, Sales, colour = ShelveLoc)) +
#   geom_point(alpha = 0.5) +
#   geom_smooth(method = "lm", se = FALSE) +
#   labs(x = "Price, less the competitor's") +
#   theme_bw()
# ggsave("sales-by-price.png", by_price, width = 6, height = 4, dpi = 100)
# ```

# %%
by_price = (
    ggplot(stores, aes("gap", "Sales", colour="ShelveLoc"))
    + geom_point(alpha=0.5)
    + geom_smooth(method="lm", se=False)
    + labs(x="Price, less the competitor's")
    + theme_bw()
)
ggsave("sales-by-price.png", by_price, width=6, height=4, dpi=100)

# %% [markdown]
# ## A model
#
# After the same seed, the training rows are R's.
#
# ```r
# set.seed(2)
# train <- slice_sample(stores, prop = 0.75)
# test <- anti_join(stores, train, by = "id")
# fit <- glm(high ~ gap + Advertising + ShelveLoc, family = binomial, data = train)
# tidy(fit, exponentiate = TRUE) %>% select(term, odds_ratio = estimate, p.value)
# ```

# %%
set_seed(2)
train = slice_sample(stores, prop=0.75)
test = anti_join(stores, train, by="id")
fit = glm("high ~ gap + Advertising + ShelveLoc", family=binomial, data=train, like_r=True)
rprint(select(tidy(fit, exponentiate=True), "term", {"odds_ratio": "estimate"}, "p.value"))

# %% [markdown]
# ## The test rows
#
# ```r
# scored <- test %>%
#   mutate(chance = predict(fit, test, type = "response"), guess = if_else(chance > 0.5, "Yes", "No"))
# count(scored, high, guess)
# scored %>%
#   group_by(quarter = ntile(chance, 4)) %>%
#   summarise(expected = mean(chance), seen = mean(high == "Yes"))
# ```

# %%
scored = test.assign(
    chance=predict(fit, test, type="response"), guess=lambda d: if_else(greater(d["chance"], 0.5), "Yes", "No")
)
rprint(count(scored, "high", "guess"))
rprint(
    scored
    .pipe(group_by, quarter=lambda d: ntile(d["chance"], 4))
    .pipe(summarise, expected=lambda d: mean(d["chance"]), seen=lambda d: mean(d["high"] == "Yes"))
)

# %% [markdown]
# ## Several models
#
# A formula such as `~ .x` is a `lambda` too.
#
# ```r
# fits <- map(1:3, ~ lm(Sales ~ poly(gap, .x) + ShelveLoc, data = train))
# tibble(degree = 1:3, test_rmse = map_dbl(fits, ~ sqrt(mean((test$Sales - predict(.x, test))^2))))
# ```

# %%
fits = map_(integers(1, 3), lambda x: lm("Sales ~ poly(gap, .x) + ShelveLoc", data=train, env={".x": x}))
rprint(
    tibble(
        degree=integers(1, 3),
        test_rmse=map_dbl(fits, lambda x: sqrt(mean(minus(test["Sales"], predict(x, test))**2, like_r=True))),
    ),
)
