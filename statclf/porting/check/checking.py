"""A check from start to end: find the steps, leave some out, copy the files, run both sides, and judge them."""

from dataclasses import dataclass
from pathlib import Path

from statclf.errors import StatclfError
from statclf.porting.check.folder import MOST_OTHER_BYTES, MOST_OTHER_FILES, Files
from statclf.porting.check.paths import Strings
from statclf.porting.check.printouts import other_width, same_printout
from statclf.porting.check.reach import left_out, names_all_its_files, packages_loaded
from statclf.porting.check.sides import Run, find_rscript, run_in_python, run_in_r
from statclf.porting.check.steps import Script, Step
from statclf.porting.check.verdicts import Finding, Judge, Verdict
from statclf.porting.transcripts import answers_of, as_typed, without_messages
from statclf.rlang.tree import Braces

_MOST_TRAILING_BLANKS = 2
_AT_WIDTH = """from statclf.base.options import options as __options
__earlier = __options(width={width})
{python}
__options(__earlier)"""


@dataclass(frozen=True)
class Check:
    findings: list[Finding]
    cautions: list[str]  # about the check as a whole

    @classmethod
    def of(cls, script: Script, folder: Path, *, rscript: str | None = None, seconds: float = 300) -> "Check":
        """`folder` holds the script's files. Each step may take so many `seconds` on each side."""
        steps = script.steps
        whole = Braces(tuple(statement for step in steps for statement in step.tree.statements))
        strings = Strings(whole)
        copies = Files.needed([folder, Path.cwd()], strings.constants, names_all=names_all_its_files(whole))
        runner = _Runner(script, copies, rscript, seconds)
        reasons, in_r, in_port = runner.within_folder(strings)
        if script.is_transcript:
            in_port = runner.at_width_of_console(reasons, in_port)

        judge = Judge(is_seeded=not script.is_transcript)
        findings = []
        for place, (step, r_run, port_run) in enumerate(zip(steps, in_r, in_port, strict=False)):
            if place in reasons:
                findings.append(judge.left_out(step, reasons[place]))
                continue
            if script.is_transcript:
                r_run = _as_answered(step, port_run, is_last=step is steps[-1])
            findings.append(judge.finding(step, r_run, port_run))
        findings += [
            Finding(step, Verdict.NOT_REACHED, in_r=in_r[place] if place < len(in_r) else None)
            for place, step in enumerate(steps[len(findings) :], len(findings))
        ]
        caution = (
            f"Not all the files beside the script were copied: the limit is {MOST_OTHER_FILES:,} files and "
            f"{MOST_OTHER_BYTES // 10**6} MB, besides those that it names."
        )
        return cls(findings, [caution] if copies.is_cut_short else [])

    def transcript(self) -> str:
        """R's side, as its console would show it. A check of that text needs no R."""
        entries = [as_typed("set.seed(1)")]
        for finding in self.findings:
            if finding.verdict is Verdict.LEFT_OUT:
                entries.append(as_typed(f"# Line {finding.step.line} is left out."))
            elif finding.in_r and finding.in_r.overrun:
                raise StatclfError(f"Nothing is recorded, since R did not finish line {finding.step.line}.")
            elif finding.in_r and finding.step.source:
                entries.append(_entry(finding.step, finding.in_r))
        return "".join(entries)


@dataclass(frozen=True)
class _Runner:
    script: Script
    copies: Files
    rscript: str | None
    seconds: float

    def within_folder(self, strings: Strings) -> tuple[dict[int, str], list[Run], list[Run]]:
        """Why steps are left out, by their places, and the runs of R and of the port.

        A step that a guard ends has run in part, and on one side only. So both start again without it.
        """
        caught: dict[int, str] = {}
        while True:
            reasons = left_out(self.script.steps, strings, caught)
            in_r = self._in_r(reasons)
            in_port = [] if _caught(in_r, reasons) else self._in_port(reasons, in_r)
            if not (newly := _caught(in_r, reasons) or _caught(in_port, reasons)):
                return reasons, in_r, in_port
            caught |= newly

    def _in_r(self, reasons: dict[int, str]) -> list[Run]:
        steps = self.script.steps
        if self.script.is_transcript:
            return [Run(step.answer or "") for step in steps]
        sources = [_loading(step) if at in reasons else step.source for at, step in enumerate(steps)]
        return run_in_r(find_rscript(self.rscript), sources, self.copies, self.seconds)

    def _python(self, reasons: dict[int, str]) -> list[str]:
        steps = self.script.steps
        return [step.python_without_effects() if at in reasons else step.python for at, step in enumerate(steps)]

    def _in_port(self, reasons: dict[int, str], in_r: list[Run]) -> list[Run]:
        # What never ends in R would not end in Python either.
        finished = sum(not run.overrun for run in in_r)
        in_port = run_in_python(self.script.imports, self._python(reasons)[:finished], self.copies, self.seconds)
        if len(in_port) == finished < len(in_r) and not any(map(_is_last, in_port)):
            in_port.append(Run())
        return in_port

    def at_width_of_console(self, reasons: dict[int, str], in_port: list[Run]) -> list[Run]:
        """With another run for each step of a transcript that agrees at the width which R's answer shows."""
        steps = self.script.steps
        in_port = list(in_port)
        # R's longest line is as good as its width, but for the blanks at its end.
        for margin in range(_MOST_TRAILING_BLANKS + 1):
            widths = {
                at: width + margin
                for at, (step, run) in enumerate(zip(steps, in_port, strict=False))
                if at not in reasons and run.error is None and not _is_last(run)
                if (width := other_width(without_messages(step.answer or "", run.remarked), run.printed))
            }
            if not widths:
                break
            sources = self._python(reasons)[: max(widths) + 1]
            for at, width in widths.items():
                sources[at] = _AT_WIDTH.format(width=width, python=sources[at])
            for at, run in enumerate(run_in_python(self.script.imports, sources, self.copies, self.seconds)):
                answer = without_messages(steps[at].answer or "", run.remarked)
                if at in widths and same_printout(answer, run.printed):
                    in_port[at] = run
        return in_port


def _caught(runs: list[Run], reasons: dict[int, str]) -> dict[int, str]:
    return {at: run.reach for at, run in enumerate(runs) if run.reach and at not in reasons}


def _loading(step: Step) -> str:
    """The port takes a package for loaded even if that step is left out, so R must have it too."""
    return "\n".join(f"require({package})" for package in packages_loaded(step))


def _is_last(run: Run) -> bool:
    return run.exit_status is not None or bool(run.overrun)


def _as_answered(step: Step, in_port: Run, *, is_last: bool) -> Run:
    """A console mixes messages with what is printed, and shows no status: only that nothing follows `quit`."""
    printed = without_messages(step.answer or "", in_port.remarked)
    return Run(printed, exit_status=in_port.exit_status if is_last else None)


def _entry(step: Step, run: Run) -> str:
    error = "" if run.error is None else f"Error: {' '.join(run.error.split())}\n"
    printed = "".join(f"{line.rstrip()}\n" for line in run.printed.splitlines())
    entry = as_typed(step.source) + printed + error
    if answers_of(entry.split("\n")).get(1) != (1, printed.rstrip("\n")):
        raise StatclfError(
            f"Nothing is recorded, since line {step.line} prints what a transcript would take for a prompt or an error."
        )
    return entry
