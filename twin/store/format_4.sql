-- `move_private_data` has copied these rows to the private file.
delete from forecasts where known > 0;
delete from memory where name = 'last ask';
drop table questions;
drop table placements;

create table superseded_posts (bioguide text not null, source_id text, fingerprint ubigint);
-- rtweet writes an "x" before each id.
update statements set source_id = source_id[2:], url = 'https://x.com/i/status/' || source_id[2:]
where kind = 'post' and regexp_full_match(source_id, 'x\d{15,}')
    and source_id[2:] not in (select source_id from statements where source_id is not null);

create table executives (
    name text not null, bioguide text, office text not null, starts_on date not null,
    ends_on date not null, party text);

-- Enumerated columns take their canonical spellings. A value that is not listed stays as it is.
create temp macro spelling_key(text) as regexp_replace(lower(text), '[\s.,''’_-]+', '', 'g');
create temp table spellings as
select kind, value, unnest(list_append(string_split(others, ' '), spelling_key(value))) as key
from (values
    ('vote', 'Yea', 'yes y yeas yay for infavor favor support supports pro true'),
    ('vote', 'Aye', 'ayes'),
    ('vote', 'Nay', 'n nays against oppose opposes opposed con false'),
    ('vote', 'No', 'noes'),
    ('vote', 'Present', 'p abstain abstained abstention'),
    ('vote', 'Not Voting', 'nv absent excused didnotvote didntvote notvoted missed'),
    ('tie', 'Yea', 'aye yes y true'),
    ('tie', 'Nay', 'no n false'),
    ('party', 'Democrat', 'd dem dems democrats democratic democraticparty dfl'),
    ('party', 'Republican', 'r rep republicans republicanparty gop'),
    ('party', 'Independent', 'i ind id independents independentdemocrat unaffiliated'),
    ('party', 'Libertarian', 'l lib'),
    ('category', 'passage', 'onpassage finalpassage'),
    ('category', 'passage-suspension', 'suspension'),
    ('category', 'veto-override', 'override'),
    ('category', 'procedural', 'procedure'),
    ('threshold', '1/2', 'majority simplemajority'),
    ('threshold', '2/3', 'twothirds'),
    ('threshold', '3/5', 'threefifths'),
    ('result', 'Passed', 'pass passes carried approved yes true'),
    ('result', 'Failed', 'fail fails failure lost didnotpass disagreedto no false'),
    ('platform', 'x', 'twitter'),
    ('platform', 'bluesky', 'bsky'),
    ('account_type', 'office', 'official'),
    ('relation', 'identical', 'identicalbill'),
    ('relation', 'related', 'relatedbill')) entries(kind, value, others);
create temp macro respell(column_kind, text) as coalesce(
    (select any_value(value) from spellings where kind = column_kind and key = spelling_key(text)),
    text);

update votes set position = respell('vote', position)
where position not in ('Yea', 'Aye', 'Nay', 'No', 'Present', 'Not Voting');
update votes set position = 'Nay'
where position = 'No' and rollcall_id in (select rollcall_id from votes where position = 'Yea');
update votes set party = left(respell('party', party), 1)
where length(party) > 1 and respell('party', party) <> party;
update rollcalls set category = respell('category', category), result = respell('result', result),
    requires = respell('threshold', requires), vp_vote = respell('tie', vp_vote);
update terms set party = respell('party', party), caucus = respell('party', caucus);
update terms set state = code from (
    select upper(entry[4:]) as name, entry[:2] as code from unnest(regexp_split_to_array(
'AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
DE Delaware, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa,
KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan,
MN Minnesota, MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada, NH New Hampshire,
NJ New Jersey, NM New Mexico, NY New York, NC North Carolina, ND North Dakota, OH Ohio,
OK Oklahoma, OR Oregon, PA Pennsylvania, RI Rhode Island, SC South Carolina, SD South Dakota,
TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia, WA Washington, WV West Virginia,
WI Wisconsin, WY Wyoming, DC District of Columbia, AS American Samoa, GU Guam,
MP Northern Mariana Islands, PR Puerto Rico, VI Virgin Islands', ',\s+')) entries(entry))
where state = name;
update statements set account_type = 'office' where account_type = 'official';
update accounts set platform = respell('platform', platform),
    account_type = respell('account_type', account_type);
update related_bills set relation = respell('relation', relation);
-- Two spellings of one key are one row.
delete from accounts where rowid not in (
    select min(rowid) from accounts group by bioguide, platform, handle, account_id, account_type);
delete from related_bills where rowid not in (
    select min(rowid) from related_bills group by bill_id, related_id, relation);
drop macro respell;
drop table spellings;
drop macro spelling_key;

update rollcalls set category = 'quorum', question = 'Quorum Call'
where requires = 'QUORUM' and category = 'unknown' and question = '';
-- Voteview's Senate concurrences, by the rule of ingest/formats/voteview.py.
update rollcalls set category = 'passage',
    question = 'On the Motion (Motion to Concur, inferred)' || question[14:]
where secondhand and regexp_matches(question, '^On the Motion(:|$)')
    and result = 'Motion Agreed to' and regexp_matches(bill_id, '-(HR|S|[HS]JRES)-')
    and rollcall_id in (select arg_max(rollcall_id, (session_year, number)) from rollcalls
        where chamber = 'senate' group by bill_id);
