"""Tables that have a feature in each row, as tables of genes do."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from subsetlab.datasets.numbers import are_whole, parse_numbers
from subsetlab.datasets.table import Column, RawTable, as_text, check_size, clean_name, text_array
from subsetlab.names import listed

_FEATURE_HEADING = re.compile(
    r"(?i)(gene|probe|probeset|transcript|protein|metabolite|otu|asv|snp|cpg|feature|variable|ensembl)s?"
    r"([\W_]*(id|name|symbol|gene[\W_]*id)s?)?|id_ref|hugo_symbol"
)
_SAMPLE_NAME = re.compile(r"(?i)(s|sample|subject|patient|donor|cell|gsm|srr|tcga)[\W_]*\d")
_ANNOTATION_NAME = re.compile(
    r"(?i)((gene|transcript|effective)[\W_]*)?(chr|chrom|chromosome|start|end|stop|strand|length|pos|position)"
    r"|m/?z|rt|retention[\W_]*time|entrez[\W_]*(gene)?[\W_]*(id)?"
)
# Annotations are looked for in so many columns at either side, and judged by so many rows.
_EDGE_COLUMNS, _SAMPLE_ROWS = 30, 200
#: Samples are numbered if this share of the names holds a digit. A column so many times their size is none of them.
_NUMBERED_SHARE, _SIZE_RATIO = 0.75, 5


def _first_column_names_rows(table: RawTable) -> bool:
    """Whether it holds words, or whole numbers that all differ, rather than measurements."""
    if table.names[0] in table.ids:
        return True
    if not isinstance(table.first, pa.Array):
        return False
    values, words = _numbers(table.first)
    are_codes = are_whole(values) and len(np.unique(values)) == len(values)
    return bool(words.mean() > 0.5 or are_codes)


def _numbers(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """The values and a mask of the words, by the decimal mark that leaves the fewest words."""
    readings = [parse_numbers(as_text(column), decimal, ()) for decimal in ".,"]
    return min(readings, key=lambda reading: reading[1].sum())


def transposing_hint(table: RawTable) -> list[str]:
    """A notice, if the first column seems to name features or the other columns to be samples."""
    others = table.names[1:]
    n_samples = sum(bool(_SAMPLE_NAME.match(name)) for name in others)
    lists_samples = n_samples >= 0.9 * len(others) and table.n_rows > len(others)
    lists_features = _FEATURE_HEADING.fullmatch(table.names[0])
    if len(others) < 3 or not (lists_samples or lists_features) or not _first_column_names_rows(table):
        return []
    rows = as_text(table.first)[:3].to_pylist()
    return [
        f"The rows ({listed(rows)}, ...) look like features, and the columns ({listed(others[:3])}, ...) "
        "like samples. If they are, pass --transpose."
    ]


def names_a_row(table: RawTable, name: str) -> bool:
    """Whether exactly one row starts with this name."""
    if not isinstance(table.first, pa.Array):
        return False
    starts = pc.utf8_lower(pc.utf8_trim_whitespace(table.first))
    return pc.sum(pc.equal(starts, clean_name(name).lower())).as_py() == 1


def transposed(table: RawTable, drop: Sequence[str] = ()) -> RawTable:
    """The first column gives the new names, and the old names become an ID. Columns in ``drop`` go first."""
    places = {name: _place(table, name) for name in drop}
    dropped = [name for name in drop if places[name] is not None]
    if dropped:
        gone = set(places.values())
        table = _only(table, [place for place in range(len(table.names)) if place not in gone])
    notices = list(table.notices)
    if _first_column_names_rows(table):
        names = _numbered_apart([clean_name(name) for name in as_text(table.first).to_pylist()], notices)
        table = _only(table, range(1, len(table.names)))
    else:
        names = [f"x{place}" for place in range(table.n_rows)]
    check_size(len(table.names), table.n_rows)
    notices += _check_samples(table)
    id_name = "sample"
    while id_name in names:
        id_name += "_"
    columns, typed = _rows_as_columns(table)
    return RawTable(
        [id_name, *names],
        [text_array(table.names), *columns],
        separator=table.separator,
        notices=notices,
        ids=[id_name],
        typed=dict(enumerate(typed, start=1)),
        grid=table.grid.transposed() if table.grid else None,
        dropped=dropped,
    )


def _place(table: RawTable, name: str) -> int | None:
    """The column so named. In another letter case, a row's name comes first."""
    name = clean_name(name)
    if name in table.names:
        return table.names.index(name)
    alike = [place for place, other in enumerate(table.names) if other.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 and not names_a_row(table, name) else None


def _only(table: RawTable, places: Sequence[int]) -> RawTable:
    if not places:
        raise ValueError("The table has no column of values, so it cannot be transposed.")
    names = [table.names[place] for place in places]
    if table.grid:
        return replace(table, names=names, grid=table.grid.only(places))
    typed = {new: table.typed[old] for new, old in enumerate(places) if old in table.typed}
    return replace(table, names=names, columns=[table.columns[place] for place in places], typed=typed)


def _check_samples(table: RawTable) -> list[str]:
    """Stop at columns that describe the features, which would pass for samples. Point out doubtful ones."""
    places = range(len(table.names))
    columns = table.take([*places[:_EDGE_COLUMNS], *places[-_EDGE_COLUMNS:]], _SAMPLE_ROWS)
    names = np.array([table.names[place] for place in columns], dtype=object)
    readings = [_numbers(column) for column in columns.values()]
    n_filled = [max(np.sum(words | ~np.isnan(values)), 1) for values, words in readings]
    word_shares = np.array([words.sum() for _, words in readings]) / n_filled
    share_in_samples = np.quantile(word_shares, 0.25, method="lower")
    is_annotation = word_shares > share_in_samples + 0.5
    is_annotation |= [bool(_ANNOTATION_NAME.fullmatch(name)) for name in names]

    # Where samples are numbered, a column without a number is in doubt, and its values may settle it.
    is_numbered = np.array([bool(re.search(r"\d", name)) for name in names])
    is_doubtful = ~is_numbered & ~is_annotation & (is_numbered.mean() >= _NUMBERED_SHARE)
    if is_doubtful.any():
        sizes = np.array([np.abs(np.nan_to_num(values, posinf=0, neginf=0)).mean() for values, _ in readings])
        is_annotation |= is_doubtful & (sizes > _SIZE_RATIO * sizes[is_numbered].max())
    annotations, doubtful = names[is_annotation].tolist(), names[is_doubtful].tolist()
    if annotations:
        raise ValueError(
            f"These columns seem to describe the features, and not to be samples: {listed(annotations)}. "
            f"Pass {_drop_flags(annotations)}, or rename any that is a sample."
        )
    if doubtful:
        return [
            f"These samples are named unlike the others: {listed(doubtful)}. "
            f"If they are no samples, pass {_drop_flags(doubtful)}."
        ]
    return []


def _drop_flags(names: list[str]) -> str:
    return " ".join(f"--drop {shlex.quote(name)}" for name in names)


def _rows_as_columns(table: RawTable) -> tuple[list[Column], list[np.ndarray]]:
    """Those outside the grid, and the numbers in each that the file typed."""
    columns = table.columns
    if not columns:
        return [], []
    if all(isinstance(column, np.ndarray) and column.dtype == columns[0].dtype for column in columns):
        return list(np.column_stack(columns)), []
    flat = pa.concat_arrays([as_text(column) for column in columns])
    rows = [flat.take(np.arange(row, len(flat), table.n_rows)) for row in range(table.n_rows)]
    typed = np.full((table.n_rows, len(columns)), np.nan)
    for place, column in enumerate(columns):
        values = table.typed.get(place, column)
        if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
            typed[:, place] = values
    return rows, list(typed)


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
