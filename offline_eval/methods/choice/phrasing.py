"""The ways to ask each task's question."""

from collections.abc import Sequence
from dataclasses import dataclass

from offline_eval.errors import InputError
from offline_eval.methods.choice.building import written_by
from offline_eval.methods.choice.writing import write_phrasings
from offline_eval.text.templates import built_in
from offline_eval.values.dataset import Labelled, Phrasing
from offline_eval.values.request import Model


@dataclass(frozen=True)
class Drafter:
    # The user's own questions, if any.
    examples: list[str]
    writer: Model | None
    # How many phrasings a task should have.
    count: int
    seed: int

    def draft(self, row: Labelled, labels: list[str], warnings: list[str]) -> list[Phrasing]:
        """The examples for the row's task, and then what the model makes of them."""
        kind = "clip" if row.clip else "text"
        texts = self.examples or built_in(f"choice-examples-{kind}.txt").split("\n")
        author = "user" if self.examples else "offline-eval"
        drafts = [Phrasing(text, author, row.task) for text in texts]
        if self.writer is None:
            warnings.append(f"With no `model`, {row.task} has only the example questions.")
            return drafts
        wanted = max(0, self.count - len(texts))
        written = write_phrasings(self.writer, texts, labels, wanted, self.seed)
        if len(written) < wanted:
            warnings.append(
                f"{self.writer.info.name} wrote {len(written)} usable phrasings for {row.task}, of "
                f"the {wanted} wanted. Add your own to the file, or use a larger model."
            )
        return drafts + [Phrasing(text, written_by(self.writer), row.task) for text in written]


def unasked(rows: Sequence[Labelled]) -> list[Labelled]:
    """One row of each task that has rows with no question of their own."""
    return list({row.task: row for row in rows if not row.question}.values())


def check_covered(rows: Sequence[Labelled], phrasings: Sequence[Phrasing], origin: str) -> None:
    for row in rows:
        if not any(each.task in (None, row.task) for each in phrasings):
            raise InputError(f'{origin} has no question for the task "{row.task}". Add one.')
