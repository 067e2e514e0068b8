"""`pick`."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Unpack

from offline_eval.api.choice import choice
from offline_eval.api.dispersion import dispersion
from offline_eval.api.divergence import divergence
from offline_eval.api.qa import qa
from offline_eval.api.result import Result, public, typed
from offline_eval.api.run import Run, RunOptions
from offline_eval.api.translate import translate
from offline_eval.comparison.compare import carried_caveats, compare
from offline_eval.comparison.schema import ModelRow, PickSettings
from offline_eval.errors import InputError, OfflineEvalError
from offline_eval.library.header import split_parts
from offline_eval.methods.dry_run import DryRunSettings
from offline_eval.methods.verdict import grouped
from offline_eval.readers.choices import has_options
from offline_eval.readers.held import one_or_many
from offline_eval.readers.text import File
from offline_eval.readers.translations import Lines
from offline_eval.request import ModelInfo
from offline_eval.result import AnyEvaluation, Evaluation

# Each takes the options of a run.
Steps = dict[str, Callable[..., Result]]


def pick(
    models: File | Sequence[File],
    *,
    topics: str | Sequence[str] | None = None,
    questions: File | None = None,
    source: Lines | None = None,
    reference: Lines | None = None,
    languages: str | None = None,
    judge: File | None = None,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Say which model to keep, of these models or of the GGUF files in these folders.

    It runs what the arguments allow. `limit` takes a sample of the questions.
    """
    with Run(options) as run:
        infos = _usable(one_or_many(models, "models"), run)
        texts = [source, reference]

        def steps(chosen: Sequence[ModelInfo]) -> Steps:
            asked = _asked(
                [info.path for info in chosen],
                one_or_many(topics, "topics"),
                questions,
                judge,
                limit,
                run,
            )
            return asked | _translating(chosen, texts, languages, judge) | _diverging(chosen)

        if len(infos) < 2 or not steps(infos):
            raise InputError(
                "There is nothing to compare. "
                "Give two models or more, and `topics`, `questions`, or `source` with `reference`. "
                + " ".join(run.files.warnings)
            )
        costs = {info.sha256: cost for info in infos if (cost := _cost(info, run))}
        if len(infos := [info for info in infos if info.sha256 in costs]) < 2:
            raise InputError(" ".join(["Fewer than two of the models load.", *run.files.warnings]))
        done = {name: typed(step(**options)) for name, step in steps(infos).items()}
        result = run.complete(_plan(done) if run.dry_run else _merged(done, infos, costs, run))
        result.run["tokens_decoded"] = sum(each.run["tokens_decoded"] for each in done.values())
        result.run["reused"] = sum(each.run["reused"] for each in done.values())
        return public(result)


def _usable(given: Sequence[File], run: Run) -> list[ModelInfo]:
    wanted: list[File] = []
    for each in given:
        files = Path(each).rglob("*.gguf") if Path(each).is_dir() else None
        if files is None:
            if not Path(each).is_file():
                run.find_model(each)  # a mistyped name is an error, and no stray file
            wanted.append(each)
        else:
            wanted += sorted(
                {p.with_name(split_parts(p.name)[0]) for p in files if p.name[0] != "."}
            )
    found: dict[str, File] = {}
    for each in wanted:
        try:
            first = found.setdefault(run.find_model(each).sha256, each)
            if first != each:
                run.files.warnings.append(f"Skipped {each}, which is a copy of {first}.")
        except InputError as error:
            run.files.warnings.append(f"Skipped: {str(error).partition('. ')[0].rstrip('.')}.")
    return run.find_models(list(found.values()))


def _cost(info: ModelInfo, run: Run) -> tuple[float, int] | None:
    """Tokens a second, and memory. None for a model that does not load."""
    model = run.open(info)
    if run.progress:
        run.progress(f"{info.name}: timing", 0, 1)
    try:
        return model.process.chat_cost()
    except OfflineEvalError as error:
        run.files.warnings.append(f"Skipped {info.name}: {error}")
        return None
    finally:
        model.close()


def _asked(
    paths: list[Path],
    topics: list[str],
    questions: File | None,
    judge: File | None,
    limit: int | None,
    run: Run,
) -> Steps:
    steps: Steps = {}
    if questions and has_options(questions, run.files):
        # By text, since the smallest models cannot use letters.
        steps["questions"] = functools.partial(
            choice, questions, paths, scoring="text", limit=limit
        )
    elif questions and judge:
        steps["questions"] = functools.partial(qa, questions, paths, judge=judge, limit=limit)
    elif questions:
        raise InputError(
            f"{questions} has no options, so a `judge` must grade the answers. Give one."
        )
    if topics:
        steps["dispersion"] = functools.partial(dispersion, paths, topics)
    return steps


def _translating(
    infos: Sequence[ModelInfo], texts: list[Any], languages: str | None, judge: File | None
) -> Steps:
    source, reference = texts
    if source is None and reference is None and languages is None:
        return {}
    if source is None or languages is None or (reference is None and judge is None):
        raise InputError(
            "To compare translations, give `source`, `languages`, and `reference` or `judge`."
        )
    paths = [info.path for info in infos]
    return {
        "translation": functools.partial(
            translate, paths, source, languages=languages, reference=reference, judge=judge
        )
    }


def _diverging(infos: Sequence[ModelInfo]) -> Steps:
    """Among the files of one model, the largest is taken for the best."""
    steps: Steps = {}
    for files in grouped(infos, lambda i: (i.fingerprint or i.sha256, i.vocabulary_hash)).values():
        best, *others = sorted(files, key=lambda info: -info.size)
        if others:
            paths = [info.path for info in others]
            steps[f"divergence from {best.name}"] = functools.partial(divergence, paths, best.path)
    return steps


def _plan(done: dict[str, AnyEvaluation]) -> AnyEvaluation:
    rows = [
        {
            "model": name,
            "in_journal": sum(r["requests"] * (r["in_journal"] or 0) for r in each.summary)
            / max(1, sum(r["requests"] for r in each.summary)),
            "memory": max(row["memory"] for row in each.summary),
            **{
                key: sum(row[key] for row in each.summary)
                for key in ("requests", "prompt_tokens", "reply_tokens", "seconds")
            },
        }
        for name, each in done.items()
    ]
    return Evaluation("dry-run", DryRunSettings(), rows, [])


def _merged(
    done: dict[str, AnyEvaluation],
    infos: Sequence[ModelInfo],
    costs: dict[str, tuple[float, int]],
    run: Run,
) -> AnyEvaluation:
    compared = compare(done, run.seed)
    figures = {row["sha256"]: row["figures"] for row in compared.summary}
    rows = [
        ModelRow(
            model=info.name,
            sha256=info.sha256,
            size=info.size,
            quantization=info.quantization,
            tokens_per_second=round(costs[info.sha256][0], 1),
            memory=costs[info.sha256][1],
            figures=figures.get(info.sha256, {}),
        )
        for info in infos
    ]
    notices = carried_caveats(done) + [
        n for each in done.values() for n in each.notices if not n["undermines"]
    ]
    settings = dataclasses.replace(PickSettings(**vars(compared.settings)), changes=None)
    return Evaluation("pick", settings, rows, [], notices)
