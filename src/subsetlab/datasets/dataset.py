"""The one form in which every dataset reaches the study."""

import hashlib
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Dataset:
    """A table of numbers, and what is known about it.

    Attributes
    ----------
    X : ndarray of shape (n_samples, n_features)
        Floats. A missing value is NaN.
    y : ndarray or None
        Classes, numbers, a 0/1 matrix of shape (n_samples, n_labels), or for survival the two fields ``event``
        and ``time``.
    feature_names : list of str
    test_rows : ndarray of bool or None
        The split that comes with the data.
    feature_kinds, feature_parents : ndarray, list or None
        For generated data: what each column is, and the columns that it was made from.
    pixel_grid : ndarray of int or None
        For images: ``row[pixel_grid]`` is the upright picture.
    angles : ndarray or None
        For the COIL sets: the angle of each view, in degrees.
    notices : list of str
        What was set aside or converted while a file was read.
    feature_sources : list of str
        For each feature, the table's column that it came from: ``plan`` for ``plan=gold``, else its own name.
    groups : ndarray of int or None
        A code for each row. Rows with one code, such as those of one patient, belong in the same fold.
    """

    X: np.ndarray
    y: np.ndarray | None = None
    feature_names: list[str] = field(default_factory=list)
    test_rows: np.ndarray | None = None
    feature_kinds: np.ndarray | None = None
    feature_parents: list[tuple[int, ...]] | None = None
    pixel_grid: np.ndarray | None = None
    angles: np.ndarray | None = None
    notices: list[str] = field(default_factory=list)
    feature_sources: list[str] = field(default_factory=list)
    groups: np.ndarray | None = None

    def __post_init__(self) -> None:
        self.X = np.ascontiguousarray(self.X, dtype=float)
        given = [str(name) for name in self.feature_names]
        self.feature_names = given or [f"x{column}" for column in range(self.X.shape[1])]
        self.feature_sources = self.feature_sources or list(self.feature_names)

    def checksum(self) -> str:
        """SHA-256 of the values, the labels, the split and the groups.

        Values count as float32, as generated ones differ between machines in their last digits.
        """
        digest = hashlib.sha256(self.X.astype("<f4").tobytes())
        for part in (self.y, self.test_rows, self.groups):
            digest.update(b"" if part is None else repr(part.tolist()).encode())
        return digest.hexdigest()
