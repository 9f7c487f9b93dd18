"""Whom to cite for the rivals and the tables, as BibTeX."""

import re
from dataclasses import dataclass
from pathlib import Path

from subsetlab import __version__
from subsetlab.compare.latex import escape_latex
from subsetlab.datasets import BUNDLED, CATALOGUE
from subsetlab.report.records import method_records
from subsetlab.report.style import label
from subsetlab.study.project import Project

_ENTRY = re.compile(r"^@\w+\{([^,\s]+),.*?^\}", re.MULTILINE | re.DOTALL)
_TABLE = "table:"
_OURS = f"""@misc{{subsetlab,
  author = {{{{The subsetlab authors}}}},
  title = {{subsetlab: which way of selecting features to trust}},
  note = {{Version {__version__}}},
  year = {{2026}},
}}"""


@dataclass(frozen=True)
class Sources:
    """The references of a copy of the book, or the packaged ones where it has none."""

    benchmark: Project

    def _text(self, name: str) -> str:
        paths: list[Path] = [project.book / name for project in (self.benchmark, Project.packaged())]
        return next(filter(Path.is_file, paths)).read_text("utf-8")

    def of_method(self, name: str) -> list[str]:
        """The keys of its references. One that has none is described in subsetlab."""
        record = method_records().get(name)
        return record.citations if record else []

    def cut_by(self, name: str) -> str:
        """How a rival narrows a large table by itself, as the end of a sentence; empty if it does not."""
        record = method_records().get(name)
        return record.cuts if record else ""

    def of_table(self, name: str) -> list[str]:
        if name in BUNDLED:
            return ["pedregosa2011"]
        if name not in CATALOGUE:
            return []
        return list(CATALOGUE[name].get("cite", [f"{_TABLE}{name}"]))

    def bibtex(self, keys: list[str]) -> str:
        known = {match[1]: match[0] for match in _ENTRY.finditer(self._text("references.bib"))}
        known["subsetlab"] = _OURS
        entries = [_table_entry(key) if key.startswith(_TABLE) else known[key] for key in dict.fromkeys(keys)]
        return "\n\n".join(entries) + "\n"


def _table_entry(key: str) -> str:
    """For a table whose publication we have not checked: the address of its file, and the credit that came with it."""
    name = key.removeprefix(_TABLE)
    entry = CATALOGUE[name]
    fields = {
        "key": label(name),
        "title": f"{{{escape_latex(label(name))}}} (data set)",
        "howpublished": rf"\url{{{entry['files'][-1]['url']}}}",
        "note": f"Credit: {escape_latex(entry['credit'])}",
    }
    lines = "".join(f"  {field} = {{{value}}},\n" for field, value in fields.items())
    return f"@misc{{{key},\n{lines}}}"
