import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from offline_eval.cli import options, output
from offline_eval.errors import InputError


@options.with_shared_options
def gemba(
    shared: options.WithEngine,
    model: options.Model,
    languages: options.StatedLanguages = None,
    source: options.Source = None,
    translations: options.Translations = None,
    reference: options.References = None,
    data: options.Data = None,
    systems: options.Systems = None,
    prompt: options.Prompt = None,
    scoring: options.Scoring = None,
    head: options.Head = None,
    template: options.Template = None,
    docs: Annotated[
        Path | None, Option(metavar="FILE", help="Each segment's domain, one per line.")
    ] = None,
    baseline: options.Baseline = None,
    until: Annotated[
        str | None,
        Option(
            metavar="QUESTION",
            help="Stop once this is settled: best, baseline (with --baseline) or ranking.",
        ),
    ] = None,
    tolerance: Annotated[
        float | None,
        Option(
            metavar="POINTS",
            help="A difference too small to matter. With it, a gate must rule out a larger loss.",
            show_default="1% of the scale",
        ),
    ] = None,
    max_time: Annotated[
        str | None,
        Option(metavar="TIME", help="Stop after this long, as in 20m, with what is done."),
    ] = None,
    worst: options.Worst = 0,
    glossary: options.Glossary = None,
    review: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write an xlsx workbook of translations for a person to rate."),
    ] = None,
    fail_if_worse: Annotated[
        bool,
        Option("--fail-if-worse", help="Exit with 3 if a system may be worse than --baseline."),
    ] = False,
    segments: options.Segments = None,
    limit: options.Limit = None,
) -> None:
    """Have a model score translations, and rank the systems."""
    parameters = {name: value for name, value in locals().items() if name != "fail_if_worse"}
    if fail_if_worse and not baseline:
        raise InputError("--fail-if-worse needs a --baseline to compare with.")
    if fail_if_worse and baseline:
        from offline_eval.readers.translations.gating import check_can_compare

        check_can_compare(*output.translation_files(parameters, shared), baseline)
    result = output.evaluate("gemba", **parameters)
    if result.method != "gemba":
        return
    if not (shared.quiet or shared.no_text or template or head):
        if not result.run["judge_check"]:
            output.say(f"To test this judge: {_check_command(parameters)}")
        if not (scoring or prompt) and _has_head(model, shared.raw):
            output.say("This model has a fitted head, which is faster: add --scoring fitted.")
    if fail_if_worse:
        from offline_eval.api.result import typed
        from offline_eval.methods.gemba.gate import gate

        output.end_gate(*gate(typed(result)))


def _check_command(parameters: dict[str, Any]) -> str:
    names = {"-m": "model", "-l": "languages", "-s": "source", "-r": "reference", "--data": "data"}
    names |= {"--system": "systems", "--prompt": "prompt", "--scoring": "scoring"}
    if not (parameters["source"] and parameters["reference"]):
        names["-t"] = "translations"
    shared = parameters["shared"]
    given = {flag: parameters[name] for flag, name in names.items()}
    given |= {"--sheet": shared.sheet, "--encoding": shared.encoding, "--limit": 30}
    words = ["offline-eval", "check-judge", *(["--raw"] if shared.raw else [])]
    for flag, one_or_more in given.items():
        values = one_or_more if isinstance(one_or_more, list) else [one_or_more]
        for value in filter(None, values):
            words += [flag, str(value)]
    return shlex.join(words)


def _has_head(model: str, raw: bool) -> bool:
    from offline_eval.api.run import Run
    from offline_eval.library.heads import shipped_head

    return shipped_head(Run({"raw": raw}).find_model(model), reference=True) is not None
