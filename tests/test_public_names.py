"""What was released stays."""

from public_names import present, recorded


def test_no_public_name_disappears_or_arrives_unrecorded():
    names = present()
    assert not recorded() - names, "programs may rely on these"
    assert not names - recorded(), "hide these, or run tests/public_names.py to release them"
