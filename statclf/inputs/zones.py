"""Time zones as the text that a saved model holds, and back."""

import datetime
import os
import re
import zoneinfo

# Our own spelling is the first. Saved files also hold those of dateutil and pytz, as `str` gives them.
_OFFSET = re.compile(r"UTC(?P<sign>[-+])(?P<clock>\d\d:\d\d(?::\d\d)?)")
_DATEUTIL_OFFSET = re.compile(r"tzoffset\(.*, (?P<seconds>-?\d+)\)")
_PYTZ_OFFSET = re.compile(r"pytz\.FixedOffset\((?P<minutes>-?\d+)\)")
_DATEUTIL_FILE = re.compile(r"tzfile\(['\"](?P<path>.*)['\"]\)")


def zone_name(zone: datetime.tzinfo) -> str:
    """The zone's name in the IANA database, or else its fixed offset, as in "UTC+01:00".

    A fixed zone's own name is of no use: one called "CET" keeps no summer time, but the database's "CET" does. A zone
    that is neither, such as a computer's local time, is called after its type, which `named_zone` does not find.
    """
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)  # of zoneinfo, and of pytz
    if file := _DATEUTIL_FILE.fullmatch(repr(zone)):
        # /etc/localtime is a link into the database. Without a database, dateutil gives a name in place of a path.
        path = os.path.realpath(file["path"]) if file["path"] == "/etc/localtime" else file["path"]
        name = _name_in_database(path)
    if name and named_zone(name):
        return name
    offset = zone.utcoffset(None)
    return f"{type(zone).__name__}()" if offset is None else str(datetime.timezone(offset))


def named_zone(name: str) -> datetime.tzinfo | None:
    """None if this computer knows no such zone."""
    if name in ("UTC", "tzutc()"):
        return datetime.UTC
    if found := _OFFSET.fullmatch(name):
        clock = datetime.time.fromisoformat(found["clock"])
        offset = datetime.timedelta(hours=clock.hour, minutes=clock.minute, seconds=clock.second)
        return datetime.timezone(offset if found["sign"] == "+" else -offset)
    if found := _DATEUTIL_OFFSET.fullmatch(name) or _PYTZ_OFFSET.fullmatch(name):
        return datetime.timezone(datetime.timedelta(**{unit: int(size) for unit, size in found.groupdict().items()}))
    if found := _DATEUTIL_FILE.fullmatch(name):
        name = _name_in_database(found["path"])
    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return None


def _name_in_database(path: str) -> str:
    return path.rpartition("zoneinfo/")[2]
