"""`kb query`: answer with whatever engine is at hand, and remember the question."""

from collections.abc import Sequence
from dataclasses import replace

from kb.drafting.writer import Writer
from kb.engines.exchange import BadReply, Pending
from kb.errors import KbError
from kb.query.answering import Answered, answer, raw_brief, wiki_brief
from kb.query.history import Errand, add_errand, drop_errand
from kb.search.index import Index
from kb.session import Session
from kb.text.words import STOPWORDS, terms

_TURNS = 3
_POINTERS = (
    "it",
    "its",
    "they",
    "them",
    "their",
    "he",
    "his",
    "she",
    "her",
    "that",
    "this",
    "those",
    "there",
)
_JAPANESE_POINTERS = ("それ", "その", "これ", "この", "そこ", "彼", "では")


def attempt(
    writer: Writer, index: Index, question: str, *, wiki_only: bool, by_quotes: bool = False
) -> Answered:
    if not wiki_only:
        return answer(writer, raw_brief(writer, index, question), by_quotes=by_quotes)
    brief, footnotes = wiki_brief(writer, index, question)
    return replace(answer(writer, brief, by_quotes=by_quotes), footnotes=footnotes)


def ask(session: Session, question: str, *, wiki_only: bool = False, to_file: bool = False) -> Answered:
    writer, index = session.writer(), session.index()
    errand = Errand("wiki-only" if wiki_only else "question", question)
    try:
        answered = attempt(writer, index, question, wiki_only=wiki_only)
    except Pending:
        if writer.is_agent:
            add_errand(session.root, errand)
            if to_file:
                raise Pending(f"The answer waits for a reply. {writer.how_to_get_replies()}") from None
        session.notify(f"This answer is made of quotes. {writer.how_to_get_replies()}")
        return attempt(writer, index, question, wiki_only=wiki_only, by_quotes=True)
    except BadReply as error:
        raise KbError(f"The model gave no usable answer: {error}. Ask again, or try another model.") from None
    drop_errand(session.root, errand)
    return answered


def standalone(session: Session, turns: Sequence[tuple[str, str]], question: str) -> str:
    """A follow-up to the (question, answer) `turns`, as a question that needs none of them."""
    if not turns:
        return question
    writer = session.writer()
    if writer.has_model and not writer.is_extractive:
        try:
            return writer.prompted.standalone(
                [(asked, said[:600]) for asked, said in turns[-_TURNS:]], question
            )
        except BadReply:
            pass
    words = [word.strip("?.,!") for word in question.casefold().split()]
    points_back = any(word in _POINTERS for word in words) or any(
        word in question for word in _JAPANESE_POINTERS
    )
    if not (points_back or words[0] == "and" or words[1:2] == ["about"] or len(terms(question)) < 2):
        return question
    earlier = turns[-1][0]
    # Without a model, name what the earlier question was about, once.
    subject = earlier.rpartition(" (about: ")[2].removesuffix(")") if " (about: " in earlier else earlier
    subject = " ".join(word for word in subject.rstrip("?？").split() if word.casefold() not in STOPWORDS)
    return f"{question} (about: {subject})"
