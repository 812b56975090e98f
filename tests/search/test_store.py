from array import array
from contextlib import closing

import pytest

from kb.search.store import Entry, File, Row, Store


@pytest.mark.parametrize(
    "find",
    [lambda store: store.matching("notes", {"otter": 2}, 9), lambda store: store.similar("notes", [1], 9)],
    ids=["words", "meaning"],
)
def test_no_hit_is_lost_when_another_process_writes_during_a_search(tmp_path, monkeypatch, find):
    files = [
        File(path, "", "", [Row(Entry("notes", "", "otter"), array("f", [1]).tobytes())]) for path in "ab"
    ]
    with closing(Store.open(tmp_path, "search")) as store, closing(Store.open(tmp_path, "search")) as other:
        store.update(files)
        best = store._best

        def after_a_rewrite(*scored):
            other.update(files[:1])
            return best(*scored)

        monkeypatch.setattr(store, "_best", after_a_rewrite)
        assert [each.path for each in find(store)] == ["a", "b"]
