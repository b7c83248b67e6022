"""The parser of scripts: where statements end, where comments go, and how errors are located."""

import pytest

from statclf import StatclfError
from statclf.rlang.parser import parse
from statclf.rlang.script import parse_script
from statclf.rlang.tree import Assignment, Definition, If, Name, Unreadable


def sources(text):
    return [statement.source for statement in parse_script(text).statements]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\n- b", ["a", "- b"]),
        ("a -\n b", ["a -\n b"]),
        ("(a\n- b)", ["(a\n- b)"]),
        ("f\n(x)", ["f", "(x)"]),
        ("a; b;\nc", ["a", "b", "c"]),
        ("f <- function(x)\n  x + 1\nf(2)", ["f <- function(x)\n  x + 1", "f(2)"]),
        ("if (a) b else\n c\nd", ["if (a) b else\n c", "d"]),
        ("x[[y[1]]]$z", ["x[[y[1]]]$z"]),
    ],
)
def test_a_statement_ends_where_r_ends_it(text, expected):
    assert sources(text) == expected


@pytest.mark.parametrize("text", ["x <- a + 1", "x = a + 1", "a + 1 -> x"])
def test_every_spelling_of_assignment_is_one_node(text):
    assert parse_script(text).statements[0].expression == Assignment(Name("x"), parse("a + 1"))


def test_lines_matter_again_in_braces_within_a_call():
    call = parse_script("sapply(x, \\(v) {\n if (v) a\n else b\n -v\n})").statements[0].expression
    function = call.arguments[1][1]
    assert isinstance(function, Definition)
    branch, negation = function.body.statements
    assert isinstance(branch.expression, If)
    assert (negation.line, negation.source) == (4, "-v")


def test_comments_and_blank_lines_stay_with_their_statements():
    script = parse_script("# one\n\n# two\nf(a, # three\n  b) # four\n\ng() # five\n# six")
    first, second = script.statements
    assert (first.above, first.beside) == (("# one", "", "# two", "# three"), "# four")
    assert (second.above, second.beside) == (("",), "# five")
    assert script.below == ("# six",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\nb c", "line 2, column 3: 'c' is out of place"),
        ("a\n f(x,\n y", r"line 2, column 3: this parenthesis '\(' is never closed"),
        ("{ a", "brace '{' is never closed"),
        ("x <- 'a", "column 6: this ' is never closed"),
        ("x <- “a”", 'type " in its place'),
        ("for (i 1:3) i", "'in' is missing"),
        ("function(a, a) 1", "two parameters named 'a'"),
        ("else 1", "out of place"),
        ("{" * 500, "nested too deeply"),
        ("a <- " * 500 + "1", "nested too deeply"),
        ("1" + " -> a" * 500, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_gives_its_line_and_column(text, message):
    with pytest.raises(StatclfError, match=message):
        parse_script(text)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("0x1.8p3", "12"),
        ("stats :: `sd`(x)", "stats::sd(x)"),
        ('"sum"(1)', "sum(1)"),
        (r'"\xc3\xa9 \ud83d\ude00 \101"', '"é 😀 A"'),
        ("d |> _$x[1] |> f()", "d$x[1] |> f()"),
        ("d |> f() |> _[2]", "(d |> f())[2]"),
        ("d[, k := 1]", "d[, `:=`(k, 1)]"),
        ("2i", "base::complex(imaginary = 2)"),
        ("`<-`(x, 1)", "x <- 1"),
        ("methods?show", "?show"),
    ],
)
def test_a_rare_spelling_means_what_the_plain_one_does(text, plain):
    assert parse_script(text).statements[0].expression == parse_script(plain).statements[0].expression


@pytest.mark.parametrize(
    "faulty",
    ["f(a b,\n  c)", "This isn't code", "[1] 2 3", "f(x))", "if (a b)\n  y else\n z", "x y +\n  z", r'"C:\Data"', "}"],
)
def test_a_syntax_error_may_cost_only_its_statement(faulty):
    statements = parse_script(f"a\n\n# why\n{faulty}\nb('c')", goes_on=True).statements
    assert [each.source for each in statements] == ["a", faulty, "b('c')"]
    assert [isinstance(each.expression, Unreadable) for each in statements] == [False, True, False]
    assert statements[1].above == ("", "# why")


@pytest.mark.parametrize("faulty", ["f(a, b", 'x <- "a', 'f("a)\ng("b")\nh("c)'])
def test_a_statement_with_no_clear_end_costs_the_script(faulty):
    with pytest.raises(StatclfError, match="Syntax error"):
        parse_script(f"a\n{faulty}\nb", goes_on=True)
