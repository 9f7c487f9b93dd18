"""Find the few effects that explain the target best, and what could take the place of each column in them."""

import math
from dataclasses import dataclass

import numpy as np

from subsetlab.heldout.levels import irregularity
from subsetlab.selectors.base import descending
from subsetlab.selectors.discoveries.model import Fit, Model, link_terms
from subsetlab.selectors.discoveries.terms import Effect, Terms

#: Two columns are near copies if their ranks correlate at least so much.
NEAR_COPY = 0.9
#: A model has at most so many effects, and so many columns, and needs so many rows for each column.
_LARGEST_MODEL, _ROWS_A_COLUMN = 40, 8
#: A column that leads every other way to fill its place by these log odds is not tried again until the end.
_SETTLED = 10
_ROUNDS = 4
#: A round tries so many lines, curves and products. A column meets so many rivals, besides its near copies.
_SHORTLIST, RIVALS = 20, 16
#: It also tries so many numbers as codes, if luck would make one look like a code at most so often.
_CODES, _IRREGULAR = 3, 0.01
#: An effect of more terms is slow to try, and hard to imitate, so only the closest rivals take it over whole.
_FEW_TERMS = 8
#: Of more columns, only products with a column that is already in the model are sought.
_ALL_PAIRS = 1000
#: The log of the prior odds against each form.
_FORM_COSTS = {"line": 0.7, "curve": 0.7, "detail": 0.7, "levels": 2.0, "product": 5.0}


def columns_of(effects: list[Effect]) -> list[int]:
    return sorted({column for effect in effects for column in effect.columns})


def lines_of(columns: list[int]) -> list[Effect]:
    return [Effect("line", (column,)) for column in columns]


def substituted(effects: list[Effect], column: int, substitute: int, terms: Terms) -> list[Effect]:
    """The same effects, with another column in the place of this one."""
    # A number that could be the code of a category imitates it by its levels.
    could_be_code = terms.has_levels[substitute] and terms.n_values[substitute] <= terms.n_values[column]
    copies = []
    for form, columns in effects:
        if columns == (column,) and (terms.is_category[column] or form == "levels"):
            form = "levels" if could_be_code else "line"
        copies.append(Effect(form, tuple(sorted(substitute if one == column else one for one in columns))))
    return list(dict.fromkeys(copies))


@dataclass(frozen=True)
class Replacements:
    """Some columns are taken out of the model, and this holds the Bayes factor of each substitute for them."""

    #: The columns' effects, those that remain, the model of those, and the columns' fit in that model.
    own: list[Effect]
    others: list[Effect]
    model: Model
    fit: Fit
    #: All other columns, by how well they imitate those effects, and the near copies of the first column.
    rivals: list[int]
    copies: list[int]
    #: For each substitute: its effects, its column, its log Bayes factor and its log prior odds against.
    #: The first is the columns as they were. The last is no effect at all, and has the column -1.
    substitutes: list[list[Effect]]
    columns: np.ndarray
    evidence: np.ndarray
    costs: np.ndarray


class Search:
    """Adds the effects whose evidence outweighs their prior, and swaps columns for better ones, in turn.

    ``n_columns`` counts the columns that a screen left out too, as each had its chance to look needed by luck.
    """

    def __init__(self, terms: Terms, n_columns: int) -> None:
        self.terms, self.n_columns = terms, n_columns
        self.effects: list[Effect] = []
        self.model = Model(terms.outcome)
        self._settled: set[int] = set()
        for round_number in range(_ROUNDS):
            is_full = len(self.effects) >= _LARGEST_MODEL
            has_grown = not is_full and self._grow(self._shortlist(is_first=round_number == 0))
            if not has_grown and round_number > 0:
                break
            if self.effects:
                link = link_terms(Model(terms.outcome).plus(terms.of(lines_of(columns_of(self.effects)))))
                self.model = Model(terms.outcome).plus(np.vstack([terms.of(self.effects), link]))
            for column in columns_of(self.effects):
                self._swap(column)

    def _cost(self, effects: list[Effect]) -> float:
        """Every number of needed columns is as likely beforehand, and so is every choice of that many."""
        choices = math.comb(self.n_columns, len(columns_of(effects)))
        return math.log(choices) + sum(_FORM_COSTS[effect.form] for effect in effects)

    def costs(self, effects: list[Effect], additions: list[list[Effect]]) -> np.ndarray:
        return np.array([self._cost(effects + added) for added in additions]) - self._cost(effects)

    def _shortlist(self, is_first: bool) -> list[Effect]:
        effects = []
        for form, blocks in (("line", self.terms.lines), ("curve", self.terms.curves)):
            best = descending(self.model.evidence(blocks))[:_SHORTLIST]
            effects += [Effect(form, (int(column),)) for column in best]
        if not is_first:
            chosen, count = columns_of(self.effects), len(self.terms.lines)
            effects += [Effect(form, (column,)) for column in chosen for form in ("line", "curve", "detail")]
            effects += self._codes()
            effects += self._products(chosen)
            effects += self._products(list(range(count)) if count <= _ALL_PAIRS else [])
        return [effect for effect in dict.fromkeys(effects) if effect not in self.effects]

    def _codes(self) -> list[Effect]:
        """The numbers between whose levels the residuals differ in no order, as they do between sites."""
        columns = np.flatnonzero(self.terms.has_levels).tolist()
        residuals = (self.model.whitening @ self.model.residuals).T * np.sqrt(self.terms.outcome.n_rows)
        limit = _IRREGULAR / max(len(columns), 1)
        p_values = np.array([irregularity(self.terms.levels(column), residuals, limit) for column in columns])
        best = np.argsort(p_values, kind="stable")[:_CODES]
        return [Effect("levels", (columns[place],)) for place in best if p_values[place] < limit]

    def _products(self, firsts: list[int]) -> list[Effect]:
        """Of one of these columns and any other, those that correlate most with the residuals."""
        ranks = self.terms.ranks.astype(np.float32)
        residuals = (self.model.whitening @ self.model.residuals)[:3].astype(np.float32)
        fits = sum(((ranks[firsts] * residual) @ ranks.T) ** 2 for residual in residuals)
        fits = fits / np.maximum(ranks[firsts] ** 2 @ ranks.T**2, 1e-9)
        fits[np.arange(len(firsts)), firsts] = 0
        best = np.argpartition(-fits, min(_SHORTLIST, fits.size - 1), axis=None)[:_SHORTLIST]
        places, seconds = np.unravel_index(np.sort(best), fits.shape)
        pairs = [sorted((firsts[place], int(second))) for place, second in zip(places, seconds, strict=True)]
        return [Effect("product", (first, second)) for first, second in pairs if first != second]

    def _grow(self, shortlist: list[Effect]) -> bool:
        """Add the best effect for as long as one is worth its cost, and tell whether any was."""
        most_columns = min(_LARGEST_MODEL, self.terms.outcome.n_rows / _ROWS_A_COLUMN)
        blocks = {effect: self.terms.of([effect]) for effect in shortlist}
        n_before = len(self.effects)
        while open_effects := [
            effect for effect in blocks if len(columns_of([*self.effects, effect])) <= most_columns
        ]:
            gains = self.model.evidence([blocks[effect] for effect in open_effects], open_effects)
            gains -= self.costs(self.effects, [[effect] for effect in open_effects])
            if gains.max() <= 0 or len(self.effects) >= _LARGEST_MODEL:
                break
            best = open_effects[gains.argmax()]
            self.effects.append(best)
            self.model = self.model.plus(blocks.pop(best))
            for effect, gain in zip(open_effects, gains, strict=True):
                if gain < 0 and effect.form != "line":  # for speed; the next round looks at it again
                    del blocks[effect]
        return len(self.effects) > n_before

    def _swap(self, column: int) -> None:
        has_left = column not in columns_of(self.effects)  # with its partner in a product
        if has_left or column in self._settled:
            return
        tried = self.replacements([column])
        gains = tried.evidence - tried.costs
        if gains[0] > gains[tried.columns != column].max() + _SETTLED:
            self._settled.add(column)
        elif gains.max() > gains[0] + 1e-6:
            added = [effect for effect in tried.substitutes[gains.argmax()] if effect not in tried.others]
            self.effects = tried.others + added
            self.model = tried.model.plus(self.terms.of(added))

    def replacements(self, removed: list[int], n_lines: int = 0) -> Replacements:
        """For these columns of the model. So many of their rivals are also tried as a straight line."""
        terms, column = self.terms, removed[0]
        own = [effect for effect in self.effects if set(removed) & set(effect.columns)]
        others = [effect for effect in self.effects if effect not in own]
        own_terms = terms.of(own)
        model = self.model.plus(own_terms, sign=-1)

        fit = model.fit(own_terms)
        lost = fit.weights @ fit.left
        imitations = np.bincount(terms.owners, np.sum((terms.stacked @ lost.T) ** 2, axis=1))
        order = descending(imitations)
        rivals = order[~np.isin(order, removed)].tolist()
        correlations = np.abs(terms.ranks @ terms.ranks[column]) / terms.ranks.shape[1]
        copies = [int(copy) for copy in np.flatnonzero(correlations >= NEAR_COPY) if copy != column]

        tried = {tuple(own): column}
        if len(removed) == 1:
            closest = rivals[: RIVALS if len(own_terms) <= _FEW_TERMS else RIVALS // 4]
            tried |= {tuple(substituted(own, column, rival, terms)): rival for rival in [*closest, *copies]}
        for rival in [*removed, *rivals[: RIVALS // 2]]:
            tried |= {(Effect(form, (rival,)),): rival for form in ("line", "curve")}
        tried |= {(Effect("line", (rival,)),): rival for rival in rivals[:n_lines]}
        substitutes = [list(effects) for effects in tried]
        evidence = model.evidence([terms.of(effects) for effects in substitutes], list(tried))
        substitutes.append([])
        return Replacements(
            own=own,
            others=others,
            model=model,
            fit=fit,
            rivals=rivals,
            copies=copies,
            substitutes=substitutes,
            columns=np.array([*tried.values(), -1]),
            evidence=np.append(evidence, 0),
            costs=self.costs(others, substitutes),
        )
