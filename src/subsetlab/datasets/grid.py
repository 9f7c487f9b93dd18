"""The cells of a text file, held in blocks of rows so that a large file needs little memory."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from subsetlab.datasets.numbers import quick_numbers

_BYTES_IN_MEMORY = 200_000_000


class RowStore:
    """Blocks of whole rows, each one flat array. Those of a large file wait in a temporary file."""

    def __init__(self, width: int) -> None:
        self.width, self.n_rows = width, 0
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._index: list[tuple[range, int]] = []

    def append(self, cells: pa.Array) -> None:
        rows = range(self.n_rows, self.n_rows + len(cells) // self.width)
        self._index.append((rows, self._file.tell()))
        pickle.dump(cells.cast(pa.string()), self._file, pickle.HIGHEST_PROTOCOL)
        self.n_rows = rows.stop

    def blocks(self, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray, pa.Array]]:
        """For each block with any of these rising rows: which they are, where each starts, and its cells."""
        for held, position in self._index:
            part = slice(*np.searchsorted(rows, [held.start, held.stop]))
            if part.start < part.stop:
                self._file.seek(position)
                yield part, (rows[part] - held.start) * self.width, pickle.load(self._file)


@dataclass(frozen=True)
class Grid:
    """Some ``rows`` and ``places`` (columns) of a file, either way round. Making one copies no cell."""

    store: RowStore
    rows: np.ndarray
    places: np.ndarray
    is_transposed: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        if self.is_transposed:
            return len(self.places), len(self.rows)
        return len(self.rows), len(self.places)

    def transposed(self) -> "Grid":
        return replace(self, is_transposed=not self.is_transposed)

    def head(self, n_rows: int) -> "Grid":
        if self.is_transposed:
            return replace(self, places=self.places[:n_rows])
        return replace(self, rows=self.rows[:n_rows])

    def only(self, columns: Sequence[int]) -> "Grid":
        """These columns, which must be in rising order."""
        if self.is_transposed:
            return replace(self, rows=self.rows[list(columns)])
        return replace(self, places=self.places[list(columns)])

    def text(self) -> list[pa.Array]:
        """Each column, from one pass over the blocks."""
        n_rows, n_columns = self.shape
        if not n_rows or not n_columns:
            return [pa.array([], pa.large_string())] * n_columns
        parts = [
            cells.take(np.add.outer(starts, self.places).ravel()).cast(pa.large_string())
            for _, starts, cells in self.store.blocks(self.rows)
        ]
        flat = pa.concat_arrays(parts)
        del parts
        if self.is_transposed:
            return [flat.slice(place * n_rows, n_rows) for place in range(n_columns)]
        return [flat.take(np.arange(place, len(flat), n_columns)) for place in range(n_columns)]

    def numbers(self, decimal: str, missing: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """A matrix of floats, and a mask of the columns for which it holds: those of plain numbers and gaps."""
        matrix = np.empty(self.shape, order="F")
        is_plain = np.ones(self.shape[1], dtype=bool)
        for part, starts, cells in self.store.blocks(self.rows):
            # Words are slow to reject, so a column that has shown one is left out of the later blocks.
            places = self.places if self.is_transposed else self.places[is_plain]
            if len(starts) * len(places) < len(cells):
                cells = cells.take(np.add.outer(starts, places).ravel())
            values, others = quick_numbers(cells, decimal, missing)
            values, others = (array.reshape(len(starts), len(places)) for array in (values, others))
            if self.is_transposed:
                matrix[:, part] = values.T
                is_plain[part] = ~others.any(axis=1)
            else:
                matrix[part, is_plain] = values
                is_plain[np.flatnonzero(is_plain)] = ~others.any(axis=0)
        return matrix, is_plain
