"""The public function `port`.

It stands apart from the porter (port.py), which needs every module of the package, so that only a call loads that.
"""

from statclf.arguments import public_function
from statclf.errors import StatclfError, listing, warn


@public_function
def port(text: str) -> str:
    """The Python for the text of an R script, an R Markdown or Quarto document, or a console transcript.

    The text is read, and never run. A statement that cannot be ported stays as a comment, followed by a call that
    says so, and a warning lists those statements.

    R: none.

    >>> print(port("fit <- lm(mpg ~ wt, data = mtcars); coef(fit)"))
    from statclf.r import *
    <BLANKLINE>
    mtcars = data("mtcars")
    fit = lm("mpg ~ wt", data=mtcars)
    rprint(coef(fit))
    <BLANKLINE>
    """
    from statclf.porting.port import Port

    if not isinstance(text, str):
        raise StatclfError("port takes the text of a script. For a file, write port(Path(name).read_text()).")
    result = Port.of(text)
    if refusals := result.refusals():
        warn(f"Some statements are not ported: {listing(f'line {line} ({reason})' for line, reason in refusals)}.")
    return result.script()
