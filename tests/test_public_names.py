"""What was released stays."""

from public_names import present, promised, recorded


def test_no_public_name_or_number_disappears():
    assert not recorded() - present(), "programs may rely on these"


def test_none_arrives_unrecorded():
    assert not promised() - recorded(), "hide these, or run tests/public_names.py to release them"
