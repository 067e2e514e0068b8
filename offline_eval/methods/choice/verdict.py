"""Which model answers most questions rightly, and whether that is more than guessing."""

from collections.abc import Iterator

from offline_eval.methods.choice.evaluate import Choice
from offline_eval.methods.choice.schema import SetItem, SetRow
from offline_eval.methods.choice.settings import SetSettings
from offline_eval.methods.choice.summary import question_scores
from offline_eval.methods.passages import answered_anyway
from offline_eval.methods.verdict import Figure, Measure, Outcome, Verdict, conclude, rank
from offline_eval.results.notice import caveat
from offline_eval.results.result import Evaluation
from offline_eval.text.words import counted
from offline_eval.values.dataset import LETTERS

QuestionSet = Evaluation[SetSettings, SetRow, SetItem]
_ACCURACY = Measure("choice accuracy", "question")
_ROUTES = {
    "transcriber": "The models read transcripts. That route hears only speech: no sounds, music, "
    "voices or tone.",
    "none": "The clips were left out, so this is what can be guessed without them.",
}


def figures(result: Choice) -> list[Figure]:
    scores = question_scores(result.items)
    terms = result.settings.conditions()
    return [
        Figure(
            row["model"],
            _ACCURACY,
            row["accuracy"],
            row["ci"],
            row["n"],
            terms,
            scores.get(row["model"]),
            chance=row["chance"],
        )
        for row in result.summary
        if row["level"] == "total"
    ]


def outcomes(result: Choice) -> Iterator[Outcome]:
    for item in result.items:
        weights = item.get("probabilities") or []
        right = LETTERS.index(item["answer_letter"])
        sureness = weights[right] / sum(weights) if any(weights) else 0
        texts = (item["question"], item["picked"])
        place = (item["question_number"], "")
        yield Outcome(item["model"], place, float(item["correct"]), *texts, sureness, item["id"])


def verdict(result: Choice) -> Verdict:
    cells = rank({each.subject: each for each in figures(result)})
    audio = result.settings.audio
    caveats = []
    totals = [row for row in result.summary if row["level"] == "total"]
    if guessing := [row["model"] for row in totals if row["ci"] and row["ci"][0] <= row["chance"]]:
        caveats.append(caveat("Not shown to do better than guessing: $models.", models=guessing))
    if audio and audio["route"] in _ROUTES:
        caveats.append(caveat(_ROUTES[audio["route"]]))
    conclusions = conclude(cells, _ACCURACY)
    for row in totals:
        conclusions += answered_anyway(row["model"], row)
    return Verdict(conclusions, caveats, {"": cells})


def set_verdict(result: QuestionSet) -> Verdict:
    written = counted(len(result.items), "question")
    phrasings = result.settings.questions
    sentences = [f"Wrote {written} to {result.settings.output or 'a file'}."]
    if not result.items:
        sentences = ["No set was written."]
    if phrasings:
        sentences.append(f"The phrasings are in {phrasings}. Read and mend them, then run again.")
    return Verdict(sentences)
