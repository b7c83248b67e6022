"""Each kind of layer can be drawn, as well as computed, over a factor and over whole numbers."""

import pytest
from matplotlib import pyplot

from statclf import tidyverse
from statclf.r import data
from statclf.tidyverse import aes, ggplot, ggsave

OF_TWO = "violin boxplot col point jitter line path step tile count rug area"
OF_ONE = "bar histogram density freqpoly "
PLOTS = [
    *((geom, ("ShelveLoc", "Price")) for geom in OF_TWO.split()),
    *((geom, ("Price", "ShelveLoc")) for geom in ("violin", "boxplot", "col")),
    *((geom, ("Education", "Price")) for geom in ("violin", "boxplot", "smooth", "bin2d", "density2d")),
    *((geom, ("Price",)) for geom in OF_ONE.split()),
]


@pytest.mark.filterwarnings("ignore::statclf.StatclfWarning")
@pytest.mark.parametrize(("geom", "columns"), PLOTS, ids=str)
def test_a_layer_leaves_marks(geom, columns, tmp_path):
    axes = ggplot(data("Carseats").head(60), aes(*columns))
    layer = getattr(tidyverse, f"geom_{geom}")()
    ggsave(tmp_path / "plot.png", axes + layer + tidyverse.theme_void(), width=2, height=2, dpi=40)
    assert pyplot.imread(tmp_path / "plot.png").std(axis=(0, 1)).max() > 0
