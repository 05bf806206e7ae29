"""Cosponsor rankings, allies and the study, on a synthetic Congress with planted groups and subjects."""

import json
import sqlite3
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from transformers import AutoModel, AutoTokenizer
from typer.testing import CliRunner

import twin
from tests.support.store import execute_sql
from tests.support.synthetic_signatures import LAST_BILL, SPONSOR, TEST_DAY, get_group, get_subject
from twin.cli.main import main
from twin.models.cosponsors import scoring
from twin.models.datasets.bills import Pairs
from twin.models.datasets.members import MemberIndex
from twin.models.rgcn import text_encoders, training
from twin.models.rgcn.checkpoints import Checkpoint
from twin.models.rgcn.citations import build_citation_edges
from twin.models.rgcn.network import NetworkConfig
from twin.store.cache.entries import Cache
from twin.store.snapshot import Snapshot


def run_command(workspace, *arguments):
    arguments = ["cosponsors", "--home", str(workspace.home), *map(str, arguments)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_study_scores_every_model_and_constant_baseline(signing, tmp_path):
    options = "--congress", 118, "--seeds", 2, "--ablation"
    invocation = run_command(signing, *options, "--format", "json", "--plot", tmp_path / "map.png")
    summary, rows = json.loads(invocation.stdout).values()
    scores = {(row["model"], row["split"]): row for row in rows}
    assert len(scores) == 2 * (2 + 7 + 4 + 3)
    assert scores["best", "introduced"]["macro_f1"] > 0.95
    assert scores["always-active", "introduced"]["macro_f1"] < 0.5
    assert scores["bill-is-new", "signed"]["f1"] == scores["always-active", "introduced"]["f1"]
    recall = {name: metrics["recall"] for name, metrics in summary["recall_at_20"].items()}
    assert recall["best"] > recall["most-frequent"] + 0.05
    assert (summary["as_of"], len(summary["map"])) == (str(TEST_DAY), 52)
    assert summary["speeches"] > 60 > summary["citations"] > 40
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_predictions_are_independent_of_test_labels_and_dates(signing, tmp_path, monkeypatch):
    def run_study():
        twin.cosponsor_study(signing, 118, seeds=1, predictions=tmp_path / "all.parquet")
        table = pq.read_table(tmp_path / "all.parquet").to_pandas()
        return table.drop(columns="is_original"), table.is_original

    before, labels = run_study()
    execute_sql(
        signing,
        f"""update cosponsors set is_original = not is_original, withdrawn_on = date '2024-12-31',
            signed_on = date '{TEST_DAY}' + (hash(bill_id, bioguide) % 140)::int
        where signed_on >= '{TEST_DAY}'""",
    )
    monkeypatch.setattr("twin.workspace.workspace.MODEL_CACHE_FILE", tmp_path / "refitted")
    after, flipped = run_study()
    assert before.model.nunique() == 9
    assert (labels != flipped).all()
    assert set(before.model[(after != before).any(axis=1)]) == set()


def test_undated_congress_has_only_the_introduction_split(signing, monkeypatch):
    monkeypatch.setattr(training, "MAX_EPOCHS", 1)
    execute_sql(signing, "update cosponsors set signed_on = null")
    result = twin.cosponsor_study(signing, 118, seeds=1)
    assert {row["split"] for row in result.rows} == {"introduced"}
    assert "no dates" in " ".join(result.summary["notes"])
    for model in ("best", "rgcn"):
        with pytest.raises(twin.TwinError, match="Too few dated cosponsorships"):
            twin.cosponsors(signing, LAST_BILL, model=model)


def test_rgcn_recovers_the_planted_groups(signing, monkeypatch):
    monkeypatch.setattr(training, "MAX_EPOCHS", 5)
    monkeypatch.setattr(training, "STEPS_PER_EPOCH", 20)
    rows = twin.cosponsors(signing, LAST_BILL, model="rgcn").rows
    assert {get_group(row["bioguide"]) for row in rows[:4]} == {get_group(SPONSOR)}
    assert {row["likely_as"] for row in rows[:4]} == {"original"}
    allies = twin.allies(signing, SPONSOR, as_of="2024-12-23", model="rgcn").rows
    assert {get_group(row["bioguide"]) for row in allies[:3]} == {get_group(SPONSOR)}


def test_training_resumes_from_checkpoint_and_rebuilds_a_corrupt_one(signing, tmp_path):
    def train_network(cache_name, progress=lambda *args: None):
        trainer = training.RgcnTrainer(Snapshot(signing.store, TEST_DAY), Cache(tmp_path / cache_name), progress)
        trained = trainer.train_network(
            "network", NetworkConfig(), text_encoders.build_frozen_encoder(signing.embedder, progress), 0
        )
        return trained.states[TEST_DAY.toordinal()][-1].tolist()

    def interrupt_training(task, done_count, total_count):
        if (task, done_count) == ("Training network", 1):
            raise KeyboardInterrupt

    expected_state, epochs = train_network("complete"), []
    with pytest.raises(KeyboardInterrupt):
        train_network("interrupted", interrupt_training)
    assert (
        train_network("interrupted", lambda task, done_count, total_count: epochs.append(done_count)) == expected_state
    )
    assert epochs == [1, 2]
    checkpoint = tmp_path / "interrupted"
    checkpoint.write_bytes(checkpoint.read_bytes()[:5000])
    assert train_network("interrupted") == expected_state


def test_a_checkpoint_can_exceed_the_size_limit_of_a_sqlite_value(tmp_path, monkeypatch):
    def connect_with_limit(*arguments, connect=sqlite3.connect, **options):
        (connection := connect(*arguments, **options)).setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10_000)
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_with_limit)
    checkpoint = Checkpoint(Cache(tmp_path / "fitted"), training.__name__, "inputs")
    checkpoint.save_state({"weights": torch.arange(10_000)})
    assert checkpoint.load_state()["weights"].tolist() == list(range(10_000))


def test_fine_tuning_changes_the_encoder_output(signing, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "MAX_EPOCHS", 1)
    monkeypatch.setattr(training, "STEPS_PER_EPOCH", 1)
    execute_sql(signing, "delete from statements where said_on > '2023-02-01'")
    AutoModel.from_pretrained(signing.embedder.name, num_hidden_layers=1).save_pretrained(tmp_path / "model")
    AutoTokenizer.from_pretrained(signing.embedder.name).save_pretrained(tmp_path / "model")
    encoder = text_encoders.load_tuned_encoder(str(tmp_path / "model"))
    before = encoder.eval()(["ferries"]).clone()
    trainer = training.RgcnTrainer(Snapshot(signing.store, TEST_DAY), Cache(tmp_path / "fitted"), lambda *args: None)
    trainer.train_network("network", NetworkConfig(), encoder, 0)
    assert 0 < (encoder(["ferries"]) - before).abs().max() < 0.05


def test_replay_ranks_sponsor_group_as_original_and_subject_group_as_later(signing):
    result = twin.cosponsors(signing, "H.R. 720")
    summary, rows = result.summary, result.rows
    assert (summary["state"], summary["as_of"], len(rows)) == ("replay", "2024-12-23", 39)
    assert {(get_group(row["bioguide"]), row["likely_as"]) for row in rows[:4]} == {(1, "original")}
    assert {(get_subject(row["bioguide"]), row["likely_as"]) for row in rows[4:14]} == {(2, "later")}
    assert 4 < summary["expected"] < 9
    assert "of the sponsor's" in " ".join(rows[0]["reasons"])
    assert {get_group(ally["bioguide"]) for ally in rows[0]["allies"]} == {1}
    assert "Did, as an original" in run_command(signing, "--bill", LAST_BILL).stdout

    execute_sql(signing, "delete from cosponsors where signed_on >= '2024-12-23'")
    unsigned = twin.cosponsors(signing, LAST_BILL).rows
    assert unsigned == [row | {"signed": None} for row in rows]


def test_introduced_bill_excludes_cosponsors_and_has_zero_p_original(signing):
    replay = twin.cosponsors(signing, LAST_BILL).rows
    result = twin.cosponsors(signing, LAST_BILL, as_of="2024-12-24")
    originals = {row["bioguide"] for row in replay if row["signed"] == "original"}
    assert result.summary["cosponsors"] == len(originals) > 0
    assert not originals & {row["bioguide"] for row in result.rows}
    assert {(row["p_original"], row["likely_as"]) for row in result.rows} == {(0, "later")}


def test_draft_ranking_depends_on_sponsor_and_text(signing, tmp_path):
    (tmp_path / "draft.txt").write_text("To promote orchards and bees.\nSec. 1. Plant them.")
    draft = {"text": tmp_path / "draft.txt", "sponsor": SPONSOR, "as_of": "2024-11-01"}
    rows = twin.cosponsors(signing, **draft).rows
    assert {get_subject(row["bioguide"]) for row in rows[4:12]} == {1}
    with_cosponsor = twin.cosponsors(signing, **draft, cosponsors=rows[0]["bioguide"])
    assert (with_cosponsor.summary["cosponsors"], len(with_cosponsor.rows)) == (1, len(rows) - 1)
    assert "original" in {row["likely_as"] for row in with_cosponsor.rows}
    assert len(twin.cosponsors(signing, **draft | {"as_of": "2025-01-03"}).rows) == len(rows)


def test_allies_are_in_the_same_planted_group(signing):
    invocation = run_command(signing, "--member", SPONSOR, "--as-of", "2024-06-01", "--format", "json")
    rows = json.loads(invocation.stdout)["rows"]
    assert {get_group(row["bioguide"]) for row in rows[:4]} == {get_group(SPONSOR)}
    assert rows[0]["bills_together"] > rows[-1]["bills_together"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give --bill"),
        (("--bill", LAST_BILL, "--ablation"), "--ablation does not go"),
        (("--bill", LAST_BILL, "--sponsor", SPONSOR), "either a bill"),
        (("--bill", LAST_BILL, "--model", "oracle"), "Choose from best, rgcn"),
        (("--bill", LAST_BILL, "--as-of", "2024-01-01"), "was introduced on 2024-12-23"),
        (("--bill", LAST_BILL, "--as-of", "2025-06-01"), "died with its Congress"),
        (("--bill", "118-HR-2"), "Too few dated cosponsorships"),
        (("--congress", 117), "too few cosponsors"),
        (("--congress", 1170), "no Congress 1170"),
        (("--congress", 118, "--seeds", 0), "--seeds is from 1"),
        (("--congress", 118, "--plot", "map.gif"), ".png or .svg"),
        (("--member", "DEMO050", "--as-of", "2024-06-01"), "shares no bill"),
    ],
)
def test_invalid_input_reports_its_cause(signing, arguments, message):
    invocation = run_command(signing, *arguments)
    assert (invocation.exit_code > 0, message in invocation.stderr) == (True, True), invocation.stderr


def test_only_the_rgcn_requires_the_graph_extra(signing, monkeypatch):
    monkeypatch.setattr("twin.models.rgcn.find_spec", lambda name: None)
    assert twin.cosponsors(signing, LAST_BILL).rows
    with pytest.raises(twin.TwinError, match=r"extra `graph`"):
        twin.cosponsor_study(signing, 118)


def test_name_is_a_citation_only_if_it_matches_one_member():
    people = [
        ("A", "Ann", "Vale", "house", "OH"),
        ("B", "Christopher", "Vale", "house", "NM"),
        ("C", "Cy", "Van Dorn", "senate", "OH"),
        ("D", "Di", "Luján", "house", "ME"),
    ]
    term = {"starts_on": date(2023, 1, 3), "ends_on": date(2025, 1, 3), "side": "Harbor"}
    columns = "bioguide", "first_name", "last_name", "chamber", "state"
    rows = [term | {"nickname": None} | dict(zip(columns, person, strict=True)) for person in people]
    member_index = MemberIndex(pa.Table.from_pylist(rows))

    def find_cited(mention, speaker="D"):
        mentions = pa.table({"bioguide": [speaker], "naming": [mention]})
        return "".join("ABCD"[i] for i in build_citation_edges(mentions, member_index, TEST_DAY.toordinal())[1])

    assert find_cited("from New Mexico (Mr. Vale") == find_cited("Chairman Chris Vale's") == "B"
    assert find_cited("Senator Van Dorn") == "C"
    assert find_cited("Ms. LUJAN", "A") == "D"
    for mention in ("Mr. Vale", "Mr. Howard Vale", "Mr. Van Dorn", "Ms. Lujan", "Mr. Speaker"):
        assert find_cited(mention) == ""


def test_recall_gives_fractional_credit_to_ties_at_the_cutoff():
    candidates = Pairs(np.zeros(50, int), np.arange(50))
    scores = np.array([2] * 10 + [1] * 40)
    assert scoring.compute_recall(candidates, scores, candidates[np.array([0, 30])]) == (1 + 0.25) / 2
