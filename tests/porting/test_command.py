"""The command, the kinds of document that it reads, and the notebook that it writes."""

import json
import subprocess
import sys

import pytest

from statclf import StatclfWarning, port
from statclf.__main__ import main
from statclf.porting.documents import MAX_CHARACTERS

MARKDOWN = """---
title: "Cars"
---

Some *prose*.

```{r setup, include=FALSE}
knitr::opts_chunk$set(echo = TRUE)
```

```{r}
#| label: heavy
x <- mtcars$wt
plot(x)
```

```{r, eval=FALSE}
never()
```
"""


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, name="lab.R", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return name

    return write


def test_the_module_prints_the_python(lab):
    result = subprocess.run(
        [sys.executable, "-m", "statclf", "port", lab("1 + 1 # two")], capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (0, "from statclf.r import *\n\nrprint(1 + 1)  # two\n")


def test_a_file_is_overwritten_only_by_force_and_the_script_never(lab, tmp_path, capsys):
    script = lab("x <- 1")
    output = lab("mine", "lab.py")
    assert main(["port", script, "-o", output]) == 2
    assert "--force" in capsys.readouterr().err
    assert (tmp_path / output).read_text() == "mine"
    assert main(["port", script, "-o", script, "--force"]) == 2
    assert main(["port", script, "-o", output, "--force"]) == 0
    assert "x = 1" in (tmp_path / output).read_text()


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("x <- 1\nf(a b", "utf-8", "line 2, column 5"),
        ("# é", "cp1252", "--encoding"),
        ("(" * 500, "utf-8", "nested too deeply"),
        ("#" * (MAX_CHARACTERS + 1), "utf-8", "too long"),
    ],
    ids=["syntax", "encoding", "nesting", "length"],
)
def test_a_file_that_cannot_be_read_has_status_2(lab, tmp_path, capsys, text, encoding, message):
    assert main(["port", lab(text, encoding=encoding), "-o", "lab.py"]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "lab.py").exists()


def test_line_ends_and_a_byte_order_mark_make_no_difference():
    text = "x <- c(1,\n  2)  # both\nx\n"
    assert port("\ufeff" + text.replace("\n", "\r\n")) == port(text.replace("\n", "\r")) == port(text)


def test_prose_becomes_markdown_cells(lab, tmp_path):
    assert main(["port", lab(MARKDOWN, "lab.qmd"), "-o", "lab.ipynb"]) == 0
    cells = [
        (cell["cell_type"], "".join(cell["source"]))
        for cell in json.loads((tmp_path / "lab.ipynb").read_text())["cells"]
    ]
    assert cells[1] == ("markdown", "# Cars\n\nSome *prose*.")
    assert cells[3] == ("code", 'mtcars = data("mtcars")\nx = mtcars["wt"]\nplot(x)\nplt.show()')
    assert cells[4] == ("markdown", "```r\nnever()\n```")
    assert "# %% [markdown]\n# # Cars" in port(MARKDOWN)


def test_a_picture_stays_in_one_cell(lab, tmp_path):
    main(["port", lab("x <- 1:3\n\nplot(x)\n\nabline(h = 2)\n\nx"), "-o", "lab.ipynb"])
    cells = ["".join(cell["source"]) for cell in json.loads((tmp_path / "lab.ipynb").read_text())["cells"]]
    assert cells[1:] == ["x = integers(1, 3)", "plot(x)\n\nabline(h=2)\nplt.show()", "rprint(x)"]


def test_a_transcript_loses_its_prompts_and_output():
    transcript = "> x <- c(1,\n+ 2)\n> mean(x)\n[1] 1.5\n> y\nError: object 'y' not found\n"
    assert port(transcript).splitlines()[2:] == [
        "x = c(1, 2)",
        "rprint(mean(x))",
        "",
        "# y",
        "# Error: object 'y' not found",
    ]


def test_port_warns_of_what_it_leaves():
    with pytest.warns(StatclfWarning, match="line 1 .statclf has no function lattice::xyplot"):
        port("lattice::xyplot(d)")


def test_a_failed_write_leaves_the_old_file(lab, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    script = lab("x <- 1")
    output = lab("mine", "lab.py")
    monkeypatch.setattr("os.fsync", full)
    assert main(["port", script, "-o", output, "--force"]) == 2
    assert main(["port", script, "-o", "new.py"]) == 2
    assert (tmp_path / output).read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lab.R", "lab.py"]
