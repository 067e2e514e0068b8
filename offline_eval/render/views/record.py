"""How a result was made, for a reader who must check it."""

from collections.abc import Iterator

from offline_eval.results.result import AnyEvaluation


def record(result: AnyEvaluation) -> list[tuple[str, str]]:
    """Each fact with its name. Earlier releases kept none of them."""
    return [(name, text) for name, text in _facts(result) if text]


def _facts(result: AnyEvaluation) -> Iterator[tuple[str, str | None]]:
    run = result.run
    if "time" not in run:
        return
    yield "Time", run["time"]
    yield "Command", run.get("command")
    yield "Program", f"offline-eval {result.settings.version}"
    yield "CPU", run.get("cpu")
    if engine := result.settings.engine:
        build = f"llama-cpp-python {engine['llama-cpp-python']}, build {engine.get('build')}"
        yield "llama.cpp", "\n".join([build, ", ".join(run.get("build_features", []))])
    for file in run.get("inputs", []):
        yield "Input", f"{file['name'] or 'a file'}\nSHA-256 {file['sha256']}"
    for model in run.get("models", []):
        origin = " at ".join(filter(None, (model["repository"], model["revision"])))
        lines = [model["name"], origin, f"SHA-256 {model['sha256']}"]
        yield "Model", "\n".join(filter(None, lines))
    for signature in getattr(result.settings, "parts", []):
        yield "Part", signature
    for name, prompt in run.get("prompts", {}).items():
        yield f"Prompt: {name}", prompt
