"""The page of methods has every method, and says under which names and with which shortcuts it ran."""

import importlib
import inspect
import re

import pytest

from subsetlab.chapter import method_records
from subsetlab.study.project import Project
from subsetlab.study.studies import read_study

PROJECT = Project.packaged()


@pytest.fixture(scope="module")
def load():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(PROJECT.book / "extensions")
        yield importlib.import_module


def test_every_record_has_an_entry_and_its_chapter_exists(load):
    runs = read_study(PROJECT, "benchmark")
    in_leagues = {run.parameters["selector"] for run in runs if run.group in ("confirmation", "development")}
    in_chapters = load("benchmark.results.entries").tested_in_chapters()
    # The study of needed features has keys of its own for three rivals.
    assert set(method_records()) - in_leagues - set(in_chapters) == {"boruta", "lasso", "recommended"}
    for method in in_chapters:
        assert (PROJECT.book / "chapters" / f"{method_records()[method].chapter}.md").exists()


def test_a_rival_whose_code_takes_a_shortcut_says_so_in_its_entry(load):
    shortcut = re.compile(
        r"\bscreen\(|To save|To bound|gets at most|a round keeps|tries fewer", re.IGNORECASE
    )
    rivals = [method for method in method_records() if method.startswith("rivals:")]
    sources = {name: inspect.getsource(getattr(load("rivals"), name.partition(":")[2])) for name in rivals}
    cut_down = [name for name, source in sources.items() if shortcut.search(source)]
    assert "rivals:Boruta" in cut_down
    for name in cut_down:
        assert "It ran cut down" in load("benchmark.results.entries").entries_markdown([], None, [name]), name


def test_a_methods_usual_name_is_indexed_at_the_paragraph_that_names_its_class(load):
    page = load("benchmark.results.entries").entries_markdown([], None, ["greedy_least_squares"])
    index, paragraph = page.partition(".. index::")[2].split("```\n\n")
    assert "! single: forward selection\n" in index and "GreedyLeastSquares" in paragraph


def test_no_record_breaks_a_word_at_the_end_of_a_line():
    for record in method_records().values():
        assert not re.search(r"\w-\s", " ".join([record.does, record.source, record.shortcuts])), record.name
