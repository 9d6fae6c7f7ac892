"""Reading documents into a profile with the caller's rights: those that are filed, and a sample of the others."""

from collections.abc import Iterable
from itertools import groupby

from qclust.profiles.saved import MAX_UNFILED
from qclust_index.engine import Engine, Hit, Json
from qclust_index.filing import names, reading
from qclust_index.filing.entries import Address, Entry, Key
from qclust_index.filing.store import Store
from qclust_plugin.clusterer import Clusterer

MAX_SOURCES = 3  # sampled for one request, since each costs a search for 1,000 documents


class Intake:
    def __init__(self, caller: Engine, store: Store, clusterer: Clusterer) -> None:
        self._caller, self._store, self._clusterer = caller, store, clusterer

    def file(self, key: Key, folder: str, which: list[Address] | Json, index: str | None) -> Json:
        """File documents, or the matches of a query. `index` is the name through which the caller found them."""
        entries: list[Entry] = []
        if isinstance(which, dict):
            entries += self._read(reading.matching(self._caller, index or "", which), folder, index)
        else:
            for name, docs in groupby(sorted(which, key=lambda doc: doc.index), lambda doc: doc.index):
                entries += self._read(reading.named(self._caller, index or name, list(docs)), folder, index, name)
        # Each source is sampled only once, so that text which has been erased doesn't come back.
        held = self._store.sources(key, filed_only=False)
        sources = {index} if index else {doc.index for doc in which if isinstance(doc, Address)}
        has_room = entries and self._store.summary(key).unfiled < MAX_UNFILED
        sample, notice = self._sample(sources - held.indices - held.names if has_room else (), chosen=bool(index))
        return {"filed": self._store.add(key, entries + sample)} | notice

    def resample(self, key: Key, index: str | None) -> Json:
        """Replace the whole sample with one from `index`, or else from the names that the filings came through."""
        filed = self._store.sources(key, filed_only=True)
        sample, notice = self._sample([index] if index else filed.names | filed.direct, chosen=bool(index))
        self._store.delete_sample(key)
        self._store.add(key, sample)
        return {"sampled": self._store.summary(key).unfiled} | notice

    def _sample(self, sources: Iterable[str], chosen: bool) -> tuple[list[Entry], Json]:
        """A sample of each source, and a notice if any was left out. A source that the caller has `chosen` never is."""
        sample, left_out = [], []
        for name in sorted(sources)[:MAX_SOURCES]:
            if chosen or names.safe_to_sample(self._caller, name):
                sample += self._read(reading.sample(self._caller, name), None, name)
            else:
                left_out.append(name)
        notice = (
            f"No unfiled sample was drawn from [{', '.join(left_out)}], which has gone or may be shared through "
            "filtered aliases. A profile learns better with one: call _resample with the [index] that you search."
        )
        return sample, {"notice": notice} if left_out else {}

    def _read(self, hits: list[Hit], folder: str | None, *through: str | None) -> list[Entry]:
        return self._clusterer.run(reading.as_entries, hits, folder, set(filter(None, through)))
