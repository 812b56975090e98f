import io
import zipfile

import pptx
from lxml import etree
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from kb.sources.read import read_source
from tests.support.files import zipped

TITLE_AND_BODY, BLANK = 1, 6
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
