"""Writing timestamps as text."""

from __future__ import annotations

import re
from collections.abc import Callable

import tensorflow as tf

from fullpass._export._calendar import SECOND
from fullpass._export._saved_model.calendar import MONTHS, WEEKDAYS, Civil, Zone
from fullpass._export._saved_model.column import Column, Tensor
from fullpass._export._saved_model.step import RULES, Elementwise, Step
from fullpass._export._saved_model.vectors import outside

_PIECE = re.compile(r"%[-_0^#]?\d*:*(?:\.\d*)?.|[^%]+", re.DOTALL)
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y", "%h": "%b"}

# How to find each number, its width, and what pads it.
_NUMBERS: dict[str, tuple[Callable[[Civil], Tensor], int, str]] = {
    "Y": (lambda civil: civil.part("year"), 4, "0"),
    "y": (lambda civil: civil.part("year") % 100, 2, "0"),
    "G": (lambda civil: civil.part("iso_year"), 4, "0"),
    "q": (lambda civil: civil.part("quarter"), 0, "0"),
    "m": (lambda civil: civil.part("month"), 2, "0"),
    "V": (lambda civil: civil.part("week"), 2, "0"),
    "j": (lambda civil: civil.part("day_of_year"), 3, "0"),
    "d": (lambda civil: civil.part("day"), 2, "0"),
    "e": (lambda civil: civil.part("day"), 2, "_"),
    "u": (lambda civil: civil.part("weekday"), 0, "_"),
    "w": (lambda civil: civil.part("weekday") % 7, 0, "_"),
    "H": (lambda civil: civil.part("hour"), 2, "0"),
    "k": (lambda civil: civil.part("hour"), 2, "_"),
    "I": (lambda civil: (civil.part("hour") - 1) % 12 + 1, 2, "0"),
    "l": (lambda civil: (civil.part("hour") - 1) % 12 + 1, 2, "_"),
    "M": (lambda civil: civil.part("minute"), 2, "0"),
    "S": (lambda civil: civil.part("second"), 2, "0"),
}
# The part that picks each name, and the names by its value.
_NAMES = {
    "%B": ("month", ["", *MONTHS.split()]),
    "%b": ("month", ["", *(name[:3] for name in MONTHS.split())]),
    "%A": ("weekday", ["", *WEEKDAYS.split()]),
    "%a": ("weekday", ["", *(name[:3] for name in WEEKDAYS.split())]),
    "%p": ("hour", ["AM"] * 12 + ["PM"] * 12),
    "%P": ("hour", ["am"] * 12 + ["pm"] * 12),
}


def pieces(format: str) -> list[str]:
    """The directives of a `strftime` format, and the text between them."""
    found = _PIECE.findall(format)
    return [piece for given in found for piece in _PIECE.findall(_SHORTHANDS.get(given, given))]


@RULES.rule("format_datetime", limits="Directives other than those [listed](#dates-in-tensorflow)")
def format_datetime(step: Step) -> Column:
    each, zone = Elementwise(step), step.params["zone"]
    (instants,) = each.values
    offset = Zone(zone).offset_at(instants) if zone else tf.zeros_like(instants)
    civil = Civil(instants + offset * SECOND)
    parts = [_written(step, piece, civil, offset) for piece in pieces(step.params["format"])]
    text = tf.strings.join([tf.fill(tf.shape(instants), ""), *parts])
    is_stray = outside(civil.part("year"), 0, 9999)
    return each.result(each.guard(text, is_stray, "a date is outside the years 0 to 9999"))


def _written(step: Step, piece: str, civil: Civil, offset: Tensor) -> Tensor | str:
    if not piece.startswith("%") or piece in ("%%", "%n", "%t"):
        return {"%%": "%", "%n": "\n", "%t": "\t"}.get(piece, piece)
    if piece in _NAMES:
        part, names = _NAMES[piece]
        return tf.gather(names, civil.part(part))
    if piece[-1] in _NUMBERS and piece[1:-1] in ("", "-", "_", "0"):
        number, width, fill = _NUMBERS[piece[-1]]
        fill = piece[1:-1] or fill
        return _digits(number(civil), 0 if fill == "-" else width, "0" if fill == "0" else "")
    if fraction := re.fullmatch(r"%(\.?)([1-9]?)f", piece):
        dot, places = fraction.groups()
        digits = _digits(civil.part("microsecond") * 1000, 9)
        if places:
            return dot + tf.strings.substr(digits, 0, int(places))
        return tf.strings.regex_replace(dot + digits, r"\.?0*$" if dot else r"\B0+$", "")
    if piece in ("%z", "%:z"):
        size, colon = tf.abs(offset), piece[1:-1]
        hours, minutes, seconds = (
            _digits(n, 2) for n in (size // 3600, size // 60 % 60, size % 60)
        )
        text = tf.where(offset < 0, "-", "+") + hours + colon + minutes
        return tf.where(size % 60 > 0, text + colon + seconds, text)
    step.node.refuse(f"TensorFlow cannot write {piece}; join the text from datetime_part")


def _digits(numbers: Tensor, width: int, fill: str = "0") -> Tensor:
    return tf.as_string(numbers, width=width, fill=fill) if width else tf.as_string(numbers)
