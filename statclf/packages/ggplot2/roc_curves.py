"""pROC's curves as a ggplot."""

import pandas as pd

from statclf.errors import StatclfError, brief
from statclf.evaluation.roc import Roc
from statclf.packages.ggplot2.plots import PLOT, Plot, aes, backend, ggplot
from statclf.rlang.records import Trait, tidyverse_function


@tidyverse_function("pROC::ggroc", returns=PLOT, traits=Trait.STARTS_PICTURE)
def ggroc(data: Roc | list[Roc] | dict[str, Roc], *, legacy_axes: bool = False, **options: object) -> Plot:
    """A ggplot of an ROC curve, or of a list or dict of them in different colours.

    The x axis is the specificity, falling, or with `legacy_axes` 1 less it. The options are those of `geom_line`.
    """
    is_several = isinstance(data, list | dict)
    curves = data if isinstance(data, dict) else dict(enumerate(data if isinstance(data, list) else [data], 1))
    if not curves or not all(isinstance(each, Roc) for each in curves.values()):
        raise StatclfError(f"ggroc needs a result of roc, or a list of them, not {brief(data)}.")
    points = pd.concat([_points(each).assign(name=str(name)) for name, each in curves.items()], ignore_index=True)
    points["name"] = pd.Categorical(points["name"], list(map(str, curves)))
    mapping = aes("1-specificity" if legacy_axes else "specificity", "sensitivity", colour="name")
    if not is_several:
        del mapping["color"]
    plot = ggplot(points, mapping) + backend("layers").layer("geom_path", **options)
    return plot if legacy_axes else plot + backend("scales").scale("scale_x_reverse")


def _points(curve: Roc) -> pd.DataFrame:
    whole = 100 if curve.percent else 1
    columns = {"threshold": curve.thresholds, "specificity": curve.specificities, "sensitivity": curve.sensitivities}
    return pd.DataFrame(columns | {"1-specificity": whole - curve.specificities})
