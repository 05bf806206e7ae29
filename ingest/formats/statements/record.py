"""Split an issue of the Congressional Record into members' speeches."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from ingest.errors import IngestError
from ingest.formats.statements.record_text import (
    SPEAKER_LABEL,
    ParagraphKind,
    is_substantive,
    is_unambiguous_label,
    split_paragraphs,
)
from ingest.formats.xml import Element, get_text
from ingest.identifiers.names import split_name
from ingest.readers.documents import Document
from ingest.tables.batches import Batch
from ingest.tables.enumerations import ENUMERATIONS

_CHAMBERS = {"HOUSE": "house", "SENATE": "senate", "EXTENSIONS": "house"}
_SPEAKER_PATH = "{*}extension/{*}congMember[@role='SPEAKING']"
_UNIDENTIFIED_REASON = "a speaker whom the Record does not identify"
_SKIP_REASONS = {
    ParagraphKind.TEXT: "text with no speaker label",
    ParagraphKind.NON_MEMBER: "words of the chair, a clerk, a guest or the reporter",
    ParagraphKind.INSERTION: "an inserted document or a reporter's note",
}


@dataclass(frozen=True)
class _Speaker:
    """`name` and `state` are used for a roster lookup when `bioguide` is None."""

    name: str
    state: str | None
    bioguide: str | None = None
    label_key: str = field(default="", compare=False)
    is_mister: bool = field(default=False, compare=False)


@dataclass
class _Turn:
    """Consecutive paragraphs with a `speaker`, or else with a `skip_reason`."""

    speaker: _Speaker | None
    paragraphs: list[str]
    skip_reason: str = _UNIDENTIFIED_REASON
    label_index: int | None = None


def list_speech_pages(mods: Element) -> list[str]:
    """The paths, relative to the issue's directory, of the granules for which `mods` lists a speaking member."""
    names = (_get_page_name(granule) for granule in _list_granules(mods) if granule.find(_SPEAKER_PATH) is not None)
    return list(dict.fromkeys(filter(None, names)))


def read_issue(mods: Element, document: Document) -> Iterator[Batch]:
    """Yield one batch with a speech per member's turn. Other passages are counted by skip reason.

    `mods` is the root of `document`, the issue's mods.xml. Raises `IngestError` if it is not a CREC package.
    """
    issue_id = get_text(mods, "{*}extension/{*}accessId")
    if not issue_id.startswith("CREC-"):
        raise IngestError(f"it is not an issue of the Congressional Record: its accessId {issue_id!r} lacks CREC-")
    speeches, skipped, last_speakers = [], Counter[str](), dict[str, _Speaker | None]()
    for granule in _list_granules(mods):
        granule_id, section, granule_date = (
            get_text(granule, f"{{*}}extension/{{*}}{tag}") for tag in ("accessId", "granuleClass", "granuleDate")
        )
        listed_speakers = list(map(_parse_speaker, granule.iterfind(_SPEAKER_PATH)))
        previous_speaker = last_speakers.pop(section, None)
        page = document.find_sibling(page_name) if (page_name := _get_page_name(granule)) else None
        if page is None:
            if listed_speakers:
                skipped["a section whose text is not in html/"] += 1
            continue
        shared_fields = {
            "issue": issue_id,
            "spoken_on": date.fromisoformat(granule_date or issue_id[5:15]),
            "chamber": _CHAMBERS[section],
            "title": get_text(granule, "{*}titleInfo/{*}title") or None,
        }
        text = page.read_bytes().decode(errors="replace")
        turns = _split_turns(text, listed_speakers, section == "EXTENSIONS", skipped)
        _attribute_opening(turns, listed_speakers, previous_speaker)
        for turn in turns:
            text, speaker = "\n".join(turn.paragraphs), turn.speaker
            last_speakers[section] = speaker
            if speaker is None:
                skipped[turn.skip_reason] += 1
            elif not is_substantive(text):
                skipped["procedure, or a few words"] += 1
            else:
                suffix = "opening" if turn.label_index is None else turn.label_index
                author = {key: getattr(speaker, key) for key in ("bioguide", "name", "state")}
                speeches.append(shared_fields | author | {"speech_id": f"{granule_id}#{suffix}", "text": text})
    yield Batch("speeches", speeches, skipped)


def _list_granules(mods: Element) -> list[Element]:
    """The granules of the floor proceedings and the Extensions of Remarks."""
    granules = mods.iterfind("{*}relatedItem[@type='constituent']")
    return [granule for granule in granules if get_text(granule, "{*}extension/{*}granuleClass") in _CHAMBERS]


def _get_page_name(granule: Element) -> str | None:
    """None if the granule's id could name a file outside html/."""
    granule_id = get_text(granule, "{*}extension/{*}accessId")
    return f"html/{granule_id}.htm" if re.fullmatch(r"[\w-]+", granule_id) else None


def _parse_speaker(member: Element) -> _Speaker:
    """The speaker in a <congMember> of a section's metadata. Its label supplies a missing name or state."""
    parsed_name = get_text(member, "{*}name[@type='parsed']")
    label = _parse_label(SPEAKER_LABEL.match(f"{parsed_name}.") or SPEAKER_LABEL.match(f"Mr. {parsed_name}."))
    name = get_text(member, "{*}name[@type='authority-lnf']") or label.name
    state = member.get("state") or label.state
    return replace(label, name=name, state=state, bioguide=member.get("bioGuideId") or None)


def _parse_label(label: re.Match[str] | None) -> _Speaker:
    if label is None:
        return _Speaker("", None)
    state = ENUMERATIONS["state"].get_value((label["state"] or "").removeprefix("the "))
    label_key = "".join(split_name(label["name"]))
    return _Speaker(label["name"], state, None, label_key, label["honorific"].lower() == "mr")


def _match_speakers(label: _Speaker, listed_speakers: list[_Speaker]) -> list[_Speaker]:
    """The `listed_speakers` that match `label`.

    Either may omit the state. The honorific is often wrong, so it is only a tie-breaker.
    """
    matches = [
        speaker
        for speaker in listed_speakers
        if speaker.label_key == label.label_key
        and (label.state == speaker.state or not (label.state and speaker.state))
    ]
    return [speaker for speaker in matches if speaker.is_mister == label.is_mister] or matches


def _split_turns(page: str, listed_speakers: list[_Speaker], is_extension: bool, skipped: Counter[str]) -> list[_Turn]:
    """Split `page` into turns, counting insertions in `skipped`.

    With `is_extension` (Extensions of Remarks), an unlisted speaker's label inside a turn is a quotation.
    """
    turns, current_turn, label_count = list[_Turn](), None, 0
    for kind, paragraph in split_paragraphs(page):
        label = SPEAKER_LABEL.match(paragraph) if kind is ParagraphKind.TEXT else None
        parsed_label = _parse_label(label)
        matches = _match_speakers(parsed_label, listed_speakers) if label else []
        is_quoted = is_extension and current_turn is not None and current_turn.speaker is not None
        if label and (matches or (is_unambiguous_label(label) and not is_quoted)):
            # A manager or counsel at a trial is not a member of the presiding chamber.
            candidates = matches or ([] if label["role"] else [parsed_label])
            speaker = candidates[0] if len(set(candidates)) == 1 else None
            current_turn = _Turn(speaker, [paragraph[label.end() :]], label_index=label_count)
            turns.append(current_turn)
            label_count += 1
        elif kind is ParagraphKind.SEPARATOR:
            current_turn = None
        elif kind is ParagraphKind.INSERTION:
            skipped[_SKIP_REASONS[kind]] += 1
        elif kind is ParagraphKind.NON_MEMBER or current_turn is None:
            current_turn = _Turn(None, [paragraph], _SKIP_REASONS[kind])
            turns.append(current_turn)
        else:
            current_turn.paragraphs.append(paragraph)
    return turns


def _attribute_opening(turns: list[_Turn], listed_speakers: list[_Speaker], previous_speaker: _Speaker | None) -> None:
    """Attribute unlabelled opening text to `previous_speaker`, the last of the preceding section, if listed.

    Metadata also lists sponsors as speaking, so another listed speaker is used only if the text is in the first
    person, and that speaker is the only one listed and has no labelled turn.
    """
    if not turns or turns[0].skip_reason != _SKIP_REASONS[ParagraphKind.TEXT]:
        return
    is_first_person = re.search(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur) [a-z]", " ".join(turns[0].paragraphs))
    has_labelled_turn = any(turn.speaker in listed_speakers for turn in turns)
    if previous_speaker in listed_speakers:
        turns[0].speaker = previous_speaker
    elif len(set(listed_speakers)) == 1 and is_first_person and not has_labelled_turn:
        turns[0].speaker = listed_speakers[0]
