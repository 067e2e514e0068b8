"""`pick`, which runs other methods."""

import dataclasses
from collections.abc import Callable

from offline_eval.api.models import dispersion, divergence, translate
from offline_eval.api.questions import choice, qa
from offline_eval.api.run import Run, takes
from offline_eval.comparison.compare import compare
from offline_eval.engine.speeds import remembered
from offline_eval.errors import InputError, OfflineEvalError
from offline_eval.library.folders import usable_models
from offline_eval.methods.pick.options import PickOptions
from offline_eval.methods.pick.plan import (
    ChatCost,
    Step,
    estimated,
    joint_record,
    merged,
    plan_steps,
)
from offline_eval.readers.choices import has_options
from offline_eval.readers.in_memory import one_or_many
from offline_eval.results.notice import sentences
from offline_eval.results.result import AnyResult
from offline_eval.values.request import ModelInfo

_METHODS: dict[str, Callable[..., AnyResult]] = {
    "choice": choice,
    "qa": qa,
    "dispersion": dispersion,
    "translate": translate,
    "divergence": divergence,
}


@takes(PickOptions)
def pick(options: PickOptions) -> AnyResult:
    with Run(options) as run:
        usable = usable_models(one_or_many(options.models, "models"), run.find_model, run.notices)
        infos = run.find_models(usable)
        options = dataclasses.replace(options, topics=one_or_many(options.topics, "topics"))
        is_quiz = options.questions is not None and has_options(options.questions, run.files)
        if len(infos) < 2 or not plan_steps(infos, options, is_quiz):
            raise InputError(
                "There is nothing to compare. "
                "Give two models or more, and `topics`, `questions`, or `source` with `reference`. "
                + " ".join(sentences(run.notices))
            )
        costs = {info: cost for info in infos if (cost := _cost(info, run))}
        if len(costs) < 2:
            raise InputError(
                " ".join(["Fewer than two of the models load.", *sentences(run.notices)])
            )
        steps = plan_steps(list(costs), options, is_quiz)
        done = {name: _run_step(step, run) for name, step in steps.items()}
        result = estimated(done) if run.dry_run else merged(done, compare(done, run.seed), costs)
        run.complete(result)
        result.run |= joint_record(done)
        return result


def _cost(info: ModelInfo, run: Run) -> ChatCost | None:
    """None for a model that does not load."""
    process = run.open(info).process
    if run.progress:
        run.progress(f"{info.name}: timing", 0, 1)
    try:
        speed, memory = remembered(process, "chat", process.chat_cost, anew=not run.dry_run)
        return ChatCost(speed, int(memory))
    except OfflineEvalError as error:
        run.files.gap("unjudged", info.name, 1, f"Skipped {info.name}: {error}")
        return None
    finally:
        process.release()


def _run_step(step: Step, run: Run) -> AnyResult:
    keywords = {
        "models": list(map(run.as_argument, step.models)),
        **step.keywords,
        **vars(run.shared),
    }
    if step.against:
        keywords["against"] = run.as_argument(step.against)
    return _METHODS[step.method](**keywords)
