"""Seeded sources of about 5 kB whose topics are shared as a real collection's are: a few hubs, a long tail."""

import random
from itertools import accumulate

_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in ("a", "e", "i", "o", "u", "ar", "el", "on")]
_KINDS = ["Institute", "Valley", "Protocol", "Company", "Bridge", "Archive", "Reactor", "Council", "Harbour"]
_SENTENCES = [
    "{name} {verb} {n} {noun}s of {adjective} {other} in {year}.",
    "In {year}, the {adjective} {noun} of {name} {verb} the {other} near {friend}.",
    "{name} has not {verb} any {noun} since the {adjective} {other} of {year}.",
    "The {noun} at {name} may hold up to {n} {other}s when the {third} is {adjective}.",
    "A report on {name} found that its {noun} {verb} the {other}, the {third} and the {adjective} {fourth}.",
    "Each {adjective} {noun} that {name} {verb} weighs {n} kg and is stored with the {other} and the {third}.",
]


class Collection:
    """`size` only sets how long the tail of topics is. Topics and words follow Zipf's law."""

    def __init__(self, size: int) -> None:
        chance = random.Random(0)

        def word() -> str:
            return "".join(chance.choices(_SYLLABLES, k=chance.randint(2, 3)))

        self._words = [word() for _ in range(20_000)]
        self._word_weights = list(accumulate(1 / (rank + 10) for rank in range(len(self._words))))
        names = dict.fromkeys(f"{word().title()} {chance.choice(_KINDS)}" for _ in range(3 * size + 100))
        self.subjects, self.shared = list(names)[: size + 20], list(names)[size + 20 : 2 * size + 40]
        self._weights = list(accumulate(1 / (rank + 2) for rank in range(len(self.shared))))

    def source(self, number: int) -> str:
        chance = random.Random(number)
        subject = self.subjects[number]
        others = list(dict.fromkeys(chance.choices(self.shared, cum_weights=self._weights, k=12)))[:4]
        lead = f"{subject} is a {self._word(chance)} {self._word(chance)} founded in {chance.randint(1800, 2020)}."
        parts = [f"# {subject}", f"{lead} {self._paragraph(chance, subject, others, 7)}"]
        parts.append(self._paragraph(chance, subject, others, 8))
        for name in others:
            parts += [f"## {name}", *(self._paragraph(chance, name, [subject], 5) for _ in range(2))]
        return "\n\n".join(parts) + "\n"

    def question(self, number: int) -> str:
        return f"When was {self.subjects[number]} founded?"

    def _word(self, chance: random.Random) -> str:
        return chance.choices(self._words, cum_weights=self._word_weights)[0]

    def _paragraph(self, chance: random.Random, name: str, friends: list[str], length: int) -> str:
        def sentence() -> str:
            words = {key: self._word(chance) for key in ("noun", "other", "third", "fourth")}
            return chance.choice(_SENTENCES).format(
                name=name,
                friend=chance.choice(friends),
                verb=self._word(chance) + "ed",
                adjective=self._word(chance) + "ic",
                n=chance.randint(2, 900),
                year=chance.randint(1900, 2024),
                **words,
            )

        return " ".join(sentence() for _ in range(length))
