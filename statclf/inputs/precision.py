"""The two kinds of number that change when they are read as float64: long integers, and single precision.

Neither change matters to arithmetic. Both matter where values are compared or become levels: neighbouring identifiers
merge, and a single-precision 0.2 becomes 0.200000002980232, which is more than 0.2.
"""

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from statclf.inputs.accepted import Array

# From here on, a float64 stands for more than one integer.
LONG_INTEGER = 2**53


def has_long_integers(values: Array | pd.Series) -> bool:
    """Whether these are integers, some of which may equal their neighbours as floats."""
    if values.dtype.kind not in "iuO" or infer_dtype(values, skipna=True) != "integer":
        return False
    known = pd.Series(values, dtype=values.dtype, copy=False).dropna()
    return len(known) > 0 and max(int(known.max()), -int(known.min())) >= LONG_INTEGER


def is_single_precision(values: object) -> bool:
    """Whether this array or column holds float32 or float16, be it of NumPy, of pandas or of Arrow."""
    dtype = getattr(values, "dtype", None)
    plain = getattr(dtype, "numpy_dtype", dtype)
    return isinstance(plain, np.dtype) and plain.kind == "f" and plain.itemsize < 8


def as_written(numbers: np.ndarray, source: object = None) -> np.ndarray:
    """Numbers that came from single precision as the decimals that they print as, so that 0.2 is 0.2 again.

    `source` is the array that they came from, which tells float16 from float32.
    """
    is_half = getattr(source, "dtype", None) == np.float16
    distinct, places = np.unique(numbers.astype(np.float16 if is_half else np.float32), return_inverse=True)
    return distinct.astype(str).astype(float)[places]
