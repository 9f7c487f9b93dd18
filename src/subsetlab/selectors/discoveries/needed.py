"""Find the needed columns of a table as it comes, with its cases, its dates and its grades."""

from dataclasses import replace

import numpy as np
from scipy import stats

from subsetlab.basics.preprocessing import dense, standardize, within_levels, without_gaps
from subsetlab.basics.targets import Target
from subsetlab.selectors.discoveries.findings import Findings, Request, examine
from subsetlab.selectors.discoveries.picks import USUAL_RATE, disjoint
from subsetlab.selectors.discoveries.rows import Rows, arranged, grouped_by_cases, with_relatives
from subsetlab.selectors.discoveries.times import may_confound

#: Classes may be grades if their order holds this share of what the related columns tell about them.
_ORDERED = 0.9


def find_needed(rows: Rows, request: Request, dates: list[np.ndarray]) -> Findings:
    """``dates`` are adjusted for like any column, but have no part in telling whether two rows are copies.

    In the findings they follow the columns of ``rows``. Past them may stand the order of the rows.
    """
    n_columns, n_times = rows.X.shape[1], len(rows.times)
    rows = arranged(replace(rows, times=[*rows.times, *dates]), request.seed)
    ungrouped = rows
    case_columns: list[int] = []
    if not request.independent_rows:
        rows, case_columns = grouped_by_cases(rows)
        rows = with_relatives(rows, request.seed)
    if rows.is_interpolated:
        return Findings([], np.ones(n_columns), np.ones(n_columns, bool), is_interpolated=True)
    findings = _in_best_reading(_with_times(rows, n_times), request, case_columns)

    if any(column < request.n_candidates for column in case_columns):
        # Where it makes the groups, a column has nothing left to explain. So it is judged as a plain category.
        plain = examine(ungrouped.sample(request.seed), request, [])
        own = [pick for pick in plain.picks if set(pick.members) & set(case_columns)]
        related = findings.related_q_values.copy()
        related[case_columns] = plain.related_q_values[case_columns]
        sure = [pick for pick in findings.picks if pick.q_value <= request.fdr]
        findings = replace(findings, picks=disjoint([*sure, *own, *findings.picks]), related_q_values=related)
    return findings


def _with_times(rows: Rows, n_times: int) -> Rows:
    """With a column for each date, and for the sequence. One that cannot confound is left blank."""
    times = rows.times[n_times:] + ([] if rows.sequence is None else [rows.sequence])
    columns = [one if may_confound(one, rows) else np.zeros(len(rows)) for one in times]
    return rows.with_columns(columns, is_category=False)


def _in_best_reading(rows: Rows, request: Request, left_out: list[int]) -> Findings:
    """Classes that may be grades are also read as a number, which asks less of the rows if their order is real."""
    findings = examine(rows, request, left_out)
    related = np.flatnonzero(findings.related_q_values <= USUAL_RATE)
    if len(rows.target.classes) <= 2 or not _may_be_ordered(rows.sample(request.seed), related):
        return findings
    as_number = examine(replace(rows, target=Target.of_number(rows.target.y)), request, left_out)
    if len(as_number.at(USUAL_RATE)) <= len(findings.at(USUAL_RATE)):
        return findings
    # A column that marks one grade in the middle is seen only in the classes.
    picks = [*as_number.picks, *findings.picks]
    picks.sort(key=lambda pick: (pick.q_value > request.fdr, len(pick.members)))
    better = np.minimum(as_number.related_q_values, findings.related_q_values)
    return replace(
        as_number,
        picks=disjoint(picks),
        related_q_values=np.minimum(2 * better, 1),  # Bonferroni's correction for two readings
        by_gaps=as_number.by_gaps + findings.by_gaps,
    )


def _may_be_ordered(rows: Rows, related: np.ndarray) -> bool:
    if not len(related):
        return True
    ranks = standardize(stats.rankdata(without_gaps(dense(rows.X[:, related])), axis=0))
    grades = standardize(stats.rankdata(rows.target.y)[:, None])
    between = np.sum((ranks - within_levels(rows.target.y, ranks)) ** 2)
    in_order = np.sum((grades.T @ ranks) ** 2) / len(rows)
    n_contrasts = len(rows.target.classes) - 1
    return bool(in_order - len(related) >= _ORDERED * (between - n_contrasts * len(related)))
