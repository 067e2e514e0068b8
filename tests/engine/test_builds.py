import pytest

import offline_eval
from offline_eval import InputError
from offline_eval.engine.build import build_id
from offline_eval.engine.llama.chat import ChatTemplate
from offline_eval.values.request import Message

QUIZ = [{"question": "Is ice cold?", "options": ["yes", "no"], "answer": "yes"}]


def test_a_build_is_known_by_the_content_of_its_libraries(write, monkeypatch):
    def identity(folder, content):
        write(f"{folder}/libllama.so", b"llama")
        monkeypatch.setenv("LLAMA_CPP_LIB_PATH", str(write(f"{folder}/libcpu.so", content).parent))
        return build_id.__wrapped__()

    assert identity("here", b"avx2") == identity("there", b"avx2") != identity("other", b"avx512")


def test_builds_share_no_replies(small, monkeypatch):
    def run(build):
        monkeypatch.setattr("offline_eval.engine.executors.local.build_id", lambda: build)
        return offline_eval.choice(QUIZ, small)

    runs = [run(build) for build in ("a", "b", "b", "a")]
    assert [each.run["reused"] for each in runs] == [0, 0, 1, 1]
    assert runs[0].signature == runs[3].signature != runs[1].signature


def test_the_record_names_the_build_and_where_the_model_came_from(small):
    run = offline_eval.choice(QUIZ, small).run
    (model,) = run["models"]
    assert (model["repository"], len(model["revision"])) == (
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        40,
    )
    assert "REPACK" in run["build_features"]


def test_twenty_questions_on_one_passage_decode_it_once(small):
    passage = " ".join(f"Ward {n} has {n + 7} beds and a blue door." for n in range(40))
    rows = [
        {"question": f"How many beds has ward {n}?", "options": ["none", "some"], "answer": "some"}
        for n in range(20)
    ]

    def tokens(questions, **more):
        table = [row | more for row in questions]
        return offline_eval.choice(table, small, cache=False).run["tokens_decoded"]

    of_passage = tokens(rows[:1], passage=passage) - tokens(rows[:1])
    assert of_passage > 400
    assert tokens(rows, passage=passage) - tokens(rows) == of_passage


@pytest.mark.parametrize("on_system", ["", "{{ raise_exception('no') }}"])
def test_a_template_that_drops_or_refuses_a_system_prompt_is_named(on_system):
    source = (
        "{% for m in messages %}{% if m.role == 'system' %}" + on_system + "{% else %}"
        "<{{ m.role }}>{{ m.content }}{% endif %}{% endfor %}<assistant>"
    )
    with pytest.raises(InputError, match="takes no system message"):
        ChatTemplate(source, "", "", "m").render([Message("system", "s"), Message("user", "u")])
