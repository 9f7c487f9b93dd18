"""A league of methods on many tables, in which each family of tables is one observation."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import Estimate, estimate
from subsetlab.league import intervals
from subsetlab.league.duels import Duel, duel, outcomes
from subsetlab.league.means import JUDGES
from subsetlab.names import check_name
from subsetlab.report.significance import across_datasets
from subsetlab.report.tables import estimates

BASELINES = ("random", "all")
#: For a caption, what ``League`` does about a table that a method did not finish.
UNFINISHED = (
    "On a table that it did not finish, a method gets the score of random subsets, a stability of 0, and the "
    "whole time limit."
)
# Faster fits count with this time, which is about what the clock resolves.
_SHORTEST_SECONDS = 0.001
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class League:
    """How methods stand among each other.

    On each table, every method duels with every other one but the baselines "random" and "all". The higher
    score wins, and a gap under ``TIE`` gives each a half. Methods are ranked by the share of duels that they win.
    The baselines duel with the same field, but take no place.

    Tables of one family are not independent. So every summary first averages within each family and then counts
    each family once, in the estimate as in its interval.

    Every summary is over the same tables. Where a method has no score on a table, because it failed, ran out of
    time or was not run, it gets the scores of random subsets, the stability of chance, and the whole time limit.
    A league without random subsets keeps to the tables that all its methods finished.

    Parameters
    ----------
    means : DataFrame
        One row for each ``dataset`` and ``selector``, and perhaps each ``size``, as ``benchmark_means`` gives
        them. Without a column ``family``, each table is a family of its own.
    focus : str, default=None
        The selector that the others are compared with, in the methods that speak of the focus.

    Examples
    --------
    >>> from subsetlab.chapter import League, benchmark_means
    >>> league = League(benchmark_means("classes"), focus="all")
    >>> league.lead_of("random").low > 0
    True
    >>> league.versus("random", "all").verdict
    'behind'
    """

    means: pd.DataFrame
    focus: str | None = None

    def on(self, datasets: Iterable[str]) -> Self:
        """The league on some of its tables."""
        return self._keeping(self.means["dataset"].isin(list(datasets)))

    def at(self, sizes: list[int]) -> Self:
        """The league at some of its sizes, on the tables that are wide enough for one of them."""
        for size in sizes:
            check_name(str(size), [str(known) for known in self.sizes], "size")
        is_all = self.means["selector"] == "all"
        at_size = self.means["size"].isin(sizes) & ~is_all
        wide_enough = self.means["dataset"].isin(self.means.loc[at_size, "dataset"].unique())
        return self._keeping(at_size | (is_all & wide_enough))

    def judged_by(self, judges: list[str]) -> Self:
        """The league in which a score is the mean of only these judges."""
        for judge in judges:
            check_name(judge, self.judges, "judge")
        score = self.means[judges].mean(axis=1, skipna=False)
        means = self.means.assign(score=score, judges=" ".join(judges))
        return replace(self, means=means.assign(random_score=np.nan))  # that is stored for all judges only

    def _keeping(self, kept: pd.Series) -> Self:
        means = self.means[kept]
        if means.empty:
            raise ValueError("That leaves no table in the league.")
        # A method without a run on these tables stays in the field, so that no duel on them changes.
        absent = sorted(set(self.means["selector"].unique()) - set(means["selector"].unique()))
        if absent:
            blanks = pd.DataFrame({"dataset": means["dataset"].iloc[0], "selector": absent})
            means = pd.concat([means, blanks], ignore_index=True)
        return replace(self, means=means)

    @property
    def judges(self) -> list[str]:
        """The judges that scored these tables."""
        listed = (
            " ".join(self.means["judges"].dropna().unique()).split() if "judges" in self.means else JUDGES
        )
        columns = self.means.filter(dict.fromkeys(listed))
        return list(columns.dropna(axis=1, how="all"))

    @property
    def sizes(self) -> list[int]:
        """The numbers of features that the methods were asked for."""
        if "size" not in self.means:
            raise ValueError("These means are over all sizes. Use benchmark_league, or by_size=True.")
        sizes = self.means.loc[self.means["selector"] != "all", "size"].dropna()
        return sorted(map(int, sizes.unique()))

    @cached_property
    def families(self) -> pd.Series:
        """The family of each table that counts."""
        tables = self.points().index.to_series(name="family")
        if "family" not in self.means:
            return tables
        return self.means.groupby("dataset")["family"].first().reindex(tables.index).fillna(tables)

    @cached_property
    def _cells(self) -> pd.DataFrame:
        if self.means.duplicated(self.means.columns.intersection(["dataset", "selector", "size"])).any():
            raise ValueError(
                "A method has several rows for one table. Keep one setting of each, or rename them."
            )
        return self.means.groupby(["dataset", "selector"]).mean(numeric_only=True)

    def _by_table(self, value: str) -> pd.DataFrame:
        return self._cells[value].unstack()

    def _by_family(self, values: pd.DataFrame) -> pd.DataFrame:
        return values.groupby(self.families).mean()

    def _estimates(self, values: pd.DataFrame, summary: Callable[[Any], Estimate]) -> pd.Series:
        return pd.Series({name: summary(column) for name, column in self._by_family(values).items()})

    def unfinished(self) -> pd.DataFrame:
        """Tables by methods: whether the method has no score of its own there."""
        return self._unfinished.copy()

    @cached_property
    def _unfinished(self) -> pd.DataFrame:
        return self._by_table("score").isna()

    def points(self, value: str = "score") -> pd.DataFrame:
        """Tables by methods, in percentage points."""
        return self._once(League._points, value).copy()

    @cached_property
    def _computed(self) -> dict[Any, Any]:
        return {}

    def _once(self, compute: Callable[..., _Result], *arguments: str) -> _Result:
        """``compute(self, *arguments)``, kept with the league, as a page asks for the same hundreds of times."""
        if (compute, arguments) not in self._computed:
            self._computed[compute, arguments] = compute(self, *arguments)
        return self._computed[compute, arguments]

    def _points(self, value: str) -> pd.DataFrame:
        points = 100 * self._by_table(value)
        if "random" not in points:
            return points[~self._unfinished.any(axis=1)]
        filled = np.where(self._unfinished, points[["random"]], points)
        return pd.DataFrame(filled, points.index, points.columns)[~self._unfinished["random"]]

    def stabilities(self) -> pd.DataFrame:
        """Tables by methods: 1 if every fold chooses the same features, and 0 if they agree only by chance."""
        return self._by_table("stability").mask(self._unfinished, 0.0)

    def seconds(self) -> pd.DataFrame:
        """Tables by methods: the CPU seconds of a fit. All features need none."""
        seconds = self._by_table("cpu_seconds")
        if "limit_seconds" in self.means:
            limits = self._by_table("limit_seconds").max(axis=1)
            seconds = seconds.mask(self._unfinished, limits, axis=0)
        return seconds.drop(columns="all", errors="ignore")

    def time_ratios(self, reference: str | None = None) -> pd.DataFrame:
        """Tables by methods: a fit's time as a multiple of the reference's, by default of the field's median."""
        seconds = self.seconds().clip(lower=_SHORTEST_SECONDS)
        if reference is not None:
            check_name(reference, seconds.columns, "timed method")
        unit = seconds[reference] if reference else seconds[self._field].median(axis=1)
        return seconds.div(unit, axis=0).drop(columns=[] if reference else "random", errors="ignore")

    def relative_time(self, reference: str | None = None) -> pd.Series:
        """Each method's median of ``time_ratios``, as an ``Estimate``. A family counts with its geometric mean."""
        logarithms = self._estimates(np.log(self.time_ratios(reference)), intervals.median)
        return logarithms.map(lambda found: Estimate(*np.exp([found.mean, found.low, found.high]).tolist()))

    @property
    def _field(self) -> list[str]:
        return [name for name in self._unfinished if name not in BASELINES]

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
        """The mean score decides between equal shares."""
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
        return self._tests(-replace(self, focus="random").gaps(value), value).rename_axis("method")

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
