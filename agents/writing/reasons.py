"""One sentence of reasons from a model that only continues text.

Such a model often reverses the meaning of a sentence that it writes, in ways that no lexical check detects. So it
only completes `_OPENING`, which takes no side. The completion must be a phrase that the member's own statement names
as something to protect, or as something that is being harmed.
"""

import re

from agents.engines.interface import Prompt
from agents.writing.checks import extract_stems, split_sentences
from agents.writing.context import AnswerContext

_OPENING = "For me, this is about"
_EXAMPLES = f"""\
Post: Closing these post offices would hurt rural seniors across the state.
{_OPENING} rural seniors.

Post: We must remove the dams to protect wild salmon and honor our treaties.
{_OPENING} wild salmon.

Post: I will keep fighting for a fair trial, no matter what the agency decides!
{_OPENING} a fair trial.
"""
_MAX_SENTENCE_CHARACTERS = 300
_VERB = r"protect|defend|preserv|safeguard|guarantee|ensur|secur|restor|sav|help"
# The object of these is valued in itself. That of another `_VERB` may not be, as in "secure our open border".
_VALUE_CUE = (
    r"(?:protect|defend|preserv|safeguard|guarantee|deserv|hurt|harm|threaten|jeopardiz|endanger|undermin|violat)"
    r"(?:e|es|s|ing)?|(?:fight|fighting|stand up|standing up|good|win|victory) for|stand(?:ing)? with|threat to"
)
_CUE = re.compile(rf"(?i)\b(?:{_VALUE_CUE}|(?:{_VERB})(?:e|es|s|ing)?) [a-z]")
# In a sentence that reports or denies another side's view, the object of a cue may be what the member opposes.
_ATTRIBUTION = re.compile(
    r"(?i)[\"“”?]|n't\b|\b(?:not|they|he|she|sa(?:ys?|id)|claim\w*|instead|rather|gop|republicans?|dem(?:ocrat)?s?)\b"
)
_ARTICLE = r"(?:(?:the|our|an?) )?"
_COMPLETION = re.compile(
    rf" *(?:(?P<verb>{_VERB})ing )?{_ARTICLE}(?P<object>(?:(?:[a-z'-]+|Americans?)\b ?){{1,6}})(?=[.!])"
)
_DEPENDENT_WORD = re.compile(r"\b(?:against|th(?:at|is|ose|ese|em|eir)|you|your|us|its?|his|her)\b")
_PHRASE_END = r"\s*(?:$|[.,;:!—–]|(?:by|from|in|for|across|that|who|with|at|as|while|because|when)\s)"
_CONJUNCTION = r" (?:and|&) "
_VAGUE_STEMS = extract_stems("American people")


def select_sentence(context: AnswerContext) -> str | None:
    """Return the sentence of the member's that leads the model, or None if the model should not be called.

    Only a statement that plainly takes the position qualifies: any other may only mention the subject in passing.
    """
    for statement in context.statements:
        if statement.direction * context.direction > 0:
            for sentence in filter(_CUE.search, split_sentences(statement.text.replace("’", "'"))):
                if len(sentence) <= _MAX_SENTENCE_CHARACTERS and not _ATTRIBUTION.search(sentence):
                    return sentence
    return None


def build_reason_prompt(sentence: str) -> Prompt:
    return Prompt(f"{_EXAMPLES}\nPost: {sentence}\n{_OPENING}", None, max_tokens=10, temperature=0.5, top_p=1)


def parse_reason(completion: str, sentence: str, question: str) -> str | None:
    """Return the reason as a sentence. None unless `completion` is the whole object of a cue in `sentence`."""
    match = _COMPLETION.match(completion.replace("’", "'"))
    if not match or _DEPENDENT_WORD.search(match[0]):
        return None
    phrase = match["object"]
    if extract_stems(phrase) <= extract_stems(question) | _VAGUE_STEMS:
        return None
    # One word before "and" may be an adjective, as in "rural and tribal communities", unless it is a plural.
    end = f"{_PHRASE_END}|{_CONJUNCTION}" if " " in phrase or phrase.endswith("s") else _PHRASE_END
    cue = _VALUE_CUE if match["verb"] in (None, "protect") else rf"{match['verb']}\w*"
    is_object = re.search(rf"(?i)\b(?:{cue}) {_ARTICLE}{re.escape(phrase)}(?:{end})", sentence)
    return f"{_OPENING} {match[0].strip()}." if is_object else None
