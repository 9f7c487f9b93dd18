"""The best short list, which is offered where all columns are kept, and what it would cost."""

from copy import copy
from dataclasses import dataclass

import pandas as pd

from subsetlab.basics.estimates import Estimate
from subsetlab.heldout.sizes import by_block
from subsetlab.select.choose import Choice
from subsetlab.select.leads import fold_records, lead_over_all

#: A longer list is not read at a glance.
_LONGEST = 20


@dataclass(frozen=True)
class ShortList:
    size: int
    #: What ``--features`` of that size keeps. Empty if that takes the order of another selector than the choice's.
    names: list[str]
    #: The size that each fold decided on, from its training rows alone.
    fold_sizes: list[int]
    #: The held-out score of the folds' short lists, and their lead over all columns.
    score: float
    lead: Estimate


def find_short_list(choice: Choice, blocks: pd.Index) -> ShortList | None:
    """Decide as for the choice itself, but among short lists alone. ``blocks`` are those that can be scored."""
    trials = copy(choice.trials)  # which shares the orders and scores, so that nothing is fitted again
    longest = min(_LONGEST, len(choice.order) // 2, len(trials.table) // 2)
    trials.sizes = [size for size in trials.ladder if size <= longest]
    if not trials.sizes:
        return None

    records, fold_sizes = [], []
    for fold in choice.folds.outer:
        if fold.test in blocks:
            ranker, size = trials.decide(choice.folds.inner(fold))
            order = trials.orders(fold.train)[ranker]
            records.append(fold_records(choice.judging, fold, [("selected", order[:size]), ("all", order)]))
            fold_sizes.append(size)
    by_fold = by_block(pd.concat(records), "method")

    _, size = trials.decide(choice.folds.outer)
    trials.sizes = [size]  # as under --features, where that size alone decides between the selectors
    ranker, _ = trials.decide(choice.folds.outer)
    names = [choice.table.names[place] for place in choice.order[:size]]
    return ShortList(
        size=size,
        names=names if ranker == choice.ranker_number else [],
        fold_sizes=fold_sizes,
        score=by_fold["selected"].mean(),
        lead=lead_over_all(choice, by_fold, ranker, size),
    )
