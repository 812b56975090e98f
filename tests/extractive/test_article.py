import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.engines.extractive.definitions import describe
from tests.support.extractive import outline, source, stated, topics_of, write


def test_the_definition_leads_wherever_it_stands():
    first = source("# Diary\n\nThe weir was painted.\n", "a.md")
    second = source("# Works\n\nRain fell.\n\nThe weir is a low dam. It is stone.\n", "b.md")
    draft = write("Weir", first, second)
    assert outline(draft) == [
        ("paragraph", "The weir is a low dam.", "It is stone."),
        ("heading", "Source: Works"),
        ("paragraph", "Rain fell."),
        ("heading", "Source: Diary"),
        ("paragraph", "The weir was painted."),
    ]
    assert draft.description == "The weir is a low dam."


def test_lists_tables_and_code_keep_their_form():
    note = source(
        "# Weir\n\nThe weir is a dam.\n\n## Care\n\nBring these:\n\n- Rope\n- Boots\n\n"
        "| Gate | Width |\n|---|---|\n| East | 2 m |\n\n```sh\nopen east\n```\n"
    )
    draft = write("Weir", note)
    assert outline(draft)[1:] == [
        ("heading", "Care"),
        ("paragraph", "Bring these:"),
        ("list", "Rope", "Boots"),
        ("table", "East | 2 m"),
        ("code", "open east"),
    ]
    assert draft.blocks[4].columns == ("Gate", "Width")
    assert draft.blocks[5].language == "sh"


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("The weir gate is rated for 40 tonnes.", "The weir gate is rated for 25 tonnes."),
        ("Boats may not pass the weir at night.", "Boats may pass the weir at night."),
        (
            'Format of the gate log; "2" is the legal value.',
            'Format of the gate log; currently "1" is the legal value.',
        ),
        ("水門の幅は12メートルである。", "水門の幅は10メートルである。"),
    ],
)
def test_disagreements_stand_side_by_side(new, old):
    current = source(f"# New\n\nThe weir is a low dam built of stone.\n\n{new}\n", "a.md")
    retired = source(f"---\nstatus: superseded\n---\n# Old\n\n{old}\n", "b.md")
    assert outline(write("Weir", current, retired))[2:] == [
        ("table", f"New | {new}", f"Old (superseded) | {old}")
    ]


def test_a_repeat_is_dropped_but_one_other_word_is_kept():
    first = source("# A\n\nThe keeper must open the sluice gate at dawn.\n", "a.md")
    same = source("# B\n\nA keeper must also open the sluice gate at dawn.\n", "b.md")
    other = source("# C\n\nThe keeper may open the sluice gate at dawn.\n", "c.md")
    kept = [each.cites for each in stated(write("Sluice", first, same, other))]
    assert kept == [(first.passages[0].id,), (other.passages[0].id,)]


def test_one_sources_cases_are_no_disagreement():
    note = source("# Weir\n\nGate 1 opens at dawn.\n\nGate 2 opens at dawn.\n")
    assert [block.form for block in write("Weir", note).blocks] == ["paragraph", "paragraph"]


def test_a_superseded_lead_is_attributed():
    note = source("---\nstatus: superseded\n---\n# Old plan\n\nThe weir is a dam.\n")
    assert stated(write("Weir", note))[0].attribution == "Old plan (superseded)"


def test_a_summary_strands_neither_a_pronoun_nor_a_lead_in():
    note = source("# Weir\n\nThe weir is a dam.\n\nA heron fishes. It is grey.\n\nBring these:\n\n- Rope\n")
    draft = write("Weir", note, kind="lead", without=("A heron fishes.", "Rope"))
    assert outline(draft) == [("paragraph", "The weir is a dam.")]


def test_a_neighbour_appears_only_when_leaned_on():
    note = source("# Weir\n\nThe weir is a dam.\n\nRain fell. A heron came. It is grey.\n")
    neighbours = frozenset(each.id for each in note.passages[1:3])
    assert outline(write("Weir", note, neighbours=neighbours))[1:] == [
        ("paragraph", "A heron came.", "It is grey.")
    ]


def test_the_overview_opens_with_what_the_other_sources_speak_of():
    weir = source("# Weir\n\nThe weir is a dam on the canal.\n", "a.md")
    canal = source("# Canal\n\nThe canal is a waterway.\n", "b.md")
    diary = source("# Diary\n\nRain fell.\n", "c.md")
    statements = stated(write("Overview", weir, canal, diary, kind="overview"))
    assert [(each.text, each.attribution) for each in statements] == [
        ("The canal is a waterway.", ""),
        ("The weir is a dam on the canal.", ""),
        ("Rain fell.", "Diary"),
    ]


def test_a_long_description_ends_at_a_clause():
    start = "The weir is a low dam of 1,200 granite blocks on the upper river near the old mill"
    assert describe(f"{start}, which {'slowly ' * 15}fills the pool.") == f"{start}…"


def test_a_description_is_not_cut_through_a_name():
    start = f"The weir is a {'very ' * 20}low dam"
    assert describe(f"{start} by the Ministry for Inland Waterways Maintenance Division.") == f"{start}…"


PIECES = [
    "# ",
    "## ",
    "\n\n",
    "\n",
    "- ",
    "`",
    "The ",
    "Heron Bridge ",
    "is a ",
    "It ",
    ". ",
    ":",
    "(HB) ",
    "12 ",
]
PIECES += [
    "水門",
    "とは",
    "。",
    "ß",
    "İ",
    "ประตู",
    "مرفأ ",
    "| a | b |\n|-|-|\n| c | d |\n",
    "(",
    ")",
    "&",
    "—",
]


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.sampled_from(["topic", "lead", "part", "source", "overview"]),
)
def test_any_text_yields_only_its_own_passages_each_once(text, kind):
    note = source(f"{text}\n\nThe end.\n")
    by_id = {each.id: each.text for each in note.passages}
    assert all(
        set(mention.key) <= set(mention.passages) <= set(by_id) for mention in topics_of(note).values()
    )
    statements = stated(write(note.card.title, note, kind=kind))
    assert all(each.text == by_id[each.cites[0]] for each in statements)
    assert len({each.cites for each in statements}) == len(statements)
