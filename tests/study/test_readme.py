"""The README's findings and picture are those of the published results."""

import importlib
import re

import pytest
from PIL import Image

from subsetlab.study.project import Project

REMEDY = "Run: python book/extensions/front/page.py"


@pytest.fixture
def front_page(monkeypatch):
    project = Project.packaged()
    monkeypatch.chdir(project.root)
    monkeypatch.syspath_prepend(project.book / "extensions")
    return importlib.import_module("front.page")


def test_the_findings_are_those_of_the_results(front_page):
    readme = front_page.README.read_text("utf-8")
    assert front_page.readme_with_findings(readme) == readme, REMEDY

    outdated = re.sub(r"\d+ points", "99 points", readme, count=1)
    assert outdated != readme
    assert front_page.readme_with_findings(outdated) == readme


def test_the_picture_shows_the_numbers_of_the_results(front_page):
    with Image.open(front_page.PICTURE) as picture:
        assert picture.info[front_page.PLOTTED] == front_page.plotted_numbers(), REMEDY


def test_it_is_short(front_page):
    assert len(front_page.README.read_text("utf-8").split()) < 1200


def test_its_links_lead_to_files(front_page):
    targets = re.findall(r"\]\(([^)#]+)", front_page.README.read_text("utf-8"))
    assert targets
    assert [target for target in targets if not (front_page.ROOT / target).is_file()] == []
