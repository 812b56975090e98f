"""Reads real files of each format, and times large texts: python -m bench.formats DATA_DIR"""

import json
import sys
import tempfile
import time
import unicodedata
from collections.abc import Callable
from pathlib import Path

from kb.sources.corpus import Corpus
from kb.sources.read import UnreadableSource, read_source

SENTENCE = "The crane at berth {0} lifts up to {0} tonnes, as the *survey* of Dr. Ames found. "
LARGE_TEXTS = {
    "paragraphs.md": SENTENCE * 4 + "\n\n",
    "one-line.md": SENTENCE,
    "one-line.txt": "岸壁{0}のクレーンは最大{0}トンを吊り上げる。",
    "paragraphs.rst": SENTENCE * 4 + "\n\n",
    "rows.csv": "berth {0},North Quay,{0},lifts containers and timber\n",
}


def squeeze(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def faults(file: Path, expected: dict) -> list[str]:
    """Judged on what a prompt would show: the card, and passages with their headings and lead-ins."""
    try:
        source = read_source(f"raw/{file.name}", file.read_bytes())
    except UnreadableSource as error:
        return [] if expected.get("no_text_layer") and "scanned" in str(error) else [str(error)]
    if expected.get("no_text_layer"):
        return ["was not refused"]
    context = [part for passage in source.passages for part in (*passage.headings, passage.lead_in)]
    text = squeeze(
        "".join([source.card.describe(), *(passage.text for passage in source.passages), *context])
    )
    return [f"lacks {wanted!r}" for wanted in expected["contains"] if squeeze(wanted) not in text] + [
        f"keeps {unwanted!r}" for unwanted in expected.get("boilerplate", []) if squeeze(unwanted) in text
    ]


def repeated(template: str, size: int) -> bytes:
    count = size // len(template.format(10_000).encode())
    return "".join(template.format(number) for number in range(10_000, 10_000 + count)).encode()


def seconds(action: Callable[..., object], *arguments: object) -> str:
    """Processor time, which other work on the machine disturbs less than it does the clock."""
    start = time.process_time()
    action(*arguments)
    return f"{time.process_time() - start:.2f} s"


def time_corpus(root: Path) -> None:
    def read_thousand() -> None:
        corpus = Corpus(root)
        for path in corpus.scan():
            corpus.source(path)
        corpus.close()

    (root / "raw").mkdir()
    text = repeated("## Berth {0}\n\n" + (SENTENCE * 4 + "\n\n") * 2 + "- depth {0}\n- width {0}\n\n", 5500)
    for number in range(10_000):
        if number == 1000:
            print(f"1,000 sources of {len(text):,} bytes: cold {seconds(read_thousand)},", end=" ")
            print(f"warm {seconds(read_thousand)}")
        (root / f"raw/{number}.md").write_bytes(text)
    time.sleep(0.1)  # files written just now are hashed on every scan
    print(f"scan of 10,000 files: cold {seconds(Corpus(root).scan)}, warm {seconds(Corpus(root).scan)}")


def main(data: Path) -> int:
    expected = json.loads((data / "formats/expected.json").read_text("utf-8"))["files"]
    results = {name: faults(data / "formats" / name, wanted) for name, wanted in expected.items()}
    for name, found in results.items():
        print(f"{name}: {'; '.join(found) or 'ok'}")
    print(f"{sum(not found for found in results.values())} of {len(results)} files read as expected")
    for name, template in LARGE_TEXTS.items():
        times = [seconds(read_source, f"raw/{name}", repeated(template, size)) for size in (10**6, 5 * 10**6)]
        print(f"{name}: 1 MB {times[0]}, 5 MB {times[1]}")
    with tempfile.TemporaryDirectory() as folder:
        time_corpus(Path(folder))
    return int(any(results.values()))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
