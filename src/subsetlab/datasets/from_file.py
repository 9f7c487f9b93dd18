"""Make a ``Dataset`` of a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.events import event_coding, read_survival
from subsetlab.basics.preprocessing import dense
from subsetlab.basics.targets import group_codes, label_columns
from subsetlab.datasets import encoding
from subsetlab.datasets.columns import MAX_LEVELS, Role, guess_roles, role_notices
from subsetlab.datasets.dataset import Dataset
from subsetlab.datasets.files import Contents, read_file
from subsetlab.datasets.numbers import are_whole
from subsetlab.datasets.options import as_tuple
from subsetlab.datasets.table import check_size
from subsetlab.names import listed


def load_file(
    path: Path,
    target: str | Sequence[str] = (),
    encode: bool = False,
    keep: str | Sequence[str] = (),
    group: str | None = None,
    event: str | None = None,
    event_value: Any = (),
    **reading: Any,
) -> Dataset:
    """Read a file with the options of ``read_file``, and make a dataset of it."""
    contents = read_file(path, **reading)
    drop = [name for name in as_tuple(reading.get("drop")) if name not in contents.dropped]
    return make_dataset(contents, target, encode, keep, drop, group, event, event_value)


def make_dataset(
    contents: Contents,
    target: str | Sequence[str] = (),
    encode: bool = False,
    keep: str | Sequence[str] = (),
    drop: Sequence[str] = (),
    group: str | None = None,
    event: str | None = None,
    event_value: Any = (),
) -> Dataset:
    """Type the columns, and give each its role. Nothing is left out or converted without a notice."""
    drop = [*drop, *as_tuple(group)]
    target_names = contents.find(as_tuple(target)) or contents.targets
    if event is not None:
        target_names = contents.event_and_time(event, target_names)
    elif as_tuple(event_value):
        raise ValueError("--event-value needs --event, the column that holds it.")
    roles = _feature_roles(contents, target_names, encode, contents.find(drop), contents.find(as_tuple(keep)))
    targets = pd.DataFrame({name: contents.target(name) for name in target_names}, index=contents.frame.index)
    features = encoding.encode(contents.frame, roles, unused_levels=not encode)

    notices = contents.notices + role_notices(roles)
    categories = [name for name in roles if roles[name] == "category"]
    if categories:
        notices.append(f"Nominal columns became 0/1 columns named column=value: {listed(categories)}.")
    if not features.names:
        raise ValueError(f"No numeric column is left to select from. {' '.join(notices)}")
    try:
        check_size(*features.X.shape)
    except ValueError as error:
        raise ValueError(f"{error} A dataset is held dense; subsetlab select keeps a file sparse.") from error
    X = dense(features.X)
    usable = ~np.isnan(X).all(axis=1) & targets.notna().all(axis=1).to_numpy()
    if not usable.any():
        raise ValueError("No row has both a target and a value.")
    if not usable.all():
        rows = listed(contents.row_numbers[~usable].tolist())
        notices.append(f"Left out {np.sum(~usable):,} rows without a target or without any value: {rows}.")
        X = X[usable]
    # A gap in a category is one in each of its 0/1 features, but counts once.
    gaps = pd.Series(np.isnan(X).sum(axis=0)).groupby(features.sources, sort=False).max()
    if gaps.any():
        names = listed(gaps.index[gaps > 0].tolist())
        notices.append(
            f"Missing values ({gaps.sum():,}) are imputed by the training rows' median, in {names}."
        )

    targets = targets.set_axis(contents.row_numbers)[usable].apply(_whole_numbers)
    if event is None:
        y = _target_array(targets)
    else:
        coding = event_coding(targets.iloc[:, 0], as_tuple(event_value))
        y = read_survival(targets, coding)
        marks = listed([value for value, is_event in coding.items() if is_event])
        notices.append(f"{y['event'].sum():,} rows have the event, marked in {target_names[0]!r} by {marks}.")
    test_rows = None if contents.table.test_rows is None else contents.table.test_rows[usable]
    groups = None
    if group is not None:
        _, groups = np.unique(group_codes(contents.classes(group)[usable]), return_inverse=True)
    return Dataset(
        X, y, features.names, test_rows, notices=notices, feature_sources=features.sources, groups=groups
    )


def _feature_roles(
    contents: Contents, targets: list[str], encode: bool, drop: list[str], keep: list[str]
) -> dict[str, Role]:
    clash = [name for name in drop if name in targets]
    if clash:
        raise ValueError(f"The target {clash[0]!r} cannot be dropped.")
    if not encode:  # then only the categories that the file declares, or the user keeps, are features
        keep = keep + [name for name in contents.table.nominal if name not in drop]
    keep = [name for name in keep if name not in targets]
    roles = guess_roles(contents.frame, keep, [*drop, *targets], contents.ids, contents.row_numbers)
    for name, role in roles.items():
        # Here each value becomes a feature, so a category of very many is used only on request.
        if role != "category" or name in keep:
            continue
        if not encode or contents.frame[name].nunique() > MAX_LEVELS:
            roles[name] = "text"
    return roles


def _whole_numbers(column: pd.Series) -> pd.Series:
    """A column without gaps as integers, if that is what its floats are."""
    whole = column.dtype.kind == "f" and are_whole(column.to_numpy()) and column.abs().max() < 2**53
    return column.astype(np.int64) if whole else column


def _target_array(targets: pd.DataFrame) -> np.ndarray | None:
    if targets.shape[1] == 0:
        return None
    if targets.shape[1] == 1:
        return np.array(targets.iloc[:, 0].tolist())
    return label_columns(targets)
