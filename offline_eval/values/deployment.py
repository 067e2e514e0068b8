"""How questions reach a model where it will be used: its system prompt, and its template."""

from dataclasses import dataclass

from offline_eval.text.templates import fill
from offline_eval.values.request import Message, ask


@dataclass(frozen=True)
class Deployment:
    system: str | None = None
    template: str | None = None

    def text(self, question: str, context: str, usual_template: str) -> str:
        return fill(self.template or usual_template, question=question, context=context).strip()

    def messages(self, text: str) -> tuple[Message, ...]:
        return (Message("system", self.system), *ask(text)) if self.system else ask(text)

    @property
    def prompts(self) -> dict[str, str]:
        given = {"system": self.system, "template": self.template}
        return {name: text for name, text in given.items() if text}


OUR_PROMPTS = Deployment()
