"""Deduplication of posts, speeches and releases.

Two statements are duplicates if they share an id. An id is scoped by member and date, since users number their own rows
and members share joint releases; a platform's id (15 or more characters) is not scoped by date. Two statements are also
duplicates if their fingerprints (member, second, cleaned text) match and their ids are inconclusive: one has no id, a
release has several URLs, or the Record has renumbered its turns.

Each edit of a post has its own id. `superseded_posts` records the ids and fingerprints of all but the last version, so
that they are removed or rejected in any order of arrival.

`candidates` lists the stored rows that an incoming row can match, and `stored` is a view of only those. They are found
from narrow columns, so that a small merge reads little of a large table.
"""

from twin.store.database import Connection

_ANY_DAY = "date '1970-01-01'"
_ID_DAY = f"if(kind = 'post' and length(source_id) >= 15, {_ANY_DAY}, said_on) as day"
_WORDS_HASH = "hash(bioguide, epoch_ms(said_at) // 1000, words)"
_SAME_ID = """old.kind = new.kind and old.source_id = new.source_id and old.bioguide = new.bioguide
    and old.day = new.day and coalesce(old.issue = new.issue, true)"""

_PREPARE_INCOMING = f"""
    create or replace temp table incoming_keys as
    select line, origin, whole, kind, source_id, bioguide, issue, url, edit_ids, said_at, said_on,
        {_ID_DAY},
        md5_number_lower(concat_ws('|', kind, bioguide, epoch_ms(said_at) // 1000, content))
            as fingerprint,
        if(kind = 'post' and words <> '', {_WORDS_HASH}, null) as words_hash
    from staged;

    create or replace temp table candidates as
    select old.rowid as position from statements old semi join incoming_keys new
        on old.said_on = new.said_on and old.bioguide = new.bioguide
        and epoch_ms(old.said_at) // 1000 = epoch_ms(new.said_at) // 1000
    union select rowid from statements semi join incoming_keys using (fingerprint)
    union select rowid from statements semi join (from incoming_keys where day <> {_ANY_DAY}) using (said_on, source_id)
    union select rowid from statements semi join (from incoming_keys where day = {_ANY_DAY}) using (source_id)
    union select rowid from statements semi join (from incoming_keys where whole and issue is not null) using (issue);
    create or replace temp view stored as
    select *, rowid as position, {_ID_DAY} from statements where rowid in (from candidates);
    create or replace temp table last_row as select coalesce(max(rowid), -1) as position from statements;

    -- One source may give a quoted post's text and another only its link, under the same words.
    create or replace temp table same_words as
    select {_WORDS_HASH} as words_hash, fingerprint, source_id from stored
    where kind = 'post' and {_WORDS_HASH} in (select words_hash from incoming_keys)
    union all select words_hash, fingerprint, source_id from incoming_keys where source_id is not null;
    update incoming_keys new set fingerprint = old.fingerprint
    from (select words_hash, source_id is null as no_id, min(fingerprint) as fingerprint
        from same_words group by all) old
    where new.words_hash = old.words_hash and (new.source_id is null) <> old.no_id;

    create or replace temp table withdrawn as
    select position, origin from stored old
    join (select issue, max(origin) as origin from incoming_keys where whole group by all) using (issue)
    anti join incoming_keys new on {_SAME_ID};
    insert into changes select origin, 'updated' from withdrawn;
    delete from statements where rowid in (select position from withdrawn);

    -- Of several copies of a published speech or release, the last is the corrected one.
    delete from incoming_keys where line in (
        select line from incoming_keys where kind <> 'post' and url is not null
        qualify line < max(line) over (partition by kind, source_id, bioguide, day, issue));
"""

_HAS_EDITS = """select exists (from superseded_posts)
    or exists (from incoming_keys where edit_ids is not null)"""
_IS_SUPERSEDED = """kind = 'post' and if(source_id is null,
    fingerprint in (select fingerprint from superseded_posts),
    concat_ws('|', bioguide, source_id)
        in (select concat_ws('|', bioguide, source_id) from superseded_posts))"""
_REMOVE_SUPERSEDED = rf"""
    create or replace temp table edited as
    select bioguide, source_id, fingerprint, said_at,
        regexp_extract_all(edit_ids, '(\d{{1,20}})(?:\.0\b)?', 1)::hugeint[] as ids
    from incoming_keys where not regexp_matches(edit_ids, '(?i)\de\+') and len(ids) > 1;

    insert into superseded_posts
    (select bioguide, id::text, null from edited, unnest(ids) versions(id) where id < list_max(ids)
    -- Where a spreadsheet rounded the ids away, the times still order the versions.
    union select bioguide, source_id, fingerprint from edited
    qualify source_id is null
        and said_at < max(said_at) over (partition by bioguide, list_min(ids)))
    except from superseded_posts;

    insert into candidates select rowid from statements where source_id in (select unnest(ids)::text from edited);
    insert into superseded_posts
    select bioguide, source_id, fingerprint
    from (select kind, bioguide, source_id, fingerprint from incoming_keys
        union all select kind, bioguide, source_id, fingerprint from stored)
    where {_IS_SUPERSEDED} except from superseded_posts;
    insert into candidates select rowid from statements
    where fingerprint in (select fingerprint from stored where {_IS_SUPERSEDED});

    insert into changes select origin, 'superseded' from incoming_keys where {_IS_SUPERSEDED}
    union all select origin, 'updated' from stored
    join (select bioguide, arg_min(origin, (edit_ids is null, line)) as origin
        from incoming_keys group by all) using (bioguide)
    where {_IS_SUPERSEDED};
    delete from statements where rowid in (select position from stored where {_IS_SUPERSEDED});
    delete from incoming_keys where {_IS_SUPERSEDED};
"""

# The text under a post's id is fixed, but a copy may be clipped, escaped or an unmarked retweet.
_ESCAPED = r"""'^b[''"]|<U\+|\\n'"""
_APPLY_CORRECTIONS = f"""
    create or replace temp table differing as
    select position, line, new.fingerprint, old.words as old_words, old.text as old_text,
        length(new.source_id) >= 15 as has_platform_id
    from incoming_keys new join stored old on {_SAME_ID}
    where new.fingerprint <> old.fingerprint and new.url is not null;

    create or replace temp table corrected as
    select position, origin, fingerprint, text, words, title, issue
    from differing join staged using (line)
    where kind <> 'post' or (length(words) > length(old_words) and length(old_words) > 100
        and starts_with(words, left(old_words, 100)))
        or (has_platform_id and starts_with(text, 'RT @') and old_words <> '')
        or (has_platform_id and regexp_matches(old_text, {_ESCAPED})
            and not regexp_matches(text, {_ESCAPED}) and not starts_with(old_text, 'RT @'))
    qualify row_number() over (partition by position order by length(words) desc, line) = 1;

    insert into changes select origin, 'updated' from corrected;
    update statements old set fingerprint = new.fingerprint, text = new.text, words = new.words,
        title = coalesce(new.title, old.title), issue = coalesce(new.issue, old.issue)
    from corrected new where old.rowid = new.position;
"""

_INSERT_NEW = f"""
    create or replace temp table identified as
    select new.* from incoming_keys new anti join stored old on {_SAME_ID}
    where source_id is not null
    qualify line = min(line) over (partition by kind, source_id, bioguide, day, issue);

    create or replace temp table matched as
    from identified
    where fingerprint in (select fingerprint from stored where source_id is null)
    qualify line = min(line) over (partition by fingerprint);

    create or replace temp table duplicates as
    with documents as (
        select fingerprint, kind, issue, -1 as line from stored where kind <> 'post'
        union all select fingerprint, kind, issue, line from identified where kind <> 'post')
    select line from documents
    qualify line > min(line) over (partition by fingerprint)
        and (kind = 'release' or count(issue) over (partition by fingerprint) > 0);

    create or replace temp table new_rows as
    select line, fingerprint from identified
    anti join matched using (line) anti join duplicates using (line)
    union all
    select min(line), fingerprint from incoming_keys anti join stored using (fingerprint)
    group by fingerprint having count(source_id) = 0;

    insert into changes select origin, 'updated' from matched
    union all select origin, 'added' from incoming_keys semi join new_rows using (line);
    update statements old set source_id = new.source_id, url = new.url, issue = new.issue
    from matched new where old.fingerprint = new.fingerprint and old.source_id is null
        and old.rowid in (from candidates);
    insert into statements by name select * exclude (line, content, origin, whole, edit_ids)
    from staged join new_rows using (line) order by bioguide, said_at, line;

    delete from incoming_keys where line in (select line from new_rows);
    insert into candidates select rowid from statements semi join incoming_keys using (source_id)
    where rowid > (from last_row);
"""


def merge_statements(connection: Connection, table: str) -> None:
    """Corrections run before the insert, and again after it for duplicates within one batch."""
    connection.execute(_PREPARE_INCOMING)
    if connection.execute(_HAS_EDITS).fetchone() == (True,):
        connection.execute(_REMOVE_SUPERSEDED)
    for step in (_APPLY_CORRECTIONS, _INSERT_NEW, _APPLY_CORRECTIONS):
        connection.execute(step)
