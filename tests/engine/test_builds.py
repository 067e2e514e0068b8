import pytest

import offline_eval
from offline_eval import InputError
from offline_eval.engine import build
from offline_eval.engine.build import BuildName
from offline_eval.engine.llama import service
from offline_eval.engine.llama.chat import ChatTemplate
from offline_eval.engine.loading import Loading
from offline_eval.engine.settings import EngineSettings
from offline_eval.library.find import chat_model
from offline_eval.values.request import Message

QUIZ = [{"question": "Is ice cold?", "options": ["yes", "no"], "answer": "yes"}]


@pytest.fixture
def named(write, monkeypatch):
    """The name of a build with this CPU library and these features."""

    def name_of(content, features=("AVX2",)):
        library = write("lib/libggml-cpu.so", content)
        monkeypatch.setenv("LLAMA_CPP_LIB_PATH", str(library.parent))
        monkeypatch.setattr(build, "build_features", lambda: list(features))
        monkeypatch.setattr(build, "_files_hash", lambda: content.hex()[-8:])
        return build.build_name.__wrapped__()

    return name_of


def test_a_build_is_named_by_what_decides_its_arithmetic(named):
    first, again = named(b"GCC: 12.2.0\0/tmp/pip-a"), named(b"GCC: 12.2.0\0/tmp/pip-b")
    assert first.name == again.name and first.files != again.files
    assert named(b"GCC: 14.1.0\0").name != first.name
    assert named(b"GCC: 12.2.0\0", ["AVX2", "AVX512"]).name != first.name


@pytest.mark.parametrize(
    ("library", "features", "is_broken"),
    [
        (b"GCC: 12.2.0\0", ["AMX_INT8"], True),
        (b"GCC: 12.2.0\0GNU C++17 -fno-tree-dse", ["AMX_INT8"], False),
        (b"GCC: 12.2.0\0clang version 17\0", ["AMX_INT8"], False),
        (b"GCC: 12.2.0\0", ["AVX512"], False),
    ],
)
def test_only_gccs_amx_code_without_our_flags_is_distrusted(named, library, features, is_broken):
    named(library, features)
    assert build.has_broken_amx(features) is is_broken


def test_on_a_simulated_amx_cpu_a_plain_build_runs_without_repacking(small, monkeypatch):
    loaded = []
    monkeypatch.setattr(service, "cpu_features", lambda: ["AMX_INT8"])
    monkeypatch.setattr(build, "_cpu_library", lambda: b"GCC: 12.2.0")
    real = service.LlamaBackend
    monkeypatch.setattr(service, "LlamaBackend", lambda *a: loaded.append(a[-1]) or real(*a))
    worker = service.ModelService(chat_model(small), EngineSettings())
    worker.load(Loading())
    assert loaded == [False]
    assert worker.measure_chat()[0] > 0
    worker.close()


@pytest.mark.parametrize(("gpus", "found"), [([], None), (["CUDA"], "cuda"), (["ROCm"], "hip")])
def test_a_gpu_counts_only_where_llama_cpp_has_a_device(gpus, found, monkeypatch):
    monkeypatch.setattr(build, "_description", lambda: {"other_backends": ["CUDA"]})
    monkeypatch.setattr(build, "describe_build", lambda: {"gpus": gpus})
    assert build.gpu_backend.__wrapped__() == found


def test_this_build_has_the_cpu_alone():
    described = build.describe_build()
    assert set(described["gpus"]) <= set(described["other_backends"])
    assert "CPU" not in described["other_backends"] and "REPACK" in described["features"]


def test_builds_share_no_replies(small, monkeypatch):
    def run(name):
        monkeypatch.setattr(
            "offline_eval.engine.executors.local.build_name", lambda: BuildName(name, name)
        )
        return offline_eval.choice(QUIZ, small)

    runs = [run(name) for name in ("a", "b", "b", "a")]
    assert [each.run["reused"] for each in runs] == [0, 0, 2, 2]  # a reply for each order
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
