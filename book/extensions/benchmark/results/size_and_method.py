"""How much of a score the size of a subset decides, and how much the method that chose it."""

import pandas as pd
from matplotlib.figure import Figure

from subsetlab.chapter import BLACK, BLUE, GREY, Estimate, League, estimate, legend, panels

from benchmark.results.leagues import MEASURES, TASKS, league, league_of, selectors_of

MEDIAN = "the median selector"
#: Larger sizes would leave out the many tables that have no more features than that.
SIZES = [3, 5, 10, 20]


def wide_enough(task: str) -> League:
    """The league on the tables that have every size, so that the sizes can be compared."""
    contest = league(task)
    return contest.on(contest.at([max(SIZES)]).families.index).at(SIZES)


def with_median(contest: League) -> League:
    """The league with one more method, which has the median of the selectors' scores on each table."""
    points = contest.points()
    points[MEDIAN] = points[selectors_of(contest)].median(axis=1)
    return league_of(points, contest.families)


def leads_by_size(task: str) -> pd.DataFrame:
    """Three typical leads at each size."""
    contest = wide_enough(task)
    table = {}
    for size in SIZES:
        part = with_median(contest.at([size]))
        table[size] = {
            "median selector over random subsets": part.versus(MEDIAN, "random").typical,
            "advised over median selector": part.versus(contest.focus, MEDIAN).typical,
            "all features over median selector": part.versus("all", MEDIAN).typical,
        }
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("features kept")


def against_all_features(task: str) -> pd.DataFrame:
    """Each selector's typical lead over all features at each size, and that of random subsets."""
    contest = wide_enough(task)
    leads = []
    for size in SIZES:
        part = with_median(contest.at([size]))
        for method in [*selectors_of(contest), MEDIAN, "random"]:
            leads.append({"size": size, "selector": method, **vars(part.versus(method, "all").typical)})
    return pd.DataFrame(leads)


def size_figure(tasks: list[str]) -> Figure:
    figure, axes = panels(len(tasks), height=2.8)
    for axis, task in zip(axes, tasks, strict=True):
        axis.axhline(0, color=BLACK, linestyle=":", linewidth=1.5, label="all features")
        for method, leads in against_all_features(task).groupby("selector", sort=False):
            if method in (MEDIAN, "random"):
                color, name = (BLUE, MEDIAN) if method == MEDIAN else (BLACK, "random subsets")
                axis.plot(leads["size"], leads["mean"], color=color, marker="o", label=name, zorder=3)
                axis.fill_between(leads["size"], leads["low"], leads["high"], color=color, alpha=0.12, lw=0)
            else:
                axis.plot(leads["size"], leads["mean"], color=GREY, linewidth=0.6, label="each selector")
        axis.set(xscale="log", title=f"predicting {TASKS[task]}", xlabel="features kept")
        axis.set(ylabel=f"points of {MEASURES[task]}")
        axis.set_xticks(SIZES, SIZES)
        axis.minorticks_off()
    legend(figure)
    return figure


def variance_shares(contest: League) -> dict[str, Estimate]:
    """The per cent of the variance within a table that is due to the "size" and to the "method", over the families."""
    by_family = _shares_by_table(contest).groupby(contest.families).mean()
    return {name: estimate(by_family[name], bounds=(0, 100)) for name in by_family}


def from_ten_features(task: str) -> League:
    """The league without its short lists, on the tables that then still have two sizes."""
    contest = league(task)
    return contest.on(wide_enough(task).families.index).at([size for size in contest.sizes if size >= 10])


def size_matters_more(contest: League) -> bool:
    """Whether the size's share is the larger one, also without any one table, judge or size."""
    parts = [
        contest.judged_by([other for other in contest.judges if other != judge]) for judge in contest.judges
    ]
    parts += [contest.at([other for other in contest.sizes if other != size]) for size in contest.sizes]
    shares = _shares_by_table(contest)
    all_shares = [*map(_shares_by_table, parts), *map(shares.drop, shares.index)]
    gaps = [(part["size"] - part["method"]).groupby(contest.families).mean() for part in all_shares]
    return all(gap.mean() > 0 for gap in gaps)


def _shares_by_table(contest: League) -> pd.DataFrame:
    """What is left to 100 is that the best method changes with the size, which includes luck."""
    by_size = {size: contest.at([size]).points()[selectors_of(contest)] for size in contest.sizes}
    shares = {}
    for table, scores in pd.concat(by_size, names=["size"]).groupby("dataset"):
        total = scores.to_numpy().var()
        parts = {"size": scores.mean(axis=1).var(ddof=0), "method": scores.mean().var(ddof=0)}
        shares[table] = {name: 100 * part / total for name, part in parts.items()}
    return pd.DataFrame.from_dict(shares, orient="index")


def gains_over_random(contest: League) -> pd.Series:
    """Each selector's typical lead over random subsets, largest first."""
    gains = pd.Series({method: contest.versus(method, "random").typical for method in selectors_of(contest)})
    return gains.sort_values(key=lambda leads: leads.map(lambda lead: -lead.mean))


def overview() -> pd.DataFrame:
    """For each task, what selecting gains, and what decides the score."""
    table = {}
    for task, name in TASKS.items():
        contest = league(task)
        gains, shares = gains_over_random(contest), variance_shares(contest)
        table[name] = {
            "families": contest.families.nunique(),
            "selectors": len(gains),
            "weakest over random": gains.iloc[-1],
            "strongest over random": gains.iloc[0],
            "per cent due to size": shares["size"],
            "per cent due to method": shares["method"],
        }
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("task")


def with_twice_as_many(task: str, method: str, size: int) -> League:
    """Two entrants: the method with twice the size, and the advised selector with the size."""
    contest = wide_enough(task)
    longer, shorter = contest.at([2 * size]).points(), contest.at([size]).points()
    points = pd.DataFrame({method: longer[method], contest.focus: shorter[contest.focus]})
    return league_of(points, contest.families)
