"""What the decoder needs from llama.cpp. Tests put a toy model behind the same calls."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from offline_eval.engine.job import Tokens
from offline_eval.values.request import Clip

STEP_TOKENS = 512
# A row of logits takes up to 1 MB.
STEP_OUTPUTS = 128
# A CPU's kernels multiply this many rows at once. A row that is left over costs twice as much.
CPU_ROW_BLOCKS = (16, 4)

Logits = NDArray[np.float32]


class Run(NamedTuple):
    """Tokens to append to a sequence. Logits come back for the last `outputs` of them."""

    sequence: int
    position: int
    tokens: Tokens
    outputs: int
    # Sequences with the same history, which get these tokens too, in the same cells.
    others: tuple[int, ...] = ()


class Backend(Protocol):
    sequences: int
    # A recurrent or hybrid model keeps a state for each sequence, so a run can have no `others`.
    has_state: bool
    row_blocks: tuple[int, ...]

    def decode(self, runs: Sequence[Run]) -> list[list[Logits]]: ...

    def hear(self, clip: Clip, sequence: int, position: int) -> None: ...

    def fork(self, source: int, target: int) -> None: ...

    def remove(self, sequence: int) -> None: ...

    def clear(self) -> None: ...


class Grammar(Protocol):
    def allowed(self, tokens: Sequence[int]) -> np.ndarray: ...

    def accept(self, token: int) -> None: ...


class ReplyVocabulary(Protocol):
    @property
    def digit_tokens(self) -> list[int]: ...

    def piece(self, token: int) -> bytes: ...

    def ends_reply(self, token: int) -> bool: ...

    def grammar(self, source: str) -> Grammar: ...


def whole_blocks(rows: int, blocks: Sequence[int]) -> int:
    """As many of `rows` as fill the largest block that they can."""
    return next((rows - rows % block for block in blocks if block <= rows), rows)
