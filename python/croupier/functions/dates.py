"""Dates and times."""

from croupier.column import Column, ColumnOrName, as_column, call
from croupier.functions import _make

current_date = _make.of_none("current_date")
curdate = _make.of_none("curdate")
current_timestamp = _make.of_none("current_timestamp")
now = _make.of_none("now")
localtimestamp = _make.of_none("localtimestamp")
current_timezone = _make.of_none("current_timezone")
year = _make.of_one("year")
quarter = _make.of_one("quarter")
month = _make.of_one("month")
day = _make.of_one("day")
dayofmonth = _make.of_one("dayofmonth")
dayofweek = _make.of_one("dayofweek")
weekday = _make.of_one("weekday")
dayofyear = _make.of_one("dayofyear")
weekofyear = _make.of_one("weekofyear")
dayname = _make.of_one("dayname")
monthname = _make.of_one("monthname")
hour = _make.of_one("hour")
minute = _make.of_one("minute")
second = _make.of_one("second")
last_day = _make.of_one("last_day")
unix_date = _make.of_one("unix_date")
date_from_unix_date = _make.of_one("date_from_unix_date")
unix_seconds = _make.of_one("unix_seconds")
unix_millis = _make.of_one("unix_millis")
unix_micros = _make.of_one("unix_micros")
timestamp_seconds = _make.of_one("timestamp_seconds")
timestamp_millis = _make.of_one("timestamp_millis")
timestamp_micros = _make.of_one("timestamp_micros")
date_add = _make.of_two("date_add")
dateadd = _make.of_two("dateadd")
date_sub = _make.of_two("date_sub")
add_months = _make.of_two("add_months")
date_part = _make.of_two("date_part")
datepart = _make.of_two("datepart")
extract = _make.of_two("extract")
make_date = _make.of_three("make_date")
next_day = _make.with_value("next_day")
from_utc_timestamp = _make.with_value("from_utc_timestamp")
to_utc_timestamp = _make.with_value("to_utc_timestamp")
make_timestamp = _make.of_many("make_timestamp")
make_timestamp_ntz = _make.of_many("make_timestamp_ntz")

_USUAL_FORMAT = "yyyy-MM-dd HH:mm:ss"


def datediff(end: ColumnOrName, start: ColumnOrName) -> Column:
    """The days from `start` to `end`."""
    return call("datediff", as_column(end), as_column(start))


date_diff = datediff


def months_between(date1: ColumnOrName, date2: ColumnOrName, roundOff: bool = True) -> Column:
    """The months from `date2` to `date1`."""
    return call("months_between", as_column(date1), as_column(date2), roundOff)


def timestamp_add(unit: str, quantity: ColumnOrName, ts: ColumnOrName) -> Column:
    """Adds that many of a unit, such as "hour"."""
    return call("timestampadd", unit.upper(), _make.argument(quantity), as_column(ts))


def timestamp_diff(unit: str, start: ColumnOrName, end: ColumnOrName) -> Column:
    """The whole units from `start` to `end`."""
    return call("timestampdiff", unit.upper(), as_column(start), as_column(end))


def trunc(date: ColumnOrName, format: str) -> Column:
    """The first day of the date's "year", "quarter", "month" or "week"."""
    return call("trunc", as_column(date), format)


def date_trunc(format: str, timestamp: ColumnOrName) -> Column:
    """The start of the timestamp's unit, such as "hour"."""
    return call("date_trunc", format, as_column(timestamp))


def date_format(date: ColumnOrName, format: str) -> Column:
    """As text, by a pattern such as "yyyy-MM-dd"."""
    return call("date_format", as_column(date), format)


def from_unixtime(timestamp: ColumnOrName, format: str = _USUAL_FORMAT) -> Column:
    """Seconds since 1970 as text."""
    return call("from_unixtime", as_column(timestamp), format)


def unix_timestamp(timestamp: ColumnOrName | None = None, format: str = _USUAL_FORMAT) -> Column:
    """The seconds since 1970, of now if no timestamp is given."""
    return call("unix_timestamp", current_timestamp() if timestamp is None else as_column(timestamp), format)


def to_date(col: ColumnOrName, format: str | None = None) -> Column:
    """Reads a date, by a pattern if one is given."""
    return call("to_date", as_column(col), *_make.optional(format))


def try_to_date(col: ColumnOrName, format: str | None = None) -> Column:
    """As `to_date`, and null for text that is no date."""
    return call("try_to_date", as_column(col), *_make.optional(format))


def to_timestamp(col: ColumnOrName, format: str | None = None) -> Column:
    """Reads a timestamp, by a pattern if one is given."""
    return call("to_timestamp", as_column(col), *_make.optional(format))


def try_to_timestamp(col: ColumnOrName, format: ColumnOrName | None = None) -> Column:
    """As `to_timestamp`, and null for text that is none. A pattern needs `lit`."""
    return call("try_to_timestamp", *map(as_column, _make.optional(col, format)))


def to_timestamp_ntz(col: ColumnOrName, format: ColumnOrName | None = None) -> Column:
    """Reads a timestamp without a zone. A pattern needs `lit`."""
    return call("to_timestamp_ntz", *map(as_column, _make.optional(col, format)))


def to_timestamp_ltz(col: ColumnOrName, format: ColumnOrName | None = None) -> Column:
    """Reads a timestamp in the session's zone. A pattern needs `lit`."""
    return call("to_timestamp_ltz", *map(as_column, _make.optional(col, format)))


def to_unix_timestamp(col: ColumnOrName, format: ColumnOrName | None = None) -> Column:
    """The seconds since 1970. A pattern needs `lit`."""
    return call("to_unix_timestamp", *map(as_column, _make.optional(col, format)))
