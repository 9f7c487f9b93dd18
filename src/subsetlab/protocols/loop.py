"""The one loop over seeds, settings, splits and sizes. A protocol gives it its splits and its scores."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from subsetlab.datasets import Dataset
from subsetlab.protocols.entrants import SelectorSettings
from subsetlab.protocols.fitting import Reduction, fit_sizes
from subsetlab.protocols.settings import Tables
from subsetlab.protocols.splits import Split
from subsetlab.protocols.tuning import Tuning, mean_score, tune
from subsetlab.selectors.sharing import sharing

#: A row for a table, after that table's name.
Row = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Trial:
    """One setting of the selector, on one split.

    Attributes
    ----------
    selector : estimator or None
        Unfitted. The baselines "all" and "none" have none.
    part : Split
    sizes : list of int
    seed : int
    draw : int
        Only random subsets have several draws.
    fold : int
        Which of the seed's splits this is.
    reductions : list of Reduction
        What the fits gave, one for each size.
    tuning : Tuning or None
    """

    selector: Any
    part: Split
    sizes: list[int]
    seed: int
    draw: int = 0
    fold: int = 0
    reductions: list[Reduction] = field(default_factory=list)
    tuning: Tuning | None = None


class Protocol(SelectorSettings):
    """A way to compare selectors, which can vary, tune and judge any of them.

    A subclass writes ``splits``, ``headline_score`` and ``score``, and may add to the other steps. Its template
    needs the parameters of ``DataSettings``, and ``selector``, ``selector_params``, ``vary``, ``sizes`` and ``draws``.
    """

    #: The name of what ``headline_score`` measures.
    headline: ClassVar[str] = "score"

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        """The training and test rows of one seed: a single split, or folds."""
        raise NotImplementedError

    def headline_score(self, part: Split, seed: int) -> float:
        """The score of a split that is cut down to the chosen features. ``tune`` chooses by it."""
        raise NotImplementedError

    def score(self, trial: Trial, reduction: Reduction) -> Iterator[Row]:
        """Yield the rows that one subset adds, each as a table's name and a dict. One is for ``scores``."""
        raise NotImplementedError

    def sizes_for(self, part: Split) -> list[int]:
        """The sizes that this split is wide enough for."""
        n_features = part.X.shape[1]
        sizes = [size for size in self.sizes if size <= n_features]
        if not sizes:
            raise ValueError(f"No size in {self.sizes} fits the {n_features} columns.")
        return sizes

    def select(self, selector: Any, X: np.ndarray, y: np.ndarray, sizes: list[int]) -> list[Reduction]:
        """The selector's subset at each size, or the one subset of a baseline or of a method without a size."""
        if selector is None:
            return [Reduction(None, np.arange(X.shape[1] if self.selector == "all" else 0))]
        return fit_sizes(selector, X, y, sizes)

    def describe(self, trial: Trial) -> Iterable[Row]:
        """The rows that a trial adds once, such as its time."""
        return ()

    def finish(self, tables: Tables, data: Dataset) -> Tables:
        """The tables as they are stored."""
        return tables

    def run(self) -> Tables:
        """Fit and score every setting, on every split of every seed. Returns the tables by name."""
        collected = defaultdict(list)
        for seed, data in self.datasets():
            splits = self.splits(data, seed)
            sizes = self.sizes_for(splits[0])
            with sharing():
                for setting, draw, selector in self.selectors(seed, splits[0].y):
                    trials = [
                        Trial(selector, part, sizes, seed, draw, fold) for fold, part in enumerate(splits)
                    ]
                    for name, row in self.evaluate(trials):
                        collected[name].append({"setting": setting, "seed": seed} | row)
        return self.finish({name: pd.DataFrame(rows) for name, rows in collected.items()}, data)

    def evaluate(self, trials: list[Trial]) -> Iterator[Row]:
        """The rows of one setting: fit it on every split, and then score it size by size."""
        trials = [self.fit(trial) for trial in trials]
        for place in range(len(trials[0].reductions)):
            for trial in trials:
                yield from self.score(trial, trial.reductions[place])
        for trial in trials:
            yield from self.describe(trial)
            if trial.tuning:
                which_fold = {"fold": trial.fold} if len(trials) > 1 else {}
                for name, row in self._report_tuning(trial, trial.tuning):
                    yield name, which_fold | row

    def fit(self, trial: Trial) -> Trial:
        """The trial with its subsets. With ``tune``, they are those of the setting that the training rows chose."""
        part = trial.part
        if not self.tune:
            return replace(trial, reductions=self.select(trial.selector, part.X, part.y, trial.sizes))
        tuning = tune(
            trial.selector,
            self.tune,
            part.X,
            part.y,
            self._tuning_sizes(trial),
            partial(self.headline_score, seed=trial.seed),
            max_rows=self.tune_rows,
            folds=self.tune_folds,
            seed=trial.seed,
        )
        reductions = self._fit_candidate(trial, tuning, tuning.setting)
        return replace(trial, selector=tuning.selector, reductions=reductions, tuning=tuning)

    def _tuning_sizes(self, trial: Trial) -> list[int]:
        return [size for size in trial.sizes if size in self.tune_sizes] or trial.sizes

    def _fit_candidate(self, trial: Trial, tuning: Tuning, name: str) -> list[Reduction]:
        """On all training rows. Tuning has often made this very fit."""
        has_all_sizes = len(trial.sizes) > 0 and self._tuning_sizes(trial) == trial.sizes
        if has_all_sizes and name in tuning.whole_fits:
            return tuning.whole_fits[name]
        return self.select(tuning.candidates[name], trial.part.X, trial.part.y, trial.sizes)

    def _report_tuning(self, trial: Trial, tuning: Tuning) -> Iterator[Row]:
        """Every setting that was tried. With hindsight, also its score on the test rows, and all scores of the best."""
        table = tuning.table()
        if trial.seed in self.hindsight_seeds:
            others = [name for name in tuning.candidates if name != tuning.setting]
            fits = {name: self._fit_candidate(trial, tuning, name) for name in others}
            fits[tuning.setting] = trial.reductions
            score = partial(self.headline_score, seed=trial.seed)
            table[self.headline] = [mean_score(fits[name], trial.part, score) for name in table["tried"]]
            best = table["tried"][table[self.headline].idxmax()]
            with_best = replace(trial, selector=tuning.candidates[best], reductions=fits[best])
            for reduction in with_best.reductions:
                yield from (
                    ("hindsight", row) for name, row in self.score(with_best, reduction) if name == "scores"
                )
        for row in table.to_dict("records"):
            yield "tuning", row
