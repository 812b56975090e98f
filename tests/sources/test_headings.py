import pytest

from kb.sources.read import read_source


def read(name, text):
    return read_source(f"raw/{name}", text.encode())


def headed(name, text):
    return [(each.headings, each.text) for each in read(name, text).passages]


@pytest.mark.parametrize("heading", ["The fee rises in May", "Sales fell 12%", "売上は前年より大きく減った"])
def test_a_heading_with_nothing_under_it_is_a_passage(heading):
    text = f"# T\n## News\n### Old\nText.\n### {heading}\n![](a.png)\n## End\nMore."
    assert headed("a.md", text) == [(("News", "Old"), "Text."), (("News",), heading), (("End",), "More.")]


@pytest.mark.parametrize(
    "heading", ["References", "Thank you", "Version 2", "4.1 Table of contents", "参考文献"]
)
def test_a_label_is_not(heading):
    assert headed("a.md", f"# T\nText.\n## {heading}\n") == [((), "Text.")]


def test_nor_is_a_heading_above_another_or_the_title():
    text = "# The state of the port\n# What we found in May\n## Crane\nText."
    assert headed("a.md", text) == [(("What we found in May", "Crane"), "Text.")]


def test_numbered_titles_in_a_text_file_are_headings():
    text = "1. Rent\n\nPay:\n1. cash\n\n2. End\n\n2.1 Notice\n\nWrite.\n\n3. Pets\n\nNone.\n"
    assert read("lease.txt", text).card.title == "lease"
    assert headed("lease.txt", text) == [
        (("1. Rent",), "Pay:"),
        (("1. Rent",), "cash"),
        (("2. End", "2.1 Notice"), "Write."),
        (("3. Pets",), "None."),
    ]
    assert headed("a.txt", "第1章　総則\n第1条（目的）\n出張を定める。") == [
        (("第1章 総則", "第1条（目的）"), "出張を定める。")
    ]


@pytest.mark.parametrize(
    "text", ["1. Sound\n\n2. Dig\n\nDone.", "1. Sound\n\n   By boat.\n\n2. Dig\n\n   Deep."]
)
def test_a_spaced_list_has_no_headings(text):
    assert [each.step for each in read("a.txt", text).passages if each.kind == "item"] == [1, 2]
