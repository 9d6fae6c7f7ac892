"""`_adopt`: clustering a random sample of an index, and keeping its new topics as a profile's folders."""

import msgspec
from msgspec.structs import replace

from qclust import InputError
from qclust.namers.briefing import typical_texts
from qclust.profiles.folders import as_folders
from qclust_index.engine import Identity, Json, path
from qclust_index.fields import covers
from qclust_index.filing import reading
from qclust_index.filing.entries import Entry, Key
from qclust_index.queries.dsl import all_of
from qclust_plugin.api.bodies import Adopt
from qclust_plugin.search.buckets import OTHER
from qclust_plugin.search.clustering import Clustering, cluster_search
from qclust_plugin.search.options import AggregationOptions
from qclust_plugin.search.request.queries import Search
from qclust_plugin.search.request.virtual import FIELD, names_field
from qclust_plugin.search.sampling.fields import HIGHLIGHT
from qclust_plugin.search.session import Session

SAMPLE_SIZE = 2_000  # unless given; a profile learns from at most 3,000 filings, and a later adoption needs room


class NewFolder(msgspec.Struct):
    folder: str
    filings: int
    phrases: list[str]  # with the texts, what a language model needs to name it
    texts: list[str]


def adopted(session: Session, key: Key, asked: Adopt, body: Json) -> Json:
    """Documents that fit a folder of the profile already are left as they are."""
    store = session.sidecar.profiles.store
    options = {name: value for name, value in body.items() if name not in Adopt.__struct_fields__}
    found = _clustered(session, asked, options, key.name if key.name in store.names(key.owner) else None)
    hits = reading.matching(session.engine(), asked.index, found.sample.everything().filter)
    read = session.sidecar.clusterer.run(reading.as_entries, hits, None, {asked.index})
    entries = {each.identity(): _only(each, found.buckets.fields) for each in read}

    def members(bucket_key: str) -> list[Entry]:
        sampled = (found.sample.hits[row] for row in found.buckets.members[bucket_key].rows)
        return [entries[hit] for hit in sampled if hit in entries]  # one may have been deleted meanwhile

    if not found.buckets.top:
        raise InputError(f"There are no topics in these {len(hits):,} documents. Check [index], [query] and [fields].")
    if not any(each.text for each in entries.values()):
        names = ", ".join(found.buckets.fields)
        raise InputError(f"The text of [{names}] is not in [_source], which profiles learn from. Name other [fields].")
    filings, new = dict[Identity, Entry](), []
    for bucket, folder in as_folders(each for each in found.buckets.top if not each.folder):
        inside = members(bucket.key)
        filings |= {each.identity(): replace(each, folder=folder) for each in inside}
        texts = typical_texts([list(each.text.values()) for each in inside])
        new.append(NewFolder(folder, len(inside), [bucket.label, *bucket.terms], texts))
    filed = store.add(key, [*filings.values(), *members(OTHER)])
    store.keep(key)
    return {"filed": filed, "sampled": len(hits), "topics": new}


def _only(entry: Entry, fields: list[str]) -> Entry:
    """The entry with just the text that was clustered. Other fields would blur the topics, and may not be allowed."""
    paths = [field.removeprefix(HIGHLIGHT) for field in fields]

    def was_clustered(name: str) -> bool:  # itself, or as a sub-field such as `title.english`
        return covers(paths, name) or any(each.startswith(f"{name}.") for each in paths)

    return replace(entry, text={name: text for name, text in entry.text.items() if was_clustered(name)})


def _clustered(session: Session, asked: Adopt, options: Json, profile: str | None) -> Clustering:
    fixed = {"metric": "cosine", "scope": "sample", "profile": profile}
    for name in options.keys() & fixed.keys():
        raise InputError(f"Only topics can be adopted, from a sample, so there is no option [{name}]. Remove it.")
    if names_field(asked.query):
        raise InputError(f"[{FIELD}] can't be used here. Give a bucket's [filter] in its place.")
    AggregationOptions.parse(options)
    path(asked.index)  # refuses a name that would change the URL's meaning
    # As a filter, the query ranks nothing, so the sample is a random draw.
    search = Search(asked.index, {}, {"query": all_of([asked.query or {"match_all": {}}])})
    found = cluster_search(session, search, [], {"sample_size": SAMPLE_SIZE} | options | fixed)
    if found.failure:
        raise found.failure
    return found
