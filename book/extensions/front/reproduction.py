"""Whether the runs of this machine reproduce the published ones, in plain words."""

import pandas as pd

from subsetlab.chapter import MARGIN, number


def verdict(comparison: pd.DataFrame) -> tuple[str, str]:
    """A headline and its explanation, from the table that ``compare_runs`` gives."""
    compared = comparison[comparison["agreement"] != "not published"]
    if compared.empty:
        return "No published run has been repeated here yet.", "Run subsetlab report to fill this page."
    counts = compared["agreement"].value_counts()
    tally = ", ".join(f"{count} {agreement}" for agreement, count in counts.items())
    tally = f"Runs repeated: {len(compared)} ({tally})."
    different = compared[compared["agreement"] == "different"]
    if different.empty:
        return (
            "This machine reproduced every run that it repeated.",
            f"{tally} All chose the published features, and got the published scores.",
        )
    gaps = 100 * (different["here"] - different["published"]).abs()
    # A run without one of its two scores cannot be called close.
    far = different[~(gaps < MARGIN)]
    margin = f"The book calls two scores level within {MARGIN:g} point, which is 0.01 of a score."
    if far.empty:
        return (
            "This machine reproduced the scores, but not every detail.",
            f"{tally} No mean score moved by more than {number(gaps.max(), '.2f')} points. {margin} "
            "So the differences matter only to a comparison that is closer than that.",
        )
    return (
        f"This machine did not reproduce {len(far)} of its runs.",
        f"{tally} {margin} The mean scores of those runs moved by more, or are missing, "
        "so a conclusion that rests on them may not hold here.",
    )
