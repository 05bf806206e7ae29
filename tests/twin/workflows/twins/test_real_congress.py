"""End-to-end tests on the real data, with no engine. `make bench` adds the language model."""

from datetime import date

import pytest

import twin
from twin.models.procedure.motions import Motion
from twin.models.procedure.status import load_status
from twin.models.procedure.thresholds import apply_threshold
from twin.store.queries import legislation
from twin.store.snapshot import Snapshot


@pytest.fixture(scope="module")
def congress(real_data, tmp_path_factory):
    workspace = twin.Workspace(tmp_path_factory.mktemp("congress"), engine="none")
    result = twin.import_files(workspace, real_data / "members", real_data / "tables")
    assert result.summary["failed"] == 0
    return workspace


def test_import_loads_all_rows_and_is_idempotent(congress, real_data):
    counts = twin.status(congress).summary
    assert [counts[name] for name in ("speeches", "bills", "rollcalls", "votes")] == [68_790, 65_019, 7_362, 2_199_518]
    assert 1_053_600 < counts["posts"] < 1_053_900
    second_import = twin.import_files(congress, real_data / "members", real_data / "tables" / "posts.parquet").summary
    assert (second_import["added"], second_import["updated"], second_import["passages_indexed"]) == (0, 0, 0)


def test_ask_predicts_the_american_rescue_plan_vote_from_earlier_statements(congress):
    result = twin.ask(congress, "117-HR-1319", words_only=True)
    assert result.summary["rollcall_id"] == "h49-117.2021"
    assert len(result.rows) >= 500
    assert set(result.summary["crossers"]) == {"G000592", "S001180"}  # Golden and Schrader
    assert sum(not row["can_vote"] for row in result.rows) == 6
    assert result.summary["accuracy"]["dkps"] >= 0.93
    quotes = [quote for row in result.rows for quote in row["evidence"]]
    assert len(quotes) > 500
    assert max(quote["date"] for quote in quotes) < date(2021, 2, 27)
    assert not any(quote["text"].startswith("RT @") or " QT @" in quote["text"] for quote in quotes)
    assert "Every Republican score is 0" in " ".join(twin.flipscores(congress).summary["notes"])


def test_senators_without_statements_on_marriage_have_no_quotes(congress):
    rows = twin.flipscores(congress, "117-HR-8404").rows
    flipped_rows = [row for row in rows if row["side"] == "Republican" and row["flipped"]]
    assert len(flipped_rows) == 12
    republicans = [row for row in rows if row["side"] == "Republican"]
    assert republicans[0]["name"] == "Susan M. Collins"
    assert sum(bool(row["flipped"]) for row in republicans[:12]) >= 6
    assert sum(row["record"] == "no statement found" for row in flipped_rows) >= 11
    assert any(row["evidence"] for row in rows if row["name"] == "Tammy Baldwin")


def test_marriage_bill_needs_ten_republicans_for_cloture(congress):
    result = twin.forecast(congress, "117-HR-8404", as_of="2022-07-20")
    calls = result.summary["calls"]
    assert (calls["needed_from_other_party"], calls["other_party"]) == (10, "Republican")
    ranked = sorted((row for row in result.rows if row["call"] == "win"), key=lambda row: row["call_rank"])
    assert "Lisa Murkowski" in [row["name"] for row in ranked[:3]]
    (collins,) = (row for row in result.rows if row["name"] == "Susan M. Collins")
    assert (collins["call"], "S. 4556" in collins["reasons"][0]["text"]) == (None, True)


@pytest.mark.usefixtures("short_reranking")
def test_flipscores_reports_the_changed_text_of_a_vehicle_bill(congress):
    summary = twin.flipscores(congress, "H.R. 4346", congress=117, words_only=True).summary
    assert (summary["rollcall_id"], summary["senate_rollcall_id"]) == ("h239-117.2021", "s271-117.2022")
    assert "text changed" in " ".join(summary["notes"])


def test_control_tau_is_near_zero(congress):
    result = twin.turing_test(congress, "Morgan Griffith", split="2021-07-01", sample=10, systems="control")
    assert len(result.rows) == 11
    assert result.summary["median_tau"]["control"] < 0.08


def test_three_democratic_noes_lower_the_probability_of_cloture(congress):
    noes = dict.fromkeys(("S000033", "B001288", "W000817"), "no")
    before, after = (
        twin.forecast(congress, "117-HR-8404", as_of="2022-07-20", known=known).summary["cloture"]
        for known in (None, noes)
    )
    assert (after["p_pass"] < before["p_pass"], after["yeas"] < before["yeas"]) == (True, True)


def test_official_titles_determine_the_two_thirds_threshold(congress):
    snapshot = Snapshot(congress.store, date(2025, 1, 3))
    motion = Motion("house", "passage", "1/2", snapshot.as_of)
    amendments = {
        bill["bill_id"]
        for bill in legislation.query_bills(snapshot).to_pylist()
        if apply_threshold(motion, bill["title"]).requires == "2/3"
    }
    assert (len(amendments), amendments & {"117-HRES-351", "118-SJRES-1"}) == (217, {"118-SJRES-1"})


def test_a_tie_without_the_vice_president_leaves_a_resolution_in_the_senate(congress):
    status = load_status(Snapshot(congress.store, date(2022, 12, 20)), "117-SJRES-60")
    assert status.progress.chamber == "senate"


@pytest.mark.parametrize("member", ["S001150", "K000394"])
def test_a_new_senators_closest_allies_are_of_the_same_party(congress, member):
    rows = twin.allies(congress, member, as_of="2024-12-20").rows
    assert "Republican" not in {row["party"] for row in rows[:10]}
