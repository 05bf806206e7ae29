"""The documented commands, run on synthetic Congresses with synthetic identifiers substituted."""

import re
import shlex
import shutil
from pathlib import Path

import openpyxl
import pytest
from typer import Context
from typer.main import get_command
from typer.testing import CliRunner

import twin
from tests.support import native, synthetic, synthetic_signatures
from twin.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SYNTHETIC_IDENTIFIERS = {
    r"120-HR-7": synthetic_signatures.LAST_BILL,
    r"(117|120)-HR-\d+": synthetic.BILL,
    r"h373-117\.2022": "h450-118.2023",
    r"2022-07-20": "2023-11-29",
    r"2021-07-01": "2023-05-01",
    r'"Morgan Griffith"|"Don Bacon"|Manchin': "DEMO001",
    r"Gottheimer": "DEMO002",
    r'"Susan Collins"|Collins|Portman': "DEMO042",
    r"Baldwin": "DEMO041",
}


def find_code_blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def list_commands(*pages):
    lines = (line for page in pages for block in find_code_blocks(page, "sh") for line in block.splitlines())
    command_lines = (line.partition(" #")[0].strip() for line in lines if line.startswith("twin "))
    return list(dict.fromkeys(command_lines))


def substitute_identifiers(text):
    for pattern, replacement in SYNTHETIC_IDENTIFIERS.items():
        text = re.sub(pattern, replacement, text)
    return text


def write_sheet(name, *rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(name)


@pytest.fixture
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("draft.txt").write_text("Ferry Act\nThis bill funds ferries to the islands.")
    Path("count.csv").write_text("Name,Position\nDEMO042,yes\n")
    write_sheet("count.xlsx", ["Name", "Position"], ["DEMO042", "yes"])
    write_sheet("posts.xlsx", ["Tweet", "Sent"], ["Ferries for all of the islands.", "2023-05-01"])


@pytest.mark.parametrize("line", list_commands(*PAGES))
def test_a_documented_command_runs(line, request, input_files, server, mirror, set_today, monkeypatch):
    name, *arguments = shlex.split(substitute_identifiers(line).replace("http://localhost:8000/v1", server.url))[1:]
    if name == "serve" or "--ray-address" in arguments:  # these never exit, or need a cluster
        group = get_command(main)
        assert group.commands[name].make_context(name, arguments, Context(group)).params
        return
    if name == "update":
        mirror.files |= native.build_source_files()
    else:
        set_today(2024, 12, 28)
    workspace = request.getfixturevalue({"update": "empty", "cosponsors": "signing"}.get(name, "planted"))
    monkeypatch.setenv("TWIN_ENGINE", "server")
    monkeypatch.setenv("TWIN_BASE_URL", server.url)
    monkeypatch.setenv("TWIN_MODEL", "scripted-1m")
    server.build_reply = lambda body: f"Support: ferries matter to {body['seed'] % 97} islands."
    result = CliRunner().invoke(main, ["--home", str(workspace.home), name, *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    assert Path(arguments[-1]).stat().st_size if "--out" in arguments else result.stdout.strip()


def test_the_python_example_runs(planted_home, input_files, mirror):
    mirror.files |= native.build_source_files()
    shutil.copytree(planted_home, "congress")
    (example,) = find_code_blocks(ROOT / "docs" / "api.md", "python")
    exec(substitute_identifiers(example), names := {})
    assert (len(names["frame"]) > 40, Path("map.png").exists()) == (True, True)


def test_the_api_page_lists_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in twin.__all__ if not re.search(rf"[`.]{name}[(`]", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve_to_a_page_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
