"""From counts of picks to the shares that the chapter on needed features reports."""

import pandas as pd


def with_shares(trials: pd.DataFrame) -> pd.DataFrame:
    """Adds the share of the picks that are false, and unrelated, and the share of the needed features found.

    No pick means no false one. ``Discoveries`` is held to what it says, and other methods may pick a near copy.
    """
    trials = trials.reindex(
        columns=trials.columns.union(["needed", "false", "false_forgiving", "found_forgiving"])
    )
    is_strict = trials["method"] == "discoveries"
    picks = trials["picks"].clip(lower=1)
    false = trials["false"].where(is_strict, trials["false_forgiving"])
    found = (trials["picks"] - trials["false"]).where(is_strict, trials["found_forgiving"])
    return trials.assign(
        false_share=false / picks,
        unrelated_share=trials["unrelated"] / picks,
        found_share=found / trials["needed"].where(trials["needed"] > 0),
    )
