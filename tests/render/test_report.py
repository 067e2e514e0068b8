import pytest

import offline_eval
from tests.browser import chromium, open_page
from tests.results import HOSTILE, MARKER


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
    assert page.index(written.summary[0]["finding"]) < page.index("<svg")
    assert results["choice"].signature in page


def test_the_report_works_in_a_browser_and_loads_nothing(results, tmp_path, browse):
    path = tmp_path / "r.html"
    shown = ["mqm", "check-judge", "meta", "question", "qa", "choice", "changes", "validate"]
    offline_eval.report([results[name] for name in shown], path)
    with browse(path, width=380) as (page, faults):
        box = page.locator(".items").first
        assert box.locator("output").inner_text() == "1 to 25 of 90"
        assert box.locator("mark.major").first.inner_text() == MARKER
        assert box.locator("td").nth(3).inner_text().startswith(HOSTILE)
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
