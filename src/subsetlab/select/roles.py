"""Let the rows revise the roles that were guessed from each column alone."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.preprocessing import dense
from subsetlab.datasets.columns import Role, is_category
from subsetlab.heldout.levels import find_codes
from subsetlab.names import listed
from subsetlab.select.covariates import read_covariates
from subsetlab.select.table import Options, PreparedTable, prepare_table


def read_with_roles(
    X: Any, y: Any, groups: Any, options: Options, *, is_typed: bool = False
) -> PreparedTable:
    """As ``prepare_table``, but with the covariates, and with codes in the role that they would have as text."""
    table = prepare_table(X, y, groups, options, is_typed=is_typed)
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
    coded = [name for column, name in enumerate(covariates.numbers, start=n_numbers) if column in codes]
    covariates = covariates.with_categories(coded)
    columns = [column for column in codes if column < n_numbers]
    names = [table.names[place] for place in candidates.number_places[columns]]
    ids = [
        name
        for name, column in zip(names, columns, strict=True)
        if name not in options.keep
        and not is_category(pd.Series(np.ravel(dense(candidates.numbers[:, [column]]))))
    ]
    if ids and len(ids) < candidates.count:
        return read_with_roles(X, y, groups, replace(options, ids=[*options.ids, *ids]), is_typed=is_typed)
    notice = f"Read as categories, as the target differs between their numbers in no order: {listed(names)}."
    roles: dict[str, Role] = dict.fromkeys(names, "category")
    return replace(
        table,
        roles=table.roles | roles,
        candidates=candidates.with_categories(columns),
        covariates=covariates,
        notices=table.notices + [notice] if names else table.notices,
    )
