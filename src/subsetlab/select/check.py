"""Check a choice: repeat all of it within each fold, and score it on the rows that the fold left out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from subsetlab.basics.tasks import Task
from subsetlab.heldout.folds import Fold, Folds
from subsetlab.heldout.judge import Score
from subsetlab.heldout.sizes import by_block
from subsetlab.names import listed
from subsetlab.report.statistics import AHEAD, Estimate, estimate
from subsetlab.select import verdict
from subsetlab.select.choose import Choice
from subsetlab.select.stand_ins import rebuilt, stand_ins
from subsetlab.select.table import Table
from subsetlab.select.tasks import standard_order
from subsetlab.select.trials import Trials, usual_margin

MIN_ROWS = 15
METHODS = ("selected", "all", "standard", "random", "none")
_DRAWS = 8
#: A choice is unstable if, on average, a smaller share of the folds than this picks a kept column again.
_STABLE = 0.7
#: The one-sided 2.5% limit of the z statistic of changes, whose variance is up to 1.5 as two changes share a row.
_FOLLOWS_CHANGES = 2.4


@dataclass
class Check:
    """How a selection fares on rows that had no part in it.

    Attributes
    ----------
    scores : DataFrame
        The ``score`` and ``size`` of each ``method`` in each fold, which is numbered by ``seed``, and the fold's
        ``weight`` in a mean. The methods are "selected", "all", "standard" (scikit-learn's selector), "random"
        and "none".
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

    @property
    def task(self) -> Task:
        return self.choice.task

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

    @property
    def n_folds(self) -> int:
        return len(self._by_fold)

    @property
    def fold_sizes(self) -> list[int]:
        return self.records["size"][self.records["method"] == "selected"].tolist()

    @cached_property
    def measure(self) -> verdict.Measure:
        table, metric = self.choice.table, self.choice.options.metric
        return verdict.Measure.of(
            table.task, metric, usual_margin(table, metric, self._by_fold["none"].mean())
        )

    def score(self, method: str = "selected") -> Estimate:
        """A method's mean held-out score, with its 95% interval."""
        values = self._by_fold[method]
        highest = 0.0 if self.measure.name.startswith("neg_") else 1.0
        bounds = (-np.inf, highest if values.mean() <= highest else np.inf)
        return estimate(values, self.folds.test_share, bounds)

    def lead(self, method: str) -> Estimate:
        """The selection's lead over another method, paired by fold."""
        folds = self.folds
        if method == "all":
            return self._lead_over_all
        lead = estimate(self._by_fold["selected"] - self._by_fold[method], folds.test_share)
        if method != "none" or self.measure.name != "AUC" or self.n_folds < 2:
            return lead
        # Among few rows or groups, one column can fit the classes by luck. All folds then share that luck, and
        # agree. The AUC's variance under guessing is known, so the interval is at least as wide as guessing's.
        scored = self.choice.judging.table
        tests = [folds.test_rows(block) for block in self._by_fold.index]
        variance = np.mean([_guessing_variance(scored.take(rows), folds.groups[rows]) for rows in tests])
        overlap = folds.test_share / (1 - folds.test_share)
        half_width = max(lead.high - lead.mean, 1.96 * np.sqrt(variance * (1 / self.n_folds + overlap)))
        return Estimate(lead.mean, lead.mean - half_width, lead.mean + half_width)

    @cached_property
    def _lead_over_all(self) -> Estimate:
        """The folds may all decide on other sizes than the final one, so the interval spans that size's too."""
        choice, folds = self.choice, self.folds
        records = []
        for fold in folds.outer:
            if fold.test in self._by_fold.index:
                order = choice.trials.orders(fold.train)[choice.ranker_number]
                records.append(_records(choice.judging, fold, [("final", order[: choice.size])]))
        final = by_block(pd.concat(records), "method")["final"]
        # Where the target wanders, new rows are one more stretch, and as unlike the others as those are.
        test_share = 0.5 if choice.relatives.wanders else folds.test_share
        repeated, at_final_size = (
            estimate(scores - self._by_fold["all"], test_share)
            for scores in (self._by_fold["selected"], final)
        )
        return Estimate(
            repeated.mean, min(repeated.low, at_final_size.low), max(repeated.high, at_final_size.high)
        )

    @property
    def cost(self) -> str:
        """What keeping only the chosen columns costs against all columns, as a sentence."""
        choice, count = self.choice, len(self.choice.order)
        if choice.relatives.interpolated:
            return "That is withheld, as these rows cannot test each other."
        if choice.size == count:
            return verdict.no_cost(self.measure, self.score("all").mean, choice.options.size is None)
        sentences = [
            verdict.repeats(self.fold_sizes, choice.size),
            verdict.cost(self.measure, self.score().mean, self.lead("all"), count),
            *_lost_columns(choice),
        ]
        return " ".join(sentences)

    @property
    def doubt(self) -> str | None:
        """Why the kept columns cannot be said to carry signal, if that is so."""
        relatives = self.choice.relatives
        if relatives.interpolated:
            return verdict.INTERPOLATED.format(relatives.interpolated)
        if self.n_folds < 2:
            return "That is undecided: only one part of the rows could be held out, which gives no interval."
        if self.measure.word(self.lead("none")) != AHEAD:
            return verdict.no_signal(
                self.measure, self.score().mean, self.lead("none"), len(self.choice.order)
            )
        changes = self.records["changes"][self.records["method"] == "selected"]
        if relatives.wanders and changes.sum() / np.sqrt(self.n_folds) < _FOLLOWS_CHANGES:
            return verdict.DRIFT
        return None

    @property
    def trust(self) -> str:
        """How far to trust the choice, as a sentence."""
        if doubt := self.doubt:
            return doubt
        if self.choice.size < len(self.choice.order):
            return verdict.trust(self.measure, self.lead("random"))
        if self.choice.table.target is None:
            return "There is no choice to judge, as all columns together always rebuild themselves."
        gain = self.measure.difference(self.lead("none"))
        return f"The kept columns carry signal: they are ahead of using no column, by {gain}."

    @property
    def warnings(self) -> list[str]:
        """Those of the selection, and one if other rows would have given other columns."""
        choice = self.choice
        shares = self.repeats[choice.chosen] / self.n_folds
        if shares.mean() >= _STABLE:
            return choice.warnings
        shakiest = choice.chosen[np.argsort(shares, kind="stable")][: np.sum(shares < _STABLE)]
        return [
            *choice.warnings,
            f"The choice is unstable: with some rows left out, {shares.mean():.0%} of it is chosen again. "
            f"Other columns could take the place of {listed([choice.table.names[place] for place in shakiest], 3)}.",
        ]


def _guessing_variance(rows: Table, groups: np.ndarray) -> float:
    """Of the mean AUC, as in the Mann-Whitney test. A group whose rows are all of one class counts as one row."""
    assert rows.target is not None
    by_group = pd.DataFrame(rows.target.outputs).groupby(groups)
    positives = by_group.sum().to_numpy()
    negatives = by_group.size().to_numpy()[:, None] - positives
    is_pure = (positives == 0) | (negatives == 0)
    positives, negatives = (
        np.where(is_pure, counts > 0, counts).sum(axis=0) for counts in (positives, negatives)
    )
    pairs = positives * negatives
    variances = (positives + negatives + 1)[pairs > 0] / (12 * pairs[pairs > 0])
    return float(variances.mean() / len(variances)) if len(variances) else 0.0


def _lost_columns(choice: Choice) -> list[str]:
    """Without a target, a sentence on the columns that the kept ones do not rebuild, if there are any.

    Many columns that resemble each other can outweigh those in the score.
    """
    if choice.table.target is not None or choice.size == len(choice.order):
        return []
    variations = np.zeros((2, len(choice.order)))
    for fold in choice.folds.outer:
        fit = choice.trials.fit(fold.train)
        places = fit.coding.places
        coded = rebuilt(fit.coding.X, fit.tests[fold.test][0], np.flatnonzero(np.isin(places, choice.chosen)))
        variations += [np.bincount(places, values, len(choice.order)) for values in coded]
    explained, totals = variations
    lost = [choice.table.names[place] for place in choice.order if explained[place] < totals[place] / 2]
    return (
        [f"The kept columns rebuild less than half of {listed(lost)}; --keep adds a column."] if lost else []
    )


def quick_doubts(choice: Choice) -> list[str]:
    """Reasons for doubt from the trials that were made anyway, for a choice that gets no full check."""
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
        if len(scores) and np.all(scores - scores.index / count < 0.025):
            return [
                "The columns explain next to nothing of one another, so a few cannot stand in for the rest."
            ]
        return _lost_columns(choice)
    records = []
    for fold in folds:
        # The best of many sizes looks good by luck, so each fold takes the size that the others decide on.
        ranker, size = trials.decide([other for other in folds if other != fold])
        order = trials.orders(fold.train)[ranker]
        records.append(_records(trials, fold, [("selected", order[:size]), ("none", order[:0])]))
    doubt = Check(choice, pd.concat(records), np.zeros(0)).doubt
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
    records, repeats = [], np.zeros(len(choice.order), int)
    for fold in choice.folds.outer:
        if choice.trials.orders(fold.train):
            subsets = fold_subsets(choice.trials, fold)
            scores = _records(choice.judging, fold, subsets)
            if scores["value"].notna().all():
                repeats[dict(subsets)["all"][: choice.size]] += 1
                records.append(scores)
        choice.trials.on_step()
    if not records:
        raise ValueError("The selection cannot be checked: the target does not vary within any fold.")
    return Check(choice, pd.concat(records, ignore_index=True), repeats)


def fold_subsets(trials: Trials, fold: Fold) -> list[tuple[str, np.ndarray]]:
    """Each method's columns, best first, from the fold's training rows alone. The size is decided there too."""
    orders = trials.orders(fold.train)
    is_open = len(trials.sizes) > 1 or len(orders) > 1
    ranker, size = trials.decide(trials.folds.inner(fold) if is_open else [])
    order, fit = orders[ranker], trials.fit(fold.train)
    standard = fit.coding.order(standard_order(fit.coding.X, fit.training.target))
    standard = trials.kept_first(standard, trials.screened(fold.train))
    subsets = [("selected", order[:size]), ("all", order), ("standard", standard[:size]), ("none", order[:0])]
    generator = np.random.default_rng([trials.options.seed, fold.test])
    for _ in range(_DRAWS):
        subsets.append(("random", trials.kept_first(generator.permutation(len(order)))[:size]))
    return subsets


def _records(trials: Trials, fold: Fold, subsets: list[tuple[str, np.ndarray]]) -> pd.DataFrame:
    rows = [(fold.test, method, len(places), *trials.score(fold, places)) for method, places in subsets]
    return pd.DataFrame(rows, columns=["block", "method", "size", *Score._fields])
