"""The first paper's claims, and the findings of its chapters, judged from the stored results."""

import pandas as pd
from bias_results import (
    CONFLICT,
    DEFAULT,
    LOSSES,
    MARGIN,
    SOLVED,
    correlation_between,
    front_ends,
    real_lead,
    synthetic_lead,
    table_of,
)
from search_race import best_losses, excess, search_table

from subsetlab.chapter import (
    AHEAD,
    BEHIND,
    UNDECIDED,
    Claim,
    Estimate,
    Finding,
    check,
    claim_verdict,
    estimate,
    estimates,
    label,
    lead_over,
    paired,
    pick,
    read_interval,
    rows,
    summarize,
)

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
        f"rank correlation with accuracy at equal size (weak: under {WEAK})",
        correlation,
        "bias-losses#verdict",
        "+.2f",
    )


def _direction_claim() -> Claim:
    maximized, minimized = rows(front_ends(), direction="maximize"), rows(front_ends(), direction="minimize")
    moved = paired(maximized, minimized, "median", ("seed", "objective", "start"))
    return Claim(
        "Minimising or maximising the size decides which part of the front is reached",
        claim_verdict(read_interval(moved, margin=1)),
        "median size on the front, maximising minus minimising",
        moved,
        "bias-dynamics#verdict",
        "+.0f",
    )


def _start_claim(loss: str) -> Claim:
    ends = rows(front_ends(), objective=loss, direction=CONFLICT[loss])
    moved = paired(rows(ends, start="random start"), rows(ends, start="fixed"), "median", ("seed",))
    return Claim(
        f"The first population decides which part of the front is reached, for {label(loss)}",
        claim_verdict(read_interval(moved, margin=1)),
        "median size on the front, random start minus fixed start",
        moved,
        "bias-dynamics#verdict",
    )


def _tiny_claim() -> Claim:
    ends = rows(front_ends(), objective="silhouette", direction="minimize")
    largest = estimate(ends.groupby("seed")["largest"].mean())
    return Claim(
        "Silhouette is drawn to tiny subsets",
        at_least(-largest, -TINY),
        f"largest size on its front, with the size minimised (tiny: under {TINY})",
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


def _pca_claims() -> dict[str, Claim]:
    statement = "PCA loss gives compact subsets about as accurate as optimising accuracy"
    measure = f"accuracy points against it (about: at most {MARGIN:g} behind)"
    across = real_lead().across().reset_index()
    synthetic = synthetic_lead()
    means = synthetic.summary["mean"]
    return {
        "pca_real": Claim(
            f"{statement}, across real datasets",
            _unless_it_flips(across),
            f"{measure}, mean of {real_lead().summary['dataset'].nunique()} datasets",
            pick(across, method=DEFAULT),
            "bias-claim#real-data",
        ),
        "pca_digits": Claim(
            f"{statement}, on the digits images",
            _unless_it_flips(rows(real_lead().summary, dataset="digits")),
            measure,
            real_lead().of(DEFAULT, on="digits"),
            "bias-claim#real-data",
        ),
        "pca_synthetic": Claim(
            f"{statement}, on synthetic data",
            _unless_it_flips(synthetic.summary),
            f"{measure}, with a search that runs until no swap helps. Across our reconstructions it is "
            f"{-means.max():.1f} to {-means.min():.1f} behind",
            synthetic.of(DEFAULT, on=SOLVED),
            "bias-claim#synthetic-data",
        ),
    }


def claims() -> dict[str, Claim]:
    """Each claim of the paper, in the order of the chapters."""
    return {
        "proxy_small": _proxy_claim("up to 5", 1, 5),
        "proxy_medium": _proxy_claim("10 to 30", 10, 30),
        "direction": _direction_claim(),
        **{f"start_{loss}": _start_claim(loss) for loss in LOSSES},
        "tiny": _tiny_claim(),
        **_pca_claims(),
    }


def small_silhouette_lead() -> Estimate:
    """Silhouette's subsets of up to five features against random ones, in points, on the synthetic data."""
    scores = rows(table_of("bias", "scores", dataset="taxonomy"), size=[1, 2, 3, 5])
    found = rows(scores, method="silhouette", start="segmented", direction="minimize")
    return lead_over(pd.concat([found, rows(scores, method="random")]), "random", by="method").of(
        "silhouette"
    )


def silhouette_finding() -> Finding:
    lead = small_silhouette_lead()
    check(read_interval(lead, margin=1) == BEHIND, "Silhouette's small subsets are worse than random ones.")
    check(_tiny_claim().effect.high == 1, "A search on silhouette ends with a single feature.")
    return Finding(
        "Selecting for clear clusters picks tiny, useless subsets.",
        "Silhouette measures how well a subset of features falls into clusters. On synthetic data, a search for "
        "a high silhouette and few features ends with a single one, as the first paper warns. Its best subsets "
        f"of up to five features are {(-lead).prose('points')} less accurate than random ones.",
        "bias-fronts",
        "silhouette",
    )


def pca_finding() -> Finding:
    over_random = real_lead("random").across().reset_index()
    over_labels = real_lead().across().reset_index()
    gain, shortfall = pick(over_random, method=DEFAULT), -pick(over_labels, method=DEFAULT)
    n_datasets = real_lead().summary["dataset"].nunique()
    check(read_interval(gain, MARGIN) == AHEAD, "On real data, PCA loss is ahead of random subsets.")
    check(read_interval(-shortfall, MARGIN) == BEHIND, "On real data, PCA loss is behind using the labels.")
    check(_pca_claims()["pca_synthetic"].verdict == UNDECIDED, "On synthetic data the claim is undecided.")
    return Finding(
        "Without labels, PCA loss finds good features, but not as good as the labels find.",
        "PCA loss asks a subset to rebuild the data's principal components. On average over "
        f"{n_datasets} real datasets, its subsets of 2 to 10 features are {gain.prose('points')} more accurate than "
        f"random ones, and {shortfall.prose('points')} less accurate than those chosen with the labels. On "
        "synthetic data like the first paper's, whether it matches the labels depends on details that we had to "
        "reconstruct, and is undecided.",
        "bias-claim",
        "pca",
    )


def search_finding() -> Finding:
    gaps = excess(best_losses(), "exact")
    by_search = summarize(
        rows(gaps, dataset="breast_cancer"), "excess", ["algorithm"], test_share="test_share"
    )
    evolved, swapped = pick(by_search, algorithm="sms-emoa"), pick(by_search, algorithm="swap")
    worst = rows(gaps, algorithm="rank-one")["excess"].max()
    timings = search_table("timings", algorithm="rank-one")
    millions = timings["evaluations"].max() / 1e6
    check(evolved.low > 0 and swapped.low > 0, "With 5,000 evaluations, both searches miss the optimum.")
    check(worst < 0.5, "The rank-one search all but reaches the optimum.")
    return Finding(
        "A local search all but reaches the proven optimum of PCA loss, where evolution stops short.",
        "On the 30 features of the breast cancer data, with 5,000 evaluations each, the first paper's evolutionary "
        f"search ends {evolved.prose('per cent', '.0f')} above the proven lowest loss, and greedy selection with "
        f"swaps {swapped.prose('per cent')} above it. Our own search tries every swap of one feature for another, "
        f"up to {millions:.1f} million subsets in a run, and on three datasets ends at most {worst:.2f} per cent "
        "above the proven lowest loss.",
        "bias-search",
        "search",
    )


def findings() -> dict[str, Finding]:
    """The results of these chapters that the front page repeats."""
    return {"pca": pca_finding(), "silhouette": silhouette_finding(), "search": search_finding()}
