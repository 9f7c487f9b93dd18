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
    label,
    lead_over,
    pick,
    rows,
)

from ranking.results import (
    FROZEN,
    PAPER_BASELINES,
    POOLED_JUDGES,
    TUNED,
    image_scores,
    pooled_league,
    runs_behind,
)

_CHAPTER = "ranking-benchmark"
#: The paper limits its claim on USPS to these sizes.
_USPS_SIZES = [30, 40, 50, 60, 70, 80]
FEW = [10, 20]
#: Some leads over the strongest baseline are so small that one decimal would lose their sign.
_PATTERN = "+.2f"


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
            _PATTERN,
        )
    few = lead_over(rows(image_scores(TUNED), selector=["utsnefs", "random"], size=FEW), "random")
    weakest = min(IMAGES, key=lambda dataset: few.of("utsnefs", dataset).mean)
    judged["few"] = Claim(
        "UtSNEFS reaches high accuracy with few features",
        claim_verdict(few.verdict("utsnefs", dataset) for dataset in IMAGES),
        f"lead in points over 10 and 20 random pixels, on its weakest set, {label(weakest)}",
        few.of("utsnefs", weakest),
        f"{_CHAPTER}#against-random-pixels",
        _PATTERN,
    )
    return judged


def claim_runs() -> list[Results]:
    """The runs on which ``claims`` rests."""
    return runs_behind(rows(image_scores(TUNED), selector=["utsnefs", "random", *PAPER_BASELINES]))


def _paper_finding() -> Finding:
    leads, tuned = over_baselines(), _over_random(TUNED)
    beats_all = leads["verdict"].eq(AHEAD).groupby(leads["dataset"]).all()
    lost = rows(leads, verdict=BEHIND)
    check(not beats_all.any(), "On no set is it clearly ahead of all four baselines.")
    check(lost[["dataset", "selector"]].to_numpy().tolist() == [["usps", "rfs"]], "It has one clear loss.")
    verdicts = leads.groupby("dataset")["verdict"].agg(claim_verdict)
    check(verdicts.eq(UNDECIDED).sum() == 3, "The claim is undecided on three sets.")
    check(set(rows(leads, selector="mcfs")["verdict"]) == {UNDECIDED}, "No set tells it from MCFS.")
    check(tuned.datasets("utsnefs", AHEAD) == ["cbcl"], "Tuned, it is ahead of random pixels on CBCL alone.")
    check(len(tuned.datasets("utsnefs", UNDECIDED)) == 3, "On the other three it is undecided.")
    check(pooled_league().versus("utsnefs", "random").verdict == AHEAD, "Over the benchmark it beats random.")
    return Finding(
        "Second paper (UtSNEFS): fails on one dataset, undecided on three.",
        "It claims that its way of choosing pixels without labels beats four earlier methods, two of which use "
        "labels, on four sets of images. On one set it lost to a method with labels, on none did it clearly beat "
        "all four, and on only one did it clearly beat random pixels.",
        "ranking-summary",
        "second-paper",
        f"Its one clear lead over random pixels is {tuned.of('utsnefs', 'cbcl').prose('points')} of accuracy, on "
        f"faces. On handwritten digits it is {(-pick(lost)).prose('points')} behind an earlier method that uses "
        "labels. Our five splits cannot tell it from that method on the other three sets, nor on any set from the "
        "best earlier method that uses none. A true lead of a point or two could go unseen. On the tables of our "
        "benchmark, it does beat random features.",
    )


def image_finding() -> Finding:
    tuned, simple = _over_random(TUNED), _over_random(FROZEN, "pivoted_qr")
    check(tuned.datasets("utsnefs", AHEAD) == ["cbcl"], "Tuned, it is ahead of random pixels on CBCL alone.")
    check(len(tuned.datasets("utsnefs", UNDECIDED)) == 3, "On the other three it is undecided.")
    check(simple.datasets("pivoted_qr", AHEAD) == IMAGES, "Pivoted QR is ahead on all four.")
    return Finding(
        "On its paper's images, UtSNEFS is hard to tell from pixels picked at random.",
        "Even with its settings tuned, it is clearly ahead of them on only one of the four sets. Pivoted QR, a "
        "textbook method with no settings, is ahead on all four.",
        _CHAPTER,
        "utsnefs",
        f"That set is CBCL, where it leads by {tuned.of('utsnefs', 'cbcl').prose('points')} of accuracy, on average "
        "from 10 to 100 pixels. The other three are undecided.",
    )


def benchmark_finding() -> Finding:
    pooled = pooled_league()
    utsnefs, variance = (pooled.versus(method, "random").typical for method in ("utsnefs", "variance"))
    for judge in ["score", *POOLED_JUDGES]:
        for method in ("utsnefs", "variance"):
            verdict = pooled_league(judge).versus(method, "random").verdict
            check(verdict == AHEAD, "Both are ahead of random subsets, under each judge.")
    check(utsnefs.mean / 2 < variance.mean < utsnefs.mean, "Plain variance gains most of that.")
    return Finding(
        "Over our benchmark it beats random features, but so does plain variance.",
        f"UtSNEFS typically scores {utsnefs.mean:.1f} points more than as many random features. Simply keeping the "
        f"features that vary most gains {variance.mean:.1f}.",
        _CHAPTER,
        "utsnefs-benchmark",
        f"These are typical leads in AUC, over {len(pooled.families)} tables with classes and with one fixed "
        f"setting: {utsnefs.prose('points')} for UtSNEFS, and {variance.prose('points')} for variance.",
    )


def _flip_finding() -> Finding:
    frozen, tuned = (_over_random(choice).of("utsnefs", "coil20") for choice in (FROZEN, TUNED))
    usual = _over_random(FROZEN, test_share=0)  # as if the splits shared no rows
    check(frozen.mean < 0 < tuned.mean, "The setting changes the sign.")
    check(usual.verdict("utsnefs", "coil20") == BEHIND, "Frozen, and with the usual interval, it is behind.")
    check(all(lead.low < 0 < lead.high for lead in (frozen, tuned)), "Corrected, both are undecided.")
    return Finding(
        "One comparison can be made to give opposite answers.",
        f"On one set of images, the second paper's selector is {-frozen.mean:.1f} points less accurate than random "
        f"pixels with one fixed setting, and {tuned.mean:.1f} points more accurate when it is tuned.",
        "benchmark-findings",
        "flips",
        "The selector is UtSNEFS, and the images are COIL-20. The usual 95% interval calls the first result a clear "
        "loss. An interval that allows for the rows that train/test splits share leaves both undecided: the leads "
        f"are {frozen.prose('points')} and {tuned.prose('points')}.",
    )


@cache
def findings() -> dict[str, Finding]:
    """The findings that pages outside this part repeat. ``"paper"`` is our verdict on the paper as a whole."""
    return {"paper": _paper_finding(), "flips": _flip_finding()}
