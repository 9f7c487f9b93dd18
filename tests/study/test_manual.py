"""Follow the manual's walk-through in a fresh copy of the book, block by block."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig

import jupytext
import pytest
from jupytext.config import load_jupytext_config

from subsetlab.study.lint import lint
from subsetlab.study.project import Project
from subsetlab.study.store.results import Results

SOURCE = Project.packaged()
BLOCK = re.compile(r"^(`{3,})\{code-block\} \w+\n:caption: (.*?)\n\n(.*?)^\1$", re.DOTALL | re.MULTILINE)
PROGRAMS = {"python": [], "subsetlab": ["-m", "subsetlab.cli"], "jupytext": ["-m", "jupytext"]}


def follow(root, section, page="extend"):
    """Do what the blocks of one section say; return what the commands printed."""
    manual = (root / "book" / "manual" / f"{page}.md").read_text("utf-8")
    text = manual.split(f"\n## {section}\n")[1].split("\n## ")[0]
    printed = ""
    for _, caption, body in BLOCK.findall(text):
        if caption == "Run":
            for program, *arguments in map(shlex.split, body.splitlines()):
                line = [sys.executable, *PROGRAMS[program], *arguments]
                done = subprocess.run(line, cwd=root, capture_output=True, text=True)
                assert done.returncode == 0, done.stderr
                printed += done.stdout + done.stderr
        elif found := re.fullmatch(r"Create (.*)", caption):
            (root / found[1]).write_text(body)
        elif found := re.fullmatch(r"Replace the last line of (.*)", caption):
            lines = (root / found[1]).read_text().splitlines(keepends=True)
            (root / found[1]).write_text("".join(lines[:-1]) + body)
        else:
            name, mark = re.fullmatch(r'Insert in (.*), above the line with "(.*)"', caption).groups()
            lines = (root / name).read_text().splitlines(keepends=True)
            lines.insert([mark in line for line in lines].index(True), body)
            (root / name).write_text("".join(lines))
    return printed


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("manual") / "my copy"
    SOURCE.copy_to(root)
    assert "Selecting without labels: Spread (new) ranks" in follow(root, "Enter the benchmark")
    assert "3 runs are in" in follow(root, "Test a selector")
    return root


def test_a_chapter_shows_the_new_numbers_after_an_edit(root):
    html = root / "_build" / "html"
    (html / "chapters").mkdir(parents=True)
    (html / "chapters" / "advice.html").write_text("from an earlier build")
    (root / "book" / "chapters" / "broken.md").write_text("# Broken\n\n[no](where.md)\n\n```{nothing}\n```\n")
    follow(root, "Write a chapter")
    first = (html / "chapters" / "mine.html").read_text("utf-8")
    assert "data:image/png" in first and "Your results disagree" not in first
    assert first.index("The wide benchmark") < first.index("My study") < first.index("Appendix")
    assert (html / "chapters" / "advice.html").read_text() == "from an earlier build"
    assert lint(root / "book" / "chapters" / "mine.md") == []

    printed = follow(root, "Change the selector, and resume")
    assert "Keeping 2 finished runs." in printed
    assert "Redoing mine/spread: book/extensions/mine.py has changed." in printed
    second = (html / "chapters" / "mine.html").read_text("utf-8")
    leads = [re.search(r"Its lead is (.*?)\(95%", page, re.DOTALL)[1] for page in (first, second)]
    assert leads[0] != leads[1] and "Your results disagree" not in second


def test_a_comparison_has_the_files_that_the_manual_lists(root):
    assert "MiddleRange (new) ranks" in follow(root, "A first comparison", "compare")
    manual = (root / "book" / "manual" / "compare.md").read_text("utf-8")
    section = manual.split("## What is written")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (`.*?`) \|", section, re.MULTILINE)
    listed = set(re.findall("`(.*?)`", " ".join(first_cells).replace("NAME", "share")))
    written = set()
    for path in (root / "MiddleRange-comparison").glob("[a-z]*"):
        written.add(path.stem.removeprefix("unlabelled-") if "-" in path.name else path.name)
    assert written - {"unlabelled.pdf", "unlabelled.tex"} == listed - {"own-tables"}


def test_an_objective_and_a_template(root):
    follow(root, "Add an objective")
    scores = Results("my_search", project=Project(root)).table("scores")
    assert set(scores["objective"]) == {"my_losses:uncovered", "pca_loss"}
    follow(root, "Add a template")
    chosen = Results("agreement", project=Project(root)).table("chosen")
    assert chosen.groupby("selector").size().tolist() == [15, 15]


def test_a_protocol(root):
    follow(root, "Add a protocol")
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


def test_the_linter_reads_cells_as_one_notebook_and_names_the_line(tmp_path):
    page = tmp_path / "page.md"
    first = "```{code-cell}\n:tags: [hide-input]\n\nfrom math import pi, tau\n```\n"
    page.write_text(
        f"# Title\n{first}It is {{eval}}`tau`.\n```{{code-cell}}\nprint(pi)\nprint(radius)\n```\n"
    )
    assert lint(page) == [f"{page}:10: F821 Undefined name `radius`"]
