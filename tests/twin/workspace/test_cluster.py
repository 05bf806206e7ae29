"""Generation and indexing on a Ray cluster of two workers, which the test starts on loopback."""

import os
import secrets
import shutil
import signal
from collections import Counter

import psutil
import pytest

import twin
from agents.answering import CachedEngine

BILL = "900-HR-1"


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # binds Ray to loopback
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        import ray
        from ray._private.node import Node
        from ray.cluster_utils import Cluster

        # Ray's API server is not needed, and would ask cloud metadata services where it runs.
        patch.setattr(Node, "start_api_server", lambda *arguments, **options: None)
        options = {"num_cpus": 2, "num_gpus": 0, "node_ip_address": "127.0.0.1"}
        cluster = Cluster(initialize_head=True, head_node_args=options | {"include_dashboard": False})
        yield cluster.address
        ray.shutdown()
        cluster.shutdown()


def test_a_killed_worker_neither_loses_nor_duplicates_answers(home, address, monkeypatch):
    generation_counts, killed_pids, run_attempt = Counter(), [], CachedEngine._run_attempt

    def count_generations(self, pending, outcomes):
        generate = self.engine.generate_replies
        self.engine.generate_replies = lambda requests: (
            generation_counts.update(list(group)) or group for group in generate(requests)
        )
        yield from run_attempt(self, pending, outcomes)
        del self.engine.generate_replies

    def kill_worker(task, done, total):
        if task == "Questioning twins" and done and not killed_pids:
            workers = psutil.Process().children(recursive=True)
            busy_workers = [
                worker for worker in workers if worker.status() != "zombie" and "_generate" in "".join(worker.cmdline())
            ]
            killed_pids.append(busy_workers[0].pid)
            os.kill(busy_workers[0].pid, signal.SIGKILL)

    monkeypatch.setattr(CachedEngine, "_run_attempt", count_generations)
    options = {"questions": ["Should we end the ferry?"], "replicates": 2, "words_only": True}
    result = twin.ask(twin.Workspace(home, ray_address=address, progress=kill_worker), BILL, **options)
    assert (len(killed_pids), result.summary["answers"], result.summary["failures"]) == (1, 104, 0)
    assert twin.ask(twin.Workspace(home), BILL, **options) == result  # from the same cache
    assert (len(generation_counts), set(generation_counts.values())) == (104, {1})


def test_the_cluster_builds_the_same_index(home, address):
    def load_shards():
        workspace = twin.Workspace(home)
        loaded = {path.stem: workspace.index.load_shard(path.stem) for path in workspace.index.directory.iterdir()}
        return {
            member: (shard.passages.tobytes(), shard.index.reconstruct_n().tobytes())
            for member, shard in loaded.items()
        }

    expected = load_shards()
    shutil.rmtree(home / "index")
    assert twin.Workspace(home, ray_address=address).refresh_index() > 500
    assert load_shards() == expected


def test_a_worker_error_is_raised_as_twin_error(home, address, tmp_path):
    (tmp_path / "empty-135M").mkdir()
    workspace = twin.Workspace(home, ray_address=address, model=str(tmp_path / "empty-135M"))
    with pytest.raises(twin.TwinError, match="On the Ray cluster: Cannot load the model"):
        twin.ask(workspace, BILL, words_only=True)
