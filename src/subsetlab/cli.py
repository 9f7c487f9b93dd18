"""The ``subsetlab`` command. Imports are inside the commands, so that each loads only what it needs."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from subsetlab.basics.interrupts import plain_interrupts
from subsetlab.basics.startup import shorten_imports
from subsetlab.flags import parser

if TYPE_CHECKING:
    from subsetlab.study.project import Project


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
    runs = expected
    if quick:
        runs = [run for run in expected if run.quick]
        # Neighbours often need the same compiled code, and side by side each would compile it.
        runs = runs[::2] + runs[1::2]
    elif arguments.set:
        runs = [run for run in expected if not run.quick]
    runs = override_runs(filter_runs(runs, arguments.only) if arguments.only else runs, arguments.set)
    resume = arguments.resume or arguments.keep_stale
    failures = runner.run_all(
        project, runs, arguments.jobs, resume, arguments.scheduler, arguments.keep_stale
    )
    runner.report_failures(failures, len(runs))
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
    runner.say_if_uncommitted(project, runs)


def _run(arguments: argparse.Namespace) -> None:
    from subsetlab.study.project import Project

    _execute(arguments, Project.find(), [arguments.study], quick=False)


def _report(arguments: argparse.Namespace) -> None:
    from subsetlab.study.project import Project
    from subsetlab.study.studies import read_study, study_names

    project = Project.find()
    studies = study_names(project)
    has_quick_runs = any(run.quick for study in studies for run in read_study(project, study))
    if not has_quick_runs and not arguments.full:  # a blank study's report shows the runs themselves
        arguments.full = arguments.resume = True
    _execute(arguments, project, studies, quick=not arguments.full, compare=True)
    # Runs with --set may lack what a chapter reads, so only `build --local --set` shows them there.
    _build(argparse.Namespace(local=arguments.full, only=None, set=[]))


def _build(arguments: argparse.Namespace) -> None:
    from subsetlab.study.book.build import build
    from subsetlab.study.project import Project

    project = Project.find()
    if arguments.set:
        from subsetlab.study.store.overlay import check_changes

        if not arguments.local:
            raise ValueError("Runs made with --set are never published. Add --local to show them.")
        check_changes(project, arguments.set)
    print(f"Rendering {arguments.only or 'the book'} ...", file=sys.stderr)
    print(f"Open {build(project, arguments.local, arguments.only, arguments.set).as_uri()}")


def _verify(arguments: argparse.Namespace) -> None:
    from subsetlab.study.project import Project
    from subsetlab.study.verify.command import verify

    verify(Project.find(), arguments.minutes, arguments.jobs, arguments.seed)


def _lab(arguments: argparse.Namespace) -> None:
    from subsetlab.study.book.lab import open_lab
    from subsetlab.study.project import Project

    open_lab(Project.find(), arguments.options)


def _list(_: argparse.Namespace) -> None:
    from subsetlab.datasets import DATASETS
    from subsetlab.objectives import OBJECTIVES
    from subsetlab.selectors import SELECTORS
    from subsetlab.study.project import Project
    from subsetlab.study.studies import study_names

    project = Project.around() or Project.packaged()
    listing = {
        "studies": study_names(project),
        "datasets": DATASETS,
        "selectors": SELECTORS,
        "objectives": OBJECTIVES,
    }
    for kind, names in listing.items():
        print(f"{kind}:", *names, sep="\n  ")


def _init(arguments: argparse.Namespace) -> None:
    from subsetlab.study.new import copy_book, start_blank

    if arguments.blank:
        start_blank(arguments.folder, arguments.title, arguments.author)
    elif arguments.title or arguments.author:
        raise ValueError("--title and --author are for a study of your own. Add --blank.")
    else:
        copy_book(arguments.folder)
    print(f"The study is in {arguments.folder}. Go there, and run: subsetlab report")


def _compare(arguments: argparse.Namespace) -> None:
    from subsetlab.compare.command import compare

    compare(arguments)


def _select(arguments: argparse.Namespace) -> None:
    from subsetlab.select.command import select_file

    others = ("command", "file", "out", "no_report")
    flags = {name: value for name, value in vars(arguments).items() if name not in others}
    print("\n".join(select_file(arguments.file, arguments.out, not arguments.no_report, flags)))


def _given(arguments: argparse.Namespace) -> dict[str, Any]:
    """Any other flag is taken from the selection."""
    return {name: value for name, value in vars(arguments).items() if name != "command" and value is not None}


def _apply(arguments: argparse.Namespace) -> None:
    from subsetlab.select.applying import apply_file

    for notice in apply_file(**_given(arguments)):
        print(notice, file=sys.stderr)


def _validate(arguments: argparse.Namespace) -> None:
    from subsetlab.select.validate_command import validate_file

    findings, notices = validate_file(**_given(arguments))
    print("\n".join(notices), file=sys.stderr)
    print("\n".join(findings))


_ACTIONS = {
    "report": _report,
    "run": _run,
    "build": _build,
    "verify": _verify,
    "lab": _lab,
    "list": _list,
    "init": _init,
    "compare": _compare,
    "select": _select,
    "apply": _apply,
    "validate": _validate,
}


def _check_installed(command: str) -> None:
    """The manual's slim install has neither the program that executes notebooks nor the one that renders them."""
    if command not in ("select", "apply", "validate") and not (
        find_spec("papermill") and find_spec("jupyter_book")
    ):
        raise RuntimeError(
            f"`subsetlab {command}` needs the full install. Install subsetlab again without --no-deps, "
            "such as with `pip install .` in its clone."
        )


def main(argv: Sequence[str] | None = None) -> int:
    shorten_imports()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a column's name can be in any script
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = parser().parse_args(argv)
    try:
        _check_installed(arguments.command)
        with plain_interrupts():
            _ACTIONS[arguments.command](arguments)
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
