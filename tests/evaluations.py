"""A short run of every evaluating command, and a watch on the sockets that one opens."""

import subprocess

import numpy as np
import soundfile

from tests.conftest import ROOT

EXAMPLES = ROOT / "tests" / "data" / "examples"


def every_evaluation(folder, model, second=None):
    """In an order in which each finds the results of those before it."""
    soundfile.write(folder / "a.wav", np.sin(np.arange(8000)), 8000)
    table, labelled, human = folder / "t.csv", folder / "l.csv", folder / "de-en.seg.score"
    table.write_text("question,answer,prediction,a,b,topic,path\nSky?,blue,red,blue,red,art,a.wav")
    labelled.write_text("text,label\nyay,glad\nboo,sad\n")
    human.write_text("careful\t0\n" * 4 + "garbled\t-9\n" * 4)
    quiz = folder / "quiz.csv"
    quiz.write_text("question,answer,a,b\nSky?,blue,blue,red\n")
    line = folder / "line.de"
    line.write_text("Guten Morgen, wie geht es Ihnen heute?")
    rated = folder / "rated.csv"
    rows = (f"Satz {n},Line {n * n},{n % 3}" for n in range(10))
    rated.write_text("\n".join(["source,translation,human", *rows]))
    sample = folder / "sample.csv"
    sample.write_text("source,translation,human\nOpen,Schließen,1\nClose,Schließen,5\n")
    saved = {name: folder / f"{name}.json" for name in ("gemba", "dispersion", "choice")}
    texts = [
        "-m",
        model,
        "-l",
        "de-en",
        "-s",
        EXAMPLES / "source.de",
        "-r",
        EXAMPLES / "reference.en",
    ]
    systems = ["-t", EXAMPLES / "careful.en", EXAMPLES / "garbled.en"]
    models, judge = (
        ["-m", model, *(["-m", second] if second else [])],
        ["--judge", model, "--grader", "plain"],
    )
    return {
        "gemba": ["gemba", *texts, *systems, "--limit", "2", "-o", saved["gemba"]],
        "dispersion": [
            *("dispersion", *models, "--topic", "art", "-n", "4", "--max-tokens", "6"),
            *("--embedding", "sentence", "-o", saved["dispersion"]),
        ],
        "check-judge": ["check-judge", *texts, "--limit", "1"],
        "lint": ["lint", *texts[2:], *systems],
        "translate": ["translate", *texts[:4], "-s", line, "--out-dir", folder / "translated"],
        "divergence": ["divergence", "-m", model, "--against", model, "--text", line],
        "meta": ["meta", "--human", human, "--metric", saved["gemba"]],
        "fit": ["fit", rated, *texts[:4], "--no-prompted", "-o", folder / "a.head"],
        "triage": [
            *("triage", ROOT / "offline_eval/examples/recipes.de.po", "-m", model),
            *(
                "--head",
                folder / "a.head",
                "--calibrate",
                sample,
                "--major-at",
                "2",
                "--out-dir",
                folder / "triaged",
            ),
        ],
        "pick": ["pick", model, second or model, "--questions", quiz, "-q"],
        "qa": ["qa", table, "-m", model, *judge, "--max-tokens", "4"],
        "grade": ["grade", table, *judge],
        "choice": [
            "choice",
            table,
            *models,
            "--transcriber",
            "whisper-tiny",
            "-o",
            saved["choice"],
        ],
        "make-choices": [
            "make-choices",
            labelled,
            "-m",
            model,
            "--phrasings",
            "4",
            "-o",
            folder / "s.json",
        ],
        "show": ["show", saved["gemba"]],
        "compare": ["compare", *saved.values()],
        "validate": ["validate", saved["dispersion"], saved["choice"]],
        "report": ["report", *saved.values(), "-o", folder / "r.html"],
        "doctor": ["doctor"],
    }


def internet_calls(command, folder, prefix=(), env=None):
    """The network system calls of a command and its workers that name an internet family."""
    trace = folder / "trace"
    watch = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=%network", "-o", trace]
    done = subprocess.run([*prefix, *watch, *command], capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stderr
    return [line for line in trace.read_text().splitlines() if "AF_INET" in line]
