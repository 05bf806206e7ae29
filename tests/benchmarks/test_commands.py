"""The command benchmark has a row for everything that a user can run, and marks the figures above their guides."""

from string import Formatter
from urllib.parse import urlsplit

import typer

import twin
from benchmarks.commands.inputs import INTERFACES, get_inputs
from benchmarks.commands.runners import build_arguments
from benchmarks.commands.steps import STEPS, Step
from benchmarks.commands.tables import Measurement, format_tables
from twin.cli.main import main
from twin.web.serve import create_application

ACTIONS = {interface: [step.action for step in STEPS if step.interface == interface] for interface in INTERFACES}


def test_every_command_has_a_row_with_valid_options():
    application, inputs = typer.main.get_command(main), get_inputs("real", "command") | {"paths": ["."]}
    timed_commands = {"serve"}  # the dashboard's rows start it
    for name, *arguments in (build_arguments(action, inputs) for action in ACTIONS["command"] if action != "--help"):
        application.commands[name].make_context(name, arguments)
        timed_commands.add(name)
    assert timed_commands == {*application.commands}


def test_every_public_function_has_a_row():
    names = {name for action in ACTIONS["python"] for name in compile(action, "<step>", "eval").co_names}
    assert {*twin.__all__} - names == {"Result", "TwinError"}
    assert names - {*twin.__all__, *get_inputs("real", "python")} == {"workspace", "paths", "SingleRun"}


def test_every_page_has_a_row(tmp_path):
    routes = create_application(twin.Workspace(tmp_path), 80, "token").url_map
    requests = [action.split()[:2] for action in ACTIONS["dashboard"]]
    timed_pages = {routes.bind("localhost").match(urlsplit(path).path, method)[0] for method, path in requests}
    pages = {rule.endpoint for rule in routes.iter_rules() if "GET" in rule.methods}
    assert pages - timed_pages == {"runs.show_run", "runs.get_progress"}  # the rows that start a run poll it
    placeholders = {name for action in ACTIONS["dashboard"] for _, name, _, _ in Formatter().parse(action) if name}
    assert placeholders - {*get_inputs("real", "dashboard")} == {"draft"}


def test_table_marks_a_figure_only_where_its_guide_applies():
    step = Step("command", "`poll`", "poll", 10, 2, tenfold_guides=("repeat",))
    by_size = {"demo": Measurement([]), "real": Measurement([12, 1.5], 1), "tenfold": Measurement([30, 2.5], 4.5)}
    assert list(format_tables({step: by_size}, list(by_size)))[3] == (
        r"| `poll` | 10 / 2+ | **failed** | **12**\* / 1.5 | 30 / **2.5**\* | - / 1.0 / **4.5**\* |"
    )
