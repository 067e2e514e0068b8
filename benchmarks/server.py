"""llama-server as a peer: built from llama-cpp-python's own source, and run on loopback."""

import contextlib
import http.client
import json
import os
import shlex
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.workloads import Workload, prompt_text
from tests.llama_source import fetch

SCORING_SLOTS = 8
SAMPLING_SLOTS = 60


def built_server() -> Path:
    """Through llama-cpp-python's own CMakeLists.txt, so that the flags are those of our build."""
    source = fetch()
    program = source / "build/bin/llama-server"
    if program.exists():
        return program
    print("Building llama-server, once.", file=sys.stderr)
    flags = ["-DCMAKE_BUILD_TYPE=Release", "-DLLAMA_BUILD_TOOLS=ON", "-DLLAMA_BUILD_SERVER=ON"]
    # With the tools on, llama.cpp adds mtmd itself. The web interface would be a download.
    flags += ["-DLLAVA_BUILD=OFF", "-DLLAMA_USE_PREBUILT_UI=OFF"]
    flags += shlex.split(os.environ.get("CMAKE_ARGS", ""))
    for step in (
        ["-B", "build", *flags],
        ["--build", "build", "-t", program.name, "-j", str(os.cpu_count())],
    ):
        subprocess.run(["cmake", *step], cwd=source, check=True, stdout=subprocess.DEVNULL)
    return program


def server_seconds(program: Path, model: Path, threads: int, work: Workload) -> float:
    """From its start to its last reply. Each group keeps to one slot, to reuse its prefix."""
    sampled = work.sampling["temperature"] > 0
    slots = SAMPLING_SLOTS if sampled else SCORING_SLOTS
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", port, "--offline", "--no-ui", "--no-warmup"]
    options += [
        "-m",
        model,
        "-t",
        threads,
        "-fa",
        "on",
        "-np",
        slots,
        "-c",
        slots * (256 if sampled else 1024),
    ]
    # As we do. With thinking on, SmolLM3's template adds a long system prompt.
    options += ["--reasoning", "off"]
    options += shlex.split(os.environ.get("SERVER_ARGS", ""))
    started = time.perf_counter()
    process = subprocess.Popen([program, *map(str, options)], stderr=subprocess.DEVNULL)

    def complete(text: str, **more: object) -> None:
        body = {"messages": [{"role": "user", "content": text}], "cache_prompt": True}
        status = _call(
            port, "POST", "/v1/chat/completions", json.dumps(body | work.sampling | more)
        )
        if status != 200:
            raise RuntimeError(f"llama-server answered {status}")

    def serve_slot(slot: int) -> None:
        for group in work.groups[slot::slots]:
            # As we do, it scores equal translations once.
            for text in dict.fromkeys(map(prompt_text, group)):
                complete(text, id_slot=slot)

    try:
        while _call(port, "GET", "/health") != 200:
            if process.poll() is not None:
                raise RuntimeError("llama-server did not start")
            time.sleep(0.02)
        if sampled:  # `n` decodes the prompt once for all slots
            for start in range(0, len(work.requests), slots):
                wave = work.requests[start : start + slots]
                complete(prompt_text(wave[0]), n=len(wave), seed=start)
        else:
            with ThreadPoolExecutor(slots) as pool:
                list(pool.map(serve_slot, range(slots)))
        return time.perf_counter() - started
    finally:
        process.kill()
        process.wait()


def _call(port: int, method: str, path: str, body: str | None = None) -> int | None:
    with (
        contextlib.suppress(ConnectionRefusedError),
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection,
    ):
        connection.request(method, path, body, {"Content-Type": "application/json"})
        return connection.getresponse().status
    return None
