"""`pick`, which runs other methods."""

import dataclasses
from collections.abc import Callable

from offline_eval.api.models import dispersion, divergence, translate
from offline_eval.api.questions import choice, qa
from offline_eval.api.run import Run, takes
from offline_eval.comparison.compare import compare
from offline_eval.engine.served.chat import RefusedError
from offline_eval.engine.served.model import ServedModel
from offline_eval.engine.speeds import remembered
from offline_eval.errors import InputError, OfflineEvalError
from offline_eval.library.find import installed
from offline_eval.library.folders import usable_models
from offline_eval.methods.pick.options import PickOptions
from offline_eval.methods.pick.plan import (
    SHORTEST_RACE,
    ChatCost,
    Step,
    estimated,
    joint_record,
    merged,
    plan_steps,
    wants_general_test,
)
from offline_eval.methods.pick.racing import race, rehearse
from offline_eval.readers.choices import has_options
from offline_eval.readers.in_memory import one_or_many
from offline_eval.results.notice import sentences
from offline_eval.results.result import AnyResult
from offline_eval.values.deadline import Deadline
from offline_eval.values.request import ModelInfo

_USUAL_TIME = "15m"
_METHODS: dict[str, Callable[..., AnyResult]] = {
    "choice": choice,
    "qa": qa,
    "dispersion": dispersion,
    "translate": translate,
    "divergence": divergence,
}


@takes(PickOptions)
def pick(options: PickOptions) -> AnyResult:
    is_general = wants_general_test(options)
    deadline = Deadline(
        _USUAL_TIME if options.max_time is None else options.max_time, options.progress
    )
    with Run(dataclasses.replace(options, progress=deadline.report)) as run:
        given = run.listed(options.models) or [
            each.name for each in installed() if each.kind == "gguf"
        ]
        usable = usable_models(given, run.find_model, run.notices, skips_names=not options.models)
        infos = run.find_models(usable)
        options = dataclasses.replace(options, topics=one_or_many(options.topics, "topics"))
        is_quiz = options.questions is not None and has_options(options.questions, run.files)
        plan_steps(infos, options, is_quiz)
        costs = {info: cost for info in infos if len(infos) > 1 and (cost := _cost(info, run))}
        if len(costs) < 2:
            text = "There is nothing to compare. Give two models or more that load."
            raise InputError(" ".join([text, *sentences(run.notices)]))
        steps = plan_steps(list(costs), options, is_quiz)
        general = None
        done = {}
        if is_general and run.dry_run:
            done[SHORTEST_RACE] = _rehearsed(list(costs), run)
        elif is_general:
            general = race(list(map(run.open, costs)), run.seed, deadline)
        done |= {name: _run_step(step, run) for name, step in steps.items()}
        result = (
            estimated(done, deadline.seconds)
            if run.dry_run
            else merged(done, compare(done, run.seed), costs, general)
        )
        run.complete(result)
        result.run |= joint_record([result, *done.values()])
        return result


def _rehearsed(models: list[ModelInfo], run: Run) -> AnyResult:
    with Run(run.shared) as own:
        rehearse(own.models(list(map(run.as_argument, models))), own.seed)
        return own.estimate()


def _cost(info: ModelInfo, run: Run) -> ChatCost | None:
    """None for a model that does not load."""
    model = run.open(info)
    if run.progress:
        run.progress(f"{info.name}: timing", 0, 1)
    try:
        if isinstance(model, ServedModel):
            return ChatCost(model.tokens_a_second(), None)
        process = model.process
        speed, memory = remembered(process, "chat", process.chat_cost, anew=not run.dry_run)
        return ChatCost(speed, int(memory))
    except OfflineEvalError as error:
        if info.served and not isinstance(error, RefusedError):  # it is the server that failed
            raise
        run.files.gap("unjudged", info.name, 1, f"Skipped {info.name}: {error}")
        return None
    finally:
        model.close()


def _run_step(step: Step, run: Run) -> AnyResult:
    keywords = {
        "models": list(map(run.as_argument, step.models)),
        **step.keywords,
        **vars(run.shared),
    }
    if step.against:
        keywords["against"] = run.as_argument(step.against)
    return _METHODS[step.method](**keywords)
