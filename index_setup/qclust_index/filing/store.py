"""Every user's profiles, in one hidden index.

Each filing is one stored document, and no other document lists them. So writers never contend, and a crash leaves
whole filings or none. Each document has a `stamp`, a hash of its content. A profile's version is the count and the sum
of its stamps, which one cheap search gives, and which changes whenever the content does.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from qclust.errors import suggest
from qclust.profiles.folders import MAX_FOLDERS, check_folder
from qclust.profiles.saved import MAX_UNFILED, Threshold
from qclust_index.engine import Engine, Hit, Json, Page, encoded, path
from qclust_index.errors import HttpError
from qclust_index.filing.entries import (
    FORMAT,
    MAX_FILINGS,
    Address,
    Entry,
    Export,
    Key,
    check_format,
    check_size,
    digest,
)
from qclust_index.filing.names import Resolved
from qclust_index.queries.dsl import all_of, any_of, none_of, terms

WINDOW = 10_000  # the most hits that a search returns, unless an index allows more
PAGE_SIZE = 2_000  # of a scan: at most 64 MB of text
EXCERPT = 200  # characters of each filing in a listing

_KEYWORDS = {name: {"type": "keyword"} for name in ("owner", "profile", "index", "id", "names", "folder")}
MAPPINGS = {"dynamic": False, "properties": _KEYWORDS | {"format": {"type": "integer"}, "stamp": {"type": "long"}}}

ENTRY: Json = {"exists": {"field": "id"}}  # any of a profile's documents but those that hold its settings
FILED: Json = {"exists": {"field": "folder"}}
SAMPLED = all_of([ENTRY, none_of([FILED])])
_NEWEST_FORMAT = {"max": {"field": "format"}}

Version = tuple[int, float]


class Summary(NamedTuple):
    filings: dict[str, int]  # by folder
    unfiled: int


class Sources(NamedTuple):
    """Where some of a profile's documents came from."""

    indices: set[str]  # the concrete ones
    names: set[str]  # the aliases, data streams and patterns through which any were read
    direct: set[str]  # the indices from which any were read by the concrete name alone


class Stored(msgspec.Struct, kw_only=True):
    """A stored document without its text."""

    stored_id: str = ""
    owner: str
    profile: str
    index: str
    id: str
    routing: str | None
    names: tuple[str, ...] = ()  # release 0.1.0 stored none
    folder: str | None


class Store:
    def __init__(self, engine: Engine, index: str) -> None:
        self.engine, self._index, self.path = engine, index, path(index)

    def create(self) -> None:
        """Make the index, or map the fields that an earlier release lacked. A write alone would guess a mapping."""
        if self.engine.raw("PUT", f"{self.path}/_mapping", MAPPINGS, if_missing=b""):
            return
        layout = {"settings": {"hidden": True}, "mappings": MAPPINGS}
        try:
            self.engine.create_index(self._index, layout)
        except HttpError as error:
            if "beginning with a dot" not in error.reason:
                raise
            # Elastic's Serverless refuses such a name for an index, but not for an alias.
            self.engine.create_index(self._index.lstrip("."), layout | {"aliases": {self._index: {"is_hidden": True}}})

    def names(self, owner: str) -> dict[str, int]:
        """An owner's profiles, and the filings in each."""
        each = {
            "terms": {"field": "profile", "size": WINDOW, "order": {"_key": "asc"}},
            "aggs": {"n": {"filter": FILED}},
        }
        page = self._search([{"term": {"owner": owner}}], aggs={"each": each})
        return {bucket["key"]: bucket["n"]["doc_count"] for bucket in _buckets(page, "each")}

    def version(self, key: Key) -> Version:
        """Raises a 404 if there is no such profile."""
        if not (version := self.version_if_any(key)):
            hint = suggest(key.name, self.names(key.owner), "profiles")
            raise HttpError(404, "profile_not_found_exception", f"You have no profile [{key}]. {hint}")
        return version

    def version_if_any(self, key: Key) -> Version | None:
        page = self._search(_of(key), aggs={"stamps": {"sum": {"field": "stamp"}}, "format": _NEWEST_FORMAT})
        return (page.total, page.aggregation("stamps")["value"]) if page.total else None

    def load(self, key: Key) -> list[msgspec.Raw]:
        """A profile's stored documents, for `opened`. They are left unparsed, since that would hold up the relay."""
        return [hit.source for hit in self._scan(_of(key))]

    def summary(self, key: Key, without: Iterable[str] = ()) -> Summary:
        """`without` are the ids of stored documents that are not to be counted."""
        aggs = {"folders": {"terms": {"field": "folder", "size": 2 * MAX_FOLDERS}}, "format": _NEWEST_FORMAT}
        page = self._search([*_of(key), ENTRY, none_of([terms("_id", without)])], aggs=aggs)
        filings = {bucket["key"]: bucket["doc_count"] for bucket in _buckets(page, "folders")}
        return Summary(filings, page.total - sum(filings.values()))

    def sources(self, key: Key, *, filed_only: bool) -> Sources:
        indices, names = ({"terms": {"field": field, "size": MAX_FILINGS}} for field in ("index", "names"))
        aggs = {"indices": indices | {"aggs": {"direct": {"missing": {"field": "names"}}}}, "names": names}
        page = self._search([*_of(key), FILED if filed_only else ENTRY], aggs=aggs)
        found = {name: {bucket["key"] for bucket in _buckets(page, name)} for name in aggs}
        direct = {bucket["key"] for bucket in _buckets(page, "indices") if bucket["direct"]["doc_count"]}
        return Sources(found["indices"], found["names"], direct)

    def filings(self, key: Key, folder: str | None, start: int, size: int) -> Json:
        body: Json = {"from": start, "size": min(size, WINDOW - start), "sort": ["folder", "index", "id"]}
        page = self._search([*_of(key), _under(folder) if folder else FILED], **body)
        entries = [msgspec.to_builtins(_entry(msgspec.json.decode(hit.source))) for hit in page.hits]
        for entry in entries:
            entry["excerpt"] = " ".join(entry.pop("text").values())[:EXCERPT]
        return {"total": page.total, "filings": entries}

    def add(self, key: Key, entries: Sequence[Entry]) -> int:
        """Store filings, and as much of the unfiled sample as there is room for. Returns the number filed."""
        # A document that is there already keeps its stored id, which release 0.1.0 made without the routing.
        held = {(each.index, each.id, each.routing): each for each in self._with_ids(_of(key), entries)}
        filed, unfiled = {}, {}
        for entry in entries:
            old, stored_id = held.get(entry.identity()), digest(key, *entry.identity())
            if entry.folder:
                names = {*entry.names, *(old.names if old and old.folder else ())}
                filed[old.stored_id if old else stored_id] = replace(entry, names=tuple(sorted(names)))
            elif not old:
                unfiled[stored_id] = entry
        rest = self.summary(key, without=filed)
        check_size(sum(rest.filings.values()) + len(filed), len({*rest.filings, *(e.folder for e in filed.values())}))
        sample = islice((each for each in unfiled.items() if each[0] not in filed), max(MAX_UNFILED - rest.unfiled, 0))
        # `create` fails on a document that another request has just stored, so the sample never displaces a filing.
        actions = [("index", *each) for each in filed.items()] + [("create", *each) for each in sample]
        self.create()
        self._write([({verb: {"_id": stored_id}}, _stored(key, stored_id, each)) for verb, stored_id, each in actions])
        return len(filed)

    def restore(self, key: Key, entries: Sequence[Entry], threshold: Threshold | None, kept: bool) -> int:
        """Make a profile hold exactly this, by writing only what differs. Returns the number of its filings."""
        by_id = {digest(key, *entry.identity()): entry for entry in entries}
        folders = [entry.folder for entry in by_id.values() if entry.folder]
        check_size(len(folders), len(set(folders)))
        wanted = {stored_id: _stored(key, stored_id, entry) for stored_id, entry in by_id.items()}
        wanted[digest(key)] = _settings(key, threshold)
        if kept:
            wanted[digest(key, "kept")] = _kept_mark(key)
        held = {hit.id: msgspec.json.decode(hit.source)["stamp"] for hit in self._scan(_of(key), _source=["stamp"])}
        self.create()
        # Writing comes before deleting, so an interruption leaves too much and never too little.
        self._write([({"index": {"_id": at}}, doc) for at, doc in wanted.items() if held.get(at) != doc["stamp"]])
        self._delete([*_of(key), terms("_id", held.keys() - wanted.keys())])
        return len(folders)

    def unfile(self, key: Key, docs: Sequence[Address], resolved: Resolved) -> int:
        found = self._find([*_of(key), FILED], docs, resolved)
        return self._remove(key, terms("_id", (each.stored_id for doc in found for each in doc.among(found[doc]))))

    def erase(self, docs: Sequence[Address], resolved: Resolved) -> int:
        """Remove documents from everyone's profiles, filed or sampled. An address with no routing takes them all."""
        ids = defaultdict(list)
        for doc, namesakes in self._find([], docs, resolved).items():
            for each in doc.among(namesakes) if doc.routing else namesakes:
                ids[Key(each.owner, each.profile)].append(each.stored_id)
        return sum(self._remove(key, terms("_id", ids[key])) for key in ids)

    def move_folder(self, key: Key, folder: str, to: str) -> int:
        """Move a folder with its subfolders, and count the filings moved. One refiled meanwhile is left alone."""
        actions = []
        for hit in self._scan([*_of(key), _under(folder)], _source=["folder", "digest"], seq_no_primary_term=True):
            stored = msgspec.json.decode(hit.source)
            place = check_folder(to + stored["folder"].removeprefix(folder))
            action = {"_id": hit.id, "if_seq_no": hit.seq_no, "if_primary_term": hit.primary_term}
            change = {"folder": place, "stamp": _stamp(hit.id, place, stored["digest"])}
            actions.append(({"update": action}, {"doc": change}))
        return self._write(actions)

    def delete_folder(self, key: Key, folder: str) -> int:
        return self._remove(key, _under(folder))

    def delete_sample(self, key: Key) -> None:
        self._delete([*_of(key), SAMPLED])

    def delete(self, key: Key) -> int:
        return self._delete(_of(key))

    def threshold(self, key: Key) -> Json | None:
        found = self.engine.json("GET", f"{self.path}/_doc/{digest(key)}", if_missing=b"{}")
        return found.get("_source", {}).get("threshold")

    def set_threshold(self, key: Key, threshold: Threshold | None) -> None:
        self.create()
        self._write([({"index": {"_id": digest(key)}}, _settings(key, threshold))])

    def is_kept(self, key: Key) -> bool:
        return bool(self.engine.json("GET", f"{self.path}/_doc/{digest(key, 'kept')}", if_missing=b"{}").get("found"))

    def keep(self, key: Key) -> None:
        self.create()
        self._write([({"index": {"_id": digest(key, "kept")}}, _kept_mark(key))])

    def _find(self, filters: list[Json], docs: Sequence[Address], resolved: Resolved) -> dict[Address, list[Stored]]:
        """For each address, what is stored with its id, under its name or in an index that the name stands for."""
        names = {doc.index for doc in docs}
        named = any_of([terms("index", names.union(*resolved.values())), terms("names", names)])
        by_id = defaultdict(list)
        for each in self._with_ids([*filters, named], docs):
            by_id[each.id].append(each)

        def has_name(each: Stored, name: str) -> bool:
            routings = resolved.get(name, {})
            behind = each.index in routings and routings[each.index] in (None, each.routing)
            return behind or name in (each.index, *each.names)

        return {doc: [each for each in by_id[doc.id] if has_name(each, doc.index)] for doc in docs}

    def _with_ids(self, filters: list[Json], docs: Sequence[Address]) -> Iterator[Stored]:
        for hit in self._scan([*filters, terms("id", (doc.id for doc in docs))], _source={"excludes": ["text"]}):
            yield replace(msgspec.json.decode(hit.source, type=Stored), stored_id=hit.id)

    def _remove(self, key: Key, which: Json) -> int:
        """Delete some of a profile's documents, and any sample whose index or name has lost its last filing."""
        before = self.sources(key, filed_only=True)
        removed = self._delete([*_of(key), which])
        after = self.sources(key, filed_only=True)
        if not after.indices:  # a profile with no filings lasts until it is deleted, so its searches go on working
            self._write([({"create": {"_id": digest(key)}}, _settings(key, None))])
        if after != before:
            lost = any_of([terms("names", before.names), none_of([terms("index", after.indices)])])
            self._delete([*_of(key), SAMPLED, lost, none_of([terms("names", after.names)])])
        return removed

    def _scan(self, filters: list[Json], **body: Any) -> Iterator[Hit]:
        """Every match, a page at a time. The settings, which have no index or id, come first."""
        body |= {"size": PAGE_SIZE, "sort": [{field: {"missing": "_first"}} for field in ("index", "id", "stamp")]}
        while True:
            hits = self._search(filters, **body).hits
            yield from hits
            if len(hits) < PAGE_SIZE:
                return
            body["search_after"] = hits[-1].sort

    def _search(self, filters: list[Json], **body: Any) -> Page:
        """A search of the profile index, which finds nothing until that exists."""
        search = {"size": 0, "track_total_hits": True, "query": all_of(filters)} | body
        page = self.engine.search(f"{self.path}/_search", search, if_missing=b'{"hits": {}}')
        check_format(page.aggregation("format").get("value") or FORMAT)
        return page

    def _write(self, actions: list[tuple[Json, Json]]) -> int:
        """Returns how many took effect. By then, a search of any copy of the index sees them."""
        written = 0
        for result in self.engine.bulk(f"{self.path}/_bulk?refresh=true", actions):
            if "error" in result and result["status"] not in (404, 409):
                raise HttpError.from_reply(result["status"], encoded(result))
            written += "error" not in result
        return written

    def _delete(self, filters: list[Json]) -> int:
        target, deleted = f"{self.path}/_delete_by_query?refresh=true&conflicts=proceed", 0
        while True:
            reply = self.engine.json("POST", target, {"query": all_of(filters)}, if_missing=b"{}")
            deleted += reply.get("deleted", 0)
            if not reply.get("version_conflicts"):
                return deleted


def opened(sources: list[msgspec.Raw]) -> tuple[Version, Export]:
    """What `Store.load` fetched. Its version is that of these very documents, even if a writer ran meanwhile."""
    stored = [msgspec.json.decode(source) for source in sources]
    check_format(max((each["format"] for each in stored), default=FORMAT))
    threshold = next((Threshold(**each["threshold"]) for each in stored if each.get("threshold")), None)
    version = len(stored), sum(each["stamp"] for each in stored)
    kept = any(each.get("kept") for each in stored)
    return version, Export.of([_entry(each) for each in stored if "id" in each], threshold, kept)


def _buckets(page: Page, name: str) -> list[Json]:
    return page.aggregation(name).get("buckets", [])


def _header(key: Key) -> Json:
    return {"format": FORMAT, "owner": key.owner, "profile": key.name}


def _settings(key: Key, threshold: Threshold | None) -> Json:
    return _header(key) | {"threshold": threshold, "stamp": _stamp(threshold)}


def _kept_mark(key: Key) -> Json:
    return _header(key) | {"kept": True, "stamp": _stamp("kept")}


def _stored(key: Key, stored_id: str, entry: Entry) -> Json:
    content = digest(entry.text)
    stamp = _stamp(stored_id, entry.folder, content)
    return _header(key) | msgspec.structs.asdict(entry) | {"digest": content, "stamp": stamp}


def _entry(stored: Json) -> Entry:
    fields = {name: stored[name] for name in ("index", "id", "routing", "folder", "text")}
    return Entry(**fields, names=tuple(stored.get("names", ())))


def _stamp(*content: Any) -> int:
    return int(digest(*content)[:9], 16)  # 36 bits, so that the engine's floating-point sum is exact


def _of(key: Key) -> list[Json]:
    return [{"term": {"owner": key.owner}}, {"term": {"profile": key.name}}]


def _under(folder: str) -> Json:
    """Matches a folder and its subfolders."""
    # "0" is the character after "/". So this range does a prefix query's work, even where those are turned off.
    below = {"range": {"folder": {"gt": f"{folder}/", "lt": f"{folder}0"}}}
    return any_of([{"term": {"folder": folder}}, below])
