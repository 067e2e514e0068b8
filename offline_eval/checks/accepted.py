"""What a person has accepted: findings, the judge's doubts, and files that are not read."""

from collections.abc import Iterable

from offline_eval.text.names import short_hash
from offline_eval.values.translations import Hypothesis

JUDGE = "judge"
FILE = "file:"


def finding_key(check: str, source: str, translation: str, language: str | None) -> str:
    """With another text, it is another finding. With no language, it holds for all."""
    return f"{check}:{short_hash(source, translation)}" + (f"@{language}" if language else "")


def file_key(name: str) -> str:
    return f"{FILE} {name}"


class Accepted:
    def __init__(self, keys: Iterable[str] = ()) -> None:
        self.keys = frozenset(keys)

    @property
    def hash(self) -> str | None:
        return short_hash(*sorted(self.keys)) if self.keys else None

    def holds(self, check: str, hypothesis: Hypothesis, language: str | None) -> bool:
        texts = hypothesis.source, hypothesis.translation
        return any(finding_key(check, *texts, each) in self.keys for each in (language, None))

    def names(self, file: str) -> bool:
        return file_key(file) in self.keys
