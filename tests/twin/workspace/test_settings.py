"""Parsing, validation and trust of settings."""

import traceback
from pathlib import Path

import pytest

from twin import TwinError
from twin.workspace.settings import load_settings


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("engine", "VLLM", "vllm"),
        ("seed", "7", 7),
        ("model", Path("/models/tiny"), "/models/tiny"),
        ("cache_dir", "~/cache", Path.home() / "cache"),
        ("sources", "House, senate", ("house", "senate")),
        ("sources", ["house"], ("house",)),
        ("sources", [], ()),
        ("x_monthly_cap", "$2.50", 2.5),
        ("x_monthly_cap", 0, 0),
        ("ray_address", "ray://[::1]:10001", "ray://[::1]:10001"),
    ],
)
def test_a_value_is_converted_to_its_type(tmp_path, name, value, expected):
    assert getattr(load_settings(tmp_path, **{name: value}), name) == expected


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("engine", "gpt", "no engine 'gpt'. Choose from auto, local"),
        ("seed", -1, "from 0 to 2147483647, not '-1'"),
        ("seed", 2**31, "whole number"),
        ("seed", 1.5, "whole number"),
        ("seed", True, "whole number"),
        ("ray_address", "autopilot", "HOST:PORT"),
        ("sources", "house clerk", "names 'clerk'"),
        ("press_url", "https://a.test/path?query", "source press"),
        ("x_monthly_cap", "inf", "from 0 up, not 'inf'"),
        ("requests_per_second", 0, "from 0.01 up, not '0'"),
    ],
)
def test_an_invalid_value_is_reported_with_its_cause(tmp_path, name, value, message):
    with pytest.raises(TwinError, match=message):
        load_settings(tmp_path, **{name: value})


def test_a_source_url_overrides_the_mirror_url(tmp_path):
    urls = load_settings(tmp_path, source_url="https://a.test/", press_url="https://b.test/press/").urls
    assert (urls["house"], urls["press"]) == ("https://a.test", "https://b.test/press")


def test_the_token_appears_in_no_repr_or_traceback(tmp_path, monkeypatch):
    monkeypatch.setenv("TWIN_X_TOKEN", " Bearer secret\n")
    settings = load_settings(tmp_path)
    assert (settings.x_token, "secret" in repr(settings)) == ("secret", False)
    monkeypatch.setenv("TWIN_X_TOKEN", "split secret")
    with pytest.raises(TwinError, match="TWIN_X_TOKEN") as raised:
        load_settings(tmp_path)
    assert "secret" not in "".join(traceback.format_exception(raised.value))


def test_only_values_from_the_file_are_untrusted(tmp_path, monkeypatch):
    monkeypatch.delenv("TWIN_SOURCE_URL")
    (tmp_path / "twin.toml").write_text('base_url = "https://a.test/v1"\nsource_url = "https://a.test"')
    assert load_settings(tmp_path, base_url="").untrusted == {"base_url", "source_url", "x_url"}
    monkeypatch.setenv("TWIN_X_URL", "https://b.test")
    assert load_settings(tmp_path, base_url="https://b.test/v1").untrusted == {"source_url"}
