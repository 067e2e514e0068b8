import dataclasses

import numpy as np
import pytest

from offline_eval.api.run import Run
from offline_eval.engine import loading
from offline_eval.engine.loading import Loading, loading_for
from offline_eval.errors import InputError
from offline_eval.judge.features import layers_for
from offline_eval.values.request import Embed, Generate, Weigh, ask
from offline_eval.values.shared_options import RunOptions
from tests.scripted import ScriptedModel
from tests.tiny_models import write_k_quant

READ = Embed(ask("Hello there"), "It is ", "a cat", " now", (1, 2))
WEIGH = Weigh(ask("Hello"), ("1", "2"))
WRITE = Generate(ask("Hello"), 4)


def model(**facts):
    usual = {"layers": 36, "architecture": "smollm3", "weight_types": ("Q4_K", "Q5_K")}
    return dataclasses.replace(ScriptedModel(None).info, **usual | facts)


@pytest.mark.parametrize(
    ("job", "facts", "on_gpu", "expected"),
    [
        (WEIGH, {}, False, Loading(tiled=True)),
        (READ, {}, False, Loading(tiled=True, layers=4)),
        (WRITE, {}, False, Loading()),
        (WEIGH, {}, True, Loading()),
        (WEIGH, {"weight_types": ("Q4_0", "Q4_K")}, False, Loading()),
        (READ, {"architecture": "gemma4"}, False, Loading(tiled=True)),
    ],
)
def test_the_rule(job, facts, on_gpu, expected, monkeypatch):
    monkeypatch.setattr(loading, "cpu_gains_from_tiles", lambda: True)
    assert loading_for(job, model(**facts), on_gpu) == expected


@pytest.mark.parametrize(
    ("machine", "flags", "gains"),
    [
        ("x86_64", {"avx2"}, True),
        ("x86_64", {"avx2", "amx_int8"}, True),
        ("x86_64", {"avx"}, False),
        ("arm64", None, False),
    ],
)
def test_only_x86_has_the_tiled_kernel(machine, flags, gains, monkeypatch):
    monkeypatch.setattr(loading.platform, "machine", lambda: machine)
    monkeypatch.setattr(loading, "cpu_flags", lambda: flags)
    assert loading.cpu_gains_from_tiles.__wrapped__() is gains


def test_the_first_layers_alone_give_the_states_of_the_whole_model(tmp_path, home):
    path = write_k_quant(tmp_path / "k.gguf")
    states = []
    for parts in (2, 1):  # a split model is loaded whole
        with Run(RunOptions(cache=False)) as run:
            info = dataclasses.replace(run.find_model(path), parts=parts)
            states += run.open(info).embed([READ], "", lambda each: each.pooled)
        assert len(list(home.glob("layers/*.gguf"))) == 2 - parts
    assert np.ptp(states[0]) > 0
    assert np.array_equal(*states)


def test_a_head_reads_only_layers_that_keep_every_row():
    # Gemma 4 E2B has 35 layers, and its last 20 share the keys of earlier ones.
    assert layers_for(model(layers=35, shared_layers=20)) == (11, 13)
    with pytest.raises(InputError, match="does not give the hidden states of a gemma3n"):
        layers_for(model(architecture="gemma3n"))
