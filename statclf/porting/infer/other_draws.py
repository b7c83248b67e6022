"""What depends on random numbers that are not R's, so that each statement which shows it can say so.

A forest or a boosted fit takes other numbers from the random stream than R's does. The fit then differs from R's, and
so does every later draw until the next `set.seed`. A "cause" is the sentence that says so in the port's comment.
"""

from collections.abc import Iterable

from statclf.porting.consequences import Consequence
from statclf.porting.infer.script import Script
from statclf.porting.syntax import Call
from statclf.porting.typed import Value, inner_nodes
from statclf.rlang.kinds import FromOtherDraws, Kind, MovesStream, OtherFolds
from statclf.rlang.records import Trait
from statclf.rlang.tree import Expression, Member, Name

LATER_DRAWS = FromOtherDraws("since a forest or a boosted fit was grown, the random numbers are not R's.")
_OF_FOLDS = "the folds are drawn after a forest or a boosted fit, so the cross-validated errors are not R's."
_REFIT = MovesStream("scikit-learn grows the trees, so their numbers differ from R's, and so do later random draws.")
_SHOW_FOLDS = ("base::summary", "rpart::printcp", "rpart::plotcp")
_IGNORE_FOLDS = ("stats::predict", "stats::residuals", "stats::fitted", "base::print", "caret::varImp")


def cause_among(differences: Iterable[str]) -> str:
    """The first that comes from other draws, or nothing. Other folds don't count until something shows them."""
    return next((each for each in differences if type(each) is FromOtherDraws), "")


def note_of_refit(node: Expression, result: Kind) -> list[str]:
    """`update` has no note of its own, but grows new trees."""
    is_update = isinstance(node, Call) and node.meaning == "stats::update"
    return [_REFIT] if is_update and result.r_class in ("randomForest", "gbm") else []


def cause_of_draws(node: Expression, script: Script) -> str:
    """Why a call of a package's function gives other values than R's, if it draws from a stream that is not R's."""
    if not (isinstance(node, Call) and node.record.has(Trait.DRAWS) and script.has_other_stream):
        return ""
    if node.meaning == "rpart::rpart":
        return OtherFolds(_OF_FOLDS)
    names = {name for name, _ in node.arguments if name}
    if node.meaning == "e1071::svm" and not any(name.startswith(("cr", "pr")) for name in names):
        return ""  # It draws only for `cross` and `probability`.
    return LATER_DRAWS


def cause_of_call(name: str, script: Script) -> str:
    """Why a call of the script's own function may differ from R's, whatever its arguments are."""
    consequences = script.outline.consequences
    definitions = script.outline.definitions
    called = (each for other in sorted(consequences.own_functions(Name(name))) for each in definitions[other])
    if cause := cause_among(script.function(each).other_draws for each in called):
        return cause
    if not script.has_other_stream or all(consequences.surely_seeds(each.body) for each in definitions.get(name, [])):
        return ""
    return LATER_DRAWS if Consequence.DRAWS in consequences.of(Name(name)) else ""


def as_seen_in(node: Expression, result: Kind, difference: str) -> str:
    """What is left of a difference in the result of an operation. The folds of `rpart` show only in its cp table."""
    if not isinstance(difference, OtherFolds):
        return difference
    meaning = node.meaning if isinstance(node, Call) else ""
    if meaning in _IGNORE_FOLDS or isinstance(node, Member) and node.name != "cptable":
        return ""
    return difference if result.r_class == "rpart" and meaning not in _SHOW_FOLDS else FromOtherDraws(difference)


def may_shape_differ(value: Value) -> bool:
    """Whether other draws may change the size or the names of an argument, as those of `which(pred != y)`.

    They do not change the fields of a fit.
    """
    arguments = (each.kind for each in inner_nodes(value) if isinstance(each, Value))
    return any(isinstance(kind.values_differ, FromOtherDraws) and kind.shape != "result" for kind in arguments)
