"""What a result shows, in a few plain sentences that claim no more than its tests do."""

from collections.abc import Callable, Sequence

from offline_eval.dataset import TOTAL
from offline_eval.render.comparison import variant_name
from offline_eval.render.dispersion import topic_finding
from offline_eval.render.meta import metric_finding
from offline_eval.render.sheet import interval, number
from offline_eval.result import Result, Row, counted, listing

_TOPICS_SPELLED_OUT = 3


def findings(result: Result) -> list[str]:
    return _FINDINGS.get(result.method, lambda _: [])(result)


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _gemba(result: Result) -> list[str]:
    settings = result.settings
    judge, best = settings["model"]["name"], result.summary[0]
    if best["score"] is None:
        return [f"{judge} gave no valid score."]
    start = f"Judged by {judge} on {counted(settings['segments'], 'segment')} of {settings['pair']}"
    score = f"{number(best['score'], '.1f')} on a scale from {interval(settings['scale'], 'd')}"
    level = [row["system"] for row in result.summary[1:] if row["cluster"] == best["cluster"]]
    finding = f"{start}, {best['system']} scores {score}."
    if len(result.summary) > 1:
        rest = (
            f"The test sets no clear line between it and {_and(level)}."
            if level
            else "It beats all others."
        )
        finding = f"{start}, {best['system']} scores highest: {score}. {rest}"
    checked = result.run.get("judge_check")
    return [
        finding,
        checked["verdict"] if checked else f"{judge} is untested as a judge of this pair.",
    ]


def _dispersion(result: Result) -> list[str]:
    first = [row for row in result.summary if row["embedding"] == result.summary[0]["embedding"]]
    topics = list(dict.fromkeys(row["topic"] for row in first))
    if len({row["model"] for row in first}) == 1:
        counts = listing([f"{row['dispersion']} on {row['topic']}" for row in first])
        return [
            f"The response dispersion of {first[0]['model']} is {counts}. A count means something "
            "only beside another model's."
        ]
    groups = [[row for row in first if row["topic"] == topic] for topic in topics]
    if len(topics) <= _TOPICS_SPELLED_OUT:
        return [f"On {own[0]['topic']}: {topic_finding(own)}" for own in groups if len(own) > 1]
    lowest = [next((row["model"] for row in own if not row["flag"]), None) for own in groups]
    wins = sorted(((lowest.count(model), model) for model in set(lowest) if model), reverse=True)
    tally = _and([f"{model} on {count}" for count, model in wins] or ["no model"])
    return [f"Of {len(topics)} topics, the lowest response dispersion is that of {tally}."]


def _factuality(result: Result) -> list[str]:
    judge = result.settings["judge"]["name"]
    sentences = []
    for row in (row for row in result.summary if row["topic"] == TOTAL):
        sentence = (
            f"Graded by {judge}, {row['model']} is right on {row['correct']:.0%} of "
            f"{counted(row['n'], 'question')} ({interval(row['correct_ci'], '.0%')}), and wrong on "
            f"{row['incorrect']:.0%}."
        )
        if (ece := row.get("calibration", {}).get("ece")) is not None:
            sentence += f" Its confidence is off by {100 * ece:.0f} points on average."
        if "agreement" in row:
            sentence += f" The grader agrees with people on {row['agreement']:.0%} of the answers."
        sentences.append(sentence)
    return sentences


def _choice(result: Result) -> list[str]:
    totals = [row for row in result.summary if row["level"] == "total"]
    best = max(totals, key=lambda row: row["accuracy"])
    above = "above" if best["ci"][0] > best["chance"] else "not shown to be above"
    sentence = (
        f"{best['model']} answers {best['accuracy']:.0%} of {counted(best['n'], 'question')} "
        f"rightly ({interval(best['ci'], '.0%')}), which is {above} the {best['chance']:.0%} of "
        "guessing."
    )
    tests = {
        other if row is best else row["model"]: test["p"]
        for row in totals
        for other, test in row.get("against", {}).items()
        if best["model"] in (row["model"], other)
    }
    if level := [model for model, p in tests.items() if p >= 0.05]:
        return [f"{sentence} It is highest, but cannot be told from {_and(level)}."]
    return [sentence + f" It beats {_and(list(tests) or [''])}." * bool(tests)]


def _compare(result: Result) -> list[str]:
    sentences = []
    for measure in result.settings["measures"]:
        title = measure["measure"]
        cells = {
            row["model"]: row["figures"][title] for row in result.summary if title in row["figures"]
        }
        for name in (name for name, cell in cells.items() if cell["mark"] == "best"):
            level = [other for other, cell in cells.items() if cell["mark"] == "tied"]
            rest = f"but cannot be told from {_and(level)}" if level else "and beats all others"
            value = number(cells[name]["value"], measure["form"])
            sentences.append(f"On {title}, {name} is best ({value}), {rest}.")
    return sentences


def _validate(result: Result) -> list[str]:
    return [_validation(row) for row in result.summary if row["topic"] == TOTAL]


def _validation(row: Row) -> str:
    low, high = row["spearman_ci"] or (-1, 1)
    relation = "goes with" if high < 0 else "goes against" if low > 0 else "is not shown to go with"
    picks = row["picks"]["0"]
    return (
        f"By {variant_name(row)}, lower dispersion {relation} higher accuracy among these "
        f"{row['n_models']} models (mean Spearman {number(row['spearman'])}). It picks the better "
        f"of two in {picks['rate']:.0%} of cases, and a coin in {picks['coin']:.0%}."
    )


_FINDINGS: dict[str, Callable[[Result], list[str]]] = {
    "gemba": _gemba,
    "check-judge": lambda result: [result.summary[0]["verdict"]],
    "meta": lambda result: [metric_finding(row) for row in result.summary if not row["baseline"]],
    "dispersion": _dispersion,
    "qa": _factuality,
    "grade": _factuality,
    "choice": _choice,
    "compare": _compare,
    "validate": _validate,
}
