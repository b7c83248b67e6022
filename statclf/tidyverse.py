"""The tidyverse's everyday functions, over plain pandas frames: `from statclf.tidyverse import *`.

It is a separate import because, as in R, some of its names hide others: its `read_csv` is readr's. Editors read the
same names from tidyverse.pyi.
"""

from statclf.rlang import records

records.load("statclf.packages")
globals().update({name: record.function for name, record in records.TIDYVERSE.items()})

__all__ = sorted(records.TIDYVERSE)
