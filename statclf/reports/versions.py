"""Finding the version of `tidy`, `glance` or `augment` that suits a result.

Each verb has a `singledispatch` function behind it: `tidier` (tidy_models.py and tidy_results.py), `glancer`
(glances.py) and `augmenter` (row_values.py). Importing this file registers all their versions.
"""

import inspect
from collections.abc import Callable
from typing import Any

import statclf.reports.tidy_results  # noqa: F401  Importing it registers its tidiers.
from statclf.arguments import refuse_unknown
from statclf.errors import StatclfError
from statclf.models.core.interface import implementation, kind_of_result
from statclf.reports.glances import glancer
from statclf.reports.row_values import augmenter
from statclf.reports.tidy_models import tidier

_DISPATCHERS = {"tidy": tidier, "glance": glancer, "augment": augmenter}


def applies(dispatcher: Any, x: object) -> bool:
    """Say whether `tidier`, `glancer` or `augmenter` has a version for this result."""
    return implementation(dispatcher, x) is not None


def version_for(verb: str, x: object, options: dict[str, object], shared: list[str]) -> Callable[..., Any]:
    """Return the verb's version for this result, or refuse the result or any option that the version does not take.

    `shared` names the arguments that the verb has for every result.
    """
    function = implementation(_DISPATCHERS[verb], x)
    if function is None:
        others = " or ".join(f"{name}()" for name, other in _DISPATCHERS.items() if applies(other, x))
        advice = f" Use {others}." if others else ""
        raise StatclfError(f"{verb}() does not apply to {kind_of_result(x)}.{advice}")
    own = [name for name, each in inspect.signature(function).parameters.items() if each.kind is each.KEYWORD_ONLY]
    refuse_unknown(f"{verb}() of {kind_of_result(x)}", options, shared + own)
    return function
