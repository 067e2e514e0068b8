import dataclasses

import pytest

from offline_eval import InputError
from offline_eval.judge.prompt import SCALES, Template, build_prompt
from offline_eval.values.request import Generation
from tests.scripted import GERMAN_ENGLISH, gemba, hypotheses, judge, tables_of, translation_in


def echo():
    """A judge whose answer is the translation itself."""
    return judge(translation_in, scoring="paper")


def test_the_expected_score_is_the_mean_over_valid_answers():
    result = gemba(judge(lambda _: {"4": 0.3, "5": 0.1}, "stars"), hypotheses(a=["x"]))
    assert result.items[0]["score"] == pytest.approx(4.25)
    assert result.items[0]["valid_probability"] == pytest.approx(0.4)
    assert "40% of the judge's probability" in result.warnings[0]


def test_classes_count_from_zero_to_four():
    weights = {"No meaning preserved": 0.25, "Perfect translation": 0.75}
    result = gemba(judge(lambda _: weights, "classes"), hypotheses(a=["x"]))
    assert (result.summary[0]["score"], result.warnings) == (3, [])


def test_paper_scoring_retries_only_the_failures_ever_warmer_and_then_gives_none():
    def script(request):
        text = translation_in(request)
        return "70" if text == "late" and request.temperature > 0.25 else text

    paper = judge(script, scoring="paper")
    result = gemba(paper, hypotheses(a=["90", "late", "never"]))
    assert [(item["score"], item["retries"]) for item in result.items] == [
        (90, 0),
        (70, 3),
        (None, 10),
    ]
    assert [len(requests) for requests in paper.model.rounds] == [3, 2, 2, 2] + [1] * 7
    assert paper.model.rounds[-1][0].temperature == 1
    row = result.summary[0]
    assert (row["score"], row["failed"], row["retried"]) == (80, 1, 2)


@pytest.mark.parametrize(("reply", "score"), [("I give it 8", None), ("85\n\nIt is a", 85)])
def test_a_number_that_may_have_been_cut_short_is_no_score(reply, score):
    cut = judge(lambda _: Generation(reply, cut_off=True), scoring="paper")
    assert gemba(cut, hypotheses(a=["x"])).items[0]["score"] == score


def test_systems_are_compared_on_the_segments_that_all_have_scored():
    result = gemba(echo(), hypotheses(a=[10, 50, 60], b=["?", 40, 50], c=["?"] * 3))
    rows = [(row["system"], row["score"], row["failed"]) for row in result.summary]
    assert rows == [("a", 55, 0), ("b", 45, 1), ("c", None, 3)]
    assert "leaves out 1: 1" in result.warnings[1]
    assert tables_of(result)[0].rows[2] == ["c", "", "n/a", "n/a", "3", "3"]


def test_systems_with_no_common_segment_get_no_clusters():
    result = gemba(echo(), hypotheses(a=[10, "?"], b=["?", 40]), baseline="a")
    assert [(row["score"], row["cluster"]) for row in result.summary] == [(40, None), (10, None)]
    assert "Not compared with a" in result.verdict[0]


def test_a_small_steady_lead_is_found_and_a_copy_is_not():
    base = list(range(10, 90, 4))
    systems = hypotheses(base=base, copy=base, better=[score + 2 for score in base])
    result = gemba(echo(), systems, baseline="base")
    better, baseline, copy = result.summary
    assert [row["cluster"] for row in result.summary] == [1, 2, 2]
    assert (better["difference"], better["difference_ci"]) == (2, None)
    assert better["p"] < 0.001
    assert (copy["difference"], copy["p"]) == (0, 1)
    assert "p" not in baseline
    assert [row[1] for row in tables_of(result)[1].rows] == ["better", "tied"]


def test_scores_by_domain_and_the_worst_segments():
    domains = ["news", "chat", "news"]
    given = [
        dataclasses.replace(h, domain=domains[h.segment - 1]) for h in hypotheses(a=[80, 5, 60])
    ]
    result = gemba(echo(), given, worst=2)
    cells = result.summary[0]["domains"]
    assert {name: (cell["score"], cell["n"]) for name, cell in cells.items()} == (
        {"chat": (5, 1), "news": (70, 2)}
    )
    by_domain = next(table for table in tables_of(result) if table.title.startswith("By domain"))
    assert by_domain.rows[0][1] == "5.0"
    assert [row[0] for row in tables_of(result)[-1].rows] == ["2", "3"]


def test_mqm_counts_errors_and_marks_a_span_that_is_not_in_the_translation():
    reply = 'Critical:\nno-error\nMajor:\naccuracy/omission - "Satz"\nMinor:\n'
    reply += 'fluency/grammar - "goed"\nfluency/grammar - "ghost"'
    mqm = judge(lambda _: reply, "mqm")
    result = gemba(mqm, hypotheses(a=["He goed"]), worst=1)
    assert mqm.model.rounds[0][0].grammar
    assert result.items[0]["score"] == -6
    assert [error["in_translation"] for error in result.items[0]["errors"]] == [False, True, False]
    assert result.summary[0]["errors"]["fluency/grammar"] == {"critical": 0, "major": 0, "minor": 1}
    assert "1 of 3 errors quote" in result.warnings[0]
    assert '"ghost" (not in the translation)' in tables_of(result)[-1].rows[0][3]


@pytest.mark.parametrize(("text", "score"), [("He goed", -1), ("I goed, he goed", -2)])
def test_an_error_that_the_judge_repeats_counts_as_often_as_its_span_occurs(text, score):
    reply = "Minor:\n" + 'fluency/grammar - "goed"\n' * 7
    result = gemba(judge(lambda _: reply, "mqm"), hypotheses(a=[text]))
    assert (result.items[0]["score"], result.items[0]["repeats"]) == (score, 7 + score)
    assert f"do not count: {7 + score}." in result.warnings[-1]


def test_a_judge_that_gives_one_score_to_all_is_flagged():
    result = gemba(judge(lambda _: "\nno-error", "mqm"), hypotheses(a=range(10)))
    assert "every translation 0" in result.warnings[0]


def test_an_mqm_reply_that_was_cut_off_is_a_failure_never_a_perfect_score():
    cut = judge(lambda _: Generation("Critical:\nno-error\n", cut_off=True), "mqm")
    result = gemba(cut, hypotheses(a=["x"]))
    assert (result.summary[0]["score"], result.summary[0]["failed"]) == (None, 1)
    assert "cut off" in result.warnings[0]


@pytest.mark.parametrize("name", SCALES)
def test_each_prompt_ends_with_source_reference_and_translation_as_typed(name):
    one = hypotheses(a=["{source_seg} \\1 {x}"])[0]
    for reference in ("THE REFERENCE", None):
        prompt = build_prompt(name, None, None, reference is not None)
        (message,), _ = prompt.render(dataclasses.replace(one, reference=reference), GERMAN_ENGLISH)
        source = None if reference and name == "meaning" else one.source
        order = [message.content.index(part) for part in (source, reference) if part]
        assert order == sorted(order)
        assert message.content.endswith(f'"{one.translation}"')
        assert prompt.title.endswith("[noref]") == (reference is None)


def test_a_segment_with_an_empty_reference_is_judged_against_its_source():
    one = dataclasses.replace(hypotheses(a=["x"])[0], reference="")
    with_one, without = (build_prompt(None, None, None, given) for given in (True, False))
    assert with_one.render(one, GERMAN_ENGLISH) == without.render(one, GERMAN_ENGLISH)


def test_a_templates_last_line_is_its_cue_and_json_braces_stay():
    template = Template('Reply like {"score": 1}.\n{target_lang}: {target_seg}\nMark:\n', "t.txt")
    prompt = build_prompt("stars", None, template, False)
    (message,), cue = prompt.render(hypotheses(a=["x"])[0], GERMAN_ENGLISH)
    assert (message.content, cue) == ('Reply like {"score": 1}.\nEnglish: x', "Mark:")
    inline = build_prompt("stars", None, Template('Rate it.\n"{target_seg}" gets:', "t"), False)
    assert (inline.body, inline.cue) == ('Rate it.\n"{target_seg}" gets:', "Stars:")
    assert prompt.hash != build_prompt("stars", None, None, False).hash


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{target_seg}\n{target}", r"line 2: unknown placeholder \{target\}"),
        ("{target_seg} {{source_seg}}", "unknown placeholder"),
        ("{source_seg}", r"no \{target_seg\}"),
        ("{target_seg} {reference_seg}", "no reference"),
    ],
)
def test_a_faulty_template_is_refused(text, message):
    with pytest.raises(InputError, match=rf"t\.txt.*{message}"):
        build_prompt(None, None, Template(text, "t.txt"), False)
