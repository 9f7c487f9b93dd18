"""The findings and the figure of the front page. Run as a script, it copies them into the README."""

import re
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from subsetlab.chapter import BLACK, BLUE, GREY, RED, WIDTH, Finding, Results, label, method_records, panels

import benchmark.claims
import bias.claims
import multilabel.claims
import needed.claims
import ranking.claims
from benchmark.results.leagues import ADVISED, MEASURES, TASKS, league, league_runs

ROOT = Path(__file__).parents[3]
README = ROOT / "README.md"
PICTURE = ROOT / "book" / "_static" / "headline.png"
#: The key under which the picture's file records the numbers that it shows.
PLOTTED = "Description"

_README_LIST = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)


def on_the_papers() -> list[Finding]:
    first = bias.claims.findings()
    second = ranking.claims.findings()
    third = multilabel.claims.findings()
    return [
        first["silhouette"],
        first["pca"],
        second["paper"],
        second["flips"],
        third["paper"],
        third["stages"],
    ]


def on_what_to_use() -> list[Finding]:
    leagues = [*benchmark.claims.league_findings(), benchmark.claims.survival_finding()]
    own_size = benchmark.claims.own_size_finding()
    search = bias.claims.findings()["search"]
    judges = multilabel.claims.findings()["judges"]
    size, worse_than_random = benchmark.claims.size_finding(), benchmark.claims.random_finding()
    return [size, *leagues, own_size, needed.claims.finding(), worse_than_random, search, judges]


def headline_leads() -> pd.DataFrame:
    """In each league, every other method's typical lead over the advised one. Random subsets lie too far off."""
    parts = {}
    for task in TASKS:
        contest = league(task)
        leads = {
            rival: vars(contest.versus(rival, contest.focus).typical) for rival in ["all", *contest.rivals()]
        }
        parts[task] = pd.DataFrame.from_dict(leads, orient="index")[["mean", "low", "high"]]
    return pd.concat(parts, names=["task", "selector"]).rename(columns={"mean": "typical lead"})


def headline_runs() -> list[Results]:
    return [league_runs(task) for task in TASKS]


def headline_figure() -> Figure:
    leads = headline_leads()
    counts = [len(leads.loc[task]) for task in TASKS]
    height = 0.16 * sum(counts) / len(counts) + 0.6
    figure, axes = panels(len(TASKS), columns=1, height=height, width=WIDTH, height_ratios=counts)
    for axis, task in zip(axes, TASKS, strict=True):
        part = leads.loc[task]
        places = range(len(part))
        colors = [_color(method) for method in part.index]
        axis.hlines(places, part["low"], part["high"], color=colors)
        axis.scatter(part["typical lead"], places, color=colors, s=18, zorder=3)
        axis.axvline(0, color=BLUE)
        axis.locator_params(axis="x", nbins=5)
        axis.set_yticks(places, [label(method) for method in part.index])
        axis.set(title=f"{TASKS[task]}: against {label(ADVISED[task])}", ylim=(len(part) - 0.5, -0.5))
        axis.set_xlabel(f"points of {MEASURES[task]}")
    return figure


def _color(method: str) -> str:
    record = method_records().get(method)
    if record and record.reproduced:
        return RED
    return BLACK if method == "all" else GREY


def plotted_numbers() -> str:
    return headline_leads().to_csv(float_format="%.2f", lineterminator="\n")


def readme_with_findings(readme: str) -> str:
    """The README's text, with the list between its two markers written afresh."""
    chosen = [
        bias.claims.findings()["pca"],
        ranking.claims.findings()["paper"],
        multilabel.claims.findings()["paper"],
        benchmark.claims.size_finding(),
        *benchmark.claims.league_findings(),
        needed.claims.finding(),
    ]
    items = "".join(f"- **{finding.headline}** {finding.text}\n" for finding in chosen)
    before, after = _README_LIST.split(readme)
    return before + items + after


if __name__ == "__main__":
    README.write_text(readme_with_findings(README.read_text("utf-8")), "utf-8")
    headline_figure().savefig(PICTURE, dpi=130, bbox_inches="tight", metadata={PLOTTED: plotted_numbers()})
