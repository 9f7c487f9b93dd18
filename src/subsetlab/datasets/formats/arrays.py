"""Make a table of named arrays. Their sizes are checked from their headers, before any is inflated."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from subsetlab.datasets.table import Column, RawTable, check_size, sparse_columns, text_array
from subsetlab.names import listed

_FEATURE_ARRAYS = ("x", "data", "fea", "features")
_TARGET_ARRAYS = ("y", "target", "targets", "gnd", "label", "labels")
_SPLIT_ARRAYS = ("train_data", "test_data", "train_target", "test_target")
_MAX_BYTES = 2_100_000_000  # of one array, which leaves room for the largest table of floats


@dataclass
class Header:
    """What a file says of an array. ``stored`` counts the cells of a sparse one."""

    shape: tuple[int, ...]
    n_bytes: int
    stored: int | None = None


def _find_arrays(stored: list[str]) -> dict[str, str]:
    """The file's name for each part of the table."""
    spelling = {name.lower(): name for name in stored if not name.startswith("__")}
    if set(_SPLIT_ARRAYS) <= set(spelling):
        names = {part: spelling[part] for part in _SPLIT_ARRAYS}
    else:
        features = [name for name in _FEATURE_ARRAYS if name in spelling] or list(spelling)
        if not features or (features[0] not in _FEATURE_ARRAYS and len(features) > 1):
            raise ValueError(
                f"Name the feature matrix X and the target y; found {listed(list(spelling.values()))}."
            )
        names = {"features": spelling[features[0]]}
        targets = [name for name in _TARGET_ARRAYS if name in spelling and name != features[0]]
        if targets:
            names["target"] = spelling[targets[0]]
    if "feature_names" in spelling:
        names["feature_names"] = spelling["feature_names"]
    return names


def checked_names(headers: Mapping[str, Header], transpose: bool) -> dict[str, str]:
    """The arrays to load, none of which is past the limit."""
    names = _find_arrays(list(headers))
    blocks = [headers[names[part]] for part in ("features", "train_data", "test_data") if part in names]
    for block in blocks:
        if len(block.shape) != 2:
            raise ValueError(f"The features must be a matrix of numbers; got the shape {block.shape}.")
    shapes = [block.shape[::-1] if transpose else block.shape for block in blocks]
    stored = None
    if any(block.stored is not None for block in blocks):
        stored = sum(math.prod(block.shape) if block.stored is None else block.stored for block in blocks)
    check_size(sum(shape[0] for shape in shapes), max(shape[1] for shape in shapes), stored)
    for part, name in names.items():
        if part not in ("features", "train_data", "test_data"):  # these are made dense, either way round
            longest = max(headers[name].shape, default=1)
            check_size(longest, math.prod(headers[name].shape) // max(longest, 1))
        check_bytes(name, headers[name])
    return names


def check_bytes(name: str, header: Header) -> None:
    if header.n_bytes > _MAX_BYTES:
        raise ValueError(
            f"The array {name!r} has {header.n_bytes:,} bytes, over the limit of {_MAX_BYTES:,}."
        )


def _features(array: Any, transpose: bool) -> Any:
    if array.dtype.kind not in "biuf":
        raise ValueError(
            f"The features must be a matrix of numbers; got {array.dtype} of shape {array.shape}."
        )
    if hasattr(array, "check_format"):
        array.check_format()  # scipy would follow a damaged index out of the array
    return array.T if transpose else array


def _values(array: Any) -> np.ndarray:
    if sparse.issparse(array):
        return _features(array, transpose=False).toarray()
    if array.dtype == object:  # a MATLAB cell array of strings
        return np.array([str(np.squeeze(cell)) for cell in array.ravel()])
    return array.astype(str) if array.dtype.kind == "S" else array


def _target_matrix(array: Any, X: Any) -> np.ndarray:
    """One row a sample, whichever way round it was stored."""
    target = np.atleast_2d(_values(array))
    n_rows, n_columns = X.shape
    if target.ndim != 2 or n_rows not in target.shape:
        hint = " If each row is a feature, pass --transpose." if n_columns in target.shape else ""
        raise ValueError(
            f"The features have {n_rows} rows, but the target has the shape {target.shape}.{hint}"
        )
    return target if len(target) == n_rows else target.T


def table_of_arrays(parts: Mapping[str, Any], names: Mapping[str, str], transpose: bool) -> RawTable:
    test_rows = target = None
    if "features" in parts:
        X = _features(parts["features"], transpose)
        if "target" in parts:
            target = _target_matrix(parts["target"], X)
    else:
        train, test = _features(parts["train_data"], transpose), _features(parts["test_data"], transpose)
        if sparse.issparse(train) or sparse.issparse(test):
            X = sparse.vstack([sparse.csr_array(train), sparse.csr_array(test)])
        else:
            X = np.vstack([train, test])
        target = np.vstack(
            [_target_matrix(parts["train_target"], train), _target_matrix(parts["test_target"], test)]
        )
        test_rows = np.arange(X.shape[0]) >= train.shape[0]

    feature_names = [f"x{place}" for place in range(X.shape[1])]
    notices = []
    if "feature_names" in parts:
        given = _values(parts["feature_names"]).ravel().tolist()
        if len(given) == len(feature_names):
            feature_names = given
        else:
            notices.append(
                f"The {len(given):,} feature_names do not fit {X.shape[1]:,} columns, and are not used."
            )
    columns: list[Column] = sparse_columns(X) if sparse.issparse(X) else list(np.asfortranarray(X).T)
    targets = []
    if target is not None:
        stem = names.get("target", "y")
        targets = [stem] if target.shape[1] == 1 else [f"{stem}{place}" for place in range(target.shape[1])]
        columns += [
            values if values.dtype.kind in "biuf" else text_array(map(str, values)) for values in target.T
        ]
    return RawTable(feature_names + targets, columns, targets=targets, test_rows=test_rows, notices=notices)
