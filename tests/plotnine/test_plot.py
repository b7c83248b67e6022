"""Plots as they are typed in Python: what is drawn, where it goes, and what is refused."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import plotnine
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from PIL import Image

import statclf.tidyverse as tidy
from statclf.errors import StatclfError, StatclfWarning
from statclf.r import c, data, dev_off, png, rprint
from statclf.tidyverse import aes, facet_wrap, geom_line, geom_point, ggplot, ggsave, labs

ATTACK = "open('ran', 'w')"


def texts(figure):
    return [each for each in figure.findobj(Text) if each.get_text() and each.get_visible()]


def scatter():
    return ggplot(data("mtcars"), aes("wt", "mpg")) + geom_point()


@pytest.mark.parametrize("part", [aes(colour=ATTACK), aes(y=tidy.after_stat(ATTACK)), facet_wrap(ATTACK)])
def test_a_string_is_never_run(part):
    with pytest.raises(StatclfError, match="has no column"):
        (scatter() + part).show()
    assert not Path("ran").exists()
    assert not pyplot.get_fignums()


def test_a_missing_column_is_not_taken_from_a_variable():
    weight = data("mtcars")["wt"]
    with pytest.raises(StatclfError, match="no column 'weight'"):
        (ggplot(data("mtcars"), aes("weight", "mpg")) + geom_point(size=len(weight))).show()


def test_any_name_is_a_column_and_any_text_is_text():
    frame = pd.DataFrame({"..n..": [1, 2], "stat(y)": [3, 4], ATTACK: ["$a^$", "$_$"], "a ~ b": ["$\\x$", "PANEL"]})
    plot = ggplot(frame, aes("..n..", "stat(y)", colour=ATTACK)) + geom_point()
    (plot + facet_wrap(["a ~ b"], labeller="label_both") + labs(title="$5 or $^")).show()
    pyplot.gcf().canvas.draw()
    expected = {"..n..", "stat(y)", ATTACK, "$a^$", "a ~ b: $\\x$", "$5 or $^"}
    assert expected <= {each.get_text() for each in texts(pyplot.gcf())}


def test_a_plot_keeps_the_data_as_it_was_and_can_be_drawn_again():
    frame = pd.DataFrame({"x": [1.0, 2.0], "y": [3.0, 4.0]})
    plot = ggplot(frame, aes("x", "y")) + geom_point()
    frame.loc[0, "y"] = 9
    for _ in range(2):
        assert plot.draw().axes[0].collections[0].get_offsets().tolist() == [[1, 3], [2, 4]]
    assert list(frame) == ["x", "y"]


def test_text_of_several_layers_is_sorted_together():
    plot = ggplot(pd.DataFrame({"x": [1, 2]}), aes("x", "x"))
    plot += geom_line(aes(colour=["train"])), geom_line(aes(colour=["Test"]), linetype=2)
    lines = (plot + tidy.scale_colour_manual(values=c("red3", "grey70"))).draw().axes[0].lines
    assert [line.get_color().lower()[:7] for line in lines] == ["#b3b3b3", "#cd0000"]
    assert [line.is_dashed() for line in lines] == [False, True]


@pytest.mark.parametrize(("shape", "inside"), [(1, []), (19, [[0, 0, 0, 1]]), (21, [[1, 0, 0, 1]])])
def test_only_some_shapes_take_a_fill(shape, inside):
    plot = ggplot(None, aes([1], [1])) + geom_point(shape=shape, fill="red")
    colours = plot.draw().axes[0].collections[0].get_facecolors().tolist()
    assert [each for each in colours if each[3]] == inside


def test_a_horizontal_boxplot_has_room_for_its_outliers():
    ax = (ggplot(data("mtcars"), aes("hp")) + tidy.geom_boxplot()).draw().axes[0]
    assert ax.get_xlim()[1] > 335
    assert ax.get_ylim()[1] < 1


def test_printing_draws_on_the_open_device(capsys):
    png("page.png", 300, 200)
    rprint(scatter())
    dev_off()
    with Image.open("page.png") as image:
        assert image.size == (300, 200)
    assert not capsys.readouterr().out


def test_ggsave_writes_the_latest_plot_and_spares_a_file_if_it_fails():
    scatter()
    ggsave("plot.png", width=10.16, height=5.08, units="cm", dpi=50)
    with pytest.raises(StatclfError, match="no column"):
        ggsave("plot.png", scatter() + aes(x="none"))
    with Image.open("plot.png") as image:
        assert image.size == (200, 100)


def test_plots_share_a_page():
    first = scatter()
    ((first | first) / first).show()
    pyplot.gcf().canvas.draw()
    boxes = [ax.get_position() for ax in pyplot.gcf().axes]
    assert boxes[0].x1 < boxes[1].x0
    assert boxes[2].y1 < boxes[0].y0


def test_an_unknown_argument_of_a_layer_is_a_warning():
    with pytest.warns(StatclfWarning, match="ignores the argument bins"):
        geom_point(bins=3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ggplot([1, 2]), "must be a data frame"),
        (lambda: scatter() + 1, "takes layers"),
        (lambda: (scatter() + aes(size=[1, 2, 3])).show(), "3 values"),
        (lambda: (scatter() + plotnine.geom_line()).show(), "not plotnine's own"),
        (lambda: (scatter() + tidy.scale_x_discrete(colour=1)).show(), "colo"),
        (lambda: (ggplot(data("mtcars"), aes("wt")) + tidy.geom_histogram(binwidth=1e-12)).show(), "wider"),
    ],
)
def test_a_refusal_names_its_cause(make, message):
    with pytest.raises(StatclfError, match=message):
        make()


@pytest.mark.filterwarnings("ignore:Using .* for a discrete variable")
def test_every_function_of_a_family_can_be_made():
    needed = {"manual": {"values": [1, 2]}, "gradientn": {"colours": ["red", "blue"]}}
    families = ("geom_", "stat_", "scale_", "coord_", "position_", "guide_", "element_", "theme_")
    names = [name for name in tidy.__all__ if name.startswith(families) and name not in ("theme_set", "theme_update")]
    made = [getattr(tidy, name)(**needed.get(name.rpartition("_")[2], {})) for name in names]
    assert all("plotnine" in type(each).__module__ for each in made)


def test_labels_of_numbers_are_those_of_r():
    assert list(tidy.label_percent()([0.1, 0.25, 0.333])) == ["10.0%", "25.0%", "33.3%"]
    assert list(tidy.label_percent()([0, 0.025, 0.05])) == ["0.0%", "2.5%", "5.0%"]
    assert list(tidy.label_comma()([1234.5, 1e6])) == ["1,234", "1,000,000"]
    assert list(tidy.label_dollar()([1, 2.5])) == ["$1.00", "$2.50"]
    assert list(tidy.label_dollar()([-1000, 2e5])) == ["-$1,000", "$200,000"]


def test_a_port_is_written_without_the_extra_and_then_asks_for_it():
    code = """
import sys
sys.modules["plotnine"] = sys.modules["matplotlib"] = None
from statclf import port
exec(port("library(ggplot2); ggplot(mtcars, aes(wt, mpg)) + geom_point()"))
"""
    errors = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert 'pip install "statclf[ggplot]"' in errors.splitlines()[-1]
