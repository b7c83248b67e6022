"""A port of a document runs what knitr runs and shows what it shows, and a script's control has R's effect."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import statclf
from statclf import StatclfError
from statclf.porting.documents import read_document
from statclf.porting.port import Port
from statclf.r import abline, data, dev_off, errors_allowed, lm


def chunk(code, options=""):
    return f"```{{r{options}}}\n{code}\n```\n\n"


@pytest.fixture
def shown(tmp_path, monkeypatch, capsys):
    """The values that the port of a text prints. All of it must be ported."""
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path)

    def run(text):
        port = Port.of(text, "```" in text)
        assert not port.refusals()
        exec(port.script(), {})
        return capsys.readouterr().out.replace("[1]", "").split()

    return run


IS_OUT = 'cat(1 * (basename(getwd()) == "out"), "")'
DOCUMENTS = {
    "eval in a comment": (chunk("# set eval=FALSE\n1", ', fig.cap="`a`, eval=FALSE"'), "1"),
    "eval off": (chunk("1", " a-1, eval=F") + chunk("#| eval: no\n2") + chunk("#| echo=F,\n#| eval=F\n3"), ""),
    "late option lines": (chunk("\n#| eval: false\n1") + chunk("#|eval: false\n2"), "1 2"),
    "option lines win": (chunk("#| eval: true\n1", ", eval=FALSE"), "1"),
    "eval once": (chunk("r <- TRUE") + chunk("r <- FALSE\n1\n2", ", eval=r") + chunk("#| eval: !expr r\n3"), "1 2"),
    "eval by number": (chunk("# c\n1; 2\n3 +\n0\n4", ", eval=-c(2, 4)"), "3"),
    "eval for all": (chunk("r <- F\nopts_chunk$set(eval = r)\nr <- T") + chunk("1") + chunk("2", ", eval=T"), "2"),
    "front matter": ("---\nexecute:\n  eval: false\n---\n" + chunk("1") + chunk("#| eval: true\n2"), "2"),
    "parameters": ("---\nparams:\n  n: 3\n  on: {value: no}\n---\n" + chunk("params$n\nparams$on"), "3 FALSE"),
    "hidden": (chunk("x <- print(1)", ", include=FALSE") + chunk("cat(2)", ", results='hide'") + chunk("x + 2"), "3"),
    "errors": (chunk("x <- 1\nx <- stop('a lesson')\nx", ", error=TRUE"), "1"),
    "errors everywhere": (
        chunk("knitr::opts_chunk$set(error = TRUE)") + chunk("x <- 1\nx <- log('a')\nread.csv('absent.csv')\nx"),
        "1",
    ),
    "quietly": ("suppressPackageStartupMessages({library(MASS); x <- 2})\ninvisible({x <- x + 1; x})\nx", "3"),
    "installers": ('remotes::install_github("a/b")\nlibrary(devtools)\ninstall_github("a/b")\n1', "1"),
    "no file": ("pdf(NULL)\nplot(1)\ninvisible(dev.off())\nfile.exists('Rplots.pdf')", "FALSE"),
    "inline draws": (chunk("set.seed(1)") + "`r sapply(1, runif)`\n" + chunk("round(runif(1), 2)"), "0.37"),
    "quoted": ("> ```{r}\n> 1\n>\n> ```\n\n```\n\n  ```{r}\n  nchar('a\n  b')\n  ```\n", "1 3"),
    "nested": ("````{verbatim}\n```{r}\n1\n```\n````\n" + chunk("2"), "2"),
    "reuse": (chunk("", ", ref.label='a'") + chunk("1", " a, eval=F") + chunk("", " a") + chunk("<<a>>"), "1 1 1"),
    "inline": ("`r x <- 5` `r unknown(x)`\n" + chunk("x"), "5"),
    "exit": (chunk("knitr::knit_exit()\n1") + chunk("2"), "1"),
    "setwd": (chunk(f'setwd("out")\n{IS_OUT}') + chunk(IS_OUT), "1 0"),
    "root": (chunk(f'knitr::opts_knit$set(root.dir = "out")\n{IS_OUT}') + chunk(IS_OUT), "0 1"),
    "install": ('if (!require("MASS")) install.packages("MASS") else print(2)', "2"),
    "installed": ('p <- c("a", "b")\nnew <- p[!p %in% installed.packages()[, 1]]\nlength(new)', "0"),
    "paths": ('dir.create("a")\ndir.exists(file.path(".", c("a", "b")))\ncat(dirname("a/b/"))', "TRUE FALSE a"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_port_shows_what_knitr_does(shown, name):
    text, expected = DOCUMENTS[name]
    assert shown(text) == expected.split()


@pytest.mark.parametrize(
    "text",
    [
        chunk("", ', child="kid.Rmd"'),
        chunk("#| file: kid.R"),
        chunk("o <- list(eval = FALSE); knitr::opts_chunk$set(o)"),
        chunk("if (TRUE) knitr::opts_chunk$set(eval = FALSE)"),
        chunk("if (TRUE) knitr::knit_exit()"),
        chunk("<<a>>", " a"),
        chunk("options(digits = 3, warn = 2)"),
        "`r knitr::knit_child('kid.Rmd')`\n",
    ],
)
def test_the_port_stops_at_what_may_decide_the_rest(text, capsys):
    with pytest.raises(StatclfError, match="is not ported"):
        exec(Port.of(text + chunk("1"), True).script(), {})
    assert not capsys.readouterr().out


def test_an_allowed_error_does_not_excuse_what_is_not_ported():
    with pytest.raises(StatclfError, match="line 2"):
        exec(Port.of(chunk("x <- unknown()\ny <- x + 1", ", error=TRUE"), True).script(), {})


def test_a_variable_that_an_allowed_error_leaves_stale_is_named(capsys):
    exec(Port.of(chunk("x <- 1\nx <- log('a')\ny <- log('a')", ", error=TRUE"), True).script(), {})
    assert re.findall("stale (.*),", capsys.readouterr().err) == ["x"]
    with pytest.raises(StatclfError, match="x would keep an earlier value"), errors_allowed("x"):
        raise AttributeError("R would have had no such error.")


def test_inline_code_that_may_draw_is_listed_once_there_is_a_seed():
    rest = "`r kmeans(iris[, 1:4], 3)$size`\n" + chunk("runif(1)")
    port = Port.of(chunk("set.seed(1)") + rest, True)
    assert [refusal.line for refusal in port.refusals()] == [5]
    assert "# Differs from R" in port.script()
    assert not Port.of(rest, True).refusals()


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("if (require(nosuchpkg)) x <- 2", 1),
        ('f <- function(p) if (!require(p, character.only = TRUE)) stop("no")', 1),
        ('ok <- "nosuchpkg" %in% rownames(installed.packages())', 1),
        (chunk("1", ', eval=requireNamespace("nosuchpkg")'), 1),
        ("level <- 2\noptions(warn = level)", 1),
        ("if (require(MASS)) x <- 2\noptions(warn = -1)", 0),
        ('for (p in "nosuchpkg") if (!require(p, character.only = TRUE)) install.packages(p)', 0),
    ],
)
def test_what_a_port_takes_for_granted_is_said(text, count):
    assert Port.of(text, "```" in text).script().count("# Differs from R") == count


def test_only_a_port_draws_a_line_for_a_fit_with_two_slopes(shown):
    with pytest.warns(statclf.StatclfWarning, match="first two coefficients"):
        shown("pdf(NULL); plot(1:3); abline(lm(mpg ~ wt + hp, mtcars))")
    with pytest.raises(StatclfError, match="2 slopes"):
        abline(lm("mpg ~ wt + hp", data("mtcars")))
    dev_off()


def test_each_source_is_r_that_does_what_knitr_would():
    (code,) = read_document(chunk("x = 1\nx", ", eval=run, results='hide'"), True)
    assert [(each.line, each.source) for each in code.statements] == [
        (2, "invisible(utils::capture.output({if (run) {\nx = 1\nx\n}}))")
    ]


def test_chunks_that_hold_each_other_many_times_are_refused():
    doubling = (chunk(f"<<c{i}>>\n<<c{i}>>", f" c{i + 1}, eval=FALSE") for i in range(40))
    with pytest.raises(StatclfError, match="too often"):
        Port.of(chunk("1", " c0") + "".join(doubling) + chunk("<<c40>>"), True)


def test_a_folder_that_is_not_there_is_an_error(shown):
    with pytest.raises(StatclfError, match="folder absent"):
        shown('setwd("absent")')


def test_quit_has_its_status_and_open_files_are_written(tmp_path):
    python = Port.of('png("a.png"); plot(1); plot(2); pdf("b.pdf"); plot(3); q("no", 3); print(1)').script()
    variables = os.environ | {"MPLBACKEND": "Agg", "PYTHONPATH": str(Path(statclf.__file__).parents[1])}
    done = subprocess.run([sys.executable, "-c", python], cwd=tmp_path, env=variables, capture_output=True)
    assert (done.returncode, done.stdout) == (3, b"")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "b.pdf").read_bytes().startswith(b"%PDF")


REMARKS = ["rm outliers", "!is.na(x)", "?lm", "why?", "%time x", "a = !b", "cat a \\", "%% b", "In[1]:", "+ [markdown]"]


@pytest.mark.parametrize("mark", ["#", "# ", "## "])
@pytest.mark.parametrize("is_markdown", [False, True])
def test_jupytext_finds_the_code_and_no_more(mark, is_markdown):
    jupytext = pytest.importorskip("jupytext")
    code = "".join(f"{mark}{each}\n# y = 2\nif (TRUE) {{\n  {mark}{each}\n  x <- 1\n}}\n" for each in REMARKS)
    python = Port.of("\nprose\n".join([*REMARKS, chunk(code)]) if is_markdown else code, is_markdown).script()
    cells = [cell.source for cell in jupytext.reads(python, "py").cells if cell.cell_type == "code"]
    assert ast.dump(ast.parse("\n".join(cells))) == ast.dump(ast.parse(python))
