"""The one limit on the size of what the package builds: a vector, a matrix, a table or a set of random draws."""

# So many numbers take 2 GB. A request for more is far likelier a slip, such as a table of two continuous variables, and
# would exhaust a laptop's memory before it failed.
MAX_CELLS = 250_000_000
