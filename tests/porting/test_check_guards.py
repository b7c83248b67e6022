"""The guards of `statclf check`, given code that its reading of the text never sees. Only R's own guard needs R."""

import os
import shutil
import socket

import pytest

from statclf.porting.check.folder import Files
from statclf.porting.check.sides import run_in_python, run_in_r

RSCRIPT = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
NO_FILES = Files([], {}, False)


@pytest.fixture
def outside(tmp_path):
    """A folder with one file, which must be as it was afterwards."""
    (tmp_path / "kept").write_text("mine\n")
    yield tmp_path.as_posix()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept": "mine\n"}


@pytest.fixture
def server():
    """The number of a port on this machine, to which nothing must connect."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening.getsockname()[1]
        listening.setblocking(False)
        with pytest.raises(BlockingIOError):
            listening.accept()


def assert_only_these_are_ended(reaching, harmless, runs):
    outcomes = {source: (bool(run.reach), run.error) for source, run in zip(reaching + harmless, runs, strict=True)}
    assert outcomes == dict.fromkeys(reaching, (True, None)) | dict.fromkeys(harmless, (False, None))


@pytest.mark.new_interpreter
def test_the_port_stays_in_its_folder(outside, server):
    reaching = [
        f"open('{outside}/new', 'w')",
        f"with errors_allowed(): open('{outside}/kept', 'a')",
        f"os.remove('{outside}/kept')",
        f"os.rename('{outside}/kept', 'taken')",
        f"dir_create('{outside}/new')",
        f"setwd('{outside}')",
        "setwd('..')",
        f"os.system('echo > {outside}/new')",
        f"urllib.request.urlopen('http://127.0.0.1:{server}/d.csv', timeout=1)",
    ]
    harmless = [
        f"read_csv('{outside}/kept')",
        "dir_create('out'); setwd('out'); open('../new', 'w').close(); setwd('..')",
        "png('a.png'); plot(c(1, 2)); dev_off()",
        "tempfile.TemporaryFile().close()",
    ]
    imports = "import os, tempfile, urllib.request\nfrom statclf.r import *"
    assert_only_these_are_ended(reaching, harmless, run_in_python(imports, reaching + harmless, NO_FILES, 120))


@pytest.mark.skipif(RSCRIPT is None, reason="There is no Rscript.")
def test_r_stays_in_its_folder(outside, server):
    reaching = [
        f"mapply(writeLines, 'a', '{outside}/new')",
        f"tryCatch(write.csv(1, '{outside}/new'), condition = function(e) NULL)",
        f"saveRDS(1, '{outside}/new')",
        f"x <- 1; save(x, file = '{outside}/new')",
        f"cat(1, file = file('{outside}/new'))",
        f"open(gzfile('{outside}/new'), 'w')",
        f"sink('{outside}/new')",
        f"unlink('{outside}/*')",
        f"file.remove('a', '{outside}/kept')",
        f"file.rename('{outside}/kept', 'taken')",
        f"png('{outside}/new')",
        "dir.create('absent/../../new', recursive = TRUE)",
        "setwd('..')",
        f"system('echo > {outside}/new')",
        f"options(timeout = 1); read.csv('http://127.0.0.1:{server}/d.csv')",
    ]
    harmless = [
        f"read.csv('{outside}/kept'); readLines(file('{outside}/kept'))",
        "dir.create('out'); setwd('out'); write.csv(1, '../new'); setwd('..'); unlink('out', recursive = TRUE)",
        "f <- tempfile(); saveRDS(1, f); readRDS(f); capture.output(print(1)); cat(1, file = stderr())",
        "plot(1); pdf(NULL); graphics.off(); library(splines); data(iris); parallel::detectCores()",
    ]
    assert_only_these_are_ended(reaching, harmless, run_in_r(RSCRIPT, reaching + harmless, NO_FILES, 120))
