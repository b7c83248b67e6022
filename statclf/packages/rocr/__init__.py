"""Fronts with the names, arguments and printouts of R's ROCR. They are part of `statclf.r`."""

# Whatever makes a performance, even by unpickling it, thereby tells `plot` how to draw it.
from statclf.packages.rocr import plots  # noqa: F401
