"""Functions of dates and times.

A timestamp is an instant. Its year, hour and so on are those in UTC, or in `time_zone`, which is
a name such as `"Europe/Paris"`. Text given in place of timestamps is parsed first.
"""

from __future__ import annotations

from fullpass._column import Column, Operand, column


def parse_datetime(
    x: Operand,
    format: str | None = None,
    *,
    date_order: str | None = None,
    time_zone: str | None = None,
    ambiguous: str = "error",
    strict: bool = True,
) -> Column:
    """The timestamp that each string spells.

    Args:
        x: Text. In a column that may be missing, `NA` and the like are null.
        format: As for `strptime`. By default, ISO 8601 and the other usual spellings are read.
        date_order: Without a format, how to read 01/02/2024: `"dmy"`, `"mdy"` or `"ymd"`.
        time_zone: The zone of a time that is written with no offset. By default, UTC.
        ambiguous: See `assume_time_zone`.
        strict: Whether text that cannot be read is an error, rather than null.
    """
    options = {
        "format": format,
        "date_order": date_order,
        "time_zone": time_zone,
        "ambiguous": ambiguous,
        "lenient": not strict,
    }
    return column("parse_datetime", x, options)


def format_datetime(
    x: Operand, format: str | None = None, *, time_zone: str | None = None
) -> Column:
    """Each timestamp as text, in a `strftime` format or else in ISO 8601."""
    return column("format_datetime", x, format, time_zone)


def datetime_part(x: Operand, part: str, *, time_zone: str | None = None) -> Column:
    """One number of each timestamp, as an `int64`.

    Args:
        x: Timestamps.
        part: `"year"`, `"quarter"`, `"month"`, `"day"`, `"hour"`, `"minute"`, `"second"`,
            `"microsecond"`, `"weekday"` (Monday is 1 and Sunday 7), `"day_of_year"`, `"week"` and
            `"iso_year"` (as in ISO 8601), `"days_in_month"` or `"days_in_year"`.
        time_zone: Whose calendar and clocks to read.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"hour": fp.datetime_part(inputs["at"], "hour", time_zone="Asia/Tokyo")}
        >>> rows = [{"at": "2024-03-01T12:00:00Z"}]
        >>> fp.analyze(preprocessing_fn, rows).transform(rows)
        [{'hour': 21}]
    """
    return column("datetime_part", x, part, time_zone)


def assume_time_zone(x: Operand, time_zone: str, *, ambiguous: str = "error") -> Column:
    """Corrects local times that were stored with no zone, and so were taken for UTC.

    Args:
        x: Timestamps.
        time_zone: Where the times were read from a clock.
        ambiguous: What to make of a time that a change of clocks repeats or skips: `"error"`,
            the `"earlier"` or `"later"` instant that it could mean, or `"before_change"` to read
            it by the clock before the change.
    """
    return column("assume_time_zone", x, time_zone, ambiguous)


def truncate_datetime(x: Operand, unit: str, *, time_zone: str | None = None) -> Column:
    """The start of the `unit` that each timestamp is in.

    The units are `"second"`, `"minute"`, `"hour"`, `"day"`, `"week"` (from Monday), `"month"`,
    `"quarter"` and `"year"`.
    """
    return column("truncate_datetime", x, unit, time_zone)


def shift_datetime(
    x: Operand, *, months: Operand = None, days: Operand = None, time_zone: str | None = None
) -> Column:
    """The same clock time so many `months` and then `days` later. Either may be a column.

    A day past the end of a shorter month becomes its last. To move by a fixed length of time,
    add a `timedelta` or a number of seconds.
    """
    return column("shift_datetime", x, months, days, time_zone)


def time_between(start: Operand, end: Operand, unit: str = "seconds") -> Column:
    """The time from `start` to `end`, as a `float64` in one of the units of `to_epoch`."""
    return column("time_between", start, end, unit)


def to_epoch(x: Operand, unit: str = "seconds") -> Column:
    """The whole `unit`s since 1970 began in UTC, rounded down, as an `int64`.

    The units are `"nanoseconds"`, `"microseconds"`, `"milliseconds"`, `"seconds"`, `"minutes"`,
    `"hours"`, `"days"` and `"weeks"`.
    """
    return column("to_epoch", x, unit)


def from_epoch(x: Operand, unit: str = "seconds") -> Column:
    """The inverse of `to_epoch`, for integers or floats. NaN gives null."""
    return column("from_epoch", x, unit)


def cyclic_encode(x: Operand, period: float | str, *, time_zone: str | None = None) -> Column:
    """The sine and cosine of each value's place in a cycle, as `float32` along a new last axis.

    For numbers, `period` is the cycle's length. For timestamps it is one of the units of
    `truncate_datetime`: `"day"` encodes the time of day, and `"year"` the season.
    """
    return column("cyclic_encode", x, period, time_zone)
