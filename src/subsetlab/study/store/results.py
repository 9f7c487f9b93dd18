"""Read a study's stored tables, starting from the runs that it expects."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from subsetlab.names import check_name
from subsetlab.study.project import Project
from subsetlab.study.store import folders
from subsetlab.study.studies import Run, read_study

_own_studies_read: set[str] = set()


def own_results_were_read() -> bool:
    """Whether this process has read, or was told to read, other results than those that subsetlab ships."""
    return bool(_own_studies_read) or os.environ.get("SUBSETLAB_RESULTS") == "local"


class Results:
    """The results of one study. A missing or damaged run, or one made with other parameters, is an error.

    Parameters
    ----------
    study : str
    source : {"published", "local"}, default=None
        If None, the published tables, except under ``subsetlab build --local``.

    Examples
    --------
    >>> from subsetlab.chapter import Results
    >>> scores = Results("bias").table("scores", template="front", dataset="wine")
    >>> sorted(scores["objective"].unique())
    ['accuracy', 'pca_loss', 'silhouette']
    """

    def __init__(self, study: str, source: str | None = None, project: Project | None = None) -> None:
        project = project or Project.find()
        self.study, self.source = study, source or os.environ.get("SUBSETLAB_RESULTS", "published")
        check_name(self.source, ("published", "local"), "source")
        self._root = project.results if self.source == "published" else project.runs
        self._runs = [run for run in read_study(project, study) if not run.quick]
        self._facts = {run.name: _facts(run) for run in self._runs}
        #: What remakes these tables; figures name it.
        self.command = f"subsetlab run {study}"

    @cached_property
    def own(self) -> bool:
        """Whether these are a reader's own results: local ones, or others than those that subsetlab ships."""
        shipped = Project.packaged().results
        if self.source == "local":
            return True
        if self._root.resolve() == shipped.resolve():
            return False
        return any(_record_lines(self._root, run) != _record_lines(shipped, run) for run in self._runs)

    def table(self, name: str, **where: Any) -> pd.DataFrame:
        """One table of all matching runs, with their ``study``, ``run`` and parameters as further columns.

        ``where`` gives a value, or a list of values, for a parameter, ``group`` or ``template``.
        An entry of a table parameter becomes a column such as ``objective_params.n_components``,
        and a list becomes text, such as ``"[0, 1, 2]"``.
        """
        contents, facts, available = [], [], set()
        for run in self._matching(where):
            with self._reading(run):
                record = folders.checked_record(self._root, run)
                available |= set(record["tables"])
                if name not in record["tables"]:
                    continue
                content = folders.checked_table(folders.folder_of(self._root, run), record, name)
            if content.strip():
                contents.append(content)
                facts.append(self._facts[run.name])
        check_name(name, available, "table")
        return _join(_parse(contents), facts)

    def records(self, **where: Any) -> list[dict[str, Any]]:
        """The ``run.json`` of each matching run."""
        records = []
        for run in self._matching(where):
            with self._reading(run):
                records.append(folders.checked_record(self._root, run))
        return records

    def _matching(self, where: dict[str, Any]) -> list[Run]:
        runs = self._runs
        for key, wanted in where.items():
            check_name(key, {fact for facts in self._facts.values() for fact in facts}, "parameter")
            values = wanted if isinstance(wanted, list) else [wanted]
            runs = [run for run in runs if self._facts[run.name].get(key) in values]
        if not runs:
            raise ValueError(f"The study {self.study!r} has no run with {where}.")
        return runs

    @contextmanager
    def _reading(self, run: Run) -> Iterator[None]:
        """Add the run's name and the remedy to what the store finds wrong."""
        if self.own:
            _own_studies_read.add(self.study)
        flags = "--resume --publish" if self.source == "published" else "--resume"
        subject, remedy = f"The {self.source} run {run}", f"Make it with: {self.command} {flags}"
        try:
            yield
        except folders.MissingRun as error:
            raise FileNotFoundError(f"{subject} {error}. {remedy}") from None
        except folders.DamagedRun as error:
            raise ValueError(f"{subject} cannot be read: {error}. {remedy}") from None


def _record_lines(root: Path, run: Run) -> list[bytes]:
    path = folders.folder_of(root, run) / folders.RECORD
    return path.read_bytes().splitlines() if path.is_file() else []


def _parse(contents: list[bytes]) -> list[pd.DataFrame]:
    """The files' rows, each indexed by the number of its file.

    Files with the same header are parsed as one, since a call of the parser costs more than a small file does.
    """
    batches: dict[tuple[bytes, int], dict[int, bytes]] = {}
    for number, content in enumerate(contents):
        header, _, body = content.partition(b"\n")
        # A quoted cell may span lines, and a blank line is no row, so such a file's rows are left to the parser.
        is_plain = b'"' not in content and content.endswith(b"\n") and all(content.splitlines())
        batches.setdefault((header, -1 if is_plain else number), {})[number] = body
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
        own = set(table.columns)
        for number in table.index.unique():
            lacking[number] = {key: value for key, value in facts[number].items() if key not in own}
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
        key: value if isinstance(value, str | int | float) else json.dumps(value, default=str)
        for key, value in facts.items()
        if value is not None
    }
