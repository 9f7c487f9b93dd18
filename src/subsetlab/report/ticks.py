"""Ticks for a logarithmic axis."""

from typing import Any

import numpy as np
from matplotlib import ticker

_LOG_STEPS = ((1, 2, 5), (1, 3), (1,))


def log_axis(axis: Any, low: float, high: float) -> None:
    """Plain numbers on a logarithmic axis from ``low`` to ``high``: at least two, and as many as fit apart."""
    formatter = ticker.EngFormatter(sep="") if high >= 5000 and low >= 1 else ticker.FormatStrFormatter("%g")
    axis.set_major_locator(_RoomyLogLocator())
    axis.set_major_formatter(formatter)
    axis.set_minor_formatter(ticker.NullFormatter())


class _RoomyLogLocator(ticker.Locator):
    """matplotlib's own takes no account of the labels' width, and leaves a short range with one tick or none."""

    def __call__(self) -> list[float]:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
        choices = [[step * 10.0**power for power in powers for step in steps] for steps in _LOG_STEPS]
        choices += [[10.0**power for power in powers if power % stride == 0] for stride in range(2, 9)]
        choices += [list(ticker.MaxNLocator(count).tick_values(low, high)) for count in (4, 3, 2)]
        inside = [[tick for tick in ticks if low <= tick <= high] for ticks in choices]
        several = [ticks for ticks in inside if len(ticks) >= 2]
        fitting = (ticks for ticks in several if _fit_apart(axis, ticks, np.log10(high / low)))
        return next(fitting, min(several, key=len))


def _fit_apart(axis: Any, ticks: list[float], decades: float) -> bool:
    """Lengths are in the height of the font, in which a digit is about 0.65 wide."""
    is_horizontal = axis.axis_name == "x"
    length = axis.get_tick_space() * (3 if is_horizontal else 2)  # the room that matplotlib allows one tick
    widest = max(len(axis.get_major_formatter()(tick)) for tick in ticks)
    needed = 0.65 * widest + 0.4 if is_horizontal else 1.3
    return length * np.diff(np.log10(ticks)).min() / decades >= needed
