"""Read a MATLAB file."""

import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from scipy.io import loadmat, matlab, whosmat

from subsetlab.datasets.formats.arrays import Header, checked_names, table_of_arrays
from subsetlab.datasets.options import ReadOptions
from subsetlab.datasets.table import RawTable

_COMPRESSED, _SPARSE, _OPAQUE = 15, 5, 17
_START_BYTES = 4096


def read_matlab(path: Path, options: ReadOptions) -> RawTable:
    try:
        headers = _headers(path)
    except NotImplementedError as error:
        raise ValueError(
            f"{path.name!r} is a MATLAB 7.3 file. Save it again with save(name, '-v7')."
        ) from error
    except (ValueError, TypeError, struct.error, matlab.MatReadError) as error:
        raise OSError(error) from error
    if not headers:
        raise ValueError(f"{path.name!r} holds no matrix. Turn a MATLAB table into one with table2array.")
    names = checked_names(headers, options.transpose)
    try:
        arrays = loadmat(path, variable_names=list(names.values()), spmatrix=False)
    except (ValueError, TypeError, matlab.MatReadError) as error:
        raise OSError(error) from error
    return table_of_arrays({part: arrays[name] for part, name in names.items()}, names, options.transpose)


def _headers(path: Path) -> dict[str, Header]:
    if matlab.matfile_version(path)[0] != 1:  # version 4 has no compression, so its size is the file's
        listing = whosmat(path)
        return {name: Header(shape, 0, 0 if kind == "sparse" else None) for name, shape, kind in listing}
    return {name: header for name, header in _variables(path) if not name.startswith("__")}


def _variables(path: Path) -> Iterator[tuple[str, Header]]:
    """From the start of each variable. scipy tells no sizes, and cannot list a file that holds an object."""
    with path.open("rb") as file:
        preamble = file.read(128)
        order = "<" if preamble.endswith(b"IM") else ">"
        while tag := file.read(8):
            kind, length = struct.unpack(f"{order}2I", tag)
            start = file.read(min(length, _START_BYTES))
            file.seek(length - len(start), 1)
            is_compressed = kind == _COMPRESSED
            start = zlib.decompressobj().decompress(start, _START_BYTES) if is_compressed else tag + start
            _, n_bytes, _, _, flags, n_stored = struct.unpack(f"{order}6I", start[:24])
            if flags & 0xFF != _OPAQUE:  # a string, a table or another object
                name, shape, _ = whosmat(BytesIO(preamble + start))[0]
                yield name, Header(shape, n_bytes, n_stored if flags & 0xFF == _SPARSE else None)
