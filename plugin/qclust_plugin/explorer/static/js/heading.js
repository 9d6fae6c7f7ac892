// Above the hits: the way back, what is selected, and what can be done with it.

import { button, byId, counted, fill, h, icon, number } from "./dom.js";
import { clusterFilingButton } from "./filing.js";
import { pathTo, tint } from "./nodes.js";
import { folderHeading } from "./open-folder.js";
import { readingButton, withoutFlags } from "./reading.js";
import { reviewButtons } from "./review.js";
import { go, inside, linkTo, retry, TOP } from "./state.js";

const FEWEST_TO_SPLIT = 4;

export function showHeading(view) {
  const { state, source, node } = view;
  const steps = stepsTo(view);
  const here = state.folder || steps.pop().label;
  const crumbs = steps.map(({ label, changes }) => [
    h("a.clip", { ...linkTo(changes), dir: "auto" }, label),
    icon("right"),
  ]);
  const { title, about, actions, notes = [] } = state.folder ? folderHeading(view) : clusterHeading(view, here);
  const hadFocus = byId("results").contains(document.activeElement);
  const h1 = h("h1", { dir: "auto", tabindex: -1, ...tint(node) }, title);
  fill(
    byId("heading"),
    steps.length > 0 && h("nav.crumbs", { "aria-label": "Breadcrumbs" }, crumbs),
    h1,
    h("div.about", tint(node), about),
    h("div.actions", {}, actions),
    notes.filter(Boolean).map((note) => h("p.note", { role: "status" }, icon("alert"), h("span", {}, note))),
  );
  if (hadFocus) h1.focus({ preventScroll: true }); // the link or button that led here is gone
  document.title = `${here} · ${source.name} · qclust`;
}

function clusterHeading(view, label) {
  const { state, source, root, node } = view;
  const again = () => go(inside(state, node.key));
  const canSplit = node !== root && node.count >= FEWEST_TO_SPLIT && !root.mode.isFinal;
  const isFileTop = state.file && node === root;
  const alone = root.mode.hasSpellings && root.children.find((child) => child.isOther)?.count;
  const found =
    counted(root.clusters.length, root.mode.noun) + (alone ? ` and ${number(alone)} with no duplicate,` : "");
  return {
    title: [node.folder && icon("folder"), label],
    about: [
      h("span.total", {}, counted(node.count, source.noun)),
      state.period && source.dates && h("span", {}, `in the latest ${state.period}`),
      node === root &&
        !root.problem &&
        h("span", {}, `· ${found}`, root.fields.length > 0 && ` by ${root.fields.join(", ")}`),
      state.news && node.bg_count !== undefined && h("span", {}, `· ${number(node.bg_count)} before`),
      node.terms.slice(0, 6).map((term) => h("mark", { dir: "auto" }, term)),
      node.slots?.length > 0 &&
        h("div.slots", {}, "The commonest values of each <*>", h("ol", {}, node.slots.map(slot))),
    ],
    actions: [
      canSplit && button("Cluster these again", again, "split"),
      clusterFilingButton(view),
      node === root && reviewButtons(view),
      isFileTop && readingButton(state),
    ],
    notes: [
      whyNoClusters(root),
      view.note,
      node.isUnlisted && "There are too many clusters for the engine to list the hits outside them. Narrow the search.",
      ...root.notes,
      ...(isFileTop ? source.notes.map(withoutFlags) : []),
    ],
  };
}

/** One `<*>` of a template. A browser puts numeric keys first, so the values are sorted again. */
function slot(counts) {
  const values = Object.entries(counts).sort((one, other) => other[1] - one[1]);
  const chip = ([value, count]) => h("mark", { dir: "auto" }, value, h("span.soft", {}, ` (${number(count)})`));
  return h("li", {}, values.map(chip));
}

function whyNoClusters({ problem, clusters, count, mode }) {
  if (problem) return [`These could not be clustered. ${problem} `, button("Try again", retry, null, "link")];
  return !clusters.length && count > 1 && mode.ifNone;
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
