"""`rpart_control`: the settings by which `rpart` grows a tree, which may also be given to `rpart` itself."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from statclf.errors import StatclfError, brief, suggestion
from statclf.inputs.accepted import VectorLike
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.models.core.replay import Replay, keeps_call
from statclf.numerics.trees.rules import Rules
from statclf.rlang.kinds import LIST
from statclf.rlang.records import Trait, r_function

SETTINGS = (
    "minsplit", "minbucket", "cp", "maxcompete", "maxsurrogate", "usesurrogate", "surrogatestyle", "maxdepth", "xval",
)  # fmt: skip


class _Control(dict[str, Any]):
    """The settings, with the call that made them, which is how the call of a fit shows them."""

    def _made_by(self, replay: Replay) -> "_Control":
        self._shown_call = replay.call().shown
        return self

    def _warn_of_dropped_rows(self) -> None:
        """Only a fit warns of them."""


@r_function("rpart::rpart.control", returns=LIST, traits=Trait.SWALLOWS)
@keeps_call(name="rpart.control", dots=SETTINGS)
def rpart_control(
    minsplit: float | None = None,
    minbucket: float | None = None,
    cp: float = 0.01,
    maxcompete: float = 4,
    maxsurrogate: float = 5,
    usesurrogate: float = 2,
    xval: float | VectorLike = 10,
    surrogatestyle: float = 0,
    maxdepth: float = 30,
) -> dict[str, object]:
    """The settings of `rpart`, as a dict for its `control`.

    A node is split only if it has `minsplit` rows (20), into sides of at least `minbucket` (7). If only one of those is
    given, the first is three times the second. A branch is kept only if it lowers the error by `cp` times that of the
    root for each of its splits. No node lies more than `maxdepth` splits below the root.

    Each node records up to `maxcompete` other good splits, and `maxsurrogate` splits that mimic its own. A row that
    lacks the variable of a split stops there if `usesurrogate` is 0. With 1 it goes by the surrogates, and with 2 it
    then goes with the majority if it lacks those too. With `surrogatestyle=1`, a surrogate is judged only on the rows
    that have its variable.

    `xval` is the number of folds behind the `cptable`, 0 for none, or the fold of each row.

    >>> rpart_control(minsplit=30)["minbucket"]
    10
    """
    return _Control(_checked(locals()))


def _checked(given: Mapping[str, Any]) -> dict[str, Any]:
    minsplit = given["minsplit"]
    minbucket = given["minbucket"]
    if minbucket is not None:
        minbucket = as_number(minbucket, "minbucket", 0)
    if minsplit is None:
        minsplit = 20 if minbucket is None else 3 * minbucket
    minsplit = as_number(minsplit, "minsplit", 0)
    if minbucket is None:
        minbucket = round(minsplit / 3)
    return {
        "minsplit": _plain(minsplit),
        "minbucket": _plain(minbucket),
        "cp": as_number(given["cp"], "cp"),
        "maxcompete": as_count(given["maxcompete"], "maxcompete", 0),
        "maxsurrogate": as_count(given["maxsurrogate"], "maxsurrogate", 0),
        "usesurrogate": as_count(given["usesurrogate"], "usesurrogate", 0, 2),
        "surrogatestyle": as_count(given["surrogatestyle"], "surrogatestyle", 0, 1),
        "maxdepth": as_count(given["maxdepth"], "maxdepth", 1, 30),
        "xval": _checked_xval(given["xval"]),
    }


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else number


def _checked_xval(xval: Any) -> int | np.ndarray:
    if np.size(xval) == 1:
        return as_count(np.ravel(xval)[0], "xval", 0)
    folds = as_numbers(xval, "xval")
    if not np.isfinite(folds).all() or len(np.unique(folds)) < 2:
        raise StatclfError("xval must be a number of folds, or must put each row in one of two or more folds.")
    return folds


def settings_of(control: object, direct: Mapping[str, object], *, like_r: bool) -> dict[str, Any]:
    """All the settings, from `control` and from those that `rpart` was given directly, of which None is not given.

    A direct setting wins, so that `update` and `tune` can change it. R ignores it if `control` has the same one.
    """
    if control is None:
        control = {}
    if not isinstance(control, Mapping):
        raise StatclfError(f"control must be a dict or the result of rpart_control(), not {brief(control)}.")
    for name in control:
        if name not in SETTINGS:
            raise StatclfError(f"control has no setting {name!r}.{suggestion(str(name), SETTINGS)}")
    direct = {name: direct[name] for name in SETTINGS if direct[name] is not None}
    if like_r:
        return dict(rpart_control(**{**direct, **control}))
    if "minsplit" in direct and _has_default_minbucket(control):
        control = {name: value for name, value in control.items() if name != "minbucket"}
    return dict(rpart_control(**{**control, **direct}))


def _has_default_minbucket(control: Mapping[str, Any]) -> bool:
    """Whether its `minbucket` follows from its `minsplit`, and so should follow from another that replaces that."""
    return control.get("minbucket") == rpart_control(control.get("minsplit"))["minbucket"]


def changes_for_cp(cp: float, overriding_control: Mapping[str, object] | None) -> dict[str, object]:
    """The changes to a call of `rpart` that give it this `cp`, even if it has a `control` that would win."""
    return {"cp": cp} if overriding_control is None else {"cp": cp, "control": {**overriding_control, "cp": cp}}


def rules_of(settings: Mapping[str, Any], costs: np.ndarray | None) -> Rules:
    """The rules of growth, but for `cp`, which depends on the risk of the root. As in R, sizes are rounded down."""
    return Rules(
        min_split=int(settings["minsplit"]),
        min_leaf=max(1, int(settings["minbucket"])),
        max_depth=settings["maxdepth"],
        sums_by_first_variable=True,
        costs=costs,
        competitors=settings["maxcompete"],
        surrogates=settings["maxsurrogate"],
        surrogates_by_share=settings["surrogatestyle"] == 1,
        use_surrogates=settings["usesurrogate"] > 0,
        use_majority=settings["usesurrogate"] == 2,
    )
