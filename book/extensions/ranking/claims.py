"""The second paper's claims, and the findings of the chapters on its image sets."""

from functools import cache

import pandas as pd

from subsetlab.chapter import (
    AHEAD,
    BEHIND,
    IMAGES,
    UNDECIDED,
    Claim,
    Finding,
    Lead,
    Results,
    check,
    claim_verdict,
    estimate,
    label,
    lead_over,
    pick,
    rows,
)

from benchmark.results.published_rankers import JUDGES, family_leads, frozen_cases
from ranking.results import FROZEN, PAPER_BASELINES, TUNED, image_scores, runs_behind

_CHAPTER = "ranking-benchmark"
#: The paper limits its claim on USPS to these sizes.
_USPS_SIZES = [30, 40, 50, 60, 70, 80]
FEW = [10, 20]


def _over_random(choice: str, method: str = "utsnefs", test_share: float | None = None) -> Lead:
    scores = rows(image_scores(choice), selector=[method, "random"])
    return lead_over(scores, "random", test_share=test_share)


def over_baselines() -> pd.DataFrame:
    """The lead of tuned UtSNEFS over each of the paper's four baselines, tuned too, at the sizes that it claims."""
    scores = image_scores(TUNED)
    scores = scores[(scores["dataset"] != "usps") | scores["size"].isin(_USPS_SIZES)]
    parts = []
    for baseline in PAPER_BASELINES:
        pair = rows(scores, selector=["utsnefs", baseline])
        parts.append(lead_over(pair, baseline).summary.assign(selector=baseline))
    return pd.concat(parts, ignore_index=True)


def claims() -> dict[str, Claim]:
    judged = {}
    for dataset, leads in over_baselines().groupby("dataset", sort=False):
        hardest = leads.loc[leads["mean"].idxmin()]
        where = f"{label(dataset)}, from 30 to 80 features" if dataset == "usps" else label(dataset)
        judged[str(dataset)] = Claim(
            f"UtSNEFS beats the paper's four baselines on {where}",
            claim_verdict(leads["verdict"]),
            f"lead in points over the strongest of them, {label(hardest['selector'])}",
            pick(leads, selector=hardest["selector"]),
            f"{_CHAPTER}#against-the-paper-s-baselines",
        )
    few = lead_over(rows(image_scores(TUNED), selector=["utsnefs", "random"], size=FEW), "random")
    judged["few"] = Claim(
        "UtSNEFS reaches high accuracy with few features",
        claim_verdict(few.verdict("utsnefs", dataset) for dataset in IMAGES),
        "lead in points over random subsets of 10 and 20 features, over the four sets",
        estimate([few.of("utsnefs", dataset).mean for dataset in IMAGES]),
        f"{_CHAPTER}#against-random-pixels",
    )
    return judged


def claim_runs() -> list[Results]:
    """The runs on which ``claims`` rests."""
    return runs_behind(rows(image_scores(TUNED), selector=["utsnefs", "random", *PAPER_BASELINES]))


def _paper_finding() -> Finding:
    tuned, simple = _over_random(TUNED), _over_random(FROZEN, "pivoted_qr")
    check(tuned.datasets("utsnefs", AHEAD) == ["cbcl"], "Tuned, it is ahead of random pixels on CBCL alone.")
    check(len(tuned.datasets("utsnefs", UNDECIDED)) == 3, "On the other three it is undecided.")
    check(simple.datasets("pivoted_qr", AHEAD) == IMAGES, "Pivoted QR is ahead on all four.")

    leads = family_leads("utsnefs")
    variants = [leads.drop(family) for family in leads.index]
    variants += [family_leads("utsnefs", judge) for judge in JUDGES]
    check(
        all(estimate(variant).low > 0 for variant in [leads, *variants]),
        "Over the benchmark it is ahead, under each judge and without any one family of tables.",
    )
    tables = rows(frozen_cases(), selector="utsnefs")["dataset"].nunique()
    return Finding(
        "The second paper's selector is hard to tell from random on its own images, but ahead over our benchmark.",
        "UtSNEFS keeps the features that best preserve each row's neighbours. With its settings tuned, it is ahead "
        f"of random pixels on one of its paper's four image sets, by {tuned.of('utsnefs', 'cbcl').prose('points')} "
        "of accuracy, and undecided on the other three, while pivoted QR, a textbook method, is ahead on all four. "
        f"Over the {tables} tables with classes in our benchmark, UtSNEFS with one fixed setting is ahead of random "
        f"subsets by {estimate(leads).prose('points')} of AUC.",
        _CHAPTER,
        "utsnefs",
    )


def _flip_finding() -> Finding:
    frozen, tuned = (_over_random(choice).of("utsnefs", "coil20") for choice in (FROZEN, TUNED))
    usual = _over_random(FROZEN, test_share=0)  # as if the splits shared no rows
    check(frozen.mean < 0 < tuned.mean, "The setting changes the sign.")
    check(usual.verdict("utsnefs", "coil20") == BEHIND, "Frozen, and with the usual interval, it is behind.")
    check(all(lead.low < 0 < lead.high for lead in (frozen, tuned)), "Corrected, both are undecided.")
    return Finding(
        "One comparison can be made to give opposite answers.",
        f"On the COIL-20 images, UtSNEFS is {-frozen.mean:.1f} points less accurate than random pixels with one "
        f"fixed setting, and {tuned.mean:.1f} points more accurate when tuned. The usual 95% interval calls the "
        "first a clear loss. An interval that allows for the rows that train/test splits share leaves both undecided.",
        "benchmark-findings",
        "flips",
    )


@cache
def findings() -> dict[str, Finding]:
    return {"paper": _paper_finding(), "flips": _flip_finding()}
