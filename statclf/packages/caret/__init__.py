"""Fronts with the names, arguments and printouts of R's caret. They are part of `statclf.r`."""
