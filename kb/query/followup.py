"""Makes a follow-up stand alone without a model, by naming what the question before it was about."""

import re
from collections.abc import Iterable

from kb.text.words import STOPWORDS, terms

_PRONOUN = re.compile(
    r"\b(?:(?P<owner>its|their|his)|it|they|them|he|she|him|(?:that|this|those)(?: one)?(?=\W*$))\b"
    r"|それ|これ|そこ|彼女|彼ら|彼|(?P<of>その|この)",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    r"^(?:and|(?:what|how) about)\b|^では|\b(?:her|that|this|those)\b|\bthere\W*$", re.IGNORECASE
)
# What is left of "And the ferry?" without its topic.
_ONLY_A_NAME = re.compile(
    r"\W*(?:and\W*)?(?:(?:what|how) about|for|at|in)?\W*|(?:では|じゃあ)?\W*は(?:どう(?:ですか)?)?\W*",
    re.IGNORECASE,
)
_ABOUT = re.compile(r" \(about: (.*)\)$")


def with_subject(question: str, earlier: str, titles: Iterable[str]) -> str:
    """`titles` are the wiki's topics."""
    titles = sorted(titles, key=lambda title: (-len(title), title))
    named, subject = _topic_in(question, titles), _topic_in(earlier, titles)
    pronoun = _PRONOUN.search(question)
    if named and _ONLY_A_NAME.fullmatch(question.replace(named, "")):
        return earlier.replace(subject, named) if subject else f"{earlier} (about: {named})"
    if named and (
        not pronoun or named.casefold() == subject.casefold() or question.index(named) < pronoun.start()
    ):
        return question
    if pronoun and subject:
        ending = "'s" if pronoun["owner"] else "の" if pronoun["of"] else ""
        return f"{question[: pronoun.start()]}{subject}{ending}{question[pronoun.end() :]}"
    if not (pronoun or _GOES_ON.search(question) or len(terms(question)) < 2):
        return question
    if not subject and (about := _ABOUT.search(earlier)):
        subject = about[1]
    words = (word for word in earlier.rstrip("?？").split() if word.casefold() not in STOPWORDS)
    return f"{question} (about: {subject or ' '.join(words)})"


def _topic_in(text: str, titles: Iterable[str]) -> str:
    """The first of `titles` that the text names, as it is written there."""
    folded = text.casefold()
    for title in (title for title in titles if title and title.casefold() in folded):
        if found := re.search(rf"(?<![a-z0-9])(?:the )?{re.escape(title)}(?![a-z0-9])", text, re.IGNORECASE):
            return found[0]
    return ""
