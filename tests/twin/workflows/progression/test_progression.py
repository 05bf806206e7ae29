"""The odds that a bill moves, on two synthetic Congresses in which the title and the sponsor's party decide."""

import shutil
from datetime import date, timedelta
from random import Random

import pyarrow.parquet as pq
import pytest

import twin
from ingest.synthetic import legislature
from tests.support.store import execute_sql
from twin.models.procedure.status import load_status
from twin.render.status_wording import format_progression
from twin.store.snapshot import Snapshot
from twin.workflows.progression.fields import describe_progression
from twin.workflows.progression.fit_process import fit_concurrently

REFERRAL, APPROVAL = "Referred to the House Committee on Ferries.", "Ordered to be Reported by Voice Vote."
HOUSE_PASSAGE = "On motion to suspend the rules and pass the bill Agreed to by voice vote."
SENATE_PASSAGE = "Passed Senate without amendment by Unanimous Consent."
RULE = "Rules Committee Resolution H. Res. 1 Reported to House."
# Every fourth bill names a dock and usually passes. Of the rest, only a few by sponsors of the majority do.
DOCK_BILL, TAX_BILL = "118-HR-4", "118-HR-2"
MUTATIONS = {
    "related bills": "insert into related_bills select bill_id, '118-HR-8', 'identical' from bills",
    "published fields": "update bills set title = 'Dock Act', policy_area = 'Docks', subjects = ['Docks']",
    "summaries": "insert into summaries select bill_id, introduced_on, '00', 'Introduced', 'Names a dock.' from bills",
    "committee members": """insert into committees values ('HSFE', 'House Committee on Ferries', 'house');
        insert into committee_members values ('HSFE', 'DEMO002', 'Chairman', 1, '2023-01-03')""",
    "later outcomes": f"""insert into actions select bill_id, '2023-03-03', 9, '{HOUSE_PASSAGE}' from bills
        where bill_id like '118-%'""",
    "later signatures": f"""insert into cosponsors (bill_id, bioguide, signed_on, is_original)
        values ('{TAX_BILL}', 'DEMO009', '2023-03-03', false)""",
}


def build_tables():
    rng, demo = Random(0), legislature.build_legislature()
    terms = [term for term in demo["terms"] if term["bioguide"] not in ("DEMO040", "DEMO052")]
    terms += [term | {"starts_on": date(2021, 1, 3), "ends_on": date(2023, 1, 3)} for term in terms]
    tables = {"members": demo["members"], "terms": terms, "bills": [], "actions": []}
    for congress, first_day, bill_count in ((117, date(2021, 2, 1), 400), (118, date(2023, 2, 1), 60)):
        for number in range(1, bill_count + 1):
            bill_id, is_dock = f"{congress}-HR-{number}", number % 4 == 0
            day = first_day + timedelta(0 if number < 9 else 699 if number == 399 else rng.randrange(600))
            title = "To name a dock at" if is_dock else "To amend the Internal Revenue Code for"
            bill = {"official_title": f"{title} {''.join(rng.choices('abcdef', k=2))}ton.", "introduced_on": day}
            tables["bills"].append({"bill_id": bill_id, "sponsor": f"DEMO{(number - 1) % 38 + 1:03}", **bill})
            actions = {0: REFERRAL}
            if number not in (2, 4, 399) and rng.random() < (0.8 if is_dock else 0.1 * (number % 2)):
                actions |= {20: APPROVAL, 50: HOUSE_PASSAGE}
                actions |= {80: SENATE_PASSAGE, 85: "Presented to President."} if rng.random() < 0.5 else {}
            tables["actions"] += [
                {"bill_id": bill_id, "acted_on": day + timedelta(age), "position": age, "text": text}
                for age, text in actions.items()
            ]
    return tables


@pytest.fixture(scope="module")
def progression_home(tmp_path_factory):
    directory = tmp_path_factory.mktemp("progression")
    legislature.write_tables(directory / "files", build_tables())
    twin.import_files(twin.Workspace(directory / "home"), directory / "files")
    return directory / "home"


@pytest.fixture
def workspace(progression_home, tmp_path, monkeypatch):
    monkeypatch.setattr("twin.models.progression.classifier._TREE_COUNT", 25)
    return twin.Workspace(shutil.copytree(progression_home, tmp_path / "home"), engine="none")


def describe_bill(workspace, bill_id, day, p_vote=None):
    status = load_status(Snapshot(workspace.store, date.fromisoformat(day)), bill_id)
    fields, notes = describe_progression(workspace, status, p_vote=p_vote)
    return fields | {"notes": notes}


def get_probabilities(workspace, bill_id, day, p_vote=None):
    fields = describe_bill(workspace, bill_id, day, p_vote)
    return fields["p_chamber"], fields["p_law"]


def insert_actions(workspace, bill_id, actions):
    rows = ", ".join(f"('{bill_id}', '{day}', 1, '{text}')" for day, text in actions.items())
    execute_sql(workspace, f"insert into actions values {rows}")


def test_the_backtest_finds_the_planted_rule_and_equals_the_forecast_of_that_day(workspace, tmp_path):
    result = twin.backtest(workspace, "progression", 118, out=tmp_path / "odds.parquet")
    assert result.summary["chamber"]["auc"] > 0.95
    assert pq.read_table(tmp_path / "odds.parquet").column_names == ["bill_id", "p_chamber", "p_law"]
    assert len(result.rows) == 60
    assert all(0 < row["p_law"] < row["p_chamber"] < 1 for row in result.rows)
    for row in result.rows[::20]:
        expected = pytest.approx((row["p_chamber"], row["p_law"]), abs=1e-5)
        assert get_probabilities(workspace, row["bill_id"], row["as_of"].isoformat()) == expected


def test_no_undated_or_later_field_changes_the_odds(workspace, tmp_path, monkeypatch):
    expected = describe_bill(workspace, TAX_BILL, "2023-03-03")
    for name, sql in MUTATIONS.items():
        execute_sql(workspace, sql)
        assert describe_bill(workspace, TAX_BILL, "2023-03-03") == expected, name
    monkeypatch.setattr("twin.workspace.workspace.MODEL_CACHE_FILE", tmp_path / "models")  # forces a refit
    assert describe_bill(workspace, TAX_BILL, "2023-03-03") == expected
    assert describe_bill(workspace, TAX_BILL, "2023-03-04")["p_chamber"] == 1


def test_a_report_of_a_bill_in_committee_opens_with_its_odds_and_their_factors(workspace, tmp_path):
    summary = twin.report(workspace, TAX_BILL, as_of="2023-06-01", model="party-line", out=tmp_path / "a.html").summary
    assert summary["p_chamber"] < 0.15 < describe_bill(workspace, DOCK_BILL, "2023-02-02")["p_chamber"]
    assert format_progression(summary).startswith("In this Congress, the chance that it passes the House is ")
    expected = "It has had no hearing or markup in the 4 months since its introduction."
    assert {"direction": "lowers", "text": expected} in summary["factors"]
    page = (tmp_path / "a.html").read_text()
    assert page.index("chance that it passes the House") < page.index(expected) < page.index('id="tallies"')


def test_the_odds_follow_the_stage(workspace):
    assert 0 < get_probabilities(workspace, DOCK_BILL, "2023-02-01")[0] < 1  # the day of its introduction
    insert_actions(workspace, DOCK_BILL, {"2023-03-01": HOUSE_PASSAGE})
    days = ("2023-03-02", "2024-12-20", "2025-01-04")
    early, late, dead = (get_probabilities(workspace, DOCK_BILL, day) for day in days)
    assert (early[0], late[0], dead) == (1, 1, (1, 0))
    assert 1 > early[1] > late[1] > 0
    assert get_probabilities(workspace, TAX_BILL, "2025-01-04") == (0, 0)
    sustained = "On passage, the objections of the President to the contrary notwithstanding Failed: 20 - 19."
    actions = {"2023-04-01": SENATE_PASSAGE, "2023-04-10": "Vetoed by President.", "2023-05-01": sustained}
    insert_actions(workspace, DOCK_BILL, actions)
    assert get_probabilities(workspace, DOCK_BILL, "2023-04-02") == (1, 1)
    assert get_probabilities(workspace, DOCK_BILL, "2023-04-11", p_vote=0.2) == (1, 0.04)
    assert get_probabilities(workspace, DOCK_BILL, "2023-05-02") == (1, 0)


def test_a_vote_in_sight_bounds_the_odds(workspace):
    insert_actions(workspace, TAX_BILL, {"2023-05-30": RULE})
    insert_actions(workspace, DOCK_BILL, {"2023-02-10": APPROVAL, "2023-02-20": RULE})
    assert get_probabilities(workspace, TAX_BILL, "2023-06-01", p_vote=0.9)[0] == 0.45
    fields = describe_bill(workspace, DOCK_BILL, "2023-02-21", p_vote=0)
    assert fields["p_law"] < fields["p_chamber"] == 0.3
    assert fields["factors"][0]["text"] == "By the count of members, the next House vote is likely to fail."
    insert_actions(workspace, DOCK_BILL, {"2023-02-21": "Laid on the table."})
    assert get_probabilities(workspace, DOCK_BILL, "2023-02-22")[0] == 0.02


def test_a_resolution_has_no_p_law(workspace):
    insert_actions(workspace, "118-HRES-1", {"2023-03-01": "On agreeing to the resolution Agreed to by voice vote."})
    assert get_probabilities(workspace, "118-HRES-1", "2023-03-02") == (1, None)
    assert "enough measures of this type" in describe_bill(workspace, "118-HRES-1", "2023-03-01")["notes"][0]


@pytest.mark.parametrize("condition", ["acted_on > '2022-06-01'", "bill_id not like '%0'"])
def test_an_incomplete_earlier_congress_gives_null_and_says_what_to_load(workspace, condition):
    execute_sql(workspace, f"delete from actions where bill_id like '117-%' and {condition}")
    fields = describe_bill(workspace, TAX_BILL, "2023-06-01")
    assert (fields["p_chamber"], fields["p_law"], fields["factors"]) == (None, None, [])
    assert fields["notes"][0].endswith("Run `twin update --congress 117`.")
    with pytest.raises(twin.TwinError, match="twin update --congress 117"):
        twin.backtest(workspace, "progression", 118)


def test_the_backtest_rejects_a_missing_congress_and_a_vote_model(workspace):
    with pytest.raises(twin.TwinError, match="no actions on bills of Congress 110"):
        twin.backtest(workspace, "progression", 110)
    with pytest.raises(twin.TwinError, match="--model and --without"):
        twin.backtest(workspace, "progression", 118, model="rwhg")


def test_a_child_process_fits_the_model_once(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("twin.workspace.workspace.MODEL_CACHE_FILE", tmp_path / "fitted.sqlite")
    monkeypatch.setattr("twin.models.progression.model._fit_model", None)  # so only the child can fit
    with fit_concurrently(workspace, date(2023, 3, 3)):
        pass
    monkeypatch.setattr("subprocess.Popen", None)
    with fit_concurrently(workspace, date(2023, 3, 4)):
        odds = [describe_bill(workspace, bill_id, "2023-03-03")["p_chamber"] for bill_id in (DOCK_BILL, TAX_BILL)]
    assert odds[0] > odds[1]
