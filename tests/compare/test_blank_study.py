"""subsetlab compare in a study that has a record and references of its own, but no benchmark."""

import jupytext
import pybtex.database
import pytest

from subsetlab.cli import main
from subsetlab.league.placing import placing
from subsetlab.study.lint import lint

pytestmark = pytest.mark.usefixtures("shared_launcher")

RECORD = """
["entrant:Spread"]
name = "Wide spread"
does = "It keeps the features that vary most."
source = "It is that of {cite:t}`kowalska2031` and {cite:t}`demsar2006`."
complexity = "one score"
"""
#: The second key is also one of ours, for another paper.
REFERENCES = """
@misc{kowalska2031, author = {Kowalska, Ada}, title = {Spread}, year = {2031}}
@misc{demsar2006,
  author = {Demsar, Eva}, title = {More spread}, year = {2006} }
"""


@pytest.fixture
def book(folder):
    for name in ("studies", "extensions"):
        (folder / "book" / name).mkdir(parents=True)
    (folder / "book" / "extensions" / "records.toml").write_text(RECORD)
    return folder / "book"


def test_an_entrant_has_its_records_name_and_references_and_meets_the_published_rivals(book, capsys):
    (book / "references.bib").write_text(REFERENCES)
    out = book.parent / "out"
    assert main(["compare", "entrant:Spread", "--only", "wine", "--out", "out"]) == 0
    printed = capsys.readouterr().out
    assert "Wide spread (new) ranks" in printed

    protocol = (out / "protocol.tex").read_text("utf-8")
    assert r"Wide spread (new)~\cite{kowalska2031,own:demsar2006}" in protocol
    assert r"Nemenyi~\cite{demsar2006}" in protocol
    entries = pybtex.database.parse_file(out / "experiments.bib").entries
    titles = [entries[key].fields["title"] for key in ("kowalska2031", "own:demsar2006", "demsar2006")]
    assert titles[:2] == ["Spread", "More spread"] and "Classifiers" in titles[2].title()

    assert lint(out / "chapter.md") == []
    names = {}
    for cell in jupytext.read(out / "chapter.md").cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert placing(names["league"]) in printed


def test_a_reference_that_the_study_lacks_is_named_before_any_run(book, capsys):
    assert main(["compare", "entrant:Spread", "--only", "wine", "--out", "out"]) == 1
    assert "cites 'kowalska2031', which book/references.bib lacks" in capsys.readouterr().err
    assert not (book.parent / "out").exists()
