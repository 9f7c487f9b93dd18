"""No stale, damaged or mixed result is read, kept or published."""

import ast
import json
import shutil

import nbformat
import pytest

from subsetlab.basics.sources import PACKAGE, bare_code
from subsetlab.cli import main
from subsetlab.datasets import CATALOGUE
from subsetlab.study.run import runner
from subsetlab.study.run.execute import Execution
from subsetlab.study.store import fingerprints, folders
from subsetlab.study.store.results import Results
from subsetlab.study.studies import read_study

pytestmark = pytest.mark.usefixtures("shared_launcher")

TEMPLATE = """
import importlib, pathlib, pkgutil
import pandas as pd
from subsetlab.study.notebook import save

hidden = importlib.import_module("hid" + "den").TERM
total = pkgutil.resolve_name(method)() + hidden + int(pathlib.Path(dataset).read_text())
save({"scores": pd.DataFrame({"total": [total]})})
"""


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def summing(project, study):
    """A study whose one number depends on a module, on what that imports, on a data file and on the template."""
    parameters = "method = 'mine:method'\ndataset = 'term.txt'"
    notebook = nbformat.read(project.book / "notebooks" / "toy.ipynb", 4)
    notebook.cells[0].source, notebook.cells[1].source = parameters, TEMPLATE
    notebook.cells.append(nbformat.v4.new_markdown_cell("Some prose."))
    nbformat.write(notebook, project.book / "notebooks" / "sum.ipynb")
    (project.book / "extensions").mkdir()
    (project.root / "parts" / "inner").mkdir(parents=True)
    files = {
        "book/extensions/mine.py": "def method():\n    from parts.inner import first\n    return first.TERM\n",
        "parts/inner/first.py": "from ..second import TERM\n",
        "parts/second.py": "TERM = 1\n",
        "hidden.py": "TERM = 10\n",
        "term.txt": "100",
        "unrelated.py": "TERM = 0\n",
    }
    for name, text in files.items():
        (project.root / name).write_text(text)
    study('template = "sum"')
    return project


@pytest.fixture
def executed(monkeypatch):
    """Stand in for the kernels, and list the runs that were asked for."""
    names = []

    def execute_here(project, runs, jobs):
        for run in runs:
            names.append(run.name)
            files = {"scores.csv": f"seed,attempt\n0,{len(names)}\n1,{len(names)}\n".encode()}
            facts = {"tables": ["scores"], "data_checksum": None}
            yield run, Execution(run.template.path.read_bytes(), None, files, facts)

    monkeypatch.setattr(runner, "execute_here", execute_here)
    return names


def test_resume_notices_an_edit_inside_an_extension_that_is_a_package(summing, executed, capsys):
    package = summing.book / "extensions" / "mine"
    package.mkdir()
    package.with_suffix(".py").rename(package / "inner.py")
    (package / "__init__.py").write_text("from .inner import method\n")
    assert main(["run", "mine"]) == 0
    edit(package / "inner.py", "first.TERM", "first.TERM + 1")
    assert main(["run", "mine", "--resume"]) == 0
    assert "book/extensions/mine/inner.py has changed" in capsys.readouterr().err


def test_an_edit_and_resume_publish_the_new_numbers(summing, capsys):
    assert main(["run", "mine", "--publish"]) == 0
    assert Results("mine").table("scores")["total"].tolist() == [111]
    edit(summing.root / "hidden.py", "10", "20")  # only the kernel can know of this import
    assert main(["run", "mine", "--resume", "--publish"]) == 0
    assert "Redoing mine/sum: hidden.py has changed." in capsys.readouterr().err
    assert Results("mine").table("scores")["total"].tolist() == [121]
    assert str(summing.root) not in (summing.results / "mine" / "sum" / "run.json").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        ("book/extensions/mine.py", "first.TERM", "first.TERM + 1", "book/extensions/mine.py has changed"),
        ("parts/second.py", "1", "2", "parts/second.py has changed"),
        ("term.txt", "100", "200", "term.txt has changed"),
        ("book/notebooks/sum.ipynb", "+ hidden", "- hidden", "the code of sum.ipynb has changed"),
        ("book/runs/mine/sum/run.json", '"package": "', '"package": "0', "subsetlab's own code has changed"),
        ("book/notebooks/sum.ipynb", "Some prose", "Other prose", None),
        ("unrelated.py", "0", "5", None),
        ("book/notebooks/sum.ipynb", "+ hidden", "+  hidden", None),
        ("book/extensions/mine.py", "():\n", '():  # why\n    """A docstring."""\n\n', None),
        (
            "book/runs/mine/sum/run.json",
            '"scheme": 3, ',
            "",
            "another version of subsetlab took its fingerprints",
        ),
        ("book/runs/mine/sum/run.json", '"scheme": 3', '"scheme": 2', "another version of subsetlab took"),
        ("parts/second.py", "\n", "\r\n", None),
    ],
)
def test_resume_redoes_what_changed_and_nothing_else(summing, executed, capsys, file, old, new, reason):
    assert main(["run", "mine", "--publish"]) == 0
    edit(summing.root / file, old, new)
    assert len(Results("mine").table("scores")) == 2  # reading never asks for the code or the data
    assert main(["run", "mine", "--keep-stale"]) == 0 and len(executed) == 1
    assert main(["run", "mine", "--resume"]) == 0
    assert len(executed) == (2 if reason else 1)
    assert (reason or "Keeping 1") in capsys.readouterr().err


def test_a_module_outside_the_project_counts_and_a_library_does_not(project, study, tmp_path, monkeypatch):
    (tmp_path / "elsewhere.py").write_text("import numpy, json\n")
    monkeypatch.syspath_prepend(tmp_path)
    study('template = "toy"\n[parameters]\nvalue = ["elsewhere:Thing", "sklearn.svm:SVC"]')
    assert list(fingerprints.take(project, *read_study(project, "mine"))["modules"]) == ["elsewhere"]


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        ("compiled/lanes.py", "count + multiple - 1", "count + multiple", True),
        ("compiled/extra_trees.py", "1e-6 * total", "1e-5 * total", True),
        (
            "report/statistics.py",
            "import numpy as np",
            "import numpy as np, math",
            True,
        ),  # the module imports it
        ("compiled/lanes.py", "Round ``count`` up", "Raise ``count``", False),
        ("compiled/lanes.py", "import operator", "import operator  # for the overloads", False),
        (
            "protocols/loop.py",
            "seed, draw, fold)",
            "seed, 0, fold)",
            True,
        ),  # it comes through subsetlab.template
        (
            "protocols/benchmark.py",
            "_WALL_FACTOR = 5",
            "_WALL_FACTOR = 6",
            False,
        ),  # that door offers it, in vain
        ("select/check.py", "MIN_ROWS = ", "MIN_ROWS = 1", False),
        ("report/figures.py", "import numpy as np", "import numpy as np, math", False),
        ("__init__.py", '__version__ = "', '__version__ = "1', False),
    ],
)
def test_only_our_code_that_a_run_reaches_counts(
    project, study, tmp_path, monkeypatch, file, old, new, stale
):
    (project.root / "mine.py").write_text(
        "import subsetlab.report.statistics\nfrom subsetlab.selectors import BlendClasses\n"
    )
    study('template = "ranking"\n[parameters]\nselector = "mine:Selector"')
    (run,) = read_study(project, "mine")
    record = {"fingerprints": fingerprints.take(project, run)}
    copy = shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    edit(copy / file, old, new)
    monkeypatch.setattr(fingerprints, "PACKAGE", copy)
    assert fingerprints.why_stale(project, run, record) == (
        f"subsetlab's own code has changed, in 'subsetlab.{file[:-3].replace('/', '.')}'" if stale else None
    )


@pytest.mark.parametrize(
    ("name", "change", "stale"),
    [
        ("usps", {"drop": ["x"]}, True),
        ("usps", {"role": "confirmation"}, False),
        ("usps", {"title": "Postal digits"}, False),
        ("usps", {"files": [file | {"url": "moved"} for file in CATALOGUE["usps"]["files"]]}, False),
        ("cbcl", {"drop": ["x"]}, False),
    ],
)
def test_the_catalogue_counts_where_it_changes_the_data(project, study, monkeypatch, name, change, stale):
    study('template = "ranking"\n[parameters]\ndataset = "usps"')
    (run,) = read_study(project, "mine")
    record = {"fingerprints": fingerprints.take(project, run)}
    monkeypatch.setitem(CATALOGUE, name, CATALOGUE[name] | change)
    reason = "the catalogue's entry for usps has changed" if stale else None
    assert fingerprints.why_stale(project, run, record) == reason


def test_a_magic_hides_no_import(summing):
    template = summing.book / "notebooks" / "sum.ipynb"
    (run,) = read_study(summing, "mine")
    edit(template, "import pandas as pd", "%time 1\\nimport unrelated")
    assert "unrelated.py" in fingerprints.take(summing, run)["modules"]


def test_every_version_of_python_reads_code_alike():
    source = """
@decorated
class Thing:
    async def method(self, *, first, second=None) -> int:
        return {**first, 0: f"{second!r:>{first}} and " f"{second=}", 1: (u"größe", b"", 0.0, ...)}
"""
    assert folders.checksum(bare_code(ast.parse(source).body))[:16] == "3ac12a1f3100d082"


def test_an_edit_during_the_run_is_not_published(summing, executed, monkeypatch, capsys):
    execute_here = runner.execute_here

    def edit_meanwhile(*arguments):
        edit(summing.root / "parts/second.py", "1", "2")
        yield from execute_here(*arguments)

    monkeypatch.setattr(runner, "execute_here", edit_meanwhile)
    assert main(["run", "mine", "--publish"]) == 1
    assert "parts/second.py has changed" in capsys.readouterr().err and not summing.results.exists()


def to_format_1(folder):
    record = folders.read_record(folder) | {"format": 1}
    del record["fingerprints"], record["checksums"]
    (folder / "run.json").write_text(json.dumps(record))


def test_format_1_opens_but_is_resumed_only_on_request(summing, executed, capsys):
    assert main(["run", "mine"]) == 0
    to_format_1(summing.runs / "mine" / "sum")
    assert main(["run", "mine", "--keep-stale", "--publish"]) == 0
    assert Results("mine").table("scores")["attempt"].tolist() == [1, 1]
    assert main(["run", "mine", "--resume", "--publish"]) == 0
    assert "no fingerprints" in capsys.readouterr().err
    assert Results("mine").table("scores")["attempt"].tolist() == [2, 2]


DAMAGE = [
    ("scores.csv", b""),
    ("scores.csv", b"seed,attempt\n0,1\n1,"),
    ("scores.csv", b"seed,attempt\n<<<<<<< HEAD\n0,1\n=======\n0,2\n>>>>>>> theirs\n"),
    ("run.json", b""),
    ("run.json", b"[]"),
    ("run.json", b'{"format": 1}'),
    ("run.json", b"\xff\x00"),
]


@pytest.mark.parametrize(
    ("old_format", "file", "content"),
    [(old, *damage) for damage in DAMAGE for old in (False, True)]
    + [(False, "scores.csv", b"seed,attempt\n0,1\n")],
)
def test_damage_is_named_and_redone(project, study, executed, capsys, old_format, file, content):
    study('template = "toy"\n[[grid]]\nvalue = [2, 4]')
    assert main(["run", "mine"]) == 0
    if old_format:
        to_format_1(project.runs / "mine" / "4")
    (project.runs / "mine" / "4" / file).write_bytes(content)
    with pytest.raises(ValueError, match=f"4.{file}.*subsetlab run mine --only value=4 --resume"):
        Results("mine", "local").table("scores")
    assert main(["run", "mine", "--keep-stale"]) == 0
    assert executed == ["2", "4", "4"] and file in capsys.readouterr().err


def test_windows_line_ends_are_no_damage(project, study, executed):
    study('template = "toy"')
    assert main(["run", "mine", "--publish"]) == 0
    edit(project.results / "mine" / "toy" / "scores.csv", "\n", "\r\n")
    assert Results("mine").table("scores")["seed"].tolist() == [0, 1]


def test_a_stopped_publish_is_noticed_until_it_is_finished(project, study, executed, monkeypatch):
    study('template = "toy"\n[[grid]]\nvalue = [2, 4]')
    assert main(["run", "mine", "--publish"]) == 0 and main(["run", "mine"]) == 0
    write_whole = folders.write_whole

    def stop_at_the_second(project, destination, files):
        if destination.name == "4":
            raise KeyboardInterrupt  # nothing tidies up after it, as after a kill
        write_whole(project, destination, files)

    with monkeypatch.context() as patch:
        patch.setattr(folders, "write_whole", stop_at_the_second)
        assert main(["run", "mine", "--resume", "--publish"]) == 130
    assert main(["run", "mine", "--resume", "--publish", "--only", "value=2"]) == 0
    with pytest.raises(FileNotFoundError, match="--publish that did not finish"):
        Results("mine").table("scores")
    assert main(["run", "mine", "--resume", "--publish"]) == 0
    assert Results("mine").table("scores")["attempt"].tolist() == [3, 3, 4, 4]


def test_eight_runs_fetch_their_dataset_once_and_first(summing, study, executed, monkeypatch, capsys):
    def fetch(name):
        executed.append(name)
        if name == "cbcl":
            raise OSError("Cannot download it.")

    monkeypatch.setattr(runner, "fetch_dataset", fetch)
    study(f'template = "sum"\n[[grid]]\ndataset = ["usps", "cbcl"]\nmethod = {list("abcdefgh")}')
    assert main(["run", "mine"]) == 1
    assert sorted(executed[:2]) == ["cbcl", "usps"] and executed[2:] == [
        f"usps-{name}" for name in "abcdefgh"
    ]
    assert "mine/cbcl-a: Cannot download it." in capsys.readouterr().err


def test_a_table_names_its_study_and_lists(project, study, executed):
    study('template = "toy"\n[[grid]]\nvalue = [{ angles = [0, 90] }, { attempt = 7, angles = [5] }]')
    assert main(["run", "mine", "--publish"]) == 0
    table = Results("mine").table("scores", **{"value.angles": "[0, 90]"})
    assert table[["study", "value.angles", "seed"]].to_numpy().tolist() == [
        ["mine", "[0, 90]", n] for n in (0, 1)
    ]


def test_results_are_own_once_they_differ_from_those_shipped(project, study, executed, tmp_path, monkeypatch):
    study('template = "toy"')
    assert main(["run", "mine", "--publish"]) == 0
    shipped = type(project)(shutil.copytree(project.root, tmp_path / "shipped"))
    monkeypatch.setattr(type(project), "packaged", lambda: shipped)
    assert not Results("mine").own and Results("mine", "local").own
    assert main(["run", "mine", "--publish"]) == 0
    assert Results("mine").own and not Results("mine", project=shipped).own


def test_a_page_says_what_was_overridden_and_offers_its_files(project, study, executed):
    study('template = "toy"\n[parameters]\ngate = "a|b *c*"')
    assert main(["run", "mine"]) == 0
    head = nbformat.read(project.runs / "mine" / "toy" / "notebook.ipynb", 4).cells[0].source
    assert r"| gate | \'a\|b \*c\*\' | \'\' |" in head and "| value |" not in head
    assert "{download}`notebook.ipynb`" in head and "{download}`scores.csv`" in head
