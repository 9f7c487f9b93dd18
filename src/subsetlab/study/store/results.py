"""Read a study's stored tables, starting from the runs that it expects."""

import io
import json
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache, cached_property
from typing import Any, Self

import pandas as pd

from subsetlab.names import check_name
from subsetlab.report.origin import Origin
from subsetlab.study.commands import remaking_commands
from subsetlab.study.project import Project
from subsetlab.study.store import folders
from subsetlab.study.store.overlay import Place, changes_of, local_place
from subsetlab.study.studies import Run, read_study

_own_studies_read: set[str] = set()
_as_json = json.JSONEncoder(default=str).encode


def own_results_were_read() -> bool:
    """Whether this process has read, or was told to read, other results than those that subsetlab ships."""
    return bool(_own_studies_read) or os.environ.get("SUBSETLAB_RESULTS") == "local"


class Results:
    """The results of one study. A missing or damaged run, or one made with other parameters, is an error.

    Parameters
    ----------
    study : str
    source : {"published", "local"}, default=None
        With "local", each run that you have made in ``book/runs`` takes the place of the published one.
        If None, "published", except under ``subsetlab build --local``. Reading a stale local run prints a notice.

    Examples
    --------
    >>> from subsetlab.chapter import Results
    >>> scores = Results("bias").table("scores", template="front", dataset="wine")
    >>> sorted(scores["objective"].unique())
    ['accuracy', 'pca_loss', 'silhouette']
    """

    def __init__(self, study: str, source: str | None = None, project: Project | None = None) -> None:
        self._project = project or Project.find()
        self.study, self.source = study, source or os.environ.get("SUBSETLAB_RESULTS", "published")
        check_name(self.source, ("published", "local"), "source")
        #: What follows each ``--set`` of ``subsetlab build --local``.
        self._changes = shlex.split(os.environ.get("SUBSETLAB_SET", ""))
        self._places: dict[str, Place] = {}
        self._with_quick_runs = read_study(self._project, study)
        self._all_runs = [run for run in self._with_quick_runs if not run.quick]
        self._runs = self._all_runs
        self._facts = {run.name: _facts(run) for run in self._runs}
        self._fact_names = set().union(*self._facts.values())

    def only(self, **where: Any) -> Self:
        """The results of just the runs that match, with ``where`` as in ``table``.

        Give them to a figure as its ``source``, and its caption has the command for just those runs.
        To keep the runs that some rows of a table came from, pass ``run=list(rows["run"])``.

        Examples
        --------
        >>> from subsetlab.chapter import Results
        >>> Results("bias").only(dataset="wine", objective=["accuracy", "pca_loss"]).commands
        ['subsetlab run bias --only dataset=wine --only objective=accuracy,pca_loss']
        """
        narrowed = copy(self)
        narrowed._runs = self._matching(where)
        return narrowed

    @property
    def commands(self) -> list[str]:
        """The commands that together make these runs again."""
        return self._commands(self._runs)

    def origin(self) -> Origin:
        """What a caption says of these runs."""
        places = [self._place(run) for run in self._runs]
        records = zip(places, self.records(), strict=True)
        local = [place for place in places if place.is_local]
        return Origin(
            commands=self.commands,
            seconds={str(place.run): folders.seconds_taken(record) for place, record in records},
            own=[str(place.run) for place in places if place.is_own],
            with_notebook=[str(place.run) for place in local if (place.folder / folders.NOTEBOOK).is_file()],
            stale=self._stale_notice(self._runs),
        )

    @cached_property
    def own(self) -> bool:
        """Whether the study's results are a reader's own: local ones, or others than those that subsetlab ships."""
        return self.source == "local" or any(self._place(run).is_own for run in self._all_runs)

    def table(self, name: str, **where: Any) -> pd.DataFrame:
        """One table of all matching runs, with their ``study``, ``run`` and parameters as further columns.

        ``where`` gives a value, or a list of values, for a parameter, ``group``, ``template`` or ``run``.
        An entry of a table parameter becomes a column such as ``objective_params.n_components``,
        and a list becomes text, such as ``"[0, 1, 2]"``.
        """
        contents, facts, available = [], [], set()
        for run, record in zip(self._matching(where), self.records(**where), strict=True):
            available |= set(record["tables"])
            if name not in record["tables"]:
                continue
            with self._reading(run) as place:
                content = folders.checked_table(place.folder, record, name)
            if content.strip():
                contents.append(content)
                facts.append(self._facts[run.name])
        check_name(name, available, "table")
        return _join(_parse(contents), facts)

    def records(self, **where: Any) -> list[dict[str, Any]]:
        """The ``run.json`` of each matching run."""
        runs, records = self._matching(where), []
        for run in runs:
            with self._reading(run) as place:
                records.append(folders.checked_record(place.root, place.run))
        if any(place.is_local and place.why_stale for place in map(self._place, runs)):
            _print_once(self._stale_notice(self._all_runs))
        return records

    def _place(self, run: Run) -> Place:
        if run.name not in self._places:
            if self.source == "local":
                self._places[run.name] = local_place(self._project, run, self._changes)
            else:
                self._places[run.name] = Place(self._project, run, is_local=False)
        return self._places[run.name]

    def _matching(self, where: dict[str, Any]) -> list[Run]:
        runs = self._runs
        for key, wanted in where.items():
            check_name(key, self._fact_names, "parameter")
            values = set(wanted) if isinstance(wanted, list) else {wanted}
            runs = [run for run in runs if self._facts[run.name].get(key) in values]
        if not runs:
            raise ValueError(f"The study {self.study!r} has no run with {where}.")
        return runs

    @contextmanager
    def _reading(self, run: Run) -> Iterator[Place]:
        """Add the run's name and the remedy to what the store finds wrong."""
        if self.own:
            _own_studies_read.add(self.study)
        place = self._place(run)
        subject = f"The {'local' if place.is_local else 'published'} run {place.run}"
        try:
            yield place
        except (folders.MissingRun, folders.DamagedRun) as error:
            places = [(run, self._place(run)) for run in self._all_runs]
            remedy = self._remedy([run for run, place in places if folders.fault(place.root, place.run)])
            if isinstance(error, folders.MissingRun):
                raise FileNotFoundError(f"{subject} {error}. {remedy}") from None
            raise ValueError(f"{subject} cannot be read: {error}. {remedy}") from None

    def _commands(self, runs: list[Run]) -> list[str]:
        changed = [run for run in runs if self._place(run).run.overridden]
        plain = [run for run in runs if not self._place(run).run.overridden]
        commands = remaking_commands(plain, self._with_quick_runs) if plain else []
        if changed:
            commands += remaking_commands(changed, self._with_quick_runs, changes_of(changed, self._changes))
        return commands

    def _remedy(self, runs: list[Run]) -> str:
        """The commands for just these runs, so that no sound run is made again."""
        flags = "--resume" if self.source == "local" else "--resume --publish"
        commands = " && ".join(f"{command} {flags}" for command in self._commands(runs))
        return f"Make {'it' if len(runs) == 1 else 'them'} with: {commands}"

    def _stale_notice(self, runs: list[Run]) -> str:
        """How many of these runs are stale, why the first is, and the remedy; empty if none is."""
        stale = [run for run in runs if self._place(run).why_stale]
        if not stale:
            return ""
        first = self._place(stale[0])
        others = f", like {len(stale) - 1:,} more" if len(stale) > 1 else ""
        return f"Your run {first.run} is stale{others}: {first.why_stale}.\n{self._remedy(stale)}"


@cache
def _print_once(notice: str) -> None:
    """In a chapter this lands on the page, whose sentences may quote stale numbers far from any caption."""
    print(notice, file=sys.stderr)


def runs_of(*tables: pd.DataFrame, by_group: bool = False) -> list[Results]:
    """Just the runs that these rows of stored tables came from, as the ``source`` of a figure.

    Each study gets commands of its own in the caption and, with ``by_group``, each of its groups.
    """
    keys = ["study", "group"] if by_group else ["study"]
    runs = pd.concat(table[[*keys, "run"]] for table in tables).drop_duplicates()
    return [Results(str(study)).only(run=list(part["run"])) for (study, *_), part in runs.groupby(keys)]


def _parse(contents: list[bytes]) -> list[pd.DataFrame]:
    """The files' rows, each indexed by the number of its file.

    Files with the same header are parsed as one, since a call of the parser costs more than a small file does.
    """
    batches: dict[tuple[bytes, int | None], dict[int, bytes]] = {}
    for number, content in enumerate(contents):
        header, _, body = content.partition(b"\n")
        # A quoted cell may span lines, and a blank line is no row, so such a file is parsed alone.
        is_plain = b'"' not in content and content.endswith(b"\n") and all(content.splitlines())
        batch = (header, None) if is_plain else (header, number)
        batches.setdefault(batch, {})[number] = body
    tables = []
    for (header, _), bodies in batches.items():
        text = io.BytesIO(b"".join([header, b"\n", *bodies.values()]))
        table = pd.read_csv(text, dtype={"columns": str}, low_memory=False)
        lengths = [body.count(b"\n") for body in bodies.values()] if len(bodies) > 1 else len(table)
        tables.append(table.set_axis(pd.Index(list(bodies)).repeat(lengths)))
    return tables


def _join(tables: list[pd.DataFrame], facts: list[dict[str, Any]]) -> pd.DataFrame:
    """The rows in the order of their runs, each beside its run's facts. Adding those run by run is far slower."""
    filled = [table for table in tables if len(table)]
    if not filled:
        return tables[0].reset_index(drop=True) if tables else pd.DataFrame()
    lacking = {}
    for table in filled:
        stored = set(table.columns)
        for number in table.index.unique().tolist():
            lacking[number] = {key: value for key, value in facts[number].items() if key not in stored}
    joined = pd.concat(filled).sort_index(kind="stable")
    numbers = sorted(lacking)
    beside = pd.DataFrame([lacking[number] for number in numbers], index=numbers)
    beside = beside.loc[joined.index].reset_index(drop=True)
    joined = joined.reset_index(drop=True)
    for column in joined.columns.intersection(beside.columns):  # a column in some runs, a parameter in others
        joined[column] = joined[column].combine_first(beside.pop(column))
    return pd.concat([joined, beside], axis=1)


def _facts(run: Run) -> dict[str, Any]:
    facts = {"study": run.study, "run": run.name, "group": run.group, "template": run.template.name}
    for key, value in run.parameters.items():
        if isinstance(value, dict):
            facts |= {f"{key}.{inner}": entry for inner, entry in value.items()}
        else:
            facts[key] = value
    return {
        key: value if isinstance(value, (str, int, float)) else _as_json(value)
        for key, value in facts.items()
        if value is not None
    }
