"""Functions of dates and times.

A `timestamp` is an instant, kept to the microsecond. Dates and timestamps in files and tables, and
Python's `date`, `datetime` and `numpy.datetime64`, are all read as one. **A time with no zone is
taken as UTC**, and a date as its midnight. Text given in place of timestamps is parsed first.

A timestamp's year, hour and so on are those in UTC, or in `time_zone`, an IANA name such as
`"Europe/Paris"`. The database of zones is built in, so every machine with the same version of
fullpass gives the same values.

A duration is a number of seconds, and a `timedelta` stands for one. So `a - b` is seconds, and `a +
60` is a minute later. Timestamps compare with each other, with Python's dates and with text such as
`"2024-06-01"`. `minimum`, `maximum`, `clip` and `where` take them too.

`min`, `max`, `mean`, `median` and `quantiles` of timestamps are timestamps, and `var` is in seconds
squared. `impute`, `winsorize`, `bucketize`, `apply_buckets`, and z-score, min-max, robust and
quantile scaling take them without losing a microsecond. For anything else, make a number with
`to_epoch` or text with `format_datetime`.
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

    Without a format, these spellings are read, with English names:

    - `2024-03-15`, `2024/3/15`, `15 Mar 2024`, `15-MAR-2024`, `Friday, March 15th, 2024`;
    - `15/03/2024`, `3/15/2024` or `15.03.2024`, if only one order gives a date, or in `date_order`;
    - years of two digits, from 1969 to 2068, only with a `date_order`;
    - then perhaps `14:05`, `14:05:00.123` or `2:05 PM`;
    - and `Z`, `UTC`, `GMT`, `+01`, `+0100` or `+01:00`.

    A date that could be read two ways is an error even with `strict=False`. Formats are read as
    [jiff](https://docs.rs/jiff/latest/jiff/fmt/strtime/) reads them.

    Args:
        x: Text. In a column that may be missing, `NA` and the like are null.
        format: As for `strptime`. By default, ISO 8601 and the other usual spellings are read.
        date_order: Without a format, how to read 01/02/2024: `"dmy"`, `"mdy"` or `"ymd"`.
        time_zone: The zone of a time that is written with no offset. By default, UTC.
        ambiguous: See `assume_time_zone`.
        strict: Whether text that cannot be read is an error, rather than null.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.parse_datetime(inputs["day"], date_order="dmy")}
        >>> fp.fit_transform(preprocessing_fn, [{"day": "01/02/2024"}])[1]
        [{'y': datetime.datetime(2024, 2, 1, 0, 0, tzinfo=datetime.timezone.utc)}]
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
    """Each timestamp as text, in a `strftime` format or else in ISO 8601.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.format_datetime(inputs["at"], "%a %H:%M", time_zone="Europe/Paris")}
        >>> fp.fit_transform(preprocessing_fn, [{"at": "2024-03-15T12:00Z"}])[1]
        [{'y': 'Fri 13:00'}]
    """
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

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.format_datetime(fp.assume_time_zone(inputs["at"], "Asia/Tokyo"))}
        >>> fp.fit_transform(preprocessing_fn, [{"at": "2024-03-15 12:00"}])[1]
        [{'y': '2024-03-15T03:00:00+00:00'}]
    """
    return column("assume_time_zone", x, time_zone, ambiguous)


def truncate_datetime(x: Operand, unit: str, *, time_zone: str | None = None) -> Column:
    """The start of the `unit` that each timestamp is in.

    The units are `"second"`, `"minute"`, `"hour"`, `"day"`, `"week"` (from Monday), `"month"`,
    `"quarter"` and `"year"`.

    A local time that a change of clocks repeats or skips is read by the clock before the change.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.format_datetime(fp.truncate_datetime(inputs["at"], "week"))}
        >>> fp.fit_transform(preprocessing_fn, [{"at": "2024-03-15 12:00"}])[1]
        [{'y': '2024-03-11T00:00:00+00:00'}]
    """
    return column("truncate_datetime", x, unit, time_zone)


def shift_datetime(
    x: Operand, *, months: Operand = None, days: Operand = None, time_zone: str | None = None
) -> Column:
    """The same clock time so many `months` and then `days` later. Either may be a column.

    A day past the end of a shorter month becomes its last. To move by a fixed length of time,
    add a `timedelta` or a number of seconds.

    A local time that a change of clocks repeats or skips is read by the clock before the change.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.format_datetime(fp.shift_datetime(inputs["at"], months=1))}
        >>> fp.fit_transform(preprocessing_fn, [{"at": "2024-01-31 12:00"}])[1]
        [{'y': '2024-02-29T12:00:00+00:00'}]
    """
    return column("shift_datetime", x, months, days, time_zone)


def time_between(start: Operand, end: Operand, unit: str = "seconds") -> Column:
    """The time from `start` to `end`, as a `float64` in one of the units of `to_epoch`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.time_between(inputs["start"], inputs["end"], "hours")}
        >>> rows = [{"start": "2024-03-15 12:00", "end": "2024-03-15 13:30"}]
        >>> fp.fit_transform(preprocessing_fn, rows)[1]
        [{'y': 1.5}]
    """
    return column("time_between", start, end, unit)


def to_epoch(x: Operand, unit: str = "seconds") -> Column:
    """The whole `unit`s since 1970 began in UTC, rounded down, as an `int64`.

    The units are `"nanoseconds"`, `"microseconds"`, `"milliseconds"`, `"seconds"`, `"minutes"`,
    `"hours"`, `"days"` and `"weeks"`.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.to_epoch(inputs["at"], "days")}
        >>> fp.fit_transform(preprocessing_fn, [{"at": "1970-01-11 23:00"}])[1]
        [{'y': 10}]
    """
    return column("to_epoch", x, unit)


def from_epoch(x: Operand, unit: str = "seconds") -> Column:
    """The inverse of `to_epoch`, for integers or floats. NaN gives null.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.format_datetime(fp.from_epoch(inputs["seconds"]))}
        >>> fp.fit_transform(preprocessing_fn, [{"seconds": 1700000000}])[1]
        [{'y': '2023-11-14T22:13:20+00:00'}]
    """
    return column("from_epoch", x, unit)


def cyclic_encode(x: Operand, period: float | str, *, time_zone: str | None = None) -> Column:
    """The sine and cosine of each value's place in a cycle, as `float32` along a new last axis.

    For numbers, `period` is the cycle's length. For timestamps it is one of the units of
    `truncate_datetime`: `"day"` encodes the time of day, and `"year"` the season.

    Example:
        >>> import fullpass as fp
        >>> def preprocessing_fn(inputs):
        ...     return {"y": fp.cyclic_encode(inputs["hour"], 24)}
        >>> rows = fp.fit_transform(preprocessing_fn, [{"hour": 1}, {"hour": 23}])[1]
        >>> [[round(value, 2) for value in row["y"]] for row in rows]
        [[0.26, 0.97], [-0.26, 0.97]]
    """
    return column("cyclic_encode", x, period, time_zone)
