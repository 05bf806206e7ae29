"""Rewrite a question or a sentence in the few forms that the direction rules parse, such as "we must repeal X"."""

import re

from twin.models.evidence.quotes.search_terms import ACTION_PATTERN, BILL_NUMBER, split_hashtags
from twin.models.evidence.quotes.subjects import replace_ambiguous_names

_REPLACEMENTS = [
    (r"\bcan'?t\b", "can not"), (r"\bwon't\b", "will not"), (r"n't\b", " not"), (r"'m\b", " am"), (r"'ll\b", " will"),
    (r"'re\b", " are"), (r"'ve (?:got to|to)\b| have (?:got )?to\b| has to\b", " must"),
    (r"\bcommon.sense\b", "commonsense"), (r"^(?:Mr\.|Madam) (?:Speaker|President|Chair\w*), ", ""),
    (r"(?<=\bI)(?:'ve| have| was)\b", ""), (r"\bco-sponsor", "cosponsor"), (r"\blet'?s\b|\blet us\b", "we must"),
    (r"\b(?:it'?s|it is|now is the)(?: (?:long|well|way|far|past|beyond|high|about))* time(?: that| we)?", "we must"),
    (r"\bfight(?:ing)? (?!(?:for|to|against|back|hard)\b)", "oppose "),
    (r"&", " and "), (r"\bneed more\b", "must increase"), (r"\bput an end to\b", "end"),
    (r"^(?:Let me|I want to) be (?:\w+ )?clear[:,]? |^(?:Yes|No|Look|Again|Frankly), (?=(?:I|we) )", ""),
    (r"^(?:\w+ )?I (?:\w+ )?(?:made|make) it (?:\w+ )?clear (?:that )?(?=I )", ""),
    (r"\bam an? (?:hard |firm )?\W?no\W? (?:vote )?on\b", "oppose"), (r"\bin (?:strong )?favor of\b", "for"),
    (r"\b(?:President \w+'s|(?:Biden|Trump|Pelosi|Schumer)'s|(?:Democrat|Republican)s'|so-called|100%) ", ""),
    (r"\b(?:essential |core )?(?:holdings?|protections) (?:of|in|established by) ", ""),
    (r"\b(?:U\.S\. )?Supreme Court's (?:\d{4} )?(?:decision|ruling) in ", ""),
    (r"\$[\d.]+ ?(?:trillion|T)\b ?", ""),
    (r"^(?:the )?(?:President(?: \w+)?|@?POTUS|Biden|(?:Biden )?administration) (?=must |should |needs to )", "we "),
]  # fmt: skip
_REWRITES = [(re.compile(pattern, re.I), replacement) for pattern, replacement in _REPLACEMENTS]
_PARTICIPLE = r"(?:\w+ed|cut|kept|sent|built|forgiven|made|legal|illegal)"
_PASSIVE_SENTENCE = re.compile(
    rf"^([^,:;]{{1,60}}?) (?:must|should|needs? to|can(?= not)) (not |never )?(?:be|remain) ({_PARTICIPLE})\b", re.I
)
_PASSIVE_QUESTION = re.compile(rf"^(?:should )?(.+?) (?:should )?(not )?(?:be|remain|stay) ({_PARTICIPLE})\b", re.I)
_QUESTION_OPENING = re.compile(
    r"^(?:(?:do|would|will) you (?:(?:think|believe|agree)(?: that)? |want )?|are you (?:in )?)?(?:should )?"
    r"(?:(?:the )?(?:congress|house|senate|(?:federal )?(?:government|law)|washington|america"
    r"|united states|u\.?s\.?a?|we|there be) )?"
    r"(?:should )?",
    re.I,
)
_QUESTION_REWRITES = [
    (re.compile(pattern, re.I), replacement)
    for pattern, replacement in [
        (r"^(?:are you for|do you back)\b", "support"),
        (r"\b(?:stay|remain) in place\b", "be kept"),
        (r"\bbe (?:written|put) into (?:federal )?law\b", "be codified"),
        (r"^(should \w+ )?(?:write|put) (.+) into (?:federal )?law\b", r"\1codify \2"),
    ]
]
_NUMBER_BEFORE_TITLE = re.compile(rf"{BILL_NUMBER.pattern}, (?=the [A-Z])")
_CLAUSE_END = re.compile(
    r"[,;:(](?! D\.?C)| (?:so that|in order to|which|even|instead|rather than|including|such as|because|while) ", re.I
)
_CONCESSION = re.compile(r"^(?:[^:\"“]*, )?(?:but|however,) (?=I (?:\w+ )?(?:not|cannot|never|oppose)\b)", re.I)
_INTENSIFIERS = r"(?:(?:an?|just|simply|both|nothing (?:more than|but)|absolute\w*|complete\w*|total\w*|deeply) )*"
_NEGATIVE_PREDICATE = (
    rf"(?:is|would be|will be) {_INTENSIFIERS}(?:disast\w+|(?:huge |grave |serious )?mistake|(?:bad|terrible|dangerous)"
    r" (?:idea|policy|deal)|(?:socialist )?(?:spending )?scam|wrong|reckless|cruel|insane|non-?starter|power grab)\b"
)
_HARM_PREDICATE = r"(?:would|will) (?:only )?(?:hurt|harm|devastate|cause harm|endanger|jeopardize|threaten)\b"
_POSITIVE_PREDICATE = rf"is {_INTENSIFIERS}(?:good policy|the right thing|long overdue|commonsense|a no-brainer)\b"
_PHRASE = r"(?:[\w'$.-]+ ){1,7}?"
_EVALUATIONS = [
    (re.compile(rf"^({subject}{_PHRASE})(?:{predicate}).*", re.I), rf"I {verb} \1.")
    for subject, predicate, verb in [
        ("", _NEGATIVE_PREDICATE, "oppose"),
        (rf"(?=\w+ing ){ACTION_PATTERN} ", _HARM_PREDICATE, "oppose"),
        ("", _POSITIVE_PREDICATE, "support"),
    ]
]


def find_main_clause(question: str) -> str:
    return _CLAUSE_END.split(replace_ambiguous_names(question), maxsplit=1)[0]


def normalize_question(question: str) -> str:
    """Return the main clause of `question`, with its idioms replaced by action verbs."""
    clause = find_main_clause(_normalize_text(_NUMBER_BEFORE_TITLE.sub("", split_hashtags(question))))
    for pattern, replacement in _QUESTION_REWRITES:
        clause = pattern.sub(replacement, clause)
    return clause


def convert_to_imperative(clause: str, allows_passive: bool) -> str:
    """ "Should Congress repeal X" gives "repeal X" and, if `allows_passive`, so does "Should X be repealed"."""
    clause = re.sub(r"^(.+) (?:pass|become law)\??$", r"pass \1", _QUESTION_OPENING.sub("", clause))
    return _PASSIVE_QUESTION.sub(r"\2\3 \1", clause) if allows_passive else clause


def normalize_sentence(sentence: str) -> str:
    """Return `sentence` in the active voice, and without a concession that precedes the member's own refusal."""
    return _PASSIVE_SENTENCE.sub(r"we must \2\3 \1", _CONCESSION.sub("", _normalize_text(sentence)))


def convert_evaluation(sentence: str) -> str | None:
    """ "Repealing X would be a disaster" gives "I oppose Repealing X". None if `sentence` is no such evaluation."""
    return next(
        (match.expand(template) for pattern, template in _EVALUATIONS if (match := pattern.match(sentence))), None
    )


def _normalize_text(text: str) -> str:
    text = text.replace("’", "'")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text
