"""The labeller's rules, each on a small example. Clusters are given here, so that only their naming is on trial."""

import numpy as np
import pytest

import qclust
from qclust.hierarchy.extraction import Group
from qclust.labels.descriptiveness import count_terms
from qclust.labels.naming import Labeller, Shown
from qclust.labels.scoring import weigh
from qclust.labels.wording import spell
from qclust.text.analysis import analyse
from qclust.topics.cut import topic_rule
from qclust.topics.features import vectorise
from support.jaguars import CATS, JAGUAR

THINGS = """Volcano erupts|Chess opening|Wool socks|Tax refund|Garden hose|Piano tuning|Bus timetable|Dental floss
Museum tickets|Roof tiles|Yoga mat|Olive oil|Ski lift|Bee hive|Paper clip|Tin whistle|Wax candle|Oak barrel
Ferry crossing|Silk scarf|Brass hinge|Clay pot|Wind chime|Sand dune|Ink stain|Rope bridge|Salt mine|Fog horn
Hay bale|Ice cube|Jam jar|Key ring"""
FILLER = THINGS.replace("\n", "|").split("|")
ASIDES = ["and so on", "as before", "once more", "if at all", "by the way", "all the same", "for now", "or not"]


def prepared(clusters, others=FILLER[:6], shown=Shown.NAMED, **given):
    """The groups, and their labeller. A cluster is a list of texts, of which some may be inner clusters."""
    texts = []

    def group(items):
        first, children = len(texts), []
        for item in items:
            texts.append(item) if isinstance(item, str) else children.append(group(item))
        return Group(np.arange(first, len(texts)), children)

    groups, options = list(map(group, clusters)), qclust.Options.parse(given)
    text = analyse([(each,) for each in [*texts, *others]], options)
    features, copies = vectorise(text, options, None, None), np.ones(len(text.languages), np.intp)
    shown = Shown.ALL if options.cuts_top_level() else shown
    return groups, Labeller(text, features, copies, topic_rule(options), options, shown)


def named(*clusters, **given):
    groups, labeller = prepared(clusters, **given)
    return labeller.label(groups)


def labels(*clusters, **given):
    return [found.label for found in named(*clusters, **given)]


def saying(text, count=4):
    """Hits that share this text and nothing else."""
    return [f"{text}; {aside}" for aside in ASIDES[:count]]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Bank of England", "Bank of England"),
        ("Elton John", "Elton John"),
        ("Bora Bora", "Bora Bora"),
        ("a T-shirt", "T-shirt"),
        ("high-speed trains", "High-speed trains"),
        ("sports cars", "Sports cars"),
        ("Windows 11", "Windows 11"),
        ("Vitamin C", "Vitamin C"),
        ("IT support", "IT support"),
        ("machine learning", "Machine learning"),
        ("Billing", "Billing"),
        ("transfer has failed", "Transfer failed"),
        ("my parcel has still not arrived", "Parcel not arrived"),
        ("how to change my PIN", "Change PIN"),
        ("we top up", "Top up"),
        ("COVID-19", "COVID-19"),
        ("NASA", "NASA"),
        ("BIRD FLU", "Bird Flu"),
        ("rain  forest", "Rain forest"),
        ("rain\r\nforest", "Rain forest"),
        ("BANK OF ENGLAND", "Bank of England"),
        ("the iPod", "iPod"),
    ],
)
def test_a_label_is_a_whole_name_in_its_usual_form(text, label):
    assert labels(saying(text)) == [label]


@pytest.mark.parametrize(
    "text", ["it was performed", "very quickly", "so beautiful", "@kim_lee", "a3f9c27e41b8", "1984", "128GB"]
)
def test_verbs_modifiers_handles_codes_and_numbers_are_no_names(text):
    assert labels(saying(text)) == []


@pytest.mark.parametrize(
    ("texts", "label"),
    [
        (["the economy grew by half", "the economy grew by more", "an economy grew by far"], "Economy"),
        (["the economy grew fast", "the economy grew wildly", "an economy grew tenfold"], "Economy"),
        (["the lake is located in Peru", "a lake is located in Chad", "this lake is located in Fiji"], "Lake"),
        (["fields slope, so", "fields slope, or", "fields slope, as", "the fields"], "Fields"),
        (["web based mail", "cloud based mail", "text based mail", "his mail"], "Mail"),
        (["Kim's running shoes", "Joe's running shoes", "Ann's running shoes"], "Running shoes"),
        (["we devour pizza", "they devour pizza", "you devour pizza"], "Pizza"),
        (["Dog dogs, a", "Dog dogs, so", "Dog dogs, or", "a dog", "the dog", "my dog"], "Dog"),
    ],
)
def test_neighbouring_words_that_make_no_name_are_left_out(texts, label):
    assert labels(texts) == [label]


@pytest.mark.parametrize(
    "texts",
    [
        ["half-life", "still-life", "shelf-life"],
        ["life-boat", "life-span", "life-style"],
        ["60 litres", "45 litres", "90 litres"],
        ["web based mail", "cloud based mail", "text based mail"],
        [f"{first}, {second} - Daily Planet" for first, second in zip(FILLER[6:9], FILLER[9:12], strict=True)],
    ],
)
def test_part_of_a_word_or_phrase_a_unit_and_a_sites_name_are_no_labels(texts):
    assert labels(texts) == []


@pytest.mark.parametrize(
    ("language", "texts", "label"),
    [
        ("de", ["mit den Pferden", "bei den Pferden", "von den Pferden"], "Pferd"),
        ("de", ["bislang der Hafen", "der Hafen, bislang", "bislang ein Hafen"], "Hafen"),
        ("de", ["im russischen Reich", "des russischen Reichs", "das Reich"], "Reich"),
        ("fr", ["un drap housse", "le drap housse", "ce drap housse"], "Drap housse"),
        ("fr", ["un vin blanc", "le vin blanc", "ce vin blanc"], "Vin blanc"),
        ("fr", ["drap, blanc coton", "nappe, blanc coton", "robe, blanc coton", "du coton"], "Coton"),
        ("fr", ["une machine à laver", "la machine à café", "cette machine"], "Machine"),
        ("es", ["el mar", "un mar", "este mar"], "Mar"),
        ("es", ["el pago no fue aceptado", "un pago no fue aceptado", "mi pago no fue aceptado"], "Pago"),
        ("ru", ["мой личный кабинет", "в личном кабинете", "из личного кабинета"], "Кабинет"),
        ("tr", ["bu kitabı", "o kitabı", "şu kitabı"], "Kitap"),
        ("tr", ["bu iklim değişikliği", "o iklim değişikliği", "ve iklim değişikliği"], "İklim değişikliği"),
    ],
)
def test_other_languages_get_their_citation_form(language, texts, label):
    assert labels(texts, language=language) == [label]


def test_a_sentence_in_a_long_text_is_no_statement():
    assert labels(saying(f"transfer has failed; {'and so on, ' * 13}")) == ["Transfer"]


def test_a_short_answer_is_its_own_label_whatever_its_grammar():
    tree = qclust.cluster(["Too expensive"] * 30 + ["too expensive!", *["Easy to use"] * 20, *FILLER])
    assert [(found.label, len(found.members)) for found in tree.clusters] == [
        ("Too expensive", 31),
        ("Easy to use", 20),
    ]


def test_a_statement_is_never_the_opposite_of_many_members():
    accepted, refused = saying("payment is accepted", 8), saying("payment not accepted", 8)
    assert labels(accepted + refused[:2]) == ["Payment accepted"]
    assert labels(accepted[:2] + refused) == ["Payment not accepted"]
    assert not any("accepted" in label for label in labels(accepted + refused))
    assert labels(accepted, refused, others=[*FILLER, *map(str, range(30))]) == [
        "Payment accepted",
        "Payment not accepted",
    ]


def test_half_of_a_few_hits_do_not_name_them_all():
    assert labels([*saying("lemon cake", 3), "brake fluid", "clutch", "gearbox"]) == []


def test_a_label_that_a_main_child_lacks_gives_way_to_the_children():
    assert labels([saying("laptop", 8), saying("printer", 6)]) == ["Laptop", "Printer"]


def test_a_label_is_true_of_the_copies_too():
    engines = [f"diesel engine {part}" for part in ("oil", "noise", "repair", "parts")]
    tree = qclust.cluster([*engines, *["motor oil", "motor noise", "motor repair"] * 3, *CATS])
    assert all(found.label_coverage >= 0.45 for found in tree.walk() if "engine" in found.label)


def test_a_few_hits_get_no_far_fetched_subject():
    kitchen = ["Tefal frying pan", "iron frying pan", "steel water bottle", "glass water bottle", "a jug", "a flask"]
    assert labels(kitchen) in ([], ["Cooking"])


def test_the_commonest_spelling_wins_and_title_case_gives_way():
    texts = ["Solar Panels: a", "Solar Panels: so", "solar panels, or", "solar panelling, if"]
    assert labels(texts) == ["Solar panels"]


def test_the_shortest_form_of_a_word_wins_unless_it_is_rare():
    assert labels(["a cake", "the cakes", "my cakes", "one cake", "two cakes"]) == ["Cake"]


def test_a_word_that_is_mostly_part_of_a_longer_name_gives_way_to_it():
    texts = ["direct debit, a", "direct debit, so", "debit is direct", "my direct debit", "a debit", "debit, direct"]
    (own,), labeller = prepared([texts])
    counts = (count_terms(group, labeller.features.sparse) for group in (own, Group(np.arange(len(labeller.copies)))))
    extended = {
        spell(each, labeller.text): found["extended"]
        for each, found in zip(*weigh(*counts, labeller.source, False), strict=True)
    }
    assert extended == {"debit": 0.5, "direct debit": 0}


def test_a_word_that_all_the_children_use_is_more_promising_than_one_of_a_single_child():
    left = ["valves; gears; a", "valves; gears; so", "valves; or", "valves; if"]
    (own,), labeller = prepared(
        [[left, ["gears; as", "gears; by", "to", "of"]]], others=[*saying("tax", 8), *saying("fog", 6)]
    )
    counts = [count_terms(group, labeller.features.sparse) for group in (own, Group(np.arange(len(labeller.copies))))]
    assert [spell(each, labeller.text) for each in weigh(*counts, labeller.source, False)[0]][:2] == ["gears", "valves"]


def test_a_label_claims_no_more_than_the_members_share():
    shoes = ["Nike shoes, black", "Nike shoes, black too", "red shoes", "blue shoes", "shoes, green", "white shoes"]
    (found,) = named(shoes)
    assert (found.label, found.coverage) == ("Shoes", 1)


def test_hits_of_which_only_a_few_share_anything_are_not_shown():
    assert labels([*saying("lemon cake", 3), *FILLER[6:13]]) == []


def test_a_broad_cluster_gets_a_subject_that_its_hits_do_not_spell_out():
    sky = [
        "galaxy telescope",
        "nebula orbit",
        "comet planet",
        "supernova stars",
        "asteroid eclipse",
        "quasar observatory",
    ]
    (found,) = named(sky)
    assert (found.label, found.coverage) == ("Astronomy", 0)
    assert "Astronomy" not in labels(sky, query="astronomy")


def test_elsewhere_a_broad_cluster_lists_its_main_parts():
    parts = [f"{article} {noun}" for noun in ("drap", "oreiller", "matelas") for article in ("le", "un", "ce", "mon")]
    (found,) = named(parts, language="fr")
    assert set(found.label.lower().split(", ")) < {"drap", "oreiller", "matelas"}
    assert found.coverage == pytest.approx(2 / 3)
    assert labels(parts, others=[f"le {number}" for number in range(300)], language="fr") == []


def test_what_is_as_common_around_a_cluster_does_not_name_it():
    assert labels(saying("newsletter"), others=[f"{text}; newsletter" for text in FILLER[:4]]) == []


def test_a_cluster_without_a_name_gives_way_to_its_children():
    assert labels([saying("lemon cake"), saying("brake fluid"), *FILLER[6:14]]) == ["Lemon cake", "Brake fluid"]


def test_siblings_with_one_name_merge():
    (found,) = named(saying("lemon cake"), saying("cake of lemon", 3))
    assert (found.label, len(found.points)) == ("Lemon cake", 7)


def test_a_stray_that_holds_the_label_joins_only_if_it_is_near():
    far = f"Lemon cake; {', '.join(FILLER)}"
    (found,) = named(saying("lemon cake"), others=["a lemon cake", far, *FILLER[:6]])
    assert found.points.tolist() == [0, 1, 2, 3, 4]


def test_a_pair_is_shown_in_a_short_list_or_on_request_but_not_in_a_long_one():
    pair = saying("lemon cake", 2)
    assert labels(pair) == labels(pair, others=FILLER, min_cluster_size=2) == ["Lemon cake"]
    assert labels(pair, others=FILLER) == []


def children(*parts, **given):
    (parent,) = named(list(parts), others=FILLER, **given)
    return [child.label for child in parent.children]


def test_a_child_adds_to_its_parents_label_and_has_a_sibling():
    brakes, chains = saying("bicycle; brakes"), saying("bicycle; chains")
    assert children(brakes, chains) == ["Brakes", "Chains"]
    assert children(brakes, chains, max_depth=1) == []
    assert children(brakes, saying("a bicycle")) == []
    assert children(brakes, chains, *(f"bicycle; {number}" for number in range(100))) == []
    assert children(brakes, chains[:3], "bicycle") == []


def test_a_repeat_along_the_path_comes_last_but_serves_where_it_is_the_only_true_name():
    bells = saying("a bicycle; bicycle bells")
    assert children(bells, saying("bicycle; bicycle pumps; valves")) == ["Bicycle bells", "Valves"]


def test_a_child_never_only_repeats_its_parent():
    hits = [saying("bicycle; brakes"), saying("a bicycle", 8), *FILLER[:8]]
    (parent,) = named(hits, others=[str(number) for number in range(40)])
    assert (parent.label, parent.children) == ("Bicycle", [])


def test_hits_that_only_share_a_word_are_not_shown_at_any_level():
    loose = [f"{', '.join(FILLER[first : first + 4] * 2)}{', a corner' * (first < 12)}" for first in range(0, 20, 4)]
    others = [*(f"{number}, a corner" for number in range(6)), *map(str, range(6, 300))]
    assert labels(loose, others=others) == []
    (parent,) = named([saying("bicycle; brakes", 8), [f"bicycle; {text}" for text in loose]], others=others)
    assert parent.children == []


def test_even_a_large_cluster_needs_a_likely_label_unless_the_list_is_short():
    hits = [f"{', '.join(FILLER[row : row + 4] * 3)}{', a corner' * (row % 2)}" for row in range(12)]
    assert labels(hits, others=map(str, range(18))) == ["Corner"]
    assert labels(hits, others=map(str, range(19))) == []


def test_supporting_terms_are_names_with_new_words():
    (found,) = named([f"lemon cake; {more}" for more in ("sugar, butter", "butter, a lemon", "sugar, a lemon", "so")])
    assert (found.label, sorted(found.terms)) == ("Lemon cake", ["butter", "sugar"])


def test_a_top_level_that_the_caller_decided_is_shown_whole_with_distinct_labels():
    clusters = [saying("lemon cake"), saying("lemon cake; icing", 3), saying("very quickly", 2)]
    assert labels(*clusters, threshold=0.5) == ["Lemon cake", "Icing", "Group 1"]


def test_clusters_that_the_caller_decided_never_share_their_words_nor_take_one_members_text():
    assert labels([*saying("exchange rate", 3), "the exchange rates are"], threshold=0.5) == ["Exchange rate"]
    first, second = labels(saying("exchange rate"), saying("rate of exchange; icing"), threshold=0.5)
    assert (first, second) == ("Exchange rate", "Icing")


def test_a_large_cluster_that_an_encoder_found_is_named_by_its_parts():
    parts = saying("zorbing", 3) + saying("quidditch", 3)
    few, many = ([f"{aside}, {more}" for aside in ASIDES[:count] for more in ("too", "then")] for count in (3, 5))
    assert labels(parts + few, others=FILLER) == []
    assert labels(parts + few, others=FILLER, shown=Shown.LARGE) == ["Zorbing, quidditch"]
    assert labels(parts + many, others=FILLER, shown=Shown.LARGE) == ["Quidditch, zorbing…"]


def test_a_gerund_that_belongs_to_the_next_word_may_begin_a_phrase():
    hits = [
        f"{brand} washing machine; {aside}" for brand, aside in zip(["AEG", "Bosch", "Miele"] * 2, ASIDES, strict=False)
    ]
    assert labels(hits) == ["Washing machine"]


def test_a_subject_does_not_echo_the_main_word_in_another_sense():
    asked = ["close my account", "my account balance", "account statement", "audit my accounts", "bank ledger"]
    hits, others = [*asked, "bookkeeping", "the balance sheet"], [f"{each} account" for each in FILLER[:8]]
    assert "Accounting" not in labels(hits, others=others)
    assert "Accounting" not in labels(hits, others=[*others, *(f"{each} account" for each in FILLER[8:]), "accounting"])


def test_a_blocked_label_gives_way_to_the_next():
    assert labels(saying("icing"), blocked_labels=["[a-z]*"]) == ["Icing"]
    assert labels(saying("lemon cake; icing"), blocked_labels=["LEMON*", "cake"]) == ["Icing"]


def test_label_coverage_counts_documents_and_not_distinct_texts():
    tree = qclust.cluster([*CATS, *["Jaguars hunt their prey at night"] * 2, *JAGUAR[:5]], query="jaguar")
    assert {found.label: found.label_coverage for found in tree.clusters}["Rain forest"] == 0.667
