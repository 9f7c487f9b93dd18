"""The flags of ``subsetlab compare``, and its steps from the runs to the files."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

from subsetlab.names import check_name

#: The benchmark's tasks, also under the names that ``recommend`` and ``subsetlab select`` give them.
_TASKS = {
    "classes": "classes",
    "classification": "classes",
    "supervised": "classes",
    "number": "number",
    "regression": "number",
    "unlabelled": "unlabelled",
    "unsupervised": "unlabelled",
}
_MARKER = ".subsetlab-comparison"


def add_arguments(command: Any) -> None:
    add = command.add_argument
    add("selector", metavar="SELECTOR", help="module:attribute, or a name from `subsetlab list`")
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("--task", **repeated, help="classes, number or unlabelled (default: all that the selector fits)")
    add("--only", **repeated, metavar="KEY=VALUE", help="keep the tables with this dataset, kind or group")
    add("--out", type=Path, metavar="DIR", help="default: the selector's name with -comparison")
    command.set_defaults(action=_compare)


def _compare(arguments: argparse.Namespace) -> None:
    from subsetlab.league.entry import Workplace, fitting_tasks, plan_runs, read_league, short_name
    from subsetlab.league.outputs import comparison_files
    from subsetlab.league.placing import TASKS, placing
    from subsetlab.study.run.runner import MissingData, check_runs, run_all

    for task in arguments.task:
        check_name(task, _TASKS, "task")
    name = short_name(arguments.selector)
    out = (arguments.out or Path(f"{name}-comparison")).absolute()
    _check_folder(out)
    root, benchmark = _projects()
    workplace = Workplace(root, out)
    workplace.allow_imports()
    tasks = fitting_tasks(arguments.selector)
    runs = plan_runs(
        benchmark, arguments.selector, [_TASKS[task] for task in arguments.task] or tasks, arguments.only
    )

    check_runs(workplace, runs)
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARKER).touch()
    resume = arguments.resume or arguments.keep_stale
    failures = run_all(workplace, runs, arguments.jobs, resume, arguments.scheduler, arguments.keep_stale)
    untried = [run for run, cause in failures.items() if isinstance(cause, MissingData)]
    failed = [run for run in failures if run not in untried]
    leagues = {}
    for task in TASKS:
        tried = [run for run in runs if run.study == task and str(run) not in untried]
        if any(str(run) not in failed for run in tried):
            leagues[task] = read_league(workplace, benchmark, tried, failed)
            print(f"{TASKS[task][0]}: {placing(leagues[task])}")
    if leagues:
        stale = [f"{task}.{suffix}" for task in TASKS for suffix in ("csv", "tex", "pdf")]
        _replace_files(out, comparison_files(name, leagues, failed, untried), stale)
        print(f"Open {(out / 'report.html').as_uri()}", file=sys.stderr)
    if failures:
        causes = "".join(f"\n{run}: {cause}" for run, cause in failures.items())
        raise RuntimeError(
            f"{len(failures)} of {len(runs)} runs failed; --resume repeats only those.{causes}"
        )


def _projects() -> tuple[Path, Any]:
    """Where the user's modules are, and the study that holds the rivals: the user's own, or else ours."""
    from subsetlab.study.project import Project

    try:
        project = Project.find()
    except FileNotFoundError:
        return Path.cwd(), Project.packaged()
    has_benchmark = (project.book / "studies" / "benchmark.toml").is_file()
    return project.root, project if has_benchmark else Project.packaged()


def _check_folder(out: Path) -> None:
    if out.is_file() or (out.is_dir() and any(out.iterdir()) and not (out / _MARKER).exists()):
        raise ValueError(f"{str(out)!r} exists, and holds no earlier comparison. Choose another --out.")


def _replace_files(out: Path, files: dict[str, bytes], stale: list[str]) -> None:
    """Nothing is replaced until every new file is whole, and no file is left from other runs."""
    with tempfile.TemporaryDirectory(dir=out) as aside:
        for name, content in files.items():
            Path(aside, name).write_bytes(content)
        for name in files:
            Path(aside, name).replace(out / name)
    for name in set(stale) - set(files):
        (out / name).unlink(missing_ok=True)
