"""Try each column of the best model twice: against each rival alone, and against its rivals together."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special, stats

from subsetlab.basics.preprocessing import dense, without_gaps
from subsetlab.basics.targets import Target
from subsetlab.heldout.relatives import find_relatives
from subsetlab.selectors.discoveries.model import Model, link_terms, marginal_p_values
from subsetlab.selectors.discoveries.search import Search, Vacancy, columns_of, handed_over, lines_of
from subsetlab.selectors.discoveries.terms import MOST_LEVELS, Outcome, Terms

#: The search takes as many columns as have so many cells of terms (160 MB): those most related to the target.
_MOST_CELLS, _TERMS_A_NUMBER = 20_000_000, 8
#: With more columns than rows, the search misses needed columns, and one column can pass for two of those. The log
#: odds are then divided by this.
_WIDE_CAUTION = 1.5
#: A near copy is left out of a set only if it is less likely than this to be the needed one.
_RULED_OUT = 0.001
#: If the other columns leave less than this share of an effect, the search chose among many that are as good. The
#: p-value is then multiplied.
_LEAST_UNIQUE, _LOOK_ALIKES = 0.05, 30
#: In the test, other columns get a wider prior than in the search, so that shrinkage leaves little to make up.
_WIDER = 2
#: No pick is more likely to be false than so many times the rate, however sure the other picks are.
_MOST_DOUBT = 3


@dataclass(frozen=True)
class Findings:
    """What a table shows, for any rate of false picks."""

    #: Each pick is a column, or near copies with the likeliest first. No column is in two picks.
    picks: list[list[int]]
    #: For each pick, the lowest rate at which it is made.
    q_values: np.ndarray
    #: For each column, the lowest rate at which it counts as related to the target.
    related_q_values: np.ndarray

    def at(self, fdr: float) -> list[list[int]]:
        """The picks at this rate, surest first."""
        return [
            self.picks[place]
            for place in np.argsort(self.q_values, kind="stable")
            if self.q_values[place] <= fdr
        ]


def find_needed(
    X: Any, target: Target, groups: np.ndarray, is_category: np.ndarray, n_columns: int | None = None
) -> Findings:
    """``X`` is dense or sparse, and NaN is a gap. If a screen came before, ``n_columns`` is the number before it."""
    n_columns = n_columns or X.shape[1]
    outcome = Outcome(target, groups)
    if not outcome.outputs.any():  # no class has enough rows
        return Findings([], np.zeros(0), np.ones(X.shape[1]))
    if len(np.unique(groups)) < len(groups) and not outcome.is_averaged:  # a group can hold copies too
        families = find_relatives(without_gaps(X), target, np.arange(len(groups)), []).groups
        rows = np.sort(np.unique([groups, families, target.codes], axis=1, return_index=True)[1])
        X, target, groups = X[rows], target.take(rows), groups[rows]
        outcome = Outcome(target, groups)
    X = sparse.csc_array(X) if sparse.issparse(X) else X
    terms, kept, marginal = _screen(X, is_category, outcome)
    related = np.minimum(1, stats.false_discovery_control(marginal) * n_columns / X.shape[1])

    search = Search(terms, n_columns)
    if outcome.likeness and not outcome.is_averaged and search.effects:
        # What the model leaves may be more alike within a group than the target is.
        noise_share = outcome.within_groups(search.model.residuals) / outcome.within_groups(outcome.outputs)
        revised = Outcome(target, groups, noise_share)
        search = Search(Terms(dense(X[:, kept]), is_category[kept], revised), n_columns)
    picks, q_values = _picks(search)
    return Findings([kept[pick].tolist() for pick in picks], q_values, related)


def _picks(search: Search) -> tuple[list[list[int]], np.ndarray]:
    terms = search.terms
    taken = set(columns_of(search.effects))
    wide = Model(terms.outcome).plus(_WIDER * terms.of(search.effects + lines_of(sorted(taken))))
    caution = _WIDE_CAUTION if search.n_columns > terms.ranks.shape[1] else 1
    picks, doubts, p_values = [], [], []
    for column in sorted(taken):
        vacancy = search.vacancy(column)
        chances = _chances(vacancy, caution)
        copies = [copy for copy in chances.index if copy in vacancy.copies and copy not in taken]
        members = [column, *(copy for copy in copies if chances[copy] >= _RULED_OUT)]
        taken.update(members)
        picks.append(members)
        doubts.append(max(0, 1 - chances[members].sum()))
        p_values.append(_p_value(vacancy, members, terms, wide))
    # Sure sets must not make up for doubtful single columns, as a user may take those alone.
    q_values, is_set = np.ones(len(picks)), np.array([len(pick) > 1 for pick in picks], bool)
    for is_of_kind in (is_set, ~is_set):
        q_values[is_of_kind] = _q_values(np.array(doubts)[is_of_kind], np.array(p_values)[is_of_kind])
    return picks, q_values


def _screen(X: Any, is_category: np.ndarray, outcome: Outcome) -> tuple[Terms, np.ndarray, np.ndarray]:
    """The terms of the columns that fit in memory, those columns, and every column's marginal p-value."""
    cells = np.full(X.shape[1], _TERMS_A_NUMBER * X.shape[0])
    for column in np.flatnonzero(is_category):
        cells[column] = min(len(np.unique(dense(X[:, [column]]))), MOST_LEVELS) * X.shape[0]
    parts = np.cumsum(cells) // _MOST_CELLS
    marginal = np.empty(X.shape[1])
    for part in np.unique(parts):
        kept = np.flatnonzero(parts == part)
        terms = Terms(dense(X[:, kept]), is_category[kept], outcome)
        marginal[kept] = marginal_p_values(outcome, terms.curves)
    if len(kept) < X.shape[1]:
        order = np.argsort(marginal, kind="stable")
        kept = np.sort(order[np.cumsum(cells[order]) <= _MOST_CELLS])
        terms = Terms(dense(X[:, kept]), is_category[kept], outcome)
    return terms, kept, marginal


def _variances(effect: np.ndarray, residuals: np.ndarray, model: Model) -> tuple[float, float]:
    """Of the sum of ``effect * residuals``: for equally noisy, independent rows, and as the groups show it."""
    leverages = model.leverages
    freedom = max(model.outcome.n_rows - leverages.sum(), 1)
    usual = np.sum(effect @ effect.T * (residuals @ residuals.T)) / freedom
    products = np.sum(effect * residuals, axis=0) / np.sqrt(1 - leverages)
    return max(usual, 1e-300), np.sum((model.outcome.members @ products) ** 2)


def _chances(vacancy: Vacancy, caution: float) -> pd.Series:
    """For each column, highest first, the posterior probability that the place is its own."""
    model, effect = vacancy.model, vacancy.fit.weights @ vacancy.fit.left
    usual, shown = _variances(effect, model.whitening @ model.residuals - effect, model)
    # The evidence counts for less where the rows that give it are noisier than others, or depend on each other.
    log_odds = vacancy.evidence / max(1, shown / usual) - vacancy.costs
    chances = special.softmax(log_odds / caution)
    return pd.Series(chances).groupby(vacancy.holders).sum().sort_values(ascending=False, kind="stable")


def _p_value(vacancy: Vacancy, members: list[int], terms: Terms, wide: Model) -> float:
    """A test of whether the part of the column's effect that no other columns imitate still follows the target."""
    outcome, without = terms.outcome, vacancy.model
    rivals = [rival for rival in vacancy.rivals if rival not in members][: int(outcome.n_rows / 12) + 1]
    imitations = [one for rival in rivals[:2] for one in handed_over(vacancy.own, members[0], rival)]
    model = wide.plus(_WIDER * terms.of(vacancy.own + lines_of(members[:1])), sign=-1)
    model = model.plus(_WIDER * terms.of(lines_of(rivals) + imitations))
    straight = Model(outcome).plus(terms.of(lines_of(sorted({*columns_of(vacancy.others), *rivals}))))
    model = model.plus(np.vstack([link_terms(straight), link_terms(model)]))

    own_terms, fitted, weights, covariance = vacancy.fit
    unique = model.unexplained(own_terms)
    # Each row is judged by the weights that the other rows give, or noise would confirm itself.
    misses = without.whitening @ without.residuals - weights @ fitted
    effect = weights @ unique - misses * np.sum(unique * (covariance @ fitted), axis=0)
    residuals = without.whitening @ model.residuals
    p_value = stats.norm.sf(np.sum(effect * residuals) / np.sqrt(max(_variances(effect, residuals, model))))

    is_rebuilt = np.sum((weights @ unique) ** 2) < _LEAST_UNIQUE * np.sum((weights @ own_terms) ** 2)
    return min(1.0, p_value * _LOOK_ALIKES) if is_rebuilt else p_value


def _q_values(doubts: np.ndarray, p_values: np.ndarray) -> np.ndarray:
    """A pick must pass both trials: by the mean doubt of the picks that are as sure, and by Benjamini and Hochberg."""
    if not len(doubts):
        return doubts
    mean_doubts = np.array([doubts[doubts <= doubt].mean() for doubt in doubts])
    return np.max([mean_doubts, doubts / _MOST_DOUBT, stats.false_discovery_control(p_values)], axis=0)
