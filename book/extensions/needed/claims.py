"""The finding of the chapter on needed features."""

from subsetlab.chapter import Finding, check, number, rows

from needed.experiment.planted_tables import GROUPS
from needed.experiment.real_tables import RATE
from needed.results.real_tables import closest_rival, confirmed, contest, difference, share


def finding() -> Finding:
    unseen = confirmed(GROUPS["unseen"])
    false, found = share(unseen, "false_share"), share(unseen, "found_share")
    shared = contest(GROUPS["unseen"])
    rival, rate = closest_rival(shared)
    more_found = difference("found_share", shared, rival, rate)
    more_false = difference("false_share", shared, rival, rate)
    lasso = share(rows(shared, method="lasso"), "false_share")
    check(false.high < 100 * RATE, "Under a tenth of the picks are false.")
    check(rival == "ipss_lasso", "The closest rival is stability selection with the Lasso.")
    check(more_found.low < 0 < more_found.high, "Which finds more is undecided.")
    check(more_false.high < 0, "Discoveries makes fewer false picks.")
    return Finding(
        "Our selector Discoveries names needed features, and on average under a tenth of its picks were false.",
        f"We planted targets in {unseen['dataset'].nunique()} real tables, in ways that it was not tuned on. "
        f"Of its picks, {false.prose('per cent')} were false, and it found {found.prose('per cent', '.0f')} of the "
        "planted features. The best rival that kept to a tenth, stability selection with the Lasso, had a share of "
        f"false picks that was {number(-more_false.mean, '.0f')} points higher, and which finds more is undecided. "
        f"Of a cross-validated Lasso's picks, {number(lasso.mean, '.0f')} per cent were not needed. "
        "The rate is measured, and not proven.",
        "needed",
        "needed-features",
    )
