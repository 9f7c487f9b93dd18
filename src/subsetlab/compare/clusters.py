"""The k-means accuracy and NMI that papers on selection without labels report."""

import pandas as pd

from subsetlab.basics.estimates import estimate
from subsetlab.compare.contest import Contest
from subsetlab.compare.exhibit import Exhibit
from subsetlab.compare.standings import by_table
from subsetlab.league.standings import BASELINES, League
from subsetlab.protocols.clustering import CLUSTERING
from subsetlab.report.figures import dots

_HELD_OUT = "Features are chosen on the training rows, and the test rows are clustered. Sizes are averaged."
_OPTIMISTIC = (
    "Optimistic: the features are chosen on the very rows that are clustered, and each method has the size that "
    "scored best on each table, which takes the labels to know."
)


def clusterings(contest: Contest) -> list[Exhibit]:
    scores = contest.scores[contest.scores["setting"] == "default"]
    exhibits = _exhibits(contest, _by_size(scores).groupby(["dataset", "selector"]).mean(), "", "", _HELD_OUT)
    if not contest.all_rows.empty:
        best = _by_size(contest.all_rows).groupby(["dataset", "selector"]).max()
        exhibits += _exhibits(contest, best, "-all-rows", " on all rows (optimistic)", _OPTIMISTIC)
    return exhibits


def _by_size(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean over the folds, and over the draws of random subsets."""
    return scores.groupby(["dataset", "selector", "size"])[list(CLUSTERING)].mean()


def _exhibits(contest: Contest, means: pd.DataFrame, suffix: str, scope: str, protocol: str) -> list[Exhibit]:
    means = means.reset_index()
    families = means["dataset"].map(contest.league.families)
    league = League(means.assign(score=means["nmi"], family=families, group=contest.role))
    exhibits = [
        _summary(contest, league, f"{contest.stem}-clustering{suffix}", f"Clustering scores{scope}", protocol)
    ]
    for measure, name in CLUSTERING.items():
        stem = f"{contest.stem}-{measure.replace('_', '-')}{suffix}"
        caption = f"The {name} on each table, in per cent. {protocol}"
        title = f"Values of {name} on each table{scope}"
        exhibits.append(by_table(league, contest.keys, stem, title, caption, measure))
    return exhibits


def _summary(contest: Contest, league: League, stem: str, title: str, protocol: str) -> Exhibit:
    columns, plotted = {}, []
    for measure, name in CLUSTERING.items():
        by_family = league.points(measure).groupby(league.families).mean()
        leads = by_family.sub(by_family["random"], axis=0).drop(columns="random")
        columns[name] = by_family.mean()
        columns[f"lead in {name}"] = pd.Series({method: estimate(lead) for method, lead in leads.items()})
        for method, lead in columns[f"lead in {name}"].items():
            plotted.append({"method": method, "measure": name, **vars(lead)})
    table = pd.DataFrame(columns).sort_values(CLUSTERING["nmi"], ascending=False).rename_axis("method")
    table.insert(
        0, "rank by NMI", table[CLUSTERING["nmi"]].drop(list(BASELINES)).rank(method="min", ascending=False)
    )
    summary = pd.DataFrame(plotted).sort_values(
        "method", key=lambda methods: methods.map(table.index.get_loc), kind="stable"
    )
    caption = (
        f"The accuracy and NMI of k-means on {contest.scope}, in per cent, and the leads over random subsets "
        f"with 95% intervals over the families. {protocol}"
    )
    figure = dots(summary, "method", "measure", xlabel=f"{title}: lead over random subsets, in points")
    pattern = {name: "+.1f" if name.startswith("lead") else ".1f" for name in table} | {"rank by NMI": ".0f"}
    return Exhibit(stem, title, table, caption, figure, pattern=pattern, marked=contest.keys)
