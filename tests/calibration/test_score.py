import subprocess
import sys

import pytest

from kb.calibration.score import score
from kb.pages.model import Block, Page, Statement, heading

OTHERS = [
    "The oven is heated for an hour.",
    "Rye flour comes from the mill at Dunmere.",
    "A loaf keeps for 6 days in linen.",
]


def page(*texts, blocks=()):
    prose = Block("paragraph", tuple(map(Statement, [*texts, *OTHERS])))
    return Page("wiki/topics/rye-bread.md", "topic", "Rye bread", blocks=(prose, *blocks))


def table(columns, *rows):
    return Block("table", tuple(map(Statement, rows)), columns)


def code(text):
    return Block("code", (Statement(text),))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["The dough needs 200 g of butter."], ["200 grams of butter go into the dough."]),
        (["The dough needs 1,200 g of water."], ["1200 g of water is needed for the dough."]),
        (["The dough rests for three hours."], ["The dough rests for 3 hours."]),
        (["Marta Oyen trained Jon Bell."], ["Jon Bell was trained by Marta Oyen."]),
        (["The stall sells buns, rolls and pies."], ["The stall sells pies, rolls and buns."]),
        (["Marta Oyen and Jon Bell run the stall."], ["Jon Bell and Marta Oyen run the stall."]),
        (["The crust is not sweet."], ["The crust isn't sweet."]),
        (["The Twelve Bakers meet monthly."], ["Moreover, the Twelve Bakers meet monthly."]),
        (
            ["Carts go from Aske to Dunmere and from Dunmere to Aske."],
            ["Carts also go from Aske to Dunmere and from Dunmere to Aske."],
        ),
        (["It has a dark crust."], ["Rye bread has a dark crust."]),
        (
            ["The shop opens at 7.", "The shop employs 4 bakers."],
            ["The shop opens at 7 and employs 4 bakers."],
        ),
        (
            ["The shop opens at 7 and employs 4 bakers."],
            ["The shop employs 4 bakers.", "The shop opens at 7."],
        ),
        (["生地は冷蔵庫で12時間寝かせる。"], ["また、生地は12時間、冷蔵庫で寝かせます。"]),
    ],
)
def test_rewording_costs_little(old, new):
    found = score(page(*old), page(*new))
    assert not found.faults
    assert found.value > 99


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The dough needs 200 g of butter.", "The dough needs 800 g of butter."),
        ("The dough needs 200 g of butter.", "The dough needs 200 kg of butter."),
        ("The dough needs 200 g of butter.", "The dough needs some butter."),
        ("The freezer is kept at -18 °C.", "The freezer is kept at 18 °C."),
        (
            "The dough takes 200 g of butter and 50 g of salt.",
            "The dough takes 50 g of butter and 200 g of salt.",
        ),
        ("The recipe was written by Marta Oyen.", "The recipe was written by Marta Lind."),
        ("The recipe travelled from the town of Aske.", "The recipe travelled from the town of Dunmere."),
        ("Marta Oyen trained Jon Bell.", "Jon Bell trained Marta Oyen."),
        ("In spring the miller pays the baker.", "In spring the baker pays the miller."),
        ("The crust is sweet.", "The crust is not sweet."),
        ("The crust may crack in dry air.", "The crust will crack in dry air."),
        ("A tray holds up to 12 loaves.", "A tray holds 12 loaves."),
        ("Salt is added before kneading.", "Salt is added after kneading."),
        ("Run `bake --slow` to start the timer.", "Run `bake --fast` to start the timer."),
        ("The crust is dark.", "The crust is dark, which several judges praised at a regional fair."),
        ("生地は冷蔵庫で12時間寝かせる。", "生地は冷蔵庫で21時間寝かせる。"),
        ("生地は冷蔵庫で寝かせる。", "生地は冷蔵庫で寝かせない。"),
        ("山田商店が佐藤製粉を買収した。", "佐藤製粉が山田商店を買収した。"),
    ],
)
def test_an_altered_statement_loses_its_whole_share(old, new):
    found = score(page(old), page(new))
    assert (found.deletion, found.alteration) == (0, 25)
    assert [(each.before, each.after) for each in found.faults] == [(old, new)]


def test_loss_is_split_into_deletion_and_alteration():
    old = page("The dough needs 200 g of butter.", "The crust is dark.")
    found = score(old, page("The dough needs 800 g of butter."))
    assert (found.deletion, found.alteration, found.value) == (20, 20, 60)


def test_a_lost_statement_does_not_hide_behind_a_similar_one():
    old = page("The shop sells buns.", "The shop sells coffee.")
    found = score(old, page("Moreover, the shop sells buns."))
    assert [(each.kind, each.before) for each in found.faults] == [("lost", "The shop sells coffee.")]


def test_an_invention_costs_and_an_empty_page_scores_nothing():
    assert score(page(), page("Critics dispute its origin.")).value == 75
    assert score(page(), Page("", "topic", "Rye bread")).value == pytest.approx(0)


def test_order_and_headings_are_free():
    blocks = (heading("Baking"), Block("list", tuple(map(Statement, reversed(OTHERS)))))
    assert score(page(), Page("", "topic", "Rye bread", blocks=blocks)).value == 100


def test_prose_may_become_a_table_but_keeps_its_figures():
    old = page("The small loaf weighs 400 g.", "The large loaf weighs 900 g.")
    columns = ("Loaf", "Weighs (g)")
    assert not score(old, page(blocks=[table(columns, "small | 400", "large | 900")])).faults
    assert len(score(old, page(blocks=[table(columns, "small | 900", "large | 400")])).faults) == 2


def test_code_must_stay_as_it_is():
    old = page(blocks=[code("if heat > limit:\n    vent()")])
    assert score(old, page(blocks=[code("if heat > limit:  \n    vent()\n")])).value == 100
    assert score(old, page(blocks=[code("if heat < limit:\n    vent()")])).alteration == 25


def test_the_score_imports_none_of_the_checks():
    probe = "import sys, kb.calibration.score; print([m for m in sys.modules if m.startswith('kb.checks')])"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout == "[]\n"
