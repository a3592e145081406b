import shlex
import sys

import pytest

from vatmine.errors import InputError, need


def test_a_missing_library_is_named_with_a_command_that_needs_no_checkout():
    with pytest.raises(InputError, match="this needs absent_library") as refusal:
        need("absent_library", "all")
    words = shlex.split(refusal.value.message.partition("; run ")[2])
    assert words[:4] == [sys.executable, "-m", "pip", "install"]
    assert "pandas>=2.2" in words and not any("vatmine" in word for word in words[4:])
