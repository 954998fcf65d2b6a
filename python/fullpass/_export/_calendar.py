"""The Gregorian calendar and time zones, as the tables that every export computes with.

Days and months count from the start of 1970. Both the calendar and the rules of time zones repeat
every 400 years, so a table of one such cycle serves all time.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from fullpass import _native

SECOND = 1_000_000
DAY = 86_400 * SECOND

CYCLE_DAYS, CYCLE_MONTHS = 146_097, 4800
CYCLE_SECONDS = CYCLE_DAYS * 86_400

#: The first day of each month of a cycle.
MONTH_STARTS = np.arange(CYCLE_MONTHS).astype("M8[M]").astype("M8[D]").astype(np.int64)

#: In seconds. By then, every zone has been following one yearly rule for some time.
SETTLED = int(np.datetime64("2100", "s").astype(np.int64))


def zone_table(name: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """When a zone's clocks change, and its offsets before, between and after, all in seconds."""
    first, changes = _native.zone_offsets(name, SETTLED + CYCLE_SECONDS + 2 * 86_400)
    times = np.array([time for time, _ in changes], np.int64)
    return times, np.array([first, *(offset for _, offset in changes)], np.int64)
