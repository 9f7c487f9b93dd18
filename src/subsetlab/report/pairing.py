"""Refuse a paired comparison whose sides mix different experiments."""

from collections.abc import Collection

import pandas as pd

#: What fixes the rows that are scored. Both sides must agree on these.
_DATA = ("dataset", "target", "dataset_params", "split", "test_share")
#: One side never spans several values of these.
_EXPERIMENT = ("study", "group", "template", "split", "test_share")
#: A side may span several values of these only if the other spans the same, so that they pair up.
_METHOD = (
    "setting",
    "selector",
    "selector_params",
    "objective",
    "objective_params",
    "dataset_params",
    "direction",
    "init",
    "algorithm",
    "baseline",
)


def check_comparable(
    first: pd.DataFrame, second: pd.DataFrame, on: list[str], pool: Collection[str] = ()
) -> list[str]:
    """Raise ``ValueError`` unless the sides can be paired. Returns ``on``, and the other columns to pair by."""
    keys = list(on)
    if "dataset" in first and "dataset" in second and "dataset" not in [*on, *pool]:
        keys.append("dataset")
    exempt = [*on, *pool]
    within = [key for key in keys if key not in ("seed", "size")]
    faults = []
    for name, side, other in (("first", first, second), ("second", second, first)):
        mixed = _varying(side, _columns(side, (*_EXPERIMENT, *_METHOD, "run"), ()), within)
        if len(mixed) > 1 and "run" in mixed:  # another column says how the runs differ
            mixed.remove("run")
        for column in _columns(side, mixed, exempt):
            pairs_up = column in other and _values(side, column) == _values(other, column)
            if pairs_up and column not in _EXPERIMENT:
                keys.append(column)
            else:
                faults.append(f"the {name} side mixes {column} {_listed(side, column)}")
    refuse(faults + data_faults(first, second, exempt))
    return list(dict.fromkeys(keys))


def deciding_columns(table: pd.DataFrame) -> list[str]:
    """The only columns for which ``check_comparable`` could refuse two parts of this table, or pair them further."""
    return _varying(table, _columns(table, (*_DATA, *_EXPERIMENT, *_METHOD, "run"), ()), within=[])


def data_faults(first: pd.DataFrame, second: pd.DataFrame, exempt: Collection[str]) -> list[str]:
    """The signs that the sides were scored on other data or splits."""
    faults = []
    for column in _columns(first, _DATA, exempt):
        if column in second and _values(first, column) != _values(second, column):
            faults.append(f"{column} is {_listed(first, column)} against {_listed(second, column)}")
    return faults


def refuse(faults: list[str]) -> None:
    if faults:
        raise ValueError(
            f"These results cannot be paired: {'; '.join(faults)}. "
            "Keep one value of each, or name in `pool` the columns that you mean to average over."
        )


def _columns(table: pd.DataFrame, names: Collection[str], exempt: Collection[str]) -> list[str]:
    """The columns with these names. "selector_params" also stands for "selector_params.gamma"."""
    found = []
    for column in table.columns.tolist():
        spellings = {column, str(column).partition(".")[0]}
        if spellings.intersection(names) and not spellings.intersection(exempt):
            found.append(column)
    return found


def _varying(table: pd.DataFrame, columns: list[str], within: list[str]) -> list[str]:
    """The columns that have several values among rows that agree on ``within``."""
    # Grouping is slow, and most columns hold one value throughout.
    mixed = [column for column in columns if column not in within and len(table[column].unique()) > 1]
    if not within or not mixed:
        return mixed
    counts = table.groupby(within, dropna=False)[mixed].nunique(dropna=False).max()
    return [column for column in mixed if counts[column] > 1]


def _values(table: pd.DataFrame, column: str) -> set[object]:
    return {None if pd.isna(value) else value for value in table[column].unique().tolist()}


def _listed(table: pd.DataFrame, column: str) -> str:
    values = sorted(map(repr, _values(table, column)))
    if len(values) > 4:
        values[4:] = ["..."]
    return f"({', '.join(values)})"
