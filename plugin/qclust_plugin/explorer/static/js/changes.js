// Every change to a profile takes the same steps: say what will move, ask, make it, and offer to undo it.

import { button, counted, h } from "./dom.js";
import { ask, toast } from "./overlays.js";
import { applyChange, isWithin, readProfile } from "./profiles.js";
import { go, readState, refresh, TOP } from "./state.js";
import { store } from "./storage.js";

const MAX_NAMED = 6; // folders in a preview

let latest; // the change that can still be undone: {done, undo, profile}

/**
 * Asks before changing the profile that is named in the form, or else in the address.
 *
 * `plan(profile, form)` gives `{action, says, change, done, then}`: the button's text, what will happen, the change
 * for `applyChange` if there is one to make, the message afterwards, and the state to show then.
 */
export function askToChange(title, content, plan) {
  const shown = readState().profile;
  let unsure; // the step that follows a change whose outcome is not known

  return ask(title, content, async (form) => {
    if (unsure) return unsure;
    const profile = await readProfile(form.get("profile") ?? shown);
    const { action, says, change, done, then } = await plan(profile, form);

    const submitting = (save) => async (cancelled) => {
      cancelled.onabort = () => toast("Cancelling…");
      try {
        latest = { done, undo: await save(cancelled), profile: shown };
      } catch (error) {
        cancelled.onabort = null;
        unsure = error.recheck && { action: "Check again", submit: submitting(error.recheck) };
        if (error.status !== 409) throw error;
        refresh();
        throw new Error(`${error.message} Check what will happen now, and confirm again.`);
      }
      // A request that has been sent can't be called back, so cancelling it means undoing it.
      if (cancelled.aborted) return undo("Cancelled. Nothing was changed.");
      showProfile({ profile: profile.name, ...(then ?? TOP) });
      toast(done, undoButton());
    };

    const submit = change && submitting((cancelled) => applyChange(profile, change, cancelled));
    return { action, preview: says.filter(Boolean).map((text) => h("p", {}, text)), submit };
  });
}

/** Show a profile, and start with it on the next visit. */
export function showProfile(changes) {
  store("profile", changes.profile);
  go(changes);
}

export function undoButton() {
  if (!latest) return null;
  const element = button("Undo", () => undo(), null, "link");
  element.title = latest.done;
  return element;
}

async function undo(message) {
  const change = latest;
  if (!change) return;
  latest = null;
  toast("Undoing…");
  try {
    await change.undo();
    showProfile({ ...TOP, profile: change.profile });
    toast(message ?? `Undone: ${change.done}`);
  } catch (error) {
    if (error.status !== 409) latest ??= change; // undoing over someone's later change would destroy it
    toast(`That could not be undone. ${error.message}`, undoButton());
    refresh();
  }
}

/** A sentence for each folder that these moves take documents out of. */
export function departures({ filings }, moves) {
  const leaving = [...moves.keys()].map((key) => filings.get(key)).filter(Boolean);
  const after = [...filings].map(([key, { folder }]) => (moves.has(key) ? moves.get(key) : folder));
  const remaining = [...new Set([...after, ...moves.values()])].filter(Boolean);
  const sources = [...Map.groupBy(leaving, ({ folder }) => folder)].sort(([, a], [, b]) => b.length - a.length);
  const isEmptied = ([folder]) => !remaining.some((path) => isWithin(path, folder));
  const sentence = (source) => {
    const [folder, { length }] = source;
    const end = isEmptied(source) ? ", which is then empty and disappears." : ".";
    return `${counted(length, "document")} will leave “${folder}”${end}`;
  };
  const rest = sources.slice(MAX_NAMED);
  const others = `Others will leave ${counted(rest.length, "more folder")}, emptying ${rest.filter(isEmptied).length}.`;
  return [...sources.slice(0, MAX_NAMED).map(sentence), rest.length > 0 && others];
}
