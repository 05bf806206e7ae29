"""The fits that follow an import, on the planted Congress."""

from datetime import timedelta
from unittest.mock import Mock

import pytest

import twin
from tests.support.store import execute_sql
from tests.support.synthetic import BILL, FIRST_DAY, LAST_DAY
from twin.models.forecast.whip.training import WhipTrainer
from twin.store.queries.legislation import compute_checksum
from twin.store.snapshot import Snapshot
from twin.workflows.data import prefit

NEW_BILL = f"bill_id,official_title,introduced_on\n118-HR-900,Ferry Act,{LAST_DAY + timedelta(3)}\n"


@pytest.fixture(autouse=True)
def enabled_prefit(monkeypatch):
    monkeypatch.setattr(prefit, "MIN_ROLLCALL_COUNT", 1)


def test_an_import_fits_the_models_once_and_a_repeated_forecast_loads_none(planted, load, monkeypatch):
    load_model = WhipTrainer._load_model
    fit_names = []
    monkeypatch.setattr(
        WhipTrainer, "_load_model", lambda self, fit, day: fit_names.append(fit.__name__) or load_model(self, fit, day)
    )
    for _ in range(2):
        load(planted, NEW_BILL)
        assert fit_names == ["_fit_member_model", "_fit_party_model"]
    assert (twin.track_record(planted).rows, planted.private.path.exists()) == ([], False)

    monkeypatch.setattr(WhipTrainer, "_cache_examples", Mock(side_effect=AssertionError("refitted")))
    first, second = (twin.forecast(planted, "118-HR-900", as_of=LAST_DAY + timedelta(4)) for _ in range(2))
    assert (len(fit_names), second.rows, len(twin.track_record(planted).rows)) == (4, first.rows, 1)
    assert (first.summary["changes"], second.summary["changes"]["moved"]) == (None, 0)


def test_a_failed_fit_is_a_warning_and_is_tried_again(planted, load, monkeypatch, caplog):
    monkeypatch.setattr(prefit, "_fit_models", fit_models := Mock(side_effect=MemoryError("out of memory")))
    assert [load(planted, NEW_BILL)["added"] for _ in range(2)] == [1, 0]
    assert (fit_models.call_count, "the first forecast will fit them: out of memory" in caplog.text) == (2, True)


@pytest.mark.parametrize(("bill_id", "is_refitted"), [("118-HR-900", False), (BILL, True)])
def test_only_a_voted_bills_late_records_invalidate_a_fit(planted, bill_id, is_refitted):
    snapshot = Snapshot(planted.store, LAST_DAY + timedelta(1))
    checksum = compute_checksum(snapshot, voted_bills_only=True)
    execute_sql(
        planted,
        f"""insert into summaries (bill_id, action_date, version_code, text)
            values ('{bill_id}', '{FIRST_DAY}', '0', 'A.');
        insert into actions values ('{bill_id}', '{FIRST_DAY}', 1, 'Noted.')""",
    )
    assert (compute_checksum(snapshot, voted_bills_only=True) != checksum) == is_refitted
