"""Which columns of whole numbers are IDs."""

import numpy as np
import pandas as pd
import pytest

from subsetlab.datasets.columns import guess_roles
from subsetlab.datasets.files import read_file


def role(values, name="value"):
    return guess_roles(pd.DataFrame({name: np.asarray(values, float)}))[name]


@pytest.mark.parametrize(("n_rows", "steps"), [(40, (1, 3)), (150, (1, 6)), (200, (3, 10)), (2000, (1, 100))])
def test_numbers_that_were_handed_out_are_an_id_in_any_order(n_rows, steps):
    random = np.random.default_rng(0)
    numbers = 5000 + random.integers(*steps, n_rows).cumsum()
    assert role(numbers) == role(random.permutation(numbers)) == role([np.nan, *numbers]) == "id"


def test_each_site_may_number_its_patients_in_a_block_of_its_own():
    assert role(np.add.outer([10_000, 20_000, 70_000], np.arange(0, 60, 2)).ravel()) == "id"


@pytest.mark.parametrize("n_rows", [20, 100, 300, 500, 3000])
def test_a_table_sorted_by_income_keeps_it(n_rows):
    incomes = np.random.default_rng(0).lognormal(10.5, 0.5, (n_rows, 200)).round()
    assert set(guess_roles(pd.DataFrame(np.sort(incomes, axis=0))).values()) == {"number"}


def test_names_are_hints():
    scattered, repeating = [907, 15, 4420, 68], [0, 1, 1, 0]
    assert {role(scattered, name) for name in ("pid", "PatientID", "SUBJID", "FID", "IID")} == {"id"}
    assert {role(scattered, name) for name in ("rownames", "Row.names", "rowid", "Patient", "case")} == {"id"}
    assert role(scattered, "cost_per_patient") == role(repeating, "case") == "number"
    assert role(repeating, "FID") == "id"
    assert role(repeating, "PID") == role(scattered, "paid") == role([0.5, 2.5], "FID") == "number"


@pytest.mark.parametrize("n_saves", [2, 3])
def test_each_index_that_pandas_saved_is_an_id(tmp_path, n_saves):
    frame = pd.DataFrame({"dose": [1.5, 2.5, 0.5]}, index=[8, 3, 5])
    for _ in range(n_saves):
        frame.to_csv(tmp_path / "t.csv")
        frame = pd.read_csv(tmp_path / "t.csv")
    roles = guess_roles(read_file(tmp_path / "t.csv").frame)
    assert roles == dict.fromkeys(frame.columns, "id") | {"dose": "number"}
