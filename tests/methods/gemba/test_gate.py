"""The nightly gates: they pass on whole evidence alone."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import offline_eval
from offline_eval.results.notice import sentences
from offline_eval.values.translations import Hypothesis
from tests.conftest import FAULTS
from tests.results import use_scripted_models
from tests.scripted import gemba, judge, translation_in

GATES = FAULTS / "gates"
GATE = ["gemba", "-m", "judge", "--baseline", "old", "--fail-if-worse"]
REFERENCE = ["-r", GATES / "ref.xlf"]


@pytest.fixture(autouse=True)
def prefers_old(monkeypatch):
    old = html.unescape((GATES / "old.xlf").read_text("utf-8"))

    def script(request):
        translation = re.findall(r'"(.*)"', request.messages[0].content)[-1]
        return {"90" if translation in old else "40": 1.0}

    monkeypatch.setattr("tests.results.script", lambda _: script)
    use_scripted_models(monkeypatch)


def data(*names):
    return ["--data", *(GATES / name for name in names)]


def test_one_system_does_not_hide_anothers_loss(cli):
    done = cli(*GATE, *data("old.xlf", "cedar.xlf", "new-cut.xlf"), *REFERENCE, code=3)
    assert "Tested on 3 to 30 segments" in done.stdout
    assert re.search("cedar is worse than old, by .* new-cut lacks 27 units", done.stderr)


def test_the_order_of_files_changes_nothing(cli):
    names = ["old.xlf", "cedar.xlf", "new-cut.xlf"]
    first, second = (
        cli.json(*GATE[:-1], *data(*order), *REFERENCE, "--limit", 9)
        for order in (names, names[::-1])
    )
    assert (first["summary"], first["signature"]) == (second["summary"], second["signature"])


@pytest.mark.parametrize("more", [[], ["--until", "baseline"], ["--limit", "1"]])
def test_lost_units_fail(cli, more):
    assert (
        "lacks 27 units"
        in cli(*GATE, *data("old.xlf", "new-cut.xlf"), *REFERENCE, *more, code=3).stderr
    )


def test_lint_finds_lost_units(cli):
    done = cli("lint", *data("old.xlf", "new-cut.xlf"), "--fail-on-findings", code=3)
    assert "new-cut has 27 findings (27 missing)" in done.stdout


def test_empty_translations_fail_and_score_lowest(cli, tmp_path):
    saved = tmp_path / "r.json"
    done = cli(*GATE, *data("old.xlf", "new-empty5.xlf"), *REFERENCE, "-o", saved, code=3)
    assert "leaves 5 units empty" in done.stderr
    assert [i["score"] for i in offline_eval.show(saved).items if not i["translation"]] == [0] * 5
    cli(*GATE, *data("gate-empty.csv"), "-l", "de-en", code=3)


def test_an_identical_system_passes_and_is_level(cli):
    same = [*data("old.xlf", "same.xlf"), *REFERENCE]
    assert "The gate passes" in cli(*GATE, *same, "--tolerance", "0", "--limit", 1).stderr
    assert "old = same" in cli("gemba", "-m", "judge", *same, "--until", "ranking").stdout


@pytest.mark.parametrize("name", ["wide-quota.csv", "wide-failed.csv"])
def test_a_gate_refuses_a_column_that_it_would_not_check(cli, name):
    for command in (["lint", "--fail-on-findings"], [*GATE[:4], "aster", "--fail-if-worse"]):
        assert (
            "would not check them: nightly"
            in cli(*command, *data(name), "-l", "en-de", code=2).stderr
        )


def test_engines_are_systems_whatever_their_names():
    systems = {row["system"] for row in offline_eval.lint(data=GATES / "wide-names.csv").summary}
    assert systems == {"DeepL", "Google Translate", "Microsoft Translator", "Language Weaver"}


def test_a_gate_with_nothing_to_compare_is_refused(cli):
    assert "old is the only system" in cli(*GATE, *data("old.xlf"), code=2).stderr


def test_the_files_language_counts(cli):
    judging = ["gemba", "-m", "judge", "--data"]
    assert (
        "is en-de, and --languages says de-en"
        in cli(*judging, GATES / "old.xlf", "-l", "de-en", code=2).stderr
    )
    project = FAULTS / "project"
    assert (
        "nimbus.pl.xlf is en-US:pl-PL"
        in cli(*judging, project / "A/*.xlf", "-l", "en-de", code=2).stderr
    )
    rivals = cli.json(*judging, project / "A", project / "B", project / "split", "-l", "en-de")
    assert {(row["system"], row["n"]) for row in rivals["summary"]} == {
        ("A", 16),
        ("B", 16),
        ("split", 16),
    }


def test_a_report_of_two_languages_names_both(tmp_path):
    results = [
        offline_eval.gemba("judge", data=path) for path in sorted((FAULTS / "project/A").iterdir())
    ]
    offline_eval.report(results, tmp_path / "r.html")
    assert re.search("<title>.*German.*Polish.*</title>", (tmp_path / "r.html").read_text("utf-8"))


def test_a_reference_counts_from_either_file(write):
    plain = write("a.csv", "source,translation\nJa,Yes\n")
    referenced = write("b.csv", "source,translation,reference\nJa,Yeah,Yes\n")
    for files in ([plain, referenced], [referenced, plain]):
        items = offline_eval.gemba("judge", data=files, languages="de-en").items
        assert [item["reference"] for item in items] == ["Yes", "Yes"]


def test_show_keeps_chrf_and_findings_and_compare_signs_what_it_compares():
    def scored(*names):
        return offline_eval.gemba(
            "judge", data=[GATES / n for n in names], reference=GATES / "ref.xlf"
        )

    result = scored("old.xlf", "cedar.xlf")
    again = offline_eval.show(result, baseline="old")
    for key in ("chrf", "findings"):
        assert [row[key] for row in again.summary] == [row[key] for row in result.summary]
    assert (
        offline_eval.compare([scored("old.xlf")] * 3).signature
        != offline_eval.compare([scored("cedar.xlf")] * 3).signature
    )


class Rounds:
    """A deadline that allows so many rounds."""

    def __init__(self, count):
        self.left = count

    def within(self, work):
        self.left -= 1
        return work() if self.left >= 0 else None


def judged(systems, until=None, tolerance=None, rounds=None):
    """Each text starts with its score, or with "fail". None is a unit that is missing."""

    def script(request):
        word = translation_in(request).split()[0]
        return {} if word == "fail" else {word: 1.0}

    hypotheses = [
        Hypothesis(name, number, f"Satz {number}", str(text))
        for name, texts in systems.items()
        for number, text in enumerate(texts, 1)
        if text is not None
    ]
    timed = {"deadline": Rounds(rounds), "max_time": 1} if rounds else {}
    asked = {"baseline": "old", "fail_if_worse": True, "until": until, "tolerance": tolerance}
    return gemba(judge(script), hypotheses, **asked, **timed)


def passes(result):
    return result.gate["passes"]


def why(result):
    return " ".join(sentences(result.grounds))


def test_a_deadline_before_the_answer_fails():
    assert "time ran out" in why(judged({"old": [92] * 30, "new": [8] * 30}, rounds=1))


def test_failed_judgements_leave_the_question_open():
    result = judged({"old": [90] * 100, "new": (["fail"] * 9 + ["90 too"]) * 10}, "baseline")
    assert result.verdict[0].startswith("Not settled: too many judgements failed")
    assert not passes(result)


def test_too_few_changes_to_test_fail_where_the_loss_matters():
    old = [90] * 300
    assert "too few changed units" in why(judged({"old": old, "new": [10] * 5 + old[5:]}))
    assert passes(judged({"old": old, "new": [85] * 5 + old[5:]}))
    assert "cannot tell" in why(judged({"old": old[:30], "new": [85] * 5 + old[5:30]}))
    six = judged({"old": old[:6], "new": [70, 72, 75, 78, 68, 74], "b": [91] * 6})
    assert "Too few segments differ from old to tell" in six.verdict[0]


@pytest.mark.parametrize("until", [None, "baseline"])
def test_a_given_tolerance_must_be_ruled_out(until):
    noisy = {"old": [50] * 400, "new": [20, 79] * 200}
    assert passes(judged(noisy, until))
    # Having judged every segment, a run in rounds knows the mean of this test set.
    strict = judged(noisy, until, tolerance=1)
    assert (passes(strict), len(strict.items)) == (until is not None, 800)
    assert passes(judged({"old": [50] * 400, "new": [49, 52] * 200}, until, tolerance=1))


def test_a_unit_that_both_leave_empty_is_counted_and_ignored():
    result = judged({"old": ["", 80, 70], "new": ["", 80, 70]})
    assert passes(result) and "ignoring 1 unit that both leave empty" in why(result)


SCORES = st.lists(st.sampled_from(["", "fail", 10, 50, 51, 90]), min_size=24, max_size=24)
WAYS = st.sampled_from([None, "baseline"]), st.sampled_from([None, 5])


@given(SCORES, st.lists(SCORES, min_size=1, max_size=2), *WAYS, st.data())
def test_losing_evidence_never_passes_a_gate_that_failed(old, others, until, tolerance, data):
    old = [90, *old[1:]]
    # Mostly sound, or the gate would fail for lost evidence from the start.
    systems = {"old": old} | {
        f"s{n}": [
            b if a in ("", "fail") or b == "fail" else a for a, b in zip(texts, old, strict=True)
        ]
        for n, texts in enumerate(others)
    }
    before = passes(judged(systems, until, tolerance))
    harm = data.draw(
        st.dictionaries(st.integers(1, 23), st.sampled_from([None, "", "fail x"]), max_size=4)
    )
    systems["s0"] = [harm.get(index, text) for index, text in enumerate(systems["s0"])]
    rounds = data.draw(st.sampled_from([None, 1, 2, 5]))
    assert passes(judged(systems, until, tolerance, rounds)) <= before
    assert passes(judged({"old": old, "same": old}, until, tolerance, rounds))
