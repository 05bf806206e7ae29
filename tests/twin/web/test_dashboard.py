"""The dashboard over HTTP: access control, privacy, caching and error pages."""

import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from threading import Event
from urllib.request import urlopen

import httpx
import pytest

import twin
from ingest.synthetic.legislature import BILL_ID
from tests.support.dashboard_server import serve_dashboard
from tests.support.store import execute_sql
from twin.web.serve import create_application

BILL_PATH = f"/bill/{BILL_ID}"


@contextmanager
def open_client(workspace):
    with serve_dashboard(workspace) as url, httpx.Client(base_url=httpx.URL(url).join("/"), timeout=60) as client:
        client.get(url)  # sets the token cookie
        yield client


@pytest.fixture(scope="module")
def shared_workspace(invented_home, tmp_path_factory):
    home = shutil.copytree(invented_home, tmp_path_factory.mktemp("dashboard") / "home")
    return twin.Workspace(home, engine="none")


@pytest.fixture(scope="module")
def shared_client(shared_workspace):
    with open_client(shared_workspace) as client:
        yield client


@pytest.fixture
def client(shared_client, shared_workspace):
    """A client of the module's dashboard, whose workspace starts each test with no marks."""
    shared_workspace.private.path.unlink(missing_ok=True)
    return shared_client


def get_when_ready(client, path):
    while (response := client.get(path)).status_code == 202 or "newer data" in response.text:
        time.sleep(0.05)
    return response


def post_mark(client, member, position, **headers):
    return client.post(f"{BILL_PATH}/marks", data={"member": member, "position": position}, headers=headers)


def test_sitting_member_page_lists_allies_from_old_bills(signing):
    execute_sql(signing, "update terms set ends_on = '2099-01-03'")
    with open_client(signing) as client:
        assert get_when_ready(client, "/member/DEMO001").text.count("bills together") == 8


def test_server_binds_loopback_only_and_reports_port_in_use(workspace, monkeypatch):
    addresses, create_server = [], socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda address: addresses.append(address) or create_server(address))
    with open_client(workspace) as client, pytest.raises(twin.TwinError, match="another --port"):
        twin.serve(workspace, client.base_url.port)
    assert {host for host, _ in addresses} == {"127.0.0.1"}


def test_every_route_and_error_page_requires_the_token(client, shared_workspace):
    rules = create_application(shared_workspace, 0, "unused").url_map.iter_rules()
    requests = [(method, re.sub("<.*?>", BILL_ID, rule.rule)) for rule in rules for method in rule.methods]
    form, port = {"member": "DEMO042", "position": "yes"}, client.base_url.port
    token = client.cookies[f"twin-token-{port}"]
    with httpx.Client(base_url=client.base_url) as anonymous:
        for method, path in [*requests, ("GET", "/missing"), ("DELETE", "/"), ("GET", "//data")]:
            url = client.base_url.copy_with(path=path)
            assert anonymous.request(method, url, data=form).status_code == 403, (method, path)
        for invalid in ("", token[:-1], f"{token}0", "é"):
            assert anonymous.get("/runs", params={"token": invalid}).status_code == 403
        for cookie in (f"twin-token-{port}={token[:-1]}", f"twin-token-{port + 1}={token}"):
            assert anonymous.get("/runs", headers={"Cookie": cookie}).status_code == 403
        assert not anonymous.cookies
    assert shared_workspace.private.count_marks() == {}


def test_url_works_without_cookies_and_token_is_unique(empty):
    tokens = set()
    for _ in range(2):
        with serve_dashboard(empty) as url, urlopen(url) as response:
            tokens.add(token := httpx.URL(url).params["token"])
            assert (response.url, token in response.read().decode()) == (url, False)
    assert len(tokens) == 2


def test_cross_site_requests_are_rejected(client, shared_workspace):
    port = client.base_url.port
    for headers in (
        {"Host": f"elsewhere.example:{port}"},
        {"Host": f"127.0.0.1.elsewhere.example:{port}"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert client.get("/", headers=headers).status_code == 403
        assert post_mark(client, "DEMO042", "yes", **headers).status_code == 403
    assert shared_workspace.private.load_marks(BILL_ID) == {}
    same_origin_headers = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert client.get("/runs", headers=same_origin_headers).status_code == 200


def test_report_includes_marks_only_on_request(client, shared_workspace, tmp_path):
    workspace = shared_workspace

    def write_report(**options):
        result = twin.report(workspace, BILL_ID, out=tmp_path / "bill.html", **options)
        return result.summary, result.rows, (tmp_path / "bill.html").read_text()

    base_report, base_html = write_report(), get_when_ready(client, f"{BILL_PATH}/report").text
    assert "Private: this includes 1 " in post_mark(client, "DEMO042", "yes").text
    summary, rows, text = write_report(marks=True)
    assert (summary["known"], "Private: this includes 1 " in text) == (1, True)
    assert rows == twin.forecast(workspace, BILL_ID, known={"DEMO042": "yes"}).rows != base_report[1]
    assert (write_report(), client.get(f"{BILL_PATH}/report").text) == (base_report, base_html)
    assert "Private:" not in get_when_ready(client, f"{BILL_PATH}/brief/DEMO042").text
    for path in ("report", "brief/DEMO042"):
        assert "Private:" in get_when_ready(client, f"{BILL_PATH}/{path}?marks=1").text
    assert workspace.private.path.stat().st_mode & 0o077 == 0
    client.post(f"{BILL_PATH}/marks/delete", data={"member": "DEMO042"})
    assert write_report(marks=True) == base_report


@pytest.fixture
def isolated_client(workspace):
    """A client of a dashboard whose store the test may change."""
    with open_client(workspace) as client:
        yield client


def test_pages_and_runs_do_not_alter_a_later_forecast(isolated_client, workspace, shared_workspace):
    client = isolated_client
    post_mark(client, "DEMO042", "no")
    pages = ("", "?chamber=house", "/report", "/report?marks=1", "/sheet.csv", "/brief/DEMO042")
    paths = ["/", "/?q=ferries", "/marks", "/member/DEMO001", "/data", "/track-record", "/runs"]
    paths += ["/agenda", "/agenda/odds", "/home/digest"]
    paths += ["/poll?question=Should+the+ferry+be+free", "/interviews"]
    for run_kind, form in (
        ("ask", {"bill": BILL_ID}),
        ("interview", {"member": "DEMO001", "question": "Do you support ferries?"}),
        ("turing", {"member": "DEMO001"}),
        ("backtest", {"task": "forecast", "congress": 900}),
    ):
        paths.append(client.post(f"/runs/{run_kind}", data=form).headers["Location"])
    for path in [*paths, *(BILL_PATH + page for page in pages)]:
        assert get_when_ready(client, path).status_code in (200, 302), path
    assert twin.track_record(workspace).rows == []
    actual, expected = (twin.forecast(target, BILL_ID) for target in (workspace, shared_workspace))
    assert actual.rows == expected.rows
    assert actual.summary == expected.summary | {"changes": None}


@pytest.mark.uncached_queries
def test_pages_and_marks_work_while_another_process_locks_the_store(isolated_client, workspace, load):
    client = isolated_client
    paths = ("/", BILL_PATH, "/member/DEMO001", "/data", "/track-record", "/search", "/watch")
    assert {get_when_ready(client, path).status_code for path in paths} == {200}
    load(workspace, "bioguide,last_name,full_name\nDEMO042,Renamed,Newly Renamed\n")
    lock_script = "import duckdb,sys; c = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", lock_script, workspace.store.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.PIPE) as writer:
        writer.stdout.readline()
        for response in map(client.get, paths):
            assert (response.status_code, "newer data" in response.text) == (200, True)
        assert "without your marks" in post_mark(client, "DEMO042", "no").text
        assert client.get("/member/DEMO002").status_code == 202
    assert "Newly Renamed" in get_when_ready(client, BILL_PATH).text
    assert get_when_ready(client, "/member/DEMO002").status_code == 200


def test_cached_page_renders_its_charts_once(client, monkeypatch):
    page = get_when_ready(client, "/member/DEMO001").text
    monkeypatch.setattr("twin.render.charts.chart.Figure", None)
    assert ('role="img"' in page, client.get("/member/DEMO001").text) == (True, page)


def test_invalid_input_returns_error_page_with_cause(client):
    for path, status, message in (
        ("/bill/900-HR-2", 400, "no bill 900-HR-2"),
        (f"{BILL_PATH}?as_of=soon", 400, "is not a date"),
        (f"{BILL_PATH}?as_of=9999-12-31", 400, "9999-12-31"),
        (f"{BILL_PATH}?want=maybe", 400, "yea or nay"),
        (f"{BILL_PATH}/brief/DEMO001", 400, "has no vote in the Senate"),
        ("/bill/draft-0", 404, "no such draft"),
        ("/member/Madeup", 400, "Add a first name or a state"),
        (f"/poll?question={'a' * 501}", 400, "Shorten to 500"),
        ("/poll.csv", 400, "The question is empty"),
        ("/runs/0", 404, "expired"),
        (f"/search?q={'a' * 201}", 400, "Shorten the search"),
    ):
        response = get_when_ready(client, path)
        assert (response.status_code, message in response.text) == (status, True), path
    assert "A position is one of" in post_mark(client, "DEMO042", "perhaps").text
    draft = {"text": "A long day's <work>", "sponsor": "Nobody", "as_of": "2024-01-01"}
    form = client.post("/draft", data=draft).text
    assert ("No member matches" in form, "A long day&#39;s &lt;work&gt;" in form) == (True, True)
    assert "at most 1 MiB" in client.post("/draft", data=draft | {"text": "a" * 2**21}).text


def test_duplicate_run_is_reused_and_can_be_stopped_and_resumed(served, server):
    build_reply, release_event = server.build_reply, Event()
    server.build_reply = lambda body: release_event.wait(60) and build_reply(body)
    with open_client(served) as client:
        first, second = (client.post("/runs/ask", data={"bill": BILL_ID}) for _ in range(2))
        run_url = first.headers["Location"]
        assert run_url == second.headers["Location"]
        assert client.post(run_url.replace("runs", "jobs") + "/stop").headers["Location"] == run_url
        release_event.set()
        stopped_page = get_when_ready(client, run_url)
        assert (stopped_page.status_code, "Resume" in stopped_page.text) == (200, True)
        assert ">stopped<" in client.get("/runs").text
        assert len(server.requests) < 104
        resumed_url = client.post(f"{run_url}/resume").headers["Location"]
        assert "The twins on H.R. 1" in get_when_ready(client, resumed_url).text
        assert ">stopped<" not in client.get("/runs").text


def test_empty_workspace_pages_offer_an_update(empty):
    with open_client(empty) as client:
        assert "Download the data" in get_when_ready(client, "/").text
        assert {get_when_ready(client, path).status_code for path in ("/data", "/track-record")} == {200}
        assert "Download the data" in client.get("/search?q=ferries").text
    assert not empty.home.exists()


def test_update_from_a_page_reports_failed_sources_or_returns_home(seated, mirror):
    with open_client(seated.with_settings(sources="floor")) as client:
        response = get_when_ready(client, client.post("/runs/update").headers["Location"])
        assert (response.status_code, response.headers["Location"]) == (302, "/")
    with open_client(seated.with_settings(sources="legislators")) as client:
        page = get_when_ready(client, client.post("/runs/update").headers["Location"]).text
        assert ("The update is incomplete" in page, "was not found" in page) == (True, True)


def test_former_member_is_labelled_and_an_error_page_has_links(isolated_client, workspace):
    execute_sql(workspace, "update terms set ends_on = '2024-08-01' where bioguide = 'DEMO002'")
    former_page, sitting_page = (get_when_ready(isolated_client, f"/member/DEMO00{n}").text for n in (2, 3))
    assert ("<h1>Former Rep." in former_page, "left on 2024-08-01" in former_page) == (True, True)
    assert "<h1>Rep." in sitting_page
    error_page = get_when_ready(isolated_client, "/bill/900-HR-999").text.partition("<main")[2].partition("</main")[0]
    assert ('href="/search"' in error_page, "twin update" in error_page) == (True, False)
