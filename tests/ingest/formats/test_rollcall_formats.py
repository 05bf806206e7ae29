import pytest

from ingest.errors import IngestError
from ingest.formats.votes.rollcalls import classify_question
from ingest.readers.documents import Document
from ingest.readers.files import read_document
from ingest.tables.recognition import ImportOptions
from tests.support import native


def parse_file(name, text, table="rollcalls"):
    batches = read_document(Document.from_bytes(name, text.encode()), ImportOptions())
    return [row for batch in batches if batch.table == table for row in batch.to_arrow().to_pylist()]


def test_chamber_xml_values_are_normalised_or_rejected():
    (vote,) = parse_file("a.xml", native.build_house_vote(1, [("DEMO001", "A", "ME", "yes")]), "votes")
    assert vote["position"] == "Yea"
    with pytest.raises(IngestError, match="position 'Maybe'"):
        parse_file("a.xml", native.build_house_vote(1, [("DEMO001", "A", "ME", "Maybe")]))
    with pytest.raises(IngestError, match="threshold 'most'"):
        parse_file("a.xml", native.build_senate_vote(1, majority_requirement="most"))


@pytest.mark.parametrize(
    ("measure", "vote_type", "expected"),
    [
        ("QUORUM", "QUORUM", "quorum"),
        ("QUORUM 1", "", "quorum"),
        ("", "QUORUM", "quorum"),
        ("JOURNAL", "YEA-AND-NAY", "procedural"),
        ("ADJOURN", "YEA-AND-NAY", "procedural"),
    ],
)
def test_a_house_vote_with_no_question_has_its_measures_category(measure, vote_type, expected):
    xml = native.build_house_vote(1, vote_question="", legis_num=measure, vote_type=vote_type)
    assert parse_file("roll.xml", xml)[0]["category"] == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("On Motion to Concur in the Senate Amendment", "passage"),
        ("On Motion to Concur in the Senate Amendment: To deal with an amendment", "passage"),
        ("On the Motion (Notreal Motion to Concur in the House Amendment to S. 1)", "passage"),
        ("On Motion to Suspend the Rules and Concur in the Senate Amendment", "passage-suspension"),
        ("On Motion to Concur in the Senate Amendment With An Amendment", "amendment"),
        ("On Concurring in Senate Amdt with Amdt (Division A)", "amendment"),
        ("On the Motion (Notreal Motion to Concur in the House Amdt with Amdt No. 2)", "amendment"),
        ("On the Motion (Motion to Recede and Concur with Further Amendment)", "amendment"),
        ("On the Motion (Motion to Table Motion to Concur with Amendment No. 2)", "procedural"),
        ("Motion to Invoke Cloture on the Motion to Concur with an Amendment", "cloture"),
    ],
)
def test_a_concurrence_is_passage_unless_it_amends(question, expected):
    assert classify_question(question) == expected


def test_voteview_senate_concurrences_come_from_the_description_or_the_sequence():
    cases = [
        ("HR1,Motion Rejected,On the Motion,Motion to concur in the House amendment", "passage"),
        ("HR2,Motion Agreed to,On the Motion,To concur with an amendment", "amendment"),
        ("HR3,Motion Agreed to,On the Motion,Motion to waive", "procedural"),
        ("HR4,Motion Agreed to,On the Motion,", "procedural"),
        ("HR4,Motion Agreed to,On the Motion,", "passage"),
        ("HR5,Motion Rejected,On the Motion,", "procedural"),
        ("PN6,Motion Agreed to,On the Motion,", "procedural"),
    ]
    header = "congress,chamber,date,session,rollnumber,clerk_rollnumber,bill_number,vote_result"
    lines = [f"119,Senate,2026-03-09,2,{n},{n},{case[0]}" for n, case in enumerate(cases, start=1)]
    rows = parse_file("S119.csv", "\n".join([f"{header},vote_question,dtl_desc", *lines]))
    assert [row["category"] for row in rows] == [expected for _, expected in cases]
