"""Parse scrapers' output files without a store."""

import gzip
import io
import json
import tracemalloc
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ingest.errors import IngestError
from ingest.readers.documents import Document
from ingest.readers.files import IgnoredFile, read_document
from ingest.tables.batches import Batch
from ingest.tables.recognition import ImportOptions
from ingest.text.own_words import extract_own_words
from tests.support import native

ID, NEXT_ID, TIME = "1630000000000000001", "1630000000000000002", "2023-03-01 17:00:05"
TIMESTAMP = datetime(2023, 3, 1, 17, 0, 5, tzinfo=UTC)


def read_posts(content, name="posts.csv"):
    content = content.encode() if isinstance(content, str) else content
    items = read_document(Document.from_bytes(name, content), ImportOptions())
    return [row for item in items if isinstance(item, Batch) for row in item.to_arrow().to_pylist()]


def get_values(posts, column):
    return [post[column] for post in posts]


def get_words(posts):
    return extract_own_words(pa.array(get_values(posts, "text")), "post").to_pylist()


def test_twarc_csv_needs_no_option():
    posts = read_posts(
        "id,referenced_tweets.retweeted.id,author_id,created_at,text,author.id,author.username\n"
        f"{ID},,701,{TIME},Docks first.\\n\\nThen boats.,701,Demo1\n"
        f"{NEXT_ID},1620000000000000009,701,{TIME},I dislike boats.,,Demo1\n"
    )
    assert posts[0]["text"] == "Docks first.\n\nThen boats."
    assert get_words(posts) == ["Docks first. Then boats.", ""]
    assert get_values(posts, "account_id") == ["701", "701"]


@pytest.mark.parametrize("author", ["screen_name", "bioguide"])
@pytest.mark.parametrize(
    ("heading", "original", "retweet"),
    [
        ("is_retweet", "", "T"),
        ("isRetweet", "No", "Yes"),
        ("is_repost", "0.0", "1.0"),
        ("retweet", "False", "True"),
        ("tweet_type", "quote", "Retweet"),
        ("type", "replied_to", "retweeted"),
        ("retweeted_status_id", "NA", "1.62E+18"),
        ("retweeted_status.id", "", "9"),
        ("retweet_status_id", "NA", "x9"),
        ("retweeted_user_id", "", "9"),
        ("user_rt_id", "", "9"),
        ("retweetedTweet", "None", "https://x.com/other/status/9"),
        ("referenced_tweets", "[{'type': 'quoted'}]", "[{'type': 'retweeted'}]"),
    ],
)
def test_any_retweet_column_removes_the_words(author, heading, original, retweet):
    rows = f"DEMO001,{TIME},Mine,{original}\nDEMO001,{TIME},Theirs,{retweet}\n"
    assert get_words(read_posts(f"{author},created_at,text,{heading}\n{rows}")) == ["Mine", ""]


@pytest.mark.parametrize("heading", ["retweet", "retweets", "retweet_count", "retweeted"])
def test_a_retweet_count_is_not_a_flag(heading):
    posts = read_posts(f"date,text,{heading}\n{TIME},One,1\n{TIME},Two,25\n")
    assert get_words(posts) == ["One", "Two"]


def test_an_unknown_retweet_flag_is_rejected():
    with pytest.raises(IngestError, match="is_retweet in data row 2 is 'perhaps'"):
        read_posts(f"date,text,is_retweet\n{TIME},One,\n{TIME},Two,perhaps\n")


def test_an_unknown_reference_type_is_rejected():
    record = {"id": ID, "created_at": TIME, "text": "a", "referenced_tweets": [{"type": "boosted"}]}
    with pytest.raises(IngestError, match="reference type 'boosted'"):
        read_posts(json.dumps(record), "posts.jsonl")


def test_null_post_id_stays_null():
    record = {"id": None, "created_at": TIME, "text": "a", "author": {"username": "Demo1"}}
    assert get_values(read_posts(json.dumps(record), "posts.jsonl"), "id") == [None]


def test_nested_parquet_columns_mark_retweets_and_edits():
    columns = {
        "created_at": [TIMESTAMP] * 2,
        "text": ["Mine", "Theirs"],
        "referenced_tweets": [None, [{"type": "retweeted"}]],
        "edit_history_tweet_ids": [[ID, NEXT_ID], None],
    }
    pq.write_table(pa.table(columns), buffer := io.BytesIO())
    posts = read_posts(buffer.getvalue(), "Demo1.parquet")
    assert get_words(posts) == ["Mine", ""]
    assert json.loads(posts[0]["edit_ids"]) == [ID, NEXT_ID]


@pytest.mark.parametrize("author", ["screen_name", "bioguide"])
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (r"b'It\xe2\x80\x99s late.\n\nSail on.'", "It’s late.\n\nSail on."),
        (r'''"b""It's a \\n"""''', r"It's a \n"),
        ("b'RT @Other: Not mine.'", "RT @Other: Not mine."),
        ("It<U+2019>s a boat <U+0001F6A2>", "It’s a boat 🚢"),
        ("It<e2><80><99>s <f0><U+009F><U+009A><U+00A2>", "It’s 🚢"),
        ("A boat <ed><U+00A0><U+00BD><ed><U+00BA><U+00A2>", "A boat 🚢"),
        (r"b'day cake in C:\new <ab>", r"b'day cake in C:\new <ab>"),
    ],
)
def test_escapes_are_decoded(author, cell, expected):
    (post,) = read_posts(f"{author},created_at,text\nb'DEMO001',{TIME},{cell}\n")
    assert (post[author], post["text"]) == ("DEMO001", expected)


def test_a_bytes_literal_that_is_not_utf8_is_rejected():
    with pytest.raises(IngestError, match=r"bytes literal .* is not UTF-8"):
        read_posts(f"date,text\n{TIME},b'caf\\xe9'\n")


def test_rtweet_id_prefix_is_removed():
    header = "user_id,status_id,created_at,screen_name,text"
    (post,) = read_posts(f"{header}\nx701,x{ID},{TIME},x12,Docks\n")
    assert (post["id"], post["account_id"], post["screen_name"]) == (ID, "701", "x12")


@pytest.mark.parametrize(
    ("values", "has_links", "column"),
    [
        ([ID], True, "id"),
        ([ID, NEXT_ID], False, "id"),
        (["701"], True, "account_id"),
        (["701", "701"], False, "account_id"),
    ],
)
def test_twitter_id_column_is_classified_as_post_or_account_id(values, has_links, column):
    link = f"http://twitter.com/Demo1/status/{ID}" if has_links else ""
    rows = "".join(f"{TIME},{value},Demo1,{link},Docks\n" for value in values)
    posts = read_posts(f"created_at,twitter_id,screen_name,twitter_url,text\n{rows}")
    assert get_values(posts, column) == values


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("created_at,time,timezone", "2023-03-01 12:00:05 Eastern Standard Time,12:00:05,-0400"),
        ("created_at,time,timezone", "2023-03-01 22:30:05 IST,22:30:05,530"),
        ("created_at,time,timezone", "2023-03-02 01:00:05 CST,01:00:05,+0800"),
        ("created_at,time,timezone", "2023-03-01 20:00:05 +03,20:00:05,+0300"),
        ("created_at,time,timezone", "1677690005000,12:00:05,EST"),
        ("date,time,timezone", "2023-03-01,12:00:05,-500"),
        ("date,time,timezone", "2023-03-01,9:00:05 AM,PST"),
        ("date,time,timezone", "2023-03-01,11:00:05,America/Chicago"),
        ("created_at,timezone", f"{TIME},Eastern Time (US & Canada)"),
        ("created_at,timezone", "2023-03-01T17:00:05Z,-0500"),
        ("created_at", "2023-03-01 10:00:05 Mountain Standard Time"),
    ],
)
def test_a_local_time_is_converted_with_its_zone(headings, cells):
    assert read_posts(f"{headings},tweet\n{cells},Docks\n")[0]["created_at"] == TIMESTAMP


@pytest.mark.parametrize("zone", ["Lunar", "Moon/Base"])
def test_an_unknown_zone_is_rejected(zone):
    with pytest.raises(IngestError, match=zone):
        read_posts(f"date,time,timezone,tweet\n2023-03-01,12:00:05,{zone},Docks\n")


@pytest.mark.parametrize("name", ["posts.tsv", "posts.txt", "posts.txt.gz"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Docks.", '"Boats now" is the call.'], None),
        (['"Never closed', "Docks.", 'Twelve inches is 12"'], None),
        (["Docks.", '"A wholly quoted post."'], None),
        (["Docks.", '"Two\nlines"', '"A ""b"" c"'], ["Docks.", "Two\nlines", 'A "b" c']),
        (["Docks.", '"Docks, boats"'], ["Docks.", "Docks, boats"]),
        (['"Docks."', '"Boats."'], ["Docks.", "Boats."]),
    ],
)
def test_tab_separated_text_is_read_with_or_without_quoting(name, cells, expected):
    content = ("date\ttext\n" + "".join(f"{TIME}\t{cell}\n" for cell in cells)).encode()
    posts = read_posts(gzip.compress(content) if name.endswith(".gz") else content, name)
    assert get_values(posts, "text") == (expected or cells)


@pytest.mark.parametrize("header", ["Post id,Date,Post text,Post Link", "Tweet id,time,Tweet text,Tweet permalink"])
def test_x_analytics_takes_the_author_from_the_link(header):
    (post,) = read_posts(f'{header}\n{ID},"Wed, Mar 1, 2023",Docks,https://x.com/Demo1/status/{ID}')
    assert (post["id"], post["screen_name"]) == (ID, "Demo1")
    assert post["created_at"] == datetime(2023, 3, 1, 5, tzinfo=UTC)


@pytest.mark.parametrize("text_key", ["rawContent", "content"])
def test_snscrape_lines_are_read(text_key):
    common = {"date": TIMESTAMP.isoformat(), "user": {"username": "Demo1", "id": 701}}
    records = [
        common | {"id": int(ID), text_key: "Mine", "quotedTweet": {text_key: "Quoted"}},
        common | {"id": int(NEXT_ID), text_key: "Theirs", "retweetedTweet": {"id": 9}},
    ]
    posts = read_posts("\n".join(map(json.dumps, records)), "posts.jsonl")
    assert get_words(posts) == ["Mine", ""]
    assert [posts[0][name] for name in ("id", "account_id", "created_at")] == [ID, "701", TIMESTAMP]


@pytest.mark.parametrize("user", ["https://twitter.com/Demo1", "\"{'username': 'Demo1', 'id': 7}\""])
def test_snscrape_csv_gives_the_handle(user):
    (post,) = read_posts(f"date,rawContent,content,user\n{TIME},Docks,Docks,{user}\n")
    assert (post["screen_name"], post["text"]) == ("Demo1", "Docks")


def build_archive(texts, notes, **other_files):
    tweets = [
        {"tweet": {"id_str": str(int(ID) + index), "created_at": TIME, "full_text": text}}
        for index, text in enumerate(texts)
    ]
    scripts = {
        "tweets": tweets,
        "note-tweet": [{"noteTweet": {"createdAt": TIME, "core": {"text": n}}} for n in notes],
        "account": [{"account": {"accountId": "701", "username": "Demo1"}}],
    }
    files = {f"data/{n}.js": f"window.YTD.x.part0 = {json.dumps(content)}" for n, content in scripts.items()}
    return native.build_zip(files | other_files)


def test_long_posts_of_a_thread_match_their_notes():
    notes = [f"Docks & boats matter, part {n}. {'We need them. ' * 30}End {n}." for n in (1, 2)]
    truncated_texts = [f"{note[:270].replace('&', '&amp;')}… https://t.co/a" for note in notes]
    texts = ["Docks &amp; boats matter.", truncated_texts[1], f"@Other {truncated_texts[0]}"]
    posts = read_posts(build_archive(texts, notes), "archive.zip")
    assert get_values(posts, "text") == [texts[0], notes[1], notes[0]]


def test_unused_archive_entries_are_named_and_never_loaded():
    unused = {name: bytes(8 << 20) for name in ("data/like.js", "a.htm", "b.js.gz")}
    document = Document.from_bytes("archive.zip", build_archive(["Docks"], [], **unused))
    tracemalloc.start()
    items = list(read_document(document, ImportOptions()))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 4 << 20
    assert {item.name for item in items if isinstance(item, IgnoredFile)} == unused.keys()
    assert sum(len(item.rows) for item in items if isinstance(item, Batch)) == 1
