// Asking whether two rows of a file are one thing, where the evidence leaves doubt.

import { leaves } from "./documents.js";
import { button, counted, h } from "./dom.js";
import { opened } from "./file-source.js";
import { ask, toast } from "./overlays.js";
import { go } from "./state.js";

const ANSWERS = { same: "The same", different: "Different", "": "Not sure" };

// Answers are kept only in this tab, so the browser asks before it is reloaded or closed.
addEventListener("beforeunload", (event) => {
  if ([...opened.values()].some(({ source }) => source?.decisions.length)) event.preventDefault();
});

export function reviewButtons(view) {
  const { source, root } = view;
  const answers = source.decisions?.length;
  const startAgain = () => {
    source.decisions = [];
    go({ at: "" });
  };
  return [
    root.doubts?.length > 0 && button(`Review ${counted(root.doubts.length, "doubtful pair")}`, () => review(view)),
    root.doubts && answers > 0 && button(`Forget ${counted(answers, "answer")}`, startAgain),
  ];
}

function review({ state, source, root, above }) {
  const hint = h("p.hint", {}, "An answer joins or splits whole groups. Answers last until the file is opened again.");
  const pairs = root.doubts.map((keys, place) =>
    pair(
      keys.map((key) => source.rows[key]),
      root,
      place,
    ),
  );
  ask("Are these the same?", [hint, pairs], async (form) => {
    const answers = root.doubts.flatMap((keys, place) =>
      form.get(place) ? [[...keys, form.get(place) === "same"]] : [],
    );
    async function submit(signal) {
      const decisions = [...source.decisions, ...answers];
      await source.tree(state, above, signal, decisions); // answers that contradict each other are refused here
      source.decisions = decisions;
      go({ at: "" });
      toast(`Applied ${counted(answers.length, "answer")}`);
    }
    return { action: "Apply", submit: answers.length > 0 && submit };
  });
}

/** Two rows side by side, with the fields in which they differ marked. */
function pair(rows, { fields, homes }, place) {
  const values = rows.map((row) => leaves(row.doc));
  const field = (path) => {
    const texts = values.map((each) => each.get(path) ?? "");
    const cell = (text) => h("td", { dir: "auto" }, text && texts[0] !== texts[1] ? h("mark", {}, text) : text);
    return texts.some(Boolean) && h("tr", {}, h("th", { scope: "row" }, path), texts.map(cell));
  };
  const choice = ([value, text]) =>
    h("label", {}, h("input", { type: "radio", name: place, value, checked: !value }), text);
  const [one, other] = rows.map((row) => homes.get(row.key));
  const legend = `${rows[0].place} and ${rows[1].place}, now ${one && one === other ? "in one group" : "apart"}`;
  return h(
    "fieldset.pair",
    {},
    h("legend", {}, legend),
    h("table", {}, fields.map(field)),
    h("div.segments", {}, Object.entries(ANSWERS).map(choice)),
  );
}
