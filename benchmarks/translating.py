"""`translate` against a plain loop that gets the very same prompts and length limits.

The plain loop lets a reply that repeats itself run to its limit, and `translate` does not.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

from benchmarks import workloads
from benchmarks.speed import run_ours, timed
from offline_eval.engine.cores import default_threads
from offline_eval.engine.process import ModelProcess
from offline_eval.engine.settings import EngineSettings
from offline_eval.library.find import chat_model


def main() -> None:
    model = chat_model(sys.argv[2] if sys.argv[2:] else "smollm2-135m")
    with tempfile.TemporaryDirectory() as folder:
        work = workloads.translate(Path(sys.argv[1]), Path(folder))
        ours, result = run_ours(str(model.path), work)
        with contextlib.closing(ModelProcess(model, EngineSettings())) as process:
            prompts = [(job.prompt, job.reply_length) for job in process.tokenize(work.requests)]
        job = Path(folder) / "job.json"
        job.write_text(
            json.dumps(
                {"model": str(model.path), "threads": default_threads(), "completions": prompts}
            )
        )
        theirs, _ = timed([Path(__file__).with_name("plain_loop.py"), job])
    print(f"{work.name}, {result['run']['tokens_decoded']:,} tokens")
    print(f"the loop {theirs:.1f} s, ours {ours:.1f} s: {theirs / ours:.2f} times as fast")


if __name__ == "__main__":
    main()
