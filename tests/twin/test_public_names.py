import pytest

import twin


def test_every_public_name_resolves():
    assert {"TwinError", "Workspace", "ask", "update_daily"} <= {*twin.__all__} == {*dir(twin)}
    assert [getattr(twin, name).__name__ for name in twin.__all__] == twin.__all__


def test_an_unknown_name_raises_attribute_error():
    with pytest.raises(AttributeError, match="attribute predict"):
        _ = twin.predict
