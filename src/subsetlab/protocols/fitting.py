"""Get subsets of given sizes from any scikit-learn selector."""

import inspect
import itertools
import re
import time
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from subsetlab.names import check_name, resolve
from subsetlab.protocols.judges import check_judges, judge_label, make_judge, seeded
from subsetlab.protocols.settings import Count, DataSettings
from subsetlab.protocols.splits import Split
from subsetlab.selectors import SELECTORS

_SIZE_PARAMETERS = ("n_features_to_select", "k", "max_features", "n_components")


#: Values for each parameter, of which every combination is tried; or a list of such grids.
Grid = dict[str, list[Any]] | list[dict[str, list[Any]]]


class SelectorSettings(DataSettings):
    #: Names that stand for a baseline without a selector.
    fixed: ClassVar[tuple[str, ...]] = ("all",)
    #: Which judges there are to choose from; a key of ``JUDGES``.
    task: ClassVar[str] = "classes"

    selector: str
    selector_params: dict[str, Any]
    vary: Grid
    sizes: list[Count]
    draws: Count
    judges: list[str] = []
    judge_params: dict[str, dict[str, Any]] = {}
    tune: Grid = {}
    tune_rows: Annotated[int, Field(ge=10)] = 1000
    tune_folds: Annotated[int, Field(ge=2)] = 3

    @model_validator(mode="after")
    def _known_selector(self) -> Self:
        if ":" not in self.selector:
            check_name(self.selector, [*self.fixed, *SELECTORS], "selector")
        check_judges(self.judges, self.judge_params, self.task)
        if self.selector in self.fixed:
            if self.tune:
                raise ValueError(f"The baseline {self.selector!r} has no setting to tune.")
            return self
        for setting, tried in itertools.product(ParameterGrid(self.vary), ParameterGrid(self.tune or {})):
            for name in tried:
                if name in setting:
                    raise ValueError(f"The parameter {name!r} is both in `vary` and in `tune`. Keep one.")
            selector = make_selector(self.selector, self.selector_params | setting | tried)
            if self.sizes and size_parameter(selector) in tried:
                raise ValueError(f"`sizes` sets {size_parameter(selector)!r}, so it cannot be tuned.")
        return self

    def selectors(self, seed: int, n_classes: int | None = None) -> Iterator[tuple[str, int, Any]]:
        """Each setting's name, draw and selector. Only random subsets are drawn more than once."""
        for setting in ParameterGrid(self.vary):
            name = setting_name(setting)
            if self.selector in self.fixed:
                yield name, 0, None
                continue
            for draw in range(self.draws if self.selector == "random" else 1):
                offered = {"random_state": (seed + 1000 * draw) % 2**32}
                if n_classes:
                    offered["n_clusters"] = n_classes
                yield name, draw, make_selector(self.selector, self.selector_params | setting, offered)

    def further_judges(self, seed: int) -> dict[str, Any]:
        """The unfitted ``judges``, by the word that their columns begin with."""
        return {
            judge_label(name): make_judge(name, self.task, seed, self.judge_params.get(name))
            for name in self.judges
        }


def setting_name(setting: dict[str, Any]) -> str:
    """A setting as one cell of a table, such as "alpha=0.1, beta=1.0"."""
    return ", ".join(f"{key}={value}" for key, value in setting.items()) or "default"


def make_selector(name: str, parameters: dict[str, Any], offered: dict[str, Any] | None = None) -> Any:
    """Build a selector. It gets those of ``offered`` that it has an argument for and ``parameters`` leave open.

    An instance is already configured, and keeps its settings. Of what is offered it takes only the seed,
    wherever its ``random_state`` is None or still the default of its class.
    """
    found = resolve(name, SELECTORS, "selector")
    parameters = {key: imported(value) for key, value in parameters.items()}
    offered = offered or {}
    if not inspect.isclass(found) and hasattr(found, "get_params"):
        selector = clone(found).set_params(**parameters)
        if "random_state" in offered and "random_state" not in parameters and _has_default_seed(selector):
            selector.set_params(random_state=offered["random_state"])
    else:
        selector = _build(name, found, parameters, offered)
    # An estimator inside a selector, such as SelectFromModel's forest, must be seeded too.
    return seeded(selector, offered.get("random_state"))


def _has_default_seed(selector: Any) -> bool:
    argument = inspect.signature(type(selector)).parameters.get("random_state")
    return argument is not None and selector.get_params()["random_state"] == argument.default


def _build(name: str, factory: Any, parameters: dict[str, Any], offered: dict[str, Any]) -> Any:
    known = inspect.signature(factory).parameters
    for key, value in parameters.items():
        check_name(key.partition("__")[0], known, "selector parameter")
        takes_number = key in known and isinstance(known[key].default, int | float)
        if takes_number and isinstance(value, str) and value != "auto":
            raise ValueError(f"The selector parameter {key!r} must not be text; got {value!r}.")
    own = {key: value for key, value in (offered | parameters).items() if key in known}
    try:
        selector = factory(**own)
    except TypeError as error:
        raise ValueError(f"Cannot make the selector {name!r}: {error}. Add it to selector_params.") from error
    selects = hasattr(selector, "get_support") or hasattr(selector, "transform")
    if not (hasattr(selector, "fit") and selects):
        raise ValueError(f"{name!r} is no selector: it needs fit and get_support.")
    return selector.set_params(**{key: value for key, value in parameters.items() if key not in known})


def imported(value: Any) -> Any:
    """``module:attribute`` as a value, such as SelectKBest's function or RFE's estimator."""
    if not (isinstance(value, str) and re.fullmatch(r"[\w.]+:[\w.]+", value)):
        return value
    found = resolve(value, {}, "parameter value")
    return found() if inspect.isclass(found) and hasattr(found, "get_params") else found


def uses_labels(selector: Any) -> bool:
    """A selector that does not say is given the labels, and marked as using them."""
    return selector is not None and bool(getattr(selector, "uses_labels", True))


@dataclass
class Reduction:
    """What one fit gives at one size. ``columns`` is None for a projection."""

    fitted: Any
    columns: np.ndarray | None
    seconds: float = 0.0
    cpu_seconds: float = 0.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.fitted.transform(deepcopy(X)) if self.columns is None else X[:, self.columns]

    def of(self, part: Split) -> Split:
        """The split, cut down to the chosen columns."""
        return Split(self(part.X), part.y, self(part.X_test), part.y_test)


def fit_once(selector: Any, X: np.ndarray, y: np.ndarray) -> Reduction:
    """Fit a copy, at the size that the selector is set to or finds itself."""
    # A selector may change its input in place, and the judges and later fits need it as it was.
    X, y = deepcopy(X), deepcopy(y)
    start, cpu_start = time.perf_counter(), time.process_time()
    fitted = clone(selector).fit(X, y if uses_labels(selector) else None)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    columns = np.flatnonzero(fitted.get_support()) if hasattr(fitted, "get_support") else None
    return Reduction(fitted, columns, seconds, cpu_seconds)


def size_parameter(selector: Any) -> str | None:
    known = selector.get_params(deep=False)
    return next((name for name in _SIZE_PARAMETERS if name in known), None)


def fit_sizes(selector: Any, X: np.ndarray, y: np.ndarray, sizes: list[int]) -> list[Reduction]:
    """One reduction for each size; a single one if the selector has no size to set.

    The selector is fitted again for each size, unless it declares ``nested``. It may keep fewer features than
    it is asked for. To keep more is a ``ValueError``, as it would then beat its rivals by size alone.
    """
    name = size_parameter(selector)
    if name is None:
        return [fit_once(selector, X, y)]
    # Without a threshold of its own, SelectFromModel would keep fewer columns than asked.
    if name == "max_features" and selector.get_params(deep=False).get("threshold", 0) is None:
        selector = clone(selector).set_params(threshold=-np.inf)
    if getattr(selector, "nested", False) and sizes:
        whole = fit_once(clone(selector).set_params(**{name: max(sizes)}), X, y)
        return [replace(whole, columns=np.sort(whole.fitted.order_[:size])) for size in sizes]
    return [_fit_at_most(selector, name, size, X, y) for size in sizes]


def _fit_at_most(selector: Any, parameter: str, size: int, X: np.ndarray, y: np.ndarray) -> Reduction:
    reduction = fit_once(clone(selector).set_params(**{parameter: size}), X, y)
    n_kept = reduction(X[:1]).shape[1] if reduction.columns is None else len(reduction.columns)
    if n_kept > size:
        raise ValueError(
            f"{type(selector).__name__} kept {n_kept} features, but was asked for {size} by {parameter}. "
            "Methods are compared at equal sizes, so it must keep no more than that."
        )
    return reduction
