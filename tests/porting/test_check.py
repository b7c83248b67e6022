"""`statclf check`. No test needs R: one route reads transcripts, and the other gets a stand-in for Rscript."""

import json
import re
import sys
from pathlib import Path

import pytest

from statclf import StatclfError, port
from statclf.__main__ import main
from statclf.porting.check import folder
from statclf.porting.check.folder import Files
from statclf.porting.check.paths import Strings
from statclf.porting.check.printouts import same_printout
from statclf.porting.check.reach import left_out
from statclf.porting.check.steps import Script
from statclf.rlang.tree import Braces

# It keeps session.R's journal, and answers each step from a table in the place of running it.
RSCRIPT = """
import json, sys, time
from pathlib import Path

here, job = Path(__file__).parent, Path(sys.argv[2])
answers = json.loads((here / "answers.json").read_text())

def note(answer):
    sys.stdout.flush()
    error = answer["error"].encode().hex() if "error" in answer else None
    entry = {"printed": (job / "stdout").stat().st_size, "has_drawn": "draws" in answer, "hex_error": error}
    entry["hex_reach"] = answer.get("reaches", "").encode().hex()
    with (job / "journal").open("a") as journal:
        print(json.dumps(entry), file=journal)

note({})
for path in sorted((job / "steps").iterdir()):
    with (here / "given.R").open("a") as given:
        given.write(path.read_text())
    answer = answers.get(path.read_text().strip(), {})
    answer = {"prints": answer} if isinstance(answer, str) else answer
    print(answer.get("prints", ""), end="")
    time.sleep(answer.get("seconds", 0))
    if "status" in answer:
        sys.exit(answer["status"])
    note(answer)
"""


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "lab").mkdir()
    return tmp_path / "lab"


@pytest.fixture
def check(tmp_path, lab, capsys):
    """The status and the report. With `answers`, the text is a script, and R prints those."""

    def run(text, answers=None, *options, name="lab.R"):
        (lab / name).write_text(text, "utf-8")
        if answers is not None:
            if sys.platform == "win32":
                pytest.skip("The stand-in for Rscript starts with a #! line.")
            (tmp_path / "answers.json").write_text(json.dumps(answers))
            (tmp_path / "Rscript").write_text(f"#!{sys.executable}{RSCRIPT}")
            (tmp_path / "Rscript").chmod(0o700)
            options = ("--rscript", str(tmp_path / "Rscript"), *options)
        status = main(["check", str(lab / name), *options])
        captured = capsys.readouterr()
        return status, (captured.out + captured.err).replace(str(lab / name), name)

    return run


def headings(report):
    return re.findall(r"(?m)^lab\.\w+: (line .*)", report)


@pytest.mark.new_interpreter
def test_the_example_in_the_docs(check):
    page = (Path(__file__).parents[2] / "docs" / "checking.md").read_text("utf-8")
    transcript, report = re.search(r"```r\n(> .*?)```.*?```text\n(.*?)```", page, re.S).groups()
    assert check(transcript, name="lab.Rout") == (1, report)


def test_a_console_has_messages_and_errors_among_its_output(check):
    status, report = check(
        "R version 4.5.3\n> library(MASS)\nAttaching package: MASS\n> x <- c(1,\n+ 2); x; -x\n[1] 1 2\n[1] -1 -2\n"
        "> y\nError: object 'y' not found\n> sqrt(-1)\n[1] NaN\nWarning message:\nIn sqrt(-1) : NaNs produced\n"
        '> message("hello")\nhello\n> cat("+ 1\\n")\n+ 1\n> nchar("a\n+ b")\n[1] 3\n> table(">50K")\n\n>50K \n   1 \n'
        "> runif(1)\n[1] 0.5\n> set.seed(1)\n> runif(1)\n[1] 0.2655087\n"
    )
    assert status == 0
    assert headings(report) == [
        "line 2 is not compared: the port keeps it only as a comment.",
        "line 25 is not compared: R drew random numbers with no set.seed.",
    ]


def test_both_sides_start_from_one_seed_and_a_record_needs_no_r(check, lab, capsys):
    answers = {"runif(1)": "[1] 0.2655087\n", 'cat("a")': "a", "y": {"error": "object 'y' not found"}}
    record = str(lab / "lab.Rout")
    status, report = check('runif(1); cat("a")\nf <- function() {\n\n  1\n}\ny', answers, "--record", record)
    assert (status, headings(report)) == (0, ["line 6 fails in R: object 'y' not found."])
    assert (lab / "lab.Rout").read_text() == (
        '> set.seed(1)\n> runif(1)\n[1] 0.2655087\n> cat("a")\na\n> f <- function() {\n+ \n+   1\n+ }\n'
        "> y\nError: object 'y' not found\n"
    )
    assert main(["check", record]) == 0
    assert "4 statements: 4 agree" in capsys.readouterr().out
    assert check("1", {}, "--record", record) == (2, "lab.R: lab.Rout exists. To overwrite it, add --force.\n")


def test_first_causes_are_told_from_what_follows(check):
    answers = {"b + 1": "[1] 2\n", "b": "[1] 3\n", "2": "[1] 9\n", "4": {"error": "no"}, "besselJ(0, 0)": "[1] 1\n"}
    status, report = check("b <- besselJ(0, 0)\nb + 1\nb <- 3\nb\n2\n4\nbesselJ(0, 0)\nstop('here')", answers)
    assert status == 1
    assert headings(report) == [
        "line 1 is not ported: statclf has no function base::besselJ.",
        "line 2 differs, perhaps only because line 1 is not ported.",
        "line 5 differs.",
        "line 6 differs: R fails, and the port goes on.",
        "line 7 differs: it is not ported.",
        "line 8 differs: the port raises an error.",
    ]


def test_a_skipped_statement_that_prints_nothing_is_no_difference_unless_it_drew(check):
    answers = {"x <- rWishart(1, 1, diag(1))": {"draws": True}, "runif(1)": {"prints": "[1] 0.5\n", "draws": True}}
    assert check("x <- rWishart(1, 1, diag(1))", answers)[0] == 0
    status, report = check("x <- rWishart(1, 1, diag(1))\nrunif(1)", answers)
    assert (status, headings(report)[1]) == (1, "line 2 differs, perhaps only because line 1 is not ported.")


def test_what_is_left_out_reaches_neither_side(check, tmp_path):
    outside = tmp_path / "outside.txt"
    status, report = check(
        f'n <- cat(nrow(mtcars), file = "{outside.as_posix()}")\nn\nncol(mtcars)\n'
        'if (!require(MASS)) install.packages("MASS")',
        {"ncol(mtcars)": "[1] 11\n"},
    )
    assert (status, outside.exists()) == (0, False)
    assert (tmp_path / "given.R").read_text().split() == ["ncol(mtcars)", "require(MASS)"]
    assert headings(report)[1:] == [
        "line 2 is left out: it needs n from line 1.",
        "line 4 is left out: install.packages changes R's packages.",
    ]


@pytest.mark.new_interpreter
def test_what_a_guard_catches_is_left_out_of_both_sides(check, tmp_path):
    answers = {"x <- runif(1)": {"reaches": "file is given a URL"}, "runif(1)": "[1] 0.2655087\n"}
    status, report = check("x <- runif(1)\nx\nrunif(1)", answers)
    assert (status, headings(report)) == (
        0,
        ["line 1 is left out: file is given a URL.", "line 2 is left out: it needs x from line 1."],
    )
    assert (tmp_path / "given.R").read_text().count("x <- ") == 1
    status, report = check('> dir.create("a"); setwd("a")\n> setwd("..")\n> x <- setwd("..")\n> 1\n[1] 1\n')
    assert headings(report) == ["line 3 is left out: the port is given '..', which is outside the folder."]


BANNER = """
R version 4.5.3 (2026-03-11) -- "Reassured Reassurer"
Copyright (C) 2026 The R Foundation for Statistical Computing
Platform: x86_64-pc-linux-gnu (64-bit)

Type 'demo()' for some demos, 'help()' for on-line help, or
'help.start()' for an HTML browser interface to help.

"""
# Each ends in 42, which must be compared too.
TRANSCRIPTS = {
    "banner": BANNER + '> cat("a\\n# b\\n")\na\n# b\n> 6 * 7\n[1] 42\n> proc.time()\n  user\n  0.1\n',
    "widths": f"> 10:40\n [1] {' '.join(map(str, range(10, 41)))}\n> c(first = 1, second = 2, third = 42)\n"
    " first second \n     1      2 \n third \n    42 \n",
    "open lines": '> f <- function(x) cat(x, "")\n> f("a")\na > cat("x > 1")\nx > 1> y <- c(40,\n+ 2)\n'
    '> cat(1)\n1> \n> cat("b")\nb> sum(y)\n[1] 42\n',
    "errors": '> y <- 2; log("a"); y <- 3\nError in log("a") : non-numeric argument\n'
    '> f <- function() { print(1); stop("z") }\n> f()\n[1] 1\nError in f() : z\n'
    '> for (i in 1:3) { y <- y + 20; if (i == 2) stop("no") }\nError: no\n'
    "> y <- z; y <- 0\nError: object 'z' not found\n"
    '> cat("Error:", y, "\\n")\nError: 42 \n',
    "session": '> f <- function(x) x\n> f\nfunction(x) x\n<bytecode: 0x55d5c8a0>\n> png("a.png"); dev.off()\n'
    "RStudioGD \n        2 \n> 6 * 7\n[1] 42\n",
    "fences": "I typed:\n\n```r\n> x <- 6\n> x\n[1] 6\n```\n\nAnd then (later):\n\n```\n> x * 7\n[1] 42\n```\n",
    "web page": ">\xa0x\xa0<-\xa06\n>\xa0x * 7\n[1]\xa042\n",
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_true_transcript_agrees_and_a_false_one_differs(check, name):
    status, report = check(TRANSCRIPTS[name])
    assert (status, headings(report)) == (0, [])
    assert check("43".join(TRANSCRIPTS[name].rsplit("42", 1)))[0] == 1


def test_numbers_near_zero_are_shown_and_probabilities_are_meant(check):
    status, report = check("> -2e-11\n[1] -2e-13\n> c(0, 1.5)\n[1] 2.2e-16 1.5e+00\n")
    assert status == 0
    assert report.endswith("2 statements: 2 may differ only by rounding.\n")
    assert "  [1] -2e-13\n  --- the port\n  [1] -2e-11" in report
    report = check("> 1 - pnorm(7.2)\n[1] 0\n> pnorm(-8)\n[1] 9e-13\n> 1e-50\n[1] 1e-40\n> 1e-7\n[1] 0\n")[1]
    assert report.endswith("4 statements: 4 differ.\n")


@pytest.mark.new_interpreter
def test_the_files_are_read_from_copies(check, lab, tmp_path):
    (lab / "data").mkdir()
    originals = {lab / "data" / "d1.csv": "x\n5\n", tmp_path / "up.csv": "x\n7\n", lab / "old.png": "mine"}
    originals[lab / "random.py"] = "raise ImportError"
    for path, text in originals.items():
        path.write_text(text)
    status, report = check(
        '> read.csv(paste0("data/d", 1, ".csv"))$x\n[1] 5\n> read.csv("../up.csv")$x\n[1] 7\n'
        '> png("old.png"); plot(1:3); invisible(dev.off())\n> png("new.png"); plot(1:3); invisible(dev.off())\n'
    )
    assert (status, report) == (0, "lab.R: 4 statements: 4 agree.\n")
    assert {path: path.read_text() for path in originals} == originals
    assert not (lab / "new.png").exists()


def test_a_link_is_copied_as_a_file_and_there_are_limits(lab, tmp_path, monkeypatch):
    (tmp_path / "real.csv").write_text("12345")
    (lab / "link.csv").symlink_to(tmp_path / "real.csv")
    (lab / "loop").symlink_to(lab)
    (lab / "large.csv").write_text("1" * 20)
    monkeypatch.setattr(folder, "MOST_OTHER_BYTES", 10)
    files = Files.needed([lab], [], names_all=False)
    working = files.copied_into(tmp_path / "root")
    assert files.is_cut_short
    assert [(path.name, path.is_symlink()) for path in working.rglob("*.csv")] == [("link.csv", False)]
    assert list(Files.needed([lab], ["large.csv"], names_all=True).originals) == [Path("large.csv")]
    monkeypatch.setattr(folder, "MOST_NAMED_BYTES", 10)
    with pytest.raises(StatclfError, match="too large to copy"):
        Files.needed([lab], ["large.csv"], names_all=True)


def test_a_statement_that_never_ends_is_stopped(check):
    status, report = check("1\nrepeat {}\n2", {"1": "[1] 1\n", "repeat {}": {"seconds": 60}}, "--timeout", "2")
    assert status == 2
    assert report.endswith("3 statements: 1 agree, 1 could not be checked, 1 not reached.\n")
    status, report = check("> repeat {}\n> 2\n[1] 2\n", None, "--timeout", "0.5")
    assert status == 1
    assert "line 1 differs: the port ran for more than 0.5 seconds" in report


def test_an_r_that_ends_or_lacks_a_package(check):
    status, report = check("1\n2", {"1": {"prints": "[1] 1\n", "status": 139}})
    assert status == 1
    assert "(ends with status 139)" in report
    answers = {"library(ISLR)": {"error": "there is no package called ‘ISLR’"}, "nrow(Auto)": {"error": "no Auto"}}
    status, report = check("library(ISLR)\nnrow(Auto)", answers)
    assert status == 2
    assert "line 2 could not be checked: R lacks the package ISLR" in report


def test_a_document_keeps_its_lines(check):
    text = "Prose.\n\n> A quotation.\n\n```{r}\nx <- 1\n```\n\n```{r}\nx + 1\n```\n"
    status, report = check(text, {"x + 1": "[1] 3\n"}, name="lab.Rmd")
    assert (status, headings(report)) == (1, ["line 10 differs."])


def test_a_missing_rscript_is_named(check, lab, monkeypatch):
    monkeypatch.setenv("PATH", str(lab))
    status, report = check("1")
    assert status == 2
    assert "no Rscript on the path" in report


def reasons(text):
    """The script is only read here."""
    steps = Script.of(text, is_markdown=False).steps
    whole = Braces(tuple(statement for step in steps for statement in step.tree.statements))
    return [left_out(steps, Strings(whole), {}).get(place) for place in range(len(steps))]


@pytest.mark.parametrize(
    "text",
    [
        "base::system('ls')",
        "'system'('ls')",
        "'ls' |> system()",
        "do.call('system', list('ls'))",
        "name <- paste0('sys', 'tem'); get(name)('ls')",
        "for (name in names(d)) do.call(name, list())",
        "run <- system; run('ls')",
        "sapply(commands, 'system')",
        "f <- function() system('ls'); g <- function() f(); g()",
        "print.mine <- function(x) system('ls')",
        "source('other.R')",
        "eval(parse(text = code))",
        "readLines(pipe('ls'))",
        "cat('x', file = '|lpr')",
        "Sys.setenv(HOME = '.')",
        "read.csv('https://example.invalid/d.csv')",
        "base <- 'https://example.invalid/'; read.csv(paste0(base, 'd.csv'))",
        "where <- 'ftp://example.invalid/d'; get_it <- function(u) read.table(u); get_it(where)",
        "lapply('http://example.invalid/d.csv', read.csv)",
        "httr::GET(address)",
        "library(fs); file_move('a', there)",
        "setwd('..')",
        "setwd('C:/Users/me')",
        "setwd(dirname(getwd()))",
        "write.csv(d, '~/d.csv')",
        "write.csv(fil = 'out/../../d.csv', d)",
        "d %>% write.csv('/d.csv')",
        "path <- 'd.csv'; path <- '/d.csv'; write.csv(d, path)",
        "path <- 'd.csv'; path[1] <- other; write.csv(d, path)",
        "write.csv(d, file.path(Sys.getenv('HOME'), 'd.csv'))",
        "keep <- function(...) saveRDS(...)",
        "con <- file('/d.txt', 'w')",
        "con <- file('/d.txt', 'r'); open(con, 'w')",
        "do.call(cat, list('x', file = '/d.txt'))",
        "lapply(files, unlink)",
        "file.rename('/a', 'b')",
        "file.copy('a', '..')",
        "file.symlink('a', 'b')",
        "png('..\\\\a.png')",
        "readr::write_csv(d, '/d.csv')",
        "stargazer(fit, out = '/t.tex')",
        "mapply(writeLines, 'a', '/d.txt')",
        "do.call(writeLines, list('a', '/d.txt'))",
        "Map(dput, list(1), '/d.txt')",
        "purrr::walk2(texts, paths, writeLines)",
        "lapply(texts, writeLines, '/d.txt')",
        "put <- writeLines; put('a', '/d.txt')",
        "cowplot::save_plot('/a.png', p)",
        "library(cowplot); ggsave2('/a.png', p)",
        "data.table::fread(gsub('a', 'b', p))",
        "settings <- list(u = 'http://example.invalid/d'); file(settings$u, 'r')",
        "d <- read.csv(text = 'u\\nhttp://example.invalid/d'); read.csv(d$u[1])",
        "setwd('out'); setwd('/')",
        "x11()",
        "x <- 1\nf(a b)",
    ],
)
def test_what_may_reach_out_is_left_out(text):
    assert reasons(text)[-1]


@pytest.mark.parametrize(
    "text",
    [
        "setwd('out'); write.csv(d, 'sub/d.csv'); unlink('sub/d.csv'); write.csv(d)",
        "for (i in 1:3) png(paste0('figure', i, '.png'))",
        "name <- 'a'; saveRDS(d, file.path('out', sprintf('%s-%02d.rds', name, 1)))",
        "f <- tempfile(fileext = '.csv'); writeLines('/a', f); read.csv(f)",
        "con <- file('log.txt', 'w'); cat('/', file = con); cat('x', file = stderr()); sink()",
        "read.csv('/data/d.csv'); read.csv('../d.csv'); for (f in list.files('~')) read.csv(f)",
        "cat('See https://example.invalid'); read.csv('d.csv'); loadings(fit)",
        "lm(y ~ source + url, d); subset(d, system == 'a'); table(source); d$file",
        "do.call(rbind, parts); do.call('cbind', parts); get(paste0('fit', 1)); sapply(words, cat)",
        "save <- function(x) x; save(1); data.frame(path = '/a', out = y)",
        "library(fs); mean(1:3)",
        "subset(d, select = c(page, url)); subset(d, select = -c(url)); transform(d, z = page)",
        "setwd('out'); lapply(texts, writeLines); setwd('..'); data.table::fread('d.csv')",
    ],
)
def test_what_stays_inside_is_run(text):
    assert not any(reasons(text))


def test_a_variable_that_is_set_again_is_no_longer_lacking():
    found = reasons("for (i in 1:2) system('ls')\ni\nfor (i in 1:2) print(i)\ni")
    assert found == ["system reaches the shell", "it needs i from line 1", None, None]


@pytest.mark.parametrize(
    ("in_r", "in_port", "is_same"),
    [
        ("  a   b \n\n1 2", "a b\n1  2\n", True),
        ("[1] 20.09062", "[1] 20.09063", True),
        ("[1] 1.110223e-16", "[1] 0", False),
        ("df.residual ‘*’", "df_residual '*'", True),
        ("Call:\nlm(formula = y ~ x,\n    data = d)\n\n1", "Call:\nlm(formula = y ~ x)\n\n1", True),
        ("Coefficients:", "Deviance Residuals: \n Min\n -1\n\nCoefficients:", True),
        ("Deviance Residuals: \n Min\n -2\n\n", "Deviance Residuals: \n Min\n -1\n\n", False),
        ("Call:\nlm(y ~ x)\n\n1", "Call:\nlm(y ~ x)\n\n2", False),
        ("[1] 20.09", "[1] 20.10", False),
        ("[1] 1000001", "[1] 1000002", False),
        ("[1] 100000", "[1] 1e+05", False),
        ("[1] 2.50", "[1] 2.5", False),
        ("[1] 1e-50", "[1] 1e-40", False),
        ("[1] -1", "[1] 1", False),
        ("[1] NA", "[1] NaN", False),
        ('"a_b"', '"a.b"', False),
        ('"a  b"', '"a b"', False),
        ("a b", "ab", False),
        ("a\nb", "a b", False),
        ("x1", "x2", False),
    ],
)
def test_what_counts_as_the_same(in_r, in_port, is_same):
    assert same_printout(in_r, in_port) == is_same


def test_a_string_over_two_lines_of_a_transcript_gains_no_blanks():
    assert port('> x <- "a\n+ b"\n') == port('x <- "a\nb"\n')
