from datetime import date

from tests.support.store import execute_sql
from twin.store.writes import workspace_state
from twin.workspace import result_cache
from twin.workspace.result import Result


def test_a_result_is_reused_until_its_inputs_the_records_or_the_day_change(seated, load, set_today):
    expected, calls = Result.from_rows("kind", {"notes": ["a\nb"], "days": [date(2024, 1, 2)]}, [{"p": 0.5}]), []

    def count_calls(inputs="a", workspace=seated):
        result = result_cache.get_or_compute_result(
            workspace, result_cache.__name__, inputs, lambda: calls.append(inputs) or expected
        )
        assert result == expected
        return len(calls)

    assert [count_calls(), count_calls(), count_calls("b")] == [1, 1, 2]
    workspace_state.save_state(seated.store, "daily update", "2024-01-02")
    assert count_calls() == 2
    load(seated, "bill_id,official_title\n118-HR-1,Ferry Act\n")
    assert count_calls() == 3
    execute_sql(seated, "delete from bills")
    assert count_calls() == 4
    set_today(2030, 1, 1)
    assert [count_calls(), count_calls(), count_calls(workspace=seated.with_settings(seed=7))] == [5, 5, 6]
