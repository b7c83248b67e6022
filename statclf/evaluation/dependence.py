"""Which expressions of a formula depend on rows other than their own. A function with no such trait is taken to."""

from statclf.formulas.design import Design
from statclf.rlang.evaluator import is_summary
from statclf.rlang.functions import bare_name, has_trait
from statclf.rlang.records import Trait
from statclf.rlang.tree import Chain, Expression, Invocation, Name, Parenthesised, Unary, names_in, parts


class Dependence:
    def __init__(self, design: Design) -> None:
        self.design = design

    def is_rowwise(self, node: Expression, *, outermost: bool = True) -> bool:
        """Whether a row's value follows from that row alone."""
        if self._is_constant(node):
            return True
        match node:
            case Name():
                return True
            case Parenthesised(inner) | Unary(_, inner):
                return self.is_rowwise(inner, outermost=False)
            case Chain(first, rest):
                return self.is_rowwise(first, outermost=False) and all(
                    self._is_constant(operand)
                    if operator == "%in%"
                    else operator != ":" and self.is_rowwise(operand, outermost=False)
                    for operator, operand in rest
                )
            case Invocation(function, arguments) if not self.design.memory.users_function(function):
                groups = outermost and has_trait(function, Trait.GROUPS)
                is_raw = bare_name(function) == "poly" and _is_true(dict(arguments).get("raw"))
                return (groups or is_raw or has_trait(function, Trait.ELEMENTWISE)) and all(
                    self.is_rowwise(argument, outermost=groups) for _, argument in arguments
                )
        return False

    def spans_the_same_space(self) -> bool:
        """Whether any subset of the rows would make columns that span the same space as these do."""
        terms = self.design.terms
        learnt = {label for label in terms.predictors if not self.is_rowwise(terms.variables[label])}
        if not learnt:
            return True
        if not terms.intercept or not all(self._is_shifted(terms.variables[label]) for label in learnt):
            return False
        codings = [coding for coding in self.design.codings.values() if coding.contrast]
        if any(coding.contrast and len(coding.contrast.names) < len(coding.names) - 1 for coding in codings):
            return False
        # A shift of one variable adds a multiple of the rest of its term, which the model must hold in full.
        present = {frozenset(product) for product in terms.products}
        margins = {term - {label} for term in present for label in term & learnt} - {frozenset()}
        while margins and margins <= present:
            margins = {margin - {label} for margin in margins for label in margin} - {frozenset()}
        return not margins

    def _is_shifted(self, node: Expression) -> bool:
        """Whether other rows would change these columns only by a linear map and a constant."""
        match node:
            case Parenthesised(inner) | Unary("-" | "+", inner):
                return self._is_shifted(inner)
            case Chain(first, rest) if not self.is_rowwise(node, outermost=False):
                return self._is_shifted(first) and all(
                    operator in ("+", "-", "/") and self._is_summary(operand) for operator, operand in rest
                )
            case Invocation(name, arguments) if has_trait(name, Trait.LINEAR) and not self.design.memory.users_function(
                name
            ):
                return all(self._is_shifted(argument) for _, argument in arguments)
        return self.is_rowwise(node, outermost=False)

    def _is_summary(self, node: Expression) -> bool:
        """Whether it is one number for all rows."""
        match node:
            case Parenthesised(inner) | Unary(_, inner):
                return self._is_summary(inner)
            case Chain(first, rest):
                return all(map(self._is_summary, [first, *(operand for _, operand in rest)]))
        return is_summary(node, self.design.memory) or self._is_constant(node)

    def _is_constant(self, node: Expression) -> bool:
        calls = (part for part in parts(node) if isinstance(part, Invocation))
        return not names_in(node) and not any(self.design.memory.users_function(call.function) for call in calls)


def _is_true(node: Expression | None) -> bool:
    return getattr(node, "value", None) is True or node == Name("T")
