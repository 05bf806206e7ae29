"""Derive questions from a bill's summary or title by rule, without a language model."""

import re
from collections.abc import Iterator

import numpy as np

MAX_QUESTIONS = 20
_MAX_PHRASE_LENGTH = 260

_MEASURE = r"(?:bill|act|(?:joint |concurrent )?resolution|section|title|division|subtitle)"
_SUBJECT = re.compile(rf"^(?:[A-Z][\w ]{{0,25}}, )?(?:(?:this|the) {_MEASURE}|it),?(?: also| further)? (?=\w)", re.I)
_HEADING = re.compile(rf"^(.{{3,160}}?)(?:\n| (?=This {_MEASURE} ))")
_SHORT_TITLE = re.compile(r"\b(?:Act|Resolution|of \d{4}$)\b")
_WRAPPED_LINE = re.compile(r"(?<=[\w,]) *\r?\n[ \t]*(?=[a-z])")
_SENTENCE_BREAK = re.compile(r"(?<=[a-z\d)\"]{2}[.?])(?<!Sec\.)(?<!Res\.)(?<!Con\.) +(?=[A-Z(])")
_BULLET = re.compile(r"^[-•*] *")
_PARENTHETICAL = re.compile(r" ?\((?:[^()]|\([^()]*\))*\)")
_SUFFIX = re.compile(r"(?:,? and for other purposes)?(?:[;,] (?:and|or))?[\s.;:,]*$")
_CONNECTIVE = re.compile(r"^(?:Additionally|Specifically|Further(?:more)?|In addition|Finally), ")
_MODAL_VERB = re.compile(r"\b(?:must|shall|may)\b")
_QUESTION_PREFIX = re.compile(r"^Do you support (?:a bill (?:that |to )?|this provision: |the )?", re.I)


def find_short_title(text: str) -> str | None:
    """The short title at the start of a summary, such as "Respect for Marriage Act", or None."""
    heading = _HEADING.match(text.strip())
    if heading and _SHORT_TITLE.search(heading[1]) and not _SUBJECT.match(heading[1]):
        return None if heading[1].endswith(".") else heading[1].strip()
    return None


def derive_questions(text: str) -> list[str]:
    """One question on the whole bill, then one per provision, evenly sampled down to `MAX_QUESTIONS`."""
    title = find_short_title(text)
    body = _WRAPPED_LINE.sub(" ", text.strip().removeprefix(title or "").strip())
    provisions = list(dict.fromkeys(_extract_provisions(body))) or _list_sentences(body)
    if title and provisions and provisions[0].startswith("a bill that "):
        provisions[0] = f"the {title}, which {provisions[0].removeprefix('a bill that ')}"
    elif title:
        provisions.insert(0, f"the {title}")
    indices = np.linspace(0, len(provisions) - 1, min(len(provisions), MAX_QUESTIONS))
    return [f"Do you support {_truncate_phrase(provisions[round(i)])}?" for i in indices]


def extract_subject(question: str) -> str:
    """The search query for `question`: its text without the "Do you support" prefix."""
    return _QUESTION_PREFIX.sub("", question).rstrip("?") or question


def _extract_provisions(body: str) -> Iterator[str]:
    lead_in = ""
    lines = [line.strip() for line in body.splitlines() if line.strip()]
    for line, next_line in zip(lines, [*lines[1:], ""], strict=False):
        if _BULLET.match(line):
            item = _clean_sentence(_BULLET.sub("", line))
            yield _format_provision(f"{lead_in} {item}".strip()) or f"this provision: {item}"
            continue
        sentences = [_clean_sentence(sentence) for sentence in _SENTENCE_BREAK.split(line)]
        lead_in = sentences.pop() if _BULLET.match(next_line) else ""
        if lead_in.endswith("following"):
            lead_in += ":"
        yield from filter(None, map(_format_provision, sentences))


def _format_provision(sentence: str) -> str | None:
    """Rewrite `sentence` as the object of "Do you support". None if it states no provision."""
    if len(sentence.split()) < 4:
        return None
    subject = _SUBJECT.match(sentence)
    if subject and not _MODAL_VERB.match(sentence, subject.end()):  # "It must" is an agency's duty
        predicate = re.sub(r"^includes provisions that ", "would ", sentence[subject.end() :])
        return f"a bill that {predicate}"
    if re.match(r"(?:To|Making|Providing|Proposing|Expressing|Directing) [a-z]", sentence):
        return f"a bill {sentence[0].lower()}{sentence[1:]}"
    return f"this provision: {sentence}" if _MODAL_VERB.search(sentence) else None


def _list_sentences(body: str) -> list[str]:
    sentences = (_clean_sentence(part) for line in body.splitlines() for part in _SENTENCE_BREAK.split(line))
    return [f"this provision: {sentence}" for sentence in dict.fromkeys(sentences) if sentence]


def _clean_sentence(sentence: str) -> str:
    sentence = _CONNECTIVE.sub("", sentence)
    return _SUFFIX.sub("", " ".join(_PARENTHETICAL.sub("", sentence).split()))


def _truncate_phrase(phrase: str) -> str:
    if len(phrase) <= _MAX_PHRASE_LENGTH:
        return phrase
    prefix = phrase[:_MAX_PHRASE_LENGTH]
    clause_end = max(prefix.rfind(", "), prefix.rfind("; "))
    return prefix[:clause_end] if clause_end > _MAX_PHRASE_LENGTH // 2 else prefix.rsplit(" ", 1)[0]
