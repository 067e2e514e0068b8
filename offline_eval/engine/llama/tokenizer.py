"""Turn requests into jobs. Users' text never becomes a control token."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Protocol

from offline_eval.engine.job import (
    AUDIO,
    Candidates,
    Job,
    Pooling,
    Predicting,
    Sampling,
    Tokens,
    shared_length,
)
from offline_eval.values.request import Embed, Generate, Message, Predict, Request, ask

# Marks where the prompt is tokenized in two parts. No valid text holds a lone surrogate.
_SEAM = "\ud800"
_CLIP = "\ud801"
# Enough of a prompt's end to settle how an answer merges with it.
_TAIL_CHARACTERS = 64


class Vocabulary(Protocol):
    @property
    def leading_token(self) -> int | None: ...

    @property
    def special_texts(self) -> list[str]: ...

    @property
    def adds_blank(self) -> bool: ...

    def tokenize(self, text: str) -> Tokens: ...

    def piece(self, token: int) -> bytes: ...


class Tokenizer:
    def __init__(self, vocabulary: Vocabulary, render: Callable[[Sequence[Message]], str]) -> None:
        self._vocabulary = vocabulary
        self._render = render
        # Runs of blanks are "special" in some vocabularies, but they control nothing.
        texts = [text for text in vocabulary.special_texts if len(text.strip()) > 1]
        special = "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
        self._special = re.compile(special)
        self._special_start = re.compile(f"(?={special})(.)", re.DOTALL)
        self._prompt = functools.lru_cache(maxsize=64)(self._tokenize_prompt)
        self._spell = functools.lru_cache(maxsize=64)(self._spell_candidates)

    def job(self, request: Request, clip_positions: int = 0) -> Job:
        if isinstance(request, Predict):
            return self._predicting_job(request)
        if isinstance(request, Embed):
            return self._pooling_job(request)
        prompt, tail = self._prompt(request.messages, request.reply_start, clip_positions)
        if isinstance(request, Generate):
            if not request.reply_start and tail.endswith(" "):
                prompt = prompt[:-1]  # that blank is the start of the answer's first token
            sampling = Sampling(
                request.max_tokens,
                request.temperature,
                request.seed,
                request.grammar,
                request.cut_loops,
                request.stop_at,
            )
            return Job(prompt, sampling, request.clip)
        merged, candidates = self._spell(tail, request.candidates, request.prune)
        return Job(prompt[: len(prompt) - merged], candidates, request.clip)

    def opening(self, request: Request, prompt: Tokens) -> int:
        """How many of the prompt's tokens any prompt with the same first line starts with."""
        if not request.messages:
            return 0
        first_line = request.messages[0].content.partition("\n")[0]
        return shared_length(prompt, self._prompt(ask(first_line), "", 0)[0])

    def _predicting_job(self, request: Predict) -> Job:
        if request.messages:
            before, whole = (
                self._prompt(request.messages, text, 0)[0] for text in ("", request.text)
            )
        else:  # a first token has nothing to be predicted from
            leading = self._vocabulary.leading_token
            before = (self._tokenize("\n")[-1] if leading is None else leading,)
            whole = before + self._tokenize(self._defuse(request.text))
        known = min(shared_length(before, whole), len(whole) - 1)
        return Job(whole[:-1], Predicting(known - 1, whole[known:], request.kept, request.against))

    def _pooling_job(self, request: Embed) -> Job:
        opened = request.reply_start + request.text
        before, through, prompt = (
            self._prompt(request.messages, reply, 0)[0]
            for reply in (request.reply_start, opened, opened + request.cue)
        )
        # A token that straddles an end of the text counts as the text's.
        end = min(len(through), shared_length(through, prompt) + 1)
        start = min(shared_length(before, prompt), end - 1)
        ends = self._token_ends(request, prompt[start:])[: end - start] if request.probe else ()
        return Job(prompt, Pooling(request.layers, start, end, request.probe, ends))

    def _token_ends(self, request: Embed, tokens: Tokens) -> tuple[int, ...]:
        """Counted back from the prompt's end, since the first token may begin before the text."""
        length = len(request.text.encode())
        position = length + len(request.cue.encode())
        ends = []
        for token in reversed(tokens):
            ends.append(min(max(position, 0), length))
            position -= len(self._vocabulary.piece(token))
        return tuple(reversed(ends))

    def _tokenize_prompt(
        self, messages: tuple[Message, ...], reply_start: str, clip_positions: int
    ) -> tuple[Tokens, str]:
        defused = [Message(role, self._defuse(content)) for role, content in messages]
        if clip_positions:
            first = [each.role for each in defused].index("user")
            defused[first] = Message("user", f"{_CLIP}\n{defused[first].content}")
        before, _, text = (self._render(defused) + self._defuse(reply_start)).rpartition(_CLIP)
        tokens = self._tokenize(before) + (AUDIO,) * clip_positions + self._tokenize(text)
        leading = self._vocabulary.leading_token
        if leading is not None and tokens[:1] != (leading,):
            tokens = (leading, *tokens)
        last_special = max((match.start() for match in self._special.finditer(text)), default=0)
        return tokens, text[max(last_special, len(text) - _TAIL_CHARACTERS) :]

    def _spell_candidates(
        self, tail: str, candidates: tuple[str, ...], prune: float
    ) -> tuple[int, Candidates]:
        """Spell each candidate in its place, and count the prompt's tokens that merge into it."""
        bare = self._tokenize(tail)
        texts = [tail + self._defuse(candidate) for candidate in candidates]
        spelled = [self._tokenize(text) for text in texts]
        kept = min(min(shared_length(bare, tokens), len(tokens) - 1) for tokens in spelled)
        open_ended = tuple(
            text[-1].isdigit() and self._tokenize(text + "0")[: len(tokens)] == tokens
            for text, tokens in zip(texts, spelled, strict=True)
        )
        spellings = tuple(tokens[kept:] for tokens in spelled)
        return len(bare) - kept, Candidates(spellings, open_ended, prune)

    def _defuse(self, text: str) -> str:
        # parse_special=False is not enough: user-defined tokens such as <think> always match.
        return self._special_start.sub(rf"\1{_SEAM}", text)

    def _tokenize(self, text: str) -> Tokens:
        first, *rest = text.split(_SEAM)
        tokens = list(self._vocabulary.tokenize(first))
        # SentencePiece puts a blank before each text. After a line end, that blank can be cut off.
        guard = "\n" if self._vocabulary.adds_blank else ""
        for part in rest:
            tokens += self._vocabulary.tokenize(guard + part)[
                len(self._vocabulary.tokenize(guard)) :
            ]
        return tuple(tokens)
