"""Decide by rule whether a statement plainly answers a question with yes or no.

A question and a sentence are each parsed into a claim: an action (eliminate, reduce, keep or increase), possibly
negated, on the question's object. A sentence counts only if the member makes the claim in their own voice and every
word between the speaker and the object is understood, so most sentences have no direction.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from twin.models.evidence.quotes import paraphrases
from twin.models.evidence.quotes.quote_context import split_sentences
from twin.models.evidence.quotes.search_terms import (
    ACTION_PATTERN,
    ACTION_VERBS,
    BILL_NUMBER,
    VERBS,
    SearchTerm,
    bound_pattern,
    build_verb_pattern,
    split_hashtags,
)

_MIN_OPTIONAL_COVERAGE = 0.7
# The direction of a sentence's (action, is_negated), for a question that proposes each of `_PROPOSED_ACTIONS`.
_PROPOSED_ACTIONS = ("eliminate", "reduce", "keep", "increase", "freeze")
_DIRECTIONS = {
    ("eliminate", False): (1, 1, -1, -1, -1),
    ("reduce", False): (0, 1, -1, -1, -1),
    ("keep", False): (-1, -1, 1, 0, 0),
    ("increase", False): (-1, -1, 1, 1, -1),
    ("eliminate", True): (-1, 0, 1, 0, 0),
    ("reduce", True): (-1, -1, 1, 0, 0),
    ("keep", True): (1, 0, -1, -1, 0),
    ("increase", True): (0, 0, 0, -1, 1),
}
_ACTION_PATTERNS = {action: re.compile(build_verb_pattern(verbs)) for action, verbs in ACTION_VERBS.items()}
_ACTION = re.compile(bound_pattern(ACTION_PATTERN))
_NEGATIONS = {"not", "never", "no", "against", "cannot"}
# Words after the object that state the action: "the assault weapons ban", "let the subsidies expire".
_TRAILING_ACTIONS = {
    **dict.fromkeys(["ban", "bans", "repeal", "expire", "lapse", "illegal"], "eliminate"),
    **dict.fromkeys(["cut", "cuts", "restrictions", "limits"], "reduce"),
    **dict.fromkeys(["legal", "legalization", "permanent", "protections", "rights", "access"], "keep"),
    **dict.fromkeys(["increase", "increases", "hike", "hikes", "expansion"], "increase"),
}
_MODIFIERS = frozenset(
    """a an the our this these their all any every more federal national nationwide new universal comprehensive
    commonsense full funding funds spending program safe legal stricter stronger tougher tighter critical vital
    disastrous harmful dangerous radical reckless cruel outdated strong partisan socialist massive bipartisan
    entire""".split()  # noqa: SIM905
)
_PREPOSITIONS = frozenset(["of", "on", "for", "to", "in", "from", "at", "by", "with"])
_HEAD_NOUNS = frozenset(["funding", "program", "benefits", "legislation", "act", "bill", "package", "plan", "laws"])
_MEASURES = frozenset(["bill", "legislation", "amendment", "resolution", "measure"])
# Words that may stand between the speaker and the object without changing who wants what.
_LINKS = frozenset(
    """am are will would must should can do need needs to for of on in yes it time now today finally also just still
    always fully strongly firmly immediately permanently proudly proud glad vote voted voting introduce introduced
    introducing reintroduced reintroducing cosponsor signed join joined joining colleagues my fight fighting fought work
    working continue committed act action take help helped helping bipartisan that which rise offer urge calling call
    congress senate house make access right afford effort efforts attempt attempts stand believe and been
    recently simply consistently repeatedly long motion move proposal plan push""".split()  # noqa: SIM905
)
_CHAIN_WORDS = _LINKS | _MODIFIERS | _MEASURES
# These patterns match lowercase tokens that are joined by spaces.
_SPEAKER = re.compile(
    r'^(?:[^:"“]* (?:[,;—–-]|clear :|why|so|and|today|yesterday|week|believe) |\W*|\w+ (?<!n ))(i|we)$'
)
_CLAUSE_START = re.compile(r'[^\w:"“]*|[^:"“]* (?:[—–]|clear :)')
_MODAL = re.compile(r"\b(?:must|should|need|will|can|cannot|voted)\b")
_DEMAND_OPENING = re.compile(r"(?:the )?(?:congress|senate|house) (?:must|should|needs) |proud to |time to ")
_MEASURE_OPENING = re.compile(r"(this|the|my) (?:bipartisan )?(?:amendment|bill|legislation|resolution) ")
_IMPERATIVE = re.compile(rf"(?:do not |never )?(?:{'|'.join(VERBS)}) (?!(?:on|of|to|in|for) )")
_OBJECT_GAP = re.compile(r"(?:(?:access|right) )?(?:of|on|to|in|for)?")
_DEMAND_GAP = re.compile(r"\b(?:need|must|should|(?:bill|legislation|amendment|voted?|fighting|working|need) to|for) $")
# "We can't extend the credit" may be a complaint.
_AMBIGUOUS_CHAIN = re.compile(r"\bcan ?not (?:extend|pass|expand|raise|keep|protect|provide|ban|end|stop)\b")
_OBJECT_END = re.compile(
    r"[^\w'/-]|- |(?:and|now|today|immediately|or|once|so|because"
    r"|nationwide|entirely|altogether|before|across|until|again"
    r"|permanently|in (?:america|the senate|the house)|for (?:all (?:americans|workers|families)|every\w*|good)) "
)
_OBJECT_QUALIFIER = re.compile(r"(?:in|at|by) (?!my )|to \d")
_NAMED_MEASURE = re.compile(r"\b(?:[Tt]he|my|our) (?:[A-Z][\w'.-]* (?:(?:the|for|of|and|to|our) )*){1,9}Act\b,?")
_OPEN_QUESTION = re.compile(r"^(?:what|how|why|which|who|where|when|is|does|did|has|have|tell|explain)\b| or ", re.I)
_FREEZE = re.compile(
    r"\b(?:keep|kept|maintain)\w* .*\b(?:at (?:\W?\d\w*|its|their|today)|unchanged|current|as it is|where it is)\b",
    re.I,
)
_HYPOTHETICAL = re.compile(r"\?|\b(?:if|unless|without|only|but|whether|says?|said)\b|\bnot (?:just|simply)\b", re.I)
# Beside these, an imperative is often a parody of the other side: "Their answer? Abolish it."
_PARODY = re.compile(
    r"[?“\"]|\b(?:democrat|dems?\b|left|liberal|socialis|radical|republican|GOP|agenda|rhetoric|idea)", re.I
)
_NEGATED_PERMISSION = re.compile(r"(?:not|never) (?:allow|let) ", re.I)
_REPORTED_SPEECH = re.compile(r"\bthey (?:say|said)\b|\? Let['’]?s |\.\.\. ?[A-Z]")
_QUOTATION = re.compile(r"[“\"]")
_REFUSAL = re.compile(r"\bI (?:\w+ )?(?:not|cannot|never|oppose)\b")
_CONTRAST = re.compile(r"(?:But|However|Yet|Instead)\b")


@dataclass(frozen=True)
class _Token:
    text: str
    """In lowercase."""
    terms: frozenset[int]
    """The indices of the question's terms that the token matches."""
    action: str | None


_END = _Token("", frozenset(), None)


@dataclass(frozen=True)
class _Proposal:
    action: str
    is_negated: bool
    leading_terms: frozenset[int]
    """The terms of the object's first noun phrase."""
    required_terms: frozenset[int]


class DirectionClassifier:
    """`weights` are the shares of `terms` in the subject of `question`, and sum to 1."""

    def __init__(self, question: str, terms: Sequence[SearchTerm], weights: Sequence[float]) -> None:
        self._question, self._weights = question, weights
        self._terms = [re.compile(term.name_pattern) for term in terms]
        any_term = bound_pattern("|".join(term.name_pattern for term in terms))
        self._any_term = re.compile(any_term)
        phrasal_verbs = bound_pattern(f"(?i:{build_verb_pattern(verb for verb in VERBS if ' ' in verb)})")
        self._token_pattern = re.compile(rf"{any_term}(?!')|{phrasal_verbs}|\d[\d,.]*\d|[\w']+|(?<=\w)-\w*|[^\w\s$]")
        self._tokens: dict[str, _Token] = {}

    def classify_text(self, text: str, measure_stance: int = 0) -> int:
        """Return 1 or -1 if the sentences of `text` that make a claim agree, and otherwise 0.

        `measure_stance` is 1 or -1 if the member supports or opposes the measure that `text` calls "this amendment".
        """
        return self._classify_sentences(text, measure_stance, is_exact=False)

    def classify_title(self, text: str) -> int:
        """As `classify_text`, for a claim on all of the question's subject and with no qualifier such as "in X"."""
        return self._classify_sentences(text, 0, is_exact=True)

    def _classify_sentences(self, text: str, measure_stance: int, is_exact: bool) -> int:
        if self._proposal is None or _has_other_amount(self._question, text) or _REPORTED_SPEECH.search(text):
            return 0
        column = _PROPOSED_ACTIONS.index(self._proposal.action)
        sentences = [
            (words, sentence.startswith("#") or not _PARODY.search(text))
            for sentence in split_sentences(text)
            for words in [split_hashtags(sentence)]
            if all(self._terms[index].search(words) for index in self._proposal.required_terms)
        ]
        # "I support X. But X ..." is no plain answer, whereas a refusal stands.
        has_refusal = any(_REFUSAL.search(sentence) for sentence, _ in sentences)
        if not has_refusal and any(_CONTRAST.match(sentence) for sentence, _ in sentences[1:]):
            return 0
        directions = {
            _DIRECTIONS[claim][column]
            for sentence, allows_imperative in sentences
            for claim in self._parse_sentence(sentence, self._proposal, measure_stance, allows_imperative, is_exact)
            # To remove a limit is not the opposite of raising it.
            if not (claim[0] == "eliminate" and column == 3 and re.search("limit|ceiling|cap", self._question))
        }
        direction = sum(directions - {0})
        return -direction if self._proposal.is_negated else direction

    @cached_property
    def _proposal(self) -> _Proposal | None:
        """None for an open question, and for one whose main clause has more than one action on different objects."""
        clause = paraphrases.normalize_question(self._question)
        if _OPEN_QUESTION.search(clause):
            return None
        clause = paraphrases.convert_to_imperative(clause, " be " not in " ".join(self._any_term.findall(clause)))
        tokens = self._tokenize_text(clause)
        prefix = list(takewhile(lambda token: not token.terms, tokens))
        phrase = list(takewhile(lambda token: token.terms or token.text in _MODIFIERS, tokens[len(prefix) :]))
        rest = tokens[len(prefix) + len(phrase) :]
        trailing = [_TRAILING_ACTIONS[token.text] for token in rest if token.text in _TRAILING_ACTIONS]
        if not phrase or any(token.action and token.text not in _TRAILING_ACTIONS for token in rest):
            return None
        if any(token.text in ("without", "out", "off", "away", "less", "fewer") for token in tokens):
            return None
        actions = [token.action for token in prefix if token.action]
        # With no verb among its terms, a question such as "Should X change?" has lost its action.
        has_lost_verb = not (trailing or _ACTION.search(clause)) and sum(bool(token.terms) for token in tokens) < 2
        if has_lost_verb or (claim := _compose_actions(actions + trailing)) is None:
            return None
        term_tokens = [token for token in phrase if token.terms]
        leading_terms = frozenset[int]().union(*(token.terms for token in term_tokens))
        # Without a known verb, the phrase may start with an unknown one, as in "impeach Trump".
        has_verb = bool(actions) and not term_tokens[0].text.endswith(("ing", "ed"))
        required = set(term_tokens[-1].terms if has_verb else leading_terms)
        required.add(max(range(len(self._weights)), key=self._weights.__getitem__))
        for previous, token in pairwise(rest):
            # An amount is optional in "raise it to $15", but not in "should it be $15".
            if not actions if token.text[0].isdigit() else previous.text in ("to", "from"):
                required |= token.terms
        action = "freeze" if claim[0] == "keep" and _FREEZE.search(clause) else claim[0]
        return _Proposal(action, claim[1], leading_terms, frozenset(required))

    def _parse_sentence(
        self, sentence: str, proposal: _Proposal, measure_stance: int, allows_imperative: bool, is_exact: bool
    ) -> Iterator[tuple[str, bool]]:
        sentence = paraphrases.normalize_sentence(sentence)
        if _HYPOTHETICAL.search(sentence):
            return
        evaluation = None if _QUOTATION.search(sentence) else paraphrases.convert_evaluation(sentence)
        # "The minimum wage is cruel" does not oppose raising it.
        if evaluation and (proposal.action in ("eliminate", "keep") or _ACTION.match(sentence)):
            sentence = evaluation
        for pattern in (_NAMED_MEASURE, BILL_NUMBER):
            sentence = pattern.sub(lambda match: match[0] if self._any_term.search(match[0]) else " bill ", sentence)
        tokens = self._tokenize_text(sentence.replace(", which ", " which "))
        for start, end in _find_term_spans(tokens):
            terms = frozenset[int]().union(*(token.terms for token in tokens[start:end]))
            phrase = takewhile(lambda token: token.text not in _PREPOSITIONS, tokens[start:end])
            if terms >= proposal.required_terms and any(token.terms & proposal.leading_terms for token in phrase):
                is_complete = sum(self._weights[index] for index in terms) >= _MIN_OPTIONAL_COVERAGE
                if is_exact and not is_complete:
                    continue
                # "Defund it, crime rises" is a condition.
                is_demand = allows_imperative and (end == len(tokens) or bool(re.match(r"[\w.!]", tokens[end].text)))
                leading = _parse_prefix(tokens[:start], measure_stance, is_demand)
                trailing = _parse_suffix(tokens[end:], is_complete and not is_exact)
                # In "we cannot allow it, a vital law, to be cut", the action follows the object.
                if leading is None or trailing is None or (not trailing and _NEGATED_PERMISSION.search(sentence)):
                    continue
                if claim := _compose_actions(leading + trailing):
                    yield claim

    def _tokenize_text(self, text: str) -> list[_Token]:
        return [self._tokens.get(word) or self._build_token(word) for word in self._token_pattern.findall(text)]

    def _build_token(self, word: str) -> _Token:
        text = word.lower()
        terms = frozenset(index for index, term in enumerate(self._terms) if term.fullmatch(word))
        actions = (action for action, pattern in _ACTION_PATTERNS.items() if pattern.fullmatch(text))
        action = "oppose" if text in _NEGATIONS else _TRAILING_ACTIONS.get(text) or next(actions, None)
        is_trailing = text in _TRAILING_ACTIONS and not _ACTION.fullmatch(text)
        self._tokens[word] = _Token(
            text, frozenset() if is_trailing else terms, None if terms and not is_trailing else action
        )
        return self._tokens[word]


def _has_other_amount(question: str, text: str) -> bool:
    proposed, stated = (set(re.findall(r"\$\d+", source)) for source in (question, text))
    return bool(proposed and stated and not proposed & stated)


def _find_term_spans(tokens: Sequence[_Token]) -> Iterator[tuple[int, int]]:
    """Yield (start, end) of each longest run of terms that only prepositions and modifiers separate."""
    symbols = "".join(
        "t" if token.terms else "g" if token.text in _PREPOSITIONS | _MODIFIERS else "-" for token in tokens
    )
    return (match.span() for match in re.finditer("t(?:g*t)*", symbols))


def _parse_prefix(tokens: Sequence[_Token], measure_stance: int, allows_imperative: bool) -> list[str] | None:
    """Return the actions between the speaker and the object, or None if the member is not the speaker."""
    chain = list(takewhile(lambda token: token.action or token.text in _CHAIN_WORDS, reversed(tokens)))[::-1]
    before = " ".join(token.text for token in tokens[: len(tokens) - len(chain)])
    words = " ".join(token.text for token in chain) + " "
    # In "protect and expand", only the second verb counts.
    actions = [
        token.action for token, following in pairwise([*chain, _END]) if token.action and following.text != "and"
    ]
    last_action = max((index for index, token in enumerate(chain) if token.action), default=-1)
    gap = " ".join(token.text for token in chain[last_action + 1 :] if token.text not in _MODIFIERS)
    is_noun_gap = last_action >= 0 and _OBJECT_GAP.fullmatch(gap)
    if not (is_noun_gap or _DEMAND_GAP.search(f"{gap} ")) or _AMBIGUOUS_CHAIN.search(words):
        return None
    if " and " in words and "oppose" in actions:
        return None
    if speaker := _SPEAKER.search(before):
        return actions if speaker[1] == "i" or _MODAL.search(words) else None
    if not _CLAUSE_START.fullmatch(before):
        return None
    words = re.sub("^(?:and|now|today) ", "", words)
    if _DEMAND_OPENING.match(words):
        return actions
    if measure := _MEASURE_OPENING.match(words):
        stance = 1 if measure[1] == "my" else measure_stance
        return ["oppose"] * (stance < 0) + actions if stance and actions else None
    return actions if allows_imperative and _IMPERATIVE.match(words) else None


def _parse_suffix(tokens: Sequence[_Token], is_complete: bool) -> list[str] | None:
    """Return the action that follows the object, if any, or None if the object is part of a longer phrase.

    Unless `is_complete`, a preposition may introduce another subject, as in "taxes on the middle class".
    """
    words = [token.text for token in tokens[:4] if token.text not in _HEAD_NOUNS]
    actions = [_TRAILING_ACTIONS[words.pop(0)]] if words and words[0] in _TRAILING_ACTIONS else []
    rest = " ".join([*words, "."])
    return actions if _OBJECT_END.match(rest) or (is_complete and _OBJECT_QUALIFIER.match(rest)) else None


def _compose_actions(actions: Sequence[str]) -> tuple[str, bool] | None:
    """Return (innermost action, is_negated): "lift the ban on" negates "eliminate". None for a triple negative."""
    while len(actions) > 1 and actions[-1] == "keep" and actions[-2] != "oppose":
        actions = actions[:-1]  # "cut funding for" and "expand access to" are their first verbs
    *outer, action = [*actions, "keep"] if not actions or actions[-1] == "oppose" else actions
    negation_count = sum(outer_action in ("oppose", "eliminate", "reduce") for outer_action in outer)
    return (action, negation_count == 1) if negation_count < 3 else None
