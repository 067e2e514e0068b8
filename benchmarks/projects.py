"""How the time of `lint` grows with a project's files, and with its strings."""

import statistics
import tempfile
import timeit
from pathlib import Path

import offline_eval

RUNS = 5


def seconds(files: int, strings: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(files):
            for ending, words in (("", "Keep {0} of"), ("_de", "Behalte {0} von")):
                lines = [f"key{n}={words} {number}{n}\n" for n in range(strings)]
                Path(folder, f"part{number}{ending}.properties").write_text("".join(lines))
        times = timeit.repeat(lambda: offline_eval.lint(data=folder), number=1, repeat=RUNS)
    return statistics.median(times)


def main() -> None:
    for title, small, large in (
        ("files", (50, 20), (500, 20)),
        ("strings", (2, 1000), (2, 10_000)),
    ):
        before, after = seconds(*small), seconds(*large)
        print(
            f"Ten times the {title}: {before:.2f} s and {after:.2f} s, {after / before:.1f} times"
        )


if __name__ == "__main__":
    main()
