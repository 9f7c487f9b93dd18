"""Let the rows revise the roles that were guessed from each column alone."""

from dataclasses import replace
from typing import Any

import pandas as pd

from subsetlab.basics.preprocessing import dense_column
from subsetlab.datasets.columns import Role, is_category
from subsetlab.heldout.levels import find_codes
from subsetlab.names import listed
from subsetlab.select.covariates import read_covariates
from subsetlab.select.table import Options, PreparedTable, prepare_table


def read_with_roles(X: Any, y: Any, groups: Any, options: Options) -> PreparedTable:
    """As ``prepare_table``, but with the covariates, and with codes in the role that they would have as text."""
    table = prepare_table(X, y, groups, options)
    if table.target is None or options.unsupervised:
        return table
    candidates = table.candidates
    set_aside = table.set_aside.drop(columns=[options.group], errors="ignore")
    dates = [name for name in set_aside if table.roles[name] == "date" or name == options.time]
    covariates = read_covariates(set_aside, dates)
    labels = [*candidates.categories.values(), *covariates.categories.values()]
    if table.groups is not None:
        labels.insert(0, table.groups)

    n_numbers = len(candidates.number_places)
    codes = find_codes(candidates.numbers, table.target, labels, list(covariates.numbers.values()))
    for column, name in enumerate(list(covariates.numbers), start=n_numbers):
        if column in codes:
            covariates.categories[name] = covariates.numbers.pop(name)
    columns = [column for column in codes if column < n_numbers]
    names = [table.names[place] for place in candidates.number_places[columns]]
    ids = [
        name
        for name, column in zip(names, columns, strict=True)
        if name not in options.keep and not is_category(pd.Series(dense_column(candidates.numbers, column)))
    ]
    if ids and len(ids) < candidates.count:
        return read_with_roles(X, y, groups, replace(options, ids=[*options.ids, *ids]))
    notice = f"Read as categories, as the target differs between their numbers in no order: {listed(names)}."
    roles: dict[str, Role] = dict.fromkeys(names, "category")
    return replace(
        table,
        roles=table.roles | roles,
        candidates=candidates.with_categories(columns),
        covariates=covariates,
        notices=table.notices + [notice] if names else table.notices,
    )
