"""The third paper's claims, and the findings of the chapters on many labels."""

from functools import cache

import numpy as np
import pandas as pd

from subsetlab.chapter import (
    BEHIND,
    FAILS,
    HOLDS,
    LEVEL,
    UNDECIDED,
    Claim,
    Estimate,
    Finding,
    Results,
    Text,
    check,
    claim_verdict,
    estimate,
    friedman,
    label,
    number,
    read_interval,
    rows,
)

from multilabel.results import (
    COUNT,
    JUDGES,
    METRICS,
    ORTHOGONAL,
    OWN,
    RIVALS,
    UNCORRELATED,
    at_size,
    count_timings,
    cpu_seconds,
    first_places,
    first_places_elsewhere,
    mean_lead,
    paper_table,
    readings,
    yahoo_scores,
)

_CHAPTER = "multilabel-comparison"
#: The benchmark counts the six Yahoo sets as one family, so an interval over them must come with its scope.
_ONE_SOURCE = "The six sets come from one source, so an interval over them speaks only of more sets from it."


def span(values: pd.Series | pd.DataFrame, pattern: str = ".0f") -> Text:
    """Such as "1 to 5", or one number if both ends print alike."""
    ends = [number(float(end), pattern) for end in (values.min(axis=None), values.max(axis=None))]
    return Text(" to ".join(dict.fromkeys(map(str, ends))))


def _over_readings(held: pd.Series) -> str:
    """A claim that holds under some of our readings of the rivals, and not under others, is undecided."""
    if held.all():
        return HOLDS
    return UNDECIDED if held.any() else FAILS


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
        judged[metric] = Claim(
            statement,
            _over_readings(places[metric] >= 4),
            f"the most sets that it wins under any reading (the fewest is {places[metric].min()})",
            int(places[metric].max()),
            f"{_CHAPTER}#who-comes-first",
            ".0f",
        )
    computers = on_computers()
    judged["computers"] = Claim(
        "On Computers, Lasso + FMI is a close second by Hamming loss",
        _over_readings(computers.eval("place == 2 and gap <= 0.001")),
        f"its largest gap to the best; its place is {span(computers['place'])}, depending on the reading",
        computers["gap"].max(),
        f"{_CHAPTER}#who-comes-first",
        ".4f",
    )
    supported = rank_tests()["average_precision"]
    judged["test"] = Claim(
        "A statistical test supports the lead of Lasso + FMI",
        _over_readings(supported),
        "forms of MDDM, out of two, with which Friedman's and Nemenyi's tests support a lead in average precision",
        sum(bool(supported.loc[form].any()) for form in (ORTHOGONAL, UNCORRELATED)),
        f"{_CHAPTER}#what-six-datasets-can-show",
        ".0f",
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


def claim_runs() -> Results:
    """The runs that ``claims`` rests on, as a table's ``source``."""
    scored = rows(at_size(yahoo_scores(), COUNT), method=["lasso_fmi", *RIVALS])
    timed = rows(count_timings(), method=["lasso_fmi", "pmu", "mfnmi: mean"])
    return Results("multilabel").only(run=[*scored["run"], *timed["run"]])


def _paper_finding() -> Finding:
    given, elsewhere = first_places()["average_precision"], first_places_elsewhere()
    weak, weak_elsewhere = given.loc[UNCORRELATED], elsewhere.loc[UNCORRELATED]
    strong = pd.concat([given, elsewhere], axis=1).loc[ORTHOGONAL].max(axis=None)
    at_count = at_size(yahoo_scores(), COUNT)
    over_random = mean_lead(at_count, "lasso_fmi", "random")
    over_all = mean_lead(at_count, "lasso_fmi", "all")
    headline = "Third paper (a Lasso with fuzzy mutual information): undecided."
    check(weak.min() >= 4 > strong and weak_elsewhere.min(axis=None) < 4, headline)
    check(weak_elsewhere.max(axis=None) >= 4, "On the random splits the claim holds only at times.")
    check(over_random.low > 0, "Lasso + FMI is ahead of a random subset of its size.")
    check(read_interval(over_all, 1) == UNDECIDED, "Lasso + FMI against all features is undecided.")
    text = (
        "It claims that its way of choosing words, to tag web pages with topics, beats three rivals on four "
        "of six datasets. One rival has two forms, and the paper does not say which it used: the claim held in some "
        "of our tests against the weaker, and in none against the stronger."
    )
    details = (
        f"That rival is MDDM. By average precision, the method is best on at most {strong} sets against its stronger "
        f"form. Against the weaker "
        f"it is best on {span(weak)} with the data's own train/test split, and on {span(weak_elsewhere)} with "
        f"random splits. It is {over_random.prose('points')} ahead of as many random words, and cannot be told from "
        f"keeping all words. {_ONE_SOURCE}"
    )
    return Finding(headline, text, "multilabel-summary", "third-paper", details)


def stage_finding() -> Finding:
    few = at_size(yahoo_scores(), 50)
    over_frequency = mean_lead(few, "FMI alone", "frequency")
    shannon = mean_lead(few, "Lasso + Shannon", "lasso_fmi")
    headline = "On Yahoo's web pages, fuzzy mutual information does no better than counting words."
    for size in (20, 50, 100, COUNT):
        lead = mean_lead(at_size(yahoo_scores(), size), "FMI alone", "frequency")
        check(read_interval(lead, 1) == LEVEL, headline)
    check(shannon.low > 0, "Ordinary mutual information in its place gains average precision.")
    text = (
        "The words that it ranks first predict about as well as the most common words, which take no labels to "
        f"find. Ordinary mutual information in its place improves the paper's method by {shannon.mean:.1f} points."
    )
    details = (
        f"With 50 words, its lead in average precision over the most common ones is {over_frequency.prose('points')}, "
        f"and ordinary mutual information gains {shannon.prose('points')}. {_ONE_SOURCE}"
    )
    return Finding(headline, text, "multilabel-stages", "fuzzy-frequency", details)


def judge_finding() -> Finding:
    own = at_size(yahoo_scores(), OWN)
    neighbors, ridge = (mean_lead(own, "greedy_labels", "all", value) for value in JUDGES.values())
    headline = "On Yahoo's web pages, a short list of words is a clear loss for a linear model."
    check(read_interval(ridge, 1) == BEHIND, headline)
    check(read_interval(neighbors, 1) == UNDECIDED, "For nearest neighbours these sets cannot tell.")
    most = rows(own, method="greedy_labels")["size"].max()
    text = (
        f"With at most {most} of several hundred words, ridge regression scores {-ridge.mean:.1f} points less than "
        "with all of them. For a nearest-neighbour classifier, these sets cannot tell which is better."
    )
    details = (
        "The words are those of our selector GreedyLabels. Its lead over all words, in average precision, is "
        f"{ridge.prose('points')} under ridge regression and {neighbors.prose('points')} under nearest neighbours. "
        f"{_ONE_SOURCE}"
    )
    return Finding(headline, text, "multilabel-stages", "label-judges", details)


@cache
def findings() -> dict[str, Finding]:
    """The findings that pages outside this part repeat. ``"paper"`` is our verdict on the paper as a whole."""
    return {"paper": _paper_finding()}
