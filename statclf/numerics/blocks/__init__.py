"""Sums over rows, a block at a time, in memory or over the partitions of a Dask frame."""
