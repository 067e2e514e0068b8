import html
import re

import pytest

import offline_eval
from offline_eval.render.formats import plots
from offline_eval.render.layout import Dot, DotChart
from tests.browser import chromium, open_page
from tests.results import HOSTILE, MARKER
from tests.scripted import gemba, hypotheses, judge, translation_in

pytestmark = pytest.mark.lengthy


@pytest.fixture
def browse():
    if not chromium():
        pytest.skip("Chromium is not on PATH, and this test opens the report in it")
    return open_page


def test_no_marker_survives_no_text_in_a_report(results, tmp_path):
    written = offline_eval.report(list(results.values()), tmp_path / "r.html", text=False)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert MARKER not in page
    assert page.count("<section") == len(results)
    assert MARKER in written.settings["labels"]["system 1"]


def test_a_report_adds_the_comparison_and_the_validation_that_its_results_allow(results, tmp_path):
    written = offline_eval.report([results["dispersion"], results["choice"]], tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "a point for each model and topic" in page
    assert html.unescape(page).index(written.summary[0]["finding"]) < page.index("<svg")
    assert results["choice"].signature in page


def test_the_report_works_in_a_browser_and_loads_nothing(results, tmp_path, browse):
    path = tmp_path / "r.html"
    shown = ["mqm", "check-judge", "meta", "question", "qa", "choice", "changes", "validate"]
    offline_eval.report([results[name] for name in shown], path)
    with browse(path, width=380) as (page, faults):
        box = page.locator(".items .all").first
        assert box.locator("output").inner_text() == "1 to 25 of 90"
        assert box.locator("mark.major").first.inner_text() == MARKER
        assert box.locator("td").nth(4).inner_text().startswith(HOSTILE)
        box.get_by_role("button", name="Next").click()
        assert box.locator("output").inner_text() == "26 to 50 of 90"
        for _ in ("ascending", "descending"):
            box.get_by_role("button", name="Segment").click()
        assert box.locator("td").first.inner_text() == "30"
        box.get_by_role("searchbox").fill("SENTENCE 17")
        assert box.locator("tbody td:first-child").all_inner_texts() == ["17"] * 3
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert faults == []


@pytest.fixture
def three_systems(tmp_path):
    texts = {"a": ["don’t 90", "50"], "ab": ["10", "60"], "c": ["85", "5"]}
    scripted = judge(lambda request: translation_in(request).split()[-1], scoring="paper")
    given = hypotheses(**{name: own + ["70"] * 10 for name, own in texts.items()})
    offline_eval.report(gemba(scripted, given), tmp_path / "r.html")
    return tmp_path / "r.html"


def column(box, number):
    return box.locator(f"tbody td:nth-child({number})").all_inner_texts()


def test_two_systems_and_one_segment_can_be_picked(three_systems, browse):
    with browse(three_systems) as (page, faults):
        pair, segment = page.locator(".pair"), page.locator(".segment")
        assert column(pair, 2)[:2] == ["80", "-10"]
        pair.get_by_label("Second").select_option("c")
        assert (column(pair, 1)[:2], column(pair, 2)[:2]) == (["2", "1"], ["45", "5"])
        pair.get_by_role("button", name="Difference").click()
        assert column(pair, 2)[-3:] == ["0", "5", "45"]
        segment.get_by_label("Segment").select_option("2")
        assert segment.inner_text().count("Satz 2") == 1
        assert column(segment, 1) == ["ab", "a", "c"]
    assert faults == []


def test_filters_isolate_a_segment_and_a_name_and_agree_after_back(three_systems, browse):
    with browse(three_systems) as (page, _):
        box = page.locator(".all")
        box.get_by_label("System").select_option("a")
        box.get_by_label("Segment").select_option("1")
        assert box.locator("output").inner_text() == "1 to 1 of 1"
        box.get_by_label("Segment").select_option("")
        box.get_by_role("searchbox").fill("don't")
        assert column(box, 3) == ["90"]
        page.goto("about:blank")
        page.go_back()
        assert box.get_by_role("searchbox").input_value() == "don't"
        assert box.get_by_label("System").input_value() == "a"
        assert box.locator("output").inner_text() == "1 to 1 of 1"


def test_a_phone_cuts_off_no_table_and_the_reader_gets_no_commands_or_paths(
    results, tmp_path, browse
):
    offline_eval.report(list(results.values()), tmp_path / "r.html")
    with browse(tmp_path / "r.html", width=390) as (page, _):
        cut = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).length"
        assert page.locator(".scroll").count() > 40
        assert page.locator(".scroll").evaluate_all(cut) == 0
        assert not re.search(rf"`| --\w|{tmp_path.parent}", page.inner_text("main"))


@pytest.mark.parametrize("width", [667, 768, 1024])
def test_no_table_is_cut_off_on_a_tablet(results, tmp_path, browse, width):
    offline_eval.report([results[name] for name in ("mqm", "meta", "qa")], tmp_path / "r.html")
    with browse(tmp_path / "r.html", width=width) as (page, _):
        cut = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).length"
        assert page.locator(".scroll").evaluate_all(cut) == 0


def test_the_queue_can_be_searched_and_reads_in_its_own_direction(write, tmp_path, browse):
    long_id = "settings.account.security.two_factor.backup_codes.title"
    rows = [
        "id,source,translation",
        "greet,<b>Nimbus</b> is ready,<b>Nimbus</b> جاهز للاستخدام الآن",
        "cafe,The green café,Das grüne Café",
        "order,Green is the café,Grün ist das Café",
        f"{long_id},Up to 5 files,Bis zu 6 Dateien",
    ]
    result = offline_eval.triage(write("strings.csv", "\n".join(rows)))
    offline_eval.export(result, tmp_path / "r.html")
    with browse(tmp_path / "r.html") as (page, faults):
        box = page.locator(".all")
        assert column(box, 2)[0] == long_id
        assert box.locator("td", has_text="جاهز").get_attribute("dir") == "rtl"
        assert box.locator("td[dir=rtl] bdi").all_inner_texts() == ["<b>", "</b>"]
        search = box.get_by_role("searchbox")
        search.fill("green cafe")
        assert column(box, 2) == ["cafe", "order"]
        search.fill('"grune cafe"')
        assert box.locator("mark.hit").all_inner_texts() == ["grüne Café"]
        search.fill("strings.csv")
        assert box.locator("output").inner_text() == "No match"
        search.fill("")
        box.get_by_label("ID").fill("backup")
        assert column(box, 2) == [long_id]
        box.get_by_label("ID").fill("")
        box.get_by_label("Flagged only").check()
        assert column(box, 2) == [long_id]
    assert faults == []


def test_the_views_are_linked_and_a_sort_outlives_a_change_of_system(three_systems, browse):
    with browse(three_systems) as (page, _):
        page.get_by_role("link", name="One segment, by all systems").click()
        assert page.locator(":target").inner_text() == "One segment, by all systems"
        pair = page.locator(".pair")
        pair.get_by_role("button", name="Difference").click()
        pair.get_by_label("First").select_option("c")
        differences = list(map(float, column(pair, 2)))
        assert differences == sorted(differences) != sorted(differences, reverse=True)


def test_a_legend_keeps_the_end_of_a_long_name():
    names = [f"a-model-with-a-very-long-name-instruct-{kind}" for kind in ("q4km", "q8zero")]
    chart = DotChart("", "", [Dot("art", 1, None, name) for name in names])
    assert all(end in plots.svg(chart, "0") for end in ("q4km", "q8zero"))


def test_the_page_of_lint_explains_no_term_of_a_ranking(tmp_path):
    offline_eval.export(offline_eval.lint(["5 cats"], ["6 Katzen"]), tmp_path / "r.html")
    assert "it beats every other" not in (tmp_path / "r.html").read_text("utf-8")
