import json
from datetime import date

import pytest
import yaml

import twin
from ingest.errors import IngestError
from ingest.readers.documents import Document
from ingest.readers.files import read_document
from ingest.tables.recognition import ImportOptions
from tests.support import native
from tests.support.store import export_rows

EXECUTIVES = [
    {
        "id": {"govtrack": 1},
        "name": {"first": "Gale", "last": "Unreal"},
        "terms": [{"type": "prez", "start": "2021-01-20", "end": "2025-01-20", "party": "Whig"}],
    },
    native.build_legislator(8, "Hazel", "Pretend", None, "viceprez"),
]


def test_legislators_csv_is_rejected_with_the_json_file_names():
    text = "last_name,first_name,type,state,bioguide_id,govtrack_id\nMadeup,Alder,rep,ME,DEMO001,1\n"
    with pytest.raises(IngestError, match=r"Import legislators-current\.json"):
        list(read_document(Document.from_bytes("legislators.csv", text.encode()), ImportOptions()))


@pytest.mark.parametrize(("name", "dump"), [("a.json", json.dumps), ("a.yaml", yaml.safe_dump)])
def test_executives_are_imported_and_do_not_become_members(empty, load, name, dump):
    assert load(empty, dump(EXECUTIVES).replace("state: null", ""), name)["added"] == 2
    assert [tuple(row.values()) for row in export_rows(empty, "executives")] == [
        ("Gale Unreal", None, "president", date(2021, 1, 20), date(2025, 1, 20), "Whig"),
        ("Hazel Pretend", "DEMO008", "vice president", date(2021, 1, 3), date(2027, 1, 3), "Democrat"),
    ]
    assert export_rows(empty, "members") == []


def test_update_adds_executives_to_an_existing_workspace(mirror, empty):
    mirror.files |= native.build_source_files()
    assert twin.update(empty, sources=["legislators"]).rows[0]["error"] is None
    mirror.files["/congress-legislators/executive.json"] = EXECUTIVES
    assert twin.update(empty, sources=["legislators"]).rows[0]["added"] == 2
    assert len(export_rows(empty, "executives")) == 2
