"""Columns whose cells hold several values."""

import numpy as np
import pandas as pd
import pytest

from subsetlab.cli import main
from subsetlab.datasets import load
from subsetlab.select import TableSelector

NESTED = ["embedding", "tags", "address"]


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    dose = random.normal(size=40)
    return pd.DataFrame(
        {
            "dose": dose,
            "embedding": [None, *random.normal(size=(39, 3))],
            "tags": [["new"], ["old", "big"]] * 20,
            "address": [{"floor": row % 3} for row in range(40)],
            "y": dose + random.normal(size=40) / 2,
        }
    )


def test_a_frame_sets_them_aside(frame):
    selector = TableSelector(1).fit(frame.drop(columns="y"), frame["y"])
    assert selector.roles_ == {"dose": "number"} | dict.fromkeys(NESTED, "nested")


def test_a_parquet_file_sets_them_aside(frame, tmp_path, capsys):
    frame.to_parquet(tmp_path / "t.parquet")
    assert main(["select", str(tmp_path / "t.parquet"), "--target", "y", "--out", str(tmp_path / "out")]) == 0
    assert "Set aside as lists or records: 'embedding', 'tags', 'address'." in capsys.readouterr().err


def test_they_can_be_neither_kept_nor_the_target(frame, tmp_path):
    frame.to_parquet(tmp_path / "t.parquet")
    for options in ({"target": "tags"}, {"keep": "tags"}):
        with pytest.raises(ValueError, match="'tags' holds lists or records"):
            load(tmp_path / "t.parquet", **options)
    with pytest.raises(ValueError, match="'tags' holds lists or records"):
        TableSelector(1).fit(frame[["dose"]], frame["tags"])
