"""The selector that a run names, with the settings to vary or tune, and its judges: checked, and then made."""

import inspect
import itertools
import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from subsetlab.basics.samples import seeded
from subsetlab.basics.settings import Count
from subsetlab.basics.tasks import Task
from subsetlab.names import check_name, resolve
from subsetlab.protocols.fitting import size_parameter
from subsetlab.protocols.judges import JudgedSettings
from subsetlab.selectors import SELECTORS

#: Values for each parameter, of which every combination is tried; or a list of such grids.
Grid = dict[str, list[Any]] | list[dict[str, list[Any]]]


class SelectorSettings(JudgedSettings):
    #: Names that stand for a baseline without a selector.
    baselines: ClassVar[tuple[str, ...]] = ("all",)

    selector: str
    selector_params: dict[str, Any]
    vary: Grid
    sizes: list[Count]
    draws: Count
    tune: Grid = {}
    tune_rows: Annotated[int, Field(ge=10)] = 1000
    tune_folds: Annotated[int, Field(ge=2)] = 3
    tune_sizes: list[Count] = []
    hindsight_seeds: list[int] = []

    @model_validator(mode="after")
    def _known_selector(self) -> Self:
        if ":" not in self.selector:
            check_name(self.selector, [*self.baselines, *SELECTORS], "selector")
        self.check_among_sizes("tune_sizes", self.tune_sizes)
        if self.hindsight_seeds and not self.tune:
            raise ValueError("hindsight_seeds picks among the settings in `tune`, but that is empty.")
        if self.hindsight_seeds and not self.sizes:
            raise ValueError("hindsight_seeds compares the settings at `sizes`, but that is empty.")
        if self.selector in self.baselines:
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

    def check_among_sizes(self, name: str, some: list[int]) -> None:
        if some and not set(some) & set(self.sizes):
            raise ValueError(f"None of {name} {some} is among the sizes {self.sizes}.")

    def selectors(self, seed: int, y: np.ndarray | None = None) -> Iterator[tuple[str, int, Any]]:
        """Each setting's name, draw and unfitted selector, which is None for a baseline.

        Only random subsets are drawn more than once. If ``y`` holds classes, a selector with ``n_clusters`` is
        told their number, and for a number, one with ``regression`` is told so, unless ``selector_params`` set them.
        """
        for setting in ParameterGrid(self.vary):
            name = setting_name(setting)
            if self.selector in self.baselines:
                yield name, 0, None
                continue
            for draw in range(self.draws if self.selector == "random" else 1):
                offered = {"random_state": (seed + 1000 * draw) % 2**32}
                if y is not None and self.predicted == Task.CLASSES:
                    offered["n_clusters"] = len(np.unique(y))
                if self.predicted == Task.NUMBER:
                    offered["regression"] = True
                yield name, draw, make_selector(self.selector, self.selector_params | setting, offered)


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
