"""Sums over rows, a block at a time, in memory or over partitions."""
