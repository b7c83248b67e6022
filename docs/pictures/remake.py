"""Draw the pictures of the README and the manual: python docs/pictures/remake.py

In a page, a picture that follows an example is the last figure that the example made.
"""

import re
from pathlib import Path

import matplotlib.pyplot as plt

from statclf import binomial, data, glm, plot_boundary, plot_effect, qda

HERE = Path(__file__).parent
EXAMPLE = re.compile(
    r"^```python\n(.*?)^```\n(?:\n```text\n.*?^```\n)?(?:\n!\[[^\]]*\]\(pictures/(.*?)\))?", re.S | re.M
)

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.4), layout="constrained")
plot_boundary(qda("Species ~ Petal.Length + Sepal.Width", data=data("iris")), ax=left)
fit = glm("default ~ balance + student", data=data("Default"), family=binomial)
plot_effect(fit, "balance", by="student", ax=right)
left.set_title("plot_boundary(fit)", family="monospace", fontsize="medium")
right.set_title('plot_effect(fit, "balance", by="student")', family="monospace", fontsize="medium")
figure.savefig(HERE / "boundary-and-effect.png", dpi=90)

for page in HERE.parent.glob("*.md"):
    examples = EXAMPLE.findall(page.read_text("utf-8"))
    namespace = {}
    for code, name in examples if any(name for _, name in examples) else []:
        exec(code, namespace)
        if name:
            plt.gcf().savefig(HERE / name, dpi=64)
        plt.close("all")
