"""``subsetlab compare``: its steps from the runs to the files."""

import argparse
import sys
from pathlib import Path

from subsetlab.basics.tasks import Task
from subsetlab.league.entry import Workplace, fitting_tasks, plan_runs, read_league, short_name
from subsetlab.league.outputs import comparison_files
from subsetlab.league.placing import HEADINGS, placing
from subsetlab.report.outputs import check_folder, write_files
from subsetlab.study.project import Project
from subsetlab.study.run.runner import MissingData, check_runs, report_failures, run_all

_MARKER = ".subsetlab-comparison"


def compare(arguments: argparse.Namespace) -> None:
    asked = [Task.read(task) for task in arguments.task]
    name = short_name(arguments.selector)
    out = (arguments.out or Path(f"{name}-comparison")).absolute()
    check_folder(out, _MARKER)
    root, benchmark = _projects()
    workplace = Workplace(root, out)
    workplace.allow_imports()
    tasks = fitting_tasks(arguments.selector)
    runs = plan_runs(benchmark, arguments.selector, asked or tasks, arguments.only)

    check_runs(workplace, runs)
    write_files(out, {_MARKER: ""})
    resume = arguments.resume or arguments.keep_stale
    failures = run_all(workplace, runs, arguments.jobs, resume, arguments.scheduler, arguments.keep_stale)
    untried = [run for run, cause in failures.items() if isinstance(cause, MissingData)]
    failed = [run for run in failures if run not in untried]
    leagues = {}
    for task in HEADINGS:
        tried = [run for run in runs if run.study == task and str(run) not in untried]
        if any(str(run) not in failed for run in tried):
            leagues[task] = read_league(workplace, benchmark, tried, failed)
            print(f"{HEADINGS[task]}: {placing(leagues[task])}")
    if leagues:
        stale = [f"{task}.{suffix}" for task in HEADINGS for suffix in ("csv", "tex", "pdf")]
        write_files(out, comparison_files(name, leagues, runs, failed, untried), stale)
        print(f"Open {(out / 'report.html').as_uri()}", file=sys.stderr)
    report_failures(failures, len(runs))


def _projects() -> tuple[Path, Project]:
    """Where the user's modules are, and the study that holds the rivals: the user's own, or else ours."""
    try:
        project = Project.find()
    except FileNotFoundError:
        return Path.cwd(), Project.packaged()
    has_benchmark = (project.book / "studies" / "benchmark.toml").is_file()
    return project.root, project if has_benchmark else Project.packaged()
