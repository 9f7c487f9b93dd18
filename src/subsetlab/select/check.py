"""Check a choice: repeat all of it within each fold, and score it on the rows that the fold left out."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import AHEAD, Estimate, estimate
from subsetlab.heldout.folds import Fold, Folds
from subsetlab.heldout.sizes import by_block
from subsetlab.names import check_name, listed
from subsetlab.select import verdict
from subsetlab.select.choose import Choice
from subsetlab.select.leads import as_wide_as_guessing, fold_records, lead_over_all, lost_columns
from subsetlab.select.modelling import FormulaCheck, check_formula, why_no_formula
from subsetlab.select.short_list import ShortList, find_short_list
from subsetlab.select.stand_ins import stand_ins
from subsetlab.select.story import Story
from subsetlab.select.tasks import standard_order
from subsetlab.select.trials import Trials, usual_margin

MIN_ROWS = 15
_DRAWS = 8
#: A choice is unstable if, on average, a smaller share of the folds than this picks a kept column again.
_STABLE = 0.7
#: The one-sided 2.5% limit of the z statistic of changes, whose variance is up to 1.5 as two changes share a row.
_FOLLOWS_CHANGES = 2.4
#: Kept columns rebuild themselves. Beyond that, so small a share of the variation is noise.
_NEXT_TO_NOTHING = 0.025


@dataclass
class Check:
    """How a selection fares on rows that had no part in it.

    Attributes
    ----------
    scores : DataFrame
        The ``score`` and ``size`` of each ``method`` in each fold, which is numbered by ``seed``, and the fold's
        ``weight`` in a mean. The methods are "selected", "all", "standard" (scikit-learn's selector), "random"
        and "none". With ``keep`` there is also "known", for those columns alone.
    columns : DataFrame
        For each candidate ``column``: whether it is ``kept``, its ``stand-in`` (the kept column that tells most
        about it) and their ``correlation``, and in how many ``folds`` it was chosen. Then its ``standing``, as in
        ``TableSelector``, the number of its ``set``, and the ``q_value``: the lowest ``fdr`` at which it is picked.
    """

    choice: Choice
    #: A row for each ``block`` and ``method``, with its ``size`` and its ``Score``.
    records: pd.DataFrame
    #: For each candidate, how many folds have it among as many of their first columns as are kept.
    repeats: np.ndarray
    #: The places that each scored fold chose.
    fold_lists: dict[Fold, np.ndarray]

    @property
    def folds(self) -> Folds:
        return self.choice.folds

    @property
    def scores(self) -> pd.DataFrame:
        scores = self.records.rename(columns={"block": "seed", "value": "score"})
        scores["weight"] /= scores["weight"].mean()
        return scores[["seed", "method", "size", "score", "weight"]]

    @cached_property
    def columns(self) -> pd.DataFrame:
        names, chosen = np.array(self.choice.table.names, object), self.choice.chosen
        nearest, correlations = stand_ins(self.choice.trials.table.candidates, chosen)
        kept = np.isin(np.arange(len(names)), chosen)
        parts = {"column": names, "kept": kept, "stand-in": names[nearest], "correlation": correlations}
        return pd.DataFrame(parts | {"folds": self.repeats}).join(self.choice.needs.columns)

    @cached_property
    def _by_fold(self) -> pd.DataFrame:
        return by_block(self.records, "method")

    def _of(self, method: str) -> pd.Series:
        check_method(method, self._by_fold.columns)
        return self._by_fold[method]

    @property
    def n_folds(self) -> int:
        return len(self._by_fold)

    @property
    def fold_sizes(self) -> list[int]:
        return self.records["size"][self.records["method"] == "selected"].tolist()

    @cached_property
    def measure(self) -> verdict.Measure:
        table, metric = self.choice.table, self.choice.options.metric
        margin = usual_margin(table, metric, self._by_fold["none"].mean())
        return verdict.Measure.of(table.task, metric, margin)

    def score(self, method: str = "selected") -> Estimate:
        """A method's mean held-out score, with its 95% interval."""
        values = self._of(method)
        highest = 0.0 if self.measure.name.startswith("neg_") else 1.0
        bounds = (-np.inf, highest if values.mean() <= highest else np.inf)
        return estimate(values, self.folds.test_share, bounds)

    def lead(self, method: str) -> Estimate:
        """The selection's lead over another method, paired by fold."""
        choice, by_fold = self.choice, self._by_fold
        if method == "all":
            return lead_over_all(choice, by_fold, choice.ranker_number, choice.size)
        lead = estimate(by_fold["selected"] - self._of(method), self.folds.test_share)
        if method == "none" and self.measure.name == "AUC" and self.n_folds > 1:
            return as_wide_as_guessing(choice, lead, by_fold.index)
        return lead

    @property
    def margin(self) -> float:
        """The loss that the user accepts for a shorter list."""
        asked = self.choice.options.margin
        return self.measure.margin if asked is None else asked

    @property
    def has_scores(self) -> bool:
        """Whether the held-out scores mean anything."""
        return not (self.choice.relatives.interpolated or self.choice.relatives.few_cases)

    @cached_property
    def short_list(self) -> ShortList | None:
        """The best short list, if all columns are kept without the user having asked for that."""
        choice = self.choice
        if choice.size < len(choice.order) or choice.options.size or not self.has_scores:
            return None
        return find_short_list(choice, self._by_fold.index)

    @property
    def cost(self) -> str:
        """What keeping only the chosen columns costs, in sentences. If all are kept, the ``offer`` follows."""
        return f"{self.cost_of_kept} {self.offer}".strip()

    @property
    def cost_of_kept(self) -> str:
        choice, count = self.choice, len(self.choice.order)
        if choice.relatives.few_cases:
            return "That cannot be told from so few cases."
        if choice.relatives.interpolated:
            return "That is withheld, as these rows cannot test each other."
        if choice.size < count:
            lead = self.lead("all")
            sentences = [
                verdict.cost(self.measure, self.score().mean, lead, "lists chosen this way", count),
                verdict.advice(self.measure, lead, self.margin),
            ]
        else:
            sentences = [verdict.no_cost(self.measure, self.score("all").mean)]
        sentences.append(verdict.repeats(self.fold_sizes, choice.size))
        if lost := lost_columns(choice):
            sentences.append(verdict.not_rebuilt(lost))
        return " ".join(filter(None, sentences))

    @property
    def offer(self) -> str:
        """The flag that gives the ``short_list``, and what that would cost. Empty if there is none."""
        short, count = self.short_list, len(self.choice.order)
        if short is None:
            return ""
        measure, lists = self.measure, verdict.scored(short.fold_sizes)
        advice = verdict.advice(measure, short.lead, self.margin)
        sentences = [
            verdict.offer(short.fold_sizes, short.size),
            verdict.cost(measure, short.score, short.lead, lists, count),
            "Do not rely on that list either." if self.doubt else advice,
        ]
        return " ".join(sentences)

    @property
    def doubt(self) -> str | None:
        """Why the kept columns cannot be said to carry signal, if that is so."""
        relatives = self.choice.relatives
        if relatives.few_cases:
            return verdict.FEW_CASES.format(relatives.few_cases)
        if relatives.interpolated:
            return verdict.INTERPOLATED.format(relatives.interpolated)
        if self.n_folds < 2:
            return "That is undecided: only one part of the rows could be held out, which gives no interval."
        gain, count = self.lead("none"), len(self.choice.order)
        if self.measure.word(gain) != AHEAD:
            return verdict.no_signal(self.measure, self.score().mean, gain, self.fold_sizes, count)
        changes = self.records["changes"][self.records["method"] == "selected"]
        if relatives.wanders and changes.sum() / np.sqrt(self.n_folds) < _FOLLOWS_CHANGES:
            return verdict.DRIFT
        if ids := self.choice.imitated_ids:
            return verdict.STAND_INS.format(listed(ids))
        return None

    @property
    def trust(self) -> str:
        """How far to trust the choice, as a sentence."""
        if doubt := self.doubt:
            return doubt
        count = len(self.choice.order)
        # As many random columns as all are all, so that comparison would say nothing.
        if self.choice.size < count and min(self.fold_sizes) < count:
            return verdict.trust(self.measure, self.lead("random"))
        if self.choice.table.target is None:
            return verdict.NO_CHOICE if self.choice.size == count else verdict.NO_CHOICE_IN_FOLDS
        lists = "all columns together" if min(self.fold_sizes) == count else verdict.scored(self.fold_sizes)
        return verdict.signal(self.measure, self.score().mean, self.lead("none"), lists)

    @property
    def added(self) -> str:
        """What the chosen columns add to those of ``keep``, as a sentence. Empty if there are none."""
        choice = self.choice
        if not (choice.options.keep and self.has_scores and choice.table.target is not None):
            return ""
        known = list(dict.fromkeys(choice.options.keep))
        return verdict.added(self.measure, self.score(), self.lead("known"), known)

    @cached_property
    def formula_check(self) -> FormulaCheck | None:
        """None if there is no formula, or held-out scores mean nothing."""
        if why_no_formula(self.choice) or not self.has_scores:
            return None
        added = {}
        if self.added and self.choice.options.metric is None:  # a validation knows no other metric
            added = {"known": self.score("known"), "lead": self.lead("known")}
        return check_formula(self.choice, self.fold_lists, added)

    @cached_property
    def story(self) -> Story:
        return Story(self.choice)

    @property
    def overview(self) -> str:
        """How far the kept and the needed columns agree. Empty if there are no standings."""
        short_names = self.short_list.names if self.short_list else []
        return self.story.overview(self.doubt is not None, short_names)

    @property
    def warnings(self) -> list[str]:
        """Those of the selection and of the standings, and one if other rows would have given other columns."""
        choice = self.choice
        warnings = [*choice.warnings, *self.story.warnings]
        shares = self.repeats[choice.chosen] / self.n_folds
        if shares.mean() >= _STABLE:
            return warnings
        shakiest = choice.chosen[np.argsort(shares, kind="stable")][: np.sum(shares < _STABLE)]
        names = [choice.table.names[place] for place in shakiest]
        return [*warnings, verdict.unstable(shares.mean(), names)]


def check_method(method: str, methods: Collection[str]) -> None:
    if method == "known" and method not in methods:
        raise ValueError("'known' stands for the kept columns alone, and none was given with keep.")
    check_name(method, methods, "method")


def quick_doubts(choice: Choice) -> list[str]:
    """Reasons for doubt from the trials that were made anyway, for a choice that gets no full check."""
    if choice.relatives.few_cases:
        return [verdict.FEW_CASES.format(choice.relatives.few_cases)]
    trials = choice.trials
    scored = trials.scores(trials.folds.outer, trials.sizes)["block"].unique()
    folds = [fold for fold in trials.folds.outer if fold.test in scored]
    if len(folds) < 2:
        return [
            "There are too few rows, groups or periods to tell whether the kept columns explain anything."
        ]
    if trials.table.target is None:
        count = len(choice.order)
        scores = choice.curve(trials.sizes).drop([0, count], errors="ignore")
        if len(scores) and np.all(scores - scores.index / count < _NEXT_TO_NOTHING):
            return [
                "The columns explain next to nothing of one another, so a few cannot stand in for the rest."
            ]
        lost = lost_columns(choice)
        return [verdict.not_rebuilt(lost)] if lost else []
    records = []
    for fold in folds:
        # The best of many sizes looks good by luck, so each fold takes the size that the others decide on.
        ranker, size = trials.decide([other for other in folds if other != fold])
        order = trials.orders(fold.train)[ranker]
        records.append(fold_records(trials, fold, [("selected", order[:size]), ("none", order[:0])]))
    doubt = Check(choice, pd.concat(records), np.zeros(0), {}).doubt
    return [doubt] if doubt else []


def why_unchecked(choice: Choice) -> str | None:
    """The reason, if these rows allow no check."""
    if len(choice.trials.table) < MIN_ROWS:
        return f"a held-out check needs at least {MIN_ROWS} rows."
    if choice.curve([choice.size]).isna().any():
        return "no fold has training rows and test rows that both vary in the target."
    return None


def check_choice(choice: Choice) -> Check:
    if reason := why_unchecked(choice):
        raise ValueError(f"The selection cannot be checked: {reason}")
    records, repeats, fold_lists = [], np.zeros(len(choice.order), int), {}
    for fold in choice.folds.outer:
        if choice.trials.orders(fold.train):
            subsets = fold_subsets(choice.trials, fold)
            scores = fold_records(choice.judging, fold, subsets)
            if scores["value"].notna().all():
                repeats[dict(subsets)["all"][: choice.size]] += 1
                fold_lists[fold] = dict(subsets)["selected"]
                records.append(scores)
        choice.trials.on_step()
    if not records:
        raise ValueError("The selection cannot be checked: the target does not vary within any fold.")
    return Check(choice, pd.concat(records, ignore_index=True), repeats, fold_lists)


def fold_subsets(trials: Trials, fold: Fold) -> list[tuple[str, np.ndarray]]:
    """Each method's columns, best first, from the fold's training rows alone. The size is decided there too."""
    orders = trials.orders(fold.train)
    is_open = len(trials.sizes) > 1 or len(orders) > 1
    ranker, size = trials.decide(trials.folds.inner(fold) if is_open else [])
    order, fit = orders[ranker], trials.fit(fold.train)
    standard = fit.coding.order(standard_order(fit.coding.X, fit.training.target))
    standard = trials.kept_first(standard, trials.screened(fold.train))
    subsets = [("selected", order[:size]), ("all", order), ("standard", standard[:size]), ("none", order[:0])]
    if len(trials.keep):
        subsets.append(("known", trials.keep))
    generator = np.random.default_rng([trials.options.seed, fold.test])
    for _ in range(_DRAWS):
        subsets.append(("random", trials.kept_first(generator.permutation(len(order)))[:size]))
    return subsets
