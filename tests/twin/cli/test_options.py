"""Option parsing and output checks, for every command."""

import json
import stat
import webbrowser
from pathlib import Path
from queue import Queue
from unittest.mock import Mock
from urllib.parse import urlparse

import pytest
from typer.core import TyperOption
from typer.main import get_command
from typer.testing import CliRunner

import twin
from twin.cli.main import main

COMMANDS = get_command(main).commands
VALUE_OPTIONS = [
    (name, option)
    for name, command in COMMANDS.items()
    for option in command.params
    if isinstance(option, TyperOption) and not option.is_flag
]
OUTPUT_FLAGS = ("--out", "--plot", "--predictions")
MINIMAL_ARGUMENTS = {
    "ask": ["--bill", "900-HR-1"],
    "backtest": ["forecast", "--congress", "900"],
    "cosponsors": ["--congress", "900"],
    "export": ["members"],
    "import": ["posts.csv"],
    "poll": ["Ferries?"],
    "search": ["ferries", "--by", "party"],
}


def invoke_cli(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture
def workflow(monkeypatch, tmp_path):
    """One mock in place of every public workflow, in a temporary working directory."""
    mock = Mock(return_value=twin.Result.from_rows("export", {"notes": []}, []))
    for name in {*twin.__all__} - {"Result", "TwinError", "Workspace"}:
        monkeypatch.setitem(vars(twin), name, mock)
    monkeypatch.setattr("twin.render.formats.serialize_result", Mock())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TWIN_HOME", str(tmp_path / "home"))
    return mock


@pytest.mark.parametrize("command", COMMANDS)
def test_a_repeated_single_value_option_is_refused(workflow, command):
    flags = [o.opts[0] for name, o in VALUE_OPTIONS if name == command and not o.multiple]
    assert "--home" in flags
    for flag in flags:
        result = invoke_cli(command, flag, "1", f"{flag}=2")
        assert result.exit_code == 2
        assert f"{flag} takes one value, and was given more than once" in result.stderr
    workflow.assert_not_called()


@pytest.mark.parametrize(("command", "flag"), [(name, o.opts[0]) for name, o in VALUE_OPTIONS if o.multiple])
def test_a_repeatable_option_passes_every_value(workflow, command, flag):
    required_arguments = {
        "ask": ["--member", "A", "--question", "Why?"],
        "cosponsors": ["--sponsor", "A"],
        "export": ["member_votes", "--out", "votes.csv"],
        "report": ["--out", "report.html"],
    }
    arguments = (MINIMAL_ARGUMENTS | required_arguments).get(command, [])
    values = ("text=701", "date=702") if flag == "--column" else ("701", "702")
    result = invoke_cli(command, *arguments, flag, values[0], flag, values[1])
    assert result.exit_code == 0, result.stderr
    assert "701" in str(workflow.call_args) and "702" in str(workflow.call_args)


@pytest.mark.parametrize("line", ["--home a status --home b", "--home a --home b status", "--home=a status --home=a"])
def test_home_is_accepted_only_once(workflow, line):
    result = invoke_cli(*line.split())
    assert (result.exit_code, "--home takes one value" in result.stderr) == (2, True)


@pytest.mark.parametrize("line", ["--home a status", "status --home a"])
def test_home_goes_before_or_after_the_command(workflow, tmp_path, line):
    invoke_cli(*line.split())
    assert workflow.call_args.args[0].home == tmp_path / "a"


def test_reader_option_sets_the_workspace_setting(workflow):
    invoke_cli("ask", "--bill", "b", "--reader", "NONE")
    assert workflow.call_args.args[0].settings.reader == "none"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cosponsors --congress 9", {"fine_tune": None, "seeds": 3}),
        ("cosponsors --congress 9 --fine-tune", {"fine_tune": "google-bert/bert-base-uncased"}),
        ("cosponsors --fine-tune --congress 9", {"fine_tune": "google-bert/bert-base-uncased"}),
        ("cosponsors --fine-tune tiny --congress 9", {"fine_tune": "tiny"}),
        ("forecast --known a.csv --known-column Vote", {"known_column": "Vote", "model": "whip"}),
        ("report --out a.html --known-column Vote", {"known_column": "Vote", "want": "yea"}),
        ("track-record --private --private", {"private": True}),
        ("ask --bill b --questions 3 --chamber SENATE", {"questions": 3, "chamber": "senate"}),
        ("flipscores --questions q.txt", {"questions": Path("q.txt")}),
        ("ask --bill b --words-only", {"words_only": True}),
        ("flipscores --words-only", {"words_only": True}),
        ("update --daily", {"at": "10:00"}),
    ],
)
def test_options_reach_the_workflow(workflow, line, expected):
    assert invoke_cli(*line.split()).exit_code == 0
    assert {name: workflow.call_args.kwargs[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("import a.csv --column text=A --column text=B", "text was given more than once"),
        ("import a.csv --column Tweet", "COLUMN=HEADING"),
        ("ask --member A --question B --generate 0", "--generate is for a bill"),
        ("ask --member A --question B --words-only", "--words-only is for a bill"),
        ("ask --delete --member A", "--delete goes with --history"),
        ("ask --history --delete --dry-run", "--dry-run does not go with --history"),
        ("cosponsors --member A --seeds 3", "--seeds does not go with"),
        ("cosponsors --congress 9 --model best", "--model does not go with"),
        ("update --at 10:00", "--at goes with --daily"),
        ("update --daily --dry-run", "--daily writes a log"),
        ("topics --plot a.pdf", ".png or .svg"),
        ("topics --out a.svg --plot ./b/../a.svg", "Two outputs"),
        ("cosponsors --congress 9 --predictions a.csv --out a.csv", "Two outputs"),
    ],
)
def test_conflicting_options_are_a_usage_error(workflow, line, message):
    result = invoke_cli(*line.split())
    assert (result.exit_code, message in result.stderr) == (2, True)
    workflow.assert_not_called()


@pytest.mark.parametrize(
    ("command", "flag"), [(name, o.opts[0]) for name, o in VALUE_OPTIONS if o.opts[0] in OUTPUT_FLAGS]
)
def test_no_output_replaces_a_workspace_file(workflow, command, flag):
    Path("home").mkdir()
    Path("home/twin.duckdb").write_text("store")
    Path("link.svg").symlink_to("home/twin.duckdb")
    result = invoke_cli(command, *MINIMAL_ARGUMENTS.get(command, []), flag, "link.svg")
    assert (result.exit_code, "belongs to the workspace" in result.stderr) == (1, True)
    assert Path("home/twin.duckdb").read_text() == "store"
    workflow.assert_not_called()


@pytest.mark.parametrize(
    "line",
    [
        "forecast --known data/a.svg --out data/a.svg",
        "forecast --text data/a.svg --plot ./data/../data/a.svg",
        "report --known data/a.svg --out data/a.svg",
        "ask --bill b --questions data/a.svg --out data/a.svg",
        "flipscores --text data/a.svg --out data/a.svg",
        "cosponsors --text data/a.svg --out data/a.svg",
        "import other.csv data/a.svg --out data/a.svg",
        "import data --out data/a.svg",
    ],
)
def test_no_output_replaces_an_input(workflow, line):
    Path("data").mkdir()
    Path("data/a.svg").write_text("input")
    result = invoke_cli(*line.split())
    assert (result.exit_code, "would replace the input" in result.stderr) == (1, True)
    assert Path("data/a.svg").read_text() == "input"
    workflow.assert_not_called()


def test_an_earlier_output_can_be_replaced(workflow):
    Path("status.json").write_text("earlier")
    assert invoke_cli("status", "--out", "status.json").exit_code == 0
    assert Path("status.json").read_text() != "earlier"


def test_plot_refuses_a_workspace_file(tmp_path):
    (tmp_path / "twin.duckdb").write_text("store")
    (tmp_path / "map.svg").symlink_to(tmp_path / "twin.duckdb")
    with pytest.raises(twin.TwinError, match="belongs to the workspace"):
        twin.plot(twin.Result.from_rows("ask", {}, []), tmp_path / "map.svg")


def test_an_interview_answers_every_member_and_question(cli):
    arguments = ["ask", "--engine", "none", "--member", "DEMO002", "--member", "DEMO003"]
    arguments += ["--question", "Cats?", "--question", "Ferries?"]
    rows = json.loads(cli(*arguments, "--format", "json").stdout)["rows"]
    assert len({(row["bioguide"], row["question"]) for row in rows}) == 4
    output = cli(*arguments).stdout
    assert output.count("): Cats?") == output.count("): Ferries?") == 2
    assert output.count("In the member's own words") == 4


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("twin fore", "forecast"),
        ("twin forecast --vote", "--vote-type"),
        ("twin --home a status --home b --format j", "json"),
    ],
)
def test_shell_completion_suggests_commands_options_and_values(words, expected):
    environment = {"_TWIN_COMPLETE": "complete_bash", "COMP_WORDS": words}
    environment["COMP_CWORD"] = str(words.count(" "))
    assert invoke_cli(env=environment).stdout.split() == [expected]


def test_version_option_prints_the_version():
    assert invoke_cli("--version").stdout.startswith("twin, version 0.")


@pytest.mark.parametrize("use_browser", [True, False])
def test_serve_passes_the_token_to_the_browser_in_a_private_file(workflow, monkeypatch, use_browser):
    address, opened_urls, paths = "http://127.0.0.1:8535/?token=secret", Queue(), []

    def run_server(workspace, port, on_ready):
        on_ready(address)
        if use_browser:
            url = opened_urls.get(timeout=10)
            paths.append(Path(urlparse(url).path))
            assert url.startswith("file://") and "secret" not in url
            assert stat.S_IMODE(paths[0].stat().st_mode) == 0o600
            assert f"url={address}" in paths[0].read_text()
        raise KeyboardInterrupt

    workflow.side_effect = run_server
    monkeypatch.setenv("BROWSER", "mocked")
    monkeypatch.setattr(webbrowser, "open", opened_urls.put)
    result = invoke_cli("serve", *[] if use_browser else ["--no-browser"])
    assert (result.exit_code, address in result.stdout) == (0, True)
    assert opened_urls.empty() and not any(path.exists() for path in paths)
