"""Tables that have a feature in each row, as tables of genes do."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from subsetlab.datasets.numbers import parse_numbers
from subsetlab.datasets.table import Table, as_text, check_size, clean_name, text_array
from subsetlab.names import listed

_FEATURE_HEADING = re.compile(
    r"(?i)(gene|probe|probeset|transcript|protein|metabolite|otu|asv|snp|cpg|feature|variable|ensembl)s?"
    r"([\W_]*(id|name|symbol|gene[\W_]*id)s?)?|id_ref|hugo_symbol"
)
_SAMPLE_NAME = re.compile(r"(?i)(s|sample|subject|patient|donor|cell|gsm|srr|tcga)[\W_]*\d")


def _first_column_names_rows(table: Table) -> bool:
    """Whether it holds words, or whole numbers that all differ, rather than measurements."""
    if table.names[0] in table.ids:
        return True
    if not isinstance(table.columns[0], pa.Array):
        return False
    readings = [parse_numbers(table.columns[0], decimal, ()) for decimal in ".,"]
    values, words = min(readings, key=lambda reading: reading[1].sum())
    are_codes = np.all(values == np.round(values)) and len(np.unique(values)) == len(values)
    return bool(words.mean() > 0.5 or are_codes)


def transposing_hint(table: Table) -> list[str]:
    """A notice, if the first column seems to name features or the other columns to be samples."""
    others = table.names[1:]
    n_samples = sum(bool(_SAMPLE_NAME.match(name)) for name in others)
    lists_samples = n_samples >= 0.9 * len(others) and len(table.columns[0]) > len(others)
    lists_features = _FEATURE_HEADING.fullmatch(table.names[0])
    if len(others) < 3 or not (lists_samples or lists_features) or not _first_column_names_rows(table):
        return []
    rows = as_text(table.columns[0])[:3].to_pylist()
    return [
        f"The rows ({listed(rows)}, ...) look like features, and the columns ({listed(others[:3])}, ...) "
        "like samples. If they are, pass --transpose."
    ]


def names_a_row(table: Table, name: str) -> bool:
    """Whether exactly one row starts with this name."""
    if not isinstance(table.columns[0], pa.Array):
        return False
    starts = pc.utf8_lower(pc.utf8_trim_whitespace(table.columns[0]))
    return pc.sum(pc.equal(starts, clean_name(name).lower())).as_py() == 1


def transposed(table: Table) -> Table:
    """The first column gives the new names, and the old names become an ID."""
    n_features, notices = len(table.columns[0]), list(table.notices)
    first = 1 if _first_column_names_rows(table) else 0
    samples = range(first, len(table.names))
    if not samples:
        raise ValueError("The table has only one column, so it cannot be transposed.")
    check_size(len(samples), n_features)
    if first:
        names = [clean_name(name) for name in as_text(table.columns[0]).to_pylist()]
        names = _numbered_apart(names, notices)
    else:
        names = [f"x{place}" for place in range(n_features)]
    id_name = "sample"
    while id_name in names:
        id_name += "_"

    flat = pa.concat_arrays([as_text(table.columns[place]) for place in samples])
    columns = [flat.take(np.arange(place, len(flat), n_features)) for place in range(n_features)]
    numbers = {place: _typed_numbers(table, place) for place in samples}
    typed = {}
    if any(values is not None for values in numbers.values()):
        untyped = np.full(n_features, np.nan)
        matrix = np.array([untyped if values is None else values for values in numbers.values()], dtype=float)
        typed = dict(enumerate(matrix.T, start=1))
    return Table(
        [id_name, *names],
        [text_array(table.names[first:]), *columns],
        separator=table.separator,
        notices=notices,
        ids=[id_name],
        typed=typed,
    )


def _typed_numbers(table: Table, place: int) -> np.ndarray | None:
    column = table.columns[place]
    return column if isinstance(column, np.ndarray) else table.typed.get(place)


def _numbered_apart(names: list[str], notices: list[str]) -> list[str]:
    """Lists of genes often repeat a name, and are too long to mend by hand."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    repeated = [name for name, count in seen.items() if name and count > 1]
    if repeated:
        notices.append(f"Repeated names were numbered, as in '{repeated[0]} (2)': {listed(repeated)}.")
    return distinct
