"""A syntax error costs its own statement or chunk, and leaves no stale value behind."""

import pytest

from statclf import StatclfError
from statclf.porting.port import Port


@pytest.mark.parametrize(
    "faulty",
    ["x <- f(a b)", "x = f(a b)", "f(a b) -> x", "names(x)[1] <- a b", "if (a) {\n  x$y[[1]] = 2 3\n}", "x <- 'a\n'b"],
)
def test_a_name_that_it_seems_to_assign_loses_its_value(faulty, capsys):
    chunks = ["x <- 1; y <- 2", faulty, "print(y)\nx + 1"]
    port = Port.of("".join(f"```{{r}}\n{code}\n```\n" for code in chunks), is_markdown=True)
    assert [line for line, _ in port.refusals()] == [5]
    with pytest.raises(StatclfError, match="ine 5"):
        exec(port.script(), {})
    assert capsys.readouterr().out == "[1] 2\n"


def test_the_name_of_an_argument_keeps_its_value(capsys):
    exec(Port.of("y <- 2\nf(a b,\n  y = 3)\ny + 1").script(), {})
    assert capsys.readouterr().out == "[1] 3\n"


def test_the_port_stops_if_it_seems_to_change_the_session():
    with pytest.raises(StatclfError, match="syntax error at line 2"):
        exec(Port.of('x <- 1\nsource("C:\\Docs\\more.R")\nx').script(), {})


@pytest.mark.parametrize(
    "text", ["a,b\n1,2\n", "Some words.\nAnd more.", "import numpy as np\nx = np.ones(3)\nprint(x)"]
)
def test_text_that_is_not_r_is_refused_whole(text):
    with pytest.raises(StatclfError, match="Syntax error at line 1"):
        Port.of(text)
