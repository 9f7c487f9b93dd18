"""Turn an executed notebook into its run's page of the book."""

import nbformat

from subsetlab.outputs.escaping import escape_markdown
from subsetlab.study.store import folders
from subsetlab.study.studies import Run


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
    parts = [f"# {escape_markdown(run.title)}", _overrides(run), _downloads(tables)]
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell("\n\n".join(parts), id="run-title"))
    return nbformat.writes(notebook).encode()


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


def _downloads(tables: list[str]) -> str:
    files = [folders.NOTEBOOK, *(f"{name}.csv" for name in tables), folders.RECORD]
    return "Download: " + ", ".join(f"{{download}}`{name}`" for name in files) + "."
