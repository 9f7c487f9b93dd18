"""Rows that belong together."""

import hashlib

import numpy as np

from subsetlab.datasets import Dataset
from subsetlab.datasets.files import read_file
from subsetlab.datasets.from_file import make_dataset


def test_a_group_is_no_feature_and_a_row_without_one_is_alone(write):
    path = write("ward,dose,y\n7,0.5,1\n8,1.5,\n9,2.5,0\n,3.5,1\n7,4.5,0\n,5.5,1\n")
    data = make_dataset(read_file(path), "y", group="ward")
    assert data.feature_names == ["dose"]
    assert data.groups.tolist() == [0, 1, 2, 0, 3]


def test_the_checksum_covers_groups_only_if_there_are_any():
    X, y = np.eye(3), np.array([0, 1, 1])
    without = Dataset(X, y).checksum()
    assert without == hashlib.sha256(X.astype("<f4").tobytes() + b"[0, 1, 1]").hexdigest()
    grouped = {Dataset(X, y, groups=np.array(codes)).checksum() for codes in ([0, 0, 1], [0, 1, 1])}
    assert len({without, *grouped}) == 3
