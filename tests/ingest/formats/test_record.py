import pytest

from ingest.formats.statements.record import read_issue
from ingest.formats.xml import parse_xml
from ingest.readers.documents import Document
from tests.support import native
from tests.support.native import SPEECH, build_xml
from tests.support.store import export_rows

FICTIONAL = ("Ms. FICTIONAL", "DEMO004", "WA")
NOTREAL = ("Mr. NOTREAL", "DEMO005", "WA")
NON_MEMBER = "words of the chair, a clerk, a guest or the reporter"
UNLABELLED = "text with no speaker label"
UNIDENTIFIED = "a speaker whom the Record does not identify"
SECOND_SPEECH = SPEECH.replace("ferry", "tugboat")


def build_issue(*sections, section_class="SENATE"):
    """Files by name. A section is its text and then its speakers as (label, bioguide, state)."""
    files, granules = {}, ""
    for index, (text, *speakers) in enumerate(sections):
        name = f"CREC-2026-03-02-pt1-PgS{index}"
        files[f"html/{name}.htm"] = f"<pre>\n[Senate]\n\n          FERRIES\n\n{text}\n</pre>"
        members = "".join(
            f'<congMember role="SPEAKING" bioGuideId="{bioguide}" state="{state}">'
            f'<name type="parsed">{label}</name></congMember>'
            for label, bioguide, state in speakers
        )
        extension = build_xml(extension=build_xml(accessId=name, granuleClass=section_class) + members)
        granules += f'<relatedItem type="constituent">{extension}</relatedItem>'
    issue = build_xml(extension=build_xml(accessId="CREC-2026-03-02"))
    return files | {"mods.xml": build_xml(mods=issue + granules)}


def parse_issue(*sections, **options):
    """The speeches as (bioguide, text), and the skipped counts."""
    files = build_issue(*sections, **options)
    mods = parse_xml(Document.from_bytes("mods.xml", files["mods.xml"].encode()))
    document = Document("mods.xml", 0, None, lambda name: Document.from_bytes(name, files[name].encode()))
    (batch,) = read_issue(mods, document)
    return [(row["bioguide"], row["text"]) for row in batch.rows], batch.skipped


@pytest.mark.parametrize(
    "opening",
    [
        "  MR. NOTREAL. ",
        "  Mr NOTREAL. ",
        "  Mr.NOTREAL. ",
        "  mr. NOTREAL. ",
        "  Mr. Notreal. ",
        "  Mrs. NOTREAL. ",
        "  MR. NOTREAL OF WASHINGTON. ",
        "  Mr. NOTREAL (during the reading). ",
        "  Mr. NOTREAL, ",
        "<bullet> Mr. NOTREAL. ",
        "<bullet>Mr. NOTREAL. ",
        "  <bullet> Mr. NOTREAL. ",
        "  <bullet>  Mr. NOTREAL. ",
        "\nMr. NOTREAL. ",
    ],
)
def test_every_spelling_of_a_label_starts_a_turn(opening):
    text = f"  Ms. FICTIONAL. {SPEECH}\n{opening}{SECOND_SPEECH}"
    assert parse_issue((text, FICTIONAL, NOTREAL)) == ([("DEMO004", SPEECH), ("DEMO005", SECOND_SPEECH)], {})


@pytest.mark.parametrize(
    "label",
    [
        "The Acting Chair.",
        "The Acting Chairman (Mr. Pretend).",
        "THE PRESIDING OFFICER.",
        "The Presiding Officer.",
        "The Speaker pro tempore.",
        "The CHAPLAIN.",
        "The SERGEANT AT ARMS.",
        "The CHIEF JUSTICE.",
        "The LEGISLATIVE CLERK.",
        "Prime Minister PRETEND.",
    ],
)
def test_an_officer_or_guest_ends_a_turn_and_is_counted(label):
    text = f"  Ms. FICTIONAL. {SPEECH}\n  {label} {SECOND_SPEECH}\n  {SECOND_SPEECH}"
    assert parse_issue((text, FICTIONAL)) == ([("DEMO004", SPEECH)], {NON_MEMBER: 1})


@pytest.mark.parametrize(
    "paragraph",
    [
        "The JUSTICE Act is not enough.",
        "The President says that ferries can wait.",
        "The Speaker of our State house agrees.",
        "(The islands number nine.) All of them need a pier.",
        "Mr. President. I ask for a pier.",
        "Mr. Pretend, Mr. Speaker, piloted the first ferry.",
    ],
)
def test_a_paragraph_that_resembles_a_label_stays_in_the_speech(paragraph):
    text = f"  Ms. FICTIONAL. {SPEECH}\n  {paragraph}"
    assert parse_issue((text, FICTIONAL)) == ([("DEMO004", f"{SPEECH}\n{paragraph}")], {})


def test_a_speech_resumes_at_the_margin_after_a_counted_quotation():
    text = f"  Ms. FICTIONAL. {SPEECH}\n\n       {SECOND_SPEECH}\n\nand so the letter ends."
    assert parse_issue((text, FICTIONAL)) == (
        [("DEMO004", f"{SPEECH}\nand so the letter ends.")],
        {"an inserted document or a reporter's note": 1},
    )


def test_listed_speakers_of_one_surname_are_distinguished_by_honorific_or_counted():
    speakers = [("Mr. MADEUP", "DEMO001", "ME"), ("Ms. MADEUP", "DEMO002", "OR")]
    text = f"  Mr. MADEUP. {SPEECH}\n  Mrs. MADEUP. {SECOND_SPEECH}"
    assert parse_issue((text, *speakers))[0] == [("DEMO001", SPEECH), ("DEMO002", SECOND_SPEECH)]
    speakers.append(("Mr. MADEUP of Oregon", "DEMO003", "OR"))
    assert parse_issue((text, *speakers)) == ([("DEMO002", SECOND_SPEECH)], {UNIDENTIFIED: 1})


def test_counsel_at_a_trial_is_not_looked_up_as_a_senator():
    assert parse_issue((f"  Mr. Counsel NOTREAL. {SPEECH}",)) == ([], {UNIDENTIFIED: 1})


def test_an_unlabelled_section_continues_the_previous_speaker_if_listed():
    first_section = (f"  Ms. FICTIONAL. {SPEECH}", FICTIONAL)
    second_text = f"  {SECOND_SPEECH}\n  Mr. NOTREAL. {SPEECH}"
    assert parse_issue(first_section, (second_text, NOTREAL, FICTIONAL)) == (
        [("DEMO004", SPEECH), ("DEMO004", SECOND_SPEECH), ("DEMO005", SPEECH)],
        {},
    )
    assert parse_issue(first_section, (second_text, NOTREAL)) == (
        [("DEMO004", SPEECH), ("DEMO005", SPEECH)],
        {UNLABELLED: 1},
    )


def test_unlabelled_first_person_section_is_attributed_to_its_only_speaker():
    assert parse_issue((f"  {SPEECH}", FICTIONAL)) == ([("DEMO004", SPEECH)], {})
    assert parse_issue((f"  {SPEECH}", FICTIONAL, NOTREAL)) == ([], {UNLABELLED: 1})
    listing = "  The following bill was introduced and referred as indicated. " * 4
    assert parse_issue((listing, FICTIONAL)) == ([], {UNLABELLED: 1})


@pytest.mark.parametrize(
    "speakers",
    [[], [("Mr. MADEUP of Maine", "", "")], [("Mr. MADEUP", "DEMO002", "OR")]],
    ids=["unlisted", "listed without id", "namesake listed"],
)
def test_a_speaker_without_an_id_is_found_by_the_state_in_the_label(seated, load, speakers):
    section = (f"  Mr. MADEUP of Maine. {SPEECH}", *speakers)
    load(seated, native.build_zip(build_issue(section, section_class="HOUSE")), "issue.zip")
    assert [(row["bioguide"], row["text"]) for row in export_rows(seated, "speeches")] == [("DEMO001", SPEECH)]
