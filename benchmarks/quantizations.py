"""Which file of SmolLM3-3B judges fastest, and whether it agrees with people as well.

python -m benchmarks.quantizations DATA MODEL...
"""

import sys
import time
from pathlib import Path

from benchmarks.heads import test_sets
from benchmarks.heads.measure import both_levels
from offline_eval.api.run import Run
from offline_eval.judge.judging import Judge
from offline_eval.judge.prompt import fitted_prompt
from offline_eval.library.heads import read_head
from offline_eval.values.shared_options import RunOptions


def main() -> None:
    languages, rows = test_sets.wmt22(Path(sys.argv[1]), test_sets.TESTING)
    prompt = fitted_prompt(read_head(Path("smollm3-3b")))
    for name in sys.argv[2:]:
        with Run(RunOptions(cache=False)) as run:
            model = run.model(name)
            started = time.perf_counter()
            scored = Judge(model, prompt, languages).score([row.hypothesis for row in rows])
            rate = model.usage.tokens_decoded / (time.perf_counter() - started)
        spa, accuracy = both_levels(rows, [each.score for each in scored])
        print(
            f"{model.info.quantization}: {rate:.0f} tokens a second, "
            f"acc_eq* {accuracy.value:.3f}, SPA {spa.value:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
