"""Dates from text, as people and spreadsheets spell them."""

import pandas as pd

from statclf.errors import StatclfError
from statclf.internal import internal_dataclass

# Whatever stands between the parts of a date becomes one blank before these are tried.
_CLEAR_FORMATS = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
DAY_FIRST = "%d %m %Y"
MONTH_FIRST = "%m %d %Y"
_TIME_OF_DAY = r"[ T]\d\d?:\d\d.*"


@internal_dataclass()
class Orders:
    """What texts say about the order of day and month. It adds over partitions."""

    day_first: int  # texts that can be read only so
    month_first: int
    doubtful: str | None  # one that gives two dates

    @classmethod
    def of(cls, texts: pd.Series) -> "Orders":
        day = dates_in_order(texts, DAY_FIRST)
        month = dates_in_order(texts, MONTH_FIRST)
        doubtful = texts[day.notna() & month.notna() & (day != month)]
        only_day = (day.notna() & month.isna()).sum()
        only_month = (month.notna() & day.isna()).sum()
        return cls(int(only_day), int(only_month), doubtful.iloc[0] if len(doubtful) else None)

    def __add__(self, other: "Orders") -> "Orders":
        doubtful = self.doubtful or other.doubtful
        return Orders(self.day_first + other.day_first, self.month_first + other.month_first, doubtful)

    def chosen(self, name: str) -> str | None:
        """The format, or None if no text needs one."""
        if self.day_first or self.month_first:
            return DAY_FIRST if self.day_first >= self.month_first else MONTH_FIRST
        if self.doubtful:
            raise StatclfError(
                f"{name} leaves the order of day and month open, as in {self.doubtful!r}. Keep it as text, and give "
                'as.Date a format, such as "%d/%m/%Y" for the day first or "%m/%d/%Y" for the month first.'
            )
        return None


def read_dates(texts: pd.Series, name: str) -> pd.Series:
    """The dates that the texts spell. The whole column must settle whether the day or the month comes first."""
    dates = dates_in_order(texts, Orders.of(texts).chosen(name) or DAY_FIRST)
    refuse_unread(texts, dates, name)
    return dates


def read_each_date(texts: pd.Series, name: str) -> pd.Series:
    """The same for new records, of which each must be clear by itself, since they need not come from one source."""
    doubtful = Orders.of(texts).doubtful
    if doubtful:
        raise StatclfError(
            f"{name} has {doubtful!r}, in which either the day or the month could come first. Write it as in "
            '2021-03-14, or convert the column with pd.to_datetime and a format, such as "%d/%m/%Y".'
        )
    dates = dates_in_order(texts, DAY_FIRST).fillna(dates_in_order(texts, MONTH_FIRST))
    refuse_unread(texts, dates, name)
    return dates


def dates_in_order(texts: pd.Series, order: str) -> pd.Series:
    """Each text's date, or NaT. `order` is the format for those such as 03/04/2021. A time of day is left out."""
    codes, distinct = pd.factorize(texts)
    index = texts.index
    texts = pd.Series(list(distinct), dtype="string")
    parts = texts.str.replace(_TIME_OF_DAY, "", regex=True).str.replace(r"[-/.,\s]+", " ", regex=True).str.strip()
    dates = pd.Series(pd.NaT, texts.index, "datetime64[us]")
    for spelling in (*_CLEAR_FORMATS, order):
        # pandas would read "today" and "now" in any format.
        unread = (dates.isna() & parts.str.contains(r"\d{4}", na=False)).to_numpy(bool)
        if spelling == "%Y%m%d":
            unread = unread & (parts.str.len() == len("20210314")).to_numpy(bool, na_value=False)
        dates[unread] = pd.to_datetime(parts[unread], format=spelling, errors="coerce").dt.as_unit("us").to_numpy()
    return pd.Series(dates.array.take(codes, allow_fill=True), index)


def refuse_unread(texts: pd.Series, dates: pd.Series, name: str) -> None:
    unread = texts[dates.isna() & texts.fillna("").str.strip().ne("")]
    if len(unread):
        place = f" on line {unread.index[0]}" if texts.index.name == "line" else ""
        raise StatclfError(
            f"{name} has {unread.iloc[0]!r}{place}, which is not a date such as 2021-03-14 or 14 Mar 2021, or has "
            'day and month in another order than the rest. For another spelling, give as.Date a format, as "%d/%m/%y".'
        )
