"""What is kept of a model's next-token distributions, and how two models' are compared."""

import base64

import numpy as np

# For each position. `surprise` is minus the log-probability of the token that comes next.
GAPS = np.dtype([("surprise", "<f4"), ("kl", "<f4"), ("same_top", "?")])


def likeliest_type(kept: int) -> np.dtype:
    return np.dtype(
        [("surprise", "<f4"), ("tokens", "<u4", kept), ("logs", "<f4", kept), ("rest", "<f4")]
    )


def pack(records: np.ndarray) -> str:
    return base64.b64encode(records.tobytes()).decode()


def unpack(packed: str, kind: np.dtype) -> np.ndarray:
    return np.frombuffer(base64.b64decode(packed), kind)
