"""Confirm the picks for a survival target in a Cox model.

The search sees martingale residuals, which depend on a row's follow-up as well as on its hazard. So beside strong
effects, a column that only sets the follow-up looks needed. Cox's likelihood is not misled by that.
"""

from functools import cache

import numpy as np
from scipy import stats

from subsetlab.basics.preprocessing import dense
from subsetlab.basics.survival import RiskSets
from subsetlab.heldout.cox import RidgeCox
from subsetlab.selectors.discoveries.picks import USUAL_RATE, Pick, disjoint
from subsetlab.selectors.discoveries.rows import Rows
from subsetlab.selectors.discoveries.search import columns_of, lines_of
from subsetlab.selectors.discoveries.terms import Effect, Outcome, Terms

#: A ridge penalty that only keeps the weight of a value without any event finite.
_PENALTY = 1.0


def confirmed(picks: list[Pick], effects: list[Effect], rows: Rows, searched: np.ndarray) -> list[Pick]:
    """Each pick must also pass a likelihood-ratio test, given the search's other ``effects`` and the other picks.

    Picks and effects number their columns among the ``searched`` ones.
    """
    columns = sorted({*columns_of(effects), *(pick.members[0] for pick in picks)})
    used = searched[columns]
    terms = Terms(dense(rows.X[:, used]), rows.is_category[used], Outcome(rows.target, np.arange(len(rows))))
    design_effect = Outcome(rows.target, rows.groups).design_effect

    @cache
    def fitted(model: frozenset[Effect]) -> tuple[float, int]:
        """The log likelihood, and the degrees of freedom."""
        renumbered = [Effect(form, tuple(map(columns.index, own))) for form, own in sorted(model)]
        design = np.vstack([np.zeros(len(rows)), terms.of(renumbered)]).T  # never without a column
        log_hazards = RidgeCox(_PENALTY).fit(design, rows.target.y).predict(design)
        return RiskSets(rows.target.y).log_likelihood(log_hazards), np.linalg.matrix_rank(design)

    held = effects + lines_of([members[0] for members, q_value in picks if q_value <= USUAL_RATE])
    p_values = []
    for members, _ in picks:
        others = frozenset(effect for effect in held if set(effect.columns).isdisjoint(members))
        # A product with another column does not count: an effect that fades is stronger where the follow-up is short.
        own = [effect for effect in held if set(effect.columns) <= set(members)] or lines_of(members[:1])
        gain, freedom = np.subtract(fitted(others.union(own)), fitted(others))
        p_values.append(stats.chi2.sf(2 * gain / design_effect, max(freedom, 1)))
    q_values = np.maximum([pick.q_value for pick in picks], stats.false_discovery_control(p_values))
    return disjoint([Pick(pick.members, q_value) for pick, q_value in zip(picks, q_values, strict=True)])
