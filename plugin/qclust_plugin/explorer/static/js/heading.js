// Above the hits: the way back, what is selected, and what can be done with it.

import { button, byId, counted, fill, h, icon } from "./dom.js";
import { filingButton } from "./folders.js";
import { pathTo, tint } from "./nodes.js";
import { go, linkTo, TOP } from "./state.js";

const FEWEST_TO_SPLIT = 4;

export function showHeading(view) {
  const { state, source, root, node } = view;
  const steps = stepsTo(view);
  const here = steps.pop();
  const crumbs = steps.map(({ label, changes }) => [
    h("a.clip", { ...linkTo(changes), dir: "auto" }, label),
    icon("right"),
  ]);
  const again = () => go({ within: [...state.within, node.key], at: "" });
  const found = root.records ? counted(root.clusters.length, "group") : counted(root.clusters.length, "cluster");
  const notes = [whyNoClusters(root), view.note, ...root.notes];
  const hadFocus = byId("results").contains(document.activeElement);
  const title = h("h1", { dir: "auto", tabindex: -1, ...tint(node) }, node.folder && icon("folder"), here.label);
  fill(
    byId("heading"),
    steps.length > 0 && h("nav.crumbs", { "aria-label": "Breadcrumbs" }, crumbs),
    title,
    h(
      "div.about",
      tint(node),
      h("span.total", {}, counted(node.count, source.noun)),
      node === root &&
        !root.problem &&
        h("span", {}, `· ${found}`, root.fields.length > 0 && ` by ${root.fields.join(", ")}`),
      node.terms.slice(0, 6).map((term) => h("mark", { dir: "auto" }, term)),
    ),
    h(
      "div.actions",
      {},
      node !== root && node.count >= FEWEST_TO_SPLIT && button("Cluster these again", again, "split"),
      filingButton(view),
    ),
    notes.filter(Boolean).map((note) => h("p.note", { role: "status" }, icon("alert"), note)),
  );
  if (hadFocus) title.focus(); // the link or button that led here is gone
  document.title = `${here.label} · ${source.name} · qclust`;
}

function whyNoClusters({ problem, clusters, count, records }) {
  if (problem) return `These could not be clustered. ${problem}`;
  if (clusters.length || count < 2) return null;
  return records
    ? "No two records are alike. Try a coarser cut or other fields."
    : "No topics were found. Try other fields, or Records for names, addresses and log lines.";
}

/** Everything, then each cluster that was clustered again, then the path to the selected one. */
function stepsTo({ state, source, above, node }) {
  const inLevel = (end, depth) =>
    pathTo(end).map((each) => {
      const entered = each === above[depth];
      const within = state.within.slice(0, entered ? depth + 1 : depth);
      return { label: each.label, changes: { within, at: entered ? "" : each.key } };
    });
  const everything = state.q ? `Results for “${state.q}”` : `All of ${source.name}`;
  return [{ label: everything, changes: TOP }, ...[...above, node].flatMap(inLevel)];
}
