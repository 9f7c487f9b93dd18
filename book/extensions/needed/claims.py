"""The finding of the chapter on needed features."""

from subsetlab.chapter import Finding, check, rows

from needed.experiment.planted_tables import GROUPS
from needed.experiment.real_tables import RATE
from needed.results.real_tables import OURS, closest_rival, confirmed, contest, difference, share


def finding() -> Finding:
    """A comparison takes all its numbers from the problems that every method ran."""
    shared = contest(GROUPS["unseen"])
    ours = rows(shared, method=OURS, rate=RATE)
    false, found = share(ours, "false_share"), share(ours, "found_share")
    lasso = share(rows(shared, method="lasso"), "false_share")
    rival, rate = closest_rival(shared)
    rival_false = share(rows(shared, method=rival, rate=rate), "false_share")
    more_found = difference("found_share", shared, rival, rate)
    found_if_wide = share(confirmed(["wide"]), "found_share")

    check(false.high < 100 * RATE, "Under a tenth of the picks are false.")
    check(lasso.low > 50, "Most of the Lasso's picks are not needed.")
    check(found.low > 50 > found_if_wide.high, "It finds most needed features, but few in wide tables.")
    check(rival == "ipss_lasso", "The closest rival is stability selection with the Lasso.")
    check(more_found.low < 0 < more_found.high, "Which finds more is undecided.")
    return Finding(
        "A list that predicts well does not tell you which features matter.",
        f"Where we knew the truth, {lasso.mean:.0f}% of a Lasso's picks were not needed, against {false.mean:.0f}% "
        "for our Discoveries, which is made for this question and not for prediction. It finds most of the "
        "needed ones, but few where features outnumber rows.",
        "needed",
        "needed-features",
        details=(
            f"We planted targets in {ours['dataset'].nunique()} real tables, in ways that Discoveries was not tuned "
            f"on. On the same problems, {lasso.prose('per cent', '.0f')} of a cross-validated Lasso's picks were "
            f"false, and {false.prose('per cent')} of those of Discoveries, which found "
            f"{found.prose('per cent', '.0f')} of the planted features. The closest rival is stability selection with "
            f"the Lasso. At a setting that we chose in hindsight, {rival_false.prose('per cent')} of its picks were "
            "false, and which finds more is undecided. On other problems, in wide tables, Discoveries found only "
            f"{found_if_wide.prose('per cent', '.0f')}. Its rate of false picks is measured, and not proven."
        ),
    )
