"""Which model translates best, if anything has ranked them."""

from offline_eval.methods.gemba.trust import judge_caveats
from offline_eval.methods.translate.ranking import shared_scores
from offline_eval.methods.translate.schema import Translation
from offline_eval.methods.verdict import Figure, Measure, Verdict, conclude, rank
from offline_eval.text.words import counted, listing


def figures(result: Translation) -> list[Figure]:
    settings = result.settings
    if not settings.metric:
        return []
    measure = Measure(f"{settings.metric} {settings.pair}", "segment", ".2f", span=settings.span)
    scores = shared_scores(result.items)
    return [
        Figure(
            r["model"],
            measure,
            r["score"],
            r["ci"],
            r["n"],
            settings.conditions(),
            scores.get(r["model"]),
            chance=settings.chance,
        )
        for r in result.summary
    ]


def verdict(result: Translation) -> Verdict:
    settings = result.settings
    found = figures(result)
    if not found:
        models = listing([row["model"] for row in result.summary])
        done = f"{models} translated {counted(settings.segments, 'segment')}."
        return Verdict([f"{done} With no judge and no reference, nothing was scored."])
    cells = rank({each.subject: each for each in found})
    caveats = []
    if settings.judge:
        caveats = judge_caveats(settings.judge["name"], settings.pair, result.run)
    return Verdict(conclude(cells, found[0].measure), caveats, {"": cells})
