"""Read the files of SPSS, Stata and SAS."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from subsetlab.datasets.formats.parquet import arrow_column
from subsetlab.datasets.options import ReadOptions
from subsetlab.datasets.table import Table, check_size


def read_statistical(path: Path, options: ReadOptions) -> Table:
    """A variable whose values all have labels is a category of those labels."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{path.suffix.lower().removeprefix('.')}")
    try:
        _, about = read(path, metadataonly=True, encoding=options.encoding)
        check_size(about.number_rows or 0, about.number_columns, is_slow=True)
        frame, about = read(path, encoding=options.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise OSError(error) from error
    columns, typed = [], {}
    for place, (name, column) in enumerate(frame.items()):
        labels = about.variable_value_labels.get(name)
        if labels and column.dropna().isin(list(labels)).all():
            column = column.map(labels)
            typed[place] = pd.Categorical(column)
        columns.append(arrow_column(pa.array(column)))
    return Table(list(frame.columns), columns, typed=typed)
