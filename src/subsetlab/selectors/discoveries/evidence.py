"""How sure it is that a group of columns is needed: against each rival alone, and against its rivals together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

from subsetlab.selectors.discoveries.model import Model, link_terms, variances
from subsetlab.selectors.discoveries.search import (
    RIVALS,
    Replacements,
    Search,
    columns_of,
    lines_of,
    substituted,
)
from subsetlab.selectors.discoveries.terms import Effect

#: With more columns than rows, the search misses needed columns, and one column can pass for two of those. The log
#: odds are then divided by the first number, and the doubt is multiplied by the second.
_WIDE_CAUTION, _WIDE_DOUBT = 1.5, 4
#: There, so many rivals are tried, as their small chances add up.
_WIDE_RIVALS = 200
#: If the other columns leave less than this share of an effect, the search chose among many that are as good. The
#: p-value is then multiplied.
LEAST_UNIQUE, LOOK_ALIKES = 0.05, 30
#: In the test, other columns get a wider prior than in the search, so that shrinkage leaves little to make up.
_WIDER = 2
_ROWS_A_RIVAL = 12
#: A Bayes factor below 3 is "not worth more than a bare mention" (Kass and Raftery, 1995).
_WORTH_A_MENTION = np.log(3)


@dataclass(frozen=True)
class Evidence:
    """For the claim that at least one of the ``members`` is needed."""

    members: list[int]
    #: The posterior probability that another column, or none, should stand in their place.
    doubt: float
    #: Of a test of whether the part of their effect that no other columns imitate still follows the target.
    p_value: float
    #: The posterior probability of each other column, highest first. The column -1 stands for none.
    posteriors: pd.Series
    #: The columns that were held against them in the test.
    adjusted: list[Effect]


class Examiner:
    """Weighs groups of columns, each of which holds at least one column of the search's model."""

    def __init__(self, search: Search) -> None:
        self.search, self.terms = search, search.terms
        self.modelled = columns_of(search.effects)
        terms = self.terms.of(search.effects + lines_of(self.modelled))
        self._wide_model = Model(self.terms.outcome).plus(_WIDER * terms)
        self._is_wide = search.n_columns > self.terms.ranks.shape[1]
        self._trials: dict[tuple[int, ...], tuple[Replacements, pd.Series]] = {}

    def trial(self, members: list[int]) -> tuple[Replacements, pd.Series]:
        """The members' replacements and, highest first, each column's posterior probability of taking their place."""
        removed = tuple(member for member in members if member in self.modelled)
        if removed not in self._trials:  # only the last is kept, as each holds a model
            tried = self.search.replacements(list(removed), _WIDE_RIVALS if self._is_wide else 0)
            self._trials = {removed: (tried, self._posteriors(tried, list(removed)))}
        return self._trials[removed]

    def _posteriors(self, tried: Replacements, removed: list[int]) -> pd.Series:
        evidence, costs, columns = tried.evidence, tried.costs, tried.columns
        if self._is_wide:
            pair_evidence, pair_costs, credited = self._pairs(tried, removed)
            evidence, costs = np.append(evidence, pair_evidence), np.append(costs, pair_costs)
            columns = np.append(columns, credited)
        model, effect = tried.model, tried.fit.weights @ tried.fit.left
        usual, robust = variances(effect, model.whitening @ model.residuals - effect, model)
        # The evidence counts for less where the rows that give it are noisier than others, or depend on each other.
        log_odds = evidence / max(1, robust / usual) - costs
        posteriors = special.softmax(log_odds / (_WIDE_CAUTION if self._is_wide else 1))
        return pd.Series(posteriors).groupby(columns).sum().sort_values(ascending=False, kind="stable")

    def _pairs(self, tried: Replacements, removed: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The evidence and the cost of each two rivals as the substitute, and the one of them that gets the credit.

        A column that resembles the sum of two needed ones fits as well as they do, at half their cost.
        """
        rivals = [rival for rival in tried.rivals[:_WIDE_RIVALS] if rival not in self.modelled]
        columns = np.array([column for column in removed + rivals if not self.terms.is_category[column]], int)
        if len(columns) < 2:
            return np.zeros(0), np.zeros(0), columns[:0]
        pairs = np.column_stack(np.triu_indices(len(columns), k=1))
        evidence = tried.model.pair_evidence(self.terms.single_lines(columns.tolist()), pairs)
        (cost,) = self.search.costs(tried.others, [lines_of(columns[:2].tolist())])
        # A set needs only one of the two, so the credit goes to the one that is in more of the good pairs.
        inclusions = np.bincount(pairs.ravel(), np.repeat(special.softmax(evidence), 2))
        inclusions[np.isin(columns, removed)] = np.inf
        credited = np.where(inclusions[pairs[:, 0]] >= inclusions[pairs[:, 1]], pairs[:, 0], pairs[:, 1])
        return evidence, np.full(len(pairs), cost), columns[credited]

    def weigh(self, members: list[int]) -> Evidence:
        tried, posteriors = self.trial(members)
        posteriors = posteriors.drop(members, errors="ignore")
        posteriors = posteriors * (_WIDE_DOUBT if self._is_wide else 1)
        n_rivals = min(RIVALS, int(self.terms.outcome.n_rows / _ROWS_A_RIVAL) + 1)
        closest = tried.rivals[: n_rivals + len(members)]
        rivals = [rival for rival in closest if rival not in members][:n_rivals]
        removed = [member for member in members if member in self.modelled]
        imitations = lines_of(rivals)
        for rival in rivals[:2]:
            copies = tried.own
            for column in removed:
                copies = substituted(copies, column, rival, self.terms)
            imitations += copies
        p_value = self._p_value(tried, removed, rivals, imitations)
        return Evidence(members, float(posteriors.sum()), p_value, posteriors, tried.others + imitations)

    def _p_value(
        self, tried: Replacements, removed: list[int], rivals: list[int], imitations: list[Effect]
    ) -> float:
        terms, without = self.terms, tried.model
        model = self._wide_model.plus(_WIDER * terms.of(tried.own + lines_of(removed)), sign=-1)
        model = model.plus(_WIDER * terms.of(imitations))
        straight = Model(terms.outcome).plus(terms.of(lines_of(sorted({*columns_of(tried.others), *rivals}))))
        model = model.plus(np.vstack([link_terms(straight), link_terms(model)]))

        own_terms, fitted, weights, covariance = tried.fit
        unique = model.unexplained(own_terms)
        # Each row is judged by the weights that the other rows give, or noise would confirm itself.
        errors = without.whitening @ without.residuals - weights @ fitted
        effect = weights @ unique - errors * np.sum(unique * (covariance @ fitted), axis=0)
        residuals = without.whitening @ model.residuals
        standard_error = np.sqrt(max(variances(effect, residuals, model)))
        p_value = stats.norm.sf(np.sum(effect * residuals) / standard_error)

        is_rebuilt = np.sum((weights @ unique) ** 2) < LEAST_UNIQUE * np.sum((weights @ own_terms) ** 2)
        return min(1.0, p_value * LOOK_ALIKES) if is_rebuilt else p_value

    def covering(self, evidence: Evidence) -> pd.Series:
        """For each column that was held against the members, highest first, the share of their effect that it bears."""
        tried, _ = self.trial(evidence.members)
        effect = tried.fit.weights @ tried.fit.terms
        effects = list(dict.fromkeys(evidence.adjusted))
        blocks = [_WIDER * self.terms.of([one]) for one in effects]
        stacked = np.vstack([effect[:0], *blocks])
        weights = np.linalg.solve(stacked @ stacked.T + np.eye(len(stacked)), stacked @ effect.T)
        parts: dict[int, np.ndarray] = {}
        ends = np.cumsum([len(block) for block in blocks], dtype=int)
        for one, block, end in zip(effects, blocks, ends, strict=True):
            for column in one.columns:
                parts[column] = parts.get(column, 0) + weights[end - len(block) : end].T @ block
        shares = pd.Series({column: np.sum(part**2) for column, part in parts.items()}, dtype=float)
        return (shares / max(np.sum(effect**2), 1e-300)).sort_values(ascending=False, kind="stable")

    def rests_on_gaps(self, column: int) -> bool:
        """Whether the column's gaps tell about the target, and its values add nothing to them."""
        if not self.terms.gaps[column].any():
            return False
        model = self.trial([column])[0].model if column in self.modelled else self.search.model
        gaps = self.terms.of([Effect("gaps", (column,))])
        own = [effect for effect in self.search.effects if column in effect.columns] or lines_of([column])
        (of_gaps,) = model.evidence([gaps])
        (of_values,) = model.plus(_WIDER * gaps).evidence([self.terms.of(own)])
        return bool(of_values < min(of_gaps, _WORTH_A_MENTION))
