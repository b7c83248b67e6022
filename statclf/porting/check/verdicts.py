"""What each step's two runs say of the port, with first causes told apart from what follows from them."""

import re
from dataclasses import dataclass
from enum import Enum

from statclf.porting.check.paths import calls_in
from statclf.porting.check.printouts import same_printout
from statclf.porting.check.sides import Run
from statclf.porting.check.steps import Step, names_assigned, names_read
from statclf.porting.packages import split_name

# Beside the variables, these two carry a cause from one step to later ones. No name in R is empty or has a zero byte.
_RANDOM_STREAM = "\0stream"
_EVERYTHING = "\0everything"
_UNREPEATABLE = {"Sys.time", "Sys.Date", "date", "proc.time", "system.time", "Sys.getpid", "sessionInfo"}
_UNREPEATABLE |= {"getwd", "tempfile", "tempdir", "normalizePath"}
# What rounding leaves of a zero grows with the numbers that cancel, which a printout does not show. Those behind a
# probability are at most 1.
_MOST_NOISE = 1e-9
_MOST_NOISE_IN_PROBABILITY = 1e-15
_PROBABILITY = re.compile(
    r"\b[pd](norm|t|chisq|f|binom|nbinom|pois|gamma|beta|exp|logis|lnorm|weibull|hyper|geom|tukey)\(|p\.val|Pr\("
)
_LACKING_PACKAGE = re.compile(r"there is no package called .(.+).")


class Verdict(Enum):
    """Each has the words that count it in the report."""

    AGREES = "agree"
    DIFFERS = "differ"
    FOLLOWS = "differ after an earlier fault"
    MAY_BE_ROUNDING = "may differ only by rounding"
    NOT_PORTED = "not ported"
    FAILS_IN_R = "fail in R"
    NOT_COMPARED = "not compared"
    LEFT_OUT = "left out"
    UNCHECKED = "could not be checked"
    NOT_REACHED = "not reached"


@dataclass(frozen=True)
class Finding:
    step: Step
    verdict: Verdict
    remark: str = ""
    in_r: Run | None = None
    in_port: Run | None = None


@dataclass(frozen=True)
class _Cause:
    """Why a variable may not hold what it does in R, and the verdict on a step that then differs."""

    verdict: Verdict
    remark: str


class Judge:
    """It is shown the steps in order."""

    def __init__(self, *, is_seeded: bool) -> None:
        self.causes: dict[str, _Cause] = {}
        self.lacking_package = ""
        if not is_seeded:
            self.causes[_RANDOM_STREAM] = _Cause(Verdict.NOT_COMPARED, "R drew random numbers with no set.seed")

    def left_out(self, step: Step, reason: str) -> Finding:
        if step.answer is not None:
            remark = f"R ran line {step.line}, which is left out, and may have drawn random numbers"
            self.causes.setdefault(_RANDOM_STREAM, _Cause(Verdict.NOT_COMPARED, remark))
        return Finding(step, Verdict.LEFT_OUT, reason)

    def finding(self, step: Step, in_r: Run, in_port: Run) -> Finding:
        called = {split_name(call.function)[1] for call in calls_in(step.tree)}
        if "set.seed" in called and in_port.error is None and not in_port.refusal:
            self.causes.pop(_RANDOM_STREAM, None)
        # A transcript does not show whether R drew where the port did not get so far.
        is_cut_short = bool(in_port.refusal) or in_port.error is not None
        may_draw = in_r.has_drawn or in_port.has_drawn or (step.answer is not None and is_cut_short)
        stream = {_RANDOM_STREAM} if may_draw else set()
        read = [*sorted(names_read(step.tree)), *(stream if in_port.has_drawn else ()), _EVERYTHING]
        cause = next((self.causes[name] for name in read if name in self.causes), None)
        if varying := sorted(called & _UNREPEATABLE):
            cause = _Cause(Verdict.NOT_COMPARED, f"{varying[0]} on line {step.line} differs from run to run")

        verdict, remark = self._verdict(step, in_r, in_port)
        if verdict is Verdict.DIFFERS and cause and not (in_port.refusal and cause.verdict is Verdict.FOLLOWS):
            verdict = cause.verdict
            remark = cause.remark
        elif in_port.refusal:
            cause = _Cause(Verdict.FOLLOWS, f"line {step.line} is not ported")
            if in_port.error is not None:
                self.causes.setdefault(_EVERYTHING, cause)
        elif verdict is Verdict.DIFFERS:
            cause = _Cause(Verdict.FOLLOWS, f"line {step.line} differs")
        elif step.notes and not cause:
            cause = _Cause(Verdict.FOLLOWS, f"line {step.line} has the comment: {step.notes[0].rstrip('.')}")

        for name in names_assigned(step.tree):
            self.causes.pop(name, None)
            self.causes |= {name: cause} if cause else {}
        # A step that merely prints something else has most likely taken the same draws.
        if cause and stream and (is_cut_short or in_r.error is not None or in_r.has_drawn > in_port.has_drawn):
            self.causes.setdefault(_RANDOM_STREAM, cause)
        return Finding(step, verdict, remark, in_r, in_port)

    def _verdict(self, step: Step, in_r: Run, in_port: Run) -> tuple[Verdict, str]:
        """On the step by itself."""
        if in_r.overrun:
            return Verdict.UNCHECKED, f"R {in_r.overrun}"
        if in_port.overrun:
            return Verdict.DIFFERS, f"the port {in_port.overrun}"
        if in_r.error is not None:
            return self._on_failure_in_r(step, in_r.error, in_port)
        is_same = same_printout(in_r.printed, in_port.printed) and in_r.exit_status == in_port.exit_status
        if in_port.refusal:
            is_harmless = is_same and in_port.error is None
            return (Verdict.NOT_PORTED, in_port.refusal) if is_harmless else (Verdict.DIFFERS, "it is not ported")
        if in_port.error is not None:
            return Verdict.DIFFERS, "the port raises an error"
        if is_same:
            return Verdict.AGREES, ""
        most_noise = _MOST_NOISE_IN_PROBABILITY if _PROBABILITY.search(step.source) else _MOST_NOISE
        if in_r.exit_status == in_port.exit_status and same_printout(in_r.printed, in_port.printed, most_noise):
            return Verdict.MAY_BE_ROUNDING, ""
        if step.is_comment and in_r.exit_status is None:
            return Verdict.NOT_COMPARED, "the port keeps it only as a comment"
        return Verdict.DIFFERS, "the port says that it does" if step.notes else ""

    def _on_failure_in_r(self, step: Step, error: str, in_port: Run) -> tuple[Verdict, str]:
        if lacking := _LACKING_PACKAGE.match(error):
            self.lacking_package = lacking[1]
        if in_port.error is not None or in_port.refusal or step.is_comment:
            return Verdict.FAILS_IN_R, error
        if self.lacking_package:
            return Verdict.UNCHECKED, f"R lacks the package {self.lacking_package}, and says: {error}"
        return Verdict.DIFFERS, "R fails, and the port goes on"
