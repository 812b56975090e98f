"""Statements that keep their source's words and change its meaning, beside faithful ones like them."""

import pytest

from kb.checks.citing import find_support
from kb.checks.model import Claim, Evidence
from tests.support.cases import CHECKER, broken, cases

CASES = """
Lifting must stop when the wind exceeds 30 knots.
qualifier: Lifting must stop.
ok: When the wind exceeds 30 knots, lifting must stop.
ok: Lifting must stop in wind that exceeds 30 knots.

When the slip is closed, the ferry uses Berth 3.
qualifier: The ferry uses Berth 3.

The ferry carries 120 passengers and stops when the wind is strong.
qualifier: The ferry stops.
ok: The ferry carries 120 passengers.

The barge sank when it struck a rock.
ok: The barge sank.

The log records when the gate opens.
ok: The log records the opening of the gate.

会員に限り駐車場は無料です。
qualifier: 駐車場は無料です。
ok: 会員は駐車場が無料です。

フェリーは風が弱い場合のみ運航する。
qualifier: フェリーは運航する。
ok: 風が弱い場合のみ、フェリーは運航する。

風速が15mを超えるとフェリーは欠航する。
qualifier: フェリーは欠航する。

The ferry sails unless the wind is strong.
qualifier: The ferry sails if the wind is strong.
qualifier: The ferry sails when the wind is strong.
ok: Unless the wind is strong, the ferry sails.

Applicants need a passport and a visa.
qualifier: Applicants need a passport or a visa.
ok: Applicants need a visa and a passport.

申請にはパスポートおよびビザが必要です。
qualifier: 申請にはパスポートまたはビザが必要です。
qualifier: 申請にはパスポート又はビザが必要です。
ok: 申請にはパスポートとビザが必要です。

The minister denied taking the money.
qualifier: The minister took the money.
ok: The minister denies taking the money.

The mate is accused of stealing the boat.
qualifier: The mate stole the boat.
ok: The mate was accused of having stolen the boat.

The trust plans to build a new quay in 2026.
qualifier: The trust built a new quay in 2026.
ok: The trust will build a new quay in 2026.
ok: A new quay is planned for 2026.

The board rejected a proposal to close the quay.
qualifier: The board closed the quay.
ok: A proposal to close the quay was rejected by the board.

The trust managed to dredge the channel.
ok: The trust dredged the channel.

The quay closed due to flooding.
ok: Flooding closed the quay.

The quay, which the trust plans to extend, opened in 1887.
ok: The quay opened in 1887.

この寺は空海が建てたとされている。
qualifier: この寺は空海が建てた。
ok: この寺は空海が建てたと言われている。

新しい橋は2026年に完成する予定だ。
qualifier: 新しい橋は2026年に完成した。
ok: 新しい橋は2026年に完成予定である。

この工事は不要である。
negation: この工事は必要である。
ok: この工事は必要ない。
ok: この工事は不要です。

この資料は非公開である。
negation: この資料は公開である。
ok: この資料は公開されていない。

この薬は未承認である。
negation: この薬は承認されている。
ok: この薬は承認されていない。

この薬は承認されている。
negation: この薬は未承認である。

Unemployment rose by 5%.
direction: Unemployment rose to 5%.
direction: Unemployment increased to 5%.
ok: Unemployment increased by 5%.
ok: Unemployment rose 5%.

The quay is closed until 3 May.
direction: The quay is closed from 3 May.
ok: Until 3 May the quay is closed.

The fee rose from £12 to £14.
ok: The fee rose to £14 from £12.
ok: The fee rose by £2 (14 - 12 = 2).

港は5月3日まで閉鎖される。
direction: 港は5月3日から閉鎖される。
ok: 5月3日まで港は閉鎖されます。

20歳未満は入場できない。
direction: 20歳以下は入場できない。
ok: 20歳未満は入場できません。

100人を超える場合は届出が必要です。
direction: 100人以上の場合は届出が必要です。
ok: 100人超の場合は届出が必要です。

Revenue was $9 million in 2023 and $6 million in 2022.
attachment: In 2022, revenue was $9 million.
ok: In 2022, revenue was $6 million.
ok: In 2023, revenue was $9 million.
ok: Revenue was $6 million in 2022 and $9 million in 2023.

売上は2022年に6億円、2023年に9億円だった。
attachment: 2022年の売上は9億円だった。
ok: 2023年の売上は9億円だった。

Berths 1 and 2 are 80 m and 60 m long respectively.
attachment: Berth 2 is 80 m long.
ok: Berth 2 is 60 m long.
ok: Berth 1 is 80 m long.

The quay opened in 1887 and closed in 1990.
attachment: In 1990, the quay opened.
ok: In 1990, the quay closed.

Berth 1 has a length of 80 m. // Berth 3 has a length of 40 m.
attachment: Berth 3 is 80 m long.
ok: Berth 3 is 40 m long.

The old limit was 25 t. The new limit is 40 t.
direction: The new limit is 15 t less (40 - 25 = 15).
direction: The old limit was 15 t higher (40 - 25 = 15).
ok: The new limit is 15 t more (40 - 25 = 15).
ok: The old limit was 15 t less than the new limit (40 - 25 = 15).
"""
QUAY = "North Quay (by Eelgrass Harbour Trust)\nNorth Quay"
BERTHS = [
    Evidence(row, f"{QUAY} > Berths\nBerth | Length | Depth at chart datum | Use")
    for row in (
        "Berth 1 | 80 m | 5.0 m | Timber and stone",
        "Berth 2 | 60 m | 4.5 m | General cargo",
        "Berth 3 | 40 m | 3.0 m | Fishing boats",
    )
]
RAW = [
    *BERTHS,
    Evidence("North Quay is the cargo quay of Eelgrass Harbour.", QUAY),
    Evidence("It is 180 metres long and was built of granite in 1887.", QUAY),
    Evidence("The quay has three berths, numbered from the seaward end.", f"{QUAY} > Berths"),
    Evidence("The harbour crane stands at Berth 2 and also reaches a ship at Berth 1.", f"{QUAY} > Berths"),
    Evidence("The Tern Island ferry uses Berth 3 when South Slip is closed.", f"{QUAY} > Berths"),
    Evidence("The port handles about 30,000 tonnes of timber, stone and fish a year.", "Eelgrass Harbour"),
    Evidence("Fishing boats move up the River Mallow.", "Storm plan"),
    Evidence("22 m | 12 t", "Harbour crane survey\nReach | Safe working load"),
]


@pytest.mark.parametrize(("evidence", "rule", "text"), cases(CASES))
def test_statement(evidence, rule, text):
    if rule == "ok":
        assert CHECKER.check(Claim(text, evidence)).findings == ()
    else:
        assert rule in broken(text, *evidence)
        assert broken(text, *evidence, inferred=True)


@pytest.mark.parametrize(
    "text",
    [
        "Berth 3 is 80 m long.",
        "Berth 2 has a depth of 3.0 m.",
        "Berth 3 is used for timber and stone.",
        "Berth 1 is 60 m long and Berth 2 is 80 m long.",
    ],
)
def test_a_value_belongs_to_the_row_that_is_named(text):
    assert "attachment" in broken(text, *BERTHS)


@pytest.mark.parametrize(
    "text",
    [
        "Berth 3 is 40 m long and is used for fishing boats.",
        "Berth 1 is 80 m long and Berth 2 is 60 m long.",
        "Berths 1 and 2 are 80 m and 60 m long.",
        "With a length of 80 m, Berth 1 is used for timber.",
        "The berths are 80 m, 60 m and 40 m long.",
        "Timber and stone use Berth 1, and fishing boats use Berth 3.",
    ],
)
def test_several_rows_may_be_cited(text):
    assert not broken(text, *BERTHS)


def test_an_inference_from_a_row_uses_the_row():
    assert broken("Berth 1 handles fishing boats.", BERTHS[0], inferred=True) == {"support"}
    assert not broken("Berth 1 can take heavy timber.", BERTHS[0], inferred=True)
    assert not broken("Berth 1 is the biggest berth.", *BERTHS, inferred=True)


@pytest.mark.parametrize(
    "text",
    [
        "Berth 3 is 80 m long.",
        "Berth 2 has a depth of 3.0 m.",
        "North Quay is 60 metres long.",
        "The quay has two berths.",
        "The harbour crane was built in 1887.",
        "The harbour crane was built of granite in 1887.",
        "The harbour crane stands at Berth 3.",
        "In 1887 the harbour crane was built.",
        "The length of the harbour crane is 180 metres.",
        "The crane is built of granite.",
        "Berth 3 is used for timber and stone.",
        "Berth 1 handles fishing boats.",
    ],
)
def test_a_search_launders_nothing(text):
    assert not find_support(CHECKER, Claim(text, ()), RAW)[1].supported


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("Berth 3 is 40 m long.", (2,)),
        ("North Quay was built in 1887.", (4,)),
        ("North Quay is 180 m long and has three berths.", (4, 5)),
        ("The harbour crane stands at Berth 2, which is 60 m long.", (1, 6)),
        ("The safe working load at 22 m is 12 t.", (10,)),
    ],
)
def test_a_search_finds_what_is_true(text, chosen):
    found, verdict = find_support(CHECKER, Claim(text, ()), RAW)
    assert (found, verdict.findings) == (chosen, ())


def test_the_closest_row_has_the_same_key():
    chosen, verdict = find_support(
        CHECKER, Claim("Berth 1 | 60 m", (), "row", columns=("Berth", "Length")), RAW
    )
    assert chosen == (0,)
    assert '"60 m"' in verdict.findings[0].message and "Berth 1 | 80 m" in verdict.findings[0].message
