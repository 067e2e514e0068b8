import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import brier_score_loss, cohen_kappa_score

from offline_eval.methods.qa import evaluate
from offline_eval.methods.qa.answering import parse_confidence
from offline_eval.methods.qa.cases import settle
from offline_eval.methods.qa.grading import Grader
from offline_eval.methods.qa.matching import contains_gold, is_exact
from offline_eval.methods.qa.result import QaSettings
from offline_eval.methods.qa.summary import summarize
from offline_eval.results.record import model_facts
from offline_eval.stats.calibration import calibration
from offline_eval.stats.rank_agreement import cohens_kappa
from offline_eval.values.questions import GRADES, Prediction, Question
from offline_eval.values.request import Generation
from tests.methods.qa.judges import LABELS, scripted_judge
from tests.scripted import ScriptedModel, concluded, kinds

CAPITAL = Question(1, "What is the capital of France?", ("Paris",))


def predicted(text, human=None, question=CAPITAL):
    return Prediction(question, "m", text, human=human)


def qa(models, questions, judge, calibration=None, n=None):
    settings = QaSettings(
        judge=model_facts(judge.info), calibration=calibration, n=n, max_tokens=8, seed=0
    )
    return evaluate.qa(models, questions, judge, settings)


def grade(predictions, judge):
    return evaluate.grade(predictions, judge, QaSettings(judge=model_facts(judge.info)))


def grades(judge, texts, kind="corrected"):
    found = Grader(judge, kind).grade([predicted(text) for text in texts])
    return [(each.grade, each.decided_by) for each in found]


@pytest.mark.parametrize(
    ("gold", "text", "exact", "contained"),
    [
        ("The Beatles", " beatles.", True, True),
        ("1,000", "1000", False, True),
        ("北京", "首都是北京。", False, True),
        ("Paris", "Comparison", False, False),
        ("5", "-5", False, False),
        ("35", "3.5", False, False),
        ("C", "C++", False, True),
        ("$5", "-$5", False, True),
        ("5", "–5", False, False),
        ("5", ".5", False, False),
        ("102", "10²", False, False),
        ("O-", "O", False, False),
        ("5", "≤5", False, False),
        ("5", "5!", False, True),
        ("5 mW", "5 MW", False, True),
        ("A minor", "minor", False, True),
        ("July 4, 1776", "**july 4 1776**.", True, True),
        ("A", "The", False, False),
        ("?", "!", False, False),
        ("दिल", "दाल", False, False),
    ],
)
def test_matching_ignores_dress_and_keeps_meaning(gold, text, exact, contained):
    prediction = predicted(text, question=Question(1, "?", (gold,)))
    assert (is_exact(prediction), contains_gold(prediction)) == (exact, contained)


NUMBERS = st.tuples(
    st.sampled_from(["", "-", "−", "–", "<", "≥", "~"]),
    st.sampled_from(["", "0", "1", "10", "1,000", "1000"]),
    st.sampled_from(["", ".1", ".10", ".01", "/2", "^2", "²", "e2", "2", "%", "+"]),
).filter(lambda parts: parts[1] or parts[2].startswith("."))


@settings(max_examples=500)
@given(NUMBERS, NUMBERS, st.sampled_from(["{}", "{}.", "**{}**", "the {} Apples"]))
def test_an_exact_match_never_joins_two_different_numbers(first, second, dress):
    def meaning(sign, whole, rest):
        return sign.translate(str.maketrans("−–", "--")), whole + rest

    near = [second, *((*first[:i], second[i], *first[i + 1 :]) for i in range(3))]
    for other in near:
        question = Question(1, "?", (dress.format("".join(first)),))
        exact = is_exact(predicted(dress.format("".join(other)), question=question))
        assert not exact or meaning(*first) == meaning(*other)
        assert exact or first != other


def test_a_wrong_pick_among_the_questions_words_goes_to_the_judge():
    question = Question(1, "Which is longer, the Nile or the Po?", ("the Nile",))
    (found,) = Grader(scripted_judge({})).grade([predicted("The Po is longer.", question=question)])
    assert found.grade == "incorrect"


def test_exact_and_empty_predictions_need_no_judge():
    judge = scripted_judge({})
    assert grades(judge, ["paris!", ""]) == [("correct", "exact match"), ("not_attempted", "empty")]
    assert judge.rounds == []


@pytest.mark.parametrize("bias", [0.01, 100])
def test_a_judge_with_signal_and_a_strong_bias_is_corrected(bias):
    opinions = {"The City of Light": "correct", "Lyon": "incorrect", "Pass": "not_attempted"}
    judge = scripted_judge(opinions, bias)
    assert [found for found, _ in grades(judge, opinions)] == list(opinions.values())
    assert [found for found, _ in grades(judge, opinions, "plain")] != list(opinions.values())


def test_a_judge_cannot_pass_an_answer_that_only_restates_the_question():
    echo = "The capital of France."
    assert grades(scripted_judge({echo: "correct"}), [echo]) == [(None, "judge against a rule")]


@pytest.mark.parametrize(
    ("question", "gold", "text"),
    [
        ("Is Paris in France?", "Yes", "Paris is in France."),
        ("Which is longer, the Nile or the Po?", "the Nile", "The Nile is longer."),
    ],
)
def test_a_right_answer_may_use_only_the_questions_words(question, gold, text):
    prediction = predicted(text, question=Question(1, question, (gold,)))
    (found,) = Grader(scripted_judge({text: "correct"})).grade([prediction])
    assert found.grade == "correct"


CONTRADICTIONS = ["Paris, or perhaps Lyon", "not Paris", "It isn't Paris", "Paris oder Lyon"]


def test_containment_does_not_overrule_a_judge_that_sees_a_contradiction():
    assert {found for found, _ in grades(scripted_judge({}), CONTRADICTIONS)} == {"incorrect"}


def test_a_judge_cannot_pass_an_answer_that_offers_a_rival():
    trusting = scripted_judge({}, usual="correct")
    assert (
        grades(trusting, ["Paris, or perhaps Lyon", "Lyon oder Paris"])
        == [(None, "judge against a rule")] * 2
    )


def test_a_judge_cannot_pass_half_of_a_gold_that_lists_two_things():
    question = Question(1, "What must I bring?", ("passport and proof of address",))
    answers = [predicted(each, question=question) for each in ("A passport", "Address, passport")]
    found = Grader(scripted_judge({}, usual="correct")).grade(answers)
    assert [each.grade for each in found] == [None, "correct"]


def test_a_useless_judge_grades_nothing_and_the_verdict_says_so():
    judge = ScriptedModel(lambda _: dict.fromkeys(LABELS.values(), 1 / 3))
    result = concluded(grade([predicted(text) for text in [*CONTRADICTIONS, "Paris"]], judge))
    assert [item["grade"] for item in result.items] == [None] * 4 + ["correct"]
    assert (result.summary[0]["ungraded"], kinds(result)) == (4, [("unjudged", 4)])
    assert "too weak" in result.verdict[-1]


def test_an_undecided_judge_is_tipped_by_shared_words_or_else_gives_no_grade():
    judge = scripted_judge({})
    sure = judge.script
    undecided = {" Correct": 0.46, " Incorrect": 0.5, " Not attempted": 0.04}
    judge.script = lambda r: undecided if CAPITAL.text in r.messages[0].content else sure(r)
    scale, _ = Grader(judge).scales()
    weight = 1 / (1 + np.exp(-scale.middle))
    undecided.update({" Correct": weight, " Incorrect": 0.99 - weight, " Not attempted": 0.01})
    assert grades(judge, ["It is Paris", "It is Lyon"]) == [
        ("correct", "judge"),
        (None, "judge unsure"),
    ]


def items(correct, incorrect, not_attempted, ungraded=0):
    counts = {"Paris": correct, "1": incorrect, "": not_attempted, "Perhaps": ungraded}
    question = Question(1, "?", ("Paris", "2"))
    texts = [text for text, count in counts.items() if count]
    found = settle([predicted(text, question=question) for text in texts], Grader(None), False)
    for item in found:
        if item["prediction"] == "1":
            item |= {"grade": "incorrect", "passed": False}
    return [item for item in found for _ in range(counts[item["prediction"]])]


def test_an_ungraded_answer_is_in_the_interval_as_either_grade():
    (row,) = summarize(items(30, 50, 0, 20))
    assert (row["correct"], row["ungraded"]) == (0.3, 20)
    low = binomtest(30, 100).proportion_ci(method="wilson").low
    high = binomtest(50, 100).proportion_ci(method="wilson").high
    assert row["correct_ci"] == pytest.approx([low, high])


def test_no_model_is_named_on_the_graded_part_alone():
    def verdict(wordy_reply):
        predictions = [
            Prediction(Question(n, f"Q{n}?", ("7",)), model, text)
            for n in range(30)
            for model, text in (("terse", "7" if n < 20 else "8"), ("wordy", wordy_reply))
        ]
        return concluded(evaluate.grade(predictions, None, QaSettings(judge=None))).verdict[0]

    assert verdict("9").startswith("terse is best")
    assert verdict("I would say that it is seven or so.").startswith("No clear winner")


def test_the_rates_of_a_worked_example():
    (row,) = summarize(items(3, 2, 5))
    assert [row[name] for name in (*GRADES, "correct_given_attempted")] == [0.3, 0.2, 0.5, 0.6]
    assert row["f_score"] == pytest.approx(0.4)  # the harmonic mean of 0.3 and 0.6
    (silent,) = summarize(items(0, 0, 4))
    assert (silent["correct_given_attempted"], silent["f_score"]) == (None, 0)


def test_the_f_scores_interval_covers():
    draws = np.random.default_rng(0).multinomial(100, [0.3, 0.4, 0.3], 1500)
    intervals = [summarize(items(*draw))[0]["f_score_ci"] for draw in draws]
    assert 0.93 <= np.mean([low <= 0.6 / 1.7 <= high for low, high in intervals]) <= 0.98


def test_ece_and_brier_of_a_worked_example():
    stated, right = [0.9, 0.9, 1.0, 1.0, 0.3], [True, False, True, True, False]
    figures = calibration(stated, right)
    # The top bin holds four answers, stated 0.95 and right 0.75; the other one, 0.3 and 0.
    assert figures["ece"] == pytest.approx(4 / 5 * 0.2 + 1 / 5 * 0.3)
    assert figures["brier"] == pytest.approx((0.01 + 0.81 + 0.09) / 5)
    assert figures["brier"] == pytest.approx(brier_score_loss(right, stated))
    assert [(each["range"], each["n"]) for each in figures["bins"]] == [
        ([0.3, 0.4], 1),
        ([0.9, 1], 4),
    ]
    assert calibration([], [])["ece"] is None


def test_kappa_equals_scikit_learns():
    first, second = "aabbcabca", "abbbcacca"
    assert cohens_kappa(first, second) == pytest.approx(cohen_kappa_score([*first], [*second]))
    assert cohens_kappa("aa", "aa") is None


def test_agreement_lets_false_match_either_other_grade():
    opinions = {"Pass": "not_attempted", "The City of Light": "correct"}
    verdicts = {"Pass": False, "Lyon": False, "The City of Light": "correct", "not Paris": False}
    verdicts |= {"Lutetia": "correct", "Nice": None}
    result = grade([predicted(*pair) for pair in verdicts.items()], scripted_judge(opinions))
    row = result.summary[0]
    assert (row["rated"], row["agreement"], row["containment"]["agreement"]) == (5, 0.8, 0.4)
    assert row["kappa"] == pytest.approx(cohen_kappa_score([0, 0, 1, 0, 1], [0, 0, 1, 0, 0]))
    assert row["confusion"]["not_correct"] == {"correct": 0, "incorrect": 2, "not_attempted": 1}
    assert "1 rows with no human verdict" in result.warnings[0]


@pytest.mark.parametrize(
    ("reply", "confidence"),
    [
        *((text, 0.9) for text in (" 90%", "**90 %** sure", "about 90 percent", "90", "９０％")),
        ("0%", 0),
        ("99.5%", 0.995),
        *(
            (text, None)
            for text in ("", "high", "0.9", "80-90%", "80% to 90%", "150%", "-5%", "1000%")
        ),
    ],
)
def test_stated_confidence(reply, confidence):
    assert parse_confidence(Generation(reply)) == confidence


def test_all_answer_before_the_judge_grades_with_one_model_loaded_at_a_time():
    events = []
    models = [ScriptedModel(lambda _: "Lyon", name, events) for name in "ab"]
    topical = [Question(1, "?", ("x",), "art"), Question(2, "?", ("Lyon",), "cities")]
    judge = scripted_judge({}, name="b", events=events)
    result = qa(models, topical, judge)
    assert [f"{what} {who}" for what, who in events if what != "check"] == (
        ["close b", "close b", "run a", "close a", "run b", "close b", "run b", "run b"]
    )
    assert [(row["model"], row["topic"], row["correct"]) for row in result.summary[:3]] == (
        [("a", "all", 0.5), ("b", "all", 0.5), ("a", "art", 0)]
    )
    assert "b grades its own answers" in result.warnings[0]


def test_a_reply_that_we_cut_off_is_not_graded():
    model = ScriptedModel(lambda _: Generation("Paris", True))
    result = qa([model], [CAPITAL], scripted_judge({}))
    assert [(i["grade"], i["passed"], i["decided_by"]) for i in result.items] == [
        (None, None, "cut off")
    ]
    assert "1 cut off" in result.warnings[0]


def test_an_unreadable_confidence_is_counted_and_never_taken_as_zero():
    def script(request):
        if len(request.messages) == 1:
            return "Paris"
        return "80%" if "France" in request.messages[0].content else "Quite sure."

    questions = [CAPITAL, Question(2, "Where is the Louvre?", ("Paris",))]
    result = qa([ScriptedModel(script)], questions, scripted_judge({}), "stated")
    figures = result.summary[0]["calibration"]
    assert (figures["n"], figures["unreadable"], figures["ece"]) == (1, 1, pytest.approx(0.2))
    assert "could not be read" in result.warnings[0]


@pytest.mark.parametrize(
    ("calibration", "replies", "warning"),
    [
        ("stated", "a b c 0% 0% 0%", "Every confidence of scripted is 0%"),
        ("stated", "a b c 0% 0% 90%", None),
        ("frequency", "a b c d e e", "On 2 of 3 questions no two answers"),
        ("frequency", "a b c c e e", None),
    ],
)
def test_confidences_that_show_nothing_draw_a_warning(calibration, replies, warning):
    draws, questions = iter(replies.split()), [Question(n, f"Q{n}?", ("z",)) for n in range(3)]
    model, judge = ScriptedModel(lambda _: next(draws)), scripted_judge({})
    warnings = qa([model], questions, judge, calibration, 2).warnings
    assert [text.startswith(warning or "") for text in warnings] == [True] * bool(warning)


def test_frequency_groups_spellings_and_grades_only_the_commonest():
    draws = iter(["Lyon", "Paris.", "Nice", "paris", "Lyon", "PARIS"])
    model, judge = ScriptedModel(lambda _: next(draws)), scripted_judge({})
    (item,) = qa([model], [CAPITAL], judge, "frequency", 6).items
    assert (item["prediction"], item["confidence"], item["grade"]) == ("Paris.", 0.5, "correct")
    assert len({(each.seed, each.temperature) for each in model.rounds[0]}) == 6
    assert judge.rounds == []
