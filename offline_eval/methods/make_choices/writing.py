"""The phrasings of each task's question, and wrong options, as a model writes them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from offline_eval.errors import InputError
from offline_eval.results.notice import Notice, quoting
from offline_eval.text.templates import built_in, fill
from offline_eval.text.thinking import without_thinking
from offline_eval.values.questions import Labelled, Phrasing
from offline_eval.values.request import Generate, Generation, Model, ask, stable_seed

_ROUNDS = 4
_PHRASING_TOKENS = 28
_OPTION_TOKENS = 16
_LIST_MARK = re.compile(r"^(?:[-*•#]+|\(?\w[.)])\s+")
# One sentence. What rambles, or talks about the question, has a stop or a colon before its end.
_ONE_QUESTION = re.compile(r"[^.!?:。！？：]+[?？]")
# Without it, small models answer the question.
_PHRASING_CUE = "New question:"


@dataclass(frozen=True)
class Drafter:
    # The user's own questions, if any.
    examples: list[str]
    writer: Model | None
    # How many phrasings a task should have.
    count: int
    seed: int

    def draft(self, row: Labelled, labels: list[str], notices: list[Notice]) -> list[Phrasing]:
        """The examples for the row's task, and then what the model makes of them."""
        kind = "clip" if row.clip else "text"
        texts = self.examples or built_in(f"choice-examples-{kind}.txt").split("\n")
        author = "user" if self.examples else "offline-eval"
        drafts = [Phrasing(text, author, row.task) for text in texts]
        if self.writer is None:
            notices.append(
                quoting(
                    "note", row.task, f"With no `model`, {row.task} has only the example questions."
                )
            )
            return drafts
        wanted = max(0, self.count - len(texts))
        written = write_phrasings(self.writer, texts, labels, wanted, self.seed)
        if len(written) < wanted:
            text = (
                f"{self.writer.info.name} wrote {len(written)} usable phrasings for {row.task}, of "
                f"the {wanted} wanted."
            )
            advice = "Add your own to the file, or use a larger model."
            notices.append(quoting("note", row.task, text, advice, wanted - len(written)))
        return drafts + [Phrasing(text, written_by(self.writer), row.task) for text in written]


def unasked(rows: Sequence[Labelled]) -> list[Labelled]:
    """One row of each task that has rows with no question of their own."""
    return list({row.task: row for row in rows if not row.question}.values())


def check_covered(rows: Sequence[Labelled], phrasings: Sequence[Phrasing], origin: str) -> None:
    for row in rows:
        if not any(each.task in (None, row.task) for each in phrasings):
            raise InputError(f'{origin} has no question for the task "{row.task}". Add one.')


def write_phrasings(
    model: Model, examples: Sequence[str], labels: Collection[str], count: int, seed: int
) -> list[str]:
    """Up to `count` new phrasings. One that names a label could give the answer away."""
    messages = ask(fill(built_in("choice-phrasings.txt"), examples="\n".join(examples)))
    leak = re.compile(rf"\b(?:{'|'.join(map(re.escape, labels))})\b", re.IGNORECASE)
    allowed = {match.casefold() for example in examples for match in leak.findall(example)}
    seen = {example.casefold() for example in examples}
    written: list[str] = []
    for attempt in range(_ROUNDS):
        requests = [
            Generate(
                messages, _PHRASING_TOKENS, _PHRASING_CUE, 0.8, stable_seed(seed, attempt, draw)
            )
            for draw in range(count - len(written))
        ]
        for text in map(_first_line, model.generate(requests, "writing questions")):
            named = {match.casefold() for match in leak.findall(text)}
            if _ONE_QUESTION.fullmatch(text) and text.casefold() not in seen and named <= allowed:
                seen.add(text.casefold())
                written.append(text)
    return written


def write_wrong_options(
    model: Model, questions: Sequence[tuple[str, str]], count: int, seed: int
) -> list[list[str]]:
    """For each question with its answer, up to `count` options that differ from all others."""
    options: list[list[str]] = [[] for _ in questions]
    for attempt in range(_ROUNDS):
        wanted = [
            (i, draw) for i, so_far in enumerate(options) for draw in range(count - len(so_far))
        ]
        requests = [
            _option_request(*questions[index], stable_seed(seed, index, attempt, draw))
            for index, draw in wanted
        ]
        replies = model.generate(requests, "writing wrong options")
        for (index, _), reply in zip(wanted, replies, strict=True):
            text = _first_line(reply).removesuffix(".")
            answer = questions[index][1]
            repeats_answer = re.search(rf"(?<!\w){re.escape(answer)}(?!\w)", text, re.IGNORECASE)
            known = text.casefold() in map(str.casefold, options[index])
            if text and not repeats_answer and not known:
                options[index].append(text)
    return options


def _option_request(question: str, answer: str, seed: int) -> Generate:
    text = fill(built_in("choice-wrong-option.txt"), question=question, answer=answer)
    return Generate(ask(text), _OPTION_TOKENS, "Wrong answer:", 1.0, seed)


def _first_line(reply: Generation) -> str:
    line, end, _ = without_thinking(reply.text).lstrip().partition("\n")
    return "" if reply.cut_off and not end else _LIST_MARK.sub("", line).strip(' "“”*')


def written_by(model: Model) -> str:
    return f"model {model.info.name}"
