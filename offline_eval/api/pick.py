"""`pick`."""

from collections.abc import Callable, Sequence
from typing import Unpack

from offline_eval.api.choice import choice
from offline_eval.api.dispersion import dispersion
from offline_eval.api.divergence import divergence
from offline_eval.api.qa import qa
from offline_eval.api.result import Result, public, typed
from offline_eval.api.run import Run, RunOptions
from offline_eval.api.translate import translate
from offline_eval.comparison.pick import (
    ChatCost,
    Material,
    Step,
    estimated,
    joint_record,
    merged,
    plan_steps,
)
from offline_eval.engine.speeds import remembered
from offline_eval.errors import InputError, OfflineEvalError
from offline_eval.library.folders import usable_models
from offline_eval.readers.choices import has_options
from offline_eval.readers.in_memory import one_or_many
from offline_eval.readers.lines import Lines
from offline_eval.readers.text import File
from offline_eval.results.result import AnyEvaluation
from offline_eval.values.request import ModelInfo

_METHODS: dict[str, Callable[..., Result]] = {
    "choice": choice,
    "qa": qa,
    "dispersion": dispersion,
    "translate": translate,
    "divergence": divergence,
}


def pick(
    models: File | Sequence[File],
    *,
    topics: str | Sequence[str] | None = None,
    questions: File | None = None,
    system: File | None = None,
    template: File | None = None,
    source: Lines | None = None,
    reference: Lines | None = None,
    languages: str | None = None,
    judge: File | None = None,
    limit: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Say which model to keep, of these models or of the GGUF files in these folders.

    It runs what the arguments allow. `system`, `template` and `limit` are for the questions.
    """
    with Run(options) as run:
        usable = usable_models(one_or_many(models, "models"), run.find_model, run.warnings)
        infos = run.find_models(usable)
        material = Material(
            topics=one_or_many(topics, "topics"),
            questions=questions,
            questions_have_options=questions is not None and has_options(questions, run.files),
            source=source,
            reference=reference,
            languages=languages,
            judge=judge,
            limit=limit,
            system=system,
            template=template,
        )
        if len(infos) < 2 or not plan_steps(infos, material):
            raise InputError(
                "There is nothing to compare. "
                "Give two models or more, and `topics`, `questions`, or `source` with `reference`. "
                + " ".join(run.warnings)
            )
        costs = {info: cost for info in infos if (cost := _cost(info, run))}
        if len(costs) < 2:
            raise InputError(" ".join(["Fewer than two of the models load.", *run.warnings]))
        steps = plan_steps(list(costs), material)
        done = {name: _run_step(step, run, options) for name, step in steps.items()}
        result = run.complete(estimated(done) if run.dry_run else merged(done, costs, run.seed))
        result.run |= joint_record(done)
        return public(result)


def _cost(info: ModelInfo, run: Run) -> ChatCost | None:
    """None for a model that does not load."""
    process = run.open(info).process
    if run.progress:
        run.progress(f"{info.name}: timing", 0, 1)
    try:
        speed, memory = remembered(process, "chat", process.chat_cost, anew=not run.dry_run)
        return ChatCost(speed, int(memory))
    except OfflineEvalError as error:
        run.warnings.append(f"Skipped {info.name}: {error}")
        return None
    finally:
        process.release()


def _run_step(step: Step, run: Run, options: RunOptions) -> AnyEvaluation:
    keywords = {"models": list(map(run.as_argument, step.models)), **step.keywords, **options}
    if step.against:
        keywords["against"] = run.as_argument(step.against)
    return typed(_METHODS[step.method](**keywords))
