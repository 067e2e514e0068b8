"""The loop that a user would write on llama-cpp-python, at its best settings.

Usage: plain_loop.py JOB.json
"""

import json
import sys
from pathlib import Path

from llama_cpp import Llama


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_bytes())
    model = Llama(
        job["model"],
        n_ctx=2048,
        n_threads=job["threads"],
        n_threads_batch=job["threads"],
        flash_attn=True,
        verbose=False,
    )
    for tokens, limit in job.get("completions", []):
        model.create_completion(tokens, max_tokens=limit, temperature=0)
    for seed, prompt in enumerate(job.get("prompts", [])):
        messages = [{"role": "user", "content": prompt}]
        model.create_chat_completion(messages, seed=seed, **job["sampling"])  # type: ignore[arg-type]


if __name__ == "__main__":
    main()
