"""A file as lines of text."""

import numpy as np

from statclf.base.files.source import File, blocks_of
from statclf.base.values import object_array
from statclf.inputs.vectors import as_count
from statclf.rlang.kinds import TEXTS
from statclf.rlang.records import r_function


@r_function("base::readLines", returns=TEXTS, formals="con n ok warn encoding", dropped="warn")
def readLines(con: File, n: int = -1, *, encoding: str = "UTF-8") -> np.ndarray:
    """The lines of a file or a URL, or its first `n`."""
    most = as_count(n, "n", -1)
    text = ""
    for block in blocks_of(con, "UTF-8" if encoding == "unknown" else encoding, 'encoding="{}"'):
        text += block
        if most >= 0 and text.count("\n") >= most:
            break
    lines = text.removeprefix("\ufeff").removesuffix("\n").split("\n") if text else []
    return object_array(lines if most < 0 else lines[:most])
