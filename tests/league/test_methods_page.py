"""What the page of methods says of each method."""

import re
import tomllib

import numpy as np
import pandas as pd

from subsetlab.basics.survival import survival_array
from subsetlab.chapter import rows


def test_a_partial_entry_only_adds_lines_to_the_page_of_methods(book, invented, with_partial):
    results, divisions = with_partial
    before = book.entries.entries_markdown(book.divisions.read_divisions(invented), invented)
    after = book.entries.entries_markdown(divisions, results)
    own_sections = r"\(method-(fisher|lassocv)\)=\n.*?(?=\(method-)"
    assert re.sub(r"\n- .*partial entries.*", "", re.sub(own_sections, "", after, flags=re.S)) == before
    entry = after.partition("## Fisher score")[2].partition("\n## ")[0]
    assert "3 of the 40 confirmation tables" in entry and "at the size 3 only" in entry
    assert "would rank" not in entry and "wins 100 per cent" in entry and "not finish" not in entry


def test_a_method_without_a_record_is_advised_last_and_its_entry_says_what_to_add(
    book, invented_scores, as_results
):
    name = "sklearn.feature_selection:SelectKBest"
    copies = [
        rows(invented_scores, selector="jmi").assign(selector=other) for other in (name, "fisher", "mddm")
    ]
    kept = rows(invented_scores, selector=["random", "all", "jmi"])
    results = as_results(
        pd.concat([kept, *copies, copies[0].assign(selector="laplacian")], ignore_index=True)
    )
    divisions = book.divisions.read_divisions(results)
    assert book.leagues.not_behind(divisions[0].league) == ["laplacian", "fisher", "jmi", name]
    page = book.entries.entries_markdown(divisions, results)
    entry = page.partition("## sklearn.feature\\_selection:SelectKBest")[2]
    assert f'Add the table `["{name}"]`' in entry
    assert "from sklearn.feature_selection import SelectKBest\nkept = SelectKBest(k=10)" in entry


def test_an_entry_says_where_a_method_wins_and_loses_and_no_more(book, invented):
    divisions = book.divisions.read_divisions(invented)
    jmi = book.performance.reports(divisions[0])["jmi"]
    wins, losses = re.search(
        r"It wins most of its duels (.*?)\. It loses most of its duels (.*?)\.", jmi
    ).groups()
    assert "at the size 3" in wins and "under 50 features" in wins and "at the size 20" in losses
    assert "radiomics" not in wins + losses  # seven tables, but one family
    page = book.entries.entries_markdown(divisions, invented)
    assert "It is level with them." in page.partition("## Boruta")[2].partition("\n## ")[0]


def test_every_stored_method_has_an_anchor_of_its_own(book, stored):
    methods = {method for division in stored for method in division.league.means["selector"]}
    assert len(set(map(book.divisions.anchor, methods))) == len(methods)


def test_every_line_of_an_entry_runs_with_the_stored_settings(book, stored, results, unavailable):
    X = np.random.default_rng(0).random((90, 14))
    targets = {
        "classes": 1 * (X[:, 0] > 0.5),
        "number": X[:, 0] + X[:, 1],
        "multilabel": 1 * (X[:, :3] > 0.5),
    }
    targets["survival"] = survival_array(X[:, 2] > 0.3, X[:, 0] + X[:, 1])
    lines, lacking = {}, set()
    for division in stored:
        for method in division.league.ranking() if division.own_size else division.league.points():
            parameters = book.entries.stored_parameters(method, division, results)
            grid = tomllib.loads("\n".join(book.entries.study_lines(method, parameters)))
            assert grid["selector"] == method
            assert grid.get("parameters", {}).get("selector_params", {}) == parameters["selector_params"]
            lines[book.entries.example(method, division, parameters["selector_params"])] = division.task
    for code, task in lines.items():
        names = {"X": X, "y": targets[task]} if task in targets else {"X": X}
        try:
            exec(code, names)
        except ModuleNotFoundError as error:
            assert error.name.partition(".")[0] not in ("book", "subsetlab"), code
            lacking.add(error.name)
            continue
        if "MDDM" in code:
            assert names["mixed"].shape[0] == 90 and 0 < names["mixed"].shape[1] < 14
        else:
            assert len(names["kept"]) == 14 and any(names["kept"]), code
    if lacking:
        unavailable(f"{', '.join(sorted(lacking))} of the extra `benchmark` is not installed")


def test_a_fit_that_the_clock_cannot_resolve_is_not_said_to_take_no_time(book, invented_scores, as_results):
    scores = rows(invented_scores, selector=["random", "all", "jmi", "rivals:Anova"]).assign(cpu_seconds=0.0)
    (division,) = book.divisions.read_divisions(as_results(scores))
    assert "a median of under 0.001 CPU seconds" in book.performance.reports(division)["jmi"]
