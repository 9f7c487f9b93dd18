"""Pages from Jinja templates, and output folders in which a failure loses nothing."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2

from subsetlab.basics.printing import number
from subsetlab.outputs.escaping import escape_markdown

LOCK = ".subsetlab-lock"


def render_template(package: str, template: str, values: Mapping[str, Any]) -> str:
    """A template that lies in ``package``. In one for HTML, every value is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )
    environment.filters.update(markdown=escape_markdown, number=number, python=json.dumps)
    return environment.get_template(template).render(values)


def check_folder(folder: Path, marker: str, names: Iterable[str] | None = None) -> None:
    """Refuse a folder that holds files of these names, by default of any, unless the file ``marker`` makes it ours."""
    if not (folder / marker).exists():
        refuse_foreign(folder, names)


def refuse_foreign(folder: Path, names: Iterable[str] | None) -> None:
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"--out must name a folder, but {str(folder)!r} is a file.")
    for path in folder.glob("*") if names is None else (folder / name for name in names):
        if path.exists() and path.name != LOCK:
            raise ValueError(f"{str(path)!r} exists, and subsetlab did not write it. Choose another --out.")


def write_files(folder: Path, files: Mapping[str, str | bytes], stale: Iterable[str] = ()) -> None:
    """Nothing is replaced until every new file is whole. Then the ``stale`` files that were not renewed are removed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".subsetlab-", dir=folder) as aside:
            for name, content in files.items():
                Path(aside, name).write_bytes(content.encode() if isinstance(content, str) else content)
            for name in files:
                Path(aside, name).replace(folder / name)
        for name in set(stale) - set(files):
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise OSError(f"Could not write in {str(folder)!r}: {error.strerror or error}.") from error
