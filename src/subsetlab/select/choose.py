"""Choose the columns of a table, and keep the evidence for the choice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.extremes import wild_rows
from subsetlab.heldout.folds import sample
from subsetlab.heldout.judge import Judge
from subsetlab.heldout.relatives import Relatives
from subsetlab.heldout.sizes import by_block
from subsetlab.select import cautions
from subsetlab.select.coding import Coding
from subsetlab.select.related import make_folds, named_groups
from subsetlab.select.table import Table
from subsetlab.select.tasks import make_judge
from subsetlab.select.trials import Options, Trials

_LEAK_SUSPECTS = 5


@dataclass(frozen=True)
class Choice:
    """A choice of columns, with the trials behind it."""

    table: Table
    #: On the sample of rows that sizes are compared on.
    trials: Trials
    #: The same, but with the target also where the choice did not see it.
    judging: Trials
    relatives: Relatives
    #: The selector that ordered the columns, and its number among those that the trials tried.
    ranker: Any
    ranker_number: int
    #: The places of all candidates, best first, and how many of them are kept.
    order: np.ndarray
    size: int
    notices: list[str]
    warnings: list[str]

    @property
    def chosen(self) -> np.ndarray:
        return self.order[: self.size]

    def curve(self, sizes: list[int]) -> pd.Series:
        """The held-out score of the order that is used, at 0 and at each size."""
        scores = self.trials.scores(self.trials.folds.outer, sizes)
        if scores.empty:
            return pd.Series(np.nan, pd.Index([0, *sizes], name="size"))
        return by_block(scores[scores["ranker"] == self.ranker_number], "size").mean()


def choose(table: Table, options: Options, on_step: Callable[[], None]) -> Choice:
    """Decide on a sample of the rows how many columns to keep, then order the columns on all rows."""
    _check_options(table, options)
    judge = Judge(options.seed)
    if table.target is not None:
        judge = make_judge(table.target, options.model, options.metric, options.seed)
    seen = replace(table, target=None) if options.unsupervised else table

    groups, notices = named_groups(table, options)
    plain = table.candidates.plain()
    rows = sample(plain, seen.target, options.seed, tops_up=options.metric is None)
    if len(rows) < len(table):
        notices.append(
            f"Held-out scores come from a seeded sample of {len(rows):,} of the {len(table):,} rows."
        )
    wild = wild_rows(plain, seen.target)
    warnings = list(cautions.wild_targets(table, wild))
    rows = np.setdiff1d(rows, wild)
    folds, relatives, fold_notices = make_folds(table.take(rows), groups[rows], options)

    trials = Trials(seen.take(rows), folds, judge, options, on_step)
    judging = trials if seen is table else Trials(table.take(rows), folds, judge, options, on_step)
    ranker_number, size = trials.decide(folds.outer)
    if len(rows) == len(table):  # copies are sought in the sample alone
        groups = folds.groups
    coding = Coding(seen.candidates, seen.target, groups, options.seed)
    ranker = trials.rankers(coding)[ranker_number]
    order = trials.order(seen, coding, ranker)
    on_step()

    if table.target is not None and not options.independent_rows:
        ordering = [*options.named.group, *options.named.time]
        warnings += cautions.repeated_ids(judging.table, folds.groups, ordering)
    if seen.target is not None:
        warnings += _column_warnings(table, trials, order, size)
    notices = [*table.notices, *notices, *fold_notices]
    return Choice(table, trials, judging, relatives, ranker, ranker_number, order, size, notices, warnings)


def _column_warnings(table: Table, trials: Trials, order: np.ndarray, size: int) -> list[str]:
    numbers = cautions.running_numbers(table, np.setdiff1d(order[:size], trials.keep))
    suspects = [place for place in order[: len(trials.keep) + _LEAK_SUSPECTS] if place not in numbers]
    scored, seed = trials.table, trials.options.seed
    coding = Coding(scored.candidates, scored.target, trials.folds.groups, seed)
    return [*list(numbers.values())[:3], *cautions.leaks(scored, coding, trials.folds, suspects, seed)]


def _check_options(table: Table, options: Options) -> None:
    if table.target is None and (options.model is not None or options.metric is not None):
        raise ValueError("--model and --metric judge predictions of a target: name its column with --target.")
    size, candidates, n_kept = options.size, table.candidates, len(set(options.named.keep))
    if size is None:
        return
    if options.margin is not None:
        raise ValueError(
            "--features fixes how many columns are kept, and --margin has that chosen. Give one."
        )
    if size > candidates.count:
        available = f"{len(candidates.number_places)} numeric columns"
        if candidates.categories:
            available += f" and {len(candidates.categories)} of categories"
        raise ValueError(
            f"--features is {size}, but the table has only {available} to choose from "
            f"(n_features = {candidates.count})."
        )
    if size < n_kept:
        raise ValueError(f"--features is {size}, but --keep names {n_kept} columns, which count toward it.")
