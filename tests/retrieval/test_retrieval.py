import json
import shutil
from dataclasses import asdict
from datetime import date

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer, sentence_transformer

import twin
from retrieval import token_table
from tests.support.store import execute_sql
from twin.models.evidence.gathering import gather_evidence
from twin.store import statement_index

QUESTION = "Should beekeepers get help when their hives collapse?"
POST = "bioguide,created_at,text\nDEMO002,2024-01-05,Beekeepers need help as their hives collapse.\n"


def retrieve_evidence(workspace, member="DEMO002", question=QUESTION, as_of="2025-01-01", exact=False):
    """Quotes on a bill are the ones that come from the index."""
    retriever = workspace.build_retriever(date.fromisoformat(as_of), workspace.embedder, exact)
    return list(map(asdict, gather_evidence(retriever, [member], [question], is_single_bill=True).quotes[0]))


@pytest.mark.parametrize("exact", [False, True])
def test_search_is_filtered_by_member_and_date(workspace, load, exact):
    load(workspace, POST)
    assert [quote["date"] for quote in retrieve_evidence(workspace, as_of="2024-01-06", exact=exact)] == [
        date(2024, 1, 5)
    ]
    assert retrieve_evidence(workspace, as_of="2024-01-05", exact=exact) == []
    assert retrieve_evidence(workspace, "DEMO003", exact=exact) == []


def test_new_statements_are_appended_and_any_other_change_rewrites_the_shard(workspace, load, monkeypatch):
    rewritten, query_words = [], statement_index.query_words

    def record_members(store, members, before):
        rewritten.extend(members)
        return query_words(store, members, before)

    monkeypatch.setattr(statement_index, "query_words", record_members)
    row = "{},DEMO00{},2024-01-05T12:00Z,Beekeepers need help as their hives collapse.\n".format
    load(workspace, "id,bioguide,created_at,text\n" + row(1, 2) + row(2, 3) + "3,DEMO004,2024-01-05,RT @a: b\n")
    assert (rewritten, workspace.refresh_index()) == ([], 0)
    load(workspace, "id,bioguide,created_at,text\n" + row(4, 2) + row(5, 5))  # 4 has the fingerprint of 1
    execute_sql(workspace, "delete from statements where source_id = '2'")
    assert (workspace.refresh_index(), rewritten) == (0, ["DEMO002", "DEMO003"])
    assert [len(retrieve_evidence(workspace, member)) for member in ("DEMO002", "DEMO003", "DEMO005")] == [1, 0, 1]


def test_an_update_embeds_only_what_is_new_and_equals_a_rebuild(workspace, tmp_path):
    (tmp_path / "new.csv").write_text(POST)
    assert twin.import_files(workspace, tmp_path / "new.csv").summary["passages_indexed"] == 1
    updated = workspace.index.load_shard("DEMO002")
    shutil.rmtree(workspace.home / "index")
    assert workspace.refresh_index() == 2971
    rebuilt = workspace.index.load_shard("DEMO002")
    np.testing.assert_array_equal(updated.passages, rebuilt.passages)
    np.testing.assert_allclose(updated.get_vectors(), rebuilt.get_vectors(), atol=3e-3)


@pytest.mark.parametrize(
    "damage", [lambda content: content[:100], lambda content: content[:9000] + b"x" * 99 + content[9099:]]
)
def test_a_damaged_shard_is_rebuilt(workspace, damage):
    before = retrieve_evidence(workspace, question="Should the ferry be free?")
    shard = workspace.index.get_path("DEMO002")
    shard.write_bytes(damage(shard.read_bytes()))
    assert retrieve_evidence(workspace, question="Should the ferry be free?") == before != []


def test_a_long_speech_is_quoted_by_its_relevant_passage_with_a_link(workspace, load):
    filler = "Madam Speaker, I thank the committee for its long and careful work this year. " * 12
    relevant_text = "Beekeepers lose their hives to colony collapse, and they need our help. " * 6
    load(
        workspace,
        f'speech_id,bioguide,spoken_on,text\nCREC-2024-01-05-pt1-PgH9#2,DEMO002,2024-01-05,"{filler}{relevant_text}{filler}"\n',
    )
    quote = retrieve_evidence(workspace)[0]
    assert (quote["kind"], "Beekeepers" in quote["text"], len(quote["text"]) < 430) == ("speech", True, True)
    assert quote["url"].endswith("/CREC-2024-01-05/CREC-2024-01-05-pt1-PgH9")


def test_the_int8_embedder_agrees_with_sentence_transformers(workspace):
    texts = [QUESTION, "Short.", "A much longer post about roads, bridges and broadband. " * 6]
    expected = SentenceTransformer(workspace.embedder.name).encode(texts, normalize_embeddings=True)
    assert (workspace.embedder.embed_texts(texts) * expected).sum(axis=1).min() > 0.98


def test_another_embedder_rebuilds_the_index_and_is_kept(workspace, tmp_path, monkeypatch):
    modules = sentence_transformer.modules
    layers = {"num_hidden_layers": 1}
    encoder = modules.Transformer(workspace.embedder.name, config_kwargs=layers)
    other = str(tmp_path / "other")
    SentenceTransformer(modules=[encoder, modules.Pooling(384, "max")]).save(other)
    # Fitting the token table embeds the whole vocabulary, which lists common tokens first.
    tokenizer = json.loads((tokenizer_path := tmp_path / "other" / "tokenizer.json").read_bytes())
    tokenizer["model"]["vocab"] = {token: i for token, i in tokenizer["model"]["vocab"].items() if i < 4000}
    tokenizer_path.write_text(json.dumps(tokenizer))
    monkeypatch.setattr(token_table, "_SAMPLE_COUNT", 300)
    changed = workspace.with_settings(embedder=other, cache_dir=tmp_path / "cache")
    assert changed.refresh_index() == 2970
    later = workspace.with_settings(cache_dir=tmp_path / "cache")
    assert twin.ask(later, "900-HR-1", words_only=True).summary["embedder"] == other
    assert len(list((workspace.home / "index").glob("*/"))) == 1


def test_refreshing_a_linked_index_directory_deletes_only_shards(workspace, tmp_path):
    documents = workspace.index.directory.rename(tmp_path / "documents")
    workspace.index.directory.symlink_to(documents)
    for name in ("notes.txt", "FORMER1.shard"):
        (documents / name).touch()
    workspace.refresh_index()
    assert [(documents / name).exists() for name in ("notes.txt", "FORMER1.shard")] == [True, False]
