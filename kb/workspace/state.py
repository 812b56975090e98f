"""The tracked record of sources and pages: a line each, so that git can merge two teammates' by union."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from kb.workspace.layout import is_generated, read_text

SOURCE_RECORDS = ".kb/sources.jsonl"
PAGE_RECORDS = ".kb/pages"
# In sixteen files, so that one changed page is a small commit in a large wiki.
SHARDS = tuple(f"{PAGE_RECORDS}/{digit:x}.jsonl" for digit in range(16))


class PageRecord(NamedTuple):
    path: str
    hashes: list[str]  # of each text that kb wrote here: the compiled one first, then a checked edit
    title: str
    description: str
    owner: str  # the page that this one was split from, or ""
    inputs: list[str]  # fingerprints of what it was made from; none while work on it is pending
    uses: dict[str, str]  # the blocks that it cites, such as "3-7,9", by source
    replies: list[str]
    outline: list[str]  # on a source page: the source's path, its digest, and that of its topics
    related: list[str]  # on an answer: the pages that link to it


def load_sources(root: Path) -> dict[str, list[str]]:
    """The accepted digests by path. A merge can leave more than one."""
    accepted = defaultdict(list)
    for row in _rows(read_text(root, SOURCE_RECORDS) or ""):
        if len(row) == 2 and isinstance(row[0], str) and row[0].startswith("raw/"):
            accepted[row[0]].append(str(row[1]))
    return dict(accepted)


def dump_sources(accepted: Mapping[str, list[str]]) -> str:
    return _dump([path, each] for path in sorted(accepted) for each in accepted[path])


def load_pages(root: Path) -> dict[str, PageRecord]:
    return parse_pages(read_text(root, shard) or "" for shard in SHARDS)


def parse_pages(shards: Iterable[str]) -> dict[str, PageRecord]:
    records: dict[str, PageRecord] = {}
    for record in chain.from_iterable(map(_page_rows, shards)):
        if (twin := records.get(record.path)) and twin != record:
            # Both sides of a merge wrote it. Either text is kb's, and neither is up to date.
            hashes = ["", *twin.hashes, *record.hashes]
            record = record._replace(hashes=hashes, inputs=[], replies=twin.replies + record.replies)
        records[record.path] = record
    return records


@lru_cache(maxsize=len(SHARDS))
def _page_rows(shard: str) -> list[PageRecord]:
    """One write reads the same records several times: from git, to plan, and to publish."""
    shape = [str, list, str, str, str, list, dict, list, list, list]
    rows: list[Any] = _rows(shard)
    records = (PageRecord(*row) for row in rows if list(map(type, row)) == shape)
    return [record for record in records if is_generated(record.path)]


def compiled_sources(records: Mapping[str, PageRecord]) -> dict[str, list[str]]:
    """For each source in the wiki, its digest and its outline's stamp."""
    return {record.outline[0]: record.outline[1:] for record in records.values() if len(record.outline) == 3}


def dump_pages(
    records: Mapping[str, PageRecord], changed: Iterable[str] | None = None
) -> dict[str, str | None]:
    """The shards that hold the `changed` paths, or all of them."""
    rows: dict[str, list[PageRecord]] = {
        shard: [] for shard in (SHARDS if changed is None else map(_shard, changed))
    }
    for path in sorted(records):
        if (shard := _shard(path)) in rows:
            rows[shard].append(records[path])
    return {shard: _dump(held) or None for shard, held in rows.items()}


def _shard(path: str) -> str:
    return SHARDS[crc32(path.encode("utf-8", "replace")) % len(SHARDS)]


def _dump(rows: Iterable[object]) -> str:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    return "".join(f"{encode(row)}\n" for row in rows)


def _rows(text: str) -> list[list[object]]:
    """Whatever is no row, such as a conflict marker, is passed over: its page is then stale."""
    lines = [line for line in text.split("\n") if line.startswith("[")]
    try:
        return [row for row in json.loads(f"[{','.join(lines)}]") if isinstance(row, list)]
    except ValueError:
        return [row for line in lines for row in _rows(line)] if len(lines) > 1 else []


def pack_ranges(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)


def unpack_ranges(text: str) -> list[range]:
    runs = (run.split("-") for run in text.split(","))
    return [range(int(run[0]), int(run[-1]) + 1) for run in runs if all(end.isdecimal() for end in run)]
