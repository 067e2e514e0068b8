"""Results of every method from scripted models, with a marker in all that a user supplies."""

import json
import zlib

import offline_eval
from offline_eval.api.run import Run
from offline_eval.engine.model import Usage
from tests.scripted import ScriptedModel

MARKER = "zq7secret"
HOSTILE = f"=1+1 </script><img src=x onerror=alert(1)> [b]{{x}} \\input|%& {MARKER}"


def script(name):
    """Replies that quote the prompt's private text, and differ by model."""

    def reply(request):
        prompt = request.messages[-1].content
        chance = zlib.crc32(f"{name}{prompt}{getattr(request, 'seed', 0)}".encode())
        if hasattr(request, "layers"):
            return [zlib.crc32(f"{chance}{request.text}{n}".encode()) / 2**32 for n in range(48)]
        if hasattr(request, "candidates"):
            return {request.candidates[chance % len(request.candidates)]: 0.9}
        if request.grammar:
            return f'"{MARKER}" - accuracy/mistranslation - major\n'
        if "errors" in prompt:
            return f'Major:\nstyle/{MARKER} - "{MARKER}"\n'
        return f" {chance % 100}% {MARKER} {'x' * (chance % 7)}"

    return reply


def use_scripted_models(monkeypatch):
    def open_scripted(run, info):
        model = ScriptedModel(script(info.name), info.name)
        model.usage = Usage(100, 0, 2.0)
        model.build = "scripted"
        run._models.append(model)
        return model

    monkeypatch.setattr(
        "offline_eval.api.run.chat_model", lambda n, _: ScriptedModel(None, str(n)).info
    )
    monkeypatch.setattr(Run, "open", open_scripted)


def every_result(folder, marker=MARKER, text=HOSTILE):
    def write(name, content):
        path = folder / f"{marker}-{name}"
        lines = (each if isinstance(each, str) else json.dumps(each) for each in content)
        path.write_text("\n".join(lines), "utf-8")
        return path

    numbers = range(1, 31)
    lines = [f"{text}, sentence {n} of this long text." for n in numbers]
    source, reference = write("src.txt", lines), write("ref.txt", [f"{x} ref" for x in lines])
    systems = [write(f"{name}.txt", [f"{x} {name}" for x in lines]) for name in "abc"]
    common = {"languages": "de-en", "docs": write("docs", [f"{marker}{n % 2}" for n in numbers])}
    models, topics = ["small", f"{marker}-middle", "large"], [f"{marker} one", f"{marker} two"]
    rows = [
        {"question": f"{text} {n}?", "answer": f"{marker} yes", "topic": topics[n % 2], marker: 1}
        for n in numbers
    ]
    options = {"options": [f"{marker} yes", f"{marker} no"], "id": marker}
    choices = write("choices.jsonl", [row | options for row in rows])
    given = [
        row | {"prediction": f"{marker} no", "response": marker, "human": True} for row in rows
    ]
    wide = [
        {"id": f"{marker}{n}", "source": line, f"{marker} note": text}
        | {f"{marker} a": f"{marker} 9{n}", f"{marker} b": f"{line} <{marker}>"}
        for n, line in enumerate(lines)
    ]
    results = {
        "gemba": offline_eval.gemba(
            "small", source, systems, reference, baseline=systems[0].stem, **common
        ),
        "gemba-paper": offline_eval.gemba(
            "large", source, systems, reference, scoring="paper", **common
        ),
        "mqm": offline_eval.gemba("small", source, systems, prompt="mqm", **common),
        "mqm-template": offline_eval.gemba(
            "small",
            source,
            systems,
            prompt="mqm",
            template=write("t.txt", [f"{marker} errors {{target_seg}}"]),
            **common,
        ),
        "lint": offline_eval.lint(
            data=write("wide.jsonl", wide),
            glossary=[{"source": marker, "target": f"{marker} term"}],
        ),
        "wide": offline_eval.gemba("small", data=write("wide.jsonl", wide), languages="de-en"),
        "check-judge": offline_eval.check_judge("small", source, reference, languages="de-en"),
        "dispersion": offline_eval.dispersion(models, topics, n=8),
        "question": offline_eval.dispersion(models, question=text, n=4, references=source),
        "responses": offline_eval.dispersion(responses=source),
        "qa": offline_eval.qa(write("qa.jsonl", rows), models, judge="large", calibration="stated"),
        "grade": offline_eval.grade(
            write("g.jsonl", [{k: v for k, v in r.items() if k != "response"} for r in given]),
            judge="large",
        ),
        "choice": offline_eval.choice(choices, models, rotate=True),
        "generated": offline_eval.choice(choices, "small", scoring="generate"),
        "scored": offline_eval.choice(responses=write("r.jsonl", [r | options for r in given])),
    }
    paths = {name: folder / f"{marker}-{name}.json" for name in results}
    for name, result in results.items():
        result.save(paths[name])
    human = write(
        "de-en.seg.score",
        [f"{s.stem}\t{n * i % 7}" for i, s in enumerate(systems) for n in numbers],
    )
    return results | {
        "meta": offline_eval.meta(human, paths["gemba"]),
        "fit": offline_eval.fit(
            human, "small", folder / f"{marker}.head", source=source, translations=systems, **common
        ),
        "fitted": offline_eval.gemba(
            "small", source, systems, head=folder / f"{marker}.head", **common
        ),
        "translate": offline_eval.translate(
            models,
            source,
            languages="de-en",
            reference=reference,
            judge="large",
            out_dir=folder / marker,
        ),
        "compare": offline_eval.compare([p for name, p in paths.items() if name != "lint"]),
        "changes": offline_eval.compare([paths["gemba"], paths["gemba-paper"]]),
        "validate": offline_eval.validate(
            [paths[name] for name in ("dispersion", "question", "choice")]
        ),
    }
