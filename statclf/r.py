"""All of statclf, and base R's everyday vocabulary: `from statclf.r import *`.

It is a separate import because names such as `median`, `hist` and `legend` would replace NumPy's and pyplot's. Each
function with a record is here. Editors read the same names from r.pyi.
"""

import math
import string

import numpy as np

import statclf
from statclf import *  # noqa: F403
from statclf.base.indexing.subscripts import ALL
from statclf.base.values import NA
from statclf.printing.numbers import UNDEFINED
from statclf.rlang import records
from statclf.rlang.date_formats import MONTHS

Inf = math.inf
NaN = UNDEFINED
pi = math.pi
MISSING = object()  # the default of a ported function's parameter, where a call also passes NULL for it
letters = np.array(list(string.ascii_lowercase), dtype=object)
LETTERS = np.array(list(string.ascii_uppercase), dtype=object)
month_name = np.array(MONTHS, dtype=object)
month_abb = np.array([name[:3] for name in MONTHS], dtype=object)

records.load_base_records()
globals().update({name: record.function for name, record in records.PUBLIC.items()})

__all__ = ["ALL", "MISSING", "NA", "Inf", "NaN", "pi", "letters", "LETTERS", "month_name", "month_abb"]
__all__ += sorted({*records.PUBLIC, *statclf.__all__})
