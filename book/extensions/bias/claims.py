"""The first paper's claims, and the findings of its chapters, judged from the stored results."""

from functools import cache

import pandas as pd

from subsetlab.chapter import (
    AHEAD,
    BEHIND,
    UNDECIDED,
    Claim,
    Estimate,
    Finding,
    Results,
    check,
    claim_verdict,
    estimate,
    estimates,
    label,
    paired,
    pick,
    read_interval,
    rows,
    runs_of,
)

from bias.results.fronts import (
    CONFLICT,
    DEFAULT,
    LOSSES,
    MARGIN,
    RANDOM,
    REAL,
    SOLVED,
    across_real,
    correlation_between,
    front_ends,
    lead_over_random,
    public_lead,
    public_scores,
    random_subsets,
    synthetic_lead,
    synthetic_scores,
    table_of,
)
from bias.results.searches import CANCER_SMALL, SYNTHETIC, WINE, mean_gaps, proven_gaps, search_table

#: A correlation under this is "weak", and a subset of fewer features than this is "tiny".
WEAK, TINY = 0.3, 3


def at_least(effect: Estimate, threshold: float) -> str:
    """The verdict on a claim that ``effect`` lies above ``threshold``."""
    beyond = Estimate(effect.mean - threshold, effect.low - threshold, effect.high - threshold)
    return claim_verdict(read_interval(beyond))


def _proxy_claim(sizes: str, smallest: int, largest: int) -> Claim:
    correlation = correlation_between("silhouette", smallest, largest)
    return Claim(
        f"Silhouette is a weak proxy for accuracy, with {sizes} features",
        at_least(-correlation, -WEAK),
        "its rank correlation with accuracy, among subsets of one size",
        correlation,
        "bias-losses#verdict",
        "+.2f",
    )


def proxy_claims() -> dict[str, Claim]:
    return {"proxy_small": _proxy_claim("up to 5", 1, 5), "proxy_medium": _proxy_claim("10 to 30", 10, 30)}


def _direction_claim() -> Claim:
    maximized, minimized = rows(front_ends(), direction="maximize"), rows(front_ends(), direction="minimize")
    moved = paired(maximized, minimized, "median", ("seed", "objective", "start"))
    return Claim(
        "Minimising or maximising the size decides which part of the front is reached",
        claim_verdict(read_interval(moved, margin=1)),
        "features that maximising adds to the front's median size",
        moved,
        "bias-dynamics#verdict",
        "+.0f",
    )


def _start_claim(loss: str) -> Claim:
    ends = rows(front_ends(), objective=loss, direction=CONFLICT[loss])
    moved = paired(rows(ends, start="random start"), rows(ends, start="fixed"), "median", ("seed",))
    return Claim(
        f"For {label(loss)}, the first population decides which part of the front is reached",
        claim_verdict(read_interval(moved, margin=1)),
        "features that a start near 50 features adds to the front's median size, against a start with one",
        moved,
        "bias-dynamics#verdict",
    )


def search_claims() -> dict[str, Claim]:
    return {"direction": _direction_claim(), **{f"start_{loss}": _start_claim(loss) for loss in LOSSES}}


def tiny_claim() -> Claim:
    ends = rows(front_ends(), objective="silhouette", direction="minimize")
    largest = estimate(ends.groupby("seed")["largest"].mean())
    return Claim(
        "Silhouette is drawn to tiny subsets",
        at_least(-largest, -TINY),
        "features in the largest subset of its front, with the size minimised",
        largest,
        "bias-fronts#verdict",
        ".1f",
    )


def about_as_accurate(summary: pd.DataFrame) -> pd.Series:
    """For each of PCA loss's leads over optimising accuracy: the verdict on the paper's main claim."""
    return estimates(summary).map(lambda lead: at_least(lead, -MARGIN))


def _unless_it_flips(summary: pd.DataFrame) -> str:
    """The verdict that all of our reconstructions give, or "undecided" if they disagree."""
    verdicts = set(about_as_accurate(summary))
    return verdicts.pop() if len(verdicts) == 1 else UNDECIDED


def pca_claims() -> dict[str, Claim]:
    statement = "PCA loss gives compact subsets about as accurate as the labels do"
    measure = "its lead in points of accuracy"
    across = across_real()
    synthetic = synthetic_lead()
    means = synthetic.summary["mean"]
    return {
        "pca_real": Claim(
            f"{statement}, across real datasets",
            _unless_it_flips(across),
            f"{measure}, on average over {len(REAL)} datasets",
            pick(across, method=DEFAULT),
            "bias-claim#real-data",
        ),
        "pca_digits": Claim(
            f"{statement}, on the digits images",
            _unless_it_flips(rows(public_lead().summary, dataset="digits")),
            measure,
            public_lead().of(DEFAULT, on="digits"),
            "bias-claim#real-data",
        ),
        "pca_synthetic": Claim(
            f"{statement}, on synthetic data",
            _unless_it_flips(synthetic.summary),
            f"{measure} with our most thorough search; under all our guesses it is {-means.max():.1f} to "
            f"{-means.min():.1f} behind",
            synthetic.of(DEFAULT, on=SOLVED),
            "bias-claim#synthetic-data",
        ),
    }


def claims() -> dict[str, Claim]:
    """Each claim of the paper, the main one first."""
    return {**pca_claims(), "tiny": tiny_claim(), **proxy_claims(), **search_claims()}


def claim_runs() -> list[Results]:
    """The runs that ``claims`` rests on."""
    fronts = table_of("bias", "front", dataset="taxonomy")
    real = rows(public_scores(), dataset=REAL).query("method not in ['random', 'all']")
    synthetic = synthetic_scores()
    return runs_of(random_subsets(), fronts, real, synthetic[synthetic["search"] != RANDOM])


def _paper_finding() -> Finding:
    gain, shortfall = _between_chance_and_labels()
    judged = pca_claims()
    gaps = -synthetic_lead().summary["mean"]
    check(judged["pca_real"].verdict == UNDECIDED, "On real data the gap may be within the margin.")
    check(judged["pca_synthetic"].verdict == UNDECIDED, "On synthetic data it depends on our guesses.")
    check(gaps.min() > 0, "On synthetic data PCA loss trails too.")
    return Finding(
        "First paper (PCA loss): undecided.",
        "It claims that features chosen without labels, to rebuild the whole table, predict about as well as those "
        f"chosen with labels. On {len(REAL)} real datasets they did {shortfall.mean:.1f} points worse, which varies "
        "too much between them to refute the claim, and on synthetic data the gap depends on details that we had "
        "to guess.",
        "bias-summary",
        "first-paper",
        f"With 2, 5 and 10 features, the gain over random ones is {gain.prose('points')} of accuracy, and the gap "
        f"to the labels is {shortfall.prose('points')}. We take “about as well” to allow {MARGIN:g} points, which "
        "that interval does not rule out, so the claim is undecided. The paper makes it for synthetic data only, "
        f"where our guesses give gaps from {gaps.min():.1f} to {gaps.max():.1f} points.",
    )


def _between_chance_and_labels() -> tuple[Estimate, Estimate]:
    """Over the real datasets, what PCA loss gains over random subsets, and what it loses to the labels."""
    for without in [None, *REAL]:
        over_random = pick(across_real("random", without), method=DEFAULT)
        over_labels = pick(across_real("accuracy", without), method=DEFAULT)
        check(read_interval(over_random, MARGIN) == AHEAD, "On real data, PCA loss is ahead of chance.")
        check(read_interval(over_labels, MARGIN) == BEHIND, "On real data, PCA loss is behind the labels.")
    return pick(across_real("random"), method=DEFAULT), -pick(across_real(), method=DEFAULT)


def silhouette_finding() -> Finding:
    small = lead_over_random("silhouette", "minimize", "segmented", [1, 2, 3, 5])
    from_all_sizes = lead_over_random("silhouette", "maximize", "segmented", [10])
    from_one = lead_over_random("silhouette", "maximize", "fixed", [10])
    check(read_interval(small, margin=1) == BEHIND, "Silhouette's small subsets are worse than random ones.")
    check(tiny_claim().effect.high == 1, "A search on silhouette ends with a single feature.")
    check(
        from_one.high < 0 < from_all_sizes.low, "With the size maximised, the start decides at ten features."
    )
    return Finding(
        "On synthetic data, selecting for clear clusters picks tiny, poor subsets.",
        "A search for clear clusters and few features ends with a single feature, as the paper warns. Its best "
        f"subsets of up to five features are {-small.mean:.0f} points less accurate than random ones.",
        "bias-fronts",
        "silhouette",
        f"Silhouette measures how clear the clusters are, and the gap is {(-small).prose('points')}. If the search "
        "asks for many features instead, its subsets of ten beat random ones or lose to them, depending on where "
        "it starts.",
    )


def pca_finding() -> Finding:
    gain, shortfall = _between_chance_and_labels()
    check(pca_claims()["pca_synthetic"].verdict == UNDECIDED, "On synthetic data the claim is undecided.")
    return Finding(
        "On real data, PCA loss picks better features than chance, but worse than the labels do.",
        "PCA loss needs no labels: it asks a subset to rebuild the data's principal components. On average its "
        f"subsets are {gain.mean:.1f} points more accurate than random ones, and {shortfall.mean:.1f} points less "
        "accurate than those chosen with the labels.",
        "bias-claim",
        "pca",
        f"Over {len(REAL)} real datasets, with 2, 5 and 10 features and a random forest, the gain is "
        f"{gain.prose('points')} and the gap is {shortfall.prose('points')}. On synthetic data like the paper's, "
        "whether it matches the labels is undecided.",
    )


def search_finding() -> Finding:
    evolved = rows(mean_gaps(), algorithm="sms-emoa")
    on_cancer, on_synthetic = pick(evolved, scope=CANCER_SMALL), pick(evolved, scope=SYNTHETIC)
    worst = rows(proven_gaps(), algorithm="rank-one")["excess"].max()
    millions = search_table("timings", algorithm="rank-one")["evaluations"].max() / 1e6
    check(
        on_cancer.low > 0 and on_synthetic.low > 0,
        "The evolutionary search misses the optimum on two datasets.",
    )
    check(pick(evolved, scope=WINE).high < 1e-3, "The evolutionary search finds the optimum on wine.")
    check(worst < 0.5, "The rank-one search all but reaches the optimum.")
    return Finding(
        "On three small datasets, swapping one feature at a time all but reaches the lowest PCA loss.",
        f"Wherever we could prove the lowest loss, our search ends at most {worst:.2f} per cent above it. The "
        "paper's evolutionary search finds the best subset of every size on only the smallest dataset.",
        "bias-search",
        "search",
        f"The datasets have up to 100 features. Our search scores up to {millions:.1f} million subsets in a run, "
        "and the evolutionary one 5,000. On the breast cancer data, the latter's subsets of up to ten features end "
        f"{on_cancer.prose('per cent')} above the lowest loss on average.",
    )


@cache
def findings() -> dict[str, Finding]:
    """The findings that pages outside this part repeat. ``"paper"`` is our verdict on the paper as a whole."""
    return {"paper": _paper_finding()}
