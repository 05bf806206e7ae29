"""The X and Bluesky sources, against loopback mocks based on their API documentation."""

import logging

import pytest

import twin
from tests.support.mirror import TRUNCATED
from tests.support.store import export_rows
from twin.store.writes import cursors

TOKEN = "a-secret-token"
TIMELINE, FEED = "/2/users/701/tweets", "/xrpc/app.bsky.feed.getAuthorFeed"
FIRST_ID = 2000000000000000001
LONG_TEXT = "Island families deserve a ferry that runs on time. " * 8


def build_post(number):
    text = {"text": LONG_TEXT[:270], "note_tweet": {"text": LONG_TEXT}} if number == 0 else {}
    created_at = f"2026-12-30T10:{number // 60:02d}:{number % 60:02d}.000Z"
    return {"id": str(FIRST_ID + number), "text": f"Post {number}", "created_at": created_at} | text


class Timeline:
    """Pages of at most ten posts, newest first, after one that is empty but has a token."""

    def __init__(self, post_count):
        self.posts, self.served = [build_post(number) for number in range(post_count)], []

    def __call__(self, query):
        token = query.get("pagination_token")
        if token is None:
            return {"meta": {"result_count": 0, "next_token": "9" * 19}}
        since_id, until_id = (int(query.get("since_id", 0)), min(int(query.get("until_id", token)), int(token)))
        remaining_posts = [row for row in reversed(self.posts) if since_id < int(row["id"]) < until_id]
        page = remaining_posts[: min(10, int(query["max_results"]))]
        self.served += page
        meta = {"next_token": page[-1]["id"]} if len(remaining_posts) > len(page) else {}
        return {"meta": meta} | ({"data": page} if page else {})


@pytest.fixture
def update_x(empty, load, mirror, monkeypatch, set_today):
    set_today(2027, 1, 2)
    monkeypatch.setenv("TWIN_X_TOKEN", TOKEN)
    load(empty, "bioguide,last_name\nDEMO001,Madeup\n")
    load(empty, "bioguide,chamber,starts_on,ends_on\nDEMO001,house,2025-01-03,2029-01-03\n")
    load(empty, "bioguide,platform,handle\nDEMO001,x,Demo1\n")
    mirror.files["/2/users/by/username/Demo1"] = {"data": {"id": "701"}}
    mirror.files[TIMELINE] = Timeline(25)
    return lambda **settings: twin.update(twin.Workspace(empty.home, **settings), sources="x")


def test_x_paginates_past_an_empty_page_and_fetches_each_post_once(update_x, mirror, empty, caplog):
    caplog.set_level(logging.INFO, "twin")
    assert update_x().rows[0]["added"] == 25
    assert "X: about $0.08 for 1 accounts" in caplog.text
    assert export_rows(empty, "posts")[0]["text"] == LONG_TEXT
    mirror.files[TIMELINE].posts.append(build_post(25))
    assert update_x().rows[0]["added"] == 1
    assert len(mirror.files[TIMELINE].served) == 26
    assert (
        "$0.14 of this month's $10.00 cap is spent"
        in twin.update(twin.Workspace(empty.home), dry_run=True).summary["notes"][1]
    )


def test_x_stops_at_the_cap_and_resumes_next_month(update_x, mirror, set_today):
    capped = update_x(x_monthly_cap=0.10)
    assert (capped.rows[0]["status"], capped.rows[0]["added"]) == ("capped", 18)
    mirror.requests.clear()
    assert (update_x(x_monthly_cap=0.10).rows[0]["status"], mirror.requests) == ("capped", [])
    set_today(2027, 2, 1)
    mirror.files[TIMELINE].posts.append(build_post(25))
    assert update_x(x_monthly_cap=0.10).rows[0]["added"] == 8
    assert len(mirror.files[TIMELINE].served) == 26


def test_x_commits_a_reserve_that_covers_several_requests(update_x, mirror, empty):
    recorded_dollars = []
    mirror.before_reply = lambda request: recorded_dollars.append(
        cursors.load_cursors(empty.store, "x")["spent in 2027-01"]["dollars"]
    )
    update_x()
    assert recorded_dollars == [0.51, 0.51, 0.51, 1.06, 1.06]


def test_truncated_response_counts_against_the_cap(update_x, mirror):
    mirror.failures[TIMELINE] = [TRUNCATED] * 3
    assert update_x(x_monthly_cap=0.10).rows[0]["status"] == "failed"
    assert update_x(x_monthly_cap=0.10).rows[0]["status"] == "capped"


def test_x_retries_with_alternative_field_names(update_x, mirror):
    mirror.failures[TIMELINE] = [(400, {"title": "Invalid Request"}, {})]
    assert update_x().rows[0]["added"] == 25
    assert "note_post" in mirror.requests[-1].query["post.fields"]


@pytest.mark.parametrize(
    ("status", "body"), [(401, {"detail": f"Bad token {TOKEN}"}), (402, {}), (429, {"type": "x/usage-capped"})]
)
def test_http_rejection_stops_x_and_the_token_is_never_stored_or_printed(update_x, mirror, empty, cli, status, body):
    mirror.failures[TIMELINE] = [(status, body, {})]
    result = cli("update", "--home", empty.home, "--source", "x", "--source", "press")
    assert (result.exit_code, f"answered {status}" in result.output) == (1, True)
    assert [request.path for request in mirror.requests].count(TIMELINE) == 1
    assert {request.path[:3] for request in mirror.requests if request.authorization == f"Bearer {TOKEN}"} == {"/2/"}
    stored_bytes = b"".join(path.read_bytes() for path in empty.home.rglob("*") if path.is_file())
    assert TOKEN not in result.output + stored_bytes.decode("latin-1") + repr(twin.Workspace(empty.home).settings)


def test_an_unavailable_x_account_is_a_gap_that_blocks_no_other(update_x, mirror, empty, load):
    load(empty, "bioguide,platform,handle\nDEMO001,x,Demo0\n")
    mirror.files["/2/users/by/username/Demo0"] = lambda query: (503, "", {})
    (row,) = update_x().rows
    assert (row["status"], row["added"], row["gaps"]) == ("ok", 25, 1)


def test_the_token_is_not_sent_to_an_address_in_twin_toml(update_x, mirror, empty, monkeypatch):
    monkeypatch.delenv("TWIN_SOURCE_URL")
    (empty.home / "twin.toml").write_text(f'source_url = "{mirror.url}"')
    result = twin.update(twin.Workspace(empty.home), sources=["press", "x"], since="2027-01-01")
    assert [row["status"] for row in result.rows] == ["ok", "failed"]
    assert "TWIN_X_URL" in result.rows[1]["error"]
    assert not any(request.authorization for request in mirror.requests)


def test_x_is_skipped_without_a_token(update_x, mirror, empty, monkeypatch):
    monkeypatch.delenv("TWIN_X_TOKEN")
    result = twin.update(twin.Workspace(empty.home, sources="x, press"), since="2027-01-01")
    assert [row["source"] for row in result.rows] == ["press"]


def build_feed_entry(day, text, author="demo1.test", reason=None):
    created_at = f"2026-12-{day:02d}T12:00:00.000Z"
    post_view = {
        "uri": f"at://did:plc:{author[:5]}/app.bsky.feed.post/{day}",
        "author": {"did": f"did:plc:{author[:5]}", "handle": author},
        "record": {"text": text, "createdAt": created_at},
        "indexedAt": created_at,
    }
    reason_fields = {"$type": f"app.bsky.feed.defs#reason{reason}", "indexedAt": "2026-12-29T00:00:00Z"}
    return {"post": post_view} | ({"reason": reason_fields} if reason else {})


def test_bluesky_paginates_past_empty_pages_and_reposts_incrementally(mirror, seated, load, set_today):
    set_today(2027, 1, 2)
    load(seated, "Member,Bluesky\nAlder Madeup,@Demo1.test\nDEMO004,gone.test\n")
    pages = [[build_feed_entry(20, "Second")], [], [build_feed_entry(10, "First")]]

    def serve_feed(query):
        if query["actor"] == "gone.test":
            return 400, {"error": "InvalidRequest", "message": "Profile not found"}, {}
        number = int(query.get("cursor", 0))
        return {"feed": pages[number], "cursor": str(min(number + 1, len(pages) - 1))}

    mirror.files[FEED] = serve_feed
    (row,) = twin.update(seated, sources="bluesky").rows
    assert (row["added"], "gone.test" in row["error"], "Profile not found" in row["error"]) == (2, True, True)

    pages[:0] = [[build_feed_entry(1, "Theirs", "other.test", "Repost")], [build_feed_entry(25, "Third")]]
    mirror.requests.clear()
    assert twin.update(seated, sources="bluesky").rows[0]["added"] == 2
    assert [request.query["actor"] for request in mirror.requests].count("did:plc:demo1") == 3
    statements = seated.store.query_rows("select words, url from statements order by said_at")
    assert [row["words"] for row in statements] == ["First", "Second", "Third", ""]
    assert statements[0]["url"] == "https://bsky.app/profile/did:plc:demo1/post/10"
