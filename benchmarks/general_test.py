"""Ask models every case of pick's general test, and print each skill's share and the time.

Usage: python -m benchmarks.general_test MODEL... [--seed N] [--rounds N] [--skills NAME...]

For the time of a run that stops early, time `offline-eval pick MODEL... --no-cache`.
"""

import argparse
import statistics
import time

from offline_eval.api.run import Run
from offline_eval.methods.pick.general_test import ROUNDS, SKILLS, rounds
from offline_eval.methods.pick.racing import replies_to
from offline_eval.methods.pick.scoring import scored
from offline_eval.values.shared_options import RunOptions


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--skills", nargs="+", default=SKILLS)
    parser.add_argument("--replies", action="store_true", help="Print those that fail.")
    given = parser.parse_args()
    every = rounds(given.seed)[: given.rounds]
    if given.skills != SKILLS:  # no time is compared then, and one round is quicker
        every = [[task for of_round in every for task in of_round]]
    with Run(RunOptions()) as run:
        for model in run.models(given.models):
            passes = {skill: [] for skill in given.skills}
            started = time.perf_counter()
            for of_round in every:
                tasks = [task for task in of_round if task[0].topic in passes]
                cases = [case for task in tasks for case in task]
                items = scored(model.info.name, cases, replies_to(model, cases, ""))
                failed = {item["row"]: item for item in items if not item["passed"]}
                for task in tasks:
                    passes[task[0].topic].append(not any(each.number in failed for each in task))
                for item in failed.values() if given.replies else ():
                    print(f"  {item['question']!r}\n    {item['prediction']!r}")
            model.close()
            shares = ", ".join(f"{skill} {statistics.fmean(p):.0%}" for skill, p in passes.items())
            seconds = time.perf_counter() - started
            print(
                f"{model.info.name}: {shares}; {seconds:.0f} s, {model.usage.reused} cached",
                flush=True,
            )


if __name__ == "__main__":
    main()
