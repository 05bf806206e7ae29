import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import twin
from twin.cli.reference import build_command_reference

ASK = ("ask", "--bill", "900-HR-1", "--engine", "none")


def test_json_is_one_object_on_standard_output(cli):
    document = json.loads(cli(*ASK, "--format", "json").stdout)
    assert list(document) == ["summary", "rows"]
    assert {"as_of", "model", "embedder", "seed", "rollcall_id", "answers"} <= {*document["summary"]}
    row = document["rows"][0]
    assert {"bioguide", "coords", "vote", "p_yea"} <= {*row}
    assert list(row["evidence"][0])[:5] == ["date", "kind", "text", "url", "question"]


def test_out_suffix_selects_the_format(cli, tmp_path):
    assert cli("status", "--out", tmp_path / "new" / "status.json").stdout == ""
    assert json.loads((tmp_path / "new" / "status.json").read_text())["summary"]["members"] == 52


def test_imported_text_is_not_interpreted_as_formula_or_markup(cli, workspace, load):
    load(workspace, "bioguide,last_name,full_name\nDEMO002,X,=SUM(1)[bold]\x1b[31m\n")
    rows = list(csv.DictReader(io.StringIO(cli(*ASK, "--format", "csv").stdout)))
    assert rows[1]["name"].startswith("'=SUM(1)")
    assert "=SUM(1)[bold][31m" in cli(*ASK, "--limit", "0").stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (ASK, "Party line"),
        ((*ASK, "--as-of", "2024-04-01"), "predict no vote"),
        (("ask", "--bill", "900-HR-1", "--dry-run"), "Answers not yet cached"),
        (("flipscores", *ASK[1:]), "nearest defector Rep."),
        (("ask", "--member", "DEMO002", "--question", "Cats?", *ASK[3:]), "The search found none on this subject"),
        (("turing-test",), "DEMO001"),
        (("status",), "2,970"),
    ],
)
def test_table_output_contains_the_expected_text(cli, arguments, expected):
    result = cli(*arguments)
    assert (result.exit_code, expected in " ".join(result.stdout.split())) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ask", "--bill", "900-HR-2"), "no bill 900-HR-2"),
        (("ask", "--bill", "899-HR-1"), "These have that number"),
        (("ask", "--bill", "the ferry one"), "not a bill's number"),
        (("ask", "--rollcall", "h9-900.2024"), "no roll call"),
        (("ask", "--member", "Nobody'; --", "--question", "Why?"), "No member matches"),
        (("ask", "--member", "DEMO002"), "both --member and --question"),
        ((*ASK, "--as-of", "1/2/2024"), "YYYY-MM-DD"),
        ((*ASK, "--as-of", "2030-01-01"), "Run `twin update`"),
        ((*ASK, "--as-of", "2023-01-04"), "on file from before 2023-01-04"),
        ((*ASK, "--questions", "21"), "from 1 to 20"),
        ((*ASK, "--questions", "missing.txt"), "missing.txt"),
        ((*ASK[:3], "--engine", "server"), "--base-url"),
        ((*ASK[:3], "--model", "/no/such/model"), "Cannot load the model /no/such/model"),
        ((*ASK, "--embedder", "/no/such/model"), "Cannot load the model /no/such/model"),
        (("flipscores",), "--bill"),
        (("turing-test", "--member", "DEMO002"), "the test needs 200"),
        (("turing-test", "--sample", "5"), "from 1 to 1"),
        (("export", "cats", "--out", "cats.csv"), "Choose from members"),
        (("import", "missing.csv"), "does not exist"),
    ],
)
def test_invalid_input_prints_an_error_and_leaves_the_store_unchanged(cli, home, arguments, message):
    initial_status = twin.status(twin.Workspace(home))
    result = cli(*arguments)
    assert result.exit_code in (1, 2)
    assert message in result.stderr
    assert twin.status(twin.Workspace(home)) == initial_status


def test_an_empty_workspace_error_suggests_import(cli, tmp_path):
    for arguments in (ASK, ("flipscores",), ("turing-test",)):
        result = cli(*arguments, "--home", tmp_path / "empty")
        assert (result.exit_code, "twin import" in result.stderr) == (1, True)
    assert not (tmp_path / "empty").exists()


def test_a_stopped_server_is_reported(cli, server):
    server.shutdown()
    server.server_close()
    result = cli(*ASK[:3], "--base-url", server.url, "--model", "scripted-1m")
    assert (result.exit_code, "cannot reach" in result.stderr) == (1, True)


def test_a_bad_file_fails_the_import_but_not_the_other_files(cli, tmp_path):
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n")
    (tmp_path / "good.csv").write_text("bioguide,last_name\nZ000001,Test\n")
    result = cli("import", tmp_path / "bad.csv", tmp_path / "good.csv", "--format", "json")
    assert (result.exit_code, "bad.csv was not imported" in result.stderr) == (1, True)
    assert [row["added"] for row in json.loads(result.stdout)["rows"]] == [0, 1]


def test_help_loads_no_heavy_library():
    script = """
import sys
from twin.cli.main import main
for arguments in (["--help"], ["forecast", "-h"]):
    main(arguments, standalone_mode=False)
print({"click", "duckdb", "numpy", "pydantic", "rich", "torch"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.count("Usage:") == 2
    assert output.endswith("\nset()\n")


def test_pandas_is_imported_only_to_convert_a_data_frame():
    script = """
import sys
import pyarrow as pa
from twin.cli.imports import defer_pandas_import
defer_pandas_import()
table = pa.table({"count": [1]})
print("pandas" in sys.modules, pa.Table.from_pandas(table.to_pandas()).equals(table))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False True\n"


def test_the_command_reference_is_current():
    page = Path(__file__).parents[3] / "docs" / "commands.md"
    assert page.read_text() == build_command_reference(), "run `make reference`"
