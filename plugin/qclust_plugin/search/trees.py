"""The trees that one search needs. Each is made once, so a click and the facet that it was made on share theirs."""

from collections.abc import Sequence

from qclust import InputError
from qclust_index.engine import Json, encoded
from qclust_index.errors import HttpError
from qclust_plugin.search.clustering import Clustering, cluster_search
from qclust_plugin.search.counting import Counts, count
from qclust_plugin.search.request.aggregations import Aggregation
from qclust_plugin.search.request.queries import SELECTING, Search
from qclust_plugin.search.request.virtual import names_field, without_clicks
from qclust_plugin.search.session import Session


class Trees:
    def __init__(self, session: Session, search: Search, clicked: Sequence[str]) -> None:
        self._session, self._search, self._clicked = session, search, clicked
        self._made: dict[bytes, Clustering] = {}
        self._counted: dict[bytes, Counts] = {}

    def of(self, search: Search, filters: list[Json], options: Json) -> Clustering:
        return self._cluster(search, filters, options, clicked=(), facet=False)

    def before_clicks(self, aggregation: Aggregation) -> tuple[Clustering, Counts | None]:
        """An aggregation's tree as it was shown. For a facet that counts every match, its counts come with it."""
        body = {key: without_clicks(value) if key in SELECTING else value for key, value in self._search.body.items()}
        search = self._search._replace(body={key: value for key, value in body.items() if value is not None})
        filters = without_clicks(aggregation.filters) or []
        if aggregation.kind == "qclust":
            return self._cluster(search, filters, aggregation.options, self._clicked, facet=False), None
        try:
            found = self._cluster(search, filters, {}, self._clicked, facet=True)
            if not (found.scope_all and found.buckets.top):
                return found, None
            subs = {} if self.is_narrowed(aggregation) else aggregation.subs
            if (same := encoded([filters, subs])) not in self._counted:
                self._counted[same] = count(self._session, search, filters, found.buckets.members, subs, among=None)
            found.counted(self._counted[same])  # raises if the queries find nothing
            return found, self._counted[same]
        except (InputError, HttpError) as obstacle:  # if the request itself is at fault, that is raised again
            found = self._cluster(search, filters, {"scope": "sample"}, self._clicked, facet=False)
            notes = {"scope": "sample", "sampled": len(found.sample.hits), "reason": str(obstacle)}
            return found._replace(notes=found.notes | notes), None

    def is_narrowed(self, aggregation: Aggregation) -> bool:
        """Whether a click bears on what an aggregation counts."""
        return names_field([*map(self._search.body.get, SELECTING), aggregation.filters, aggregation.subs])

    def _cluster(
        self, search: Search, filters: list[Json], options: Json, clicked: Sequence[str], facet: bool
    ) -> Clustering:
        same = encoded([*map(search.body.get, SELECTING), filters, options, facet])
        if same not in self._made:
            self._made[same] = cluster_search(self._session, search, filters, options, clicked, facet)
        return self._made[same]
