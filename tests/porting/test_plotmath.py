"""The mathematics in labels, as the text that a picture shows."""

import pytest
from matplotlib import pyplot

from statclf import port


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("bquote(R^2 == .(round(r2, 2)))", "R² = 0.67"),
        ("bquote(k == .(k) * ',' ~ p == .(r2))", "k = 3, p = 0.6666667"),
        ("bquote(.(fit$name) ~ x^.(k))", "wt x^3"),
        ("bquote(.(if (k > 2) 'many' else 'few'))", "many"),
        ("expression(paste('log(', lambda, ')'))", "log(λ)"),
        ("expression(hat(y) == beta[0] + beta[1] * x[i])", "ŷ = β₀ + β₁x_i"),
        ("expression(italic(p) <= 10^-3)", "p ≤ 10⁻³"),
        ("expression(frac(1, 1 + e^{-x}))", "1/(1 + e^(-x))"),
        ("expression(sqrt(abs(Delta)))", "√(|Δ|)"),
        ("expression('Area' ~ (m^2))", "Area (m²)"),
        ("expression(frac(beta[1], x[i]^2))", "(β₁)/(x_i²)"),
        ("expression(log(lambda))", "log(λ)"),
    ],
)
def test_the_title_of_a_plot(label, text):
    exec(port(f"r2 <- 2 / 3; k <- 3; fit <- list(name = 'wt')\nplot(1:3, main = {label})"), {})
    assert pyplot.gca().get_title() == text


def test_a_ggplot_has_the_value_of_each_round():
    variables = {}
    script = "plots <- lapply(1:2, function(k) ggplot(mtcars) + labs(title = bquote(k == .(k))))\np <- plots[[2]]"
    exec(port(f"library(ggplot2)\n{script}"), variables)
    assert variables["p"].labels.title == "k = 2"
