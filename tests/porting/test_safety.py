"""Any text gives valid Python or a refusal, and no part of it becomes code of its own."""

import ast
import random
from pathlib import Path

import pytest

from statclf import StatclfError, port, r
from statclf.porting.port import Port

TEXTS = [path.read_text("utf-8") for path in sorted(Path(__file__).with_name("scripts").glob("*.R"))]
NAMES = ["x", "y", "c", "a.b", "a_b", "`a b`", "lambda", "None", "data", "mtcars", "T", "...", "`__import__`", "é", "f"]
ATOMS = [*NAMES, "1", "0", "2.5", "1e400", "3L", "NA", "NULL", "TRUE", "'wt'", '"\\n"', "break", "next"]
OPERATORS = [
    "+",
    "-",
    "*",
    "/",
    "^",
    "%%",
    ":",
    "==",
    "<",
    "&",
    "&&",
    "%in%",
    "%*%",
    "|>",
    "%>%",
    "~",
    "<-",
    "<<-",
    "%q%",
]
SPECIAL = """c list f return function print lm glm update predict with subset transform attach detach data library rm
    switch replicate curve sapply table cbind data.frame missing UseMethod structure invisible plot names sample roc
    attr ifelse"""
FUNCTIONS = [*SPECIAL.split() * 6, *(name.rstrip("_").replace("_", ".") for name in r.__all__)]
KEYS = ["x", "data", "subset", "select", "FUN", "formula", "class", "`a b`", "type", "offset", "n"]


def expression(draw, depth):
    def inner():
        return expression(draw, depth - 1)

    def arguments():
        count = draw.randrange(4)
        return ", ".join(
            (f"{draw.choice(KEYS)} = " if draw.random() < 0.3 else "") + (inner() if draw.random() < 0.95 else "")
            for _ in range(count)
        )

    def parameters():
        return ", ".join(name + draw.choice(["", " = 1", " = y"]) for name in draw.sample(NAMES, draw.randrange(4)))

    if depth <= 0:
        return draw.choice(ATOMS)
    forms = [
        lambda: draw.choice(ATOMS),
        lambda: f"({inner()} {draw.choice(OPERATORS)} {inner()})",
        lambda: f"{draw.choice(NAMES)} <- {inner()}",
        lambda: f"{draw.choice('-!~')}{inner()}",
        lambda: f"{draw.choice(NAMES)}[{arguments()}]",
        lambda: f"{draw.choice(NAMES)}[[{inner()}]]$mpg",
        lambda: f"(function({parameters()}) {inner()})",
        lambda: f"{{{inner()}; {inner()}}}",
        lambda: f"if ({inner()}) {inner()}" + draw.choice(["", f" else {inner()}"]),
        lambda: f"for ({draw.choice(NAMES)} in {inner()}) {inner()}",
        lambda: f"while ({inner()}) {inner()}",
        *[lambda: f"{draw.choice(FUNCTIONS)}({arguments()})"] * 6,
    ]
    return draw.choice(forms)()


def check(text):
    try:
        python = Port.of(text).script()
    except StatclfError as error:
        assert "Syntax error" in str(error), text
    else:
        compile(python, "port", "exec")


@pytest.mark.parametrize("seed", range(10))
def test_a_random_program_gives_valid_python_or_a_refusal(seed):
    draw = random.Random(seed)
    for _ in range(60):
        check("x <- 1:3; y <- 2; f <- function(x, ...) x\n" + "\n".join(expression(draw, 3) for _ in range(2)))


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_file_gives_valid_python_or_a_refusal(seed):
    draw = random.Random(seed)
    for _ in range(10):
        text = draw.choice(TEXTS)
        start = draw.randrange(len(text))
        lines = list("\n".join(text[start:].split("\n")[1:9]) + "\n")
        lines[draw.randrange(len(lines))] = draw.choice(["", "\x00", "\n", ",", "`", '"', "\u2028", "\f", "}"])
        check("".join(lines))


@pytest.mark.parametrize(
    "text", ['"; marker() #', "\nmarker()", "\rmarker()", "\u2028marker()", "\\", "{marker()}", "'''"]
)
def test_text_stays_text(text):
    quoted = "".join(f"\\u{{{ord(letter):x}}}" for letter in text)
    script = f"""`{quoted}` <- "{quoted}"  # {text.splitlines()[0]}
        d <- data.frame(`{quoted}` = 1:2); d$`{quoted}`; lm(`{quoted}` ~ 1, d)
        unknown("{text.replace(chr(92), "").replace('"', "")}")
        f <- function(`{quoted}`) `{quoted}`; f(`{quoted}` = 1); `{quoted} `()"""
    tree = ast.parse(Port.of(script).script())
    assert "marker" not in {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def test_a_comment_cannot_set_the_encoding_of_the_python():
    python = port("# -*- coding: utf-7 -*-\n'+AAo-'")
    assert not any("coding" in line for line in python.splitlines()[:2])


@pytest.mark.parametrize(
    "call",
    [
        "system('x')",
        "eval(parse(text = 'x'))",
        "source('x.R')",
        "unlink('x')",
        "sapply('x', unlink)",
        "do.call('system', list())",
    ],
)
def test_calls_that_run_code_or_remove_files_are_never_ported(call):
    assert len(Port.of(call).refusals()) == 1


@pytest.mark.parametrize(
    "text",
    [
        " + ".join(["x"] * 5_000),
        "x" + " |> sqrt()" * 5_000,
        "for (i in x) " * 25 + "x <- x + i",
        "predict(" * 28 + "x" + ")" * 28,
        "mtcars[" * 25 + "1" + ", ]" * 25,
        "ifelse(x, 1, " * 28 + "2" + ")" * 28,
    ],
    ids=["sum", "pipe", "loops", "generics", "subscripts", "choices"],
)
def test_long_and_deep_statements_end(text):
    check(f"x <- 1\n{text}")
