"""The scores of UtSNEFS and its rivals: on its paper's image sets, and over the benchmark."""

from functools import cache
from typing import Any

import pandas as pd

from subsetlab.chapter import IMAGES, Lead, League, Results, in_order, lead_over, rows, runs_of, set_style

from benchmark.results import leagues

FROZEN, TUNED, HINDSIGHT = "frozen", "tuned", "hindsight"
PAPER_BASELINES = ["fisher", "rfs", "udfs", "mcfs"]
#: The methods that use labels even when frozen.
LABELLED = ["fisher", "rfs"]
WITHOUT_A_SETTING = ["fisher", "variance", "pivoted_qr", "random", "all"]
#: Each judge's column, and its name on a page.
JUDGES = {"accuracy": "1-NN", "linear_accuracy": "linear model", "forest_accuracy": "forest"}
#: The sizes that every judge scores. 1-NN scores all sizes from 10 to 100.
JUDGED_SIZES = (20, 50)
#: What UtSNEFS is set against over the benchmark. The last two show what it takes to beat chance there.
CONTROLS = ["random", "variance", "pivoted_qr"]
POOLED_JUDGES = ["neighbors", "linear", "forest"]
_ROLES = [leagues.CONFIRMATION, leagues.DEVELOPMENT]
_PARAMETERS = {
    "alpha": "α",
    "beta": "β",
    "gamma": "γ",
    "theta": "θ",
    "n_clusters": "dimensions",
    "n_components": "components",
    "n_neighbors": "neighbours",
    "width": "kernel width",
}

set_style(FROZEN, "frozen", "#0072B2", "o")
set_style(TUNED, "tuned †", "#D55E00", "s")
set_style(HINDSIGHT, "hindsight †", "#009E73", "^")


def runs_behind(*tables: pd.DataFrame) -> list[Results]:
    """In this part's studies, a command for each group is the plainest."""
    return runs_of(*tables, by_group=True)


def frozen_table(name: str, group: str = "") -> pd.DataFrame:
    """One stored table of all the frozen methods. GreedyNeighbors has its runs in a study of its own."""
    theirs = Results("ranking").table(name, group=group)
    ours = Results("selectors").table(name, template="ranking", group=group)
    return pd.concat([theirs, ours], ignore_index=True)


@cache
def image_scores(choice: str) -> pd.DataFrame:
    """Every method's scores, with its setting chosen in one way. A method without a setting is always the same."""
    scores = frozen_table("scores")
    if choice != FROZEN:
        chosen = Results("ranking").table("scores" if choice == TUNED else "hindsight", group=TUNED)
        unchanged = rows(scores, selector=WITHOUT_A_SETTING, dataset=set(chosen["dataset"]))
        scores = pd.concat([chosen, unchanged], ignore_index=True)
    return in_order(scores, dataset=IMAGES)


@cache
def image_lead(choice: str) -> Lead:
    """Each method's lead over random pixels in points of 1-NN accuracy, averaged over the sizes."""
    return lead_over(image_scores(choice), "random")


@cache
def pooled_league(judge: str = "score") -> League:
    """UtSNEFS and its controls on all tables with classes. None of them is our design."""
    parts = [leagues.league("unlabelled", role) for role in _ROLES]
    points = pd.concat([part.points(judge)[["utsnefs", *CONTROLS]] for part in parts])
    families = pd.concat([part.families for part in parts])
    return leagues.league_of(points, families)


def pooled_runs() -> Results:
    tables = list(pooled_league().families.index)
    return leagues.RESULTS.only(
        task="unlabelled", group=_ROLES, selector=["utsnefs", *CONTROLS], dataset=tables
    )


def in_words(setting: str) -> str:
    """A stored setting, such as "beta=1.0, theta=0.3", as a reader would write it."""
    if setting == "default":
        return "–"
    pairs = [part.split("=") for part in setting.split(", ")]
    return ", ".join(_values_in_words(name, [value]) for name, value in pairs)


def grid_in_words(grids: list[dict[str, list[Any]]]) -> str:
    """The parameter ``tune`` of a run, as a reader would write it."""
    entries = []
    for grid in grids:
        entries.append(", ".join(_values_in_words(name, values) for name, values in grid.items()))
    return "; ".join(entries)


def _values_in_words(name: str, values: list[Any]) -> str:
    if name == "standardize":
        return "standardised" if str(values[0]) == "True" else "not standardised"
    numbers = " / ".join(f"{float(value):g}" for value in values)
    return f"{_PARAMETERS.get(name, name)} = {numbers}"
