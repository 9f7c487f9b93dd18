"""The entrants on raw tables. Each names its picks at the usual rate, which is the default of ``TableSelector``.

The rivals are told what an analyst would know: which columns name a batch, which are IDs or dates, and that grades
are ordered. ``TableSelector`` is told nothing.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

from subsetlab.select import TableSelector

from needed.experiment.planted_frames import RawProblem, gaps_of
from needed.experiment.real_tables import RATE
from needed.experiment.regression import FORMS, Expansion, dummies, line, p_values

#: By method, the names in each pick. None if the method withholds its answer. One that cannot run is left out.
RawAnswers = dict[str, list[list[str]] | None]


def terms(problem: RawProblem, expand: Expansion) -> dict[str, np.ndarray]:
    """Each column's terms in a regression. Gaps are filled by the median, and get a flag under a name of their own."""
    blocks = {}
    for name, column in problem.frame.items():
        if name in problem.set_aside and name not in problem.batches:
            continue
        if name in problem.batches or not pd.api.types.is_numeric_dtype(column):
            blocks[name] = dummies(column.to_numpy())
            continue
        blocks[name] = expand(column.fillna(column.median()).to_numpy(float))
        if column.hasnans:
            blocks[gaps_of(name)] = dummies(column.isna().to_numpy())
    return blocks


def _modelled_target(problem: RawProblem) -> np.ndarray:
    """Whole numbers are ordered grades, and so a number."""
    return problem.y.astype(float) if problem.y.dtype.kind == "i" else problem.y


def _corrected(problem: RawProblem, by_name: pd.Series) -> list[list[str]]:
    """The picks of Benjamini and Hochberg, among the columns that are not set aside."""
    tested = by_name.drop(problem.set_aside, errors="ignore").fillna(1)
    return [[name] for name in tested.index[stats.false_discovery_control(tested) <= RATE]]


def table_selector(problem: RawProblem) -> RawAnswers:
    # The standings do not depend on how many columns are kept, and a given number saves the search for one.
    selector = TableSelector(n_features_to_select=1).fit(problem.frame, problem.y)
    standings = selector.standings_
    if set(standings.values()) == {"withheld"}:
        return {"table_selector": None}
    by_values = [[name] for name in standings if standings[name] == "needed"]
    by_gaps = [[gaps_of(name)] for name in standings if standings[name] == "needed for its gaps"]
    return {"table_selector": by_values + by_gaps + selector.sets_}


def raw_regression(problem: RawProblem) -> RawAnswers:
    answers: RawAnswers = {}
    for method, expand in FORMS.items():
        blocks = terms(problem, expand)
        found = p_values(list(blocks.values()), _modelled_target(problem))
        if found is not None:
            answers[method] = _corrected(problem, pd.Series(found, list(blocks)))
    return answers


def raw_marginal(problem: RawProblem) -> RawAnswers:
    """A test of each column alone: of its ranks if it is a number, and of its values if it is a category."""
    y = _modelled_target(problem)
    outcomes = line(stats.rankdata(y)) if y.dtype.kind == "f" else dummies(y)
    blocks = terms(problem, lambda values: line(stats.rankdata(values)))
    found = {name: _association(block, outcomes) for name, block in blocks.items()}
    return {"marginal": _corrected(problem, pd.Series(found))}


def _association(block: np.ndarray, outcomes: np.ndarray) -> float:
    """The p-value of the summed squares of the canonical correlations.

    With ranks and dummies on either side, that is the test of Spearman, of Kruskal and Wallis, or of Pearson.
    """
    if not block.std(axis=0).any():
        return 1.0
    first, second = (np.linalg.qr(side - side.mean(axis=0)).Q for side in (block, outcomes))
    statistic = (len(block) - 1) * np.sum((first.T @ second) ** 2)
    return stats.chi2.sf(statistic, block.shape[1] * outcomes.shape[1])


def raw_baselines(problem: RawProblem) -> RawAnswers:
    """All columns that are not set aside, and as many random ones as are needed, or one if none is."""
    names = problem.frame.columns.drop(problem.set_aside).tolist()
    drawn = np.random.permutation(names)[: max(1, len(problem.needed))].tolist()
    return {"all": [[name] for name in names], "random": [[name] for name in drawn]}


RAW_ENTRANTS: dict[str, Callable[[RawProblem], RawAnswers]] = {
    "table_selector": table_selector,
    "regression": raw_regression,
    "marginal": raw_marginal,
    "baselines": raw_baselines,
}
