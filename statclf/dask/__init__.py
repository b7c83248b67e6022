"""Fitting and predicting over the partitions of a Dask frame. Nothing here is loaded until a user passes one."""
