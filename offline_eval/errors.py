"""The errors meant for users. Each message names the place and the way out."""


class OfflineEvalError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(OfflineEvalError):
    """A file, a name or an option is wrong. The command line exits with 2."""


class RunError(OfflineEvalError):
    """The input was fine, but the run could not finish. The command line exits with 1."""
