"""Map the real data to the sources' URL paths, converting tables back to native formats where necessary."""

import json
from collections import defaultdict
from datetime import UTC, datetime

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ingest.text.dates import EASTERN
from tests.support import native


def load_member_files(data_directory):
    files = {
        native.LEGISLATORS_PATH.format(name): (data_directory / "members" / f"legislators-{name}.json").read_bytes()
        for name in ("current", "historical", "social-media")
    }
    return files | {
        native.ACCOUNTS_PATH: (data_directory / "members/historical-users-filtered.json").read_bytes(),
        **{f"/congress-legislators/{path.name}": path.read_bytes() for path in data_directory.glob("agenda/*.json")},
    }


def build_vote_file(vote):
    """The chamber's URL path and XML for `vote`, a record in the unitedstates format."""
    held_at, number, congress = datetime.fromisoformat(vote["date"]), vote["number"], vote["congress"]
    session, bill = 2 - int(vote["session"]) % 2, vote.get("bill", {"type": "", "number": ""})
    voters = [
        (voter["id"], voter["display_name"], voter["state"], position)
        for position, position_voters in vote["votes"].items()
        for voter in position_voters
        if voter != "VP"
    ]
    question = native.escape(vote["question"])
    if vote["chamber"] == "s":
        document = native.build_xml(document_type=bill["type"], document_number=bill["number"])
        fields = {"vote_question_text": question, "vote_result": vote["result"], "document": document}
        xml = native.build_senate_vote(number, voters, congress, session, f"{held_at:%B %d, %Y}", **fields)
        return native.format_senate_path(number, congress, session), xml
    fields = {"legis_num": f"{bill['type']} {bill['number']}", "vote_question": question}
    xml = native.build_house_vote(number, voters, f"{held_at:%d-%b-%Y}", congress, session, **fields)
    return f"/evs/{vote['session']}/roll{number:03d}.xml", xml


def build_tweet_files(data_directory, start_date, end_date, step=1, unsampled_member=None):
    """Daily files with every `step`-th post and all posts of `unsampled_member`. Dates are (year, month, day)."""
    created_at = pc.field("created_at")
    date_filter = (created_at >= datetime(*start_date, tzinfo=UTC)) & (created_at < datetime(*end_date, tzinfo=UTC))
    posts = pq.read_table(data_directory / "tables/posts.parquet", filters=date_filter & pc.field("id").is_valid())
    account_ids = {
        account["screen_name"].lower(): account["id"]
        for owner in json.loads((data_directory / "members/historical-users-filtered.json").read_bytes())
        for account in owner["accounts"]
    }
    posts_by_day = defaultdict(list)
    is_sampled = (np.arange(len(posts)) % step == 0) | (posts["bioguide"].to_numpy() == unsampled_member)
    for post in posts.filter(is_sampled).to_pylist():
        time = post["created_at"].astimezone(EASTERN)
        record = {name: post[name] for name in ("id", "screen_name", "text")}
        record["user_id"] = account_ids.get((post["screen_name"] or "").lower(), "")
        posts_by_day[time.date()].append(record | {"time": time.isoformat(), "link": ""})
    directory = "/alexlitel/congresstweets/master/data"
    return {f"{directory}/{day}.json": json.dumps(rows) for day, rows in posts_by_day.items()}
