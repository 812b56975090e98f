import datetime
import io
import zipfile

import pptx
import pytest
from lxml import etree
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from kb.sources.read import read_source
from tests.support.files import zipped

TITLE_AND_BODY, TWO_CONTENT, COMPARISON, BLANK = 1, 3, 4, 6
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"


def deck_with(layout):
    deck = pptx.Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[layout])


def parts(deck):
    buffer = io.BytesIO()
    deck.save(buffer)
    archive = zipfile.ZipFile(buffer)
    return {name: archive.read(name) for name in archive.namelist()}


def passages(files):
    return read_source("raw/a.pptx", zipped(files)).passages


def test_slides_follow_the_deck_and_have_their_notes():
    deck, slide = deck_with(TITLE_AND_BODY)
    slide.shapes.title.text, slide.placeholders[1].text = "Cranes", "Two *are*\vold"
    slide.notes_slide.notes_text_frame.text = "Say which."
    opening = deck.slides.add_slide(deck.slide_layouts[TITLE_AND_BODY])
    opening.shapes.title.text, opening.placeholders[1].text = "Port", "It is small."
    order = deck.element.find("{*}sldIdLst")
    order.insert(0, order[1])
    assert [(each.place, each.headings, each.text) for each in passages(parts(deck))] == [
        ("slide 1", (), "It is small."),
        ("slide 2", ("Cranes",), "Two *are* old"),
        ("slide 2", ("Cranes",), "Say which."),
    ]


def test_shapes_are_read_from_the_top_and_a_placeholder_has_its_masters_position():
    deck, slide = deck_with(TITLE_AND_BODY)
    slide.placeholders[1].text = "Middle"
    slide.shapes.add_group_shape().shapes.add_textbox(0, deck.slide_height - 10, 10, 10).text = "Bottom"
    slide.shapes.add_textbox(0, 10, 10, 10).text = "Top"
    assert [each.text for each in passages(parts(deck))] == ["Top", "Middle", "Bottom"]


def test_numbered_paragraphs():
    deck, slide = deck_with(TITLE_AND_BODY)
    slide.placeholders[1].text = "Sound\nby boat\nDig"
    first, nested, second = slide.placeholders[1].text_frame.paragraphs
    nested.level = 1
    for paragraph in (first, second):
        etree.SubElement(paragraph._p.get_or_add_pPr(), f"{{{DRAWING}}}buAutoNum", type="arabicPeriod")
    assert [(each.step, each.lead_in) for each in passages(parts(deck))] == [(1, ""), (0, "Sound"), (2, "")]


def test_tables_and_charts_keep_each_value_in_its_row():
    deck, slide = deck_with(BLANK)
    table = slide.shapes.add_table(2, 2, 0, 0, 10, 10).table
    for cell, text in zip(table.iter_cells(), ["Part", "Code", "a|b", "007"], strict=True):
        cell.text = text
    bars = CategoryChartData()
    bars.categories = ["May", "June"]
    bars.add_series("Timber", [None, 0.1 + 0.2])
    bars.add_series("Stone", [3, 4])
    slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 20, 10, 10, bars)
    dots = XyChartData()
    dots.add_series("Depth").add_data_point(1.5, 9)
    slide.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 40, 10, 10, dots)
    assert [(each.lead_in, each.text) for each in passages(parts(deck))] == [
        ("Part | Code", "a|b | 007"),
        ("| Timber | Stone", "May | | 3"),
        ("| Timber | Stone", "June | 0.3 | 4"),
        ("| Depth", "1.5 | 9"),
    ]


def test_smartart():
    files = parts(deck_with(BLANK)[0])
    frame = (
        b'<p:graphicFrame><a:graphic><d:relIds xmlns:d="diagram" r:dm="art"/></a:graphic></p:graphicFrame>'
    )
    relation = b'<Relationship Id="art" Type="x/diagramData" Target="/ppt/diagrams/data1.xml"/>'
    for name, end, added in [
        ("ppt/slides/slide1.xml", b"</p:spTree>", frame),
        ("ppt/slides/_rels/slide1.xml.rels", b"</Relationships>", relation),
    ]:
        files[name] = files[name].replace(end, added + end)
    points = "".join(
        f"<pt><t><a:p><a:r><a:t>{text}</a:t></a:r></a:p></t></pt>" for text in ("Sound", "", "Dig")
    )
    files["ppt/diagrams/data1.xml"] = f'<dataModel xmlns:a="{DRAWING}"><ptLst>{points}</ptLst></dataModel>'
    assert [each.text for each in passages(files)] == ["Sound", "Dig"]


def led(deck):
    return [(each.lead_in, each.text) for each in passages(parts(deck))]


def add_boxes(shapes, boxes):
    for *inches, text in boxes:
        shapes.add_textbox(*map(Inches, inches)).text = text


def test_a_comparison_keeps_each_column_under_its_header():
    deck, slide = deck_with(COMPARISON)
    texts = ["Options", "Diesel", "Cheap\nLoud", "Electric", "Costs more"]
    for shape, text in zip(slide.placeholders, texts, strict=True):
        shape.text = text
    add_boxes(slide.shapes, [(0.5, 7.2, 3, 0.3, "Source: port office")])
    assert led(deck) == [
        ("", "Diesel"),
        ("Diesel", "Cheap"),
        ("Diesel", "Loud"),
        ("", "Electric"),
        ("Electric", "Costs more"),
        ("", "Source: port office"),
    ]


def test_one_column_does_not_introduce_the_next():
    deck, slide = deck_with(TWO_CONTENT)
    slide.placeholders[1].text, slide.placeholders[2].text = "Diesel is cheap", "Electric\nQuiet\nClean"
    slide.placeholders[2].text_frame.paragraphs[0].runs[0].font.bold = True
    assert led(deck) == [
        ("", "Diesel is cheap"),
        ("", "Electric"),
        ("Electric", "Quiet"),
        ("Electric", "Clean"),
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([(1, 2, 3, 1), (5, 2, 3, 1)], [(1, 3.1, 3, 0.5), (5, 3.1, 3, 0.5)]),
        ([(1, 2, 3, 1), (5, 2.1, 3, 1)], [(1, 2.9, 3, 1), (5, 3, 3, 1)]),
        ([(1, 2, 1, 1), (1, 4, 1, 1)], [(3, 2, 6, 1), (3, 4, 6, 1)]),
        ([(1, 2, 3, 1), (1, 4, 3, 1)], [(5, 2, 3, 1), (5, 4, 3, 1)]),
    ],
    ids=["tiles", "untidy tiles", "timeline", "even rows"],
)
def test_a_figure_stays_with_its_label(first, second):
    deck, slide = deck_with(BLANK)
    for boxes, texts in ((first, ["1,240", "87%"]), (second, ["Ship calls", "Berth use"])):
        group = slide.shapes.add_group_shape()
        add_boxes(group.shapes, [(*box, text) for box, text in zip(boxes, texts, strict=True)])
    assert led(deck) == [("", "1,240: Ship calls"), ("", "87%: Berth use")]


def test_a_moved_group_is_read_where_it_stands():
    deck, slide = deck_with(BLANK)
    group = slide.shapes.add_group_shape()
    add_boxes(group.shapes, [(1, 1, 3, 1, "Last.")])
    add_boxes(slide.shapes, [(1, 3, 3, 1, "First.")])
    group.top = Inches(5)
    assert led(deck) == [("", "First."), ("", "Last.")]


def test_raised_figures_are_marked_and_struck_text_is_dropped():
    deck, slide = deck_with(TITLE_AND_BODY)
    up, struck = {"baseline": "30000"}, {"strike": "sngStrike"}
    runs = [
        ("10", {}),
        ("1", up),
        ("2", up),
        (" l on the 1", {"baseline": "0"}),
        ("st", up),
        (" free", struck),
    ]
    for text, style in runs:
        run = slide.placeholders[1].text_frame.paragraphs[0].add_run()
        run.text = text
        run._r.get_or_add_rPr().attrib.update(style)
    assert led(deck) == [("", "10^12 l on the 1st")]


def test_a_title_alone_is_a_passage_and_a_hidden_slide_is_named():
    deck = pptx.Presentation()
    for title in ("Review", "Old budget", "Sales fell"):
        deck.slides.add_slide(deck.slide_layouts[TITLE_AND_BODY]).shapes.title.text = title
    deck.slides[1].element.set("show", "0")
    source = read_source("raw/a.pptx", zipped(parts(deck)))
    assert [(each.place, each.text) for each in source.passages] == [
        ("slide 1", "Review"),
        ("slide 3", "Sales fell"),
    ]
    assert (source.card.title, source.card.date) == ("Review", "")
    assert "left out: 2." in source.warning


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("circleNumDbPlain", "Sound\nDig", [(1, "Sound"), (2, "Dig")]),
        ("alphaLcParenR", "Sound\nDig", [(0, "a) Sound"), (0, "b) Dig")]),
        ("romanUcPeriod", "Sound\nDig", [(0, "I) Sound"), (0, "II) Dig")]),
        ("", "1. Sound\n2. Dig", [(1, "Sound"), (2, "Dig")]),
    ],
)
def test_other_markers(kind, text, expected):
    deck, slide = deck_with(TITLE_AND_BODY)
    slide.placeholders[1].text = text
    for paragraph in slide.placeholders[1].text_frame.paragraphs if kind else ():
        etree.SubElement(paragraph._p.get_or_add_pPr(), f"{{{DRAWING}}}buAutoNum", type=kind)
    assert [(each.step, each.text) for each in passages(parts(deck))] == expected


def test_charts_keep_dates_formats_units_and_outer_categories():
    deck, slide = deck_with(BLANK)
    shares = CategoryChartData(number_format="0%")
    shares.categories = [datetime.date(2024, 1, 1)]
    shares.add_series("Timber", [0.55])
    chart = slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 10, 10, shares).chart
    chart.value_axis.axis_title.text_frame.text = "of cargo"
    chart.category_axis.axis_title.text_frame.text = "Month"
    sales = CategoryChartData()
    for year in map(sales.add_category, ("2023", "2024")):
        year.add_sub_category("H1")
        year.add_sub_category("H2")
    sales.add_series("Sales", [1, 2, 3, 400])
    slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 20, 10, 10, sales)
    assert led(deck) == [
        ("Month | Timber (of cargo)", "2024-01-01 | 55%"),
        *(("| Sales", row) for row in ("2023 H1 | 1", "2023 H2 | 2", "2024 H1 | 3", "2024 H2 | 400")),
    ]


@pytest.mark.parametrize("has_header", [True, False])
def test_merged_cells_are_filled_and_pairs_may_have_no_header(has_header):
    deck, slide = deck_with(BLANK)
    table = slide.shapes.add_table(3, 2, 0, 0, 10, 10).table
    table.first_row = has_header
    for cell, text in zip(table.iter_cells(), ["Quay", "Fee", "North", "9", "", "4"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert led(deck)[-1] == ("Quay | Fee" if has_header else "", "North | 4")
