"""Real `dask scheduler` and `dask worker` processes, on loopback."""

import json
import socket
import subprocess

import psutil
import pytest

import offline_eval
from offline_eval import RunError
from offline_eval.api.run import Run
from offline_eval.engine.executors import cluster_worker
from offline_eval.engine.settings import EngineSettings
from offline_eval.library.find import chat_model, locate
from offline_eval.values.request import Embed, ask
from offline_eval.values.shared_options import RunOptions
from tests.dask_cluster import Cluster, tls_settings

SOURCES = [f"{n} Wörter stehen hier" for n in range(24)]


def score(model, **options):
    # So small a context that there are many batches.
    settings = {"languages": "de-en", "ctx_size": 160, "threads": 1, "segments": "1-24"}
    return offline_eval.gemba(model, SOURCES, SOURCES, **settings | options)


def test_a_cluster_gives_the_local_scores_though_a_worker_is_killed(small, tmp_path):
    local = score(small, cache=False, threads=2)
    with Cluster(tmp_path, workers=2) as cluster:
        loaded = []

        def kill_a_worker(_, done, total):
            if done > total / 4 and cluster.workers[0].poll() is None:
                loaded.extend(psutil.Process(cluster.workers[1].pid).children())
                cluster.workers[0].kill()

        spread = score(small, scheduler=cluster.address, progress=kill_a_worker)
        assert cluster.workers[0].poll() == -9
        assert loaded and loaded[0].is_running(), "the other worker keeps its model loaded"
        pair = {"a": SOURCES, "b": SOURCES[::-1]}
        raced = [
            offline_eval.gemba(
                small,
                SOURCES,
                pair,
                languages="de-en",
                until="best",
                segments="1-3",
                cache=False,
                scheduler=address,
            )
            for address in (cluster.address, None)
        ]
        assert raced[0].summary == raced[1].summary
        request = Embed(ask("Hallo"), "", "Hello", ".", (3,))
        with (
            Run(RunOptions(scheduler=cluster.address, cache=False)) as far,
            Run(RunOptions(cache=False)) as near,
        ):
            first, second = (
                run.model(small).embed([request], "", lambda states: states.pooled.tolist())
                for run in (far, near)
            )
        assert first == second
    assert (spread.items, spread.signature) == (local.items, local.signature)
    assert score(small).run["reused"] == len(SOURCES)


def test_over_tls_a_worker_without_the_model_is_named(cli, small, tmp_path, home):
    tls = tls_settings(tmp_path)
    command = ["dispersion", "-m", small, "--topic", "art", "-n", "3", "--max-tokens", "4"]
    with Cluster(tmp_path, workers=1, environment=tls) as cluster:
        assert cluster.address.startswith("tls://")
        done = cli(*command, "--scheduler", cluster.address, "--json", env=tls)
        assert json.loads(done.stdout)["items"] == cli.json(*command, "--no-cache")["items"]
        assert "TLS" in cli(*command, "--scheduler", cluster.address, code=1).stderr
        # A path that means another file to the worker's process than to the client's.
        (tmp_path / "m.gguf").write_bytes(chat_model(small).path.read_bytes() + b"\0" * 32)
        command[2] = "/proc/self/cwd/m.gguf"
        full = cli.command(*command, "--scheduler", cluster.address)
        failed = subprocess.run(
            full, capture_output=True, text=True, cwd=tmp_path, env=cluster.environment
        )
    assert "The worker tls://127.0.0.1:" in failed.stderr
    assert "no copy of m with the hash" in failed.stderr


def test_another_engine_on_a_worker_is_refused(small):
    order = cluster_worker.Order(chat_model(small), EngineSettings(), "engine 0", locate, ())
    assert "and the client engine 0" in cluster_worker.check(order)


def test_a_scheduler_that_is_not_there_is_an_error(small):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, so that nothing else can be listening there
        with pytest.raises(RunError, match="Cannot reach the scheduler"):
            score(small, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
