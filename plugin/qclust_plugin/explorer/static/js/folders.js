// The user's profile: choosing it, listing its folders, and filing into them.

import { call, forget, get, remembered, segment } from "./api.js";
import { button, byId, counted, fill, h, icon, number } from "./dom.js";
import { ask, toast } from "./overlays.js";
import { go, TOP } from "./state.js";

const PROFILES = "_qclust/profiles";
const FIRST_PROFILE = "mine";
const CHOOSE_HINT = "Choose a profile to see these under your own names.";
const FILE_HINT = "File a cluster or a few hits, and the tree learns your names.";

const picked = new Map(); // the ticked hits of the list on show, by key
let filing; // the button that files them
let paths = []; // of the profile's folders
let unfolded = !matchMedia("(width < 720px)").matches; // on a phone, the list would push the hits off the screen

const takesFilings = ({ state, root }) => !state.file && !root.records;

const route = (profile) => `${PROFILES}/${segment(profile)}`;

const flattened = (folders, level = 0) =>
  folders.flatMap((folder) => [{ ...folder, level }, ...flattened(folder.folders, level + 1)]);

export async function showFolders({ state, root }, signal) {
  const panel = byId("folders");
  if (root.records) {
    panel.hidden = true;
    return;
  }
  // The sidecar may refuse profiles. Its reason is remembered like a reply, so that each click doesn't ask again.
  const refused = (error) => (error.status ? { problem: error.message } : Promise.reject(error));
  const read = (path) => remembered(path, () => get(path, signal).catch(refused));
  const [list, profile] = await Promise.all([read(PROFILES), state.profile && read(route(state.profile))]);
  signal.throwIfAborted();

  const { profiles = [] } = list;
  const folders = flattened(profile.folders ?? []);
  const hint = list.problem ?? profile.problem ?? (profiles.length && !profile ? CHOOSE_HINT : FILE_HINT);
  const hadFocus = document.activeElement.id === "profile";
  paths = folders.map((folder) => folder.path);
  panel.hidden = Boolean(state.file) && !profiles.length && !state.profile;
  panel.classList.toggle("refused", Boolean(list.problem));
  // A shared link may name a profile that this user doesn't have. It is listed too, so that they can deselect it.
  const names = new Set([...profiles.map(({ name }) => name), state.profile].filter(Boolean));
  fill(
    panel,
    h("h2", {}, "Folders", names.size > 0 && chooser(names, state.profile)),
    folders.length ? folderList(folders, state.profile) : h("p.hint", {}, hint),
  );
  if (hadFocus) byId("profile")?.focus();
}

function chooser(names, chosen) {
  const options = ["", ...names].map((value) =>
    h("option", { value, selected: value === chosen }, value || "None"),
  );
  const onchange = ({ target }) => go({ ...TOP, profile: target.value });
  return h(
    "label.button",
    {},
    h("span.soft", {}, "Profile"),
    h("select.clip", { id: "profile", onchange }, options),
    icon("down"),
  );
}

function folderList(folders, profile) {
  const rows = folders.map((folder) => row(folder, profile));
  return h(
    "details",
    { open: unfolded, ontoggle: ({ target }) => (unfolded = target.open) },
    h("summary.hint", {}, counted(folders.length, "folder")),
    h("ol", {}, rows),
  );
}

function row(folder, profile) {
  const attributes = {
    onclick: () => askToChange(folder, profile),
    title: "Rename, move or delete",
    "--level": folder.level,
  };
  const name = h("span.clip", { dir: "auto" }, folder.name);
  return h("li", {}, h("button.facet", attributes, icon("folder"), name, h("span.count", {}, number(folder.filings))));
}

/** Files the ticked hits or, with none ticked, the selected cluster. */
export function filingButton(view) {
  picked.clear();
  if (!takesFilings(view)) return null;
  filing = button("", () => askToFile(view));
  filing.classList.add("filing");
  return relabel(view);
}

export function pickBox(hit, view) {
  const onchange = ({ target }) => {
    if (target.checked) picked.set(hit.key, hit);
    else picked.delete(hit.key);
    relabel(view);
  };
  return takesFilings(view) && h("input.filing", { type: "checkbox", "aria-label": `Select ${hit.place}`, onchange });
}

function relabel({ node }) {
  filing.hidden = !picked.size && (!node.parent || Boolean(node.isOther));
  filing.classList.toggle("primary", picked.size > 0);
  filing.classList.toggle("floating", picked.size > 0);
  return fill(filing, icon("folder"), picked.size ? `File ${counted(picked.size, "hit")}…` : "File this cluster…");
}

const field = (name, value, more) =>
  h("input.field", { name, value, required: true, autocomplete: "off", dir: "auto", ...more });

function askToFile({ state, root, node }) {
  const what = picked.size
    ? { docs: [...picked.values()].map((hit) => hit.address) }
    : { filter: state.scope ? { bool: { filter: [root.query, node.filter] } } : node.filter };
  const suggestion = node.folder ?? (picked.size ? "" : node.label.replaceAll("/", " "));
  const folder = field("folder", suggestion, { placeholder: "sport/hockey" });
  const choices = paths.map((path) => button(h("span.clip", {}, path), () => (folder.value = path), "folder", "chip"));
  const nameRule = { pattern: "[a-z0-9][a-z0-9_\\-]*", title: "Lower-case letters, digits, - and _" };
  const content = [
    h("label", {}, "Folder", folder, h("span.hint", {}, "A slash makes a subfolder.")),
    h("div.choices", {}, choices),
    h(
      "label",
      {},
      "Profile",
      field("profile", state.profile || FIRST_PROFILE, nameRule),
      h("span.hint", {}, "A new name starts a new set of folders."),
    ),
  ];
  ask(`File ${counted(picked.size || node.count, "hit")}`, content, "File", async (form) => {
    // Hits name their concrete index, so `index` is what keeps the profile's sample inside a filtered alias.
    const body = { folder: form.get("folder"), index: state.index, ...what };
    const { filed } = await change(form.get("profile"), "_file", body);
    toast(`Filed ${counted(filed, "hit")} in “${form.get("folder")}”`);
  });
  folder.select();
}

function askToChange({ path, filings }, profile) {
  const remove = () => {
    const warning = h("p", {}, `This unfiles ${counted(filings, "document")}. They stay in their index.`);
    ask(`Delete “${path}”?`, warning, "Delete", () => change(profile, "_delete_folder", { folder: path }));
  };
  const content = [
    h(
      "label",
      {},
      "Name",
      field("to", path),
      h("span.hint", {}, "A slash moves it into a folder. Another folder’s name merges the two."),
    ),
    h("div", {}, button("Delete this folder…", remove, null, "problem")),
  ];
  ask("Change a folder", content, "Rename", (form) =>
    change(profile, "_move_folder", { folder: path, to: form.get("to") }),
  );
}

/** Change a profile, and show the tree that it gives now. */
async function change(profile, action, body) {
  const reply = await call({ path: `${route(profile)}/${action}`, body });
  forget();
  go({ ...TOP, profile });
  return reply;
}
