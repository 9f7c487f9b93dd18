"""Whether the runs of this machine reproduce the published ones, in plain words."""

import pandas as pd

from subsetlab.chapter import MARGIN, number

#: Runs with these agreements say nothing of this machine. Each has the sentence that counts them.
_LEFT_OUT = {
    "stale": "Left out as stale, since their code or data has changed: {}.",
    "changed since publishing": "Left out, since you changed their code or data after you published them: {}.",
}


def verdict(comparison: pd.DataFrame) -> tuple[str, str]:
    """A headline and its explanation, from the table that ``compare_runs`` gives."""
    counts = comparison["agreement"].value_counts()
    left_out = [sentence.format(counts[name]) for name, sentence in _LEFT_OUT.items() if name in counts]
    compared = comparison[~comparison["agreement"].isin(["not published", *_LEFT_OUT])]
    if compared.empty and left_out:
        return "No run here can be compared with a published one.", " ".join(left_out)
    if compared.empty:
        return "No published run has been repeated here yet.", "Run subsetlab report to fill this page."
    tally = ", ".join(f"{count} {name}" for name, count in compared["agreement"].value_counts().items())
    headline, reading = _judge(compared[compared["agreement"] == "different"])
    if left_out:
        headline += " Some runs are out of date, and were not counted."
    return headline, " ".join([f"Runs repeated: {len(compared)} ({tally}).", reading, *left_out])


def currency(counts: pd.DataFrame) -> str:
    """How many published runs are current, from the table that ``current_runs`` gives."""
    n_runs, n_current = counts.loc["all studies", ["runs", "current"]]
    if n_current == n_runs:
        return f"All {n_runs:,} published runs are current."
    return f"Of the {n_runs:,} runs that the studies list, {n_current:,} are published and current."


def _judge(different: pd.DataFrame) -> tuple[str, str]:
    if different.empty:
        return (
            "This machine reproduced every run that it repeated.",
            "All chose the published features, and got the published scores.",
        )
    scored = different.dropna(subset=["here", "published"], how="all")
    gaps = 100 * (scored["here"] - scored["published"]).abs()
    # A run that has lost or gained its score cannot be called close.
    far = scored[gaps.isna() | (gaps >= MARGIN)]
    margin = f"The book calls two scores level within {MARGIN:g} point, which is 0.01 of a score."
    if not far.empty:
        return (
            f"This machine did not reproduce {len(far)} of its runs.",
            f"{margin} The mean scores of those runs moved by more, or are missing, "
            "so a conclusion that rests on them may not hold here.",
        )
    if len(scored) < len(different):
        return (
            f"This machine got other tables in {len(different)} of its runs.",
            f"No score can tell how much that matters in {len(different) - len(scored)} of them, "
            "as they store none. The table says what differs.",
        )
    return (
        "This machine reproduced the scores, but not every detail.",
        f"No mean score moved by more than {number(gaps.max(), '.2f')} points. {margin} "
        "So the differences matter only to a comparison that is closer than that.",
    )
