"""The ``subsetlab`` command. Imports are inside the commands, so that each loads only what it needs."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from subsetlab import __version__
from subsetlab.flags import add_apply, add_select, positive
from subsetlab.league.command import add_arguments
from subsetlab.study.run.interrupts import plain_interrupts
from subsetlab.study.run.startup import shorten_imports

if TYPE_CHECKING:
    from subsetlab.study.project import Project


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"subsetlab: {message}. See `{self.prog} --help`.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="subsetlab", description="Run and render a study of feature selection.")
    parser.add_argument("--version", action="version", version=f"subsetlab {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    executing = _Parser(add_help=False)
    add = executing.add_argument
    add("--resume", action="store_true", help="keep finished runs, unless their code or data has changed")
    add("--keep-stale", action="store_true", help="like --resume, but keep them whatever has changed")
    add("--jobs", type=positive, metavar="N", help="notebooks at once (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")
    running = _Parser(add_help=False, parents=[executing])
    add = running.add_argument
    add("--only", action="append", default=[], metavar="KEY=VALUE", help="keep the runs with this parameter")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="override a parameter")
    add("--publish", action="store_true", help="replace the tables in book/results")

    command = commands.add_parser(
        "report", parents=[running], help="repeat the quick runs and render the book"
    )
    command.add_argument("--full", action="store_true", help="recompute every run")
    command.set_defaults(action=_report)
    command = commands.add_parser("run", parents=[running], help="execute a study")
    command.add_argument("study", metavar="STUDY", help="a name from `subsetlab list`, or a .toml file")
    command.set_defaults(action=_run)
    command = commands.add_parser("build", help="render the book")
    command.add_argument("--local", action="store_true", help="read book/runs, not the published tables")
    command.add_argument("--only", metavar="CHAPTER", help="render this page alone, and keep the others")
    command.set_defaults(action=_build)
    command = commands.add_parser("lab", help="open the chapters and templates in JupyterLab")
    command.add_argument("options", nargs="*", metavar="OPTION", help="for JupyterLab, after --")
    command.set_defaults(action=_lab)
    commands.add_parser("list", help="list studies, datasets, selectors and objectives").set_defaults(
        action=_list
    )
    command = commands.add_parser("init", help="lay out an editable copy of the study")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.set_defaults(action=_init)

    purpose = "place a selector among the benchmark's stored rivals"
    add_arguments(commands.add_parser("compare", parents=[executing], help=purpose))
    add_select(commands.add_parser("select", help="select columns of your own table"))
    add_apply(commands.add_parser("apply", help="cut another file down to a stored selection"))
    return parser


def _execute(
    arguments: argparse.Namespace, project: "Project", studies: list[str], quick: bool, compare: bool = False
) -> None:
    from subsetlab.study.run import runner
    from subsetlab.study.store import folders
    from subsetlab.study.store.agreement import compare_runs
    from subsetlab.study.studies import filter_runs, override_runs, read_study

    if arguments.set and arguments.publish:
        raise ValueError("Runs with --set cannot be published. Change the study file instead.")
    expected = [run for study in studies for run in read_study(project, study)]
    runs = [run for run in expected if run.quick] if quick else expected
    if arguments.set and not quick:
        runs = [run for run in runs if not run.quick]
    runs = override_runs(filter_runs(runs, arguments.only) if arguments.only else runs, arguments.set)
    resume = arguments.resume or arguments.keep_stale
    failures = runner.run_all(
        project, runs, arguments.jobs, resume, arguments.scheduler, arguments.keep_stale
    )
    if failures:
        causes = "".join(f"\n{name}: {cause}" for name, cause in failures.items())
        raise RuntimeError(
            f"{len(failures)} of {len(runs)} runs failed; --resume repeats only those.{causes}"
        )
    if compare:  # before publishing, or the runs would be compared with themselves
        counts = compare_runs(project)["agreement"].value_counts()
        print("Against the published tables:", ", ".join(f"{count} {name}" for name, count in counts.items()))
    if not arguments.publish:
        print(f"{len(runs)} runs are in {project.runs}.")
        return
    if not arguments.keep_stale:
        runner.check_fresh(project, runs)
    folders.publish(project, runs, expected)
    print(f"{len(runs)} runs are in {project.runs}, and published.")


def _run(arguments: argparse.Namespace) -> None:
    from subsetlab.study.project import Project

    _execute(arguments, Project.find(), [arguments.study], quick=False)


def _report(arguments: argparse.Namespace) -> None:
    from subsetlab.study.project import Project
    from subsetlab.study.studies import study_names

    project = Project.find()
    _execute(arguments, project, study_names(project), quick=not arguments.full, compare=True)
    # Chapters need every run of a study, so after a partial rerun they keep to the published tables.
    _build(argparse.Namespace(local=arguments.full and not arguments.only and not arguments.set, only=None))


def _build(arguments: argparse.Namespace) -> None:
    from subsetlab.study.book.build import build
    from subsetlab.study.project import Project

    project = Project.find()
    print(f"Rendering {arguments.only or 'the book'} ...", file=sys.stderr)
    print(f"Open {build(project, arguments.local, arguments.only).as_uri()}")


def _lab(arguments: argparse.Namespace) -> None:
    from subsetlab.study.book.build import open_lab
    from subsetlab.study.project import Project

    open_lab(Project.find(), arguments.options)


def _list(_: argparse.Namespace) -> None:
    from subsetlab.datasets import DATASETS
    from subsetlab.objectives import OBJECTIVES
    from subsetlab.selectors import SELECTORS
    from subsetlab.study.project import Project
    from subsetlab.study.studies import study_names

    try:
        project = Project.find()
    except FileNotFoundError:
        project = Project.packaged()
    listing = {
        "studies": study_names(project),
        "datasets": DATASETS,
        "selectors": SELECTORS,
        "objectives": OBJECTIVES,
    }
    for kind, names in listing.items():
        print(f"{kind}:", *names, sep="\n  ")


def _init(arguments: argparse.Namespace) -> None:
    from subsetlab.study.project import Project

    Project.packaged().copy_to(arguments.folder)
    print(f"The study is in {arguments.folder}. Go there, and run: subsetlab report")


def main(argv: Sequence[str] | None = None) -> int:
    shorten_imports()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a column's name can be in any script
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = _parser().parse_args(argv)
    try:
        with plain_interrupts():
            arguments.action(arguments)
    except (ValueError, OSError, RuntimeError) as error:
        print(f"subsetlab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        hint = " Finished runs are kept; add --resume to go on." if hasattr(arguments, "resume") else ""
        print(f"\nsubsetlab: Stopped.{hint}", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
