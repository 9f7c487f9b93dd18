"""Read a public dataset as its entry in the catalogue says."""

from pathlib import Path
from typing import Any

import numpy as np

from subsetlab.datasets import images
from subsetlab.datasets.catalogue import CATALOGUE, fetch_dataset
from subsetlab.datasets.dataset import Dataset
from subsetlab.datasets.files import Contents, read_file
from subsetlab.datasets.formats.mulan import label_names
from subsetlab.datasets.from_file import load_file, make_dataset

_IMAGE_READERS = {"coil20": images.read_coil20, "usps": images.read_usps, "cbcl": images.read_cbcl}


def load_public(name: str) -> Dataset:
    entry, files = CATALOGUE[name], fetch_dataset(name)
    if entry["reader"] == "file":
        return load_file(files[0])
    if entry["reader"] == "table":
        return _load_entry(entry, files[0])
    if entry["reader"] == "mulan":
        return _load_mulan(entry, *files)
    if entry["reader"] == "coil100":
        return images.read_coil100(files[0], entry["pixels_sha256"])
    return _IMAGE_READERS[entry["reader"]](files[0])


def _load_entry(entry: dict[str, Any], file: Path) -> Dataset:
    contents = read_file(file, header=entry.get("header"), missing=entry.get("missing", ()))
    if "answer" in entry:
        _restore_answer(contents, entry["answer"])
    for name in entry.get("categories", ()):
        contents.frame[name] = contents.classes(name).astype("category")
    roles = {key: entry[key] for key in ("target", "event", "event_value", "drop", "group") if key in entry}
    data = make_dataset(contents, encode=True, **roles)
    if entry["task"] == "number":
        data.y = np.asarray(data.y, dtype=float)
    return data


def _restore_answer(contents: Contents, answer: str) -> None:
    """Undo the reading of a word such as N/A as a gap. A column that has it beside other values is a category."""
    frame = contents.frame
    for name, cells in contents.written(contents.names).items():
        is_answer = cells == answer
        has_value = frame[name].notna()
        if is_answer.any() and has_value.any():
            frame[name] = cells.where(is_answer | has_value).astype("category")


def _load_mulan(entry: dict[str, Any], xml: Path, *files: Path) -> Dataset:
    """From one file of rows, or from the training rows and the test rows."""
    labels = label_names(xml)
    parts = [load_file(file, labels, drop=entry.get("drop", ())) for file in files]
    if len(parts) == 1:
        return parts[0]
    train, test = parts
    assert train.y is not None and test.y is not None
    X, y = np.vstack([train.X, test.X]), np.vstack([train.y, test.y])
    test_rows = np.arange(len(X)) >= len(train.X)
    return Dataset(X, y, train.feature_names, test_rows, feature_sources=train.feature_sources)
