"""What a chapter imports: stored results, statistics, figures, tables, and checks of its sentences.

Importing this module inside a study also makes the modules in ``book/extensions`` importable.
"""

from subsetlab.basics.estimates import (
    AHEAD,
    BEHIND,
    LEVEL,
    UNDECIDED,
    Estimate,
    estimate,
    read_interval,
    resampled,
)
from subsetlab.basics.printing import Text, number
from subsetlab.basics.stability import stability
from subsetlab.league.coverage import BASELINES
from subsetlab.league.duels import MARGIN, TIE, Duel
from subsetlab.league.figures import PATTERNS, draw_standings, league_figure, league_scope
from subsetlab.league.intervals import MIN_FAMILIES, interval_recipe
from subsetlab.league.means import JUDGES, table_means
from subsetlab.league.own_size import OwnSizeLeague
from subsetlab.league.placing import benchmark_results, show_placing
from subsetlab.league.robustness import Robustness, robustness
from subsetlab.league.standings import UNFINISHED, League
from subsetlab.league.stored import benchmark_league, benchmark_means, benchmark_roles, own_size_league
from subsetlab.report.claims import (
    FAILS,
    HOLDS,
    PARTLY,
    Claim,
    Finding,
    claim_verdict,
    list_findings,
    show_claims,
    show_disagreement,
    show_finding,
)
from subsetlab.report.display import Link, show_figure, show_table, show_text
from subsetlab.report.figures import WIDTH, composition, curves, dots, legend, panels, pixel_map
from subsetlab.report.leads import Lead, lead_over, leads
from subsetlab.report.records import COMPLEXITIES, Record, method_records
from subsetlab.report.significance import across_datasets, friedman
from subsetlab.report.statistics import differences, paired, summarize
from subsetlab.report.style import BLACK, BLUE, GREY, KINDS, RED, label, set_style, style
from subsetlab.report.tables import estimates, grid, in_order, pick, rows, words
from subsetlab.report.ticks import log_axis
from subsetlab.study.project import Project, allow_imports_here
from subsetlab.study.store.agreement import compare_runs
from subsetlab.study.store.results import Results, own_results_were_read, runs_of
from subsetlab.study.studies import study_names
from subsetlab.study.verify.audit import current_runs

# In the order of the manual's reference.
__all__ = [
    "Results", "runs_of", "rows", "in_order", "check", "compare_runs", "current_runs", "shipped_studies",
    "Estimate", "estimate", "summarize", "pick", "estimates", "grid", "resampled",
    "paired", "differences", "lead_over", "Lead", "leads", "read_interval", "across_datasets",
    "friedman", "stability",
    "show_figure", "curves", "dots", "composition", "pixel_map", "panels", "legend", "log_axis",
    "set_style", "style", "label", "Record", "method_records",
    "show_table", "Link", "show_text", "number", "words", "Text",
    "benchmark_league", "own_size_league", "benchmark_roles", "benchmark_means", "table_means",
    "benchmark_results",
    "League", "Duel", "OwnSizeLeague", "robustness", "Robustness",
    "league_figure", "draw_standings", "league_scope", "show_placing", "interval_recipe",
    "Claim", "claim_verdict", "show_claims", "Finding", "show_finding", "list_findings",
    "AHEAD", "BEHIND", "LEVEL", "UNDECIDED", "HOLDS", "PARTLY", "FAILS",
    "IMAGES", "YAHOO", "KINDS", "WIDTH", "BLACK", "BLUE", "GREY", "RED",
    "COMPLEXITIES", "JUDGES", "MARGIN", "TIE", "MIN_FAMILIES", "BASELINES", "PATTERNS", "UNFINISHED",
]  # fmt: skip

#: The second paper's four image sets, and the third paper's six sets of web pages.
IMAGES = ["coil20", "coil100", "cbcl", "usps"]
YAHOO = ["arts", "business", "computers", "education", "science", "society"]

allow_imports_here()


def shipped_studies() -> list[str]:
    """The names of the studies that come with subsetlab, without any of your own or any that your book lacks."""
    at_hand = study_names(Project.around() or Project.packaged())
    return [study for study in study_names(Project.packaged()) if study in at_hand]


def check(condition: object, sentence: str) -> None:
    """Guard a sentence of the text with the condition that makes it true.

    On the published results, a false condition stops the build and quotes the sentence. On your own results
    it puts a note on the page instead, since a rerun that disagrees is a finding.

    Examples
    --------
    >>> from subsetlab.chapter import check
    >>> check(0.93 > 0.91, "The selected pixels are more accurate than random ones.")
    """
    if condition:
        return
    if own_results_were_read():
        show_disagreement(sentence)
    else:
        raise AssertionError(f"The results contradict this sentence: {sentence}")
