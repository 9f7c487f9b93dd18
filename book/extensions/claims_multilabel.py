"""The third paper's claims, and the findings of the chapters on many labels."""

import numpy as np
import pandas as pd
from multilabel_tables import (
    COUNT,
    JUDGES,
    METRICS,
    OWN,
    at_size,
    cpu_seconds,
    first_places,
    mean_lead,
    paper_table,
    readings,
    yahoo_scores,
)

from subsetlab.chapter import (
    BEHIND,
    FAILS,
    HOLDS,
    LEVEL,
    UNDECIDED,
    Claim,
    Estimate,
    Finding,
    check,
    claim_verdict,
    estimate,
    friedman,
    label,
    read_interval,
)

_CHAPTER = "multilabel-comparison"


def _over_readings(statement: str, held: pd.Series, condition: str, anchor: str) -> Claim:
    """A claim that holds under some of our readings of the rivals, and not under others, is undecided."""
    verdict = UNDECIDED
    if held.all():
        verdict = HOLDS
    elif not held.any():
        verdict = FAILS
    measure = f"our readings of the rivals, out of {len(held)}, under which {condition}"
    return Claim(statement, verdict, measure, int(held.sum()), f"{_CHAPTER}#{anchor}", ".0f")


def on_computers() -> pd.DataFrame:
    """For each reading, the place of Lasso + FMI by Hamming loss on Computers, and its gap to the best."""
    losses = paper_table("hamming_loss").loc["computers"]
    found = {}
    for reading, rivals in readings().items():
        gaps = losses["lasso_fmi"] - losses[rivals]
        found[reading] = {"place": 1 + (gaps > 0).sum(), "gap": max(gaps.max(), 0)}
    return pd.DataFrame(found).T


def rank_tests() -> pd.DataFrame:
    """For each reading and metric: do Friedman's and Nemenyi's tests put Lasso + FMI first, and above a rival?"""
    supported = {}
    for metric, sign in METRICS.items():
        supported[metric] = {}
        for reading, rivals in readings().items():
            ranks, p_value, pairs = friedman(sign * paper_table(metric)[["lasso_fmi", *rivals]])
            is_first = ranks["lasso_fmi"] < ranks[rivals].min()
            supported[metric][reading] = p_value < 0.05 and is_first and pairs["lasso_fmi"].min() < 0.05
    return pd.DataFrame(supported)


def cost_ratio(rival: str) -> Estimate:
    """A rival's CPU time over that of Lasso + FMI: the geometric mean over the datasets."""
    logarithm = estimate(np.log(cpu_seconds()[rival] / cpu_seconds()["lasso_fmi"]))
    return Estimate(*np.exp([logarithm.mean, logarithm.low, logarithm.high]).tolist())


def claims() -> dict[str, Claim]:
    judged = {}
    places = first_places()
    for metric in METRICS:
        statement = f"Lasso + FMI has the best {label(metric)} on four of six sets"
        if metric in ("one_error", "ranking_loss"):
            statement = f"By {label(metric)}, Lasso + FMI leads in the same way"
        condition = "it is best on at least four sets"
        judged[metric] = _over_readings(statement, places[metric] >= 4, condition, "who-comes-first")
    judged["computers"] = _over_readings(
        "On Computers, Lasso + FMI is a close second by Hamming loss",
        on_computers().eval("place == 2 and gap <= 0.001"),
        "it is second, by at most 0.001",
        "who-comes-first",
    )
    judged["test"] = _over_readings(
        "A statistical test supports the lead of Lasso + FMI",
        rank_tests()["average_precision"],
        "Friedman's and Nemenyi's tests support a lead in average precision",
        "what-six-datasets-can-show",
    )
    # The paper's complaint of cost is about these two, and not about MDDM.
    ratios = [cost_ratio(rival) for rival in ("pmu", "mfnmi: mean")]
    excesses = [Estimate(ratio.mean - 1, ratio.low - 1, ratio.high - 1) for ratio in ratios]
    judged["cost"] = Claim(
        "Lasso + FMI costs less than PMU and MFNMI",
        claim_verdict(map(read_interval, excesses)),
        "CPU time of the cheaper of them, as a multiple of its own, in our implementations",
        min(ratios, key=lambda ratio: ratio.mean),
        f"{_CHAPTER}#cost",
        ".1f",
    )
    return judged


def _paper_finding() -> Finding:
    held = first_places()["average_precision"] >= 4
    at_count = at_size(yahoo_scores(), COUNT)
    over_random = mean_lead(at_count, "lasso_fmi", "random")
    over_all = mean_lead(at_count, "lasso_fmi", "all")
    headline = "Whether the third paper's selector beats its rivals hangs on details that the paper omits."
    check(held.any() and not held.all(), headline)
    check(over_random.low > 0, "Lasso + FMI is ahead of a random subset of its size.")
    check(read_interval(over_all, 1) == UNDECIDED, "Lasso + FMI against all features is undecided.")
    text = (
        "Its method, a Lasso followed by fuzzy mutual information, is for data with several labels a row. The paper "
        f"does not say exactly how it ran the rivals, so we ran {len(held)} versions of the comparison. In "
        f"{held.sum()} of them the method has the best average precision on four of six datasets, as claimed. It is "
        f"{over_random.prose('points')} ahead of a random subset of its size. All features score "
        f"{(-over_all).prose('points')} higher than it does, which is undecided."
    )
    return Finding(headline, text, _CHAPTER, "lasso-fmi")


def _stage_finding() -> Finding:
    few = at_size(yahoo_scores(), 50)
    over_frequency = mean_lead(few, "FMI alone", "frequency")
    shannon = mean_lead(few, "Lasso + Shannon", "lasso_fmi")
    headline = "On web pages, fuzzy mutual information does no more than count how often a word occurs."
    check(read_interval(over_frequency, 1) == LEVEL, headline)
    check(shannon.low > 0, "Ordinary mutual information in its place gains average precision.")
    text = (
        "With 50 features, ranking by it is level with ranking by frequency, which ignores the labels: its "
        f"lead in average precision is {over_frequency.prose('points')}. Ordinary mutual information in its "
        f"place improves the third paper's method by {shannon.prose('points')}."
    )
    return Finding(headline, text, "multilabel-stages", "fuzzy-frequency")


def _judge_finding() -> Finding:
    own = at_size(yahoo_scores(), OWN)
    neighbors, ridge = (mean_lead(own, "greedy_labels", "all", value) for value in JUDGES.values())
    headline = "What a short list of features costs depends on the classifier that uses it."
    check(neighbors.low < 0 < neighbors.high and read_interval(ridge, 1) == BEHIND, headline)
    text = (
        "Our selector GreedyLabels keeps at most 100 of several hundred words on six sets of web pages. With a "
        f"nearest-neighbour classifier its lead over all features is {neighbors.prose('points')} of average "
        f"precision, which is {read_interval(neighbors, 1)}. With ridge regression it is "
        f"{(-ridge).prose('points')} behind."
    )
    return Finding(headline, text, "multilabel-stages", "label-judges")


def findings() -> dict[str, Finding]:
    return {"paper": _paper_finding(), "stages": _stage_finding(), "judges": _judge_finding()}
