"""How a ggplot is written, and what is left out or refused."""

import pytest

from statclf.porting.port import Port

START = "library(ggplot2)\nd <- mtcars\np <- ggplot(d, aes(wt, mpg))\n"


@pytest.mark.parametrize(
    ("script", "python"),
    [
        ("p + geom_point(na.rm = TRUE)", "(p + geom_point(na_rm=True)).show()"),
        ("for (i in 1:2) print(p)", "    p.show()"),
        ("p + aes(colour = log(hp))", 'aes(colour=computed("log(hp)", lambda d: log(d["hp"])))'),
        ("p + aes(colour = 'a', group = 1)", 'aes(colour=["a"], group=1)'),
        ("v <- 'hp'; p + aes(.data[[v]], get(v))", "aes(v, v)"),
        ("v <- 'hp'; p + aes_string(v, 'qsec')", 'aes(v, "qsec")'),
        ("p + geom_bar(aes(y = ..prop..))", 'aes(y=after_stat("prop"))'),
        ("p + facet_grid(. ~ am + vs)", 'facet_grid(cols=["am", "vs"])'),
        ("p + facet_wrap(vars(`a ~ b`))", 'facet_wrap(["a ~ b"])'),
        ("k <- 2; p + geom_smooth(method = lm, formula = y ~ poly(x, k))", 'formula="y ~ poly(x, k)", env={"k": k})'),
        ("p + scale_y_log10('Cost', labels = scales::dollar)", 'scale_y_log10(name="Cost", labels=label_dollar())'),
        ("p + ylab(expression(R^2))", 'ylab("R²")'),
        ("qplot(wt, mpg, data = d, colour = I('red'))", '(ggplot(d, aes("wt", "mpg")) + geom_point(colour="red"))'),
        ("d$g <- factor(d$am); qplot(g, data = d)", "geom_bar()"),
        ("d$g <- factor(d$am); qplot(d$g)", "geom_bar()"),
        ("qplot(factor(am), data = d, alpha = I(0.5))", "geom_bar(alpha=0.5)"),
        ("wt <- 'a'; qplot(wt, data = d)", "geom_histogram()"),
        ("p + scale_fill_gradient2(limit = c(-1, 1))", "scale_fill_gradient2(limits=c(-1, 1))"),
        ("p + theme_bw() %+replace% theme(aspect.ratio = 1)", "theme_bw() + theme(aspect_ratio=1)"),
        ("p + facet_wrap(vars(big = hp > 99))", 'facet_wrap(computed("big", lambda d: d["hp"] > 99))'),
        ("p + theme(strip.clip = 'off')", "# The decoration strip.clip of theme is left out."),
        ("p + ggthemes::theme_economist()", "# The decoration ggthemes::theme_economist is left out."),
        ("p + geom_histogram(bin = 3)", "# R ignores the argument bin of geom_histogram here"),
    ],
)
def test_a_ggplot_is_ported_to_the_expected_python(script, python):
    port = Port.of(START + script)
    assert not port.refusals()
    assert python in port.script()


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("p + coord_polar()", "no function ggplot2::coord_polar"),
        ("p + scale_y_continuous(sec.axis = 1)", "no argument sec.axis"),
        ("p + stat_qq(distribution = qt)", "no argument distribution"),
        ("p + geom_smooth(method = 'rlm')", "no method rlm"),
        ("p + geom_smooth(method = 'gam', formula = y ~ s(x, k = 3))", "only with the method lm or glm"),
        ("q <- p + geom_hex()\nq + theme_bw()", "a statement that is not ported"),
        ("p + geom_hex()\nggsave('a.png')", "saves the picture of line 4"),
    ],
)
def test_what_would_change_the_picture_is_refused(script, reason):
    assert reason in Port.of(START + script).refusals()[-1].reason
