"""Writing a phrase the way its documents do."""

import re

from qclust.text.languages import CODES

_KOREAN_PARTICLE = re.compile(r"(?<=[가-힣]{2})(?:에서는?|으로|[은는이가을를의에와과])$")


def natural_form(spellings: list[str], language: int) -> str:
    """The usual one among a phrase's spellings, in sentence case unless it's a name: "Car dealers", "Mac OS X"."""
    best = spellings[0]
    if spellings.count(best) < len(spellings):
        # The shortest form is usually the plain one, and a title's capitals say less than a sentence's small letters.
        lowered = [form.lower() for form in spellings]
        usual = max(lowered, key=lambda form: lowered.count(form) / len(form) ** 3)
        cased = [form for form, low in zip(spellings, lowered, strict=True) if low == usual]
        best = max(cased, key=lambda form: cased.count(form) * _trust(form))
    if CODES[language] == "ko":
        best = _KOREAN_PARTICLE.sub("", best)
    if best[1:].islower():
        return " ".join(best.split())
    words = best.split()
    if best.isupper() and len(words) > 1 and any(word.isalpha() and len(word) > 4 for word in words):  # shouted
        return " ".join([word.lower() if word in ("OF", "THE", "AND") else _calm(word, 4) for word in words])
    return " ".join([_calm(word, 7) for word in words])


def _calm(word: str, letters: int) -> str:
    """A word in capitals is an acronym, unless it has so many letters."""
    return word.title() if len(word) >= letters and word.isupper() and word.replace("-", "").isalpha() else word


def joined(words: list[tuple[str, bool]]) -> str:
    """Two English words as one phrase. Each comes with whether it's a name, which can qualify a noun."""
    names = [word for word, is_name in words if is_name]
    nouns = [word.lower() if word.istitle() else word for word, is_name in words if not is_name]
    return (" " if names and nouns else " and ").join(names + nouns)


def capitalised(phrase: str, language: int) -> str:
    """With a first capital, unless the first word has its own idea, as "iPod" does."""
    if not phrase.partition(" ")[0].islower():
        return phrase
    return ("İ" if phrase[0] == "i" and CODES[language] == "tr" else phrase[0].title()) + phrase[1:]


def _trust(form: str) -> float:
    return 3 if form[1:].islower() else 0.5 if form.isupper() else 1
