"""All that it takes to repeat a figure, and the signature that spells it."""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar

from offline_eval.results.privacy import Public
from offline_eval.results.record import ModelFacts
from offline_eval.version import __version__


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(map(_spelled, value))
    if isinstance(value, dict):
        short = value | {"sha256": value.get("sha256", "")[:12], "size": None}
        return ",".join(filter(None, short.values()))
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)


def setting(
    signed: str = "",
    default: Any = MISSING,
    *,
    condition: bool = False,
    spell: Callable[[Any], str] = _spelled,
) -> Any:
    """A field that stands in the signature as `signed`, joined with others of that name.

    Two results can be compared only if they agree in each field that is a `condition`.
    """
    metadata = {"signed": signed, "condition": condition, "spell": spell}
    if isinstance(default, list | dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Settings(dict[str, Any]):
    """Our code reads its fields by their types, and users read it as the dict that JSON holds."""

    title: ClassVar[str]

    engine: dict[Public, Public | int | None] | None = None
    version: Public = __version__
    no_text: bool = False
    # The options that are declared as `signed`, where they are not left at their defaults.
    options: dict[Public, Public] = setting("", {})

    def __post_init__(self) -> None:
        self.update({each.name: getattr(self, each.name) for each in fields(self)})

    def signature(self) -> str:
        """One line, like sacrebleu's, with all that it takes to repeat a figure."""
        parts: dict[str, list[str]] = {}
        for each in fields(self):
            value = getattr(self, each.name)
            name = each.metadata.get("signed")
            if name and value is not None and (text := each.metadata["spell"](value)):
                parts.setdefault(name, []).append(text)
        signed = {name: ",".join(texts) for name, texts in parts.items()}
        whole = signed | self.options | (self.engine or {}) | {"version": self.version}
        pairs = (f"{name}:{part}" for name, part in whole.items() if part is not None)
        return "|".join([self.heading(), *pairs])

    def heading(self) -> str:
        return self.title

    def conditions(self, *without: str) -> dict[str, object]:
        found: dict[str, object] = {}
        for each in fields(self):
            if each.metadata.get("condition") and each.name not in without:
                value = getattr(self, each.name)
                # A model goes by its hash, whatever it is called.
                found[each.name] = value.get("sha256", value) if isinstance(value, dict) else value
        return found | self.options | {"chat": (self.engine or {}).get("chat")}

    def models_run(self) -> list[ModelFacts]:
        return []
