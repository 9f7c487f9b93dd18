"""A run is stale after an edit to code that it can use, and after no other."""

import gzip
import json
import shutil
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from subsetlab.basics.sources import PACKAGE
from subsetlab.study.project import Project
from subsetlab.study.store import fingerprints
from subsetlab.study.studies import Run
from subsetlab.study.templates import Template

EDIT = ("import numpy as np", "import numpy as np\nEDITED = True")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def run_of(project, template="benchmark", **parameters):
    template = Template.read(project.book, template)
    return Run("mine", "run", "A run", template, template.resolve(parameters))


def stale_after(project, runs, change):
    records = {name: {"fingerprints": fingerprints.take(project, run)} for name, run in runs.items()}
    change()
    return {name for name, run in runs.items() if fingerprints.why_stale(project, run, records[name])}


def write_template(project, name, code):
    cells = [
        {"cell_type": "code", "metadata": {"tags": ["parameters"]}, "source": "selector = 'fisher'"},
        {"cell_type": "code", "metadata": {}, "source": code},
    ]
    (project.book / "notebooks" / f"{name}.ipynb").write_text(json.dumps({"cells": cells, "metadata": {}}))
    return run_of(project, name)


@pytest.fixture
def book(tmp_path):
    """A project with the book's templates and extensions."""
    project = Project(tmp_path / "project")
    for part in ("notebooks", "extensions"):
        shutil.copytree(Project.packaged().book / part, project.book / part)
    return project


@pytest.fixture
def edit_package(tmp_path, monkeypatch):
    def edit_a_copy(file, *replacements):
        copy = shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
        for folder in ("selectors", "datasets/formats"):
            (copy / folder / "new.py").write_text("New = None\n")
        for old, new in replacements:
            edit(copy / file, old, new)
        monkeypatch.setattr(fingerprints, "PACKAGE", copy)

    return edit_a_copy


@pytest.fixture
def runs(book):
    with zipfile.ZipFile(book.root / "arff.zip", "w") as archive:
        archive.writestr("inner/table.ARFF", "")
    with zipfile.ZipFile(book.root / "csv.zip", "w") as archive:
        archive.writestr("table.csv", "")
    registry = "from subsetlab.template import SELECTORS, resolve\nresolve(selector, SELECTORS, 'selector')"
    nested = {"estimator": "subsetlab.selectors:JMI"}
    return {
        "fisher": run_of(book, selector="fisher"),
        "jmi": run_of(book, selector="jmi"),
        "anova": run_of(book, selector="rivals:Anova"),
        "nested": run_of(book, selector="sklearn.feature_selection:RFE", selector_params=nested),
        "new": run_of(book, selector="My-New"),
        "pareto": run_of(book, selector="pareto"),
        "varied": run_of(book, selector="pareto", vary={"objective": ["neighbor_loss"]}),
        "boosted": run_of(book, selector="fisher", judges=["boosting"]),
        "recommended": run_of(book, selector="rivals:Recommended"),
        "topics": run_of(book, "multilabel", dataset="topics"),
        "selected": run_of(book, "select", model="linear"),
        **{
            name: run_of(book, selector="fisher", dataset=name)
            for name in ("a.csv", "a.arff.gz", "arff.zip", "csv.zip", "a.npz", "a.sav", "a.new", "arts")
        },
        "registry": write_template(book, "registry", registry),
        "module": write_template(book, "module", "from subsetlab import selectors"),
        "star": write_template(book, "star", "from subsetlab.selectors import *"),
        "built": write_template(
            book,
            "built",
            "from subsetlab.template import make_objective\nmake_objective(f'neighbor_{\"loss\"}')",
        ),
    }


ANY_SELECTOR = {"registry", "module", "star"}
NEW_SELECTOR = [
    ("\nfrom subsetlab", "\nfrom subsetlab.selectors.new import New\nfrom subsetlab"),
    ('"jmi": JMI,', '"jmi": JMI, "My-New": New,'),
    ('"JMI",', '"JMI", "New",'),
]
NEW_FORMAT = [
    ("\nfrom subsetlab", "\nfrom subsetlab.datasets.formats.new import New\nfrom subsetlab"),
    ('".csv": _TEXT,', '".csv": _TEXT, ".new": Format(New),'),
]


@pytest.mark.parametrize(
    ("file", "replacements", "stale"),
    [
        ("selectors/jmi.py", [EDIT], {"jmi", "nested", *ANY_SELECTOR}),
        ("selectors/blend/number.py", [EDIT], {"recommended", "selected", *ANY_SELECTOR}),
        ("selectors/__init__.py", NEW_SELECTOR, {"new", *ANY_SELECTOR}),
        ("selectors/__init__.py", [(": ParetoSelector", ": RFS")], {"pareto", "varied", *ANY_SELECTOR}),
        ("objectives/neighbor_loss.py", [EDIT], {"varied", "built", *ANY_SELECTOR}),
        ("datasets/formats/__init__.py", NEW_FORMAT, {"a.new"}),
        ("datasets/formats/arrays.py", [EDIT], {"a.npz", "arts"}),
        ("datasets/formats/parquet.py", [EDIT], {"a.sav"}),
        ("datasets/formats/arff.py", [EDIT], {"a.arff.gz", "arff.zip"}),
        ("search/local.py", [EDIT], {"pareto", "varied", *ANY_SELECTOR}),
        ("datasets/generators/topics.py", [EDIT], {"topics"}),
        ("judges/boosting.py", [EDIT], {"boosted", "recommended"}),  # a setting of Boruta's is named so too
        ("judges/__init__.py", [('title="forest"', 'title="trees"')], set()),
    ],
)
def test_an_edit_to_the_package_reaches_those_who_use_it(book, runs, edit_package, file, replacements, stale):
    assert stale_after(book, runs, lambda: edit_package(file, *replacements)) == stale


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        ("rivals/filters.py", *EDIT, {"Anova", "whole"}),
        ("rivals/base.py", *EDIT, {"Anova", "Lars", "whole"}),
        ("rivals/__init__.py", "from .trees", "from .base import Rival\nfrom .trees", {"whole"}),
        (
            "rivals/__init__.py",
            "from .trees",
            "from .base import Rival as Lars\nfrom .trees",
            {"Lars", "whole"},
        ),
        ("benchmark/claims.py", "import ", "import os, ", set()),
    ],
)
def test_a_gathering_package_is_followed_by_name(book, file, old, new, stale):
    runs = {name: run_of(book, selector=f"rivals:{name}") for name in ("Anova", "Lars")}
    runs["whole"] = write_template(book, "whole", "import rivals.base")
    assert stale_after(book, runs, lambda: edit(book.book / "extensions" / file, old, new)) == stale


@pytest.mark.parametrize("code", ["Lars.nested = False", "from .trees import *", "from . import trees"])
def test_a_package_with_code_of_its_own_counts_as_a_whole(book, code):
    rivals = book.book / "extensions" / "rivals"
    edit(rivals / "__init__.py", "__all__", f"{code}\n__all__")
    runs = {"Lars": run_of(book, selector="rivals:Lars")}
    assert stale_after(book, runs, lambda: edit(rivals / "filters.py", *EDIT)) == {"Lars"}


@pytest.mark.parametrize("hidden", [[], ["hidden.py"]])
def test_what_a_kernel_only_loaded_counts_if_an_import_was_hidden(book, hidden):
    (book.root / "hidden.py").write_text("from rivals import Anova\n")
    run, filters = run_of(book, selector="rivals:Lars"), "book/extensions/rivals/filters.py"
    loaded = fingerprints.imported_files(book, run)
    assert filters in loaded
    taken = fingerprints.after_run(book, run, fingerprints.take(book, run), [*loaded, *hidden], start=np.inf)
    assert fingerprints.why_stale(book, run, {"fingerprints": taken}) is None
    edit(book.root / filters, *EDIT)
    reason = f"{filters} has changed" if hidden else None
    assert fingerprints.why_stale(book, run, {"fingerprints": taken}) == reason


def executed_modules(call):
    """The modules whose functions run. A first call goes untraced, as it imports and compiles."""
    modules = set()

    def note(frame, event, _):
        if event == "call":
            modules.add(frame.f_globals.get("__name__") or "")

    call()
    sys.setprofile(note)
    try:
        call()
    finally:
        sys.setprofile(None)
    return modules


@pytest.mark.parametrize(
    ("file", "parameters"),
    [
        ("table.mat", {"selector": "jmi", "judges": ["boosting"]}),
        ("table.zip", {"selector": "rivals:Anova", "judges": ["logistic"]}),
        ("table.csv.gz", {"selector": "pareto", "selector_params": {"evaluations": 10}}),
    ],
)
def test_every_file_that_runs_is_in_the_fingerprint(tmp_path, monkeypatch, file, parameters):
    table = pd.DataFrame(np.random.default_rng(0).random((30, 4)), columns=list("abcd")).assign(y=[0, 1] * 15)
    savemat(tmp_path / "table.mat", {"X": table[list("abcd")].to_numpy(), "Y": table["y"].to_numpy()})
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(table.to_csv(index=False).encode()))
    header = "".join(f"@attribute {name} numeric\n" for name in table)
    with zipfile.ZipFile(tmp_path / "table.zip", "w") as archive:
        archive.writestr("t.arff", f"@relation t\n{header}@data\n{table.to_csv(index=False, header=False)}")
    project = Project.packaged()
    monkeypatch.syspath_prepend(project.book / "extensions")
    target = None if file == "table.mat" else "y"
    given = {"dataset": str(tmp_path / file), "target": target, "sizes": [2], "judges": ["neighbors"]}
    run = run_of(project, **given | parameters)
    settings = run.template.check(run.parameters)

    executed = {name for name in executed_modules(settings.run) if name.startswith(("subsetlab.", "rivals."))}
    taken, ours = fingerprints.take_in_detail(project, run)
    rivals = {path.removeprefix("book/extensions/")[:-3].replace("/", ".") for path in taken["modules"]}
    assert "subsetlab.protocols.loop" in executed
    assert executed - {*ours, *rivals} == set()
