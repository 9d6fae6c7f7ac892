"""Prints Kibana's saved objects for an index: a data view, panels made from the Vega specs here, and a dashboard.

python plugin/kibana/build.py > plugin/kibana/dashboard.ndjson
python plugin/kibana/build.py --index 'logs-*' --time-field @timestamp --column message --logs > logs.ndjson
"""

import argparse
import json
import re
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SPEC = Path(__file__).with_name("clusters.vg.json")
TRENDS = Path(__file__).with_name("trends.vg.json")
# The formats written here, which need Kibana 8.9. Later versions migrate them on import.
VERSIONS = {"index-pattern": "8.0.0", "search": "8.0.0", "visualization": "8.5.0", "dashboard": "8.9.0"}
TEMPLATE_WIDTH = 560  # pixels; a template is much longer than a topic's label
NO_SEARCH = {"query": {"language": "kuery", "query": ""}, "filter": []}


def saved_objects(
    index: str, time_field: str | None, columns: list[str], since: str, logs: bool = False, profile: str | None = None
) -> list[Json]:
    prefix = "qclust-" + re.sub(r"[^\w.-]", "_", index)
    timed = {"timeFieldName": time_field} if time_field else {}
    view = saved("index-pattern", prefix, {"title": index, **timed})
    events = {"metric": "template", "scope": "all"}
    if logs:
        left = panel(f"{prefix}-common", f"Commonest events in {index}", spec(index, time_field, events))
        right = panel(f"{prefix}-rare", f"Rarest events in {index}", spec(index, time_field, events, rarest_first=True))
    else:
        left = panel(f"{prefix}-sample", f"Clusters in a sample of {index}", spec(index, time_field, {}))
        right = panel(f"{prefix}-all", f"Clusters in all of {index}", spec(index, time_field, {"scope": "all"}))
    hits, split = table(f"{prefix}-hits", view, columns), 24 if logs else 32
    layout = [(left, (0, 0, split, 22)), (right, (split, 0, 48 - split, 22))]
    timely = []
    if time_field:
        timely.append(
            panel(f"{prefix}-rising", f"Rising in {index}", rising(index, time_field, events if logs else {}))
        )
    if time_field and profile:
        timely.append(panel(f"{prefix}-kept", f"Topics of {profile} over time", trends(index, time_field, profile)))
    layout += [(each, (place * 24, 22, 48 // len(timely), 18)) for place, each in enumerate(timely)]
    layout.append((hits, (0, 40 if timely else 22, 48, 18)))
    return [
        view,
        *(content for content, _ in layout),
        dashboard(f"{prefix}-dashboard", f"qclust: {index}", layout, since),
    ]


def spec(index: str, time_field: str | None, options: Json, rarest_first: bool = False) -> Json:
    vega = json.loads(SPEC.read_text("utf-8"))
    url = vega["data"][0]["url"]
    url.update({"index": index, "%timefield%": time_field})
    if not time_field:
        del url["%timefield%"]
    url["body"]["aggs"]["topics"]["qclust"] = options
    signals = {signal["name"]: signal for signal in vega["signals"]}
    signals["everyMatch"]["value"] = options.get("scope") == "all"
    signals["rarestFirst"]["value"] = rarest_first
    if options.get("metric") == "template":
        signals["narrowest"]["value"] = TEMPLATE_WIDTH
    return vega


def rising(index: str, time_field: str, options: Json) -> Json:
    """The time range against all that came before. Kibana can't filter a background, so neither is filtered."""
    before = {"range": {time_field: {"lt": {"%timefilter%": "min"}, "format": "epoch_millis"}}}
    vega = spec(index, None, options | {"scope": "all", "background_filter": before})
    url = vega["data"][0]["url"]
    del url["%context%"]
    url["body"]["query"] = {"range": {time_field: {"%timefilter%": True}}}
    return vega


def trends(index: str, time_field: str, profile: str) -> Json:
    text = TRENDS.read_text("utf-8")
    for name, value in {"INDEX": index, "TIME_FIELD": time_field, "FOLDER_FIELD": f"qclust.{profile}"}.items():
        text = text.replace(f'"{name}"', json.dumps(value))
    return json.loads(text)


def panel(name: str, title: str, vega: Json) -> Json:
    params = {"spec": json.dumps(vega, indent=2, ensure_ascii=False)}
    state = {"title": title, "type": "vega", "aggs": [], "params": params}
    return saved("visualization", name, {"title": title, "visState": json.dumps(state), "uiStateJSON": "{}"} | search())


def table(name: str, view: Json, columns: list[str]) -> Json:
    link = "kibanaSavedObjectMeta.searchSourceJSON.index"
    attributes = {"title": f"Documents in {view['attributes']['title']}", "columns": columns, "sort": []}
    return saved("search", name, attributes | search(indexRefName=link), {link: view})


def dashboard(name: str, title: str, layout: list[tuple[Json, tuple[int, int, int, int]]], since: str) -> Json:
    panels, links = [], {}
    for number, (content, box) in enumerate(layout, 1):
        grid = dict(zip("xywh", box, strict=True), i=str(number))
        place = {"panelIndex": str(number), "panelRefName": f"panel_{number}", "gridData": grid}
        panels.append({"type": content["type"], "embeddableConfig": {}, **place})
        links[f"{number}:panel_{number}"] = content
    attributes = {"title": title, "panelsJSON": json.dumps(panels), "optionsJSON": json.dumps({"useMargins": True})}
    time = {"timeRestore": True, "timeFrom": since, "timeTo": "now"}
    return saved("dashboard", name, attributes | time | search(), links)


def search(**more: str) -> Json:
    return {"description": "", "kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps(NO_SEARCH | more)}}


def saved(kind: str, name: str, attributes: Json, links: dict[str, Json] | None = None) -> Json:
    references = [{"name": link, "type": to["type"], "id": to["id"]} for link, to in (links or {}).items()]
    versions = {"coreMigrationVersion": "8.8.0", "typeMigrationVersion": VERSIONS[kind]}
    return {"type": kind, "id": name, "attributes": attributes, "references": references, **versions}


def main() -> None:
    parser = argparse.ArgumentParser(description="Print saved objects to import into Kibana.")
    parser.add_argument("--index", help="An index, alias or pattern. Without it, the demo's dashboard is printed.")
    parser.add_argument("--time-field", help="The date field that the time range acts on.")
    parser.add_argument("--column", action="append", default=[], help="A field for the table. May be repeated.")
    parser.add_argument("--logs", action="store_true", help="Show the commonest and the rarest log templates.")
    parser.add_argument("--profile", help="A profile that is bound to the index, whose folders to show over time.")
    given = parser.parse_args()
    if given.profile and not given.time_field:
        parser.error("--profile needs --time-field")
    if given.index:
        objects = saved_objects(given.index, given.time_field, given.column, "now-24h", given.logs, given.profile)
    elif given.time_field or given.column or given.logs:
        parser.error("--time-field, --column and --logs need --index")
    else:
        url = json.loads(SPEC.read_text("utf-8"))["data"][0]["url"]
        objects = saved_objects(url["index"], url["%timefield%"], ["name", "title"], "1900-01-01T00:00:00.000Z")
    print(*map(json.dumps, objects), sep="\n")


if __name__ == "__main__":
    main()
