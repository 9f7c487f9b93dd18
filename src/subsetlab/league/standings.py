"""A league of methods on many tables, in which each table is one observation."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from subsetlab.report.significance import across_datasets
from subsetlab.report.statistics import Estimate, estimate
from subsetlab.report.tables import estimates

BASELINES = ("random", "all")
#: In points: a difference that would not matter, and one that counts as neither a win nor a loss.
MARGIN, TIE = 1.0, 0.1
#: Each judge's column in ``table_means``, and its name for a reader.
JUDGES = {"neighbors": "nearest neighbours", "linear": "linear model", "forest": "forest"}
#: For a caption, what ``League`` does about a table that a method did not finish.
UNFINISHED = (
    "On a table that it did not finish, a method gets the score of random subsets, a stability of 0, and the "
    "whole time limit."
)
_RUN = ["task", "group", "dataset", "selector", "setting"]


def table_means(scores: pd.DataFrame, timings: pd.DataFrame) -> pd.DataFrame:
    """One row for each table, method and setting of the benchmark, averaged over folds, sizes and draws.

    ``score`` is the mean of the judges, each of which also has a column. All are NaN past the time limit.
    """
    scores = scores.assign(
        own_size=scores["size"] == 0,
        balanced_accuracy=scores.filter(like="_balanced_accuracy").mean(axis=1),
    )
    for judge in JUDGES:
        scores[judge] = scores.filter([f"{judge}_auc", f"{judge}_r2"]).mean(axis=1)
    measures = ["score", *JUDGES, "balanced_accuracy", "stability", "n_chosen", "random_score"]
    measures += ["own_size", "limit_seconds"]
    means = scores.groupby(_RUN, sort=False)[scores.columns.intersection(measures)].mean()
    means["own_size"] = means["own_size"] > 0
    means["cpu_seconds"] = timings.groupby(_RUN)["cpu_seconds"].mean()
    return means.reset_index()


@dataclass(frozen=True)
class League:
    """How one method stands among the others.

    Every mean is over the same tables. Where a method has no score on a table, because it failed or ran out of
    time, it gets the scores of random subsets, the stability of chance, and the whole time limit. A league
    without random subsets keeps to the tables that all its methods finished.

    Parameters
    ----------
    means : DataFrame
        One row for each ``dataset`` and ``selector``, as ``benchmark_means`` gives them.
    focus : str
        The selector that the others are compared with.

    Examples
    --------
    >>> from subsetlab.chapter import League, benchmark_means
    >>> league = League(benchmark_means("classes"), focus="rivals:Anova")
    >>> league.lead_of("random").low > 0
    True
    """

    means: pd.DataFrame
    focus: str

    def on(self, datasets: list[str]) -> "League":
        """The league on some of its tables."""
        return replace(self, means=self.means[self.means["dataset"].isin(datasets)])

    def _by_table(self, value: str) -> pd.DataFrame:
        return self.means.pivot(index="dataset", columns="selector", values=value)

    def unfinished(self) -> pd.DataFrame:
        """Tables by methods: whether the method has no score of its own there."""
        return self._by_table("score").isna()

    def points(self, value: str = "score") -> pd.DataFrame:
        """Tables by methods, in percentage points."""
        points, unfinished = 100 * self._by_table(value), self.unfinished()
        if "random" not in points:
            return points[~unfinished.any(axis=1)]
        return points.mask(unfinished, points["random"], axis=0)

    def seconds(self) -> pd.DataFrame:
        """Tables by methods: the CPU seconds of a fit. All features need none."""
        seconds = self._by_table("cpu_seconds")
        if "limit_seconds" in self.means:
            limits = self._by_table("limit_seconds").max(axis=1)
            seconds = seconds.mask(self.unfinished(), limits, axis=0)
        return seconds.drop(columns="all", errors="ignore")

    def gaps(self, value: str = "score") -> pd.DataFrame:
        """Tables by the other methods: the focus's score minus theirs."""
        points = self.points(value)
        gaps = points.drop(columns=self.focus).rsub(points[self.focus], axis=0)
        return gaps.dropna(axis=1, how="all")

    def lead_of(self, other: str, value: str = "score") -> Estimate:
        """The focus's mean lead over one other method."""
        return estimate(self.gaps(value)[other].dropna())

    def leads(self, value: str = "score") -> pd.DataFrame:
        """The focus against each other method, strongest first, as one family of ``across_datasets``.

        ``worst`` is its lowest lead on a single table.
        """
        gaps = self.gaps(value)
        tests = across_datasets(gaps, MARGIN, TIE)
        tests["worst"] = gaps.min()
        return tests.sort_values("mean")

    def rivals(self, value: str = "score") -> list[str]:
        """The other methods without the baselines, strongest first."""
        return [name for name in self.gaps(value).mean().sort_values().index if name not in BASELINES]

    @property
    def place(self) -> int:
        """The focus's place by mean score, among itself and its rivals."""
        return 1 + int((self.gaps()[self.rivals()].mean() < 0).sum())

    def over_random(self, value: str = "score") -> pd.DataFrame:
        """Each method's lead over random subsets of equal size, in the order of the league."""
        tests = across_datasets(-League(self.means, "random").gaps(value), MARGIN, TIE)
        behind_focus = self.gaps(value).mean()
        behind_focus[self.focus] = 0.0
        order = behind_focus.sort_values().index.intersection(tests.index, sort=False)
        return tests.loc[order].rename_axis("method")

    def standings(self) -> pd.DataFrame:
        """The league table: quality, stability, time, and the tables on which a method has no score."""
        over_random = self.over_random()
        unfinished = self.unfinished()
        columns = {
            "lead over random": estimates(over_random),
            "mean score": self.points().mean(),
            "stability": self._by_table("stability").mask(unfinished, 0.0).mean(),
            "CPU seconds": self.seconds().mean(),
            "tables not finished": unfinished.sum(),
        }
        return pd.DataFrame(columns).loc[over_random.index].rename_axis("selector")

    def duels(self) -> pd.DataFrame:
        """``leads`` as a table for a reader."""
        leads = self.leads().rename_axis("against")
        columns = {"lead": estimates(leads), "verdict": leads["verdict"]}
        columns |= {name: leads[name] for name in ("wins", "ties", "losses", "p_holm")}
        return pd.DataFrame(columns | {"worst table": leads["worst"]})

    def by_judge(self, others: list[str]) -> pd.DataFrame:
        """Judges by other methods, with the focus's lead in each cell."""
        measures = JUDGES | {"balanced_accuracy": "all three, by balanced accuracy"}
        table = {
            name: {other: self.lead_of(other, column) for other in others}
            for column, name in measures.items()
            if not np.isnan(self.means[column]).all()
        }
        return pd.DataFrame.from_dict(table, orient="index").rename_axis("judge")
