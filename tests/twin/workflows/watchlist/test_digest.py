"""The watch list and the digest, on the planted Congress."""

import csv
import json
import logging
import re
import sqlite3
import threading
from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from importlib import import_module
from random import Random

import pytest

import twin
from tests.support import archives
from tests.support.browser import MARKUP
from tests.support.store import execute_sql
from tests.support.synthetic import BILL, LAST_DAY
from twin.models.procedure.motions import Motion
from twin.models.progression.model import needs_fit
from twin.render.watchlist.daily import save_daily_digest
from twin.store.snapshot import Snapshot
from twin.workflows.agenda.odds import compute_odds
from twin.workflows.watchlist import odds
from twin.workflows.watchlist.subjects import SubjectMatcher

estimate_odds = odds.OddsEstimator.estimate_odds
START = date(2024, 9, 2)  # after every planted vote


@pytest.fixture(autouse=True)
def planted_odds(monkeypatch):
    """By as-of date, a bill's probability and factors, in place of the models'."""
    values = {}

    def get_odds(estimator, status, entry_key):
        probability, *texts = values.get(status.as_of, [0.1])
        factors = [{"direction": "raises", "text": text} for text in texts]
        return {"as_of": str(status.as_of), "probabilities": {"it passes the House": probability}, "factors": factors}

    monkeypatch.setattr(odds.OddsEstimator, "estimate_odds", get_odds)
    return values


def build_post_sql(day, words, bioguide="DEMO003", text=None):
    return f"""insert into statements (kind, bioguide, said_at, said_on, text, words, fingerprint)
        values ('post', '{bioguide}', '{day} 18:00Z', '{day}', '{text or words}', '{words}',
            hash('{text or words}'));"""


def build_vote_sql(day, number, nays, chamber="house", category="passage", result="Passed"):
    """Every member of `chamber` votes yea, except those for whom the SQL condition `nays` holds."""
    rollcall_id = f"{chamber[0]}{number}-118.2024"
    return f"""insert into rollcalls (rollcall_id, chamber, held_at, question, category, bill_id, result)
        values ('{rollcall_id}', '{chamber}', '{day} 18:00Z', 'On item{number}', '{category}', '{BILL}', '{result}');
        insert into votes select '{rollcall_id}', bioguide, null, if({nays}, 'Nay', 'Yea') from terms
        where chamber = '{chamber}';"""


def read_cache_keys(cache):
    with closing(sqlite3.connect(cache.path)) as connection:
        return set(connection.execute("select key from cache"))


def list_changes(result, change_type=None):
    return [row["change"] for row in result.rows if change_type in (None, row["type"])]


def test_consecutive_digests_list_each_record_once_whatever_its_delay(planted):
    rng, arrivals, expected = Random(0), {}, Counter()
    twin.update_watchlist(planted, bills=BILL, members="DEMO005", subjects="zeppelins")
    for number in range(900, 948):
        day = START + timedelta(rng.randint(-1, 3))  # day -1 precedes the first digest
        records = [
            ([BILL], f"insert into actions values ('{BILL}', '{day}', {number}, 'Noted item{number}.');"),
            ([BILL, "DEMO005"], build_vote_sql(day, number, "bioguide = 'DEMO005'", category="amendment")),
            (["zeppelins"], build_post_sql(day, f"Fund the zeppelin fleet, item{number}.")),
            (
                ["DEMO005", "zeppelins"],
                f"""insert into bills (bill_id, official_title, introduced_on)
                values ('118-S-{number}', 'To fund zeppelins, item{number}.', '{day}');
                insert into cosponsors values ('118-S-{number}', 'DEMO005', '{day}', true, null);""",
            ),
        ]
        targets, sql = records[number % len(records)]
        arrivals.setdefault(rng.randint(1, 5), []).append(sql)  # before, on or after its own date
        expected.update((target, f"item{number}") for target in targets if day >= START)
    listed = Counter()
    for offset in range(1, 6):
        execute_sql(planted, "".join(arrivals.get(offset, ["select 1"])))
        as_of = START + timedelta(offset)
        rows = twin.build_digest(planted, since=START if offset == 1 else None, as_of=as_of).rows
        assert all(row["date"] < as_of for row in rows)
        listed.update((row["target"], re.search(r"item\d+", row["change"])[0]) for row in rows)
    assert listed == expected
    assert twin.build_digest(planted, as_of=as_of).rows == []


def test_a_vote_names_dissenters_once_and_explains_a_tie_and_a_leaders_switch(planted):
    (leader, dissenter, *_), day = (
        planted.store.query_rows("from terms where chamber = 'senate' and party = 'Harbor' order by bioguide"),
        START,
    )
    execute_sql(
        planted,
        f"""insert into leaders values ('{leader["bioguide"]}', 'senate', 'Senate Majority Leader', '2023-01-03', null);
        insert into actions values ('{BILL}', '{day}', 1, 'Passed Senate by Yea-Nay Vote. 7 - 6.');
        {build_vote_sql(day, 901, "party <> 'Harbor'", "senate")}"""
        + build_vote_sql(
            day,
            902,
            f"party <> 'Harbor' or bioguide in ('{leader['bioguide']}', '{dissenter['bioguide']}')",
            "senate",
            "cloture",
            "Rejected",
        ),
    )
    twin.update_watchlist(planted, bills=BILL, members=leader["bioguide"])
    result = twin.build_digest(planted, since=day, as_of=day + timedelta(1))
    passage, cloture, *positions = result.rows
    assert passage["change"].startswith("The Senate passed it, 7 to 6. The Vice President broke the tie. Nobody")
    assert [member["bioguide"] for member in cloture["members"]] == [dissenter["bioguide"]]
    assert f"1 of 6 Harbors broke to vote nay: {cloture['members'][0]['name']}." in cloture["change"]
    assert cloture["change"].endswith("usual step to allow another vote.")
    assert [row["type"] for row in positions] == ["position"] * 2


def test_an_action_is_matched_to_its_roll_call_by_number_where_tallies_are_equal(planted):
    action = "Passed Senate by Yea-Nay Vote. 12 - 0. Record Vote Number: 902."
    votes = [build_vote_sql(START, n, "false", "senate", kind) for n, kind in ((901, "procedural"), (902, "passage"))]
    execute_sql(planted, f"insert into actions values ('{BILL}', '{START}', 1, '{action}'); {''.join(votes)}")
    twin.update_watchlist(planted, bills=BILL)
    expected = ["On item901. It carried in the Senate, 12 to 0.", "The Senate passed it, 12 to 0."]
    assert list_changes(twin.build_digest(planted, since=START, as_of=START + timedelta(1))) == expected


def test_small_moves_in_the_odds_accumulate_and_a_move_gives_its_new_reason(planted, planted_odds):
    days = [START + timedelta(15 * index) for index in range(4)]
    planted_odds |= zip(days, ([0.2, "Old."], [0.23, "Old."], [0.26, "Old.", "New."], [0.27]), strict=True)
    twin.update_watchlist(planted, bills=BILL)
    digests = [twin.build_digest(planted, since=START if day == days[1] else None, as_of=day) for day in days[1:]]
    expected = "The chance that it passes the House rose from 20% to 26%. Why: New."
    assert list(map(list_changes, digests)) == [[], [expected], []]


@pytest.mark.parametrize(
    ("subject", "text", "is_match"),
    [
        ("student loans", "Cancel #StudentLoan balances.", True),
        ("student loans", f"A student wrote. {'Much else followed. ' * 9} Farm loans are due.", False),
        ('"right to repair"', "The Right-to-Repair bill.", True),
        ('"right to repair"', "It is right that we repair it.", False),
        ("H.R. 82", "Pass HR 82 now.", True),
        ("H.R. 82", "Pass H.R. 820 now.", False),
    ],
)
def test_a_subject_matches_its_terms_when_they_are_close(subject, text, is_match):
    assert bool(SubjectMatcher(subject).count_mentions(text)) == is_match


def test_a_failed_write_a_replay_and_keep_unread_advance_nothing(planted, tmp_path):
    twin.update_watchlist(planted, bills=BILL)
    as_of = LAST_DAY + timedelta(1)
    expected = twin.build_digest(planted, as_of=as_of, keep_unread=True).rows
    (tmp_path / "file").touch()
    with pytest.raises(twin.TwinError, match="Check the path"):
        twin.build_digest(planted, as_of=as_of, out=tmp_path / "file" / "digest.html")
    assert twin.build_digest(planted, as_of=as_of).rows == expected != []
    assert twin.build_digest(planted, as_of=LAST_DAY - timedelta(15)).rows != []
    assert twin.build_digest(planted, as_of=as_of).rows == []


def test_bad_input_names_its_cause_and_changes_nothing(planted):
    for options, message in [
        ({"subjects": "ferries", "bills": "118-HR-9999"}, "no bill 118-HR-9999"),
        ({"subjects": " ?! "}, "needs a letter"),
        ({"members": "Nobody Atall"}, "No member matches"),
        ({"subjects": "ferries", "remove": True}, "not on the watch list"),
        ({"remove": True}, "Name a bill"),
    ]:
        with pytest.raises(twin.TwinError, match=message):
            twin.update_watchlist(planted, **options)
    with pytest.raises(twin.TwinError, match="must be before"):
        twin.build_digest(planted, since=START, as_of=START)
    assert (twin.build_digest(planted).rows, planted.private.path.exists()) == ([], False)


def test_the_commands_keep_text_as_text_and_list_only_own_words(cli, workspace, tmp_path):
    subject = f'="zeppelin" {MARKUP}'
    execute_sql(
        workspace, build_post_sql(START, f"Zeppelin {MARKUP}") + build_post_sql(START, "", text=f"RT zeppelin {MARKUP}")
    )
    listing = cli("watch", "--subject", subject, "--subject", subject, "--bill", "900-HR-1", "--format", "json")
    assert [row["target"] for row in json.loads(listing.stdout)["rows"]] == ["900-HR-1", subject]
    rows = list(csv.DictReader(cli("digest", "--keep-unread", "--format", "csv").stdout.splitlines()))
    assert [row["target"] for row in rows if row["type"] == "statement"] == [f"'{subject}"]
    assert "vote" in {row["type"] for row in rows}  # the default period is the last week with a vote
    assert "Wrote" in cli("digest", "--out", tmp_path / "digest.html").stdout
    page = (tmp_path / "digest.html").read_text()
    assert ("<script" in page, "<img" in page, "&lt;img" in page, "DEMO0" in page) == (False, False, True, False)
    assert cli("digest").stdout.startswith("Nothing new")


def test_odds_equal_the_forecasts_stay_private_and_are_deleted_with_the_entry(planted, monkeypatch, set_today):
    monkeypatch.setattr(odds.OddsEstimator, "estimate_odds", estimate_odds)
    set_today(*START.timetuple()[:3])
    bill_id, action = "118-HR-1", "Rules Committee Resolution H. Res. 9 Reported to House."
    execute_sql(
        planted,
        f"""delete from rollcalls where bill_id = '{bill_id}'; {build_post_sql(START, "Zeppelins, by Quixote.")}
        insert into actions values ('{bill_id}', '{START}', 1, '{action}'), ('118-HR-2', '{START}', 1, 'Noted.')""",
    )
    compute_odds(planted, [Motion("house", "passage", "1/2", START + timedelta(1), "118-HR-3")])  # an unwatched bill
    needs_fit(Snapshot(planted.store, START), 118, planted.model_cache)  # caches which Congresses are on file
    shared_keys = [read_cache_keys(cache) for cache in (planted.cache, planted.model_cache)]
    store_bytes = planted.store.path.read_bytes()
    twin.update_watchlist(planted, bills=[bill_id, "118-HR-2"], subjects=["Zeppelins", "Quixote"])
    entry, unscheduled_entry, *_ = twin.build_digest(planted).summary["entries"]
    assert (unscheduled_entry["changes"], unscheduled_entry["odds"]) == (1, {})
    save_daily_digest(planted)
    (page_path,) = (planted.home / "digests").iterdir()
    assert ("H.R. 1 " in page_path.read_text(), page_path.stat().st_mode & 0o777) == (True, 0o600)
    assert planted.store.path.read_bytes() == store_bytes
    assert [read_cache_keys(cache) for cache in (planted.cache, planted.model_cache)] == shared_keys
    assert b"vote held now" in planted.private.path.read_bytes()

    twin.update_watchlist(planted, bills=[bill_id, "118-HR-2"], subjects="zeppelins", remove=True)
    assert not re.search(rb"(?i)zeppelin|vote held now|118-HR", planted.private.path.read_bytes())
    assert re.findall(r"(?s)<h2>\s*(.*?)\s*</h2>", page_path.read_text()) == ["Quixote"]
    assert list(entry["odds"].values()) == [twin.forecast(planted, bill_id).summary["p_pass"]]


def test_the_daily_update_saves_each_change_once_and_records_the_agenda(planted, monkeypatch, set_today, caplog):
    set_today(*START.timetuple()[:3])
    execute_sql(
        planted,
        f"""delete from rollcalls where bill_id = '118-HR-1'; {build_post_sql(START, "Fund zeppelins.")}
        insert into actions values ('118-HR-1', '{START}', 1,
            'Rules Committee Resolution H. Res. 9 Reported to House. Rule provides for consideration of H.R. 1.')""",
    )
    twin.update_watchlist(planted, bills=BILL, subjects="zeppelins")
    daily, stop = import_module("twin.workflows.data.update_daily"), threading.Event()
    monkeypatch.setattr(daily, "update", lambda *arguments, **options: None)
    monkeypatch.setattr(daily, "_run_update", lambda *arguments: stop.set() or True)
    with caplog.at_level(logging.INFO):
        twin.update_daily(planted, stop=stop)
    assert [row["bill_id"] for row in twin.track_record(planted).rows] == ["118-HR-1"]
    assert ("1 of 1 recorded" in caplog.text, "zeppelin" in caplog.text) == (True, False)
    assert save_daily_digest(planted) == "nothing to write."
    execute_sql(planted, build_post_sql(START, "Late zeppelins."))
    save_daily_digest(planted)
    quotes = [re.findall(r"“(.*)”", path.read_text()) for path in (planted.home / "digests").iterdir()]
    assert sorted(quotes) == [["Fund zeppelins."], ["Late zeppelins."]]
    assert len(list_changes(twin.build_digest(planted), "statement")) == 2


def test_an_earlier_releases_private_file_gains_a_watch_list_and_loses_nothing(tmp_path):
    workspace = archives.unpack_workspace(archives.ARCHIVE_DIRECTORY / "0.5.0.tar.xz", tmp_path)
    private = workspace.private
    expected = private.load_drafts(), private.count_marks(), private.list_interviews(), private.get_state("last ask")
    assert twin.update_watchlist(workspace, subjects="ferries").summary["added"] == 1
    assert twin.build_digest(workspace).rows
    twin.update_watchlist(workspace, subjects="ferries", remove=True)
    actual = private.load_drafts(), private.count_marks(), private.list_interviews(), private.get_state("last ask")
    assert actual == expected
