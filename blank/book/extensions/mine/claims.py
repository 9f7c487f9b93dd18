"""What is claimed of the method. Each verdict is worked out from the stored results."""

from subsetlab.chapter import Claim, claim_verdict, label

from mine.results import METHOD, lead_over_random


def claims() -> list[Claim]:
    """One claim for each dataset of the study."""
    lead = lead_over_random()
    found = []
    for dataset in lead.summary["dataset"].unique():
        claim = Claim(
            statement=f"{label(METHOD)} is more accurate than random subsets on {label(dataset)}.",
            verdict=claim_verdict(lead.verdict(METHOD, on=dataset)),
            measure="lead in points of accuracy",
            effect=lead.of(METHOD, on=dataset),
        )
        found.append(claim)
    return found
