"""Forecasts by the support model: bills with no vote in sight, drafts and amendments."""

import time

import httpx
import numpy as np
import pytest

import twin
from tests.support.dashboard_server import serve_dashboard
from tests.support.store import execute_sql
from tests.support.synthetic import BILL, LAST_DAY
from twin.models.forecast.bill_evidence import BillEvidence
from twin.models.positions.features import SCENARIO_SHARES
from twin.models.positions.model import TextAnalysis
from twin.workflows.forecast.drafts import save_draft
from twin.workflows.forecast.next_vote import select_model, select_vote
from twin.workflows.forecast.request import ForecastRequest

STALLED_BILL, AS_OF, AMENDMENT_VOTE = "118-HR-900", "2024-03-01", "h450-118.2023"
SIGNERS = [f"DEMO0{number}" for number in range(21, 40, 2)]  # the half of one party that is farthest from the other


def insert_bill(workspace, title="To nationalize railways.", introduced_on="2024-02-01", signers=SIGNERS):
    execute_sql(
        workspace,
        f"""insert into bills (bill_id, official_title, introduced_on, sponsor)
        values ('{STALLED_BILL}', '{title}', '{introduced_on}', 'DEMO039');
        insert into actions values ('{STALLED_BILL}', '{introduced_on}', 1, 'Referred to the Committee on Ferries.');
        insert into cosponsors (bill_id, bioguide, signed_on)
        select '{STALLED_BILL}', unnest({signers[:-1]}), '{introduced_on}'""",
    )


def convert_to_amendment_vote(workspace):
    execute_sql(
        workspace,
        f"""update rollcalls set category = 'amendment', question = 'On Agreeing to the Amendment: Amendment 1'
        where rollcall_id = '{AMENDMENT_VOTE}'""",
    )


def get_party_means(result):
    return [np.mean([row["p_yea"] for row in result.rows if row["party"] == party]) for party in ("Harbor", "Prairie")]


@pytest.fixture(autouse=True)
def no_quotes(monkeypatch):
    """The search for quotes takes most of a forecast's time, and has its own tests."""
    monkeypatch.setattr("twin.workflows.forecast.whip_sheet.build_bill_evidence", lambda *_: BillEvidence())


@pytest.fixture
def planted_reading(monkeypatch):
    """A text that starts with "Repeal" clearly has the Prairie side's support, and any other the Harbor side's."""

    def analyze_text(workspace, snapshot, history, text):
        sides, sign = history.get_affiliations(snapshot.as_of)[0], -1 if text.startswith("Repeal") else 1
        member_logits = np.log(SCENARIO_SHARES / (1 - SCENARIO_SHARES))[:, sides]
        return TextAnalysis(6 * sign * SCENARIO_SHARES @ [1, -1], member_logits, [])

    monkeypatch.setattr("twin.workflows.forecast.pipeline.analyze_text", analyze_text)


def test_a_stalled_bill_gets_an_unscored_count_of_support(planted, load, monkeypatch):
    monkeypatch.setattr(twin.Workspace, "reader", property(lambda _: pytest.fail("The reader was loaded.")))
    insert_bill(planted)
    recent = twin.forecast(planted, STALLED_BILL, as_of=AS_OF)
    execute_sql(planted, f"update bills set introduced_on = '2022-01-01' where bill_id = '{STALLED_BILL}'")
    stalled = twin.forecast(planted, STALLED_BILL, as_of=AS_OF)
    assert (stalled.summary["count_basis"], stalled.summary["model"]) == ("support today", "support")
    assert {row["bioguide"] for row in stalled.rows if row["bucket"] == "firm yes"} == {*SIGNERS}
    assert get_party_means(stalled)[0] < get_party_means(recent)[0] - 0.1
    assert stalled.summary["yeas"] < stalled.summary["needed"] - 4
    assert not any(row["p_absent"] for row in stalled.rows)

    columns = "rollcall_id,chamber,held_at,category,bill_id,result"
    load(planted, f"{columns}\nh1-118.2024,house,2024-04-01,passage,{STALLED_BILL},Passed\n")
    load(planted, "rollcall_id,bioguide,position\nh1-118.2024,DEMO039,Yea\n")
    rows = twin.track_record(planted).rows
    assert [(row["count_basis"], row["rollcall_id"]) for row in rows] == [("support today", None)] * 2


def test_a_post_office_naming_has_no_opposition(planted, tmp_path):
    title = "To designate the facility of the United States Postal Service at 1 Dock Street as the Ferry Building."
    insert_bill(planted, title, signers=["DEMO020", "DEMO021", "DEMO039"])
    result = twin.report(planted, STALLED_BILL, as_of=AS_OF, out=tmp_path / "bill.html")
    assert min(get_party_means(result)) > 0.9
    assert "Passage, if held today" in (tmp_path / "bill.html").read_text()


def test_a_vote_that_is_requested_or_in_sight_keeps_the_floor_model(planted):
    def get_model(bill, **options):
        request = ForecastRequest.from_options(bill, {"as_of": AS_OF} | options)
        return select_model(request, select_vote(planted, request, False))

    insert_bill(planted)
    assert [get_model(STALLED_BILL), get_model(STALLED_BILL, vote_type="passage")] == ["support", "whip"]
    assert [get_model("118-HR-149"), get_model(STALLED_BILL, model="party-line")] == ["whip", "party-line"]
    action = "Mr. Madeup moved to suspend the rules and pass the bill."
    execute_sql(planted, f"insert into actions values ('{STALLED_BILL}', '2024-02-28', 2, '{action}')")
    assert get_model(STALLED_BILL) == "whip"


def test_signers_cannot_outweigh_a_clear_reading(planted, planted_reading, tmp_path):
    insert_bill(planted)
    (path := tmp_path / "draft.txt").write_text("Ferry Protection Act\nThis bill repeals ferry grants.")
    draft = twin.forecast(planted, text=path, sponsor="DEMO039", cosponsors=SIGNERS[:2], as_of=AS_OF)
    rewritten = twin.forecast(planted, STALLED_BILL, text=path, as_of=AS_OF)
    for harbor_mean, prairie_mean in map(get_party_means, (draft, rewritten)):
        assert harbor_mean < 0.35 < 0.8 < prairie_mean
    assert {row["bucket"] for row in draft.rows if row["bioguide"] in SIGNERS[:2]} == {"firm yes"}
    assert "“Repeal ferry grants”" in draft.summary["notes"][-1]


def test_an_amendment_is_replayed_from_its_purpose_and_has_its_own_marks(planted, planted_reading):
    convert_to_amendment_vote(planted)
    with pytest.raises(twin.TwinError, match=r"No purpose is on file .* --text"):
        twin.forecast(planted, rollcall=AMENDMENT_VOTE)
    execute_sql(planted, f"insert into amendments values ('{AMENDMENT_VOTE}', 'Amendment sought to repeal the tax.')")
    planted.private.set_mark(BILL, "DEMO001", "yes")
    planted.private.set_mark(AMENDMENT_VOTE, "DEMO002", "no")
    result = twin.forecast(planted, rollcall=AMENDMENT_VOTE, marks=True)
    names = ("bill_id", "vote_type", "count_basis", "amendment", "sponsor")
    assert [result.summary[name] for name in names] == [BILL, "amendment", "floor vote", "Repeal the tax", None]
    assert [row["bioguide"] for row in result.rows if row["known"]] == ["DEMO002"]
    assert get_party_means(result)[0] < 0.2


def test_a_users_amendment_is_voted_on_in_its_sponsors_chamber(planted, planted_reading, tmp_path):
    (path := tmp_path / "amendment.txt").write_text("To fund docks.")
    options = {"vote_type": "amendment", "text": path, "sponsor": "DEMO041", "as_of": LAST_DAY}
    for bill, bioguide in ((BILL, "DEMO042"), (None, "DEMO043")):
        name = save_draft(planted, "To fund docks.", "DEMO041", [], str(LAST_DAY), bill)
        planted.private.set_mark(name, bioguide, "yes")
    result = twin.forecast(planted, BILL, marks=True, **options)
    assert [result.summary[name] for name in ("chamber", "requires", "cloture")] == ["senate", "1/2", None]
    assert [row["bioguide"] for row in result.rows if row["known"]] == ["DEMO042"]
    for changes, cause in (
        ({"chamber": "house"}, "cannot offer an amendment in the House"),
        ({"sponsor": None}, "needs --bill, --text and --sponsor"),
        ({"vote_type": None}, "a bill has its own"),
        ({"rollcall": AMENDMENT_VOTE}, "is no amendment vote"),
    ):
        with pytest.raises(twin.TwinError, match=cause):
            twin.forecast(planted, BILL, **options | changes)


def test_the_dashboard_keeps_an_amendments_marks_apart_from_its_bills(planted, planted_reading):
    convert_to_amendment_vote(planted)
    execute_sql(planted, f"insert into amendments values ('{AMENDMENT_VOTE}', 'To fund <b>docks</b>.')")
    with serve_dashboard(planted) as url, httpx.Client(base_url=httpx.URL(url).join("/"), timeout=60) as client:
        client.get(url)  # sets the token cookie
        form = {"text": "To fund <b>docks</b>.", "sponsor": "DEMO041", "bill": BILL, "as_of": str(LAST_DAY)}
        for path in (client.post("/draft", data=form).headers["location"], f"/bill/{AMENDMENT_VOTE}"):
            while (page := client.get(path)).status_code == 202:
                time.sleep(0.05)
            assert "An amendment to H.R. 150" in page.text
            assert "Fund &lt;b&gt;docks" in page.text
        client.post(f"/bill/{AMENDMENT_VOTE}/marks", data={"member": "DEMO002", "position": "no"})
        assert "House roll call 450 of 2023" in client.get("/marks").text
    assert planted.private.count_marks() == {AMENDMENT_VOTE: 1}
