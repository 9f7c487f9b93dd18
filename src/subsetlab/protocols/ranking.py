"""Select on one half of the rows; classify and cluster the other half in the chosen columns."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

import pandas as pd
from pydantic import Field, model_validator

from subsetlab.basics.settings import Count
from subsetlab.datasets import Dataset
from subsetlab.judges.neighbors import neighbor_accuracy
from subsetlab.names import check_name
from subsetlab.protocols.fitting import Reduction, uses_labels
from subsetlab.protocols.loop import Protocol, Row, Trial
from subsetlab.protocols.scoring import accuracy, clustering_scores
from subsetlab.protocols.settings import Tables, spell
from subsetlab.protocols.splits import Split, angle_split, stratified_split

# k-means is slow, and three random draws a split are enough for it.
_CLUSTERED_DRAWS = 3


class RankingSettings(Protocol):
    """The protocol of the template ``ranking``: one split for each seed, judged first by the nearest neighbour.

    ``run`` returns ``scores``, ``fits`` (convergence, and the columns at ``shown_size``) and ``timings``. In
    ``scores``, ``accuracy`` is that of the 1-nearest-neighbour rule, and each of ``judges`` adds a column such as
    ``forest_accuracy``. For all features of an image set there is also ``mean_image``.
    """

    headline: ClassVar[str] = "accuracy"

    split: str
    test_share: Annotated[float, Field(gt=0, lt=1)]
    clustering: bool
    shown_size: Count
    judged_sizes: list[Count] = []

    @model_validator(mode="after")
    def _known_split(self) -> Self:
        check_name(self.split, ("stratified", "angles"), "split")
        if not self.sizes:
            raise ValueError("The parameter 'sizes' needs at least one size.")
        self.check_among_sizes("judged_sizes", self.judged_sizes)
        return self

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        if self.split == "angles":
            return [angle_split(data, seed)]
        return [stratified_split(data, self.test_share, seed)]

    def headline_score(self, part: Split, seed: int) -> float:
        return neighbor_accuracy(part.X, part.y, part.X_test, part.y_test)

    def score(self, trial: Trial, reduction: Reduction) -> Iterator[Row]:
        part = reduction.of(trial.part)
        size = part.X.shape[1]
        row = {"size": size, "accuracy": self.headline_score(part, trial.seed)}
        # A method with one size of its own is judged there, whatever judged_sizes says.
        if size in self.judged_sizes or not self.judged_sizes or len(trial.reductions) == 1:
            if self.clustering and trial.draw < _CLUSTERED_DRAWS:
                row |= clustering_scores(part.X_test, part.y_test, trial.seed)
            for name, judge in self.make_judges(trial.seed).items():
                row[f"{name}_accuracy"] = accuracy(judge, part)
        yield "scores", row

    def describe(self, trial: Trial) -> Iterator[Row]:
        if trial.draw > 0:
            return

        def distance_from_shown(reduction: Reduction) -> int:
            return abs(reduction(trial.part.X[:1]).shape[1] - self.shown_size)

        shown = min(trial.reductions, key=distance_from_shown)
        fit = {name: getattr(shown.fitted, f"{name}_", None) for name in ("n_iter", "converged", "n_groups")}
        fit["uses_labels"] = uses_labels(trial.selector)
        fit["n_features"] = trial.part.X.shape[1]
        fit["columns"] = "" if trial.selector is None or shown.columns is None else spell(shown.columns)
        yield "fits", fit
        timing = {"seconds": trial.reductions[-1].seconds}
        if trial.tuning:
            timing["tuning_cpu_seconds"] = trial.tuning.cpu_seconds
        yield "timings", timing

    def finish(self, tables: Tables, data: Dataset) -> Tables:
        if self.selector == "all" and data.pixel_grid is not None:
            # So that chapters can draw the chosen pixels without the dataset.
            order = data.pixel_grid.ravel()
            tables["mean_image"] = pd.DataFrame(
                {"column": order, "mean": data.X.mean(axis=0)[order].round(3)}
            )
        return tables
