"""The errors meant for users. Each message names the place and the way out."""

import traceback


class OfflineEvalError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(OfflineEvalError):
    """A file, a name or an option is wrong. The command line exits with 2."""


class UnusableError(InputError):
    """For callers that skip such a file or row, and so want its cause without the advice."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause, advice)
        self.cause = cause
        self.advice = advice

    def __str__(self) -> str:
        return f"{self.cause}. {self.advice}".strip()


class LimitError(InputError):
    """Input is past a stated limit. That ends a run, even where other files could be read."""


class RunError(OfflineEvalError):
    """The input was fine, but the run could not finish. The command line exits with 1."""


class SegmentationFaultError(RunError):
    """Native code in a worker touched memory that it may not."""


class NetworkRefusedError(RunError):
    """Something in one of our processes reached for the network."""


def describe_fault(error: BaseException) -> str:
    """The place and the type only: an exception's message can quote private text."""
    if isinstance(error, MemoryError):
        return "Memory ran out. Close other programs, or split the input."
    frames = "".join(traceback.format_tb(error.__traceback__))
    return (
        f"{type(error).__name__}, a fault of offline-eval or of its install, at:\n{frames}".strip()
    )
