"""From the rows that a figure shows to the runs that its caption names."""

import pandas as pd

from subsetlab.chapter import Results


def runs_of(*tables: pd.DataFrame, by_group: bool = False) -> list[Results]:
    """Just the runs that these rows of stored tables came from, as the ``source`` of a figure.

    Each study gets commands of its own in the caption and, with ``by_group``, each of its groups.
    """
    keys = ["study", "group"] if by_group else ["study"]
    runs = pd.concat(table[[*keys, "run"]] for table in tables).drop_duplicates()
    return [Results(str(study)).only(run=list(part["run"])) for (study, *_), part in runs.groupby(keys)]
