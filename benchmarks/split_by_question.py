"""Split graded answers into a half to tune on and a half to report on, by alternate questions.

Usage: split_by_question.py GRADED.jsonl TUNE.jsonl REPORT.jsonl
"""

import json
import sys
from pathlib import Path


def main() -> None:
    source, *halves = map(Path, sys.argv[1:])
    lines = source.read_bytes().splitlines(keepends=True)
    questions = [json.loads(line)["question"] for line in lines]
    order = {question: index for index, question in enumerate(dict.fromkeys(questions))}
    for side, half in enumerate(halves):
        pairs = zip(lines, questions, strict=True)
        half.write_bytes(b"".join(line for line, question in pairs if order[question] % 2 == side))


if __name__ == "__main__":
    main()
