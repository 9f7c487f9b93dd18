"""Keep rounding from deciding between equals.

Matrix products and some of NumPy's functions round differently on different processors. Copies of a column, or
the two halves of a yes-or-no answer, then get scores that differ in their last digits, in either direction.
"""

import numpy as np

#: Two numbers are equal if they differ by less than this share of their size.
TIE = 1e-9
# So are two that differ by less than this share of the largest: a sum of squares that should be zero is noise.
_ZERO = 1e-22
#: A unit column with a smaller squared residual counts as dependent on the chosen ones.
DEPENDENT = 1e-9


def merge_ties(scores: np.ndarray, error: float = 0.0) -> np.ndarray:
    """The finite scores, with those that differ only by rounding made equal.

    Unlike ``np.round`` it has no fixed steps, which two all but equal scores could straddle. ``error`` is how far
    any score may be off, where that does not shrink with the score.

    Examples
    --------
    >>> import numpy as np
    >>> from subsetlab.basics.ties import merge_ties
    >>> merge_ties(np.array([0.1 + 0.2, 5.0, 0.3])).tolist()
    [0.3, 5.0, 0.3]
    """
    values, places = np.unique(scores, return_inverse=True)
    sizes = np.abs(values)
    is_new = np.diff(values, prepend=-np.inf) > TIE * sizes + _ZERO * sizes.max() + error
    return values[is_new][np.cumsum(is_new) - 1][places]


def first_best(scores: np.ndarray) -> int:
    """The flat index of the first score that is the highest but for rounding."""
    best = scores.max()
    return int(np.argmax(scores >= best - TIE * abs(best)))
