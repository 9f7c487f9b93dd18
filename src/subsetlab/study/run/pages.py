"""Turn an executed notebook into its run's page of the book, list those pages, and say which are stale."""

import contextlib
from itertools import groupby

import nbformat

from subsetlab.outputs.escaping import escape_markdown
from subsetlab.study.commands import run_command
from subsetlab.study.project import Project
from subsetlab.study.store import folders
from subsetlab.study.store.overlay import why_redo
from subsetlab.study.studies import Run, read_study, study_names

_UNLISTED = "No study file lists this run, so the book cannot tell whether it is up to date."


def as_page(executed: bytes, run: Run, tables: list[str]) -> bytes:
    """Head the notebook with its run's facts, keep it out of the sidebar, and keep the book from running it."""
    notebook = nbformat.reads(executed.decode(), as_version=4)
    kept = {key: value for key, value in notebook.metadata.items() if key in ("kernelspec", "language_info")}
    settings = {"orphan": True, "nosearch": True, "mystnb": {"execution_mode": "off"}}
    notebook.metadata = nbformat.from_dict(kept | settings)
    first = notebook.cells[0]
    heading, _, rest = first.source.partition("\n")
    if first.cell_type == "markdown" and heading.startswith("# "):
        first.source = rest
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):  # the head of the page says it better
            cell.metadata.tags.append("hide-input")
    files = [folders.NOTEBOOK, *(f"{name}.csv" for name in tables), folders.RECORD]
    downloads = ", ".join(f"{{download}}`{name}`" for name in files)
    parts = [f"# {escape_markdown(run.title)}", _overrides(run), f"Download: {downloads}."]
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell("\n\n".join(parts), id="run-title"))
    return nbformat.writes(notebook).encode()


def stale_notes(project: Project) -> dict[str, str]:
    """Markdown for each executed notebook that may not be current, by the name of its page in the book."""
    notebooks = project.runs.glob(f"[!.]*/*/{folders.NOTEBOOK}")
    notes = {path.relative_to(project.book).with_suffix("").as_posix(): _UNLISTED for path in notebooks}
    studies = [study for study in study_names(project) if (project.runs / study).is_dir()]
    for run in [run for study in studies for run in read_study(project, study)]:
        page = f"runs/{run}/notebook"
        if notes.pop(page, None) and (reason := why_redo(project, run)):
            command = run_command(run.study, {"run": [run.name]})
            notes[page] = f"**This run is stale:** {escape_markdown(reason)}. Make it with `{command}`."
    return notes


def write_appendix(project: Project) -> None:
    """One page that links to every executed notebook, by study, so that the sidebar has a single entry."""
    introduction = "Each link opens a notebook that papermill ran on the machine that built this book."
    lines, notes = ["# Executed notebooks", "", introduction], stale_notes(project)
    notebooks = sorted(project.runs.glob(f"[!.]*/*/{folders.NOTEBOOK}"))
    for study, of_study in groupby(notebooks, key=lambda notebook: notebook.parents[1].name):
        lines += ["", f"## {escape_markdown(study)}", ""]
        for notebook in of_study:
            title, page = notebook.parent.name, f"{study}/{notebook.parent.name}/notebook"
            with contextlib.suppress(OSError, ValueError):  # a damaged record is named in its note
                title = folders.read_record(notebook.parent)["title"]
            lines.append(f"- [{escape_markdown(title)}](<{page}.ipynb>) {notes.get(f'runs/{page}', '')}")
    if not notebooks:
        lines += ["", "There are none yet. `subsetlab report` runs one for each method of the package."]
    project.runs.mkdir(exist_ok=True)
    (project.runs / "index.md").write_text("\n".join(lines) + "\n", "utf-8")


def mark_stale(notes: dict[str, str], _: object, page: str, source: list[str]) -> None:
    """For Sphinx's ``source-read`` event: put a run's note under the title of its page."""
    if page in notes:
        notebook = nbformat.reads(source[0], as_version=4)
        title, _, rest = notebook.cells[0].source.partition("\n")
        notebook.cells[0].source = f"{title}\n\n{notes[page]}\n\n{rest}"
        source[0] = nbformat.writes(notebook)


def _overrides(run: Run) -> str:
    template = f"the template *{escape_markdown(run.template.name)}*"
    rows = [
        "| " + " | ".join(map(escape_markdown, [name, repr(folders.portable(value)), repr(default)])) + " |"
        for name, default in run.template.defaults.items()
        if (value := run.parameters[name]) != default
    ]
    if not rows:
        return f"This run executed {template} with its default parameters."
    head = (
        f"This run executed {template}, with these parameters in place of the defaults that its code shows:"
    )
    return "\n".join([head, "", "| parameter | in this run | default |", "|---|---|---|", *rows])
