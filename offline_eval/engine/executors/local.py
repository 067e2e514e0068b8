"""What an executor does, and the one that decodes on this machine."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from offline_eval.engine.build import BuildName, build_name
from offline_eval.engine.job import Batch
from offline_eval.engine.process import ModelProcess
from offline_eval.values.request import Reply, Request

# Called with a batch's index, and a number of its tokens that were just decoded.
OnTokens = Callable[[int, int], None]
Replies = Iterator[tuple[int, list[Reply]]]


class Work(NamedTuple):
    """The batches that a round still needs, and each one's requests by their journal keys."""

    batches: list[Batch]
    requests: list[dict[bytes, Request]]
    cells: int


class Executor(Protocol):
    # False where the replies are stand-ins, which must stay out of the journal.
    decodes: bool

    def build(self) -> BuildName:
        """Of the llama.cpp that decodes."""

    def prepare(self, process: ModelProcess, work: Work) -> None:
        """All that comes before the first batch, and so does not count as decoding time."""

    def execute(self, process: ModelProcess, work: Work, on_tokens: OnTokens) -> Replies:
        """Each batch's index with its replies, in any order."""


class LocalExecutor:
    decodes = True

    def build(self) -> BuildName:
        return build_name()

    def prepare(self, process: ModelProcess, work: Work) -> None:
        process.load(work.cells, work.batches[0].loading)

    def execute(self, process: ModelProcess, work: Work, on_tokens: OnTokens) -> Replies:
        for index, batch in enumerate(work.batches):
            yield index, process.decode(batch, work.cells, functools.partial(on_tokens, index))
