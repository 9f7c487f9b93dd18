"""The league of methods that decide for themselves how many features to keep."""

import pandas as pd

from subsetlab.basics.estimates import estimate
from subsetlab.league import intervals
from subsetlab.league.standings import League


class OwnSizeLeague(League):
    """A ``League`` of methods that find their own size, as ``own_size_league`` gives it.

    Keeping more features mostly scores better, so the duels alone say little here. Each method is held against
    all features, as by ``versus(method, "all")``, and against as many random features as it kept.

    On a table that it did not finish, a method gets the score of the benchmark's random subsets. It has no lead
    over random features there, and counts as having dropped none.
    """

    def losses(self) -> pd.DataFrame:
        """Tables by methods: the score of all features minus the method's, in points."""
        points = self.points()
        return points[self._field].rsub(points["all"], axis=0)

    def leads_over_as_many(self) -> pd.DataFrame:
        """Tables by methods: the lead over as many random features as the method kept, in points."""
        leads = 100 * (self._by_table("score") - self._by_table("random_score"))
        return leads.mask(self._unfinished, 0.0)[self._field]

    def kept(self) -> pd.DataFrame:
        """Tables by methods: the share of the features that the method kept, in per cent."""
        counts = self._by_table("n_chosen")
        shares = 100 * counts.div(counts["all"], axis=0)
        return shares.mask(self._unfinished, 100.0)[self._field]

    def standings(self) -> pd.DataFrame:
        """The league table, with the smallest loss first. Its columns are medians, unless they say otherwise.

        ``against all features`` is the verdict of ``versus``, and ``typical lead`` is the lead over all features that
        decides it. ``stability`` is a mean.
        """
        duels = {name: self.versus(name, "all") for name in self._field}
        columns = {
            "points lost": self._estimates(self.losses(), intervals.median),
            "mean points lost": self._estimates(self.losses(), estimate),
            "against all features": pd.Series({name: duel.verdict for name, duel in duels.items()}),
            "typical lead": pd.Series({name: duel.typical for name, duel in duels.items()}),
            "lead over as many random": self._estimates(self.leads_over_as_many(), intervals.median),
            "per cent kept": self._estimates(self.kept(), intervals.median),
        }
        columns |= self._costs() | {"relative time": self.relative_time()}
        order = columns["points lost"].map(lambda loss: loss.mean).sort_values(kind="stable").index
        return pd.DataFrame(columns).loc[order].rename_axis("selector")
