"""Read a NumPy or SciPy npz file."""

import math
import zipfile
from pathlib import Path

import numpy as np
from scipy import sparse

from subsetlab.datasets.formats.arrays import Header, check_bytes, checked_names, table_of_arrays
from subsetlab.datasets.options import ReadOptions
from subsetlab.datasets.table import RawTable


def read_npz(path: Path, options: ReadOptions) -> RawTable:
    headers = _headers(path)
    if {"format", "shape", "data"} <= set(headers):  # written by scipy.sparse.save_npz
        for name, header in headers.items():
            check_bytes(name, header)
        with np.load(path) as arrays:
            shape = tuple(arrays["shape"].tolist())
        names = checked_names({"X": Header(shape, 0, math.prod(headers["data"].shape))}, options.transpose)
        return table_of_arrays({"features": sparse.load_npz(path)}, names, options.transpose)
    names = checked_names(headers, options.transpose)
    with np.load(path, allow_pickle=False) as arrays:
        try:
            parts = {part: arrays[name] for part, name in names.items()}
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise OSError(error) from error
            raise ValueError(
                f"{path.name!r} holds Python objects, which are not safe to load. Save text with astype(str)."
            ) from error
    return table_of_arrays(parts, names, options.transpose)


def _headers(path: Path) -> dict[str, Header]:
    headers = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            if not member.endswith(".npy"):
                continue
            with archive.open(member) as file:
                try:
                    if np.lib.format.read_magic(file) == (1, 0):
                        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
                    else:
                        shape, _, dtype = np.lib.format.read_array_header_2_0(file)
                except ValueError as error:
                    raise zipfile.BadZipFile(error) from error
            headers[member.removesuffix(".npy")] = Header(shape, math.prod(shape) * dtype.itemsize)
    return headers
