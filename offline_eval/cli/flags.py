"""Messages name a parameter in backticks. On the command line it is spelled as its flag."""

import re

_PARAMETER = re.compile(r"`(\w+)(?:='?([^`]*?)'?)?`")
# Those whose flag is not their own name.
_FLAGS = {
    "choices": "--options",
    "embeddings": "--embedding",
    "examples": "--example",
    "models": "--model",
    "n": "-n",
    "topics": "--topic",
}


def with_flags(text: str, known: set[str]) -> str:
    """`known` holds all flags, so that other words in backticks stay as they are."""

    def spelled(match: re.Match[str]) -> str:
        name, value = match.groups()
        flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
        if value == "False":
            flag = f"--no-{flag[2:]}"
        if flag not in known:
            return match[0]
        return flag if value in (None, "True", "False") else f"{flag} {value}"

    return _PARAMETER.sub(spelled, text)
