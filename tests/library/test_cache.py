from qclust.cache import Cache


def test_the_least_recently_used_go_first_and_the_newest_always_stays():
    cache = Cache(10)
    for key in "abca":
        cache.put(key, key.upper(), 3)
    assert cache.get("b") == "B"
    cache.put("d", "D", 4)
    assert [cache.get(key) for key in "abcd"] == ["A", "B", None, "D"]
    cache.put("e", "E", 99)
    assert [cache.get(key) for key in "abde"] == [None, None, None, "E"]
