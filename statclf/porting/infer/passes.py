"""Inference over a whole script, repeated until what it assumes of the script's functions is what it finds."""

# These register the rules for each kind of node, and the translations.
from statclf.porting.infer import (  # noqa: F401
    collecting,
    curves,
    dates,
    files,
    loops,
    machines,
    models,
    replacements,
    slots,
    subscripts,
    translations,
)
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.script import Findings, Outline, Script
from statclf.porting.infer.statements import step
from statclf.porting.typed import Block
from statclf.rlang.records import load
from statclf.rlang.tree import Braces

load("statclf.porting.tidyverse")

# Each of the first passes learns of calls one function deeper. Later ones only widen what is assumed, so that they end.
_LEARNING_PASSES = 3
_MOST_PASSES = 6


def infer(whole: Braces, *, verbs_only: bool) -> Block:
    outline = Outline(whole)
    assumed = Findings()
    for count in range(1, _MOST_PASSES + 1):
        script = Script(outline, assumed, verbs_only)
        scope = Scope(script, assigned=set(outline.assignments))
        steps = []
        for script.place, statement in enumerate(whole.statements):
            steps.append(step(statement, scope, is_outermost=True))
        found = script.found if count <= _LEARNING_PASSES else assumed.joined(script.found)
        if found == assumed:
            break
        assumed = found if count < _MOST_PASSES - 1 else found.without_kinds()
    return tuple(steps)
