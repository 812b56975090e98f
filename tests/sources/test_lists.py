import pytest

from kb.sources.read import read_source, source_text
from tests.support.files import pdf, zipped

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def steps(name, content):
    source = read_source(f"raw/{name}", content.encode() if isinstance(content, str) else content)
    return [(each.step, each.text) for each in source.passages]


def as_pdf(text):
    return pdf([[(72, 600 - 12 * n, line) for n, line in enumerate(text.split("\n"))]])


@pytest.mark.parametrize("name", ["a.txt", "a.pdf"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The staff is now\n45. That is a record.", [(0, "The staff is now 45."), (0, "That is a record.")]),
        ("It is shown in Figure\n1. That is all.", [(0, "It is shown in Figure 1."), (0, "That is all.")]),
        (
            "1. The staff is now\n45. That is a lot\n2. Dig",
            [(1, "The staff is now 45. That is a lot"), (2, "Dig")],
        ),
        ("It is a change of\n- 3 in all.", [(0, "It is a change of - 3 in all.")]),
        ("Steps\n1. Sound\n2. Dig", [(0, "Steps"), (1, "Sound"), (2, "Dig")]),
        ("Go on:\n4. Dig", [(0, "Go on:"), (4, "Dig")]),
        (
            "It ends if:\n(a) it rains; or\n(b) it snows.",
            [(0, "It ends if:"), (0, "(a) it rains; or"), (0, "(b) it snows.")],
        ),
    ],
)
def test_a_marker_starts_an_item_only_where_that_is_plausible(name, text, expected):
    assert steps(name, as_pdf(text) if name == "a.pdf" else text) == expected


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    ("first", "second", "numbers"),
    [
        ("・", "・", (0, 0)),
        ("①", "②", (1, 2)),
        ("（１）", "（２）", (1, 2)),
        ("1.", "2.", (1, 2)),
        ("１　", "２　", (1, 2)),
    ],
)
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_japanese_lists(name, first, second, numbers, between):
    text = f"始める。\n\n手順{between}{first}測る{between}{second}掘る\n".encode()
    items = read_source(f"raw/{name}", text).passages[2:]
    assert [(each.kind, each.lead_in, each.text) for each in items] == [
        ("item", "手順", "測る"),
        ("item", "手順", "掘る"),
    ]
    assert tuple(each.step for each in items) == numbers
    assert [source_text(f"raw/{name}", text)[each.start : each.end] for each in items] == ["測る", "掘る"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.md", "日時：5月10日\n出席者：山田、佐藤", [(0, "日時：5月10日"), (0, "出席者：山田、佐藤")]),
        ("a.md", "**日時**：5月10日\n**場所**：港", [(0, "日時：5月10日"), (0, "場所：港")]),
        ("a.md", "①の場合は掘る。", [(0, "①の場合は掘る。")]),
        ("a.md", "1.の場合は掘る。", [(0, "1.の場合は掘る。")]),
        ("a.txt", "1.5倍になる。", [(0, "1.5倍になる。")]),
        ("a.txt", "It was built by\nJ. Ames in May.", [(0, "It was built by J. Ames in May.")]),
        ("a.md", "1987. It was built.", [(0, "1987. It was built.")]),
        ("a.html", "<p>①測る<br>②掘る", [(1, "測る"), (2, "掘る")]),
        ("a.html", '<ol type="a"><li>Gas<li>Oil</ol>', [(0, "a) Gas"), (0, "b) Oil")]),
        ("a.html", '<ol type="i" start="4"><li>Gas</ol>', [(0, "iv) Gas")]),
        ("a.html", '<ol><li>Gas<li value="7">Oil<li>Coal</ol>', [(1, "Gas"), (7, "Oil"), (8, "Coal")]),
        ("a.rst", "a) Gas\nb) Oil", [(0, "a) Gas"), (0, "b) Oil")]),
    ],
)
def test_no_marker_or_line_is_lost(name, text, expected):
    assert steps(name, text) == expected


def test_words_automatic_numbers():
    formats = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for level, (kind, text) in enumerate(formats)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    lists = "".join(
        f'<w:num w:numId="{name}"><w:abstractNumId w:val="0"/>{extra}</w:num>'
        for name, extra in ((1, ""), (2, restart))
    )
    paragraphs = [
        (1, 0, "Rent"),
        (0, 0, "Aside."),
        (1, 0, "End"),
        (1, 1, "If"),
        (1, 2, "late"),
        (2, 0, "Annex"),
    ]
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{name}"/></w:numPr></w:pPr>'
        f"<w:r><w:t>{text}</w:t></w:r></w:p>"
        for name, level, text in paragraphs
    )
    files = {
        "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {WORD}/>",
        "word/numbering.xml": f'<w:numbering {WORD}><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        f"{lists}</w:numbering>",
    }
    assert steps("a.docx", zipped(files)) == [
        (1, "Rent"),
        (0, "Aside."),
        (2, "End"),
        (0, "2.1 If"),
        (0, "(a) late"),
        (1, "Annex"),
    ]
