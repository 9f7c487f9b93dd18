"""Read a Parquet file, with the types and the index that pandas noted in it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from subsetlab.datasets.options import ReadOptions
from subsetlab.datasets.table import Column, RawTable, as_text, check_size, nested_cells, text_array


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    metadata = parquet.read_metadata(path)
    check_size(metadata.num_rows, metadata.num_columns)
    stored = parquet.read_table(path)
    noted = stored.schema.pandas_metadata or {}
    notes = {note.get("field_name"): note for note in noted.get("columns", [])}
    arrays = dict(zip(stored.column_names, stored.columns, strict=True))
    index = {}
    for level in noted.get("index_columns", []):
        if isinstance(level, str):
            if level in arrays:
                index[level] = arrays.pop(level)
        elif level["name"] is not None:  # pandas stores an evenly spaced index as a range, not as a column
            steps = range(level["start"], level["stop"], level["step"])
            if len(steps) == stored.num_rows and str(level["name"]) not in arrays:
                index[str(level["name"])] = pa.chunked_array([steps])
    arrays = index | arrays
    columns: list[Column] = []
    typed: dict[int, Any] = {}
    for place, (name, chunks) in enumerate(arrays.items()):
        values, note = chunks.combine_chunks(), notes.get(name, {})
        if str(note.get("numpy_type")).startswith(("period", "interval")):  # stored as counts and as pairs
            frame = pd.read_parquet(path, columns=[name], to_pandas_kwargs={"ignore_metadata": True})
            values = pa.array(frame[name].astype("str"))
        columns.append(arrow_column(values))
        if note.get("pandas_type") == "categorical":
            typed[place] = pd.Categorical(values.to_pandas())
        elif pa.types.is_decimal(values.type):
            typed[place] = np.array(values.to_pylist(), dtype=float)
        elif pa.types.is_nested(getattr(values.type, "storage_type", values.type)):  # a tensor wraps a list
            typed[place] = nested_cells(as_text(columns[place]).to_pylist())
    names = ["" if name.startswith("__index_level_") else name for name in arrays]
    table = RawTable(names, columns, typed=typed)
    table.ids = table.names[: len(index)]
    return table


def arrow_column(values: pa.Array) -> Column:
    """Numbers as they are, a duration in seconds, and all else as text."""
    if pa.types.is_floating(values.type):
        return values.to_numpy(zero_copy_only=False)
    # Integers with gaps stay text, as floats would round a long ID.
    if (pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)) and not values.null_count:
        return values.to_numpy(zero_copy_only=False)
    if pa.types.is_duration(values.type):
        return values.to_pandas().dt.total_seconds().to_numpy()
    if pa.types.is_timestamp(values.type):
        return pc.replace_substring_regex(as_text(values), r"\.0+($|[Z+-])", r"\1")
    try:
        return as_text(values)
    except pa.ArrowException:  # lists, records and bytes have no text of their own
        return text_array("" if cell is None else str(cell) for cell in values.to_pylist())
