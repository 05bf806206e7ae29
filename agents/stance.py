"""Classify a twin's stance on a question from the member's statements."""

import json
import re
from collections.abc import Sequence
from statistics import median

from agents.answering import Answer
from agents.engines.interface import LogitPrompt
from agents.prompts import STANCES, format_bullets

_THRESHOLDS = (1.25, 0.7, 0, -0.6)
"""Boundaries between `STANCES`, on a scale where the anchors score 1 and -1."""
_NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|against|oppos\w+|repeal\w*|abolish\w*|ban(?:s|ned|ning)?|end(?:s|ed|ing)?"
    r"|stop\w*|cut\w*|defund\w*|overturn\w*|block\w*|reject\w*|eliminat\w+|reduc\w+|lower\w*)\b|n['’]t\b"
)
_STANCE_PREFIX = re.compile(rf"(?i)\W*(?:stance\W+)?({'|'.join(STANCES)})\**(?:[.:,;!\n]| [-–]|$)")


def build_stance_prompt(name: str, quotes: Sequence[str]) -> LogitPrompt:
    """Scores " support" against " oppose" after `quotes`, since a small model cannot answer a question."""
    text = f"Posts by {name}:\n{format_bullets(quotes[::-1])} That is why I strongly"
    return LogitPrompt(text, max_tokens=1, words=(" support", " oppose"))


# A model's logits for these two prompts calibrate its logits for a member.
ANCHOR_PROMPTS = [
    build_stance_prompt("Smith", [post])
    for post in (
        "This bill is a victory for working families, and it will save lives.",
        "This radical bill is a disaster for working families, and it will cost jobs.",
    )
]


def has_negation(question: str) -> bool:
    """Whether praise for the subject of `question` might mean "no", which a small model cannot detect."""
    return bool(_NEGATION.search(question))


def classify_logits(answer: Answer, anchors: Sequence[Answer]) -> str:
    """One of `STANCES`, from the logits in `answer` scaled by `anchors`, the answers to `ANCHOR_PROMPTS`."""
    log_odds, high, low = (yes - no for yes, no in (json.loads(a.text) for a in (answer, *anchors)))
    score = (2 * log_odds - high - low) / max(high - low, 1)
    return STANCES[sum(score < threshold for threshold in _THRESHOLDS)]


def parse_stance(answers: Sequence[Answer]) -> str | None:
    """The median of the stances that a chat model's `answers` begin with. None if none states one."""
    matches = (_STANCE_PREFIX.match(answer.text) for answer in answers if answer.status == "answered")
    stance_indices = [STANCES.index(match[1].lower()) for match in matches if match]
    return STANCES[round(median(stance_indices))] if stance_indices else None
