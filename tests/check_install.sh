#!/usr/bin/env bash
# Install statclf with no extras into a clean environment outside the checkout, from a built wheel and from a git URL.
# Each must run the lab, and name the extra that a missing library belongs to. Run it with a Python that has `build`.
set -euo pipefail
python=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

check() {
    env/bin/python -m pip install --no-compile --quiet --disable-pip-version-check "$1"
    env/bin/python "$checkout/vignettes/smarket.py" | diff --ignore-trailing-space - "$checkout/tests/transcripts/smarket.txt"
    env/bin/python -W error - <<'PYTHON'
import pydoc
from importlib import import_module, resources

import statclf
from statclf import StatclfError, data, glmnet, kable, lm, plot, tidy

assert "site-packages" in statclf.__file__ and (resources.files(statclf) / "py.typed").is_file()
assert "GNU GENERAL PUBLIC LICENSE" in (resources.files("statclf._data") / "GPL-2.txt").read_text()
assert pydoc.render_doc(statclf)
fit = lm("mpg ~ horsepower + weight", data("Auto"))
assert "horsepower" in kable(tidy(fit))
needs = {
    "plots": lambda: plot(fit),
    "glmnet": lambda: glmnet("mpg ~ horsepower + weight", data=data("Auto")),
    "sklearn": lambda: import_module("statclf.sklearn"),
}
for extra, use in needs.items():
    try:
        use()
    except StatclfError as error:
        assert f"statclf[{extra}]" in str(error), error
    else:
        raise AssertionError(f"The {extra} extra is not missed.")
PYTHON
    env/bin/python -m pip uninstall --quiet --disable-pip-version-check --yes statclf
    echo "Installed and ran: $1"
}

# A repository of the files as they stand, committed or not.
git init --quiet repository
git -C repository --work-tree="$checkout" add --all
git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --no-gpg-sign --message=Test
# Building writes beside the source, so it gets a clone. The wheel is built from the source distribution, which so is
# checked too.
git clone --quiet repository clone
"$python" -m build --outdir dist clone > build.log 2>&1 || { cat build.log; exit 1; }
"$python" -m venv env
check dist/statclf-*.whl
check "git+file://$scratch/repository"
