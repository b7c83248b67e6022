"""The text that `multinom` and `polr` share: the layout of their printouts, and their notes on standard errors."""

from statclf.errors import ConvergenceWarning, SeparationWarning, listing, warn
from statclf.models.core.call import Call
from statclf.models.core.covariance import Covariance
from statclf.models.regression.summary_parts import covariance_note, note_lines
from statclf.printing.numbers import format_number


def model_report(call: Call, sections: dict[str, str], deviance: float, aic: float, note: str = "") -> str:
    """Lay out a fit or a summary as nnet and MASS do: the call, each section under its title, the deviance and AIC."""
    body = "".join(f"\n{title}:\n{text}\n" for title, text in sections.items())
    body += "".join(f"{line}\n" for line in note_lines(note))
    return f"Call:\n{call.text()}\n{body}\nResidual Deviance: {format_number(deviance)} \nAIC: {format_number(aic)} "


def separation_note(names: list[str], advice: str) -> str:
    """Say that the parameters with these names have no finite estimate, or nothing if there are none."""
    if not names:
        return ""
    return (
        f"Separation: some classes are told apart perfectly, so there is no finite estimate for {listing(names, 12)}. "
        f"Each value shown is where the iteration stopped, and has no standard error. {advice}"
    )


def summary_note(covariance: Covariance, separation: str) -> str:
    """Join what a summary must say of its standard errors: which they are, and why any are missing."""
    return ". ".join(note for note in (covariance_note(covariance), separation) if note)


def warn_of_no_optimum(function: str, separation: str, converged: bool, iterations: int) -> None:
    """Give the note on separation as a warning if there is one, and else warn if the iteration did not converge."""
    if separation:
        warn(separation, SeparationWarning)
    elif not converged:
        warn(f"{function} did not converge in {iterations} iterations: raise maxit.", ConvergenceWarning)
