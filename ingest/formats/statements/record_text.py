"""Split one section of the Congressional Record into paragraphs, and match speaker labels."""

import html
import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby

_MIN_WORD_COUNT = 25
_HONORIFIC = r"(?P<honorific>(?i:Mr|Mrs|Ms|Miss|Dr))(?:\. ?| )"
_INTERRUPTIONS = re.compile(r"\s*\n *(?:\[\[Page [^\]\n]*\]\]|\{time\} +\d+) *\n+")
_TAGS = re.compile(r"(?i)</?(?:a|inf|sup|bullet|all|pre|body|html|greek-\w+)\b[^<>]*>|\0")
_CAPITALS = r"(?:[A-Z][a-z]{1,2}|de|la)?[A-ZÀ-Þ](?:[A-ZÀ-Þ'’]|-(?:[A-Z][a-z]{1,2})?)+"
_NAME_WORD = r"(?:de|la)?[A-ZÀ-Þ][\w'’-]+"
_STATE = r"(?:the )?[A-Z][A-Za-z]+(?: (?:of )?[A-Z][A-Za-z]+){0,2}"
_ADDRESS = r"(?:Mr\.|Madam) (?:Speaker|President|Chair)"
SPEAKER_LABEL = re.compile(
    rf"{_HONORIFIC}(?!Speaker|President|Chair)(?P<role>Manager |Counsel )?"
    rf"(?P<name>(?:(?:{_NAME_WORD}|[A-Z]\.|de|la) ){{0,4}}?{_NAME_WORD})"
    rf"(?: (?i:of) (?P<state>{_STATE}))?(?: \([^()]*\))? ?"
    rf"(?:\.(?: (?![a-z])|$)|[.,:]? ?(?={_ADDRESS}))"
)
_CAPITALISED_NAME = re.compile(rf"(?:(?:{_CAPITALS}|[A-Z]\.|[A-Z][a-z]{{1,2}}|de|la) )*{_CAPITALS}")
_NON_MEMBER = re.compile(
    # An officer in capitals, or in any case where the title is a whole label.
    r"T(?:he|HE) (?:Acting |ACTING |VICE |CHIEF )?(?:PRESIDING|SPEAKER|CHAIR|PRESIDENT|CLERK)"
    r"|(?i:The (?:(?:acting|vice|chief|guest|deputy|assistant|legislative|reading) )*"
    r"(?:presiding officer|speaker|chair(?:man|woman)?|president|justice|clerk|chaplain"
    r"|secretary|sergeant.at.arms|doorkeeper|parliamentarian)(?: pro tempore)?"
    r"(?: \([^()]*\))? ?[.:](?: |$))"
    # A guest at a joint meeting.
    r"|(?:(?:Vice )?President|Prime Minister|(?:Chief )?Justice|Chancellor|Secretary(?: General)?"
    rf"|King|Queen|Pope|Rev(?:erend|\.)|Rabbi|Chaplain|Senator)(?: {_CAPITALS})+\. "
    # The official reporter's narration of proceedings.
    r"|The (?:[a-z]+ ){0,3}[Cc]lerk (?:read|proceeded|called|will|(?:re)?designated|announced)"
    r"|There (?:was|being) no objection|The Chair recognizes|The material previously referred"
    r"|The (?:question was taken|vote was taken|result (?:of the vote )?was announced)"
    r"|The yeas and nays (?:were|resulted)|A (?:recorded vote|motion to reconsider) was"
    r"|Accordingly,? (?:the House resolved|the Committee rose|\(at )|Thereupon, (?:the Senate|at )"
    r"|The previous question was ordered|The Senate (?:resumed|proceeded to) consider"
    r"|(?:So the|The) (?:text of the )?(?:amendments?|bill|motions?|resolution|nomination|preamble)"
    r"\b.{0,120}(?:(?:was|were) (?:agreed to|rejected|passed|confirmed)\.|(?:is|are) as follows:)$"
    r"|The motion was agreed to[;,] (?:and |accordingly)"
    r"|The .{0,200}offered the following prayer|.{1,80} (?:addressed the Chair\.$|led the Pledge of"
    r" Allegiance,? as follows)"
    rf"|(?:Messrs\. |{_HONORIFIC}).{{1,300}} changed (?:his|her|their) votes? from"
)
_REPORTER_NOTE = re.compile(
    r"[(\[](?:Mr|Mrs|Ms|Miss|At the|The|Applause|Laughter|Disturbance|English translation)\b"
    r"(?:.*[)\]]\.?$|.{,80} asked and was given permission)"
)
_PROCEDURE = re.compile(
    r"[^.]*\b(?:unanimous consent|I (?:now )?(?:yield|move (?:to|that)|reserve|demand|call up)"
    r"|absence of a quorum|yeas and nays|(?:amendment|motion) (?:to|at) the desk)\b[^.]*"
)


class ParagraphKind(Enum):
    TEXT = auto()
    NON_MEMBER = auto()
    """Opens the words of the chair, a clerk, a guest or the reporter."""
    INSERTION = auto()
    """A document or a reporter's note, which does not end the turn around it."""
    SEPARATOR = auto()
    """A rule or a new bill, which ends an item."""


def split_paragraphs(page: str) -> Iterator[tuple[ParagraphKind, str]]:
    """The paragraphs of an HTML `page`, without the masthead and the headings.

    A spoken paragraph opens with one or two spaces or a bullet, or resumes at the margin after a
    quotation. Headings and inserted documents are indented further.
    """
    text = re.sub(" +\n", "\n", page.partition("<pre>")[2].replace("\r\n", "\n"))
    text = re.sub(r"(?im)^ *<bullet> *(?=\S)", "  ", _INTERRUPTIONS.sub("\n", text))
    text = re.sub(r"\A\s*(?:(?:\[.*|From the Congressional Record Online.*)\n)+", "\n", text)
    blocks = filter(str.strip, re.split(r"\n+(?= )|\n{2,}", html.unescape(_TAGS.sub("", text))))
    for kind, group in groupby(blocks, _classify_block):
        paragraphs = [" ".join(re.sub(r"(?<=\w-)\n|(?<=--)\n", "", block).split()) for block in group]
        if kind is None:
            document = " ".join(paragraphs)
            if len(re.findall(r"\b[a-z]+", document)) >= _MIN_WORD_COUNT:
                yield ParagraphKind.INSERTION, document
            continue
        for paragraph in paragraphs:
            if _NON_MEMBER.match(paragraph) and not is_unambiguous_label(SPEAKER_LABEL.match(paragraph)):
                yield ParagraphKind.NON_MEMBER, paragraph
            else:
                yield (ParagraphKind.INSERTION if _REPORTER_NOTE.match(paragraph) else kind, paragraph)


def _classify_block(block: str) -> ParagraphKind | None:
    """None for a heading, a table or a line of an inserted document."""
    if re.match(r" +(?:_{6,}|By (?:Mr|Mrs|Ms)\. )", block):
        return ParagraphKind.SEPARATOR
    is_heading = len(block) > 60 and not re.search("[a-z]{3}", block)
    is_sentence = re.search(r"(?:[.?!:]|--|'')\s*$", block) and not re.search(r"-{4}|\.{6}", block)
    is_spoken = re.match(r" {1,2}\S", block) or (block[0] != " " and is_sentence)
    return ParagraphKind.TEXT if is_spoken and not is_heading else None


def is_unambiguous_label(label: re.Match[str] | None) -> bool:
    """Whether the name in `label` is upper case, or is followed by a period and an address to the chair.

    A name that begins a paragraph of a tribute satisfies neither condition.
    """
    return label is not None and bool(
        _CAPITALISED_NAME.fullmatch(label["name"])
        or (label[0].endswith(". ") and re.match(_ADDRESS, label.string[label.end() :]))
    )


def is_substantive(text: str) -> bool:
    """Whether `text` exceeds 3,000 characters or has `_MIN_WORD_COUNT` words outside procedural sentences."""
    return len(text) > 3000 or len(_PROCEDURE.sub("", text).split()) >= _MIN_WORD_COUNT
