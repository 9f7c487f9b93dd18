"""Build the book in a fresh copy, and open it in Chromium."""

import ast
import base64
import doctest
import glob
import gzip
import os
import re
import shlex
import shutil
import threading
import tomllib
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from bs4 import BeautifulSoup

from subsetlab import chapter
from subsetlab.flags import parser
from subsetlab.report.origin import duration
from subsetlab.selectors import SELECTORS, Ranker
from subsetlab.study.book.findings import misplaced_findings
from subsetlab.study.new import copy_book
from subsetlab.study.project import Project
from subsetlab.study.store import folders
from subsetlab.study.studies import filter_runs, read_study, study_names

pytestmark = pytest.mark.usefixtures("shared_launcher")

SOURCE = Project.packaged()
RUN_PAGE = "runs/ranking/quick-variance/notebook.html"
PHONE_CHECKS = ("cut_off", "broken_words", "lost_row_names", "misplaced_parts")


@pytest.fixture(scope="module")
def html(tmp_path_factory, command):
    """The book, built in a fresh copy, unless ``SUBSETLAB_BOOK`` names one that ``make report`` has just built."""
    if built := os.environ.get("SUBSETLAB_BOOK"):
        return Path(built).resolve()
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


@pytest.fixture(scope="module")
def captions(html):
    paths = [html / "index.html", *html.glob("chapters/*.html")]
    pages = [BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in paths]
    return [caption for page in pages for caption in page.select("figure.result figcaption")]


def named_runs(origin):
    """The published runs that the line under a figure opens to, with those in its compressed lists."""
    runs = []
    for line in origin.select("p.runs"):
        names = line.text.partition(": ")[2].removesuffix(".").split(", ")
        if others := line.select_one(".others"):
            names[-1:] = gzip.decompress(base64.b64decode(others["data-names"])).decode().split(", ")
        runs += [f"{line.em.text}/{name}" for name in names]
    return runs


def test_every_figures_commands_make_just_the_runs_that_it_names_counts_and_times(captions):
    studies = {study: read_study(SOURCE, study) for study in study_names(SOURCE)}

    @cache
    def made_by(command):
        flags = parser().parse_args(shlex.split(command)[1:])
        return filter_runs(studies[flags.study], flags.only)

    @cache
    def seconds(run):
        return folders.seconds_taken(folders.read_record(SOURCE.results / run))

    origins = [origin for caption in captions for origin in caption.select("details.origin")]
    assert len(origins) > 80
    for origin in origins:
        named = named_runs(origin)
        made = [run for code in origin.select("code.command") for run in made_by(code.text)]
        assert sorted(named) == sorted(set(map(str, made))) and not any(run.quick for run in made)
        assert re.fullmatch(f"From {len(named):,} runs?", origin.summary.text)
        assert f"took {duration(sum(map(seconds, named)))} " in origin.p.text


def test_downloads_hold_words_and_only_equal_ones_share_a_name(captions):
    contents = {}
    for link in (link for caption in captions for link in caption.select("a[download][href^='data:']")):
        text = base64.b64decode(link["href"].partition(",")[2]).decode()
        assert not re.search("[a-z][_:][A-Za-z]", text), link["download"]
        assert contents.setdefault(link["download"], text) == text
    assert len(contents) > 80


def test_the_reference_has_every_selector_and_all_that_a_chapter_imports(html):
    page = BeautifulSoup((html / "manual" / "api.html").read_text(), "html.parser")
    entries = {node["id"] for node in page.select("dt[id]")}
    wanted = {f"subsetlab.selectors.{selector.__name__}" for selector in SELECTORS.values()}
    wanted |= {f"subsetlab.chapter.{name}" for name in chapter.__all__ if not name.isupper()}
    assert wanted - entries == set()


def test_the_reference_opens_with_links_to_the_names_that_most_people_need(html):
    page = BeautifulSoup((html / "manual" / "api.html").read_text(), "html.parser")
    rows = page.select_one("article table").select("tbody tr")
    # Sphinx leaves a name that it cannot find as plain text, and `nitpick_ignore_regex` keeps it from warning.
    assert all(row.select_one("a[href^='#subsetlab.']") for row in rows)
    assert rows[0].a["href"] == "#subsetlab.selectors.recommend"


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


def test_a_copy_has_the_whole_book_and_calls_no_published_run_its_own(tmp_path):
    def files(book):
        paths = glob.glob("**", root_dir=book, recursive=True)  # noqa: PTH207, as it leaves hidden files out
        return {path for path in paths if not re.search(r"^runs\b|__pycache__", path)}

    copy = Project(tmp_path / "my copy")
    copy_book(copy.root)
    assert files(copy.book) == files(SOURCE.book)
    assert [study for study in study_names(copy) if chapter.Results(study, project=copy).own] == []


def test_the_wheel_carries_all_that_init_copies(tmp_path):
    copy_book(tmp_path / "copy")
    copied = {"_config.yml", *(f"book/{path.name}" for path in (tmp_path / "copy" / "book").iterdir())}
    wheel = tomllib.loads((SOURCE.root / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"][
        "wheel"
    ]
    assert set(wheel["force-include"]) == copied | {"blank"}
    with pytest.raises(FileExistsError, match="not empty"):
        copy_book(tmp_path / "copy")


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


def visit(page, path):
    """Open a page, and wait until its formulas are set and book.js has seen their sizes."""
    page.goto(path.as_uri())
    page.wait_for_function(
        "[...document.querySelectorAll('.math')].every(node => node.querySelector('mjx-container'))"
    )
    settle(page)


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def faults(page, check):
    """What one of the scripts in ``in_browser`` finds wrong with the page."""
    script = Path(__file__).parent / "in_browser" / f"{check}.js"
    return page.evaluate(script.read_text("utf-8"))


def test_the_check_for_clipping_can_fail(browser, html):
    page = open_page(browser, 390, [])
    visit(page, html / "chapters" / "cost.html")
    assert faults(page, "cut_off") == []
    page.add_style_tag(content="figure.result img { min-width: 540px } table { min-width: 900px }")
    page.add_style_tag(content=".scroll-cue { display: none !important }")
    found = " ".join(faults(page, "cut_off"))
    assert "a clipped figure" in found and "with no cue" in found


@pytest.mark.parametrize(
    ("name", "check", "style", "fault"),
    [
        (
            "chapters/multilabel-method",
            "cut_off",
            ".math + .scroll-cue { display: none !important }",
            "a formula",
        ),
        ("manual/api", "broken_words", "dt.sig * { word-break: break-all }", "in mid-word"),
        ("chapters/cost", "lost_row_names", ".pinned + .pinned { position: static }", "scrolls away"),
        ("chapters/cost", "misplaced_parts", ".provenance { order: -2 }", "provenance"),
        ("chapters/cost", "misplaced_parts", "figcaption > p { order: 0 !important }", "caption"),
        ("chapters/bias-summary", "misplaced_parts", "td { display: table-cell !important }", "side by side"),
    ],
)
def test_each_check_for_a_phone_can_fail(browser, html, name, check, style, fault):
    page = open_page(browser, 390, [])
    visit(page, html / f"{name}.html")
    page.add_style_tag(content="mjx-math { min-width: 500px }")
    settle(page)
    assert faults(page, check) == []
    page.add_style_tag(content=style)
    assert fault in " ".join(faults(page, check))


def clipboard(page):
    page.context.grant_permissions(["clipboard-read"])
    return page.evaluate("navigator.clipboard.readText()")


def copied_by_button(page, block):
    block.hover()
    block.locator("button.copybtn").click()
    return clipboard(page)


def test_the_copy_button_gives_an_example_without_prompts_or_output(browser, html):
    page = open_page(browser, 1200, [])
    visit(page, html / "manual" / "api.html")
    block = page.locator("[id='subsetlab.selectors.Ranker'] + dd div.highlight")
    source = "".join(example.source for example in doctest.DocTestParser().get_examples(Ranker.__doc__))
    assert ast.dump(ast.parse(copied_by_button(page, block))) == ast.dump(ast.parse(source))


@pytest.mark.parametrize("language", ["python", "bash", "toml"])
def test_the_copy_button_gives_plain_code_whole(browser, html, language):
    page = open_page(browser, 1200, [])
    visit(page, html / "manual" / "extend.html")
    blocks = page.locator(f".highlight-{language} div.highlight").all()
    longest = max(blocks, key=lambda block: len(block.locator("pre").text_content()))
    assert copied_by_button(page, longest) == longest.locator("pre").text_content().removesuffix("\n")


def test_a_figures_command_is_copied_exactly_by_a_tap_and_by_the_keyboard(browser, html):
    path = html / "chapters" / "cost.html"
    origins = BeautifulSoup(path.read_text(), "html.parser").select("details.origin")
    largest = max(origins, key=lambda origin: len(named_runs(origin)))
    first, second, *_ = (code.text for code in largest.select("code.command"))
    page = open_page(browser, 390, [])
    visit(page, path)
    origin = page.locator("details.origin").nth(origins.index(largest))
    assert not origin.locator("code.command").first.is_visible()
    origin.locator("summary").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert clipboard(page) == first and page.evaluate("document.activeElement.textContent") == "Copied"
    origin.locator(".commands button").nth(1).click()
    assert clipboard(page) == second

    more = origin.locator(".others button").first.element_handle()
    more.click()
    more.wait_for_element_state("hidden")
    assert named_runs(BeautifulSoup(origin.inner_html(), "html.parser")) == named_runs(largest)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert faults(page, "broken_words") == []


@pytest.mark.parametrize("name", ["manual/api", "runs/ranking/quick-variance/notebook"])
def test_values_keep_their_straight_quotes(html, name):
    text = BeautifulSoup((html / f"{name}.html").read_text("utf-8"), "html.parser").article.text
    assert re.search(r"""["']\w+["']""", text) and not re.search(r"[‘“]\w+[’”]", text)


def test_a_runs_downloads_carry_its_name(browser, html):
    stored = html.parents[1] / "book" / "runs" / "ranking" / "quick-variance"
    wanted = {f"ranking-quick-variance-{path.name}": path.read_bytes() for path in stored.iterdir()}
    path = html / RUN_PAGE
    links = BeautifulSoup(path.read_text(), "html.parser").select("a.download")
    files = [path.parent / unquote(link["href"]) for link in links]
    assert {file.name: file.read_bytes() for file in files} == wanted

    # Opened from disk, Chromium shows a notebook as text. So the book is served, as a published one is.
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=html)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/{path.relative_to(html).as_posix()}")
        for name in ("notebook.ipynb", "scores.csv"):
            with page.expect_download() as download:
                page.locator("a.download", has_text=name).click()
            assert download.value.suggested_filename == f"ranking-quick-variance-{name}"
        server.shutdown()


def faint_text(page, scheme):
    """Loading is most of a visit's work, so the open page changes its colours, as it does for a reader at dusk."""
    page.emulate_media(color_scheme=scheme)
    page.wait_for_function("scheme => document.documentElement.dataset.theme == scheme", arg=scheme)
    page.evaluate("document.getAnimations().forEach(transition => transition.finish())")
    return [f"faint in {scheme} mode: {text}" for text in faults(page, "faint")]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_page_opens_in_the_readers_colours_and_the_check_for_contrast_can_fail(browser, html, scheme):
    page = open_page(browser, 390, [])
    page.emulate_media(color_scheme=scheme)
    visit(page, html / "chapters" / "cost.html")
    assert page.evaluate("document.documentElement.dataset.theme") == scheme
    assert faint_text(page, scheme) == []
    page.add_style_tag(content="figcaption p { color: grey !important; background: grey }")
    assert faint_text(page, scheme) != []


def test_a_figure_opens_larger(browser, html):
    page = open_page(browser, 390, [])
    page.goto((html / "index.html").as_uri())
    page.locator("figure.result img").first.click()
    assert page.locator("dialog.enlarged img").bounding_box()["width"] >= 700
    page.get_by_role("button", name="Close").click()
    page.locator("dialog.enlarged").wait_for(state="detached")


def pages_of(html):
    """All but those of other runs than ``quick-variance``, which only a book from ``make report`` has."""
    paths = {path for path in html.rglob("*.html") if "_static" not in path.parts}
    return sorted(paths - set(html.glob("runs/*/*/*.html")) | {html / RUN_PAGE})


def test_every_page_is_whole_offline_fits_a_phone_and_stands_out_from_its_background(browser, html):
    problems, links, anchors = [], set(), {}
    page = open_page(browser, 390, problems)
    for path in pages_of(html):
        page.emulate_media(color_scheme="dark")
        visit(page, path)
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
        problems += [f"{path.name}: {fault}" for check in PHONE_CHECKS for fault in faults(page, check)]
        for scheme in ("dark", "light"):
            problems += [f"{path.name}: {fault}" for fault in faint_text(page, scheme)]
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
