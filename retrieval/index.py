"""The approximate index on disk: one shard per member, updated incrementally by statement."""

from collections.abc import Callable, Collection, Mapping
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
from filelock import BaseFileLock, FileLock

from retrieval.shard import PASSAGE_DTYPE, Shard, build_quantized_index, locate_passages, quantize_blocks
from retrieval.shard_file import Digest, append_to_shard, read_digest, read_shard, write_shard
from retrieval.token_table import FittedTable, TokenTable

SHARD_SUFFIX = ".shard"
EncodedPassages = tuple[np.ndarray, np.ndarray, np.ndarray]
EmbedFunction = Callable[[pa.Table], EncodedPassages]


def embed_statements(table: FittedTable, statements: pa.Table) -> EncodedPassages:
    """Per passage: its `PASSAGE_DTYPE` record, its uint8 code, and the index of its row in `statements`."""
    keys, days = (statements[name].to_numpy() for name in ("fingerprint", "said_on"))
    passages, texts, statement_indices = locate_passages(keys, days, statements["words"].to_numpy().tolist())
    dimension = table.vectors.shape[1]
    if not texts:
        return passages, np.empty((0, dimension), np.uint8), statement_indices
    return passages, quantize_blocks(table.encode_blocks(texts), dimension), statement_indices


class ShardIndex:
    """Each shard stores the digest of its statements. A corrupt shard is treated as missing."""

    def __init__(self, directory: Path, table: TokenTable) -> None:
        self.directory, self.table = directory, table

    def get_lock(self) -> BaseFileLock:
        """The write lock, which keeps two processes from embedding the same statements."""
        return FileLock(self.directory.parent / "lock")

    def prune_shards(self, members: Collection[str]) -> None:
        """Delete the shards of everyone not in `members`, and temporary files left by a killed process."""
        for path in self.directory.glob("*"):
            if path.suffix == ".partial" or (path.suffix == SHARD_SUFFIX and path.stem not in members):
                path.unlink()

    def find_stale(self, digests: Mapping[str, Digest]) -> dict[str, Digest | None]:
        """The stored digest of each member for whom it differs from theirs in `digests`. None for a missing shard."""
        stored = {member: read_digest(self.get_path(member)) for member in digests}
        return {member: digest for member, digest in stored.items() if digest != digests[member]}

    def get_path(self, member: str) -> Path:
        return self.directory / f"{member}{SHARD_SUFFIX}"

    def load_shard(self, member: str, before: date | None = None) -> Shard | None:
        """The passages dated before `before` (None for all). Returns None if the shard is missing or corrupt."""
        if not (arrays := read_shard(self.get_path(member))):
            return None
        passages, codes = arrays
        index = build_quantized_index(codes.shape[1])
        end = np.searchsorted(passages["day"], np.datetime64(before)) if before else len(passages)
        index.add_sa_codes(codes[:end])
        return Shard(passages[:end], index)

    def update_shards(self, statements: pa.Table, digests: Mapping[str, Digest], embed: EmbedFunction) -> int:
        """Make the shards of the members in `digests` contain exactly `statements`.

        `statements` has the columns bioguide, fingerprint, said_on and words. Returns the number of passages embedded.
        """
        member_codes, statement_members = _encode_members(statements)
        keys = statements["fingerprint"].to_numpy()
        dimension = self.table.fitted.vectors.shape[1]
        empty_arrays = np.empty(0, PASSAGE_DTYPE), np.empty((0, dimension), np.uint8)
        retained, is_new = {}, np.ones(len(keys), bool)
        for member in digests:
            passages, codes = read_shard(self.get_path(member)) or empty_arrays
            is_member = statement_members == member_codes.get(member, -1)
            is_current = np.isin(passages["key"], keys[is_member])
            retained[member] = passages[is_current], codes[is_current]
            is_new[is_member] = ~np.isin(keys[is_member], passages["key"])

        passages, codes, statement_indices = embed(statements.filter(is_new))
        passage_members = statement_members[is_new][statement_indices]
        self.directory.mkdir(parents=True, exist_ok=True)
        for member, (old_passages, old_codes) in retained.items():
            is_member = passage_members == member_codes.get(member, -1)
            merged_passages = np.concatenate([old_passages, passages[is_member]])
            merged_codes = np.concatenate([old_codes, codes[is_member]])
            write_shard(self.get_path(member), digests[member], merged_passages, merged_codes)
        return len(passages)

    def extend_shards(self, statements: pa.Table, digests: Mapping[str, Digest], embed: EmbedFunction) -> int:
        """Like `update_shards`, but `statements` are only those that the members' existing shards lack."""
        passages, codes, statement_indices = embed(statements)
        member_codes, statement_members = _encode_members(statements)
        passage_members = statement_members[statement_indices]
        for member, digest in digests.items():
            is_member = passage_members == member_codes.get(member, -1)
            append_to_shard(self.get_path(member), digest, passages[is_member], codes[is_member])
        return len(passages)


def _encode_members(statements: pa.Table) -> tuple[dict[str, int], np.ndarray]:
    """An integer code per member, and the code of each row of `statements`."""
    column = statements["bioguide"].combine_chunks().dictionary_encode()
    return {member: i for i, member in enumerate(column.dictionary.to_pylist())}, column.indices.to_numpy()
