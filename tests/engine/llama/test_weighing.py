"""Pruning, on a judge whose numbers are spelled digit by digit and have known probabilities."""

import types

import numpy as np
import pytest

from offline_eval.engine.job import Candidates
from offline_eval.engine.llama.weighing import Weighing
from offline_eval.judge.judging import PRUNE

END = 10
SPELLINGS = tuple(tuple(map(int, str(value))) for value in range(101))


def weigh(replies, prune):
    """The expected score and the tokens decoded, for {reply: probability}."""

    def logits(path):
        start, weights = "".join(map(str, path)), np.full(END + 1, 1e-12)
        for reply, probability in replies.items():
            if reply.startswith(start):
                weights[END if reply == start else int(reply[len(start)])] += probability
        return np.log(weights).astype(np.float32)

    vocabulary = types.SimpleNamespace(digit_tokens=list(range(END)))
    weighing, tokens = Weighing(Candidates(SPELLINGS, (True,) * 101, prune), vocabulary), 0
    weighing.read((), logits(()))
    while probes := weighing.probes():
        for path, outputs in probes:
            tokens += len(path)
            for length in range(len(path) - outputs + 1, len(path) + 1):
                weighing.read(path[:length], logits(path[:length]))
    return np.average(range(101), weights=weighing.reply()), tokens


@pytest.mark.parametrize(
    "replies",
    [
        {"85": 0.6, "90": 0.3, "100": 0.1},
        {"1": 0.2, "10": 0.3, "100": 0.5},
        {"95": 0.97, "5": 0.03},
        {"2021": 0.4, "85": 0.2, "70": 0.2, "8": 0.2},
        {"850": 0.5, "60": 0.5},
        {str(value): 1 / 101 for value in range(101)},
        {str(value): value**3 for value in range(0, 101, 5)},
    ],
)
def test_the_pruned_mean_is_near_the_true_mean_of_the_valid_answers(replies):
    valid = {int(reply): weight for reply, weight in replies.items() if int(reply) <= 100}
    truth = np.average(list(valid), weights=list(valid.values()))
    (full, full_cost), (pruned, cost) = weigh(replies, 0.0), weigh(replies, PRUNE)
    assert full == pytest.approx(truth, abs=1e-3)
    assert pruned == pytest.approx(truth, abs=0.5)
    assert cost < full_cost / 10
