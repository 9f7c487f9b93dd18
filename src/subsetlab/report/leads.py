"""Each method's lead over a baseline, on each dataset and across them."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from subsetlab.basics.estimates import AHEAD, BEHIND, LEVEL, UNDECIDED, Estimate, read_interval
from subsetlab.report.pairing import check_comparable, data_faults, deciding_columns, refuse
from subsetlab.report.significance import across_datasets
from subsetlab.report.statistics import paired
from subsetlab.report.tables import grid, pick, rows


@dataclass(frozen=True)
class Lead:
    """What ``lead_over`` returns.

    Attributes
    ----------
    summary : DataFrame
        One row for each method and dataset, with ``mean``, ``low``, ``high`` and ``verdict``.
    by, within : str
        The columns of ``summary`` that name the method and the dataset.
    margin : float
    """

    summary: pd.DataFrame
    by: str
    within: str
    margin: float

    def of(self, method: str, on: str | None = None) -> Estimate:
        """A method's lead on one dataset. ``on`` may be left out if there is only one."""
        where = {self.by: method}
        if on is not None:
            where[self.within] = on
        return pick(self.summary, **where)

    def verdict(self, method: str, on: str | None = None) -> str:
        """One of "ahead", "behind", "level" and "undecided"."""
        return read_interval(self.of(method, on), self.margin)

    def ahead(self, method: str, on: str | None = None) -> bool:
        return self.verdict(method, on) == AHEAD

    def behind(self, method: str, on: str | None = None) -> bool:
        return self.verdict(method, on) == BEHIND

    def level(self, method: str, on: str | None = None) -> bool:
        return self.verdict(method, on) == LEVEL

    def undecided(self, method: str, on: str | None = None) -> bool:
        return self.verdict(method, on) == UNDECIDED

    def datasets(self, method: str, verdict: str) -> list[str]:
        """The datasets on which a method has this verdict."""
        own = rows(self.summary, **{self.by: method})
        return own.loc[own["verdict"] == verdict, self.within].tolist()

    def table(self) -> pd.DataFrame:
        """Methods by datasets, with an ``Estimate`` in each cell."""
        return grid(self.summary, self.by, self.within)

    def across(self, tie: float = 0.0) -> pd.DataFrame:
        """Each method's lead with the dataset as the unit; see ``across_datasets``."""
        means = self.summary.pivot_table("mean", self.within, self.by, sort=False)
        return across_datasets(means, self.margin, tie)


def lead_over(
    scores: pd.DataFrame,
    baseline: str,
    value: str = "accuracy",
    *,
    by: str = "selector",
    within: str = "dataset",
    on: tuple[str, ...] = ("seed", "size"),
    test_share: float | None = None,
    margin: float = 1.0,
    scale: float = 100.0,
    pool: Collection[str] = (),
) -> Lead:
    """Every method's lead over a baseline, in percentage points, with corrected intervals.

    Parameters
    ----------
    scores : DataFrame
        From ``Results.table``.
    baseline : str
        The value of ``by`` that the others are compared with.
    value : str, default="accuracy"
        The column to compare.
    by : str, default="selector"
        The column that names the method.
    within : str, default="dataset"
        Each value of this column is compared on its own.
    on : tuple of str, default=("seed", "size")
        As in ``paired``. Use ``("seed",)`` for a baseline without a size, such as all features. A method that
        shares no cell with the baseline is left out.
    test_share : float, default=None
        As in ``estimate``; 0 for fresh draws from a generator. If None, the table's column ``test_share``.
    margin : float, default=1
        As in ``read_interval``, after scaling.
    scale : float, default=100
        Differences are multiplied by this. Give -100 for a loss, so that a positive lead is good.
    pool : collection of str, default=()
        As in ``paired``.

    Examples
    --------
    >>> import pandas as pd
    >>> from subsetlab.chapter import lead_over
    >>> ours = pd.DataFrame({"selector": "ours", "seed": [0, 1, 2], "accuracy": [0.80, 0.83, 0.82]})
    >>> theirs = ours.assign(selector="random", accuracy=[0.70, 0.72, 0.73])
    >>> scores = pd.concat([ours, theirs]).assign(dataset="wine", size=5, test_share=0.5)
    >>> lead = lead_over(scores, baseline="random")
    >>> lead.of("ours", on="wine").prose("points")
    10.0 points (95% interval 5.0 to 15.0)
    >>> lead.verdict("ours", on="wine")
    'ahead'
    """
    if test_share is None and "test_share" not in scores:
        raise ValueError("Give test_share: the share of rows that a split tests on, or 0 for fresh draws.")
    # A stored table has dozens of other columns, and each would be copied for every method and dataset.
    needed = [by, within, *on, value, "test_share", *deciding_columns(scores)]
    scores = scores[scores.columns.intersection(needed)].dropna(subset=value)
    found = []
    for place, part in scores.groupby(within, sort=False):
        reference = rows(part, **{by: baseline, within: place})
        share = reference["test_share"].max() if test_share is None else test_share
        cells = _cells(reference, on)
        for method, own in part.groupby(by, sort=False):
            if method == baseline or cells.isdisjoint(_cells(own, on)):
                continue
            try:
                lead = scale * paired(own, reference, value, on, share, pool)
            except ValueError as error:
                raise ValueError(f"{method} against {baseline} on {place}: {error}") from error
            found.append({within: place, by: method, **vars(lead), "verdict": read_interval(lead, margin)})
    if not found:
        raise ValueError(f"No method has a {value} at the same {' and '.join(on)} as {baseline!r}.")
    return Lead(pd.DataFrame(found), by, within, margin)


def _cells(table: pd.DataFrame, on: tuple[str, ...]) -> set[tuple[object, ...]]:
    """A missing value becomes None, as NaN does not equal itself."""
    columns = [table[column].to_numpy(dtype=object, na_value=None) for column in on]
    return set(zip(*columns, strict=True))


def leads(
    table: pd.DataFrame, value: str, by: str, baseline: str, on: list[str], pool: Collection[str] = ()
) -> pd.DataFrame:
    """The rows of the other methods, with a column ``lead``: their value minus the baseline's in the same cell.

    Use it to draw a lead against the size. The arguments are those of ``lead_over``.
    """
    reference = rows(table, **{by: baseline})
    others = table[table[by] != baseline]
    # The others stay one row each, so only the baseline is averaged and could be mixed.
    check_comparable(reference, reference, on, pool)
    base = reference.groupby(on)[value].mean().rename("baseline value")
    joined = others.join(base, on=on, how="inner")
    partners = reference.merge(joined[on].drop_duplicates(), on=on)
    refuse(data_faults(joined, partners, [*on, *pool]))
    return joined.assign(lead=joined[value] - joined["baseline value"])
