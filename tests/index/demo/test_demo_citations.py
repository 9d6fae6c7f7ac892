from qclust_index.demo.corpus import citations


def test_the_spellings_of_a_cited_work_share_a_bucket_and_other_works_stay_out(sidecar, make_index):
    records = citations()
    search = {
        "query": {"match": {"citation": "special functions handbook"}},
        "aggs": {"works": {"qclust": {"metric": "qgram", "fields": ["citation"], "sample_size": 1_000}}},
    }
    found = sidecar.request("POST", f"/{make_index(records)}/_search", search).json()["aggregations"]["works"]
    groups = [[records[key]["citation"] for key in bucket["filter"]["ids"]["values"]] for bucket in found["buckets"]]

    for author in ("Abramowitz", "Jin"):
        group = max(groups, key=lambda texts: sum(author in text for text in texts))
        assert all(author in text for text in group)
        assert len(set(group)) >= 3
        assert len(group) >= 0.8 * sum(author in text for texts in groups for text in texts)
