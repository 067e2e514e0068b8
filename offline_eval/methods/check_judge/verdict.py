"""Whether the judge is fit."""

from collections.abc import Iterator

from offline_eval.methods.check_judge.schema import JudgeCheck
from offline_eval.methods.gemba.trust import fitness
from offline_eval.methods.verdict import Figure, Measure, Outcome, Verdict, means
from offline_eval.results.notice import sentence


def figures(result: JudgeCheck) -> list[Figure]:
    settings = result.settings
    pooled = result.summary[0]
    scores = means((item["segment"], item["detected"]) for item in result.items)
    measure = Measure(f"damage detected, {settings.pair}", "segment")
    terms = settings.conditions("model") | {"seed": settings.seed}
    share = pooled["detected"], pooled["ci"], settings.segments
    return [Figure(settings.model["name"], measure, *share, terms, scores)]


def outcomes(result: JudgeCheck) -> Iterator[Outcome]:
    for item in result.items:
        place = (item["segment"], item["damage"])
        texts = (item["reference"], item["damaged"])
        yield Outcome("", place, float(item["detected"]), *texts)


def verdict(result: JudgeCheck) -> Verdict:
    settings = result.settings
    return Verdict([sentence(fitness(settings.model["name"], settings.pair, result.summary[0]))])
