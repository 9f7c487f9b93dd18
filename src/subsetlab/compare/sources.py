"""Whom to cite for the rivals and the tables, as BibTeX."""

import re
from dataclasses import dataclass
from functools import cached_property

from subsetlab.datasets import BUNDLED, CATALOGUE
from subsetlab.outputs.latex import bibtex_entry, escape_latex
from subsetlab.outputs.paragraphs import SUBSETLAB
from subsetlab.report.records import method_records
from subsetlab.report.style import label
from subsetlab.study.project import Project

# An entry lasts until the next begins, as some tools write it on one line.
_ENTRY = re.compile(r"@\w+\s*\{\s*([^,\s{}]+)\s*,.*?(?=^\s*@|\Z)", re.MULTILINE | re.DOTALL)
_TABLE, _OWN = "table:", "own:"
_OURS = bibtex_entry("misc", "subsetlab", SUBSETLAB)


@dataclass(frozen=True)
class Sources:
    """The references of the user's study, of the one that holds the benchmark, and the packaged ones."""

    benchmark: Project
    study: Project

    @cached_property
    def _known(self) -> dict[str, str]:
        known = _entries(Project.packaged()) | _entries(self.benchmark) | {"subsetlab": _OURS}
        for key, entry in _entries(self.study).items():
            if known.setdefault(key, entry) != entry:  # a key such as zhang2022 may mean another paper to us
                known[_OWN + key] = entry.replace(key, _OWN + key, 1)
        return known

    def of_entrant(self, name: str) -> list[str]:
        if lacking := [key for key in self.of_method(name) if key not in self._known]:
            raise ValueError(f"The record of {name!r} cites {lacking[0]!r}, which book/references.bib lacks.")
        return [_OWN + key if _OWN + key in self._known else key for key in self.of_method(name)]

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
        entries = [_table_entry(key) if key.startswith(_TABLE) else self._known[key] for key in keys]
        return "\n\n".join(dict.fromkeys(entries)) + "\n"


def _entries(project: Project) -> dict[str, str]:
    path = project.book / "references.bib"
    text = path.read_text("utf-8") if path.is_file() else ""
    return {match[1]: match[0].strip() for match in _ENTRY.finditer(text)}


def _table_entry(key: str) -> str:
    """For a table whose publication we have not checked: the address of its file, and any credit that came with it."""
    name = key.removeprefix(_TABLE)
    entry = CATALOGUE[name]
    fields = {
        "key": label(name),
        "title": f"{{{escape_latex(label(name))}}} (data set)",
        "howpublished": rf"\url{{{entry['files'][-1]['url']}}}",
        "note": f"Credit: {escape_latex(entry['credit'])}" if entry["credit"] else "",
    }
    return bibtex_entry("misc", key, fields)
