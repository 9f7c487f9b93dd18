"""The findings and the figure of the front page. Run as a script, it copies them into the README."""

import re
from pathlib import Path

import claims_benchmark
import claims_bias
import claims_multilabel
import claims_ranking
import pandas as pd
from benchmark_leagues import CONFIRMATION, OURS, league
from matplotlib.figure import Figure
from published_rankers import PUBLISHED

from subsetlab.chapter import BLACK, BLUE, GREY, RED, WIDTH, Finding, label, panels

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PICTURE = ROOT / "book" / "_static" / "headline.png"
#: The key under which the picture's file records the numbers that it shows.
PLOTTED = "Description"

_PANELS = {"classes": "the selector sees the classes", "unlabelled": "the selector sees no labels"}
_README_LIST = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)


def on_the_papers() -> list[Finding]:
    bias = claims_bias.findings()
    ranking = claims_ranking.findings()
    multilabel = claims_multilabel.findings()
    return [
        bias["silhouette"],
        bias["pca"],
        ranking["paper"],
        ranking["flips"],
        multilabel["paper"],
        multilabel["stages"],
    ]


def beyond_the_papers() -> list[Finding]:
    benchmark = claims_benchmark.findings()
    search = claims_bias.findings()["search"]
    judges = claims_multilabel.findings()["judges"]
    return [*benchmark.values(), search, judges]


def headline_leads() -> pd.DataFrame:
    """Each method's lead over random subsets on the confirmation tables, with and without labels."""
    parts = {task: league(task, CONFIRMATION).over_random()[["mean", "low", "high"]] for task in _PANELS}
    return pd.concat(parts, names=["task"])


def headline_figure() -> Figure:
    leads = headline_leads()
    counts = [len(leads.loc[task]) for task in _PANELS]
    height = 0.095 * sum(counts) + 0.4
    figure, axes = panels(2, columns=1, height=height, width=WIDTH, sharex=True, height_ratios=counts)
    for axis, (task, title) in zip(axes, _PANELS.items(), strict=True):
        part = leads.loc[task]
        places = range(len(part))
        colors = [_color(method) for method in part.index]
        axis.hlines(places, part["low"], part["high"], color=colors)
        axis.scatter(part["mean"], places, color=colors, zorder=3)
        axis.axvline(0, color=BLACK, linewidth=0.8)
        axis.set_yticks(places, [label(method) for method in part.index])
        axis.set(title=title, ylim=(len(part) - 0.5, -0.5))
    axes[-1].set_xlabel("lead over random subsets, in points of AUC")
    return figure


def _color(method: str) -> str:
    if method in OURS.values():
        return BLUE
    if method in (*PUBLISHED, "pareto"):
        return RED
    return BLACK if method == "all" else GREY


def plotted_numbers() -> str:
    return headline_leads().to_csv(float_format="%.2f", lineterminator="\n")


def readme_with_findings(readme: str) -> str:
    """The README's text, with the list between its two markers written afresh."""
    benchmark = claims_benchmark.findings()
    chosen = [
        claims_bias.findings()["pca"],
        claims_ranking.findings()["paper"],
        claims_multilabel.findings()["paper"],
        *(benchmark[task] for task in OURS),
    ]
    items = "".join(f"- **{finding.headline}** {finding.text}\n" for finding in chosen)
    before, after = _README_LIST.split(readme)
    return before + items + after


if __name__ == "__main__":
    README.write_text(readme_with_findings(README.read_text("utf-8")), "utf-8")
    headline_figure().savefig(PICTURE, dpi=130, bbox_inches="tight", metadata={PLOTTED: plotted_numbers()})
