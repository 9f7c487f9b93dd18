"""The Sphinx side of the book: formulas without a network, and chapters executed in parallel."""

import gc
import os
import sys
import traceback
from functools import partial
from pathlib import Path
from typing import Any

import jupyter_client

from subsetlab.basics.startup import shorten_imports
from subsetlab.study.book import downloads, outline
from subsetlab.study.project import Project
from subsetlab.study.run.kernels import LAUNCHER, KernelManager


def setup(app: Any) -> dict[str, bool]:
    """Load this module as a Sphinx extension."""
    # These keep nothing while pages are read, but do not say so, and Sphinx would then read serially.
    for name in ("sphinx-mathjax-offline", "sphinx_multitoc_numbering", "sphinx_jupyterbook_latex"):
        app.setup_extension(name)
        app.extensions[name].parallel_read_safe = True
    # Live cells need a network, and their script is put in every page twice, which is an error in the browser.
    app.setup_extension("sphinx_thebe")
    for listener in list(app.events.listeners["env-before-read-docs"]):
        if listener.handler.__name__ == "init_thebe_core":
            app.disconnect(listener.id)
    app.connect("env-before-read-docs", _deal_out)
    app.connect("env-updated", downloads.name_copies)
    app.connect("doctree-resolved", downloads.link_to_copies)
    app.add_config_value("subsetlab_only", "", "env")
    app.connect("config-inited", _prepare)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _deal_out(app: Any, _: Any, pages: list[str]) -> None:
    """Sphinx gives each process a run of neighbouring pages, which would put all slow chapters in one.

    The front page sums up all the others and is slow, so it starts first.
    """
    pages.sort(key=lambda page: page != app.config.root_doc)
    pages[:] = [page for start in range(8) for page in pages[start::8]]


def _prepare(app: Any, config: Any) -> None:
    """All that a build needs is set up here, so that plain ``jupyter-book build`` works too."""
    project = Project(Path(app.srcdir).parent)
    if config.subsetlab_only in ("", "runs/index") or not (project.runs / "index.md").is_file():
        from subsetlab.study.run.pages import write_appendix  # it loads pandas, which one page can do without

        write_appendix(project)
    project.allow_imports()
    if not config.subsetlab_only or config.subsetlab_only.startswith("runs/"):
        from subsetlab.study.run.pages import mark_stale, stale_notes

        app.connect("source-read", partial(mark_stale, stale_notes(project)))

    class ChapterKernel(KernelManager):
        launcher_address = os.environ.get(LAUNCHER)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options | {"env": project.environment()})

    # myst-nb has no setting for the kernel manager, and this process does nothing else.
    jupyter_client.AsyncKernelManager = ChapterKernel  # type: ignore[misc]
    if repository := os.environ.get("SUBSETLAB_REPOSITORY"):
        _link_to_source(app, config, repository)
    if not config.subsetlab_only:
        from subsetlab.study.book.findings import warn_of_misplaced_findings

        app.connect("build-finished", warn_of_misplaced_findings)
    else:
        app.connect("source-read", outline.keep_outlines)
        app.connect("env-updated", outline.allow_orphan)
        if not config.subsetlab_only.startswith("runs/"):
            config.exclude_patterns = [*config.exclude_patterns, "runs/*/*"]


def _link_to_source(app: Any, config: Any, repository: str) -> None:
    """Give each page buttons for the repository, for its own source there, and to download that source."""
    config.html_copy_source = True
    config.html_theme_options.update(
        repository_url=repository,
        repository_branch="main",
        path_to_docs="book",
        use_repository_button=True,
        use_source_button=True,
        use_download_button=True,
    )

    def drop_buttons(_: Any, page: str, __: Any, context: dict[str, Any], ___: Any) -> None:
        if page.startswith("runs/"):  # these are in no repository, and offer their own downloads
            context["header_buttons"] = []

    app.connect("html-page-context", drop_buttons, priority=900)


def render_book(root: Path, output: Path, only: Path | None = None) -> bool:
    """``jupyter-book build -W -n --keep-going``, whose command line cannot ask for several processes.

    With ``only``, the source file of one page, warnings are printed and left for the caller to judge.
    """
    from jupyter_book.sphinx import build_sphinx
    from sphinx import builders
    from sphinx.util.parallel import make_chunks

    # Sphinx's own batches are so large that all cores but one would long wait for the last.
    builders.make_chunks = partial(make_chunks, maxbatch=1)
    settings = {
        "external_toc_path": (root / "book" / "_toc.yml").as_posix(),
        "nitpicky": True,
        "latex_individualpages": False,
    }
    if only:
        settings["subsetlab_only"] = only.relative_to(root / "book").with_suffix("").as_posix()
    failure = build_sphinx(
        root / "book",
        output,
        noconfig=True,
        path_config=root / "_config.yml",
        confoverrides=settings,
        filenames=[str(only)] if only else None,
        warningiserror=not only,
        keep_going=True,
        jobs=1 if only else _n_processes(),
    )
    if isinstance(failure, BaseException):
        print(_whole_traceback(failure), file=sys.stderr)
    return not failure


def _n_processes() -> int:
    """Sphinx forks its processes, which the system libraries of macOS do not survive, and Windows cannot do."""
    return min(os.cpu_count() or 1, 4) if sys.platform == "linux" else 1


def _whole_traceback(failure: BaseException) -> str:
    """Of a chapter that fails, Sphinx prints the name, but neither the failing line nor its error."""
    from_another_process = getattr(failure, "traceback", None)
    return from_another_process or "".join(traceback.format_exception(failure))


if __name__ == "__main__":
    shorten_imports()
    if _n_processes() > 1:  # or each forked process would search all that it inherits for garbage
        os.register_at_fork(before=gc.freeze)
    sys.exit(not render_book(*map(Path, sys.argv[1:])))
