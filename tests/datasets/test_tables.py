"""The tables of the benchmark."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from subsetlab.datasets import CATALOGUE, TABLES, TableInfo, fetch_dataset

# Rows, columns besides the target and those dropped, and features once the categories are encoded.
SHAPES = {
    "credit": (1000, 20, 59),
    "spambase": (4601, 57, 57),
    "sonar": (208, 60, 60),
    "alzheimer": (333, 130, 135),
    "caravan": (5822, 85, 85),
    "attrition": (1470, 30, 68),
    "cells": (2019, 56, 56),
    "parkinson_speech": (252, 751, 751),
    "prostate": (102, 5966, 5966),
    "relathe": (1427, 4322, 4322),
    "ionosphere": (351, 34, 34),
    "sick": (3772, 28, 32),
    "splice": (3190, 60, 287),
    "chess": (3196, 36, 38),
    "arrhythmia": (452, 279, 279),
    "dermatology": (366, 34, 129),
    "vehicle": (846, 18, 18),
    "hepatic_injury": (281, 376, 376),
    "leaves": (1907, 58, 75),
    "glioma": (50, 4434, 4434),
    "allaml": (72, 7129, 7129),
    "arcene": (200, 10000, 10000),
    "basehock": (1993, 4862, 4862),
    "ames": (2930, 73, 312),
    "meats": (215, 100, 100),
    "process_yield": (176, 57, 57),
    "cpu_activity": (8192, 21, 21),
    "pole": (15000, 48, 48),
    "permeability": (165, 1107, 1107),
    "deliveries": (10012, 30, 36),
    "ailerons": (13750, 40, 40),
    "bank_queues": (8192, 32, 32),
    "triazines": (186, 60, 60),
}


@pytest.mark.parametrize("name", SHAPES)
def test_shape_and_target(public, name):
    data = public(name)
    assert (len(data.X), len(set(data.feature_sources)), data.X.shape[1]) == SHAPES[name]
    assert data.y.shape == (len(data.X),)
    assert (data.y.dtype.kind == "f") == (TABLES[name].task == "number")
    entry = CATALOGUE[name]
    assert not {entry["target"], *entry.get("drop", [])} & set(data.feature_sources)


def test_the_roles_are_fixed():
    confirmation = Counter(table.task for table in TABLES.values() if table.role == "confirmation")
    assert confirmation == {"classes": 40, "number": 25, "multilabel": 6, "survival": 10}
    assert {TABLES[name].role for name in SHAPES} == {"development"}


def test_each_kind_is_documented():
    assert all(f'"{table.kind}"' in TableInfo.__doc__ for table in TABLES.values())


def test_a_table_is_its_own_family_unless_it_has_relatives():
    assert TABLES["coil20"].family == TABLES["coil100"].family != TABLES["usps"].family
    sizes = Counter(table.family for table in TABLES.values())
    assert all((table.family == name) == (sizes[table.family] == 1) for name, table in TABLES.items())


def test_an_encoded_table_agrees_with_pandas(public):
    data = public("ames")
    frame = pd.read_csv(fetch_dataset("ames")[0], keep_default_na=False)
    expected = pd.get_dummies(frame, prefix_sep="=").rename(columns=str.strip)
    np.testing.assert_allclose(data.X, expected[data.feature_names].to_numpy(float))
    assert data.y.tolist() == frame["Sale_Price"].tolist()
    assert data.feature_sources.count("Neighborhood") == frame["Neighborhood"].nunique()
