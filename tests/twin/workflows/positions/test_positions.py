import json
import shutil
from datetime import date
from unittest.mock import Mock

import pytest

import twin
from ingest.synthetic import legislature
from tests.support import synthetic_record
from tests.support.store import execute_sql
from tests.support.synthetic_record import AS_OF, DEFECTOR, LEADER, LOYAL_DEMOCRAT, LOYAL_REPUBLICAN, PROTECT, REPEAL
from twin.models.datasets.votes import VoteHistory
from twin.models.positions.measures import MeasureCatalog
from twin.store.snapshot import Snapshot
from twin.workflows.positions.positions import compute_bill_positions, compute_question_positions
from twin.workflows.selection import select_bill


@pytest.fixture(scope="module")
def record_home(tmp_path_factory):
    directory = tmp_path_factory.mktemp("record")
    legislature.write_tables(directory / "files", synthetic_record.build_tables())
    assert twin.import_files(twin.Workspace(directory / "home"), directory / "files").summary["failed"] == 0
    return directory / "home"


@pytest.fixture
def record(record_home, tmp_path, server):
    server.build_reply = synthetic_record.build_reading_reply
    home = shutil.copytree(record_home, tmp_path / "home")
    return twin.Workspace(home, base_url=server.url, model="scripted-70b", reader="auto")


def ask_members(workspace, question, as_of=AS_OF):
    members = Snapshot(workspace.store, as_of).list_sitting_members()
    return compute_question_positions(workspace, as_of, question, members)


def test_repeal_and_protect_get_opposite_answers_from_the_record(record):
    protect, repeal = (ask_members(record, question).positions for question in (PROTECT, REPEAL))
    for bioguide, is_in_favor in ((LOYAL_DEMOCRAT, True), (LOYAL_REPUBLICAN, False), (DEFECTOR, True)):
        assert (protect[bioguide].p_yes > 0.6, repeal[bioguide].p_yes < 0.4) == (is_in_favor, is_in_favor)
    assert protect[LOYAL_REPUBLICAN].stance.endswith("oppose")
    assert repeal[LOYAL_REPUBLICAN].stance.endswith("support")


def test_do_you_oppose_is_the_complement_of_do_you_support(record):
    support, oppose = (
        ask_members(record, f"Do you {verb} the ferry subsidy?").positions[DEFECTOR] for verb in ("support", "oppose")
    )
    assert support.p_yes + oppose.p_yes == pytest.approx(1, abs=1e-3)
    assert (support.basis[0].direction, oppose.basis[0].direction) == (1, -1)


def test_basis_has_dated_facts_with_links(record):
    result = ask_members(record, REPEAL)
    vote = result.positions[DEFECTOR].basis[0]
    assert (vote.date, vote.kind, vote.direction) == (date(2023, 6, 1), "vote", -1)
    assert vote.text == "Voted yea on H.R. 1, the Ferry Subsidy Protection Act of 2023, to protect the ferry subsidy"
    assert vote.url == "https://clerk.house.gov/Votes/20231"
    signature = next(item for item in result.positions["DEMO008"].basis if item.kind == "cosponsorship")
    assert (signature.url, signature.direction) == ("https://www.congress.gov/bill/118th-congress/house-bill/2", 1)
    assert "4 bills (2023-02-01 to 2023-02-01)" in result.searched
    assert result.last_words == {LOYAL_DEMOCRAT: date(2024, 1, 1)}


def test_a_leaders_nay_on_a_failing_cloture_motion_is_not_opposition(record):
    positions = ask_members(record, PROTECT).positions
    assert (positions[LEADER].source, positions[LEADER].basis) == ("similar members", [])
    assert positions[LEADER].p_yes > 0.6
    assert positions["DEMO044"].basis[0].text.startswith("Voted nay on ending debate on S. 1")


def test_a_vote_on_a_vehicle_counts_for_the_text_that_was_voted_on(record):
    positions = ask_members(record, "Should funding for lighthouses be protected?").positions
    assert positions["DEMO001"].basis == []
    assert {(item.text, item.direction) for item in positions[LEADER].basis} == {
        ("Voted yea on H.R. 3, the Bright Lighthouses Act, which protects funding for lighthouses", 1),
        ("Voted yea on tabling an amendment to H.R. 3 to repeal funding for lighthouses", 1),
    }


def test_a_bill_number_stands_for_the_bill(record):
    positions = ask_members(record, "Do you support H.R. 1?").positions
    assert positions[DEFECTOR].p_yes > 0.6 > 0.4 > positions[LOYAL_REPUBLICAN].p_yes


def test_a_bill_number_that_is_not_on_file_gets_no_side(record):
    result = ask_members(record, "Do you support H.R. 4?")
    assert result.notes == ["H.R. 4 is not on file for the Congress of 2024-03-01, so no twin takes a side."]
    assert {position.stance for position in result.positions.values()} == {"unclear"}


def test_a_question_about_the_past_is_not_inferred_from_similar_members(record):
    positions = ask_members(record, "Was it right to protect the ferry subsidy?").positions
    assert positions[LOYAL_DEMOCRAT].stance.endswith("support")
    assert (positions[LEADER].source, positions[LEADER].stance) == ("unknown", "unclear")


def test_a_belief_is_not_inferred_and_gives_at_most_a_lean(record):
    result = ask_members(record, "Is the ferry subsidy a success?")
    assert (result.positions[LEADER].stance, result.positions[LOYAL_DEMOCRAT].stance) == ("unclear", "lean support")
    assert "a belief or a fact" in result.notes[0]


def test_no_twin_is_sure_where_the_party_estimate_conflicts_with_the_record(record, server):
    def build_reply(body):
        return json.dumps(json.loads(synthetic_record.build_reading_reply(body)) | {"democrats": 2, "republicans": 98})

    server.build_reply = build_reply
    result = ask_members(record, PROTECT)
    assert not {position.stance for position in result.positions.values()} & {"support", "oppose"}
    assert result.positions[LOYAL_DEMOCRAT].stance == "lean support"
    assert any("no twin is sure" in note for note in result.notes)


def test_a_second_chambers_vote_counts_once_its_text_is_known(record):
    def find_voted_name():
        snapshot = Snapshot(record.store, AS_OF)
        catalog = MeasureCatalog(snapshot, VoteHistory(snapshot))
        row = catalog.rollcall_rows.get("s2-118.2023")
        return None if row is None else catalog.get_measure(row).name

    insert_action = "insert into actions (bill_id, acted_on, position, text) values ('118-HR-3', '2023-08-20', 1, '{}')"
    execute_sql(record, "update summaries set action_date = '2023-09-01' where action_date = '2023-08-01'")
    assert find_voted_name() is None
    execute_sql(record, insert_action.format("On motion that the House agree to the Senate amendment Agreed to."))
    assert find_voted_name() == "Bright Lighthouses Act"
    execute_sql(record, insert_action.format("House agreed to the Senate amendment with an amendment."))
    assert find_voted_name() is None
    execute_sql(
        record,
        """insert into short_titles (bill_id, titled_on, short_title)
        values ('118-HR-3', '2023-02-01', 'Gull Point Post Office Act'), ('118-HR-3', '2023-08-01', 'Beacons Act')""",
    )
    assert find_voted_name() == "Beacons Act"


def test_a_polls_cache_can_be_deleted_and_is_bounded(record, monkeypatch):
    record.private.put_cached("a draft", {"key": b"value"})
    for question in (PROTECT, REPEAL):
        ask_members(record, question)
    assert [twin.delete_polls(record, PROTECT).summary["polls"] for _ in range(2)] == [1, 0]
    monkeypatch.setattr("twin.store.private.MAX_QUESTION_CACHE_BYTES", 0)
    record.private.register_question(PROTECT)
    record.private.put_cached(PROTECT, {"key": b"value"})
    assert twin.delete_polls(record).summary["polls"] == 1
    assert record.private.get_cached("a draft", ["key"]) == [b"value"]


def test_no_twin_takes_a_side_outside_policy(record):
    positions = ask_members(record, "Should pineapple go on pizza?").positions.values()
    assert {(position.p_yes, position.source, position.stance) for position in positions} == {
        (0.5, "unknown", "unclear")
    }


def test_an_open_question_has_a_basis_and_no_probability(record, server):
    position = ask_members(record, "What do you think of the ferry subsidy?").positions[DEFECTOR]
    assert (position.p_yes, [item.direction for item in position.basis], server.requests) == (None, [0], [])


def test_a_member_who_voted_on_a_bill_holds_that_position(record):
    selection = select_bill(record, "118-HR-1", None, None, None, AS_OF, False)
    positions = compute_bill_positions(
        record, selection, Snapshot(record.store, AS_OF).list_sitting_members()
    ).positions
    assert [positions[member].stance for member in (DEFECTOR, LOYAL_REPUBLICAN)] == ["support", "oppose"]
    assert positions["DEMO043"].p_yes > 0.6 > 0.4 > positions["DEMO042"].p_yes


@pytest.mark.parametrize("reader", ["auto", "small"])
@pytest.mark.parametrize(
    "script",
    [
        """delete from votes where rollcall_id like '%2024'; delete from rollcalls where rollcall_id like '%2024';
        delete from cosponsors where signed_on >= '2024-03-01'; delete from bills where introduced_on >= '2024-03-01';
        delete from statements where said_on >= '2024-03-01'""",
        """update votes set position = if(position = 'Yea', 'Nay', 'Yea') where rollcall_id like '%2024';
        update cosponsors set withdrawn_on = '2024-03-01'; update bills set title = 'Repeal Act';
        insert into summaries (bill_id, action_date, text) values ('118-HR-1', '2024-03-01', 'It repeals it.')""",
    ],
    ids=["deleted", "reversed"],
)
def test_changing_the_record_from_the_as_of_date_on_changes_no_position(record, tmp_path, reader, script):
    changed = record.with_settings(home=shutil.copytree(record.home, tmp_path / "changed"), reader=reader)
    execute_sql(changed, script)
    changed.refresh_index()
    assert ask_members(changed, REPEAL) == ask_members(record.with_settings(reader=reader), REPEAL)


def test_questions_on_one_date_share_a_catalog(record, monkeypatch):
    monkeypatch.setattr("twin.models.positions.measures.MeasureCatalog", build_catalog := Mock(wraps=MeasureCatalog))
    ask_members(record, PROTECT)
    ask_members(record.with_settings(), REPEAL)
    assert build_catalog.call_count == 1


def test_a_later_vote_replaces_a_cached_position(record):
    before = ask_members(record, PROTECT).positions[DEFECTOR].p_yes
    execute_sql(record, f"update votes set position = 'Nay' where bioguide = '{DEFECTOR}'")
    assert ask_members(record, PROTECT).positions[DEFECTOR].p_yes < 0.4 < 0.6 < before


def test_a_reply_in_another_format_is_an_error(record, server):
    server.build_reply = lambda body: "Democrats would like it."
    with pytest.raises(twin.TwinError, match="did not read the question in the requested JSON format in 3 attempts"):
        twin.poll_members(record, PROTECT, as_of=AS_OF)


def test_the_reader_is_the_users_model_only_if_it_is_large(record):
    assert record.reader.model == "scripted-70b"
    assert record.with_settings(model="scripted-1b").reader.model == "ibm-granite/granite-3.3-2b-instruct"
    assert record.with_settings(model="scripted-1b", reader="model").reader.model == "scripted-1b"
    with pytest.raises(twin.TwinError, match="needs a chat model"):
        _ = record.with_settings(engine="none", reader="model").reader
