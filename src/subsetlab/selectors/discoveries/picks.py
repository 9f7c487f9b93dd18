"""Turn the evidence into picks: single columns where the rows allow, and else the smallest sets that are needed."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy import stats

from subsetlab.selectors.discoveries.evidence import Evidence, Examiner

#: A near copy is left out of a set only if it is less likely than this to be the needed one.
_RULED_OUT = 0.001
#: No pick is more likely to be false than so many times the rate, however sure the other picks are.
_MOST_DOUBT = 4
#: The test only guards against a wrong model, among picks that are already likely. So it may pass a higher rate.
_LENIENCE = 1.5
#: A pick that fails at this rate becomes a set, even where a higher rate is allowed.
USUAL_RATE = 0.1
#: A column that the regression passes at this rate needs no other trial, which saves most of the time.
_SURE = 0.001
#: A set is grown until it passes, so it must pass clearly: its doubt and its p-value count so many times.
_GROWN_DOUBT, _GROWN_P = 2, 10
#: So many columns are added at each step. Small sets are then cut down one column at a time.
_STEPS, _PRUNED = (1, 1, 1, 1, 2, 4, 8, 16, 16, 16), 8
#: A column covers others if it bears this share of their effect.
_COVERS = 0.01


class Pick(NamedTuple):
    """A column, or a set of which at least one is needed, and the lowest rate at which it is picked."""

    members: list[int]
    q_value: float


def make_picks(examiner: Examiner, regression_q_values: np.ndarray, fdr: float) -> list[Pick]:
    """Surest first, and no column in two. ``regression_q_values`` are a second way for a single column to pass."""
    rate = min(fdr, USUAL_RATE)
    singles = set(np.flatnonzero(regression_q_values <= rate).tolist())
    sure = {column for column in singles if regression_q_values[column] <= _SURE}
    weighed = _with_near_copies(examiner, singles, sure)
    picks = []
    for evidence, q_value in zip(weighed, _q_values(weighed, len(sure & {*examiner.modelled})), strict=True):
        if len(evidence.members) == 1:
            q_value = min(q_value, regression_q_values[evidence.members[0]])
        picks.append(Pick(evidence.members, q_value))
    singles |= {pick.members[0] for pick in picks if len(pick.members) == 1 and pick.q_value <= rate}

    sets = [pick for pick in picks if len(pick.members) > 1 and pick.q_value <= rate]
    for evidence, pick in zip(weighed, picks, strict=True):
        is_in_set = any(evidence.members[0] in other.members for other in sets)
        if pick.q_value > rate and not is_in_set and (grown := _grown(examiner, evidence, singles, rate)):
            sets = _joined(sets, grown)

    tested = [Pick([column], q_value) for column, q_value in enumerate(regression_q_values) if q_value < 1]
    return disjoint([*sets, *picks, *tested])


def disjoint(picks: list[Pick]) -> list[Pick]:
    """Those that share no column with an earlier one, surest first."""
    taken: set[int] = set()
    kept = []
    for pick in picks:
        if taken.isdisjoint(pick.members):
            taken.update(pick.members)
            kept.append(pick)
    return sorted(kept, key=lambda pick: pick.q_value)


def _with_near_copies(examiner: Examiner, singles: set[int], sure: set[int]) -> list[Evidence]:
    """For each column of the model that is not ``sure``, with those of its near copies that cannot be ruled out."""
    taken = {*examiner.modelled, *singles}
    weighed = []
    for column in sorted({*examiner.modelled} - sure):
        members = [column]
        if column not in singles:
            tried, posteriors = examiner.trial([column])
            copies = set(tried.copies) - taken
            members += [copy for copy in posteriors.index[posteriors >= _RULED_OUT] if copy in copies]
        taken.update(members)
        weighed.append(examiner.weigh(members))
    return weighed


def _q_values(weighed: list[Evidence], n_sure: int) -> np.ndarray:
    """A pick must pass both trials: by the mean doubt of the picks that are as sure, and by Benjamini and Hochberg."""
    q_values = np.ones(len(weighed))
    # Sure sets must not make up for doubtful single columns, as a user may take those alone.
    for is_set, sure in ((True, []), (False, [0.0] * n_sure)):
        places = [place for place, evidence in enumerate(weighed) if (len(evidence.members) > 1) == is_set]
        if places:
            doubts = np.array([weighed[place].doubt for place in places] + sure)
            mean_doubts = [doubts[doubts <= doubt].mean() for doubt in doubts]
            corrected = stats.false_discovery_control([weighed[place].p_value for place in places] + sure)
            bars = np.array([mean_doubts, doubts / _MOST_DOUBT, corrected / _LENIENCE])
            q_values[places] = bars.max(axis=0)[: len(places)]
    return np.minimum(q_values, 1)


def _grown_q_value(evidence: Evidence) -> float:
    return max(_GROWN_DOUBT * evidence.doubt, _GROWN_P * evidence.p_value)


def _grown(examiner: Examiner, evidence: Evidence, singles: set[int], rate: float) -> Pick | None:
    """Add the columns that cover these, until the group is clearly needed. One with a single pick would say nothing."""
    for count in _STEPS:
        added = _next_members(examiner, evidence, singles, rate, count)
        if not added:
            return None
        evidence = examiner.weigh(evidence.members + added)
        if _grown_q_value(evidence) <= rate:
            evidence = _pruned(examiner, evidence, rate)
            return Pick(evidence.members, _grown_q_value(evidence))
    return None


def _next_members(
    examiner: Examiner, evidence: Evidence, singles: Collection[int], rate: float, count: int
) -> list[int]:
    allowed_doubt = rate / _GROWN_DOUBT
    posteriors = evidence.posteriors.drop([-1, *singles], errors="ignore")
    lasting_doubt = evidence.doubt - posteriors.sum()
    if lasting_doubt <= allowed_doubt < evidence.doubt:  # the likeliest substitutes settle it
        doubts_before = evidence.doubt - posteriors.cumsum() + posteriors
        return posteriors.index[doubts_before > allowed_doubt].tolist()
    shares = examiner.covering(evidence).drop([*singles, *evidence.members], errors="ignore")
    if lasting_doubt > allowed_doubt:  # the model does well without them, so only its own columns can be why
        shares = shares[shares.index.isin(examiner.modelled)]
    return shares.index[shares >= _COVERS / count][:count].tolist()


def _pruned(examiner: Examiner, evidence: Evidence, rate: float) -> Evidence:
    """Without the members that the set can spare. A near copy that may be the needed column stays."""
    if len(evidence.members) > _PRUNED:
        return evidence
    tried, posteriors = examiner.trial(evidence.members)
    copies = [copy for copy in tried.copies if posteriors.get(copy, 0) >= _RULED_OUT]
    for member in evidence.members[-2::-1]:
        rest = [other for other in evidence.members if other != member]
        if member not in copies and len(rest) > 1 and not set(rest).isdisjoint(examiner.modelled):
            smaller = examiner.weigh(rest)
            if _grown_q_value(smaller) <= rate:
                evidence = smaller
    return evidence


def _joined(sets: list[Pick], new: Pick) -> list[Pick]:
    """Sets that share a column become one, so that keeping it keeps what each of them tells."""
    apart = []
    for pick in sets:
        if set(pick.members).isdisjoint(new.members):
            apart.append(pick)
        else:
            new = Pick(list(dict.fromkeys(pick.members + new.members)), min(pick.q_value, new.q_value))
    return [*apart, new]
