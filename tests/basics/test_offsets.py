"""A column far from zero means the same in a sparse table as in a dense one."""

import numpy as np
import pytest
from scipy import sparse

from subsetlab.basics.preprocessing import column_variances, without_offsets
from subsetlab.selectors import recommend


@pytest.fixture
def planted():
    """Mostly zeros, but for two full columns, and a number that needs one of those and two others."""
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 12)) * (random.random((300, 12)) < 0.2)
    X[:, [3, 8]] = random.normal(size=(300, 2))
    return X, X[:, 3] + 1.5 * X[:, 5] + X[:, 0] + random.normal(size=300) / 2


@pytest.mark.parametrize("offset", [1e5, 1e8, -1e12])
@pytest.mark.parametrize(("task", "size"), [("number", 6), ("classes", 6), ("number", None)])
def test_an_offset_changes_no_pick(planted, offset, task, size):
    X, y = planted
    X[:, [3, 8]] += offset
    y = y if task == "number" else y > 0
    expected, found = (recommend(task, size, hurry=True).fit(form, y) for form in (X, sparse.csr_array(X)))
    assert found.order_.tolist() == expected.order_.tolist() and found.order_[0] == 3
    assert found.support_.tolist() == expected.support_.tolist()


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_array])
def test_variances_survive_an_offset(planted, form):
    X, _ = planted
    assert without_offsets(table := form(X)) is table
    X[:, 3] += 1e9
    X[:, 8] = 1e8 + 0.3
    np.testing.assert_allclose(column_variances(form(X)), (X - X[0]).var(axis=0), rtol=1e-12)
