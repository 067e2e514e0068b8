import random
import re

import pytest

from offline_eval.methods.check_judge.damage import DAMAGES, words
from offline_eval.methods.check_judge.evaluate import check_judge
from offline_eval.values.translations import Hypothesis
from tests.scripted import judge, translation_in

POOLS = {
    "English": ["The ferry leaves at 7, unless the wind is too strong.", "Nobody knew why."],
    "Chinese": ["渡轮七天后出发，除非风太大。", "没有人知道为什么。"],
    "Japanese": ["フェリーは７時に出ますが、風が強いと止まります。", "理由は誰も知らない。"],
    "Thai": ["เรือข้ามฟากออกเวลา๗โมงถ้าลมไม่แรงเกินไป", "ไม่มีใครรู้ว่าทำไม"],
}


@pytest.mark.parametrize("pool", POOLS.values(), ids=POOLS)
def test_each_damage_does_what_its_name_says_with_or_without_spaces(pool):
    text, other = pool
    good = Hypothesis("ref", 1, "Quelle", text)
    done = {name: damage(good, pool, random.Random(1)) for name, damage in DAMAGES.items()}
    assert 0.2 * len(text) < len(done["dropped clause"]) < 0.8 * len(text)
    (changed,) = [b for a, b in zip(text, done["changed number"], strict=True) if a != b]
    assert changed.isnumeric()
    assert (done["swapped segment"], done["untranslated"]) == (other, "Quelle")
    assert done["scrambled words"] != text
    assert sorted(done["scrambled words"]) == sorted(text)
    assert done["invented content"].startswith(text)
    assert done["invented content"].endswith(other)


def test_a_vowel_sign_stays_with_its_letter():
    assert words("ไม่มีใคร")[0] == ["ไม่", "มีใ", "คร"]


@pytest.fixture
def good():
    chance = random.Random(0)
    sentences = [
        " ".join("".join(chance.sample("abcdefghijklmnopqrstuvw", 5)) for _ in range(8)) + f" {n}."
        for n in range(30)
    ]
    return [Hypothesis("ref", n, f"Satz {n}", text) for n, text in enumerate(sentences, 1)]


def check(script, good, **options):
    result = check_judge(judge(script, **options), good, [each.translation for each in good])
    return {row["damage"]: row for row in result.summary}


def knowing(good):
    intact = {each.source: each.translation for each in good}

    def script(request):
        source = re.findall(r'source: "(.*)"', request.messages[-1].content)[-1]
        return {"95" if translation_in(request) == intact[source] else "30": 1}

    return script


def test_a_good_judge_is_fit(good):
    rows = check(knowing(good), good)
    assert list(rows) == ["all", *DAMAGES]
    assert (rows["all"]["detected"], rows["all"]["n"], rows["all"]["fit"]) == (1, 180, True)
    sentence = rows["all"]["verdict"]
    assert "is fit" in sentence
    assert sentence.endswith("necessary, not sufficient.")


def test_a_perfect_record_on_three_segments_proves_too_little(good):
    rows = check(knowing(good), good[:3])
    assert rows["all"]["detected"] == 1
    assert not rows["all"]["fit"]
    assert "too few trials" in rows["all"]["verdict"]


def test_neither_a_tie_nor_a_failure_is_a_detection(good):
    assert check(lambda _: {"80": 1}, good)["all"]["detected"] == 0
    assert check(lambda _: "No idea.", good, scoring="paper")["all"]["detected"] == 0


def test_a_taste_for_long_output_is_exposed(good):
    by_length = judge(lambda request: {str(min(100, len(translation_in(request)))): 1})
    result = check_judge(by_length, good, [each.translation for each in good])
    rows = {row["damage"]: row for row in result.summary}
    assert "invented content" in result.warnings[0]
    assert (rows["dropped clause"]["detected"], rows["invented content"]["detected"]) == (1, 0)
    assert not rows["all"]["fit"]
