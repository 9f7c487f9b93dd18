"""Numbers as a reader sees them."""

import re
from numbers import Integral

#: What is nearer to zero than this is an error of rounding, and has no sign.
NOISE = 1e-12


class Text(str):
    """A string that a chapter's ``{eval}`` prints without quotes."""

    def __repr__(self) -> str:
        return str(self)


def number(value: float, pattern: str = ".3f") -> Text:
    """A number for the prose, with a true minus sign.

    Examples
    --------
    >>> from subsetlab.chapter import number
    >>> number(-0.04, "+.1f"), number(-1200, ",")
    (+0.0, −1,200)
    """
    if not isinstance(value, Integral):  # "z" drops the sign of a zero, and is refused for integers
        pattern = re.sub(r"^([+]?)", r"\1z", pattern)
    return Text(format(value, pattern).replace("-", "−"))


def number_with_side(value: float, pattern: str = ".3f") -> Text:
    """As ``number``, but with as many more decimals as it takes to show on which side of zero the value lies.

    Examples
    --------
    >>> from subsetlab.basics.printing import number_with_side
    >>> [number_with_side(value, "+.1f") for value in (-0.003, 0.0, 0.26)]
    [−0.003, +0.0, +0.3]
    """
    shown = number(value, pattern)
    decimals = re.search(r"\.(\d+)", pattern)
    if decimals and abs(value) > NOISE and shown == number(0.0, pattern):
        return number_with_side(value, pattern.replace(decimals[0], f".{int(decimals[1]) + 1}"))
    return shown
