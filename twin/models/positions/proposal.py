"""Parse a user's question into the proposal that the reader judges."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from twin.models.evidence.quotes.search_terms import VERBS
from twin.models.evidence.quotes.subjects import Subject, find_mentions

_OPEN_QUESTION = re.compile(
    r"(?i)(?:[\w. ]{3,30}, )?(?:what|why|how|who|whom|whose|which|where|when(?= (?:do|did|will|would|should|is|was)\b)"
    r"|tell (?:me|us)|describe|explain|talk about|walk (?:me|us)|(?:can|could|would) you (?:tell|describe|explain)"
    r"|(?:your|any) (?:\w+ )?(?:views?|thoughts?|position|stance|plan|take|reaction|response|comment))\b"
)
_OPPOSITION = re.compile(
    r"(?i)(?:(?:do|would|will) you (?:still )?(?:oppose|reject|vote (?:no on|against))"
    r"|are you (?:against|opposed to)|oppose) +(?=\S)"
)
_MAX_SHORT_WORD_COUNT = 10
_PAST = re.compile(r"(?i)(?:was|were|did)\b")
_PRESCRIPTION = re.compile(
    r"(?i)\b(?:should|must|ought|needs?|needed|necessary|deserves?|time (?:to|for)|(?:good|bad) (?:idea|policy)|worth"
    r"|too (?:high|low|much|little|big|small|\w+ent|strict|lax)|enough"
    r"|sufficient|adequate|better|best|preferable|right to|(?:ok|okay|acceptable|fair) (?:to|for))\b"
)
_FACTUAL_QUESTION = re.compile(
    r"(?i)(?:is|are|does|do|has|have|will|would)(?:n['’]t)? (?!(?:you|we)\b).*\?"
    r"|do you (?:really )?(?:believe|think|agree|accept)\b(?! (?:in|with)\b)"
)
# A copula that no relative clause introduces is the main verb.
_ASSERTION = re.compile(
    r"(?i)(?:(?!(?:who|that|which|if|when|while|where|until|unless|they)\b)\S+ ){1,5}(?:is|are|was|were) "
)
_OTHER_VERBS = (
    "add|bring|cap|declare|deport|designate|drill|expel|fire|force|get|give|hire|impeach|leave|make|open|pardon|pay"
    "|prosecute|pull|put|quit|reform|regulate|replace|sanction|set|spend|take|tax|write"
)
_IMPERATIVE = re.compile(
    rf"(?i)(?:{'|'.join(VERBS)}|{_OTHER_VERBS}|\w+(?:ize|ify)) (?!(?:of|for|on|and|should|must|is|are)\b)"
)


@dataclass(frozen=True)
class Proposal:
    text: str
    sign: int
    """-1 if a yes to the question is a no to `text`, as with "Do you oppose ...?"; otherwise 1."""
    is_open: bool = False
    """Whether the question has no yes or no answer."""

    @property
    def is_retrospective(self) -> bool:
        """Whether the question asks about the past, as in "Was the war a mistake?", and proposes nothing."""
        return bool(_PAST.match(self.text))

    @property
    def is_belief(self) -> bool:
        """Whether the question asks what is true, as in "Is the border secure?", and proposes nothing."""
        if _PRESCRIPTION.search(self.text) or _IMPERATIVE.match(self.text):
            return False
        is_assertion = not self.text.endswith("?") and _ASSERTION.match(self.text)
        return bool(is_assertion or _FACTUAL_QUESTION.match(self.text))


def parse_proposal(question: str) -> Proposal:
    if opposition := _OPPOSITION.match(question):
        return Proposal(f"Do you support {question[opposition.end() :]}", -1)
    return Proposal(question, 1, bool(_OPEN_QUESTION.match(question)))


def format_reader_question(text: str, descriptions: Sequence[str]) -> str:
    """Return `text` in the form of the questions that the reader's probes were fitted on.

    An imperative becomes a question. In a short `text`, a name that `descriptions` lack is followed by the name that
    they use, or else by the subject's first name.
    """
    for mention in reversed(find_mentions(text)) if len(text.split()) <= _MAX_SHORT_WORD_COUNT else ():
        spelling = text[mention.start : mention.end].lower()
        name = max(counts := _count_names(mention.subject, descriptions), key=counts.__getitem__, default=None)
        name = name or mention.subject.names[0]
        is_new = not all(word in text.lower() for word in name.lower().split())
        if is_new and not any(spelling in source.lower() for source in (name, *descriptions)):
            text = f"{text[: mention.end]} ({name}){text[mention.end :]}"
    if _IMPERATIVE.match(text) and not re.search(r"[.?!] [A-Z][a-z]+ [a-z]|\bshould\b", text):
        return f"Should Congress {text[0].lower()}{text[1:].rstrip('.!?')}?"
    return text


def _count_names(subject: Subject, descriptions: Sequence[str]) -> Counter[str]:
    mentions = (mention for description in descriptions for mention in find_mentions(description))
    return Counter(mention.name for mention in mentions if mention.subject == subject)
