"""Writing a candidate as a person would."""

from typing import Any

from qclust.text.analysis import Analysis
from qclust.text.grammar import LONGEST_ACRONYM, NAME, lexicon
from qclust.text.languages import CODES, lower_case, stop_words
from qclust.text.subjects import subjects
from qclust.text.tokens import SEAM_MARK


def spell(candidate: Any, text: Analysis) -> str:
    """A phrase as it is usually written, but not shouted, and with its first word in dictionary form."""
    _, kept, writers, _, negated, _, subject, _ = candidate.item()
    if subject >= 0:
        return subjects(True).names[subject]
    string, starts, ends, spellings = text.tokens.text, text.tokens.starts, text.tokens.ends, []
    for start, end, verb in kept.tolist()[:writers]:
        phrase = string[starts[start] : ends[end - 1]]
        if verb >= 0:
            word = string[starts[verb] : ends[verb]]
            phrase = f"{word} {phrase}" if verb < start else f"{phrase} {'not ' * (negated > 0.5)}{word}"
        spellings.append(phrase)
    best = spellings[0]
    if spellings.count(best) < len(spellings):
        lowered = [form.lower() for form in spellings]
        usual = max(lowered, key=lambda form: lowered.count(form) / len(form) ** 3)  # the shortest is the plain form
        cased = [form for form, low in zip(spellings, lowered, strict=True) if low == usual]
        best = max(cased, key=lambda form: cased.count(form) * (1 + 4 * form[1:].islower() + (not form.isupper())))
    words = best.replace(SEAM_MARK, "").split()
    language = int(text.languages[text.bounds.searchsorted(start, "right") - 1])
    is_long = best.isupper() and any(word.isalpha() and len(word) > LONGEST_ACRONYM for word in words)
    if is_long or (best.isupper() and len(words) > 1 and NAME not in text.tag[start:end]):
        lowered = lower_case(words, language)
        words = [word if word in stop_words(language) else capitalised(word, language) for word in lowered]
    return " ".join([lexicon(language).citation_form(words[0]), *words[1:]])


def capitalised(phrase: str, language: int) -> str:
    """With a first capital, unless the first word has a capital already, as "iPod" does."""
    if not phrase.partition(" ")[0].islower():
        return phrase
    return ("İ" if phrase[0] == "i" and CODES[language] == "tr" else phrase[0].title()) + phrase[1:]
