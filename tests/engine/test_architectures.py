"""The methods on tiny models of other architectures, against llama-cpp-python's plain decode."""

import dataclasses
import json
import subprocess
import sys

import llama_cpp
import numpy as np
import pytest
from scipy.special import softmax

import offline_eval
from offline_eval.engine.cores import _performance_cores
from offline_eval.engine.llama.sampling import Distribution
from offline_eval.engine.model import GgufModel
from offline_eval.engine.settings import EngineSettings
from offline_eval.library.find import chat_model
from offline_eval.library.shapes import memory_facts
from offline_eval.values.request import Generate
from tests.tiny_models import ARCHITECTURES, write_model

SOURCES = ["Die Tür ist offen.", "Der Tee ist kalt."]
SYSTEMS = {"a": ["The door is open.", "The tea is cold."], "b": ["The door is shut.", "Tea."]}
QUIZ = [
    {"question": f"Is {n} even?", "options": ["yes", "no", "maybe"], "answer": "no"} for n in (1, 3)
]


def all_methods(path):
    return [
        offline_eval.gemba(path, SOURCES, SYSTEMS, languages="de-en", prompt="stars"),
        offline_eval.choice(QUIZ, path),
        offline_eval.dispersion(path, "art", n=4, max_tokens=5),
    ]


class PlainDecode:
    def __init__(self, path):
        self.model = llama_cpp.Llama(
            str(path), n_ctx=1024, n_threads=1, n_threads_batch=1, logits_all=True, verbose=False
        )

    def next_token(self, tokens):
        self.model.reset()
        self.model._ctx.kv_cache_clear()
        self.model.eval(list(tokens))
        return softmax(self.model.scores[len(tokens) - 1].astype(float))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_batched_replies_equal_a_plain_decode(architecture, tmp_path, monkeypatch):
    path, asked = write_model(tmp_path / "m.gguf", architecture), []
    answer = GgufModel._answer

    def noting(model, requests, step, convert):
        replies = answer(model, requests, step, convert)
        asked.extend(zip(requests, model.process.tokenize(requests), replies, strict=True))
        return replies

    monkeypatch.setattr(GgufModel, "_answer", noting)
    monkeypatch.setattr("offline_eval.judge.judging.PRUNE", 0)
    all_methods(path)
    plain = PlainDecode(path)
    digits = [plain.model.tokenize(b"\n" + str(n).encode(), False)[-1] for n in range(10)]
    for request, job, reply in asked:
        if isinstance(request, Generate):
            generator, drawn = np.random.default_rng(request.seed), []
            while len(drawn) < request.max_tokens and plain.model.token_eos() not in drawn:
                drawn.append(_drawn(plain.next_token([*job.prompt, *drawn]), request, generator))
            assert (
                plain.model.detokenize([1, *drawn]).decode(errors="replace").strip()
                == reply.text.strip()
            )
            continue
        expected = []
        for spelling, open_ended in zip(job.task.spellings, job.task.open_ended, strict=True):
            steps = [
                plain.next_token(job.prompt + spelling[:n])[token]
                for n, token in enumerate(spelling)
            ]
            ends = 1 - plain.next_token(job.prompt + spelling)[digits].sum() if open_ended else 1
            expected.append(np.prod(steps) * ends)
        assert list(reply) == pytest.approx(expected, rel=0.02)
    assert len(asked) >= 4 + 2 + 4


def _drawn(probabilities, request, generator):
    return int(
        Distribution(np.log(probabilities).astype(np.float32), request.temperature).draw(generator)
    )


def test_a_model_that_opens_a_thinking_block_starts_after_an_empty_one(tmp_path, cli):
    path = write_model(tmp_path / "m.gguf", "qwen3moe", thinks="once")
    checks = {
        each["check"]: each["found"]
        for each in json.loads(
            subprocess.run(
                cli.command("doctor", "-m", path, "-v", "--json"), capture_output=True
            ).stdout
        )
    }
    assert checks["Prompt"].replace(" ", "").endswith("assistant\n<think>\n\n</think>\n\n")
    assert {"gemba", "dispersion", "qa", "choice"} < checks.keys()
    result = offline_eval.dispersion(path, question="Why art?", n=4, max_tokens=1)
    assert all(item["response"] for item in result.items)


def test_a_model_that_always_thinks_is_named_by_every_method(tmp_path):
    path = write_model(tmp_path / "m.gguf", "qwen3moe", thinks="always")
    by_text = offline_eval.choice(QUIZ, path, scoring="text")
    graded = offline_eval.qa(QUIZ, path, judge=path, grader="plain")
    for result in (*all_methods(path), by_text, graded):
        assert "goes on thinking" in " ".join(result.verdict), result.method
    assert "all options together held" in " ".join(by_text.verdict)


def test_memory_counts_states_and_only_the_layers_that_attend():
    # Qwen3.5-4B: 24 layers with a state of 128 by 4,096, and 3 by 8,192 for the convolution.
    shape = {"block_count": 32, "embedding_length": 2560, "full_attention_interval": 4}
    shape |= {"attention.head_count": 16, "attention.head_count_kv": 4, "attention.key_length": 256}
    shape |= {
        "ssm.conv_kernel": 4,
        "ssm.inner_size": 4096,
        "ssm.state_size": 128,
        "ssm.group_count": 16,
    }
    facts = memory_facts({f"a.{key}": value for key, value in shape.items()}, "a")
    assert (facts["state_bytes"] / 2**20, facts["cell_bytes"]) == (50.25, 8 * 4 * 256 * 4)


def test_short_memory_means_fewer_sequences_and_the_signature_says_so(tmp_path):
    info = chat_model(write_model(tmp_path / "m.gguf", "lfm2"))
    assert info.cell_bytes == 4 * 32  # its head counts are given by layer
    info = dataclasses.replace(info, size=3 * 10**9, state_bytes=5 * 10**7)
    roomy, short = (EngineSettings(memory=gigabytes * 10**9) for gigabytes in (16, 7))
    assert (roomy.limits(info).sequences, short.limits(info).sequences) == (16, 4)
    assert ("sequences" in roomy.signature([info]), short.signature([info])["sequences"]) == (
        False,
        4,
    )


@pytest.mark.skipif(sys.platform == "darwin", reason="there it asks sysctl")
def test_performance_cores_of_an_intel_hybrid(write, tmp_path):
    assert _performance_cores(tmp_path) is None
    write("cpu_core/cpus", "0-3,6\n")
    for thread, siblings in {0: "0-1", 1: "0-1", 2: "2-3", 3: "2-3", 6: "6"}.items():
        write(f"system/cpu/cpu{thread}/topology/thread_siblings_list", siblings)
    assert _performance_cores(tmp_path) == 3
