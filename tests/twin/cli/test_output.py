"""Interrupts, closed pipes, control characters, chart text, date limits and party names."""

import io
import json
import logging
import os
import subprocess
import sys
from datetime import date
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest
import typer
from typer.testing import CliRunner

import twin
from tests.support import synthetic
from twin.cli.main import main
from twin.cli.terminal import Terminal
from twin.render import call_wording, formats
from twin.render.charts import scores
from twin.render.charts.chart import save_charts
from twin.workflows.selection import parse_date

UNSAFE_TEXT = "A\x1b]0;title\x07\x9b2J\r\u202eZ"
SAFE_TEXT = "A]0;title2JZ"


class TerminalBuffer(io.BytesIO):
    def isatty(self):
        return True


def invoke_status(monkeypatch, error):
    monkeypatch.setitem(vars(twin), "status", Mock(side_effect=error))
    return CliRunner().invoke(main, ["status"], catch_exceptions=False, color=True)


@pytest.mark.parametrize("wrapper_type", [None, ImportError, typer.Abort, twin.TwinError])
def test_an_interrupt_exits_130_with_a_message(monkeypatch, wrapper_type):
    error = KeyboardInterrupt()
    if wrapper_type:
        error = wrapper_type()
        error.__context__ = KeyboardInterrupt()
    result = invoke_status(monkeypatch, error)
    assert (result.exit_code, result.stderr.split()[0]) == (130, "Interrupted.")


def test_a_closed_pipe_changes_neither_the_status_nor_the_files(tmp_path):
    script = """
import os, sys, twin
from pathlib import Path
from twin.cli.main import main

def run_with_closed_pipes(*arguments):
    for descriptor in (1, 2):
        reader, writer = os.pipe()
        os.close(reader)
        os.dup2(writer, descriptor)
    return main(list(arguments), standalone_mode=False) or 0

summary = {"rows": 1, "table": "t", "path": "p" * 100_000, "notes": ["note"]}
twin.topics = lambda *_, **__: twin.Result.from_rows("export", summary, [{"error": "x" * 100_000}])
twin.import_files = twin.topics
twin.plot = lambda result, path: path.touch()
statuses = [
    run_with_closed_pipes("topics", "--format", name, "--plot", f"{name}.png")
    for name in ("table", "json", "csv")
]
for line in ("--help", "ask --help", "--version", "topics --out /dev/stdout", "import a.csv"):
    statuses.append(run_with_closed_pipes(*line.split()))
Path("statuses").write_text(str(statuses))
"""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert json.loads((tmp_path / "statuses").read_text()) == [0] * 7 + [1]
    assert len(list(tmp_path.glob("*.png"))) == 3


@pytest.mark.parametrize("error_type", [twin.TwinError, OSError, typer.BadParameter])
def test_error_messages_have_no_control_characters(monkeypatch, error_type):
    assert SAFE_TEXT in invoke_status(monkeypatch, error_type(UNSAFE_TEXT)).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        [UNSAFE_TEXT],
        ["status", f"--{UNSAFE_TEXT}"],
        ["status", UNSAFE_TEXT],
        ["status", "--format", UNSAFE_TEXT],
        ["forecast", "--congress", UNSAFE_TEXT],
    ],
)
def test_usage_errors_have_no_control_characters(arguments):
    result = CliRunner().invoke(main, arguments, color=True)
    assert result.exit_code == 2
    assert result.stderr.replace("\n", "").isprintable()


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_logs_and_prompts_have_no_control_characters(monkeypatch, capsys, is_terminal):
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(is_terminal)))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("twin.cli.terminal._LOG_INTERVAL_SECONDS", -1)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(TerminalBuffer(b"y\n")))
    with Terminal() as terminal:
        terminal.show_progress(f"task {UNSAFE_TEXT}", 1, 2)
        logging.getLogger("twin").info("log %s", UNSAFE_TEXT)
        assert terminal.confirm_action(f"prompt {UNSAFE_TEXT}")
    output = capsys.readouterr().err
    assert all(f"{prefix} {SAFE_TEXT}" in output for prefix in ("task", "log", "prompt"))
    assert not {"\x07", "\x9b", "\u202e"} & set(output)


def render_result(output_format, file, path=UNSAFE_TEXT):
    summary = {"rows": 1, "table": "members", "path": path, "notes": []}
    formats.serialize_result(twin.Result.from_rows("export", summary, [{"name": UNSAFE_TEXT}]), output_format, file)
    return file.getvalue().decode()


@pytest.mark.parametrize("output_format", ["table", "json", "csv"])
def test_no_format_sends_control_characters_to_a_terminal(output_format):
    output = render_result(output_format, TerminalBuffer(), f"undecodable\udc9b{UNSAFE_TEXT}")
    assert "title" in output and output.replace("\n", "").isprintable()


def test_json_and_redirected_csv_keep_the_exact_text():
    assert json.loads(render_result("json", TerminalBuffer()))["rows"] == [{"name": UNSAFE_TEXT}]
    assert UNSAFE_TEXT in render_result("csv", io.BytesIO())


@pytest.mark.parametrize("text", [r"Jo $\bad{$ Doe", "From $5 to $10", r"A \$5 and $^$ fee"])
def test_dollar_signs_are_drawn_literally(tmp_path, text):
    chart = scores.draw_ranking(text, {text: 1.0, UNSAFE_TEXT: 0.5}, "{:.2f}")
    save_charts([chart], text, text, tmp_path / "chart.svg")
    labels = list(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())
    assert labels.count(text) == 4
    assert f">{text}<" in chart.__html__()


@pytest.mark.parametrize("value", ["0001-01-01", "9999-12-31", date.min, date.max, "1789-03-03"])
def test_a_date_out_of_range_is_refused(value):
    with pytest.raises(twin.TwinError, match="Use 1789-03-04 to 2199-12-31"):
        parse_date(value)


@pytest.mark.parametrize(
    "line",
    [
        "forecast --bill 900-HR-1 --as-of",
        "ask --bill 900-HR-1 --engine none --as-of",
        "ask --member DEMO002 --question Why? --engine none --as-of",
        "flipscores --bill 900-HR-1 --engine none --as-of",
        "cosponsors --bill 900-HR-1 --as-of",
        "cosponsors --member DEMO002 --as-of",
        "turing-test --member DEMO001 --engine none --split",
    ],
)
def test_no_date_option_overflows(cli, line):
    for day in ("0001-01-01", "9999-12-31"):
        result = cli(*line.split(), day)
        assert (result.exit_code, "out of range" in result.stderr) == (1, True)
    for day in ("1789-03-04", "2199-12-31"):
        result = cli(*line.split(), day)
        assert result.exit_code == 0 or result.stderr.startswith("Error: ")


def test_a_party_side_uses_the_party_adjective():
    calls = {"ally": "Democrat", "other_party": "Republican", "needed_from_other_party": 10}
    calls |= {"needed": 60, "want": "yea", "ally_seats": 50, "firm": 45, "still_needed": 15, "committed": 0}
    assert "The Democratic side has 50 seats, so 10 Republicans" in call_wording.format_votes_needed(calls)


def test_a_forecast_without_rows_shows_its_note():
    summary = {"bill_id": "900-HR-1", "state": "not introduced", "p_pass": None}
    result = twin.Result.from_rows("forecast", summary | {"notes": ["Not yet introduced."]}, [])
    formats.serialize_result(result, "table", file := io.BytesIO())
    assert file.getvalue() == b"900-HR-1\nNote: Not yet introduced.\n"


def test_a_forecast_names_the_column_that_it_read_once(cli, planted, tmp_path):
    (tmp_path / "count.csv").write_text("Name,March tally,May tally\nDEMO042,yes,no\n")
    arguments = ["--bill", synthetic.BILL, "--model", "party-line", "--home", planted.home]
    arguments += ["--known", tmp_path / "count.csv", "--known-column", "May tally"]
    result = cli("forecast", *arguments)
    assert " ".join(result.stdout.split()).count("May tally") == 1, result.output
