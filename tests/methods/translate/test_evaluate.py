import pytest
import sacrebleu

import offline_eval
from offline_eval import InputError
from offline_eval.api.run import Run
from offline_eval.engine.model import Usage
from offline_eval.values.request import Generation
from tests.scripted import ScriptedModel

REPLIES = {
    "eins": " one\n\nNote:\u2028a number",
    "zwei": Generation(" two" * 9, cut_off=True),
    "drei": "",
    "vier": "<think>hm</think> four",
}


@pytest.fixture
def asked(monkeypatch):
    requests = []

    def open_scripted(_, info):
        def script(request):
            requests.append(request)
            text = request.messages[0].content
            if hasattr(request, "candidates"):
                return {"90" if "good" in text.rpartition("\n")[2] else "20": 1}
            word = text.rpartition(" ")[2]
            return REPLIES.get(word, f"{info.name} number {word}")

        model = ScriptedModel(script, info.name)
        model.usage = Usage()
        return model

    monkeypatch.setattr("offline_eval.api.run.chat_model", lambda n, _: ScriptedModel(None, n).info)
    monkeypatch.setattr(Run, "open", open_scripted)
    return requests


def test_lines_stay_in_place_and_faults_are_counted(asked, write, tmp_path):
    source = write("s.de", "eins\n\nzwei\ndrei\nvier\n\n")
    result = offline_eval.translate("a/b", source, languages="de-en", out_dir=tmp_path / "out")
    lines = (tmp_path / "out/a_b.txt").read_text("utf-8").splitlines()
    assert lines == ["one Note: a number", "", " ".join(["two"] * 9), "", "four", ""]
    (row,) = result.summary
    assert [row[key] for key in ("segments", "cut_off", "empty", "looping", "line_breaks")] == [
        4,
        1,
        1,
        1,
        1,
    ]
    assert "nothing was scored" in result.verdict[0]
    assert {(each.reply_start, each.temperature) for each in asked} == {("English:", 0)}


def test_the_limit_follows_the_source_and_a_template_has_its_own_cue(asked, write):
    template = write("t.txt", "In {target_lang}, please: {source_seg}\nVoilà:")
    offline_eval.translate("m", ["kurz", "lang " * 50], languages="de-fr", template=template)
    assert (asked[0].messages[0].content, asked[0].reply_start) == (
        "In French, please: kurz",
        "Voilà:",
    )
    assert asked[1].max_tokens > 10 * asked[0].max_tokens
    assert [each.cut_loops for each in asked] == [True, False], "the second source loops itself"
    with pytest.raises(InputError, match="source_seg"):
        offline_eval.translate("m", ["a"], languages="de-fr", template=write("u.txt", "Go"))


def test_chrf_or_a_judge_ranks_and_kinship_is_named(asked):
    sources, references = (
        [f"Nummer {n}" for n in range(20)],
        [f"good number {n}" for n in range(20)],
    )
    given = {"languages": "de-en", "reference": references}
    by_chrf = offline_eval.translate(["poor", "good"], sources, **given)
    assert by_chrf.verdict[0].startswith("good is best: on 20 segments")
    poor = [f"poor number {n}" for n in range(20)]
    assert by_chrf.summary[1]["chrf"] == sacrebleu.corpus_chrf(poor, [references]).score
    judged = offline_eval.translate(["poor", "good", "poor-2"], sources, judge="poor", **given)
    assert [(r["model"], r["score"], r["cluster"]) for r in judged.summary[:2]] == [
        ("good", 90, 1),
        ("poor", 20, 2),
    ]
    said = " ".join(judged.verdict)
    assert "its own translations, and may favour them: poor." in said
    assert "its own family, and may favour them: poor-2." in said


def test_an_input_is_never_overwritten(asked, write, tmp_path):
    with pytest.raises(InputError, match="also an input"):
        offline_eval.translate("m", write("m.txt", "a"), languages="de-en", out_dir=tmp_path)
