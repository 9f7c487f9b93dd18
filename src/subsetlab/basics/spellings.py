"""Recognise a class or a category's value in another file, which may spell it otherwise."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

#: The words that a file's reader takes for numbers, in a column that holds no others.
FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_INITIALS = {"y": "yes", "n": "no"}


def spelling(value: Any) -> str:
    """A value as text, in which a whole number has no decimals."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def plain_spelling(value: Any) -> str:
    """The same for "Yes", "Y", True, 1.0 and "01", and for "Male" and "male"."""
    word = str(value).strip().casefold()
    word = _INITIALS.get(word, word)
    try:
        return spelling(float(FLAGS.get(word, word)))
    except ValueError:
        return word


def find_values(values: Any, known: Sequence[str]) -> np.ndarray:
    """Each value's position among the known ones, or -1. It may be spelt otherwise, where that is unambiguous."""
    plain = [plain_spelling(name) for name in known]
    counts = Counter(plain)
    loose = {name: position for position, name in enumerate(plain) if counts[name] == 1}
    exact = {name: position for position, name in enumerate(known)}
    codes, distinct = pd.factorize(pd.Series(values))
    positions = [exact.get(spelling(value), loose.get(plain_spelling(value), -1)) for value in distinct]
    return np.array([*positions, -1])[codes]  # the code of a gap is -1
