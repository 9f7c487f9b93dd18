"""What each method of a league scored and cost on each table."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import Estimate
from subsetlab.league.coverage import BASELINES, counted_rows, holds_at_every_size
from subsetlab.league.means import JUDGES
from subsetlab.names import check_name

# Faster fits count with this time, which is about what the clock resolves.
_SHORTEST_SECONDS = 0.001
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class TableScores:
    """The numbers that a ``League`` summarises. Its description explains the parameters."""

    means: pd.DataFrame
    focus: str | None = None
    tables: Collection[str] | None = None

    @cached_property
    def _counted(self) -> pd.DataFrame:
        if self.means.duplicated(self.means.columns.intersection(["dataset", "selector", "size"])).any():
            raise ValueError(
                "A method has several rows for one table. Keep one setting of each, or rename them."
            )
        return counted_rows(self.means, self.focus, self.tables)

    def partial_entries(self) -> dict[str, Self | None]:
        """The methods that entered only some tables or sizes, each as the focus of a league on just those.

        In place of that league stands None if the method entered none of them.
        """
        entries = {}
        for name, own in self.means.groupby("selector"):
            if name not in self._unfinished:
                league = replace(self, means=pd.concat([self._counted, own]), focus=str(name))
                entries[str(name)] = league if len(league._counted) else None
        return entries

    def on(self, datasets: Iterable[str]) -> Self:
        """The league on some of its tables."""
        return self._keeping(self._counted["dataset"].isin(list(datasets)))

    def at(self, sizes: list[int]) -> Self:
        """The league at some of its sizes, on the tables that are wide enough for one of them."""
        known = [str(size) for size in self.sizes]
        for size in sizes:
            check_name(str(size), known, "size")
        at_any_size = holds_at_every_size(self._counted)
        at_size = self._counted["size"].isin(sizes) & ~at_any_size
        wide_enough = self._counted["dataset"].isin(self._counted.loc[at_size, "dataset"].unique())
        return self._keeping(at_size | (at_any_size & wide_enough))

    def judged_by(self, judges: list[str]) -> Self:
        """The league in which a score is the mean of only these judges."""
        for judge in judges:
            check_name(judge, self.judges, "judge")
        score = self._counted[judges].mean(axis=1, skipna=False)
        means = self._counted.assign(score=score, judges=" ".join(judges))
        return replace(self, means=means.assign(random_score=np.nan))  # that is stored for all judges only

    def _keeping(self, kept: pd.Series) -> Self:
        if not kept.any():
            raise ValueError("That leaves no table in the league.")
        return replace(self, means=self._counted[kept])

    @property
    def judges(self) -> list[str]:
        """The judges that scored these tables."""
        means = self._counted
        listed = " ".join(means["judges"].dropna().unique()).split() if "judges" in means else JUDGES
        columns = means.filter(dict.fromkeys(listed))
        return list(columns.dropna(axis=1, how="all"))

    @property
    def sizes(self) -> list[int]:
        """The numbers of features that the methods were asked for."""
        if "size" not in self.means:
            raise ValueError("These means are over all sizes. Use benchmark_league, or by_size=True.")
        sizes = self._counted.loc[~holds_at_every_size(self._counted), "size"]
        return sorted(map(int, sizes.unique()))

    @cached_property
    def families(self) -> pd.Series:
        """The family of each table that counts."""
        tables = self.points().index.to_series(name="family")
        if "family" not in self.means:
            return tables
        return self.means.groupby("dataset")["family"].first().reindex(tables.index).fillna(tables)

    def _by_table(self, value: str) -> pd.DataFrame:
        return self._once(TableScores._mean_over_sizes, value)

    def _mean_over_sizes(self, value: str) -> pd.DataFrame:
        if self._counted.empty:
            raise ValueError("The league has no table that its baselines and its focus have all entered.")
        return self._counted.groupby(["dataset", "selector"])[value].mean().unstack()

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
        return self._once(TableScores._points, value).copy()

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
        filled = np.where(self._unfinished, points["random"].to_numpy()[:, None], points)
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
            return seconds.div(seconds[reference], axis=0)
        medians = seconds[self._field].median(axis=1)
        return seconds.div(medians, axis=0).drop(columns="random", errors="ignore")

    @property
    def _field(self) -> list[str]:
        return [name for name in self._unfinished.columns.tolist() if name not in BASELINES]
