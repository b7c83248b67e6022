# Written by `make reference`, so that editors can complete the names of statclf.tidyverse.
# ruff: noqa: E501, I001
# fmt: off

from typing import Any

from statclf.packages.dplyr.across import across as across
from statclf.packages.dplyr.across import c_across as c_across
from statclf.packages.dplyr.across import if_all as if_all
from statclf.packages.dplyr.across import if_any as if_any
from statclf.packages.dplyr.across import pick as pick
from statclf.packages.dplyr.columns import pull as pull
from statclf.packages.dplyr.columns import relocate as relocate
from statclf.packages.dplyr.columns import rename as rename
from statclf.packages.dplyr.columns import rename_with as rename_with
from statclf.packages.dplyr.columns import select as select
from statclf.packages.dplyr.glimpse import glimpse as glimpse
from statclf.packages.dplyr.grouping import group_by as group_by
from statclf.packages.dplyr.grouping import group_keys as group_keys
from statclf.packages.dplyr.grouping import group_split as group_split
from statclf.packages.dplyr.grouping import group_vars as group_vars
from statclf.packages.dplyr.grouping import n_groups as n_groups
from statclf.packages.dplyr.grouping import rowwise as rowwise
from statclf.packages.dplyr.grouping import ungroup as ungroup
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

__all__ = [
    "across", "add_count", "all_of", "any_of", "any_vars", "arrange", "arrange_all", "arrange_at", "arrange_if",
    "c_across", "contains", "count", "desc", "distinct", "ends_with", "everything", "filter_", "filter_all",
    "filter_at", "filter_if", "glimpse", "group_by", "group_by_all", "group_by_at", "group_by_if", "group_keys",
    "group_split", "group_vars", "if_all", "if_any", "last_col", "matches", "mutate", "mutate_all", "mutate_at",
    "mutate_if", "n_groups", "named_or", "num_range", "one_of", "pick", "pull", "reframe", "relocate", "rename",
    "rename_all", "rename_at", "rename_if", "rename_with", "rowwise", "sample_frac", "sample_n", "select", "select_all",
    "select_at", "select_if", "slice_", "slice_head", "slice_max", "slice_min", "slice_sample", "slice_tail", "span",
    "starts_with", "summarise", "summarise_all", "summarise_at", "summarise_if", "tally", "top_n", "transmute",
    "transmute_all", "transmute_at", "transmute_if", "ungroup", "where", "without",
]
