"""A rerun of `triage` after one string has changed, and the filter of a large report."""

import json
import tempfile
import time
from pathlib import Path

import offline_eval
from benchmarks.memory import watched
from tests.browser import open_page

MODEL = "smollm2-135m"
STRINGS = 5_000
REPORTED = 20_000
_FILTER = """input => {
    const started = performance.now();
    input.value = "datei 19";
    input.dispatchEvent(new Event("input"));
    return performance.now() - started;
}"""


def write_project(folder: Path, count: int) -> Path:
    folder.mkdir()
    for language, text in {"en": "File {}", "de": "Datei {}"}.items():
        messages = {f"key{n}": text.format(n) for n in range(count)}
        (folder / f"{language}.json").write_text(json.dumps(messages))
    return folder


def rerun(folder: Path) -> None:
    rated = [
        {"source": f"Line {n}", "translation": f"Zeile {n % 7}", "human": n % 3} for n in range(12)
    ]
    head = folder / "a.head"
    offline_eval.fit(rated, MODEL, head, languages="en-de", prompted=False)
    sample = folder / "sample.csv"
    sample.write_text("source,translation,human\nOpen,Zu,1\nClose,Zu,5\n")
    project = write_project(folder / "app", STRINGS)
    saved = folder / "result.json"
    arguments = ["triage", project, "-m", MODEL, "--head", head, "--calibrate", sample, "-o", saved]
    arguments += ["--major-at", "2"]
    watched(arguments)
    messages = json.loads((project / "de.json").read_bytes())
    (project / "de.json").write_text(json.dumps(messages | {"key7": f"Ordner {time.time()}"}))
    seconds, _ = watched(arguments)
    tokens = json.loads(saved.read_bytes())["run"]["tokens_decoded"]
    print(f"A rerun of {STRINGS:,} strings: {seconds:.1f} s, {tokens} tokens decoded", flush=True)


def filtering(folder: Path) -> None:
    result = offline_eval.triage(write_project(folder / "large", REPORTED))
    offline_eval.export(result, folder / "report.html")
    with open_page(folder / "report.html") as (page, _):
        milliseconds = page.get_by_role("searchbox").evaluate(_FILTER)
        print(f"A filter of {REPORTED:,}: {milliseconds:.0f} ms, {page.inner_text('output')}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rerun(Path(folder))
        filtering(Path(folder))


if __name__ == "__main__":
    main()
