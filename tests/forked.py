"""Start the Python side of `statclf check` by forking a process that has already imported the libraries.

A new interpreter spends over a second on imports, which is longer than most scripts run. A fork is still a process
of its own, with its own folder, guard and output, and it starts from a package on which no statement has run.
"""

import io
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile

SESSION = "statclf.porting.check.session"
IS_POSSIBLE = sys.platform == "linux"  # Windows cannot fork, and macOS's system libraries do not survive it.
_IMPORTED_BEFORE_FORKING = [
    "statclf.r",
    "statclf.porting.check.guard",
    "formulaic",
    "scipy.linalg",
    "scipy.optimize",
    "scipy.special",
    "scipy.stats",
    "matplotlib.pyplot",
    "matplotlib.backends.backend_agg",
]


class Subprocess:
    """Stands in for the `subprocess` module. It forks a session, and starts any other command in the usual way."""

    DEVNULL = subprocess.DEVNULL
    TimeoutExpired = subprocess.TimeoutExpired

    @staticmethod
    def Popen(command, **options):
        if SESSION in command:
            return _Session(command[-1], **options)
        return subprocess.Popen(command, **options)


class _Session:
    """A forked session, with as much of the interface of `subprocess.Popen` as the check uses."""

    def __init__(self, job, *, cwd, env, stdin, stdout, stderr):
        assert stdin == subprocess.DEVNULL  # which is what multiprocessing gives a child
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_IMPORTED_BEFORE_FORKING)
        self._process = context.Process(target=_run_session, args=(job, cwd, env, stdout.name, stderr.name))
        self._process.start()

    @property
    def returncode(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(SESSION, timeout)

    def kill(self):
        self._process.kill()


def _run_session(job, folder, environment, stdout, stderr):
    os.chdir(folder)
    os.environ.update(environment)
    # These two read their variables only once, which may have been before the fork.
    tempfile.tempdir = None
    sys.modules["matplotlib"].use(environment["MPLBACKEND"])
    sys.stdout = _redirected(1, stdout)
    sys.stderr = _redirected(2, stderr)
    sys.argv = [SESSION, job]
    runpy.run_module(SESSION, run_name="__main__")


def _redirected(descriptor, path):
    os.dup2(os.open(path, os.O_WRONLY), descriptor)
    return io.TextIOWrapper(io.FileIO(descriptor, "w", closefd=False), "utf-8", write_through=True)
