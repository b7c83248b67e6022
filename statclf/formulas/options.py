"""The types of the keyword arguments that a fitting function passes on to make its model frame.

All are optional. None means the same as leaving one out.
"""

from typing import TypedDict

from statclf.inputs.accepted import Contrasts, Env, Functions, NaAction, PerRow, Subset


class FrameOptions(TypedDict, total=False):
    """The arguments by which a user chooses the rows of a fit and codes its variables."""

    subset: Subset | None
    weights: PerRow | None
    offset: PerRow | None
    na_action: NaAction | None
    # These three have a use only with a formula.
    contrasts: Contrasts | None
    functions: Functions | None
    env: Env | None  # Only constants are left in it, since its values for each row have joined the data.


class FormulaOptions(FrameOptions, total=False):
    """The user's arguments, and the ways in which a model may ask for its formula to be read."""

    needs_response: bool  # A formula with no response is refused, unless this is false.
    keeps_missing_predictors: bool  # A row that lacks only predictors is kept, as naive Bayes can use it.
    keeps_unused_levels: bool  # A level of a factor that no row has still gets its column.
    like_r: bool  # R's rules hold, even those that hide a slip.
