import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
@given(st.binary(max_size=24))
def test_only_a_clear_error_escapes(name, data):
    assert TARGETS[name](data) is None
