"""Choose the columns of a table, and keep the evidence for the choice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from subsetlab.basics.extremes import outlying_rows
from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import MAX_ROWS, Folds, sample
from subsetlab.heldout.judge import Judge, Score
from subsetlab.heldout.relatives import Relatives
from subsetlab.heldout.sizes import by_block
from subsetlab.select import cautions
from subsetlab.select.coding import Coding
from subsetlab.select.needs import Needs, find_needs
from subsetlab.select.table import Options, PreparedTable
from subsetlab.select.tasks import judge_for, widen_sample
from subsetlab.select.trials import Trials, ranked

_LEAK_SUSPECTS = 5


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A choice of columns, with the trials behind it."""

    table: PreparedTable
    options: Options
    folds: Folds
    #: On the sample of rows that sizes are compared on.
    trials: Trials
    #: The same, but with the target also where the choice did not see it.
    judging: Trials
    relatives: Relatives
    #: The selector that ordered the columns, and its number among those that the trials tried.
    ranker_name: str
    ranker_number: int
    #: The most rows that its slower steps saw.
    ranker_rows: int
    #: The places of all candidates, best first, and how many of them are kept.
    order: np.ndarray
    size: int
    #: A code for each row of the whole table, which related rows share, and the rows whose target is an outlier.
    groups: np.ndarray
    outliers: np.ndarray
    notices: list[str]
    warnings: list[str]
    #: The IDs whose values stand both in the rows that train and in those that test.
    shared_ids: list[str]

    @property
    def task(self) -> Task:
        """That of the choice. A target that only judges it has a task of its own."""
        return self.trials.table.task

    @property
    def chosen(self) -> np.ndarray:
        return self.order[: self.size]

    @cached_property
    def needs(self) -> Needs:
        """Each column's standing. It has no part in the choice."""
        return find_needs(self.table, self.relatives, self.options)

    @property
    def imitated_ids(self) -> list[str]:
        """The shared IDs that the target follows, unless some kept column is shown to add to them.

        Noise that differs between a few batches predicts the target in those batches, and in no other.
        """
        if not self.shared_ids or self.options.time is not None:  # in time, a batch's own past is fair to use
            return []
        kept = {self.table.names[place] for place in self.chosen}
        in_picks = [pick for pick in self.needs.picks if set(pick).isdisjoint(self.shared_ids)]
        if any(kept.intersection(pick) for pick in in_picks):
            return []
        return [name for name in self.shared_ids if name in self.needs.adjusted]

    def judging_scores(self, ranker: int, sizes: list[int]) -> pd.DataFrame:
        """A row for each fold and size of a ranker's order, with its ``Score`` as the report measures it."""
        records = [
            (fold.test, size, *self.judging.score(fold, orders[ranker][:size]))
            for fold in self.folds.outer
            if (orders := self.trials.orders(fold.train))
            for size in sizes
        ]
        return pd.DataFrame(records, columns=["block", "size", *Score._fields]).dropna()

    def curve(self, sizes: list[int]) -> pd.Series:
        """The held-out score of the order that is used, at 0 and at each size."""
        scores = self.trials.scores(self.folds.outer, sizes)
        if scores.empty:
            return pd.Series(np.nan, pd.Index([0, *sizes], name="size"))
        return by_block(scores[scores["ranker"] == self.ranker_number], "size").mean()


def choose(table: PreparedTable, options: Options, on_step: Callable[[], None]) -> Choice:
    """Decide on a sample of the rows how many columns to keep, then order the columns on all rows."""
    _check_options(table, options)
    judge = Judge(options.seed)
    if table.target is not None:
        judge = judge_for(table.target, options.model, options.metric, options.seed)
    seen = replace(table, target=None) if options.unsupervised else table

    groups, notices = cautions.named_groups(table, options)
    rows, outliers = _scored_rows(seen, options)
    if len(rows) < len(table):
        notices.append(
            f"Held-out scores come from a seeded sample of {len(rows):,} of the {len(table):,} rows."
        )
    rows = np.setdiff1d(rows, outliers)
    is_whole = len(rows) == len(table)
    scored = table if is_whole else table.take(rows)
    folds, relatives, fold_notices = cautions.make_folds(scored, groups[rows], options)
    if is_whole:  # copies are sought in the sample alone
        groups = folds.groups

    judging = Trials(scored, folds, judge, options=options, on_step=on_step)
    trials = replace(judging, table=replace(scored, target=None)) if options.unsupervised else judging
    ranker_number, size = trials.decide(folds.outer, trials.further_deals())

    screened = trials.screen(seen, np.arange(len(seen)))
    coding = Coding(seen.candidates.only(screened[: trials.n_offered]), seen.target, groups, options.seed)
    rankers, X = trials.rankers(coding, seen)
    ranker = rankers[ranker_number]
    if len(table) > MAX_ROWS:
        widen_sample(ranker)
    order = trials.kept_first(ranked(ranker, X, coding, seen.target), screened)
    on_step()

    warnings = list(cautions.outlying_targets(table, outliers))
    shared_ids = []
    if table.target is not None and not options.independent_rows:
        shared_ids = list(cautions.shared_ids(scored, folds.groups, options.ordering))
        warnings += cautions.repeated_ids(scored, shared_ids)
    if seen.target is not None:
        warnings += cautions.ignored_censoring(table, order[:size])
        warnings += _column_warnings(table, trials, order, size)
    return Choice(
        table=table,
        options=options,
        folds=folds,
        trials=trials,
        judging=judging,
        relatives=relatives,
        ranker_name=type(ranker).__name__,
        ranker_number=ranker_number,
        ranker_rows=getattr(ranker, "max_rows", len(table)),
        groups=groups,
        outliers=outliers,
        order=order,
        size=size,
        notices=[*table.notices, *notices, *fold_notices, *_screening_notices(trials)],
        warnings=warnings,
        shared_ids=shared_ids,
    )


def _scored_rows(table: PreparedTable, options: Options) -> tuple[np.ndarray, np.ndarray]:
    """A sample of the rows, and the outliers that no score should count."""
    plain = table.candidates.plain()
    rows = sample(plain, table.target, options.seed, tops_up=options.metric is None)
    return rows, outlying_rows(plain, table.target)


def _screening_notices(trials: Trials) -> list[str]:
    count = trials.table.candidates.count
    if trials.n_offered == count:
        return []
    which = "a seeded sample" if trials.table.target is None else "those most related to the target"
    return [f"Each selection looked at {trials.n_offered:,} of the {count:,} columns: {which}."]


def _column_warnings(table: PreparedTable, trials: Trials, order: np.ndarray, size: int) -> list[str]:
    chosen = np.setdiff1d(order[:size], trials.keep)
    numbers = cautions.running_numbers(table, chosen)
    cases = []
    if not (trials.options.independent_rows or trials.options.ordering):
        cases = list(cautions.possible_cases(trials.table, trials.folds.groups, chosen))
    suspects = [place for place in order[: len(trials.keep) + _LEAK_SUSPECTS] if place not in numbers]
    leaks = cautions.leaks(trials.table, trials.folds, suspects, trials.options.seed)
    return [*list(numbers.values())[:3], *cases[:3], *leaks]


def _check_options(table: PreparedTable, options: Options) -> None:
    if table.target is None and (options.model is not None or options.metric is not None):
        raise ValueError("--model and --metric judge predictions of a target: name its column with --target.")
    size, candidates, n_kept = options.size, table.candidates, len(set(options.keep))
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
