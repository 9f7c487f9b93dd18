"""The methods that a user enters, and the parameters to sweep."""

import sysconfig
import traceback
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import subsetlab
from subsetlab.basics.survival import survival_array
from subsetlab.basics.tasks import Task
from subsetlab.names import check_name, suggestion
from subsetlab.protocols.entrants import make_selector
from subsetlab.protocols.fitting import fit_sizes, size_parameter, uses_labels
from subsetlab.protocols.time_limit import FIRST_FIT_SECONDS, TimeLimitError, wall_limit
from subsetlab.report.records import method_records
from subsetlab.selectors import SELECTORS
from subsetlab.selectors.base import Selector
from subsetlab.study.studies import parse_assignment

_PYTHON_WORDS = {"None": None, "True": True, "False": False}
_SET_BY_THE_PROTOCOL = ("random_state", "n_clusters", "regression")
_NO_LABELS = ". A Ranker gets None for y, unless its class has `uses_labels = True`."
_TRIAL_ROWS, _TRIAL_FEATURES, _TRIAL_SIZE = 200, 30, 3


@dataclass(frozen=True)
class Entrant:
    #: As the user typed it, such as "mine:Spread".
    selector: str
    #: That of its record, or else as short as it can be among the entrants.
    name: str
    tasks: list[Task]
    #: Its own values of its parameters, but for those that the protocol sets.
    setting: dict[str, Any]
    #: For each parameter that is swept, the values to try.
    sweeps: dict[str, list[Any]]

    @property
    def key(self) -> str:
        """Its name in a league, where a stored rival may have the same."""
        return f"{self.name} (new)"

    @property
    def changes(self) -> list[dict[str, Any]]:
        """What each of its runs on a table changes: first nothing, and then one swept value at a time."""
        return [{}, *({name: value} for name, values in self.sweeps.items() for value in values)]


def read_entrants(selectors: list[str], tasks: list[Task], vary: list[str]) -> list[Entrant]:
    """Check the entrants, and try each in every setting on a tiny table, so that none fails after a long wait."""
    if len(set(selectors)) < len(selectors):
        raise ValueError("An entrant is named twice. To try it with other settings, use --vary.")
    parameters = {selector: _sweepable(selector) for selector in selectors}
    sweeps = read_sweeps(vary)
    for name in sweeps:
        check_name(name, set().union(*parameters.values()), "parameter for --vary")
    records = method_records()
    short_names = [records[name].name if name in records else name.rpartition(":")[2] for name in selectors]
    entrants = []
    for selector, short_name in zip(selectors, short_names, strict=True):
        entrant = Entrant(
            selector,
            name=short_name if short_names.count(short_name) == 1 else selector,
            tasks=tasks or _fitting_tasks(selector),
            setting=_setting(selector, parameters[selector]),
            sweeps={name: values for name, values in sweeps.items() if name in parameters[selector]},
        )
        _check_trials(entrant)
        entrants.append(entrant)
    return entrants


def read_sweeps(vary: list[str]) -> dict[str, list[Any]]:
    """The values of each ``NAME=A,B,C``.

    Examples
    --------
    >>> from subsetlab.compare.entrants import read_sweeps
    >>> read_sweeps(["beta=0,0.5,auto", "standardize=true,False,None"])
    {'beta': [0, 0.5, 'auto'], 'standardize': [True, False, None]}
    """
    sweeps: dict[str, list[Any]] = {}
    for text in vary:
        name, _, listed = (part.strip() for part in text.partition("="))
        words = [word.strip() for word in listed.split(",")]
        values = [_PYTHON_WORDS.get(word, parse_assignment(f"value={word}")[1]) for word in words]
        if len(values) < 2 or "" in words:
            raise ValueError(f"--vary takes a name and two values or more, such as beta=0,1,4; got {text!r}.")
        if name in sweeps or any(values.count(value) > 1 for value in values):
            raise ValueError(f"--vary has {name!r}, or one of its values, twice.")
        sweeps[name] = values
    return sweeps


def _setting(name: str, parameters: set[str]) -> dict[str, Any]:
    """A model or a function stands by its name, as its own parameters are listed too."""
    setting = {}
    for parameter, value in make_selector(name, {}).get_params().items():
        if parameter in parameters and parameter.rpartition("__")[2] not in _SET_BY_THE_PROTOCOL:
            is_named = callable(value) or hasattr(value, "get_params")
            setting[parameter] = getattr(value, "__name__", type(value).__name__) if is_named else value
    return setting


def _check_spelling(name: str) -> None:
    module, _, attribute = name.rpartition(":")
    if module.endswith(".py"):
        raise ValueError(f"Name the module, and not its file: {Path(module).stem}:{attribute}.")
    if not module and name not in SELECTORS:
        raise ValueError(
            f"Unknown selector {name!r}.{suggestion(name, SELECTORS)} Name one of your own with its module, "
            f"such as mine:{name} for the file mine.py."
        )


def _sweepable(name: str) -> set[str]:
    _check_spelling(name)
    selector = make_selector(name, {})
    size = size_parameter(selector)
    if size is None:
        raise ValueError(
            f"The benchmark compares subsets of equal size, but {name!r} has no parameter for the size. "
            "Give it one that is named n_features_to_select."
        )
    return set(selector.get_params()) - {size}


def _fitting_tasks(name: str) -> list[Task]:
    if not uses_labels(make_selector(name, {})):
        return [Task.UNLABELLED]
    # A method for classes often takes a number too, and only a warning tells that it makes no sense of it.
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        tasks = [task for task in (Task.CLASSES, Task.NUMBER) if trial_error(name, {}, task) is None]
        for task in (Task.MULTILABEL, Task.SURVIVAL):
            if not tasks and trial_error(name, {}, task) is None:
                return [task]
    return tasks or [Task.CLASSES]


def _check_trials(entrant: Entrant) -> None:
    for task in entrant.tasks:
        for setting in entrant.changes:
            with warnings.catch_warnings(action="ignore"):
                error = trial_error(entrant.selector, setting, task)
            if error:
                given = "".join(f" with {name}={value!r}" for name, value in setting.items())
                raise ValueError(
                    f"{entrant.selector!r}{given} cannot enter the task '{task}'. On a trial table of "
                    f"{_TRIAL_ROWS} rows and {_TRIAL_FEATURES} features: {_described(error)}"
                    f"{_NO_LABELS if task == Task.UNLABELLED and 'None' in str(error) else ''}"
                )


def _described(error: Exception) -> str:
    """With the last line of the user's own code that it passed, as a trial leaves no notebook to look at."""
    libraries = [subsetlab.__path__[0], sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")]
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not any(map(Path(frame.filename).is_relative_to, libraries))]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"


def trial_error(name: str, setting: dict[str, Any], task: Task) -> Exception | None:
    """What goes wrong, if anything, when the selector picks a few features of a tiny table."""
    X = np.random.default_rng(0).random((_TRIAL_ROWS, _TRIAL_FEATURES))
    targets = {
        Task.NUMBER: X[:, 0] + X[:, 1],
        Task.MULTILABEL: (X[:, :3] > 0.5).astype(int),
        Task.SURVIVAL: survival_array(X[:, 2] > 0.3, X[:, 0] + X[:, 1]),
    }
    y = targets.get(task, (X[:, 0] > 0.5).astype(int))
    offered = {"random_state": 0} | ({"regression": True} if task == Task.NUMBER else {})
    try:
        selector = make_selector(name, setting, offered)
        if task == Task.UNLABELLED and uses_labels(selector):
            return ValueError("It uses labels. If it does not, give its class `uses_labels = False`.")
        is_ours = isinstance(selector, Selector)
        if task == Task.SURVIVAL and is_ours and selector.uses_labels and not selector.takes_survival:
            return ValueError(
                "If it reads the fields `event` and `time`, give its class `takes_survival = True`."
            )
        with wall_limit(FIRST_FIT_SECONDS):
            (reduction,) = fit_sizes(selector, X, y, [_TRIAL_SIZE])
    except TimeLimitError:
        raise ValueError(
            f"{name!r} did not finish a table of {_TRIAL_ROWS} rows and {_TRIAL_FEATURES} features in "
            f"{FIRST_FIT_SECONDS} seconds, so it would pass the time limit on the benchmark's tables."
        ) from None
    except Exception as error:  # a user's code may raise anything
        return error
    if reduction.columns is None and task != Task.MULTILABEL:
        return ValueError("It has no get_support, and the benchmark compares subsets.")
    if reduction.columns is not None and not len(reduction.columns):
        return ValueError(f"It kept no feature when it was asked for {_TRIAL_SIZE}.")
    return None
