"""Fetching the hits to cluster. One search does it, unless the index or its documents need another way."""

import re
from collections.abc import Iterator, Set
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from qclust import InputError
from qclust.errors import suggest
from qclust_index.engine import Json, Page, decoded, encoded
from qclust_index.errors import HttpError
from qclust_index.fields import STRING_TYPES, TEXT_TYPES
from qclust_index.queries.dsl import any_of
from qclust_plugin.clusterer import MAX_SAMPLE_BYTES
from qclust_plugin.index_config import IndexRules
from qclust_plugin.search.options import AggregationOptions, with_defaults
from qclust_plugin.search.request.queries import Search, sought
from qclust_plugin.search.sampling.documents import absent_fields
from qclust_plugin.search.sampling.fields import HIGHLIGHT, Fields
from qclust_plugin.search.sampling.matches import INDEX_PARAMS, sampling, with_query
from qclust_plugin.search.session import Session

BYTES_PER_HIT = 64 << 10  # past this average, fetching only the start of each text is quicker than reading on
MIN_BYTES = 8 << 20  # that any sample may take, however few hits it has

_WINDOW = re.compile(r"Result window is too large\D+(\d+)")
_SEMANTIC = re.compile(r"Field \[([^]]+)\] of type \[semantic_text\]")
_NO_SOURCE = "_source is disabled"


class Wanted(NamedTuple):
    """What a sample is asked to be."""

    given: Json  # the request's options
    usual: Json = {}  # noqa: RUF012 (options that hold unless the request or the index has its own)
    size: int | None = None  # in place of the options' own
    whole: bool = False  # whether to fetch every field, whatever the search returns
    fields: Fields | None = None  # those of an earlier sample that this one will join


class _RawHits(msgspec.Struct):
    hits: list[msgspec.Raw]


class _RawPage(msgspec.Struct):
    hits: _RawHits


class Sample(NamedTuple):
    options: AggregationOptions
    fields: Fields
    page: Page
    reply: bytes  # what `page` was read from, which is quicker to hand to another process
    types: dict[str, Json]  # the fields' capabilities, for `scope: all`

    def joined(self, other: "Sample") -> "Sample":
        return self._of(self._raw_hits() + other._raw_hits())

    def only(self, rows: list[int]) -> "Sample":
        return self._of(list(map(self._raw_hits().__getitem__, rows)))

    def _raw_hits(self) -> list[msgspec.Raw]:
        return decoded(self.reply, _RawPage).hits.hits

    def _of(self, hits: list[msgspec.Raw]) -> "Sample":
        reply = encoded(_RawPage(_RawHits(hits)))
        return self._replace(page=decoded(reply, Page), reply=reply)


@contextmanager
def fetched_sample(session: Session, search: Search, filters: list[Json], wanted: Wanted) -> Iterator[Sample]:
    """The sample for an aggregation, inside the `filter` aggregations around it.

    It is fetched only once the search has been admitted, and counts against the worker's memory until the block ends.
    """
    config = session.sidecar.index_config
    names = {name for name in search.indices.split(",") if name and not name.startswith("-")}
    while True:
        rules = config.matching(names)
        sampler = Sampler(session, search, filters, wanted, rules)
        with session.sidecar.clusterer.admitted(sampler.max_bytes(), session.budget):
            sample = sampler.fetch()
            # Only the hits tell which indices an alias or a wildcard stands for, and those may have rules of their own.
            names |= {hit.index for hit in sample.page.hits}
            if config.matching(names) == rules:
                yield _checked(sample, sampler)
                return


def _checked(sample: Sample, sampler: "Sampler") -> Sample:
    """Refuse a sample whose fields may not be clustered, and add what `scope: all` needs to know of them."""
    sample.fields.require_allowed()
    if not (sample.options.fields or sample.fields.includes):
        raise InputError("This search returns no fields and names none to search. Name those to cluster in [fields].")
    if sample.options.scope == "all" and sample.page.hits:
        # The wildcard takes in sub-fields. The engine also lists the objects around them, which shows any nesting.
        named = sample.fields.named + sample.fields.passages if not sample.fields.includes else [""]
        return sample._replace(types=sampler.true_types([f"{name}*" for name in named]))
    return sample


class Sampler:
    """Fetches one sample. When the engine refuses for a reason that has a way around it, it asks again."""

    def __init__(self, session: Session, search: Search, filters: list[Json], wanted: Wanted, rules: list[IndexRules]):
        words, searched = sought(search.body, filters)
        self._session, self._search, self._filters, self._given = session, search, filters, wanted.given
        self._options = with_defaults(wanted.given, rules, words, wanted.usual)
        fields = wanted.fields or Fields.of(search, searched, self._options, rules)
        self._fields = fields.whole() if wanted.whole else fields
        self._size, self._has_seq_no = wanted.size or self._options.sample_size, True

    def fetch(self) -> Sample:
        """Whole documents if they are small enough, else with their text cut, else with every string cut."""
        for cut in (set(), TEXT_TYPES, STRING_TYPES):
            try:
                return self._fetch(cut)
            except HttpError as error:
                if error.status != 413:
                    raise
        reason = "The sample is too large to fetch. Lower [sample_size] or [max_chars], or name fewer [fields]."
        raise HttpError(413, "sample_too_large_exception", reason)

    def max_bytes(self) -> int:
        return min(max(self._size * BYTES_PER_HIT, MIN_BYTES), MAX_SAMPLE_BYTES)

    def _fetch(self, cut: Set[str]) -> Sample:
        fetch = self._from_mapping(cut, has_source=True) if cut else self._fields.from_source()
        try:
            sample = self._ask(fetch)
        except HttpError as refusal:
            if _NO_SOURCE not in refusal.reason:
                raise
            return self._without_source(cut)
        hits = sample.page.hits
        if _NO_SOURCE in str(sample.page.shards) or (fetch["_source"] and not all(hit.source for hit in hits)):
            return self._without_source(cut)
        mapped = self._mapped(absent_fields(hits, self._fields))
        # Aliases, sub-fields, runtime fields and some engines' vectors aren't in _source, but `fields` finds them.
        if hits and (elsewhere := [name for name in mapped if name in self._fields.named]):
            return self._ask(fetch | {"fields": elsewhere})
        return sample

    def _without_source(self, cut: Set[str]) -> Sample:
        sample = self._ask(self._from_mapping(cut, has_source=False))
        hits = sample.page.hits
        self._mapped(absent_fields(hits, self._fields))
        if hits and not any(hit.source or hit.fields or hit.highlight for hit in hits):
            raise InputError(
                "The index has [_source] off, and the fields to cluster are neither stored nor in doc values. "
                'Map them with "store": true, or name others in [fields].'
            )
        return sample

    def _from_mapping(self, cut: Set[str], has_source: bool) -> Json:
        return self._fields.from_mapping(self.types(["*"]) or {}, has_source, cut, self._options)

    def _ask(self, fetch: Json) -> Sample:
        search = sampling(self._search, self._filters, self._size, self._options.scope == "all", self._has_seq_no)
        try:
            reply = self._session.search(search._replace(body=search.body | fetch), self.max_bytes())
        except HttpError as refusal:
            if self._adapts_to(refusal.reason):
                return self._ask(fetch)
            if "max_analyzed_offset" in refusal.reason and (respelled := _for_opensearch(fetch)) != fetch:
                return self._ask(respelled)
            raise
        page = decoded(reply, Page)
        if self._adapts_to(str(page.shards)):  # only some of the indices refused
            return self._ask(fetch)
        return Sample(self._options, self._fields, page, reply, types={})

    def _adapts_to(self, failures: str) -> bool:
        """Do without sequence numbers, or lower the size to an index's result window, if either was the trouble."""
        if self._has_seq_no and "_seq_no" in failures:
            self._has_seq_no = False
            return True
        window = min(map(int, _WINDOW.findall(failures)), default=self._size)
        if window >= self._size:
            return False
        if self._given.get("sample_size"):
            raise InputError(
                f"Option [sample_size] is above the index's result window. Give at most {window}, "
                "or raise [index.max_result_window]."
            )
        self._size = window
        return True

    def _mapped(self, absent: list[str]) -> list[str]:
        """Of the fields that no hit has, those that are mapped. Refuses any other that the request names, as a typo."""
        names = [name.removeprefix(HIGHLIGHT) for name in absent]
        if not names or (types := self.types(names)) is None:
            return []
        defined = {name for key in ("runtime_mappings", "derived") for name in self._search.body.get(key) or ()}
        requested = {name.removeprefix(HIGHLIGHT) for name in AggregationOptions.parse(self._given).named_fields()}
        for name in requested.intersection(names) - types.keys() - defined:
            known = self.types(["*"]) or {}
            raise InputError(f"Field [{name}] is not in the mapping. {suggest(name, known, 'fields')}")
        return [name for name in names if name in types or name in defined]

    def true_types(self, patterns: list[str]) -> dict[str, Json]:
        """`types`, with `semantic_text` told from text. `_field_caps` can't, but the engine refuses a phrase on it."""
        types = self.types(patterns) or {}
        while texts := [name for name in types if "text" in types[name]]:
            phrases = any_of([{"match_phrase": {name: "qclust"}} for name in texts])
            try:
                failures = str(decoded(self._session.search(with_query(self._search, phrases)), Page).shards)
            except HttpError as error:
                failures = error.reason
            if not (refused := set(_SEMANTIC.findall(failures)).intersection(texts)):
                break
            types |= {name: {"semantic_text": types[name]["text"]} for name in refused}
        return types

    def types(self, patterns: list[str]) -> dict[str, Json] | None:
        search = self._search
        if "pit" in search.body:  # a point in time doesn't name its indices, but its hits do
            hits = self._ask({"_source": False}).page.hits
            if not hits:
                return None
            search = search._replace(indices=",".join(sorted({hit.index for hit in hits})))
        params = {name: search.params[name] for name in INDEX_PARAMS if name in search.params}
        return self._session.engine().field_types(search.indices, patterns, params)


def _for_opensearch(fetch: Json) -> Json:
    """OpenSearch spells one of the highlighter's options differently."""
    return {
        "max_analyzer_offset" if key == "max_analyzed_offset" else key: (
            _for_opensearch(value) if isinstance(value, dict) else value
        )
        for key, value in fetch.items()
    }
