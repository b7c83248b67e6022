"""A port says where its matrices, filters, optimiser or generator differ from those of R."""

import pytest

from statclf import r

mtcars = r.data("mtcars")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("eigen(cor(mtcars))$vectors[, 1]", "Differs from R: the sign of an eigenvector"),
        ("round(filter(1:5, c(1, 1)))", "Differs from R: R has a time series"),
        ("optim(1:2, function(p) sum(p^2))$par", "Differs from R: SciPy"),
        ("filter(mtcars, mpg > 20)", "load that package first"),
        ('RNGkind("Knuth-TAOCP")', "lacks Knuth-TAOCP"),
    ],
)
@pytest.mark.filterwarnings("ignore:Some statements are not ported")
def test_a_port_says_what_it_cannot_match(script, words):
    assert words in str(r.port(script))
