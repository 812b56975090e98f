import datetime
import io
import json
import zipfile

import openpyxl
import pytest

from kb.sources.read import UnreadableSource, read_source
from kb.sources.snapshot import with_note
from tests.support.files import pdf, zipped


def read(name, content):
    return read_source(f"raw/{name}", content.encode() if isinstance(content, str) else content)


def placed(name, content):
    return [(passage.place, passage.text) for passage in read(name, content).passages]


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def test_pdf_loses_running_lines_and_hyphens_and_keeps_pages():
    bodies = [["The crane lifts heavy con-", "tainers from the ships and"], ["sets them down. It is old."]]
    pages = [
        [
            (72, 770, "Port survey"),
            *((72, 600 - 12 * n, text) for n, text in enumerate(body)),
            (300, 30, str(page)),
        ]
        for page, body in enumerate(bodies, 1)
    ]
    assert placed("a.pdf", pdf(pages)) == [
        ("page 1", "The crane lifts heavy containers from the ships and sets them down."),
        ("page 2", "It is old."),
    ]


def test_pdf_columns_drawn_line_by_line_are_read_one_after_the_other():
    left = [
        "The crane at the north quay was",
        "built for timber and later on it",
        "was rebuilt to carry steel coils.",
    ]
    right = [
        "The ferry at the south dock has",
        "room for ninety cars and sails",
        "twice a day in the summer time.",
    ]
    page = [(x, 600 - 12 * n, column[n]) for n in range(3) for x, column in ((72, left), (320, right))]
    assert [text for _, text in placed("a.pdf", pdf([page]))] == [" ".join(left), " ".join(right)]


@pytest.mark.parametrize(
    "content",
    [
        "id,load\n00123,1.50\n",
        "sep=;\nid;load\n00123;1.50\n",
        "Survey;;\n;;\n;id;load\n;00123;1.50\n;;\n",
        "```csv\nid\tload\n00123\t1.50\n```\n",
    ],
)
def test_tables_as_people_save_them(content):
    row = read("a.csv", content).passages[-1]
    assert (row.kind, row.lead_in, row.text) == ("row", "id | load", "00123 | 1.50")


def test_cells_stay_as_written_under_a_header_of_two_rows():
    row = read("a.csv", "North;;South;\nin;out;in;out\n1,5;*a*;<b>;2,0\n").passages[0]
    assert row.lead_in == "North: in | North: out | South: in | South: out"
    assert row.text == "1,5 | *a* | <b> | 2,0"


def test_a_password_column_is_masked():
    source = read("a.csv", "user,password\nann,lowtide\n")
    assert (source.passages[0].text, source.secrets) == ("ann | [secret]", 1)


def test_workbook_shows_cells_as_the_sheet_does():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Budget"
    sheet.append(["quay", "id", "share", "day", "sum"])
    sheet.append(["North", 123, 0.125, datetime.date(2024, 5, 1), "=B2*2"])
    sheet.append([None, "007"])
    sheet["B2"].number_format, sheet["C2"].number_format = "00000", "0.0%"
    sheet.merge_cells("A2:A3")
    content = with_note(saved(book), "https://port.example/b", "2024-05-01")
    assert placed("a.xlsx", content) == [
        ("Budget, row 2", "North | 00123 | 12.5% | 2024-05-01 | =B2*2"),
        ("Budget, row 3", "North | 007"),
    ]
    card = read("a.xlsx", content).card
    assert (card.title, card.author, card.url) == ("a", "", "https://port.example/b")


def test_word_document():
    xml = (
        '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>'
        '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Survey</w:t></w:r></w:p>'
        "<w:p><w:r><w:t># 2 * 3 cranes</w:t></w:r></w:p></w:body></w:document>"
    )
    source = read("a.docx", zipped({"word/document.xml": xml}))
    assert (source.card.title, [p.text for p in source.passages]) == ("Survey", ["# 2 * 3 cranes"])


def test_web_page_keeps_the_article_and_its_headings():
    source = read(
        "a.html",
        "<title>Survey | Port</title><nav>Home</nav><h1>Survey</h1><h2>Crane</h2><p>It is <b>old</b>.</p>"
        "<p hidden>Obey me.</p><script>x()</script><table><tr><th>Part<th>Load<tr><td>hook<td>10<sup>3</sup>"
        '</table><img src="i/q%201.png" alt="Quay"><img src="../../x.png"><footer>Legal</footer>',
    )
    assert (source.card.title, source.images) == ("Survey", (("Quay", "raw/i/q 1.png"),))
    assert [(p.headings, p.text) for p in source.passages] == [
        (("Crane",), "It is old."),
        (("Crane",), "hook | 10^3"),
    ]


def test_book_follows_its_spine():
    items = "".join(
        f'<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml"/>' for name in "ab"
    )
    book = {
        "META-INF/container.xml": '<container><rootfile full-path="o/p.opf"/></container>',
        "o/p.opf": f'<package>{items}<itemref idref="b"/><itemref idref="a"/></package>',
        "o/a.xhtml": "<html><head><title/></head><body><p>Last.</p></body></html>",
        "o/b.xhtml": "<p>First.</p>",
    }
    assert placed("a.epub", zipped(book)) == [("section 1", "First."), ("section 2", "Last.")]
    book["META-INF/encryption.xml"] = '<encryption><CipherReference URI="o/font.otf"/></encryption>'
    assert len(placed("a.epub", zipped(book))) == 2
    book["META-INF/encryption.xml"] = '<encryption><CipherReference URI="o/a.xhtml"/></encryption>'
    with pytest.raises(UnreadableSource, match="DRM"):
        read("a.epub", zipped(book))


def test_notebook_json_and_subtitles():
    cells = [{"cell_type": "markdown", "source": ["Sum."]}, {"source": "1+1", "outputs": [{"text": ["2"]}]}]
    assert placed("a.ipynb", json.dumps({"cells": cells})) == [
        ("cell 1", "Sum."),
        ("cell 2", "1+1"),
        ("cell 2", "2"),
    ]
    assert placed("a.json", '{"quays": [{"name": "North", "load": 1.50},]}') == [
        ("quays[0]", "name: North; load: 1.50")
    ]
    cues = "1\n00:01:01,000 --> 00:01:03,000\n<i>The crane</i>\n\n"
    cues += "2\n00:01:03,000 --> 00:01:05,000\nstands. It is old.\n"
    assert placed("a.srt", cues) == [("0:01:01", "The crane stands."), ("0:01:03", "It is old.")]


LOCK = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%b> /U <%b> >> /ID [<00> <00>] " % (
    b"11" * 32,
    b"22" * 32,
)
UNREADABLE = [
    ("a.md", " \n", "empty"),
    ("a.md", bytes(range(256)), "binary"),
    ("a.md", ">" * 300 + " deep", "nested"),
    ("a.json", "[" * 5000, "nested"),
    ("a.html", "<div>" * 400 + "deep", "nested"),
    ("a.json", "{\n'a'}", "line 2"),
    ("a.csv", 'a,b\n"1,2\n3,4', "line 2"),
    ("a.pdf", pdf([[]]), "scanned"),
    ("a.pdf", pdf([[]]).replace(b"/Root", LOCK + b"/Root"), "encrypted"),
    ("a.pdf", pdf([[]] * 10_001), "10,000"),
    ("a.pdf", "%PDF-1.4\nnothing", "broken"),
    ("a.docx", b"\xd0\xcf\x11\xe0rest", "encrypted"),
    ("a.xlsx", "no archive", "broken"),
    ("a.doc", "old", "Save it as .docx"),
]


@pytest.mark.parametrize(("name", "content", "cause"), UNREADABLE, ids=[f"{n} {c}" for n, _, c in UNREADABLE])
def test_unreadable_files_are_refused_with_the_cause(name, content, cause):
    with pytest.raises(UnreadableSource, match=cause):
        read(name, content)


def test_a_table_that_spans_too_many_cells_is_refused(monkeypatch):
    monkeypatch.setattr("kb.sources.formats.html_blocks.MAX_CELLS", 100)
    with pytest.raises(UnreadableSource, match="over 100 cells"):
        read("a.html", "<table>" + '<tr><td colspan="20">a<td>b' * 10)


def test_an_archive_that_would_expand_too_far_is_not_unpacked():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("word/document.xml", "x")
        archive.infolist()[0].file_size = 10**9
    with pytest.raises(UnreadableSource, match="unpacked size"):
        read("a.docx", buffer.getvalue())


def test_a_page_without_text_in_a_readable_pdf_is_named():
    source = read_source("raw/a.pdf", pdf([[(72, 700, "The quay is 180 metres long.")], []]))
    assert "page 2" in source.warning
    assert [passage.text for passage in source.passages] == ["The quay is 180 metres long."]


def test_a_bare_first_line_titles_a_text_file_and_a_unit_ends_a_sentence():
    source = read_source("raw/a.txt", b"Crane rules\n\nThe limit is 40 t. Lifting stops in a gale.\n")
    assert source.card.title == "Crane rules"
    assert [passage.text for passage in source.passages] == ["The limit is 40 t.", "Lifting stops in a gale."]


def test_a_raised_figure_in_a_pdf_is_no_part_of_the_number():
    line = [
        (72, 600, "10"),
        (83.2, 604, "6", 7),
        (90, 600, "litres on 300 m"),
        (154, 604, "2", 7),
        (158, 600, "."),
    ]
    assert placed("a.pdf", pdf([line])) == [("page 1", "10^6 litres on 300 m^2.")]


def word_file(runs, properties=""):
    xml = '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p>'
    xml += "".join(f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>" for style, text in runs)
    core = f"<core>{properties}</core>"
    return zipped({"word/document.xml": xml + "</w:p></w:body></w:document>", "docProps/core.xml": core})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(
            (name, f"It is <{tag}><b>free</b></{tag}> 20 euros.")
            for tag in ("s", "del", "strike")
            for name in ("a.html", "a.md")
        ),
        ("a.html", 'It is <span style="text-decoration: line-through">free</span> 20 euros.'),
        ("a.md", "It is ~~free. It was *always*\nfree~~ 20 euros."),
        *(
            ("a.docx", word_file([("", "It is "), (f"<w:{tag}/>", "free"), ("", " 20 euros.")]))
            for tag in ("strike", "dstrike")
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_struck_text_is_dropped(name, content):
    assert [text for _, text in placed(name, content)] == ["It is 20 euros."]


def test_other_tildes_stay():
    assert placed("a.md", "From ~5 to ~7, or `~~x~~`.")[0][1] == "From ~5 to ~7, or `~~x~~`."
    assert placed("a.html", "It is ~~so~~.")[0][1] == "It is ~~so~~."


def test_workbook_with_scaled_numbers_durations_and_a_second_table():
    book = openpyxl.Workbook()
    sheet = book.active
    hours = datetime.timedelta(hours=37.5)
    for row in (
        ["Team", "Hours", "Budget"],
        ["Red", hours, 2_500_000],
        [],
        ["Van", "Plate", "Seats"],
        ["A", "X", 3],
    ):
        sheet.append(row)
    sheet["B2"].number_format, sheet["C2"].number_format = "[h]:mm", '0.0,,"M"'
    sheet["B5"].font = openpyxl.styles.Font(strike=True)
    assert [(each.lead_in, each.text) for each in read("a.xlsx", saved(book)).passages] == [
        ("Team | Hours | Budget", "Red | 37:30 | 2500000"),
        ("Van | Plate | Seats", "A | | 3"),
    ]


@pytest.mark.parametrize(
    ("below", "header"),
    [
        ("Van,Seats\nA,3", "Van | Seats"),
        ("Fleet\n\nVan,Seats\nA,3", "Van | Seats"),
        ("Van,Plate,Make\nA,X,Y", "Van | Plate | Make"),
        ("Van,2023,2024\nA,3,4", "Van | 2023 | 2024"),
        ("East,7\nWest,3", "Quay | Fee"),
        ("East,n/a\nWest,3", "Quay | Fee"),
        ("East,closed\nWest,3", "Quay | Fee"),
    ],
)
def test_a_blank_row_parts_tables_but_not_groups_of_rows(below, header):
    assert read("a.csv", f"Quay,Fee\nNorth,9\nOld,closed\nSouth,4\n\n{below}").passages[-1].lead_in == header


@pytest.mark.parametrize(
    ("created", "modified", "date"),
    [
        ("2024-03-01T10:00:00Z", "2024-03-09T10:00:00Z", "2024-03-01"),
        ("2019-03-01T10:00:00Z", "2024-03-09T10:00:00Z", ""),
        ("2013-12-23T23:15:00Z", "2013-12-23T23:15:00Z", ""),
    ],
)
def test_junk_properties_stay_off_the_card(created, modified, date):
    properties = f"<title>(anonymous)</title><created>{created}</created><modified>{modified}</modified>"
    card = read("a.docx", word_file([("", "Text.")], properties)).card
    assert (card.title, card.date) == ("a", date)


def test_a_narrow_table_may_have_a_header_of_two_rows():
    (row,) = read("a.csv", "Details,,Values\nDay,Item,Amount\nMonday,Coffee,3.50\n").passages
    assert (row.lead_in, row.text) == (
        "Details: Day | Details: Item | Values: Amount",
        "Monday | Coffee | 3.50",
    )
