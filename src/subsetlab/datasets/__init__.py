"""Datasets by name or by path."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from subsetlab.datasets.catalogue import CATALOGUE, TABLES, TableInfo, fetch_dataset
from subsetlab.datasets.dataset import Dataset
from subsetlab.datasets.generators.taxonomy import make_taxonomy
from subsetlab.datasets.generators.topics import make_topics
from subsetlab.datasets.options import ReadOptions
from subsetlab.names import suggestion

__all__ = [
    "DATASETS",
    "TABLES",
    "Dataset",
    "TableInfo",
    "fetch_dataset",
    "load",
    "make_taxonomy",
    "make_topics",
]

GENERATORS: dict[str, Callable[..., Dataset]] = {"taxonomy": make_taxonomy, "topics": make_topics}
BUNDLED = ("digits", "wine", "breast_cancer")
DATASETS = (*GENERATORS, *BUNDLED, *CATALOGUE)


def is_path(source: str | Path) -> bool:
    """Names have no suffix and no folder."""
    return isinstance(source, Path) or bool(Path(source).suffix) or len(Path(source).parts) > 1


def check_source(source: str | Path, options: Sequence[str] = ()) -> None:
    """Refuse an unknown name or option, without reading anything."""
    if not is_path(source) and source not in DATASETS:
        raise ValueError(
            f"Unknown dataset {source!r}.{suggestion(str(source), DATASETS)} "
            f"Give a file's path, or one of: {', '.join(DATASETS)}."
        )
    known: list[str] = []
    if is_path(source):
        known = ["target", "event", "event_value", "encode", "keep", "group"]
        known += [field.name for field in fields(ReadOptions)]
    elif source in GENERATORS:
        known = list(inspect.signature(GENERATORS[str(source)]).parameters)
    for option in options:
        if option not in known:
            raise ValueError(f"The dataset {str(source)!r} takes no {option!r}.{suggestion(option, known)}")


def load(source: str | Path, target: str | Sequence[str] | None = None, **options: Any) -> Dataset:
    """A dataset of the study, or a file of your own.

    Parameters
    ----------
    source : str or Path
        A name from ``subsetlab list``, or a file of any format that ``read_file`` takes.
    target : str or list of str, default=None
        A file's target column, or its label columns. ARFF, MATLAB and npz files can name their own.
    **options
        For a generator, its arguments. For a file, those of ``read_file``, and these: ``encode=True`` turns
        text categories into 0/1 features, where by default they are set aside; ``keep`` and ``drop`` name
        columns to use or to leave out, whatever they look like; ``group`` names a column whose equal values mark
        rows that the benchmark keeps in one fold. For survival, ``target`` names the time and ``event`` the column
        that says whether it ended with the event; ``event_value`` gives the values that mean so, if in doubt.

    Examples
    --------
    >>> from subsetlab.datasets import load
    >>> load("wine").X.shape
    (178, 13)
    """
    if target is not None:
        options["target"] = target
    check_source(source, list(options))
    name = str(source)
    if is_path(source):
        from subsetlab.datasets.from_file import load_file

        return load_file(Path(source), **options)
    if name in GENERATORS:
        return GENERATORS[name](**options)
    if name in BUNDLED:
        from sklearn import datasets

        bunch = getattr(datasets, f"load_{name}")()
        grid = np.arange(64).reshape(8, 8) if name == "digits" else None
        return Dataset(bunch.data, bunch.target, list(bunch.feature_names), pixel_grid=grid)
    from subsetlab.datasets.public import load_public

    return load_public(name)
