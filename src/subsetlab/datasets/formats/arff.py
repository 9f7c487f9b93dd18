"""Read ARFF files as Weka does, with the labels that MEKA or Mulan declare.

liac-arff and scipy's reader refuse ordinary files: dates, ranges, escaped quotes, weights or sparse rows.
"""

import itertools
import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from subsetlab.datasets.formats.arff_header import Attribute, Line, read_header, tokenize, unquoted
from subsetlab.datasets.formats.delimited import COMPRESSIONS, open_lines
from subsetlab.datasets.formats.mulan import label_names
from subsetlab.datasets.numbers import plain_numbers_or_nan
from subsetlab.datasets.options import ReadOptions
from subsetlab.datasets.table import (
    Column,
    RawTable,
    check_size,
    grid_of,
    sparse_columns,
    text_array,
)
from subsetlab.names import listed

_NEEDS_TOKENS = re.compile(r"""['"%{}\s]""")
_PART = re.compile(r"(?i)[-_.](train|test|sparse|dense|fold)\d*$")


def label_file(path: Path) -> Path | None:
    """Mulan's XML beside an ARFF file: ``name.xml``, also for a part such as ``name-train-sparse.arff``."""
    if path.suffix.lower() in COMPRESSIONS:
        path = path.with_suffix("")
    if path.suffix.lower() != ".arff":
        return None
    stems = [path.stem]
    while _PART.search(stems[-1]):
        stems.append(_PART.sub("", stems[-1]))
    files = [path.with_name(f"{stem}.xml") for stem in stems]
    return next(filter(Path.is_file, files), None)


def read_arff(path: Path, options: ReadOptions) -> RawTable:
    if options.transpose:
        raise ValueError("An ARFF file declares its columns, so --transpose does not apply to it.")
    with open_lines(path, options) as file:
        stripped = enumerate(map(str.strip, file), start=1)
        lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
        relation, attributes = read_header(lines, path)
        first = list(itertools.islice(lines, 1))
        read_rows = _read_sparse if first and first[0][1].startswith("{") else _read_dense
        columns, row_numbers = read_rows(itertools.chain(first, lines), attributes)
    typed: dict[int, Any] = {}
    nominal = []
    for place, (attribute, column) in enumerate(zip(attributes, columns, strict=True)):
        if not isinstance(column, pa.Array) or attribute.kind == "string":
            continue
        if attribute.kind == "nominal":
            if attribute.needs_phrases(column.unique().to_pylist()):
                attribute = replace(attribute, levels=attribute.phrases)
            _check_levels(attribute, column, row_numbers)
        if attribute.kind == "numeric" or attribute.is_flag:
            typed[place] = plain_numbers_or_nan(column)  # a word is then a stray word, as in any file
        elif attribute.kind == "nominal":
            codes = pc.index_in(column, text_array(attribute.levels)).fill_null(-1)
            typed[place] = pd.Categorical.from_codes(codes.to_numpy(), attribute.levels)
            nominal.append(attribute.name)
        else:
            with suppress(ValueError):  # a pattern that is beyond us leaves the column as text
                typed[place] = _dates(column, attribute.date_format)
    names = [attribute.name for attribute in attributes]
    labels = _labels(path, relation, attributes)
    return RawTable(names, columns, row_numbers, targets=labels, nominal=nominal, typed=typed)


def _dense_row(number: int, line: str, width: int) -> list[str]:
    if _NEEDS_TOKENS.search(line):
        tokens = tokenize(number, line)
        if tokens[-3:-2] == ["{"] and tokens[-1] == "}":  # the row's weight
            del tokens[-3:]
        cells = [unquoted(token) for token in tokens]
        if line.endswith(","):
            cells.append("")
        if any(cells[width:]) and line.count(",") == width - 1:  # a value has a space, and no quotes
            cells = [unquoted(cell.strip()) for cell in line.split(",")]
    else:
        cells = line.split(",")
    if len(cells) < width or any(cells[width:]):
        raise ValueError(f"Row {number} has {len(cells)} values, but there are {width} attributes.")
    return cells[:width]


def _sparse_row(number: int, line: str, width: int) -> dict[int, str]:
    inside = line[1:-1]
    is_plain = line.endswith("}") and not any(mark in inside for mark in "'\"%{}")
    tokens = [] if is_plain else tokenize(number, line)
    with suppress(ValueError):  # no closing brace, an index that is no number, or one without a value
        if is_plain:  # many times quicker than tokens
            pairs = inside.replace(",", " ").split()
        else:
            pairs = [unquoted(token) for token in tokens[1 : tokens.index("}")] if token]
        stated = dict(zip(map(int, pairs[::2]), pairs[1::2], strict=True))
        if min(stated, default=0) >= 0 and max(stated, default=0) < width:
            return stated
    raise ValueError(f"Row {number} should hold {{index value, ...}}, with indices from 0 to {width - 1}.")


def _read_dense(lines: Iterable[Line], attributes: list[Attribute]) -> tuple[list[Column], np.ndarray]:
    width, row_numbers = len(attributes), array("q")

    def rows() -> Iterator[list[str]]:
        for number, line in lines:
            row_numbers.append(number)
            if line.startswith("{"):
                stated = _sparse_row(number, line, width)
                yield [stated.get(place, attribute.omitted) for place, attribute in enumerate(attributes)]
            else:
                yield _dense_row(number, line, width)

    return grid_of(rows(), width, is_slow=True).text(), np.array(row_numbers)


def _read_sparse(lines: Iterable[Line], attributes: list[Attribute]) -> tuple[list[Column], np.ndarray]:
    """Attributes whose omitted value is the number 0 stay sparse. The others are held as text."""
    width = len(attributes)
    texts: dict[int, list[str]] = {
        place: []
        for place, attribute in enumerate(attributes)
        if attribute.kind != "numeric" and attribute.levels != ["0", "1"]
    }
    flags = {place for place, attribute in enumerate(attributes) if attribute.levels == ["0", "1"]}
    values, places, starts, row_numbers = array("d"), array("i"), array("i", [0]), array("q")
    for number, line in lines:
        if line.startswith("{"):
            stated = _sparse_row(number, line, width)
        else:
            stated = dict(enumerate(_dense_row(number, line, width)))
        for place, cells in texts.items():
            cells.append(stated.pop(place, attributes[place].omitted))
        for place in stated.keys() & flags:
            if stated[place] not in ("0", "1", "?", ""):
                raise _undeclared(number, attributes[place], stated[place])
        try:
            values.fromlist(list(map(float, stated.values())))
        except ValueError:
            values.extend(_sparse_value(number, attributes[place], cell) for place, cell in stated.items())
        places.fromlist(list(stated))
        starts.append(len(values))
        row_numbers.append(number)
        check_size(len(row_numbers), width, len(values) + len(texts) * len(row_numbers), stopped_early=True)
    columns = sparse_columns(sparse.csr_array((values, places, starts), shape=(len(row_numbers), width)))
    for place, cells in texts.items():
        columns[place] = text_array(cells)
    return columns, np.array(row_numbers)


def _sparse_value(number: int, attribute: Attribute, cell: str) -> float:
    if cell in ("?", ""):
        return np.nan
    try:
        return float(cell)
    except ValueError:
        raise ValueError(f"Row {number}, column {attribute.name!r}: {cell!r} is not a number.") from None


def _undeclared(number: int, attribute: Attribute, cell: str) -> ValueError:
    return ValueError(
        f"Row {number}, column {attribute.name!r}: {cell!r} is not among the values that the header "
        f"declares, {listed(attribute.levels)}."
    )


def _check_levels(attribute: Attribute, cells: pa.Array, row_numbers: np.ndarray) -> None:
    declared = pc.is_in(cells, text_array([*attribute.levels, "?", ""]))
    place = pc.index(declared, False).as_py()
    if place >= 0:
        raise _undeclared(row_numbers[place], attribute, cells[place].as_py())


def _dates(cells: pa.Array, date_format: str) -> np.ndarray:
    text = cells.to_pandas().replace(["?", ""], None)
    return pd.to_datetime(text, format=date_format, utc=True).dt.tz_localize(None).to_numpy()


def _labels(path: Path, relation: str, attributes: list[Attribute]) -> list[str]:
    names = [attribute.name for attribute in attributes]
    xml = label_file(path)
    if xml:
        named = label_names(xml)
        absent = [name for name in named if name not in names]
        if absent:
            raise ValueError(f"{xml.name} names labels that {path.name} lacks: {listed(absent)}.")
        return [name for name in names if name in named]
    option = re.search(r"(:\s*)?-C\s+(-?\d+)(?!\S)", relation)
    if not option or abs(int(option[2])) >= len(attributes):
        return []
    count = int(option[2])
    labels = attributes[:count] if count >= 0 else attributes[count:]
    # Weka's filters write their own -C into the name. MEKA's follows a colon, or counts columns of 0 and 1.
    if option[1] or all(label.is_flag for label in labels):
        return [label.name for label in labels]
    return []
