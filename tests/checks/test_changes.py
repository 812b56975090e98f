import pytest

from kb.checks.changes import Change, compare, loses_fact
from kb.checks.model import Evidence

CRANE = "The crane at North Quay lifts 40 t and was built by Mara Voss in 1998."
PARTS = ["The crane at North Quay lifts 40 t.", "Mara Voss built the crane in 1998."]
FERRY = "The ferry carries bicycles."


def test_order_is_no_change():
    assert compare([CRANE, FERRY], [FERRY, CRANE]) == []


def test_added_and_lost():
    assert compare([CRANE], [FERRY]) == [Change("lost", CRANE, ""), Change("added", "", FERRY)]


@pytest.mark.parametrize(
    ("old", "new", "differences"),
    [
        (CRANE, CRANE.replace("40 t", "40 kg"), (("40 t", "40 kg"),)),
        (CRANE, CRANE.replace("Voss", "Lind"), (("Voss", "Lind"),)),
        (CRANE, CRANE.replace("was", "was not"), (("", "not"),)),
        (CRANE, CRANE.replace(" in 1998", ""), (("1998", ""),)),
        ("Exports of timber rose in spring.", "Exports of timber fell in spring.", (("rose", "fell"),)),
        ("It takes 2 eggs and 3 pears.", "It takes 3 eggs and 2 pears.", (("2", "3"), ("3", "2"))),
        ("The tower is built of granite.", "The tower is built of timber.", (("granite", "timber"),)),
        ("The tug tows the barge.", "The barge tows the tug.", (("tug", "barge"), ("barge", "tug"))),
        (
            "Gulls nest under the roof; the keeper trims the lamp at dusk.",
            "The keeper trims the lamp at dusk.",
            (("Gulls nest under the roof", ""),),
        ),
    ],
)
def test_altered(old, new, differences):
    assert compare([old], [new]) == [Change("altered", old, new, differences)]


@pytest.mark.parametrize(
    ("old", "new"),
    [([CRANE], PARTS), (PARTS, [CRANE]), (PARTS, ["North Quay | 40 t | Mara Voss | 1998"])],
    ids=["split", "merged", "row"],
)
def test_a_new_shape_is_a_rewording(old, new):
    assert {change.kind for change in compare(old, new)} == {"reworded"}


def test_a_repair_may_drop_only_what_was_wrong():
    evidence = [Evidence(CRANE)]
    wrong = CRANE.replace("40", "50")
    assert not loses_fact(wrong, CRANE, evidence)
    assert not loses_fact(CRANE + " It is painted green.", CRANE, evidence)
    assert loses_fact(wrong, PARTS[0], evidence)
    assert loses_fact(wrong, CRANE.replace(" by Mara Voss", ""), evidence)
