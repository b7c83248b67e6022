"""The lasso, ridge regression and the elastic net, along a path of penalties. Start reading at `lasso.py`.

The algorithm:
    lasso.py          the path, the quadratic approximation, coordinate descent and the KKT check
    problem.py        the data, the penalty and the solver's state, which those functions work on
    losses.py         the mean, variance and deviance of each family
    hessians.py       the Hessian of the quadratic approximation, stored or implicit

From the user's data to the algorithm and back:
    fit_path.py       the way in: it scales the data, runs the path and scales the coefficients back
    standardised.py   the scaling of the columns
    lambdas.py        where the path starts, which lambdas it visits and when it stops
    path.py           the result, with interpolation and prediction

Shortcuts, which change the time that a fit takes but not its optimum:
    screening.py      guesses of the active set, for data with many columns
    fixed_signs.py    a linear solve for where coordinate descent is slow
    hessian_reuse.py  keeping one Hessian over many steps
    follower.py       following the path by whole Newton steps, for dense data with many rows
    dense_pass.py     the compiled loops of the follower
"""
