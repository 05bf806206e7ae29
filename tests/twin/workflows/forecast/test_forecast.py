"""Forecasts and backtests, on a synthetic Congress with known ideal points."""

import json
from datetime import timedelta

import pyarrow.parquet as pq
import pytest

import twin
from ingest.synthetic import legislature
from tests.support import synthetic
from tests.support.store import execute_sql
from tests.support.synthetic import BILL, LAST_DAY
from twin.models.twins.labels import VoteLabels
from twin.store.snapshot import Snapshot

HOUSE_VOTE, SENATE_DAY = "h450-118.2023", LAST_DAY + timedelta(days=1)


def test_sustained_veto_is_a_failed_override(planted):
    execute_sql(
        planted,
        f"""update rollcalls set category = 'veto-override', result = 'Veto Sustained'
        where rollcall_id = '{HOUSE_VOTE}'""",
    )
    summary = twin.forecast(planted, rollcall=HOUSE_VOTE, model="party-line").summary
    assert (summary["vote_type"], summary["outcome"]["passed"]) == ("override", False)


def get_column(result, column="p_yea"):
    return {row["bioguide"]: row[column] for row in result.rows}


def test_forecast_identifies_synthetic_defectors_and_excludes_delegates(planted):
    result = twin.forecast(planted, rollcall=HOUSE_VOTE)
    summary, p_yea = result.summary, get_column(result)
    assert (summary["as_of"], summary["seats"], "DEMO040" in p_yea) == (str(LAST_DAY), 39, False)
    assert p_yea["DEMO039"] > 0.9 > 0.2 > p_yea["DEMO038"]
    assert p_yea["DEMO002"] > 10 * p_yea["DEMO020"]
    assert summary["yeas_low"] <= summary["outcome"]["yeas"] <= summary["yeas_high"]
    assert (summary["p_pass"] > 0.8, sum(summary["buckets"].values())) == (True, 39)
    top_call = next(row for row in result.rows if (row["call"], row["call_rank"]) == ("win", 1))
    assert top_call["bioguide"] in ("DEMO002", "DEMO004")
    assert {"similar vote", "record"} <= {reason["kind"] for reason in top_call["reasons"]}


LATER_ROLLCALLS_SQL = """
    create temp table later as select rollcall_id from rollcalls where held_at >= '{day} 05:00Z';
"""
FUTURE_MUTATIONS = {
    "deleted": """delete from votes where rollcall_id in (from later);
        delete from rollcalls where rollcall_id in (from later);
        delete from cosponsors where signed_on >= '{day}';
        delete from statements where said_on >= '{day}';
        delete from bills where introduced_on >= '{day}'""",
    "reversed": """update votes set position = if(position = 'Yea', 'Nay', 'Yea')
            where rollcall_id in (from later);
        update cosponsors set bioguide = 'DEMO038' where signed_on >= '{day}';
        update cosponsors set withdrawn_on = '{day}';
        insert into summaries values ('118-HR-120', '{day}', '53', 'Passed Senate', 'A tax.');
        insert into actions values ('118-HR-120', '{day}', 1, 'An amendment consisting of the text of S. 2.');
        update statements set words = 'I oppose H.R. 120 and every ferry.', fingerprint = rowid
            where said_on >= '{day}'""",
    "scrambled": """update bills set title = 'x', policy_area = bill_id, subjects = ['y'];
        update rollcalls set result = if(result = 'Passed', 'Failed', 'Passed')""",
}


@pytest.mark.parametrize("mutation", FUTURE_MUTATIONS)
def test_forecast_ignores_data_on_or_after_as_of(planted, mutation, monkeypatch):
    day = synthetic.FIRST_DAY + timedelta(days=241)  # between the House's vote and cloture

    def run_forecast():
        result = twin.forecast(planted, "118-HR-120", as_of=day)
        return result.summary | {"changes": None}, result.rows

    before = run_forecast()
    assert (before[0]["chamber"], before[0]["cloture"]["needed"]) == ("senate", 8)
    execute_sql(planted, (LATER_ROLLCALLS_SQL + FUTURE_MUTATIONS[mutation]).format(day=day))
    monkeypatch.setattr("twin.workspace.workspace.MODEL_CACHE_FILE", planted.home / "refitted")
    assert run_forecast() == before


@pytest.fixture
def graph_model(request, planted, monkeypatch):
    monkeypatch.setattr("twin.models.rgcn.training.MAX_EPOCHS", 2)
    monkeypatch.setattr("twin.models.rgcn.training.STEPS_PER_EPOCH", 3)
    monkeypatch.setattr("twin.models.rgcn.votes._STEPS", 150)
    execute_sql(planted, "update cosponsors set is_original = hash(bill_id, bioguide) % 3 = 0")
    return request.param


@pytest.mark.parametrize("graph_model", ["rwhg", "rgcn"], indirect=True)
def test_graph_model_separates_parties_and_ignores_future_data(planted, graph_model, monkeypatch):
    def run_forecast(**known):
        return twin.forecast(planted, BILL, as_of=LAST_DAY, model=graph_model, known=known)

    result = run_forecast()
    before = get_column(result)
    assert before["DEMO039"] > 0.8 > before["DEMO038"]
    assert not any("Load the Congress" in note for note in result.summary["notes"])
    conditioned = get_column(run_forecast(**{f"DEMO{number:03}": "yes" for number in range(10, 38, 2)}))
    assert (conditioned["DEMO010"], conditioned["DEMO038"] > before["DEMO038"]) == (pytest.approx(1, abs=0.05), True)
    for mutation in FUTURE_MUTATIONS.values():
        execute_sql(planted, (LATER_ROLLCALLS_SQL + mutation).format(day=LAST_DAY))
    monkeypatch.setattr("twin.workspace.workspace.MODEL_CACHE_FILE", planted.home / "refitted")
    assert get_column(run_forecast()) == before


@pytest.mark.parametrize("graph_model", ["rwhg", "rgcn"], indirect=True)
def test_graph_model_backtest_beats_always_yea_and_reports_warnings(planted, graph_model):
    execute_sql(planted, "delete from rollcalls where held_at > '2023-07-20'")
    summary = twin.backtest(planted, "completion", 118, model=graph_model).summary
    assert summary["accuracy"] > summary["always_yea"] + 0.2
    assert "came with a warning" in summary["notes"][-1]


def test_backtest_beats_baseline_and_matches_forecast(planted, tmp_path, monkeypatch):
    monkeypatch.setattr("twin.models.forecast.whip.training._PARTIES_GROWTH", 1.6)
    monkeypatch.setattr("twin.models.forecast.whip.training._MEMBERS_GROWTH", 1.6)
    summary = twin.backtest(planted, "senate", 118, out=tmp_path / "out.parquet").summary
    assert (summary["rollcalls"], summary["within_party_auc"] is None) == (50, False)
    assert summary["accuracy"] > summary["baseline"]
    assert summary["calls"]["call_list"]["auc"] > 0.9
    assert summary["flip_scores"]["pairs"] > 40
    rows = pq.read_table(tmp_path / "out.parquet").to_pylist()
    replayed = {r["bioguide"]: r["p_yea"] for r in rows if r["rollcall_id"] == "s299-118.2023"}
    assert get_column(twin.forecast(planted, rollcall="s299-118.2023")) == pytest.approx(replayed, abs=1e-4)


def test_fold_predictions_are_independent_of_fold_labels(planted, tmp_path):
    execute_sql(planted, "update rollcalls set category = 'amendment' where rollcall_id not like '_4__-%'")
    members = list(Snapshot(planted.store, LAST_DAY).load_members().values())
    folds = VoteLabels.from_votes(members, HOUSE_VOTE, {}).folds
    fold = {member.bioguide for member, member_fold in zip(members, folds, strict=True) if member_fold == folds[1]}

    def run_backtest():
        twin.backtest(planted, "completion", 118, out=tmp_path / "out.parquet")
        rows = pq.read_table(tmp_path / "out.parquet").to_pylist()
        return {row["bioguide"]: row for row in rows if row["rollcall_id"] == HOUSE_VOTE}

    before = run_backtest()
    execute_sql(
        planted,
        f"""update votes set position = if(position = 'Yea', 'Nay', 'Yea')
        where rollcall_id = '{HOUSE_VOTE}' and bioguide in {list(fold)}""",
    )
    after = run_backtest()
    assert {member for member in before if before[member] == after[member]} == fold & before.keys()


def test_user_count_updates_unmarked_members_and_reports_unmatched_names(planted, tmp_path):
    names = {m.bioguide: m.name for m in Snapshot(planted.store, LAST_DAY).load_members().values()}
    raw_positions = {
        names["DEMO014"]: "YES",
        "DEMO016": "lean yes",
        f"Rep. {names['DEMO018']} (ME)": "Y",
        "Madeup": "no",
        "Nobody Atall": "no",
        names["DEMO041"]: "yes",
        "DEMO020": "perhaps not",
        "DEMO022": "",
    }
    lines = ["Our count", "", "Member;Position", *map(";".join, raw_positions.items())]
    (tmp_path / "count.csv").write_text("\n".join(lines))
    unmarked = get_column(twin.forecast(planted, rollcall=HOUSE_VOTE))
    result = twin.forecast(planted, rollcall=HOUSE_VOTE, known=tmp_path / "count.csv")
    p_yea, summary = get_column(result), result.summary
    assert (p_yea["DEMO014"], p_yea["DEMO016"], summary["known"]) == (0.99, 0.8, 3)
    assert p_yea["DEMO012"] > unmarked["DEMO012"]
    unmatched = [entry["name"] for entry in summary["unmatched"]]
    assert unmatched == ["Madeup", "Nobody Atall", names["DEMO041"], "DEMO020"]
    assert all(name in " ".join(summary["notes"]) for name in unmatched)
    assert "DEMO014" in {entry["bioguide"] for entry in summary["changes"]["movers"]}
    assert get_column(result, "call")["DEMO014"] is None


def test_call_summary_depends_on_want(planted):
    def get_calls(want):
        return twin.forecast(planted, BILL, as_of=SENATE_DAY, want=want).summary["calls"]

    yea_calls, nay_calls = get_calls("yea"), get_calls("nay")
    names = ("vote_type", "needed", "ally", "needed_from_other_party")
    assert [yea_calls[name] for name in names] == ["cloture-to-proceed", 8, "Harbor", 2]
    assert [nay_calls[name] for name in names] == ["cloture-to-proceed", 5, "Prairie", 0]


def test_reconciliation_bill_requires_no_cloture(planted):
    execute_sql(planted, "update bills set official_title = 'To provide for reconciliation.'")
    summary = twin.forecast(planted, BILL, as_of=SENATE_DAY).summary
    assert (summary["cloture"], summary["calls"]["needed"]) == (None, 7)


@pytest.mark.parametrize(
    ("question", "yeas", "expected_vote_type"),
    [
        ("Motion to Invoke Cloture: H.R. 150", 12, "passage"),
        ("Motion to Invoke Cloture: Motion to Concur in H.R. 150 with Amdt. No. 4", 12, "passage"),
        ("Motion to Invoke Cloture: Amdt. No. 5051 to H.R. 150", 12, "cloture"),
        ("Motion to Invoke Cloture on the Motion to Proceed to H.R. 150", 12, "cloture"),
        ("Motion to Invoke Cloture: H.R. 150", 7, "cloture-to-proceed"),
    ],
)
def test_calls_target_passage_after_cloture_on_the_bill(planted, question, yeas, expected_vote_type):
    execute_sql(
        planted,
        f"""update rollcalls set question = '{question}' where rollcall_id = 's451-118.2023';
        update votes set position = if(bioguide <= 'DEMO{40 + yeas:03}', 'Yea', 'Nay')
            where rollcall_id = 's451-118.2023'""",
    )
    summary = twin.forecast(planted, rollcall="s452-118.2023").summary
    assert summary["calls"]["vote_type"] == expected_vote_type
    assert ("invoked cloture on 2023-11-29" in str(summary["notes"])) == (expected_vote_type == "passage")


def test_draft_forecast_in_first_week_includes_new_member(planted, load, tmp_path):
    execute_sql(
        planted,
        """insert into terms
        select * replace ('2025-01-03' as starts_on, '2027-01-03' as ends_on) from terms""",
    )
    load(planted, "bioguide,last_name\nDEMO099,Pretend\n")
    load(planted, "bioguide,chamber,starts_on,ends_on,party\nDEMO099,house,2025-01-03,2027-01-03,Harbor\n")
    (tmp_path / "draft.txt").write_text("This bill funds free ferry service to the outer islands.")
    draft = {"text": tmp_path / "draft.txt", "sponsor": "DEMO039", "as_of": "2025-01-06"}
    sponsor_only = twin.forecast(planted, **draft)
    cosponsored = twin.forecast(planted, **draft, cosponsors=[f"DEMO0{n}" for n in range(10, 38, 2)])
    assert get_column(sponsor_only)["DEMO099"] > 0.6
    assert get_column(cosponsored)["DEMO008"] > get_column(sponsor_only)["DEMO008"] + 0.1
    assert any(row["evidence"] for row in sponsor_only.rows)


def test_expired_bill_is_replayed_or_reported_dead(planted, load, set_today):
    set_today(2027, 1, 2)
    assert twin.forecast(planted, BILL).summary["rollcall_id"] == "s452-118.2023"
    assert twin.forecast(planted, BILL, chamber="house").summary["rollcall_id"] == HOUSE_VOTE
    assert twin.forecast(planted, BILL, vote_type="cloture").summary["rollcall_id"] == "s451-118.2023"
    dead = twin.forecast(planted, "118-HR-149", chamber="senate")
    assert (dead.summary["state"], dead.summary["p_pass"], dead.rows) == ("dead", 0, [])


def test_forecasts_are_stored_and_scored_after_the_vote(planted, load, set_today):
    set_today(2024, 1, 10)
    result = twin.forecast(planted, "118-HR-149")
    twin.forecast(planted, "118-HR-149")
    assert [row["in_advance"] for row in twin.track_record(planted).rows] == [None, None]
    execute_sql(planted, "update forecasts set made_at = '2024-01-10 12:00Z'")
    load(
        planted,
        "rollcall_id,chamber,held_at,category,bill_id,result\n"
        "s1-118.2024,senate,2024-01-15,passage,118-HR-149,Bill Passed\n",
    )
    load(planted, "rollcall_id,bioguide,position\ns1-118.2024,DEMO051,Yea\n")
    record = twin.track_record(planted)
    assert (record.summary["scored"], record.summary["accuracy"]) == (1, 1)
    assert record.summary["pass_brier"] == round((1 - result.summary["p_pass"]) ** 2, 4)


def test_forecast_without_votes_or_statements(workspace):
    execute_sql(workspace, "delete from votes; delete from rollcalls; delete from statements")
    result = twin.forecast(workspace, legislature.BILL_ID, as_of="2024-06-01", known={"DEMO002": "yes"})
    assert (len(result.rows), 0 < result.summary["p_pass"] < 1) == (40, True)
    assert "rules of thumb" in result.summary["notes"][-1]


def test_commands_succeed_and_warn_with_short_history(cli):
    output = cli("forecast", "--bill", legislature.BILL_ID, "--limit", 2).stdout
    assert "rules of thumb" in output
    assert "Whom to call for a yea on cloture" in output
    assert "afterwards" in cli("track-record").stdout
    report = json.loads(cli("backtest", "forecast", "--congress", 900, "--format", "json").stdout)
    assert (report["summary"]["rollcalls"], len(report["rows"])) == (2, 2)
    assert "Calibration error" in cli("backtest", "senate", "--congress", 900, "--model", "party-line").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["forecast"], "Name a bill"),
        (["forecast", "--bill", legislature.BILL_ID, "--vote-type", "voice"], "Choose from passage"),
        (
            ["forecast", "--bill", legislature.BILL_ID, "--vote-type", "cloture", "--chamber", "house"],
            "Only the Senate",
        ),
        (["forecast", "--bill", legislature.BILL_ID, "--model", "oracle"], "Choose from whip"),
        (["forecast", "--bill", legislature.BILL_ID, "--known", "absent.csv"], "absent.csv"),
        (["forecast", "--rollcall", "h1-900.2024", "--as-of", "2024-07-01"], "held on 2024-06-12"),
        (["backtest", "cloture", "--congress", 900], "no roll call that fits"),
        (["backtest", "forecast", "--congress", 900, 117], "twin update --congress 117"),
        (["backtest", "forecast", "--congress", 900, "--without", "luck"], "Choose from record"),
    ],
)
def test_invalid_arguments_report_the_cause(cli, arguments, cause):
    assert cause in cli(*arguments).output
