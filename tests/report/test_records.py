"""The records of the methods: where they are found, what they must hold, and that nothing else names a rival."""

import re
from pathlib import Path

import pytest

import subsetlab
from subsetlab.chapter import label, method_records, style
from subsetlab.selectors import SELECTORS
from subsetlab.study.project import Project
from subsetlab.study.studies import read_study

SPREAD = """
["mine.methods:Spread"]
name = "Spread"
does = "It keeps the features with the widest range."
source = "It follows {cite:t}`first` and {cite:p}`second-2020, third`."
complexity = "one score"
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a topic's records into a study of one's own, in one of whose folders the test then works."""
    (tmp_path / "book/studies").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "book")

    def write_records(text, topic="mine"):
        path = tmp_path / "book/extensions" / topic / "records.toml"
        path.parent.mkdir(parents=True)
        path.write_text(text, "utf-8")
        return path

    return write_records


def test_the_packaged_names_hold_outside_any_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = ["rivals:MRMR", "mddm: spc", "mddm: new", "pca_loss", "coil20", "air_fares", "my_column"]
    names = ["mRMR", "uncorrelated MDDM", "MDDM (new)", "PCA loss", "COIL-20", "air fares", "my_column"]
    assert [label(key) for key in keys] == names


def test_a_studys_records_add_to_the_packaged_ones_and_win(write):
    write(
        SPREAD + 'color = "orange"\nmarker = "*"\n[labels]\nspan = { name = "the range", color = "#123456" }'
    )
    write(SPREAD.replace("mine.methods:Spread", "jmi").replace('"Spread"', '"my JMI"'), "other")
    assert style("mine.methods:Spread") == ("Spread", "#E69F00", "*")
    assert style("span")[:2] == ("the range", "#123456") and "span" not in method_records()
    assert (label("jmi"), label("rivals:MRMR")) == ("my JMI", "mRMR")
    assert method_records()["mine.methods:Spread"].citations == ["first", "second-2020", "third"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SPREAD.replace('complexity = "one score"', ""), "'complexity' is missing"),
        (SPREAD.replace('"Spread"', '" "'), "'name' is missing"),
        (SPREAD + 'colour = "red"', "Unknown field 'colour'. Did you mean 'color'"),
        (SPREAD + 'color = "blurple"', "'blurple' is not a colour"),
        (SPREAD + 'marker = "star"', "marker.*'star'"),
        (SPREAD + 'selects = "no"', "'selects' must be true or false"),
        (SPREAD + "order = true", "'order' must be a whole number"),
        (SPREAD.replace("one score", "simple"), "Unknown complexity 'simple'.*one pass"),
        ('"mine.methods:Spread" = "Spread"', "must be a table"),
    ],
)
def test_a_faulty_record_is_named_with_its_file(write, text, cause):
    path = write(text)
    with pytest.raises(ValueError, match=f"{re.escape(str(path))}, in 'mine.methods:Spread': .*{cause}"):
        label("jmi")


@pytest.mark.parametrize(
    "text", [SPREAD + SPREAD, SPREAD.replace('["mine.methods:Spread"]', "[mine:Spread]")]
)
def test_broken_toml_is_named_with_its_file(write, text):
    path = write(text)
    with pytest.raises(ValueError, match=f"{re.escape(str(path))} is not valid TOML"):
        method_records()


def test_a_record_in_two_topics_is_refused(write):
    first, second = (re.escape(str(write(SPREAD, topic))) for topic in ("first", "second"))
    with pytest.raises(ValueError, match=f"'mine.methods:Spread' is given twice, in {first} and in {second}"):
        method_records()


def test_every_method_of_the_benchmark_and_every_selector_has_a_record_whose_references_exist():
    project, records = Project.packaged(), method_records()
    methods = {run.parameters["selector"] for run in read_study(project, "benchmark")}
    assert (methods | set(SELECTORS)) - set(records) == set()
    references = set(re.findall(r"^@\w+\{(.+),", (project.book / "references.bib").read_text("utf-8"), re.M))
    assert {key for record in records.values() for key in record.citations} - references == set()


def test_only_a_method_that_cannot_select_is_kept_from_the_advice():
    projections = {name for name, kind in SELECTORS.items() if not hasattr(kind, "get_support")}
    assert {name for name, record in method_records().items() if not record.selects} == projections


def test_the_studys_rooms_name_no_rival_and_no_method_of_a_paper():
    patterns = [r"rivals:\w"]
    for key, record in method_records().items():
        if record.citations or key.startswith("rivals:"):
            names = [record.name, SELECTORS[key].__name__ if key in SELECTORS else key.partition(":")[2]]
            # A name with one capital at most, such as "correlation", is also an everyday word.
            patterns += [rf"\b{re.escape(name)}\b" for name in names if sum(map(str.isupper, name)) > 1]
            patterns.append(rf"[\"']{re.escape(key)}[\"':]")
    package = Path(subsetlab.__file__).parent
    found = [
        (path.relative_to(package).as_posix(), name)
        for room in ("report", "league", "compare", "study", "protocols")
        for suffix in ("py", "jinja")
        for path in (package / room).rglob(f"*.{suffix}")
        for name in re.findall("|".join(patterns), path.read_text("utf-8"))
    ]
    # These protocols read a selector's front, or the count of its first stage, and so need its class.
    needed = {
        ("protocols/front.py", "ParetoSelector"),
        ("protocols/benchmark.py", "ParetoSelector"),
        ("protocols/multilabel.py", "LassoFMI"),
    }
    assert set(found) - needed == set()
