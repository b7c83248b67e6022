"""Pies, mosaics, strips and the like draw the numbers that they are given."""

import numpy as np
import pytest

from statclf import r
from statclf.errors import StatclfError

mtcars = r.data("mtcars")


def test_the_areas_of_a_mosaic_are_its_counts():
    counts = r.table(mtcars.cyl, mtcars.am)
    areas = np.array([tile.get_width() * tile.get_height() for tile in r.mosaicplot(counts).patches])
    np.testing.assert_allclose(areas / areas.sum() * 32, counts.counts.ravel())


def test_the_slices_of_a_pie_have_their_names():
    ax = r.pie(r.c(a=1, b=3))
    assert [each.theta2 - each.theta1 for each in ax.patches] == pytest.approx([90, 270])
    assert [text.get_text() for text in ax.texts] == ["a", "b"]


def test_an_interaction_plot_joins_the_means():
    ax = r.interaction_plot(mtcars.cyl, mtcars.am, mtcars.mpg)
    np.testing.assert_allclose([line.get_ydata() for line in ax.lines], mtcars.pivot_table("mpg", "am", "cyl"))


def test_a_strip_has_the_values_of_its_group():
    strips = [each.get_offsets() for each in r.stripchart("mpg ~ am", data=mtcars, vertical=True).collections]
    assert [each[:, 1].tolist() for each in strips] == mtcars.groupby("am").mpg.apply(list).tolist()


def test_corrplot_writes_the_triangle_that_is_asked_for():
    ax = r.corrplot(r.cor(mtcars[["mpg", "wt", "hp"]]), "number", "upper", diag=False)
    assert {text.get_position(): text.get_text() for text in ax.texts} == {
        (1, 0): "-0.87",
        (2, 0): "-0.78",
        (2, 1): "0.66",
    }


def test_arrows_and_rectangles_join_an_empty_panel():
    ax = r.plot_new()
    r.arrows([0.1, np.nan], 0, 0.5, 1, code=3, angle=90)
    r.rect(0.1, 0.2, 0.3, 0.4)
    assert len(ax.patches) == 1
    assert ax.collections[0].get_paths()[0].vertices[:4].tolist() == [[0.1, 0.2], [0.3, 0.2], [0.3, 0.4], [0.1, 0.4]]


def test_a_layout_is_a_grid_of_equal_panels():
    assert r.layout(r.matrix(r.seq(1, 6), 2)) == 6
    assert r.par(mfrow=(1, 1)) == {"mfcol": (2, 3)}
    with pytest.raises(StatclfError, match="equal panels"):
        r.layout(r.matrix(r.c(1, 1, 2, 3), 2))


def test_a_brewer_palette_depends_on_its_size():
    pytest.importorskip("mizani")
    assert r.brewer_pal(3, "Blues").tolist() == ["#DEEBF7", "#9ECAE1", "#3182BD"]


def test_the_data_may_follow_the_formula_of_a_barplot():
    frame = r.data_frame(group=["a", "b"], size=[2.0, 5.0])
    assert list(r.barplot("size ~ group", frame, plot=False)) == list(r.barplot("size ~ group", data=frame, plot=False))


def test_circles_have_their_radii_on_the_axis_or_in_inches():
    ax = r.plot_new()
    r.symbols([0, 1], [1, 0], circles=[1, 4], inches=False, add=True)
    r.symbols([0, 1], [1, 0], circles=[1, 4], add=True)
    assert [each.get_widths().tolist() for each in ax.collections] == [[2, 8], [0.5, 2]]
    with pytest.raises(StatclfError, match="add=True"):
        r.symbols(0, 0, circles=1)
