"""All of statclf, and base R's everyday vocabulary: `from statclf.r import *`.

It is a separate import because names such as `median`, `hist` and `legend` would replace NumPy's and pyplot's. Each
function with a record is here. Editors read the same names from r.pyi.
"""

import math
import string

import numpy as np

import statclf
import statclf.porting.verbs
from statclf import *  # noqa: F403
from statclf.base.indexing.subscripts import ALL
from statclf.base.values import NA
from statclf.printing.numbers import UNDEFINED
from statclf.rlang import records

Inf = math.inf
NaN = UNDEFINED
pi = math.pi
MISSING = object()  # the default of a ported function's parameter, where a call also passes NULL for it
letters = np.array(list(string.ascii_lowercase), dtype=object)
LETTERS = np.array(list(string.ascii_uppercase), dtype=object)

records.load("statclf.base")
records.load("statclf.plots")
globals().update({name: record.function for name, record in records.PUBLIC.items()})

__all__ = ["ALL", "MISSING", "NA", "Inf", "NaN", "pi", "letters", "LETTERS"]
__all__ += sorted({*records.PUBLIC, *statclf.__all__})
