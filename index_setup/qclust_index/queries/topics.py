"""A topic's query: a few weighted words, whose weights in a match must reach a threshold. No statistics are used."""

import numpy as np
from scipy.sparse import csr_array

from qclust import Options
from qclust.text import languages
from qclust.text.analysis import analyse
from qclust_index.engine import Json
from qclust_index.queries.dsl import any_of, weighted
from qclust_index.queries.vocabulary import Rule, Term, Vocabulary, words_in
from qclust_index.queries.weights import Model, fit

MIN_FORM_SHARE = 0.25  # a form of a word gets a clause if it has this share of its stem's uses, or the most


def topic_rules(vocabulary: Vocabulary, clusters: list[np.ndarray], options: Options, budget: int) -> dict[int, Rule]:
    features = _features(vocabulary, options)
    if not features:
        return {}
    costs = np.array([len(forms) for forms in features])
    spelled = (np.ones(costs.sum(), bool), np.concatenate(features), np.cumsum([0, *costs]))
    holds = vocabulary.holds @ csr_array(spelled, shape=(len(features), len(vocabulary.terms))).T
    models = fit(holds.tocsc().astype(np.int32), costs, clusters, budget)

    def query(model: Model, first: int | None = None) -> Json:
        words = (any_of([vocabulary.terms[form].query() for form in features[each]]) for each in model.features[:first])
        return weighted(zip(words, model.weights[:first].tolist(), strict=True), model.threshold)

    rules = {}
    for place, model in models.items():
        claim, rivals = query(model), [query(models[rival], models[rival].core) for rival in model.rivals]
        rules[place] = Rule({"bool": {"must": claim, "must_not": rivals}} if rivals else claim, claim, model.matched)
    return rules


def _features(vocabulary: Vocabulary, options: Options) -> list[list[int]]:
    """The terms that recur, grouped by stem, so that a word counts once whether or not the engine stems it."""
    frequency = vocabulary.holds.sum(axis=0).tolist()
    recurring = {number: term for number, term in enumerate(vocabulary.terms) if frequency[number] > 1}
    words = sorted({term.text for term in recurring.values() if term.target.analyzed})
    barred = [word for text in options.stop_words for chunk in text.split() for word in words_in(chunk)]
    stem = _stems(words + barred, options.language)
    barred_stems = {stem[word] for word in barred}
    forms: dict[Term, list[int]] = {}
    for number, (target, text) in recurring.items():
        forms.setdefault(Term(target, stem[text] if target.analyzed else text), []).append(number)

    def usual(numbers: list[int]) -> list[int]:
        uses = [frequency[number] for number in numbers]
        enough = min(MIN_FORM_SHARE * sum(uses), max(uses))
        return [number for number in numbers if frequency[number] >= enough]

    return [usual(numbers) for term, numbers in forms.items() if term.text not in barred_stems]


def _stems(words: list[str], code: str | None) -> dict[str, str]:
    if not words:
        return {}
    (language,) = analyse([[" ".join(words)]], Options(language=code)).languages
    return dict(zip(words, languages.stems(languages.lower_case(words, language), language), strict=True))
