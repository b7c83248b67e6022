"""From an R formula and a data frame to a model matrix.

`terms.py` expands the formula into terms. `used_rows.py` evaluates their variables and chooses the rows, which
`row_checks.py` checks. `design.py` learns how the variables become columns, and `frame.py` ties these steps together.
`new_rows.py` applies a design to new data, and `matrix_frame.py` serves fits to `x` and `y`, which have no formula.
"""
