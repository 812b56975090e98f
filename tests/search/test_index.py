import subprocess
import sys

import pytest

TOPIC = "wiki/topics/winch.md"


def paths(index, query, limit=10):
    return [hit.path for hit in index.search(query, limit)]


@pytest.mark.parametrize(
    ("query", "path", "line"),
    [
        ("greasing drums", "raw/winch.md", 5),
        ("CAFE", "raw/tower.md", 3),
        ("c++", "raw/tower.md", 5),
        ("岬", "raw/bell.md", 3),
        ('"bees" NOT (x* ^title: NEAR', "raw/venn.md", 3),
    ],
)
def test_finds_the_sentence(wiki, query, path, line):
    best = wiki.index.search(query)[0]
    assert (best.path, best.line) == (path, line)


@pytest.mark.parametrize("query", ["", '"', "*", "zeppelin", "\0\ud800"])
def test_finds_nothing(wiki, query):
    assert wiki.index.search(query) == []


def test_finds_notes_answers_and_keep_blocks_but_not_the_index_or_log(wiki):
    files = ["wiki/notes/a.md", "wiki/answers/a.md", "wiki/index.md", "wiki/log.md"]
    kept = "# Winch\n\n<!-- kb:keep -->\nOtters visit.\n<!-- /kb:keep -->\n"
    wiki.change(dict.fromkeys(files, "# A\n\nOtters visit.\n") | {TOPIC: kept})
    hits = {(hit.path, hit.text, hit.line) for hit in wiki.index.search("otter")}
    assert hits == {
        (files[0], "Otters visit.", 3),
        (files[1], "Otters visit.", 3),
        (TOPIC, "Otters visit.", 4),
    }


def test_a_pages_name_finds_that_page_first(wiki):
    wiki.change({TOPIC: "# Slip winch\n\nStrong.\n", "wiki/notes/Empty idea.md": ""})
    assert paths(wiki.index, "slip winch", 1) == [TOPIC]
    assert paths(wiki.index, "empty idea") == ["wiki/notes/Empty idea.md"]


def test_refresh_follows_edits_and_deletions_and_skips_what_is_unreadable(wiki):
    wiki.change({TOPIC: "Otters.\n", "raw/broken.pdf": "no"})
    (wiki.root / "raw/venn.md").unlink()
    wiki.change({TOPIC: "Herons.\n", "raw/tower.md": "Herons nest.\n"})
    assert sorted(paths(wiki.index, "herons")) == ["raw/tower.md", TOPIC]
    assert paths(wiki.index, "otters bees metres") == []


def test_staged_pages_are_private_and_pass(wiki):
    wiki.change({TOPIC: "Otters.\n"})
    with pytest.raises(KeyError), wiki.index.staged({TOPIC: None, "wiki/topics/new.md": "Otters swim.\n"}):
        wiki.change({"wiki/notes/n.md": "Herons.\n"})
        assert paths(wiki.index, "otters") == ["wiki/topics/new.md"]
        assert paths(wiki.open(), "otters") == [TOPIC]
        raise KeyError
    assert paths(wiki.index, "otters") == [TOPIC]


def test_ties_do_not_depend_on_the_order_of_arrival(wiki):
    for number in reversed(range(30)):
        wiki.change({f"raw/same/{number:02}.md": "# Same\n\nOtters visit.\n"})
    assert paths(wiki.index, "otters", 2) == ["raw/same/00.md", "raw/same/01.md"]


def test_processes_may_build_the_index_at_once(wiki):
    wiki.write({f"wiki/notes/{number}.md": f"Otter {number}.\n" for number in range(300)})
    script = (
        "import pathlib, sys; from kb.search.index import Index; from kb.sources.corpus import Corpus\n"
        "root = pathlib.Path(sys.argv[1]); print(len(Index(root, Corpus(root)).search('otter', 999)))"
    )
    running = [
        subprocess.Popen([sys.executable, "-c", script, wiki.root], stdout=subprocess.PIPE) for _ in "ab"
    ]
    assert [int(each.communicate()[0]) for each in running] == [300, 300]


class Synonyms:
    name = "toy"

    def __init__(self):
        self.seen = []

    def __call__(self, texts):
        self.seen += texts
        meanings = (("bees", "apiary"), ("Grease", "lubricant"))
        return [[float(any(word in text for word in words)) for words in meanings] for text in texts]


def test_embeddings_find_other_words_and_are_made_once(wiki):
    assert paths(wiki.index, "apiary") == []
    assert paths(wiki.open(Synonyms()), "apiary") == ["raw/venn.md"]
    again = Synonyms()
    (wiki.root / "raw/venn.md").rename(wiki.root / "raw/orla.md")
    assert paths(wiki.open(again), "lubricant bees")[0] == "raw/orla.md"
    assert again.seen == ["lubricant bees"]
