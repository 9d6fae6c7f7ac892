import pytest

import qclust
from qclust.text.analysis import STOP, analyse
from qclust.text.languages import CODES

# Two topics of three hits each, and the labels that they should get.
LISTS = {
    "de": (
        "Die Züge der Bahn sind zu spät|Ein Zug der Bahn ist ausgefallen|Mit der Bahn und dem Zug nach Köln|"
        "Der Kuchen ist aus Mehl und Zucker|Für den Kuchen braucht man Mehl|Ein Kuchen mit wenig Zucker",
        {"Zug", "Kuchen"},
    ),
    "tr": (
        "İklim değişikliği ve kuraklık|İKLİM DEĞİŞİKLİĞİ için bir rapor|Bu yıl iklim değişikliği hızlandı|"
        "Futbol takımı bu maçı kazandı|Yeni bir futbol takımı kuruldu|Futbol takımları ve taraftarlar",
        {"İklim değişikliği", "Futbol takımı"},
    ),
    "hi": (
        "क्रिकेट टीम ने मैच जीता|भारत की क्रिकेट टीम का दौरा|नई क्रिकेट टीम की घोषणा|"
        "शेयर बाज़ार में गिरावट है|शेयर बाज़ार की तेज़ी से लाभ|आज शेयर बाज़ार बंद है",
        {"क्रिकेट टीम", "शेयर बाज़ार"},
    ),
    "zh": (
        "新款数码相机今天上市|如何挑选数码相机的镜头|数码相机价格下降|足球比赛因雨推迟|昨晚的足球比赛很精彩|他们赢了足球比赛",
        {"数码相机", "足球比赛"},
    ),
    "ja": (
        "東京のホテルを予約する|安いホテルに泊まった|駅に近いホテルです|宇宙開発の歴史について|日本は宇宙開発を進める|新しい宇宙開発が始まる",
        {"ホテル", "宇宙開発"},
    ),
    "th": (
        "ซื้อโทรศัพท์เครื่องใหม่|โทรศัพท์ของฉันเสีย|ราคาโทรศัพท์ลดลง|ทีมฟุตบอลชนะ|เด็กชอบเล่นฟุตบอล|ฟุตบอลโลกเริ่มแล้ว",
        {"โทรศัพท์", "ฟุตบอล"},
    ),
}


def analysed(texts, **options):
    return analyse([(text,) for text in texts], qclust.Options(**options))


@pytest.mark.parametrize("language", LISTS)
def test_each_language_is_detected_clustered_and_labelled(language):
    texts, expected = LISTS[language][0].split("|"), LISTS[language][1]
    tree = qclust.cluster(texts)
    assert {CODES[number] for number in analysed(texts).languages} == {language}
    assert sorted(sorted(found.members) for found in tree.clusters) == [[0, 1, 2], [3, 4, 5]]
    assert {found.label for found in tree.clusters} == expected


def test_in_a_mixed_list_each_hit_has_its_own_stop_words():
    analysis = analysed(["The war is over and they die", "Es war ein Tag, die Sonne schien", "He was at the door"])
    (stops,) = (analysis.kind == STOP).nonzero()
    stopped = list(zip(analysis.bounds.searchsorted(stops, "right") - 1, analysis.tokens.words(stops), strict=True))
    assert {(1, "war"), (1, "die")} <= set(stopped)
    assert not {(0, "war"), (0, "die")} & set(stopped)


def test_case_accents_and_endings_make_one_term():
    assert len(analysed(["Café CAFE cafe\u0301s"], language="en").term_hashes) == 1


def test_an_unknown_language_is_refused():
    with pytest.raises(qclust.InputError, match=r"\[language\].*ISO 639-1"):
        qclust.cluster(["some text"], language="english")


def test_a_script_tells_the_language_where_stop_words_do_not():
    english = ["The bank raised its rates", "They won the match", "It is a new phone"]
    texts = ["Цены на нефть выросли", "Цена нефти упала вчера", "சென்னை மாநகரம் மழை வெள்ளம்", *english]
    assert [CODES[number] for number in analysed(texts).languages] == ["ru", "ru", "ta", "en", "en", "en"]
