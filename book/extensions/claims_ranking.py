"""The second paper's claims, and the findings of the chapters on its image sets."""

import pandas as pd
from ranking_results import FROZEN, PAPER_BASELINES, TUNED, image_lead, image_scores

from subsetlab.chapter import (
    AHEAD,
    BEHIND,
    IMAGES,
    UNDECIDED,
    Claim,
    Estimate,
    Finding,
    check,
    claim_verdict,
    estimate,
    label,
    lead_over,
    pick,
    read_interval,
    rows,
)

_CHAPTER = "ranking-benchmark"
#: The paper limits its claim on USPS to these sizes.
_USPS_SIZES = [30, 40, 50, 60, 70, 80]
_FEW = (10, 20)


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
    few = image_lead(TUNED, sizes=_FEW)
    judged["few"] = Claim(
        "UtSNEFS reaches high accuracy with few features",
        claim_verdict(few.verdict("utsnefs", dataset) for dataset in IMAGES),
        "lead in points over random subsets of 10 and 20 features, over the four sets",
        estimate([few.of("utsnefs", dataset).mean for dataset in IMAGES]),
        f"{_CHAPTER}#against-random-pixels",
    )
    return judged


def _paper_finding() -> Finding:
    tuned = image_lead(TUNED)
    check(
        tuned.datasets("utsnefs", AHEAD) == ["cbcl"], "Tuned UtSNEFS is ahead of random pixels on CBCL alone."
    )
    check(len(tuned.datasets("utsnefs", UNDECIDED)) == 3, "On the other three it is undecided.")
    check(tuned.datasets("pivoted_qr", AHEAD) == IMAGES, "Pivoted QR is ahead on all four.")
    simple = [tuned.of("pivoted_qr", dataset).mean for dataset in IMAGES]
    return Finding(
        "On its own images, the second paper's selector is hard to tell from picking pixels at random.",
        "UtSNEFS keeps the pixels that best preserve each image's neighbours. With its settings tuned, it is ahead "
        f"of random pixels on one of its paper's four image sets, by {tuned.of('utsnefs', 'cbcl').prose('points')} "
        "of accuracy, and on the other three the comparison is undecided. Pivoted QR, a textbook method with no "
        f"setting, is ahead on all four, by {min(simple):.1f} to {max(simple):.1f} points.",
        _CHAPTER,
        "utsnefs",
    )


def _with_usual_interval(choice: str) -> Estimate:
    """The lead of UtSNEFS over random pixels on COIL-20, as if the splits shared no rows."""
    scores = rows(image_scores(choice), dataset="coil20", selector=["utsnefs", "random"])
    return lead_over(scores, "random", test_share=0).of("utsnefs")


def _flip_finding() -> Finding:
    frozen, tuned = _with_usual_interval(FROZEN), _with_usual_interval(TUNED)
    corrected = [image_lead(choice).verdict("utsnefs", "coil20") for choice in (FROZEN, TUNED)]
    check(read_interval(frozen, 1) == BEHIND, "With one fixed setting and the usual interval it is behind.")
    check(tuned.mean > 0 and corrected == [UNDECIDED] * 2, "Corrected, both are undecided.")
    return Finding(
        "One comparison can be made to give opposite answers.",
        f"On the COIL-20 images, UtSNEFS is {-frozen.mean:.1f} points less accurate than random pixels with one "
        f"fixed setting, and {tuned.mean:.1f} points more accurate when tuned. The usual 95% interval calls the "
        "first a clear loss. An interval that allows for the rows that train/test splits share leaves both undecided.",
        "verdict-flips",
        "flips",
    )


def findings() -> dict[str, Finding]:
    return {"paper": _paper_finding(), "flips": _flip_finding()}
