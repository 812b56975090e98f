"""How often a short extractive answer holds the gold answer, and how often an off-topic question is refused.

python -m bench.retrieval DATA_DIR [--only NAME] [--embeddings MODEL]
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kb.compiler.build import Job, build
from kb.drafting.writer import Writer
from kb.engines.extractive.answer import answer
from kb.engines.model import Brief
from kb.search.embeddings import Embedder, local_embedder
from kb.search.index import Index
from kb.search.retrieval import retrieve, retrieve_statements
from kb.sources.corpus import Corpus
from kb.workspace.workspace import Workspace

CORPORA = ("squad_en", "jsquad_ja", "hotpotqa")
EVIDENCE_TOKENS = 1800
ANSWER_CHARS = 600


@contextmanager
def compiled(documents: list[Path], embed: Embedder | None) -> Iterator[Index]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "raw").mkdir()
        for document in documents:
            shutil.copy(document, root / "raw")
        with closing(Corpus(root)) as corpus, closing(Index(root, corpus, embed)) as index:
            with Writer(Workspace(root), corpus) as writer:
                pages = build(writer, Job(corpus.scan(), {}, set(), {})).texts
            with index.staged(pages):
                yield index


def answer_text(index: Index, question: str, wiki_only: bool = False) -> str:
    found = (retrieve_statements if wiki_only else retrieve)(index, question, EVIDENCE_TOKENS)
    sources = (index.source(passage.source) for passage in found.passages)
    cards = {source.path: source.card for source in sources if source}
    draft = answer(Brief("answer", question, found.passages, cards, weights=found.weights))
    return " ".join(statement.text for block in draft.blocks for statement in block.statements)


def percent(outcomes: list[bool]) -> str:
    return f"{100 * sum(outcomes) / len(outcomes):.1f}%"


def measure(folder: Path, embed: Embedder | None) -> dict[str, str]:
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_bytes().splitlines()]
    documents = sorted((folder / "docs").iterdir())
    figures = {}
    with compiled(documents, embed) as index:
        for name, wiki_only in (("recall", False), ("wiki only", True)):
            texts = [answer_text(index, each["question"], wiki_only) for each in questions]
            hits = [
                any(gold.lower() in text[:ANSWER_CHARS].lower() for gold in each["answers"])
                for each, text in zip(questions, texts, strict=True)
            ]
            figures[name] = f"{percent(hits)} (odd rows {percent(hits[1::2])})"
            figures[f"{name}, refused"] = percent([not text for text in texts])
    kept = {document.name for document in documents[::2]}
    elsewhere = [each for each in questions if kept.isdisjoint(each.get("docs") or [each["doc"]])]
    with compiled(documents[::2], embed) as index:
        refusals = [not answer_text(index, each["question"]) for each in elsewhere]
    return figures | {"refused without their documents": f"{percent(refusals)} of {len(refusals)}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=CORPORA)
    parser.add_argument("--embeddings", metavar="MODEL")
    options = parser.parse_args()
    embed = local_embedder(options.embeddings) if options.embeddings else None
    for name in [options.only] if options.only else CORPORA:
        for figure, value in measure(options.data / "corpora" / name, embed).items():
            print(f"{name}: {figure}: {value}", flush=True)


if __name__ == "__main__":
    main()
