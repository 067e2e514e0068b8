import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from offline_eval.cli import options, output


@options.with_shared_options
def gemba(
    shared: options.WithEngine,
    model: options.Model,
    languages: options.Languages,
    source: Annotated[
        Path | None,
        Option("--source", "-s", metavar="FILE", help="The source text, one segment per line."),
    ] = None,
    translations: Annotated[
        list[Path] | None,
        Option(
            "--translations", "-t", metavar="FILE...", help="The translations: one file per system."
        ),
    ] = None,
    reference: Annotated[
        Path | None,
        Option("--reference", "-r", metavar="FILE", help="A human translation to compare with."),
    ] = None,
    data: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="A table, instead of -s, -t and -r. Its columns are source and translation, and "
            "optionally reference, system, segment and domain.",
        ),
    ] = None,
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
            help="For --until: a difference too small to matter.",
            show_default="1% of the scale",
        ),
    ] = None,
    max_time: Annotated[
        str | None,
        Option(metavar="TIME", help="Stop after this long, as in 20m, with what is done."),
    ] = None,
    worst: options.Worst = 0,
    segments: options.Segments = None,
    limit: options.Limit = None,
) -> None:
    """Have a model score translations, and rank the systems."""
    result = output.evaluate("gemba", **locals())
    if result.method != "gemba" or shared.quiet or shared.no_text or template or head:
        return
    if not result.run["judge_check"] and source and reference:
        check = ["offline-eval", "check-judge", "-m", model, "-l", languages, "--limit", "30"]
        given = {"-s": source, "-r": reference, "--prompt": prompt, "--scoring": scoring}
        check += [str(word) for flag, value in given.items() if value for word in (flag, value)]
        output.say(f"To test this judge: {shlex.join(check)}")
    if not (scoring or prompt) and _has_head(model, shared.raw):
        output.say("This model has a fitted head, which is faster: add --scoring fitted.")


def _has_head(model: str, raw: bool) -> bool:
    from offline_eval.library.find import chat_model
    from offline_eval.library.heads import shipped_head

    return shipped_head(chat_model(model, raw), reference=True) is not None
