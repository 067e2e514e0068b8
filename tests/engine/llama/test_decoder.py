"""The planner and the decoder, on a toy model whose logits depend on the whole history."""

import math
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_eval.engine.job import Batch, Candidates, Job, Sampling
from offline_eval.engine.llama.backend import CPU_ROW_BLOCKS, STEP_OUTPUTS, STEP_TOKENS
from offline_eval.engine.llama.decoder import Decoder
from offline_eval.engine.llama.sampling import Distribution, Sample
from offline_eval.engine.planner import Limits, cells_needed, plan

END, WIDTH = 0, 5


def logits_after(tokens):
    return np.random.default_rng(zlib.crc32(bytes(tokens))).normal(size=WIDTH).astype(np.float32)


def probabilities_after(tokens):
    weights = np.exp(logits_after(tokens).astype(float))
    return weights / weights.sum()


class ToyBackend:
    """Holds the decoder to llama.cpp's rules, and to those of recurrent models."""

    def __init__(self, sequences, has_state, row_blocks=CPU_ROW_BLOCKS):
        self.row_blocks = row_blocks
        self.widths = []
        self.sequences = sequences
        self.has_state = has_state
        self.histories = {}
        self.decoded = 0

    def decode(self, runs):
        assert 0 < sum(len(run.tokens) for run in runs) <= STEP_TOKENS
        assert sum(run.outputs for run in runs) <= STEP_OUTPUTS
        self.widths.append(len(runs))
        rows = []
        for run in runs:
            assert run.tokens and 0 <= run.sequence < self.sequences
            assert run.position == len(self.histories.get(run.sequence, ()))
            before = self.histories.get(run.sequence, ())
            assert not (self.has_state and run.others)
            assert all(self.histories[other] == before for other in run.others)
            history = before + run.tokens
            self.histories |= dict.fromkeys([run.sequence, *run.others], history)
            self.decoded += len(run.tokens)
            ends = range(len(history) - run.outputs + 1, len(history) + 1)
            rows.append([logits_after(history[:end]) for end in ends])
        return rows

    def fork(self, source, target):
        assert target not in self.histories
        self.histories[target] = self.histories.get(source, ())

    def remove(self, sequence):
        del self.histories[sequence]

    def clear(self):
        self.histories.clear()


class ToyVocabulary:
    def __init__(self):
        self.digit_tokens = [1, 2]

    def piece(self, token):
        return str(token).encode()

    def ends_reply(self, token):
        return token == END


def decode(jobs, limits, has_state=False):
    backend = ToyBackend(limits.jobs + 2, has_state)
    decoder = Decoder(backend, ToyVocabulary())
    replies = {}
    for trunk, members in plan(jobs, limits):
        steps = decoder.decode(Batch(trunk, tuple(jobs[index] for index in members)))
        with pytest.raises(StopIteration) as end:
            while True:
                next(steps)
        replies.update(zip(members, end.value.value, strict=True))
        assert set(backend.histories) <= {0}, "a batch must leave nothing but the trunk"
    return [replies[index] for index in range(len(jobs))], backend.decoded


def alone(job):
    """The reply by the definition, with no sharing."""
    if isinstance(job.task, Candidates):
        spellings = job.task.spellings

        def onward(s, open_ended):
            longer = {o[len(s)] for o in spellings if len(o) > len(s) and o[: len(s)] == s}
            return list(longer | {1, 2} if open_ended else longer)

        return [
            math.prod(probabilities_after(job.prompt + s[:i])[t] for i, t in enumerate(s))
            * (1 - probabilities_after(job.prompt + s)[onward(s, open_ended)].sum())
            for s, open_ended in zip(spellings, job.task.open_ended, strict=True)
        ]
    generator, drawn = np.random.default_rng(job.task.seed), ()
    while len(drawn) < job.task.max_tokens:
        token = Distribution(logits_after(job.prompt + drawn), job.task.temperature).draw(generator)
        if token == END or str(token) in job.task.stop_at:
            break
        drawn += (token,)
    return "".join(map(str, drawn)), len(drawn) == job.task.max_tokens


def token_lists(most):
    return st.lists(st.integers(1, 3), min_size=1, max_size=most).map(tuple)


samplings = st.builds(
    Sampling,
    st.integers(1, 6),
    st.sampled_from([0.0, 1.0]),
    st.integers(0, 99),
    st.none(),
    stop_at=st.sampled_from(["", "2"]),
)
candidate_sets = st.lists(token_lists(4), min_size=1, max_size=6, unique=True).map(
    lambda spellings: Candidates(tuple(spellings), tuple(s[-1] < 3 for s in spellings), 0.0)
)
job_lists = st.lists(st.builds(Job, token_lists(7), samplings | candidate_sets), max_size=25)
limit_sets = st.builds(Limits, st.integers(13, 60), st.integers(1, 9), st.integers(1, 30))


@pytest.mark.parametrize("has_state", [False, True])
@given(job_lists, limit_sets)
def test_shared_decoding_gives_the_replies_of_lone_decoding(has_state, jobs, limits):
    replies, _ = decode(jobs, limits, has_state)
    for job, reply in zip(jobs, replies, strict=True):
        expected = alone(job)
        assert reply == (
            expected if isinstance(reply, tuple) else pytest.approx(expected, abs=1e-5)
        )


@given(job_lists, limit_sets)
def test_every_job_is_planned_once_within_the_limits(jobs, limits):
    batches = plan(jobs, limits)
    assert sorted(index for _, members in batches for index in members) == list(range(len(jobs)))
    for _, members in batches:
        assert len(members) <= limits.jobs
        assert cells_needed([jobs[index] for index in members]) <= limits.context


@given(st.lists(token_lists(9), min_size=1, max_size=30, unique=True), st.booleans())
def test_a_batch_decodes_each_distinct_prefix_once(prompts, has_state):
    jobs = [Job(prompt, Candidates(((4,),), (False,), 0.0)) for prompt in prompts]
    _, decoded = decode(jobs, Limits(context=999, jobs=30), has_state)
    assert decoded == len({prompt[:end] for prompt in prompts for end in range(1, len(prompt) + 1)})


def test_batches_are_cut_between_segments_and_the_instruction_is_decoded_once():
    instruction, task = (4,) * 50, Candidates(((4,),), (False,), 0.0)
    jobs = [
        Job(instruction + (segment,) * 20 + (system,) * 10, task)
        for system in range(1, 5)
        for segment in range(1, 7)
    ]
    limits = Limits(context=999, jobs=50, prompt_tokens=130)
    assert len(plan(jobs, limits)) > 1
    assert decode(jobs, limits)[1] == 50 + 6 * 20 + 24 * 10


def test_greedy_samples_share_one_sequence():
    jobs = [Job((1, 2, 3), Sampling(5, 0.0, seed, None)) for seed in range(20)]
    assert decode(jobs, Limits(999, 20))[1] == decode(jobs[:1], Limits(999, 20))[1]


def reply_steps(lengths, row_blocks):
    """The width of each step, for replies that run to these limits."""
    backend, vocabulary = ToyBackend(len(lengths) + 2, False, row_blocks), ToyVocabulary()
    vocabulary.ends_reply = lambda _: False
    jobs = tuple(Job((n,), Sampling(length, 0.0, 0, None)) for n, length in enumerate(lengths))
    list(Decoder(backend, vocabulary).decode(Batch(0, jobs)))
    return backend.widths[1:]


def test_replies_fill_whole_blocks_of_rows_and_the_longest_never_waits():
    lengths = [*range(2, 24), 60]
    widths = reply_steps(lengths, (16, 4))
    assert set(widths) <= {16, 12, 8, 4, 3, 2, 1} and widths[0] == 16
    assert (len(widths), sum(widths)) == (60 - 1, sum(lengths) - len(lengths))
    assert reply_steps(lengths, ())[:3] == [23, 22, 21], "on a GPU, nothing waits"


@pytest.mark.parametrize(
    ("words", "cut_loops", "length"),
    [
        (["again "] * 40, True, 20),
        (["again "] * 40, False, 40),
        (["again "] * 10 + [f"word{n} " for n in range(30)], True, 40),
    ],
)
def test_a_reply_is_cut_only_while_it_loops_in_its_second_half(words, cut_loops, length):
    vocabulary, pieces = ToyVocabulary(), iter(words)
    vocabulary.piece = lambda _: next(pieces).encode()
    sample = Sample(Sampling(40, 0.0, 0, None, cut_loops), vocabulary)
    logits = np.arange(WIDTH, dtype=np.float32)
    while sample.advance(logits, Distribution(logits, 0.0)):
        pass
    assert sample.reply() == ("".join(words[:length]), True)


def test_prompts_may_take_as_many_cells_as_their_replies():
    def batch_count(task):
        return len(plan([Job((n,) * 30, task) for n in range(60)], Limits(8192, 100, cells=8192)))

    assert batch_count(Sampling(100, 0.0, 0, None)) == 1
    assert batch_count(Sampling(5, 0.0, 0, None)) == 2


def test_prompts_and_candidates_longer_than_one_call_are_cut_correctly():
    long_answer = Candidates(((1,) * 10, (3,) * (STEP_OUTPUTS + 20)), (False, False), 0.0)
    jobs = [Job((1,) * 700 + (last,) * 600, long_answer) for last in (2, 3)]
    for job, reply in zip(jobs, decode(jobs, Limits(9999, 4, 9999))[0], strict=True):
        assert np.log(reply) == pytest.approx(np.log(alone(job)), abs=1e-3)


def test_pruning_decodes_less_and_keeps_the_pruned_probability():
    spellings = ((1,), (2,), (1, 1), (1, 2), (2, 1), (2, 2))
    pruned, full = (Job((3,), Candidates(spellings, (True,) * 6, prune)) for prune in (1.0, 0.0))
    (estimate,), cost = decode([pruned], Limits(99, 4))
    assert cost == 1 < decode([full], Limits(99, 4))[1]
    assert sum(estimate) == pytest.approx(probabilities_after((3,))[[1, 2]].sum())


@pytest.mark.parametrize("temperature", [0.5, 1.0])
def test_draws_follow_the_whole_softmax_tail_included(temperature):
    logits = np.zeros(1000, np.float32)
    logits[[3, 700]] = 5, 4
    distribution, generator = Distribution(logits, temperature), np.random.default_rng(0)
    draws = np.array([distribution.draw(generator) for _ in range(8000)])
    weights = np.exp(logits / temperature)
    for token in (3, 700):
        assert (draws == token).mean() == pytest.approx(weights[token] / weights.sum(), abs=0.015)
