"""The time that `pick` announces."""

import pytest

from offline_eval.methods.dry_run import DryRunSettings
from offline_eval.methods.pick.plan import SHORTEST_RACE, estimated
from offline_eval.results.notice import sentences
from offline_eval.results.result import Result


@pytest.mark.parametrize(
    ("two_rounds", "announced", "said"),
    [
        (200, 200, "until the time is up (15 min)"),
        (1200, 900, "until the time is up (15 min)"),
        (3000, 1500, "longer than the limit of 15 min"),
    ],
)
def test_the_plan_keeps_to_the_limit_or_says_that_it_cannot(two_rounds, announced, said):
    counts = dict.fromkeys(["requests", "in_journal", "memory", "prompt_tokens", "reply_tokens"], 0)
    cost = counts | {"model": "m", "seconds": two_rounds}
    plan = estimated({SHORTEST_RACE: Result("dry-run", DryRunSettings(), [cost], [], [])}, 900)
    assert plan.summary[0]["seconds"] == announced
    assert said in " ".join(sentences(plan.notices))
