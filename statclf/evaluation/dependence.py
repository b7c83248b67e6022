"""Find which expressions of a formula give a row a value that depends on the other rows.

A refit to some of the rows evaluates the formula afresh. `log(x)` gives each row the value that it had before, and is
called *rowwise*. `scale(x)` does not, though its new column is only a shift and a multiple of the old. Cross-validation
may reuse a fit's model matrix in place of refitting only if such changes cannot alter the predictions.

The answers come from the parsed expression and the `Trait`s that each function declares. Any other function, such as
the user's own, is assumed to depend on the other rows. A `Chain` is a run of operands joined by operators, such as `a +
b - c`, and an `Invocation` is a function call.
"""

from statclf.formulas.design import Design
from statclf.rlang.evaluator import is_imputing, is_summary
from statclf.rlang.functions import bare_name, has_trait
from statclf.rlang.records import Trait
from statclf.rlang.tree import Chain, Expression, Invocation, Name, Parenthesised, Unary, names_in, parts


class Dependence:
    """Answers these questions for the expressions of one design."""

    def __init__(self, design: Design) -> None:
        self.design = design

    def is_rowwise(self, node: Expression, *, outermost: bool = True) -> bool:
        """Whether a row's value follows from that row alone.

        A call such as `factor(x)` keeps each row's label, but the codes of the labels depend on which of them occur.
        So it is rowwise only where it is `outermost`, which means that nothing computes with its result.
        """
        if self._is_constant(node):
            return True
        match node:
            case Name():
                return True
            case Parenthesised(inner) | Unary(_, inner):
                return self.is_rowwise(inner, outermost=False)
            case Chain(first, rest):
                if not self.is_rowwise(first, outermost=False):
                    return False
                return all(self._is_rowwise_operand(operator, operand) for operator, operand in rest)
            case Invocation(_, ((_, argument),)) if is_imputing(node, self.design.memory):
                # Other rows would give another fill, which matters only if there is a gap to put it in.
                return not self.design.has_filled(node) and self.is_rowwise(argument, outermost=outermost)
            case Invocation(function, arguments) if not self._is_users(function):
                keeps_labels = outermost and has_trait(function, Trait.GROUPS)
                is_raw_poly = bare_name(function) == "poly" and _is_true(dict(arguments).get("raw"))
                if not (keeps_labels or is_raw_poly or has_trait(function, Trait.ELEMENTWISE)):
                    return False
                return all(self.is_rowwise(argument, outermost=keeps_labels) for _, argument in arguments)
        return False

    def _is_rowwise_operand(self, operator: str, operand: Expression) -> bool:
        if operator == "%in%":
            return self._is_constant(operand)  # A column on the right would be searched in all its rows.
        if operator == ":":
            return False  # It makes a sequence, and not a value for each row.
        return self.is_rowwise(operand, outermost=False)

    def spans_the_same_space(self) -> bool:
        """Whether any subset of the rows would make columns that span the same space as these do."""
        terms = self.design.terms
        row_dependent = {label for label in terms.predictors if not self.is_rowwise(terms.variables[label])}
        if not row_dependent:
            return True
        if not terms.intercept or not all(
            self._changes_only_linearly(terms.variables[label]) for label in row_dependent
        ):
            return False
        # A factor with fewer contrasts than usual cannot absorb the change.
        codings = [coding for coding in self.design.codings.values() if coding.contrast]
        if any(coding.contrast and len(coding.contrast.names) < len(coding.names) - 1 for coding in codings):
            return False
        # Shifting x in the term x:a:b adds a multiple of its margin a:b. So the model must have that margin, and in
        # turn the margins of that, a and b. The empty margin is the intercept.
        present = {frozenset(product) for product in terms.products}
        margins = {term - {label} for term in present for label in term & row_dependent} - {frozenset()}
        while margins and margins <= present:
            margins = {margin - {label} for margin in margins for label in margin} - {frozenset()}
        return not margins

    def _changes_only_linearly(self, node: Expression) -> bool:
        """Whether other rows would change these columns only by a linear map and a constant, as with `x - mean(x)`."""
        match node:
            case Parenthesised(inner) | Unary("-" | "+", inner):
                return self._changes_only_linearly(inner)
            case Chain(first, rest) if not self.is_rowwise(node, outermost=False):
                return self._changes_only_linearly(first) and all(
                    operator in ("+", "-", "/") and self._is_summary(operand) for operator, operand in rest
                )
            case Invocation(name, arguments) if has_trait(name, Trait.LINEAR) and not self._is_users(name):
                return all(self._changes_only_linearly(argument) for _, argument in arguments)
        return self.is_rowwise(node, outermost=False)

    def _is_summary(self, node: Expression) -> bool:
        """Whether the expression is one number for all the rows, such as `2 * sd(x)`."""
        match node:
            case Parenthesised(inner) | Unary(_, inner):
                return self._is_summary(inner)
            case Chain(first, rest):
                return all(map(self._is_summary, [first, *(operand for _, operand in rest)]))
        return is_summary(node, self.design.memory) or self._is_constant(node)

    def _is_constant(self, node: Expression) -> bool:
        """Whether the expression uses no column and none of the user's functions."""
        calls = (part for part in parts(node) if isinstance(part, Invocation))
        return not names_in(node) and not any(self._is_users(call.function) for call in calls)

    def _is_users(self, function: str) -> bool:
        return bool(self.design.memory.users_function(function))


def _is_true(node: Expression | None) -> bool:
    """Whether an argument is written as R's `TRUE` or `T`."""
    return getattr(node, "value", None) is True or node == Name("T")
