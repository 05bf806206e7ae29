"""The SQL that interprets a roll call's `question`, `category` and `result` for every reader."""

ROLLCALLS = """(select *, timezone('America/New_York', held_at)::date as day from rollcalls
    where timezone('America/New_York', held_at)::date < $as_of)"""
"""The roll calls before `$as_of`, with their `day` in US Eastern time."""
PASSED = "coalesce(not regexp_matches(result, '(?i)fail|reject|defeat|not |veto sustained'), false)"
VOTE = "case lower(position) when 'aye' then 'yea' when 'no' then 'nay' else lower(position) end"
"""A vote's `position` in lower case, with aye and no normalised to `yea` and `nay`."""
CONCURS_WITH_AMENDMENT = (
    r"(?i)^(On the Motion: )?[^:]*\bconcur(ring)?( in\b[^:]* with| with (an?|further))\b"
    r"[^:]*\b(amendment|amdt|adt)"
)
"""A pattern for `question`, in the syntax that Python and DuckDB share."""
_CONCURS = (
    r"(?i)^On (Concurring|(the )?Motion\W+((\w+ )?Motion )?to "
    r"((Suspend the Rules|Recede\b[^:]*) and )?Concur)\b"
)

BENCHMARK_CATEGORY = f"""if(
    category = 'amendment' and regexp_matches(question, '{_CONCURS}'), 'passage', category)"""
"""The category that selects backtest cases, which must not depend on `result`."""

# Sources file a motion to concur as `passage`, `procedural` or `amendment`. A rejected motion to
# concur with an amendment decides only that amendment. An adopted one passes the amended text.
CATEGORY = f"""case
    when category = 'cloture' then category
    when regexp_matches(question, '{CONCURS_WITH_AMENDMENT}') and not {PASSED} then 'amendment'
    when regexp_matches(question, '{_CONCURS}')
        then if(question ilike '%suspend the rules%', 'passage-suspension', 'passage')
    else category end"""
