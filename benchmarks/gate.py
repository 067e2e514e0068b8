"""How often the default gate passes, in seeded simulations: python -m benchmarks.gate"""

import numpy as np

from offline_eval.stats.intervals import ALPHA
from offline_eval.stats.margins import rules_out_loss
from offline_eval.stats.paired import sign_flip_p

RUNS = 1000
SIZES = (10, 50, 200)
# In points of 100. The default tolerance is 5.
LOSSES = (0, 5.1, 10)


def bell(chance: np.random.Generator, size: int, loss: float, deviation: float) -> np.ndarray:
    return chance.normal(-loss, deviation, size)


def falls(chance: np.random.Generator, size: int, loss: float, deviation: float) -> np.ndarray:
    """A few segments fall by four deviations, and the others make up the mean."""
    fall = 4 * deviation
    share = (1 - np.sqrt(1 - 4 * (deviation / fall) ** 2)) / 2
    return fall * (share - (chance.random(size) < share)) - loss


def share_passed(shape, size: int, loss: float, deviation: float) -> float:
    chance = np.random.default_rng([size, round(10 * loss), round(deviation)])
    return np.mean([passes(shape(chance, size, loss, deviation)) for _ in range(RUNS)])


def passes(gaps: np.ndarray) -> bool:
    """As `--fail-if-worse`, which also fails a system that the paired test finds worse."""
    return rules_out_loss(gaps, 5, 100) and not (gaps.mean() < 0 and sign_flip_p(gaps) < ALPHA)


def main() -> None:
    print("shape  deviation  segments  " + "  ".join(f"loss {loss:>3}" for loss in LOSSES))
    for shape in (bell, falls):
        for deviation in (5, 10, 20):
            for size in SIZES:
                shares = (f"{share_passed(shape, size, loss, deviation):8.1%}" for loss in LOSSES)
                print(f"{shape.__name__:5}  {deviation:9}  {size:8}  " + "  ".join(shares))


if __name__ == "__main__":
    main()
