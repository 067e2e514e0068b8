"""What `pick` runs, and how the results become one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from offline_eval.comparison.compare import carried_caveats, compare
from offline_eval.comparison.schema import ModelRow, PickSettings
from offline_eval.errors import InputError
from offline_eval.methods.dry_run import DryRunSettings
from offline_eval.methods.verdict import grouped
from offline_eval.results.result import AnyEvaluation, Cost, Evaluation, RunFacts
from offline_eval.values.request import ModelInfo


class Material(NamedTuple):
    """What the user has brought to tell the models apart."""

    topics: list[str]
    questions: Any
    questions_have_options: bool
    source: Any
    reference: Any
    languages: str | None
    judge: Any
    limit: int | None
    system: Any = None
    template: Any = None


class Step(NamedTuple):
    """A call of the public function `method`."""

    method: str
    models: Sequence[ModelInfo]
    keywords: dict[str, Any]
    # For `divergence`.
    against: ModelInfo | None = None


class ChatCost(NamedTuple):
    tokens_per_second: float
    memory: int


def plan_steps(models: Sequence[ModelInfo], material: Material) -> dict[str, Step]:
    steps = {}
    if (material.system or material.template) and not material.questions:
        raise InputError("`system` and `template` are for `questions`. Give those too.")
    if material.questions:
        steps["questions"] = _asking(models, material)
    if material.topics:
        steps["dispersion"] = Step("dispersion", models, {"topics": material.topics})
    if any(each is not None for each in (material.source, material.reference, material.languages)):
        steps["translation"] = _translating(models, material)
    for files in grouped(models, lambda m: (m.fingerprint or m.sha256, m.vocabulary_hash)).values():
        # Among the files of one model, the largest is taken for the best.
        best, *others = sorted(files, key=lambda info: -info.size)
        if others:
            steps[f"divergence from {best.name}"] = Step("divergence", others, {}, against=best)
    return steps


def estimated(dry_runs: Mapping[str, AnyEvaluation]) -> AnyEvaluation:
    """A row for each step."""
    rows = [_total_cost(name, each.summary) for name, each in dry_runs.items()]
    return Evaluation("dry-run", DryRunSettings(), rows, [])


def merged(
    results: Mapping[str, AnyEvaluation], costs: Mapping[ModelInfo, ChatCost], seed: int
) -> AnyEvaluation:
    compared = compare(results, seed)
    figures = {row["sha256"]: row["figures"] for row in compared.summary}
    rows = [
        ModelRow(
            model=info.name,
            sha256=info.sha256,
            size=info.size,
            quantization=info.quantization,
            tokens_per_second=round(cost.tokens_per_second, 1),
            memory=cost.memory,
            figures=figures.get(info.sha256, {}),
        )
        for info, cost in costs.items()
    ]
    notices = carried_caveats(results)
    notices += [n for each in results.values() for n in each.notices if not n["undermines"]]
    judges = (getattr(each.settings, "judge", None) for each in results.values())
    settings = PickSettings(
        sources=compared.settings.sources,
        files=compared.settings.files,
        measures=compared.settings.measures,
        changes=None,
        seed=seed,
        judge=next(filter(None, judges), None),
        parts=[each.signature for each in results.values()],
    )
    return Evaluation("pick", settings, rows, [], notices)


def joint_record(results: Mapping[str, AnyEvaluation]) -> RunFacts:
    runs = [each.run for each in results.values()]
    return RunFacts(
        tokens_decoded=sum(run["tokens_decoded"] for run in runs),
        reused=sum(run["reused"] for run in runs),
        inputs=list({file["name"]: file for run in runs for file in run["inputs"]}.values()),
        models=list({m["sha256"]: m for run in runs for m in run.get("models", [])}.values()),
        prompts={name: text for run in runs for name, text in run.get("prompts", {}).items()},
    )


def _asking(models: Sequence[ModelInfo], material: Material) -> Step:
    keywords = {"data": material.questions, "limit": material.limit}
    keywords |= {"system": material.system, "template": material.template}
    if material.questions_have_options:
        # By text, since the smallest models cannot use letters.
        return Step("choice", models, keywords | {"scoring": "text"})
    if not material.judge:
        raise InputError(
            f"{material.questions} has no options, so a `judge` must grade the answers. Give one."
        )
    return Step("qa", models, keywords | {"judge": material.judge})


def _translating(models: Sequence[ModelInfo], material: Material) -> Step:
    can_score = material.reference is not None or material.judge is not None
    if material.source is None or material.languages is None or not can_score:
        raise InputError(
            "To compare translations, give `source`, `languages`, and `reference` or `judge`."
        )
    names = "source", "languages", "reference", "judge"
    return Step("translate", models, {name: getattr(material, name) for name in names})


def _total_cost(step: str, costs: Sequence[Cost]) -> Cost:
    requests = sum(cost["requests"] for cost in costs)
    cached = sum(cost["requests"] * (cost["in_journal"] or 0) for cost in costs)
    return {
        "model": step,
        "in_journal": cached / max(1, requests),
        "memory": max(cost["memory"] for cost in costs),
        "requests": requests,
        "prompt_tokens": sum(cost["prompt_tokens"] for cost in costs),
        "reply_tokens": sum(cost["reply_tokens"] for cost in costs),
        "seconds": sum(cost["seconds"] for cost in costs),
    }
