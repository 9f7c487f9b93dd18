"""What scikit-learn needs to know of a classifier of label matrices."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import validate_data

from subsetlab.basics.preprocessing import dense
from subsetlab.basics.targets import label_matrix


class LabelClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose answers have one column for each label."""

    def _training_data(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        X, Y = self._dense(X, reset=True), label_matrix(y)
        check_consistent_length(X, Y)
        # One pair for each label. Given `arange(n_labels)`, scorers would take two labels for two classes.
        self.classes_ = np.tile([0, 1], (Y.shape[1], 1))
        return X, Y

    def _dense(self, X: Any, reset: bool) -> np.ndarray:
        X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=reset)
        return dense(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = True
        tags.classifier_tags.multi_label = True
        return tags
