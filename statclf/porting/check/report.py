"""The findings of a check, as text for a person and as a status."""

from collections import Counter

from statclf.porting.check.sides import Run
from statclf.porting.check.verdicts import Finding, Verdict

NONE_DIFFERS = 0
SOME_DIFFER = 1
INCOMPLETE = 2

_HEADINGS = {
    Verdict.DIFFERS: "differs",
    Verdict.FOLLOWS: "differs, perhaps only because",
    Verdict.MAY_BE_ROUNDING: "differs only in numbers so near zero that it may be rounding",
    Verdict.NOT_PORTED: "is not ported",
    Verdict.FAILS_IN_R: "fails in R",
    Verdict.NOT_COMPARED: "is not compared",
    Verdict.LEFT_OUT: "is left out",
    Verdict.UNCHECKED: "could not be checked",
}
_MOST_LINES = 20  # of a statement or a printout
_FEW_LINES = 5  # for all but a first cause
_MOST_CHARACTERS = 200  # of a line
_LINES_ABOVE_DIFFERENCE = 3


def status_of(findings: list[Finding]) -> int:
    verdicts = {finding.verdict for finding in findings}
    if verdicts & {Verdict.DIFFERS, Verdict.FOLLOWS}:
        return SOME_DIFFER
    return INCOMPLETE if Verdict.UNCHECKED in verdicts else NONE_DIFFERS


def report_of(name: str, findings: list[Finding]) -> str:
    paragraphs = [_paragraph(name, finding) for finding in findings if finding.verdict in _HEADINGS]
    counts = Counter(finding.verdict for finding in findings)
    figures = ", ".join(f"{counts[verdict]} {verdict.value}" for verdict in Verdict if counts[verdict])
    total = f"{len(findings)} statement{'' if len(findings) == 1 else 's'}"
    return "\n\n".join([*paragraphs, f"{name}: {total}{': ' if figures else ''}{figures}."])


def _paragraph(name: str, finding: Finding) -> str:
    step = finding.step
    joint = " " if finding.verdict is Verdict.FOLLOWS else ": "
    remark = f"{joint}{' '.join(finding.remark.split()).rstrip('.')}" if finding.remark else ""
    lines = [f"{name}: line {step.line} {_HEADINGS[finding.verdict]}{remark}."]
    source = [f"{'+' if at else '>'} {line}" for at, line in enumerate(step.source.splitlines())]
    shows_both = finding.verdict in (Verdict.DIFFERS, Verdict.FOLLOWS, Verdict.MAY_BE_ROUNDING)
    if not shows_both or not finding.in_r or not finding.in_port:
        return "\n".join([*lines, *_excerpt(source, 0, _FEW_LINES)])
    most = _MOST_LINES if finding.verdict is Verdict.DIFFERS else _FEW_LINES
    in_r = _shown(finding.in_r)
    in_port = _shown(finding.in_port)
    alike = 0
    for r_line, our_line in zip(in_r, in_port, strict=False):
        if r_line.split() != our_line.split():
            break
        alike += 1
    start = max(alike - _LINES_ABOVE_DIFFERENCE, 0) if max(len(in_r), len(in_port)) > most else 0
    lines += _excerpt([*source, *(f"# {note}" for note in step.notes)], 0, most)
    lines += ["  --- R", *_excerpt(in_r, start, most), "  --- the port", *_excerpt(in_port, start, most)]
    return "\n".join(lines)


def _shown(run: Run) -> list[str]:
    lines = [line for line in run.printed.splitlines() if line.strip()]
    if run.error is not None:
        lines += f"Error: {run.error}".splitlines()
    elif run.refusal:
        lines.append(f"(not ported: {run.refusal})")
    if run.exit_status is not None:
        lines.append(f"(ends with status {run.exit_status})")
    return lines or ["(prints nothing)"]


def _excerpt(lines: list[str], start: int, most: int) -> list[str]:
    kept = [line if len(line) <= _MOST_CHARACTERS else line[:_MOST_CHARACTERS] + "..." for line in lines[start:][:most]]
    above = ["..."] if start else []
    below = ["..."] if start + most < len(lines) else []
    return [f"  {line}".rstrip() for line in (*above, *kept, *below)]
