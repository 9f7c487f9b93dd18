import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from subsetlab.basics.ridge import RidgePath


@pytest.mark.parametrize("n_columns", [4, 30])
def test_a_ridge_path_matches_refitting(n_columns):
    generator = np.random.default_rng(0)
    X, others = generator.normal(3, 1, size=(2, 12, n_columns))
    Y, penalties = generator.normal(5, 1, size=(12, 2)), np.array([0.1, 10])
    path = RidgePath(X, Y, penalties)
    left_out = path.residuals(path.rotated, Y) / path.one_minus_leverage()
    elsewhere = path.residuals(path.rotate(others), Y)
    for place, penalty in enumerate(penalties):
        model = Ridge(penalty).fit(X, Y)
        np.testing.assert_allclose(path.coefficients(place), model.coef_.T)
        np.testing.assert_allclose(elsewhere[:, :, place].T, Y - model.predict(others))
        np.testing.assert_allclose(
            left_out[:, :, place].T, Y - cross_val_predict(model, X, Y, cv=LeaveOneOut())
        )
