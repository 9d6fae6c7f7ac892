"""Writing a candidate as a person would."""

from typing import Any

from qclust.text.analysis import Analysis
from qclust.text.grammar import lexicon
from qclust.text.languages import CODES, lower_case, stop_words
from qclust.text.subjects import subjects
from qclust.text.tokens import SEAM_MARK

LONGEST_ACRONYM = 4  # letters; a longer word in capitals is shouted


def spell(candidate: Any, text: Analysis) -> str:
    """A phrase as it is usually written, but not shouted, and with its first word in dictionary form."""
    _, kept, writers, _, _, subject, _ = candidate.item()
    if subject >= 0:
        return subjects(True).names[subject]
    string, starts, ends, spellings = text.tokens.text, text.tokens.starts, text.tokens.ends, []
    for start, end, verb, negated in kept.tolist()[:writers]:
        phrase = string[starts[start] : ends[end - 1]]
        if verb >= 0:
            word = string[starts[verb] : ends[verb]]
            phrase = f"{word} {phrase}" if verb < start else f"{phrase} {'not ' * negated}{word}"
        spellings.append(phrase)
    best = spellings[0]
    if spellings.count(best) < len(spellings):
        lowered = [form.lower() for form in spellings]
        usual = max(
            lowered, key=lambda form: lowered.count(form) / len(form) ** 3
        )  # the shortest form is the plain one
        cased = [form for form, low in zip(spellings, lowered, strict=True) if low == usual]
        best = max(
            cased, key=lambda form: cased.count(form) * (3 if form[1:].islower() else 0.5 if form.isupper() else 1)
        )
    words = best.replace(SEAM_MARK, "").split()
    language = int(text.languages[text.bounds.searchsorted(start, "right") - 1])
    if best.isupper() and any(word.isalpha() and len(word) > LONGEST_ACRONYM for word in words):
        lowered = lower_case(words, language)
        words = [word if word in stop_words(language) else capitalised(word, language) for word in lowered]
    return " ".join([lexicon(language).citation_form(words[0]), *words[1:]])


def capitalised(phrase: str, language: int) -> str:
    """With a first capital, unless the first word has a capital already, as "iPod" does."""
    if not phrase.partition(" ")[0].islower():
        return phrase
    return ("İ" if phrase[0] == "i" and CODES[language] == "tr" else phrase[0].title()) + phrase[1:]
