"""A league of methods on many tables, in which each family of tables is one observation."""

from dataclasses import replace

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import Estimate, estimate
from subsetlab.league import intervals
from subsetlab.league.coverage import BASELINES
from subsetlab.league.duels import Duel, duel, outcomes
from subsetlab.league.means import JUDGES
from subsetlab.league.scores import TableScores
from subsetlab.names import check_name
from subsetlab.report.significance import across_datasets
from subsetlab.report.tables import estimates

#: For a caption, what ``League`` does about a table that a method did not finish.
UNFINISHED = (
    "On a table that it did not finish, a method gets the score of random subsets, a stability of 0, and the "
    "whole time limit."
)


class League(TableScores):
    """How methods stand among each other.

    On each table, every method duels with every other one but the baselines "random" and "all". The higher
    score wins, and a gap under ``TIE`` gives each a half. Methods are ranked by the share of duels that they win.
    The baselines duel with the same field, but take no place.

    Tables of one family are not independent. So every summary first averages within each family and then counts
    each family once, in the estimate as in its interval.

    Every summary is over the same tables. Where a method has a row without a score, because it failed or ran out
    of time, it gets the scores of random subsets, the stability of chance, and the whole time limit. A method that
    has no row for some table or size was never asked to run there. It changes no number of the league, and is
    found under ``partial_entries``. A league without random subsets keeps to the tables that all its methods finished.

    Parameters
    ----------
    means : DataFrame
        One row for each ``dataset`` and ``selector``, and perhaps each ``size``, as ``benchmark_means`` gives
        them. Without a column ``family``, each table is a family of its own.
    focus : str, default=None
        The selector that the others are compared with, in the methods that speak of the focus. The league keeps to
        the tables and sizes that it and the baselines entered.
    tables : collection of str, default=None
        The tables that count. If None, those that more than half of the usual number of methods entered.

    Examples
    --------
    >>> from subsetlab.chapter import League, benchmark_means
    >>> league = League(benchmark_means("classes"), focus="all")
    >>> league.lead_of("random").low > 0
    True
    >>> league.versus("random", "all").verdict
    'behind'
    """

    def relative_time(self, reference: str | None = None) -> pd.Series:
        """Each method's median of ``time_ratios``, as an ``Estimate``. A family counts with its geometric mean."""
        logarithms = self._estimates(np.log(self.time_ratios(reference)), intervals.median)
        return logarithms.map(lambda found: Estimate(*np.exp([found.mean, found.low, found.high]).tolist()))

    def table_shares(self, value: str = "score") -> pd.DataFrame:
        """Tables by methods: the share of its duels that the method won there, in per cent."""
        points = self.points(value)
        in_field = points.columns.isin(self._field)
        scores = points.to_numpy()
        results = outcomes(scores[:, :, None] - scores[:, None, in_field])
        won = results.sum(axis=2) - 0.5 * in_field  # less the tie with itself
        opponents = pd.Series(in_field.sum() - in_field, points.columns)
        return 100 * pd.DataFrame(won, points.index, points.columns) / opponents

    def _order(self, value: str = "score") -> list[str]:
        """Every method, strongest first."""
        return list(self._once(League._sorted, value))

    def _sorted(self, value: str) -> list[str]:
        """The mean score decides between equal shares. A method without an opponent has an even share."""
        keys = {
            "share": self._by_family(self.table_shares(value)).mean().fillna(50).round(9),
            "points": self._by_family(self.points(value)).mean(),
        }
        return list(pd.DataFrame(keys).sort_values(list(keys), ascending=False).index)

    def ranking(self, value: str = "score") -> list[str]:
        """The methods without the baselines, strongest first."""
        return [name for name in self._order(value) if name not in BASELINES]

    def shares(self, value: str = "score") -> pd.Series:
        """Each method's share of duels won, in per cent, as an ``Estimate``; strongest first.

        The interval is that of a seeded bootstrap of the families, widened for few of them. Fewer than
        ``MIN_FAMILIES`` give none. To tell two methods apart, use ``versus`` and not the overlap of these.
        """
        return self._estimates(self.table_shares(value), intervals.bootstrap_mean)[self._order(value)]

    def versus(self, first: str, second: str, value: str = "score") -> Duel:
        """The first method against the second: the verdict, the lead in points, and the duels won."""
        points = self.points(value)
        for name in (first, second):
            check_name(name, points.columns, "method")
        return duel((points[first] - points[second]).dropna(), self.families)

    def standings(self) -> pd.DataFrame:
        """The league table: duels won, the mean and median lead over random subsets, stability and time.

        ``relative time`` is that of ``relative_time``, and ``CPU seconds`` is a median too.
        """
        points, shares = self.points(), self.shares()
        columns = {"duels won": shares}
        if "random" in points:
            leads = points.sub(points["random"], axis=0).drop(columns="random")
            columns["lead over random"] = self._estimates(leads, estimate)
            columns["median lead"] = self._estimates(leads, intervals.median)
        columns["mean score"] = self._by_family(points).mean()
        return pd.DataFrame(columns | self._costs()).loc[shares.index].rename_axis("selector")

    def _costs(self) -> dict[str, pd.Series]:
        return {
            "stability": self._by_family(self.stabilities()).mean(),
            "relative time": self.relative_time().map(lambda ratio: ratio.mean),
            "CPU seconds": self._by_family(self.seconds()).median(),
            "tables not finished": self._unfinished.sum(),
        }

    def by_size(self) -> pd.DataFrame:
        """Methods by sizes: the mean score in points. Larger sizes leave out the narrower tables."""
        leagues = {size: self.at([size]) for size in self.sizes}
        means = {size: league._by_family(league.points()).mean() for size, league in leagues.items()}
        return pd.DataFrame(means).loc[self._order()].rename_axis(index="selector", columns="size")

    def over_random(self, value: str = "score") -> pd.DataFrame:
        """Each method's lead over random subsets of equal size, as in ``leads``, in the order of the league."""
        of_random = replace(self, means=self._counted, focus="random")
        return self._tests(-of_random.gaps(value), value).rename_axis("method")

    @property
    def _focus(self) -> str:
        if self.focus is None:
            raise ValueError("This needs a league with a focus, such as League(means, focus='mine:Spread').")
        check_name(self.focus, self._unfinished.columns, "method")
        return self.focus

    def gaps(self, value: str = "score") -> pd.DataFrame:
        """Tables by the other methods: the focus's score minus theirs."""
        points = self.points(value)
        gaps = points.drop(columns=self._focus).rsub(points[self._focus], axis=0)
        return gaps.dropna(axis=1, how="all")

    def lead_of(self, other: str, value: str = "score") -> Estimate:
        """The focus's mean lead over one other method."""
        return self.versus(self._focus, other, value).mean

    def leads(self, value: str = "score") -> pd.DataFrame:
        """The focus against each other method, strongest first, with the attributes of ``Duel`` as columns.

        The mean lead is spread over ``mean``, ``low`` and ``high``. ``p`` is that of Wilcoxon's test over the
        families, and ``p_holm`` is corrected for the number of rows.
        """
        return self._tests(self.gaps(value), value)

    def _tests(self, gaps: pd.DataFrame, value: str) -> pd.DataFrame:
        duels = {name: vars(duel(column.dropna(), self.families)) for name, column in gaps.items()}
        tests = across_datasets(self._by_family(gaps))[["mean", "low", "high", "p", "p_holm"]]
        tests = tests.join(pd.DataFrame.from_dict(duels, orient="index").drop(columns="mean"))
        return tests.loc[[name for name in self._order(value) if name in duels]]

    def rivals(self, value: str = "score") -> list[str]:
        """The methods other than the focus and the baselines, strongest first."""
        return [name for name in self.ranking(value) if name != self._focus]

    @property
    def place(self) -> int:
        """The focus's place by duels won, among itself and its rivals. Equal shares have the same place."""
        shares = self._by_family(self.table_shares()).mean().round(9)
        return 1 + int((shares[self.rivals()] > shares[self._focus]).sum())

    def duels(self) -> pd.DataFrame:
        """``leads`` as a table for a reader."""
        leads = self.leads().rename_axis("against")
        columns = {"verdict": leads["verdict"], "typical lead": leads["typical"], "lead": estimates(leads)}
        columns |= {"median lead": leads["median"], "duels won": leads["won"]}
        columns |= {name: leads[name] for name in ("wins", "ties", "losses", "p_holm")}
        return pd.DataFrame(columns | {"worst table": leads["worst"]})

    def by_judge(self, others: list[str]) -> pd.DataFrame:
        """Judges by other methods, with the focus's typical lead in each cell."""
        measures = {judge: JUDGES.get(judge, judge) for judge in self.judges}
        if "balanced_accuracy" in self.means and self.means["balanced_accuracy"].notna().any():
            measures["balanced_accuracy"] = "all judges, by balanced accuracy"
        table = {
            name: {other: self.versus(self._focus, other, column).typical for other in others}
            for column, name in measures.items()
        }
        return pd.DataFrame.from_dict(table, orient="index").rename_axis("judge")
