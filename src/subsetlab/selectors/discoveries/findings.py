"""From arranged rows to their picks: search, test, and take back what the rows cannot show."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse, stats

from subsetlab.basics.preprocessing import dense, without_gaps
from subsetlab.basics.tasks import Task
from subsetlab.heldout.relatives import find_relatives
from subsetlab.selectors.discoveries.evidence import Examiner
from subsetlab.selectors.discoveries.hazards import confirmed
from subsetlab.selectors.discoveries.picks import Pick, make_picks
from subsetlab.selectors.discoveries.regression import Tests, regression_tests
from subsetlab.selectors.discoveries.rows import Rows
from subsetlab.selectors.discoveries.screen import screen
from subsetlab.selectors.discoveries.search import Search
from subsetlab.selectors.discoveries.terms import Outcome, Terms
from subsetlab.selectors.discoveries.times import wandering_columns

#: Groups that raise variances by at most this factor are left out of a logistic model.
_SLIGHT_DESIGN_EFFECT = 1.1


@dataclass(frozen=True)
class Findings:
    """What a table shows."""

    #: Surest first. No column is in two.
    picks: list[Pick]
    #: For each column, the lowest rate at which it counts as related to the target.
    related_q_values: np.ndarray
    #: A mask of the columns on which rows that depend on each other allow no verdict.
    withheld: np.ndarray
    #: The single picks whose evidence lies in where their gaps are.
    by_gaps: list[int] = field(default_factory=list)
    is_interpolated: bool = False

    def at(self, fdr: float) -> list[list[int]]:
        return [pick.members for pick in self.picks if pick.q_value <= fdr]


@dataclass(frozen=True)
class Request:
    fdr: float
    seed: int
    #: The first so many columns can be chosen. The others are only adjusted for.
    n_candidates: int
    #: How many columns a screen left out. Each had its chance to look needed by luck.
    n_left_out: int = 0
    #: Whether to take the rows as separate cases, but for the groups that are given.
    independent_rows: bool = False


def examine(rows: Rows, request: Request, left_out: list[int]) -> Findings:
    """``left_out`` are columns that the groups already account for."""
    n_all = rows.X.shape[1]
    n_columns = n_all + request.n_left_out
    related, withheld = np.ones(n_all), np.zeros(n_all, bool)
    used = np.setdiff1d(np.arange(n_all), left_out)
    if not len(used) or not Outcome(rows.target, rows.groups).outputs.any():  # or no class has enough rows
        return Findings([], related, withheld)
    rows = _without_copies(replace(rows, X=rows.X[:, used], is_category=rows.is_category[used]))
    searched = rows.sample(request.seed)
    search, kept, marginal, noise_share = _search(searched, n_columns)

    q_values = np.ones(len(kept))
    if len(kept) == len(used) and (tests := _regression(rows, search, noise_share)):
        q_values = tests.q_values
        marginal = marginal if searched is rows else tests.marginal_p_values
    related[used] = np.minimum(1, stats.false_discovery_control(marginal) * n_columns / n_all)
    examiner = Examiner(search)
    picks = make_picks(examiner, q_values, request.fdr)
    if picks and rows.target.task == Task.SURVIVAL:
        picks = confirmed(picks, search.effects, rows, kept)
    singles = [pick.members[0] for pick in picks if len(pick.members) == 1 and pick.q_value <= request.fdr]
    by_gaps = [int(used[kept[column]]) for column in singles if examiner.rests_on_gaps(column)]
    picks = [Pick(used[kept[pick.members]].tolist(), pick.q_value) for pick in picks]

    withheld[used] = wandering_columns(searched, search, kept)
    picks = [pick for pick in picks if not withheld[pick.members].any()]
    related[withheld] = 1
    return Findings(picks, related, withheld, by_gaps)


def _regression(rows: Rows, search: Search, noise_share: float) -> Tests | None:
    outcome = Outcome(rows.target, rows.groups, noise_share)
    if rows.target.classes and outcome.correlation:  # a logistic model takes its rows as separate cases
        if outcome.is_averaged:
            rows = rows.take(np.unique(rows.groups, return_index=True)[1])
        elif outcome.design_effect > _SLIGHT_DESIGN_EFFECT:
            return None
        outcome = Outcome(rows.target, np.arange(len(rows)))
    if not outcome.outputs.any():
        return None
    return regression_tests(rows.X, rows.is_category, outcome, search.effects)


def _without_copies(rows: Rows) -> Rows:
    """A group can hold copies too, which would pass for rows without noise."""
    if len(np.unique(rows.groups)) == len(rows) or Outcome(rows.target, rows.groups).is_averaged:
        return rows
    families = find_relatives(without_gaps(rows.X), rows.target, np.arange(len(rows)), []).groups
    _, firsts = np.unique([rows.groups, families, rows.target.codes], axis=1, return_index=True)
    return rows.take(np.sort(firsts))


def _search(rows: Rows, n_columns: int) -> tuple[Search, np.ndarray, np.ndarray, float]:
    """The search, its columns, every column's marginal p-value, and the share of noise within the groups."""
    X = sparse.csc_array(rows.X) if sparse.issparse(rows.X) else rows.X
    outcome = Outcome(rows.target, rows.groups)
    terms, kept, marginal = screen(X, rows.is_category, outcome)
    search, noise_share = Search(terms, n_columns), 1.0
    if outcome.correlation and not outcome.is_averaged and search.effects:
        # What the model leaves may be more alike within a group than the target is.
        noise_share = outcome.within_groups(search.model.residuals) / outcome.within_groups(outcome.outputs)
        revised = Outcome(rows.target, rows.groups, noise_share)
        search = Search(Terms(dense(X[:, kept]), rows.is_category[kept], revised), n_columns)
    return search, kept, marginal, noise_share
