# Written by `make reference`, so that editors can complete the names of statclf.tidyverse.
# ruff: noqa: E501, I001
# fmt: off

from typing import Any

from statclf.packages.broom import augment as augment
from statclf.packages.broom import glance as glance
from statclf.packages.broom import tidy as tidy
from statclf.packages.dplyr.across import across as across
from statclf.packages.dplyr.across import c_across as c_across
from statclf.packages.dplyr.across import if_all as if_all
from statclf.packages.dplyr.across import if_any as if_any
from statclf.packages.dplyr.across import pick as pick
from statclf.packages.dplyr.binding import bind_cols as bind_cols
from statclf.packages.dplyr.binding import bind_rows as bind_rows
from statclf.packages.dplyr.by_group import do as do
from statclf.packages.dplyr.by_group import group_map as group_map
from statclf.packages.dplyr.by_group import group_modify as group_modify
from statclf.packages.dplyr.columns import pull as pull
from statclf.packages.dplyr.columns import relocate as relocate
from statclf.packages.dplyr.columns import rename as rename
from statclf.packages.dplyr.columns import rename_with as rename_with
from statclf.packages.dplyr.columns import select as select
from statclf.packages.dplyr.conditions import between as between
from statclf.packages.dplyr.conditions import case_match as case_match
from statclf.packages.dplyr.conditions import case_when as case_when
from statclf.packages.dplyr.conditions import coalesce as coalesce
from statclf.packages.dplyr.conditions import if_else as if_else
from statclf.packages.dplyr.conditions import na_if as na_if
from statclf.packages.dplyr.conditions import near as near
from statclf.packages.dplyr.conditions import recode as recode
from statclf.packages.dplyr.conditions import recode_factor as recode_factor
from statclf.packages.dplyr.glimpse import glimpse as glimpse
from statclf.packages.dplyr.grouping import group_by as group_by
from statclf.packages.dplyr.grouping import group_keys as group_keys
from statclf.packages.dplyr.grouping import group_split as group_split
from statclf.packages.dplyr.grouping import group_vars as group_vars
from statclf.packages.dplyr.grouping import n_groups as n_groups
from statclf.packages.dplyr.grouping import rowwise as rowwise
from statclf.packages.dplyr.grouping import ungroup as ungroup
from statclf.packages.dplyr.joins import anti_join as anti_join
from statclf.packages.dplyr.joins import cross_join as cross_join
from statclf.packages.dplyr.joins import semi_join as semi_join
from statclf.packages.dplyr.mutating import mutate as mutate
from statclf.packages.dplyr.mutating import transmute as transmute
from statclf.packages.dplyr.order import desc as desc
from statclf.packages.dplyr.rows import arrange as arrange
from statclf.packages.dplyr.rows import distinct as distinct
from statclf.packages.dplyr.rows import filter_ as filter_
from statclf.packages.dplyr.scoped import any_vars as any_vars
from statclf.packages.dplyr.selection import all_of as all_of
from statclf.packages.dplyr.selection import any_of as any_of
from statclf.packages.dplyr.selection import contains as contains
from statclf.packages.dplyr.selection import ends_with as ends_with
from statclf.packages.dplyr.selection import everything as everything
from statclf.packages.dplyr.selection import last_col as last_col
from statclf.packages.dplyr.selection import matches as matches
from statclf.packages.dplyr.selection import named_or as named_or
from statclf.packages.dplyr.selection import num_range as num_range
from statclf.packages.dplyr.selection import one_of as one_of
from statclf.packages.dplyr.selection import span as span
from statclf.packages.dplyr.selection import starts_with as starts_with
from statclf.packages.dplyr.selection import where as where
from statclf.packages.dplyr.selection import without as without
from statclf.packages.dplyr.sets import intersect as intersect
from statclf.packages.dplyr.sets import setdiff as setdiff
from statclf.packages.dplyr.sets import union as union
from statclf.packages.dplyr.sets import union_all as union_all
from statclf.packages.dplyr.slices import sample_frac as sample_frac
from statclf.packages.dplyr.slices import sample_n as sample_n
from statclf.packages.dplyr.slices import slice_ as slice_
from statclf.packages.dplyr.slices import slice_head as slice_head
from statclf.packages.dplyr.slices import slice_max as slice_max
from statclf.packages.dplyr.slices import slice_min as slice_min
from statclf.packages.dplyr.slices import slice_sample as slice_sample
from statclf.packages.dplyr.slices import slice_tail as slice_tail
from statclf.packages.dplyr.slices import top_n as top_n
from statclf.packages.dplyr.summaries import add_count as add_count
from statclf.packages.dplyr.summaries import count as count
from statclf.packages.dplyr.summaries import reframe as reframe
from statclf.packages.dplyr.summaries import summarise as summarise
from statclf.packages.dplyr.summaries import tally as tally
from statclf.packages.dplyr.values import first as first
from statclf.packages.dplyr.values import last as last
from statclf.packages.dplyr.values import n_distinct as n_distinct
from statclf.packages.dplyr.values import nth as nth
from statclf.packages.dplyr.windows import cumall as cumall
from statclf.packages.dplyr.windows import cumany as cumany
from statclf.packages.dplyr.windows import cume_dist as cume_dist
from statclf.packages.dplyr.windows import cummean as cummean
from statclf.packages.dplyr.windows import dense_rank as dense_rank
from statclf.packages.dplyr.windows import lag as lag
from statclf.packages.dplyr.windows import lead as lead
from statclf.packages.dplyr.windows import min_rank as min_rank
from statclf.packages.dplyr.windows import ntile as ntile
from statclf.packages.dplyr.windows import percent_rank as percent_rank
from statclf.packages.dplyr.windows import row_number as row_number
from statclf.packages.fast_dummies import dummy_cols as dummy_cols
from statclf.packages.forcats import as_factor as as_factor
from statclf.packages.forcats import fct_collapse as fct_collapse
from statclf.packages.forcats import fct_count as fct_count
from statclf.packages.forcats import fct_drop as fct_drop
from statclf.packages.forcats import fct_explicit_na as fct_explicit_na
from statclf.packages.forcats import fct_infreq as fct_infreq
from statclf.packages.forcats import fct_inorder as fct_inorder
from statclf.packages.forcats import fct_lump as fct_lump
from statclf.packages.forcats import fct_lump_lowfreq as fct_lump_lowfreq
from statclf.packages.forcats import fct_lump_min as fct_lump_min
from statclf.packages.forcats import fct_lump_n as fct_lump_n
from statclf.packages.forcats import fct_lump_prop as fct_lump_prop
from statclf.packages.forcats import fct_na_value_to_level as fct_na_value_to_level
from statclf.packages.forcats import fct_other as fct_other
from statclf.packages.forcats import fct_recode as fct_recode
from statclf.packages.forcats import fct_relabel as fct_relabel
from statclf.packages.forcats import fct_relevel as fct_relevel
from statclf.packages.forcats import fct_reorder as fct_reorder
from statclf.packages.forcats import fct_rev as fct_rev
from statclf.packages.ggplot2.measures import alpha as alpha
from statclf.packages.ggplot2.measures import breaks_pretty as breaks_pretty
from statclf.packages.ggplot2.measures import expansion as expansion
from statclf.packages.ggplot2.measures import label_comma as label_comma
from statclf.packages.ggplot2.measures import label_dollar as label_dollar
from statclf.packages.ggplot2.measures import label_number as label_number
from statclf.packages.ggplot2.measures import label_percent as label_percent
from statclf.packages.ggplot2.measures import margin as margin
from statclf.packages.ggplot2.measures import unit as unit
from statclf.packages.ggplot2.parts import annotate as annotate
from statclf.packages.ggplot2.parts import arrow as arrow
from statclf.packages.ggplot2.parts import expand_limits as expand_limits
from statclf.packages.ggplot2.parts import facet_grid as facet_grid
from statclf.packages.ggplot2.parts import facet_wrap as facet_wrap
from statclf.packages.ggplot2.parts import ggtitle as ggtitle
from statclf.packages.ggplot2.parts import guides as guides
from statclf.packages.ggplot2.parts import labs as labs
from statclf.packages.ggplot2.parts import lims as lims
from statclf.packages.ggplot2.parts import theme as theme
from statclf.packages.ggplot2.parts import theme_set as theme_set
from statclf.packages.ggplot2.parts import theme_update as theme_update
from statclf.packages.ggplot2.parts import xlab as xlab
from statclf.packages.ggplot2.parts import xlim as xlim
from statclf.packages.ggplot2.parts import ylab as ylab
from statclf.packages.ggplot2.parts import ylim as ylim
from statclf.packages.ggplot2.plots import aes as aes
from statclf.packages.ggplot2.plots import after_stat as after_stat
from statclf.packages.ggplot2.plots import computed as computed
from statclf.packages.ggplot2.plots import ggplot as ggplot
from statclf.packages.ggplot2.plots import ggsave as ggsave
from statclf.packages.ggplot2.plots import grid_arrange as grid_arrange
from statclf.packages.ggplot2.plots import last_plot as last_plot
from statclf.packages.ggplot2.plots import plot_grid as plot_grid
from statclf.packages.ggplot2.plots import plot_layout as plot_layout
from statclf.packages.ggplot2.roc_curves import ggroc as ggroc
from statclf.packages.ggplot2.training import ggplot_train as ggplot_train
from statclf.packages.plyr import mapvalues as mapvalues
from statclf.packages.plyr import revalue as revalue
from statclf.packages.purrr import compact as compact
from statclf.packages.purrr import discard as discard
from statclf.packages.purrr import keep as keep
from statclf.packages.purrr import list_rbind as list_rbind
from statclf.packages.purrr import map_if as map_if
from statclf.packages.purrr import modify_if as modify_if
from statclf.packages.purrr import pluck as pluck
from statclf.packages.purrr import reduce as reduce
from statclf.packages.purrr import set_names as set_names
from statclf.packages.readr.columns import col_date as col_date
from statclf.packages.readr.columns import col_datetime as col_datetime
from statclf.packages.readr.columns import col_factor as col_factor
from statclf.packages.readr.columns import cols as cols
from statclf.packages.readr.columns import cols_only as cols_only
from statclf.packages.readr.columns import locale as locale
from statclf.packages.readr.parsing import parse_number as parse_number
from statclf.packages.readr.reading import read_csv as read_csv
from statclf.packages.readr.reading import read_csv2 as read_csv2
from statclf.packages.readr.reading import read_delim as read_delim
from statclf.packages.readr.reading import read_table as read_table
from statclf.packages.readr.reading import read_tsv as read_tsv
from statclf.packages.readr.writing import read_rds as read_rds
from statclf.packages.readr.writing import write_csv as write_csv
from statclf.packages.readr.writing import write_csv2 as write_csv2
from statclf.packages.readr.writing import write_delim as write_delim
from statclf.packages.readr.writing import write_rds as write_rds
from statclf.packages.readr.writing import write_tsv as write_tsv
from statclf.packages.readxl import excel_sheets as excel_sheets
from statclf.packages.readxl import read_excel as read_excel
from statclf.packages.reshape2 import melt as melt
from statclf.packages.stringr.patterns import fixed as fixed
from statclf.packages.stringr.patterns import regex as regex
from statclf.packages.stringr.searching import str_count as str_count
from statclf.packages.stringr.searching import str_detect as str_detect
from statclf.packages.stringr.searching import str_ends as str_ends
from statclf.packages.stringr.searching import str_extract as str_extract
from statclf.packages.stringr.searching import str_extract_all as str_extract_all
from statclf.packages.stringr.searching import str_remove as str_remove
from statclf.packages.stringr.searching import str_remove_all as str_remove_all
from statclf.packages.stringr.searching import str_replace as str_replace
from statclf.packages.stringr.searching import str_replace_all as str_replace_all
from statclf.packages.stringr.searching import str_split as str_split
from statclf.packages.stringr.searching import str_split_fixed as str_split_fixed
from statclf.packages.stringr.searching import str_split_i as str_split_i
from statclf.packages.stringr.searching import str_starts as str_starts
from statclf.packages.stringr.searching import str_subset as str_subset
from statclf.packages.stringr.searching import str_which as str_which
from statclf.packages.stringr.searching import word as word
from statclf.packages.stringr.texts import str_c as str_c
from statclf.packages.stringr.texts import str_flatten as str_flatten
from statclf.packages.stringr.texts import str_length as str_length
from statclf.packages.stringr.texts import str_pad as str_pad
from statclf.packages.stringr.texts import str_replace_na as str_replace_na
from statclf.packages.stringr.texts import str_squish as str_squish
from statclf.packages.stringr.texts import str_sub as str_sub
from statclf.packages.stringr.texts import str_to_lower as str_to_lower
from statclf.packages.stringr.texts import str_to_title as str_to_title
from statclf.packages.stringr.texts import str_to_upper as str_to_upper
from statclf.packages.stringr.texts import str_trim as str_trim
from statclf.packages.tibble.adding import add_column as add_column
from statclf.packages.tibble.adding import add_row as add_row
from statclf.packages.tibble.making import as_tibble as as_tibble
from statclf.packages.tibble.making import deframe as deframe
from statclf.packages.tibble.making import enframe as enframe
from statclf.packages.tibble.making import is_tibble as is_tibble
from statclf.packages.tibble.making import tibble as tibble
from statclf.packages.tibble.making import tribble as tribble
from statclf.packages.tibble.row_names import column_to_rownames as column_to_rownames
from statclf.packages.tibble.row_names import has_rownames as has_rownames
from statclf.packages.tibble.row_names import remove_rownames as remove_rownames
from statclf.packages.tibble.row_names import rowid_to_column as rowid_to_column
from statclf.packages.tibble.row_names import rownames_to_column as rownames_to_column
from statclf.packages.tidyr.expanding import complete as complete
from statclf.packages.tidyr.expanding import crossing as crossing
from statclf.packages.tidyr.expanding import expand_grid as expand_grid
from statclf.packages.tidyr.expanding import uncount as uncount
from statclf.packages.tidyr.longer import gather as gather
from statclf.packages.tidyr.longer import pivot_longer as pivot_longer
from statclf.packages.tidyr.missing import drop_na as drop_na
from statclf.packages.tidyr.missing import fill as fill
from statclf.packages.tidyr.missing import replace_na as replace_na
from statclf.packages.tidyr.splitting import separate as separate
from statclf.packages.tidyr.splitting import unite as unite
from statclf.packages.tidyr.wider import pivot_wider as pivot_wider
from statclf.packages.tidyr.wider import spread as spread

def arrange_all(data: object, /, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`arrange`, with the same functions for every column.

    R: `dplyr::arrange_all`.
    """

def arrange_at(data: object, /, _vars: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`arrange`, with the same functions for the chosen columns.

    R: `dplyr::arrange_at`.
    """

def arrange_if(data: object, /, _predicate: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`arrange`, with the same functions for the columns that pass a test.

    R: `dplyr::arrange_if`.
    """

def col_character() -> Any:
    r"""Read a column as text.

    R: `readr::col_character`.
    """

def col_double() -> Any:
    r"""Read a column as plain numbers.

    R: `readr::col_double`.
    """

def col_guess() -> Any:
    r"""Read a column as the type that its values show.

    R: `readr::col_guess`.
    """

def col_integer() -> Any:
    r"""Read a column as integers.

    R: `readr::col_integer`.
    """

def col_logical() -> Any:
    r"""Read a column as TRUE and FALSE, which may be spelt 1 and 0.

    R: `readr::col_logical`.
    """

def col_number() -> Any:
    r"""Read the first number of each value in a column, as `parse_number` does.

    R: `readr::col_number`.
    """

def col_skip() -> Any:
    r"""Leave a column out.

    R: `readr::col_skip`.
    """

def coord_cartesian(**options: object) -> Any:
    r"""Coordinates, with ggplot2's arguments.

    R: `ggplot2::coord_cartesian`.
    """

def coord_equal(**options: object) -> Any:
    r"""Coordinates, with ggplot2's arguments.

    R: `ggplot2::coord_equal`.
    """

def coord_fixed(**options: object) -> Any:
    r"""Coordinates, with ggplot2's arguments.

    R: `ggplot2::coord_fixed`.
    """

def coord_flip(**options: object) -> Any:
    r"""Coordinates, with ggplot2's arguments.

    R: `ggplot2::coord_flip`.
    """

def coord_trans(**options: object) -> Any:
    r"""Coordinates, with ggplot2's arguments.

    R: `ggplot2::coord_trans`.
    """

def element_blank(**options: object) -> Any:
    r"""An element of a theme, with ggplot2's arguments.

    R: `ggplot2::element_blank`.
    """

def element_line(**options: object) -> Any:
    r"""An element of a theme, with ggplot2's arguments.

    R: `ggplot2::element_line`.
    """

def element_rect(**options: object) -> Any:
    r"""An element of a theme, with ggplot2's arguments.

    R: `ggplot2::element_rect`.
    """

def element_text(**options: object) -> Any:
    r"""An element of a theme, with ggplot2's arguments.

    R: `ggplot2::element_text`.
    """

def filter_all(data: object, /, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`filter`, with the same functions for every column.

    R: `dplyr::filter_all`.
    """

def filter_at(data: object, /, _vars: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`filter`, with the same functions for the chosen columns.

    R: `dplyr::filter_at`.
    """

def filter_if(data: object, /, _predicate: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`filter`, with the same functions for the columns that pass a test.

    R: `dplyr::filter_if`.
    """

def full_join(x: object, /, y: object, by: object = None, *, suffix: object = ..., keep: object = None, na_matches: str = 'na', multiple: str = 'all', relationship: object = None) -> Any:
    r"""The columns of two frames, for every row of either, with its matches.

    `by` is a name, a list of names, or a dict from names in `x` to those in `y`; by default, the names that both have.
    The rows come in the order of `x`. Missing keys match, unless `na_matches="never"`. `keep` keeps the keys of both.
    Of several matches, `multiple` takes "all", the "first" or the "last". `relationship`, such as "many-to-one", is
    checked.

    R: `dplyr::full_join`.
    """

def geom_abline(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_abline`.
    """

def geom_area(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_area`.
    """

def geom_bar(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_bar`.
    """

def geom_bin2d(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_bin2d`.
    """

def geom_bin_2d(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_bin_2d`.
    """

def geom_blank(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_blank`.
    """

def geom_boxplot(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_boxplot`.
    """

def geom_col(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_col`.
    """

def geom_contour(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_contour`.
    """

def geom_count(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_count`.
    """

def geom_crossbar(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_crossbar`.
    """

def geom_density(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_density`.
    """

def geom_density2d(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_density2d`.
    """

def geom_density_2d(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_density_2d`.
    """

def geom_dotplot(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_dotplot`.
    """

def geom_errorbar(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_errorbar`.
    """

def geom_errorbarh(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_errorbarh`.
    """

def geom_freqpoly(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_freqpoly`.
    """

def geom_function(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_function`.
    """

def geom_histogram(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_histogram`.
    """

def geom_hline(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_hline`.
    """

def geom_jitter(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_jitter`.
    """

def geom_label(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_label`.
    """

def geom_line(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_line`.
    """

def geom_linerange(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_linerange`.
    """

def geom_path(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_path`.
    """

def geom_point(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_point`.
    """

def geom_pointrange(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_pointrange`.
    """

def geom_polygon(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_polygon`.
    """

def geom_qq(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_qq`.
    """

def geom_qq_line(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_qq_line`.
    """

def geom_raster(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_raster`.
    """

def geom_rect(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_rect`.
    """

def geom_ribbon(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_ribbon`.
    """

def geom_rug(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_rug`.
    """

def geom_segment(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_segment`.
    """

def geom_smooth(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_smooth`.
    """

def geom_step(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_step`.
    """

def geom_text(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_text`.
    """

def geom_tile(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_tile`.
    """

def geom_violin(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_violin`.
    """

def geom_vline(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::geom_vline`.
    """

def group_by_all(data: object, /, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`group_by`, with the same functions for every column.

    R: `dplyr::group_by_all`.
    """

def group_by_at(data: object, /, _vars: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`group_by`, with the same functions for the chosen columns.

    R: `dplyr::group_by_at`.
    """

def group_by_if(data: object, /, _predicate: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`group_by`, with the same functions for the columns that pass a test.

    R: `dplyr::group_by_if`.
    """

def guide_colorbar(**options: object) -> Any:
    r"""The look of a legend, with ggplot2's arguments.

    R: `ggplot2::guide_colorbar`.
    """

def guide_colourbar(**options: object) -> Any:
    r"""The look of a legend, with ggplot2's arguments.

    R: `ggplot2::guide_colourbar`.
    """

def guide_legend(**options: object) -> Any:
    r"""The look of a legend, with ggplot2's arguments.

    R: `ggplot2::guide_legend`.
    """

def imap(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x` and its name, or its position from 1, as a list.

    R: `purrr::imap`.
    """

def imap_chr(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x` and its name, or its position from 1, as texts.

    R: `purrr::imap_chr`.
    """

def imap_dbl(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x` and its name, or its position from 1, as numbers.

    R: `purrr::imap_dbl`.
    """

def imap_dfc(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x` and its name, or its position from 1, joined by `bind_cols`.

    R: `purrr::imap_dfc`.
    """

def imap_dfr(_x: object, _f: object, *args: object, _id: object = None, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x` and its name, or its position from 1, joined by `bind_rows`.

    R: `purrr::imap_dfr`.
    """

def imap_int(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x` and its name, or its position from 1, as integers.

    R: `purrr::imap_int`.
    """

def imap_lgl(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x` and its name, or its position from 1, as booleans.

    R: `purrr::imap_lgl`.
    """

def inner_join(x: object, /, y: object, by: object = None, *, suffix: object = ..., keep: object = None, na_matches: str = 'na', multiple: str = 'all', relationship: object = None) -> Any:
    r"""The columns of two frames, for each pair of rows whose keys match.

    `by` is a name, a list of names, or a dict from names in `x` to those in `y`; by default, the names that both have.
    The rows come in the order of `x`. Missing keys match, unless `na_matches="never"`. `keep` keeps the keys of both.
    Of several matches, `multiple` takes "all", the "first" or the "last". `relationship`, such as "many-to-one", is
    checked.

    R: `dplyr::inner_join`.
    """

def iwalk(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x` and its name, or its position from 1, for its effects; it returns its input.

    R: `purrr::iwalk`.
    """

def left_join(x: object, /, y: object, by: object = None, *, suffix: object = ..., keep: object = None, na_matches: str = 'na', multiple: str = 'all', relationship: object = None) -> Any:
    r"""The columns of two frames, for every row of `x`, with its matches in `y`.

    `by` is a name, a list of names, or a dict from names in `x` to those in `y`; by default, the names that both have.
    The rows come in the order of `x`. Missing keys match, unless `na_matches="never"`. `keep` keeps the keys of both.
    Of several matches, `multiple` takes "all", the "first" or the "last". `relationship`, such as "many-to-one", is
    checked.

    R: `dplyr::left_join`.
    """

def map2(_x: object, _y: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each pair of entries of `_x` and `_y`, as a list.

    R: `purrr::map2`.
    """

def map2_chr(_x: object, _y: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each pair of entries of `_x` and `_y`, as texts.

    R: `purrr::map2_chr`.
    """

def map2_dbl(_x: object, _y: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each pair of entries of `_x` and `_y`, as numbers.

    R: `purrr::map2_dbl`.
    """

def map2_dfc(_x: object, _y: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each pair of entries of `_x` and `_y`, joined by `bind_cols`.

    R: `purrr::map2_dfc`.
    """

def map2_dfr(_x: object, _y: object, _f: object, *args: object, _id: object = None, **kwargs: object) -> Any:
    r"""`_f` of each pair of entries of `_x` and `_y`, joined by `bind_rows`.

    R: `purrr::map2_dfr`.
    """

def map2_int(_x: object, _y: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each pair of entries of `_x` and `_y`, as integers.

    R: `purrr::map2_int`.
    """

def map2_lgl(_x: object, _y: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each pair of entries of `_x` and `_y`, as booleans.

    R: `purrr::map2_lgl`.
    """

def map_(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x`, as a list.

    R: `purrr::map`.
    """

def map_chr(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x`, as texts.

    R: `purrr::map_chr`.
    """

def map_dbl(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x`, as numbers.

    R: `purrr::map_dbl`.
    """

def map_dfc(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x`, joined by `bind_cols`.

    R: `purrr::map_dfc`.
    """

def map_dfr(_x: object, _f: object, *args: object, _id: object = None, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x`, joined by `bind_rows`.

    R: `purrr::map_dfr`.
    """

def map_int(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x`, as integers.

    R: `purrr::map_int`.
    """

def map_lgl(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x`, as booleans.

    R: `purrr::map_lgl`.
    """

def mutate_all(data: object, /, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`mutate`, with the same functions for every column.

    R: `dplyr::mutate_all`.
    """

def mutate_at(data: object, /, _vars: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`mutate`, with the same functions for the chosen columns.

    R: `dplyr::mutate_at`.
    """

def mutate_if(data: object, /, _predicate: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`mutate`, with the same functions for the columns that pass a test.

    R: `dplyr::mutate_if`.
    """

def pmap(_l: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each row of the frame or list of vectors `_l`, whose names are its keywords, as a list.

    R: `purrr::pmap`.
    """

def pmap_chr(_l: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each row of the frame or list of vectors `_l`, whose names are its keywords, as texts.

    R: `purrr::pmap_chr`.
    """

def pmap_dbl(_l: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each row of the frame or list of vectors `_l`, whose names are its keywords, as numbers.

    R: `purrr::pmap_dbl`.
    """

def pmap_dfc(_l: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each row of the frame or list of vectors `_l`, whose names are its keywords, joined by `bind_cols`.

    R: `purrr::pmap_dfc`.
    """

def pmap_dfr(_l: object, _f: object, *args: object, _id: object = None, **kwargs: object) -> Any:
    r"""`_f` of each row of the frame or list of vectors `_l`, whose names are its keywords, joined by `bind_rows`.

    R: `purrr::pmap_dfr`.
    """

def pmap_int(_l: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each row of the frame or list of vectors `_l`, whose names are its keywords, as integers.

    R: `purrr::pmap_int`.
    """

def pmap_lgl(_l: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each row of the frame or list of vectors `_l`, whose names are its keywords, as booleans.

    R: `purrr::pmap_lgl`.
    """

def position_dodge(**options: object) -> Any:
    r"""A way to move marks that overlap, with ggplot2's arguments.

    R: `ggplot2::position_dodge`.
    """

def position_dodge2(**options: object) -> Any:
    r"""A way to move marks that overlap, with ggplot2's arguments.

    R: `ggplot2::position_dodge2`.
    """

def position_fill(**options: object) -> Any:
    r"""A way to move marks that overlap, with ggplot2's arguments.

    R: `ggplot2::position_fill`.
    """

def position_identity(**options: object) -> Any:
    r"""A way to move marks that overlap, with ggplot2's arguments.

    R: `ggplot2::position_identity`.
    """

def position_jitter(**options: object) -> Any:
    r"""A way to move marks that overlap, with ggplot2's arguments.

    R: `ggplot2::position_jitter`.
    """

def position_jitterdodge(**options: object) -> Any:
    r"""A way to move marks that overlap, with ggplot2's arguments.

    R: `ggplot2::position_jitterdodge`.
    """

def position_nudge(**options: object) -> Any:
    r"""A way to move marks that overlap, with ggplot2's arguments.

    R: `ggplot2::position_nudge`.
    """

def position_stack(**options: object) -> Any:
    r"""A way to move marks that overlap, with ggplot2's arguments.

    R: `ggplot2::position_stack`.
    """

def pwalk(_l: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each row of the frame or list of vectors `_l`, whose names are its keywords, for its effects; it returns its input.

    R: `purrr::pwalk`.
    """

def rename_all(data: object, /, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`rename`, with the same functions for every column.

    R: `dplyr::rename_all`.
    """

def rename_at(data: object, /, _vars: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`rename`, with the same functions for the chosen columns.

    R: `dplyr::rename_at`.
    """

def rename_if(data: object, /, _predicate: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`rename`, with the same functions for the columns that pass a test.

    R: `dplyr::rename_if`.
    """

def right_join(x: object, /, y: object, by: object = None, *, suffix: object = ..., keep: object = None, na_matches: str = 'na', multiple: str = 'all', relationship: object = None) -> Any:
    r"""The columns of two frames, for every row of `y`, with its matches in `x`.

    `by` is a name, a list of names, or a dict from names in `x` to those in `y`; by default, the names that both have.
    The rows come in the order of `x`. Missing keys match, unless `na_matches="never"`. `keep` keeps the keys of both.
    Of several matches, `multiple` takes "all", the "first" or the "last". `relationship`, such as "many-to-one", is
    checked.

    R: `dplyr::right_join`.
    """

def scale_alpha(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_alpha`.
    """

def scale_alpha_continuous(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_alpha_continuous`.
    """

def scale_alpha_discrete(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_alpha_discrete`.
    """

def scale_alpha_identity(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_alpha_identity`.
    """

def scale_alpha_manual(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_alpha_manual`.
    """

def scale_color_brewer(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_brewer`.
    """

def scale_color_continuous(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_continuous`.
    """

def scale_color_discrete(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_discrete`.
    """

def scale_color_distiller(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_distiller`.
    """

def scale_color_gradient(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_gradient`.
    """

def scale_color_gradient2(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_gradient2`.
    """

def scale_color_gradientn(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_gradientn`.
    """

def scale_color_grey(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_grey`.
    """

def scale_color_hue(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_hue`.
    """

def scale_color_identity(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_identity`.
    """

def scale_color_manual(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_manual`.
    """

def scale_color_viridis_c(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_viridis_c`.
    """

def scale_color_viridis_d(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_color_viridis_d`.
    """

def scale_colour_brewer(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_brewer`.
    """

def scale_colour_continuous(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_continuous`.
    """

def scale_colour_discrete(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_discrete`.
    """

def scale_colour_distiller(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_distiller`.
    """

def scale_colour_gradient(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_gradient`.
    """

def scale_colour_gradient2(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_gradient2`.
    """

def scale_colour_gradientn(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_gradientn`.
    """

def scale_colour_grey(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_grey`.
    """

def scale_colour_hue(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_hue`.
    """

def scale_colour_identity(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_identity`.
    """

def scale_colour_manual(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_manual`.
    """

def scale_colour_viridis_c(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_viridis_c`.
    """

def scale_colour_viridis_d(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_colour_viridis_d`.
    """

def scale_fill_brewer(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_brewer`.
    """

def scale_fill_continuous(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_continuous`.
    """

def scale_fill_discrete(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_discrete`.
    """

def scale_fill_distiller(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_distiller`.
    """

def scale_fill_gradient(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_gradient`.
    """

def scale_fill_gradient2(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_gradient2`.
    """

def scale_fill_gradientn(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_gradientn`.
    """

def scale_fill_grey(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_grey`.
    """

def scale_fill_hue(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_hue`.
    """

def scale_fill_identity(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_identity`.
    """

def scale_fill_manual(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_manual`.
    """

def scale_fill_viridis_c(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_viridis_c`.
    """

def scale_fill_viridis_d(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_fill_viridis_d`.
    """

def scale_linetype(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_linetype`.
    """

def scale_linetype_discrete(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_linetype_discrete`.
    """

def scale_linetype_identity(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_linetype_identity`.
    """

def scale_linetype_manual(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_linetype_manual`.
    """

def scale_linewidth(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_linewidth`.
    """

def scale_linewidth_continuous(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_linewidth_continuous`.
    """

def scale_linewidth_discrete(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_linewidth_discrete`.
    """

def scale_linewidth_identity(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_linewidth_identity`.
    """

def scale_linewidth_manual(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_linewidth_manual`.
    """

def scale_shape(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_shape`.
    """

def scale_shape_discrete(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_shape_discrete`.
    """

def scale_shape_identity(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_shape_identity`.
    """

def scale_shape_manual(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_shape_manual`.
    """

def scale_size(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_size`.
    """

def scale_size_area(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_size_area`.
    """

def scale_size_continuous(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_size_continuous`.
    """

def scale_size_discrete(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_size_discrete`.
    """

def scale_size_identity(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_size_identity`.
    """

def scale_size_manual(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_size_manual`.
    """

def scale_x_continuous(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_x_continuous`.
    """

def scale_x_date(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_x_date`.
    """

def scale_x_datetime(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_x_datetime`.
    """

def scale_x_discrete(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_x_discrete`.
    """

def scale_x_log10(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_x_log10`.
    """

def scale_x_reverse(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_x_reverse`.
    """

def scale_x_sqrt(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_x_sqrt`.
    """

def scale_y_continuous(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_y_continuous`.
    """

def scale_y_date(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_y_date`.
    """

def scale_y_datetime(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_y_datetime`.
    """

def scale_y_discrete(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_y_discrete`.
    """

def scale_y_log10(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_y_log10`.
    """

def scale_y_reverse(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_y_reverse`.
    """

def scale_y_sqrt(**options: object) -> Any:
    r"""A scale, with ggplot2's arguments.

    R: `ggplot2::scale_y_sqrt`.
    """

def select_all(data: object, /, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`select`, with the same functions for every column.

    R: `dplyr::select_all`.
    """

def select_at(data: object, /, _vars: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`select`, with the same functions for the chosen columns.

    R: `dplyr::select_at`.
    """

def select_if(data: object, /, _predicate: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`select`, with the same functions for the columns that pass a test.

    R: `dplyr::select_if`.
    """

def stat_bin(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_bin`.
    """

def stat_bin2d(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_bin2d`.
    """

def stat_bin_2d(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_bin_2d`.
    """

def stat_boxplot(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_boxplot`.
    """

def stat_contour(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_contour`.
    """

def stat_count(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_count`.
    """

def stat_density(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_density`.
    """

def stat_density2d(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_density2d`.
    """

def stat_density_2d(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_density_2d`.
    """

def stat_ecdf(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_ecdf`.
    """

def stat_ellipse(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_ellipse`.
    """

def stat_function(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_function`.
    """

def stat_identity(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_identity`.
    """

def stat_qq(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_qq`.
    """

def stat_qq_line(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_qq_line`.
    """

def stat_smooth(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_smooth`.
    """

def stat_sum(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_sum`.
    """

def stat_summary(mapping: object = None, data: object = None, **options: object) -> Any:
    r"""A layer of a plot, with ggplot2's arguments and defaults.

    R: `ggplot2::stat_summary`.
    """

def summarise_all(data: object, /, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`summarise`, with the same functions for every column.

    R: `dplyr::summarise_all`.
    """

def summarise_at(data: object, /, _vars: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`summarise`, with the same functions for the chosen columns.

    R: `dplyr::summarise_at`.
    """

def summarise_if(data: object, /, _predicate: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`summarise`, with the same functions for the columns that pass a test.

    R: `dplyr::summarise_if`.
    """

def theme_bw(**options: object) -> Any:
    r"""A complete theme, with ggplot2's arguments.

    R: `ggplot2::theme_bw`.
    """

def theme_classic(**options: object) -> Any:
    r"""A complete theme, with ggplot2's arguments.

    R: `ggplot2::theme_classic`.
    """

def theme_dark(**options: object) -> Any:
    r"""A complete theme, with ggplot2's arguments.

    R: `ggplot2::theme_dark`.
    """

def theme_gray(**options: object) -> Any:
    r"""A complete theme, with ggplot2's arguments.

    R: `ggplot2::theme_gray`.
    """

def theme_grey(**options: object) -> Any:
    r"""A complete theme, with ggplot2's arguments.

    R: `ggplot2::theme_grey`.
    """

def theme_light(**options: object) -> Any:
    r"""A complete theme, with ggplot2's arguments.

    R: `ggplot2::theme_light`.
    """

def theme_linedraw(**options: object) -> Any:
    r"""A complete theme, with ggplot2's arguments.

    R: `ggplot2::theme_linedraw`.
    """

def theme_minimal(**options: object) -> Any:
    r"""A complete theme, with ggplot2's arguments.

    R: `ggplot2::theme_minimal`.
    """

def theme_void(**options: object) -> Any:
    r"""A complete theme, with ggplot2's arguments.

    R: `ggplot2::theme_void`.
    """

def transmute_all(data: object, /, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`transmute`, with the same functions for every column.

    R: `dplyr::transmute_all`.
    """

def transmute_at(data: object, /, _vars: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`transmute`, with the same functions for the chosen columns.

    R: `dplyr::transmute_at`.
    """

def transmute_if(data: object, /, _predicate: object, _funs: object = None, *more: object, **further: object) -> Any:
    r"""`transmute`, with the same functions for the columns that pass a test.

    R: `dplyr::transmute_if`.
    """

def walk(_x: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each entry of `_x`, for its effects; it returns its input.

    R: `purrr::walk`.
    """

def walk2(_x: object, _y: object, _f: object, *args: object, **kwargs: object) -> Any:
    r"""`_f` of each pair of entries of `_x` and `_y`, for its effects; it returns its input.

    R: `purrr::walk2`.
    """

__all__ = [
    "across", "add_column", "add_count", "add_row", "aes", "after_stat", "all_of", "alpha", "annotate", "anti_join",
    "any_of", "any_vars", "arrange", "arrange_all", "arrange_at", "arrange_if", "arrow", "as_factor", "as_tibble",
    "augment", "between", "bind_cols", "bind_rows", "breaks_pretty", "c_across", "case_match", "case_when", "coalesce",
    "col_character", "col_date", "col_datetime", "col_double", "col_factor", "col_guess", "col_integer", "col_logical",
    "col_number", "col_skip", "cols", "cols_only", "column_to_rownames", "compact", "complete", "computed", "contains",
    "coord_cartesian", "coord_equal", "coord_fixed", "coord_flip", "coord_trans", "count", "cross_join", "crossing",
    "cumall", "cumany", "cume_dist", "cummean", "deframe", "dense_rank", "desc", "discard", "distinct", "do", "drop_na",
    "dummy_cols", "element_blank", "element_line", "element_rect", "element_text", "ends_with", "enframe", "everything",
    "excel_sheets", "expand_grid", "expand_limits", "expansion", "facet_grid", "facet_wrap", "fct_collapse",
    "fct_count", "fct_drop", "fct_explicit_na", "fct_infreq", "fct_inorder", "fct_lump", "fct_lump_lowfreq",
    "fct_lump_min", "fct_lump_n", "fct_lump_prop", "fct_na_value_to_level", "fct_other", "fct_recode", "fct_relabel",
    "fct_relevel", "fct_reorder", "fct_rev", "fill", "filter_", "filter_all", "filter_at", "filter_if", "first",
    "fixed", "full_join", "gather", "geom_abline", "geom_area", "geom_bar", "geom_bin2d", "geom_bin_2d", "geom_blank",
    "geom_boxplot", "geom_col", "geom_contour", "geom_count", "geom_crossbar", "geom_density", "geom_density2d",
    "geom_density_2d", "geom_dotplot", "geom_errorbar", "geom_errorbarh", "geom_freqpoly", "geom_function",
    "geom_histogram", "geom_hline", "geom_jitter", "geom_label", "geom_line", "geom_linerange", "geom_path",
    "geom_point", "geom_pointrange", "geom_polygon", "geom_qq", "geom_qq_line", "geom_raster", "geom_rect",
    "geom_ribbon", "geom_rug", "geom_segment", "geom_smooth", "geom_step", "geom_text", "geom_tile", "geom_violin",
    "geom_vline", "ggplot", "ggplot_train", "ggroc", "ggsave", "ggtitle", "glance", "glimpse", "grid_arrange",
    "group_by", "group_by_all", "group_by_at", "group_by_if", "group_keys", "group_map", "group_modify", "group_split",
    "group_vars", "guide_colorbar", "guide_colourbar", "guide_legend", "guides", "has_rownames", "if_all", "if_any",
    "if_else", "imap", "imap_chr", "imap_dbl", "imap_dfc", "imap_dfr", "imap_int", "imap_lgl", "inner_join",
    "intersect", "is_tibble", "iwalk", "keep", "label_comma", "label_dollar", "label_number", "label_percent", "labs",
    "lag", "last", "last_col", "last_plot", "lead", "left_join", "lims", "list_rbind", "locale", "map2", "map2_chr",
    "map2_dbl", "map2_dfc", "map2_dfr", "map2_int", "map2_lgl", "map_", "map_chr", "map_dbl", "map_dfc", "map_dfr",
    "map_if", "map_int", "map_lgl", "mapvalues", "margin", "matches", "melt", "min_rank", "modify_if", "mutate",
    "mutate_all", "mutate_at", "mutate_if", "n_distinct", "n_groups", "na_if", "named_or", "near", "nth", "ntile",
    "num_range", "one_of", "parse_number", "percent_rank", "pick", "pivot_longer", "pivot_wider", "plot_grid",
    "plot_layout", "pluck", "pmap", "pmap_chr", "pmap_dbl", "pmap_dfc", "pmap_dfr", "pmap_int", "pmap_lgl",
    "position_dodge", "position_dodge2", "position_fill", "position_identity", "position_jitter",
    "position_jitterdodge", "position_nudge", "position_stack", "pull", "pwalk", "read_csv", "read_csv2", "read_delim",
    "read_excel", "read_rds", "read_table", "read_tsv", "recode", "recode_factor", "reduce", "reframe", "regex",
    "relocate", "remove_rownames", "rename", "rename_all", "rename_at", "rename_if", "rename_with", "replace_na",
    "revalue", "right_join", "row_number", "rowid_to_column", "rownames_to_column", "rowwise", "sample_frac",
    "sample_n", "scale_alpha", "scale_alpha_continuous", "scale_alpha_discrete", "scale_alpha_identity",
    "scale_alpha_manual", "scale_color_brewer", "scale_color_continuous", "scale_color_discrete",
    "scale_color_distiller", "scale_color_gradient", "scale_color_gradient2", "scale_color_gradientn",
    "scale_color_grey", "scale_color_hue", "scale_color_identity", "scale_color_manual", "scale_color_viridis_c",
    "scale_color_viridis_d", "scale_colour_brewer", "scale_colour_continuous", "scale_colour_discrete",
    "scale_colour_distiller", "scale_colour_gradient", "scale_colour_gradient2", "scale_colour_gradientn",
    "scale_colour_grey", "scale_colour_hue", "scale_colour_identity", "scale_colour_manual", "scale_colour_viridis_c",
    "scale_colour_viridis_d", "scale_fill_brewer", "scale_fill_continuous", "scale_fill_discrete",
    "scale_fill_distiller", "scale_fill_gradient", "scale_fill_gradient2", "scale_fill_gradientn", "scale_fill_grey",
    "scale_fill_hue", "scale_fill_identity", "scale_fill_manual", "scale_fill_viridis_c", "scale_fill_viridis_d",
    "scale_linetype", "scale_linetype_discrete", "scale_linetype_identity", "scale_linetype_manual", "scale_linewidth",
    "scale_linewidth_continuous", "scale_linewidth_discrete", "scale_linewidth_identity", "scale_linewidth_manual",
    "scale_shape", "scale_shape_discrete", "scale_shape_identity", "scale_shape_manual", "scale_size",
    "scale_size_area", "scale_size_continuous", "scale_size_discrete", "scale_size_identity", "scale_size_manual",
    "scale_x_continuous", "scale_x_date", "scale_x_datetime", "scale_x_discrete", "scale_x_log10", "scale_x_reverse",
    "scale_x_sqrt", "scale_y_continuous", "scale_y_date", "scale_y_datetime", "scale_y_discrete", "scale_y_log10",
    "scale_y_reverse", "scale_y_sqrt", "select", "select_all", "select_at", "select_if", "semi_join", "separate",
    "set_names", "setdiff", "slice_", "slice_head", "slice_max", "slice_min", "slice_sample", "slice_tail", "span",
    "spread", "starts_with", "stat_bin", "stat_bin2d", "stat_bin_2d", "stat_boxplot", "stat_contour", "stat_count",
    "stat_density", "stat_density2d", "stat_density_2d", "stat_ecdf", "stat_ellipse", "stat_function", "stat_identity",
    "stat_qq", "stat_qq_line", "stat_smooth", "stat_sum", "stat_summary", "str_c", "str_count", "str_detect",
    "str_ends", "str_extract", "str_extract_all", "str_flatten", "str_length", "str_pad", "str_remove",
    "str_remove_all", "str_replace", "str_replace_all", "str_replace_na", "str_split", "str_split_fixed", "str_split_i",
    "str_squish", "str_starts", "str_sub", "str_subset", "str_to_lower", "str_to_title", "str_to_upper", "str_trim",
    "str_which", "summarise", "summarise_all", "summarise_at", "summarise_if", "tally", "theme", "theme_bw",
    "theme_classic", "theme_dark", "theme_gray", "theme_grey", "theme_light", "theme_linedraw", "theme_minimal",
    "theme_set", "theme_update", "theme_void", "tibble", "tidy", "top_n", "transmute", "transmute_all", "transmute_at",
    "transmute_if", "tribble", "uncount", "ungroup", "union", "union_all", "unit", "unite", "walk", "walk2", "where",
    "without", "word", "write_csv", "write_csv2", "write_delim", "write_rds", "write_tsv", "xlab", "xlim", "ylab",
    "ylim",
]
