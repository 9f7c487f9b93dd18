"""Build the book in a fresh copy, and open it in Chromium."""

import os
import re
import shutil
import tomllib
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from bs4 import BeautifulSoup

from subsetlab import chapter
from subsetlab.selectors import SELECTORS
from subsetlab.study.book.findings import misplaced_findings
from subsetlab.study.project import Project

SOURCE = Project.packaged()


@pytest.fixture(scope="module")
def html(tmp_path_factory, command):
    root = tmp_path_factory.mktemp("book") / "my copy"
    assert command(root.parent, "init", root).returncode == 0
    for arguments in (["run", "ranking", "--only", "run=quick-variance"], ["build"]):
        done = command(root, *arguments)
        assert done.returncode == 0, done.stderr
    return root / "_build" / "html"


def test_a_finding_that_differs_from_its_evidence_is_caught(html, tmp_path):
    assert misplaced_findings(html) == []
    front = BeautifulSoup((html / "index.html").read_text(), "html.parser")
    first, second, *_ = front.select("ul.findings li")
    first.select_one(".text").string = "It is 6.4 points behind."
    second.select_one("a.evidence")["href"] += "-elsewhere"
    (tmp_path / "index.html").write_text(str(front))
    (tmp_path / "chapters").symlink_to(html / "chapters")
    differs, missing = misplaced_findings(tmp_path)
    assert "6.4 points behind" in differs and "no finding is shown there" in missing


def test_no_sentence_disagrees_with_the_published_results(html):
    for path in [html / "index.html", *html.glob("chapters/*.html")]:
        assert "Your results disagree" not in path.read_text(), path.name


def test_the_reference_has_every_selector_and_all_that_a_chapter_imports(html):
    page = BeautifulSoup((html / "manual" / "api.html").read_text(), "html.parser")
    entries = {node["id"] for node in page.select("dt[id]")}
    wanted = {f"subsetlab.selectors.{selector.__name__}" for selector in SELECTORS.values()}
    wanted |= {f"subsetlab.chapter.{name}" for name in chapter.__all__ if not name.isupper()}
    assert wanted - entries == set()


def write_book(project, cell):
    """A book of empty pages, of which page3 runs this code."""
    shutil.copy(SOURCE.root / "_config.yml", project.root)
    shutil.copy(SOURCE.book / "references.bib", project.book)
    pages = [f"page{number}" for number in range(8)]  # enough for Sphinx to read in parallel
    for name in ("index", *pages):
        (project.book / f"{name}.md").write_text(f"# {name}\n")
    chapters = "".join(f"- file: {name}\n" for name in (*pages, "runs/index"))
    (project.book / "_toc.yml").write_text(f"format: jb-book\nroot: index\nchapters:\n{chapters}")
    header = (SOURCE.book / "chapters" / "cost.md").read_text().partition("# ")[0]
    (project.book / "page3.md").write_text(f"{header}# Claim\n\n```{{code-cell}} ipython3\n{cell}\n```\n")


@pytest.mark.parametrize("flags", [[], ["--only", "page3"]])
def test_a_missing_run_is_named_with_its_remedy(project, study, command, flags):
    study('template = "toy"')
    write_book(project, "from subsetlab.chapter import Results\nResults('mine').table('scores')")
    done = command(project.root, "build", "--local", *flags)
    cause = "The local run mine/toy is missing. Make it with: subsetlab run mine --resume"
    assert done.returncode == 1 and cause in done.stderr
    assert cause in (project.root / "_build" / "build.log").read_text("utf-8")


def test_a_false_sentence_stops_the_build_and_is_named(project, command):
    write_book(project, "from subsetlab.chapter import check\ncheck(1 > 2, 'One beats two.')")
    done = command(project.root, "build")
    assert done.returncode == 1 and "page3.md" in done.stderr and "One beats two." in done.stderr

    done = command(project.root, "build", "--local", "--only", "page3")
    assert done.returncode == 0, done.stderr
    page = BeautifulSoup((project.root / "_build" / "html" / "page3.html").read_text(), "html.parser")
    assert "One beats two." in page.select_one(".admonition.warning").text


def test_the_wheel_carries_all_that_init_copies(tmp_path):
    SOURCE.copy_to(tmp_path / "copy")
    copied = {"_config.yml", *(f"book/{path.name}" for path in (tmp_path / "copy" / "book").iterdir())}
    wheel = tomllib.loads((SOURCE.root / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"][
        "wheel"
    ]
    assert set(wheel["force-include"]) == copied
    with pytest.raises(FileExistsError, match="not empty"):
        SOURCE.copy_to(tmp_path / "copy")


@pytest.fixture(scope="module")
def browser(unavailable):
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which(os.environ.get("SUBSETLAB_CHROMIUM", "chromium"))):
        unavailable("no chromium on PATH; SUBSETLAB_CHROMIUM can name another")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


def open_page(browser, width, problems):
    page = browser.new_context(viewport={"width": width, "height": 800}, offline=True).new_page()
    page.route(
        re.compile("^https?:"),
        lambda route: problems.append(f"outside request: {route.request.url}") or route.abort(),
    )
    page.on("requestfailed", lambda request: problems.append(f"failed: {request.url}"))
    page.on("pageerror", lambda error: problems.append(f"{page.url}: {error}"))
    return page


# A figure's legend is part of its picture, so a picture that is wholly on the screen hides none.
CUT_OFF = """() => {
    const faults = [];
    for (const image of document.querySelectorAll('figure.result img')) {
        const box = image.getBoundingClientRect();
        let clipped = box.left < -1 || box.right > innerWidth + 1;
        for (let node = image.parentElement; node.tagName != 'ARTICLE'; node = node.parentElement) {
            const outer = node.getBoundingClientRect();
            clipped ||= getComputedStyle(node).overflow != 'visible' &&
                (box.right > outer.right + 1 || box.bottom > outer.bottom + 1);
        }
        if (clipped) faults.push(`a clipped figure: ${image.alt}`);
        // At this scale the theme's 10-point text is 8 pixels high.
        if (box.width < 0.52 * image.getAttribute('width')) faults.push(`a figure too small to read: ${image.alt}`);
    }
    for (const table of document.querySelectorAll('article table.table')) {
        const box = table.parentElement;
        const cues = [box.previousElementSibling, box.nextElementSibling];
        const hasCue = cues.some(node => node?.matches('.scroll-cue') && node.offsetHeight);
        if (table.getBoundingClientRect().right > innerWidth && !hasCue) {
            faults.push(`a table cut off with no cue: ${table.innerText.slice(0, 40)}`);
        }
    }
    return faults;
}"""


def test_the_check_for_clipping_can_fail(browser, html):
    page = open_page(browser, 390, [])
    page.goto((html / "chapters" / "cost.html").as_uri())
    assert page.evaluate(CUT_OFF) == []
    page.add_style_tag(
        content="figure.result img { min-width: 540px } table { min-width: 900px } .scroll-cue { display: none }"
    )
    faults = " ".join(page.evaluate(CUT_OFF))
    assert "a clipped figure" in faults and "with no cue" in faults


# Text whose contrast with its background, as the WCAG define it, is under 3 to 1.
FAINT = """() => {
    const channels = color => color.match(/[\\d.]+/g).map(Number);
    const luminance = color => {
        const [red, green, blue] = channels(color).map(value => (value / 255) ** 2.2);
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    };
    const background = node => {
        const color = getComputedStyle(node).backgroundColor;
        const opacity = channels(color)[3] ?? 1;
        return opacity > 0.5 ? color : background(node.parentElement);
    };
    const faint = [];
    for (const node of document.querySelectorAll('article :is(p, li, td, th, a, .interval)')) {
        const both = [getComputedStyle(node).color, background(node)].map(luminance);
        const contrast = (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
        if (node.innerText && contrast < 3) faint.push(node.innerText.slice(0, 40));
    }
    return faint;
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_stands_out_from_its_background(browser, html, scheme):
    page = open_page(browser, 390, [])
    page.emulate_media(color_scheme=scheme)
    for path in [*html.glob("runs/**/*.html"), *html.glob("chapters/*.html"), html / "index.html"]:
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.dataset.theme") == scheme
        assert page.evaluate(FAINT) == [], path.name
    page.add_style_tag(content="figcaption p { color: grey !important; background: grey }")
    assert page.evaluate(FAINT) != []


def test_a_figure_opens_larger(browser, html):
    page = open_page(browser, 390, [])
    page.goto((html / "index.html").as_uri())
    page.locator("figure.result img").first.click()
    assert page.locator("dialog.enlarged img").bounding_box()["width"] >= 700
    page.get_by_role("button", name="Close").click()
    page.locator("dialog.enlarged").wait_for(state="detached")


def test_every_page_is_whole_offline_and_fits_a_phone(browser, html):
    problems, links, anchors = [], set(), {}
    page = open_page(browser, 390, problems)
    for path in sorted(path for path in html.rglob("*.html") if "_static" not in path.parts):
        page.goto(path.as_uri())
        if page.locator(".math").count():
            page.wait_for_function(
                "[...document.querySelectorAll('.math')].every(node => node.querySelector('mjx-container'))"
            )
        for what, count in page.evaluate(
            """() => Object.entries({
                'formula errors': document.querySelectorAll('mjx-merror').length,
                'broken images': [...document.images].filter(image => !image.naturalWidth || !image.alt).length,
                'raw values': (document.body.innerText.match(/np\\.(float|int)64|\\$\\$/g) || []).length,
                'raw roles': [...document.querySelectorAll('p, td, li:not(:has(pre))')]
                    .filter(node => /\\{eval\\}`\\w/.test(node.innerText)).length,
                'pixels too wide': document.documentElement.scrollWidth - innerWidth,
            })"""
        ):
            if count > 0:
                problems.append(f"{path.name}: {count} {what}")
        problems += [f"{path.name}: {fault}" for fault in page.evaluate(CUT_OFF)]
        links |= set(
            page.evaluate(
                "[...document.links].map(link => link.href).filter(href => href.startsWith('file:'))"
            )
        )
        anchors[path] = set(page.evaluate("[...document.querySelectorAll('[id]')].map(node => node.id)")) | {
            ""
        }
    for address in map(urlparse, links):
        target = Path(unquote(address.path))
        if not target.exists() or unquote(address.fragment) not in anchors.get(target, {""}):
            problems.append(f"broken link: {address.geturl()}")
    assert len(anchors) > 25 and problems == []


def test_search_and_the_phone_menu(browser, html):
    page = open_page(browser, 390, [])
    page.goto((html / "search.html").as_uri() + "?q=silhouette")
    page.locator("#search-results a[href*='bias-losses']").first.wait_for()
    page.goto((html / "index.html").as_uri())
    entry = page.locator("nav.bd-links a[href='chapters/advice.html']")
    page.locator("button.primary-toggle:visible").first.click()
    entry.click()
    page.wait_for_url("**/chapters/advice.html")
    assert "Which should I use" in page.title()
