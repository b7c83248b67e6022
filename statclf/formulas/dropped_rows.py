"""The warning that a fit has dropped many of its rows for missing values.

A summary mentions dropped rows in one line that is easily overlooked, and most other results don't mention them at all.
The warning belongs to the call in which the user asks for a fit. Refits, as in folds or in a search, don't repeat it.
"""

from statclf.arguments import checked_in_this_call
from statclf.errors import are_warnings_errors, listing, warn
from statclf.formulas.frame import Frame, ModelFrame
from statclf.formulas.used_rows import is_large_share
from statclf.rlang.deparser import quoted_name
from statclf.rlang.state import within_fold
from statclf.rlang.tree import Expression, names_in_all

_MOST_NAMED = 5
# A column that costs less than this share of what the worst one costs would only distract from that.
_SHARE_OF_WORST = 0.1


def warn_of_dropped_rows(frame: Frame) -> None:
    """Warn if more than a fifth of the rows in the subset were dropped, and name the columns that cost most."""
    chosen_count = len(frame) + frame.omitted
    counts = frame.missing_counts
    # The counts leave out rows that a transform has lost, as log(-1) does, since those have a warning of their own.
    if not is_large_share(min(frame.omitted, sum(counts.values())), chosen_count) or within_fold.get():
        return
    # R gives no such warning, so it must not end the block of a ported `tryCatch`.
    if are_warnings_errors() or warn_of_dropped_rows in checked_in_this_call():
        return
    checked_in_this_call().add(warn_of_dropped_rows)
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    costly = [name for name in ranked if counts[name] >= _SHARE_OF_WORST * counts[ranked[0]]]
    costs = listing((f"{name} ({counts[name]:,})" for name in costly), _MOST_NAMED)
    warn(
        f"This fit drops {frame.omitted:,} of its {chosen_count:,} rows ({frame.omitted / chosen_count:.0%}) for "
        f"missing values. Most are in {costs}. {_cure(frame, costly)}"
    )


def _cure(frame: Frame, costly: list[str]) -> str:
    """What to do about the costliest column that can be filled, which must be a predictor in a formula."""
    design = frame.design
    if not design.has_formula:
        return "To keep the rows that lack a predictor x, fit a formula that has impute(x)."
    terms = design.terms
    predictors = names_in_all(terms.variables[label] for label in terms.predictors)
    needed_whole = names_in_all(each for each in (terms.response, design.weights) if isinstance(each, Expression))
    fillable = {quoted_name(name) for name in predictors - needed_whole}
    first = next((name for name in costly if name in fillable), None)
    if first is None:
        return "To show that this is meant, leave those rows out by subset."
    if not isinstance(frame, ModelFrame):  # `impute` cannot learn from a Dask frame.
        return f"To keep the rows that lack {first}, fill that column first with fillna."
    if first in map(quoted_name, design.imputed_names):
        return (
            f"The formula also has {first} outside impute. Impute it there too, or if a dot brings it in, "
            f"write . - {first} + impute({first})."
        )
    return f"To keep the rows that lack {first}, write impute({first}) in its place in the formula."
