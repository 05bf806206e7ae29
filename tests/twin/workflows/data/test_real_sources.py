"""Import and update with the sources' real files, in their published formats."""

import json
import re
import zipfile

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from lxml import etree

import twin
from tests.support import real_mirror
from tests.support.store import export_rows


@pytest.fixture(scope="module")
def native_workspace(real_data, tmp_path_factory):
    workspace = twin.Workspace(tmp_path_factory.mktemp("native") / "home", engine="none")
    result = twin.import_files(workspace, real_data / "native", real_data / "members")
    assert (result.summary["failed"], result.summary["notes"]) == (0, [])
    return workspace


def test_every_native_file_imports_and_only_once(native_workspace, real_data):
    counts = twin.status(native_workspace).summary
    assert [counts[name] for name in ("bills", "releases", "posts")] == [10, 370, 8054 + 823]
    assert counts["rollcalls"] == 14 + 1 + 4 + 996 + 691 - 1  # Voteview has one of the four too
    second_summary = twin.import_files(native_workspace, real_data / "native").summary
    assert (second_summary["added"], second_summary["updated"]) == (0, 0)


def test_speeches_are_attributed_to_the_speakers_in_the_record(native_workspace, real_data):
    package = zipfile.ZipFile(real_data / "native/record/CREC-2005-07-20.zip")
    labels = {
        (speaker.getparent().findtext("{*}accessId"), speaker.get("bioGuideId")): speaker[0].text
        for speaker in etree.parse(package.open("CREC-2005-07-20/mods.xml")).iterfind(
            ".//{*}congMember[@role='SPEAKING']"
        )
    }
    # The metadata of this granule lists no speaker, so its label is resolved against the roster.
    labels["CREC-2005-07-20-pt1-PgE1540", "C000714"] = "Mr. CONYERS"
    speeches = export_rows(native_workspace, "speeches")
    assert len(speeches) > 380
    for speech in speeches:
        granule = speech["speech_id"].partition("#")[0]
        page = package.read(f"CREC-2005-07-20/html/{granule}.htm").decode()
        name = labels[granule, speech["bioguide"]].split(" of ")[0].partition(" ")[2]
        opening = re.escape(re.sub(r"\W", "", speech["text"])[:12])
        page_letters = re.sub(r"\[\[.*?\]\]|\W", "", page)
        assert re.search(rf"{re.sub('[^A-Za-z]', '', name)}\w{{0,40}}{opening}", page_letters)
        assert not re.search(r"(?m)^(The PRESIDING|The SPEAKER|M[rs]+\. [A-Z]{3})|\[\[", speech["text"])


def test_the_archives_give_the_rows_of_the_tables(empty, real_data):
    result = twin.import_files(empty, real_data / "bulk", real_data / "members")
    assert result.summary["failed"] == 0

    def normalize_rows(table):
        key = table.column_names[0]
        table = table.filter(pc.match_substring_regex(table[key], r"^117-|-117\."))
        if "text" in table.column_names:  # summaries differ in spacing and punctuation
            letters = pc.replace_substring_regex(table["text"], r"\W", "")
            table = table.drop_columns("text").append_column("text", letters)
        return set(map(str, zip(*table.to_pydict().values(), strict=True)))

    for name in ("rollcalls", "votes", "bills", "cosponsors", "summaries"):
        twin.export(empty, name, path := empty.home / "out.parquet")
        expected = pq.read_table(real_data / "tables" / f"{name}.parquet")
        actual_rows, expected_rows = normalize_rows(pq.read_table(path).cast(expected.schema)), normalize_rows(expected)
        assert actual_rows <= expected_rows
        missing_ids = {f"('117-HR-{number}'" for number in range(9699, 9710) if name == "bills"}
        assert {row.partition(",")[0] for row in expected_rows - actual_rows} == missing_ids
    for name in ("actions", "amendments"):
        twin.export(empty, name, path := empty.home / "out.parquet")
        actual, expected = pq.read_table(path), pq.read_table(real_data / "history" / f"{name}.parquet")
        if name == "actions":
            assert normalize_rows(actual) == normalize_rows(expected)
        else:  # BILLSTATUS has a few purposes that the vote files lack
            assert normalize_rows(actual) >= normalize_rows(expected)
    assert twin.status(empty).summary["rollcalls"] == 1947 + 947


@pytest.mark.usefixtures("short_reranking")
def test_update_backfill_ask_and_turing_test_run_from_an_empty_workspace(mirror, real_data, tmp_path, cli, set_today):
    set_today(2027, 1, 2)
    bill = "BILLSTATUS-117hr1319.xml"
    mirror.files |= real_mirror.load_member_files(real_data)
    mirror.files |= real_mirror.build_tweet_files(real_data, (2019, 3, 1), (2021, 3, 1), 50, "G000568")
    mirror.files[f"/bulkdata/BILLSTATUS/117/hr/{bill}"] = (real_data / "native/billstatus" / bill).read_bytes()
    for name in ("h49", "s110"):
        vote = json.loads((real_data / f"native/unitedstates/{name}-117.2021.json").read_text())
        mirror.files.update([real_mirror.build_vote_file(vote)])
    for path in (real_data / "native/house-clerk").glob("2025-*"):
        mirror.files[f"/evs/2025/{path.name[5:]}"] = path.read_bytes()

    def run_command(*arguments):
        result = cli(*arguments, "--home", tmp_path / "new", "--format", "json")
        return json.loads(result.stdout) if result.exit_code == 0 else result.output

    assert run_command("update")["summary"]["failed"] == 0
    ask = ("ask", "--bill", "117-HR-1319", "--engine", "none")
    mirror.requests.clear()
    assert re.search(r"not loaded.*about [\d.]+ GB.*--yes", run_command(*ask), re.S)
    assert mirror.requests == []

    mirror.failures["/evs/2021/roll049.xml"] = [(403, "", {})]
    assert "The fetch is incomplete" in run_command(*ask, "--yes")
    assert "--yes" in run_command(*ask)  # and not an answer from half of the data
    result = run_command(*ask, "--yes")
    assert isinstance(result, dict), result
    summary = result["summary"]
    assert (summary["rollcall_id"], summary["accuracy"]["dkps"] > 0.7) == ("h49-117.2021", True)

    mirror.requests.clear()
    assert run_command("flipscores")["summary"]["senate_rollcall_id"] == "s110-117.2021"
    turing_result = run_command("turing-test", "--member", "Morgan Griffith", "--system", "control", "--engine", "none")
    assert (turing_result["rows"][0]["tau"] < 0.2, mirror.requests) == (True, [])
    assert "has no bill 117-HR-99999" in run_command("ask", "--bill", "117-HR-99999", "--yes")
