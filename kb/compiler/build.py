"""The whole compile, in memory: extract, plan, write what is stale, link. Nothing is published here."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import partial

from kb.compiler.extract import Extracted, extract
from kb.compiler.layout import lay_out
from kb.compiler.naming import names_in_sources
from kb.compiler.parts import Budget
from kb.compiler.plan import PagePlan, Plan, make_plan
from kb.compiler.relations import Relations
from kb.compiler.topics import Topic, find_topics
from kb.compiler.write import Drafted, draft_page
from kb.drafting.assembly import Written, cited
from kb.drafting.writer import Writer
from kb.engines.exchange import BadReply, Pending
from kb.text.digest import digest
from kb.workspace.layout import ANSWERS, SOURCES
from kb.workspace.state import PageRecord, compiled_sources, unpack_ranges

INSTRUCTIONS_CHANGED = "its edit instructions changed"
# What each entry of a record's `inputs` stands for.
_REASONS = (
    "the schema, settings or engine changed",
    "its passages changed",
    "its links changed",
    INSTRUCTIONS_CHANGED,
)


@dataclass(frozen=True)
class Job:
    digests: Mapping[str, str]  # the sources
    records: Mapping[str, PageRecord]
    present: Set[str]  # the pages on disk
    instructions: Mapping[str, Sequence[str]]  # by page
    everything: str = ""  # if set, the reason why every page is stale
    impatient: bool = False  # go on past a stage that waits for replies


@dataclass
class Build:
    records: dict[str, PageRecord] = field(default_factory=dict)  # of every page
    texts: dict[str, str] = field(default_factory=dict)  # of the stale ones
    stale: dict[str, str] = field(default_factory=dict)  # why
    replies: set[str] = field(default_factory=set)  # in use, besides those in the records
    unreadable: dict[str, str] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)  # the sources and pages that wait for replies
    notices: list[str] = field(default_factory=list)
    planned: bool = False  # false if it stopped to wait before it knew the pages

    def add(self, written: Written) -> None:
        self.records[written.record.path] = written.record
        self.texts[written.record.path] = written.text

    def note(self, subject: str, trouble: BadReply | Pending | None) -> None:
        if isinstance(trouble, Pending):
            self.waiting.append(subject)
        elif trouble:
            self.failed.append(f"{subject}: {trouble}")


def instructions_fingerprint(instructions: Sequence[str]) -> str:
    return digest(*instructions, length=6) if instructions else ""


def build(writer: Writer, job: Job) -> Build:
    # A full build reads a model's replies again. The extractive engine's outlines follow from raw alone.
    compiled = {} if job.everything and not writer.is_extractive else compiled_sources(job.records)
    stamps = {path: known[1] for path, known in compiled.items()}
    extracted = extract(writer, job.digests, stamps)
    result = Build(unreadable=extracted.unreadable, waiting=list(extracted.waiting))
    result.failed += [f"{path}: {cause}" for path, cause in extracted.failed.items()]
    if result.waiting and not job.impatient:
        return result
    relations = Relations(writer)
    topics = find_topics(
        extracted.outlines.values(), writer.settings.topics, relations, guess=not writer.is_extractive
    )
    for trouble in relations.troubles:
        result.note("comparing topics", trouble)
    if result.waiting and not job.impatient:
        return result
    result.planned = True
    result.replies = relations.replies.union(*(outline.replies for outline in extracted.outlines.values()))
    _Pages(writer, job, _plan(writer, extracted, topics), extracted, result).write()
    return result


def _plan(writer: Writer, extracted: Extracted, topics: Sequence[Topic]) -> Plan:
    def text_of(path: str) -> str:
        return " ".join(passage.text for passage in writer.library.source(path).passages)

    stamps = {path: outline.stamp for path, outline in extracted.outlines.items()}
    find_names = partial(names_in_sources, writer.workspace.root, stamps, text_of=text_of)
    # With no prompt to fit, a topic of a few pages reads better as one article that runs on.
    budget = Budget(writer.evidence_tokens * (3 if writer.is_extractive else 1), writer.evidence_tokens)
    return make_plan(extracted.outlines, topics, budget, find_names)


class _Pages:
    def __init__(self, writer: Writer, job: Job, plan: Plan, extracted: Extracted, result: Build) -> None:
        self._writer = writer
        self._job = job
        self._plan = plan
        self._extracted = extracted
        self._result = result
        self._old: dict[str, list[PageRecord]] = defaultdict(list)
        for record in job.records.values():
            if not record.path.startswith(ANSWERS):
                self._old[record.owner or record.path].append(record)
        for family in self._old.values():
            family.sort(key=lambda record: (len(record.path), record.path))
        compiled = compiled_sources(job.records)
        self._changed = {
            path
            for path in compiled.keys() | job.digests
            if compiled.get(path, [""])[0] != job.digests.get(path)
        }
        self._drafted_sources: dict[str, Drafted] = {}

    def write(self) -> None:
        result = self._result
        for path, planned in self._plan.pages.items():
            if reason := self._why_stale(planned):
                result.stale[path] = reason
            else:
                result.records |= {record.path: record for record in self._old[path]}
        stale = [self._plan.pages[path] for path in result.stale]
        if self._writer.caller.servers:  # the largest first, so that no long call or repair is left for last
            stale.sort(key=lambda page: -sum(len(each.passages) + len(each.key) for each in page.holdings))
        for pages in self._writer.each("Writing pages", stale, self._write):
            for written in pages:
                result.add(written)
        self._finish_source_pages()
        result.failed.sort()
        result.waiting.sort()

    def _inputs(self, planned: PagePlan) -> list[str]:
        instructions = instructions_fingerprint(self._job.instructions.get(planned.path, ()))
        evidence, links = self._plan.fingerprints(planned)
        if planned.kind == "source" and (outline := planned.holdings[0].outline).illustrated:
            links = digest(links, repr(self._writer.library.source(outline.path).images), length=8)
        return [self._writer.style, evidence, links, instructions]

    def _why_stale(self, planned: PagePlan) -> str:
        family = self._old.get(planned.path)
        if not family or family[0].path != planned.path:
            return "it is new"
        if self._job.everything:
            return self._job.everything
        if any(record.path not in self._job.present for record in family):
            return "it is missing"
        before, now = family[0].inputs, self._inputs(planned)
        if before == now:
            return ""
        if len(before) != len(now):
            return "work on it is pending"
        differing = [reason for reason, old, new in zip(_REASONS, before, now, strict=True) if old != new]
        if INSTRUCTIONS_CHANGED in differing:
            return INSTRUCTIONS_CHANGED
        sources = sorted(self._changed & {*family[0].uses, *(each.outline.path for each in planned.holdings)})
        return differing[0] + (
            f" ({', '.join(sources[:3])})" if sources and differing[0] != _REASONS[0] else ""
        )

    def _draft(self, planned: PagePlan) -> Drafted:
        instructions = self._job.instructions.get(planned.path, ())
        drafted = draft_page(self._writer, planned, instructions, self._old.get(planned.path, ()))
        self._result.note(planned.path, drafted.trouble)
        return drafted

    def _write(self, planned: PagePlan) -> list[Written]:
        drafted = self._draft(planned)
        if planned.kind == "source":  # laid out last, when it is known what the other pages use
            self._drafted_sources[planned.path] = drafted
            return []
        return self._recorded(
            planned, drafted, lay_out(self._plan, planned, drafted, self._writer.settings.wiki)
        )

    def _recorded(self, planned: PagePlan, drafted: Drafted, pages: list[Written]) -> list[Written]:
        main, *rest = pages
        record = main.record._replace(
            inputs=[] if drafted.trouble else self._inputs(planned), replies=drafted.replies
        )
        if planned.kind == "source":
            outline = planned.holdings[0].outline
            record = record._replace(outline=[outline.path, self._job.digests[outline.path], outline.stamp])
            if outline.path in self._extracted.failed:
                record = record._replace(inputs=[])
        return [
            Written(main.text, record),
            *(Written(text, held._replace(owner=planned.path)) for text, held in rest),
        ]

    def _finish_source_pages(self) -> None:
        result = self._result
        before = _uses_by_source([record for family in self._old.values() for record in family])
        after = _uses_by_source(list(result.records.values()))
        for path, link in self._plan.source_pages.items():
            planned = self._plan.pages[link.target]
            drafted = self._drafted_sources.pop(link.target, None)
            if drafted is None:
                if before.get(path) == after.get(path) or _blocks(before.get(path)) == _blocks(
                    after.get(path)
                ):
                    continue
                result.stale[link.target] = "other pages use other parts of it now"
                for record in self._old[link.target]:
                    del result.records[record.path]
                drafted = self._draft(planned)
            used = _blocks(after.get(path)) | {
                each.block for each in cited(drafted.draft.blocks, drafted.passages)
            }
            source = self._writer.library.source(path)
            pages = lay_out(self._plan, planned, drafted, self._writer.settings.wiki, source, used)
            for written in self._recorded(planned, drafted, pages):
                result.add(written)


def _uses_by_source(records: Sequence[PageRecord]) -> dict[str, set[str]]:
    uses = defaultdict(set)
    for record in records:
        if not record.path.startswith(SOURCES):
            for source, blocks in record.uses.items():
                uses[source].add(blocks)
    return uses


def _blocks(packed: set[str] | None) -> frozenset[int]:
    return frozenset(block for text in packed or () for run in unpack_ranges(text) for block in run)
