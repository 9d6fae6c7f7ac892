"""`background_filter`: ranking a search's buckets by how much commoner they are there than in other documents."""

from msgspec.structs import replace

from qclust_index.engine import Json
from qclust_index.queries.dsl import all_of
from qclust_plugin.search.buckets import OTHER, Buckets
from qclust_plugin.search.counting import Counts, count
from qclust_plugin.search.request.queries import SELECTING, Search, listed
from qclust_plugin.search.selection import Selector
from qclust_plugin.search.session import Session
from qclust_plugin.search.significance import Tally, significant, z_score


def contrast(search: Search, filters: list[Json], background: Json, sample: Selector) -> Search:
    """A search for the background's documents that the search doesn't match."""
    own = listed(search.body.get("query"))
    # Vector searches and minimum scores can't be negated, so of their matches only the sampled ones are left out.
    is_negatable = search.body.keys().isdisjoint({*SELECTING, "min_score"} - {"query"})
    matches = all_of([*own, *filters]) if is_negatable else sample.everything().filter
    return _instead(search, {"bool": {"filter": background, "must_not": matches}})


def ranked(
    session: Session, search: Search, filters: list[Json], background: Json, buckets: Buckets, counts: Counts
) -> tuple[Buckets, Counts]:
    """The buckets with the most unusual first, and their counts with `bg_count`, `score` and `significant`."""
    behind = count(session, _instead(search, all_of([background])), [], buckets.members, {}, among=None)
    shared = count(session, search, [*filters, background], buckets.members, {}, among=None)
    counts = counts._replace(notes=shared.notes | behind.notes | counts.notes)
    if not (behind.by_key and shared.by_key):
        return buckets, counts

    # The background may hold the search's own matches, which are no evidence of what is usual.
    whole, (sample, sampled) = Tally(counts.total, behind.total - shared.total), buckets.sampled
    scores = {}
    for key, own in counts.by_key.items():
        found = Tally(own["doc_count"], behind.by_key[key]["doc_count"] - shared.by_key[key]["doc_count"])
        seen = sampled.get(key, Tally(0, 0))
        scores[key] = z_score([(seen, sample), (found.without(seen), whole.without(sample))])
    del scores[OTHER]
    by_key = {key: {"bg_count": behind.by_key[key]["doc_count"], **own} for key, own in counts.by_key.items()}
    # Holm's correction must count every test, and the scan for bursts tried about one subtree for each sampled match.
    verdicts = significant(list(scores.values()), passed_over=sample.foreground)
    for (key, score), verdict in zip(scores.items(), verdicts, strict=True):
        by_key[key] |= {"score": round(score, 3), "significant": verdict}
    top = sorted(buckets.top, key=lambda bucket: -scores[bucket.key])
    return replace(buckets, top=top), Counts(by_key, counts.total, counts.notes | {"bg_count": behind.total})


def _instead(search: Search, query: Json) -> Search:
    body = {key: value for key, value in search.body.items() if key not in (*SELECTING, "min_score", "rank")}
    return search._replace(body=body | {"query": query})
