"""The findings of the front page. Run as a script, it copies them and the figure into the README."""

import re
from pathlib import Path

from subsetlab.chapter import Finding

import benchmark.claims
import bias.claims
import leakage.claims
import multilabel.claims
import needed.claims
import ranking.claims
from front.figure import ALT, caption, headline_figure, headline_leads

ROOT = Path(__file__).parents[3]
README = ROOT / "README.md"
PICTURE = ROOT / "book" / "_static" / "headline.png"
#: The key under which the picture's file records the numbers that it shows.
PLOTTED = "Description"

_README_LIST = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- end of findings -->)", re.DOTALL)


def the_answer() -> Finding:
    return benchmark.claims.size_finding()


def on_the_papers() -> list[Finding]:
    return [paper.findings()["paper"] for paper in (bias.claims, ranking.claims, multilabel.claims)]


def on_what_to_use() -> list[Finding]:
    return [
        benchmark.claims.classes_finding(),
        benchmark.claims.number_finding(),
        benchmark.claims.unlabelled_finding(),
        leakage.claims.finding(),
        needed.claims.finding(),
    ]


def plotted_numbers() -> str:
    return headline_leads().to_csv(float_format="%.2f", lineterminator="\n")


def readme_with_findings(readme: str) -> str:
    """The README's text, with all between its two markers written afresh."""
    blocks = [
        _line(the_answer()),
        f"![{ALT}]({PICTURE.relative_to(ROOT).as_posix()})",
        caption(),
        "### The three papers",
        "\n".join(f"- {_line(finding)}" for finding in on_the_papers()),
        "### What to use",
        "\n".join(f"- {_line(finding)}" for finding in on_what_to_use()),
    ]
    before, after = _README_LIST.split(readme)
    return before + "\n\n".join(blocks) + "\n" + after


def _line(finding: Finding) -> str:
    return f"**{finding.headline}** {finding.text}"


if __name__ == "__main__":
    README.write_text(readme_with_findings(README.read_text("utf-8")), "utf-8")
    headline_figure().savefig(PICTURE, dpi=130, bbox_inches="tight", metadata={PLOTTED: plotted_numbers()})
