"""Follow the manual's walk-through from a blank study, block by block."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import jupytext
import pytest
from bs4 import BeautifulSoup
from jupytext.config import load_jupytext_config
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from subsetlab.basics.sources import imports
from subsetlab.study.lint import lint
from subsetlab.study.project import Project
from subsetlab.study.store.results import Results

pytestmark = pytest.mark.usefixtures("shared_launcher")

SOURCE = Project.packaged()
BLOCK = re.compile(r"^(`{3,})\{code-block\} \w+\n:caption: (.*?)\n\n(.*?)^\1$", re.DOTALL | re.MULTILINE)


class Reader:
    """Does what the blocks of the manual say, in the folder to which the last of them has led."""

    def __init__(self, folder):
        self.folder = folder

    def follow(self, section, page="extend"):
        """Return what the section's commands printed."""
        manual = (SOURCE.book / "manual" / f"{page}.md").read_text("utf-8")
        text = manual.split(f"\n## {section}\n")[1].split("\n## ")[0]
        blocks = BLOCK.findall(text)
        assert blocks
        printed = ""
        for _, caption, body in blocks:
            if caption == "Run":
                printed += self.run(body)
            else:
                self.edit(caption, body)
        return printed

    def run(self, commands):
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        line = ["bash", "-e", "-c", f"{commands}pwd"]
        done = subprocess.run(
            line, cwd=self.folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        self.folder = Path(done.stdout.splitlines()[-1])
        return done.stdout + done.stderr

    def edit(self, caption, body):
        path = self.folder / re.search(r"[\w/]+\.\w+", caption)[0]
        lines = [] if caption.startswith("Create") else path.read_text().splitlines(keepends=True)
        if caption.startswith("Replace the last line of"):
            lines[-1] = body
        elif mark := re.fullmatch(r'Insert in .*, above the line with "(.*)"', caption):
            lines.insert([mark[1] in line for line in lines].index(True), body)
        else:
            assert caption.startswith(("Create", "Add to the end of"))
            lines.append(body)
        path.write_text("".join(lines))

    def page(self, name):
        return BeautifulSoup(
            (self.folder / "_build" / "html" / f"{name}.html").read_text("utf-8"), "html.parser"
        )


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("manual") / "my work").mkdir()
    reader = Reader(folder)
    assert "6 runs are in" in reader.follow("Start a blank study")
    return reader.folder


@pytest.fixture
def reader(started, tmp_path):
    return Reader(shutil.copytree(started, tmp_path / "my work" / "mine"))


def claims_of(page):
    return [[cell.get_text() for cell in row.select("td")] for row in page.select("figure.result tbody tr")]


def test_a_blank_study_is_the_readers_own(reader):
    front, chapter = reader.page("index"), reader.page("chapters/mine")
    assert front.select_one(".logo__title").get_text() == "Wide ranges"
    assert "By Your name" in front.get_text() and "subsetlab authors" not in front.get_text()
    assert len(chapter.select("figure.result img")) == 1 and "Your results disagree" not in chapter.get_text()
    assert [row[:2] for row in claims_of(chapter)] == [
        ["Spread is more accurate than random subsets on wine.", "undecided"],
        ["Spread is more accurate than random subsets on breast cancer.", "holds"],
    ]
    assert lint(reader.folder / "book" / "chapters" / "mine.md") == []


def test_the_page_of_a_run_says_when_an_edit_has_made_it_stale(reader):
    assert "stale" not in reader.page("runs/mine/wine-spread/notebook").get_text()
    reader.edit(
        "Replace the last line of book/extensions/mine/experiment.py", "        return X.max(axis=0)\n"
    )
    reader.run("subsetlab build --local\n")
    assert "This run is stale" in reader.page("runs/mine/wine-spread/notebook").get_text()
    assert "stale" not in reader.page("runs/mine/wine-random/notebook").get_text()
    assert "experiment.py has changed" in reader.page("chapters/mine").get_text()


def test_one_page_names_a_missing_reference_and_a_faulty_record_stops_all_runs(reader, command):
    reader.edit(
        "Create book/chapters/terms.md", "# Terms\n\n```{glossary}\nfold\n  A part of the rows.\n```\n"
    )
    reader.edit("Add to the end of book/chapters/mine.md", "\nOn a {term}`fold`, see {cite:t}`absent`.\n")
    done = command(reader.folder, "build", "--local", "--only", "mine")
    assert done.returncode == 1 and 'bibtex key "absent"' in done.stderr and "glossary" not in done.stderr

    reader.edit("Add to the end of book/extensions/mine/records.toml", 'colour = "red"\n')
    done = command(reader.folder, "run", "mine")
    assert (
        done.returncode == 1 and "Did you mean 'color'?" in done.stderr and "runs failed" not in done.stderr
    )


def test_the_way_from_a_blank_study_to_the_leaderboard(reader):
    before = claims_of(reader.page("chapters/mine"))
    printed = reader.follow("Write your method")
    assert "Keeping 4 finished runs." in printed
    assert "book/extensions/mine/experiment.py has changed" in printed
    assert claims_of(reader.page("chapters/mine")) != before

    reader.follow("Choose your tables")
    assert "Keeping 6 finished runs." in reader.follow("State the claims")
    claims = claims_of(reader.page("chapters/mine"))
    assert claims[0][0] == "Spread beats random subsets on every table." and len(claims) == 2
    assert "Keeping 9 finished runs." in reader.follow("Publish the runs")
    assert re.search(r"Spread .*ranks \d+ of", reader.follow("Compare with the book's rivals"))

    reader.follow("Bring it into the book")
    chapter = reader.page("chapters/mine")
    assert claims_of(chapter) == claims
    parts = [caption.get_text() for caption in chapter.select(".caption-text")]
    assert parts.index("The benchmark") < parts.index("My study") < parts.index("Rerun and extend")

    (reader.folder / "book" / "chapters" / "broken.md").write_text("# Broken\n\n[no](where.md)\n")
    assert "3 runs are in" in reader.follow("Enter the leaderboard")
    assert "Spread" in reader.page("chapters/leaderboard").get_text()
    assert "how widely its values range" in reader.page("chapters/methods").get_text()
    assert claims_of(reader.page("chapters/mine")) == claims  # a page of an earlier build stays


def test_a_comparison_has_the_files_that_the_manual_lists(reader):
    root = reader.folder
    assert "MiddleRange (new) ranks" in reader.follow("A first comparison", "compare")
    manual = (SOURCE.book / "manual" / "compare.md").read_text("utf-8")
    section = manual.split("## What is written")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (`.*?`) \|", section, re.MULTILINE)
    listed = set(re.findall("`(.*?)`", " ".join(first_cells).replace("NAME", "share")))
    written = set()
    for path in (root / "MiddleRange-comparison").glob("[a-z]*"):
        written.add(path.stem.removeprefix("unlabelled-") if "-" in path.name else path.name)
    assert written - {"unlabelled.pdf", "unlabelled.tex"} == listed - {"own-tables"}


def test_an_objective_and_a_template(reader):
    root = reader.folder
    reader.follow("Add an objective")
    scores = Results("my_search", project=Project(root)).table("scores")
    assert set(scores["objective"]) == {"mine.losses:uncovered", "pca_loss"}
    reader.follow("Add a template")
    chosen = Results("agreement", project=Project(root)).table("chosen")
    assert chosen.groupby("selector").size().tolist() == [15, 15]


def test_a_protocol(reader):
    root = reader.folder
    reader.follow("Add a protocol")
    scores = Results("few_rows", project=Project(root)).table("scores")
    assert scores.groupby("selector").size().to_dict() == {"all": 3, "fisher": 6, "random": 18}
    means = scores.query("size != 20").groupby("selector")["score"].mean()
    assert means["random"] < means["fisher"] < means["all"]


def test_plain_jupyter_book_builds_by_the_manuals_command(project):
    shutil.copy(SOURCE.root / "_config.yml", project.root)
    (project.book / "references.bib").touch()
    (project.book / "_toc.yml").write_text("format: jb-book\nroot: index\nchapters:\n- file: runs/index\n")
    (project.root / "mine.py").write_text("ANSWER = 6 * 7\n")
    cell = "```{code-cell}\nfrom mine import ANSWER\n```\n"
    (project.book / "index.md").write_text(
        f"---\nfile_format: mystnb\n---\n# A\n\n{cell}\nIt is {{eval}}`ANSWER`.\n"
    )
    manual = (SOURCE.book / "manual" / "reproduce.md").read_text("utf-8")
    program, *arguments = re.search(r"^jupyter-book .*", manual, re.MULTILINE)[0].split()
    line = [shutil.which(program, path=sysconfig.get_path("scripts")), *arguments]
    environment = os.environ | {"SUBSETLAB_REPOSITORY": "https://github.com/example/book"}
    done = subprocess.run(line, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    html = project.root / "_build" / "html"
    page = (html / "index.html").read_text("utf-8")
    assert ">42<" in page and "github.com/example/book/blob/main/book/index.md" in page
    assert (html / "_sources" / "index.md").is_file()
    assert "github.com/example" not in (html / "runs" / "index.html").read_text("utf-8")


def test_saving_a_chapter_as_a_notebook_keeps_its_front_matter_and_cells():
    for page in (SOURCE.book / "chapters").glob("*.md"):
        if "```{code-cell}" not in page.read_text("utf-8"):
            continue
        config = load_jupytext_config(str(page))
        opened = jupytext.read(page, config=config)
        saved = jupytext.reads(jupytext.writes(opened, "md:myst", config=config), "md", config=config)
        assert (
            saved.metadata["mystnb"] == opened.metadata["mystnb"]
            and saved.metadata["file_format"] == "mystnb"
        )
        assert [(cell.source, cell.metadata) for cell in saved.cells] == [
            (cell.source, cell.metadata) for cell in opened.cells
        ]


def test_every_chapter_imports_from_its_own_folder_with_no_path_set():
    extensions = {module.stem for module in (SOURCE.book / "extensions").iterdir()}
    for page in [SOURCE.book / "index.md", *(SOURCE.book / "chapters").glob("*.md")]:
        imported = re.findall(r"^(?:from|import) ([\w.]+)", page.read_text("utf-8"), re.MULTILINE)
        in_order = [name for name in imported if name in extensions or name == "subsetlab.chapter"]
        assert in_order[:1] in ([], ["subsetlab.chapter"]), page.name

    page = SOURCE.book / "chapters" / "league-number.md"
    code = "\n".join(cell.source for cell in jupytext.read(page).cells if cell.cell_type == "code")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run([sys.executable, "-c", code], cwd=page.parent, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_the_manuals_installs_name_every_library_that_the_books_topics_import():
    """One that only comes with another library is gone once that one drops it."""
    project = tomllib.loads((SOURCE.root / "pyproject.toml").read_text())["project"]
    extras = [project["optional-dependencies"][extra] for extra in ("benchmark", "needed", "peers")]
    declared = {canonicalize_name(Requirement(line).name) for line in sum(extras, project["dependencies"])}
    sources = [path.read_bytes() for path in (SOURCE.book / "extensions").rglob("*.py")]
    imported = {name.partition(".")[0] for source in sources for name in imports(source)} - {"subsetlab"}
    providers = packages_distributions()
    libraries = imported & set(providers)
    assert "sklearn" in libraries
    assert [name for name in libraries if declared.isdisjoint(map(canonicalize_name, providers[name]))] == []


def test_the_linter_reads_cells_as_one_notebook_and_names_the_line(tmp_path):
    page = tmp_path / "page.md"
    first = "```{code-cell}\n:tags: [hide-input]\n\nfrom math import pi, tau\n```\n"
    page.write_text(
        f"# Title\n{first}It is {{eval}}`tau`.\n```{{code-cell}}\nprint(pi)\nprint(radius)\n```\n"
    )
    assert lint(page) == [f"{page}:10: F821 Undefined name `radius`"]
