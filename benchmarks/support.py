"""The check of support against people's labels: its constants, its figures, and its speed.

Usage: python -m benchmarks.support fit|test|shuffled|speed SUPPORT_FOLDER [JUDGE] [SET...]

`fit` reads only the folder's fit/, and prints the constants of methods/qa/support.py.
"""

import json
import random
import re
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from offline_eval.api.run import Run
from offline_eval.methods.qa.support import check_support, pooled, weigh_claims
from offline_eval.stats.grouping import grouped
from offline_eval.values.questions import Prediction, Question
from offline_eval.values.request import Model
from offline_eval.values.shared_options import RunOptions

ROWS = 200
FIT_ROWS = {"begin-wow": 100, "factcheck": 70}
# The method was chosen on the first rows of these sets. They are taken out in turn, and neither
# they nor their passages are reported.
ROWS_SEEN = {"q2": (402, 200), "ragtruth-qa": (200,)}
# What the thresholds allow on the rows that they are fitted on.
FALSE_ALARMS = 0.07
NO_VERDICT = 0.14
# The rows are half unsupported by design. In use, about this share is taken to be.
USUAL_SHARE = 0.25
TEST_SETS = ("q2", "ragtruth-qa", "summedits", "ragtruth-summary", "memerag")


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def by_passage(rows: list[dict]) -> list[list[dict]]:
    groups = list(grouped(rows, lambda row: row["context"]).values())
    random.Random(0).shuffle(groups)
    return groups


def pairs(rows: list[dict], size: int) -> list[dict]:
    """A supported and an unsupported reply to each passage, where it has both."""
    groups = by_passage([row for row in rows if len(row["context"]) < 520])
    groups.sort(key=lambda group: -len({row["supported"] for row in group}))
    chosen = []
    for group in groups:
        for label in (True, False):
            chosen += [row for row in group if row["supported"] == label][:1]
    return chosen[:size]


def sample(folder: Path, name: str) -> list[dict]:
    rows = read(folder / "test" / f"{name}.jsonl")
    if name == "memerag":
        # No two rows share a passage, so each language gives its shortest.
        rows.sort(key=lambda row: len(row["context"].encode()))
        languages = grouped(rows, lambda row: row["language"]).values()
        return [row for of_language in languages for row in of_language[: ROWS // 5 + 1]]
    groups = by_passage(rows)
    if name == "ragtruth-summary":
        # Its texts are long, so these are the articles that are quickest to check.
        groups.sort(
            key=lambda group: len(group[0]["context"] + "".join(r["answer"] for r in group))
        )
    mixed = [row for group in groups for row in group[:6]]
    for count in ROWS_SEEN.get(name, ()):
        seen = {row["context"] for row in mixed[:count]}
        mixed = [row for row in mixed if row["context"] not in seen]
    if name == "summedits":
        # It has too few passages to leave any out, so these are other summaries of the same.
        mixed = [row for group in groups for row in group[6:12]]
    return mixed[:ROWS]


def predictions(rows: list[dict]) -> list[Prediction]:
    return [
        Prediction(Question(0, row["question"] or "", (), None, row["context"]), "", row["answer"])
        for row in rows
    ]


def overlap(row: dict) -> float:
    known = set(re.findall(r"\w+", row["context"].casefold()))
    said = re.findall(r"\w+", row["answer"].casefold())
    return sum(word in known for word in said) / max(1, len(said))


def fit(judge: Model, folder: Path) -> None:
    rows = []
    for name, size in FIT_ROWS.items():
        rows += pairs(read(folder / "fit" / f"{name}.jsonl"), size)
    replies = weigh_claims(judge, predictions(rows))
    evidence = np.array([pooled(each) if each else np.inf for each in replies])
    claims = np.isfinite(evidence)
    unsupported = np.array([not row["supported"] for row in rows])[claims]
    model = LogisticRegression(class_weight="balanced").fit(evidence[claims, None], unsupported)
    model.intercept_ += np.log(USUAL_SHARE / (1 - USUAL_SHARE))
    chances = model.predict_proba(evidence[claims, None])[:, 1]
    above = np.quantile(chances[~unsupported], 1 - FALSE_ALARMS)
    below = np.quantile(chances, (chances <= above).mean() - NO_VERDICT)
    print(f"{claims.sum()} of {len(rows)} rows, AUC {roc_auc_score(unsupported, chances):.3f}")
    print(f"_WEIGHT = {-model.coef_[0, 0]:.3f}\n_OFFSET = {model.intercept_[0]:.2f}")
    print(f"_SUPPORTED_BELOW = {below:.2f}\n_UNSUPPORTED_ABOVE = {above:.2f}")


def report(name: str, rows: list[dict]) -> None:
    truth = np.array([row["supported"] for row in rows])
    verdicts = np.array([row["found"].supported for row in rows])
    chances = np.array([row["found"].chance for row in rows])
    given = np.array([each is not None for each in verdicts])
    recalls = [(verdicts[given & (truth == label)] == label).mean() for label in (True, False)]
    false_alarms = sum(each is False for each in verdicts[truth]) / truth.sum()
    passed = sum(each is True for each in verdicts[~truth]) / (~truth).sum()
    print(
        f"{name:17} n {len(rows)}  AUC {roc_auc_score(truth, -chances):.3f}"
        f"  overlap {roc_auc_score(truth, list(map(overlap, rows))):.3f}"
        f"  false alarms {false_alarms:.1%}  passed wrongly {passed:.0%}"
        f"  no verdict {1 - given.mean():.1%}"
        f"  balanced {np.mean(recalls):.3f}"
        f"  unsupported {chances.mean():.0%}, by people {1 - truth.mean():.0%}",
        flush=True,
    )


def test(judge: Model, folder: Path, names: list[str]) -> None:
    for name in names or TEST_SETS:
        rows = sample(folder, name)
        for row, found in zip(rows, check_support(judge, predictions(rows)), strict=True):
            row["found"] = found
        report(name, rows)
        languages = grouped(rows, lambda row: row["language"])
        for language, of_language in sorted(languages.items()) if len(languages) > 1 else ():
            report(f"  {language}", of_language)


def shuffled(judge: Model, folder: Path, names: list[str]) -> None:
    """Supported replies, each against the passage of another row."""
    for name in names or ("q2", "summedits"):
        groups = by_passage([row for row in sample(folder, name) if row["supported"]])
        own = [group[0] for group in groups[:60]]
        passages = sorted((group[0]["context"] for group in groups), key=len)[:3]
        rows = [row | {"context": passages[n % 3]} for n, row in enumerate(own)]
        rows = [row for row, was in zip(rows, own, strict=True) if row["context"] != was["context"]]
        verdicts = [each.supported for each in check_support(judge, predictions(rows))]
        print(f"{name}: {verdicts.count(False)} of {len(rows)} unsupported", end=", ")
        print(f"{verdicts.count(None)} with no verdict", flush=True)


def speed(name: str, folder: Path) -> None:
    """Five replies to one passage of 300 words, against one."""
    groups = by_passage(read(folder / "test" / "summedits.jsonl"))
    rows = max(groups, key=lambda group: len(group[0]["context"]))
    words = " ".join(group[0]["context"] for group in [rows, *groups]).split()
    seconds = {1: [], 5: []}
    with Run(RunOptions(cache=False)) as run:
        judge = run.model(name)
        check_support(judge, predictions(rows[:1]))  # loads it, and sets its scale
        for turn in range(3):
            for count, times in seconds.items():
                passage = f"Note {turn}{count}. " + " ".join(words[:300])
                replies = predictions([row | {"context": passage} for row in rows[:count]])
                started = time.perf_counter()
                check_support(judge, replies)
                times.append(time.perf_counter() - started)
    one, five = map(statistics.median, seconds.values())
    print(f"one reply {one:.1f} s, five {five:.1f} s: {five / one:.2f} times as long")


def main() -> None:
    task, folder, *more = sys.argv[1:]
    name, *names = more or ["smollm3-3b"]
    if task == "speed":
        return speed(name, Path(folder))
    with Run(RunOptions()) as run:
        if task == "fit":
            fit(run.model(name), Path(folder))
        else:
            {"test": test, "shuffled": shuffled}[task](run.model(name), Path(folder), names)


if __name__ == "__main__":
    main()
