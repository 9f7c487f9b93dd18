"""Ridge regression at many penalties, with exact leave-one-out errors, from one eigendecomposition."""

import numpy as np


class RidgePath:
    """Ridge regressions of the columns of ``outputs`` on ``X``, with an intercept, at each of ``penalties``."""

    def __init__(self, X: np.ndarray, outputs: np.ndarray, penalties: np.ndarray) -> None:
        self.center, self.mean = X.mean(axis=0), outputs.mean(axis=0)
        X = X - self.center
        if X.shape[1] <= len(X):
            variances, axes = np.linalg.eigh(X.T @ X)
            self._axis_factors = [axes]
            self.rotated = X @ axes
        else:  # the rows' products are the smaller matrix, and the axes cost less as two factors
            variances, weights = np.linalg.eigh(X @ X.T)
            spanned = variances > 1e-10 * variances[-1]
            variances, weights = variances[spanned], weights[:, spanned]
            self._axis_factors = [X.T, weights / np.sqrt(variances)]
            self.rotated = weights * np.sqrt(variances)
        self.cross = self.rotated.T @ outputs
        self._inverses = 1 / (np.maximum(variances, 0)[:, None] + penalties)

    def rotate(self, X: np.ndarray) -> np.ndarray:
        """Other rows on the principal axes, as ``rotated`` holds the training rows."""
        return np.linalg.multi_dot([X - self.center, *self._axis_factors])

    def slopes(self, place: int) -> np.ndarray:
        """Along the principal axes, at the penalty in this place. Of shape (axes, outputs)."""
        return self._inverses[:, [place]] * self.cross

    def coefficients(self, place: int) -> np.ndarray:
        """The same along the columns of ``X``."""
        return self.along_columns(self.slopes(place))

    def along_columns(self, slopes: np.ndarray) -> np.ndarray:
        return np.linalg.multi_dot([*self._axis_factors, slopes])

    def residuals(self, rotated: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """On these rows, of shape (outputs, rows, penalties)."""
        fitted = [rotated @ (self._inverses * products[:, None]) for products in self.cross.T]
        return outputs.T[:, :, None] - (np.array(fitted) + self.mean[:, None, None])

    def one_minus_leverage(self) -> np.ndarray:
        """Of shape (rows, penalties). A residual over this is the leave-one-out residual."""
        return 1 - 1 / len(self.rotated) - self.rotated**2 @ self._inverses
