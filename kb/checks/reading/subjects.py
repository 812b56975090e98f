"""What a sentence is about, as far as word order tells."""

from kb.checks.reading.passages import Text
from kb.checks.reading.tokens import Token
from kb.checks.reading.vocabulary import is_past

_AUXILIARIES = frozenset("is are was were has have had can will does do did".split())  # noqa: SIM905
_DETERMINERS = frozenset({"the", "a", "its", "his", "her", "their", "each", "this", "these", "that"})
_PRONOUNS = (
    "it",
    "its",
    "he",
    "his",
    "she",
    "her",
    "they",
    "their",
    "this",
    "these",
    "その",
    "これ",
    "それ",
    "この",
)
_RELATIVES = frozenset({"which", "who", "whose", "that", "where"})


def subject_of(text: Text, sentence: range) -> range:
    """Empty if there is none to be seen, as with a pronoun."""
    tokens = text.tokens
    for at in sentence:
        if tokens[at].key in ("は", "が") and at > sentence.start:
            return range(text.clause(at - 1).start, at)
    for at in sentence:
        opens = tokens[at].opens or (
            tokens[at].key in _DETERMINERS and tokens[at - 1].figure
        )  # "In 1887 the"
        if opens and (found := _phrase_from(text, at)):
            stop = found.stop  # "the length of the crane" is about the crane
            return (_phrase_from(text, stop + 1) if tokens[stop].key == "of" else None) or found
        if opens and tokens[at].key in _PRONOUNS:
            break
    return range(0)


def subjects_at(text: Text, position: int) -> list[range]:
    """What a token may be said of: the sentence's subject, and those of later clauses up to its own."""
    sentence, tokens = text.sentence(position), text.tokens
    found = [subject_of(text, sentence)]
    if tokens[found[0].stop].key in ("は", "が") and position < found[0].start - 3:
        return [range(0)]  # an earlier clause, which leaves its subject unsaid
    for at in range(max(sentence.start + 1, found[0].stop), position + 1):
        is_participle = tokens[at].opens and is_past(tokens[at].text)  # "the Trust, founded in 1884"
        if (tokens[at].key in _RELATIVES or is_participle) and (last := text.next_content(at, -1)):
            found.append(range(last - bool(is_part_of_name(text, last)), last + 1))
        elif tokens[at].key in ("は", "が"):
            found.append(range(text.clause(at - 1).start, at))
        elif (
            tokens[at].opens or tokens[at - 1].key in ("and", "but", "while", "whereas", "because")
        ) and _may_be_subject(text, at):
            found.append(_phrase_from(text, at))
    return [found[0], *filter(None, found[1:])]


def is_part_of_name(text: Text, position: int) -> bool:
    """Whether a figure is part of a name, as in "Berth 2"."""
    token, before = text.tokens[position], text.tokens[position - 1]
    figure = token.figure
    if not figure or figure.unit or figure.date or figure.is_year or figure.spelled:
        return False
    return before.kind == "name" and not before.header and not token.opens


def refers_back(text: Text) -> bool:
    return text.tokens[1].key in _PRONOUNS


def _may_be_subject(text: Text, start: int) -> bool:
    """As "and fishing boats move" is, and "and weighs 40 t" is not."""
    first, second = text.tokens[start : start + 2]
    if first.key in _DETERMINERS or first.kind in ("name", "identifier"):
        return True
    if first.kind != "word" or is_past(first.text):
        return False
    return second.kind == "word" or second.key in _AUXILIARIES


def _phrase_from(text: Text, start: int) -> range:
    tokens = text.tokens
    start += tokens[start].key in _DETERMINERS
    stop = start
    while tokens[stop].weight and tokens[stop].kind != "letter" and (stop == start or not tokens[stop].opens):
        stop += 1
    if tokens[stop].key not in _AUXILIARIES and not tokens[stop].mark:
        ends = (
            at for at in range(start + 1, stop) if _ends_subject(tokens[at]) and not is_part_of_name(text, at)
        )
        stop = next(ends, stop)
    return range(start, stop)


def _ends_subject(token: Token) -> bool:
    return bool(token.figure) or (token.kind == "word" and (token.text.endswith("s") or is_past(token.text)))
