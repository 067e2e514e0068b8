"""A laptop that is in use, or a container with limits."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import offline_eval
from offline_eval.engine import cores
from offline_eval.engine.job import Job, Sampling
from offline_eval.engine.memory import memory_installed
from offline_eval.engine.planner import cells_needed, plan
from offline_eval.engine.settings import EngineSettings
from offline_eval.values.request import ModelInfo


@pytest.mark.parametrize(
    ("own", "parent", "cpu_files", "memory_file"),
    [
        ("0::/user/app", "user", {"cpu.max": "300000 100000"}, "memory.max"),
        (
            "4:memory:/user/app\n1:cpu,cpuacct:/user/app",
            "{}/user",
            {"cpu.cfs_quota_us": "300000", "cpu.cfs_period_us": "100000"},
            "memory.limit_in_bytes",
        ),
    ],
)
def test_the_limits_of_a_parent_cgroup_hold(own, parent, cpu_files, memory_file, write, tmp_path):
    write("proc/self/cgroup", own)
    write("sys/fs/cgroup/user/app/cpu.max", "max 100000")
    for name, text in cpu_files.items():
        write(f"sys/fs/cgroup/{parent.format('cpu')}/{name}", text)
    write(f"sys/fs/cgroup/{parent.format('memory')}/{memory_file}", "5000")
    assert (cores._cgroup_cores(tmp_path), memory_installed(tmp_path)) == (3, 5000)


def test_a_thread_is_given_up_while_another_program_has_its_core(monkeypatch):
    # Other programs take nothing, then most of a core, then both, and then little.
    looks = [cores._Look(second, 2, taken) for second, taken in enumerate([0, 0, 0.7, 2.7, 2.8])]
    monkeypatch.setattr(cores, "_look", lambda: looks.pop(0))
    monkeypatch.setattr(cores.time, "monotonic", lambda: looks[0].time)
    free = cores.FreeCores(2)
    assert [free.threads() for _ in range(4)] == [2, 1, 1, 2]


def test_a_larger_model_gets_smaller_batches():
    jobs = [Job((1, n, *range(20)), Sampling(200, 0, 0, None)) for n in range(100)]

    def largest(size):
        model = ModelInfo("m", "m", "", size, "Q4_0", 8192, cell_bytes=20_000)
        batches = plan(jobs, EngineSettings(gpu_layers=0).limits(model))
        return max(cells_needed([jobs[index] for index in each.members]) for each in batches)

    assert largest(5 * 10**9) < 600 < largest(2 * 10**9) < 1400 < largest(2 * 10**8)


def test_threads_that_share_a_loaded_model_get_their_own_scores(small):
    def score(text):
        result = offline_eval.gemba(model, ["Ja."], [text], languages="de-en", cache=False)
        return result.items[0]["score"]

    texts = ["Yes.", "No, never.", "A cat sat on it.", "Yes, yes."]
    with offline_eval.load(small) as model:
        alone = list(map(score, texts))
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(score, texts, timeout=60)) == alone
    assert len(set(alone)) == 4
