"""What `pick` runs, and how the results become one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from offline_eval.errors import InputError
from offline_eval.methods.dry_run import DryRunSettings
from offline_eval.methods.pick.decision import GENERAL_TEST, PickSettings
from offline_eval.methods.pick.general_test import WORDING
from offline_eval.methods.pick.options import PickOptions
from offline_eval.methods.pick.racing import FEWEST_ROUNDS, Outcome
from offline_eval.results.notice import Notice, caveat, sentence
from offline_eval.results.record import Cost, RunFacts
from offline_eval.results.result import AnyResult, Result
from offline_eval.results.table import Column, ModelRow, carried_caveats, rankings_of
from offline_eval.stats.grouping import grouped
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in
from offline_eval.text.words import duration
from offline_eval.values.request import ModelInfo

SHORTEST_RACE = "general test, if the models differ clearly"


class Step(NamedTuple):
    """A call of the public function `method`."""

    method: str
    models: Sequence[ModelInfo]
    keywords: dict[str, Any]
    # For `divergence`.
    against: ModelInfo | None = None


class ChatCost(NamedTuple):
    # A server may not tell.
    tokens_per_second: float | None
    memory: int | None


def wants_general_test(options: PickOptions) -> bool:
    """Dispersion decides nothing, so topics alone do not take its place."""
    data = options.questions, options.source, options.reference, options.languages
    is_wanted = all(each is None for each in data)
    if options.max_time is not None and not is_wanted:
        raise InputError("`max_time` is for the general test. To shorten your own, use `limit`.")
    return is_wanted


def plan_steps(
    models: Sequence[ModelInfo], options: PickOptions, has_options: bool
) -> dict[str, Step]:
    """`has_options` says whether the questions are of single choice."""
    steps = {}
    if (options.system or options.template) and not options.questions:
        raise InputError("`system` and `template` are for `questions`. Give those too.")
    if options.questions:
        steps["questions"] = _asking(models, options, has_options)
    if options.topics:
        steps["dispersion"] = Step("dispersion", models, {"topics": options.topics})
    if any(each is not None for each in (options.source, options.reference, options.languages)):
        steps["translation"] = _translating(models, options)
    own = [each for each in models if not each.served]
    for files in grouped(own, lambda m: (m.fingerprint or m.sha256, m.vocabulary_hash)).values():
        # Among the files of one model, the largest is taken for the best.
        best, *others = sorted(files, key=lambda info: -info.size)
        if others := [each for each in others if each.sha256 != best.sha256]:
            steps[f"divergence from {best.name}"] = Step("divergence", others, {}, against=best)
    return steps


def estimated(dry_runs: Mapping[str, AnyResult], time_limit: float) -> AnyResult:
    """A row for each step."""
    rows = {name: _total_cost(name, each.summary) for name, each in dry_runs.items()}
    reservations = {sentence(n): n for each in dry_runs.values() for n in each.reservations}
    notices = list(reservations.values())
    if race := rows.get(SHORTEST_RACE):
        one_round = race["seconds"] / FEWEST_ROUNDS
        race["seconds"] = min(race["seconds"], max(time_limit, one_round))
        notices.append(_about_the_limit(one_round, time_limit))
    return Result("dry-run", DryRunSettings(), list(rows.values()), [], notices)


def _about_the_limit(one_round: float, time_limit: float) -> Notice:
    limit = duration(time_limit)
    if one_round > time_limit:
        text = f"The first round always ends, and will take longer than the limit of {limit}."
        return caveat(text, "Fewer models take less time.")
    return caveat(f"Models that are close take longer, until the time is up ({limit}).")


def merged(
    results: Mapping[str, AnyResult],
    compared: AnyResult,
    costs: Mapping[ModelInfo, ChatCost],
    general: Outcome | None,
) -> AnyResult:
    """`compared` is the comparison of the `results`."""
    figures = {row["model"]: row["figures"] for row in compared.summary}
    rows = [
        ModelRow(
            model=info.name,
            sha256=info.sha256,
            size=info.size or None,
            quantization=info.quantization,
            tokens_per_second=cost.tokens_per_second and round(cost.tokens_per_second, 1),
            memory=cost.memory,
            figures=figures.get(info.name, {}),
        )
        for info, cost in costs.items()
    ]
    notices = carried_caveats(results)
    notices += [n for each in results.values() for n in each.notices if not n["undermines"]]
    measures = compared.settings.measures
    if general:
        name, unit, form, better, span = GENERAL_TEST
        column = Column(measure=name, better=better, form=form, paired=True, unit=unit, span=span)
        measures = [column, *measures]
        notices += general.notices
        for row in rows:
            row["figures"] = {name: general.cells[row["model"]], **row["figures"]}
            row["skills"] = general.skills[row["model"]]
    judges = (getattr(each.settings, "judge", None) for each in results.values())
    settings = PickSettings(
        sources=compared.settings.sources if results else "",
        files=compared.settings.files,
        measures=measures,
        general_test=short_hash(built_in(WORDING)) if general else None,
        changes=None,
        seed=compared.settings.seed,
        judge=next(filter(None, judges), None),
        parts=[each.signature for each in results.values()],
    )
    items = general.items if general else []
    return Result("pick", settings, rows, items, notices, rankings=rankings_of(rows, measures))


def joint_record(results: Sequence[AnyResult]) -> RunFacts:
    runs = [each.run for each in results]
    return RunFacts(
        tokens_decoded=sum(run["tokens_decoded"] for run in runs),
        reused=sum(run["reused"] for run in runs),
        inputs=list({file["name"]: file for run in runs for file in run["inputs"]}.values()),
        models=list({m["sha256"]: m for run in runs for m in run.get("models", [])}.values()),
        prompts={name: text for run in runs for name, text in run.get("prompts", {}).items()},
    )


def _asking(models: Sequence[ModelInfo], options: PickOptions, has_options: bool) -> Step:
    keywords: dict[str, Any] = {"data": options.questions, "limit": options.limit}
    keywords |= {"system": options.system, "template": options.template}
    if has_options:
        # By text, since the smallest models cannot use letters.
        scoring = None if any(each.served for each in models) else "text"
        return Step("choice", models, keywords | {"scoring": scoring})
    return Step("qa", models, keywords | {"judge": options.judge, "language": options.language})


def _translating(models: Sequence[ModelInfo], options: PickOptions) -> Step:
    can_score = options.reference is not None or options.judge is not None
    if options.source is None or options.languages is None or not can_score:
        raise InputError(
            "To compare translations, give `source`, `languages`, and `reference` or `judge`."
        )
    names = "source", "languages", "reference", "judge", "aligned"
    return Step("translate", models, {name: getattr(options, name) for name in names})


def _total_cost(step: str, costs: Sequence[Cost]) -> Cost:
    requests = sum(cost["requests"] for cost in costs)
    cached = sum(cost["requests"] * (cost["in_journal"] or 0) for cost in costs)
    return {
        "model": step,
        "in_journal": cached / max(1, requests),
        "memory": max((cost["memory"] for cost in costs), default=0),
        "requests": requests,
        "prompt_tokens": sum(cost["prompt_tokens"] for cost in costs),
        "reply_tokens": sum(cost["reply_tokens"] for cost in costs),
        "seconds": sum(cost["seconds"] for cost in costs),
    }
