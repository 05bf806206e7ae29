import re
from datetime import date

import pytest

import twin
from ingest.synthetic.legislature import PROLIFIC_MEMBER
from tests.support.store import execute_sql
from twin.models.twins import turing
from twin.store.snapshot import Snapshot
from twin.workspace import latest_results


def test_tau_is_high_for_templated_posts_and_low_for_the_control(served, server):
    server.build_reply = lambda body: f"Greetings, citizens of sector {body['seed'] % 97}."
    result = twin.turing_test(served, PROLIFIC_MEMBER)
    rows = {row["system"]: row for row in result.rows}
    assert "the twin's posts from real ones 100 times in 100. Guessing gets 50" in result.summary["finding"]
    assert list(rows) == ["generic", "persona", "rag", "default", "control"]
    assert {row["n"] for row in rows.values()} == {100}
    assert min(rows["rag"]["tau"], rows["rag"]["tau_strong"]) > 0.95
    assert max(rows["control"]["tau"], rows["control"]["tau_strong"]) < 0.2


def test_repeating_prompt_examples_gives_a_copy_rate_of_one(served):
    result = twin.turing_test(served, PROLIFIC_MEMBER, systems="default")
    (row,) = result.rows
    assert row["copied"] == 1
    assert re.search(r"two sets of real posts it got \d\d\. .* 100% largely copy", result.summary["finding"])
    assert (
        latest_results.load_result(served, f"turing {PROLIFIC_MEMBER}").summary["finding"] == result.summary["finding"]
    )


def test_refusals_are_dropped_with_as_many_real_posts(served, server):
    server.build_reply = lambda body: "I cannot create that." if "Tweet: Good" in str(body) else "A post."
    (row,) = twin.turing_test(served, PROLIFIC_MEMBER, systems="generic").rows
    assert 0 < row["dropped"] == 100 - row["n"]


@pytest.mark.parametrize("paper", [False, True])
def test_sampled_posts_are_never_retrieved(workspace, paper):
    snapshot = Snapshot(workspace.store, date(2025, 1, 1))
    sample = turing.sample_statements(snapshot, snapshot.load_members()[PROLIFIC_MEMBER], None, 0)
    sampled_texts = {*sample.real, *sample.targets}
    retriever = workspace.build_retriever(snapshot.as_of, workspace.embedder, paper)
    requests = turing.build_post_requests(sample, "rag", retriever, paper=paper, small=False)
    examples = {request.prompt.text.split('"')[1] for request in requests}
    assert not sampled_texts & {statement.text for statement in sample.history}
    assert (len(sampled_texts), examples & sampled_texts) == (200, set())
    assert examples <= set(sample.all_texts)


@pytest.mark.parametrize("system", ["rag", "default"])
def test_prompts_contain_only_unsampled_posts_dated_before_the_target(workspace, load, system):
    days = {f"Harbour note number {i}, on piers and tides.": 738000 + i // 2 for i in range(700)}
    posts = "".join(f'DEMO003,{date.fromordinal(day)}T18:00Z,"{text}"\n' for text, day in days.items())
    execute_sql(workspace, "delete from statements where bioguide = 'DEMO003'")
    load(workspace, "bioguide,created_at,text\n" + posts)
    snapshot, split = Snapshot(workspace.store, date(2025, 1, 1)), date.fromordinal(738060)
    sample = turing.sample_statements(snapshot, snapshot.load_members()["DEMO003"], split, 0)
    retriever = workspace.build_retriever(snapshot.as_of, workspace.embedder, False)
    requests = turing.build_post_requests(sample, system, retriever, paper=False, small=True)
    examples = [re.findall(r"Harbour note number \d+, on piers and tides\.", item.prompt.text) for item in requests]
    earlier_texts = {text for text, day in days.items() if day < sample.days[0].toordinal()}
    assert set(sample.get_earlier_texts(sample.days[0])) == earlier_texts - {*sample.real, *sample.targets}
    assert all(examples)
    assert not {*sample.real, *sample.targets} & {text for texts in examples for text in texts}
    assert all(
        days[text] < days[target] for target, texts in zip(sample.targets, examples, strict=True) for text in texts
    )
    assert max(days[text] for texts in examples for text in texts) > split.toordinal()


def test_speeches_replace_missing_posts_and_are_labelled(workspace, load):
    sentence = "On day {0} I rise to speak of harbour number {0}, and of all who work there. "
    speeches = "".join(f'DEMO002,{date.fromordinal(738000 + i)},"{sentence.format(i) * 11}"\n' for i in range(200))
    load(workspace, "bioguide,spoken_on,text\n" + speeches)
    candidates = {row["bioguide"]: row["text"] for row in twin.turing_test(workspace).rows}
    assert candidates == {PROLIFIC_MEMBER: "posts", "DEMO002": "passages of speeches and releases"}
    sampled = twin.turing_test(workspace, sample=2, systems="control").rows
    assert {row["bioguide"]: row["text"] for row in sampled} == candidates
