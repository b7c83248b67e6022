"""The expected labels and colours are those of R's pictures, read from the PDF files that it drew."""

import itertools

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import statclf as s
from statclf import r
from statclf.errors import StatclfError
from statclf.plots.trees.layout import Extents, Skeleton, least_size, places_on_page
from statclf.printing.abbreviations import abbreviated

matplotlib.use("Agg")

IRIS = s.data("iris")
BOSTON = s.data("Boston")
SEATS = s.data("Carseats").assign(High=lambda d: np.where(d.Sales > 8, "Yes", "No")).drop(columns="Sales")


@pytest.fixture(scope="module")
def flowers():
    return r.rpart("Species ~ .", IRIS, xval=0)


@pytest.fixture(scope="module")
def seats():
    return r.rpart("High ~ .", SEATS, cp=0.05, xval=0)


@pytest.fixture
def ax():
    return Figure(dpi=100).subplots()


def words(ax):
    return "|".join(label.get_text() for label in ax.texts).replace("\n", ";")


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("auto", "versicolor;.00  .91  .09;36%"),
        (0, "versicolor"),
        (1, "versicolor;0  49  5"),
        (2, "versicolor;49 / 54"),
        (103, "versicolor;5 / 54;36%"),
        (5, ".00  .91  .09"),
        (7, "0.91"),
        (8, "versicolor;0.91"),
        (9, "versicolor;.00  .33  .03"),
        (111, "0.33;36%"),
    ],
)
def test_extra_chooses_the_figures_of_a_box(flowers, ax, extra, expected):
    assert words(r.rpart_plot(flowers, extra=extra, ax=ax)).split("|")[-2] == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "ShelveLo = Bad,Mdm|yes|no|Price >= 93|No|Yes|Yes"),
        ({"yesno": 0, "roundint": False, "digits": 3, "varlen": 4, "faclen": 1}, "ShlL = a,c|Pric >= 92.5|No|Yes|Yes"),
        ({"type": 3, "faclen": 0}, "ShelveLo = Bad,Medium|Price >= 93|No|< 93|Yes|Good|Yes"),
        ({"type": 5}, "ShelveLo|Bad,Mdm|Price|>= 93|No|< 93|Yes|God|Yes"),
        (
            {"type": 1, "extra": 106, "under": True, "nn": True, "yesno": 0, "clip_facs": True},
            "Bad,Mdm|1|No|0.41  100%|Price >= 93|2|No|0.31  79%|4|No|0.25  67%|5|Yes|0.70  12%|3|Yes|0.78  21%",
        ),
    ],
)
def test_the_conditions_of_boxed_trees(seats, ax, options, expected):
    assert words(r.prp(seats, ax=ax, **options)) == expected


def test_large_numbers_have_an_exponent_and_a_variable_of_0_and_1_has_no_cut(ax):
    salaries = r.rpart("I(Salary * 1000) ~ CHits + I(Walks > 60)", s.data("Hitters"), cp=0.05, xval=0)
    assert words(r.prp(salaries, extra=101, yesno=0, varlen=0, ax=ax)) == (
        "CHits < 450|228e+3;n=117  44%|I(Walks > 60) = 0|650e+3;n=104  40%|1.1e+6;n=42  16%"
    )


def test_boxes_have_rs_colours(flowers, ax):
    def fills(ax):
        return [to_hex(label.get_bbox_patch().get_facecolor()) for label in ax.texts]

    r.rpart_plot(flowers, type=0, yesno=0, ax=ax)
    assert fills(ax) == ["#ffffff", "#fb6a4a", "#ffffff", "#999999", "#74c476"]
    assert [key.get_text() for key in ax.get_legend().texts] == ["setosa", "versicolor", "virginica"]
    values = r.rpart("medv ~ rm", BOSTON, maxdepth=1, xval=0)
    for palette, expected in [("auto", ["#f7fbff", "#6baed6"]), ("-RdGn", ["#74c476", "#fb6a4a"])]:
        low, high = fills(r.rpart_plot(values, type=0, yesno=0, box_palette=palette, ax=ax))[1:]
        assert [low, high] == expected


def test_text_of_rpart(seats, ax):
    s.plot(seats, ax=ax)
    assert words(r.text(seats, ax=ax)) == "ShelveLoc=ac|Price>=92.5|No|Yes|Yes"
    assert words(r.text(seats, pretty=0, use_n=True, ax=ax)) == (
        "ShelveLoc=Bad,Medium|Price>=92.5|No;203/66|Yes;14/32|Yes;19/66"
    )
    assert words(r.text(seats, pretty=True, all=True, ax=ax)) == "ShelveLoc=Bad,Medm|No|Price>=92.5|No|No|Yes|Yes"


def test_a_tree_of_rates_shows_its_events(ax):
    counts = pd.DataFrame({"x": np.arange(40), "y": np.repeat([1, 9], 20)})
    fit = r.rpart("y ~ x", counts, method="poisson", xval=0)
    assert words(r.prp(fit, extra="auto", yesno=0, ax=ax)) == "x < 20|1;20 / 20;50%|9;180 / 20;50%"
    assert words(r.text(fit, use_n=True, ax=s.plot(fit, ax=ax))) == "x< 19.5|1.04;20/20|8.96;180/20"


def test_a_narrow_page_gets_conditions_on_two_lines():
    fit = r.tree("High ~ .", SEATS)
    ax = r.text(fit, pretty=0, ax=s.plot(fit, ax=Figure(layout="constrained").subplots()))
    assert words(ax).startswith("ShelveLoc:;Bad,Medium|Price;< 92.5|")
    assert ax.texts[0].get_fontsize() > 6.5


def test_text_of_tree(ax):
    fit = r.prune_tree(r.tree("High ~ .", SEATS, mindev=0.04), best=4)
    s.plot(fit, type="u", ax=ax)
    assert words(r.text(fit, pretty=3, label="dev", ax=ax)) == (
        "ShelveLoc: Bad,Mdm|Price < 92.5|56.53|Advertising < 13.5|213.20|61.83|90.33"
    )
    assert words(r.text(fit, label="yprob", digits=2, ax=ax)) == (
        "ShelveLoc:ac|Price < 92.5|No:0.30;Yes:0.70|Advertising < 13.5|0.82;0.18|0.44;0.56|0.22;0.78"
    )
    sequence = r.prune_misclass(fit)
    steps = s.plot(sequence, order="d", ax=Figure().subplots())
    np.testing.assert_array_equal(steps.lines[0].get_xydata().T, [sequence.size, sequence.dev])
    assert (steps.get_ylabel(), steps.xaxis_inverted()) == ("misclass", True)
    assert [tick.get_text() for tick in steps.child_axes[0].get_xticklabels()] == ["47", "18", "5", "-Inf"]


def test_branches_are_as_long_as_their_gains_and_leaves_are_evenly_spaced(seats, ax):
    left, right, left_left, left_right = s.plot(seats, ax=ax).collections[0].get_segments()
    assert np.ptp(left[:, 1]) / np.ptp(left_left[:, 1]) == pytest.approx((164 - 98 - 19) / (98 - 66 - 14))
    assert right[-1, 0] - left_right[-1, 0] == pytest.approx(left_right[-1, 0] - left_left[-1, 0])


@pytest.mark.parametrize("is_boxed", [False, True])
def test_the_labels_of_thirty_leaves_are_legible_and_apart(is_boxed):
    fit = r.rpart("medv ~ .", BOSTON, cp=0.001, xval=0)
    assert (fit.frame["var"] == "<leaf>").sum() == 30
    ax = r.rpart_plot(fit) if is_boxed else r.text(fit, use_n=True, ax=s.plot(fit))
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.texts]
    pyplot.close(ax.figure)
    assert min(label.get_fontsize() for label in ax.texts) >= 8
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*box.min) and ax.figure.bbox.contains(*box.max) for box in boxes)


@pytest.mark.parametrize("seed", range(12))
def test_no_labels_overlap_on_a_page_of_the_least_size(seed):
    random = np.random.default_rng(seed)
    children = []

    def grow(leaves):
        node = len(children)
        children.append((-1, -1))
        if leaves > 1:
            left = random.integers(1, leaves)
            children[node] = (grow(left), grow(leaves - left))
        return node

    grow(random.integers(2, 25))
    count = len(children)
    skeleton = Skeleton(np.array(children), random.exponential(size=count), 1, seed % 2 == 0, seed % 3 == 0)
    widths, above, below = random.uniform([1, 0.5, 0], [12, 3, 3], (count, 3)).T
    extents = Extents(widths, above, below, np.zeros(count), np.zeros(count))
    height = 1.3 * least_size(skeleton, extents, 0)[1]
    width = least_size(skeleton, extents, height)[0] * random.uniform(1, 1.5)
    places = places_on_page(skeleton, extents, width, height)
    is_level = (places.depths - above < (places.depths + below)[:, None]) & ~np.eye(count, dtype=bool)
    is_close = np.abs(places.across - places.across[:, None]) < (widths + widths[:, None]) / 2
    assert not (is_level & is_level.T & is_close).any()
    assert (places.across - widths / 2 >= 0).all() and (places.across + widths / 2 <= width).all()
    assert (places.depths + below <= height + 1e-9).all()


def test_a_lone_root_and_a_users_dollars_are_drawn(ax):
    root = r.rpart("Species ~ .", IRIS.assign(Species=IRIS.Species.map("$\\{}$".format)), cp=0.9, xval=0)
    assert words(r.text(root, ax=s.plot(root, ax=ax))) == "$\\setosa$"
    r.rpart_plot(root, ax=ax).figure.draw_without_rendering()
    assert words(ax) == "$\\setosa$;.33  .33  .33;100%"


def test_plotcp(ax):
    fit = r.rpart("medv ~ .", BOSTON, cp=0.03, xval=3)
    r.plotcp(fit, ax=ax)
    curve, line = ax.lines[0], ax.lines[-1]
    best = fit.cptable.loc[fit.cptable.xerror.idxmin()]
    np.testing.assert_allclose(curve.get_ydata(), fit.cptable.xerror)
    assert line.get_ydata()[0] == best.xerror + best.xstd
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["Inf", "0.28", "0.11", "0.051", "0.035", "0.032"]


def test_each_region_of_a_partition_is_labelled_with_its_prediction(ax):
    fit = r.rpart("medv ~ lstat + rm", BOSTON, xval=0)
    r.partition_tree(fit, ordvars=["lstat", "rm"], ax=ax)
    lstat, rm = np.transpose([label.get_position() for label in ax.texts])
    assert words(ax).split("|") == [f"{mean:.1f}" for mean in s.predict(fit, {"lstat": lstat, "rm": rm})]
    steps = r.rpart("medv ~ lstat", BOSTON, xval=0)
    x, y = r.partition_tree(steps, ax=Figure().subplots()).lines[0].get_xydata().reshape(-1, 2, 2).mean(axis=1).T
    np.testing.assert_allclose(y, s.predict(steps, {"lstat": x}))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda fit, ax: r.text(fit, ax=ax), r"Call plot\(fit\) first"),
        (lambda fit, ax: r.text(fit, ax=s.plot(r.prune(fit, 0.2), ax=ax)), "not this one"),
        (lambda fit, ax: r.text(fit, srt=90, ax=ax), "no argument 'srt'"),
        (lambda fit, ax: r.text(1, 1, pretty=0, ax=ax), "no argument 'pretty'"),
        (lambda fit, ax: s.plot(fit, xlim=(0, 1), ax=ax), "no argument 'xlim'"),
        (lambda fit, ax: r.rpart_plot(fit, snip=True, ax=ax), "no argument 'snip'"),
        (lambda fit, ax: r.rpart_plot(fit, extra=12, ax=ax), "from 0 to 11"),
        (lambda fit, ax: r.rpart_plot(fit, box_palette="Bluez", ax=ax), "not a colour"),
        (lambda fit, ax: r.rpart_plot(IRIS, ax=ax), "needs a fit that is one tree"),
        (lambda fit, ax: r.plotcp(fit, ax=ax), "not cross-validated"),
        (lambda fit, ax: r.partition_tree(fit, ax=ax), "splits on .*ShelveLoc"),
    ],
)
def test_refusals(seats, ax, draw, message):
    with pytest.raises(StatclfError, match=message):
        draw(seats, ax)


def test_a_port_tells_the_label_of_a_tree_from_the_labels_of_points():
    script = "library(rpart)\nf <- rpart(mpg ~ wt, mtcars)\nplot(f, uniform = TRUE)\ntext(f, use.n = TRUE)\n"
    ported = s.port(script + 'text(1:2, 1:2, label = c("a", "b"))')
    assert "plot(f, uniform=True)\ntext(f, use_n=True)\n" in ported
    assert "label=" not in ported


def test_abbreviations_are_rs():
    names = ["Rhode Island", "Mississippi", "Missouri", "Maine", "ALLCAPS", "Korea/Japan", "Ab Cd Ef Gh Ij"]
    assert abbreviated(names, 4) == ["RhdI", "Msss", "Mssr", "Main", "ALLC", "Kr/J", "ACEGI"]
    assert abbreviated(names[:3], 3) == ["RhI", "Msss", "Mssr"]
    assert abbreviated(names[:1], 10) == ["RhodIsland"]
