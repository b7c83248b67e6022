"""`lm`: linear models by least squares, from the user's call to the fit.

The formula and data become a model frame, whose columns are centred and go to the solver
(numerics/linalg/least_squares.py). The solution is kept as an estimate of the Gaussian family, so that `lm` shares
with `glm` its residuals, its influence and its tests. The user gets that inside an `LmFit` (lm_fit.py).

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, NaAction, PerRow, Subset
from statclf.models.core.any_frame import any_frame, frame_options
from statclf.models.core.record import TERMS
from statclf.models.core.replay import keeps_call
from statclf.models.regression.columns import refuse_lost_columns
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.families import gaussian
from statclf.models.regression.family_estimate import centred_rows
from statclf.models.regression.lm_fit import LmFit
from statclf.models.regression.port_rules import as_r_fits
from statclf.models.regression.responses import read_response
from statclf.numerics.glm.problem import Optimum, Problem
from statclf.numerics.linalg.least_squares import least_squares
from statclf.rlang.kinds import COUNT, NAMED_NUMBERS, result
from statclf.rlang.records import Trait, r_function

# R gives a column no coefficient ("aliases" it) if the earlier columns leave less than this share of its length
# unexplained. That also loses sound columns, such as the cube of a year.
_TOLERANCE_IN_R = 1e-7


@r_function(
    "stats::lm",
    returns=result("lm", coefficients=NAMED_NUMBERS, fitted_values=NAMED_NUMBERS, df_residual=COUNT, terms=TERMS),
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals="... method model x y qr singular.ok tol",
    dropped="method=qr model=True x=False y=False qr=True singular.ok=True",
    among_columns="subset weights offset",
    r_defaults=as_r_fits,
)
@keeps_call()
def lm(
    formula: str,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    weights: PerRow | None = None,
    na_action: NaAction = "na.omit",
    *,
    contrasts: Contrasts | None = None,
    offset: PerRow | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> LmFit:
    """Minimise Σ w (y − Xβ − offset)², as R's `lm` does.

    `subset`, `weights` and `offset` take a vector or an R expression in a string.

    `formula` is a string in R's syntax, and its variables are columns of `data`, or with no `data` your own variables.
    `env` adds values by name, as in `{"degree": 2}`. `na_action` says what becomes of
    incomplete rows: "na.omit" drops them, "na.exclude" also gives them NaN in fitted values and residuals, and
    "na.fail" refuses them. `contrasts` sets the coding of factors, as in `{"g": "contr.sum"}`. `functions` holds your
    own functions for the formula to call, by name.

    The fit works with `summary`, `coef`, `confint`, `anova` and `predict`.

    With `like_r`, `x^2` is `x`, `- z` drops the rows that lack `z`, and `predict` takes an aliased coefficient as zero.
    Text that looks like a faulty column of numbers or an identifier is then a factor and no error, and nearly collinear
    columns are aliased, all as in R.

    >>> fit = lm("mpg ~ poly(horsepower, 2)", data=data("Auto"))
    >>> rprint(coef(fit))
             (Intercept) poly(horsepower, 2)1 poly(horsepower, 2)2
                23.44592           -120.13774             44.08953
    """
    frame = any_frame(formula, data, like_r=like_r, **frame_options(locals()))
    response = read_response(frame, gaussian())
    problem = Problem(centred_rows(frame, response), gaussian())
    # On a Dask frame, the sums of the response that the summary needs then share the solver's pass over the rows.
    problem.schedule_totals()
    solution, residual_squares = least_squares(problem.rows, _TOLERANCE_IN_R if like_r else None)
    if not like_r:
        refuse_lost_columns(solution.basis, frame.design.column_names)
    # An `Optimum` is what the iteration of `glm` ends with. Least squares gets there in one step, with no history.
    optimum = Optimum(solution, weighted_at=solution.centred, history=(), deviance=residual_squares, converged=True)
    return LmFit._of_problem(frame, problem, LmEstimate.of(frame, response, problem, optimum, "qr"))
