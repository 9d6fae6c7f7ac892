"""Writing a phrase the way its documents do."""

import re
from collections import Counter

from qclust.text.languages import CODES, ENGLISH

_KOREAN_PARTICLE = re.compile(r"(?<=[가-힣]{2})(?:에서는?|으로|[은는이가을를의에와과])$")


def natural_form(spellings: list[str], language: int) -> str:
    """The usual one among a phrase's spellings, in sentence case unless it's a name: "Car dealers", "Mac OS X"."""
    counts = Counter(spellings)
    best = spellings[0]
    if len(counts) > 1:
        inflections = Counter(map(str.lower, spellings))
        # The shortest form is usually the plain one, and a title's capitals say less than a sentence's small letters.
        usual = max(inflections, key=lambda form: inflections[form] / len(form) ** 3)
        best = max(counts, key=lambda form: (form.lower() == usual, counts[form] * _trust(form)))
    words = best.split()
    if CODES[language] == "ko":
        words[-1] = _KOREAN_PARTICLE.sub("", words[-1])
    shouted = 5 if best.isupper() and len(words) > 1 else 7  # letters; shorter words in capitals may be acronyms
    return " ".join(word.title() if word.isupper() and len(word) >= shouted else word for word in words)


def joined(words: list[tuple[str, bool]], language: int) -> str:
    """Two words as one phrase. Each comes with whether it's a name, which in English can qualify a noun."""
    if language != ENGLISH:
        return " & ".join(word for word, _ in words)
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
