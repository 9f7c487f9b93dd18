"""Select on one half of the rows; classify and cluster the other half in the chosen columns."""

from collections import defaultdict
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from subsetlab.datasets import Dataset
from subsetlab.names import check_name
from subsetlab.protocols.fitting import Reduction, SelectorSettings, fit_sizes, uses_labels
from subsetlab.protocols.judges import clustering_scores, judge_scores, neighbor_accuracy
from subsetlab.protocols.settings import Count, Tables, spell
from subsetlab.protocols.splits import Split, angle_split, stratified_split
from subsetlab.protocols.tuning import Tuning, mean_score, tune
from subsetlab.selectors.sharing import sharing

# k-means is slow, and three random draws a split are enough for it.
_CLUSTERED_DRAWS = 3

Rows = list[dict[str, Any]]


class RankingSettings(SelectorSettings):
    split: str
    test_share: Annotated[float, Field(gt=0, lt=1)]
    clustering: bool
    shown_size: Count
    judged_sizes: list[Count] = []
    tune_sizes: list[Count] = []
    hindsight_seeds: list[int] = []

    @model_validator(mode="after")
    def _known_split(self) -> Self:
        check_name(self.split, ("stratified", "angles"), "split")
        if not self.sizes:
            raise ValueError("The parameter 'sizes' needs at least one size.")
        for name, some in (("judged_sizes", self.judged_sizes), ("tune_sizes", self.tune_sizes)):
            if some and not set(some) & set(self.sizes):
                raise ValueError(f"None of {name} {some} is among the sizes {self.sizes}.")
        if self.hindsight_seeds and not self.tune:
            raise ValueError("hindsight_seeds picks among the settings in `tune`, but that is empty.")
        return self

    def split_of(self, data: Dataset, seed: int) -> Split:
        """This seed's training and test rows."""
        if self.split == "angles":
            return angle_split(data, seed)
        return stratified_split(data, self.test_share, seed)

    def sizes_within(self, n_features: int) -> list[int]:
        """The sizes that the table is wide enough for."""
        sizes = [size for size in self.sizes if size <= n_features]
        if not sizes:
            raise ValueError(f"No size in {self.sizes} fits the {n_features} columns.")
        return sizes


def run_ranking(settings: RankingSettings) -> Tables:
    """Returns ``scores``, ``fits`` (convergence, and the columns at ``shown_size``) and ``timings``.

    In ``scores``, ``accuracy`` is that of the 1-nearest-neighbour rule, and each of ``judges`` adds a column
    such as ``forest_accuracy``. A selector with ``n_clusters`` is told the true number of classes, unless
    ``selector_params`` set it. For all features of an image set there is also ``mean_image``.

    With ``tune``, those tables describe the setting that the training rows chose, and ``tuning`` lists every
    setting. For ``hindsight_seeds``, ``tuning`` also has each setting's ``accuracy`` on the test rows, and
    ``hindsight`` has the scores of the best one.
    """
    collected: dict[str, Rows] = defaultdict(list)
    for seed, data in settings.datasets():
        split = settings.split_of(data, seed)
        for setting, draw, selector in settings.selectors(seed, len(np.unique(split.y))):
            for name, rows in _evaluate(settings, selector, split, seed, draw).items():
                collected[name] += [{"setting": setting, "seed": seed} | row for row in rows]
    tables = {name: pd.DataFrame(rows) for name, rows in collected.items()}
    if settings.selector == "all":
        tables |= _mean_image(data)
    return tables


def _evaluate(
    settings: RankingSettings, selector: Any, split: Split, seed: int, draw: int
) -> dict[str, Rows]:
    """The rows that one selector adds to each table, on one split."""
    tuning = None
    about_tuning: dict[str, Any] = {}
    if selector is None:
        reductions = [Reduction(None, np.arange(split.X.shape[1]))]
    elif settings.tune:
        tuning = tune_ranking(settings, selector, split, seed)
        reductions, about_tuning = _fit_tuned(settings, tuning, split, seed)
    else:
        reductions = fit_sizes(selector, split.X, split.y, settings.sizes_within(split.X.shape[1]))
    rows = {"scores": _scores(settings, reductions, split, seed, draw)}
    if draw == 0:
        timing = {"seconds": reductions[-1].seconds}
        if tuning:
            timing["tuning_cpu_seconds"] = tuning.cpu_seconds
        rows["fits"] = [_describe_fit(selector, reductions, split, settings.shown_size)]
        rows["timings"] = [timing]
    return rows | about_tuning


def tune_ranking(settings: RankingSettings, selector: Any, split: Split, seed: int) -> Tuning:
    """Choose among the settings of ``tune`` by 1-nearest-neighbour accuracy inside the training rows."""
    return tune(
        selector,
        settings.tune,
        split.X,
        split.y,
        _tuning_sizes(settings, split),
        _accuracy,
        max_rows=settings.tune_rows,
        folds=settings.tune_folds,
        seed=seed,
    )


def _tuning_sizes(settings: RankingSettings, split: Split) -> list[int]:
    sizes = settings.sizes_within(split.X.shape[1])
    return [size for size in sizes if size in settings.tune_sizes] or sizes


def _fit_tuned(
    settings: RankingSettings, tuning: Tuning, split: Split, seed: int
) -> tuple[list[Reduction], dict[str, Rows]]:
    """The chosen setting fitted on all training rows, and the rows of ``tuning`` and ``hindsight``."""
    with_hindsight = seed in settings.hindsight_seeds
    sizes = settings.sizes_within(split.X.shape[1])
    fits = dict(tuning.whole_fits) if _tuning_sizes(settings, split) == sizes else {}
    with sharing():
        for name in tuning.candidates if with_hindsight else [tuning.setting]:
            if name not in fits:
                fits[name] = fit_sizes(tuning.candidates[name], split.X, split.y, sizes)
    table = tuning.table()
    if not with_hindsight:
        return fits[tuning.setting], {"tuning": table.to_dict("records")}
    accuracies = {name: mean_score(fits[name], split, _accuracy) for name in tuning.candidates}
    best = max(accuracies, key=accuracies.__getitem__)
    table["accuracy"] = table["tried"].map(accuracies)
    hindsight = _scores(settings, fits[best], split, seed, draw=0)
    return fits[tuning.setting], {"tuning": table.to_dict("records"), "hindsight": hindsight}


def _accuracy(part: Split) -> float:
    return neighbor_accuracy(part.X, part.y, part.X_test, part.y_test)


def _scores(
    settings: RankingSettings, reductions: list[Reduction], split: Split, seed: int, draw: int
) -> Rows:
    """One row for each size. A method with one size of its own is judged there, whatever ``judged_sizes`` says."""
    at_every_size = not settings.judged_sizes or len(reductions) == 1
    rows = []
    for reduction in reductions:
        part = reduction.of(split)
        size = part.X.shape[1]
        row = {"size": size, "accuracy": _accuracy(part)}
        if at_every_size or size in settings.judged_sizes:
            if settings.clustering and draw < _CLUSTERED_DRAWS:
                row |= clustering_scores(part.X_test, part.y_test, seed)
            for name, judge in settings.further_judges(seed).items():
                row[f"{name}_accuracy"] = judge_scores(judge, part)["accuracy"]
        rows.append(row)
    return rows


def _describe_fit(
    selector: Any, reductions: list[Reduction], split: Split, shown_size: int
) -> dict[str, Any]:
    def distance_from_shown(reduction: Reduction) -> int:
        return abs(reduction(split.X[:1]).shape[1] - shown_size)

    shown = min(reductions, key=distance_from_shown)
    facts = {name: getattr(shown.fitted, f"{name}_", None) for name in ("n_iter", "converged", "n_groups")}
    columns = None if selector is None else shown.columns
    return facts | {
        "uses_labels": uses_labels(selector),
        "n_features": split.X.shape[1],
        "columns": "" if columns is None else spell(columns),
    }


def _mean_image(data: Dataset) -> Tables:
    """So that chapters can draw the chosen pixels without the dataset."""
    if data.pixel_grid is None:
        return {}
    order = data.pixel_grid.ravel()
    return {"mean_image": pd.DataFrame({"column": order, "mean": data.X.mean(axis=0)[order].round(3)})}
