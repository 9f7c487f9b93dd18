import base64
import io
import itertools
from types import SimpleNamespace

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib.colors import to_hex

from subsetlab import chapter
from subsetlab.chapter import Claim, Estimate, Finding, label, log_axis, panels
from subsetlab.report import style
from subsetlab.report.origin import Origin


def source_of(seconds, own=(), stale=""):
    origin = Origin(["subsetlab run mine"], seconds, list(own), with_notebook=[], stale=stale)
    return SimpleNamespace(origin=lambda: origin)


SOURCE = source_of({"mine/toy": 3.0})


@pytest.fixture
def shown():
    """Call a function, and parse the HTML that it displays."""
    InteractiveShell.instance()

    def show(function, *arguments, **options):
        with capture_output() as captured:
            function(*arguments, **options)
        return BeautifulSoup("".join(output.data["text/html"] for output in captured.outputs), "html.parser")

    yield show
    InteractiveShell.clear_instance()


def download(page):
    content = page.select_one("a[download]")["href"].partition(",")[2]
    return pd.read_csv(io.BytesIO(base64.b64decode(content)))


def summary_of(methods):
    rows = [(method, size, 0.5, 0.4, 0.6) for method in methods for size in (1, 2)]
    return pd.DataFrame(rows, columns=["method", "size", "mean", "low", "high"])


def test_rows_keep_their_names_when_the_index_has_none(shown):
    page = shown(chapter.show_table, pd.DataFrame({"size": [1, 2]}, index=["usps", "mine"]), "Sizes.", SOURCE)
    assert [row.td.text for row in page.select("tbody tr")] == ["USPS", "mine"]
    assert list(download(page)["name"]) == ["USPS", "mine"]


def test_a_small_loss_is_not_printed_as_a_gain(shown):
    leads = pd.DataFrame({"lead": [-0.039, 0.039, Estimate(-0.039, -2.5, 2.5)]})
    page = shown(chapter.show_table, leads, "Leads.", pattern="+.1f")
    assert [cell.text for cell in page.select("td")] == ["−0.04", "+0.0", "−0.04 [−2.5, +2.5]"]


def test_the_columns_that_name_a_row_are_marked(shown):
    table = summary_of(["rfs"]).set_index(["method", "size"])
    page = shown(chapter.show_table, table, "Scores.")
    assert [cell.get("class") for cell in page.select("th")] == [["naming"], ["naming"], None, None, None]


def test_a_download_is_numeric_with_the_ends_apart(shown):
    cells = {"usps": [Estimate(-1.23456, -2.0, 0.5), Estimate(3.0, 2.0, 4.0)]}
    table = pd.DataFrame(cells, index=pd.Index(["utsnefs", "rfs"], name="method"))
    page = shown(chapter.show_table, table, "Leads.", SOURCE, "+.1f", labelled=["rfs"], best="max")
    assert [cell.text for cell in page.select("td")] == [
        "UtSNEFS",
        "−1.2 [−2.0, +0.5]",
        "RFS †",
        "+3.0 [+2.0, +4.0]",
    ]
    assert [cell.text for cell in page.select("td.best")] == ["+3.0 [+2.0, +4.0]"]
    data = download(page)
    assert list(data) == ["method", "USPS", "USPS low", "USPS high"]
    assert data.iloc[0, 1:].tolist() == [-1.23456, -2.0, 0.5]


@pytest.mark.parametrize(
    ("caption", "options", "added"),
    [
        ("Scores.", {}, ""),
        ("Scores.", {"best": "min"}, " The lowest value of each column is in bold."),
        (
            "Scores.",
            {"best": {"usps": "max", "time": "min"}},
            " The highest value under “USPS” is in bold. The lowest value under “time” is in bold.",
        ),
        ("Scores.", {"marked": ["rfs", "absent"]}, " Bold type helps you find RFS."),
        ("Scores. The best is in bold.", {"best": "max"}, ""),
    ],
)
def test_a_caption_says_once_what_bold_means(shown, caption, options, added):
    table = pd.DataFrame({"usps": [1.0, 2.0], "time": [3.0, 4.0]}, index=["mcfs", "rfs"])
    assert shown(chapter.show_table, table, caption, **options).figcaption.p.text == caption + added


def test_a_run_in_two_sources_counts_once(shown):
    sources = [source_of({"mine/a": 10, "mine/b": 20}), source_of({"mine/b": 20, "other/b": 5})]
    origin = shown(chapter.show_table, pd.DataFrame({"a": [1]}), "A table.", sources).details
    assert origin.summary.text == "From 3 runs" and "They took 35 seconds" in origin.text
    assert len(origin.select("code.command")) == 1


def test_a_warning_the_readers_share_and_the_download_are_not_folded_away(shown):
    source = source_of({"mine/a": 1, "mine/b": 1}, own=["mine/a"], stale="It is stale.")
    page = shown(chapter.show_table, pd.DataFrame({"a": [1]}), "A table.", source)
    for folded in page.select("details:not([open]) > :not(summary)"):
        folded.decompose()
    assert page.figcaption.get_text("|") == "A table.|It is stale.|From 2 runs, |1 of them yours|Download CSV"


def test_thousands_of_names_add_little_to_a_page(shown):
    names = [f"mine/table{table}-selector{selector}" for table in range(100) for selector in range(20)]
    page = shown(chapter.show_table, pd.DataFrame({"a": [1]}), "A table.", source_of(dict.fromkeys(names, 1)))
    assert "and 1,994 more" in page.text and len(str(page)) < len("".join(names)) / 5


def test_each_claim_keeps_its_own_format(shown):
    claims = {
        "a": Claim("A wins", "holds", "points", Estimate(1.26, 0.5, 2.0), "page#verdict"),
        "b": Claim("B wins four", "undecided", "sets", 4, "page", ".0f"),
    }
    page = shown(chapter.show_claims, claims, "Claims.", SOURCE, linked=True)
    assert [row.select("td")[-1].text for row in page.select("tbody tr")] == ["+1.3 [+0.5, +2.0]", "4"]
    assert [link["href"] for link in page.select("td a")] == ["page.html#verdict", "page.html"]
    assert download(page)["effect"].tolist() == [1.26, 4]


def test_a_users_text_stays_text(shown):
    text = "<script>alert(1)</script>"
    pages = [
        shown(chapter.show_table, pd.DataFrame({text: [text]}), text),
        shown(chapter.show_text, text),
        shown(chapter.show_finding, Finding(text, text, "page", "anchor")),
        shown(chapter.show_figure, chapter.curves(summary_of([text]), "size", "method"), text),
    ]
    for page in pages:
        assert page.select("script") == [] and text in page.text


def test_a_failed_check_stops_on_published_results_and_is_a_note_on_ones_own(shown, monkeypatch):
    monkeypatch.delenv("SUBSETLAB_RESULTS", raising=False)
    with pytest.raises(AssertionError, match="A beats B"):
        chapter.check(1 > 2, "A beats B")
    monkeypatch.setenv("SUBSETLAB_RESULTS", "local")
    assert "A beats B" in shown(chapter.check, 1 > 2, "A beats B").select_one(".admonition").text
    assert shown(chapter.check, 2 > 1, "A beats B").text == ""


def looks(figure):
    return {line.get_label(): (to_hex(line.get_color()), line.get_marker()) for line in figure.axes[0].lines}


def test_a_users_methods_look_unlike_any_other():
    few = looks(
        chapter.curves(
            summary_of(["utsnefs", "mcfs", *(f"mine:{name}" for name in "ABCDE")]), "size", "method"
        )
    )
    colors, markers = zip(*few.values(), strict=True)
    assert len(set(colors)) == len(set(markers)) == 7
    many = style.styles(
        [*(f"mine:M{index}" for index in range(30)), *(f"mddm: {index}" for index in range(9))]
    )
    assert len({look[1:] for look in many.values()}) == 39


def test_a_user_sets_a_methods_look(monkeypatch):
    monkeypatch.setattr(style, "_SET_BY_HAND", {})
    chapter.set_style("mine:Spread", name="Spread", color="#123456", marker="*")
    assert looks(chapter.curves(summary_of(["mine:Spread"]), "size", "method")) == {
        "Spread": ("#123456", "*")
    }
    with pytest.raises(ValueError, match="not a colour"):
        chapter.set_style("mine:Spread", color="blurple")


@pytest.mark.parametrize("name", ["short", "a name that is as long as a sentence and then some more words"])
def test_a_legend_lies_inside_its_figure_and_off_the_panels(name):
    figure = chapter.curves(summary_of([f"{name} {index}" for index in range(7)]), "size", "method")
    figure.draw_without_rendering()
    box = figure.legends[0].get_window_extent()
    assert box.x0 >= 0 and box.x1 <= figure.bbox.x1 and box.y0 >= 0
    assert box.y1 <= figure.axes[0].get_tightbbox().y0


@pytest.mark.parametrize("width", [1.5, 6])
@pytest.mark.parametrize("limits", [(3, 8), (0.4, 0.9), (2, 60), (1e-4, 1e3), (500, 3e6), (1e-9, 1)])
def test_a_logarithmic_axis_has_several_ticks_that_stand_apart(limits, width):
    figure, (axis,) = panels(1, width=width)
    axis.set(xscale="log", xlim=limits)
    log_axis(axis.xaxis, *limits)
    figure.draw_without_rendering()
    boxes = [tick.get_window_extent() for tick in axis.get_xticklabels(which="both") if tick.get_text()]
    assert len(boxes) >= 2
    assert all(left.x1 < right.x0 for left, right in itertools.pairwise(boxes))


def test_text_with_a_colon_is_no_variant_of_a_method():
    assert label("dose: high") == "dose: high"
    assert label("mddm: other") == "MDDM (other)"


def test_picking_rows():
    summary = summary_of("abc")
    assert chapter.in_order(summary, method="ca")["method"].tolist() == list("ccaa")
    assert chapter.pick(summary, method="b", size=2) == Estimate(0.5, 0.4, 0.6)
    with pytest.raises(ValueError, match="2 rows"):
        chapter.pick(summary, method="b")
    with pytest.raises(ValueError, match="No row"):
        chapter.rows(summary, method="d")
    with pytest.raises(ValueError, match="no column 'metod'"):
        chapter.rows(summary, metod="a")
