"""Text becomes a tree, and the tree becomes R's own spelling of that text."""

import pytest

from statclf import StatclfError
from statclf.rlang.deparser import deparse
from statclf.rlang.parser import parse
from statclf.rlang.tree import Part, Unary, names_in


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        ("y~poly(x,3)[,2]", "y ~ poly(x, 3)[, 2]"),
        ("m[1,]", "m[1, ]"),
        ("m[,,drop=FALSE]", "m[, , drop = FALSE]"),
        ("x[]", "x[]"),
        ("d[['a']][i[1]]", 'd[["a"]][i[1]]'),
        ("x[-(1:2)]**2", "x[-(1:2)]^2"),
        ("0x1F + 2L", "31 + 2"),
        (r"'\u00e9\x41\101\u{e9}'", '"éAAé"'),
        (r"r'-(a\n)-'", r'"a\\n"'),
    ],
)
def test_an_expression_is_written_as_in_r(text, spelling):
    assert deparse(parse(text)) == spelling
    assert parse(spelling) == parse(text)


def test_an_index_binds_more_tightly_than_any_operator():
    assert parse("-m[, 2]") == Unary("-", Part("m[, 2]"))
    assert names_in(parse("poly(x, d)[, j]")) == {"x", "d", "j"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x[1", r"bracket '\[' is never closed"),
        ("x[[1]", r"bracket '\[\[' is never closed"),
        ("f(x, , 2)", "',' is out of place"),
        ("x" + "[1]" * 100, "nested too deeply"),
        ("x; y", "';' is not formula syntax"),
        ("x %*% y", "not formula syntax"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_syntax_is_refused(text, message):
    with pytest.raises(StatclfError, match=message):
        parse(text)
