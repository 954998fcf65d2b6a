"""Reading timestamps from text, by a format or in any of the usual spellings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import tensorflow as tf

from fullpass._export._calendar import DAY, SECOND
from fullpass._export._saved_model.calendar import MONTHS, WEEKDAYS, Civil, Zone, first_day
from fullpass._export._saved_model.column import Column, Tensor
from fullpass._export._saved_model.rules.date_formats import pieces
from fullpass._export._saved_model.step import RULES, Elementwise, Step
from fullpass._export._saved_model.vectors import either, outside, replaced, unless

_MEANS_MISSING = r"|na|n/a|#n/a|<na>|nat|null|none|nil|\\n|-"


class _Reading(NamedTuple):
    clock: Tensor
    is_unreadable: Tensor
    offset: Tensor


@RULES.rule("parse_datetime", limits="Directives other than those [listed](#dates-in-tensorflow)")
def parse_datetime(step: Step) -> Column:
    each, options = Elementwise(step), step.params["options"]
    text = tf.strings.regex_replace(each.values[0], r"^\s+|\s+$", "")
    clock, is_bad, offset = _by_format(step, text) if options["format"] else _as_usual(each, text)
    instants = clock - _offset_seconds(offset) * SECOND
    if options["time_zone"]:
        local, is_ambiguous = Zone(options["time_zone"]).instants_of(clock, options["ambiguous"])
        is_local = tf.equal(offset, "")
        instants, is_bad = tf.where(is_local, local, instants), is_bad | (is_local & is_ambiguous)
    if options["lenient"]:
        return Column(instants, each.shape, either(each.nulls, is_bad))
    nulls = each.nulls
    if step.node.type.nullable:
        is_missing = tf.strings.regex_full_match(tf.strings.lower(text), _MEANS_MISSING)
        nulls = either(nulls, is_bad & is_missing)
    problem = "a text is no timestamp, or is a time that the clocks show twice or never"
    return Column(step.guard(instants, unless(is_bad, nulls), problem), each.shape, nulls)


class _Scan:
    """The named groups of some patterns, which are matched one after another as a parser would.

    All that follows a pattern is optional, so no pattern gives back what it has taken. A mark
    after the text tells whether the last one was reached.
    """

    def __init__(self, text: Tensor, patterns: Sequence[str]) -> None:
        steps = [*patterns, r"(?P<end>\x00$)"]
        self._pattern = "^" + "".join(f"(?:{step}" for step in steps) + ")?" * len(steps) + r"\C*"
        self._text = text + "\x00"
        self.has_failed = tf.equal(self.text("end"), "")

    def __contains__(self, name: str) -> bool:
        return f"(?P<{name}>" in self._pattern

    def text(self, name: str) -> Tensor:
        alone = re.sub(rf"\(\?P<(?!{name}>)\w+>", "(?:", self._pattern)
        return tf.strings.regex_replace(self._text, alone, r"\1", replace_global=False)

    def number(self, name: str, default: int = 0) -> Tensor:
        return _number(self.text(name)) if name in self else tf.constant([default], tf.int64)


def _number(text: Tensor) -> Tensor:
    """The digits of `text`, or 0."""
    return tf.strings.to_number("0" + tf.strings.regex_replace(text, r"\D", ""), tf.int64)


def _any_case(words: Iterable[str]) -> str:
    """RE2's own flag would also match letters outside ASCII."""
    spell = "".join
    return "|".join(spell(f"[{c.lower()}{c.upper()}]" for c in word) for word in words)


def _rank(name: Tensor, names: str) -> Tensor:
    """Which of `names` each `name` begins, from 1, or else 0."""
    start = tf.strings.lower(tf.strings.substr(name, 0, 3))
    matches = tf.equal(tf.expand_dims(start, 1), [each[:3].lower() for each in names.split()])
    ranks = tf.range(1, len(names.split()) + 1, dtype=tf.int64)
    return tf.reduce_sum(tf.cast(matches, tf.int64) * ranks, 1)


def _date(year: Tensor, month: Tensor, day: Tensor) -> tuple[Tensor, Tensor]:
    """The days since 1970, and whether there is no such date."""
    months = (year - 1970) * 12 + month - 1
    days = first_day(months) + day - 1
    return days, outside(month, 1, 12) | (day < 1) | (days >= first_day(months + 1))


def _full_year(year: Tensor) -> Tensor:
    return (year + 31) % 100 + 1969


def _time(scan: _Scan, hour: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """The microseconds since midnight, and whether there is no such time."""
    minute, microsecond = scan.number("minute"), 0
    is_bad = (hour > 23) | (minute > 59) | (second > 59)
    if "half" in scan:
        half = tf.strings.lower(scan.text("half"))
        afternoon = 12 * tf.cast(tf.equal(half, "pm"), tf.int64)
        hour = tf.where(tf.equal(half, ""), hour, hour % 12 + afternoon)
    if "fraction" in scan:
        microsecond = _number(tf.strings.substr(scan.text("fraction") + "000000", 0, 6))
    return ((hour * 60 + minute) * 60 + second) * SECOND + microsecond, is_bad


def _offset_seconds(offset: Tensor) -> Tensor:
    digits = tf.strings.regex_replace(offset, r"\D", "") + "000000"
    packed = _number(tf.strings.substr(digits, 0, 6))
    seconds = packed // 10_000 * 3600 + packed // 100 % 100 * 60 + packed % 100
    return tf.where(tf.strings.regex_full_match(offset, ".*-.*"), -seconds, seconds)


_DIRECTIVES = {
    "%Y": r"(?P<sign>[+-]?)\s*(?P<year>\d{1,4})",
    "%j": r"\s*(?P<day_of_year>\d{1,3})",
    **{
        f"%{letter}": rf"\s*(?P<{name}>\d\d?)"
        for name, letters in {
            "short_year": "y",
            "month": "m",
            "day": "de",
            "hour": "Hk",
            "half_hour": "Il",
            "minute": "M",
            "second": "S",
        }.items()
        for letter in letters
    },
    "%f": r"(?P<fraction>\d{1,9})",
    "%.f": r"(?:\.(?P<fraction>\d{1,9}))?",
    "%B": f"(?P<month_name>{_any_case(MONTHS.split())})",
    "%b": f"(?P<month_name>{_any_case(name[:3] for name in MONTHS.split())})",
    "%A": f"(?P<weekday>{_any_case(WEEKDAYS.split())})",
    "%a": f"(?P<weekday>{_any_case(name[:3] for name in WEEKDAYS.split())})",
    "%p": "(?P<half>[aApP][mM])",
    "%P": "(?P<half>[aApP][mM])",
    "%z": r"(?P<offset>[+-](?:[01]\d|2[0-5])(?:[0-5]\d){1,2})",
    "%:z": r"(?P<offset>[+-](?:[01]\d|2[0-5])(?::[0-5]\d){1,2})",
    "%%": "%",
}
# Of each of these sets, a format may give one.
_RIVALS = ["year short_year", "month month_name day_of_year", "day day_of_year", "hour half_hour"]


def _patterns(step: Step) -> list[str]:
    patterns = []
    for piece in pieces(step.params["options"]["format"]):
        # Padding, and the width of a fraction, matter only when writing.
        directive = re.sub(r"^%[-_0]|^%(\.?)\d(?=f)", r"%\1", piece)
        if not piece.startswith("%"):
            patterns += [r"\s*" if c in " \t\n\f\r" else rf"\x{{{ord(c):x}}}" for c in piece]
        elif directive in _DIRECTIVES:
            patterns.append(_DIRECTIVES[directive])
        else:
            step.node.refuse(
                f"TensorFlow cannot read {piece}; parse the dates before the transform"
            )
    names = re.findall(r"\(\?P<(\w+)>", "".join(patterns))
    if any(sum(name in rivals.split() for name in names) > 1 for rivals in _RIVALS + names):
        step.node.refuse("its format gives one part of the date twice; remove one of the two")
    return patterns


def _by_format(step: Step, text: Tensor) -> _Reading:
    scan = _Scan(text, _patterns(step))
    if "year" in scan:
        year = scan.number("year")
        year = tf.where(tf.equal(scan.text("sign"), "-"), -year, year)
    else:
        year = _full_year(scan.number("short_year"))
    month = (
        _rank(scan.text("month_name"), MONTHS) if "month_name" in scan else scan.number("month", 1)
    )
    days, is_bad = _date(year, month, scan.number("day", 1))
    if "day_of_year" in scan:
        days += scan.number("day_of_year") - 1
        is_bad = tf.not_equal(Civil(days * DAY).part("year"), year)
    if "weekday" in scan:
        weekday = _rank(scan.text("weekday"), WEEKDAYS)
        is_bad |= tf.not_equal(Civil(days * DAY).part("weekday"), weekday)
    hour = scan.number("half_hour" if "half_hour" in scan else "hour")
    if "half_hour" in scan:
        is_bad |= outside(hour, 1, 12)
    second = scan.number("second")
    time, is_no_time = _time(scan, hour, replaced(second, tf.equal(second, 60), 59))
    offset = scan.text("offset") if "offset" in scan else tf.fill(tf.shape(text), "")
    return _Reading(days * DAY + time, scan.has_failed | is_bad | is_no_time, offset)


def _shortened(names: str) -> str:
    """Each name in full, or cut to three letters or more. The longest comes first."""
    return _any_case(name[:end] for name in names.split() for end in range(len(name), 2, -1))


_PART = rf"\d{{4}}|\d\d?(?:s[tT]|[nr][dD]|t[hH])?|{_shortened(MONTHS)}"
_GAP = "[-/., ]* |[-/.]"
_SPACES = r"[ \x{202f}\x{a0}]*"
_USUAL = (
    rf"(?:(?:{_shortened(WEEKDAYS)})(?:{_GAP}))?"
    rf"(?P<a>{_PART})(?P<first_gap>{_GAP})(?P<b>{_PART})(?P<second_gap>{_GAP})(?P<c>{_PART})"
    rf"(?:(?:[tT]|, | [aA][tT] | ){_SPACES}(?P<hour>\d\d?):(?P<minute>\d\d)"
    rf"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?{_SPACES}(?:(?P<half>[aApP][mM]){_SPACES})?"
    rf"(?P<offset>(?:{_any_case(['z', 'utc', 'gmt'])})?"
    rf"(?:[+-](?:[01]\d|2[0-3])(?::?[0-5]\d){{0,2}})?))?"
)


def _as_usual(each: Elementwise, text: Tensor) -> _Reading:
    scan, order = _Scan(text, [_USUAL]), each.step.params["options"]["date_order"]
    parts, gap = [scan.text(name) for name in "abc"], scan.text("first_gap")
    a, b, c = (_number(part) + _rank(part, MONTHS) for part in parts)
    # A letter for each part: a year, a shorter number or a month's name. Then `-` if punctuated.
    form = tf.strings.join(parts, " ")
    for pattern, letter in [(r"\b[a-zA-Z]+", "M"), (r"\d{4}", "Y"), (r"\d\w*", "N"), (" ", "")]:
        form = tf.strings.regex_replace(form, pattern, letter)
    is_punctuated = tf.equal(gap, scan.text("second_gap")) & tf.strings.regex_full_match(
        gap, "[^ ]"
    )
    form = tf.where(is_punctuated, form + "-", form)

    def has_form(pattern: str) -> Tensor:
        return tf.strings.regex_full_match(form, pattern)

    is_short, is_year_last = has_form("NNN-|NMN-?"), has_form("NNY-")

    def date_in(order: str, shows_month_first: Tensor = False) -> tuple[Tensor, Tensor]:
        year_first = has_form("YNN-|YMN-?") | (is_short & (order == "ymd"))
        month_first = has_form("MNY-?|NN[YN]-" if order == "mdy" else "MNY-?") | shows_month_first
        year, day = tf.where(year_first, a, c), tf.where(year_first, c, tf.where(month_first, b, a))
        year = tf.where(is_short, _full_year(year), year)
        days, is_bad = _date(year, tf.where(month_first, a, b), day)
        return days, is_bad | (is_year_last & (order == "ymd"))

    hour = scan.number("hour")
    time, is_bad = _time(scan, hour, scan.number("second"))
    is_bad |= tf.not_equal(scan.text("half"), "") & outside(hour, 1, 12)
    is_bad |= scan.has_failed | ~has_form("(?:YNN|NNY|NNN)-|(?:YMN|NMY|MNY|NMN)-?")
    days, is_no_date = date_in(order) if order else date_in("dmy", is_year_last & (b > 12))
    if not order:
        is_open = is_year_last & (a <= 12) & (b <= 12) & tf.not_equal(a, b) & ~is_no_date
        is_open |= is_short & ~(is_no_date & date_in("mdy")[1] & date_in("ymd")[1])
        problem = 'a date is ambiguous; give parse_datetime a date_order ("dmy", "mdy") or a format'
        is_bad = each.guard(is_bad, is_open & ~is_bad, problem)
    return _Reading(days * DAY + time, is_bad | is_no_date, scan.text("offset"))
