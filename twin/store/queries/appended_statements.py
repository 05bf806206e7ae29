"""The statements that were added since an earlier digest, found among the table's last rows."""

from collections.abc import Mapping

import pyarrow as pa

from twin.store.database import Store

_MAX_ROW_COUNT = 50_000
# The last rows also hold corrected members' statements, and those of members who had none.
_EXTRA_ROW_COUNT = 2_000
_APPENDED = """
    with last_rows as materialized (
        select bioguide, fingerprint, said_on, words, added_count, added_checksum
        from statements join changes using (bioguide) where statements.rowid >= $first_row
        qualify row_number() over (partition by bioguide order by statements.rowid desc) <= added_count),
    repeated as (
        select bioguide from statements semi join last_rows using (said_on, fingerprint)
        group by bioguide, fingerprint having count(*) > 1)
    select bioguide, fingerprint, said_on, words from last_rows anti join repeated using (bioguide)
    window member as (partition by bioguide)
    qualify count(*) over member = added_count and sum(fingerprint) over member % (1::hugeint << 62) = added_checksum
"""


def query_appended_statements(store: Store, digests: Mapping[str, tuple[tuple[int, int], tuple[int, int]]]) -> pa.Table:
    """Per member of `digests`, the rows that turn their earlier digest into their current one.

    A member has no rows in the result if their last rows do not give that digest, as after a correction or a deletion,
    or if one of those rows shares its fingerprint with another.
    """
    counts = [new[0] - old[0] for old, new in digests.values()]
    checksums = [(new[1] - old[1]) % (1 << 62) for old, new in digests.values()]
    row_count = min(2 * sum(max(count, 0) for count in counts) + _EXTRA_ROW_COUNT, _MAX_ROW_COUNT)
    (row,) = store.query_rows("select coalesce(max(rowid), 0) as last_row from statements")
    changes = pa.table({"bioguide": list(digests), "added_count": counts, "added_checksum": checksums})
    return store.query_table(_APPENDED, changes=changes, first_row=row["last_row"] - row_count)
