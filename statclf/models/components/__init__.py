"""Principal components (`prcomp`), and regressions on components (`pcr` and `plsr`), as users call them."""
