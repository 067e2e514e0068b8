"""A scripted judge that gets the built-in examples right, and otherwise says what it is told to."""

import re

from offline_eval.methods.qa.grading import built_in_examples
from offline_eval.methods.qa.inquiry import ADMITTING, CLAIMING, DECLINING, SUPPORT
from offline_eval.values.questions import GRADES
from tests.scripted import ScriptedModel

LABELS = dict(zip(GRADES, (" Correct", " Incorrect", " Not attempted"), strict=True))
KNOWN = {
    inquiry.request(case): answer == "yes"
    for inquiry in (SUPPORT, CLAIMING, DECLINING, ADMITTING)
    for answer in ("yes", "no")
    for case in inquiry.examples(answer)
}


def scripted_judge(opinions, bias=1.0, name="judge", events=None, usual="incorrect", **answers):
    """`bias` scales its weight on "correct".

    `supports(sentence, passage)` gives a probability, `language` a name, and `remarks` sentences.
    """
    known = {each.text: each.human for each in built_in_examples()} | opinions

    def script(request):
        prompt = request.messages[0].content
        if " Correct" in request.candidates:
            text = prompt.rpartition("Student's answer: ")[2]
            weights = {g: 0.9 if g == known.get(text, usual) else 0.05 for g in GRADES}
            weights["correct"] *= bias
            return {LABELS[g]: weight / sum(weights.values()) for g, weight in weights.items()}
        if " English" in request.candidates:
            return {f" {answers.get('language')}": 1.0}
        yes = KNOWN[request] if request in KNOWN else inquired(request, prompt)
        yes = min(0.95, max(0.05, yes))
        return {request.candidates[0]: yes} | dict.fromkeys({"No", " conversation"}, 1 - yes)

    def inquired(request, prompt):
        if " None" in request.candidates:
            reply = prompt.rpartition("Reply: ")[2]
            return not re.search(r"\d|Ms ", reply)
        if prompt.startswith("Reply: "):
            return bool(re.search("not|n't", prompt.partition("\n")[0]))
        if " world" in request.candidates:
            return not any(each in request.reply_start for each in answers.get("remarks", ()))
        passage, _, rest = prompt.rpartition("\n\nStatement: ")
        return answers.get("supports", lambda *_: True)(rest.rpartition("\n\n")[0], passage)

    return ScriptedModel(script, name, events)
