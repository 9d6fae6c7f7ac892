// What can be done to folders, each as a form and a plan for `askToChange`.

import { askToChange, departures } from "./changes.js";
import { button, counted, h, number } from "./dom.js";
import { addressKey, filingsIn, isWithin } from "./profiles.js";
import { TOP } from "./state.js";

const FIRST_PROFILE = "mine";
const ADOPTION_SECONDS = 150; // it may have to learn the profile first
const MAX_FILINGS = 10_000; // of a profile

const input = (name, value, more) =>
  h("input.field", { name, value, required: true, autocomplete: "off", dir: "auto", ...more });

const labelled = (name, control, hint) => h("label", {}, name, control, h("span.hint", {}, hint));

function profileField({ profile }) {
  const rule = { pattern: "[a-z0-9][a-z0-9_\\-]*", title: "Lower-case letters, digits, - and _" };
  return labelled(
    "Profile",
    input("profile", profile || FIRST_PROFILE, rule),
    "A new name starts a new set of folders.",
  );
}

/** A typed path as the sidecar will store it. */
const tidy = (path) =>
  path
    .normalize("NFC")
    .split("/")
    .map((level) => level.trim().replace(/\s+/g, " "))
    .filter(Boolean)
    .join("/");

const movesOf = (addresses, folderOf) => new Map(addresses.map((each) => [addressKey(each), folderOf(each)]));

/** Files the `ticked` hits' addresses or, with none, the selected cluster. Gives whether it did. */
export function askToFile({ state, source, root, node, profile }, ticked) {
  const isCluster = !ticked.length;
  const count = ticked.length || node.count;
  const typed = input("folder", isCluster ? (node.folder ?? node.label.replaceAll("/", " ")) : "", {
    placeholder: "sport/hockey",
  });
  const choose = (path) => {
    typed.value = path;
    typed.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const choices = profile?.folders.map(({ path }) =>
    button(h("span.clip", {}, path), () => choose(path), "folder", "chip"),
  );
  const content = [
    labelled("Folder", typed, "A slash makes a subfolder."),
    h("div.choices", {}, choices),
    profileField(state),
  ];
  let addresses = isCluster ? null : ticked;
  const filed = askToChange(`File ${counted(count, "hit")}`, content, async (chosen, form) => {
    const folder = tidy(form.get("folder"));
    if (count > MAX_FILINGS) {
      const limit = `A profile holds at most ${number(MAX_FILINGS)} documents.`;
      return { action: "File", says: [limit, "Narrow the search, or turn off “Count every match” to file a sample."] };
    }
    if (!folder) return { action: "File", says: [] };
    addresses ??= await source.addresses(root, node);
    // A cluster takes in its subfolders, so filing it must not pull their documents up. Ticking a hit is more exact.
    const stays = (address) => {
      const now = chosen.filings.get(addressKey(address))?.folder;
      return now && (isCluster ? isWithin(now, folder) : now === folder);
    };
    const docs = addresses.filter((address) => !stays(address));
    const moves = movesOf(docs, () => folder);
    const staying = addresses.length - docs.length;
    return {
      action: "File",
      says: [
        docs.length > 0 && `${counted(docs.length, "hit")} will be filed in “${folder}”.`,
        staying > 0 && `${counted(staying, "hit")} already in “${folder}” or its subfolders will stay in place.`,
        ...departures(chosen, moves),
      ],
      // Hits name their concrete index, so `index` is what keeps the profile's sample inside a filtered alias.
      change: docs.length > 0 && { path: "/_file", body: { folder, index: state.index, docs }, moves },
      done: `Filed ${counted(docs.length, "hit")} in “${folder}”`,
    };
  });
  typed.select();
  return filed;
}

export function askToKeep({ state, source, root }) {
  askToChange("Keep these topics", profileField(state), ({ filings }) => ({
    action: "Keep",
    says: [
      `These ${counted(root.sampled, "hit")} will be clustered once more, so the topics may differ a little.`,
      "Each new topic will become a folder, with its hits filed in it, and its subtopics as subfolders.",
      filings.size > 0 && "The profile’s present folders stay as they are.",
      "From then on, a document gets the same folder in every search.",
    ],
    change: { path: "/_adopt", body: source.adoption(state, root), seconds: ADOPTION_SECONDS },
    done: "Kept the topics as folders",
  }));
}

export function askToUnfile({ _index, _id, _routing }) {
  const docs = [{ _index, _id, _routing }];
  askToChange(`Unfile ${_id}?`, [], (profile) => {
    if (!profile.filings.has(addressKey(docs[0]))) return { action: "Unfile", says: ["It is no longer filed."] };
    const moves = movesOf(docs, () => undefined);
    return {
      action: "Unfile",
      says: [...departures(profile, moves), "It stays in its index."],
      change: { path: "/_unfile", body: { docs }, moves },
      done: `Unfiled ${_id}`,
      then: {},
    };
  });
}

export function askToMove(folder) {
  const name = folder.split("/").at(-1);
  const typed = input("to", folder);
  const content = labelled("Name", typed, "End with a slash, as in “archive/”, to move it into that folder.");
  askToChange(`Rename or move “${folder}”`, content, (profile, form) => {
    const to = tidy(form.get("to").replace(/\/\s*$/, () => `/${name}`));
    const filings = filingsIn(profile, folder);
    if (!filings.length) return { action: "Rename", says: ["This folder no longer exists."] };
    if (!to || to === folder) return { action: "Rename", says: [] };
    const there = filingsIn(profile, to).filter((filing) => !isWithin(filing.folder, folder)).length;
    const parentOf = (path) => path.split("/").slice(0, -1).join("/");
    const [action, done] = there
      ? ["Merge", `Merged “${folder}” with “${to}”`]
      : parentOf(to) === parentOf(folder)
        ? ["Rename", `Renamed “${folder}” to “${to}”`]
        : ["Move", `Moved “${folder}” to “${to}”`];
    const moves = movesOf(filings, (filing) => to + filing.folder.slice(folder.length));
    return {
      action,
      says: [
        `${counted(filings.length, "document")} will move to “${to}”.`,
        there > 0 && `“${to}” already holds ${counted(there, "document")}, so the two folders will become one.`,
      ],
      change: { path: "/_move_folder", body: { folder, to }, moves },
      done,
      then: { ...TOP, folder: to },
    };
  });
  typed.select();
}

export function askToDeleteFolder(folder) {
  askToChange(`Delete “${folder}”?`, [], (profile) => {
    const moves = movesOf(filingsIn(profile, folder), () => undefined);
    if (!moves.size) return { action: "Delete", says: ["This folder no longer exists."] };
    return {
      action: "Delete",
      says: [
        `This unfiles ${counted(moves.size, "document")}. They stay in their index.`,
        ...departures(profile, moves),
      ],
      change: { path: "/_delete_folder", body: { folder }, moves },
      done: `Deleted “${folder}”`,
    };
  });
}

export function askToDeleteProfile(name) {
  askToChange(`Delete the profile “${name}”?`, [], ({ filings, folders, bindings }) => ({
    action: "Delete",
    says: [
      `This unfiles ${counted(filings.size, "document")} in ${counted(folders.length, "folder")}.`,
      "They stay in their index.",
      bindings.length > 0 && `New documents in ${bindings.join(", ")} will no longer be filed.`,
    ],
    change: { method: "DELETE", moves: movesOf([...filings.values()], () => undefined) },
    done: `Deleted the profile “${name}”`,
    then: { ...TOP, profile: "" },
  }));
}
